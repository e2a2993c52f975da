"""The one learnt scorer: from the inputs of a pair to a likelihood ratio, and to its doubts.

It is a mixture of experts (Jacobs et al. 1991). A gate reads the conditions and gives the chance
g_r of each regime r: the background has met this kind of writing; it has not; it has not, but the
reference has; the two sides are of different kinds; they tell one story; or they share a form or
damage. Each expert gives a ratio LR_r, and by Bayes' rule

    LR / (1 + LR) = sum of g_r LR_r / (1 + LR_r)

In an expert, a hidden layer h reads the conditions, and each family f has a few learnt mixtures u
of its scores:

    e_f = b_f(h) + sum of gain(h) u        the family's evidence
    t = sum of B_f(h) tanh(e_f / B_f(h))   so that no one habit, in however many features, decides
    LR_r = ((1 - a) exp(t) + a) / (b exp(t) + 1 - b)

a(h) is the chance that one author's texts look like strangers' under these conditions, and b(h) the
chance of the reverse. Where the neutral point is unsure the gains are small and the ratio is near
1. An expert is the mean of a few such networks.
"""

from collections.abc import Mapping
from dataclasses import dataclass
from functools import cached_property
from typing import Any, NamedTuple

import numpy as np

from samehand.stylometry.model.background import Floats, softmax
from samehand.stylometry.model.compare import OWN, PLAIN, REFERENCE, Likeness, Measures, Overlap
from samehand.stylometry.model.counts import TALLIES, TOKENS, WORDS
from samehand.stylometry.model.views import FAMILIES, FAMILY_MEANS, IN_FAMILY, PUNCTUATION, VIEWS

# --- Turns the measures of pairs into the scorer's inputs: scores to weigh, and conditions.

_RATES = slice(TALLIES.index("long words"), TALLIES.index("bullets") + 1)
_TYPED = [TALLIES.index(name) for name in ("capitals", "marks", "line ends", "unspaced letters")]
_UNSPACED = TALLIES.index("unspaced letters")
_TITLES = [view.title for view in VIEWS]
_OF_THE_SUBJECT = [_TITLES.index(each) for each in ("long words", "pairs of longer words", "names")]
_OF_ANY_SUBJECT = [_TITLES.index("pairs of short words")]
# A view with this many occurrences on its poorer side counts for half.
_HALF_RELIABLE = 4
# About the mean dispersion, towards which that of a few features is shrunk.
_USUAL_DISPERSION = 0.42


class Inputs(NamedTuple):
    """What the scorer's networks read. Each array has a row for each pair."""

    scores: Floats
    """Shaped (pair, view, score). They need nothing of the language."""
    own_scores: Floats
    """Likewise, against the language's own background."""
    cohort_view_scores: Floats
    """Likewise, against the reference's background."""
    reliability: Floats
    """By view, from 0 where a side has nothing in it, or it is not read, to 1."""
    facts: Floats
    """The conditions that are certain: the lengths and the families."""
    conditions: Floats
    """Those that are measured in the texts."""
    own_facts: Floats
    own_conditions: Floats
    """Likewise, of the language's own background and how well it suits the texts."""
    cohort_scores: Floats
    cohort_conditions: Floats
    has_cohort: Floats
    families: Floats

    def without_own_background(self) -> "Inputs":
        """Zeros for what rests on the language's usual rates. The dispersion does not."""
        is_dispersion = np.arange(self.own_scores.shape[2]) == self.own_scores.shape[2] - 1
        return self._replace(
            own_scores=self.own_scores * is_dispersion,
            own_facts=0 * self.own_facts,
            own_conditions=0 * self.own_conditions,
        )


def _either_way(by_side: Floats) -> Floats:
    """The mean and the gap of something shaped (pair, side, ...), so that no side comes first."""
    return np.hstack([by_side.mean(axis=1), np.abs(by_side[:, 0] - by_side[:, 1])])


def _dispersion(overlap: Overlap) -> Floats:
    """Shaped (pair, view, weighting), and 0 where it is as usual or nothing is repeated."""
    features = overlap.repeated[..., PLAIN, None]
    mean = overlap.dispersion / (overlap.repeated + 1e-3)
    return (mean - _USUAL_DISPERSION) * features / (features + _HALF_RELIABLE)


def _against_background(likeness: Likeness, tokens: Floats) -> tuple[list[Floats], list[Floats]]:
    """Scores and conditions. The scores are the cosines of the residuals and of the deviations,
    the residuals' distance in units of chance, which no shared offset moves, and their strength."""
    net, plain = np.arcsinh(10 * likeness.net), np.arcsinh(5 * likeness.plain)
    signal = likeness.strength * np.maximum(likeness.kept, 1e-3) / tokens
    distance = signal.sum(axis=1) - 2 * likeness.net * np.sqrt(signal.prod(axis=1))
    distance = np.log(np.maximum(distance / (1 / tokens).sum(axis=1), 0.05))
    strength = np.log(likeness.strength)
    ours, theirs, across = likeness.places.T
    conditions = [
        *(_either_way(each @ FAMILY_MEANS) for each in (strength, likeness.kept)),
        np.log(np.abs(ours + theirs - 2 * across) + 0.01),
        across / np.sqrt(ours * theirs + 1e-4),
    ]
    return [net, plain, distance, strength.mean(axis=1)], conditions


def inputs_of(measures: Measures) -> Inputs:
    """The inputs of each pair.

    Beside its scores against each background, a view has four that need none: the cosines of the
    root counts and of presence, the sides' variety, and the dispersion.
    """
    totals, distinct = np.moveaxis(measures.summaries, -1, 0)
    shared, roots = measures.overlap.shared, measures.overlap.products[..., PLAIN]
    dispersion = _dispersion(measures.overlap)
    tokens = measures.tallies[..., TOKENS, None].astype(np.float64) + 1
    words = measures.tallies[..., WORDS, None].astype(np.float64) + 1

    scores, conditions = _against_background(measures.universal, tokens)
    del scores[2:]  # Those two mislead in a script that the model has not met.
    presence = np.log(shared / np.sqrt((distinct + 2).prod(axis=1)) + 0.02)
    variety = np.log((distinct + 1) / (totals + 1))
    scores += [
        np.log(roots / np.sqrt((totals + 2).prod(axis=1)) + 0.02),
        presence,
        variety.mean(axis=1),
        dispersion[..., PLAIN],
    ]
    rates = np.log((measures.tallies[..., _RATES] + 1) / (words + 50) + 0.003)
    conditions += [
        np.sqrt(np.abs(rates[:, 0] - rates[:, 1])),
        rates.mean(axis=1),
        (measures.tallies[..., _UNSPACED, None] / tokens).mean(axis=1),
        _either_way(variety @ FAMILY_MEANS),
        presence[:, _OF_THE_SUBJECT] - presence[:, _OF_ANY_SUBJECT],
    ]

    own_scores, own_conditions = _against_background(measures.own, tokens)
    own_scores.append(dispersion[..., OWN])
    own_conditions += [_either_way(measures.familiarity), measures.one_kind]
    cohort_scores = np.zeros((*shared.shape, len(own_scores) - 1))
    cohort_strength: Floats = np.zeros((len(shared), 2 * len(FAMILIES)))
    if measures.adapted:
        # With no directions to remove, the deviations are the residuals.
        (_, *adapted), (cohort_strength, *_) = _against_background(measures.adapted, tokens)
        cohort_scores = np.dstack([*adapted, dispersion[..., REFERENCE]])
    kinds, universal = measures.background.T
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
        np.column_stack([universal, kinds == 1]),
        np.column_stack(own_conditions),
        measures.cohort_scores,
        np.hstack([measures.cohort_conditions, cohort_strength]),
        1.0 * measures.has_cohort,
        1.0 * families,
    )


# --- The one learnt scorer: from the inputs of a pair to a likelihood ratio, and to its doubts.

MET, UNMET, REFERENCED = "met", "unmet", "unmet, with a reference"
MISMATCHED, ONE_STORY, ALTERED = "mismatched", "one story", "altered"
REGIMES = MET, UNMET, REFERENCED, MISMATCHED, ONE_STORY, ALTERED
GATE = "gate"
DOUBTS = "kinds", "subject", "familiarity", "reference", "reference_authors"
"""What the gate is also taught to notice: sides of different kinds, one story, a kind that the
background has not met, a reference of another kind, and one by a single author."""
STANDARDISED = [name for name in Inputs._fields if name.endswith(("scores", "facts", "conditions"))]
Weights = Mapping[str, Any]
"""Arrays by name. The first axis of each is for the networks that are averaged."""

_MOST_DEVIATIONS = 5
_LN10 = np.log(10)


def given(inputs: Inputs, xp: Any = np) -> Any:
    """All the conditions of each pair. ``xp`` is NumPy, or JAX's NumPy in training."""
    has_cohort = inputs.has_cohort[:, None]
    conditions = [inputs.facts, inputs.conditions, inputs.own_facts, inputs.own_conditions]
    return xp.hstack([*conditions, inputs.cohort_conditions * has_cohort, 2 * has_cohort - 1])


def _outputs(weights: Weights, conditions: Any, xp: Any, more: Any = 0) -> Any:
    """What lies beyond the hidden layer, shaped (network, pair, output)."""
    hidden = xp.tanh(conditions @ weights["hidden"] + weights["hidden_bias"] + more)
    return hidden @ weights["outputs"] + weights["outputs_bias"]


def gate(weights: Weights, inputs: Inputs, xp: Any = np) -> Any:
    """Each network's logits of `REGIMES` and then of `DOUBTS`, on standardised inputs.

    Shared damage shows as a likeness in a few views that the others do not bear out, so its logit
    reads the scores too. No other does, or the clearest strangers would pass for two kinds of text.
    """
    conditions, mixing = given(inputs, xp), weights["mixing"]
    scores = xp.dstack([inputs.scores, inputs.own_scores]) * inputs.reliability[..., None]
    mixed = scores.reshape(len(conditions), -1) @ mixing.reshape(len(mixing), -1, mixing.shape[3])
    is_altered = np.array([*REGIMES, *DOUBTS]) == ALTERED
    with_scores = _outputs(weights, conditions, xp, mixed)
    return xp.where(is_altered, with_scores, _outputs(weights, conditions, xp))


def expert(weights: Weights, inputs: Inputs, xp: Any = np) -> tuple[Any, Any]:
    """Each network's parts of t by family, and its logits of a and b, on standardised inputs."""
    conditions, families = given(inputs, xp), len(FAMILIES)
    of_cohort = inputs.cohort_view_scores * inputs.has_cohort[:, None, None]
    scores = xp.dstack([inputs.scores, inputs.own_scores, of_cohort])
    scores = (scores * inputs.reliability[..., None]).reshape(len(conditions), -1)
    # Shaped (network, view, score, family, mixture), and zero outside a view's own family.
    mixing = weights["mixing"][..., None, :] * IN_FAMILY.T[:, None, :, None]
    mixtures = scores @ mixing.reshape(len(mixing), scores.shape[1], -1)
    mixtures += (inputs.cohort_scores * inputs.has_cohort[:, None]) @ weights["cohort_mixing"]

    edges = np.cumsum([mixtures.shape[2], families, families])
    gains, biases, bounds, chances = xp.split(_outputs(weights, conditions, xp), edges, axis=2)
    weighed = (_softplus(gains, xp) * mixtures).reshape(*biases.shape, -1).sum(axis=3)
    evidence, bounds = (
        weighed + biases + conditions @ weights["direct"],
        2 + 4 * _softplus(bounds, xp),
    )
    return bounds * xp.tanh(evidence / bounds) * inputs.families, chances - 5


def read_by(part: str, inputs: Inputs) -> Inputs:
    """What a part of the scorer reads. A background that has not met the kind only misleads, so
    those experts read only its weights."""
    return inputs.without_own_background() if part in (UNMET, REFERENCED) else inputs


def _softplus(values: Any, xp: Any) -> Any:
    return xp.log1p(xp.exp(xp.minimum(values, 30)))


def log_ratio(total: Any, chances: Any, xp: Any = np) -> Any:
    """The natural logarithm of an expert's ratio, from t and the logits of a and b."""
    a, b = chances[..., 0], chances[..., 1]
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
    """The fitted networks, as the arrays that are stored under names such as ``gate/hidden``."""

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
        """The inputs in standard deviations of the training pairs', held to the range met there."""

        def scaled(name: str) -> Floats:
            mean, spread = self.arrays[f"usual/{name}"]
            deviations = (getattr(inputs, name) - mean) / spread
            return np.clip(deviations, -_MOST_DEVIATIONS, _MOST_DEVIATIONS, out=deviations)

        return inputs._replace(**{name: scaled(name) for name in STANDARDISED})

    def score(self, inputs: Inputs) -> Scored:
        """The ratio of each pair."""
        inputs = self.standardised(inputs)
        logits = gate(self.parts[GATE], inputs).mean(axis=0)
        regimes = softmax(logits[:, : len(REGIMES)], axis=1).T
        each = [expert(self.parts[regime], read_by(regime, inputs)) for regime in REGIMES]
        evidence, chances = (np.array([part[n].mean(axis=0) for part in each]) for n in (0, 1))

        def mixed(totals: Any) -> Floats:
            odds = np.exp(log_ratio(totals, chances))
            return np.log10(
                (regimes * odds / (1 + odds)).sum(axis=0) / (regimes / (1 + odds)).sum(axis=0)
            )

        ratio, least, most = (mixed(t) for t in (evidence.sum(axis=2), -100, 100))
        # What the bounds take away is taken from each family by the size of its evidence.
        parts = np.einsum("rp,rpf->pf", regimes, evidence) / _LN10
        sizes, total = np.abs(parts) + 1e-30, parts.sum(axis=1)
        leaning = sizes * np.where(parts * (total - ratio)[:, None] > 0, 1, 1e-3)
        shares = parts - (total - ratio)[:, None] * leaning / leaning.sum(axis=1, keepdims=True)
        doubts = logits[:, len(REGIMES) :] - self.arrays["doubts/above"]
        return Scored(shares, total, least, most, doubts)
