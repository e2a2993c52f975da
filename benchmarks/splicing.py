"""Splices stretches of different works into one text, whose joins are so known."""

import random
import re
from collections.abc import Iterator
from functools import cache
from itertools import accumulate, pairwise
from typing import NamedTuple

from collection_texts import Work, works

from samehand.stylometry.text.tokens import word_starts

_SHORTEST, _LONGEST = 600, 1500
_ENDS_SENTENCE = re.compile(r"[.!?…。][\"'”’»«“)」]* ?$")


class Splice(NamedTuple):
    text: str
    language: str
    joins: list[int]
    """The words at which the hand changes."""
    edges: list[int]
    """The words at which a stretch starts, and then the number of words."""
    authors: list[str]


@cache
def _words(text: str) -> list[str]:
    """Each word with the space after it, if it has one."""
    text = " ".join(text.split()) + " "
    return [text[a:b] for a, b in pairwise([*word_starts(text).tolist(), len(text)])]


def _stretch(unused: list[Work], chance: random.Random) -> list[str]:
    """Whole sentences of one work, or of as many short ones as it takes, on one line."""
    wanted, words = chance.randint(_SHORTEST, _LONGEST), []
    while len(words) < _SHORTEST:
        work = unused.pop()
        for text in chance.sample(work.texts, len(work.texts)):
            source, room = _words(text), wanted - len(words)
            start = chance.randint(0, max(len(source) - room, 0))
            ends = [
                at + 1
                for at in range(start, min(start + room, len(source)))
                if _ENDS_SENTENCE.search(source[at])
            ]
            if ends:
                words += source[ends[0] if start else 0 : ends[-1]]
            if len(words) >= _SHORTEST:
                break
    return words


def splices(source: str, held_out: bool, count: int, one_hand: bool) -> Iterator[Splice]:
    """Texts of two to five stretches, by one hand or by two or three. No work is used twice."""
    chance, by_author = random.Random(f"{source} {one_hand}"), works(source, held_out)
    for _ in range(count * 200 if len(by_author) > 1 else 0):
        hands = chance.sample(
            list(by_author), 1 if one_hand else min(chance.choice([2, 2, 3]), len(by_author))
        )
        authors = [
            hands[turn % len(hands)] for turn in range(chance.randint(max(len(hands), 2), 5))
        ]
        unused = {name: chance.sample(by_author[name], len(by_author[name])) for name in hands}
        try:
            stretches = [_stretch(unused[name], chance) for name in authors]
        except IndexError:  # An author has too few works.
            continue
        texts = list(map("".join, stretches))
        text = "".join(texts)
        edges = word_starts(text).searchsorted([0, *accumulate(map(len, texts))]).tolist()
        joins = [at for at, (a, b) in zip(edges[1:], pairwise(authors), strict=False) if a != b]
        yield Splice(text, by_author[hands[0]][0].language, joins, edges, authors)
        if not (count := count - 1):
            return
