"""Calibration: a fitted map from the methods' figures to a bounded log10 likelihood ratio."""

import json
import math
from collections.abc import Mapping, Sequence
from dataclasses import dataclass, fields
from functools import cache
from importlib.resources import files
from pathlib import Path
from typing import Any, NamedTuple

from samehand.stylometry.core.figures import Figures, bounded, is_weighed, log_length

# --- The terms that a calibration weighs: the methods' figures, and how they change with length.

CONTEXT = "context"
# More known documents than this add no more.
_MOST_DOCUMENTS = 6


class Lengths(NamedTuple):
    """The words on each side of a case, and the number of its known documents."""

    questioned: int
    known: int
    documents: int

    @property
    def effective(self) -> float:
        """The harmonic mean of the two sides' words: the shorter side limits the evidence."""
        return 2 / (1 / max(self.questioned, 1) + 1 / max(self.known, 1))


def terms_of(figures: Mapping[str, Figures], lengths: Lengths) -> dict[str, float]:
    """The numbers that a calibration multiplies by its weights.

    Named ``method.figure``, with ``*length`` after the part that grows with the texts.
    """
    length = log_length(lengths.effective)
    terms = {
        f"{CONTEXT}.constant": 1.0,
        f"{CONTEXT}.length": length,
        f"{CONTEXT}.documents": math.log(min(lengths.documents, _MOST_DOCUMENTS)),
        f"{CONTEXT}.several": 1.0 if lengths.documents > 1 else 0.0,
    }
    for method, values in figures.items():
        for name, value in values.items():
            if is_weighed(name):
                terms[f"{method}.{name}"] = value
                terms[f"{method}.{name}*length"] = value * length
    return terms


# --- A fitted map from figures to a bounded log10 likelihood ratio.

STRENGTHS = ("weak", "moderate", "strong")
"""One for each power of ten. No calibration can vouch for a ratio of 1,000, so the scale ends."""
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


def probability(log10_lr: float) -> float:
    """Returns the probability of one author, at even prior odds."""
    return 1 / (1 + 10**-log10_lr)


def strength(log10_lr: float) -> str:
    """Returns the ratio's verbal strength. The steps are those of the R package idiolect."""
    return STRENGTHS[min(int(abs(log10_lr)), len(STRENGTHS) - 1)]


# --- The calibrations that come with the package.

_CONFIGS = files("samehand.configs")


@cache
def shipped_calibrations() -> tuple[Calibration, ...]:
    """One for each built-in method and preset."""
    return calibrations_in(Path(str(_CONFIGS / "calibration.json")))


@cache
def calibrations_in(file: Path) -> tuple[Calibration, ...]:
    """Those under the key ``calibrations`` of a JSON file."""
    return tuple(map(Calibration.from_json, json.loads(file.read_bytes())["calibrations"]))
