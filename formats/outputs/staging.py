"""Stages the files of a verification run in its output folder."""

from collections.abc import Callable, Iterable, Iterator, Mapping, Sequence
from typing import Any

from samehand.formats.outputs import results
from samehand.formats.outputs.verdict_files import PLAIN, VerdictFiles
from samehand.formats.outputs.verdict_table import parquet_bytes
from samehand.formats.reports.batch import batch_report
from samehand.formats.storage.run_folder import RunFolder, json_bytes
from samehand.formats.stored.model import reference_name, sha256
from samehand.stylometry.core.records import Rejection
from samehand.stylometry.evaluation.summary import Outcome
from samehand.stylometry.verifier.verdicts import Verdict

StagedFile = tuple[str, dict[str, Any]]
"""A file's name, and what it adds to ``run.json``."""


def stage_verdicts(
    folder: RunFolder,
    verdicts: Iterable[Verdict],
    files: VerdictFiles = PLAIN,
    shard: int = 0,
    csv_figures: Sequence[tuple[str, str]] = (),
) -> Iterator[StagedFile]:
    """One shard of verdicts, sorted by id, in each of the chosen formats."""
    ordered = sorted(verdicts, key=lambda verdict: verdict.id)
    contents: dict[str, Callable[[], bytes]] = {
        "jsonl": lambda: results.encoded(results.verdict_lines(ordered)),
        "csv": lambda: results.verdicts_csv(ordered, csv_figures),
        "parquet": lambda: parquet_bytes(ordered, folder.run_id),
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
) -> Iterator[StagedFile]:
    """The answers files, the rejections and the summary."""
    rejections = list(rejections)
    scores = {each.id: 0.5 for each in rejections} | {each.id: each.score for each in outcomes}
    files = results.answer_files(sorted(scores.items()), pan13=pan13)
    files[results.REJECTED] = results.encoded(results.rejection_lines(rejections))
    files[results.SUMMARY] = json_bytes(summary)
    for name, data in files.items():
        yield folder.stage(name, data), {}


def stage_batch_report(
    folder: RunFolder,
    summary: Mapping[str, Any],
    outcomes: Iterable[Outcome],
    rejections: Iterable[Rejection],
    truth: Mapping[str, bool],
    record: Mapping[str, Any],
) -> StagedFile:
    """The page that sums up a run's verdicts."""
    ordered = sorted(rejections, key=lambda each: each.id)
    page = batch_report(summary, sorted(outcomes), ordered, truth, record)
    return folder.stage(results.REPORT, page), {}


def stage_references(folder: RunFolder, packed: Mapping[str, bytes]) -> Iterator[StagedFile]:
    """``run.json`` gets their hashes by language, as ``references``."""
    files = dict(sorted(packed.items()))
    hashes = {code: sha256(data) for code, data in files.items()}
    for code, data in files.items():
        yield folder.stage(reference_name(code), data), {"references": hashes}
