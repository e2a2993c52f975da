"""Counts the features of each distinct piece of text."""

from collections.abc import Iterator, Mapping
from typing import Any

import apache_beam as beam
from apache_beam.pvalue import PCollection

from samehand.stylometry.core.errors import InputError
from samehand.stylometry.verifier.pieces import Piece, Slot, extract
from samehand.stylometry.verifier.settings import VerifierSettings
from samehand.transforms.stage import Stage, count
from samehand.transforms.verification.chunk import KeyedPiece
from samehand.transforms.verification.reference import Reference, as_side_input, cohort_in

CountedPiece = tuple[str, tuple[Any, Any]]
"""A problem's id; then the fields of a ``Slot``, and the counts of the piece that belongs there."""


class ExtractFeatures(Stage):
    """Counts each distinct piece once, however many problems have it.

    In: `KeyedPiece`, from `Chunk`.
    Out: a `CountedPiece` for each use of a piece.

    ``reference`` is what `BuildReference` gives; its vocabulary decides what is counted.
    """

    def __init__(self, settings: VerifierSettings, reference: Reference | None = None) -> None:
        super().__init__()
        self.settings = settings
        self.reference = reference

    def expand(self, pieces: PCollection[KeyedPiece]) -> PCollection[CountedPiece]:
        return (
            pieces
            | "GroupByText" >> beam.GroupByKey()
            | "Count" >> beam.FlatMap(_extract, self.settings, as_side_input(self.reference))
        )


def _extract(
    uses: tuple[str, Any], settings: VerifierSettings, packed: Mapping[str, bytes]
) -> Iterator[tuple[str, Any]]:
    counts = None
    for number, (piece, slot) in enumerate(uses[1]):
        if number == 0:
            counts = _counts(Piece(*piece), settings, packed)
        yield Slot(*slot).problem_id, (slot, counts)


def _counts(piece: Piece, settings: VerifierSettings, packed: Mapping[str, bytes]) -> Any:
    cohort = cohort_in(packed, piece.language)  # A damaged reference is no one problem's fault.
    count("pieces_counted")
    try:
        return extract(piece, settings, cohort)
    except InputError as error:
        return error  # `Score` rejects the piece's problems, once they are whole.
