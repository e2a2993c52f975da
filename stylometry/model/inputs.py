"""Turns the measures of pairs into the scorer's inputs: scores to weigh, and conditions."""

from typing import NamedTuple

import numpy as np

from samehand.stylometry.model.background import Floats
from samehand.stylometry.model.compare import Measures
from samehand.stylometry.model.counts import TALLIES, TOKENS, WORDS
from samehand.stylometry.model.views import FAMILY_MEANS, IN_FAMILY, VIEWS

_RATES = slice(TALLIES.index("long words"), TALLIES.index("bullets") + 1)
_UNSPACED = TALLIES.index("unspaced letters")
_TITLES = [view.title for view in VIEWS]
_OF_THE_SUBJECT = [_TITLES.index(each) for each in ("long words", "pairs of longer words", "names")]
_OF_ANY_SUBJECT = [_TITLES.index("pairs of short words")]
# A view with this many occurrences on its poorer side counts for half.
_HALF_RELIABLE = 4


class Inputs(NamedTuple):
    """What the scorer's network reads. Each array has a row for each pair."""

    scores: Floats
    """Shaped (pair, view, score)."""
    reliability: Floats
    """By view, from 0 where a side has nothing in it, or it is not read, to 1."""
    facts: Floats
    """The conditions that are certain: lengths, families, and which background it is."""
    conditions: Floats
    """Those that are measured in the texts."""
    cohort_scores: Floats
    cohort_conditions: Floats
    has_cohort: Floats
    families: Floats


def _either_way(by_side: Floats) -> Floats:
    """The mean and the gap of something shaped (pair, side, ...), so that no side comes first."""
    return np.hstack([by_side.mean(axis=1), np.abs(by_side[:, 0] - by_side[:, 1])])


def _logit(successes: Floats, trials: Floats) -> Floats:
    return np.log((successes + 0.5) / (trials - successes + 0.5))


def inputs_of(measures: Measures) -> Inputs:
    """The inputs of each pair.

    Each view has eight scores. Against the background: the cosines of the residuals and of the
    deviations; the residuals' distance in units of chance, which no shared offset moves; and the
    deviations' strength. Without it: the cosines of the root counts and of presence; how much of
    each side the other covers, over what the other covers of itself (Good 1953); and the variety.
    """
    totals, distinct, once, strength, kept = np.moveaxis(measures.summaries, -1, 0)
    roots, shared, *covered = np.moveaxis(measures.overlaps, -1, 0)
    tokens = measures.tallies[..., TOKENS, None] + 1
    words = measures.tallies[..., WORDS, None] + 1

    signal = strength * np.maximum(kept, 1e-3) / tokens
    distance = signal.sum(axis=1) - 2 * measures.net * np.sqrt(signal.prod(axis=1))
    cover = _logit(np.stack(covered, axis=1), totals) - _logit(totals - once, totals)[:, ::-1]
    variety = np.log((distinct + 1) / (totals + 1))
    scores = {
        "net": np.arcsinh(10 * measures.net),
        "plain": np.arcsinh(5 * measures.plain),
        "distance": np.log(np.maximum(distance / (1 / tokens).sum(axis=1), 0.05)),
        "strength": np.log(strength).mean(axis=1),
        "roots": np.log(roots / np.sqrt((totals + 2).prod(axis=1)) + 0.02),
        "presence": np.log(shared / np.sqrt((distinct + 2).prod(axis=1)) + 0.02),
        "cover": (cover * totals[:, ::-1]).sum(axis=1) / (totals.sum(axis=1) + 1),
        "variety": variety.mean(axis=1),
    }

    authors, kinds, universal = measures.background.T
    background = np.log(authors) * (1 - universal), universal, kinds == 1
    facts = np.sort(np.log(words[..., 0]), axis=1), measures.families, *background
    rates = np.log((measures.tallies[..., _RATES] + 1) / (words + 50) + 0.003)
    ours, theirs, across = measures.places.T
    conditions = (
        np.sqrt(np.abs(rates[:, 0] - rates[:, 1])),
        rates.mean(axis=1),
        (measures.tallies[..., _UNSPACED, None] / tokens).mean(axis=1),
        *(_either_way(each @ FAMILY_MEANS) for each in (variety, np.log(strength), kept)),
        _either_way(measures.familiarity),
        np.log(np.abs(ours + theirs - 2 * across) + 0.01),
        across / np.sqrt(ours * theirs + 1e-4),
        scores["net"] @ FAMILY_MEANS,
        scores["plain"] @ FAMILY_MEANS,
        scores["presence"][:, _OF_THE_SUBJECT] - scores["presence"][:, _OF_ANY_SUBJECT],
    )
    fewest = totals.min(axis=1)
    return Inputs(
        np.stack(list(scores.values()), axis=2),
        fewest / (fewest + _HALF_RELIABLE) * (measures.families @ IN_FAMILY),
        np.column_stack(facts),
        np.column_stack(conditions),
        measures.cohort_scores,
        measures.cohort_conditions,
        1.0 * measures.has_cohort,
        1.0 * measures.families,
    )
