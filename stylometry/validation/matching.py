"""Builds known and questioned texts for each reference author, sized like those of a case.

Works are cut or joined to the case's lengths. A work gives either known texts or one questioned
text, and no passage is used twice. For a case of messages, `writers_of_messages` draws as many
messages of similar lengths instead.
"""

import bisect
from collections.abc import Iterator, Sequence
from typing import NamedTuple

from samehand.stylometry.core.records import Document, Problem
from samehand.stylometry.problems import word_starts
from samehand.stylometry.text.cleaning import clean
from samehand.stylometry.text.tokens import count_words
from samehand.stylometry.validation.pool import Pool, Work
from samehand.stylometry.verifier.settings import VerifierSettings

ENOUGH_AUTHORS = 20
"""With fewer, a validation is called too small."""
NEAR_ENOUGH = 0.75
"""The share of the wanted words, and of the wanted texts, that counts as a match."""
# The verifier gains nothing from more than this.
_MOST_WORDS, MOST_KNOWN = 15_000, 12
MOST_QUESTIONED = 4
_FEWEST_TO_CHOOSE_FROM = 8
_MOST_MESSAGES = 2000
# A further questioned text is drawn only if there are this many messages for each one needed.
_MESSAGES_TO_CHOOSE_FROM = 2


class Wanted(NamedTuple):
    """The length of one text of a case, and its genre if that is given."""

    words: int
    genre: str | None = None


class Shape(NamedTuple):
    """The lengths and genres of a case's texts, which built problems should match."""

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
        """Returns the shape with its number of known texts, and their lengths, capped."""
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
    """The number of messages in it; 0 if it was cut from prose."""


class Writer(NamedTuple):
    """One author's known and questioned texts."""

    author: str
    known: list[CutText]
    questioned: list[CutText]

    def fill(self, shape: Shape) -> float:
        """Returns the smallest share of the shape's words or texts that these provide."""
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
    """Returns the writers who match the shape, or the closest if too few do."""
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
    """Cuts each known text from unused works, then from the remainders of long ones."""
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


def writers_of_messages(case: Problem, pool: Pool, settings: VerifierSettings) -> list[Writer]:
    """Draws from each author as many messages as the case has, of similar lengths.

    Known and questioned messages come from different periods, as a case's do. Returns no writers
    unless every document of ``case``, as it was read, is made of messages.
    """
    if not all(document.sender for document in case.documents):
        return []
    known = sorted(map(_lengths, case.known), key=sum, reverse=True)[:MOST_KNOWN]
    questioned = _lengths(case.questioned)
    found = (_message_writer(works, known, questioned, settings) for works in pool.values())
    return [writer for writer in found if writer]


def draw(messages: Sequence[str], lengths: Sequence[int]) -> list[str]:
    """For each length in words, the unused message nearest to it. They keep their order."""
    free = sorted((count_words(message), at) for at, message in enumerate(messages))
    chosen = []
    for length in lengths[: len(messages)]:
        above = bisect.bisect_left(free, (length, 0))
        near = [at for at in (above - 1, above) if 0 <= at < len(free)]
        chosen.append(free.pop(min(near, key=lambda at: abs(free[at][0] - length)))[1])
    return [messages[at] for at in sorted(chosen)]


def _lengths(document: Document) -> list[int]:
    return [count_words(line) for line in document.text.split("\n")[:_MOST_MESSAGES]]


def _message_writer(
    works: Sequence[Work], known: list[list[int]], questioned: list[int], settings: VerifierSettings
) -> Writer | None:
    messages = [each for work in sorted(works, key=lambda w: w.name) for each in work.messages]
    spare = len(messages) // _MESSAGES_TO_CHOOSE_FROM - sum(map(len, known))
    wanted = [*known, *[questioned] * min(max(spare // len(questioned), 1), MOST_QUESTIONED)]
    total, before, cuts = sum(map(len, wanted)), 0, []
    for lengths in wanted:
        start, end = (len(messages) * at // total for at in (before, before + len(lengths)))
        drawn = draw(messages[start:end], lengths)
        text, _ = clean("\n".join(drawn), settings.cleaning)
        cuts.append(CutText(text, count_words(text), len(drawn)))
        before += len(lengths)
    sides = [
        [cut for cut in side if cut.words >= settings.min_words]
        for side in (cuts[: len(known)], cuts[len(known) :])
    ]
    return Writer(works[0].author, *sides) if all(sides) else None
