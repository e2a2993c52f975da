"""All the evidence on one case."""

from collections.abc import Sequence
from dataclasses import dataclass, field
from typing import NamedTuple

import numpy as np

from samehand.stylometry.calibration.calibration import Calibration
from samehand.stylometry.calibration.intervals import reach_of
from samehand.stylometry.calibration.terms import terms_of
from samehand.stylometry.core.cases import Case
from samehand.stylometry.core.records import Problem
from samehand.stylometry.evaluation.metrics import wilson
from samehand.stylometry.evidence.habits import Habits, habits_of
from samehand.stylometry.evidence.rescoring import MOST_CHARACTERS, Rescorer
from samehand.stylometry.evidence.rolling import Rolling, rolling_score
from samehand.stylometry.evidence.shading import ShadedExcerpt, shaded
from samehand.stylometry.verifier.measuring import lengths_of
from samehand.stylometry.verifier.verdicts import Judge, Verdict


class CalibrationStanding(NamedTuple):
    """Where a case falls among the cases that one calibration was fitted on."""

    calibration: Calibration
    log10_lr: float

    @property
    def shares(self) -> tuple[float, float]:
        """Of the same-author and different-author cases, those that lean as far the same way."""
        sign = 1 if self.log10_lr >= 0 else -1

        def as_far(quantiles: Sequence[float]) -> float:
            ordered = np.sort(sign * np.array(quantiles))
            return float(np.interp(sign * self.log10_lr, ordered, np.linspace(1, 0, len(ordered))))

        return as_far(self.calibration.same), as_far(self.calibration.different)

    def interval_of(self, share: float) -> tuple[float, float]:
        """What one of `shares` could be, given how few cases it was counted in.

        A calibration does not keep how many were of each kind, so half are taken to be.
        """
        return wilson(share, self.calibration.cases / 2)


@dataclass(frozen=True)
class Evidence:
    """What a case report shows beside the verdict."""

    standings: list[CalibrationStanding] = field(default_factory=list)
    """One, or one for each method where their ratios are averaged; none under a vote."""
    band: float = 0.0
    """A smaller |log10 LR| is undecided."""
    habits: Habits | None = None
    excerpts: list[ShadedExcerpt] = field(default_factory=list)
    rolling: Rolling | None = None
    known_is_sampled: bool = False
    questioned_is_sampled: bool = False
    """For the habits only."""
    reach: tuple[float, float] = (0.0, 0.0)
    """The least and the most log10 LR that a case like this could have got."""


def gather(
    problem: Problem,
    case: Case,
    verdict: Verdict,
    judge: Judge,
    *,
    shading: bool = True,
    source: Problem | None = None,
) -> Evidence:
    """Works out the evidence behind a verdict.

    ``problem`` is normalized. Without ``shading`` no part of its questioned text is scored again,
    which saves nearly all of the time. Habits are quoted from ``source``, the problem as it was
    read.
    """
    if not verdict.methods:
        return Evidence()
    rescorer = Rescorer(problem, case, verdict, judge)
    text, words, used = case.questioned.text, case.questioned.words, rescorer.calibrations
    terms = terms_of(verdict.methods, lengths_of(case))
    rolling = rolling_score(text, words, rescorer) if shading else None
    return Evidence(
        [CalibrationStanding(calibration, calibration.log10_lr(terms)) for calibration in used],
        judge.band(used) if used else 0.0,
        habits_of(rescorer.case, judge.settings, verdict.categories, source),
        shaded(text, words, rolling, rescorer) if shading else [],
        rolling,
        rescorer.known_is_sampled,
        len(text) > MOST_CHARACTERS,
        reach_of(verdict.log10_lr or 0.0, verdict.methods, used) if used else (0.0, 0.0),
    )
