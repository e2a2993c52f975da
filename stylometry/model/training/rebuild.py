"""The steps of a training, in order: counts, weights, measured trials, scorer, backgrounds."""

import logging
import multiprocessing
from collections.abc import Iterable, Sequence
from concurrent.futures import ProcessPoolExecutor
from dataclasses import dataclass
from functools import partial

from samehand.stylometry.model.background import Background
from samehand.stylometry.model.compare import Backgrounds
from samehand.stylometry.model.shipped import ANY_LANGUAGE, StyleModel
from samehand.stylometry.model.training import conditions as co
from samehand.stylometry.model.training.backgrounds import Statistics, Weigher, sample
from samehand.stylometry.model.training.corpus import Corpus, Text, all_cleaned, grouped
from samehand.stylometry.model.training.scorer import RECIPES, Examples, Recipe, fit_scorer
from samehand.stylometry.model.training.weights import Batch, batches, fit_weights

_LOG = logging.getLogger("samehand")
_shared: dict[str, Corpus] = {}


@dataclass(frozen=True, eq=False)
class Training:
    """The costly parts of a training, from which `model` fits the rest."""

    corpus: Corpus
    batches: Sequence[Batch]
    weigher: Weigher
    examples: Examples
    seed: int

    def model(
        self, left_out: Iterable[str] = (), recipes: dict[str, Recipe] = RECIPES
    ) -> StyleModel:
        """The model. With sources ``left_out``, its weights, backgrounds and scorer lack them."""
        sources, weigher = set(left_out), self.weigher
        if sources:
            weigher = fit_weights([b for b in self.batches if b.source not in sources], self.seed)
        rows = self.corpus.rows(lambda text: text.source not in sources)
        backgrounds = {}
        for code, own in (
            grouped(self.corpus.texts, rows, "language") | {ANY_LANGUAGE: rows}
        ).items():
            most = co.TEXTS_A_SOURCE[co.LANGUAGE_OUT if code == ANY_LANGUAGE else co.MET]
            chosen = sample(self.corpus, own, most, self.seed)
            statistics = Statistics(self.corpus, chosen, universal=code == ANY_LANGUAGE)
            backgrounds[code] = statistics.background(weigher)
        wanted = ~self.examples.among("source", *sources)
        return StyleModel.of(backgrounds, fit_scorer(self.examples, self.seed, wanted, recipes))


def prepare(texts: Sequence[Text], seed: int = 0, workers: int = 1) -> Training:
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
        _LOG.info("learning the features' weights")
        some = [each for n, each in enumerate(conditions) if each.name == co.MET or n % 5 == 0]
        found = [batch for part in pool.map(partial(_batches, seed), some) for batch in part]
        weigher = fit_weights(found, seed)

        _LOG.info("measuring trials under %d conditions", len(conditions))
        apart = {each.language: each for each in conditions if each.name == co.LANGUAGE_OUT}
        fitted = dict(
            zip(apart, pool.map(partial(_background, weigher), apart.values()), strict=True)
        )
        universal = [fitted[each.language] for each in conditions]
        parts = pool.map(partial(_observe, seed, weigher), conditions, universal)
        observed = [each for part in parts for each in part]
        met = [each for each in conditions if each.name == co.MET]
        universal = [fitted[each.language] for each in met]
        parts = pool.map(partial(_observe, seed + 1, weigher, hard=True), met, universal)
        observed += [each for part in parts for each in part]
    return Training(corpus, found, weigher, Examples(observed), seed)


def _share(corpus: Corpus) -> None:
    _shared["corpus"] = corpus


def _batches(seed: int, condition: co.Condition) -> list[Batch]:
    return list(batches(_shared["corpus"], condition, 3 if condition.name == co.MET else 1, seed))


def _background(weigher: Weigher, condition: co.Condition) -> Background:
    return condition.statistics(_shared["corpus"]).background(weigher)


def _observe(
    seed: int, weigher: Weigher, condition: co.Condition, universal: Background, hard: bool = False
) -> list[co.Observed]:
    own = universal if condition.name == co.LANGUAGE_OUT else _background(weigher, condition)
    observer = co.Observer(_shared["corpus"], condition, Backgrounds(own, universal), seed)
    return list(observer.observe_hard() if hard else observer.observe())
