"""The stages of an attribution. Only facts, scores and a capped sample of parts are gathered."""

from collections.abc import Iterable, Iterator, Mapping
from typing import Any, TypeAlias

import apache_beam as beam
from apache_beam.pvalue import AsDict, AsIter, AsList, AsSingleton, PCollection

from samehand.stylometry.attribution import parts
from samehand.stylometry.attribution.copies import Copy, Sketches
from samehand.stylometry.attribution.parts import Counted
from samehand.stylometry.attribution.plan import Plan, check_candidates, make_plan
from samehand.stylometry.attribution.ranker import Ranker, fit_ranker
from samehand.stylometry.attribution.texts import Facts, Text, prepare
from samehand.stylometry.attribution.tree import MOST_QUESTIONED, Tree, grow_tree
from samehand.stylometry.attribution.trials import Trial, trial_length, trials_of
from samehand.stylometry.core.errors import InputError
from samehand.stylometry.core.records import CorpusText, Rejection
from samehand.stylometry.features.space import Vocabulary
from samehand.stylometry.text.tokens import Tokens
from samehand.stylometry.verifier.settings import VerifierSettings
from samehand.transforms.routing import attempt, split
from samehand.transforms.stage import Stage, count

_ALL_WORKS = -2
"""The key of the ranker for which no fold is held out."""

Rankers: TypeAlias = PCollection[tuple[int, Ranker]]
"""A fold's number, and the ranker that was fitted without the works in that fold."""
CandidateScores: TypeAlias = PCollection[tuple[str, list[float]]]
"""A questioned text's id, and a score for each of the plan's authors."""


class PrepareTexts(Stage):
    """Cleans each text, and notes its length, language and fingerprint.

    In: ``CorpusText``; a questioned text has no author.
    Out: ``Text``; and ``Rejection``.
    """

    def __init__(self, settings: VerifierSettings) -> None:
        super().__init__()
        self.settings = settings

    def expand(
        self, texts: PCollection[CorpusText]
    ) -> tuple[PCollection[Text], PCollection[Rejection]]:
        return split(texts, beam.Map(_prepare, self.settings))


class PlanAttribution(Stage):
    """Finds texts that copy each other, and settles the folds and how much of each text is used.

    In: ``(texts, rejections)``.
    Out: one ``Plan``; each text's ``Facts``; and ``Copy``.

    Errors call the corpus ``place``.
    """

    def __init__(self, place: str, seed: int) -> None:
        super().__init__()
        self.place = place
        self.seed = seed

    def expand(
        self, inputs: tuple[PCollection[Text], PCollection[Rejection]]
    ) -> tuple[PCollection[Plan], PCollection[Facts], PCollection[Copy]]:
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


class FitRankers(Stage):
    """Fits a ranker on all the candidates' works, and one without each fold.

    In: ``(texts, plan)``.
    Out: `Rankers`; and the ``Counted`` parts of texts on which they were fitted.
    """

    def __init__(self, families: tuple[str, ...]) -> None:
        super().__init__()
        self.families = families

    def expand(
        self, inputs: tuple[PCollection[Text], PCollection[Plan]]
    ) -> tuple[Rankers, PCollection[Counted]]:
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


class TryHeldOutWorks(Stage):
    """Ranks the candidates' own works as if they were questioned, to learn how often that is right.

    In: ``(texts, plan, facts, rankers)``.
    Out: ``Trial``, at the lengths of the questioned texts.
    """

    def expand(
        self, inputs: tuple[PCollection[Text], PCollection[Plan], PCollection[Facts], Rankers]
    ) -> PCollection[Trial]:
        texts, plan, facts, rankers = inputs
        lengths = (
            facts
            | "Lengths" >> beam.FlatMap(lambda f: [] if f.author else [trial_length(f.words)])
            | beam.Distinct()
        )
        sides = AsSingleton(plan), AsDict(rankers), AsList(lengths)
        return texts | "Try" >> beam.FlatMap(trials_of, *sides)


class RankCandidates(Stage):
    """Scores every candidate for each questioned text.

    In: ``(texts, rankers)``.
    Out: `CandidateScores`.
    """

    def expand(self, inputs: tuple[PCollection[Text], Rankers]) -> CandidateScores:
        texts, rankers = inputs
        return texts | "Score" >> beam.FlatMap(_scores, AsDict(rankers))


class GrowTree(Stage):
    """Clusters the candidates' works and the first questioned texts, for the report's picture.

    In: ``(texts, plan, facts, rankers, counted parts)``.
    Out: one ``Tree``.
    """

    def __init__(self, ids: Iterable[str]) -> None:
        super().__init__()
        self.shown = frozenset(sorted(ids)[:MOST_QUESTIONED])

    def expand(
        self,
        inputs: tuple[
            PCollection[Text], PCollection[Plan], PCollection[Facts], Rankers, PCollection[Counted]
        ],
    ) -> PCollection[Tree]:
        texts, plan, facts, rankers, counted = inputs
        shown = texts | "Count" >> beam.FlatMap(self._count, AsDict(rankers))
        sides = AsList(facts), AsIter(counted), AsDict(shown), AsDict(rankers)
        return plan | "Cluster" >> beam.Map(_tree, *sides)

    def _count(self, text: Text, rankers: Mapping[int, Ranker]) -> Iterator[tuple[str, Any]]:
        if not text.facts.author and text.facts.work in self.shown:
            yield text.facts.work, rankers[_ALL_WORKS].space.vocabulary.count(Tokens(text.text))


def _prepare(text: CorpusText, settings: VerifierSettings) -> Any:
    return attempt(lambda: prepare(text, settings), text.work, text.document.name, "texts_prepared")


def _copies(text: Text, sketches: Sketches) -> Iterator[Copy]:
    yield from sketches.found_in(text)


def _fit(
    fold: int, counted: list[Counted], vocabulary: Vocabulary, plan: Plan
) -> tuple[int, Ranker]:
    kept = (part for part in counted if part.share.fold != fold)
    count("rankers_fitted")
    return fold, fit_ranker(kept, vocabulary, len(plan.authors))


def _scores(text: Text, rankers: Mapping[int, Ranker]) -> Iterator[tuple[str, list[float]]]:
    if not text.facts.author:
        ranker = rankers[_ALL_WORKS]
        counts = ranker.space.vocabulary.count(Tokens(text.text))
        count("texts_ranked")
        yield text.facts.work, ranker.scores(counts).tolist()


def _tree(
    plan: Plan,
    facts: list[Facts],
    counted: Iterable[Counted],
    shown: Mapping[str, Any],
    rankers: Mapping[int, Ranker],
) -> Tree:
    return grow_tree(plan, facts, counted, shown, rankers[_ALL_WORKS])
