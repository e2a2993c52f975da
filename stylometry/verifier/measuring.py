"""Runs the methods on cases."""

from collections import defaultdict
from collections.abc import Callable, Sequence
from dataclasses import dataclass
from typing import Any

import numpy as np

from samehand.stylometry.calibration.shipped import shipped_background
from samehand.stylometry.calibration.terms import Lengths
from samehand.stylometry.core.cases import Case, Figures
from samehand.stylometry.methods.registry import METHODS
from samehand.stylometry.reference.background import Background
from samehand.stylometry.reference.cohort import Cohort
from samehand.stylometry.reference.typicality import UNLIKE_ABOVE, strangeness
from samehand.stylometry.verifier import cautions
from samehand.stylometry.verifier.pieces import KNOWN, QUESTIONED, Assembled
from samehand.stylometry.verifier.settings import VerifierSettings

NO_REFERENCE = "none"


@dataclass(frozen=True)
class References:
    """Where a job's reference texts come from, and each language's cohort."""

    source: str = NO_REFERENCE
    """``corpus``, ``model``, ``batch`` or ``none``."""
    cohort: Callable[[str], Cohort | None] = lambda _: None
    background: Callable[[str], Background | None] = shipped_background


@dataclass(frozen=True, slots=True)
class Measurement:
    """All that is known of a problem before calibration. It holds no text and no vector."""

    id: str
    language: str
    reference: str
    figures: dict[str, Figures]
    lengths: Lengths
    digests: tuple[int, ...]
    documents: list[dict[str, Any]]
    warnings: list[str]


def attach_references(case: Case, settings: VerifierSettings, references: References) -> None:
    """Gives the case its language's cohort, if enough of that is not the case's own."""
    case.cohort = references.cohort(case.language) if settings.needs_reference else None
    if case.cohort and not case.cohort.suffices(case.own_passages, settings.reference.minimum):
        case.cohort = None
    if case.cohort:
        counts = np.array([sample.counts(case.cohort.space.vocabulary) for sample in case.samples])
        case.unlike_reference = strangeness(case.cohort, counts) > UNLIKE_ABOVE
    trusted = case.cohort and not case.unlike_reference
    wanted = settings.methods if trusted else settings.possible_methods
    if any(METHODS[name].needs == "background" for name in wanted):
        case.background = references.background(case.language)


def figures_of(cases: Sequence[Case], settings: VerifierSettings) -> list[dict[str, Figures]]:
    """Each case's figures by method. The cases have their references attached."""
    alike: dict[tuple[Cohort | None, tuple[str, ...]], list[int]] = defaultdict(list)
    for index, case in enumerate(cases):
        methods = settings.methods_given(
            reference=case.cohort is not None,
            background=case.background is not None,
            doubted=case.unlike_reference,
        )
        alike[case.cohort, methods].append(index)
    figures: list[dict[str, Figures]] = [{} for _ in cases]
    for (_, methods), members in alike.items():
        for name in methods:
            found = METHODS[name].measure([cases[index] for index in members], settings)
            for index, values in zip(members, found, strict=True):
                figures[index][name] = {key: round(float(x), 6) for key, x in values.items()}
    return figures


def lengths_of(case: Case) -> Lengths:
    return Lengths(case.questioned.words, sum(s.words for s in case.known), len(case.known))


def measure(
    problems: Sequence[Assembled], settings: VerifierSettings, references: References
) -> list[Measurement]:
    """No problem's figures depend on which others it is measured with."""
    cases = [problem.case for problem in problems]
    for case in cases:
        attach_references(case, settings, references)
    return [
        Measurement(
            problem.header.id,
            problem.header.language,
            references.source if problem.case.cohort else NO_REFERENCE,
            figures,
            lengths_of(problem.case),
            tuple(sample.digest for sample in problem.samples),
            _documents(problem),
            cautions.about(problem, figures, settings, references.source),
        )
        for problem, figures in zip(problems, figures_of(cases, settings), strict=True)
    ]


def _documents(problem: Assembled) -> list[dict[str, Any]]:
    roles = [KNOWN] * (len(problem.samples) - 1) + [QUESTIONED]
    return [
        {
            "name": document.name,
            "role": role,
            "words": sample.words,
            "sha256": document.sha256,
            "encoding": document.encoding,
            "encoding_guessed": document.encoding_guessed,
            "omitted": document.omitted,
        }
        for document, sample, role in zip(
            problem.header.documents, problem.samples, roles, strict=True
        )
    ]
