"""Measures a run's verdicts against the truth."""

from collections.abc import Iterable, Mapping
from typing import Any, TypeAlias

import apache_beam as beam
from apache_beam.pvalue import AsDict, AsIter, PCollection

from samehand.stylometry.core.records import Rejection
from samehand.stylometry.evaluation.summary import Outcome, summarize
from samehand.stylometry.verifier.verdicts import Verdict
from samehand.transforms.stage import Stage

Truth: TypeAlias = PCollection[tuple[str, bool]]
"""Each problem's id, and whether one author wrote both sides."""
Summary: TypeAlias = PCollection[dict[str, Any]]
"""One element, as in ``summary.json``."""


class Summarize(Stage):
    """Counts the verdicts, and works out the metrics of those whose truth is known.

    In: ``(verdicts, rejections, truth)``.
    Out: one dict, as in ``summary.json``.

    This is the only step of a verification that sees the truth, besides the report on it.
    """

    def __init__(self, seed: int = 0) -> None:
        super().__init__()
        self.seed = seed

    def expand(self, inputs: tuple[PCollection[Verdict], PCollection[Rejection], Truth]) -> Summary:
        verdicts, rejections, truth = inputs
        outcomes = verdicts | "Outcomes" >> beam.Map(Outcome.of)
        sides = AsIter(outcomes), AsIter(rejections), AsDict(truth)
        once = verdicts.pipeline | "Once" >> beam.Impulse()
        return once | "Metrics" >> beam.Map(_summarize, *sides, self.seed)


def _summarize(
    _: bytes,
    outcomes: Iterable[Outcome],
    rejections: Iterable[Rejection],
    truth: Mapping[str, bool],
    seed: int,
) -> dict[str, Any]:
    return summarize(outcomes, (each.id for each in rejections), truth, seed)
