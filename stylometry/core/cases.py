"""A problem as the methods see it."""

from collections.abc import Callable, Mapping, Sequence
from dataclasses import dataclass, field
from functools import cached_property
from typing import Any, TypeVar

import numpy as np
from numpy.typing import NDArray

from samehand.stylometry.core.compression import packed_text, unpacked_text
from samehand.stylometry.core.references import Reference, Source


@dataclass(eq=False)
class Sample:
    """A cleaned text, known or questioned."""

    text: str
    digest: int
    """Stands for the text's exact content."""
    words: int
    fingerprint: NDArray[np.uint32]
    """Hashes of runs of words, by which copies are found."""
    encoded: dict[str, Any] = field(default_factory=dict)
    """What `Method.encode` gave, by `Method.key`."""

    def __reduce__(self) -> tuple[Any, ...]:
        text = packed_text(self.text)
        return _restored, (text, self.digest, self.words, self.fingerprint.tobytes(), self.encoded)


def _restored(
    text: bytes, digest: int, words: int, fingerprint: bytes, encoded: dict[str, Any]
) -> Sample:
    shingles = np.frombuffer(fingerprint, np.uint32)
    return Sample(unpacked_text(text), digest, words, shingles, encoded)


T = TypeVar("T")
KNOWN, QUESTIONED = "known", "questioned"


@dataclass(eq=False)
class Case:
    """The cleaned texts of one problem, and what there is to judge them against."""

    language: str
    known: Sequence[Sample]
    """Each distinct text once, ordered by content."""
    questioned: Sample
    chunks: Mapping[tuple[str, str], Sequence[Any]] = field(default_factory=dict)
    """What `Method.encode_chunk` gave, by the method's name and the side."""
    seed: int = 0
    known_names: Sequence[tuple[str, int]] = ()
    """Each known document's name, with its sample's digest. For warnings only."""
    reference: Reference | None = None
    """None if there is none, or too little of it is by other people."""
    source: Source = Source.NONE
    """Where ``reference`` came from."""
    unlike_reference: bool = False
    """The reference is of another kind than these texts."""
    language_models: Mapping[str, Any] = field(default_factory=dict)
    """What `Method.language_model` gave, by the method's name."""
    original: "Case | None" = None
    """If this is a report's trial with another questioned text, the case that it varies."""
    _derived: dict[Any, Any] = field(default_factory=dict, init=False, repr=False)

    @property
    def samples(self) -> list[Sample]:
        """The questioned text, then the known ones."""
        return [self.questioned, *self.known]

    @cached_property
    def known_text(self) -> str:
        """All the known texts, joined."""
        return " ".join(sample.text for sample in self.known)

    @cached_property
    def own_passages(self) -> NDArray[np.bool_]:
        """Which passages of the reference are this case's texts, or copies of them.

        A method must leave them out: a batch's reference holds the very texts that it judges.
        """
        if self.original:
            return self.original.own_passages
        assert self.reference
        copies = [self.reference.copies(each.digest, each.fingerprint) for each in self.samples]
        return np.logical_or.reduce(copies)

    @cached_property
    def other_authors(self) -> int:
        """How many other people its reference has."""
        if not self.reference:
            return 0
        others = self.reference.strangers(self.own_passages) & ~self.reference.questioned
        return int(np.count_nonzero(np.bincount(self.reference.groups, others)))

    def derived(self, build: Callable[["Case"], T]) -> T:
        """``build(self)``, worked out once for all the methods that ask for it."""
        if build not in self._derived:
            self._derived[build] = build(self)
        return self._derived[build]

    def random(self) -> np.random.Generator:
        """Seeded by the known texts' content, so that a problem's name changes nothing."""
        return np.random.default_rng([self.seed, *sorted(sample.digest for sample in self.known)])
