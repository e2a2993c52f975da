"""Learns each feature's weight by contrast: an author's texts should be nearer than strangers'.

The loss is InfoNCE (van den Oord et al. 2018) on the residuals' cosines, among authors of one
source. One `WeightNetwork` is fitted for the languages' backgrounds, and one for users' references.
"""

import random
from collections.abc import Iterator, Sequence
from typing import Any, NamedTuple

import numpy as np
from scipy.sparse import csr_array

from samehand.stylometry.model.background import Background, Floats
from samehand.stylometry.model.counts import Counts
from samehand.stylometry.model.statistics import MOST_OF_A_VIEW, FeatureStatistics, WeightNetwork
from samehand.stylometry.model.views import HASH_BITS, VIEWS
from samehand.stylometry.training import trials
from samehand.stylometry.training import trials as tr
from samehand.stylometry.training.conditions import Condition
from samehand.stylometry.training.corpus import Corpus, Text, grouped

_AUTHORS, _HIDDEN, _STEPS, _RATE, _DECAY = 32, 24, 500, 0.01, 2e-4


class ContrastBatch(NamedTuple):
    """Questioned texts, then their authors' known texts, padded to one shape."""

    inputs: Floats
    """Shaped (view, feature, input). A view's last feature stands for all the unlisted ones."""
    residuals: Floats
    """Shaped (view, text, feature), under the plain weights."""
    unlisted: Floats
    """The products of the texts' unlisted features, shaped (view, text, text)."""
    strangers: Floats
    """Shaped (questioned, known): 1 for different authors."""
    source: str | None


def _anchors(
    corpus: Corpus, condition: Condition, count: int, chance: random.Random
) -> Iterator[tuple[list[Text], list[tr.Anchor]]]:
    """``count`` times for each measured source that has enough: its texts, and a batch's."""
    for rows in [*grouped(corpus.texts, condition.measured, "source").values()] * count:
        known, asked = tr.pools([corpus.texts[row] for row in rows], tr.PLAIN, chance)
        anchors = tr.draw_anchors(known, asked, chance, count=_AUTHORS, sizes=(1, 2, 3))
        if len(anchors) == _AUTHORS and len({anchor.author for anchor in anchors}) > 3:
            yield known, anchors


def language_batches(
    corpus: Corpus, condition: Condition, count: int, seed: int
) -> Iterator[ContrastBatch]:
    """Batches of authors whom the condition's background has not met."""
    fitted = condition.fitted_texts(corpus)
    statistics = fitted.statistics
    directions = fitted.directions(statistics.background().weights)
    inputs = _by_view(statistics, fitted.inputs)
    for _, anchors in _anchors(corpus, condition, count, random.Random(seed)):
        yield _batch(corpus, anchors, statistics, inputs, directions)


def reference_batches(
    corpus: Corpus, condition: Condition, language: Background, seed: int
) -> Iterator[ContrastBatch]:
    """Batches with a reference of their kind, which may hold their own texts."""
    chance = random.Random(f"{seed} {condition}")
    for texts, anchors in _anchors(corpus, condition, 1, chance):
        _, passages = trials.draw_reference(anchors, texts, [], chance)
        if passages:
            counts = corpus.pooled([[each.text] for each in passages])
            statistics = FeatureStatistics.of(counts)
            inputs = _by_view(statistics, statistics.inputs_beside(language))
            yield _batch(corpus, anchors, statistics, inputs, np.zeros((0, len(statistics.rates))))


def _by_view(statistics: FeatureStatistics, inputs: Floats) -> Floats:
    padded = np.zeros((len(VIEWS), MOST_OF_A_VIEW + 1, inputs.shape[1]), np.float16)
    for view, at in enumerate(statistics.view_slices):
        padded[view, : at.stop - at.start] = inputs[at]
    padded[:, -1] = inputs[-len(VIEWS) :]
    return padded


def _batch(
    corpus: Corpus,
    anchors: Sequence[tr.Anchor],
    statistics: FeatureStatistics,
    inputs: Floats,
    directions: Floats,
) -> ContrastBatch:
    counts = corpus.pooled([each.questioned for each in anchors] + [each.known for each in anchors])
    authors = np.array([anchor.author for anchor in anchors])
    strangers = (authors[:, None] != authors).astype(np.float32)
    residuals = _residuals(statistics, directions, counts)
    return ContrastBatch(inputs, *residuals, strangers, anchors[0].known[0].source)


def _residuals(
    statistics: FeatureStatistics, directions: Floats, counts: Counts
) -> tuple[Floats, Floats]:
    weights, rest_weights = np.split(statistics.plain_weights, [len(statistics.features)])
    deviations = statistics.deviations(counts) * weights
    rest = csr_array(counts.matrix.sqrt())
    rest.data *= ~np.isin(rest.indices, statistics.features)
    unlisted = np.zeros((len(VIEWS), len(counts), len(counts)), np.float32)
    for view, at in enumerate(statistics.view_slices):
        part = rest[:, view << HASH_BITS : (view + 1) << HASH_BITS] * rest_weights[view]
        products = (part @ part.T).toarray()
        lengths = np.sqrt(products.diagonal() + (deviations[:, at] ** 2).sum(axis=1) + 1)
        unlisted[view] = products / np.outer(lengths, lengths)
        deviations[:, at] /= lengths[:, None]
    gram = directions @ directions.T + 0.02 * np.eye(len(directions))
    deviations -= np.linalg.solve(gram, directions @ deviations.T).T.astype(np.float32) @ directions
    residuals = np.zeros((len(VIEWS), len(counts), MOST_OF_A_VIEW), np.float16)
    for view, at in enumerate(statistics.view_slices):
        residuals[view, :, : at.stop - at.start] = deviations[:, at]
    return residuals, unlisted


def likeness(parameters: dict[str, Any], batch: ContrastBatch, xp: Any = np) -> Any:
    """Each questioned text's mixed cosine with each known one, in the strangers' deviations."""
    squared = xp.exp(2 * WeightNetwork(parameters)(batch.inputs.astype("float32"), xp))
    listed, rest = squared[:, None, :-1], squared[:, -1:, None]
    residuals = batch.residuals.astype("float32")
    asked, known = residuals[:, :_AUTHORS], residuals[:, _AUTHORS:]
    products = (asked * listed) @ known.transpose(0, 2, 1)
    products += rest * batch.unlisted[:, :_AUTHORS, _AUTHORS:]
    squares = ((residuals * residuals) @ listed.transpose(0, 2, 1))[..., 0]
    lengths = xp.sqrt(squares + rest[:, 0] * batch.unlisted.diagonal(axis1=1, axis2=2) + 0.01)
    cosines = products / lengths[:, :_AUTHORS, None] / lengths[:, None, _AUTHORS:]
    mixed = xp.einsum("v,vqk->qk", xp.exp(parameters["views"]), xp.arcsinh(10 * cosines))
    shares = batch.strangers / batch.strangers.sum()
    centred = mixed - (shares * mixed).sum()
    return centred / xp.sqrt((shares * centred**2).sum())


def fit_weights(examples: Sequence[ContrastBatch], seed: int, steps: int = _STEPS) -> WeightNetwork:
    """Fits the network by Adam, a batch a step. It needs JAX and Optax."""
    import jax
    import jax.numpy as jnp
    import optax

    def loss(parameters: dict[str, Any], batch: ContrastBatch) -> Any:
        scores = likeness(parameters, batch, jnp) * jnp.exp(parameters["sharpness"])
        rivals = jnp.where(batch.strangers + jnp.eye(_AUTHORS) > 0, scores, -1e4)
        sums = jax.nn.logsumexp(rivals, axis=0) + jax.nn.logsumexp(rivals, axis=1)
        size = (parameters["first"] ** 2).sum() + (parameters["second"] ** 2).sum()
        return (sums / 2 - scores.diagonal()).mean() + _DECAY * size

    chance = np.random.default_rng(seed)
    parameters = {
        "first": chance.normal(0, 0.2, (examples[0].inputs.shape[2], _HIDDEN)),
        "bias": np.zeros(_HIDDEN),
        "second": np.zeros(_HIDDEN),
        "views": np.zeros(len(VIEWS)),
        "sharpness": np.zeros(()),
    }
    adam = optax.adam(optax.cosine_decay_schedule(_RATE, steps))

    @jax.jit
    def step(parameters: Any, state: Any, batch: ContrastBatch) -> Any:
        updates, state = adam.update(jax.grad(loss)(parameters, batch), state)
        return optax.apply_updates(parameters, updates), state

    state = adam.init(parameters)
    for index in chance.integers(len(examples), size=steps):
        parameters, state = step(parameters, state, examples[index]._replace(source=None))
    return WeightNetwork({name: np.asarray(value) for name, value in parameters.items()})
