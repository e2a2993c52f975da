"""Counts one kind of feature on two sides, and says of each feature which way it speaks."""

from dataclasses import dataclass
from typing import NamedTuple

import numpy as np
from numpy.typing import NDArray

from samehand.stylometry.evidence.concordance import Side
from samehand.stylometry.features.counting import count, most_frequent, table
from samehand.stylometry.features.occurrences import Occurrences
from samehand.stylometry.features.space import CountRows, Space
from samehand.stylometry.features.views import BUCKET_BITS, View, buckets

Floats = NDArray[np.float64]
# Occurrences on each side for a habit to be shared, and on both together for it to differ.
_FEWEST_ALIKE, _FEWEST_APART = 2, 3
NOTICEABLE = 1.5
"""In standard deviations of a count. Less is too plainly chance to be worth showing."""


class Kind(NamedTuple):
    """A view or a k-NN category."""

    name: str
    title: str
    family: str
    """Kinds of one family are weighed together."""


@dataclass(frozen=True)
class Tally:
    """One kind's features on each side, and what each of them says."""

    kind: Kind
    found: list[Occurrences]
    keys: list[NDArray[np.integer]]
    """For each side, the feature of every occurrence."""
    features: NDArray[np.integer]
    agreement: Floats
    """Above zero for one answer, below for the other, and zero for a feature not worth showing."""
    usual: Floats | None = None
    """Each feature's rate in a thousand words of other people's writing."""


class Usage(NamedTuple):
    """What is usual, as the method that gave the verdict knows it."""

    space: Space
    terms: Floats
    """By column, the terms of the cosine between the sides, from which their likeness starts."""
    reference_counts: CountRows | None
    """A row for each passage of the reference; None where the space is the language's."""


def against_usage(kind: Kind, view: View, sides: list[Side], usage: Usage) -> Tally:
    """To agree is for both sides to depart from the usual rate in the same direction."""
    vocabulary = usage.space.vocabulary
    at, found = vocabulary.view_columns[kind.name], [view.find(side.reading) for side in sides]
    keys, features = [buckets(each.codes) for each in found], vocabulary.columns[at]
    size = 1 << BUCKET_BITS
    counts = np.array([np.bincount(each, minlength=size)[features] for each in keys], float)
    counts[:, features < 0] = 0
    totals = np.array([[len(each)] for each in keys])
    shares = usage.space.rates[at].astype(np.float64)
    unusual = (counts - shares * totals) / np.sqrt(np.maximum(counts, shares * totals) + 1e-9)
    shared = (unusual.prod(axis=0) > 0) & (np.abs(unusual).min(axis=0) >= NOTICEABLE)
    terms = usage.terms[at]
    worth = np.where(terms > 0, shared, gaps(counts, totals) >= NOTICEABLE) & counts.any(axis=0)

    if usage.reference_counts is None:
        # A language model has shares of a view, and no counts; the case tells the view's density.
        usual = shares * totals.sum() / sum(side.words for side in sides)
    else:
        words = vocabulary.columns_of_first("bare_words", "ending_pairs", "spacing_2", "words")
        usual = usage.reference_counts[:, at].sum(axis=0) / usage.reference_counts[:, words].sum()
    return Tally(kind, found, [*keys], features, np.where(worth, terms, 0), 1000 * usual)


def directly(
    kind: Kind, found: list[Occurrences], top: int | None, top_from: str = "both"
) -> Tally:
    """With nothing to say what is usual, to agree is to be frequent on both sides alike."""
    counted = [count(each.codes) for each in found]
    chosen_from = {"both": counted, "questioned": counted[:1], "known": counted[1:]}[top_from]
    features = most_frequent(chosen_from if top else counted, top)
    counts = table(counted, features)
    apart = gaps(counts, np.array([[len(each.codes)] for each in found]))
    fewer = counts.min(axis=0)
    alike = np.where(fewer >= _FEWEST_ALIKE, np.sqrt(fewer) * np.maximum(1 - apart, 0), 0)
    agreement = np.where(apart >= NOTICEABLE, -apart, alike)
    return Tally(kind, found, [each.codes for each in found], features, agreement)


def gaps(counts: Floats, totals: NDArray[np.integer]) -> Floats:
    """How far two sides' rates lie apart, in standard deviations; 0 for a rare feature."""
    share, both = (totals[0, 0] + 1) / (totals.sum() + 2), counts.sum(axis=0)
    apart = np.abs(counts[0] - both * share) / np.sqrt(np.maximum(both, 1) * share * (1 - share))
    return np.where(both >= _FEWEST_APART, apart, 0)
