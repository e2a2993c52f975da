"""Turns each problem's figures into its verdict, by a calibration or by a vote."""

import apache_beam as beam
from apache_beam.pvalue import PCollection

from samehand.stylometry.verifier.measuring import Measurement
from samehand.stylometry.verifier.verdicts import Judge, Verdict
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
        return measured | "Verdict" >> beam.Map(_decide, self.judge)


def _decide(measurement: Measurement, judge: Judge) -> Verdict:
    verdict = judge.decide(measurement)
    count(f"verdicts_{verdict.verdict}")
    return verdict
