"""Makes verification problems of each questioned text and its best candidates."""

from collections.abc import Iterable, Iterator, Mapping
from typing import Any

import apache_beam as beam
from apache_beam.pvalue import AsDict, AsSingleton, PCollection

from samehand.stylometry.attribution import open_set
from samehand.stylometry.attribution.cautions import has_too_little_prose, is_foreign
from samehand.stylometry.attribution.plan import Plan
from samehand.stylometry.attribution.results import ranked
from samehand.stylometry.attribution.texts import Text
from samehand.stylometry.core.records import CorpusText, Problem
from samehand.transforms.attribution.rank import CandidateScores
from samehand.transforms.routing import Join
from samehand.transforms.stage import Stage, count


class Shortlist(Stage):
    """Makes a verification problem of each questioned text and each of its best candidates.

    In: ``(texts, plan, scores)``.
    Out: normalized ``Problem``; and every candidate's known passages as ``CorpusText``, which can
    serve as a reference.
    """

    def expand(
        self, inputs: tuple[PCollection[Text], PCollection[Plan], CandidateScores]
    ) -> tuple[PCollection[Problem], PCollection[CorpusText]]:
        texts, plans, scores = inputs
        plan = AsSingleton(plans)
        amounts = AsSingleton(plans | "Amounts" >> beam.Map(open_set.passages_per_text))
        known = texts | "Known" >> beam.FlatMap(_known, plan, amounts)
        sides = (
            known | "ByAuthor" >> beam.Map(lambda passage: (str(passage.author), passage)),
            texts | "Best" >> beam.FlatMap(_best, plan, AsDict(scores)),
        )
        return sides | Join() | "Problems" >> beam.FlatMap(_problems), known


def _known(text: Text, plan: Plan, amounts: Mapping[tuple[str, str], int]) -> Iterator[CorpusText]:
    if most := amounts.get(text.facts.key):
        yield from open_set.known_passages(text, most, plan.language)


def _best(text: Text, plan: Plan, scores: Mapping[str, list[float]]) -> Iterator[tuple[str, Any]]:
    facts = text.facts
    if not (facts.author or is_foreign(facts, plan) or has_too_little_prose(facts)):
        for place, author in enumerate(ranked(scores[text.facts.work])[: open_set.SHORTLIST]):
            yield plan.authors[author], (text, place)


def _problems(joined: tuple[str, tuple[Iterable[CorpusText], Iterable[Any]]]) -> Iterator[Problem]:
    passages, questioned = joined[1]
    known = list(passages)
    for text, place in questioned:
        count("problems_shortlisted")
        yield open_set.problem_for(text, place, known)
