"""The stages of an attribution. Only facts, scores and a capped sample of parts are gathered."""

from collections.abc import Iterable, Iterator, Mapping
from typing import Any

import apache_beam as beam
from apache_beam.pvalue import AsDict, AsIter, AsList, AsSingleton

from samehand.stylometry.attribution import parts
from samehand.stylometry.attribution.copies import Copy, Sketches
from samehand.stylometry.attribution.parts import Counted
from samehand.stylometry.attribution.plan import Plan, check_candidates, make_plan
from samehand.stylometry.attribution.ranker import Ranker, fit_ranker
from samehand.stylometry.attribution.texts import Facts, Text, prepare
from samehand.stylometry.attribution.tree import MOST_QUESTIONED, Tree, grow_tree
from samehand.stylometry.attribution.trials import trial_length, trials_of
from samehand.stylometry.core.errors import InputError
from samehand.stylometry.core.records import CorpusText, Rejection
from samehand.stylometry.features.space import Vocabulary
from samehand.stylometry.text.tokens import Tokens
from samehand.stylometry.verifier.settings import VerifierSettings
from samehand.transforms.routing import PROBLEM_FAULTS, failure, routed, split

_ALL_WORKS = -2
"""The key of the ranker for which no fold is held out."""


class PrepareTexts(beam.PTransform):
    """``CorpusText`` in, with no author if questioned; out come ``Text`` and ``Rejection``."""

    def __init__(self, settings: VerifierSettings) -> None:
        super().__init__()
        self.settings = settings

    def expand(self, texts: beam.PCollection) -> Any:
        return split(texts, beam.Map(_prepare, self.settings))


class PlanAttribution(beam.PTransform):
    """Takes ``(texts, rejections)``; out come one ``Plan``, each text's ``Facts``, and ``Copy``.

    Errors call the corpus ``place``.
    """

    def __init__(self, place: str, seed: int) -> None:
        super().__init__()
        self.place = place
        self.seed = seed

    def expand(self, inputs: Any) -> Any:
        texts, rejections = inputs
        once = texts.pipeline | beam.Impulse()
        facts = texts | "Facts" >> beam.Map(lambda text: text.facts)
        sketches = once | "Sketches" >> beam.Map(lambda _, all: Sketches(all), AsIter(facts))
        copies = texts | "FindCopies" >> beam.FlatMap(_copies, AsSingleton(sketches))
        sides = AsList(facts), AsList(copies), AsList(rejections)
        return once | "Plan" >> beam.Map(self._plan, *sides), facts, copies

    def _plan(
        self, _: bytes, facts: list[Facts], copies: list[Copy], rejections: list[Rejection]
    ) -> Plan:
        try:
            check_candidates(list({each.author for each in facts} - {""}), self.place)
        except InputError as error:
            reasons = sorted(each.reason for each in rejections)
            raise InputError("; ".join([str(error), *reasons[:1]])) from None
        return make_plan(facts, copies, self.seed)


class FitRankers(beam.PTransform):
    """Takes ``(texts, plan)``; out come ``(fold, Ranker)``, for each fold and for all works, and
    the ``Counted`` parts."""

    def __init__(self, families: tuple[str, ...]) -> None:
        super().__init__()
        self.families = families

    def expand(self, inputs: Any) -> Any:
        texts, plans = inputs
        plan = AsSingleton(plans)
        cut = texts | "Cut" >> beam.FlatMap(parts.parts_of, plan)
        sample = AsList(cut | "Sample" >> beam.Filter(parts.shapes_vocabulary, plan))
        vocabulary = AsSingleton(plans | "Vocabulary" >> beam.Map(self._vocabulary, sample))
        counted = cut | "Count" >> beam.Map(parts.count_part, vocabulary)
        rankers = (
            plans
            | "Folds" >> beam.FlatMap(lambda made: [_ALL_WORKS, *made.folds])
            | "Spread" >> beam.Reshuffle()
            | "Fit" >> beam.Map(_fit, AsList(counted), vocabulary, plan)
        )
        return rankers, counted

    def _vocabulary(self, plan: Plan, sample: list[parts.Part]) -> Vocabulary:
        return parts.choose_vocabulary(sample, plan, self.families)


class TryHeldOutWorks(beam.PTransform):
    """Takes ``(texts, plan, facts, rankers)``; out comes ``Trial``, at the questioned lengths."""

    def expand(self, inputs: Any) -> beam.PCollection:
        texts, plan, facts, rankers = inputs
        lengths = (
            facts
            | "Lengths" >> beam.FlatMap(lambda f: [] if f.author else [trial_length(f.words)])
            | beam.Distinct()
        )
        sides = AsSingleton(plan), AsDict(rankers), AsList(lengths)
        return texts | "Try" >> beam.FlatMap(trials_of, *sides)


class RankCandidates(beam.PTransform):
    """Takes ``(texts, rankers)``; out comes ``(id, scores)`` for each questioned text."""

    def expand(self, inputs: Any) -> beam.PCollection:
        texts, rankers = inputs
        return texts | "Score" >> beam.FlatMap(_scores, AsDict(rankers))


class GrowTree(beam.PTransform):
    """Takes ``(texts, plan, facts, rankers, parts)``; out comes one ``Tree``."""

    def __init__(self, ids: Iterable[str]) -> None:
        super().__init__()
        self.shown = frozenset(sorted(ids)[:MOST_QUESTIONED])

    def expand(self, inputs: Any) -> beam.PCollection:
        texts, plan, facts, rankers, counted = inputs
        shown = texts | "Count" >> beam.FlatMap(self._count, AsDict(rankers))
        sides = AsList(facts), AsIter(counted), AsDict(shown), AsDict(rankers)
        return plan | "Cluster" >> beam.Map(_tree, *sides)

    def _count(self, text: Text, rankers: Mapping[int, Ranker]) -> Iterator[tuple[str, Any]]:
        if not text.facts.author and text.facts.work in self.shown:
            yield text.facts.work, rankers[_ALL_WORKS].space.vocabulary.count(Tokens(text.text))


def _prepare(text: CorpusText, settings: VerifierSettings) -> Any:
    try:
        return routed(prepare(text, settings))
    except PROBLEM_FAULTS as error:
        return routed(failure(text.work, text.document.name, error))


def _copies(text: Text, sketches: Sketches) -> Iterator[Copy]:
    yield from sketches.found_in(text)


def _fit(
    fold: int, counted: list[Counted], vocabulary: Vocabulary, plan: Plan
) -> tuple[int, Ranker]:
    kept = (part for part in counted if part.share.fold != fold)
    return fold, fit_ranker(kept, vocabulary, len(plan.authors))


def _scores(text: Text, rankers: Mapping[int, Ranker]) -> Iterator[tuple[str, list[float]]]:
    if not text.facts.author:
        ranker = rankers[_ALL_WORKS]
        counts = ranker.space.vocabulary.count(Tokens(text.text))
        yield text.facts.work, ranker.scores(counts).tolist()


def _tree(
    plan: Plan,
    facts: list[Facts],
    counted: Iterable[Counted],
    shown: Mapping[str, Any],
    rankers: Mapping[int, Ranker],
) -> Tree:
    return grow_tree(plan, facts, counted, shown, rankers[_ALL_WORKS])
