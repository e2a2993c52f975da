"""Keeps a reference that may mislead from moving a ratio in the way that it would mislead."""

import math

from samehand.stylometry.core.cases import Case
from samehand.stylometry.methods.hand import doubts
from samehand.stylometry.methods.hand.scales import Weighed
from samehand.stylometry.methods.hand.signals import Signals

# Chosen on the training authors, where it moved the Cllr of batches by many by 0.02 at most.
_SMALL_BATCH_HANDS, _SHARE_ALONE = 40, 0.7


def as_far_as_trusted(weighed: Weighed, alone: Weighed, among: Signals, case: Case) -> Weighed:
    """``weighed`` is the case's ratio with its reference, and ``alone`` is that without."""
    signs = doubts.signs(among.conditions)
    # Against texts of another kind any two look alike, so those can add nothing to a likeness.
    if doubts.has_unlike_reference(signs):
        return min(weighed, alone, key=lambda each: max(each.log10_lr, 0))
    # Against one person's texts that person looks like anybody, so those add to no difference.
    if doubts.has_reference_by_one(signs):
        return max(weighed, alone, key=lambda each: min(each.log10_lr, 0))
    # One person's problems, each on its own subject, can pass for a batch by many.
    if _is_small_batch(case, among) and weighed.log10_lr < min(alone.log10_lr, 0):
        share_that_evens = weighed.log10_lr / (weighed.log10_lr - alone.log10_lr)
        return weighed.mixed_with(alone, min(_SHARE_ALONE, share_that_evens))
    return weighed


def _is_small_batch(case: Case, among: Signals) -> bool:
    is_of_problems = case.reference is not None and bool(case.reference.questioned.any())
    return is_of_problems and among.conditions["peers.hands"] <= math.log(_SMALL_BATCH_HANDS)
