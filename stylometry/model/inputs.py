"""Turns the measures of pairs into the scorer's inputs: scores to weigh, and conditions."""

from typing import NamedTuple

import numpy as np

from samehand.stylometry.model.background import Floats
from samehand.stylometry.model.compare import OWN, PLAIN, REFERENCE, Likeness, Measures
from samehand.stylometry.model.counts import TALLIES, TOKENS, WORDS
from samehand.stylometry.model.overlap import Overlap
from samehand.stylometry.model.views import FAMILIES, FAMILY_MEANS, IN_FAMILY, PUNCTUATION, VIEWS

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
