"""Decides from a class's ratios which hand-ins to flag, to match with a classmate, and to group.

An *own* pair is a hand-in with its student's earlier work, and a *swapped* pair is a hand-in with a
classmate's. Swapped pairs are impostor trials: they show how a text by an outsider would score. No
ratio is changed here.

The constants were chosen on ``benchmarks/screening.py accuracy --training``.
"""

import math
from itertools import combinations
from typing import NamedTuple

import numpy as np

from samehand.stylometry.core.arrays import Flags, Floats, Positions, softmax

MIN_HAND_INS = 8
"""With fewer, `small_class_threshold` replaces `class_threshold`."""
_FALSE_MATCH_RATE = 0.05
"""How often a text may name a classmate who did not write it."""
# Stricter, since chance is measured on texts that are not in doubt, and on few.
_CHANCE_QUANTILE = 0.98
# Ratios are binned by the swapped pairs' quantiles. The top bin is open, and holds most own pairs.
_BINS = 20
# The grid of p, b and m in `class_threshold`, each as a column.
_OUTSIDERS, _SLOPES, _LOW_SHARES = (
    axis.reshape(-1, 1)
    for axis in np.meshgrid(
        np.linspace(0, 0.5, 11), np.geomspace(0.4, 1.6, 7), np.geomspace(0.01, 0.95, 30)
    )
)
# The prior: outsiders are few, and the slope is within about 20% of 1.
_LOG_PRIOR = (4 * np.log(1 - _OUTSIDERS) - (np.log(_SLOPES) / 0.2) ** 2 / 2).ravel()
# The share of the allowed false alarms that the threshold aims at. The rest is a safety margin.
_TARGET_SHARE = 0.75
# In a small class, this many pseudo-swaps at the threshold are added to the real ones.
_PRIOR_SWAPS = 12
# A higher ratio favours the student, so the hand-in joins no ghostwriter's group.
_DOUBTFUL = math.log10(2)
# In log10: the least mean evidence between a group's members, and the cost of one more member.
_MIN_LINK, _MEMBER_COST = 0.5, 1.0
# In log10: the evidence that one pair of strangers' hand-ins in ten usually passes.
_USUAL_TOP_LINK = 0.3
# The prior odds of some group of one size, shared among all the possible groups of that size.
_GROUP_ODDS = 2
_MIN_CLASS = 20  # A smaller class counts as this large in that prior.
_MAX_SUSPECTS = 16


class Ratios(NamedTuple):
    """A section's log10 ratios, with NaN where a pair was not scored.

    A *score* is the ratio before the model bounds it, which still orders the strongest pairs.
    """

    own: Floats
    """Each hand-in against its student's earlier work."""
    own_scores: Floats
    is_original: Flags
    """False for a copy, which is left out when the threshold is fitted."""
    swapped: Floats
    """Original hand-ins against a sample of the classmates' earlier work, in no order."""
    swapped_scores: Floats
    classmate_scores: Floats
    """Of each hand-in (row) and a classmate's earlier work (column)."""
    hand_in_scores: Floats
    """Of two students' hand-ins."""
    students: int
    """The number of students with earlier work."""


class Threshold(NamedTuple):
    """The log10 ratio under which a class's hand-ins are flagged."""

    flag_below: float
    honest_flagged: float = 0.0
    """How many of the flagged are expected to be honest."""
    outsiders: float = 0.0
    """The estimated share of hand-ins by someone else."""


def is_weak(own: Floats, swapped: Floats) -> bool:
    """Whether a quarter of the swapped pairs score as well as the usual own pair."""
    return bool(np.median(own) <= np.quantile(swapped, 0.75))


def class_threshold(own: Floats, swapped: Floats, false_alarms: float) -> Threshold:
    """The log10 ratio below which ``false_alarms`` of a class's honest hand-ins are expected.

    The swapped pairs give g, the density of outsiders' ratios on this task. A likelihood ratio is
    the honest density over g, so the honest density is

        h(x) = c g(x) 10^(b x)

    with c = b = 1 if the ratios are calibrated. A new task shifts all the ratios, so c is left
    free: it is set by m, the share of honest hand-ins below the top bin. The own pairs are the
    mixture (1 - p) h + p g, where p is the share of outsiders. The threshold is a quantile of h,
    averaged over the posterior of p, b and m. It is not a quota: the more outsiders a class has,
    the more is flagged.

    ``own`` and ``swapped`` are as in `Ratios`, without NaN. The threshold is never above 0, so a
    text that favours its student is not flagged.
    """
    own = np.sort(own)
    if is_weak(own, swapped):
        # Honest and other texts cannot be told apart, so all are taken to be honest.
        flag_below = min(float(own[int(false_alarms * len(own))]), 0.0)
        return Threshold(flag_below, float(np.count_nonzero(own < flag_below)))

    quantiles = np.quantile(swapped, np.arange(2 * _BINS - 1) / (2 * _BINS))
    edges, middles = quantiles[::2], quantiles[1::2]
    tilted = 10 ** (_SLOPES * middles)
    honest = np.hstack([_LOW_SHARES * tilted / tilted.sum(axis=1, keepdims=True), 1 - _LOW_SHARES])
    mixture = (1 - _OUTSIDERS) * honest + _OUTSIDERS / _BINS
    bins = edges[1:].searchsorted(own)
    posterior = softmax(_LOG_PRIOR + np.log(mixture) @ np.bincount(bins, minlength=_BINS), 0)

    # Within the top bin, the own pairs themselves show how honest ratios are spread.
    shares, highest = np.append(0, (posterior @ honest)[:-1].cumsum()), own[bins == _BINS - 1]
    shares = np.append(shares, np.linspace(shares[-1], 1, len(highest) + 2)[1:-1])
    flag_below = min(
        float(np.interp(_TARGET_SHARE * false_alarms, shares, [*edges, *highest])), 0.0
    )
    is_honest = 1 - posterior @ (_OUTSIDERS / _BINS / mixture)
    honest_flagged = float(is_honest[bins[own < flag_below]].sum())
    return Threshold(flag_below, honest_flagged, float(posterior @ _OUTSIDERS[:, 0]))


def small_class_threshold(swapped: Floats, false_alarms: float) -> Threshold:
    """The threshold for a class that has too few hand-ins to fit `class_threshold` on.

    It takes the ratios to be calibrated. The share of honest texts with LR < t is then the mean
    over outsiders of LR where LR < t, and of 0 elsewhere. With no swapped pairs, t is
    ``false_alarms``, which is Markov's bound.
    """
    candidates = np.geomspace(false_alarms, 1, 100)
    ratios = 10 ** swapped[:, None]
    total = (ratios * (ratios < candidates)).sum(axis=0) + _PRIOR_SWAPS * candidates
    allowed = candidates[total <= false_alarms * (len(swapped) + _PRIOR_SWAPS)]
    return Threshold(math.log10(allowed.max(initial=false_alarms)))


def z_scores(ratios: Ratios) -> Floats:
    """Each own pair's score, in standard deviations above the swapped pairs' mean."""
    swapped = ratios.swapped_scores
    if not len(swapped) or not swapped.std():
        return np.zeros(len(ratios.own))
    return (ratios.own_scores - swapped.mean()) / swapped.std()


def closest_classmates(ratios: Ratios) -> Positions:
    """Returns the classmate's column that each doubtful hand-in clearly matches, or -1.

    The best of many strangers looks alike by chance. So the LR must be twenty times the number of
    classmates (a Bonferroni correction), or beat nearly all the best classmates' scores of the
    hand-ins that do favour their students.
    """
    classmate_scores = np.nan_to_num(ratios.classmate_scores, nan=-np.inf)
    best, favours_student = classmate_scores.max(axis=1), ratios.own > 0
    threshold = math.log10(max(ratios.students - 1, 1) / _FALSE_MATCH_RATE)
    by_chance = best[favours_student & ratios.is_original]
    if len(by_chance) + 1 >= 1 / _FALSE_MATCH_RATE:
        threshold = min(
            threshold, max(float(np.quantile(by_chance, _CHANCE_QUANTILE, method="higher")), 1)
        )
    return np.where((best > threshold) & ~favours_student, classmate_scores.argmax(axis=1), -1)


def ghostwriter_groups(ratios: Ratios, is_unexplained: Flags) -> list[Positions]:
    """Finds groups of hand-ins that one outside writer explains better than their students do.

    The log10 evidence for a group of k is (k - 1) times the mean between its members, less their
    own ratios. It must outweigh the number of ways to pick k hand-ins from the class. Only those
    that ``is_unexplained`` marks can be members.
    """
    rows = np.flatnonzero(~np.isnan(ratios.hand_in_scores).all(axis=1))
    own, hand_in_scores = np.nan_to_num(ratios.own[rows]), ratios.hand_in_scores[np.ix_(rows, rows)]
    others, by_doubt = np.flatnonzero(own >= _DOUBTFUL), own.argsort(kind="stable")
    doubtful = by_doubt[((own < _DOUBTFUL) & is_unexplained[rows])[by_doubt]].tolist()
    if len(doubtful) < 2 or not len(others) or not len(ratios.swapped):
        return []
    # A task can make all its hand-ins alike, and all unlike earlier work. Neither is evidence.
    top_link = float(np.nanquantile(hand_in_scores[others], 0.9))
    links = np.nan_to_num(hand_in_scores - max(top_link - _USUAL_TOP_LINK, 0))
    own -= min(float(np.nanmedian(ratios.own) + np.median(ratios.swapped)) / 2, 0)
    # A member may also be by an outsider of its own, the more so the more hand-ins are in doubt.
    own = np.log10(10**own + np.mean(ratios.own < 0) / 2)

    groups = []
    while len(suspects := doubtful[:_MAX_SUSPECTS]) > 1:
        between = links[np.ix_(suspects, suspects)]
        odds, places = _best_group(between, own[suspects], len(ratios.own))
        if odds <= 0:
            break
        members = [suspects[place] for place in places]
        # A further member is nearly as like them as they are like each other, and beyond chance.
        to_group = links[:, members].mean(axis=1)
        within = np.mean([links[pair] for pair in combinations(members, 2)])
        least = max(within - _MEMBER_COST, to_group[others].max(), _MEMBER_COST)
        members += [row for row in doubtful if row not in members and to_group[row] > least]
        groups.append(np.sort(rows[members]))
        doubtful = [row for row in doubtful if row not in members]
    return groups


def _best_group(links: Floats, own: Floats, hand_ins: int) -> tuple[float, Positions]:
    """The log10 odds of the likeliest group of two or three, and its members."""
    found = []
    for size in range(2, min(len(own), 3) + 1):
        groups = np.array(list(combinations(range(len(own)), size)))
        pairs = combinations(groups.T, 2)
        link = np.mean([links[first, second] for first, second in pairs], axis=0)
        prior = math.log10(_GROUP_ODDS / math.comb(max(hand_ins, _MIN_CLASS), size))
        odds = prior + (size - 1) * link - own[groups].sum(axis=1)
        odds[link < _MIN_LINK] = -np.inf
        found.append((float(odds.max()), groups[odds.argmax()]))
    return max(found, key=lambda each: each[0])
