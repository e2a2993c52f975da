"""Brings each problem's counts together again."""

from collections.abc import Iterable
from typing import Any

import apache_beam as beam
from apache_beam.pvalue import PCollection

from samehand.transforms.stage import Stage
from samehand.transforms.verification.extract import CountedPiece

CountedProblem = tuple[str, Iterable[tuple[Any, Any, Any]]]
"""A problem's id; then what a `CountedPiece` holds, for each of its pieces."""


class GroupByProblem(Stage):
    """Gathers the counted pieces of each problem.

    In: `CountedPiece`, from `ExtractFeatures`.
    Out: one `CountedProblem` for each id.
    """

    def expand(self, counted: PCollection[CountedPiece]) -> PCollection[CountedProblem]:
        return counted | beam.GroupByKey()
