"""Fits the scorer's networks on measured trials, by the cross-entropy that Cllr measures."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass
from functools import cached_property, partial
from typing import Any, NamedTuple

import numpy as np
from numpy.typing import NDArray

from samehand.stylometry.model.background import Floats
from samehand.stylometry.model.scorer import (
    ALTERED,
    DOUBTS,
    GATE,
    MET,
    MISMATCHED,
    ONE_STORY,
    REFERENCED,
    REGIMES,
    STANDARDISED,
    UNMET,
    Inputs,
    Scorer,
    Weights,
    expert,
    gate,
    given,
    log_ratio,
    read_by,
)
from samehand.stylometry.model.views import FAMILIES, VIEWS
from samehand.stylometry.training import conditions as co
from samehand.stylometry.training import trials
from samehand.stylometry.training import trials as tr

_BATCH, _RATE, _COHORT_NOISE, _GATE_SCORE_NOISE = 512, 0.01, 0.25, 0.3
_WARNED_WITHOUT_CAUSE = 0.02
_MISMATCHED = tr.GENRES, tr.UNRELATED, tr.REGISTERS
_OF_THE_KIND = [trials.RIGHT, trials.BATCH, trials.COLLECTION]
_OF_THE_KIND += [trials.FEW_AUTHORS, trials.SUSPECT_INSIDE]
# How often a variant is drawn, if not once.
_IMPORTANCE = {tr.PLAIN: 3.5, tr.RECODED: 3.0, tr.ONE_WORK: 2.0, tr.DAMAGE: 2.0}
_IMPORTANCE |= {tr.GENRES: 4.0, tr.UNRELATED: 3.0, tr.FORM: 1.5, tr.SAME_NEWS: 4.0}
# How often the gate meets a regime, beside its share of the trials.
_PRIOR = np.array([2 if regime in (MET, ALTERED) else 1 for regime in REGIMES])
_TWO_KINDS_IN_A_BATCH, _MISLEADING_REFERENCE = 2.5, 2.0


class Recipe(NamedTuple):
    """How one part of the scorer is fitted."""

    hidden: int
    mixtures: int
    steps: int
    decay: float
    mixing_decay: float
    noise: float
    """Added to the conditions. There are few sources, and without it a network tells them apart
    and learns each one's neutral point, which is of no use for a kind that it has not met."""
    other_regimes: float
    """How much the pairs of the other regimes count."""
    scale: float = 1.0
    """Multiplies the fitted log ratio. Noise and decay leave the large experts too timid, and a
    new source bears out less of what the small ones learn."""
    networks: int = 3


RECIPES = {
    MET: Recipe(32, 3, 2200, 2e-4, 4e-3, noise=0.75, other_regimes=0.05, scale=1.15),
    UNMET: Recipe(16, 2, 1500, 2e-4, 6e-3, noise=1.2, other_regimes=0.02),
    REFERENCED: Recipe(24, 2, 1500, 2e-4, 6e-3, noise=1.2, other_regimes=0.01, scale=1.15),
    MISMATCHED: Recipe(8, 1, 700, 1e-3, 1e-2, noise=1.0, other_regimes=0.015, scale=0.8),
    ONE_STORY: Recipe(8, 1, 700, 1e-3, 2e-2, noise=1.0, other_regimes=0.002, scale=0.6),
    ALTERED: Recipe(24, 2, 1500, 2e-4, 3e-3, noise=0.7, other_regimes=0.01, scale=0.95),
    GATE: Recipe(48, 0, 3000, 1e-4, 1e-3, noise=0.7, other_regimes=1),
}
"""As chosen by cross-validation over the fitted authors, with sources left out in turn."""


@dataclass(frozen=True, eq=False)
class Examples:
    """Measured trials, end to end."""

    observed: Sequence[co.Observed]

    @cached_property
    def inputs(self) -> Inputs:
        """The scorer's inputs."""
        return Inputs(*map(np.concatenate, zip(*(o.inputs for o in self.observed), strict=True)))

    @cached_property
    def same(self) -> NDArray[np.bool_]:
        """The answers."""
        return np.concatenate([each.same for each in self.observed])

    @cached_property
    def balance(self) -> Floats:
        """Weights under which both answers count alike in each set, and small sets count more."""
        sets = (each.same for each in self.observed)
        parts = [np.where(s, 1, s.sum() / (~s).sum()) / np.sqrt(s.sum()) for s in sets]
        return np.concatenate(parts)

    def among(self, field: str, *values: object) -> NDArray[np.bool_]:
        """The pairs whose `Observed` has one of the values in this field."""
        found = [getattr(each, field) in values for each in self.observed]
        return np.repeat(found, [len(each.same) for each in self.observed])

    @cached_property
    def regimes(self) -> NDArray[np.intp]:
        """Each pair's place in `REGIMES`, with its reference and without, shaped (2, pair)."""
        regimes = {
            MISMATCHED: self.among("variant", *_MISMATCHED),
            ALTERED: self.among("variant", tr.FORM, tr.DAMAGE, tr.HEAVY_DAMAGE),
            ONE_STORY: self.among("variant", tr.RETOLD, tr.SAME_NEWS),
            MET: self.among("condition", co.MET),
        }
        alone = np.select([*regimes.values()], [*map(REGIMES.index, regimes)], REGIMES.index(UNMET))
        helps = (self.inputs.has_cohort > 0) & self.among("reference", *_OF_THE_KIND)
        helps &= alone == REGIMES.index(UNMET)
        return np.array([np.where(helps, REGIMES.index(REFERENCED), alone), alone])

    @cached_property
    def doubts(self) -> tuple[NDArray[np.bool_], NDArray[np.bool_]]:
        """Shaped (pair, doubt): where each of `DOUBTS` is due, and where it surely is not."""
        plain, sound = (
            self.among("variant", tr.PLAIN),
            self.among("reference", trials.RIGHT, trials.BATCH),
        )
        due_and_not = {
            "kinds": (self.among("variant", tr.GENRES, tr.UNRELATED), plain),
            "subject": (self.among("variant", tr.RETOLD, tr.SAME_NEWS), plain),
            "familiarity": (
                self.among("condition", co.KIND_OUT, co.NARROW),
                self.among("condition", co.MET) & plain,
            ),
            "reference": (self.among("reference", trials.WRONG), sound & plain),
            "reference_authors": (self.among("reference", trials.ONE_AUTHOR), sound),
        }
        due, undue = np.array([due_and_not[name] for name in DOUBTS]).transpose(1, 2, 0)
        return due, undue


def _usual(inputs: Inputs) -> dict[str, Floats]:
    whole, with_cohort = inputs.families.all(axis=1), inputs.has_cohort > 0
    usual = {}
    for name in STANDARDISED:
        values = getattr(inputs, name)
        values = values[with_cohort if "cohort" in name else whole | ("facts" in name)]
        mean = values.mean(axis=0, dtype=np.float64) * (name != "cohort_scores")
        usual[f"usual/{name}"] = np.array([mean, values.std(axis=0, dtype=np.float64) + 1e-3], "f4")
    return usual


def _first_weights(inputs: Inputs, recipe: Recipe, chance: np.random.Generator) -> dict[str, Any]:
    def drawn(spread: float, *shape: int) -> Floats:
        return chance.normal(0, spread, (recipe.networks, *shape))

    conditions, mixtures = given(inputs).shape[1], len(FAMILIES) * recipe.mixtures
    scores = inputs.scores.shape[2] + inputs.own_scores.shape[2]
    if mixtures:
        count = mixtures + 2 * len(FAMILIES) + 2
        mixing = 0.02, len(VIEWS), scores + inputs.cohort_view_scores.shape[2], recipe.mixtures
    else:
        count, mixing = len(REGIMES) + len(DOUBTS), (0.008, len(VIEWS), scores, recipe.hidden)
    return {
        "hidden": drawn(0.5 / conditions**0.5, conditions, recipe.hidden),
        "hidden_bias": drawn(0.1, 1, recipe.hidden),
        "outputs": drawn(0.05, recipe.hidden, count),
        "outputs_bias": drawn(0, 1, count),
        "mixing": drawn(*mixing),
        "cohort_mixing": drawn(0.02, inputs.cohort_scores.shape[1], mixtures),
        "direct": drawn(0, conditions, len(FAMILIES)),
    }


def _expert_loss(weights: Weights, inputs: Inputs, same: Any, xp: Any, scale: float) -> Any:
    evidence, chances = expert(weights, inputs, xp)
    return xp.logaddexp(
        0, (1 - 2 * same) * log_ratio(evidence.sum(axis=2), chances, xp) / scale
    ).mean()


def _gate_loss(weights: Weights, inputs: Inputs, labels: Any, xp: Any) -> Any:
    """``labels`` has a flag for each regime, then for each doubt a sign and a weight in one."""
    regimes, doubts = xp.split(gate(weights, inputs, xp), [len(REGIMES)], axis=2)
    regime, doubted = xp.split(labels, [len(REGIMES)], axis=1)
    doubted *= (np.arange(len(DOUBTS)) < DOUBTS.index("reference")) | (
        inputs.has_cohort[:, None] > 0
    )
    of_regimes = xp.log(xp.exp(regimes).sum(axis=2)) - (regimes * regime).sum(axis=2)
    of_doubts = xp.logaddexp(0, -xp.sign(doubted) * doubts) * xp.abs(doubted)
    return of_regimes.mean() + of_doubts.mean()


def _fitted(
    part: str, inputs: Inputs, labels: Any, shares: Floats, recipe: Recipe, seed: int
) -> Weights:
    """Adam on batches that are drawn by ``shares``.

    That and ``labels`` have a first axis for the pairs with their reference and without it.
    """
    import jax
    import jax.numpy as jnp
    import optax

    def penalised(weights: Weights, batch: Inputs, labels: Any) -> Any:
        sizes = {name: (each**2).sum() / recipe.networks for name, each in weights.items()}
        penalty = recipe.decay * (sizes["hidden"] + sizes["outputs"] + 3 * sizes["direct"])
        loss = _gate_loss if part == GATE else partial(_expert_loss, scale=recipe.scale)
        penalty += recipe.mixing_decay * sizes["mixing"]
        return loss(weights, read_by(part, batch), labels, jnp) + penalty

    adam = optax.adam(optax.cosine_decay_schedule(_RATE, recipe.steps))

    @jax.jit
    def step(weights: Any, state: Any, batch: Inputs, labels: Any) -> Any:
        updates, state = adam.update(jax.grad(penalised)(weights, batch, labels), state)
        return optax.apply_updates(weights, updates), state

    chance = np.random.default_rng(seed)
    weights = _first_weights(Inputs(*(each[:1] for each in inputs)), recipe, chance)
    state = adam.init(weights)
    drawn = chance.choice(shares.size, (recipe.steps, _BATCH), p=shares.ravel() / shares.sum())
    for is_alone, rows in zip(*np.unravel_index(drawn, shares.shape), strict=True):
        batch = Inputs(*(each[rows] for each in inputs))
        batch.has_cohort[is_alone == 1] = 0
        for values in (batch.conditions, batch.own_conditions, batch.cohort_conditions):
            noise = _COHORT_NOISE if values is batch.cohort_conditions else recipe.noise
            values += noise * chance.standard_normal(values.shape, np.float32)
        for values in (batch.scores, batch.own_scores) if part == GATE else ():
            values += _GATE_SCORE_NOISE * chance.standard_normal(values.shape, np.float32)
        weights, state = step(weights, state, batch, labels[is_alone, rows])
    return {name: np.asarray(each) for name, each in weights.items()}


def fit_scorer(
    examples: Examples,
    seed: int,
    wanted: NDArray[np.bool_] | bool = True,
    recipes: Mapping[str, Recipe] = RECIPES,
) -> Scorer:
    """Fits the gate and the experts on the ``wanted`` pairs. It needs JAX and Optax."""
    arrays: dict[str, Any] = _usual(examples.inputs)
    inputs = Scorer(arrays).standardised(examples.inputs)
    shares = examples.balance * wanted
    for variant, importance in _IMPORTANCE.items():
        shares[examples.among("variant", variant)] *= importance
    shares[examples.among("variant", tr.UNRELATED) & examples.among("reference", trials.BATCH)] *= (
        _TWO_KINDS_IN_A_BATCH
    )
    misleading = examples.among("reference", trials.WRONG, trials.ONE_AUTHOR)
    shares[misleading] *= _MISLEADING_REFERENCE
    due, undue = examples.doubts
    for part, recipe in recipes.items():
        if part == GATE:
            labels = np.dstack([np.eye(len(REGIMES))[examples.regimes], [3.0 * due - undue] * 2])
            weights = _fitted(part, inputs, labels, shares * _PRIOR[examples.regimes], recipe, seed)
        else:
            own = np.where(examples.regimes == REGIMES.index(part), 1, recipe.other_regimes)
            labels = np.array([examples.same] * 2, float)
            weights = _fitted(part, inputs, labels, shares * own, recipe, seed)
        arrays |= {f"{part}/{name}": each for name, each in weights.items()}

    some = np.random.default_rng(seed).permutation(len(shares))[:30_000]
    unwarned = Scorer(arrays | {"doubts/above": np.zeros(len(DOUBTS))})
    doubts = unwarned.score(Inputs(*(each[some] for each in examples.inputs))).doubts
    without_cause = np.ma.masked_array(doubts, ~undue[some]).filled(np.nan)
    above = np.nanquantile(without_cause, 1 - _WARNED_WITHOUT_CAUSE, axis=0)
    return Scorer(arrays | {"doubts/above": above.astype(np.float32)})
