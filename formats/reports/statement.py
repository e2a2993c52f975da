"""A case's report as a statement, in the order of an evaluative report for a court or a panel."""

from collections.abc import Mapping, Sequence
from typing import Any, NamedTuple

from samehand.formats.inputs.case_file import CaseFile, Exhibit
from samehand.formats.reports import wording
from samehand.stylometry.core.records import Document
from samehand.stylometry.verifier.verdicts import Verdict

TEMPLATE = "statement.html"
# As chances: so many in so many.
_PRIORS = ((1, 1000), (1, 100), (1, 10), (1, 2), (9, 10))


class Posterior(NamedTuple):
    """One row of the table from prior to posterior, in words."""

    prior: str
    posterior: str
    interval: str


def statement_context(
    verdict: Verdict,
    documents: Sequence[Document],
    file: CaseFile,
    exhibits: Mapping[str, Exhibit],
    command: str,
) -> dict[str, Any]:
    """What `case_report` needs besides, to fill `TEMPLATE`. ``exhibits`` are by SHA-256."""
    *known, questioned = verdict.documents
    items = [(each, exhibits.get(each["sha256"], Exhibit())) for each in (questioned, *known)]
    examined = [exhibit for _, exhibit in items]
    return {
        "file": file,
        "items": items,
        "unexamined": [each for each in file.exhibits if each not in examined],
        "omissions": {(each.name, each.sha256): each.left_out for each in documents},
        "posteriors": _posteriors(verdict),
        "command": command,
    }


def posterior(prior: float, log10_lr: float) -> float:
    """Bayes' rule: the odds after are the odds before, times the ratio.

    >>> round(posterior(0.01, 1), 3)
    0.092
    """
    odds = prior / (1 - prior) * 10**log10_lr
    return float(odds / (1 + odds))


def _posteriors(verdict: Verdict) -> list[Posterior]:
    if verdict.log10_lr is None or wording.statement(verdict).withheld:
        return []
    ends = [end for end in (verdict.log10_lr_low, verdict.log10_lr_high) if end is not None]
    return [
        Posterior(
            f"{some} in {many:,} ({_percent(some / many)})",
            _percent(posterior(some / many, verdict.log10_lr)),
            " to ".join(_percent(posterior(some / many, end)) for end in ends),
        )
        for some, many in _PRIORS
    ]


def _percent(chance: float) -> str:
    """Two figures. Rounding must not make a certainty of it, either way."""
    if chance > 0.99:
        return "over 99%"
    return "under 0.01%" if chance < 0.0001 else f"{100 * chance:.2g}%"
