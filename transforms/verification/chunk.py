"""Splits problems into texts and chunks that can be encoded separately."""

from collections.abc import Iterator
from typing import Any

from apache_beam.pvalue import PCollection

from samehand.stylometry.core.records import Problem
from samehand.stylometry.verifier.pieces import cut
from samehand.stylometry.verifier.settings import VerifierSettings
from samehand.transforms.batching import flat_map_in_batches
from samehand.transforms.stage import Stage, count

KeyedPiece = tuple[str, tuple[Any, Any]]
"""A digest of a piece's content; then the packed ``Piece``, and the fields of its ``Slot``."""


class Chunk(Stage):
    """Cuts each problem into pieces: its whole texts, and the chunks that a method asks for.

    In: normalized ``Problem``.
    Out: a `KeyedPiece` for each piece. Equal pieces have equal keys.
    """

    def __init__(self, settings: VerifierSettings) -> None:
        super().__init__()
        self.settings = settings

    def expand(self, problems: PCollection[Problem]) -> PCollection[KeyedPiece]:
        return problems | flat_map_in_batches(_cut, settings=self.settings)


def _cut(problem: Problem, settings: VerifierSettings) -> Iterator[tuple[str, Any]]:
    pieces = list(cut(problem, settings))
    count("pieces_cut", len(pieces))
    for piece, slot in pieces:
        # Beam encodes a plain tuple itself, but would pickle a named one.
        yield piece.key, (piece.packed(), tuple(slot))
