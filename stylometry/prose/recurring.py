"""Finds the passages that recur across authors: forms, prompts, disclaimers.

A batch does not say who wrote what, and problem sets reuse whole documents and overlapping
excerpts of one work. So a passage counts only if it stands in several texts that are otherwise
unrelated.
"""

from collections import defaultdict
from collections.abc import Hashable, Iterator, Sequence
from typing import NamedTuple

import numpy as np
from numpy.typing import NDArray

from samehand.stylometry.features.counting import count
from samehand.stylometry.prose.alignment import BLANK
from samehand.stylometry.prose.boilerplate import Boilerplate
from samehand.stylometry.prose.spans import covered, merged, spans_of
from samehand.stylometry.prose.words import NUMBER, RUN_WORDS, Flags, Span, Words
from samehand.stylometry.text.hashing import Codes, contains, ngrams

FEWEST_HANDS = 3
_FEWEST_WORDS, _LONGEST_BLANK = 16, 12
# A passage in so many texts is a form even where it is most of each.
_WIDESPREAD_TEXTS, _WIDESPREAD_SHARE, _FEWEST_OWN_WORDS = 10, 0.2, 30
# Keeps the side input and a stored model small.
_MOST_WORDS_KEPT = 50_000
_FEWEST_NEW_RUNS = 3
_MARGIN, _SHARE_OF_COPIES = 30, 0.75


def recurring(texts: Sequence[Words], hands: Sequence[Hashable]) -> Boilerplate:
    """Finds the boilerplate in some texts. Texts with equal ``hands`` share an author."""
    runs = [text.runs for text in texts]
    distinct = [_distinct(some) for some in runs]
    pooled = np.sort(np.concatenate([np.empty(0, np.uint64), *distinct]))
    step = FEWEST_HANDS - 1
    common = _distinct(pooled[step:][pooled[step:] == pooled[:-step]])

    hosts: dict[int, list[int]] = defaultdict(list)
    for index, (text, some) in enumerate(zip(texts, runs, strict=True)):
        flags = contains(common, some)
        found = [some[start:end][flags[start:end]] for start, end in _stretches(text, flags)]
        for run in set(np.concatenate(found).tolist()) if found else ():
            hosts[run].append(index)
    by_hosts: dict[tuple[int, ...], list[int]] = defaultdict(list)
    for run, its_hosts in hosts.items():
        if len(its_hosts) >= FEWEST_HANDS:
            by_hosts[tuple(its_hosts)].append(run)
    if not by_hosts:
        return Boilerplate()

    same_work = _SameWork(runs, distinct, hands)
    accepted: list[int] = []
    for indices in sorted(by_hosts, key=lambda indices: (-len(indices), indices)):
        if same_work.are_several_hands(indices):
            accepted += by_hosts[indices]
            same_work.discount(indices, len(by_hosts[indices]))
    return Boilerplate(list(_templates(texts, np.sort(np.array(accepted, np.uint64)))))


class _SameWork:
    """Decides which texts are one work: copies, versions, or overlapping excerpts."""

    def __init__(
        self, runs: Sequence[Codes], distinct: Sequence[Codes], hands: Sequence[Hashable]
    ) -> None:
        self._runs, self._distinct, self._hands = runs, distinct, hands
        self._in_common: dict[tuple[int, int], int] = {}
        self._discounted: NDArray[np.int32] = np.zeros((len(runs), len(runs)), np.int32)

    def discount(self, indices: Sequence[int], runs: int) -> None:
        """Notes boilerplate that some texts share, which does not make them one work."""
        self._discounted[np.ix_(indices, indices)] += runs

    def are_several_hands(self, indices: Sequence[int]) -> bool:
        widespread = len(indices) >= max(_WIDESPREAD_TEXTS, _WIDESPREAD_SHARE * len(self._runs))
        unrelated: list[int] = []
        for index in sorted(indices, key=self._size, reverse=True):
            if not any(self._are_related(other, index, widespread) for other in unrelated):
                unrelated.append(index)
                if len(unrelated) == FEWEST_HANDS:
                    return True
        return False

    def _size(self, index: int) -> int:
        return len(self._distinct[index]) - int(self._discounted[index, index])

    def _are_related(self, longer: int, shorter: int, widespread: bool) -> bool:
        if self._hands[longer] == self._hands[shorter]:
            return True
        if (longer, shorter) not in self._in_common:
            found = contains(self._distinct[longer], self._distinct[shorter])
            self._in_common[longer, shorter] = int(np.count_nonzero(found))
        in_common = self._in_common[longer, shorter] - self._discounted[longer, shorter]
        own = self._size(shorter) - in_common
        if own < (_FEWEST_OWN_WORDS if widespread else in_common):
            return True
        return self._runs_into(longer, shorter) or self._runs_into(shorter, longer)

    def _runs_into(self, first: int, second: int) -> bool:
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
    room = _MOST_WORDS_KEPT
    for copy in copies:
        if len(copy.runs - seen) >= _FEWEST_NEW_RUNS and len(copy.codes) <= room:
            seen |= copy.runs
            room -= len(copy.codes)
            alike = [other for other in copies if not other.runs.isdisjoint(copy.runs)]
            fixed = copy.recurs | _in_most(copy, alike)
            yield np.trim_zeros(np.where(fixed, copy.codes, BLANK))


def _copies_in(text: Words, accepted: Codes) -> Iterator[_Copy]:
    flags = contains(accepted, text.runs)
    for start, end in _stretches(text, flags):
        runs = frozenset(text.runs[start:end][flags[start:end]].tolist())
        around = slice(max(start - _MARGIN, 0), end + _MARGIN)
        yield _Copy(runs, text.codes[around], covered(flags, RUN_WORDS)[around])


def _in_most(copy: _Copy, alike: Sequence[_Copy]) -> Flags:
    """Flags the word pairs that nearly all copies have, such as labels between blanks."""
    pairs = ngrams(copy.codes, 2)
    found = np.sum([contains(np.sort(ngrams(other.codes, 2)), pairs) for other in alike], axis=0)
    return covered(found >= max(FEWEST_HANDS, _SHARE_OF_COPIES * len(alike)), 2)


def _stretches(text: Words, starts: Flags) -> list[Span]:
    """Returns the clusters of flagged n-grams that are longer than a stock phrase."""
    if np.count_nonzero(starts) < _FEWEST_WORDS // RUN_WORDS:
        return []
    flags = covered(starts, RUN_WORDS)
    worded = flags & (text.codes != NUMBER)
    spans = merged(spans_of(flags), _LONGEST_BLANK)
    return [
        (start, end)
        for start, end in spans
        if end - start >= _FEWEST_WORDS and np.count_nonzero(worded[start:end]) >= _FEWEST_WORDS
    ]


def _distinct(codes: Codes) -> Codes:
    return count(codes).codes
