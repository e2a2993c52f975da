"""Judges cases again with other texts and another reference, to learn how far a ratio moves."""

import random
from collections.abc import Callable, Iterable, Iterator, Sequence
from typing import Any, NamedTuple

from samehand.stylometry.calibration import intervals
from samehand.stylometry.calibration.intervals import PASSAGES, REFERENCE, Move, Setting
from samehand.stylometry.model.training.corpus import OWN, Text
from samehand.stylometry.model.training.trials import by_author
from samehand.stylometry.text.chunking import equal_chunks, word_edge
from samehand.stylometry.text.tokens import count_words

_CASES_A_SOURCE, _FEWEST_WRITERS, _FEWEST_REFERENCE_TEXTS, _FEWEST_WORDS = 80, 6, 24, 40
_REFERENCE_AUTHORS = (8, 20, 50)


class Texts(NamedTuple):
    """The texts of one case."""

    known: tuple[str, ...]
    questioned: str


Scorer = Callable[[Sequence[Texts], str, Sequence[Text]], Sequence[Setting | None]]
"""Judges cases in a language against a reference's texts, which may be none."""


def repeated_cases(
    authors: Iterable[Sequence[Text]], known: int, chance: random.Random, *, halves: bool = False
) -> list[tuple[Texts, Texts]]:
    """Pairs of cases with the same writers and the same lengths, and no passage in common.

    Parameters
    ----------
    authors
        Each author's cleaned texts. One with too little text gives no case.
    known
        The number of known texts in a case.
    chance
        Draws the texts.
    halves
        Whether a repeat always has the other halves of the same texts. By default it has other
        texts, where the author has enough.

    Returns
    -------
    list
        Two pairs for each author: with their own questioned text, and with the next author's.
    """
    drawn = [found for own in authors if (found := _two_sets(own, known + 1, chance, halves))]
    pairs = []
    for own, stranger in zip(drawn, drawn[1:] + drawn[:1], strict=True):
        first, second = zip(*own[1:], strict=True)
        for one, other in (own[0], stranger[0]):
            pairs.append((Texts(first, one), Texts(second, other)))
    return pairs


def _two_sets(
    own: Sequence[Text], count: int, chance: random.Random, halves: bool
) -> list[tuple[str, str]] | None:
    """Returns ``count`` pairs of equally long passages, or None if there is too little text."""
    texts = [each.text for each in chance.sample(own, len(own))]
    if len(texts) >= 2 * count and not halves:
        by_length = sorted(texts[: 2 * count], key=len)
        pairs = [chance.sample(by_length[at : at + 2], 2) for at in range(0, 2 * count, 2)]
        chance.shuffle(pairs)
    else:
        pairs = [equal_chunks(text, 2) for text in texts]
    usable = [
        (one[: word_edge(one + " ", len(other))], other[: word_edge(other + " ", len(one))])
        for one, other in (pair for pair in pairs if len(pair) == 2)
        if min(count_words(one), count_words(other)) >= _FEWEST_WORDS
    ]
    return usable[:count] if len(usable) >= count else None


def fit_intervals(sources: Iterable[Sequence[Text]], score: Scorer, seed: int) -> dict[str, Any]:
    """The content of an ``intervals.json``, from each source's cleaned texts.

    A source's authors are parted into two references and the writers of the cases.
    """
    chance = random.Random(seed)
    moves: dict[str, list[Move]] = {REFERENCE: [], PASSAGES: []}
    repeats: list[Move] = []
    for texts in sources:
        authors = list(by_author([text for text in texts if text.kind == OWN]).values())
        chance.shuffle(authors)
        size = min(chance.choice(_REFERENCE_AUTHORS), len(authors) // 3)
        first, second = (
            [text for own in authors[start : start + size] for text in own] for start in (0, size)
        )
        pairs = [
            pair
            for known in (1, chance.randint(2, 3))
            for pair in repeated_cases(authors[2 * size :], known, chance)[: _CASES_A_SOURCE // 2]
        ]
        if (
            len(pairs) < 2 * _FEWEST_WRITERS
            or min(len(first), len(second)) < _FEWEST_REFERENCE_TEXTS
        ):
            continue
        cases, language = [case for pair in pairs for case in pair], texts[0].language
        under_first, under_second, alone = (
            score(cases, language, reference) for reference in (first, second, [])
        )
        moves[REFERENCE] += _moves(under_first, under_second)
        moves[PASSAGES] += _moves(under_first[::2], under_first[1::2])
        moves[PASSAGES] += _moves(alone[::2], alone[1::2])
        repeats += _moves(under_first[::2], under_second[1::2])
        repeats += _moves(alone[::2], alone[1::2])
    return intervals.fit(moves, repeats)


def _moves(ones: Sequence[Setting | None], others: Sequence[Setting | None]) -> Iterator[Move]:
    """Each of two ratios is the other's repeat."""
    for one, other in zip(ones, others, strict=True):
        if one and other:
            yield Move(one, other.log10_lr - one.log10_lr)
            yield Move(other, one.log10_lr - other.log10_lr)
