"""The scorer: a mixture of experts that turns a pair's similarities into a likelihood ratio.

Its inputs are *scores*, which are evidence of authorship, and *conditions*, such as the lengths and
the genre mismatch, which only say how to weigh the scores (side information, or quality measures).

As in Jacobs et al. (1991), a gating network reads the conditions and gives the probability g_r of
each of the `REGIMES`. Each regime's expert gives a ratio LR_r, and by Bayes' rule

    LR / (1 + LR) = sum of g_r LR_r / (1 + LR_r)

In an expert, a hidden layer h reads the conditions, and each feature family f has a few learnt
linear combinations u of its scores:

    e_f = b_f(h) + sum of gain(h) u        the family's evidence
    t = sum of B_f(h) tanh(e_f / B_f(h))   saturated, so that no one family decides alone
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

from samehand.stylometry.model.background import Floats, softmax
from samehand.stylometry.model.counts import TALLIES, TOKENS, WORDS
from samehand.stylometry.model.similarities import (
    LANGUAGE,
    REFERENCE,
    UNWEIGHTED,
    FeatureOverlap,
    PairMeasures,
    Similarities,
)
from samehand.stylometry.model.views import FAMILIES, FAMILY_MEANS, IN_FAMILY, PUNCTUATION, VIEWS

# --- Inputs

_RATES = slice(TALLIES.index("long words"), TALLIES.index("bullets") + 1)
_TYPED = [TALLIES.index(name) for name in ("capitalised", "marks", "line ends", "unspaced letters")]
_UNSPACED = TALLIES.index("unspaced letters")
_TITLES = [view.title for view in VIEWS]
_TOPIC_VIEWS = [_TITLES.index(each) for each in ("long words", "pairs of longer words", "names")]
_TOPIC_NEUTRAL_VIEWS = [_TITLES.index("pairs of short words")]
# A view has reliability 0.5 if its sparser side has this many occurrences.
_HALF_RELIABLE = 4
# The prior mean, towards which a dispersion that rests on few features is shrunk.
_MEAN_DISPERSION = 0.42


class Inputs(NamedTuple):
    """What the scorer's networks read, with a row for each pair.

    ``own_`` is short for the language's own background. The names are those of stored arrays.
    """

    scores: Floats
    """Language-independent, shaped (pair, view, score)."""
    own_scores: Floats
    """Likewise, under the language's background."""
    cohort_view_scores: Floats
    """Likewise, under the reference's background."""
    reliability: Floats
    """By view, from 0 where a side has no occurrence or the view is not used, to 1."""
    facts: Floats
    """The conditions that are exact: the lengths, and the families that are used."""
    conditions: Floats
    """The conditions that are estimated from the texts."""
    own_facts: Floats
    own_conditions: Floats
    """Likewise, about the language's background and how well it fits the texts."""
    cohort_scores: Floats
    cohort_conditions: Floats
    """The results of `Cohort.measure`; the conditions end with the signal-to-noise ratios."""
    has_cohort: Floats
    families: Floats

    def without_language_rates(self) -> "Inputs":
        """Zeroes the inputs that depend on the background's rates. The dispersion does not."""
        scores = self.own_scores.shape[2]
        is_dispersion = np.arange(scores) == scores - 1
        return self._replace(
            own_scores=self.own_scores * is_dispersion,
            own_facts=0 * self.own_facts,
            own_conditions=0 * self.own_conditions,
        )


def _symmetric(by_side: Floats) -> Floats:
    """The two sides' mean and absolute difference, from an array shaped (pair, side, ...)."""
    return np.hstack([by_side.mean(axis=1), np.abs(by_side[:, 0] - by_side[:, 1])])


def _dispersion(overlap: FeatureOverlap) -> Floats:
    """The centred, shrunk dispersion (see `model.similarities`), shaped (pair, view, weighting)."""
    features = overlap.repeated[..., UNWEIGHTED, None]
    mean = overlap.dispersion / (overlap.repeated + 1e-3)
    return (mean - _MEAN_DISPERSION) * features / (features + _HALF_RELIABLE)


def _scores_and_conditions(
    pairs: Similarities, tokens: Floats
) -> tuple[list[Floats], list[Floats]]:
    """Returns the scores and conditions under one background.

    The scores are the cosines of the residuals and of the deviations, the log squared distance
    between the residuals in units of sampling noise, and the mean log signal-to-noise ratio.
    """
    cosines = [np.arcsinh(10 * pairs.residual_cosines), np.arcsinh(5 * pairs.deviation_cosines)]
    signal = pairs.signal_to_noise * np.maximum(pairs.retained, 1e-3) / tokens
    distance = signal.sum(axis=1) - 2 * pairs.residual_cosines * np.sqrt(signal.prod(axis=1))
    distance = np.log(np.maximum(distance / (1 / tokens).sum(axis=1), 0.05))
    log_snr = np.log(pairs.signal_to_noise)
    left, right, across = pairs.nuisance_products.T
    conditions = [
        _symmetric(log_snr @ FAMILY_MEANS),
        _symmetric(pairs.retained @ FAMILY_MEANS),
        # The distance and the cosine in the space of topic and genre.
        np.log(np.abs(left + right - 2 * across) + 0.01),
        across / np.sqrt(left * right + 1e-4),
    ]
    return [*cosines, distance, log_snr.mean(axis=1)], conditions


def scorer_inputs(measures: PairMeasures) -> Inputs:
    """Turns the measures of some pairs into the networks' inputs.

    Beside its scores under each background, a view has four that need none: the cosine of the root
    counts, the cosine of the binary counts, the mean type-token ratio and the dispersion.
    """
    totals, distinct = np.moveaxis(measures.summaries, -1, 0)
    shared, roots = measures.overlap.shared, measures.overlap.products[..., UNWEIGHTED]
    dispersion = _dispersion(measures.overlap)
    tokens = measures.tallies[..., TOKENS, None].astype(np.float64) + 1
    words = measures.tallies[..., WORDS, None].astype(np.float64) + 1

    scores, conditions = _scores_and_conditions(measures.universal, tokens)
    del scores[2:]  # The last two mislead in a script that was not seen in training.
    binary_cosine = np.log(shared / np.sqrt((distinct + 2).prod(axis=1)) + 0.02)
    type_token = np.log((distinct + 1) / (totals + 1))
    scores += [
        np.log(roots / np.sqrt((totals + 2).prod(axis=1)) + 0.02),
        binary_cosine,
        type_token.mean(axis=1),
        dispersion[..., UNWEIGHTED],
    ]
    rates = np.log((measures.tallies[..., _RATES] + 1) / (words + 50) + 0.003)
    conditions += [
        np.sqrt(np.abs(rates[:, 0] - rates[:, 1])),
        rates.mean(axis=1),
        (measures.tallies[..., _UNSPACED, None] / tokens).mean(axis=1),
        _symmetric(type_token @ FAMILY_MEANS),
        binary_cosine[:, _TOPIC_VIEWS] - binary_cosine[:, _TOPIC_NEUTRAL_VIEWS],
    ]

    own_scores, own_conditions = _scores_and_conditions(measures.language, tokens)
    own_scores.append(dispersion[..., LANGUAGE])
    own_conditions += [_symmetric(measures.domain_gaps), measures.same_domain]
    cohort_scores = np.zeros((*shared.shape, len(own_scores) - 1))
    cohort_snr: Floats = np.zeros((len(shared), 2 * len(FAMILIES)))
    if measures.adapted:
        # With no directions to remove, the deviations are the residuals.
        (_, *adapted), (cohort_snr, *_) = _scores_and_conditions(measures.adapted, tokens)
        cohort_scores = np.dstack([*adapted, dispersion[..., REFERENCE]])
    domains, universal = measures.background.T
    fewest = totals.min(axis=1)
    # Where a side has neither marks nor capitals, there is no punctuation to compare.
    is_typed = measures.tallies[..., _TYPED].sum(axis=2).min(axis=1) > 1
    families = measures.families & (is_typed[:, None] | (np.array(FAMILIES) != PUNCTUATION))
    return Inputs(
        np.dstack(scores),
        np.dstack(own_scores),
        cohort_scores,
        fewest / (fewest + _HALF_RELIABLE) * (families @ IN_FAMILY),
        np.hstack([np.sort(np.log(words[..., 0]), axis=1), families]),
        np.column_stack(conditions),
        np.column_stack([universal, domains == 1]),
        np.column_stack(own_conditions),
        measures.cohort_scores,
        np.hstack([measures.cohort_conditions, cohort_snr]),
        1.0 * measures.has_cohort,
        1.0 * families,
    )


# --- Networks

# The values name the stored arrays.
SEEN = "met"  # The texts' domain is in the background.
UNSEEN = "unmet"  # It is not.
UNSEEN_WITH_REFERENCE = "unmet, with a reference"  # It is not, but the reference is in-domain.
CROSS_GENRE = "mismatched"  # The two sides differ in genre or register.
SAME_STORY = "one story"  # They tell the same story.
DISTORTED = "altered"  # They share formatting or noise, such as OCR errors.
REGIMES = SEEN, UNSEEN, UNSEEN_WITH_REFERENCE, CROSS_GENRE, SAME_STORY, DISTORTED
GATE = "gate"
MISMATCHES = "kinds", "subject", "familiarity", "reference", "reference_authors"
"""The mismatches that the gate also detects: different genres, a shared topic, an unseen domain, an
out-of-domain reference, and a reference by a single author."""
STANDARDISED = [name for name in Inputs._fields if name.endswith(("scores", "facts", "conditions"))]
Weights = Mapping[str, Any]
"""A network's parameters by name. The first axis of each is for the members of the ensemble."""

_MAX_Z_SCORE = 5
_LN10 = np.log(10)


def all_conditions(inputs: Inputs, xp: Any = np) -> Any:
    has_cohort = inputs.has_cohort[:, None]
    conditions = [inputs.facts, inputs.conditions, inputs.own_facts, inputs.own_conditions]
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
    scores = xp.dstack([inputs.scores, inputs.own_scores]) * inputs.reliability[..., None]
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
    scores = xp.dstack([inputs.scores, inputs.own_scores, of_cohort])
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

    shares: Floats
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
            mean, spread = self.arrays[f"usual/{name}"]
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
        # What saturation removes is charged to the families that push in its direction, pro rata.
        parts = np.einsum("rp,rpf->pf", regimes, evidence) / _LN10
        sizes, total = np.abs(parts) + 1e-30, parts.sum(axis=1)
        charges = sizes * np.where(parts * (total - ratio)[:, None] > 0, 1, 1e-3)
        shares = parts - (total - ratio)[:, None] * charges / charges.sum(axis=1, keepdims=True)
        mismatches = logits[:, len(REGIMES) :] - self.arrays["doubts/above"]
        return ScorerOutput(shares, total, least, most, mismatches)
