"""Sinks outside the output folder: BigQuery, and any other that Beam has."""

import zlib
from collections.abc import Iterable, Iterator
from typing import Any

import apache_beam as beam
from apache_beam.pipeline import AppliedPTransform
from apache_beam.pvalue import PCollection
from apache_beam.transforms.window import GlobalWindows

from samehand.formats.outputs.verdict_files import bigquery_fields, verdict_row
from samehand.stylometry.verifier.verdicts import Verdict
from samehand.transforms.stage import Stage

# Beam writes a file a bundle, and over 10,000 files take several loads, which differ on a restart.
_MOST_FILES = 256


class AppendToBigQuery(Stage):
    """Adds a row for each verdict to a table, once for each ``run_id``, which the rows carry.

    In: ``Verdict``.
    Out: ``(table, load job)``.
    """

    def __init__(self, table: str, run_id: str) -> None:
        super().__init__()
        self.table = table
        self.run_id = run_id

    def expand(self, verdicts: PCollection[Verdict]) -> PCollection[tuple[str, Any]]:
        from samehand.transforms.io.bigquery import LoadOnce

        rows = (
            verdicts
            | "Rows" >> beam.Map(verdict_row, self.run_id)
            | "Number" >> beam.Map(_numbered)
            | "GroupByFile" >> beam.GroupByKey()
            | "Ungroup" >> beam.FlatMapTuple(_rows_of)
        )
        load = LoadOnce(self.table, {"fields": bigquery_fields()}, self.run_id)
        return (rows | "Load" >> load)[LoadOnce.DESTINATION_JOBID_PAIRS]


def _numbered(row: dict[str, Any]) -> tuple[int, Any]:
    return zlib.crc32(ascii(row["id"]).encode()) % _MOST_FILES, row


def _rows_of(_number: int, rows: Iterable[Any]) -> Iterator[Any]:
    yield from rows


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
