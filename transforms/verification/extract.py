"""Counts the features of each distinct piece of text."""

from collections.abc import Iterator, Mapping
from itertools import chain, islice
from typing import Any

import apache_beam as beam
from apache_beam.pvalue import PCollection

from samehand.stylometry.core.errors import InputError
from samehand.stylometry.verifier.pieces import PackedPiece, Piece, Slot, extract
from samehand.stylometry.verifier.settings import VerifierSettings
from samehand.transforms.stage import Stage, count
from samehand.transforms.verification.chunk import KeyedPiece
from samehand.transforms.verification.reference import Reference, as_side_input, cohort_in

CountedPiece = tuple[str, tuple[Any, Any, Any]]
"""A problem's id; then the fields of a ``Slot``, the counts of the piece that belongs there, and
the piece itself if it has yet to be counted."""

# Of packed text. A longer piece is worth spreading over the workers, even within one problem.
_MOST_BYTES_DEFERRED = 20_000
# Counting a shorter piece again, in a batch, costs less than shuffling its counts.
_MOST_BYTES_RECOUNTED = 2_000


class ExtractFeatures(Stage):
    """Counts each distinct piece once, however many problems have it.

    In: `KeyedPiece`, from `Chunk`.
    Out: a `CountedPiece` for each use of a piece.

    Counts are over ten times the size of their text in a shuffle. So `Score` is left to count a
    piece of under about 700 words, and one of under about 7,000 that only one problem has.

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
    group: tuple[str, Any], settings: VerifierSettings, packed: Mapping[str, bytes]
) -> Iterator[tuple[str, Any]]:
    uses = iter(group[1])
    first_two = list(islice(uses, 2))
    piece = first_two[0][0]
    if len(piece[0]) <= (_MOST_BYTES_DEFERRED if len(first_two) == 1 else _MOST_BYTES_RECOUNTED):
        counts, left = None, piece
    else:
        counts, left = _counts_of(piece, settings, packed), None
    for _, slot in chain(first_two, uses):
        yield Slot(*slot).problem_id, (slot, counts, left)


def _counts_of(piece: PackedPiece, settings: VerifierSettings, packed: Mapping[str, bytes]) -> Any:
    """What the methods make of a piece, or the ``InputError`` with which one refuses it."""
    whole = Piece.unpacked(piece)
    cohort = cohort_in(packed, whole.language)  # A damaged reference is no one problem's fault.
    count("pieces_counted")
    try:
        return extract(whole, settings, cohort)
    except InputError as error:
        return error  # `Score` rejects the piece's problems, once they are whole.
