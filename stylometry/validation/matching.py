"""Cuts each author's works into known and questioned texts of the shape that a case has.

A work gives either known texts or one questioned text, and no passage is cut twice.
"""

from collections.abc import Iterator, Sequence
from typing import NamedTuple

from samehand.stylometry.problems import word_starts
from samehand.stylometry.validation.pool import Pool, Work

ENOUGH_AUTHORS = 20
"""With fewer, a validation is called too small."""
NEAR_ENOUGH = 0.75
"""A text with this share of the wanted words, or a side with this share of its texts, matches."""
# The verifier gains nothing from more than this.
_MOST_WORDS, MOST_KNOWN = 15_000, 12
MOST_QUESTIONED = 4
_FEWEST_TO_CHOOSE_FROM = 8


class Wanted(NamedTuple):
    """The length of one text of a case, and its genre if that is given."""

    words: int
    genre: str | None = None


class Shape(NamedTuple):
    """What a built problem has to have in common with the case."""

    known: tuple[Wanted, ...]
    questioned: Wanted

    @property
    def has_genres(self) -> bool:
        """Whether any text's genre is given."""
        return any(each.genre for each in (*self.known, self.questioned))

    def without_genres(self) -> "Shape":
        """The same lengths, of any genre."""
        return Shape(tuple(Wanted(w.words) for w in self.known), Wanted(self.questioned.words))

    def bounded(self) -> "Shape":
        """The shape that is built: the longest known texts, and none of them too long."""
        longest = sorted(self.known, key=lambda each: (-each.words, each.genre or ""))
        *known, questioned = (
            each._replace(words=min(each.words, _MOST_WORDS))
            for each in (*longest[:MOST_KNOWN], self.questioned)
        )
        return Shape(tuple(known), questioned)


class CutText(NamedTuple):
    """A text that was cut to a length."""

    text: str
    words: int
    messages: int = 0
    """How many it was drawn as, if it was drawn as messages."""


class Writer(NamedTuple):
    """One author's texts in their roles."""

    author: str
    known: list[CutText]
    questioned: list[CutText]

    def fill(self, shape: Shape) -> float:
        """How much of the shape these texts fill, by the measure on which they do worst."""
        return min(
            self.questioned[0].words / shape.questioned.words,
            sum(each.words for each in self.known) / sum(each.words for each in shape.known),
            len(self.known) / len(shape.known),
        )


def writers_like(shape: Shape, pool: Pool, min_words: int) -> tuple[list[Writer], Shape]:
    """The authors who can fill the shape, and the shape that was used.

    Where too few can, the genres are given up, and then the authors who come nearest are taken.
    """
    shape = shape.bounded()
    found = [_writer(works, shape, min_words) for works in pool.values()]
    writers = [writer for writer in found if writer]
    if shape.has_genres and len(writers) < _FEWEST_TO_CHOOSE_FROM:
        of_any_genre, plain = writers_like(shape.without_genres(), pool, min_words)
        if len(of_any_genre) > len(writers):
            return of_any_genre, plain
    return nearest(writers, shape), shape


def nearest(writers: Sequence[Writer], shape: Shape) -> list[Writer]:
    """Those who fill the shape nearly enough; if they are too few, those who come nearest."""
    near = [writer for writer in writers if writer.fill(shape) >= NEAR_ENOUGH]
    if len(near) >= ENOUGH_AUTHORS:
        return near
    return sorted(writers, key=lambda writer: -writer.fill(shape))[:ENOUGH_AUTHORS]


def _writer(works: Sequence[Work], shape: Shape, min_words: int) -> Writer | None:
    free = list(works)
    # However short the works are, each known text is left one if there are enough.
    spare = max(len(free) - len(shape.known), 1)
    first = _joined(_take(free, shape.questioned, spare), shape.questioned.words)
    known = [each for each in _known(free, shape.known) if each.words >= min_words]
    if first.words < min_words or not known:
        return None
    questioned = [first]
    while len(questioned) < MOST_QUESTIONED:
        another = _joined(_take(free, shape.questioned, len(free)), shape.questioned.words)
        if another.words < max(NEAR_ENOUGH * shape.questioned.words, min_words):
            break
        questioned.append(another)
    return Writer(works[0].author, known, questioned)


def _known(free: list[Work], wanted: Sequence[Wanted]) -> Iterator[CutText]:
    """From works of their own, and when those run out, from what is left of the long ones."""
    rests: list[tuple[Work, str]] = []
    for number, each in enumerate(wanted):
        later = len(wanted) - number - 1
        if taken := _take(free, each, max(len(free) - later, 1)):
            whole = " ".join(work.sample.text for work in taken)
            source = taken[-1]
        elif suited := [pair for pair in rests if _suits(pair[0], each)]:
            source, whole = longest = max(suited, key=lambda pair: len(pair[1]))
            rests.remove(longest)
        else:
            continue
        cut = _cut(whole, each.words)
        rests.append((source, whole[len(cut.text) :].strip()))
        yield cut


def _take(free: list[Work], wanted: Wanted, most: int) -> list[Work]:
    """Removes the shortest work that is long enough, or else up to ``most`` shorter ones."""
    suited = sorted((w for w in free if _suits(w, wanted)), key=lambda work: work.sample.words)
    taken = [work for work in suited if work.sample.words >= wanted.words][:1]
    if not taken:
        for work in suited[::-1][:most]:
            if sum(each.sample.words for each in taken) < NEAR_ENOUGH * wanted.words:
                taken.append(work)
    for work in taken:
        free.remove(work)
    return taken


def _suits(work: Work, wanted: Wanted) -> bool:
    return not wanted.genre or (work.genre or "").casefold() == wanted.genre.casefold()


def _joined(works: Sequence[Work], words: int) -> CutText:
    return _cut(" ".join(work.sample.text for work in works), words)


def _cut(text: str, words: int) -> CutText:
    if not text:
        return CutText(text, 0)
    starts = word_starts(text)
    if len(starts) <= words:
        return CutText(text, len(starts))
    return CutText(text[: starts[words]].rstrip(), words)
