"""The steps of training, in order: counts, feature weights, trials, backgrounds and the scorer."""

import logging
import multiprocessing
from collections.abc import Callable, Iterable, Sequence
from concurrent.futures import ProcessPoolExecutor
from dataclasses import dataclass
from functools import partial
from itertools import chain
from typing import Any

from samehand.stylometry.model.background import Background
from samehand.stylometry.model.comparer import ANY_LANGUAGE, StyleModel
from samehand.stylometry.model.similarities import Backgrounds
from samehand.stylometry.model.statistics import WeightNetwork
from samehand.stylometry.training import holdout, weights
from samehand.stylometry.training.backgrounds import LabelledTexts, balanced_sample
from samehand.stylometry.training.corpus import Corpus, Text, group_rows, preprocess_corpus
from samehand.stylometry.training.scorer import (
    HYPERPARAMETERS,
    Hyperparameters,
    TrainingPairs,
    fit_scorer,
)
from samehand.stylometry.training.weights import ContrastiveBatch, fit_weight_network

_LOG = logging.getLogger("samehand")
_shared: dict[str, Corpus] = {}


@dataclass(frozen=True, eq=False)
class PreparedTraining:
    """The costly parts of training, from which `model` fits the rest.

    ``batches`` and ``networks`` have an entry for the languages' weights, then one for references'.
    """

    corpus: Corpus
    batches: Sequence[Sequence[ContrastiveBatch]]
    networks: Sequence[WeightNetwork]
    examples: TrainingPairs
    seed: int

    def model(
        self,
        left_out: Iterable[str] = (),
        hyperparameters: dict[str, Hyperparameters] = HYPERPARAMETERS,
    ) -> StyleModel:
        """The model. With sources ``left_out``, its weights, backgrounds and scorer lack them."""
        sources, networks = set(left_out), self.networks
        if sources:
            kept = ([b for b in each if b.source not in sources] for each in self.batches)
            networks = [fit_weight_network(each, self.seed) for each in kept]
        rows = self.corpus.rows(lambda text: text.source not in sources)
        languages = group_rows(self.corpus.texts, rows, "language") | {ANY_LANGUAGE: rows}
        backgrounds = {}
        for code, own in languages.items():
            most = holdout.MAX_TEXTS_PER_SOURCE[
                holdout.LANGUAGE_OUT if code == ANY_LANGUAGE else holdout.SEEN
            ]
            chosen = balanced_sample(self.corpus, own, most, self.seed)
            texts = LabelledTexts(self.corpus, chosen, universal=code == ANY_LANGUAGE)
            backgrounds[code] = texts.background(networks[0])
        wanted = ~self.examples.where("source", *sources)
        scorer = fit_scorer(self.examples, self.seed, wanted, hyperparameters)
        return StyleModel.of(backgrounds, scorer, networks[1])


def prepare(texts: Sequence[Text], seed: int = 0, workers: int = 1) -> PreparedTraining:
    """Cleans and counts the texts, learns the features' weights, and measures the trials.

    Parameters
    ----------
    texts
        Raw texts of the authors who may be fitted on, in at least two languages.
    seed
        Seeds every draw. The number of ``workers`` changes nothing.
    """
    _LOG.info("cleaning and counting %d texts", len(texts))
    corpus = Corpus.of(preprocess_corpus(texts))
    # The largest first, so that no worker is left with one at the end.
    conditions = sorted(holdout.conditions(corpus, seed), key=lambda each: -len(each.fitted))

    # Spawned, since a fork is unsafe once JAX has started its threads.
    context = multiprocessing.get_context("spawn")
    with ProcessPoolExecutor(workers, context, _share, (corpus,)) as pool:
        _LOG.info("learning the features' weights in a language")
        some = [
            each for n, each in enumerate(conditions) if each.name == holdout.SEEN or n % 5 == 0
        ]
        task = partial(_with_corpus, weights.language_batches, seed)
        batches = [list(chain(*pool.map(task, some)))]
        networks = [fit_weight_network(batches[0], seed)]

        _LOG.info("fitting the backgrounds of %d conditions", len(conditions))
        own = list(pool.map(partial(_with_corpus, _background, networks[0]), conditions))
        fitted = list(zip(conditions, own, strict=True))
        universal = {c.language: it for c, it in fitted if c.name == holdout.LANGUAGE_OUT}
        backgrounds = [Backgrounds(it, universal[c.language]) for c, it in fitted]

        _LOG.info("learning the features' weights in a reference")
        task = partial(_with_corpus, weights.reference_batches, seed)
        batches.append(list(chain(*pool.map(task, conditions, own))))
        networks.append(fit_weight_network(batches[1], seed))

        _LOG.info("measuring trials")
        task = partial(_with_corpus, _measure_trials, seed, networks[1])
        examples = TrainingPairs(list(chain(*pool.map(task, conditions, backgrounds))))
    return PreparedTraining(corpus, batches, networks, examples, seed)


def _share(corpus: Corpus) -> None:
    _shared["corpus"] = corpus


def _with_corpus(function: Callable[..., Any], *arguments: Any) -> Any:
    """Calls a function in a worker, with the corpus that was sent there once."""
    return function(_shared["corpus"], *arguments)


def _background(corpus: Corpus, network: WeightNetwork, condition: holdout.Condition) -> Background:
    return condition.fitted_texts(corpus).background(network)


def _measure_trials(
    corpus: Corpus,
    seed: int,
    network: WeightNetwork,
    condition: holdout.Condition,
    both: Backgrounds,
) -> list[holdout.MeasuredTrials]:
    sampler = holdout.TrialSampler(corpus, condition, both, network, seed)
    return [
        *sampler.draw_sets(),
        *(sampler.hard_negatives() if condition.name == holdout.SEEN else ()),
    ]
