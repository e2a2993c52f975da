"""A case's texts as vectors of `features.space`, and the outlier among its known texts."""

from collections.abc import Iterator
from typing import Any, NamedTuple

import numpy as np
from numpy.typing import NDArray

from samehand.stylometry.core.arrays import Floats
from samehand.stylometry.core.cases import Case, EncodedText
from samehand.stylometry.core.cautions import Caution
from samehand.stylometry.core.figures import Figure, Figures, for_people
from samehand.stylometry.core.records import ZSTD
from samehand.stylometry.features.space import CountRows, Space, Vectors, Vocabulary
from samehand.stylometry.features.views import VIEWS, TaggedText, buckets
from samehand.stylometry.methods.reference import cohort_of
from samehand.stylometry.model.packing import COHORT
from samehand.stylometry.text.languages import function_codes
from samehand.stylometry.text.splitting import sampled
from samehand.stylometry.text.tokens import Tokens, tokens_of

MAX_KNOWN_PARTS = 12
"""If there are more known texts, they are merged round-robin into this many groups."""
# Longer texts are sampled: beyond the calibrated range, their halves correlate misleadingly well.
_MAX_READ, _EXCERPTS = 64_000, 8
# In a language with no list of function words, this many of the most frequent words are used.
_FALLBACK_FUNCTION_WORDS = 40


def readings_of(case: Case) -> list[TaggedText]:
    """Returns the tokenised questioned text, then the known ones, merged if there are too many."""
    return case.derived(_tokenise_case)


def halves_of(case: Case, view: str) -> list[NDArray[np.int64]]:
    """A view's occurrences in the first and the second half of each of `readings_of`."""
    view_edges = case.derived(_halves_cache)
    if view not in view_edges:
        readings = readings_of(case)
        if case.original:
            view_edges[view] = [*_halves(readings[0], view), *halves_of(case.original, view)[2:]]
        else:
            view_edges[view] = [half for reading in readings for half in _halves(reading, view)]
    return view_edges[view]


def _tokenise_case(case: Case) -> list[TaggedText]:
    if case.original:
        questioned, *others = readings_of(case.original)
        return [TaggedText(Tokens(case.questioned.text), questioned.function_codes), *others]
    known = [sample.text for sample in case.known]
    parts = [" ".join(known[i::MAX_KNOWN_PARTS]) for i in range(MAX_KNOWN_PARTS)]
    wholes = case.questioned.text, *parts[: len(known)]
    texts = [Tokens(sampled(text, _MAX_READ, _EXCERPTS)) for text in wholes]
    if cohort := cohort_of(case.reference):
        codes = cohort.space.vocabulary.function_codes
    else:
        codes = function_codes(case.language, texts, fallback=_FALLBACK_FUNCTION_WORDS)
    return [TaggedText(tokens, codes) for tokens in texts]


def _halves_cache(_: Case) -> dict[str, list[NDArray[np.int64]]]:
    return {}


def _halves(reading: TaggedText, view: str) -> list[NDArray[np.int64]]:
    return np.array_split(buckets(VIEWS[view].find(reading).codes), 2)


# A known text's weight is the square root of its length, up to this many words.
_FULL_WEIGHT_WORDS = 2500
_LARGEST_BYTE = 255


class Counted:
    """One text's counts in one vocabulary."""

    def __init__(self, vocabulary_digest: str, counts: CountRows) -> None:
        self.vocabulary_digest = vocabulary_digest
        self.counts = counts
        self._units: dict[Space, tuple[Vectors, Vectors]] = {}

    @classmethod
    def of(cls, text: str, vocabulary: Vocabulary) -> "Counted":
        return cls(vocabulary.digest, vocabulary.count(tokens_of(text)))

    def unit(self, space: Space) -> tuple[Vectors, Vectors]:
        """Returns the text's vector, and the factor that scaled each view to unit length."""
        if space not in self._units:
            self._units[space] = space.to_unit(space.deviations(self.counts))
        return self._units[space]

    def __reduce__(self) -> tuple[Any, ...]:
        """Pickles the counts compressed, to about a twentieth, since most are zero."""
        places = np.flatnonzero(self.counts > _LARGEST_BYTE).astype(np.uint32)
        small = ZSTD.compress(self.counts.astype(np.uint8).tobytes())
        large = self.counts[places].tobytes()
        return _unpickle_counted, (self.vocabulary_digest, small, places.tobytes(), large)


def _unpickle_counted(vocabulary_digest: str, small: bytes, places: bytes, large: bytes) -> Counted:
    counts = np.frombuffer(ZSTD.decompress(small), np.uint8).astype(np.uint32)
    counts[np.frombuffer(places, np.uint32)] = np.frombuffer(large, np.uint32)
    return Counted(vocabulary_digest, counts)


def counted(sample: EncodedText, vocabulary: Vocabulary) -> Counted:
    """The counts that came with the sample, or new ones if those are in another vocabulary."""
    found = sample.encoded.get(COHORT)
    if found is None or found.vocabulary_digest != vocabulary.digest:
        found = sample.encoded[COHORT] = Counted.of(sample.text, vocabulary)
    return found


class Parts(NamedTuple):
    """The vectors of the questioned text and of the known texts, averaged if there are too many."""

    vectors: Vectors
    scales: Vectors
    weights: Floats
    """The weights of the known texts."""


def parts_of(case: Case, space: Space) -> Parts:
    """The case's texts as vectors in ``space``, with the known texts' weights."""
    units = [counted(sample, space.vocabulary).unit(space) for sample in case.samples]
    vectors, scales = map(np.array, zip(*units, strict=True))
    words = np.minimum([sample.words for sample in case.known], _FULL_WEIGHT_WORDS)
    # Whole-number weights keep the sums exact.
    weights = np.rint(np.sqrt(words + 1))
    if len(weights) <= MAX_KNOWN_PARTS:
        return Parts(vectors, scales, weights)
    turns = np.arange(len(weights)) % MAX_KNOWN_PARTS
    shares = np.where(turns == np.arange(MAX_KNOWN_PARTS)[:, None], weights, 0)
    totals = shares.sum(axis=1, keepdims=True)
    return Parts(
        np.vstack([vectors[:1], np.rint(shares @ vectors[1:] / totals)], dtype=np.float32),
        np.vstack([scales[:1], shares @ scales[1:] / totals], dtype=np.float32),
        totals[:, 0],
    )


# --- Outliers among the known texts

MISFIT, MISFIT_PART = "known.misfit", "known.misfit_part"
# Chosen on training problems, so that few are flagged without cause.
_MISFIT_ABOVE = 0.55
_MIN_PARTS, _MAX_NAMED = 3, 5
# Regularise the ratio where all similarities are near 0.
_MIN_OWN, _MIN_SCALE, _TINY = -0.02, 0.1, 1e-9


def gram_to_cosines(products: Floats) -> Floats:
    """Turns square matrices of dot products into matrices of cosines."""
    lengths = np.sqrt(np.maximum(products.diagonal(axis1=-2, axis2=-1), _TINY))
    return products / lengths[..., :, None] / lengths[..., None, :]


def outlier_figures(similarities: Floats) -> list[Figure]:
    """Scores the known text that is least similar to the others. It needs three texts.

    ``similarities`` is 0 for typical different authors. The score approaches 1 if the others agree
    with each other and not with this text.
    """
    count = len(similarities)
    if count < _MIN_PARTS:
        return []
    sums = similarities.sum(axis=1) - similarities.diagonal()
    own, rest = sums / (count - 1), (sums.sum() - 2 * sums) / ((count - 1) * (count - 2))
    gaps = (rest - 2 * np.maximum(own, _MIN_OWN)) / (np.maximum(rest, 0) + _MIN_SCALE)
    return [for_people(MISFIT, gaps.max()), for_people(MISFIT_PART, int(gaps.argmax()))]


def outlier_warnings(case: Case, figures: Figures) -> Iterator[Caution]:
    """Warns of the outlier that `outlier_figures` found, if its score is high enough."""
    if figures.get(MISFIT, 0) > _MISFIT_ABOVE:
        yield outlier_warning(case, figures[MISFIT_PART])


def outlier_warning(case: Case, part: float) -> Caution:
    names, name = part_names(case, part)
    return Caution("known text does not fit", f"{names} is unlike the other known texts", name)


def part_names(case: Case, part: float) -> tuple[str, str | None]:
    """Returns a few names of the known texts in one group, and the name if there is only one."""
    odd = {each.digest for each in case.known[int(part) :: MAX_KNOWN_PARTS]}
    names = [name for name, digest in case.known_names if digest in odd]
    return " or ".join(names[:_MAX_NAMED]), names[0] if len(names) == 1 else None
