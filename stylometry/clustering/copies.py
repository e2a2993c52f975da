"""Finds the copies and near-copies among a collection's texts, so that each counts once."""

from collections.abc import Sequence
from typing import NamedTuple

from samehand.stylometry.clustering.members import Member
from samehand.stylometry.prose.copies import COPIED_SHARE, DUPLICATE_SHARE, ShingleIndex


class Copies(NamedTuple):
    """Both map a text's id to that of a longer text, or of an equal one that comes before it."""

    originals: dict[str, str]
    """Of each text that is a version of another. An original is no copy itself."""
    overlaps: dict[str, str]
    """Of each text that has a lesser passage in common with another."""


def find_copies(members: Sequence[Member]) -> Copies:
    """Compares the fingerprints of all the members."""
    members = sorted(members, key=lambda each: (-len(each.fingerprint), each.digest, each.id))
    index = ShingleIndex.of([each.fingerprint for each in members])
    found = Copies({}, {})
    for at, member in enumerate(members[1:], 1):
        shares = index.shares(member.fingerprint)
        is_equal = member.digest == members[at - 1].digest
        closest = at - 1 if is_equal else int(shares[:at].argmax())
        other = found.originals.get(members[closest].id, members[closest].id)
        if is_equal or shares[closest] >= DUPLICATE_SHARE:
            found.originals[member.id] = other
        elif shares[closest] >= COPIED_SHARE:
            found.overlaps[member.id] = other
    return found
