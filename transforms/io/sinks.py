"""Sinks outside the output folder: BigQuery, and any other that Beam has."""

from collections.abc import Iterator
from typing import Any

import apache_beam as beam
from apache_beam.pipeline import AppliedPTransform
from apache_beam.pvalue import PCollection
from apache_beam.transforms.window import GlobalWindows

from samehand.formats.outputs.verdict_table import bigquery_fields, verdict_row
from samehand.stylometry.verifier.verdicts import Verdict
from samehand.transforms.stage import Stage


class AppendToBigQuery(Stage):
    """Adds a row for each verdict to a table, by load jobs. Each row carries ``run_id``.

    In: ``Verdict``.
    Out: ``(table, load job)``.
    """

    def __init__(self, table: str, run_id: str) -> None:
        super().__init__()
        self.table = table
        self.run_id = run_id

    def expand(self, verdicts: PCollection[Verdict]) -> PCollection[tuple[str, Any]]:
        rows = verdicts | "Rows" >> beam.Map(verdict_row, self.run_id)
        written = rows | beam.io.WriteToBigQuery(
            self.table,
            schema={"fields": bigquery_fields()},
            method=beam.io.WriteToBigQuery.Method.FILE_LOADS,
            write_disposition=beam.io.BigQueryDisposition.WRITE_APPEND,
        )
        return written.destination_load_jobid_pairs


class Finished(Stage):
    """Applies ``sink``, so that later steps can wait for it.

    In: whatever the sink takes.
    Out: an empty PCollection that is complete only once the sink is.

    A sink may return nothing, or only some of its branches, so their ends are found in the graph.
    """

    def __init__(self, sink: beam.PTransform) -> None:
        super().__init__()
        self.sink = sink

    def expand(self, elements: PCollection[Any]) -> PCollection[Any]:
        elements | self.sink
        steps = list(_primitives(elements.pipeline._current_transform()))
        used = [each for step in steps for each in step.inputs]
        used += [side.pvalue for step in steps for side in step.side_inputs]
        ends = [end for step in steps for end in step.outputs.values() if end not in used]
        drained = [
            end
            | f"Drain{number}" >> beam.FlatMap(_nothing)
            | f"Unwindow{number}" >> beam.WindowInto(GlobalWindows()).with_output_types(Any)
            for number, end in enumerate(ends)
            if isinstance(end, beam.PCollection)
        ]
        return drained | beam.Flatten(pipeline=elements.pipeline)


def _primitives(node: AppliedPTransform) -> Iterator[AppliedPTransform]:
    for part in node.parts:
        yield from _primitives(part) if part.parts else [part]


def _nothing(_: Any) -> Iterator[Any]:
    yield from ()
