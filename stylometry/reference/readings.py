"""A case's texts cut into tokens, once for all the methods that read them."""

import numpy as np
from numpy.typing import NDArray

from samehand.stylometry.core.cases import Case
from samehand.stylometry.features.occurrences import Reading
from samehand.stylometry.features.views import VIEWS, buckets
from samehand.stylometry.reference.cohort import cohort_of
from samehand.stylometry.text.chunking import sampled
from samehand.stylometry.text.languages import function_codes
from samehand.stylometry.text.tokens import Tokens

MOST_KNOWN_PARTS = 12
"""More known texts than this are dealt out in turn into this many parts."""
# Longer texts than any that were calibrated on agree with themselves misleadingly well.
_MOST_READ, _STRETCHES = 64_000, 8
# In a language with no list of function words, this many of the most frequent words stand in.
_STAND_IN_FUNCTION_WORDS = 40


def readings_of(case: Case) -> list[Reading]:
    """The questioned text, then the known ones, joined if need be into fewer parts."""
    return case.derived(_read)


def halves_of(case: Case, view: str) -> list[NDArray[np.int64]]:
    """A view's occurrences in the first and the second half of each of `readings_of`."""
    by_view = case.derived(_no_halves_yet)
    if view not in by_view:
        readings = readings_of(case)
        if case.original:
            by_view[view] = [*_halves(readings[0], view), *halves_of(case.original, view)[2:]]
        else:
            by_view[view] = [half for reading in readings for half in _halves(reading, view)]
    return by_view[view]


def _read(case: Case) -> list[Reading]:
    if case.original:
        questioned, *others = readings_of(case.original)
        return [Reading(Tokens(case.questioned.text), questioned.function_codes), *others]
    known = [sample.text for sample in case.known]
    parts = [" ".join(known[i::MOST_KNOWN_PARTS]) for i in range(MOST_KNOWN_PARTS)]
    wholes = case.questioned.text, *parts[: len(known)]
    texts = [Tokens(sampled(text, _MOST_READ, _STRETCHES)) for text in wholes]
    if cohort := cohort_of(case.reference):
        codes = cohort.space.vocabulary.function_codes
    else:
        codes = function_codes(case.language, texts, fallback=_STAND_IN_FUNCTION_WORDS)
    return [Reading(tokens, codes) for tokens in texts]


def _no_halves_yet(_: Case) -> dict[str, list[NDArray[np.int64]]]:
    return {}


def _halves(reading: Reading, view: str) -> list[NDArray[np.int64]]:
    return np.array_split(buckets(VIEWS[view].find(reading).codes), 2)
