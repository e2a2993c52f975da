"""The record of a warning, which is called `Caution` since Python has a `Warning` of its own.

Warnings are made where they arise: those for any method in `verifier.measuring`, and the default
method's in `methods.default`. docs/method.md lists their kinds.
"""

import re
from collections.abc import Sequence
from typing import Any, Self

SEVERAL_HANDS, ONE_TEXT_DECIDES = "several hands", "one known text decides"
"""The kinds of warning that put the known author in doubt, and so leave a case undecided."""

_KIND_AND_TEXT = re.compile(r"([a-z][a-z ]*): (.*)", re.DOTALL)
_DEFAULT_KIND = "reading"


class Caution(str):
    """A warning: the string ``kind: text``, with its parts as attributes.

    Parameters
    ----------
    kind
        A few lower-case words, by which summaries count warnings.
    text
        The explanation.
    document
        The name of the document concerned, if any. File readers omit it, and `about_document` adds
        it later.

    Examples
    --------
    >>> Caution("unread pages", "2 of 9 pages are pictures")
    'unread pages: 2 of 9 pages are pictures'
    """

    kind: str
    text: str
    document: str | None

    def __new__(cls, kind: str, text: str, document: str | None = None) -> Self:
        caution = super().__new__(cls, f"{kind}: {text}")
        caution.kind, caution.text, caution.document = kind, text, document
        return caution

    def __reduce__(self) -> tuple[Any, ...]:
        return Caution, (self.kind, self.text, self.document)


def about_document(warning: str, name: str) -> Caution:
    """Returns the warning as a `Caution` that names the document."""
    if not isinstance(warning, Caution):
        parts = _KIND_AND_TEXT.fullmatch(warning)
        warning = Caution(parts[1], parts[2]) if parts else Caution(_DEFAULT_KIND, warning)
    if warning.document is not None:
        return warning
    return Caution(warning.kind, f"{name}: {warning.text}", name)


def warning_kind(warning: str) -> str:
    """The kind of a warning, also of one that was read back from an output file."""
    return warning.partition(":")[0]


def short_list(names: Sequence[str], most: int = 5) -> str:
    """A list for a message, cut short where it is long.

    >>> short_list(["a", "b", "c", "d"], 2)
    'a, b and 2 more'
    """
    return ", ".join(names[:most]) + (f" and {len(names) - most:,} more" if names[most:] else "")
