"""Summaries, and the files of a verification run. Only scores gather on one worker."""

from collections.abc import Iterable, Iterator, Mapping
from typing import Any

import apache_beam as beam
from apache_beam.pvalue import AsDict, AsIter, AsList

from samehand.formats.outputs import results, staging
from samehand.formats.outputs.verdict_files import PLAIN, VerdictFiles
from samehand.formats.storage.run_folder import RunFolder, facts_of
from samehand.stylometry.core.records import Rejection
from samehand.stylometry.evaluation.summary import Outcome, summarize
from samehand.stylometry.verifier.verdicts import Verdict
from samehand.transforms.io.shards import WriteShards


class Summarize(beam.PTransform):
    """Takes ``(verdicts, rejections, truth)``; out comes one dict, as in ``summary.json``.

    This is the only step of a verification that sees the truth, besides the report on it.
    """

    def __init__(self, seed: int = 0) -> None:
        super().__init__()
        self.seed = seed

    def expand(self, inputs: Any) -> beam.PCollection:
        verdicts, rejections, truth = inputs
        outcomes = verdicts | "Outcomes" >> beam.Map(Outcome.of)
        sides = AsIter(outcomes), AsIter(rejections), AsDict(truth)
        return _once(verdicts) | "Metrics" >> beam.Map(_summarize, *sides, self.seed)


class WriteResults(beam.PTransform):
    """Takes ``(verdicts, rejections, truth, summary)``; out comes what `Publish` takes.

    Unless ``files`` asks for shards, one step writes everything, which is quickest for a small run.
    """

    def __init__(
        self,
        folder: RunFolder,
        record: Mapping[str, Any],
        *,
        pan13: bool,
        rejected_status: int,
        files: VerdictFiles = PLAIN,
    ) -> None:
        super().__init__()
        self.folder = folder
        self.record = record
        self.pan13 = pan13
        self.rejected_status = rejected_status
        self.files = files

    def expand(self, inputs: Any) -> beam.PCollection:
        verdicts, rejections, truth, summary = inputs
        rest = AsList(rejections), AsDict(truth)
        options = self.folder, self.record, self.pan13, self.rejected_status
        if self.files.shards == 1:
            stage = beam.FlatMap(_stage_all, AsList(verdicts), self.files, *rest, *options)
        else:
            shards = verdicts | WriteShards(self.folder, self.files)
            outcomes = verdicts | "Outcomes" >> beam.Map(Outcome.of)
            stage = beam.FlatMap(_stage_rest, AsList(shards), AsList(outcomes), *rest, *options)
        return summary | "Stage" >> stage


class WriteReference(beam.PTransform):
    """Takes what `BuildReference` gives; out comes what `Publish` takes."""

    def __init__(self, folder: RunFolder) -> None:
        super().__init__()
        self.folder = folder

    def expand(self, reference: beam.PCollection) -> beam.PCollection:
        return _once(reference) | beam.FlatMap(_stage_reference, self.folder, AsDict(reference))


def _once(beside: beam.PCollection) -> beam.PCollection:
    return beside.pipeline | "Once" >> beam.Impulse()


def _summarize(
    _: bytes,
    outcomes: Iterable[Outcome],
    rejections: Iterable[Rejection],
    truth: Mapping[str, bool],
    seed: int,
) -> dict[str, Any]:
    return summarize(outcomes, (each.id for each in rejections), truth, seed)


def _stage_all(
    summary: dict[str, Any],
    verdicts: list[Verdict],
    files: VerdictFiles,
    rejections: list[Rejection],
    truth: Mapping[str, bool],
    folder: RunFolder,
    *options: Any,
) -> Iterator[Any]:
    facts = {"input_sha256": results.input_hash(map(results.problem_hash, verdicts))}
    staged = [(None, facts), *staging.stage_verdicts(folder, verdicts, files)]
    outcomes = list(map(Outcome.of, verdicts))
    yield from _stage_rest(summary, staged, outcomes, rejections, truth, folder, *options)


def _stage_rest(
    summary: dict[str, Any],
    staged: list[Any],
    outcomes: list[Outcome],
    rejections: list[Rejection],
    truth: Mapping[str, bool],
    folder: RunFolder,
    record: Mapping[str, Any],
    pan13: bool,
    rejected_status: int,
) -> Iterator[Any]:
    yield from staged
    facts = facts_of(staged)
    if rejections:
        facts["status"] = rejected_status
    yield None, facts
    yield from staging.stage_scores(folder, summary, outcomes, rejections, pan13=pan13)
    yield staging.stage_batch_report(
        folder, summary, outcomes, rejections, truth, {**record, **facts}
    )


def _stage_reference(_: bytes, folder: RunFolder, packed: Mapping[str, bytes]) -> Iterator[Any]:
    yield from staging.stage_references(folder, packed)
