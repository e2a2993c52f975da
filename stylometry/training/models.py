"""Learns a model's calibrations from labelled measurements, and estimates how well they will do."""

from collections import defaultdict
from collections.abc import Hashable, Iterable, Mapping, Sequence
from dataclasses import dataclass, replace
from typing import Any

from samehand.stylometry.calibration.calibration import Calibration
from samehand.stylometry.core.errors import InputError
from samehand.stylometry.core.references import Source
from samehand.stylometry.evaluation.folds import grouped_folds, linked_groups
from samehand.stylometry.evaluation.summary import Outcome, answers_of
from samehand.stylometry.training.fitting import FEWEST_OF_A_KIND, fit_calibration
from samehand.stylometry.training.folds import Split, splits_by_author, splits_of
from samehand.stylometry.verifier.cautions import UNLIKE_REFERENCE
from samehand.stylometry.verifier.measuring import Measurement
from samehand.stylometry.verifier.settings import VerifierSettings
from samehand.stylometry.verifier.verdicts import Judge

_FOLDS = 10
_NO_ESTIMATE = (
    "the problems share so many texts or authors that no folds are clean: no estimate; "
    "more authors would give one"
)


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
    """What `train` learnt, and from how many problems."""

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
    calibrations = _calibrations(cases, labels, settings)
    if not calibrations:
        sames = len({case.id for case in cases if labels[case.id].same})
        raise InputError(
            f"a model takes at least {FEWEST_OF_A_KIND} usable problems of each answer; there are "
            f"{sames} same-author and {len({c.id for c in cases}) - sames} different-author ones"
        )
    texts = frozenset(digest for case in cases for digest in case.digests)
    judge = Judge(settings, calibrations, texts, frozenset(case.language for case in cases))

    as_applied = {case.id: case for case in cases if case.reference == Source.NONE}
    as_applied |= {case.id: case for case in cases if case.reference == Source.MODEL}
    estimate = _estimate(list(as_applied.values()), labels, settings)
    warnings = []
    if estimate is None:
        warnings.append(_NO_ESTIMATE)
    return FitResult(judge, len(as_applied), estimate, warnings)


def _calibrations(
    cases: Sequence[Measurement], labels: Mapping[str, Label], settings: VerifierSettings
) -> tuple[Calibration, ...]:
    alike: dict[tuple[tuple[str, ...], str], list[Measurement]] = defaultdict(list)
    for case in cases:
        if all(warning.kind != UNLIKE_REFERENCE for warning in case.warnings):
            for methods in _calibrated_together(case, settings):
                part = replace(case, figures={name: case.figures[name] for name in methods})
                alike[methods, str(case.reference)].append(part)
    fitted = {}
    for (methods, reference), some in sorted(alike.items()):
        truth = [labels[case.id].same for case in some]
        if methods and FEWEST_OF_A_KIND <= truth.count(True) <= len(truth) - FEWEST_OF_A_KIND:
            prior = _shipped(methods, settings)
            fitted[methods, reference] = fit_calibration(
                some, truth, settings, reference, prior=prior
            )
    # Unless it was measured apart, a batch or another corpus serves as the model's own does.
    for (methods, reference), calibration in list(fitted.items()):
        for other in (Source.BATCH.value, Source.CORPUS.value) if reference == Source.MODEL else ():
            fitted.setdefault((methods, other), replace(calibration, reference=other))
    return tuple(fitted.values())


def _calibrated_together(case: Measurement, settings: VerifierSettings) -> list[tuple[str, ...]]:
    """The methods that ran; or each alone, where one gives its own ratio and no fusion ships."""
    names = tuple(sorted(case.figures))
    has_own_ratio = any(settings.method(name).gives_own_ratio for name in names)
    if has_own_ratio and not any(each.methods == names for each in settings.shipped_calibrations()):
        return [(name,) for name in names]
    return [names]


def _shipped(methods: tuple[str, ...], settings: VerifierSettings) -> Calibration | None:
    kind = methods, frozenset(settings.families), settings.signature(methods)
    return next(
        (shipped for shipped in settings.shipped_calibrations() if shipped.kind == kind), None
    )


def _estimate(
    cases: list[Measurement], labels: Mapping[str, Label], settings: VerifierSettings
) -> dict[str, Any] | None:
    truth = {case.id: labels[case.id].same for case in cases}
    folds, splits = _splits(cases, labels, settings.seed)
    outcomes = []
    for learnt_from, tried in splits:
        judge = Judge(settings, _calibrations([cases[n] for n in learnt_from], labels, settings))
        if not judge.fitted:
            return None
        outcomes += [Outcome.of(judge.decide(cases[number])) for number in tried]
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
    """By author where any are named. Problems that share a text then count as one author's."""
    own = [labels[case.id] for case in cases]
    links = [{*case.digests, label.group} - {None} for case, label in zip(cases, own, strict=True)]
    if not any(label.authors for label in own):
        folds = grouped_folds(links, [label.same for label in own], _FOLDS, seed) or []
        return len(folds), splits_of(folds)
    groups = {n: str(group[0]) for group in linked_groups(links) for n in group}
    authors = [label.authors or (groups[n], groups[n]) for n, label in enumerate(own)]
    return splits_by_author(authors, seed)
