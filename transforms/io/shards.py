"""Writes verdicts in shards, so that no worker holds them all."""

import json
from collections.abc import Iterable, Iterator, Sequence
from typing import Any

import apache_beam as beam
from apache_beam.pvalue import AsDict, AsList, PCollection

from samehand.formats.outputs import results, run_writer
from samehand.formats.outputs.verdict_files import VerdictFiles
from samehand.formats.storage.run_folder import RunFolder, Staged
from samehand.stylometry.verifier.verdicts import Verdict
from samehand.transforms.stage import Stage, count

_Layout = tuple[str, str]
"""A verdict's CSV columns as JSON, and the first id that has them."""


class WriteShards(Stage):
    """Stages each shard of the verdict files on its own worker, and empty shards too.

    In: ``Verdict``.
    Out: ``Staged``, for `Publish`.
    """

    def __init__(self, folder: RunFolder, files: VerdictFiles) -> None:
        super().__init__()
        self.folder = folder
        self.files = files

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
    list(run_writer.stage_verdicts(folder, verdicts, files, number, list(columns)))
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
