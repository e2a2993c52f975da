"""Turns each problem's figures into its verdict, by a calibration or by a vote."""

from collections.abc import Iterator

from apache_beam.pvalue import PCollection

from samehand.stylometry.verifier.measuring import Measurement
from samehand.stylometry.verifier.verdicts import Judge, Verdict
from samehand.transforms.batching import flat_map_in_batches
from samehand.transforms.stage import Stage, count


class Decide(Stage):
    """Weighs the figures of each problem. ``judge`` is what `load_judge` gives.

    In: ``Measurement``, from `Score`.
    Out: ``Verdict``.
    """

    takes_windows = True

    def __init__(self, judge: Judge) -> None:
        super().__init__()
        self.judge = judge

    def expand(self, measured: PCollection[Measurement]) -> PCollection[Verdict]:
        return measured | "Verdict" >> flat_map_in_batches(_decide, judge=self.judge)


def _decide(measurement: Measurement, judge: Judge) -> Iterator[Verdict]:
    verdict = judge.decide(measurement)
    count(f"verdicts_{verdict.verdict}")
    yield verdict
