"""Learns the feature weights by contrastive training.

The loss is InfoNCE (van den Oord et al. 2018) on the residuals' cosines s, with in-batch negatives
from the same source. For an author's questioned texts q and known texts k, it is

    -log (exp(s(q, k) / T) / sum over k' of exp(s(q, k') / T))

averaged with the same over q', where T is learnt. One `WeightNetwork` is fitted for the languages'
backgrounds, and one for references.
"""

import random
from collections.abc import Callable, Iterable, Iterator, Sequence
from typing import Any, NamedTuple

import numpy as np
from scipy.sparse import csr_array

from samehand.stylometry.core.arrays import Floats
from samehand.stylometry.model.background import RIDGE, Background
from samehand.stylometry.model.counts import Counts
from samehand.stylometry.model.statistics import MAX_VIEW_FEATURES, FeatureStatistics, WeightNetwork
from samehand.stylometry.model.views import HASH_BITS, VIEWS
from samehand.stylometry.training import trials
from samehand.stylometry.training.corpus import Corpus, Text, group_rows
from samehand.stylometry.training.holdout import SEEN, Condition

_AUTHORS, _HIDDEN, _STEPS, _LEARNING_RATE, _WEIGHT_DECAY = 32, 24, 500, 0.01, 2e-4


class ContrastiveBatch(NamedTuple):
    """Questioned texts, then their authors' known texts, padded to one shape."""

    inputs: Floats
    """Shaped (view, feature, input). A view's last feature stands for all the unlisted ones."""
    residuals: Floats
    """Shaped (view, text, feature), under the base weights."""
    unlisted: Floats
    """The products of the texts' unlisted features, shaped (view, text, text)."""
    is_negative: Floats
    """Shaped (questioned, known): 1 for different authors."""
    source: str | None


def _anchors(
    corpus: Corpus, condition: Condition, count: int, rng: random.Random
) -> Iterator[tuple[list[Text], list[trials.Anchor]]]:
    """Yields a source's texts and a batch of anchors, ``count`` times for each large source."""
    for rows in [*group_rows(corpus.texts, condition.measured, "source").values()] * count:
        known, asked = trials.pools([corpus.texts[row] for row in rows], trials.PLAIN, rng)
        anchors = trials.draw_anchors(known, asked, rng, count=_AUTHORS, sizes=(1, 2, 3))
        if len(anchors) == _AUTHORS and len({anchor.author for anchor in anchors}) > 3:
            yield known, anchors


def language_batches(corpus: Corpus, seed: int, condition: Condition) -> list[ContrastiveBatch]:
    """Batches of authors who are not in the condition's background."""
    fitted = condition.fitted_texts(corpus)
    statistics = fitted.statistics
    directions = fitted.directions(statistics.background().weights)
    inputs = _padded_by_view(statistics, fitted.inputs)
    drawn = _anchors(corpus, condition, 3 if condition.name == SEEN else 1, random.Random(seed))
    return [_batch(corpus, anchors, statistics, inputs, directions) for _, anchors in drawn]


def reference_batches(
    corpus: Corpus, seed: int, condition: Condition, language: Background
) -> list[ContrastiveBatch]:
    """Batches with an in-domain reference, which may contain their own texts."""
    rng, batches = random.Random(f"{seed} {condition}"), []
    for texts, anchors in _anchors(corpus, condition, 1, rng):
        _, passages = trials.draw_reference(anchors, texts, [], rng)
        if passages:
            statistics = FeatureStatistics.of(corpus.pooled([[each.text] for each in passages]))
            inputs = _padded_by_view(statistics, statistics.reference_inputs(language))
            no_directions = np.zeros((0, len(statistics.rates)))
            batches.append(_batch(corpus, anchors, statistics, inputs, no_directions))
    return batches


def _padded_by_view(statistics: FeatureStatistics, inputs: Floats) -> Floats:
    padded = np.zeros((len(VIEWS), MAX_VIEW_FEATURES + 1, inputs.shape[1]), np.float16)
    for view, at in enumerate(statistics.view_slices):
        padded[view, : at.stop - at.start] = inputs[at]
    padded[:, -1] = inputs[-len(VIEWS) :]
    return padded


def _batch(
    corpus: Corpus,
    anchors: Sequence[trials.Anchor],
    statistics: FeatureStatistics,
    inputs: Floats,
    directions: Floats,
) -> ContrastiveBatch:
    counts = corpus.pooled([each.questioned for each in anchors] + [each.known for each in anchors])
    authors = np.array([anchor.author for anchor in anchors])
    is_negative = (authors[:, None] != authors).astype(np.float32)
    residuals = _residuals(statistics, directions, counts)
    return ContrastiveBatch(inputs, *residuals, is_negative, anchors[0].known[0].source)


def _residuals(
    statistics: FeatureStatistics, directions: Floats, counts: Counts
) -> tuple[Floats, Floats]:
    """A batch's ``residuals`` and ``unlisted``: the dense form of `Background.residuals`."""
    weights, rest_weights = np.split(statistics.base_weights, [len(statistics.features)])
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
    gram = directions @ directions.T + RIDGE * np.eye(len(directions))
    deviations -= np.linalg.solve(gram, directions @ deviations.T).T.astype(np.float32) @ directions
    residuals = np.zeros((len(VIEWS), len(counts), MAX_VIEW_FEATURES), np.float16)
    for view, at in enumerate(statistics.view_slices):
        residuals[view, :, : at.stop - at.start] = deviations[:, at]
    return residuals, unlisted


def _similarity(parameters: dict[str, Any], batch: ContrastiveBatch, xp: Any = np) -> Any:
    """The weighted sum of the views' cosines, z-scored over the different-author pairs."""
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
    shares = batch.is_negative / batch.is_negative.sum()
    centred = mixed - (shares * mixed).sum()
    return centred / xp.sqrt((shares * centred**2).sum())


def fit_weight_network(
    examples: Sequence[ContrastiveBatch], seed: int, steps: int = _STEPS
) -> WeightNetwork:
    """Minimises the InfoNCE loss, with a random batch at each step."""
    import jax
    import jax.numpy as jnp

    def loss(parameters: dict[str, Any], batch: ContrastiveBatch) -> Any:
        scores = _similarity(parameters, batch, jnp) * jnp.exp(parameters["sharpness"])
        logits = jnp.where(batch.is_negative + jnp.eye(_AUTHORS) > 0, scores, -1e4)
        sums = jax.nn.logsumexp(logits, axis=0) + jax.nn.logsumexp(logits, axis=1)
        size = (parameters["first"] ** 2).sum() + (parameters["second"] ** 2).sum()
        return (sums / 2 - scores.diagonal()).mean() + _WEIGHT_DECAY * size

    rng = np.random.default_rng(seed)
    parameters = {
        "first": rng.normal(0, 0.2, (examples[0].inputs.shape[2], _HIDDEN)),
        "bias": np.zeros(_HIDDEN),
        "second": np.zeros(_HIDDEN),
        "views": np.zeros(len(VIEWS)),
        "sharpness": np.zeros(()),
    }
    order = rng.integers(len(examples), size=steps)
    batches = (examples[index]._replace(source=None) for index in order)  # JAX takes no strings.
    return WeightNetwork(minimise(loss, parameters, batches, steps))


def minimise(
    loss: Callable[[Any, Any], Any], parameters: Any, batches: Iterable[Any], steps: int
) -> dict[str, Any]:
    """Runs Adam with cosine decay on ``loss(parameters, batch)``. It needs JAX and Optax."""
    import jax
    import optax

    adam = optax.adam(optax.cosine_decay_schedule(_LEARNING_RATE, steps))

    @jax.jit
    def step(parameters: Any, state: Any, batch: Any) -> Any:
        updates, state = adam.update(jax.grad(loss)(parameters, batch), state)
        return optax.apply_updates(parameters, updates), state

    state = adam.init(parameters)
    for batch in batches:
        parameters, state = step(parameters, state, batch)
    return {name: np.asarray(value) for name, value in parameters.items()}
