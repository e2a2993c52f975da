"""Weighs a case's signals into a likelihood ratio.

The conditions c set each score's gain g >= 0 and its neutral point n, and two chances: a, that the
author's own text looks like a stranger's, and b, that a stranger's looks like the author's::

    x = sum of g(c) (score - n(c))
    LR = ((1 - a) e^x + a) / ((1 - b) + b e^x)

So the ratio rises with every score, and stays between a / (1 - b) and (1 - a) / b. Where the texts
are mismatched, g falls and a and b rise, and the ratio shrinks toward 1. The functions of c are a
network with one small hidden layer.
"""

import hashlib
import json
import math
from collections import defaultdict
from collections.abc import Mapping
from dataclasses import dataclass, fields
from functools import cache
from typing import Any, NamedTuple

import numpy as np

from samehand.stylometry.methods.hand.language_model import FOLDER
from samehand.stylometry.methods.hand.signals import Floats, Signals

WITH_MODEL, WITHOUT_MODEL, WITH_REFERENCE = "with model", "without model", "with reference"
FILE = FOLDER / "scales.json"
MOST_CHANCE = 0.5
"""Of a and b. At this the ratio is 1, whatever the scores."""


class Weighed(NamedTuple):
    """A likelihood ratio in its parts, all as log10."""

    by_score: dict[str, float]
    """They add up to the ratio."""
    least: float
    most: float
    """The ratios that the conditions would allow."""

    @property
    def log10_lr(self) -> float:
        """The ratio itself."""
        return sum(self.by_score.values())

    @property
    def by_aspect(self) -> dict[str, float]:
        """The parts of each aspect's scores together."""
        sums: dict[str, float] = defaultdict(float)
        for name, value in self.by_score.items():
            sums[name.partition(".")[0]] += value
        return dict(sums)

    def mixed_with(self, other: "Weighed", share: float) -> "Weighed":
        """The weighted mean of two ratios, of which ``other`` has this ``share``."""

        def mean(own: float, others: float) -> float:
            return (1 - share) * own + share * others

        names = self.by_score | other.by_score
        parts = {n: mean(self.by_score.get(n, 0), other.by_score.get(n, 0)) for n in names}
        return Weighed(parts, mean(self.least, other.least), mean(self.most, other.most))

    def held_below(self, most: float) -> "Weighed":
        """With a ratio for one author bent so as to stay under ``most``. The order is kept."""
        if self.log10_lr <= 0:
            return self._replace(most=min(self.most, most))
        kept = most * math.tanh(self.log10_lr / most) / self.log10_lr
        parts = {name: part * kept for name, part in self.by_score.items()}
        return Weighed(parts, self.least, most * math.tanh(self.most / most))


@dataclass(frozen=True, eq=False)
class Scale:
    """The fitted network. Its outputs are the gains, the neutral points, a and b."""

    scores: list[str]
    conditions: list[str]
    usual: Floats
    """Of each condition. One that a case lacks is taken to be usual."""
    spread: Floats
    lowest: Floats
    highest: Floats
    """A condition is held to the range in which it was met, so that nothing is extrapolated."""
    score_means: Floats
    score_spreads: Floats
    to_hidden: Floats
    hidden_bias: Floats
    to_outputs: Floats
    """From the standardised conditions and then the hidden units."""
    output_bias: Floats

    @classmethod
    def from_json(cls, stored: Mapping[str, Any]) -> "Scale":
        """The scale that has these fields."""
        arrays = (np.array(stored[field.name]) for field in fields(cls)[2:])
        return cls(stored["scores"], stored["conditions"], *arrays)

    def weigh(self, signals: Signals) -> Weighed:
        """The ratio of one case. A score that it lacks adds nothing."""
        pairs = zip(self.conditions, self.usual.tolist(), strict=True)
        given = np.array([signals.conditions.get(name, usual) for name, usual in pairs])
        standard = (np.clip(given, self.lowest, self.highest) - self.usual) / self.spread
        hidden = np.tanh(standard @ self.to_hidden + self.hidden_bias)
        outputs = np.append(standard, hidden) @ self.to_outputs + self.output_bias
        gains, neutrals = outputs[:-2].reshape(2, -1)
        unlike_self, like_author = (MOST_CHANCE / (1 + np.exp(-outputs[-2:]))).tolist()

        scores = np.array([signals.scores.get(name, 0.0) for name in self.scores])
        leads = (scores - self.score_means) / self.score_spreads - neutrals
        terms = zip(self.scores, (np.logaddexp(0, gains) * leads).tolist(), strict=True)
        parts = {name: term for name, term in terms if name in signals.scores}
        shrink = _kept_share(sum(parts.values()), unlike_self, like_author) / math.log(10)
        return Weighed(
            {name: part * shrink for name, part in parts.items()},
            math.log10(unlike_self / (1 - like_author)),
            math.log10((1 - unlike_self) / like_author),
        )


def _kept_share(x: float, a: float, b: float) -> float:
    """ln LR as a share of x."""
    if abs(x) < 1e-9:
        return 1 - a - b
    above = np.logaddexp(math.log(1 - a) + x, math.log(a))
    return float(above - np.logaddexp(math.log(1 - b), math.log(b) + x)) / x


def joined(alone: Signals, weighed: Weighed, among: Signals) -> Signals:
    """What the scale with a reference weighs: the ratio without it, and the reference's signals."""
    carried = ("length", "lost", "form", "gap", "place.gap", "place.cosine", "kind.gap", "story")
    conditions = {name: x for name, x in alone.conditions.items() if name.startswith(carried)}
    conditions |= {"alone.least": weighed.least, "alone.most": weighed.most}
    conditions["alone.has_model"] = float(scale_for(alone) == WITH_MODEL)
    scores = {f"{aspect}.alone": value for aspect, value in weighed.by_aspect.items()}
    return Signals(scores | among.scores, conditions | among.conditions)


def scale_for(alone: Signals) -> str:
    """The name of the scale that weighs signals measured without a reference."""
    by_overlap = any(name.endswith(".overlap") for name in alone.scores)
    return WITHOUT_MODEL if by_overlap else WITH_MODEL


@cache
def shipped_scales() -> dict[str, Scale]:
    """The three scales, by name."""
    stored = json.loads(FILE.read_bytes())["scales"]
    return {name: Scale.from_json(each) for name, each in stored.items()}


@cache
def shipped_digest() -> str:
    """Changes whenever the shipped scales, or the language models under them, are remade."""
    return hashlib.sha256(FILE.read_bytes()).hexdigest()[:16]
