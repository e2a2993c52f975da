"""Finds a classmate who fits a hand-in better, and hand-ins that seem to share an outside hand.

Among hundreds of strangers the likest looks alike by chance. So a likeness must also beat the best
that chance gives in this class.
"""

from statistics import NormalDist

import numpy as np

from samehand.stylometry.screening.fits import Flags, Indices
from samehand.stylometry.screening.likeness import Floats

_CHANCE = 0.05
"""How often a classmate or a group may be named where there is none."""
_DRAWS, _MOST_SUSPECTS, _SEEDS = 100, 80, 10
_LEAST_FIT = 2.0
# Two copies of one text must not pull a whole group together, or raise the bar for all others.
_MOST_FIT = 6.0


def closest_students(fits: Floats, is_own: Flags, fits_own: Flags) -> Indices:
    """For each hand-in, the column that fits it clearly better than its own student; or -1.

    ``fits_own`` marks the hand-ins that are taken to be their students' own.
    """
    rivals = np.where(is_own, -np.inf, fits)
    best, own = rivals.max(axis=1), np.where(is_own, fits, -np.inf).max(axis=1)
    bar = NormalDist().inv_cdf(1 - _CHANCE / fits.shape[1])
    if fits_own.any():
        bar = max(bar, float(np.quantile(best[fits_own], 1 - _CHANCE)))
    return np.where(best > np.maximum(own, bar), rivals.argmax(axis=1), -1)


def outside_hands(among: Floats, suspects: Indices, others: Indices, seed: int) -> list[Indices]:
    """Groups of ``suspects`` that hold together better than any among as many of ``others``.

    ``among`` has the fits between hand-ins, and the most doubtful suspects come first.
    """
    among = np.minimum(among, _MOST_FIT)
    suspects = suspects[: min(len(others), _MOST_SUSPECTS)]
    if len(suspects) < 2:
        return []
    random = np.random.default_rng(seed)
    draws = (random.choice(others, len(suspects), replace=False) for _ in range(_DRAWS))
    by_chance = [_tightest(among[np.ix_(draw, draw)])[0] for draw in draws]
    pairs = len(suspects) * (len(suspects) - 1) / 2
    bar = max(np.quantile(by_chance, 1 - _CHANCE), NormalDist().inv_cdf(1 - _CHANCE / pairs))
    groups = []
    while len(suspects) > 1:
        strength, members = _tightest(among[np.ix_(suspects, suspects)])
        if strength <= bar:
            break
        groups.append(np.sort(suspects[members]))
        suspects = np.delete(suspects, members)
    return groups


def _tightest(fits: Floats) -> tuple[float, list[int]]:
    """The group whose fits add up to the most standard deviations, grown from the best pairs."""
    fits = np.where(np.eye(len(fits), dtype=bool), -np.inf, fits)
    seeds = np.argsort(-fits.max(axis=1), kind="stable")[:_SEEDS]
    return max(_grown(fits, int(seed)) for seed in seeds)


def _grown(fits: Floats, first: int) -> tuple[float, list[int]]:
    members, total, strength = [first], 0.0, -np.inf
    links = fits[first].copy()
    while len(members) < len(fits):
        best = int(links.argmax())
        larger = (total + links[best]) / np.sqrt(len(members) * (len(members) + 1) / 2)
        # A strong group gains from any newcomer, who must therefore be like its members too.
        if len(members) > 1 and (larger <= strength or links[best] < _LEAST_FIT * len(members)):
            break
        members.append(best)
        total, strength, links = total + links[best], larger, links + fits[best]
    return float(strength), members
