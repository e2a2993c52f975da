"""Writes verdicts to files, shards and sinks. With several shards, no worker holds them all."""

import json
import zlib
from collections.abc import Iterable, Iterator, Mapping, Sequence
from dataclasses import dataclass
from typing import Any

import apache_beam as beam
from apache_beam.pipeline import AppliedPTransform
from apache_beam.pvalue import AsDict, AsList, PCollection
from apache_beam.transforms.window import GlobalWindows

from samehand.formats.outputs import results, verify
from samehand.formats.outputs.results import VerdictFiles, bigquery_fields, verdict_row
from samehand.formats.outputs.verify import RunWriter, Scores
from samehand.formats.storage.run_folder import RunFolder, Staged
from samehand.stylometry.core.records import Rejection
from samehand.stylometry.evaluation.summary import Outcome
from samehand.stylometry.verifier.verdicts import Verdict
from samehand.transforms.beam_internals import current_transform
from samehand.transforms.stage import Stage, count

# --- Shards

_Layout = tuple[str, str]
"""A verdict's CSV columns as JSON, and the first id that has them."""


@dataclass(eq=False)
class WriteShards(Stage):
    """Stages each shard of the verdict files on its own worker, and empty shards too.

    In: ``Verdict``.
    Out: ``Staged``, for `Publish`.
    """

    folder: RunFolder
    files: VerdictFiles

    def expand(self, verdicts: PCollection[Verdict]) -> PCollection[Staged]:
        layouts: Any = []
        if "csv" in self.files.formats:  # Every shard must have the same header.
            layouts = AsList(
                verdicts | "Columns" >> beam.Map(_layout) | "FirstUse" >> beam.CombinePerKey(min)
            )
        options = layouts, self.folder, self.files
        hashes = (
            verdicts
            | "Number" >> beam.Map(_numbered, self.files)
            | "GroupByShard" >> beam.GroupByKey()
            | "Write" >> beam.Map(_stage, *options)
        )
        once = verdicts.pipeline | "Once" >> beam.Impulse()
        return once | "Finish" >> beam.FlatMap(_finish, AsDict(hashes), *options)


def _layout(verdict: Verdict) -> _Layout:
    return json.dumps(results.figure_columns([verdict])), json.dumps(verdict.id)


def _numbered(verdict: Verdict, files: VerdictFiles) -> tuple[int, Any]:
    return files.shard_of(verdict.id), verdict


def _stage(
    shard: tuple[int, Iterable[Any]],
    layouts: Sequence[_Layout],
    folder: RunFolder,
    files: VerdictFiles,
) -> tuple[int, str]:
    number, verdicts = shard[0], list(shard[1])
    in_order = sorted(layouts, key=lambda layout: json.loads(layout[1]))
    columns = dict.fromkeys(tuple(each) for layout, _ in in_order for each in json.loads(layout))
    list(verify.stage_verdicts(folder, verdicts, files, number, list(columns)))
    count("verdicts_written", len(verdicts))
    return number, results.input_hash(map(results.problem_hash, verdicts))


def _finish(
    _: bytes,
    hashes: dict[int, str],
    layouts: Sequence[_Layout],
    folder: RunFolder,
    files: VerdictFiles,
) -> Iterator[Any]:
    for number in set(range(files.shards)) - hashes.keys():
        _stage((number, ()), layouts, folder, files)
    yield None, {"input_sha256": results.input_hash(int(each, 16) for each in hashes.values())}
    for name in files.names():
        yield name, {}


# --- Sinks outside the output folder

# Beam writes a file a bundle, and over 10,000 files take several loads, which differ on a restart.
_MAX_FILES = 256


@dataclass(eq=False)
class AppendToBigQuery(Stage):
    """Adds a row for each verdict to a table, once for each ``run_id``, which the rows carry.

    In: ``Verdict``.
    Out: ``(table, load job)``.
    """

    table: str
    run_id: str

    def expand(self, verdicts: PCollection[Verdict]) -> PCollection[tuple[str, Any]]:
        from samehand.transforms.io.bigquery import LoadOnce

        rows = (
            verdicts
            | "Rows" >> beam.Map(verdict_row, self.run_id)
            | "Number" >> beam.Map(_with_file_number)
            | "GroupByFile" >> beam.GroupByKey()
            | "Ungroup" >> beam.FlatMapTuple(_rows_of)
        )
        load = LoadOnce(self.table, {"fields": bigquery_fields()}, self.run_id)
        return (rows | "Load" >> load)[LoadOnce.DESTINATION_JOBID_PAIRS]


def _with_file_number(row: dict[str, Any]) -> tuple[int, Any]:
    return zlib.crc32(ascii(row["id"]).encode()) % _MAX_FILES, row


def _rows_of(_number: int, rows: Iterable[Any]) -> Iterator[Any]:
    yield from rows


@dataclass(eq=False)
class AwaitSink(Stage):
    """Applies ``sink``, so that later steps can wait for it.

    In: whatever the sink takes.
    Out: an empty PCollection that is complete only once the sink is.

    A sink may return nothing, or only some of its branches, so their ends are found in the graph.
    """

    sink: beam.PTransform

    def expand(self, elements: PCollection[Any]) -> PCollection[Any]:
        elements | self.sink
        steps = list(_primitives(current_transform(elements.pipeline)))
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


# --- The output folder


@dataclass(eq=False)
class WriteResults(Stage):
    """Stages a verification's verdicts, answers, summary and report.

    In: ``(verdicts, rejections, truth, summary)``.
    Out: ``Staged``, for `Publish`.

    Unless the writer asks for shards, one step writes everything: the quickest for a small run.
    """

    writer: RunWriter

    def expand(
        self,
        inputs: tuple[
            PCollection[Verdict],
            PCollection[Rejection],
            PCollection[tuple[str, bool]],
            PCollection[dict[str, Any]],
        ],
    ) -> PCollection[Staged]:
        verdicts, rejections, truth, summary = inputs
        rest = AsList(rejections), AsDict(truth), self.writer
        if self.writer.files.shards == 1:
            stage = beam.FlatMap(_stage_all, AsList(verdicts), *rest)
        else:
            shards = verdicts | WriteShards(self.writer.folder, self.writer.files)
            outcomes = verdicts | "Outcomes" >> beam.Map(Outcome.of)
            stage = beam.FlatMap(_stage_rest, AsList(shards), AsList(outcomes), *rest)
        return summary | "Stage" >> stage


@dataclass(eq=False)
class WriteReference(Stage):
    """Stages a reference, as one file for each language.

    In: ``(language, packed reference)``, from `BuildReference`.
    Out: ``Staged``, for `Publish`.
    """

    folder: RunFolder

    def expand(self, reference: PCollection[tuple[str, bytes]]) -> PCollection[Staged]:
        once = reference.pipeline | "Once" >> beam.Impulse()
        return once | beam.FlatMap(_stage_reference, self.folder, AsDict(reference))


def _stage_all(
    summary: dict[str, Any],
    verdicts: list[Verdict],
    rejections: list[Rejection],
    truth: Mapping[str, bool],
    writer: RunWriter,
) -> Iterator[Any]:
    staged, outcomes = writer.stage_verdicts(verdicts), list(map(Outcome.of, verdicts))
    count("verdicts_written", len(verdicts))
    yield from _stage_rest(summary, staged, outcomes, rejections, truth, writer)


def _stage_rest(
    summary: dict[str, Any],
    staged: list[Any],
    outcomes: list[Outcome],
    rejections: list[Rejection],
    truth: Mapping[str, bool],
    writer: RunWriter,
) -> Iterator[Any]:
    yield from writer.finish(staged, Scores(summary, outcomes, rejections, truth))


def _stage_reference(_: bytes, folder: RunFolder, packed: Mapping[str, bytes]) -> Iterator[Any]:
    yield from verify.stage_references(folder, packed)
