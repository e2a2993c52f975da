"""Fits a calibration by logistic regression, drawn towards an earlier one where there is one."""

import math
import re
from collections.abc import Sequence

import numpy as np
from numpy.typing import NDArray

from samehand.stylometry.calibration.calibration import MOST_BOUND, Calibration, bounded
from samehand.stylometry.calibration.terms import CONTEXT, terms_of
from samehand.stylometry.evaluation.metrics import Answers
from samehand.stylometry.verifier.measuring import Measurement
from samehand.stylometry.verifier.settings import VerifierSettings

Floats = NDArray[np.float64]
FEWEST_OF_A_KIND = 5
_LN10 = math.log(10)
_BANDS = np.arange(0.1, 0.41, 0.02)
_QUANTILES = np.linspace(0, 1, 101)
# Penalties on standardised weights, chosen by grouped cross-validation on training problems.
_RIDGE, _CONSTANT_RIDGE, _FAMILY_TIE = 5.0, 1e-3, 1000.0
_PRIOR_RIDGE, _PRIOR_CONSTANT_RIDGE, _PRIOR_FAMILY_TIE = 10.0, 2.0, 3.0
# In one corpus a text's length can betray the answer; that is no evidence of authorship.
_PRIOR_LENGTH_FACTOR = 10.0


def fit_calibration(
    cases: Sequence[Measurement],
    truth: Sequence[bool],
    settings: VerifierSettings,
    reference: str,
    *,
    prior: Calibration | None = None,
    importance: Sequence[float] | None = None,
) -> Calibration:
    """Fits the weights, the bound and the undecided band on labelled cases.

    The cases ran the same methods. Both answers weigh alike, so the odds are an LR.
    """
    same = np.array(truth, bool)
    terms = [terms_of(case.figures, case.lengths) for case in cases]
    names = list(terms[0])
    table = np.array([[row[name] for name in names] for row in terms])
    weights = np.ones(len(same)) if importance is None else np.array(importance)
    weights *= len(same) / 2 / np.where(same, weights[same].sum(), weights[~same].sum())

    start = np.array([prior.weights.get(name, 0) * _LN10 if prior else 0.0 for name in names])
    penalties = _penalties(names, table, settings.families, from_prior=prior is not None)
    fitted = (logistic(table, same, weights, start, penalties) / _LN10).round(6)

    bound = min(math.log10(min(np.count_nonzero(same), np.count_nonzero(~same)) + 1), MOST_BOUND)
    log10_lrs = np.array([bounded(value, bound) for value in table @ fitted])
    words = [case.lengths.effective for case in cases]
    methods = tuple(sorted(cases[0].figures))
    return Calibration(
        methods=methods,
        families=settings.families,
        reference=reference,
        signature=settings.signature(methods),
        weights=dict(zip(names, fitted.tolist(), strict=True)),
        bound=round(bound, 3),
        band=_best_band(log10_lrs, weights),
        words=(round(np.quantile(words, 0.05)), round(np.quantile(words, 0.95))),
        same=tuple(np.quantile(log10_lrs[same], _QUANTILES).round(3).tolist()),
        different=tuple(np.quantile(log10_lrs[~same], _QUANTILES).round(3).tolist()),
        cases=len(cases),
    )


def _penalties(
    names: list[str], table: Floats, families: tuple[str, ...], *, from_prior: bool
) -> Floats:
    """A quadratic form that draws each weight to its start, and the families' to each other."""
    # A term that hardly varies here gives no ground for moving its weight.
    scales = np.maximum(table.var(axis=0), 0.1 * (table**2).mean(axis=0)) + 1e-6
    ridges = scales * (_PRIOR_RIDGE if from_prior else _RIDGE)
    if from_prior:
        by_length = [name.startswith(CONTEXT) or name.endswith("*length") for name in names]
        ridges[by_length] *= _PRIOR_LENGTH_FACTOR
    constant = names.index(f"{CONTEXT}.constant")
    ridges[constant] = _PRIOR_CONSTANT_RIDGE if from_prior else _CONSTANT_RIDGE
    penalties = np.diag(ridges)
    kinds = np.array([re.sub("|".join(families), "", name) for name in names])
    for kind in np.unique(kinds):
        alike = np.flatnonzero(kinds == kind)
        tie = scales[alike].mean() * (_PRIOR_FAMILY_TIE if from_prior else _FAMILY_TIE)
        penalties[np.ix_(alike, alike)] += tie * (np.eye(len(alike)) - 1 / len(alike))
    return penalties


def logistic(
    table: Floats, same: NDArray[np.bool_], weights: Floats, start: Floats, penalties: Floats
) -> Floats:
    """Logistic regression with a quadratic penalty that shrinks the weights towards ``start``.

    scikit-learn's can only shrink them towards zero, so this calls SciPy's optimiser.
    """
    from scipy.optimize import minimize
    from scipy.special import expit

    def loss(at: Floats) -> float:
        margins = np.where(same, 1, -1) * (table @ at)
        return float(
            weights @ np.logaddexp(0, -margins) + (at - start) @ penalties @ (at - start) / 2
        )

    def gradient(at: Floats) -> Floats:
        return table.T @ (weights * (expit(table @ at) - same)) + penalties @ (at - start)

    def hessian(at: Floats) -> Floats:
        chances = expit(table @ at)
        return (table.T * (weights * chances * (1 - chances))) @ table + penalties

    return minimize(loss, start, method="trust-exact", jac=gradient, hess=hessian, tol=1e-9).x


def _best_band(log10_lrs: Floats, weights: Floats) -> float:
    """The band with the best expected AUC x c@1, if the probabilities are as good as their word.

    The few labels near the boundary would give a far noisier choice.
    """
    chances = 1 / (1 + 10**-log10_lrs)
    order = np.argsort(log10_lrs)

    def expected(band: float) -> float:
        scores = np.where(np.abs(log10_lrs) < band, 0.5, chances)[order]
        answers = Answers(np.repeat([True, False], len(order)), np.tile(scores, 2))
        masses = np.append((chances * weights)[order], ((1 - chances) * weights)[order])
        return float(answers.measures(masses[answers.order] * 1e6)["final"])

    return round(float(max(_BANDS, key=expected)), 2)
