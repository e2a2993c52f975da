"""Compares wording and grammar in a language of which nothing is known.

Two scores need no usual frequencies. *Overlap* is the share of distinct features that both sides
have. *Mixing* sets the number of repeated features that occur on both sides against the number
that would if all occurrences were dealt out at random.
"""

import math
from collections import defaultdict

import numpy as np

from samehand.stylometry.features.aspects import ASPECT_VIEWS
from samehand.stylometry.features.counting import count, most_frequent, table
from samehand.stylometry.features.occurrences import Reading
from samehand.stylometry.methods.hand.encoding import read
from samehand.stylometry.methods.hand.signals import Floats, Signals, Texts
from samehand.stylometry.reference.readings import MOST_KNOWN_PARTS
from samehand.stylometry.text.languages import frequent_words

_FUNCTION_WORDS = 40
_LEAST_OVERLAP, _LEAST_VARIANCE = 0.01, 2


def add_overlap(texts: Texts, signals: Signals) -> None:
    """Adds both scores of each aspect, and how varied each side's features are."""
    known = [sample.text for sample in texts.case.known]
    parts = [" ".join(known[first::MOST_KNOWN_PARTS]) for first in range(MOST_KNOWN_PARTS)]
    tokens = [read(text)[0] for text in (texts.case.questioned.text, *parts[: len(known)])]
    function = frequent_words(tokens, _FUNCTION_WORDS)
    readings = [Reading(each, function) for each in tokens]

    by_aspect = defaultdict(list)
    for view in ASPECT_VIEWS.values():
        if view.family in texts.aspects:
            questioned, *others = (view.find(reading).codes for reading in readings)
            sides = [count(questioned), count(np.concatenate(others))]
            by_aspect[view.family].append(_measures(table(sides, most_frequent(sides))))
    means = {aspect: np.mean(rows, axis=0).tolist() for aspect, rows in by_aspect.items()}
    for aspect, (overlap, mixing, *_) in means.items():
        signals.scores |= {f"{aspect}.overlap": overlap, f"{aspect}.mixing": mixing}
    signals.add_by_side("variety.questioned", {name: row[2] for name, row in means.items()})
    signals.add_by_side("variety.known", {name: row[3] for name, row in means.items()})


def _measures(counts: Floats) -> list[float]:
    """Overlap, mixing, and the variety of each side, from counts shaped (side, feature)."""
    present = counts > 0
    both = present.all(axis=0)
    distinct, totals = present.sum(axis=1) + 1, counts.sum(axis=1) + 1
    overlap = math.log(both.sum() / math.sqrt(distinct.prod()) + _LEAST_OVERLAP)

    share, pooled = totals[0] / totals.sum(), counts.sum(axis=0)
    by_chance = 1 - share**pooled - (1 - share) ** pooled
    variance = (by_chance * (1 - by_chance)).sum() + _LEAST_VARIANCE
    mixing = math.asinh((both.sum() - by_chance.sum()) / variance)
    return [overlap, mixing, *np.log(distinct / totals).tolist()]
