"""Sends unusable problems to a second output, and joins keyed collections.

A problem whose input cannot be used is rejected, so that the rest finish. Only `InputError` means
that. Any other exception is a bug or a fault of the machine, and fails the run.
"""

from collections.abc import Callable, Sequence
from typing import Any

import apache_beam as beam
from apache_beam.pvalue import PCollection, TaggedOutput

from samehand.stylometry.core.errors import InputError
from samehand.stylometry.core.records import Rejection
from samehand.transforms.stage import Stage, count

REJECTED = "rejected"


def routed(result: Any) -> Any:
    """Tags a `Rejection` for the second output of `split`, and returns anything else unchanged."""
    if isinstance(result, Rejection):
        count("rejections")
        return TaggedOutput(REJECTED, result)
    return result


def attempt(work: Callable[[], Any], id: str, path: str, counter: str) -> Any:
    """Runs ``work``, turning an `InputError` into a tagged `Rejection` and counting successes."""
    try:
        result = work()
    except InputError as error:
        result = Rejection(id, path, str(error))
    if not isinstance(result, Rejection):
        count(counter)
    return routed(result)


def split(
    elements: PCollection[Any], step: beam.ParDo
) -> tuple[PCollection[Any], PCollection[Rejection]]:
    """Applies a step that uses `routed`, and returns its results and its rejections."""
    outputs = elements | step.with_outputs(REJECTED, main="kept")
    return outputs.kept, outputs[REJECTED]


class Join(Stage):
    """``CoGroupByKey`` on string keys, with one coder for all inputs, as Flink requires."""

    def expand(self, sides: Sequence[PCollection[tuple[str, Any]]]) -> PCollection[tuple[str, Any]]:
        alike = (
            side | f"Side{number}" >> beam.Map(tuple).with_output_types(tuple[str, Any])
            for number, side in enumerate(sides)
        )
        return tuple(alike) | beam.CoGroupByKey()
