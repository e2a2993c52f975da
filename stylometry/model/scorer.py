"""The one learnt scorer: from the inputs of a pair to a likelihood ratio, and to its doubts.

A hidden layer h reads the conditions. Each family f has a few learnt mixtures u of its scores, and

    e_f = b_f(h) + sum of gain(h) u        its evidence
    t = sum of B_f(h) tanh(e_f / B_f(h))   so that no one habit, in however many features, decides
    LR = ((1 - a) exp(t) + a) / (b exp(t) + 1 - b)

where a(h) is the chance that one author's texts look like strangers' under these conditions, and
b(h) the chance of the reverse. Where the neutral point is unsure the gains are small, and the
ratio is near 1. A few such networks are averaged.
"""

from collections.abc import Mapping
from dataclasses import dataclass
from typing import Any, NamedTuple

import numpy as np

from samehand.stylometry.model.background import Floats
from samehand.stylometry.model.inputs import Inputs
from samehand.stylometry.model.views import FAMILIES, IN_FAMILY

DOUBTS = ("kinds", "subject", "familiarity", "reference", "reference_authors")
"""What the hidden layer is also taught to notice: sides of different kinds, one story, a kind that
the background has not met, a reference of another kind, and one by a single author."""
STANDARDISED = "scores", "facts", "conditions", "cohort_scores", "cohort_conditions"
_MOST_DEVIATIONS = 5
_LN10 = np.log(10)


class Output(NamedTuple):
    """What one network gives, with a row for each pair."""

    evidence: Any
    """Each family's part of t."""
    chances: Any
    """The logits of a and b."""
    doubts: Any
    """The logits of `DOUBTS`."""


def network(weights: Mapping[str, Any], inputs: Inputs, xp: Any = np) -> Output:
    """One network on standardised inputs. ``xp`` is NumPy, or JAX's NumPy in training."""
    has_cohort = inputs.has_cohort[:, None]
    conditions = [inputs.facts, inputs.conditions, inputs.cohort_conditions * has_cohort]
    given = xp.concatenate([*conditions, 2 * has_cohort - 1], axis=1)
    hidden = xp.tanh(given @ weights["hidden"] + weights["hidden_bias"])
    outputs = hidden @ weights["outputs"] + weights["outputs_bias"]

    # Shaped (view, score, family, mixture), and zero where the view is not of the family.
    mixing = weights["mixing"][:, :, None, :] * IN_FAMILY.T[:, None, :, None]
    scores = (inputs.scores * inputs.reliability[..., None]).reshape(len(given), -1)
    mixtures = scores @ mixing.reshape(scores.shape[1], -1)
    mixtures += (inputs.cohort_scores * has_cohort) @ weights["cohort_mixing"]
    size, families = mixtures.shape[1], len(FAMILIES)
    gains, biases, bounds, chances, doubts = xp.split(
        outputs, np.cumsum([size, families, families, 2]), axis=1
    )
    weighed = (xp.logaddexp(0, gains) * mixtures).reshape(len(given), families, -1).sum(axis=2)
    evidence = weighed + biases + given @ weights["direct"]
    bounds = 2 + 4 * xp.logaddexp(0, bounds)
    return Output(bounds * xp.tanh(evidence / bounds) * inputs.families, chances - 5, doubts)


def log_ratio(total: Any, chances: Any, xp: Any = np) -> Any:
    """The natural logarithm of LR, from t and the logits of a and b."""
    a, b = chances[:, 0], chances[:, 1]
    above = xp.logaddexp(total, a) - xp.logaddexp(0, a)
    return above - xp.logaddexp(total + b, 0) + xp.logaddexp(0, b)


class Scored(NamedTuple):
    """The scorer's answers, with a row for each pair. All ratios are in log10."""

    shares: Floats
    """Each family's part of the log10 LR."""
    unbounded: Floats
    """t, which goes on rising where the ratio has reached its bound."""
    least: Floats
    most: Floats
    """The bounds that the conditions allow."""
    doubts: Floats
    """For each of `DOUBTS`, above 0 where it is worth a warning."""


@dataclass(frozen=True, eq=False)
class Scorer:
    """The fitted networks, as the named arrays that are stored."""

    arrays: Mapping[str, Any]

    def standardised(self, inputs: Inputs) -> Inputs:
        """The inputs in standard deviations of the training pairs', held to the range met there."""

        def scaled(name: str) -> Floats:
            mean, spread = self.arrays[f"usual/{name}"]
            deviations = (getattr(inputs, name) - mean) / spread
            return np.clip(deviations, -_MOST_DEVIATIONS, _MOST_DEVIATIONS)

        return inputs._replace(**{name: scaled(name) for name in STANDARDISED})

    def output(self, inputs: Inputs) -> Output:
        """The mean of the networks' outputs."""
        standard = self.standardised(inputs)
        names = [name for name in self.arrays if "/" not in name]
        members = zip(*(self.arrays[name] for name in names), strict=True)
        each = [network(dict(zip(names, member, strict=True)), standard) for member in members]
        return Output(*(sum(parts) / len(each) for parts in zip(*each, strict=True)))

    def score(self, inputs: Inputs) -> Scored:
        """The ratio of each pair."""
        evidence, chances, doubts = self.output(inputs)
        total = evidence.sum(axis=1)
        total[total == 0] = 1e-12
        ratio, least, most = (log_ratio(t, chances) / _LN10 for t in (total, -100, 100))
        shares = evidence * (ratio / total)[:, None]
        return Scored(shares, total / _LN10, least, most, doubts - self.arrays["doubts/above"])
