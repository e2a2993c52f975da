"""The reference: texts by other authors, which show how similar different authors usually are."""

from collections.abc import Callable, Mapping, Sequence
from dataclasses import dataclass, field
from enum import StrEnum
from functools import cached_property
from typing import Any, NamedTuple, TypeVar

import numpy as np
from numpy.typing import NDArray

from samehand.stylometry.core.arrays import concatenated_ranges

Fingerprint = NDArray[np.uint32]
"""The sorted, distinct hashes of a sample of a text's word n-grams."""

COPIED_SHARE = 0.15
"""Two texts count as copies if they share this fraction of the shorter one's shingles."""
_MIN_SHARED = 3
"""In a short text, fewer shared hashes may be one stock phrase."""


class ShingleIndex:
    """An inverted index of many texts' fingerprints, for detecting copied text.

    ``shingles`` has all the hashes, sorted; ``owners`` the text that each is from; and ``size`` is
    the number of texts.
    """

    def __init__(self, shingles: Fingerprint, owners: NDArray[np.integer], size: int) -> None:
        self.shingles, self.owners, self._size = shingles, owners, size

    @classmethod
    def of(cls, fingerprints: Sequence[Fingerprint]) -> "ShingleIndex":
        """The index of some fingerprints, which are numbered in their order."""
        shingles = np.concatenate([np.empty(0, np.uint32), *fingerprints])
        owners = np.repeat(np.arange(len(fingerprints)), [len(each) for each in fingerprints])
        order = np.argsort(shingles, kind="stable")
        return cls(shingles[order], owners[order], len(fingerprints))

    @cached_property
    def sizes(self) -> NDArray[np.intp]:
        """How many hashes each text has."""
        return np.bincount(self.owners, minlength=self._size)

    def shared(self, fingerprint: Fingerprint) -> NDArray[np.intp]:
        """How many hashes each text shares with ``fingerprint``; 0 where chance explains them."""
        lefts = self.shingles.searchsorted(fingerprint)
        if len(self.shingles):
            lefts = lefts[self.shingles.take(lefts, mode="clip") == fingerprint]
        if not len(self.shingles) or len(lefts) < _MIN_SHARED:
            return np.zeros(self._size, np.intp)
        # Several texts may have one hash, so each match stands for a run of positions.
        runs = self.shingles.searchsorted(self.shingles[lefts], "right") - lefts
        counts = np.bincount(self.owners[concatenated_ranges(lefts, runs)], minlength=self._size)
        return np.where(counts >= _MIN_SHARED, counts, 0)

    def shares(self, fingerprint: Fingerprint) -> NDArray[np.float64]:
        """What each text shares with ``fingerprint``, as a part of the shorter of the two."""
        return self.shared(fingerprint) / np.maximum(np.minimum(self.sizes, len(fingerprint)), 1)


T = TypeVar("T")
Arrays = Mapping[str, NDArray[Any]]
"""What a method fitted: NumPy arrays of numbers or strings, by name."""

MIN_AUTHORS = 4


class Source(StrEnum):
    """Where a reference comes from."""

    CORPUS = "corpus"
    """Texts that the user named."""
    MODEL = "model"
    """The texts that a model was fitted with."""
    BATCH = "batch"
    """The texts of the problems themselves."""
    NONE = "none"


class Passage(NamedTuple):
    """An excerpt of a reference text. Sampling keeps the passages with the lowest `priority`."""

    round: int
    """0 for an author's first few passages, 1 for the next few."""
    author_hash: int
    """A seeded hash of the author's texts, which orders authors at random."""
    digest: int
    group: int
    """Shared by passages that are known to have one author."""
    source: int
    """The digest of the whole text."""
    text: str
    questioned: bool = False
    """From a batch's questioned text, which may be by any of the batch's known authors."""
    author: str | None = None
    """The name that a corpus gave. A batch names nobody, but its passages have a ``group``."""
    origin: Source = Source.CORPUS

    @property
    def priority(self) -> tuple[Any, ...]:
        """The sort key for sampling. It depends only on content, not on the input's order."""
        content = (
            self.round,
            self.author_hash,
            self.digest,
            self.group,
            self.source,
            self.questioned,
        )
        return *content, self.author or ""


@dataclass(frozen=True, eq=False)
class Reference:
    """One language's reference: an index of its passages, and what each method fitted on them.

    ``groups``, ``sources`` and ``questioned`` have an entry for each `Passage`, in the order in
    which `Method.fit` saw them. No text is kept.
    """

    groups: NDArray[np.int32]
    """Each passage's author, numbered from 0."""
    sources: NDArray[np.int64]
    questioned: NDArray[np.bool_]
    shingles: NDArray[np.uint32]
    """Sorted hashes of word n-grams, for detecting copies."""
    shingle_owners: NDArray[np.uint16]
    """The passage that each shingle is from."""
    fitted: Mapping[str, Arrays]
    """By `Method.key`."""
    _derived: dict[Any, Any] = field(default_factory=dict, init=False, repr=False)

    def __len__(self) -> int:
        return len(self.groups)

    def derived(self, build: Callable[["Reference"], T]) -> T:
        """Returns ``build(self)``, cached on each worker. Pass a named function, not a lambda."""
        if build not in self._derived:
            self._derived[build] = build(self)
        return self._derived[build]

    def strangers(self, own: NDArray[np.bool_]) -> NDArray[np.bool_]:
        """Returns a mask of the passages by authors other than those of the mask ``own``."""
        return np.bincount(self.groups, own)[self.groups] == 0

    def suffices(self, own: NDArray[np.bool_], minimum: int) -> bool:
        """Whether ``minimum`` passages by enough authors remain without the authors of ``own``.

        A batch's questioned texts do not count as authors, since one person may have written all.
        """
        others = self.strangers(own)
        authors = set(self.groups[others & ~self.questioned].tolist())
        return int(np.count_nonzero(others)) >= minimum and len(authors) >= MIN_AUTHORS

    def copies(self, digest: int, shingles: NDArray[np.uint32]) -> NDArray[np.bool_]:
        """Returns a mask of the passages that come from a text, or share much of its wording."""
        return (self.sources == digest) | (self._index.shares(shingles) >= COPIED_SHARE)

    @cached_property
    def _index(self) -> ShingleIndex:
        return ShingleIndex(self.shingles, self.shingle_owners, len(self))
