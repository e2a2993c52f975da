"""Decides, from facts alone, how the candidates' texts are cut, sampled and dealt into folds."""

import math
import random
import statistics
from collections import defaultdict
from collections.abc import Iterable, Sequence
from dataclasses import dataclass

from samehand.stylometry.attribution.copies import Copy
from samehand.stylometry.attribution.texts import Facts
from samehand.stylometry.core.errors import InputError
from samehand.stylometry.evaluation.folds import linked_groups
from samehand.stylometry.text.detection import prevailing

MOST_CANDIDATES = 1000
NEVER_HELD_OUT = -1
_FOLDS = 5
_PART_WORDS = (100, 1000)
_PARTS, _PARTS_PER_AUTHOR = 2500, (5, 100)
_PARTS_OF_A_SMALL_AUTHOR = 4


@dataclass(frozen=True)
class Share:
    """What one candidate's text contributes."""

    author: int
    work: int
    """Works that share text have one number."""
    fold: int
    turns: tuple[int, ...]
    """One for each part to take: its place among the author's parts."""


@dataclass(frozen=True)
class Plan:
    """The candidates, their language, the length of a part, and what each text contributes."""

    authors: tuple[str, ...]
    language: str
    detected: str
    part_words: int
    shares: dict[tuple[str, str], Share]
    """By `Facts.key`. Of an author's identical texts, only one is here."""

    @property
    def folds(self) -> list[int]:
        """The numbers of the folds that hold out some work."""
        return sorted({share.fold for share in self.shares.values()} - {NEVER_HELD_OUT})


def check_candidates(authors: Sequence[str], place: str) -> None:
    """Refuses too few or too many candidates. The error names ``place``."""
    if not 2 <= len(authors) <= MOST_CANDIDATES:
        advice = "; for one author, use samehand verify" if len(authors) == 1 else ""
        raise InputError(
            f"{place}: has usable texts by {len(authors)} author(s), and attribution takes "
            f"2 to {MOST_CANDIDATES}{advice}"
        )


def make_plan(facts: Iterable[Facts], copies: Iterable[Copy], seed: int) -> Plan:
    """Plans an attribution from the facts about all its texts."""
    distinct: dict[str, dict[int, Facts]] = defaultdict(dict)
    known = sorted(each for each in facts if each.author)
    for each in known:
        distinct[each.author].setdefault(each.digest, each)
    authors = tuple(sorted(distinct))
    texts = [list(distinct[author].values()) for author in authors]
    words, works = _part_words(texts), _works(known, copies)
    least, most = _PARTS_PER_AUTHOR
    allowance = min(max(_PARTS // len(authors), least), most)

    shares, dealt = {}, 0
    for own in sorted(texts):
        rng = random.Random(f"{seed} {own[0].digest}")
        rng.shuffle(own)
        numbers = list(dict.fromkeys(works[each.work] for each in own))
        folds = dict.fromkeys(numbers, NEVER_HELD_OUT)
        if len(numbers) > 1:
            folds = {number: at % _FOLDS for at, number in enumerate(numbers, dealt)}
            dealt += len(numbers)
        for each, turns in zip(own, _turns(own, words, allowance), strict=True):
            work = works[each.work]
            shares[each.key] = Share(authors.index(each.author), work, folds[work], tuple(turns))
    # Each author has one say, however many files they have.
    language = prevailing(prevailing(each.language for each in own) for own in texts)
    detected = prevailing(prevailing(each.detected for each in own) for own in texts)
    return Plan(authors, language, detected, words, shares)


def _part_words(texts: Sequence[Sequence[Facts]]) -> int:
    """Short enough for most texts to fill a part, and for most authors to have several."""
    fitting = sorted(
        min(
            statistics.median_low(each.words for each in own),
            sum(each.words for each in own) // _PARTS_OF_A_SMALL_AUTHOR,
        )
        for own in texts
    )
    return min(max(fitting[(len(fitting) - 1) // 4], _PART_WORDS[0]), _PART_WORDS[1])


def _works(known: Sequence[Facts], copies: Iterable[Copy]) -> dict[str, int]:
    links = {each.work: {each.work} for each in known}
    for part, whole, _ in copies:
        if part.author == whole.author:
            links[part.work].add(whole.work)
    names, groups = list(links), linked_groups(list(links.values()))
    return {names[index]: number for number, group in enumerate(groups) for index in group}


def _turns(own: Sequence[Facts], words: int, allowance: int) -> list[list[int]]:
    """Takes a part from each text in turn, so that a long one does not crowd out the others."""
    offers = sorted(
        (round, index)
        for index, each in enumerate(own)
        for round in range(min(math.ceil(each.words / words), allowance))
    )
    turns: list[list[int]] = [[] for _ in own]
    for turn, (_, index) in enumerate(offers[:allowance]):
        turns[index].append(turn)
    return turns
