"""Reasons for removing text that several formats share, and which of Word's fields are removed."""

from typing import NamedTuple

from samehand.formats.documents import causes


class Cause(NamedTuple):
    """Why text was removed: the ``kind`` and ``reason`` of an `Omission`."""

    kind: str
    reason: str


HIDDEN = Cause("hidden text", "formatted as hidden")
SAME_COLOUR = Cause("hidden text", "in the colour of its background")
TINY = Cause("hidden text", "too small to read")
DELETED = Cause("deleted text", "marked as deleted")
FIELD = Cause("generated text", "filled in by the word processor or a citation manager")
CONTENTS = Cause("generated text", "a table of contents, an index or a list of sources")
PLACEHOLDER = Cause("generated text", "the prompt of a field that was not filled in")
NOTE = Cause("notes", "a footnote or an endnote, or its mark")
COMMENT = Cause("comments", "a comment in the margin")
HEADER = Cause("headers and footers", "set as a page's header or footer")
PAGE_NUMBER = Cause("headers and footers", "a page number")
EQUATION = Cause("formulas", "set as an equation")
CODE = Cause("code", "set as code")
STAGE = Cause("stage text", "a speaker's name, a direction or a heading of a play")
RUBY = Cause("reading aids", "a pronunciation set above a word")
REPEATED_BOX = Cause("text boxes", "a box that repeats words of the body")


# The result of any other field is computed, or copied from elsewhere in the document.
_TYPED = {"HYPERLINK", "FORMTEXT", "FILLIN", "QUOTE", "IF", "INCLUDETEXT", ""}
_LISTS = {"TOC", "TOA", "INDEX", "BIBLIOGRAPHY"}


def why_generated(instruction: str) -> Cause | None:
    """Returns why the result of a field such as ``PAGE`` is removed, or None if it is kept."""
    kind = "".join(instruction.split(maxsplit=1)[:1]).upper()
    if kind in _TYPED:
        return None
    return causes.CONTENTS if kind in _LISTS else causes.FIELD
