"""The feature types ("views") of the optional methods. The default's are in `model.views`."""

from collections.abc import Callable
from typing import NamedTuple

import numpy as np
from numpy.typing import NDArray

from samehand.stylometry.core.registry import Registry
from samehand.stylometry.features.occurrences import FeatureOccurrences, Reading, Units
from samehand.stylometry.text import characters as ch
from samehand.stylometry.text.hashing import Codes, mix

BUCKET_BITS = 17
_SPREADER = np.uint64(0xBF58476D1CE4E5B9)


def buckets(codes: Codes) -> NDArray[np.int64]:
    """Shortens hashes to table indices. A rare feature may collide with a frequent one."""
    short = codes * _SPREADER
    short >>= np.uint64(64 - BUCKET_BITS)
    return short.view(np.int64)


def _characters(size: int) -> Callable[[Reading], FeatureOccurrences]:
    return lambda text: FeatureOccurrences(text.tokens.cased.windows(size), size)


def _words(size: int) -> Callable[[Reading], FeatureOccurrences]:
    return lambda text: text.capitalised.ngrams(size)


def _masked(size: int) -> Callable[[Reading], FeatureOccurrences]:
    return lambda text: text.masked.ngrams(size)


def _spaced_shapes(size: int) -> Callable[[Reading], FeatureOccurrences]:
    def find(text: Reading) -> FeatureOccurrences:
        tokens, shapes = text.tokens, text.shapes
        spaced = tokens.kinds.take(tokens.ends, mode="clip") == ch.SPACE
        codes = shapes.codes * np.uint64(2)
        return text.units(np.where(spaced, codes + np.uint64(1), codes), shapes.spell).ngrams(size)

    return find


def _clause_lengths(text: Reading) -> FeatureOccurrences:
    tokens = text.tokens
    marks = np.flatnonzero(tokens.first_kinds < ch.DIGIT)
    before, after = marks[:-1], marks[1:]
    octaves = np.frexp(after - before)[1].astype(np.uint64)

    def spell(index: int) -> str:
        least = 2 ** (int(octaves[index]) - 1) - 1
        words = f"{least} to {2 * least} words" if least else "no word"
        return f"{text.token(before[index])} then {words} then {text.token(after[index])}"

    codes = mix(mix(tokens.codes[before]) + octaves) + tokens.codes[after]
    return Units(codes, tokens.starts[before], tokens.ends[after], spell).ngrams(1)


class View(NamedTuple):
    """One kind of feature: ``find`` lists its occurrences, and the ``top`` commonest count."""

    title: str
    family: str
    find: Callable[[Reading], FeatureOccurrences]
    top: int


FAMILIES = {
    "grammar": "function words and the patterns they make",
    "punctuation": "punctuation and the lengths of clauses",
    "wording": "spelling and choice of words",
}
_BUILT_IN = {
    "function_words": View("function words and marks", "grammar", _masked(1), 500),
    "masked_pairs": View("pairs, content words masked", "grammar", _masked(2), 2000),
    "masked_triples": View("triples, content words masked", "grammar", _masked(3), 2000),
    "shape_pairs": View(
        "marks, spaces and capitals, in twos", "punctuation", _spaced_shapes(2), 300
    ),
    "shapes": View("marks, spaces and capitals, in threes", "punctuation", _spaced_shapes(3), 800),
    "clause_lengths": View("lengths of clauses", "punctuation", _clause_lengths, 400),
    "characters_3": View("runs of three characters", "wording", _characters(3), 2500),
    "words": View("words", "wording", _words(1), 2500),
    "word_pairs": View("pairs of words", "wording", _words(2), 2000),
}
VIEWS = Registry("view", "samehand.views", _BUILT_IN)


def known_families() -> list[str]:
    """The built-in families, then those that other packages' views name."""
    return list(dict.fromkeys(view.family for view in VIEWS.values()))


def views_of(families: tuple[str, ...]) -> tuple[str, ...]:
    """Returns the views of these families, grouped by family."""
    chosen = [family for family in known_families() if family in families]
    return tuple(name for family in chosen for name, view in VIEWS.items() if view.family == family)
