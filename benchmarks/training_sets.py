"""The problems behind the shipped calibration. No test folder is among them."""

from collections import Counter
from collections.abc import Iterator, Sequence
from dataclasses import dataclass, replace
from functools import cache

from corpora import PAN14, Labelled, built_from, built_set, problem_set, texts_by_author

from samehand.stylometry.core.records import CorpusText, Problem
from samehand.stylometry.features.views import VIEWS
from samehand.stylometry.filtering.copies import text_digest
from samehand.stylometry.methods.fallbacks import CountedBackground, build_background
from samehand.stylometry.model.sampling import problem_passages, select
from samehand.stylometry.tasks.fitting import fit_calibration
from samehand.stylometry.verifier.calibration import Calibration
from samehand.stylometry.verifier.in_process import measure_all, references_from
from samehand.stylometry.verifier.measuring import Measurement, References
from samehand.stylometry.verifier.settings import VerifierSettings

# Known documents and words a document, from a note to a few chapters.
_BUILT = {
    "novels_en": ((1, 60), (1, 400), (3, 1000), (1, 6000), (2, 15000)),
    "novels_de": ((1, 150), (1, 600), (2, 2000), (4, 300), (1, 15000)),
    "reuters/train": ((1, 100), (1, 400), (3, 400)),
}
# These are built from half of the authors, and have the other half's works as their reference.
_BUILT_APART = {
    "novels_en": ((2, 1500),),
    "novels_de": ((1, 400), (3, 5000)),
    "reuters/train": ((2, 400),),
}
_GENRE_PASSAGES = 300
UNLISTED = "und"


@dataclass(frozen=True, eq=False)
class TrainingSet:
    name: str
    corpus: str
    genre: str
    language: str
    labelled: Labelled
    """Normalized."""
    reference: Sequence[CorpusText] = ()

    @property
    def weight(self) -> float:
        """A built set counts for half, since each corpus gives several."""
        return 1 if self.corpus in PAN14 else 0.5


@dataclass(frozen=True)
class Row:
    source: TrainingSet
    measurement: Measurement
    condition: str

    @property
    def same(self) -> bool:
        return self.source.labelled.truth[self.measurement.id]


@cache
def training_sets() -> tuple[TrainingSet, ...]:
    found = {(name, name): problem_set(f"pan14/{name}/train") for name in PAN14}
    for corpus, shapes in _BUILT.items():
        for known, words in shapes:
            count = 200 if words < 5000 else 100
            built = built_set(corpus, count=count, known=known, words=words, seed=words)
            found[f"{corpus} {known}x{words}", corpus] = built
    sets = [_training_set(*names, labelled) for names, labelled in found.items()]
    for corpus, shapes in _BUILT_APART.items():
        texts = texts_by_author(corpus)
        apart = sorted({text.author or "" for text in texts})[::2]
        reference = [text for text in texts if text.author in apart]
        for known, words in shapes:
            others = [text for text in texts if text.author not in apart]
            built = built_from(others, count=100, known=known, words=words, seed=words)
            sets.append(_training_set(f"{corpus} {known}x{words} apart", corpus, built, reference))
    return tuple(sets)


def _training_set(
    name: str, corpus: str, labelled: Labelled, reference: Sequence[CorpusText] = ()
) -> TrainingSet:
    cleaned = labelled.normalized(VerifierSettings())
    genre = "novels_en" if corpus == "en_novels" else corpus
    return TrainingSet(name, corpus, genre, cleaned.problems[0].language or "", cleaned, reference)


def with_reference(
    sets: Sequence[TrainingSet], settings: VerifierSettings, most: int | None = None
) -> Iterator[Row]:
    """A set that has no reference of its own serves as one."""
    for each in sets:
        problems = each.labelled.problems
        references = References("batch", references_from(each.reference or problems, settings).get)
        for found in measure_all(problems[:most], settings, references):
            yield Row(each, found, "batch")


def background_from(
    sets: Sequence[TrainingSet], language: str, without: Sequence[Problem] = ()
) -> CountedBackground | None:
    barred = {text_digest(d.text) for problem in without for d in problem.documents}
    genres: dict[str, list] = {}
    for each in sets:
        if each.language == language and not each.reference:
            passages = (
                p for problem in each.labelled.problems for p in problem_passages(problem, 0)
            )
            genres.setdefault(each.genre, []).extend(p for p in passages if p.source not in barred)
    samples = [select(passages, _GENRE_PASSAGES) for passages in genres.values() if passages]
    return build_background(samples, language, tuple(VIEWS)) if samples else None


def without_reference(sets: Sequence[TrainingSet], settings: VerifierSettings) -> Iterator[Row]:
    """Each problem three ways: with a background that has seen its genre but not its texts, with
    one that has not seen its genre, and as if its language had no data at all."""

    def rows(
        of: TrainingSet, some: list[Problem], known: CountedBackground | None, how: str
    ) -> list[Row]:
        references = References(language_models={"background": known})
        return [Row(of, found, how) for found in measure_all(some, settings, references)]

    sets = [each for each in sets if not each.reference]
    for language in sorted({each.language for each in sets}):
        own = [each for each in sets if each.language == language]
        for half in (0, 1):
            held = [problem for each in own for problem in each.labelled.problems[half::2]]
            background = background_from(own, language, held)
            for each in own:
                yield from rows(each, each.labelled.problems[half::2], background, "seen genre")
        for genre in sorted({each.genre for each in own}):
            if background := background_from([e for e in own if e.genre != genre], language):
                for each in (e for e in own if e.genre == genre):
                    yield from rows(each, each.labelled.problems, background, "unseen genre")
    for each in sets:
        problems = [replace(problem, language=UNLISTED) for problem in each.labelled.problems]
        yield from rows(each, problems, None, "no background")


def only(rows: Sequence[Row], methods: Sequence[str]) -> list[Row]:
    """The rows on which all of ``methods`` ran, with those methods' figures alone."""
    return [
        replace(row, measurement=replace(found, figures={m: found.figures[m] for m in methods}))
        for row in rows
        if set(methods) <= (found := row.measurement).figures.keys()
    ]


def calibrated(rows: Sequence[Row], settings: VerifierSettings) -> Calibration:
    """Each set has its `weight`, however many of its problems are among the rows."""
    sizes = Counter((row.source, row.condition) for row in rows)
    return fit_calibration(
        [row.measurement for row in rows],
        [row.same for row in rows],
        settings,
        "any",
        importance=[row.source.weight / sizes[row.source, row.condition] for row in rows],
    )
