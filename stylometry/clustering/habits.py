"""Describes a group of texts by the habits that part it from the others."""

from collections.abc import Sequence
from typing import Any

from samehand.stylometry.evidence.concordance import Side
from samehand.stylometry.evidence.habits import shared_habits
from samehand.stylometry.evidence.usage import Usage
from samehand.stylometry.text.chunking import sampled

_MOST_SHOWN, _MOST_TEXTS, _CHARACTERS, _STRETCHES = 6, 20, 15_000, 4


def group_habits(
    inside: Sequence[str], outside: Sequence[str], language: str, families: Sequence[str]
) -> list[dict[str, Any]]:
    """The habits that part half of a group from the other texts, and that its other half shares.

    Each has its uses in a thousand words of a sample, ``in_group`` and ``elsewhere``. One text
    alone has none, nor has a group of all the texts.
    """
    if len(inside) < 2 or not outside:
        return []
    sides = [_side(texts) for texts in (inside[::2], inside[1::2], outside)]
    words = sides[0].words + sides[1].words
    return [
        {
            "feature": habit.label,
            "habit": habit.words,
            "in_group": round(1000 * (habit.uses[0].times + habit.uses[1].times) / words, 1),
            "elsewhere": round(habit.uses[2].rate, 1),
        }
        for habit in shared_habits(sides, Usage(language), families, _MOST_SHOWN).agreeing
    ]


def _side(texts: Sequence[str]) -> Side:
    some = texts[:_MOST_TEXTS]
    return Side([("", sampled(text, _CHARACTERS // len(some), _STRETCHES)) for text in some])
