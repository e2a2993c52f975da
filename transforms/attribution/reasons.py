"""Finds the habits that part each questioned text's first two candidates."""

from collections.abc import Iterable, Iterator, Mapping
from typing import Any, TypeAlias

import apache_beam as beam
from apache_beam.pvalue import AsDict, AsSingleton, PCollection

from samehand.stylometry.attribution import reasons
from samehand.stylometry.attribution.plan import Plan
from samehand.stylometry.attribution.results import ranked
from samehand.stylometry.attribution.texts import Text
from samehand.transforms.attribution.rank import CandidateScores
from samehand.transforms.routing import Join
from samehand.transforms.stage import Stage, count

Pairs = dict[str, list[str]]
"""By a questioned text's id, its first two candidates."""
ReasonRows: TypeAlias = PCollection[tuple[str, list[dict[str, Any]]]]


class GiveReasons(Stage):
    """Compares the first `reasons.MOST_TEXTS` questioned texts with their two best candidates.

    In: ``(texts, plan, scores)``.
    Out: ``(id, rows)``, where the rows are the text's ``reasons``.
    """

    def __init__(self, families: tuple[str, ...]) -> None:
        super().__init__()
        self.families = families

    def expand(
        self, inputs: tuple[PCollection[Text], PCollection[Plan], CandidateScores]
    ) -> ReasonRows:
        texts, plan, scores = inputs
        pairs = AsSingleton(plan | "Pairs" >> beam.Map(_pairs, AsDict(scores)))
        sides = (
            texts | "Questioned" >> beam.FlatMap(_questioned, pairs),
            texts
            | "Excerpts" >> beam.FlatMap(_excerpts, pairs)
            | "ByAuthor" >> beam.GroupByKey()
            | "ToTexts" >> beam.FlatMap(_to_texts, pairs),
        )
        return sides | Join() | "Reasons" >> beam.FlatMap(_reasons, pairs, self.families)


def _pairs(plan: Plan, scores: Mapping[str, list[float]]) -> Pairs:
    ids = sorted(scores)[: reasons.MOST_TEXTS]
    return {id: [plan.authors[at] for at in ranked(scores[id])[:2]] for id in ids}


def _questioned(text: Text, pairs: Pairs) -> Iterator[tuple[str, Text]]:
    if not text.facts.author and text.facts.work in pairs:
        yield text.facts.work, text


def _excerpts(text: Text, pairs: Pairs) -> Iterator[tuple[str, reasons.Excerpt]]:
    if any(text.facts.author in pair for pair in pairs.values()):
        yield text.facts.author, reasons.excerpt_of(text)


def _to_texts(grouped: tuple[str, Iterable[Any]], pairs: Pairs) -> Iterator[tuple[str, Any]]:
    author, excerpts = grouped
    chosen = reasons.standing_for(excerpts)
    return ((id, (author, chosen)) for id, pair in pairs.items() if author in pair)


def _reasons(
    joined: tuple[str, Any], pairs: Pairs, families: tuple[str, ...]
) -> Iterator[tuple[str, list[dict[str, Any]]]]:
    id, (texts, candidates) = joined
    by_author = dict(candidates)
    for text in texts:
        count("texts_explained")
        found = reasons.reasons_for(text, [by_author[author] for author in pairs[id]], families)
        yield id, found.rows(*pairs[id])
