"""The k-NN verifier's arithmetic: chunks, distances and the vote."""

import math
import statistics
from collections.abc import Mapping, Sequence
from typing import NamedTuple

import numpy as np

from samehand.stylometry.core.figures import Figure, Figures, for_people
from samehand.stylometry.features.categories import CATEGORIES, Subject
from samehand.stylometry.features.counting import Counts, count, most_frequent, table
from samehand.stylometry.features.distances import DISTANCES
from samehand.stylometry.features.occurrences import Reading
from samehand.stylometry.methods.knn.settings import KnnSettings
from samehand.stylometry.text.chunking import equal_chunks, spread_passages
from samehand.stylometry.text.hashing import Codes
from samehand.stylometry.text.languages import language
from samehand.stylometry.text.tokens import Tokens

CategoryCounts = Mapping[str, Counts]
# Stands for the ratio where the inner distance is 0 and the outer is not; JSON has no infinity.
FAR = 1e6
_MOST_KNOWN_CHUNKS, _MOST_QUESTIONED_CHUNKS = 20, 5
_SMALLEST_STEP = 1e-6
_FEWEST_MATCHED_CHUNKS = 3
# A ratio beyond these says no more.
_LOWEST_RATIO, _HIGHEST_RATIO = 0.25, 4


class Deviation(NamedTuple):
    """From the questioned text to its nearest known chunk (outer), and from there to the rest."""

    ratio: float
    outer: float
    inner: float


def paper_chunks(
    known: Sequence[str], questioned: str, settings: KnnSettings
) -> tuple[list[str], list[str]]:
    """The known texts joined and cut into equal parts, and the questioned text whole."""
    parts = settings.chunks or max(len(known) + 1, settings.min_chunks)
    return equal_chunks(" ".join(known), parts), [questioned]


def matched_chunks(
    known: Sequence[str], questioned: str, settings: KnnSettings
) -> tuple[list[str], list[str]]:
    """Both sides cut to one length, since a shorter text is farther from everything."""
    joined = " ".join(known)
    size = max(
        min(len(questioned), len(joined) // max(settings.min_chunks, _FEWEST_MATCHED_CHUNKS)), 1
    )

    def cut(text: str, most: int) -> list[str]:
        return spread_passages(text, size, min(len(text) // size, most))

    return cut(joined, _MOST_KNOWN_CHUNKS), cut(questioned, _MOST_QUESTIONED_CHUNKS)


def count_categories(
    text: str, code: str, function_codes: Codes, settings: KnnSettings
) -> CategoryCounts:
    """The counts of each chosen category's features in one chunk."""
    subject = Subject(Reading(Tokens(text), function_codes), language(code), settings)
    return {
        name: count(CATEGORIES[name].find(subject, settings.parameters[name]).codes)
        for name in settings.categories
    }


def ratio_of(outer: float, inner: float) -> float:
    """``outer / inner``, kept finite."""
    if inner:
        return round(min(outer / inner, FAR), 6)
    return FAR if outer > 0 else 0.0


def deviation(
    chunks: Sequence[Counts], questioned: Counts, top: int | None, settings: KnnSettings
) -> Deviation | None:
    """One category's distances, or None where it has nothing to compare and so abstains.

    Chunks without any of the chosen features are left out. Of several distances, the one with the
    median ratio speaks: it sides with their majority.
    """
    texts = [questioned, *chunks]
    if len(chunks) < 2:
        return None
    chosen_from = {"both": texts, "known": chunks, "questioned": [questioned]}[settings.top_from]
    counts = table(texts, most_frequent(chosen_from if top else texts, top))
    # An empty vector is nearer to any text than two unlike texts are to each other, so it would
    # pass for a match.
    filled = counts.sum(axis=1) > 0
    if not filled[0] or np.count_nonzero(filled[1:]) < 2:
        return None
    if settings.relative_to == "top":
        totals = counts.sum(axis=1)
    else:
        totals = np.array([text.counts.sum() for text in texts])
    vectors = counts[filled] / totals[filled, None]

    found = []
    for name in settings.distances:
        outer = DISTANCES[name](vectors[0], vectors[1:], settings.minkowski_p)
        nearest = int(outer.argmin())
        around = DISTANCES[name](vectors[1 + nearest], vectors[1:], settings.minkowski_p)
        inner = float(np.sort(np.delete(around, nearest))[: settings.k].mean())
        least = float(outer[nearest])
        found.append(Deviation(ratio_of(least, inner), least, inner))
    return statistics.median_low(found)


def measure(
    known: Sequence[CategoryCounts], questioned: Sequence[CategoryCounts], settings: KnnSettings
) -> list[Figure]:
    """Each category's distances, and how far the median ratio lies on the side of acceptance."""
    figures, ratios = [], []
    for name in settings.categories:
        chunks, top = [chunk[name] for chunk in known], settings.parameters[name].top
        parts = [d for part in questioned if (d := deviation(chunks, part[name], top, settings))]
        if parts:
            middle = statistics.median_low(parts)
            figures += [for_people(f"{name}.{key}", x) for key, x in middle._asdict().items()]
            ratios.append(middle.ratio)
    closeness = 0.0
    if ratios:
        closeness = -math.log(min(max(statistics.median(ratios), _LOWEST_RATIO), _HIGHEST_RATIO))
    return [Figure("closeness", closeness), *figures]


def ratios_in(figures: Figures) -> dict[str, float]:
    """The ratio of each category that voted."""
    return {name.split(".")[0]: value for name, value in figures.items() if name.endswith(".ratio")}


def vote(ratios: Sequence[float], threshold: float) -> float:
    """A score above 0.5 exactly when most categories accept, and 0.5 on a tie or with no votes.

    It is ``threshold / (threshold + median ratio)``: the median is within the threshold exactly
    when the majority is.
    """
    lead = sum(1 if ratio <= threshold else -1 for ratio in ratios)
    if lead == 0:
        return 0.5
    score = round(threshold / (threshold + statistics.median(ratios)), 6)
    return max(score, 0.5 + _SMALLEST_STEP) if lead > 0 else min(score, 0.5 - _SMALLEST_STEP)
