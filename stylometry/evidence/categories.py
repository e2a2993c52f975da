"""The features of the k-NN verifier's categories that stand out, in place of named habits."""

from collections.abc import Iterator, Sequence

import numpy as np

from samehand.stylometry.evidence.concordance import Side
from samehand.stylometry.evidence.patterns import Pattern
from samehand.stylometry.evidence.usage import Probe
from samehand.stylometry.features.categories import CATEGORIES, Subject
from samehand.stylometry.features.counting import count, most_frequent, table
from samehand.stylometry.features.occurrences import Reading
from samehand.stylometry.methods.knn import KnnSettings
from samehand.stylometry.text.languages import function_codes, language

_CANDIDATES = 6
# How a feature is said, for one unit and for several. Elsewhere the units are words and marks.
_NAMES = {
    "F1": ("the mark", ""),
    **dict.fromkeys(("F2", "F3"), ("the letter", "the letters")),
    **dict.fromkeys(("F4", "F11"), ("a word beginning", "words in a row beginning")),
    **dict.fromkeys(("F5", "F12"), ("a word ending", "words in a row ending")),
    "F7": ("the word", "the successive function words"),
    "F8": ("a sentence that opens with",) * 2,
    "F10": ("a word or mark of length", "words or marks in a row of lengths"),
}


def features_in(
    name: str, sides: Sequence[Side], code: str, settings: KnnSettings
) -> Iterator[Pattern]:
    """A category's commonest features on both sides, and those that differ most in their share."""
    category, given = CATEGORIES[name], settings.parameters[name]
    codes = function_codes(code, (side.tokens for side in sides), settings.fallback_function_words)
    subjects = (Subject(Reading(side.tokens, codes), language(code), settings) for side in sides)
    found = [category.find(subject, given) for subject in subjects]
    counted = [count(each.codes) for each in found]
    chosen = {"both": counted, "questioned": counted[:1], "known": counted[1:]}[settings.top_from]
    features = most_frequent(chosen if given.top else counted, given.top)
    counts = table(counted, features)
    first, second = np.sqrt(counts / [[side.words] for side in sides])
    rankings = (np.argsort(-each, kind="stable") for each in (counts.min(0), abs(first - second)))
    for feature in features[np.union1d(*(each[:_CANDIDATES] for each in rankings))]:
        places = [np.flatnonzero(each.codes == feature).tolist() for each in found]
        side = 0 if places[0] else 1
        label = found[side].label(places[side][0], sides[side].text)
        noun = _NAMES.get(name, ("the word", "the sequence"))[found[side].size > 1]
        spans = [list(map(each.span, own)) for each, own in zip(found, places, strict=True)]
        yield Pattern(label, f"{noun} “{label}”", category.title, Probe(()), spans)
