"""Builds balanced, seeded verification problems from texts by author."""

import random
import statistics
from collections import Counter, defaultdict
from collections.abc import Iterable, Iterator, Sequence
from dataclasses import dataclass

from samehand.stylometry.core.arrays import Positions
from samehand.stylometry.core.cautions import short_list
from samehand.stylometry.core.errors import InputError
from samehand.stylometry.core.records import CorpusText, Document, Problem
from samehand.stylometry.text.headings import main_text
from samehand.stylometry.text.tokens import word_starts


@dataclass(eq=False)
class _PassagePool:
    """The text of one work, or of several short ones joined, from which passages are cut."""

    author: str
    works: tuple[str, ...]
    text: str
    word_starts: Positions
    unused: list[int]
    """The first words of the passages that are still free, none overlapping another."""

    def passage(self, first: int, words: int) -> str:
        """Returns ``words`` words, starting at word number ``first``."""
        end = self.word_starts[first + words] if first + words < len(self.word_starts) else None
        return self.text[self.word_starts[first] : end].strip()


def pools_by_author(
    texts: Iterable[CorpusText], words: int, rng: random.Random
) -> dict[str, list[_PassagePool]]:
    """Builds each author's pools, without duplicate files or authors with too little text."""
    parts: dict[str, dict[str, list[str]]] = defaultdict(lambda: defaultdict(list))
    seen: set[str] = set()
    for text in sorted(texts, key=_sort_key):
        prose = main_text(text.document.text)
        if text.author is not None and prose not in seen:
            seen.add(prose)
            parts[text.author][text.work].append(prose)
    pools = {author: _pools_of(author, works, words, rng) for author, works in parts.items()}
    return {author: found for author, found in pools.items() if found}


def _sort_key(text: CorpusText) -> tuple[str, str, str]:
    return text.author or "", text.work, text.document.name


def _pools_of(
    author: str, parts: dict[str, list[str]], words: int, rng: random.Random
) -> list[_PassagePool]:
    """Returns a pool for each work of ``words`` words or more, and joins the shorter works."""

    def pool(works: list[str]) -> _PassagePool:
        text = "\n\n".join(part for work in works for part in parts[work])
        starts = word_starts(text)
        unused = list(range(0, len(starts) - words + 1, words))
        rng.shuffle(unused)
        return _PassagePool(author, tuple(works), text, starts, unused)

    found, short, short_words = [], [], 0
    for work in parts:
        alone = pool([work])
        if alone.unused:
            found.append(alone)
            continue
        short.append(work)
        short_words += len(alone.word_starts)
        if short_words >= words:
            found.append(pool(short))
            short, short_words = [], 0
    return [each for each in found if each.unused]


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
    """Draws problems whose known and questioned texts come from different works.

    Half are same-author, and authors are sampled uniformly. Passages are reused only once no author
    has unused ones; ``overlapping`` counts the problems drawn after that.
    """

    def __init__(self, texts: Iterable[CorpusText], *, known: int, words: int, seed: int) -> None:
        self._rng = random.Random(seed)
        self._known, self._words = known, words
        self._pools = pools_by_author(texts, words, self._rng)
        self.authors = sorted(self._pools)
        self.overlapping = 0
        if len(self._pools) < 2 or all(len(found) < 2 for found in self._pools.values()):
            raise InputError(
                f"too little text for problems with {words}-word documents: it takes two authors, "
                "one of them with two works of that length; add texts or lower --words"
            )

    def left_out(self, texts: Iterable[CorpusText]) -> list[str]:
        """Returns notes that name the ``texts`` that were copies or too short to use."""
        used = {work for pools in self._pools.values() for pool in pools for work in pool.works}
        seen: dict[str, str] = {}
        copies, short = [], set()
        for text in sorted(texts, key=_sort_key):
            name, prose = text.document.name, main_text(text.document.text)
            if prose in seen:
                copies.append(f"{name} (as {seen[prose]})")
            elif text.work not in used:
                short.add(text.work)
            seen.setdefault(prose, name)
        notes = []
        if copies:
            notes.append(f"{len(copies)} text(s) left out, being copies: {short_list(copies)}")
        if short:
            named = short_list(sorted(short))
            notes.append(f"{len(short)} work(s) left out, being too short for a document: {named}")
        return notes

    def build(self, count: int, prefix: str = "P") -> Iterator[BuiltProblem]:
        """Yields ``count`` problems, whose ids are ``prefix`` and a number."""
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
            available = [pool for pool in candidates if pool.unused or not fresh]
            known.append(available[number % len(available)])
            documents.append(self._cut(known[-1], f"known{number + 1:02d}.txt", fresh))
        problem = Problem(problem_id, tuple(documents), self._cut(questioned, "unknown.txt", fresh))
        works = tuple(dict.fromkeys(work for pool in known for work in pool.works))
        return BuiltProblem(
            problem, same, known[0].author, questioned.author, works, questioned.works
        )

    def _choose(self, same: bool, fresh: bool) -> tuple[list[_PassagePool], _PassagePool] | None:
        """Picks the pools for the known texts and for the questioned text.

        With ``fresh``, only pools with unused passages qualify. Returns None if no author has
        enough.
        """

        def usable(author: str) -> list[_PassagePool]:
            found = [pool for pool in self._pools[author] if pool.unused or not fresh]
            return self._rng.sample(found, len(found))

        authors = self._rng.sample(list(self._pools), len(self._pools))
        for author in authors:
            if len(self._pools[author]) < 2:
                continue
            own = usable(author)
            # Set one work aside for both classes, so that the known texts do not reveal the label.
            for aside in own:
                known = [pool for pool in own if pool is not aside]
                if not known or (fresh and sum(len(s.unused) for s in known) < self._known):
                    continue
                others = (
                    s for other in reversed(authors) if other != author for s in usable(other)
                )
                if questioned := aside if same else next(others, None):
                    return known, questioned
        return None

    def _cut(self, pool: _PassagePool, name: str, fresh: bool) -> Document:
        last = len(pool.word_starts) - self._words
        first = pool.unused.pop() if fresh else self._rng.randint(0, last)
        return Document(name, pool.passage(first, self._words))


def split_authors(
    texts: list[CorpusText], test_share: float, seed: int
) -> tuple[list[CorpusText], list[CorpusText]]:
    """Splits texts into a training and a test set, with no author in both."""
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


_LONGEST = 3000  # Words in a document.
_SHORTEST = 50
_CHARACTERS_COUNTED = 10 * _LONGEST
_SHARE_OF_MEDIAN = 0.9  # A little under the median, so that most texts are long enough.
_SHAPES = ((1, 1.0), (3, 1.0), (1, 0.3), (3, 0.3))
"""The number of known documents, and their length as a share of the usual length."""


def training_problems(texts: Sequence[CorpusText], count: int, seed: int) -> Iterator[BuiltProblem]:
    """Yields about ``count`` balanced problems, with one or three known texts, long or short."""
    sizes = [len(word_starts(text.document.text[:_CHARACTERS_COUNTED])) for text in texts]
    usual = min(statistics.median(sizes or [0]) * _SHARE_OF_MEDIAN, _LONGEST)
    for number, (known, share) in enumerate(_SHAPES):
        words = max(round(usual * share), _SHORTEST)
        builder = ProblemBuilder(texts, known=known, words=words, seed=seed + number)
        pairs = max(count // (2 * len(_SHAPES)), 1)
        yield from builder.build(2 * pairs, f"{known}x{words}-{number}-")
