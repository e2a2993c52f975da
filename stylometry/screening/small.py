"""Screens a class that is too small to be its own measure, with the verifier's own ratios."""

import math
from collections.abc import Mapping, Sequence
from dataclasses import replace

from samehand.stylometry.core.cautions import Caution
from samehand.stylometry.core.records import Document, Problem
from samehand.stylometry.screening.records import Dossier
from samehand.stylometry.verifier.direct import measure_all
from samehand.stylometry.verifier.measuring import References
from samehand.stylometry.verifier.verdicts import Judge

SMALL_CLASS = Caution(
    "small class",
    "too few students in this language to calibrate on, so only strong evidence is flagged",
)
_MOST_RIVALS = 20
# A classmate is named if the ratio is this many times the number of those who were tried.
_CLEAR_LEAD = 3


def screen_few(
    dossiers: Sequence[Dossier],
    known: Mapping[str, Sequence[str]],
    judge: Judge,
    references: References,
    false_alarms: float,
) -> list[Dossier]:
    """Flags a ratio of ``false_alarms`` or less.

    If ratios are calibrated, no more than that share of honest texts can get one so low.
    """

    def ratios(problems: Sequence[Problem]) -> list[float | None]:
        found = measure_all(problems, judge.settings, references)
        return [judge.decide(each).log10_lr for each in found]

    screened = []
    for dossier in dossiers:
        problem, finding = dossier.problem, dossier.finding
        assert problem
        (own,) = ratios([problem]) if problem.known else (None,)
        rivals = [name for name in known if name != finding.author]
        closest = None
        if 0 < len(rivals) <= _MOST_RIVALS:
            others = [tuple(Document(name, text) for text in known[name]) for name in rivals]
            found = ratios([replace(problem, known=documents) for documents in others])
            best, name = max(
                (ratio or 0.0, name) for ratio, name in zip(found, rivals, strict=True)
            )
            if best > max(own or 0.0, math.log10(_CLEAR_LEAD * len(rivals))):
                closest = name
        screened.append(
            dossier.changed(
                log10_lr=own,
                flagged=own is not None and own <= math.log10(false_alarms),
                closest=closest,
                warnings=(*finding.warnings, *([SMALL_CLASS] if problem.known else [])),
            )
        )
    return screened
