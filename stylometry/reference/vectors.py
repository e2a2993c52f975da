"""A case's texts as counts and vectors in the space of a cohort or a background."""

from typing import Any, NamedTuple

import numpy as np
from numpy.typing import NDArray

from samehand.stylometry.core.cases import Case
from samehand.stylometry.core.compression import ZSTD
from samehand.stylometry.core.samples import Sample
from samehand.stylometry.features.recent import tokens_of
from samehand.stylometry.features.space import CountRows, Space, Vectors, Vocabulary
from samehand.stylometry.reference.cohort import COHORT
from samehand.stylometry.reference.readings import MOST_KNOWN_PARTS

# A known text weighs as the root of its length, up to this many words.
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
        """Counts the features of ``text``."""
        return cls(vocabulary.digest, vocabulary.count(tokens_of(text)))

    def unit(self, space: Space) -> tuple[Vectors, Vectors]:
        """The text's vector, and the factor by which each view was stretched."""
        if space not in self._units:
            self._units[space] = space.to_unit(space.deviations(self.counts))
        return self._units[space]

    def __reduce__(self) -> tuple[Any, ...]:
        """Counts are mostly zeros and small, so they travel compressed to a twentieth."""
        places = np.flatnonzero(self.counts > _LARGEST_BYTE).astype(np.uint32)
        small = ZSTD.compress(self.counts.astype(np.uint8).tobytes())
        large = self.counts[places].tobytes()
        return _restored, (self.vocabulary_digest, small, places.tobytes(), large)


def _restored(vocabulary_digest: str, small: bytes, places: bytes, large: bytes) -> Counted:
    counts = np.frombuffer(ZSTD.decompress(small), np.uint8).astype(np.uint32)
    counts[np.frombuffer(places, np.uint32)] = np.frombuffer(large, np.uint32)
    return Counted(vocabulary_digest, counts)


def counted(sample: Sample, vocabulary: Vocabulary) -> Counted:
    """The counts that came with the sample, or new ones if those are in another vocabulary."""
    found = sample.encoded.get(COHORT)
    if found is None or found.vocabulary_digest != vocabulary.digest:
        found = sample.encoded[COHORT] = Counted.of(sample.text, vocabulary)
    return found


class Parts(NamedTuple):
    """The questioned text, then the known ones, averaged if need be into fewer parts."""

    vectors: Vectors
    stretches: Vectors
    weights: NDArray[np.float64]
    """Of the known parts."""


def parts_of(case: Case, space: Space) -> Parts:
    """The case's texts as vectors in ``space``."""
    units = [counted(sample, space.vocabulary).unit(space) for sample in case.samples]
    return parts_from(case, *map(np.array, zip(*units, strict=True)))


def parts_from(case: Case, vectors: Vectors, stretches: Vectors) -> Parts:
    """Weighs and averages what `Space.to_unit` gave for each of the case's samples."""
    words = np.minimum([sample.words for sample in case.known], _FULL_WEIGHT_WORDS)
    # Whole-number weights keep the sums exact.
    weights = np.rint(np.sqrt(words + 1))
    if len(weights) <= MOST_KNOWN_PARTS:
        return Parts(vectors, stretches, weights)
    turns = np.arange(len(weights)) % MOST_KNOWN_PARTS
    shares = np.where(turns == np.arange(MOST_KNOWN_PARTS)[:, None], weights, 0)
    totals = shares.sum(axis=1, keepdims=True)
    return Parts(
        np.vstack([vectors[:1], np.rint(shares @ vectors[1:] / totals)], dtype=np.float32),
        np.vstack([stretches[:1], shares @ stretches[1:] / totals], dtype=np.float32),
        totals[:, 0],
    )


def side_vectors(case: Case, space: Space) -> NDArray[np.float64]:
    """The questioned text's vector, and the mean of the known texts'."""
    rows, _, weights = parts_of(case, space)
    return np.array([rows[0], weights @ rows[1:] / weights.sum()])
