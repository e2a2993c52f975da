"""Chunking, counting, and grouping the counts by problem."""

from collections.abc import Iterator, Mapping
from typing import Any

import apache_beam as beam

from samehand.stylometry.core.records import Problem
from samehand.stylometry.verifier.pieces import Piece, Slot, cut, extract
from samehand.stylometry.verifier.settings import VerifierSettings
from samehand.transforms.routing import PROBLEM_FAULTS
from samehand.transforms.verification.reference import as_side_input, cohort_in


class Chunk(beam.PTransform):
    """Normalized ``Problem`` in; out come its texts and chunks, keyed by their content."""

    def __init__(self, settings: VerifierSettings) -> None:
        super().__init__()
        self.settings = settings

    def expand(self, problems: beam.PCollection) -> beam.PCollection:
        return problems | beam.FlatMap(_cut, self.settings)


class ExtractFeatures(beam.PTransform):
    """Takes what `Chunk` gives, and counts each distinct text once, keyed by problem id.

    ``reference`` is what `BuildReference` gives; its vocabulary decides what is counted.
    """

    def __init__(
        self, settings: VerifierSettings, reference: beam.PCollection | None = None
    ) -> None:
        super().__init__()
        self.settings = settings
        self.reference = reference

    def expand(self, pieces: beam.PCollection) -> beam.PCollection:
        return (
            pieces
            | "GroupByText" >> beam.GroupByKey()
            | "Count" >> beam.FlatMap(_extract, self.settings, as_side_input(self.reference))
        )


class GroupByProblem(beam.PTransform):
    """Takes what `ExtractFeatures` gives; out comes one element a problem."""

    def expand(self, counted: beam.PCollection) -> beam.PCollection:
        return counted | beam.GroupByKey()


def _cut(problem: Problem, settings: VerifierSettings) -> Iterator[tuple[str, Any]]:
    for piece, slot in cut(problem, settings):
        # Beam encodes a plain tuple itself, but would pickle a named one.
        yield piece.key, (tuple(piece), tuple(slot))


def _extract(
    uses: tuple[str, Any], settings: VerifierSettings, packed: Mapping[str, bytes]
) -> Iterator[tuple[str, Any]]:
    counted: Any = None
    for fields, slot in uses[1]:
        if counted is None:
            piece = Piece(*fields)
            try:
                counted = extract(piece, settings, cohort_in(packed, piece.language))
            except PROBLEM_FAULTS as error:
                counted = error  # Its problems are rejected once they are whole.
        yield Slot(*slot).problem_id, (slot, counted)
