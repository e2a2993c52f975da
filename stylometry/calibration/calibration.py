"""A fitted map from figures to a bounded log10 likelihood ratio."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass, fields
from typing import Any, TypeVar

import numpy as np
from numpy.typing import NDArray

Number = TypeVar("Number", float, NDArray[np.floating])
STRENGTHS = ("weak", "moderate", "strong")
"""One for each power of ten. No calibration can vouch for a ratio of 1,000, so the scale ends."""
MOST_BOUND = 3.0
_LINEAR_SHARE = 0.6
_LENGTH_TOLERANCE = 2


@dataclass(frozen=True)
class Calibration:
    """The weights for one set of methods, with what is known of the cases behind them."""

    methods: tuple[str, ...]
    families: tuple[str, ...]
    reference: str
    """The kind of reference that it was fitted under; ``any`` stands for all but ``none``."""
    signature: str
    weights: Mapping[str, float]
    """Of the terms of `terms_of`, in log10 units."""
    bound: float
    """No |log10 LR| reaches this: the cases that it was fitted on could not support more."""
    band: float
    """A smaller |log10 LR| is undecided."""
    words: tuple[float, float]
    """The effective lengths between which nine in ten of its cases lay."""
    same: Sequence[float]
    different: Sequence[float]
    """Evenly spaced quantiles of the log10 LR of each kind of calibration case."""
    cases: int

    @classmethod
    def from_json(cls, stored: Mapping[str, Any]) -> "Calibration":
        """Reads an entry of ``calibrations`` in a model or in the shipped file."""
        values = {field.name: stored[field.name] for field in fields(cls)}
        return cls(**{k: tuple(v) if isinstance(v, list) else v for k, v in values.items()})  # type: ignore[arg-type]

    @property
    def kind(self) -> tuple[tuple[str, ...], frozenset[str], str]:
        """Calibrations of one kind weigh the same figures."""
        return self.methods, frozenset(self.families), self.signature

    def covers(self, words: float) -> bool:
        """Whether it was fitted on texts of about this effective length."""
        return self.words[0] / _LENGTH_TOLERANCE <= words <= self.words[1] * _LENGTH_TOLERANCE

    def contributions(self, terms: Mapping[str, float]) -> dict[str, float]:
        """What each method, or each family of one, adds to the evidence.

        They add up to the log10 LR before it is bounded. Named by method and family.
        """
        parts: dict[str, float] = {}
        for name, weight in self.weights.items():
            group = "context" if name.startswith("context.") else _group(name, self.families)
            parts[group] = parts.get(group, 0.0) + weight * terms[name]
        return parts

    def log10_lr(self, terms: Mapping[str, float]) -> float:
        """The bounded evidence for one author, from a case's `terms_of`."""
        return bounded(sum(self.contributions(terms).values()), self.bound)


def _group(name: str, families: tuple[str, ...]) -> str:
    method, _, figure = name.partition(".")
    return next((f"{method}.{family}" for family in families if figure.startswith(family)), method)


def bounded(value: Number, bound: float) -> Number:
    """A soft clip: small values are unchanged, and large ones approach the bound."""
    knee = _LINEAR_SHARE * bound
    beyond = (abs(value) - knee) * (abs(value) > knee)
    return value * (1 - beyond**2 / (beyond + bound - knee) / (abs(value) + (value == 0)))


def probability(log10_lr: float) -> float:
    """Returns the probability of one author, at even prior odds."""
    return 1 / (1 + 10**-log10_lr)


def strength(log10_lr: float) -> str:
    """Returns the ratio's verbal strength. The steps are those of the R package idiolect."""
    return STRENGTHS[min(int(abs(log10_lr)), len(STRENGTHS) - 1)]
