"""The steps of the Beam graph as plain calls, for one case or a few."""

from collections import defaultdict
from collections.abc import Iterable, Iterator, Sequence
from typing import Any

from samehand.stylometry.core.records import CorpusText, Problem
from samehand.stylometry.features.views import views_of
from samehand.stylometry.reference.cohort import Cohort, build_cohort
from samehand.stylometry.reference.sampling import Passage, passages_of, problem_passages, select
from samehand.stylometry.verifier.measuring import Measurement, References, measure
from samehand.stylometry.verifier.normalizing import normalize_text
from samehand.stylometry.verifier.pieces import Assembled, Piece, assemble, cut, extract
from samehand.stylometry.verifier.settings import VerifierSettings

MEASURED_TOGETHER = 32


def passages_in(
    source: Problem | CorpusText, settings: VerifierSettings
) -> Iterator[tuple[str, Passage]]:
    """Candidates for the reference, by language, from a normalized problem or a raw corpus text."""
    if isinstance(source, Problem):
        for passage in problem_passages(source, settings.seed):
            yield source.language or "", passage
    elif isinstance(text := normalize_text(source, settings), CorpusText):
        for passage in passages_of([text.document.text], settings.seed, text.author or text.work):
            yield text.language or "", passage


def cohort_from(
    code: str, passages: Sequence[Passage], settings: VerifierSettings
) -> Cohort | None:
    if len(passages) < settings.reference.minimum:
        return None
    views = views_of(settings.families)
    return build_cohort(passages, code, views, sentences="lambdag" in settings.methods)


def cohorts_from(
    sources: Iterable[Problem | CorpusText], settings: VerifierSettings
) -> dict[str, Cohort]:
    size = settings.reference.size
    found: dict[str, list[Passage]] = defaultdict(list)
    for source in sources:
        for code, passage in passages_in(source, settings):
            found[code].append(passage)
            if len(found[code]) > 2 * size:
                found[code] = select(found[code], size)
    built = {code: cohort_from(code, select(all, size), settings) for code, all in found.items()}
    return {code: cohort for code, cohort in built.items() if cohort}


def prepare(
    problems: Iterable[Problem], settings: VerifierSettings, references: References
) -> list[Assembled]:
    """Normalized problems, cut, counted and put together again."""
    counted: dict[Piece, Any] = {}
    prepared = []
    for problem in problems:
        cohort = references.cohort(problem.language or "") if settings.needs_reference else None
        pieces = list(cut(problem, settings))
        for piece, _ in pieces:
            if piece not in counted:
                counted[piece] = extract(piece, settings, cohort)
        prepared.append(assemble(((slot, counted[piece]) for piece, slot in pieces), settings.seed))
    return prepared


def measure_all(
    problems: Sequence[Problem], settings: VerifierSettings, references: References
) -> Iterator[Measurement]:
    for start in range(0, len(problems), MEASURED_TOGETHER):
        some = prepare(problems[start : start + MEASURED_TOGETHER], settings, references)
        yield from measure(some, settings, references)
