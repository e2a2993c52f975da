"""Runs the methods on each problem's counts."""

from collections.abc import Iterator, Mapping
from functools import partial
from typing import Any

import apache_beam as beam
from apache_beam.pvalue import PCollection, TaggedOutput
from apache_beam.transforms.window import GlobalWindows

from samehand.stylometry.core.errors import InputError
from samehand.stylometry.core.records import Rejection
from samehand.stylometry.core.references import Source
from samehand.stylometry.verifier.direct import MEASURED_TOGETHER
from samehand.stylometry.verifier.measuring import Measurement, References, measure
from samehand.stylometry.verifier.pieces import Piece, ProblemHeader, Slot, assemble, extract_all
from samehand.stylometry.verifier.settings import VerifierSettings
from samehand.transforms.routing import REJECTED, split
from samehand.transforms.stage import Stage, count
from samehand.transforms.verification.group import CountedProblem
from samehand.transforms.verification.reference import Reference, as_side_input, cohort_in

# Bounds the memory that problems with many texts take while they wait.
_MOST_PIECES_HELD = 256
_Pieces = list[tuple[Slot, Any]]


class Score(Stage):
    """Runs the methods, which compare the questioned text with the known ones.

    In: `CountedProblem`, from `GroupByProblem`.
    Out: a ``Measurement`` with each problem's figures; and a ``Rejection`` for each problem that
    a method refuses or that shares its id with another.

    ``source`` is what verdicts will say of where ``reference`` came from.
    """

    def __init__(
        self,
        settings: VerifierSettings,
        reference: Reference | None = None,
        source: str = Source.NONE,
    ) -> None:
        super().__init__()
        self.settings = settings
        self.reference = reference
        self.source = source

    def expand(
        self, problems: PCollection[CountedProblem]
    ) -> tuple[PCollection[Measurement], PCollection[Rejection]]:
        scorer = _Measure(self.settings, self.source)
        return split(problems, beam.ParDo(scorer, as_side_input(self.reference)))


class _Measure(beam.DoFn):
    """Scores problems in batches, since one matrix product is far cheaper than one each."""

    def __init__(self, settings: VerifierSettings, source: str) -> None:
        self._settings, self._source = settings, source

    def start_bundle(self) -> None:
        self._held: list[_Pieces] = []

    def process(self, problem: tuple[str, Any], packed: Mapping[str, bytes]) -> Iterator[Any]:
        self._references = References(self._source, partial(cohort_in, packed))
        pieces = [
            (Slot(*slot), Piece.unpacked(left) if left else counts)
            for slot, counts, left in problem[1]
        ]
        if fault := _fault_in(pieces):
            yield from _rejections(pieces, fault)
            return
        # Here, since a damaged reference is no one problem's fault.
        self._references.for_language(_headers(pieces)[0].language)
        self._held.append(pieces)
        if len(self._held) >= MEASURED_TOGETHER or sum(map(len, self._held)) > _MOST_PIECES_HELD:
            yield from self.finish_bundle()

    def finish_bundle(self) -> Iterator[Any]:
        held, self._held = self._held, []
        if held:
            yield from self._measured(held)

    def _measured(self, problems: list[_Pieces]) -> list[Any]:
        try:
            cases = [assemble(pieces, self._settings.seed) for pieces in self._counted(problems)]
            found = measure(cases, self._settings, self._references)
        except InputError as error:
            if len(problems) == 1:
                return _rejections(problems[0], str(error))
            # One at a time, to find which of them is at fault.
            return [result for pieces in problems for result in self._measured([pieces])]
        count("problems_measured", len(found))
        return [GlobalWindows.windowed_value(each) for each in found]

    def _counted(self, problems: list[_Pieces]) -> list[_Pieces]:
        """Encodes the pieces that `ExtractFeatures` deferred, and puts their counts in place."""
        left = [each for pieces in problems for _, each in pieces if isinstance(each, Piece)]
        found = extract_all(left, self._settings, self._references.for_language)
        count("pieces_counted", len(found))
        return [
            [(slot, found[each] if isinstance(each, Piece) else each) for slot, each in pieces]
            for pieces in problems
        ]


def _headers(pieces: _Pieces) -> list[ProblemHeader]:
    return [slot.header for slot, _ in pieces if slot.header]


def _fault_in(pieces: _Pieces) -> str | None:
    headers = _headers(pieces)
    if len(headers) > 1:
        return f"{len(headers)} problems have the id {headers[0].id}; give each its own"
    return next((str(counts) for _, counts in pieces if isinstance(counts, InputError)), None)


def _rejections(pieces: _Pieces, reason: str) -> list[TaggedOutput]:
    rejections = [Rejection(header.id, header.path, reason) for header in _headers(pieces)]
    count("rejections", len(rejections))
    return [TaggedOutput(REJECTED, GlobalWindows.windowed_value(each)) for each in rejections]
