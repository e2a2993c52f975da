"""Stages the output files of a verification, for one case or a batch."""

from collections.abc import Callable, Iterable, Iterator, Mapping, Sequence
from dataclasses import dataclass
from typing import Any, NamedTuple

from samehand.formats.outputs import results
from samehand.formats.outputs.results import DEFAULT_VERDICT_FILES, VerdictFiles
from samehand.formats.persistence.model import reference_name, sha256
from samehand.formats.reports.batch import batch_report
from samehand.formats.storage.run_folder import RunFolder, Staged, facts_of, json_bytes, json_lines
from samehand.stylometry.core.records import Rejection
from samehand.stylometry.evaluation.summary import Outcome
from samehand.stylometry.verifier.verdicts import Verdict


def stage_verdicts(
    folder: RunFolder,
    verdicts: Iterable[Verdict],
    files: VerdictFiles = DEFAULT_VERDICT_FILES,
    shard: int = 0,
    csv_figures: Sequence[tuple[str, str]] = (),
) -> Iterator[Staged]:
    """Stages one shard of verdicts, sorted by id, in each of the chosen formats."""
    ordered = sorted(verdicts, key=lambda verdict: verdict.id)
    contents: dict[str, Callable[[], bytes]] = {
        "jsonl": lambda: json_lines(verdict.to_json() for verdict in ordered),
        "csv": lambda: results.verdicts_csv(ordered, csv_figures),
        "parquet": lambda: results.verdicts_parquet(ordered, folder.run_id),
    }
    for format in files.formats:
        yield folder.stage(files.name(format, shard), contents[format]()), {}


def stage_scores(
    folder: RunFolder,
    summary: Mapping[str, Any],
    outcomes: Iterable[Outcome],
    rejections: Iterable[Rejection],
    *,
    pan13: bool,
) -> Iterator[Staged]:
    """Stages the answer files, the rejections and the summary."""
    rejections = list(rejections)
    scores = {each.id: 0.5 for each in rejections} | {each.id: each.score for each in outcomes}
    files = results.answer_files(sorted(scores.items()), pan13=pan13)
    files[results.SUMMARY] = json_bytes(summary)
    return results.stage_results(folder, files, rejections)


def stage_batch_report(
    folder: RunFolder,
    summary: Mapping[str, Any],
    outcomes: Iterable[Outcome],
    rejections: Iterable[Rejection],
    truth: Mapping[str, bool],
    record: Mapping[str, Any],
) -> Staged:
    """Stages the page that sums up a run's verdicts."""
    ordered = sorted(rejections, key=lambda each: each.id)
    page = batch_report(summary, sorted(outcomes), ordered, truth, record)
    return folder.stage(results.REPORT, page), {}


def stage_references(folder: RunFolder, packed: Mapping[str, bytes]) -> Iterator[Staged]:
    """Stages the packed references, and records their hashes in ``run.json``."""
    files = dict(sorted(packed.items()))
    hashes = {code: sha256(data) for code, data in files.items()}
    for code, data in files.items():
        yield folder.stage(reference_name(code), data), {"references": hashes}


class Scores(NamedTuple):
    """The part of a run's results that is small enough for one process to hold."""

    summary: Mapping[str, Any]
    outcomes: Sequence[Outcome]
    rejections: Sequence[Rejection]
    truth: Mapping[str, bool]


Reporter = Callable[[Scores, Mapping[str, Any]], Iterable[Staged]]
"""Stages a run's pages, given its scores and what ``run.json`` will say."""


@dataclass(frozen=True)
class RunWriter:
    """Stages a verification's files. ``record`` has the initial fields of ``run.json``."""

    folder: RunFolder
    record: Mapping[str, Any]
    pan13: bool
    files: VerdictFiles = DEFAULT_VERDICT_FILES

    def stage_verdicts(self, verdicts: Iterable[Verdict]) -> list[Staged]:
        """Stages every verdict file, for a run whose verdicts one process holds."""
        ordered = sorted(verdicts, key=lambda verdict: verdict.id)
        columns = results.figure_columns(ordered)
        shards: list[list[Verdict]] = [[] for _ in range(self.files.shards)]
        for verdict in ordered:
            shards[self.files.shard_of(verdict.id)].append(verdict)
        input_hash = results.input_hash(map(results.problem_hash, ordered))
        staged: list[Staged] = [(None, {"input_sha256": input_hash})]
        for number, own in enumerate(shards):
            staged += stage_verdicts(self.folder, own, self.files, number, columns)
        return staged

    def finish(
        self, earlier: Iterable[Staged], scores: Scores, report: Reporter | None = None
    ) -> list[Staged]:
        """Adds the answers, the summary, the rejections and the report to the ``earlier`` files."""
        staged = list(earlier)
        staged += stage_scores(
            self.folder, scores.summary, scores.outcomes, scores.rejections, pan13=self.pan13
        )
        report = report or self.stage_batch_report
        return [*staged, *report(scores, {**self.record, **facts_of(staged)})]

    def stage_batch_report(self, scores: Scores, record: Mapping[str, Any]) -> list[Staged]:
        """The default `Reporter`: one page for all the problems."""
        return [stage_batch_report(self.folder, *scores, record)]
