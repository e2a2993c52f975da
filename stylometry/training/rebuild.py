"""The steps of a training, in order: counts, weights, measured trials, scorer, backgrounds."""

import logging
import multiprocessing
from collections.abc import Iterable, Sequence
from concurrent.futures import ProcessPoolExecutor
from dataclasses import dataclass
from functools import partial
from itertools import chain

from samehand.stylometry.model.background import Background
from samehand.stylometry.model.compare import Backgrounds
from samehand.stylometry.model.comparer import ANY_LANGUAGE, StyleModel
from samehand.stylometry.model.statistics import WeightNetwork
from samehand.stylometry.training import conditions as co
from samehand.stylometry.training import weights
from samehand.stylometry.training.backgrounds import LabelledTexts, sample
from samehand.stylometry.training.corpus import Corpus, Text, all_cleaned, grouped
from samehand.stylometry.training.scorer import RECIPES, Examples, Recipe, fit_scorer
from samehand.stylometry.training.weights import ContrastBatch, fit_weights

_LOG = logging.getLogger("samehand")
_shared: dict[str, Corpus] = {}


@dataclass(frozen=True, eq=False)
class PreparedTraining:
    """The costly parts of a training, from which `model` fits the rest.

    ``batches`` and ``networks`` have one entry for the languages' weights and one for references'.
    """

    corpus: Corpus
    batches: Sequence[Sequence[ContrastBatch]]
    networks: Sequence[WeightNetwork]
    examples: Examples
    seed: int

    def model(
        self, left_out: Iterable[str] = (), recipes: dict[str, Recipe] = RECIPES
    ) -> StyleModel:
        """The model. With sources ``left_out``, its weights, backgrounds and scorer lack them."""
        sources, networks = set(left_out), self.networks
        if sources:
            kept = ([b for b in each if b.source not in sources] for each in self.batches)
            networks = [fit_weights(each, self.seed) for each in kept]
        rows = self.corpus.rows(lambda text: text.source not in sources)
        languages = grouped(self.corpus.texts, rows, "language") | {ANY_LANGUAGE: rows}
        backgrounds = {}
        for code, own in languages.items():
            most = co.TEXTS_A_SOURCE[co.LANGUAGE_OUT if code == ANY_LANGUAGE else co.MET]
            chosen = sample(self.corpus, own, most, self.seed)
            texts = LabelledTexts(self.corpus, chosen, universal=code == ANY_LANGUAGE)
            backgrounds[code] = texts.background(networks[0])
        wanted = ~self.examples.among("source", *sources)
        scorer = fit_scorer(self.examples, self.seed, wanted, recipes)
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
    corpus = Corpus.of(all_cleaned(texts))
    # The largest first, so that no worker is left with one at the end.
    conditions = sorted(co.conditions(corpus, seed), key=lambda each: -len(each.fitted))

    # Spawned, since a fork is unsafe once JAX has started its threads.
    context = multiprocessing.get_context("spawn")
    with ProcessPoolExecutor(workers, context, _share, (corpus,)) as pool:
        _LOG.info("learning the features' weights in a language")
        some = [each for n, each in enumerate(conditions) if each.name == co.MET or n % 5 == 0]
        batches = [[*chain(*pool.map(partial(_language_batches, seed), some))]]
        networks = [fit_weights(batches[0], seed)]

        _LOG.info("fitting the backgrounds of %d conditions", len(conditions))
        own = list(pool.map(partial(_background, networks[0]), conditions))
        both = list(zip(conditions, own, strict=True))
        universal = {each.language: it for each, it in both if each.name == co.LANGUAGE_OUT}
        backgrounds = [Backgrounds(it, universal[each.language]) for each, it in both]

        _LOG.info("learning the features' weights in a reference")
        batches.append([*chain(*pool.map(partial(_reference_batches, seed), conditions, own))])
        networks.append(fit_weights(batches[1], seed))

        _LOG.info("measuring trials")
        observed = [
            *chain(*pool.map(partial(_observe, seed, networks[1]), conditions, backgrounds))
        ]
    return PreparedTraining(corpus, batches, networks, Examples(observed), seed)


def _share(corpus: Corpus) -> None:
    _shared["corpus"] = corpus


def _language_batches(seed: int, condition: co.Condition) -> list[ContrastBatch]:
    count = 3 if condition.name == co.MET else 1
    return list(weights.language_batches(_shared["corpus"], condition, count, seed))


def _reference_batches(seed: int, condition: co.Condition, own: Background) -> list[ContrastBatch]:
    return list(weights.reference_batches(_shared["corpus"], condition, own, seed))


def _background(network: WeightNetwork, condition: co.Condition) -> Background:
    return condition.fitted_texts(_shared["corpus"]).background(network)


def _observe(
    seed: int, network: WeightNetwork, condition: co.Condition, backgrounds: Backgrounds
) -> list[co.Observed]:
    observer = co.Observer(_shared["corpus"], condition, backgrounds, network, seed)
    return [*observer.observe(), *(observer.observe_hard() if condition.name == co.MET else ())]
