"""Fits one `Scale` to weighted, labelled signals, by the loss that Cllr measures."""

from collections.abc import Sequence
from typing import NamedTuple

import autograd.numpy as anp
import numpy as np
from autograd import value_and_grad
from autograd.misc import flatten
from scipy.optimize import minimize

from samehand.stylometry.methods.hand.scales import MOST_CHANCE, Scale
from samehand.stylometry.methods.hand.signals import Signals

_RANGE = 0.002, 0.998
_SURE, _SURE_STIFFNESS = ("length", "lost", "form", "story", "peers.story"), 0.15


class Design(NamedTuple):
    """Chosen by cross-validation over folds of authors, and over whole sources."""

    hidden: int = 8
    ridge: float = 2e-3
    anchor: float = 0.05
    """Draws each neutral point to the middle of its score, so that the parts mean something."""
    steps: int = 100


def fit_scale(
    cases: Sequence[Signals], same: np.ndarray, weights: np.ndarray, design: Design
) -> Scale:
    """``weights`` give both answers the same total, so that the odds are a likelihood ratio."""
    weights = weights / weights.sum()
    score_names = sorted({name for case in cases for name in case.scores})
    names = sorted({name for case in cases for name in case.conditions})
    scores = np.array([[case.scores.get(name, np.nan) for name in score_names] for case in cases])
    given = np.array([[case.conditions.get(name, np.nan) for name in names] for case in cases])

    lowest, highest = np.nanquantile(given, _RANGE, axis=0)
    standard, usual, spread = _standardised(np.clip(given, lowest, highest), weights)
    standard_scores, middle, score_spread = _standardised(scores, weights)
    present = (~np.isnan(scores)).astype(np.float32)
    count, signs = len(score_names), np.where(same, 1, -1).astype(np.float32)
    weights = weights.astype(np.float32)

    # The other conditions can tell one source from another, and so learn its few hands by heart.
    stiffness = np.ones((len(names) + design.hidden, 1), np.float32)
    stiffness[[n for n, name in enumerate(names) if name.startswith(_SURE)]] = _SURE_STIFFNESS
    chance = np.random.default_rng(0)
    start, unflatten = flatten(
        [
            chance.normal(0, 0.1, (len(names), design.hidden)),
            np.zeros(design.hidden),
            chance.normal(0, 0.01, (len(names) + design.hidden, 2 * count + 2)),
            np.concatenate([np.full(count, -1.0), np.zeros(count), [-3.0, -3.0]]),
        ]
    )

    def loss(flat: np.ndarray) -> float:
        to_hidden, hidden_bias, to_outputs, output_bias = unflatten(flat)
        hidden = anp.tanh(anp.dot(standard, to_hidden) + hidden_bias)
        outputs = anp.dot(standard, to_outputs[: len(names)]) + output_bias
        outputs = outputs + anp.dot(hidden, to_outputs[len(names) :])
        leads = (standard_scores - outputs[:, count:-2]) * present
        x = anp.sum(_softplus(outputs[:, :count]) * leads, axis=1)
        a, b = (MOST_CHANCE / (1 + anp.exp(-outputs[:, at])) for at in (-2, -1))
        ln_lr = anp.logaddexp(anp.log(1 - a) + x, anp.log(a))
        ln_lr = ln_lr - anp.logaddexp(anp.log(1 - b), anp.log(b) + x)
        misses = _softplus(-signs * ln_lr) + design.anchor * anp.sum(leads**2, axis=1) / count
        ridge = anp.sum(stiffness[: len(names)] * to_hidden**2) + anp.sum(stiffness * to_outputs**2)
        return anp.dot(weights, misses) + design.ridge * ridge

    def in_single_precision(flat: np.ndarray) -> tuple[float, np.ndarray]:
        value, slope = value_and_grad(loss)(flat.astype(np.float32))
        return float(value), slope.astype(float)

    options = {"maxiter": design.steps}
    fitted = minimize(in_single_precision, start, jac=True, method="L-BFGS-B", options=options)
    network = unflatten(fitted.x)
    return Scale(score_names, names, usual, spread, lowest, highest, middle, score_spread, *network)


def _softplus(x: np.ndarray) -> np.ndarray:
    return anp.log1p(anp.exp(anp.minimum(x, 30)))


def _standardised(table: np.ndarray, weights: np.ndarray) -> tuple[np.ndarray, ...]:
    """The table in standard units with 0 for what is missing, then its means and its spreads."""
    masked = np.ma.masked_invalid(table)
    means = np.ma.average(masked, axis=0, weights=weights).filled(0)
    spreads = np.sqrt(np.ma.average((masked - means) ** 2, axis=0, weights=weights)).filled(1)
    # A rare flag would otherwise count for many standard deviations.
    is_flag = (np.nanmin(table, axis=0) == 0) & (np.nanmax(table, axis=0) == 1)
    spreads = np.where(is_flag, 0.5, np.maximum(spreads, 1e-3))
    return ((masked - means) / spreads).filled(0).astype(np.float32), means, spreads
