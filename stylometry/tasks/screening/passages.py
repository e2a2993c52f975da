"""Finds what a hand-in shares with other students' files, and with its student's earlier work.

Word n-grams (runs) are hashed and sharded by hash, so that each shard can be searched on its own.
"""

from collections import defaultdict
from collections.abc import Iterable, Iterator, Sequence
from dataclasses import replace
from typing import NamedTuple

import numpy as np

from samehand.stylometry.core.arrays import Flags, Positions
from samehand.stylometry.filtering.boilerplate import Boilerplate
from samehand.stylometry.filtering.copies import SAMPLED_RUN_WORDS, sampled_runs
from samehand.stylometry.filtering.words import Span, Words, merge_spans
from samehand.stylometry.tasks.screening.records import (
    CopyFinding,
    Paper,
    Reason,
    SharedPassage,
    Student,
)
from samehand.stylometry.text.hashing import Codes

_SHARDS = 16
_MIN_WORDS = 15  # In a shared passage.
_LONGEST_GAP = 12  # Words between two runs of one passage.
# A passage is a prompt if at least three students have it beside writing of their own. That must be
# 30 words, and a share of the file that falls from 40% to 0 as more of the class has the passage.
_PROMPT_HOLDERS = 3
_OWN_WORDS = 30
_OWN_SHARE = 0.4
_NEARLY_ALL = 0.75
# A prompt that five students or fewer have may be a copied passage, so it is still shown.
_MAX_HOLDERS_SHOWN = 5
# The most files listed for one run. Without a limit, the matches would grow quadratically.
_MAX_NAMED = 50
# Fewer shared words may be just a heading and lines of a form.
_MIN_COPIED_WORDS = 50


class MatchedFile(NamedTuple):
    """A file in which a run occurs."""

    author: str
    document: str
    is_hand_in: bool


class Runs(NamedTuple):
    """One shard of a section's runs. The arrays have an entry for each occurrence."""

    files: list[MatchedFile]
    codes: Codes
    holders: Positions
    """Indices into ``files``."""
    starts: Positions
    in_prompt: Flags


class SharedRuns(NamedTuple):
    """Where the runs begin that a hand-in shares with another file."""

    document: str
    other: MatchedFile | None
    """None for the runs of a prompt."""
    starts: list[int]


def runs_by_shard(students: Iterable[Student], ignored: Boilerplate) -> Iterator[tuple[int, Runs]]:
    """Yields the runs of one section's papers by shard, except those in ``ignored`` texts."""
    papers = [paper for student in students for paper in student.usable_papers]
    if not papers:
        return
    found = [_distinct_runs(Words(paper.text), ignored) for paper in papers]
    runs, places, words = zip(*found, strict=True)
    codes, starts = np.concatenate(runs), np.concatenate(places)
    holders = np.repeat(np.arange(len(papers)), list(map(len, runs)))
    files = [MatchedFile(paper.author, paper.name, paper.is_hand_in) for paper in papers]
    in_prompt = _in_prompt(files, np.array(words), codes, holders, starts)
    shards = codes % np.uint64(_SHARDS)
    for shard in range(_SHARDS):
        here = shards == shard
        yield shard, Runs(files, codes[here], holders[here], starts[here], in_prompt[here])


def _distinct_runs(words: Words, ignored: Boilerplate) -> tuple[Codes, Positions, int]:
    """The runs outside ignored texts, where each begins, and how many words lie outside."""
    codes, starts = sampled_runs(words)
    is_ignored = _word_mask(ignored.found_in(words), len(words))
    kept = ~(is_ignored[starts] | is_ignored[starts + SAMPLED_RUN_WORDS - 1])
    # Each run counts once per text, so that a repetitive text does not multiply its matches.
    distinct, firsts = np.unique(codes[kept], return_index=True)
    return distinct, starts[kept][firsts], int(np.count_nonzero(~is_ignored))


def _in_prompt(
    files: Sequence[MatchedFile],
    words: Positions,
    codes: Codes,
    holders: Positions,
    starts: Positions,
) -> Flags:
    """Marks the runs that belong to a prompt, a form or a set reading.

    The number of students who have a passage does not distinguish a prompt from a circulated essay.
    The test is that most files with a prompt also have much that no other student has.
    """
    authors, author_of = np.unique([file.author for file in files], return_inverse=True)
    _, run_of = np.unique(codes, return_inverse=True)
    pairs = np.unique(run_of * len(authors) + author_of[holders])
    students = np.bincount(pairs // len(authors))[run_of]

    shared = defaultdict(list)
    for holder, start in zip(*(x[students > 1].tolist() for x in (holders, starts)), strict=True):
        shared[holder].append(start)
    own = words.copy()
    for holder, some in shared.items():
        own[holder] -= sum(end - start for start, end in _passage_spans(some))

    needed = words[holders] * _OWN_SHARE * (1 - students / len(authors))
    has_own = own[holders] >= np.maximum(needed, _OWN_WORDS)
    most_have_own = 2 * np.bincount(run_of, has_own) > np.bincount(run_of)
    # Where half the class handed in one essay, the prompt on it is still the others' prompt.
    writers = np.bincount(run_of, (own > _OWN_SHARE * words)[holders])
    is_class_wide = (students > _NEARLY_ALL * len(authors)) & (writers[run_of] > 1)
    return (students >= _PROMPT_HOLDERS) & (most_have_own[run_of] | is_class_wide)


def matches_in(shard: Sequence[Runs]) -> Iterator[tuple[str, SharedRuns]]:
    """The matches among one shard's runs, each with the author of its hand-in."""
    files = [file for runs in shard for file in runs.files]
    offsets = np.cumsum([0, *(len(runs.files) for runs in shard)])
    holders = np.concatenate([runs.holders + at for runs, at in zip(shard, offsets, strict=False)])
    starts = np.concatenate([runs.starts for runs in shard])
    codes = np.concatenate([runs.codes for runs in shard])
    in_prompt = np.concatenate([runs.in_prompt for runs in shard])
    order = np.argsort(codes)
    _, firsts, sizes = np.unique(codes[order], return_index=True, return_counts=True)

    found: dict[tuple[MatchedFile, MatchedFile | None], list[int]] = defaultdict(list)
    for first, size in zip(firsts[sizes > 1], sizes[sizes > 1], strict=True):
        copies = order[first : first + size]
        places = sorted((files[holders[at]], int(starts[at])) for at in copies)
        others: list[MatchedFile | None] = [file for file, _ in places[:_MAX_NAMED]]
        if in_prompt[copies].any():
            is_shown = len({file.author for file, _ in places}) <= _MAX_HOLDERS_SHOWN
            others = [None, *others] if is_shown else [None]
        for file, start in places:
            for other in others if file.is_hand_in else ():
                if not (other and other.is_hand_in and other.author == file.author):
                    found[file, other].append(start)
    for (file, other), some in found.items():
        yield file.author, SharedRuns(file.document, other, some)


def with_passages(student: Student, matches: Sequence[SharedRuns], ignored: Boilerplate) -> Student:
    """Adds the shared passages to a student's hand-ins, and marks those that are copies."""
    hand_ins = (
        _paper_with_passages(
            paper, [each for each in matches if each.document == paper.name], ignored
        )
        for paper in student.hand_ins
    )
    return replace(student, hand_ins=tuple(hand_ins))


def _paper_with_passages(
    paper: Paper, matches: Iterable[SharedRuns], ignored: Boilerplate
) -> Paper:
    by_file: dict[MatchedFile | None, list[int]] = defaultdict(list)
    for match in matches:
        by_file[match.other] += match.starts
    spans = {
        file: some for file, starts in by_file.items() if file and (some := _passage_spans(starts))
    }
    if not spans:
        return paper
    words = Words(paper.text)
    counts = ~_word_mask(
        [*_passage_spans(by_file.get(None, ())), *ignored.found_in(words)], len(words)
    )
    passages = [
        SharedPassage(*file, end - start, paper.text[words.starts[start] : words.ends[end - 1]])
        for file, some in spans.items()
        for start, end in some
    ]
    passages.sort(key=lambda passage: (-passage.words, passage))
    in_files = {file: _word_mask(some, len(words))[counts] for file, some in spans.items()}
    copy = _as_copy(paper.author, in_files, int(counts.sum()))
    return replace(paper, passages=tuple(passages), copy=copy)


def _as_copy(author: str, in_files: dict[MatchedFile, Flags], words: int) -> CopyFinding | None:
    """Returns a finding if most of a hand-in's ``words`` are in other files.

    ``in_files`` marks the words that each other file has. Neither counts the words of prompts.
    """

    def words_in(files: Iterable[MatchedFile]) -> int:
        return int(np.any([in_files[file] for file in files], axis=0).sum())

    copied = words_in(in_files)
    if copied < _MIN_COPIED_WORDS or 2 * copied <= words:
        return None
    own = [file for file in in_files if file.author == author]
    is_own = 2 * words_in(own) > copied
    files = own if is_own else [file for file in in_files if file not in own]
    files = sorted(filter(lambda file: words_in([file]), files), key=lambda f: (-words_in([f]), f))
    reason = Reason.OWN_EARLIER_WORK if is_own else Reason.ANOTHER_STUDENT
    return CopyFinding(reason, words_in(files) / words, tuple(file.document for file in files))


def _passage_spans(starts: Iterable[int]) -> list[Span]:
    """Joins runs into passages across small gaps, and drops the short ones."""
    joined = merge_spans(((start, start + SAMPLED_RUN_WORDS) for start in starts), _LONGEST_GAP)
    return [(start, end) for start, end in joined if end - start >= _MIN_WORDS]


def _word_mask(spans: Iterable[Span], size: int) -> Flags:
    flags = np.zeros(size, bool)
    for start, end in spans:
        flags[start:end] = True
    return flags
