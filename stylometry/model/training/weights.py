"""Learns each feature's weight by contrast: an author's texts should be nearer than strangers'.

A small network reads a feature's `Statistics.inputs` and gives the logarithm of a factor on its
weight. It has no parameter for any one feature, so it serves a language of few texts as well as
English. The loss is InfoNCE (van den Oord et al. 2018) on the residuals' cosines, among authors of
one source whom the statistics have not met.
"""

import random
from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from typing import Any, NamedTuple

import numpy as np
from scipy.sparse import csr_array

from samehand.stylometry.model.background import Floats
from samehand.stylometry.model.counts import Counts
from samehand.stylometry.model.training import trials as tr
from samehand.stylometry.model.training.backgrounds import MOST_OF_A_VIEW, Statistics
from samehand.stylometry.model.training.conditions import Condition
from samehand.stylometry.model.training.corpus import Corpus
from samehand.stylometry.model.views import HASH_BITS, VIEWS

_AUTHORS, _HIDDEN, _STEPS, _RATE, _DECAY = 32, 24, 500, 0.01, 2e-4


class Batch(NamedTuple):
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


@dataclass(frozen=True)
class Network:
    """A `Weigher`."""

    parameters: dict[str, Any]

    def __call__(self, inputs: Any, xp: Any = np) -> Any:
        hidden = xp.tanh(inputs @ self.parameters["first"] + self.parameters["bias"])
        return hidden @ self.parameters["second"]


def batches(corpus: Corpus, condition: Condition, count: int, seed: int) -> Iterator[Batch]:
    """``count`` batches from each source of a condition that has enough texts."""
    statistics, chance = condition.statistics(corpus), random.Random(seed)
    directions = statistics.background().directions
    inputs = np.zeros((len(VIEWS), MOST_OF_A_VIEW + 1, statistics.inputs.shape[1]), np.float16)
    for view, at in enumerate(statistics.view_slices):
        inputs[view, : at.stop - at.start] = statistics.inputs[at]
    inputs[:, -1] = statistics.inputs[-len(VIEWS) :]
    rows = {corpus.texts[row]: row for row in condition.measured}
    for source in sorted({text.source for text in rows}) * count:
        known, asked = tr.pools([text for text in rows if text.source == source], tr.PLAIN, chance)
        anchors = tr.draw_anchors(known, asked, chance, count=_AUTHORS, sizes=(1, 2, 3))
        authors = np.array([anchor.author for anchor in anchors])
        if len(anchors) == _AUTHORS and len(set(authors)) > 3:
            sides = [each.questioned for each in anchors] + [each.known for each in anchors]
            counts = corpus.counts.pool([[rows[text] for text in side] for side in sides])
            strangers = (authors[:, None] != authors).astype(np.float32)
            yield Batch(inputs, *_residuals(statistics, directions, counts), strangers, source)


def _residuals(statistics: Statistics, directions: Floats, counts: Counts) -> tuple[Floats, Floats]:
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


def likeness(parameters: dict[str, Any], batch: Batch, xp: Any = np) -> Any:
    """Each questioned text's mixed cosine with each known one, in the strangers' deviations."""
    squared = xp.exp(2 * Network(parameters)(batch.inputs.astype("float32"), xp))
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


def fit_weights(examples: Sequence[Batch], seed: int, steps: int = _STEPS) -> Network:
    """Fits the network by Adam, a batch a step. It needs JAX and Optax."""
    import jax
    import jax.numpy as jnp
    import optax

    def loss(parameters: dict[str, Any], batch: Batch) -> Any:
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
    def step(parameters: Any, state: Any, batch: Batch) -> Any:
        updates, state = adam.update(jax.grad(loss)(parameters, batch), state)
        return optax.apply_updates(parameters, updates), state

    state = adam.init(parameters)
    for index in chance.integers(len(examples), size=steps):
        parameters, state = step(parameters, state, examples[index]._replace(source=None))
    return Network({name: np.asarray(value) for name, value in parameters.items()})
