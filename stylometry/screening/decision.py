"""Decides from a class's ratios what to flag, whom else a text fits, and which share a hand.

No ratio is changed here. The constants were chosen with ``benchmarks/screening.py --training``.
"""

import math
from statistics import NormalDist
from typing import NamedTuple

import numpy as np
from numpy.typing import NDArray
from scipy.cluster.hierarchy import fcluster, linkage

Floats, Indices, Flags = NDArray[np.float64], NDArray[np.intp], NDArray[np.bool_]

FEWEST_HAND_INS = 8
"""With fewer to compare, a class cannot show how strangers' texts score."""
_CHANCE = 0.05
"""How often a text may name a classmate, or a class show a group, where there is none."""
_OUTSIDERS, _SLOPES = np.meshgrid(np.linspace(0, 0.5, 26), np.linspace(0.5, 1.75, 6))
# So many honest texts score as strangers' do.
_ATYPICAL = 0.025
# Of the false alarms allowed. The rest covers the error in the estimated share of outsiders.
_SPENT = 0.7
# A higher ratio speaks for the student, and no outside hand is sought.
_DOUBTFUL = math.log10(2)
# In standard deviations: how alike a group's members must be, and the most that one pair counts.
_LEAST_LINK, _MOST_LINK = 2.0, 6.0
_DRAWS = 200


class Ratios(NamedTuple):
    """A section's log10 ratios, with NaN where a pair was not scored.

    *Evidence* is the ratio before the model bounds it, which still orders the strongest pairs.
    """

    own: Floats
    """Each hand-in against its student's earlier work."""
    own_evidence: Floats
    is_original: Flags
    """False for a copy, which shows nothing of how a class scores."""
    swapped: Floats
    """Original hand-ins against a sample of the classmates' earlier work, in no order."""
    swapped_evidence: Floats
    rivals: Floats
    """The evidence for each hand-in (row) and a classmate's earlier work (column)."""
    among: Floats
    """The evidence for two students' hand-ins."""
    students: int
    """How many have earlier work."""


class Threshold(NamedTuple):
    """Where a class's flags end."""

    flag_below: float
    honest_flagged: float = 0.0
    """How many of the flagged are expected to be honest."""
    outsiders: float = 0.0
    """The estimated share of hand-ins by someone else."""


def is_weak(own: Floats, swapped: Floats) -> bool:
    """Whether a quarter of the swapped pairs score as well as the usual own pair."""
    return bool(np.median(own) <= np.quantile(swapped, 0.75))


def threshold_for(own: Floats, swapped: Floats, false_alarms: float) -> Threshold:
    """The highest log10 ratio below which ``false_alarms`` of the honest hand-ins are expected.

    Swapped pairs show how strangers' texts score. Own pairs are a mixture, with a density of

        p + (1 - p) (e + (1 - e) LR^b / mean(LR^b))

    times the swapped pairs', where p is the share of outsiders and e that of atypical honest texts.
    Averaging over p and b gives each hand-in a chance of being honest, and the lowest ratios are
    flagged until those chances add up to the allowance. Where p is 0 that is a share of the class.

    Parameters
    ----------
    own, swapped
        As in `Ratios`, without NaN. With no swapped pairs, a ratio under ``false_alarms`` is
        flagged, since calibrated ratios are that low for no greater share of honest texts.
    false_alarms
        The share of honest hand-ins that may be flagged.

    Returns
    -------
    Threshold
        Never above 0: a text that favours its student is not flagged.
    """
    if not len(swapped):
        return Threshold(math.log10(false_alarms))
    # The highest ratios are left out: a few extreme swapped pairs would sway the mean.
    top = np.quantile(own, 0.6)
    low, strangers = np.sort(own[own <= top]), swapped[swapped <= top]
    chances, outsiders = np.ones(len(low)), 0.0
    if not is_weak(own, swapped):
        shares, slopes = _OUTSIDERS.reshape(-1, 1), _SLOPES.reshape(-1, 1)
        typical = 10 ** (slopes * low) / (10 ** (slopes * strangers)).mean(axis=1, keepdims=True)
        unlike = shares + (1 - shares) * _ATYPICAL
        unlike_low = np.minimum(unlike * len(strangers) / len(swapped) * len(own) / len(low), 0.99)
        density = unlike_low + (1 - unlike_low) * typical
        likelihood = np.log(density).sum(axis=1)
        posterior = np.exp(likelihood - likelihood.max())
        posterior /= posterior.sum()
        chances -= posterior @ (unlike_low * shares / unlike / density)
        outsiders = float(posterior @ shares[:, 0])

    allowed = _SPENT * false_alarms * len(own) * (1 - outsiders)
    is_spared = (chances.cumsum() > allowed) | (low >= 0)
    flag_below = min(float(low[is_spared].min(initial=top)), 0.0)
    return Threshold(flag_below, float(chances[low < flag_below].sum()), outsiders)


def fits_of(ratios: Ratios) -> Floats:
    """Each own pair's evidence, in standard deviations above the swapped pairs' mean."""
    swapped = ratios.swapped_evidence
    if not len(swapped) or not swapped.std():
        return np.zeros(len(ratios.own))
    return (ratios.own_evidence - swapped.mean()) / swapped.std()


def closest_classmates(ratios: Ratios) -> Indices:
    """For each hand-in that does not favour its student, the column that it clearly fits; or -1.

    The best of many strangers looks alike by chance. So it must reach twenty times their number,
    or beat nearly all the best rivals of the hand-ins that do favour their students.
    """
    rivals = np.nan_to_num(ratios.rivals, nan=-np.inf)
    best, favours_student = rivals.max(axis=1), ratios.own > 0
    bar = math.log10(max(ratios.students - 1, 1) / _CHANCE)
    by_chance = best[favours_student & ratios.is_original]
    if len(by_chance) + 1 >= 1 / _CHANCE:
        bar = min(bar, max(float(np.quantile(by_chance, 0.98, method="higher")), 1))
    return np.where((best > bar) & ~favours_student, rivals.argmax(axis=1), -1)


def outside_hands(ratios: Ratios, is_unexplained: Flags) -> list[Indices]:
    """Groups of doubtful hand-ins that hold together better than any among as many of the others.

    Only those that ``is_unexplained`` marks can be members.
    """
    rows = np.flatnonzero(~np.isnan(ratios.among).all(axis=1))
    if len(rows) < FEWEST_HAND_INS:
        return []
    among, own = ratios.among[np.ix_(rows, rows)], np.nan_to_num(ratios.own[rows])
    # A plain text is like every other, which is no sign of one hand.
    usual = np.nanmedian(among, axis=1)
    links = among - usual - usual[:, None]
    low, middle, high = np.nanquantile(links, [0.16, 0.5, 0.84])
    links = np.nan_to_num(np.minimum(2 * (links - middle) / max(high - low, 1e-9), _MOST_LINK))

    others, by_doubt = np.flatnonzero(own >= _DOUBTFUL), own.argsort(kind="stable")
    suspects = by_doubt[((own < _DOUBTFUL) & is_unexplained[rows])[by_doubt]][: len(others)]
    if len(suspects) < 2:
        return []
    random = np.random.default_rng(0)
    draws = (random.choice(others, len(suspects), replace=False) for _ in range(_DRAWS))
    by_chance = [max((each for each, _ in _groups(links, draw)), default=0) for draw in draws]
    least = NormalDist().inv_cdf(1 - _CHANCE / math.comb(len(suspects), 2))
    bar = max(float(np.quantile(by_chance, 1 - _CHANCE / 2)), least)
    return [rows[members] for strength, members in _groups(links, suspects) if strength > bar]


def _groups(links: Floats, rows: Indices) -> list[tuple[float, Indices]]:
    """Clusters by average linkage, each with the sum of its links in standard deviations."""
    links = links[np.ix_(rows, rows)]
    tree = linkage(_MOST_LINK - links[np.triu_indices(len(rows), 1)], "average")
    labels = fcluster(tree, _MOST_LINK - _LEAST_LINK, "distance")
    clusters = (labels == label for label in np.flatnonzero(np.bincount(labels) > 1))
    return [
        (links[np.ix_(each, each)].sum() / 2 / math.comb(each.sum(), 2) ** 0.5, rows[each])
        for each in clusters
    ]
