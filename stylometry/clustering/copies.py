"""Finds the copies and near-copies among a collection's texts, so that each counts once."""

from collections.abc import Sequence
from typing import NamedTuple

import numpy as np
from scipy import sparse

from samehand.stylometry.clustering.members import Member

_COPIED_SHARE, _NOTABLE_SHARE = 0.4, 0.1
# In a short text, fewer shared runs may be one stock phrase.
_FEWEST_RUNS = 4


class Copies(NamedTuple):
    """Both map a text's id to that of a longer text, or of an equal one that comes before it."""

    originals: dict[str, str]
    """Of each text that is mostly in another. An original is no copy itself."""
    overlaps: dict[str, str]
    """Of each text that has a lesser passage in common with another."""


def find_copies(members: Sequence[Member]) -> Copies:
    """Compares the fingerprints of all the members."""
    members = sorted(members, key=lambda each: (-len(each.fingerprint), each.digest, each.id))
    sizes = np.array([len(each.fingerprint) for each in members])
    _, runs = np.unique(np.concatenate([each.fingerprint for each in members]), return_inverse=True)
    has_run = sparse.csr_array(
        (np.ones(len(runs), np.int32), runs, np.append(0, sizes.cumsum())),
        shape=(len(members), len(runs) + 1),
    )
    shared = (has_run @ has_run.T).toarray()
    shares = np.where(shared >= _FEWEST_RUNS, shared / np.maximum(sizes, 1)[:, None], 0)

    found = Copies({}, {})
    for at, member in enumerate(members[1:], 1):
        is_equal = member.digest == members[at - 1].digest
        closest = at - 1 if is_equal else int(shares[at, :at].argmax())
        other = found.originals.get(members[closest].id, members[closest].id)
        if is_equal or shares[at, closest] >= _COPIED_SHARE:
            found.originals[member.id] = other
        elif shares[at, closest] >= _NOTABLE_SHARE:
            found.overlaps[member.id] = other
    return found
