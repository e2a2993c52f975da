"""Boilerplate, such as prompts and forms: finding it across authors, and then in one text."""

import hashlib
from collections import defaultdict
from collections.abc import Hashable, Iterable, Iterator, Mapping, Sequence
from functools import cached_property
from typing import Any, NamedTuple

import numpy as np
from numpy.typing import NDArray

from samehand.stylometry.core.arrays import Flags, Positions
from samehand.stylometry.filtering.alignment import (
    BLANK,
    PASSAGE_SCORE,
    WordSequence,
    matches,
    passages,
)
from samehand.stylometry.filtering.words import (
    NUMBER,
    RUN_WORDS,
    Span,
    Words,
    covered,
    merge_spans,
    spans_of,
)
from samehand.stylometry.text.hashing import Codes, contains, count, ngrams

_MAX_COPIES_TRIED = 3
MIN_WORDS = 2
"""A shorter text is never looked for."""
# A text that is little longer than the shortest passage is found if this much of it is.
_SHARE_OF_SHORT_TEXT = 0.8


class Boilerplate:
    """Passages to leave out, as word hashes: named by the user, or recurring in a corpus."""

    def __init__(self, texts: Sequence[Codes] = ()) -> None:
        self.texts = tuple(texts)

    @classmethod
    def of(cls, texts: Iterable[str]) -> "Boilerplate":
        """Builds it from cleaned texts. Their order does not matter."""
        return cls([Words(text).codes for text in sorted(set(texts))])

    @classmethod
    def from_arrays(cls, arrays: Mapping[str, NDArray[Any]]) -> "Boilerplate":
        """Restores the result of `to_arrays`. An older reference has no arrays."""
        return cls(np.split(arrays["codes"], arrays["ends"][:-1]) if arrays else ())

    def to_arrays(self) -> dict[str, NDArray[Any]]:
        """Returns the concatenated hashes and each passage's end. Needs at least one passage."""
        ends = np.cumsum([len(text) for text in self.texts], dtype=np.int64)
        return {"codes": np.concatenate(self.texts), "ends": ends}

    def digest(self) -> str:
        return hashlib.sha256(self._sequence.codes.tobytes()).hexdigest()[:32]

    def __len__(self) -> int:
        return len(self.texts)

    def __eq__(self, other: object) -> bool:
        return isinstance(other, Boilerplate) and self.digest() == other.digest()

    def __hash__(self) -> int:
        return hash(self.digest())

    def __reduce__(self) -> tuple[type, tuple[tuple[Codes, ...]]]:
        return Boilerplate, (self.texts,)

    def found_in(self, words: Words) -> list[Span]:
        """Returns the spans of a text that match all or part of any passage."""
        if not self.texts:
            return []
        sequence = WordSequence.of([words])
        scored = []
        for match in matches(sequence, self._sequence, *self._seeds_of(sequence)):
            size = len(self.texts[int(self._sequence.text_at(match.there[0]))])
            score = PASSAGE_SCORE if match.score >= _SHARE_OF_SHORT_TEXT * size else match.score
            scored.append((sequence.within_text(match.here)[1], score))
        spans = passages(words, scored)
        for text in self._short_texts:  # Too short to align, as titles are, so matched exactly.
            found = ngrams(words.codes, len(text)) == ngrams(text, len(text))
            spans += [(start, start + len(text)) for start in np.flatnonzero(found).tolist()]
        return spans

    @cached_property
    def _short_texts(self) -> list[Codes]:
        return [text for text in self.texts if MIN_WORDS <= len(text) <= PASSAGE_SCORE]

    @cached_property
    def _sequence(self) -> WordSequence:
        return WordSequence(self.texts)

    @cached_property
    def _seeds(self) -> tuple[Codes, Positions]:
        return self._sequence.seeds()

    def _seeds_of(self, sequence: WordSequence) -> tuple[Positions, Positions]:
        """The positions of the seeds that both have: in ``sequence``, and in the passages."""
        (codes, places), (listed, listed_places) = sequence.seeds(), self._seeds
        firsts = listed.searchsorted(codes)
        here, there = [], []
        for copy in range(_MAX_COPIES_TRIED):
            inside = np.flatnonzero(firsts + copy < len(listed))
            hits = inside[listed.take(firsts[inside] + copy) == codes[inside]]
            codes, places, firsts = codes[hits], places[hits], firsts[hits]
            here.append(places)
            there.append(listed_places.take(firsts + copy))
        return np.concatenate(here), np.concatenate(there)


NO_BOILERPLATE = Boilerplate()


# --- Finding boilerplate in a corpus

_MIN_AUTHORS = 3
_MIN_WORDS, _LONGEST_BLANK = 16, 12
# A passage in so many texts is a form even where it is most of each.
_WIDESPREAD_TEXTS, _WIDESPREAD_SHARE, _MIN_OWN_WORDS = 10, 0.2, 30
# Keeps the side input and a stored model small.
_MAX_WORDS_KEPT = 50_000
_MIN_NEW_RUNS = 3
_MARGIN, _SHARE_OF_COPIES = 30, 0.75


def recurring(texts: Sequence[Words], authors: Sequence[Hashable]) -> Boilerplate:
    """Finds the passages that recur across authors. Texts with equal ``authors`` share one.

    A batch has no author labels, and problem sets reuse whole documents and overlapping excerpts of
    one work. So a passage counts only if it occurs in several texts that are otherwise unrelated.
    """
    runs = [text.runs for text in texts]
    distinct = [_distinct(some) for some in runs]
    pooled = np.sort(np.concatenate([np.empty(0, np.uint64), *distinct]))
    step = _MIN_AUTHORS - 1
    common = _distinct(pooled[step:][pooled[step:] == pooled[:-step]])

    texts_with: dict[int, list[int]] = defaultdict(list)
    for index, (text, some) in enumerate(zip(texts, runs, strict=True)):
        flags = contains(common, some)
        found = [some[start:end][flags[start:end]] for start, end in _long_clusters(text, flags)]
        for run in set(np.concatenate(found).tolist()) if found else ():
            texts_with[run].append(index)
    by_texts: dict[tuple[int, ...], list[int]] = defaultdict(list)
    for run, its_texts in texts_with.items():
        if len(its_texts) >= _MIN_AUTHORS:
            by_texts[tuple(its_texts)].append(run)
    if not by_texts:
        return Boilerplate()

    same_work = _SameWork(runs, distinct, authors)
    accepted: list[int] = []
    for indices in sorted(by_texts, key=lambda indices: (-len(indices), indices)):
        if same_work.has_several_authors(indices):
            accepted += by_texts[indices]
            same_work.discount(indices, len(by_texts[indices]))
    return Boilerplate(list(_templates(texts, np.sort(np.array(accepted, np.uint64)))))


class _SameWork:
    """Decides which texts are one work: copies, versions, or overlapping excerpts."""

    def __init__(
        self, runs: Sequence[Codes], distinct: Sequence[Codes], authors: Sequence[Hashable]
    ) -> None:
        self._runs, self._distinct, self._authors = runs, distinct, authors
        self._in_common: dict[tuple[int, int], int] = {}
        self._discounted: NDArray[np.int32] = np.zeros((len(runs), len(runs)), np.int32)

    def discount(self, indices: Sequence[int], runs: int) -> None:
        """Notes boilerplate that some texts share, which does not make them one work."""
        self._discounted[np.ix_(indices, indices)] += runs

    def has_several_authors(self, indices: Sequence[int]) -> bool:
        widespread = len(indices) >= max(_WIDESPREAD_TEXTS, _WIDESPREAD_SHARE * len(self._runs))
        unrelated: list[int] = []
        for index in sorted(indices, key=self._size, reverse=True):
            if not any(self._are_related(other, index, widespread) for other in unrelated):
                unrelated.append(index)
                if len(unrelated) == _MIN_AUTHORS:
                    return True
        return False

    def _size(self, index: int) -> int:
        return len(self._distinct[index]) - int(self._discounted[index, index])

    def _are_related(self, longer: int, shorter: int, widespread: bool) -> bool:
        if self._authors[longer] == self._authors[shorter]:
            return True
        if (longer, shorter) not in self._in_common:
            found = contains(self._distinct[longer], self._distinct[shorter])
            self._in_common[longer, shorter] = int(np.count_nonzero(found))
        in_common = self._in_common[longer, shorter] - self._discounted[longer, shorter]
        own = self._size(shorter) - in_common
        if own < (_MIN_OWN_WORDS if widespread else in_common):
            return True
        return self._overlaps_start(longer, shorter) or self._overlaps_start(shorter, longer)

    def _overlaps_start(self, first: int, second: int) -> bool:
        """Whether one text ends with what the other begins with. Either may be cut mid-word."""
        ending, beginning = self._runs[first][-2:], self._runs[second][:2]
        return bool(
            contains(self._distinct[second], ending).any()
            and contains(self._distinct[first], beginning).any()
        )


class _Copy(NamedTuple):
    """One text's copy of a recurring passage, with a margin of words on either side."""

    runs: frozenset[int]
    codes: Codes
    recurs: Flags


def _templates(texts: Sequence[Words], accepted: Codes) -> Iterator[Codes]:
    """Yields each passage once, from its fullest copy, with the filled-in blanks removed."""
    copies = sorted(
        (copy for text in texts for copy in _copies_in(text, accepted)),
        key=lambda copy: (-len(copy.runs), copy.codes.tobytes()),
    )
    seen: set[int] = set()
    room = _MAX_WORDS_KEPT
    for copy in copies:
        if len(copy.runs - seen) >= _MIN_NEW_RUNS and len(copy.codes) <= room:
            seen |= copy.runs
            room -= len(copy.codes)
            alike = [other for other in copies if not other.runs.isdisjoint(copy.runs)]
            fixed = copy.recurs | _in_most_copies(copy, alike)
            yield np.trim_zeros(np.where(fixed, copy.codes, BLANK))


def _copies_in(text: Words, accepted: Codes) -> Iterator[_Copy]:
    flags = contains(accepted, text.runs)
    for start, end in _long_clusters(text, flags):
        runs = frozenset(text.runs[start:end][flags[start:end]].tolist())
        around = slice(max(start - _MARGIN, 0), end + _MARGIN)
        yield _Copy(runs, text.codes[around], covered(flags, RUN_WORDS)[around])


def _in_most_copies(copy: _Copy, alike: Sequence[_Copy]) -> Flags:
    """Flags the word pairs that nearly all copies have, such as labels between blanks."""
    pairs = ngrams(copy.codes, 2)
    found = np.sum([contains(np.sort(ngrams(other.codes, 2)), pairs) for other in alike], axis=0)
    return covered(found >= max(_MIN_AUTHORS, _SHARE_OF_COPIES * len(alike)), 2)


def _long_clusters(text: Words, starts: Flags) -> list[Span]:
    """Returns the clusters of flagged n-grams that are longer than a stock phrase."""
    if np.count_nonzero(starts) < _MIN_WORDS // RUN_WORDS:
        return []
    flags = covered(starts, RUN_WORDS)
    worded = flags & (text.codes != NUMBER)
    spans = merge_spans(spans_of(flags), _LONGEST_BLANK)
    return [
        (start, end)
        for start, end in spans
        if end - start >= _MIN_WORDS and np.count_nonzero(worded[start:end]) >= _MIN_WORDS
    ]


def _distinct(codes: Codes) -> Codes:
    return count(codes).codes
