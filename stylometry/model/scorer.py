"""The scorer: a mixture of experts that turns a pair's similarities into a likelihood ratio.

Its `Inputs` are *scores*, which measure similarity, and *conditions*, such as the lengths and the
genre mismatch (side information). The conditions set the scores' weights, and add a bias.

As in Jacobs et al. (1991), a gating network reads the conditions and gives the probability g_r of
each of the `REGIMES`. Each regime's expert gives a ratio LR_r, and by Bayes' rule

    LR / (1 + LR) = sum of g_r LR_r / (1 + LR_r)

In an expert, a hidden layer h reads the conditions c, and each feature family f has a few learnt
linear combinations u of its scores:

    e_f = bias_f(h) + w_f . c + sum of gain(h) u   the family's evidence
    t = sum of B_f(h) tanh(e_f / B_f(h))           saturated, so that no one family decides alone
    LR_r = ((1 - a) exp(t) + a) / (b exp(t) + 1 - b)

a(h) is the probability that a same-author pair looks like a different-author pair under these
conditions, and b(h) that of the reverse, so they bound the ratio. Where calibration is uncertain
the gains are small and the ratio is near 1. Each expert is an ensemble of a few such networks.

Functions that take ``xp`` run on NumPy, and in training on ``jax.numpy``.
"""

from collections.abc import Mapping
from dataclasses import dataclass
from functools import cached_property
from typing import Any, NamedTuple

import numpy as np

from samehand.stylometry.core.arrays import Floats, softmax
from samehand.stylometry.model.inputs import Inputs
from samehand.stylometry.model.views import FAMILIES, IN_FAMILY

# The values name the stored arrays.
SEEN = "seen"  # The texts' domain is in the background.
UNSEEN = "unseen"  # It is not.
UNSEEN_WITH_REFERENCE = "unseen with reference"  # It is not, but the reference is in-domain.
CROSS_GENRE = "cross genre"  # The two sides differ in genre or register.
SAME_STORY = "same story"  # They tell the same story.
DISTORTED = "distorted"  # They share formatting or noise, such as OCR errors.
REGIMES = SEEN, UNSEEN, UNSEEN_WITH_REFERENCE, CROSS_GENRE, SAME_STORY, DISTORTED
GATE = "gate"
# What the gate also detects. A verdict has each as the figure `mismatch.NAME`.
MISMATCHES = (
    "kinds",  # The sides differ in genre.
    "subject",  # They share a topic.
    "familiarity",  # Their domain is not in the background.
    "reference",  # The reference is out of domain.
    "reference_authors",  # It is by a single author.
)
STANDARDISED = [name for name in Inputs._fields if name.endswith(("scores", "conditions"))]
Weights = Mapping[str, Any]
"""A network's parameters by name. The first axis of each is for the members of the ensemble."""

_MAX_Z_SCORE = 5
_LN10 = np.log(10)


def all_conditions(inputs: Inputs, xp: Any = np) -> Any:
    has_cohort = inputs.has_cohort[:, None]
    conditions = [
        inputs.exact_conditions,
        inputs.conditions,
        inputs.exact_language_conditions,
        inputs.language_conditions,
    ]
    return xp.hstack([*conditions, inputs.cohort_conditions * has_cohort, 2 * has_cohort - 1])


def _forward(weights: Weights, conditions: Any, xp: Any, more: Any = 0) -> Any:
    """An MLP with one hidden layer, to which ``more`` is added. Shaped (member, pair, output)."""
    hidden = xp.tanh(conditions @ weights["hidden"] + weights["hidden_bias"] + more)
    return hidden @ weights["outputs"] + weights["outputs_bias"]


def gate(weights: Weights, inputs: Inputs, xp: Any = np) -> Any:
    """Returns each member's logits of `REGIMES` and then of `MISMATCHES`, from standardised inputs.

    Shared noise shows as high similarity in only a few views, so the logit of `DISTORTED` also
    reads the scores. No other does, or clearly different authors would pass for different genres.
    """
    conditions, mixing = all_conditions(inputs, xp), weights["mixing"]
    scores = xp.dstack([inputs.scores, inputs.language_scores]) * inputs.reliability[..., None]
    mixed = scores.reshape(len(conditions), -1) @ mixing.reshape(len(mixing), -1, mixing.shape[3])
    is_distorted = np.array([*REGIMES, *MISMATCHES]) == DISTORTED
    with_scores = _forward(weights, conditions, xp, mixed)
    return xp.where(is_distorted, with_scores, _forward(weights, conditions, xp))


def expert(weights: Weights, inputs: Inputs, xp: Any = np) -> tuple[Any, Any]:
    """Returns each member's terms of t by family, and its logits of a and b.

    ``inputs`` are standardised. The module's docstring has the equations.
    """
    conditions, families = all_conditions(inputs, xp), len(FAMILIES)
    of_cohort = inputs.cohort_view_scores * inputs.has_cohort[:, None, None]
    scores = xp.dstack([inputs.scores, inputs.language_scores, of_cohort])
    scores = (scores * inputs.reliability[..., None]).reshape(len(conditions), -1)
    # Shaped (member, view, score, family, mixture), and zero outside a view's own family.
    mixing = weights["mixing"][..., None, :] * IN_FAMILY.T[:, None, :, None]
    mixtures = scores @ mixing.reshape(len(mixing), scores.shape[1], -1)
    mixtures += (inputs.cohort_scores * inputs.has_cohort[:, None]) @ weights["cohort_mixing"]

    edges = np.cumsum([mixtures.shape[2], families, families])
    gains, biases, bounds, error_logits = xp.split(_forward(weights, conditions, xp), edges, axis=2)
    weighed = (_softplus(gains, xp) * mixtures).reshape(*biases.shape, -1).sum(axis=3)
    evidence = weighed + biases + conditions @ weights["direct"]
    bounds = 2 + 4 * _softplus(bounds, xp)
    return bounds * xp.tanh(evidence / bounds) * inputs.families, error_logits - 5


def inputs_for_network(part: str, inputs: Inputs) -> Inputs:
    """Hides the background's rates from the experts for unseen domains, where they mislead."""
    return inputs.without_language_rates() if part in (UNSEEN, UNSEEN_WITH_REFERENCE) else inputs


def _softplus(values: Any, xp: Any) -> Any:
    return xp.log1p(xp.exp(xp.minimum(values, 30)))


def log_ratio(total: Any, error_logits: Any, xp: Any = np) -> Any:
    """The natural logarithm of an expert's ratio, from t and the logits of a and b."""
    a, b = error_logits[..., 0], error_logits[..., 1]
    above = xp.logaddexp(total, a) - xp.logaddexp(0, a)
    return above - xp.logaddexp(total + b, 0) + xp.logaddexp(0, b)


class ScorerOutput(NamedTuple):
    """A row for each pair. `Comparison` describes the fields."""

    contributions: Floats
    unbounded: Floats
    least: Floats
    most: Floats
    mismatches: Floats


@dataclass(frozen=True, eq=False)
class Scorer:
    """The trained gate and experts, from the arrays stored under names such as ``gate/hidden``."""

    arrays: Mapping[str, Any]

    @cached_property
    def parts(self) -> dict[str, dict[str, Any]]:
        """The arrays of each network."""
        parts: dict[str, dict[str, Any]] = {}
        for path, array in self.arrays.items():
            part, name = path.split("/")
            parts.setdefault(part, {})[name] = array.astype(np.float64)
        return parts

    def standardised(self, inputs: Inputs) -> Inputs:
        """Converts the inputs to clipped z-scores, by the training pairs' means and spreads."""

        def scaled(name: str) -> Floats:
            mean, spread = self.arrays[f"standardisation/{name}"]
            deviations = (getattr(inputs, name) - mean) / spread
            return np.clip(deviations, -_MAX_Z_SCORE, _MAX_Z_SCORE, out=deviations)

        return inputs._replace(**{name: scaled(name) for name in STANDARDISED})

    def score(self, inputs: Inputs) -> ScorerOutput:
        """Computes each pair's log10 likelihood ratio, split into the families' contributions."""
        inputs = self.standardised(inputs)
        logits = gate(self.parts[GATE], inputs).mean(axis=0)
        regimes = softmax(logits[:, : len(REGIMES)], axis=1).T
        outputs = [expert(self.parts[name], inputs_for_network(name, inputs)) for name in REGIMES]
        evidence = np.array([terms.mean(axis=0) for terms, _ in outputs])
        error_logits = np.array([errors.mean(axis=0) for _, errors in outputs])

        def mixture_ratio(totals: Any) -> Floats:
            odds = np.exp(log_ratio(totals, error_logits))
            same = (regimes * odds / (1 + odds)).sum(axis=0)
            different = (regimes / (1 + odds)).sum(axis=0)
            return np.log10(same / different)

        ratio, least, most = (mixture_ratio(t) for t in (evidence.sum(axis=2), -100, 100))
        # So that the contributions sum to the bounded ratio, shrink those with the excess's sign.
        parts = np.einsum("rp,rpf->pf", regimes, evidence) / _LN10
        sizes, total = np.abs(parts) + 1e-30, parts.sum(axis=1)
        excess = (total - ratio)[:, None]
        shrinkage = sizes * np.where(parts * excess > 0, 1, 1e-3)
        contributions = parts - excess * shrinkage / shrinkage.sum(axis=1, keepdims=True)
        mismatches = logits[:, len(REGIMES) :] - self.arrays["thresholds/mismatches"]
        return ScorerOutput(contributions, total, least, most, mismatches)
