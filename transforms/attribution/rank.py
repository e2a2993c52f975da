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
from samehand.stylometry.attribution.trials import HeldOut, Trial, held_out, trial_length, trials_of
from samehand.stylometry.core.errors import InputError
from samehand.stylometry.core.records import CorpusText, Rejection
from samehand.stylometry.features.space import Vocabulary
from samehand.stylometry.text.tokens import Tokens
from samehand.stylometry.verifier.settings import VerifierSettings
from samehand.transforms.routing import attempt, split
from samehand.transforms.stage import Stage, count

CandidateScores: TypeAlias = PCollection[tuple[str, list[float]]]
"""A questioned text's id, and a score for each of the plan's authors."""
_Fitted: TypeAlias = tuple[
    PCollection[Text],
    PCollection[Plan],
    PCollection[Facts],
    PCollection[Ranker],
    PCollection[Counted],
]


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


class FitRanker(Stage):
    """Fits a ranker on all the candidates' works.

    In: ``(texts, plan)``.
    Out: one ``Ranker``; and the ``Counted`` parts of texts on which it was fitted.
    """

    def __init__(self, families: tuple[str, ...]) -> None:
        super().__init__()
        self.families = families

    def expand(
        self, inputs: tuple[PCollection[Text], PCollection[Plan]]
    ) -> tuple[PCollection[Ranker], PCollection[Counted]]:
        texts, plans = inputs
        plan = AsSingleton(plans)
        cut = texts | "Cut" >> beam.FlatMap(parts.parts_of, plan)
        sample = AsList(cut | "Sample" >> beam.Filter(parts.shapes_vocabulary, plan))
        vocabulary = AsSingleton(plans | "Vocabulary" >> beam.Map(self._vocabulary, sample))
        counted = cut | "Count" >> beam.Map(parts.count_part, vocabulary)
        return plans | "Fit" >> beam.Map(_fit, AsIter(counted), vocabulary), counted

    def _vocabulary(self, plan: Plan, sample: list[parts.Part]) -> Vocabulary:
        return parts.choose_vocabulary(sample, plan, self.families)


class TryHeldOutWorks(Stage):
    """Ranks the candidates' own works as if they were questioned, to learn how often that is right.

    In: ``(texts, plan, facts, ranker, counted parts)``.
    Out: ``Trial``, at the lengths of the questioned texts.

    A fold's ranker is fitted where its passages are scored. With many candidates it is too large
    to send to every worker.
    """

    def expand(self, inputs: _Fitted) -> PCollection[Trial]:
        texts, plans, facts, ranker, counted = inputs
        plan = AsSingleton(plans)
        vocabulary = AsSingleton(ranker | "Vocabulary" >> beam.Map(lambda r: r.space.vocabulary))
        lengths = (
            facts
            | "Lengths" >> beam.FlatMap(lambda f: [] if f.author else [trial_length(f.words)])
            | beam.Distinct()
        )
        return (
            texts
            | "Count" >> beam.FlatMap(held_out, plan, vocabulary, AsList(lengths))
            | "ByFold" >> beam.GroupByKey()
            | "Try" >> beam.FlatMap(_try_fold, AsIter(counted), vocabulary, plan)
        )


class RankCandidates(Stage):
    """Scores every candidate for each questioned text.

    In: ``(texts, ranker)``.
    Out: `CandidateScores`.
    """

    def expand(self, inputs: tuple[PCollection[Text], PCollection[Ranker]]) -> CandidateScores:
        texts, ranker = inputs
        return texts | "Score" >> beam.FlatMap(_scores, AsSingleton(ranker))


class GrowTree(Stage):
    """Clusters the candidates' works and the first questioned texts, for the report's picture.

    In: ``(texts, plan, facts, ranker, counted parts)``.
    Out: one ``Tree``.
    """

    def __init__(self, ids: Iterable[str]) -> None:
        super().__init__()
        self.shown = frozenset(sorted(ids)[:MOST_QUESTIONED])

    def expand(self, inputs: _Fitted) -> PCollection[Tree]:
        texts, plan, facts, ranker, counted = inputs
        shown = texts | "Count" >> beam.FlatMap(self._count, AsSingleton(ranker))
        sides = AsList(facts), AsIter(counted), AsDict(shown), AsSingleton(ranker)
        return plan | "Cluster" >> beam.Map(_tree, *sides)

    def _count(self, text: Text, ranker: Ranker) -> Iterator[tuple[str, Any]]:
        if not text.facts.author and text.facts.work in self.shown:
            yield text.facts.work, ranker.space.vocabulary.count(Tokens(text.text))


def _prepare(text: CorpusText, settings: VerifierSettings) -> Any:
    return attempt(lambda: prepare(text, settings), text.work, text.document.name, "texts_prepared")


def _copies(text: Text, sketches: Sketches) -> Iterator[Copy]:
    yield from sketches.found_in(text)


def _fit(plan: Plan, counted: Iterable[Counted], vocabulary: Vocabulary) -> Ranker:
    count("rankers_fitted")
    return fit_ranker(counted, vocabulary, len(plan.authors))


def _try_fold(
    group: tuple[int, Iterable[HeldOut]],
    counted: Iterable[Counted],
    vocabulary: Vocabulary,
    plan: Plan,
) -> Iterator[Trial]:
    fold, held = group
    others = (part for part in counted if part.share.fold != fold)
    yield from trials_of(held, _fit(plan, others, vocabulary))


def _scores(text: Text, ranker: Ranker) -> Iterator[tuple[str, list[float]]]:
    if not text.facts.author:
        counts = ranker.space.vocabulary.count(Tokens(text.text))
        count("texts_ranked")
        yield text.facts.work, ranker.scores(counts).tolist()


def _tree(
    plan: Plan,
    facts: list[Facts],
    counted: Iterable[Counted],
    shown: Mapping[str, Any],
    ranker: Ranker,
) -> Tree:
    return grow_tree(plan, facts, counted, shown, ranker)
