"""Cohort-normalised similarity: is Q closer to K than either is to other people's texts?"""

import math
from collections.abc import Sequence

import numpy as np
from numpy.typing import NDArray

from samehand.stylometry.core.cases import Case, Figures, Parts
from samehand.stylometry.methods.misfit import correlations_of, misfit_figures
from samehand.stylometry.reference.cohort import Cohort

Floats = NDArray[np.float64]
_TINY = 1e-9
_LOW_SHARE, _LOW_DEVIATIONS = 0.05, 1.645
# Keeps z finite among reference texts that are all alike.
_LEAST_SPREAD = 0.002
_STEEPEST_Z, _EVEN_Z = 2.0, 1.3
# Beyond this the known texts are drafts or parts of one work, which says no more of their author.
_MOST_CONSISTENT = 8.0


def measure(cases: Sequence[Case]) -> list[Figures]:
    """The cases share one cohort, so that one matrix product serves them all."""
    cohort = cases[0].cohort
    assert cohort
    parts = [case.parts(cohort.space) for case in cases]
    to_rows = cohort.space.products(np.vstack([each.vectors for each in parts]), cohort.rows)
    ends = np.cumsum([len(each.vectors) for each in parts])
    return [
        _measure(cohort, own, np.ascontiguousarray(products), case.own_passages)
        for case, own, products in zip(cases, parts, np.split(to_rows, ends, axis=1), strict=False)
    ]


def _measure(cohort: Cohort, parts: Parts, to_rows: Floats, own: NDArray[np.bool_]) -> Figures:
    """z-scores, plain and net of the ways in which one author's texts vary.

    ``to_rows`` is shaped (family, text, row of the cohort).
    """
    space, pairs, strangers = cohort.space, _pairs(parts.weights), cohort.strangers(own)
    between = space.products(parts.vectors, parts.vectors)
    stretch = space.family_means @ (parts.stretches / cohort.stretch).T @ pairs.T
    to_strangers = to_rows[:, :, : len(cohort)][:, :, strangers]
    usual, usual_net = cohort.usual_similarity
    plain = _standardised(between, to_strangers, pairs[:2], usual, stretch[:, :2])

    weights = to_rows @ cohort.precision
    if own.any():
        # The regression without the case's own rows, by the Schur complement.
        removed = np.flatnonzero(own)
        rows = cohort.precision[:, removed]
        weights -= weights[:, :, removed] @ np.linalg.inv(rows[:, :, removed]) @ rows
    residual = between - weights @ to_rows.transpose(0, 2, 1)
    to_strangers = (weights[:, :, : len(cohort)] @ cohort.peers)[:, :, strangers]
    net = _standardised(residual, to_strangers, pairs, usual_net, stretch)
    figures = _figures(list(space.vocabulary.family_columns), plain[:, 0], net)
    return figures | misfit_figures(correlations_of(residual[:, 1:, 1:]).mean(axis=0))


def _figures(families: list[str], plain: Floats, net: Floats) -> Figures:
    figures: Figures = {}
    for family, before, after in zip(families, plain.tolist(), net[:, 0].tolist(), strict=True):
        figures |= {f"{family}.z": after, f"{family}.plain_z": before}
        figures[family] = _evidence(after) - _evidence(_EVEN_Z)
    if "wording" in families:
        # Positive where a change of subject hid a likeness, negative where one subject made it.
        plain_z, z = (figures[f"wording.{name}"] for name in ("plain_z", "z"))
        figures["wording_subject"] = 3 * (math.asinh(z / 3) - math.asinh(plain_z / 3))
    # The more the known texts agree, the more a text by their author should agree with them.
    among_known = float(net[:, 1:].mean()) if net.shape[1] > 1 else _STEEPEST_Z
    figures["consistency"] = _evidence(min(among_known, _MOST_CONSISTENT))
    return figures


def subject_lead(figures: Figures) -> float:
    """How far the wording's z-score runs ahead of those of the families that mask it."""
    masked = [z for name, z in figures.items() if name.endswith(".z") and name != "wording.z"]
    return figures.get("wording.plain_z", -math.inf) - sum(masked) / len(masked) if masked else 0


def _evidence(z: float) -> float:
    """Steepest where the two answers' scores overlap; far from there z has heavy tails."""
    return 2 * math.asinh((z - _STEEPEST_Z) / 2)


def _pairs(weights: Floats) -> Floats:
    """Mixtures of Q and the known parts, two by two: Q and K, then each part and the others."""
    count = len(weights)
    rows = np.zeros((2 + 2 * (count if count > 2 else count - 1), count + 1))
    rows[0, 0] = 1
    rows[1::2, 1:] = weights
    for part in range(1, len(rows) // 2):
        rows[2 * part, part], rows[2 * part + 1, part] = 1, 0
    return rows / rows.sum(axis=1, keepdims=True)


def _standardised(
    between: Floats, to_others: Floats, pairs: Floats, usual: Floats, stretch: Floats
) -> Floats:
    """Each pair's similarity, in deviations from what two strangers would have."""
    mixed = pairs @ between @ pairs.T
    lengths = np.sqrt(np.maximum(mixed.diagonal(axis1=1, axis2=2), _TINY))
    # Medians and the lower half only: the upper may hold more texts by the same author.
    ranked = np.sort(pairs @ to_others, axis=2)
    last = ranked.shape[2] - 1
    middle, low = ranked[:, :, last // 2], ranked[:, :, round(last * _LOW_SHARE)]
    sides = (middle - low) / _LOW_DEVIATIONS * lengths
    spread = np.maximum(np.sqrt(sides[:, 0::2] * sides[:, 1::2]), _LEAST_SPREAD)
    # The reference's mean is not the population's, and all texts share that error. It looms
    # larger in a long text, whose deviations were stretched more.
    pulls = middle / stretch
    chance = (
        (pulls[:, 0::2] + pulls[:, 1::2] - usual[:, None]) * stretch[:, 0::2] * stretch[:, 1::2]
    )
    return (mixed.diagonal(1, axis1=1, axis2=2)[:, 0::2] - chance) / spread
