"""Carries the names of the texts that a reference left out to ``run.json``."""

from collections.abc import Iterator

import apache_beam as beam
from apache_beam.pipeline import AppliedPTransform
from apache_beam.pvalue import PCollection

from samehand.stylometry.core.records import Rejection
from samehand.transforms.stage import Stage, count


class NameSkipped(Stage):
    """Marks texts as left out of the reference. `Publish` finds every such step in its pipeline.

    In and out: ``Rejection``.
    """

    def expand(self, rejections: PCollection[Rejection]) -> PCollection[Rejection]:
        return rejections | "Count" >> beam.Map(_counted)


def skipped_in(pipeline: beam.Pipeline) -> list[PCollection[Rejection]]:
    """Returns the outputs of all the `NameSkipped` steps in ``pipeline``."""
    return list(_outputs_below(pipeline._root_transform()))


def _outputs_below(node: AppliedPTransform) -> Iterator[PCollection[Rejection]]:
    if isinstance(node.transform, NameSkipped):
        yield from node.outputs.values()
    for part in node.parts:
        yield from _outputs_below(part)


def _counted(rejection: Rejection) -> Rejection:
    count("reference_texts_skipped")
    return rejection
