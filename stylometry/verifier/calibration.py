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

CONTEXT = "context"
"""The prefix of the terms that describe the case and belong to no method."""
STRENGTHS = ("weak", "moderate", "strong")
"""One for each power of ten. No calibration supports a ratio of 1,000, so the scale ends there."""
_MAX_DOCUMENTS = 6  # More known documents add no evidence.
_LENGTH_TOLERANCE = 2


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
    """Returns the features that a calibration multiplies by its weights.

    Each is named ``method.figure``. Its interaction with length is ``method.figure*length``.
    """
    length = log_length(lengths.effective)
    terms = {
        f"{CONTEXT}.constant": 1.0,
        f"{CONTEXT}.length": length,
        f"{CONTEXT}.documents": math.log(min(lengths.documents, _MAX_DOCUMENTS)),
        f"{CONTEXT}.several": 1.0 if lengths.documents > 1 else 0.0,
    }
    for method, values in figures.items():
        for name, value in values.items():
            if is_weighed(name):
                terms[f"{method}.{name}"] = value
                terms[f"{method}.{name}*length"] = value * length
    return terms


@dataclass(frozen=True)
class Calibration:
    """The weights for one set of methods, with statistics of the cases they were fitted on."""

    methods: tuple[str, ...]
    families: tuple[str, ...]
    reference: str
    """The kind of reference that it was fitted under; ``any`` stands for all but ``none``."""
    signature: str
    weights: Mapping[str, float]
    """The weight of each term of `terms_of`, in log10 units."""
    bound: float
    """The limit on |log10 LR|, set by the number of cases that it was fitted on."""
    band: float
    """A smaller |log10 LR| is undecided."""
    words: tuple[float, float]
    """The 5th and 95th percentiles of its cases' effective lengths."""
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
        """A key that is equal for calibrations of the same figures."""
        return self.methods, frozenset(self.families), self.signature

    def covers(self, words: float) -> bool:
        """Whether it was fitted on texts of about this effective length."""
        return self.words[0] / _LENGTH_TOLERANCE <= words <= self.words[1] * _LENGTH_TOLERANCE

    def contributions(self, terms: Mapping[str, float]) -> dict[str, float]:
        """Splits the unbounded log10 LR into parts, keyed ``method`` or ``method.family``."""
        parts: dict[str, float] = {}
        for name, weight in self.weights.items():
            group = CONTEXT if name.startswith(f"{CONTEXT}.") else _group(name, self.families)
            parts[group] = parts.get(group, 0.0) + weight * terms[name]
        return parts

    def log10_lr(self, terms: Mapping[str, float]) -> float:
        """Returns the bounded log10 LR of a case, from its `terms_of`."""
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


@cache
def shipped_calibrations() -> tuple[Calibration, ...]:
    """Returns the package's calibrations: one for each built-in method and preset."""
    return calibrations_in(Path(str(files("samehand.configs") / "calibration.json")))


@cache
def calibrations_in(file: Path) -> tuple[Calibration, ...]:
    """Reads the list under the key ``calibrations`` of a JSON file."""
    return tuple(map(Calibration.from_json, json.loads(file.read_bytes())["calibrations"]))
