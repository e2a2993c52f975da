"""A problem as the methods see it."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass, field
from functools import cached_property
from typing import NamedTuple

import numpy as np
from numpy.typing import NDArray

from samehand.stylometry.core.samples import Sample
from samehand.stylometry.features.counting import Counts
from samehand.stylometry.features.occurrences import Reading
from samehand.stylometry.features.space import Space, Vectors
from samehand.stylometry.features.views import VIEWS, buckets
from samehand.stylometry.reference.background import Background
from samehand.stylometry.reference.cohort import Cohort
from samehand.stylometry.text.chunking import sampled
from samehand.stylometry.text.languages import function_codes
from samehand.stylometry.text.tokens import Tokens

CategoryCounts = Mapping[str, Counts]
Figures = dict[str, float]
_FULL_WEIGHT_WORDS = 2500
MOST_KNOWN_PARTS = 12
# Longer texts than any that were calibrated on agree with themselves misleadingly well.
_MOST_READ, _STRETCHES = 64_000, 8


class Parts(NamedTuple):
    """The questioned text, then the known ones, averaged if need be into fewer parts."""

    vectors: Vectors
    stretches: Vectors
    weights: NDArray[np.float64]
    """Of the known parts."""


@dataclass(eq=False)
class Case:
    language: str
    known: Sequence[Sample]
    questioned: Sample
    chunks: Mapping[str, Sequence[CategoryCounts]] = field(default_factory=dict)
    """The k-NN verifiers' counts, by role."""
    cohort: Cohort | None = None
    background: Background | None = None
    seed: int = 0
    unlike_reference: bool = False
    """The cohort is of another kind than these texts."""
    _halves: dict[str, list[NDArray[np.int64]]] = field(default_factory=dict)

    @property
    def samples(self) -> list[Sample]:
        """The questioned text, then the known ones."""
        return [self.questioned, *self.known]

    @cached_property
    def known_text(self) -> str:
        return " ".join(sample.text for sample in self.known)

    @cached_property
    def readings(self) -> list[Reading]:
        """The questioned text, then the known ones, joined if need be into fewer parts."""
        known = [sample.text for sample in self.known]
        parts = [" ".join(known[i::MOST_KNOWN_PARTS]) for i in range(MOST_KNOWN_PARTS)]
        wholes = self.questioned.text, *parts[: len(known)]
        texts = [Tokens(sampled(text, _MOST_READ, _STRETCHES)) for text in wholes]
        if self.cohort:
            codes = self.cohort.space.vocabulary.function_codes
        else:
            codes = function_codes(self.language, texts, fallback=40)
        return [Reading(tokens, codes) for tokens in texts]

    def halves(self, view: str) -> list[NDArray[np.int64]]:
        """A view's occurrences in the first and the second half of each of the `readings`."""
        if view not in self._halves:
            found = [buckets(VIEWS[view].find(reading).codes) for reading in self.readings]
            self._halves[view] = [half for whole in found for half in np.array_split(whole, 2)]
        return self._halves[view]

    @cached_property
    def own_passages(self) -> NDArray[np.bool_]:
        """Which passages of the cohort are this case's texts, or copies of them."""
        assert self.cohort
        copies = [self.cohort.copies(sample.digest, sample.fingerprint) for sample in self.samples]
        return np.logical_or.reduce(copies)

    def random(self) -> np.random.Generator:
        """Seeded by the known texts' content, so that a problem's name changes nothing."""
        return np.random.default_rng([self.seed, *sorted(sample.digest for sample in self.known)])

    def parts(self, space: Space) -> Parts:
        units = [sample.unit(space) for sample in self.samples]
        vectors, stretches = map(np.array, zip(*units, strict=True))
        words = np.minimum([sample.words for sample in self.known], _FULL_WEIGHT_WORDS)
        # Whole-number weights keep the sums exact.
        weights = np.rint(np.sqrt(words + 1))
        if len(weights) <= MOST_KNOWN_PARTS:
            return Parts(vectors, stretches, weights)
        turns = np.arange(len(weights)) % MOST_KNOWN_PARTS
        shares = weights * (turns == np.arange(MOST_KNOWN_PARTS)[:, None])
        totals = shares.sum(axis=1, keepdims=True)
        return Parts(
            np.vstack([vectors[:1], np.rint(shares @ vectors[1:] / totals)], dtype=np.float32),
            np.vstack([stretches[:1], shares @ stretches[1:] / totals], dtype=np.float32),
            totals[:, 0],
        )

    def vectors(self, space: Space) -> NDArray[np.float64]:
        """The questioned text's vector, and the mean of the known texts'."""
        rows, _, weights = self.parts(space)
        return np.array([rows[0], weights @ rows[1:] / weights.sum()])
