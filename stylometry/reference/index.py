"""Builds the index of a reference: which passages share a hand, and how to find copies."""

from collections.abc import Mapping, Sequence

import numpy as np
from numpy.typing import NDArray

from samehand.stylometry.core.references import Arrays, Passage, Reference
from samehand.stylometry.core.shingles import ShingleIndex
from samehand.stylometry.features.fingerprints import fingerprint
from samehand.stylometry.text.tokens import Tokens


def build_reference(passages: Sequence[Passage], fitted: Mapping[str, Arrays]) -> Reference:
    """The reference of these passages, with what the methods ``fitted`` on them."""
    index = ShingleIndex.of([fingerprint(Tokens(passage.text)) for passage in passages])
    return Reference(
        groups=hands_of(passages),
        sources=np.array([passage.source for passage in passages], np.int64),
        questioned=np.array([passage.questioned for passage in passages], bool),
        shingles=index.shingles,
        shingle_owners=index.owners.astype(np.uint16),
        fitted=fitted,
    )


def hands_of(passages: Sequence[Passage]) -> NDArray[np.int32]:
    """Each passage's hand, numbered from 0."""
    groups = [passage.group for passage in passages]
    return np.unique(groups, return_inverse=True)[1].astype(np.int32)


def owners_of(arrays: Sequence[NDArray[np.uint32]]) -> NDArray[np.uint16]:
    """For each entry of the arrays once they are joined, the array that it came from."""
    return np.repeat(np.arange(len(arrays), dtype=np.uint16), [len(array) for array in arrays])
