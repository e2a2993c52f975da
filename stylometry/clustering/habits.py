"""Describes a group by the common words and marks that it uses more or less than the rest."""

from collections import Counter
from collections.abc import Sequence
from typing import NamedTuple

import numpy as np
from numpy.typing import NDArray

from samehand.stylometry.text.tokens import Tokens

Rates = NDArray[np.float32]
_COMMON, _MOST_SHOWN, _LEAST_T = 150, 6, 2.5


class Habit(NamedTuple):
    """A word or a mark, with its uses in a thousand words."""

    feature: str
    in_group: float
    elsewhere: float


def _counted(tokens: Tokens) -> Counter[str]:
    return Counter(map(str.lower, tokens.strings()))


def common_tokens(texts: Sequence[str]) -> list[str]:
    """The words and marks that are in the most texts, which leaves out names and subjects."""
    spread: Counter[str] = Counter()
    for text in texts:
        spread.update(_counted(Tokens(text)).keys())
    return sorted(spread, key=lambda token: (-spread[token], token))[:_COMMON]


def rates_of(tokens: Tokens, common: Sequence[str]) -> Rates:
    """How often a text has each of ``common`` in a thousand words."""
    counts = _counted(tokens)
    return np.array([1000 * counts[each] / tokens.word_count for each in common], np.float32)


class Habits:
    """The rates of all the texts, a row each."""

    def __init__(self, common: Sequence[str], rates: Rates) -> None:
        self._common, self._rates = common, rates
        # Roots have about the same spread whether a word is used much or little.
        self._roots = np.sqrt(rates)
        self._means, self._spreads = self._roots.mean(axis=0), self._roots.std(axis=0) + 1e-6
        self._sums = rates.sum(axis=0, dtype=np.float64)

    def of(self, group: Sequence[int]) -> list[Habit]:
        """What sets these rows apart most; nothing for one text alone, or for all of them."""
        size, others = len(group), len(self._rates) - len(group)
        if size < 2 or others < 2:
            return []
        by_chance = self._spreads * np.sqrt(others / size / (len(self._rates) - 1))
        apart = np.abs(self._roots[group].mean(axis=0) - self._means) / by_chance
        inside = self._rates[group].sum(axis=0, dtype=np.float64)
        here, elsewhere = inside / size, np.abs(self._sums - inside) / others
        return [
            Habit(self._common[at], round(float(here[at]), 1), round(float(elsewhere[at]), 1))
            for at in np.argsort(-apart, kind="stable")[:_MOST_SHOWN]
            if apart[at] >= _LEAST_T
        ]
