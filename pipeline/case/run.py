"""Verifies files that were named one by one, and fills an output folder as a batch does."""

import contextlib
from collections.abc import Iterator, Mapping
from dataclasses import dataclass
from typing import Any

from samehand.formats.outputs import results, staging
from samehand.formats.outputs.verdict_files import VerdictFiles
from samehand.formats.storage.run_folder import RunFolder, facts_of
from samehand.pipeline.case.files import CaseFiles, read_cases
from samehand.pipeline.case.judging import Judged, judge_problems, references_for
from samehand.pipeline.case.pages import case_page, page_name
from samehand.pipeline.config.choices import Choices
from samehand.pipeline.places import Place, located, storage_for
from samehand.pipeline.status import Status
from samehand.pipeline.version import VERSION
from samehand.stylometry.core.errors import InputError
from samehand.stylometry.core.records import Problem, Rejection
from samehand.stylometry.evaluation.summary import Outcome, summarize
from samehand.stylometry.reference.cohort import Cohort
from samehand.stylometry.reference.packing import pack
from samehand.stylometry.verifier.normalizing import normalize
from samehand.stylometry.verifier.verdicts import Verdict

MOST_PAGES = 50
"""Beyond this many cases, `explain` gives the report that someone wants."""


@dataclass(frozen=True)
class CaseRun:
    choices: Choices
    judged: list[Judged]
    rejections: list[Rejection]
    record: dict[str, Any]
    """As in ``run.json``."""
    cohorts: dict[str, Cohort]
    """Those that were built for this run, which `explain` will need again."""


def judge_files(files: CaseFiles, choices: Choices) -> CaseRun:
    """Raises `InputError` if no case at all can be judged."""
    problems, rejections = read_cases(files, choices.config.language)
    cleaned = (normalize(each, choices.config) for each in problems if choices.source == "batch")
    references = references_for([each for each in cleaned if isinstance(each, Problem)], choices)
    judged, unusable = judge_problems(problems, choices, references)
    rejections += unusable
    if not judged:
        others = f" (nor can the other {len(rejections) - 1} be used)" * (len(rejections) > 1)
        raise InputError(rejections[0].reason + others)
    record = {
        "version": VERSION,
        "runner": None,
        "status": int(Status.SOME_REJECTED if rejections else Status.DONE),
        "command": "verify",
        "input": None,
        "case": files.record(),
        **choices.record(),
        "input_sha256": results.input_hash(results.problem_hash(each.verdict) for each in judged),
    }
    languages = {each.verdict.language for each in judged if choices.source != "model"}
    cohorts = {code: cohort for code in languages if (cohort := references.cohort(code))}
    return CaseRun(choices, judged, rejections, record, cohorts)


def case_folder(out: Place, choices: Choices) -> RunFolder:
    """Checked, before any work, to be safe to write to."""
    if choices.config.output.bigquery:
        raise InputError("output.bigquery is for problem sets; list these files in a CSV manifest")
    folder = RunFolder(storage_for(located(out)), located(out))
    folder.check(choices.config.output.file_names())
    return folder


def write_run(
    run: CaseRun, folder: RunFolder, truth: Mapping[str, bool], source: str | None
) -> None:
    """``report.html`` is the case's report; for several cases, a list that links to theirs.

    ``source`` is the file that ``truth`` came from.
    """
    try:
        record = {**run.record, "truth": source}
        names = _stage(run, folder, truth, record)
        folder.check(names)
        folder.publish(names, record)
    except BaseException:
        with contextlib.suppress(OSError):
            folder.discard()
        raise


def _stage(
    run: CaseRun, folder: RunFolder, truth: Mapping[str, bool], record: dict[str, Any]
) -> list[str]:
    """Adds to ``record`` what the staged files say of themselves."""
    settings, judge = run.choices.config, run.choices.judge
    verdicts = [each.verdict for each in run.judged]
    outcomes = list(map(Outcome.of, verdicts))
    summary = summarize(outcomes, (each.id for each in run.rejections), truth, settings.seed)
    staged = [
        *_stage_verdicts(folder, verdicts, settings.output.verdict_files),
        *staging.stage_scores(
            folder, summary, outcomes, run.rejections, pan13=settings.output.pan13
        ),
        *staging.stage_references(folder, {code: pack(c) for code, c in run.cohorts.items()}),
    ]
    record.update(facts_of(staged))
    names = [name for name, _ in staged]
    if summary["problems"] == 1:
        return [*names, folder.stage(results.REPORT, case_page(run.judged[0], judge, record))]
    pages: dict[str, str] = {}
    taken: set[str] = set()
    for each in run.judged[:MOST_PAGES]:
        name = page_name(each.verdict.id, lambda name: name.casefold() in taken)
        taken.add(name.casefold())  # Some file systems ignore case.
        pages[each.verdict.id] = folder.stage(f"cases/{name}", case_page(each, judge, record))
    record["pages"] = pages
    report, _ = staging.stage_batch_report(folder, summary, outcomes, run.rejections, truth, record)
    return [*names, *pages.values(), report]


def _stage_verdicts(
    folder: RunFolder, verdicts: list[Verdict], files: VerdictFiles
) -> Iterator[staging.StagedFile]:
    columns = results.figure_columns(verdicts)
    for shard in range(files.shards):
        own = (verdict for verdict in verdicts if files.shard_of(verdict.id) == shard)
        yield from staging.stage_verdicts(folder, own, files, shard, columns)
