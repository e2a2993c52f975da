"""Cross-validation by author: problems are built within a fold, with the others as reference.

So the reference of a problem holds no text by either of its authors, as a real case's should not.
"""

from collections.abc import Iterator, Sequence
from typing import NamedTuple

from samehand.stylometry.core.records import Document, Problem
from samehand.stylometry.core.references import Reference, Source
from samehand.stylometry.reference.sampling import passages_of, select
from samehand.stylometry.validation.matching import CutText, Writer
from samehand.stylometry.validation.pool import Pool
from samehand.stylometry.verifier.direct import measure_all, reference_from
from samehand.stylometry.verifier.measuring import References
from samehand.stylometry.verifier.settings import VerifierSettings
from samehand.stylometry.verifier.verdicts import Judge, Verdict

MOST_FOLDS = 5
_MOST_RIVALS = 3
# These bound the time. Long texts get fewer problems.
_MOST_PROBLEMS, _FEWEST_PROBLEMS, _MOST_WORDS = 600, 100, 2_000_000


class Built(NamedTuple):
    """A problem, and who wrote each side of it."""

    problem: Problem
    known_author: str
    questioned_author: str


class ValidationTrial(NamedTuple):
    """The verifier's result on one built problem."""

    known_author: str
    questioned_author: str
    log10_lr: float
    verdict: str
    had_reference: bool

    @property
    def same(self) -> bool:
        """The true answer."""
        return self.known_author == self.questioned_author


def affordable(writers: Sequence[Writer]) -> tuple[list[Writer], int]:
    """Caps the work. Returns the writers to use, and the number of impostors for each text.

    Authors are dropped last, since they add more information than further problems do.
    """
    words = max(sum(cut.words for cut in (*w.known, w.questioned[0])) for w in writers)
    allowed = min(max(_MOST_WORDS // words, _FEWEST_PROBLEMS), _MOST_PROBLEMS)
    kept = writers[: allowed // 2]
    each = max(allowed // (len(kept) * (1 + _MOST_RIVALS)), 1)
    kept = [writer._replace(questioned=writer.questioned[:each]) for writer in kept]
    texts = sum(len(writer.questioned) for writer in kept)
    return kept, min(max(allowed // texts - 1, 1), _MOST_RIVALS)


def folds_of(writers: Sequence[Writer]) -> list[list[Writer]]:
    """Up to five folds, each with at least two writers."""
    count = min(len(writers) // 2, MOST_FOLDS)
    return [list(writers[first::count]) for first in range(count)]


def problems_in(fold: Sequence[Writer], rivals: int, language: str) -> Iterator[Built]:
    """Each writer's known texts against their own questioned texts, and against some others'."""
    for number, writer in enumerate(fold):
        known = tuple(_document(f"known{n}", cut) for n, cut in enumerate(writer.known, 1))
        for step in range(min(rivals + 1, len(fold))):
            other = fold[(number + step) % len(fold)]
            for turn, cut in enumerate(other.questioned):
                id = f"{number}.{step}.{turn}"
                problem = Problem(id, known, _document("questioned", cut), language)
                yield Built(problem, writer.author, other.author)


def reference_of(pool: Pool, language: str, settings: VerifierSettings) -> Reference | None:
    """The reference that these authors' works make; None if they are too few."""
    passages = (
        passage._replace(author=author)
        for author, works in pool.items()
        for work in works
        for passage in passages_of([work.sample.text], settings.seed, author)
    )
    chosen = select(passages, settings.reference.size)
    if len(chosen) < settings.reference.minimum:
        return None
    return reference_from(language, chosen, settings)


def verdicts_on(
    problems: Sequence[Problem], reference: Reference | None, judge: Judge
) -> list[Verdict]:
    """Judges normalized problems exactly as a case is judged."""
    references = References(Source.CORPUS if reference else Source.NONE, lambda _: reference)
    return list(map(judge.decide, measure_all(problems, judge.settings, references)))


def trials_of(
    built: Sequence[Built], reference: Reference | None, judge: Judge
) -> list[ValidationTrial]:
    """The problems that got a ratio. One with too little prose of its own gets none."""
    verdicts = verdicts_on([each.problem for each in built], reference, judge)
    return [
        ValidationTrial(*each[1:], found.log10_lr, found.verdict, found.reference != Source.NONE)
        for each, found in zip(built, verdicts, strict=True)
        if found.log10_lr is not None
    ]


def _document(name: str, cut: CutText) -> Document:
    return Document(name, cut.text)
