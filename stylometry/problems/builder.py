"""Draws balanced, seeded verification problems."""

import random
from collections import Counter
from collections.abc import Iterable, Iterator
from dataclasses import dataclass

from samehand.stylometry.core.errors import InputError
from samehand.stylometry.core.records import CorpusText, Document, Problem
from samehand.stylometry.problems.sources import Source, sources_by_author, unused_texts


@dataclass(frozen=True)
class BuiltProblem:
    """A problem with its answer, and the authors and works that it was cut from."""

    problem: Problem
    same: bool
    known_author: str
    questioned_author: str
    known_works: tuple[str, ...]
    questioned_works: tuple[str, ...]


class ProblemBuilder:
    """Known and questioned texts come from different works, and half the answers are yes.

    Authors are equally likely, however much each wrote. Passages overlap only once no author has
    fresh ones for a problem; ``overlapping`` counts the problems drawn after that.
    """

    def __init__(self, texts: Iterable[CorpusText], *, known: int, words: int, seed: int) -> None:
        self._rng = random.Random(seed)
        self._known, self._words = known, words
        self._sources = sources_by_author(texts, words, self._rng)
        self.authors = sorted(self._sources)
        self.overlapping = 0
        if len(self._sources) < 2 or all(len(found) < 2 for found in self._sources.values()):
            raise InputError(
                f"too little text for problems with {words}-word documents: it takes two authors, "
                "one of them with two works of that length; add texts or lower --words"
            )

    def left_out(self, texts: Iterable[CorpusText]) -> list[str]:
        """Notes that name those of the builder's ``texts`` from which it can draw nothing."""
        return unused_texts(texts, self._sources)

    def build(self, count: int, prefix: str = "P") -> Iterator[BuiltProblem]:
        """``count`` problems, whose ids are ``prefix`` and a number."""
        answers = [number % 2 == 0 for number in range(count)]
        self._rng.shuffle(answers)
        for number, same in enumerate(answers, 1):
            yield self._draw(f"{prefix}{number:0{max(len(str(count)), 3)}d}", same)

    def _draw(self, problem_id: str, same: bool) -> BuiltProblem:
        chosen = self._choose(same, fresh=True)
        fresh = chosen is not None
        if not fresh:
            self.overlapping += 1
            chosen = self._choose(same, fresh=False)
        assert chosen is not None
        candidates, questioned = chosen
        known, documents = [], []
        for number in range(self._known):
            open_sources = [source for source in candidates if source.unused or not fresh]
            known.append(open_sources[number % len(open_sources)])
            documents.append(self._cut(known[-1], f"known{number + 1:02d}.txt", fresh))
        problem = Problem(problem_id, tuple(documents), self._cut(questioned, "unknown.txt", fresh))
        works = tuple(dict.fromkeys(work for source in known for work in source.works))
        return BuiltProblem(
            problem, same, known[0].author, questioned.author, works, questioned.works
        )

    def _choose(self, same: bool, fresh: bool) -> tuple[list[Source], Source] | None:
        """The sources for the known texts, and the one for the questioned text."""

        def usable(author: str) -> list[Source]:
            found = [source for source in self._sources[author] if source.unused or not fresh]
            return self._rng.sample(found, len(found))

        authors = self._rng.sample(list(self._sources), len(self._sources))
        for author in authors:
            if len(self._sources[author]) < 2:
                continue
            own = usable(author)
            # One work is set aside for either answer, so that the known texts do not betray it.
            for aside in own:
                known = [source for source in own if source is not aside]
                if not known or (fresh and sum(len(s.unused) for s in known) < self._known):
                    continue
                others = (
                    s for other in reversed(authors) if other != author for s in usable(other)
                )
                if questioned := aside if same else next(others, None):
                    return known, questioned
        return None

    def _cut(self, source: Source, name: str, fresh: bool) -> Document:
        last = len(source.word_starts) - self._words
        first = source.unused.pop() if fresh else self._rng.randint(0, last)
        return Document(name, source.passage(first, self._words))


def split_authors(
    texts: list[CorpusText], test_share: float, seed: int
) -> tuple[list[CorpusText], list[CorpusText]]:
    """Training and test texts, with no author in both."""
    authors = sorted({text.author or "" for text in texts})
    if len(authors) < 4:
        raise InputError(f"a split takes at least four authors, and there are {len(authors)}")
    size = min(max(round(len(authors) * test_share), 2), len(authors) - 2)
    works = Counter(author for author, _ in {(text.author or "", text.work) for text in texts})
    # Each side needs an author of two works for its same-author problems.
    prolific = {author for author in authors if works[author] > 1}
    rng = random.Random(seed)
    tested = set(rng.sample(authors, size))
    while len(prolific) > 1 and not (prolific & tested and prolific - tested):
        tested = set(rng.sample(authors, size))
    return [t for t in texts if t.author not in tested], [t for t in texts if t.author in tested]
