"""Fits calibrations to labelled problems, for ``samehand fit``, and cross-validates them."""

import math
import re
from collections import defaultdict
from collections.abc import Hashable, Iterable, Mapping, Sequence
from dataclasses import dataclass, replace
from typing import Any

import numpy as np
from numpy.typing import NDArray

from samehand.stylometry.core.arrays import Floats
from samehand.stylometry.core.errors import InputError
from samehand.stylometry.core.figures import MAX_BOUND
from samehand.stylometry.core.references import Source
from samehand.stylometry.evaluation.folds import (
    Split,
    grouped_folds,
    linked_groups,
    splits_by_author,
    splits_from_folds,
)
from samehand.stylometry.evaluation.metrics import Answers
from samehand.stylometry.evaluation.summary import Outcome, answers_of
from samehand.stylometry.verifier.calibration import CONTEXT, Calibration, bounded, terms_of
from samehand.stylometry.verifier.measuring import UNLIKE_REFERENCE, Measurement
from samehand.stylometry.verifier.settings import VerifierSettings
from samehand.stylometry.verifier.verdicts import Judge

_MIN_PER_CLASS = 5
_LN10 = math.log(10)
_BANDS = np.arange(0.1, 0.41, 0.02)
_QUANTILES = np.linspace(0, 1, 101)
# Penalties on standardised weights, chosen by grouped cross-validation on training problems. Each
# has a value for a fit from zero, and one for a fit that starts from a prior calibration.
_RIDGE, _PRIOR_RIDGE = 5.0, 10.0
_CONSTANT_RIDGE, _PRIOR_CONSTANT_RIDGE = 1e-3, 2.0
_FAMILY_TIE, _PRIOR_FAMILY_TIE = 1000.0, 3.0
# In one corpus a text's length can betray the answer; that is no evidence of authorship.
_PRIOR_LENGTH_FACTOR = 10.0
_FOLDS = 10
_NO_ESTIMATE = (
    "the problems share so many texts or authors that no folds are clean: no estimate; "
    "more authors would give one"
)


def fit_calibration(
    cases: Sequence[Measurement],
    truth: Sequence[bool],
    settings: VerifierSettings,
    reference: str,
    *,
    prior: Calibration | None = None,
    importance: Sequence[float] | None = None,
) -> Calibration:
    """Fits the weights, the bound and the undecided band on cases that ran the same methods.

    The two classes are weighted equally, so that the odds are a likelihood ratio. The weights are
    shrunk towards those of ``prior``. ``importance`` has a sample weight for each case.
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

    bound = min(math.log10(min(np.count_nonzero(same), np.count_nonzero(~same)) + 1), MAX_BOUND)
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
    """Returns the penalty matrix: a ridge, and a term that ties the families' weights together."""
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
        members = np.flatnonzero(kinds == kind)
        tie = scales[members].mean() * (_PRIOR_FAMILY_TIE if from_prior else _FAMILY_TIE)
        penalties[np.ix_(members, members)] += tie * (np.eye(len(members)) - 1 / len(members))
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
        probabilities = expit(table @ at)
        return (table.T * (weights * probabilities * (1 - probabilities))) @ table + penalties

    return minimize(loss, start, method="trust-exact", jac=gradient, hess=hessian, tol=1e-9).x


def _best_band(log10_lrs: Floats, weights: Floats) -> float:
    """Returns the band with the best expected AUC x c@1, if the probabilities are calibrated.

    The few labels near the boundary would give a far noisier choice.
    """
    probabilities = 1 / (1 + 10**-log10_lrs)
    order = np.argsort(log10_lrs)

    def expected(band: float) -> float:
        scores = np.where(np.abs(log10_lrs) < band, 0.5, probabilities)[order]
        answers = Answers(np.repeat([True, False], len(order)), np.tile(scores, 2))
        masses = np.append((probabilities * weights)[order], ((1 - probabilities) * weights)[order])
        return float(answers.measures(masses[answers.order] * 1e6)["final"])

    return round(float(max(_BANDS, key=expected)), 2)


# --- Fitting a model's calibrations


@dataclass(frozen=True)
class Label:
    """The true answer to a training problem."""

    same: bool
    group: Hashable | None = None
    """Problems with the same group stay in one fold, as those that share a text do."""
    authors: tuple[str, str] | None = None
    """Who wrote the known texts and who the questioned one, where that is known."""


@dataclass(frozen=True)
class FitResult:
    """The result of `fit_calibrations`, with the number of problems that it used."""

    judge: Judge
    problems: int
    estimate: dict[str, Any] | None
    """Metrics by grouped cross-validation; None where shared texts allow no clean folds."""
    warnings: list[str]


def fit_calibrations(
    measured: Iterable[Measurement], labels: Mapping[str, Label], settings: VerifierSettings
) -> FitResult:
    """Fits a calibration for each set of methods and each source of reference.

    ``measured`` has each problem once for every source that it was measured under.
    """
    # By content, so that neither names nor order reach the model.
    unique = {(case.id, case.reference): case for case in measured if case.id in labels}
    cases = sorted(unique.values(), key=lambda case: (sorted(case.digests), case.reference))
    calibrations = _fit_all(cases, labels, settings)
    if not calibrations:
        sames = len({case.id for case in cases if labels[case.id].same})
        raise InputError(
            f"a model takes at least {_MIN_PER_CLASS} usable problems of each answer; there are "
            f"{sames} same-author and {len({c.id for c in cases}) - sames} different-author ones"
        )
    texts = frozenset(digest for case in cases for digest in case.digests)
    judge = Judge(settings, calibrations, texts, frozenset(case.language for case in cases))

    as_applied = {case.id: case for case in cases if case.reference == Source.NONE}
    as_applied |= {case.id: case for case in cases if case.reference == Source.MODEL}
    estimate = _cross_validate(list(as_applied.values()), labels, settings)
    warnings = [_NO_ESTIMATE] if estimate is None else []
    return FitResult(judge, len(as_applied), estimate, warnings)


def _fit_all(
    cases: Sequence[Measurement], labels: Mapping[str, Label], settings: VerifierSettings
) -> tuple[Calibration, ...]:
    by_kind: dict[tuple[tuple[str, ...], str], list[Measurement]] = defaultdict(list)
    for case in cases:
        if all(warning.kind != UNLIKE_REFERENCE for warning in case.warnings):
            for methods in _method_sets(case, settings):
                part = replace(case, figures={name: case.figures[name] for name in methods})
                by_kind[methods, str(case.reference)].append(part)
    fitted = {}
    for (methods, reference), some in sorted(by_kind.items()):
        truth = [labels[case.id].same for case in some]
        if methods and _MIN_PER_CLASS <= truth.count(True) <= len(truth) - _MIN_PER_CLASS:
            kind = methods, frozenset(settings.families), settings.signature(methods)
            prior = next((c for c in settings.shipped_calibrations() if c.kind == kind), None)
            calibration = fit_calibration(some, truth, settings, reference, prior=prior)
            fitted[methods, reference] = calibration
    # The model's own calibration also serves a batch or a corpus that got none.
    for (methods, reference), calibration in list(fitted.items()):
        for other in (Source.BATCH.value, Source.CORPUS.value) if reference == Source.MODEL else ():
            fitted.setdefault((methods, other), replace(calibration, reference=other))
    return tuple(fitted.values())


def _method_sets(case: Measurement, settings: VerifierSettings) -> list[tuple[str, ...]]:
    """Returns the sets of methods to calibrate: all that ran together, or each alone.

    They are calibrated alone if one gives its own ratio and no joint calibration is shipped.
    """
    names = tuple(sorted(case.figures))
    has_own_ratio = any(settings.method(name).gives_own_ratio for name in names)
    if has_own_ratio and not any(each.methods == names for each in settings.shipped_calibrations()):
        return [(name,) for name in names]
    return [names]


def _cross_validate(
    cases: list[Measurement], labels: Mapping[str, Label], settings: VerifierSettings
) -> dict[str, Any] | None:
    truth = {case.id: labels[case.id].same for case in cases}
    folds, splits = _splits(cases, labels, settings.seed)
    outcomes = []
    for training, test in splits:
        judge = Judge(settings, _fit_all([cases[n] for n in training], labels, settings))
        if not judge.fitted:
            return None
        outcomes += [Outcome.of(judge.decide(cases[number])) for number in test]
    if not outcomes:
        return None
    answers = answers_of(outcomes, truth)
    return {
        "folds": folds,
        "by_author": any(labels[case.id].authors for case in cases),
        **answers.report(),
        "intervals": answers.intervals(settings.seed),
    }


def _splits(
    cases: list[Measurement], labels: Mapping[str, Label], seed: int
) -> tuple[int, list[Split]]:
    """Splits by author if any are named. Unnamed problems that share a text count as one's."""
    own = [labels[case.id] for case in cases]
    links = [{*case.digests, label.group} - {None} for case, label in zip(cases, own, strict=True)]
    if not any(label.authors for label in own):
        folds = grouped_folds(links, [label.same for label in own], _FOLDS, seed) or []
        return len(folds), splits_from_folds(folds)
    groups = {n: str(group[0]) for group in linked_groups(links) for n in group}
    authors = [label.authors or (groups[n], groups[n]) for n, label in enumerate(own)]
    return splits_by_author(authors, seed)
