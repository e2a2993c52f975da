"""Fits the scorer's gate and experts on measured trials.

An expert minimises class-balanced cross-entropy, which is the log-likelihood-ratio cost of Brümmer
and du Preez (2006) up to a constant factor:

    Cllr = (mean log2(1 + 1 / LR) of same-author pairs + mean log2(1 + LR) of the others) / 2

The gate minimises the cross-entropy of the regime that each pair was drawn from.
"""

from collections.abc import Iterator, Mapping, Sequence
from dataclasses import dataclass
from functools import cached_property, partial
from typing import Any, NamedTuple

import numpy as np
from numpy.typing import NDArray

from samehand.stylometry.core.arrays import Floats
from samehand.stylometry.model.inputs import Inputs
from samehand.stylometry.model.scorer import (
    CROSS_GENRE,
    DISTORTED,
    GATE,
    MISMATCHES,
    REGIMES,
    SAME_STORY,
    SEEN,
    STANDARDISED,
    UNSEEN,
    UNSEEN_WITH_REFERENCE,
    Scorer,
    Weights,
    all_conditions,
    expert,
    gate,
    inputs_for_network,
    log_ratio,
)
from samehand.stylometry.model.views import FAMILIES, VIEWS
from samehand.stylometry.training import holdout
from samehand.stylometry.training import trials as tr
from samehand.stylometry.training.weights import minimise

_BATCH, _COHORT_NOISE, _GATE_SCORE_NOISE = 512, 0.25, 0.3
_FALSE_ALARM_RATE = 0.02
_IN_DOMAIN_REFERENCES = tr.IN_DOMAIN, tr.BATCH, tr.COLLECTION, tr.FEW_AUTHORS, tr.SUSPECT_INSIDE
# Sampling weights. That of an unlisted variant is 1.
_VARIANT_WEIGHTS = {tr.PLAIN: 3.5, tr.RECODED: 3.0, tr.ANY_TOPIC: 2.0, tr.DAMAGE: 2.0}
_VARIANT_WEIGHTS |= {tr.GENRES: 4.0, tr.UNRELATED: 3.0, tr.FORM: 1.5, tr.SAME_NEWS: 4.0}
# These apply only to the gate.
_REGIME_WEIGHTS = np.array([2 if regime in (SEEN, DISTORTED) else 1 for regime in REGIMES])
_MIXED_BATCH_WEIGHT, _MISLEADING_REFERENCE_WEIGHT = 2.5, 2.0


class Hyperparameters(NamedTuple):
    """Those of the gate or of one expert."""

    hidden: int
    mixtures: int
    """The linear combinations of scores in each family."""
    steps: int
    decay: float
    mixing_decay: float
    """The L2 penalties on the MLP and on the linear combinations."""
    noise: float
    """The Gaussian noise on the conditions. Without it a network identifies the few training
    sources and learns each one's offset, which does not generalise to an unseen domain."""
    other_regimes: float
    """The sampling weight of the other regimes' pairs."""
    scale: float = 1.0
    """Multiplies the fitted log ratio. Regularisation leaves the large experts underconfident,
    while the small ones are overconfident on a new source."""
    networks: int = 3
    """The size of the ensemble."""


HYPERPARAMETERS = {
    # Hidden, mixtures, steps, decay, mixing_decay, noise, other_regimes.
    SEEN: Hyperparameters(32, 3, 2200, 2e-4, 4e-3, 0.75, 0.05, scale=1.15),
    UNSEEN: Hyperparameters(16, 2, 1500, 2e-4, 6e-3, 1.2, 0.02),
    UNSEEN_WITH_REFERENCE: Hyperparameters(24, 2, 1500, 2e-4, 6e-3, 1.2, 0.01, scale=1.15),
    CROSS_GENRE: Hyperparameters(8, 1, 700, 1e-3, 1e-2, 1.0, 0.015, scale=0.8),
    SAME_STORY: Hyperparameters(8, 1, 700, 1e-3, 2e-2, 1.0, 0.002, scale=0.6),
    DISTORTED: Hyperparameters(24, 2, 1500, 2e-4, 3e-3, 0.7, 0.01, scale=0.95),
    GATE: Hyperparameters(48, 0, 3000, 1e-4, 1e-3, 0.7, 1),
}
"""Chosen by leave-one-source-out cross-validation on the training authors."""


@dataclass(frozen=True, eq=False)
class TrainingPairs:
    """All the sets of trials, concatenated."""

    sets: Sequence[holdout.MeasuredTrials]

    @cached_property
    def inputs(self) -> Inputs:
        return Inputs(*map(np.concatenate, zip(*(o.inputs for o in self.sets), strict=True)))

    @cached_property
    def same(self) -> NDArray[np.bool_]:
        """The labels."""
        return np.concatenate([each.same for each in self.sets])

    @cached_property
    def balance(self) -> Floats:
        """Sample weights that balance the classes in each set, and favour small sets' pairs."""
        sets = (each.same for each in self.sets)
        parts = [np.where(s, 1, s.sum() / (~s).sum()) / np.sqrt(s.sum()) for s in sets]
        return np.concatenate(parts)

    def where(self, field: str, *values: object) -> NDArray[np.bool_]:
        """A mask of the pairs whose `MeasuredTrials` has one of the values in this field."""
        found = [getattr(each, field) in values for each in self.sets]
        return np.repeat(found, [len(each.same) for each in self.sets])

    @cached_property
    def regimes(self) -> NDArray[np.intp]:
        """Each pair's place in `REGIMES`, with its reference and without, shaped (2, pair)."""
        regimes = {
            CROSS_GENRE: self.where("variant", tr.GENRES, tr.UNRELATED, tr.REGISTERS),
            DISTORTED: self.where("variant", tr.FORM, tr.DAMAGE, tr.HEAVY_DAMAGE),
            SAME_STORY: self.where("variant", tr.RETOLD, tr.SAME_NEWS),
            SEEN: self.where("condition", holdout.SEEN),
        }
        numbers = [REGIMES.index(name) for name in regimes]
        alone = np.select(list(regimes.values()), numbers, REGIMES.index(UNSEEN))
        helps = (self.inputs.has_cohort > 0) & self.where("reference", *_IN_DOMAIN_REFERENCES)
        helps &= alone == REGIMES.index(UNSEEN)
        return np.array([np.where(helps, REGIMES.index(UNSEEN_WITH_REFERENCE), alone), alone])

    @cached_property
    def mismatches(self) -> tuple[NDArray[np.bool_], NDArray[np.bool_]]:
        """Masks of the positive and negative examples of `MISMATCHES`, by (pair, mismatch)."""
        plain = self.where("variant", tr.PLAIN)
        in_domain = self.where("reference", tr.IN_DOMAIN, tr.BATCH)
        unseen = self.where("condition", holdout.GENRE_OUT, holdout.ONE_SOURCE)
        masks = {
            "kinds": (self.where("variant", tr.GENRES, tr.UNRELATED), plain),
            "subject": (self.where("variant", tr.RETOLD, tr.SAME_NEWS), plain),
            "familiarity": (unseen, self.where("condition", holdout.SEEN) & plain),
            "reference": (self.where("reference", tr.OUT_OF_DOMAIN), in_domain & plain),
            "reference_authors": (self.where("reference", tr.ONE_AUTHOR), in_domain),
        }
        positive, negative = np.array([masks[name] for name in MISMATCHES]).transpose(1, 2, 0)
        return positive, negative


def _means_and_spreads(inputs: Inputs) -> dict[str, Floats]:
    """The statistics for `Scorer.standardised`, under their stored names."""
    whole, with_cohort = inputs.families.all(axis=1), inputs.has_cohort > 0
    statistics = {}
    for name in STANDARDISED:
        values = getattr(inputs, name)
        values = values[with_cohort if "cohort" in name else whole | ("exact" in name)]
        mean = values.mean(axis=0, dtype=np.float64) * (name != "cohort_scores")
        statistics[f"standardisation/{name}"] = np.array(
            [mean, values.std(axis=0, dtype=np.float64) + 1e-3], "f4"
        )
    return statistics


def _initial_weights(
    inputs: Inputs, config: Hyperparameters, rng: np.random.Generator
) -> dict[str, Any]:
    def drawn(spread: float, *shape: int) -> Floats:
        return rng.normal(0, spread, (config.networks, *shape))

    conditions, mixtures = all_conditions(inputs).shape[1], len(FAMILIES) * config.mixtures
    scores = inputs.scores.shape[2] + inputs.language_scores.shape[2]
    if mixtures:
        count = mixtures + 2 * len(FAMILIES) + 2
        mixing = 0.02, len(VIEWS), scores + inputs.cohort_view_scores.shape[2], config.mixtures
    else:
        count, mixing = len(REGIMES) + len(MISMATCHES), (0.008, len(VIEWS), scores, config.hidden)
    return {
        "hidden": drawn(0.5 / conditions**0.5, conditions, config.hidden),
        "hidden_bias": drawn(0.1, 1, config.hidden),
        "outputs": drawn(0.05, config.hidden, count),
        "outputs_bias": drawn(0, 1, count),
        "mixing": drawn(*mixing),
        "cohort_mixing": drawn(0.02, inputs.cohort_scores.shape[1], mixtures),
        "direct": drawn(0, conditions, len(FAMILIES)),
    }


def _expert_loss(weights: Weights, inputs: Inputs, same: Any, xp: Any, scale: float) -> Any:
    evidence, error_logits = expert(weights, inputs, xp)
    log_lr = log_ratio(evidence.sum(axis=2), error_logits, xp)
    return xp.logaddexp(0, (1 - 2 * same) * log_lr / scale).mean()


def _gate_loss(weights: Weights, inputs: Inputs, labels: Any, xp: Any) -> Any:
    """``labels`` has the regime one-hot, then for each mismatch its class (the sign) and weight."""
    regimes, mismatches = xp.split(gate(weights, inputs, xp), [len(REGIMES)], axis=2)
    regime, targets = xp.split(labels, [len(REGIMES)], axis=1)
    needs_no_reference = np.arange(len(MISMATCHES)) < MISMATCHES.index("reference")
    targets *= needs_no_reference | (inputs.has_cohort[:, None] > 0)
    of_regimes = xp.log(xp.exp(regimes).sum(axis=2)) - (regimes * regime).sum(axis=2)
    of_mismatches = xp.logaddexp(0, -xp.sign(targets) * mismatches) * xp.abs(targets)
    return of_regimes.mean() + of_mismatches.mean()


def _fit_network(
    part: str,
    inputs: Inputs,
    labels: Any,
    sample_weights: Floats,
    config: Hyperparameters,
    seed: int,
) -> Weights:
    """Fits the gate or one expert, on batches that are drawn by ``sample_weights``.

    Those and ``labels`` have a first axis for the pairs with their reference and without it.
    """
    import jax.numpy as jnp

    def penalised_loss(weights: Weights, batch: tuple[Inputs, Any]) -> Any:
        sizes = {name: (each**2).sum() / config.networks for name, each in weights.items()}
        penalty = config.decay * (sizes["hidden"] + sizes["outputs"] + 3 * sizes["direct"])
        penalty += config.mixing_decay * sizes["mixing"]
        loss = _gate_loss if part == GATE else partial(_expert_loss, scale=config.scale)
        return loss(weights, inputs_for_network(part, batch[0]), batch[1], jnp) + penalty

    def noisy_batches() -> Iterator[tuple[Inputs, Any]]:
        drawn = rng.choice(
            sample_weights.size,
            (config.steps, _BATCH),
            p=sample_weights.ravel() / sample_weights.sum(),
        )
        for is_alone, rows in zip(*np.unravel_index(drawn, sample_weights.shape), strict=True):
            batch = Inputs(*(each[rows] for each in inputs))
            batch.has_cohort[is_alone == 1] = 0
            for values in (batch.conditions, batch.language_conditions, batch.cohort_conditions):
                noise = _COHORT_NOISE if values is batch.cohort_conditions else config.noise
                values += noise * rng.standard_normal(values.shape, np.float32)
            for values in (batch.scores, batch.language_scores) if part == GATE else ():
                values += _GATE_SCORE_NOISE * rng.standard_normal(values.shape, np.float32)
            yield batch, labels[is_alone, rows]

    rng = np.random.default_rng(seed)
    weights = _initial_weights(Inputs(*(each[:1] for each in inputs)), config, rng)
    return minimise(penalised_loss, weights, noisy_batches(), config.steps)


def fit_scorer(
    examples: TrainingPairs,
    seed: int,
    wanted: NDArray[np.bool_],
    hyperparameters: Mapping[str, Hyperparameters],
) -> Scorer:
    """Fits the gate and the experts on the ``wanted`` pairs, then the warnings' thresholds."""
    arrays: dict[str, Any] = _means_and_spreads(examples.inputs)
    inputs = Scorer(arrays).standardised(examples.inputs)
    sample_weights = examples.balance * wanted
    for variant, importance in _VARIANT_WEIGHTS.items():
        sample_weights[examples.where("variant", variant)] *= importance
    mixed_batch = examples.where("variant", tr.UNRELATED) & examples.where("reference", tr.BATCH)
    sample_weights[mixed_batch] *= _MIXED_BATCH_WEIGHT
    misleading = examples.where("reference", tr.OUT_OF_DOMAIN, tr.ONE_AUTHOR)
    sample_weights[misleading] *= _MISLEADING_REFERENCE_WEIGHT
    positive, negative = examples.mismatches
    for part, config in hyperparameters.items():
        if part == GATE:
            mismatches = [3.0 * positive - negative] * 2
            labels = np.dstack([np.eye(len(REGIMES))[examples.regimes], mismatches])
            factors = _REGIME_WEIGHTS[examples.regimes]
        else:
            labels = np.array([examples.same] * 2, float)
            factors = np.where(examples.regimes == REGIMES.index(part), 1, config.other_regimes)
        weights = _fit_network(part, inputs, labels, sample_weights * factors, config, seed)
        arrays |= {f"{part}/{name}": each for name, each in weights.items()}

    some = np.random.default_rng(seed).permutation(len(sample_weights))[:30_000]
    unthresholded = Scorer(arrays | {"thresholds/mismatches": np.zeros(len(MISMATCHES))})
    logits = unthresholded.score(Inputs(*(each[some] for each in examples.inputs))).mismatches
    on_negatives = np.where(negative[some], logits, np.nan)
    thresholds = np.nanquantile(on_negatives, 1 - _FALSE_ALARM_RATE, axis=0)
    return Scorer(arrays | {"thresholds/mismatches": thresholds.astype(np.float32)})
