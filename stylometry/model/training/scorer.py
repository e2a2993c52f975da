"""Fits the scorer's networks on measured trials, by the cross-entropy that Cllr measures."""

from collections.abc import Sequence
from dataclasses import dataclass
from functools import cached_property
from typing import Any, NamedTuple

import numpy as np
from numpy.typing import NDArray

from samehand.stylometry.model.background import Floats
from samehand.stylometry.model.compare import Measures
from samehand.stylometry.model.inputs import Inputs, inputs_of
from samehand.stylometry.model.scorer import DOUBTS, STANDARDISED, Scorer, log_ratio, network
from samehand.stylometry.model.training import conditions as co
from samehand.stylometry.model.training import trials as tr
from samehand.stylometry.model.views import FAMILIES

_BATCH, _RATE = 512, 0.01
_WARNED_WITHOUT_CAUSE = 0.02
# How often a variant is drawn, if not once.
_IMPORTANCE = {tr.PLAIN: 3.0, tr.RECODED: 2.0, tr.ONE_WORK: 2.0, tr.GENRES: 4.0, tr.DAMAGE: 2.0}


class Recipe(NamedTuple):
    """The settings, as chosen on the first fold of authors and on sources left out in turn."""

    networks: int = 4
    steps: int = 4000
    hidden: int = 48
    mixtures: int = 4
    decay: float = 3e-5
    mixing_decay: float = 3e-4
    noise: float = 0.1
    unmet_noise: float = 1.0
    """Added to the conditions where the background has not met the kind. There are few sources,
    and without it the network tells them apart and learns each one's neutral point."""
    met_importance: float = 2.0


@dataclass(frozen=True, eq=False)
class Examples:
    """Measured trials, end to end."""

    observed: Sequence[co.Observed]

    @cached_property
    def inputs(self) -> Inputs:
        """The scorer's inputs."""
        columns = zip(*(each.measures for each in self.observed), strict=True)
        inputs = inputs_of(Measures(*map(np.concatenate, columns)))
        return Inputs(*(each.astype(np.float32) for each in inputs))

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
    def doubts(self) -> tuple[NDArray[np.bool_], NDArray[np.bool_]]:
        """Shaped (pair, doubt): where each of `DOUBTS` is due, and where it surely is not."""
        plain, sound = self.among("variant", tr.PLAIN), self.among("reference", co.RIGHT, co.BATCH)
        due_and_not = {
            "kinds": (self.among("variant", tr.GENRES, tr.UNRELATED, tr.REGISTERS), plain),
            "subject": (self.among("variant", tr.ONE_STORY, tr.SAME_TOPIC) & ~self.same, plain),
            "familiarity": (
                self.among("condition", co.KIND_OUT, co.NARROW),
                self.among("condition", co.MET) & plain,
            ),
            "reference": (self.among("reference", co.WRONG), sound & plain),
            "reference_authors": (self.among("reference", co.ONE_AUTHOR), sound),
        }
        due, undue = np.array([due_and_not[name] for name in DOUBTS]).transpose(1, 2, 0)
        return due, undue


def _usual(inputs: Inputs) -> dict[str, Floats]:
    whole, with_cohort = inputs.families.all(axis=1), inputs.has_cohort > 0
    usual = {}
    for name in STANDARDISED:
        values = getattr(inputs, name)
        values = values[with_cohort if "cohort" in name else whole | (name == "facts")]
        mean = values.mean(axis=0, dtype=np.float64) * (name != "cohort_scores")
        usual[f"usual/{name}"] = np.array([mean, values.std(axis=0, dtype=np.float64) + 1e-3], "f4")
    return usual


def _first_weights(inputs: Inputs, recipe: Recipe, chance: np.random.Generator) -> dict[str, Any]:
    given = (
        sum(each.shape[1] for each in (inputs.facts, inputs.conditions, inputs.cohort_conditions))
        + 1
    )
    mixtures = len(FAMILIES) * recipe.mixtures
    outputs = mixtures + 2 * len(FAMILIES) + 2 + len(DOUBTS)
    return {
        "hidden": chance.normal(0, 0.5 / given**0.5, (given, recipe.hidden)),
        "hidden_bias": chance.normal(0, 0.1, recipe.hidden),
        "outputs": chance.normal(0, 0.05, (recipe.hidden, outputs)),
        "outputs_bias": np.zeros(outputs),
        "mixing": chance.normal(0, 0.02, (*inputs.scores.shape[1:], recipe.mixtures)),
        "cohort_mixing": chance.normal(0, 0.02, (inputs.cohort_scores.shape[1], mixtures)),
        "direct": np.zeros((given, len(FAMILIES))),
    }


def fit_scorer(
    examples: Examples,
    seed: int,
    recipe: Recipe = Recipe(),  # noqa: B008
    wanted: NDArray[np.bool_] | None = None,
) -> Scorer:
    """Fits the networks by Adam on the ``wanted`` pairs, or on all. It needs JAX and Optax."""
    import jax
    import jax.numpy as jnp
    import optax

    def loss(weights: dict[str, Any], inputs: Inputs, signs: Any, doubted: Any) -> Any:
        evidence, chances, doubts = network(weights, inputs, jnp)
        cost = jax.nn.softplus(-signs * log_ratio(evidence.sum(axis=1), chances, jnp)).mean()
        cost += 0.1 * (jax.nn.softplus(-doubted * doubts) * jnp.abs(doubted)).mean()
        sizes = {name: (each**2).sum() for name, each in weights.items()}
        cost += recipe.decay * (sizes["hidden"] + sizes["outputs"] + 3 * sizes["direct"])
        return cost + recipe.mixing_decay * sizes["mixing"]

    adam = optax.adam(optax.cosine_decay_schedule(_RATE, recipe.steps))

    @jax.jit
    def step(weights: Any, state: Any, *batch: Any) -> Any:
        updates, state = adam.update(jax.grad(loss)(weights, *batch), state)
        return optax.apply_updates(weights, updates), state

    arrays: dict[str, Any] = _usual(examples.inputs)
    inputs = Scorer(arrays).standardised(examples.inputs)
    met, (due, undue) = examples.among("condition", co.MET), examples.doubts
    shares = (
        examples.balance
        * np.where(met, recipe.met_importance, 1)
        * (1 if wanted is None else wanted)
    )
    for variant, importance in _IMPORTANCE.items():
        shares[examples.among("variant", variant)] *= importance
    noise = np.where(met, recipe.noise, recipe.unmet_noise).astype(np.float32)[:, None]
    doubted = (due * 3.0 - undue).astype(np.float32)

    chance, members = np.random.default_rng(seed), []
    for _ in range(recipe.networks):
        weights = _first_weights(inputs, recipe, chance)
        state = adam.init(weights)
        for rows in chance.choice(len(shares), (recipe.steps, _BATCH), p=shares / shares.sum()):
            batch = Inputs(*(each[rows] for each in inputs))
            batch.has_cohort[chance.random(_BATCH) < 0.5] = 0
            batch.conditions[:] += noise[rows] * chance.standard_normal(
                batch.conditions.shape, "f4"
            )
            batch.cohort_conditions[:] += 0.2 * chance.standard_normal(
                batch.cohort_conditions.shape, "f4"
            )
            labels = doubted[rows]
            labels[batch.has_cohort == 0, DOUBTS.index("reference") :] = 0
            weights, state = step(weights, state, batch, 2.0 * examples.same[rows] - 1, labels)
        members.append(weights)
    arrays |= {name: np.stack([np.asarray(each[name]) for each in members]) for name in weights}

    some = chance.permutation(len(shares))[:30_000]
    doubts = Scorer(arrays).output(Inputs(*(each[some] for each in examples.inputs))).doubts
    without_cause = (each[rows] for each, rows in zip(doubts.T, undue[some].T, strict=True))
    above = [
        np.quantile(each, 1 - _WARNED_WITHOUT_CAUSE) if len(each) else 0 for each in without_cause
    ]
    return Scorer(arrays | {"doubts/above": np.array(above, np.float32)})
