"""A problem after cleaning, as methods receive it."""

from collections.abc import Callable, Mapping, Sequence
from dataclasses import dataclass, field
from functools import cached_property
from typing import Any, TypeVar

import numpy as np
from numpy.typing import NDArray

from samehand.stylometry.core.records import compress_text, decompress_text
from samehand.stylometry.core.references import Reference, Source


@dataclass(eq=False)
class EncodedText:
    """A cleaned text, known or questioned, with its encodings."""

    text: str
    digest: int
    """A hash of the exact text."""
    words: int
    fingerprint: NDArray[np.uint32]
    """Hashes of word n-grams, for detecting copies."""
    encoded: dict[str, Any] = field(default_factory=dict)
    """What `Method.encode` gave, by `Method.key`."""

    def __reduce__(self) -> tuple[Any, ...]:
        text, shingles = compress_text(self.text), self.fingerprint.tobytes()
        return _unpickle_sample, (text, self.digest, self.words, shingles, self.encoded)


def _unpickle_sample(
    text: bytes, digest: int, words: int, fingerprint: bytes, encoded: dict[str, Any]
) -> EncodedText:
    shingles = np.frombuffer(fingerprint, np.uint32)
    return EncodedText(decompress_text(text), digest, words, shingles, encoded)


T = TypeVar("T")
KNOWN, QUESTIONED = "known", "questioned"


@dataclass(eq=False)
class Case:
    """The cleaned texts of one problem, and its reference."""

    language: str
    known: Sequence[EncodedText]
    """Each distinct text once, ordered by content."""
    questioned: EncodedText
    chunks: Mapping[tuple[str, str], Sequence[Any]] = field(default_factory=dict)
    """What `Method.encode_chunk` gave, by the method's name and the side."""
    seed: int = 0
    known_names: Sequence[tuple[str, int]] = ()
    """Each known document's name, with its sample's digest. For warnings only."""
    reference: Reference | None = None
    """None if there is no reference, or too little of it is by other authors."""
    source: Source = Source.NONE
    """Where ``reference`` came from."""
    unlike_reference: bool = False
    """The reference is of another kind than these texts."""
    language_models: Mapping[str, Any] = field(default_factory=dict)
    """What `Method.language_model` gave, by the method's name."""
    original: "Case | None" = None
    """The unmodified case, if this one has another questioned text and is scored for a report."""
    _derived: dict[Any, Any] = field(default_factory=dict, init=False, repr=False)

    @property
    def samples(self) -> list[EncodedText]:
        """The questioned text, then the known ones."""
        return [self.questioned, *self.known]

    @cached_property
    def known_text(self) -> str:
        return " ".join(sample.text for sample in self.known)

    @cached_property
    def own_passages(self) -> NDArray[np.bool_]:
        """A mask of the reference passages that are this case's texts, or copies of them.

        Methods must exclude these, because a batch's reference contains the texts being verified.
        """
        if self.original:
            return self.original.own_passages
        assert self.reference
        copies = [self.reference.copies(each.digest, each.fingerprint) for each in self.samples]
        return np.logical_or.reduce(copies)

    @cached_property
    def other_authors(self) -> int:
        """The number of other authors in the reference."""
        if not self.reference:
            return 0
        others = self.reference.strangers(self.own_passages) & ~self.reference.questioned
        return int(np.count_nonzero(np.bincount(self.reference.groups, others)))

    def derived(self, build: Callable[["Case"], T]) -> T:
        """Returns ``build(self)``, cached so that several methods can share it."""
        if build not in self._derived:
            self._derived[build] = build(self)
        return self._derived[build]

    def random(self) -> np.random.Generator:
        """Returns a generator seeded by the known texts, so that results do not depend on names."""
        return np.random.default_rng([self.seed, *sorted(sample.digest for sample in self.known)])
