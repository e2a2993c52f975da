"""Deviation scores, and the votes or fusion that make verdicts of them."""

from collections.abc import Iterator, Mapping
from functools import partial
from typing import Any

import apache_beam as beam
from apache_beam.transforms.window import GlobalWindows

from samehand.stylometry.verifier.direct import MEASURED_TOGETHER
from samehand.stylometry.verifier.measuring import NO_REFERENCE, References, measure
from samehand.stylometry.verifier.pieces import Slot, assemble
from samehand.stylometry.verifier.settings import VerifierSettings
from samehand.stylometry.verifier.verdicts import Judge
from samehand.transforms.routing import PROBLEM_FAULTS, REJECTED, failure, split
from samehand.transforms.verification.reference import as_side_input, cohort_in

_PIECES_HELD = 256


class Score(beam.PTransform):
    """Takes what `GroupByProblem` gives; out come each problem's figures, and ``Rejection``.

    ``source`` is what verdicts will say of where ``reference`` came from.
    """

    def __init__(
        self,
        settings: VerifierSettings,
        reference: beam.PCollection | None = None,
        source: str = NO_REFERENCE,
    ) -> None:
        super().__init__()
        self.settings = settings
        self.reference = reference
        self.source = source

    def expand(self, problems: beam.PCollection) -> Any:
        scorer = _Measure(self.settings, self.source)
        return split(problems, beam.ParDo(scorer, as_side_input(self.reference)))


class Decide(beam.PTransform):
    """Takes the figures that `Score` gives; out comes ``Verdict``."""

    def __init__(self, judge: Judge) -> None:
        super().__init__()
        self.judge = judge

    def expand(self, measured: beam.PCollection) -> beam.PCollection:
        return measured | "Verdict" >> beam.Map(self.judge.decide)


class _Measure(beam.DoFn):
    """Holds a few problems back, since one matrix product for all is far cheaper than one each."""

    def __init__(self, settings: VerifierSettings, source: str) -> None:
        self._settings, self._source = settings, source

    def start_bundle(self) -> None:
        self._held: list[list[Any]] = []

    def process(self, problem: tuple[str, Any], packed: Mapping[str, bytes]) -> Iterator[Any]:
        self._references = References(self._source, partial(cohort_in, packed))
        self._held.append([(Slot(*slot), counted) for slot, counted in problem[1]])
        if len(self._held) >= MEASURED_TOGETHER or sum(map(len, self._held)) > _PIECES_HELD:
            yield from self.finish_bundle()

    def finish_bundle(self) -> Iterator[Any]:
        held, self._held = self._held, []
        if held:
            yield from self._measured(held)

    def _measured(self, problems: list[list[Any]]) -> list[Any]:
        try:
            for _, counted in (pair for problem in problems for pair in problem):
                if isinstance(counted, Exception):
                    raise counted
            cases = [assemble(problem, self._settings.seed) for problem in problems]
            found = measure(cases, self._settings, self._references)
            return [GlobalWindows.windowed_value(each) for each in found]
        except PROBLEM_FAULTS as error:
            if len(problems) > 1:
                return [each for problem in problems for each in self._measured([problem])]
            header = next(slot.header for slot, _ in problems[0] if slot.header)
            rejection = GlobalWindows.windowed_value(failure(header.id, header.path, error))
            return [beam.pvalue.TaggedOutput(REJECTED, rejection)]
