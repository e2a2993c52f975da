"""Runs the methods on cases, and adds the warnings that hold for any method."""

from collections import defaultdict
from collections.abc import Callable, Iterator, Mapping, Sequence
from dataclasses import dataclass, field
from typing import Any

from samehand.stylometry.core.cases import KNOWN, QUESTIONED, Case
from samehand.stylometry.core.cautions import Caution, about_document
from samehand.stylometry.core.figures import Figures, by_name
from samehand.stylometry.core.method import Method, Need
from samehand.stylometry.core.references import Reference, Source
from samehand.stylometry.filtering.copies import COPIED_SHARE, share_found
from samehand.stylometry.filtering.own_prose import SHARED_TEXT
from samehand.stylometry.verifier.calibration import Lengths
from samehand.stylometry.verifier.pieces import Assembled
from samehand.stylometry.verifier.settings import VerifierSettings

NO_REFERENCE = Source.NONE.value
UNLIKE_REFERENCE = "unlike reference"


@dataclass(frozen=True)
class References:
    """Where a job's reference texts come from, and each language's reference."""

    source: Source | str = Source.NONE
    for_language: Callable[[str], Reference | None] = lambda _: None
    language_models: Mapping[str, Any] = field(default_factory=dict)
    """By method, a language model to use in place of the shipped one, as cross-validation does."""


@dataclass(frozen=True, slots=True)
class Measurement:
    """A problem's figures and warnings, before calibration. It holds no text or vector."""

    id: str
    language: str
    reference: Source
    figures: dict[str, Figures]
    lengths: Lengths
    digests: tuple[int, ...]
    documents: list[dict[str, Any]]
    warnings: list[Caution]
    shared_text: list[dict[str, Any]] = field(default_factory=list)
    other_authors: int = 0
    """The number of other authors in its reference."""


def measure(
    problems: Sequence[Assembled], settings: VerifierSettings, references: References
) -> list[Measurement]:
    """Runs the methods. No problem's figures depend on which others it is measured with."""
    cases = [problem.case for problem in problems if problem.is_measurable]
    for case in cases:
        _attach_references(case, settings, references)
    measured = iter(figures_of(cases, settings))
    found = [next(measured) if problem.is_measurable else {} for problem in problems]
    return [
        Measurement(
            problem.header.id,
            problem.header.language,
            problem.case.source,
            figures,
            lengths_of(problem.case),
            _uncut_digests(problem),
            _document_rows(problem),
            _all_warnings(problem, figures, settings, Source(references.source)),
            _shared_text_rows(problem),
            problem.case.other_authors,
        )
        for problem, figures in zip(problems, found, strict=True)
    ]


def _attach_references(case: Case, settings: VerifierSettings, references: References) -> None:
    """Sets a case's language models, and its reference if enough of it is by others."""
    chosen = [settings.method(name) for name in settings.methods]
    case.reference = references.for_language(case.language) if settings.needs_reference else None
    if case.reference and case.reference.suffices(case.own_passages, settings.reference.minimum):
        case.source = Source(references.source)
        users = {method.key: method for method in chosen if _can_use_reference(method, case)}
        case.unlike_reference = any(each.finds_reference_unlike(case) for each in users.values())
    else:
        case.reference = None
    case.language_models = _language_models(chosen, case.language, references)
    if _needs_fallback(chosen, case):
        possible = [settings.method(name) for name in settings.possible_methods]
        case.language_models = _language_models(possible, case.language, references)


def _language_models(
    methods: Sequence[Method], language: str, references: References
) -> dict[str, Any]:
    shipped = {method.name: method.language_model(language) for method in methods}
    models = {name: references.language_models.get(name, model) for name, model in shipped.items()}
    return {name: model for name, model in models.items() if model is not None}


def _can_use_reference(method: Method, case: Case) -> bool:
    return case.reference is not None and method.needs_reference is not Need.UNUSED


def _can_run(method: Method, case: Case) -> bool:
    if method.needs_reference is Need.REQUIRED and not case.reference:
        return False
    return method.needs_language_model is not Need.REQUIRED or method.name in case.language_models


def _needs_fallback(chosen: Sequence[Method], case: Case) -> bool:
    return case.unlike_reference or not all(_can_run(method, case) for method in chosen)


def _methods_to_run(case: Case, settings: VerifierSettings) -> tuple[str, ...]:
    """Returns the chosen methods that can run on a case, and a fallback if one cannot.

    A fallback is also added if the reference is of another kind than the case's texts.
    """
    chosen = [settings.method(name) for name in settings.methods]
    names = [method.name for method in chosen if _can_run(method, case)]
    if _needs_fallback(chosen, case):
        fallbacks = map(settings.method, settings.fallback_methods)
        names += [method.name for method in fallbacks if _can_run(method, case)][:1]
    return tuple(sorted(set(names)))


def figures_of(cases: Sequence[Case], settings: VerifierSettings) -> list[dict[str, Figures]]:
    """Returns each case's figures by method. The cases must have their references attached."""
    batches: dict[tuple[Reference | None, tuple[str, ...]], list[int]] = defaultdict(list)
    for index, case in enumerate(cases):
        batches[case.reference, _methods_to_run(case, settings)].append(index)
    figures: list[dict[str, Figures]] = [{} for _ in cases]
    for (_, methods), members in batches.items():
        for name in methods:
            found = settings.method(name).measure_all([cases[index] for index in members])
            for index, measured in zip(members, found, strict=True):
                figures[index][name] = by_name(measured)
    return figures


def lengths_of(case: Case) -> Lengths:
    return Lengths(case.questioned.words, sum(s.words for s in case.known), len(case.known))


def _uncut_digests(problem: Assembled) -> tuple[int, ...]:
    """Returns each text's hash from before any cuts, which is the same in every problem."""
    pairs = zip(problem.header.documents, problem.document_samples, strict=True)
    return tuple(document.uncut_digest or sample.digest for document, sample in pairs)


def _roles(problem: Assembled) -> list[str]:
    return [KNOWN] * (len(problem.document_samples) - 1) + [QUESTIONED]


def _shared_text_rows(problem: Assembled) -> list[dict[str, Any]]:
    return [
        {"document": document.name, "role": role, "reason": each.reason, "words": each.words}
        for document, role in zip(problem.header.documents, _roles(problem), strict=True)
        for each in document.left_out
        if each.kind == SHARED_TEXT
    ]


def _document_rows(problem: Assembled) -> list[dict[str, Any]]:
    texts = zip(problem.header.documents, problem.document_samples, _roles(problem), strict=True)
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
        for document, sample, role in texts
    ]


# --- Warnings


def _all_warnings(
    problem: Assembled, figures: Mapping[str, Figures], settings: VerifierSettings, source: Source
) -> list[Caution]:
    """Returns the warnings from a problem's documents, texts, methods and reference."""
    documents = problem.header.documents
    own = [about_document(warning, each.name) for each in documents for warning in each.warnings]
    if not problem.is_measurable:
        return own
    return [
        *own,
        *_text_warnings(problem, settings),
        *_method_warnings(problem.case, figures, settings),
        *_reference_warnings(problem.case, settings, source),
    ]


def _text_warnings(problem: Assembled, settings: VerifierSettings) -> Iterator[Caution]:
    *known_names, name = (document.name for document in problem.header.documents)
    *known, questioned = problem.document_samples
    if questioned.words < settings.short_words:
        yield Caution("short text", f"{name} has only {questioned.words} words", name)
    known_words = sum(sample.words for sample in problem.case.known)
    if known_words < settings.short_words:
        yield Caution("short text", f"the known text has only {known_words} words")

    for known_name, sample in zip(known_names, known, strict=True):
        copied = share_found(questioned.fingerprint, sample.fingerprint)
        if copied >= COPIED_SHARE or sample.digest == questioned.digest:
            yield Caution(
                "copied text",
                f"about {copied or 1:.0%} of {name} is also in {known_name}; "
                "shared wording does not show who wrote the rest",
                name,
            )


def _method_warnings(
    case: Case, figures: Mapping[str, Figures], settings: VerifierSettings
) -> list[Caution]:
    """Returns the methods' warnings, sorted by kind. The first method to give a kind wins."""
    kept: list[Caution] = []
    for name, measured in figures.items():
        kinds = {warning.kind for warning in kept}
        warnings = settings.method(name).warnings(case, measured)
        kept += [warning for warning in warnings if warning.kind not in kinds]
    return sorted(kept, key=lambda warning: warning.kind)


def _reference_warnings(
    case: Case, settings: VerifierSettings, source: Source
) -> Iterator[Caution]:
    if case.unlike_reference:
        yield Caution(
            UNLIKE_REFERENCE,
            f"the {source}'s texts are of another kind than these, which makes any two look "
            "alike; the evidence for one author is held to what stands without them",
        )
    elif settings.needs_reference and not case.reference:
        advice = "texts of the same kind by other authors (--reference) would give a surer verdict"
        if source != Source.NONE:
            advice = f"the {source} has too few other texts in {case.language}; {advice}"
        yield Caution("no reference", advice)
