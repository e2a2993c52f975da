"""The files of a verification run. Only scores gather on one worker."""

from collections.abc import Iterator, Mapping
from typing import Any

import apache_beam as beam
from apache_beam.pvalue import AsDict, AsList, PCollection

from samehand.formats.outputs import run_writer
from samehand.formats.outputs.run_writer import RunWriter, Scores
from samehand.formats.storage.run_folder import RunFolder, Staged
from samehand.stylometry.core.records import Rejection
from samehand.stylometry.evaluation.summary import Outcome
from samehand.stylometry.verifier.verdicts import Verdict
from samehand.transforms.io.shards import WriteShards
from samehand.transforms.stage import Stage, count


class WriteResults(Stage):
    """Stages a verification's verdicts, answers, summary and report.

    In: ``(verdicts, rejections, truth, summary)``.
    Out: ``Staged``, for `Publish`.

    Unless the writer asks for shards, one step writes everything: the quickest for a small run.
    """

    def __init__(self, writer: RunWriter) -> None:
        super().__init__()
        self.writer = writer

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


class WriteReference(Stage):
    """Stages a reference, as one file for each language.

    In: ``(language, packed cohort)``, from `BuildReference`.
    Out: ``Staged``, for `Publish`.
    """

    def __init__(self, folder: RunFolder) -> None:
        super().__init__()
        self.folder = folder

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
    yield from run_writer.stage_references(folder, packed)
