"""The scorer's feature vector, assembled from a pair's similarities and its texts' tallies.

A *score* is a similarity, with one value for each view. A *condition* is a single number, such as a
difference in sentence length, that says how the scores should be read. Add either in
`scorer_inputs` and run ``samehand train``, which sizes the networks to fit. A new count
starts as one of `TALLIES`, and is named in `_RATES` to become a condition.
"""

from typing import NamedTuple

import numpy as np

from samehand.stylometry.core.arrays import Floats
from samehand.stylometry.model.counts import TALLIES, TOKENS, WORDS
from samehand.stylometry.model.overlap import FeatureOverlap
from samehand.stylometry.model.similarities import (
    LANGUAGE,
    REFERENCE,
    UNWEIGHTED,
    PairMeasures,
    Similarities,
)
from samehand.stylometry.model.views import FAMILIES, FAMILY_MEANS, IN_FAMILY, PUNCTUATION, VIEWS

# The tallies that become conditions, as rates per word.
_RATES = [
    *map(TALLIES.index, ("long words", "capitalised", "marks", "sentence ends")),
    *map(TALLIES.index, ("marks after a space", "line ends", "bullets")),
]
_CASE_AND_PUNCTUATION = [
    TALLIES.index(name) for name in ("capitalised", "marks", "line ends", "unspaced letters")
]
_UNSPACED = TALLIES.index("unspaced letters")
_TITLES = [view.title for view in VIEWS]
_TOPIC_VIEWS = [_TITLES.index(each) for each in ("long words", "pairs of longer words", "names")]
_TOPIC_NEUTRAL_VIEWS = [_TITLES.index("pairs of short words")]
# A view has reliability 0.5 if its sparser side has this many occurrences.
_HALF_RELIABLE = 4
# The prior mean, towards which a dispersion that rests on few features is shrunk.
_MEAN_DISPERSION = 0.42


class Inputs(NamedTuple):
    """What the scorer's networks read, with a row for each pair. The names are stored."""

    scores: Floats
    """Language-independent, shaped (pair, view, score)."""
    language_scores: Floats
    """Likewise, under the language's background."""
    cohort_view_scores: Floats
    """Likewise, under the reference's background."""
    reliability: Floats
    """By view, from 0 where a side has no occurrence or the view is not used, to 1."""
    exact_conditions: Floats
    """The conditions that are exact: the lengths, and the families that are used."""
    conditions: Floats
    """The conditions that are estimated from the texts."""
    exact_language_conditions: Floats
    language_conditions: Floats
    """Likewise, about the language's background and how well it fits the texts."""
    cohort_scores: Floats
    cohort_conditions: Floats
    """The results of `Cohort.measure`; the conditions end with the signal-to-noise ratios."""
    has_cohort: Floats
    families: Floats

    def without_language_rates(self) -> "Inputs":
        """Zeroes the inputs that depend on the background's rates. The dispersion does not."""
        scores = self.language_scores.shape[2]
        is_dispersion = np.arange(scores) == scores - 1
        return self._replace(
            language_scores=self.language_scores * is_dispersion,
            exact_language_conditions=0 * self.exact_language_conditions,
            language_conditions=0 * self.language_conditions,
        )


def _symmetric(by_side: Floats) -> Floats:
    """The two sides' mean and absolute difference, from an array shaped (pair, side, ...)."""
    return np.hstack([by_side.mean(axis=1), np.abs(by_side[:, 0] - by_side[:, 1])])


def _dispersion(overlap: FeatureOverlap) -> Floats:
    """The centred, shrunk dispersion (see `model.overlap`), shaped (pair, view, weighting)."""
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

    # The distance and the signal-to-noise ratio mislead in a script that was not seen in training.
    (residual, deviation, *_), conditions = _scores_and_conditions(measures.universal, tokens)
    binary_cosine = np.log(shared / np.sqrt((distinct + 2).prod(axis=1)) + 0.02)
    type_token = np.log((distinct + 1) / (totals + 1))
    scores = [
        residual,
        deviation,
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

    language_scores, language_conditions = _scores_and_conditions(measures.language, tokens)
    language_scores.append(dispersion[..., LANGUAGE])  # Last, for `without_language_rates`.
    language_conditions += [_symmetric(measures.domain_gaps), measures.same_domain]
    cohort_scores = np.zeros((*shared.shape, len(language_scores) - 1))
    cohort_snr: Floats = np.zeros((len(shared), 2 * len(FAMILIES)))
    if measures.adapted:
        # With no directions to remove, the deviations are the residuals.
        (_, *adapted), (cohort_snr, *_) = _scores_and_conditions(measures.adapted, tokens)
        cohort_scores = np.dstack([*adapted, dispersion[..., REFERENCE]])
    domains, universal = measures.background.T
    fewest = totals.min(axis=1)
    # Where a side has neither marks nor capitals, there is no punctuation to compare.
    has_punctuation = measures.tallies[..., _CASE_AND_PUNCTUATION].sum(axis=2).min(axis=1) > 1
    families = measures.families & (has_punctuation[:, None] | (np.array(FAMILIES) != PUNCTUATION))
    return Inputs(
        scores=np.dstack(scores),
        language_scores=np.dstack(language_scores),
        cohort_view_scores=cohort_scores,
        reliability=fewest / (fewest + _HALF_RELIABLE) * (families @ IN_FAMILY),
        exact_conditions=np.hstack([np.sort(np.log(words[..., 0]), axis=1), families]),
        conditions=np.column_stack(conditions),
        exact_language_conditions=np.column_stack([universal, domains == 1]),
        language_conditions=np.column_stack(language_conditions),
        cohort_scores=measures.cohort_scores,
        cohort_conditions=np.hstack([measures.cohort_conditions, cohort_snr]),
        has_cohort=1.0 * measures.has_cohort,
        families=1.0 * families,
    )
