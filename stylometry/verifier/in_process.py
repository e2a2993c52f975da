"""The steps of the Beam graph as plain calls, for one case or a few."""

from collections import defaultdict
from collections.abc import Callable, Iterable, Iterator, Sequence
from dataclasses import dataclass, replace

from samehand.stylometry.core.method import Need
from samehand.stylometry.core.records import CorpusText, Document, Problem, Rejection
from samehand.stylometry.core.references import Passage, Reference, Source
from samehand.stylometry.model.comparer import Comparer
from samehand.stylometry.model.sampling import (
    build_reference,
    passages_of,
    problem_passages,
    select,
)
from samehand.stylometry.verifier.filtering import clean_passages, keep_own_prose
from samehand.stylometry.verifier.measuring import Measurement, References, measure
from samehand.stylometry.verifier.normalizing import normalize_text
from samehand.stylometry.verifier.pieces import Assembled, assemble, cut, extract_all
from samehand.stylometry.verifier.settings import VerifierSettings
from samehand.stylometry.verifier.verdicts import Judge, Verdict

MEASURE_BATCH = 32
"""The number of problems in one batch."""
Question = tuple[Sequence[Document], Document]
"""Cleaned known texts, and a cleaned questioned one."""


def passages_in(
    source: Problem | CorpusText,
    settings: VerifierSettings,
    origin: Source | None = None,
    on_skip: Callable[[Rejection], object] = lambda _: None,
) -> Iterator[tuple[str, Passage]]:
    """Yields the passages of a problem or corpus text that a reference may use, by language.

    ``origin`` overrides the source that they are marked with, which is the batch or the corpus.
    ``on_skip`` receives a `Rejection` for a corpus text that is too short.
    """
    if isinstance(source, Problem):
        for passage in problem_passages(source, settings.seed):
            yield source.language or "", passage._replace(origin=origin or Source.BATCH)
    elif isinstance(text := normalize_text(source, settings), CorpusText):
        for passage in passages_of([text.document.text], settings.seed, text.author or text.work):
            named = passage._replace(author=text.author, origin=origin or Source.CORPUS)
            yield text.language or "", named
    else:
        on_skip(replace(text, reason=f"{text.path}: {text.reason}"))


def reference_from(
    code: str, passages: Sequence[Passage], settings: VerifierSettings
) -> Reference | None:
    """Fits the methods on one language's selected passages; None if they are too few."""
    passages, fitted = clean_passages(passages, settings, code)
    if len(passages) < settings.reference.minimum:
        return None
    for method in map(settings.method, settings.possible_methods):
        wanted = method.needs_reference is not Need.UNUSED and method.suits(code)
        # An archive cannot hold an empty fit, so none is kept here either.
        if wanted and method.key not in fitted and (arrays := method.fit(passages, code)):
            fitted[method.key] = arrays
    return build_reference(passages, fitted)


def references_from(
    sources: Iterable[Problem | CorpusText],
    settings: VerifierSettings,
    origin: Source | None = None,
    on_skip: Callable[[Rejection], object] = lambda _: None,
) -> dict[str, Reference]:
    """Builds a reference for each language that has enough passages in ``sources``."""
    size = settings.reference.size
    found: dict[str, list[Passage]] = defaultdict(list)
    for source in sources:
        for code, passage in passages_in(source, settings, origin, on_skip):
            found[code].append(passage)
            if len(found[code]) > 2 * size:
                found[code] = select(found[code], size)
    built = {code: reference_from(code, select(found[code], size), settings) for code in found}
    return {code: reference for code, reference in built.items() if reference}


def prepare_problems(
    problems: Iterable[Problem], settings: VerifierSettings, references: References
) -> list[Assembled]:
    """Runs the steps from `keep_own_prose` to `assemble` on normalized problems."""
    reference_for = references.for_language if settings.needs_reference else lambda _: None
    own = (keep_own_prose(each, settings, reference_for(each.language or "")) for each in problems)
    parts = [list(cut(problem, settings)) for problem in own]
    counted = extract_all((piece for some in parts for piece, _ in some), settings, reference_for)
    return [
        assemble(((slot, counted[piece]) for piece, slot in some), settings.seed) for some in parts
    ]


def measure_all(
    problems: Sequence[Problem], settings: VerifierSettings, references: References
) -> Iterator[Measurement]:
    """Yields the measurement of each normalized problem, in order."""
    for start in range(0, len(problems), MEASURE_BATCH):
        some = prepare_problems(problems[start : start + MEASURE_BATCH], settings, references)
        yield from measure(some, settings, references)


def verify_all(problems: Sequence[Problem], judge: Judge, references: References) -> list[Verdict]:
    """Returns the verdict on each normalized problem, as ``verify`` would give it."""
    return list(map(judge.decide, measure_all(problems, judge.settings, references)))


@dataclass(frozen=True)
class PairVerifier:
    """Verifies pairs of texts in one language, for tasks such as clustering.

    A task searches with `comparer`, and reports the ratios of `verdicts`. The two differ only if a
    pair shares a passage, or the settings choose other methods or a fitted calibration.
    """

    judge: Judge
    references: References
    language: str

    @property
    def comparer(self) -> Comparer:
        """The model, with the reference and the families that ``verify`` would give it."""
        reference = self.references.for_language(self.language)
        return self.judge.settings.comparer(self.language, reference)

    def verdicts(self, questions: Sequence[Question]) -> list[Verdict]:
        """Returns the verdict of ``verify`` on each question."""
        problems = [
            Problem(str(number), tuple(known), questioned, self.language)
            for number, (known, questioned) in enumerate(questions)
        ]
        return verify_all(problems, self.judge, self.references)

    def ratios(self, questions: Sequence[Question]) -> list[float | None]:
        """Returns each question's log10 LR, or None if too little prose was left."""
        return [verdict.log10_lr for verdict in self.verdicts(questions)]
