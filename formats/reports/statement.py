"""A case's report as a statement for a court or a panel."""

from collections.abc import Mapping, Sequence
from typing import Any, NamedTuple

from samehand.formats.inputs.case_file import CaseFile, Exhibit
from samehand.formats.reports.wording import VerdictWording
from samehand.stylometry.core.omissions import Omission, Omissions
from samehand.stylometry.core.records import Document
from samehand.stylometry.verifier.verdicts import UNDECIDED, Verdict

TEMPLATE = "statement.html"
# Prior probabilities, as (numerator, denominator).
_PRIORS = ((1, 1000), (1, 100), (1, 10), (1, 2), (9, 10))


class Item(NamedTuple):
    """A row of the items examined: one exhibit's texts in one role, or a text of no exhibit."""

    role: str
    exhibit: Exhibit
    texts: list[Mapping[str, Any]]
    """Entries of `Verdict.documents`."""
    left_out: tuple[Omission, ...]
    is_part: bool = False
    """Whether it is only some of its exhibit, as one sender's messages are of a chat."""

    @property
    def name(self) -> str:
        """Its file, or the folder of its files."""
        return str(self.texts[0]["name"]) if len(self.texts) == 1 else self.exhibit.file

    @property
    def label(self) -> str:
        """The name by which the statement refers to it."""
        if self.is_part and self.exhibit.label:
            return f"{self.exhibit.label}, {self.name}"
        return self.exhibit.label or self.name


class _PosteriorRow(NamedTuple):
    """One row of the table from prior to posterior, in words."""

    prior: str
    posterior: str
    interval: str


def statement_context(
    verdict: Verdict,
    verdict_text: VerdictWording,
    documents: Sequence[Document],
    file: CaseFile,
    exhibits: Mapping[str, Exhibit],
    command: str,
) -> dict[str, Any]:
    """Returns the extra context that `case_report` needs to render `TEMPLATE`.

    ``documents`` are in the verdict's order, and ``exhibits`` are by SHA-256.
    """
    items = _group_by_exhibit(verdict, documents, exhibits)
    examined = [item.exhibit for item in items]
    return {
        "file": file,
        "items": items,
        "unexamined": [each for each in file.exhibits if each not in examined],
        "posteriors": _posterior_rows(verdict_text),
        "command": command,
    }


def _apply_bayes(prior: float, log10_lr: float) -> float:
    """Applies Bayes' rule: the posterior odds are the prior odds times the ratio.

    >>> round(_apply_bayes(0.01, 1), 3)
    0.092
    """
    odds = prior / (1 - prior) * 10**log10_lr
    return float(odds / (1 + odds))


def _group_by_exhibit(
    verdict: Verdict, documents: Sequence[Document], exhibits: Mapping[str, Exhibit]
) -> list[Item]:
    """Groups the texts by role and exhibit, with the questioned text first."""
    *known, questioned = zip(verdict.documents, documents, strict=True)
    items: dict[object, Item] = {}
    for number, (text, document) in enumerate((questioned, *known)):
        exhibit = exhibits.get(text["sha256"])
        key = text["role"], exhibit or number
        empty = Item(text["role"], exhibit or Exhibit(), [], (), bool(document.sender))
        item = items.get(key, empty)
        omissions = Omissions()
        omissions.extend((*item.left_out, *document.left_out))
        items[key] = item._replace(texts=[*item.texts, text], left_out=omissions.records())
    return list(items.values())


def _posterior_rows(verdict_text: VerdictWording) -> list[_PosteriorRow]:
    if verdict_text.log10_lr is None or verdict_text.verdict == UNDECIDED:
        return []
    return [
        _PosteriorRow(
            f"{some} in {many:,} ({_percent(some / many)})",
            _percent(_apply_bayes(some / many, verdict_text.log10_lr)),
            " to ".join(
                _percent(_apply_bayes(some / many, end)) for end in verdict_text.ends or ()
            ),
        )
        for some, many in _PRIORS
    ]


def _percent(chance: float) -> str:
    """Formats a probability to two figures, without ever rounding it to a certainty."""
    if chance > 0.99:
        return "over 99%"
    return "under 0.01%" if chance < 0.0001 else f"{100 * chance:.2g}%"
