"""Finds the passages that a hand-in shares with another student's file, anywhere in the run.

Runs of words are hashed and dealt into lots by their hash, so that each lot can be searched alone.
"""

from collections import defaultdict
from collections.abc import Iterable, Iterator, Sequence
from typing import NamedTuple

import numpy as np
from numpy.typing import NDArray

from samehand.stylometry.prose.boilerplate import Boilerplate
from samehand.stylometry.prose.spans import merged
from samehand.stylometry.prose.words import Words
from samehand.stylometry.screening.records import SharedPassage, Student
from samehand.stylometry.text.hashing import Codes, mix, ngrams

_RUN, _LOTS = 8, 16
# One run in so many is kept, the same ones in every text.
_THINNING = 3
_FEWEST_WORDS, _LONGEST_GAP = 15, 12
MOST_HOLDERS = 5
"""What more students than this have is a prompt, a form or a set reading."""


class Holder(NamedTuple):
    """A file that has a run."""

    author: str
    document: str
    is_hand_in: bool


class Runs(NamedTuple):
    """Some runs of some students. The arrays have an entry for each run."""

    files: list[Holder]
    codes: Codes
    holders: NDArray[np.int32]
    """Places in ``files``."""
    starts: NDArray[np.int32]


class Match(NamedTuple):
    """Where the runs begin that a hand-in shares with another file."""

    document: str
    other: Holder
    starts: list[int]


def runs_by_lot(students: Iterable[Student], ignored: Boilerplate) -> Iterator[tuple[int, Runs]]:
    """The runs of the students' papers, but for those in ``ignored`` texts."""
    papers = [p for each in students for p in (*each.earlier, *each.hand_ins) if p.document]
    if not papers:
        return
    found = [_kept_runs(Words(paper.text), ignored) for paper in papers]
    codes, starts = (np.concatenate(each) for each in zip(*found, strict=True))
    holders = np.repeat(np.arange(len(papers), dtype=np.int32), [len(each) for each, _ in found])
    files = [Holder(paper.author, paper.name, paper.is_hand_in) for paper in papers]
    lots = codes % np.uint64(_LOTS)
    for lot in range(_LOTS):
        here = lots == lot
        yield lot, Runs(files, codes[here], holders[here], starts[here])


def _kept_runs(words: Words, ignored: Boilerplate) -> tuple[Codes, NDArray[np.int32]]:
    codes = mix(ngrams(words.codes, _RUN))
    kept = codes % np.uint64(_THINNING) == 0
    for start, end in ignored.found_in(words):
        kept[max(start - _RUN + 1, 0) : end] = False
    # Once a text, which keeps a repetitive one from multiplying its matches.
    distinct, firsts = np.unique(codes[kept], return_index=True)
    return distinct, np.flatnonzero(kept)[firsts].astype(np.int32)


def matches_in(lot: Sequence[Runs]) -> Iterator[tuple[str, Match]]:
    """The matches among one lot's runs, each with the author of its hand-in."""
    files = [file for runs in lot for file in runs.files]
    offsets = np.cumsum([0, *(len(runs.files) for runs in lot)])
    holders = np.concatenate([runs.holders + at for runs, at in zip(lot, offsets, strict=False)])
    starts = np.concatenate([runs.starts for runs in lot])
    codes = np.concatenate([runs.codes for runs in lot])
    order = np.argsort(codes)
    _, firsts, sizes = np.unique(codes[order], return_index=True, return_counts=True)

    found: dict[tuple[Holder, Holder], list[int]] = defaultdict(list)
    for first, size in zip(firsts[sizes > 1], sizes[sizes > 1], strict=True):
        places = [(files[holders[at]], int(starts[at])) for at in order[first : first + size]]
        if len({file.author for file, _ in places}) > MOST_HOLDERS:
            continue
        for file, start in places:
            for other, _ in places if file.is_hand_in else ():
                if other.author != file.author:
                    found[file, other].append(start)
    for (file, other), some in found.items():
        yield file.author, Match(file.document, other, some)


def shared_passages(text: str, matches: Iterable[Match]) -> list[SharedPassage]:
    """The passages of a cleaned hand-in that its matches stand for, the longest first."""
    by_file: dict[Holder, list[int]] = defaultdict(list)
    for match in matches:
        by_file[match.other] += match.starts
    if not by_file:
        return []
    words = Words(text)
    passages = [
        SharedPassage(*other, end - start, text[words.starts[start] : words.ends[end - 1]])
        for other, starts in by_file.items()
        for start, end in merged(((start, start + _RUN) for start in starts), _LONGEST_GAP)
        if end - start >= _FEWEST_WORDS
    ]
    return sorted(passages, key=lambda passage: (-passage.words, passage))
