"""Error rates, Cllr and the recalibrated ratio of a validation's trials.

Their intervals come from a bootstrap over authors.
"""

import math
from collections.abc import Sequence
from dataclasses import dataclass
from typing import NamedTuple

import numpy as np
from numpy.typing import ArrayLike

from samehand.stylometry.core.arrays import Flags, Floats
from samehand.stylometry.evaluation.metrics import Answers, wilson
from samehand.stylometry.evaluation.trials import (
    ValidationTrial,
)
from samehand.stylometry.verifier.verdicts import (
    DIFFERENT,
    SAME,
    UNDECIDED,
)

_RESAMPLES = 1000
_REFITS = 100  # The resamples on which the recalibration is fitted again.
_LN10 = math.log(10)
# A mild penalty keeps the slope finite where the two kinds of trial do not overlap.
_INVERSE_PENALTY = 2.0
_BOUND_STEP = 0.01


@dataclass(frozen=True)
class Estimate:
    """A figure with its 95% interval."""

    value: float
    low: float
    high: float


@dataclass(frozen=True)
class Rate(Estimate):
    """A share of trials, with the counts behind it."""

    count: int
    of: int


@dataclass(frozen=True)
class TrialSummary:
    """The results of the same-author trials, or of the different-author ones."""

    log10_lrs: list[float]
    """Sorted."""
    misleading: Rate
    """The ratio points the wrong way, however slightly."""
    wrong: Rate
    """It points so far the wrong way that the verdict is wrong."""
    undecided: Rate
    as_far: Rate
    """The ratio is at least as extreme as the case's, in the same direction."""


@dataclass(frozen=True)
class Performance:
    """What the trials show, for one case."""

    authors: int
    same: TrialSummary
    different: TrialSummary
    cllr: Estimate
    min_cllr: float
    recalibrated: Estimate
    """The log10 LR that the case would get from a calibration on these trials."""
    lower_bound: float
    upper_bound: float
    """The log10 LRs that `empirical_bounds` gives. ``recalibrated`` stays within them."""


class Tippett(NamedTuple):
    """At each threshold, the share of each kind of trial whose log10 LR is at least that."""

    thresholds: Floats
    same: Floats
    different: Floats


def tippett(same: ArrayLike, different: ArrayLike, thresholds: ArrayLike) -> Tippett:
    """The two curves of a Tippett plot."""
    at = np.asarray(thresholds, float)
    shares = ((np.asarray(lrs)[:, None] >= at).mean(axis=0) for lrs in (same, different))
    return Tippett(at, *shares)


def empirical_bounds(same: ArrayLike, different: ArrayLike) -> tuple[float, float]:
    """Returns the lowest and highest log10 LR that some trials support, in steps of 0.01.

    These are the empirical lower and upper bounds of Vergeer, van Es, de Jongh, Alberink and Stoel
    (2016), Science & Justice 56, 482-491. One misleading trial is added to each kind. A bound is
    the last threshold t, going outwards from 1, at which deciding by the ratios costs no more than
    deciding without them: ``P(LR <= t | same) + t P(LR > t | different) <= min(t, 1)``.

    ``same`` and ``different`` are the trials' log10 LRs. The bounds always include 0.

    Examples
    --------
    >>> empirical_bounds([2.0] * 9, [-2.0] * 19)
    (-0.97, 1.25)
    """
    sames, others = np.sort(same), np.sort(different)
    least = max(min(sames[0], others[0]), -math.log10(len(sames) + 1))
    most = min(max(sames[-1], others[-1]), math.log10(len(others) + 1))
    steps = np.arange(min(least // _BOUND_STEP, 0), max(most // _BOUND_STEP + 1, 0) + 1)
    at = (steps * _BOUND_STEP).round(2)
    missed = (sames.searchsorted(at, "right") + 1) / (len(sames) + 1)
    misled = (len(others) - others.searchsorted(at, "right") + 1) / (len(others) + 1)
    worse = at[missed + 10**at * misled > np.minimum(10**at, 1)]
    lower = np.max(worse[worse <= 0] + _BOUND_STEP, initial=at[0])
    upper = np.min(worse[worse >= 0] - _BOUND_STEP, initial=at[-1])
    return round(min(float(lower), 0.0), 2), round(max(float(upper), 0.0), 2)


def performance(trials: Sequence[ValidationTrial], log10_lr: float, seed: int) -> Performance:
    """Computes the metrics of trials of both kinds. ``log10_lr`` is the case's."""
    same = np.array([trial.same for trial in trials])
    lrs = np.array([trial.log10_lr for trial in trials])
    verdicts = np.array([trial.verdict for trial in trials])
    authors, weights = _bootstrap_weights(trials, same, seed)
    lean = 1 if log10_lr >= 0 else -1

    def side(own: Flags, sign: int, wrong_verdict: str) -> TrialSummary:
        events = sign * lrs < 0, verdicts == wrong_verdict, verdicts == UNDECIDED
        as_far = lean * lrs >= lean * log10_lr
        rates = (_rate(each[own], weights[:, own], authors) for each in (*events, as_far))
        return TrialSummary(np.sort(lrs[own]).tolist(), *rates)

    bounds = empirical_bounds(lrs[same], lrs[~same])
    refitted = [_recalibrated(log10_lr, lrs, same, row) for row in weights[:_REFITS]]
    answers = Answers(same, lrs, lrs)
    ordered = weights[:, answers.order]
    return Performance(
        authors,
        side(same, 1, DIFFERENT),
        side(~same, -1, SAME),
        _estimate(answers.measures(ordered)["cllr"]),
        round(answers.minimum_cllr(), 6),
        _estimate(np.clip(refitted, *bounds)),
        *bounds,
    )


def _bootstrap_weights(
    trials: Sequence[ValidationTrial], same: Flags, seed: int
) -> tuple[int, Floats]:
    """Returns the number of authors, and trial weights: a row of ones, then one per resample.

    A trial counts as often as its author was drawn, or as its pair of authors was.
    """
    names = [(trial.known_author, trial.questioned_author) for trial in trials]
    authors, numbers = np.unique(names, return_inverse=True)
    known, questioned = numbers.reshape(-1, 2).T
    evenly = np.full(len(authors), 1 / len(authors))
    drawn = np.random.default_rng(seed).multinomial(len(authors), evenly, _RESAMPLES)
    drawn = np.vstack([np.ones(len(authors)), drawn])
    weights = drawn[:, known] * np.where(same, 1, drawn[:, questioned])
    has_both = weights[:, same].any(axis=1) & weights[:, ~same].any(axis=1)
    return len(authors), weights[has_both].astype(float)


def _estimate(values: ArrayLike) -> Estimate:
    """Summarises an estimate, which comes first, and its bootstrap replicates."""
    found = np.asarray(values)
    low, high = np.quantile(found, (0.025, 0.975)).round(6).tolist()
    return Estimate(round(float(found[0]), 6), low, high)


def _rate(happened: Flags, weights: Floats, authors: int) -> Rate:
    """A rate with Wilson's interval, at the effective sample size that the bootstrap implies.

    What never or always happened does not vary in a resample, and then each author counts as one.
    """
    shares = weights @ happened / weights.sum(axis=1)
    share, variance = float(shares[0]), float(shares.var())
    size = share * (1 - share) / variance if variance > 0 else authors
    low, high = wilson(share, min(size, len(happened)))
    return Rate(round(share, 6), round(low, 6), round(high, 6), int(happened.sum()), len(happened))


def _recalibrated(log10_lr: float, lrs: Floats, same: Flags, weights: Floats) -> float:
    """Recalibrates a ratio by logistic regression on the trials, with balanced classes."""
    from sklearn.linear_model import LogisticRegression  # Slow to import, and seldom needed.

    totals = np.where(same, weights[same].sum(), weights[~same].sum())
    fewer = min(np.count_nonzero(same), np.count_nonzero(~same))
    model = LogisticRegression(C=_INVERSE_PENALTY, solver="newton-cholesky")
    model.fit(lrs[:, None] * _LN10, same, weights * fewer / totals)
    return float(model.decision_function([[log10_lr * _LN10]])[0] / _LN10)
