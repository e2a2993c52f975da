"""Splits and joins. A problem that a step cannot handle is rejected, so that the rest finish."""

from typing import Any

import apache_beam as beam

from samehand.stylometry.core.records import Rejection

REJECTED = "rejected"
# What is left out, such as a full disk or a lack of memory, is no one problem's fault.
PROBLEM_FAULTS = (ArithmeticError, AssertionError, LookupError, TypeError, ValueError)


def routed(result: Any) -> Any:
    return beam.pvalue.TaggedOutput(REJECTED, result) if isinstance(result, Rejection) else result


def failure(id: str, path: str, error: Exception) -> Rejection:
    return Rejection(id, path, f"could not be processed: {type(error).__name__}: {error}")


def split(elements: beam.PCollection, step: Any) -> tuple[beam.PCollection, beam.PCollection]:
    """Applies a ParDo whose results went through `routed`."""
    outputs = elements | step.with_outputs(REJECTED, main="kept")
    return outputs.kept, outputs[REJECTED]


class Join(beam.PTransform):
    """``CoGroupByKey`` on string keys. Flink can merge only collections that have one coder."""

    def expand(self, sides: Any) -> beam.PCollection:
        alike = (
            side | f"Side{number}" >> beam.Map(tuple).with_output_types(tuple[str, Any])
            for number, side in enumerate(sides)
        )
        return tuple(alike) | beam.CoGroupByKey()
