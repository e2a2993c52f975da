"""Has the verifier weigh chosen pairs of a collection's texts."""

import json
from collections.abc import Iterable, Iterator
from typing import Any

import apache_beam as beam
from apache_beam.pvalue import PCollection

from samehand.stylometry.clustering.one_hand import Pair
from samehand.stylometry.core.records import CorpusText, Document, Problem
from samehand.stylometry.verifier.verdicts import Verdict
from samehand.transforms.routing import Join
from samehand.transforms.stage import Stage
from samehand.transforms.verification.verify import Verify


class WeighPairs(Stage):
    """Makes a problem of each pair, and verifies it.

    In: ``(texts, pairs)``: cleaned ``CorpusText``, and distinct pairs of their ids.
    Out: ``(pair, log10 LR or None)``, for each pair that the verifier did not reject.
    """

    def __init__(self, verify: Verify) -> None:
        super().__init__()
        self.verify = verify

    def expand(
        self, inputs: tuple[PCollection[CorpusText], PCollection[Pair]]
    ) -> PCollection[tuple[Pair, float | None]]:
        texts, pairs = inputs
        by_id = texts | "Key" >> beam.Map(lambda text: (text.work, text))
        verified = (
            (by_id, pairs | "Places" >> beam.FlatMap(_places))
            | Join()
            | "Sides" >> beam.FlatMapTuple(_sides).with_output_types(tuple[str, Any])
            | "ByPair" >> beam.GroupByKey()
            | "Problems" >> beam.MapTuple(_problem)
            | self.verify
        )
        return verified.verdicts | "Ratios" >> beam.Map(_ratio)


def _places(pair: Pair) -> Iterator[tuple[str, tuple[str, int]]]:
    for side, id in enumerate(pair):
        yield id, (json.dumps(pair), side)


def _sides(id: str, joined: Any) -> Iterator[tuple[str, Any]]:
    (text,), places = joined
    for problem, side in places:
        yield problem, (side, Document(id, text.document.text), text.language)


def _problem(id: str, sides: Iterable[Any]) -> Problem:
    (_, known, language), (_, questioned, _) = sorted(sides)
    return Problem(id, (known,), questioned, language)


def _ratio(verdict: Verdict) -> Any:
    return tuple(json.loads(verdict.id)), verdict.log10_lr
