"""The 95% interval of a log10 likelihood ratio: where the ratio of a repeat of the case would lie.

The ratio varies with three things:

- *reference*: which authors of the population are in it;
- *passages*: which passages of the writers were sampled;
- *calibration*: which cases it was fitted on.

Resampling every case would be too slow. Instead ``samehand train`` repeats many cases once, and
fits the first two variances as regressions on the fields of `CaseFeatures`. Each direction has its
own, since a ratio near its bound can only fall. The third variance follows from the calibration.
The three are added as independent errors. The interval's width, in standard deviations, is that
which left 2.5% of the repeats outside on each side.
"""

import json
import math
from collections.abc import Mapping, Sequence
from functools import cache, lru_cache
from importlib.resources import files
from typing import Any, NamedTuple

import numpy as np

from samehand.stylometry.core.figures import Figures
from samehand.stylometry.verifier.calibration import Calibration, Lengths

_TAIL_SHARE = 0.025
REFERENCE, PASSAGES, CALIBRATION = "reference", "passages", "calibration"
OWN_BOUNDS, PLAIN = "own bounds", "plain"
"""The two kinds of method: one that bounds its ratio case by case, and any other."""
FILES = {
    OWN_BOUNDS: files("samehand.configs") / "model" / "intervals.json",
    PLAIN: files("samehand.configs") / "intervals.json",
}
# The index of the reference's size among `CaseFeatures.terms`, not counting the constant.
_AUTHORS_TERM = 3
# Keeps the logarithm finite for a ratio that is at its bound.
_LOG_OFFSET = 0.1
_LN10 = math.log(10)


class CaseFeatures(NamedTuple):
    """The features of a case from which the width of its interval is predicted."""

    log10_lr: float
    bounds: tuple[float, float] | None
    """The method's own limits on this case's log10 LR, if it has any."""
    lengths: Lengths
    other_authors: int
    """Their number in the reference; 0 without one."""

    @property
    def kind(self) -> str:
        """The key in `FILES` of the regressions for this case."""
        return OWN_BOUNDS if self.bounds else PLAIN

    def terms(self) -> list[float]:
        """Returns the predictors of the log variance."""
        terms = [
            1.0,
            self.log10_lr,
            abs(self.log10_lr),
            math.log(self.lengths.effective),
            math.log(self.other_authors + 1),
        ]
        if not self.bounds:
            return terms
        least, most = self.bounds
        margins = self.log10_lr - least, most - self.log10_lr
        return terms + [math.log(max(margin, 0) + _LOG_OFFSET) for margin in margins]


class Spread(NamedTuple):
    """Standard deviations of a log10 LR, below it and above it."""

    down: float
    up: float

    @property
    def either_way(self) -> float:
        """The root mean square of the two."""
        return math.hypot(self.down, self.up) / math.sqrt(2)


class RepeatShift(NamedTuple):
    """A case's features, and how far its log10 LR changed when the case was repeated."""

    features: CaseFeatures
    shift: float


def spreads_by_source(features: CaseFeatures, used: Sequence[Calibration]) -> dict[str, Spread]:
    """Returns each source's spread. ``used`` are the calibrations that gave the ratio."""
    spreads = _fitted_spreads(features, _regressions(features.kind))
    refitting = max(_calibration_spread(each, features.log10_lr) for each in used)
    return spreads | {CALIBRATION: Spread(refitting, refitting)}


def interval(
    log10_lr: float, spreads: Mapping[str, Spread], bound: float, kind: str = OWN_BOUNDS
) -> tuple[float, float]:
    """Returns the interval's ends, clipped to ``bound``. ``kind`` is a `CaseFeatures.kind`."""
    spread, deviations = _combined(spreads), _regressions(kind)["deviations"]
    low = log10_lr - deviations["down"] * spread.down
    high = log10_lr + deviations["up"] * spread.up
    return max(low, -bound), min(high, bound)


def interval_fields(features: CaseFeatures, used: Sequence[Calibration]) -> dict[str, Any]:
    """Returns the fields of a verdict that give its ratio's interval and uncertainty."""
    spreads = spreads_by_source(features, used)
    low, high = interval(
        features.log10_lr, spreads, min(each.bound for each in used), features.kind
    )
    return {
        "log10_lr_low": round(low, 6),
        "log10_lr_high": round(high, 6),
        "uncertainty": {source: round(each.either_way, 4) for source, each in spreads.items()},
    }


def attainable_range(
    log10_lr: float, figures: Mapping[str, Figures], used: Sequence[Calibration]
) -> tuple[float, float]:
    """Returns the lowest and highest log10 LR that a case with these figures could get.

    The range includes ``log10_lr``, which a fitted model may have scaled past the method's bounds.
    """
    bound = min(each.bound for each in used)
    least, most = own_bounds(figures) or (-bound, bound)
    return min(max(least, -bound), log10_lr), max(min(most, bound), log10_lr)


def own_bounds(figures: Mapping[str, Figures]) -> tuple[float, float] | None:
    """Returns the bounds that a case's only method sets on its log10 LR, if there are any."""
    own = next(iter(figures.values())) if len(figures) == 1 else {}
    return (own["ratio.least"], own["ratio.most"]) if "ratio.most" in own else None


def fit(
    by_source: Mapping[str, Sequence[RepeatShift]], repeats: Sequence[RepeatShift]
) -> dict[str, Any]:
    """Fits the regressions, and returns the content of one of `FILES`.

    ``by_source`` has the shifts from changing each source alone, and ``repeats`` those from
    changing both.
    """
    fitted = {source: _fit_regression(found) for source, found in by_source.items()}
    deviations = []
    for features, shift in repeats:
        spread = _combined(_fitted_spreads(features, fitted))
        deviations.append(shift / (spread.up if shift > 0 else spread.down))
    down, up = np.abs(np.quantile(deviations, [_TAIL_SHARE, 1 - _TAIL_SHARE])).round(4).tolist()
    return {**fitted, "deviations": {"down": down, "up": up}}


def _fit_regression(found: Sequence[RepeatShift]) -> dict[str, list[float]]:
    """A Poisson regression of the squared shifts in each direction, which fits their mean.

    A shift has twice one ratio's variance, and half of the shifts go each way, so the mean square
    of the shifts in one direction, with the others as zeros, is that side's variance.
    """
    from sklearn.linear_model import PoissonRegressor

    table, shifts = np.array([s.terms()[1:] for s, _ in found]), np.array([m for _, m in found])
    fitted = {"lowest": [1, *table.min(axis=0)], "highest": [1, *table.max(axis=0)]}
    for side, sign in zip(Spread._fields, (-1, 1), strict=True):
        squares = np.maximum(sign * shifts, 0) ** 2
        scale = squares.mean()
        model = PoissonRegressor(alpha=10 / len(shifts), max_iter=1000).fit(table, squares / scale)
        if model.coef_[_AUTHORS_TERM] > 0:
            # More authors cannot make a ratio less sure; the sources differ in other ways too.
            without_authors = table * (np.arange(table.shape[1]) != _AUTHORS_TERM)
            model.fit(without_authors, squares / scale)
        fitted[side] = [model.intercept_ + np.log(scale), *model.coef_]
    return {name: np.round(values, 4).tolist() for name, values in fitted.items()}


@cache
def _regressions(kind: str) -> dict[str, Any]:
    return dict(json.loads(FILES[kind].read_bytes()))


def _fitted_spreads(features: CaseFeatures, fitted: Mapping[str, Any]) -> dict[str, Spread]:
    sources, terms = (
        (REFERENCE, PASSAGES) if features.other_authors else (PASSAGES,),
        features.terms(),
    )
    return {source: _predict_spread(fitted[source], terms) for source in sources}


def _combined(spreads: Mapping[str, Spread]) -> Spread:
    return Spread(*(math.hypot(*side) for side in zip(*spreads.values(), strict=True)))


def _predict_spread(regression: Mapping[str, Sequence[float]], terms: Sequence[float]) -> Spread:
    """Clips each predictor to its training range, so that nothing is extrapolated."""
    ranges = zip(terms, regression["lowest"], regression["highest"], strict=True)
    clipped = [min(max(term, lowest), highest) for term, lowest, highest in ranges]
    log_variances = (
        sum(weight * term for weight, term in zip(regression[side], clipped, strict=True))
        for side in Spread._fields
    )
    return Spread(*(math.exp(each / 2) for each in log_variances))


def _calibration_spread(calibration: Calibration, log10_lr: float) -> float:
    """The standard error of this ratio due to the calibration's offset and slope."""
    offset, covariance, slope = _covariance(tuple(calibration.same), tuple(calibration.different))
    variance = offset + 2 * covariance * log10_lr + slope * log10_lr**2
    return math.sqrt(variance / max(calibration.cases, 1))


@lru_cache(maxsize=64)
def _covariance(same: tuple[float, ...], different: tuple[float, ...]) -> tuple[float, ...]:
    """Returns the covariance of a logistic regression's offset and slope, times the cases.

    This is the inverse of one case's Fisher information, to which a bootstrap would converge.
    """
    ratios = np.array([*same, *different])
    probabilities = 1 / (1 + 10**-ratios)
    table = np.column_stack([np.ones(len(ratios)), ratios]) * _LN10
    information = (table.T * probabilities * (1 - probabilities)) @ table / len(ratios)
    (offset, covariance), (_, slope) = np.linalg.pinv(information).tolist()
    return offset, covariance, slope
