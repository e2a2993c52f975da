"""Verifies files that were named one by one, and fills an output folder as a batch does."""

import contextlib
from collections.abc import Iterator, Mapping
from dataclasses import dataclass, field
from functools import partial
from typing import Any

from samehand.formats.outputs import results, verify
from samehand.formats.outputs.verify import RunWriter, Scores
from samehand.formats.persistence.locks import locked_output
from samehand.formats.storage.run_folder import (
    RunFolder,
    Staged,
    facts_of,
    json_bytes,
    skipped_facts,
)
from samehand.pipeline.case.examining import (
    VALIDATION,
    Examination,
    Request,
    examine,
    validations_json,
)
from samehand.pipeline.case.files import CaseFiles, read_cases
from samehand.pipeline.case.judging import (
    JudgedCase,
    judge_problems,
    normalize_problems,
    references_for,
)
from samehand.pipeline.case.pages import Pages, case_pages, page_names, pdf_name
from samehand.pipeline.config.options import RunOptions
from samehand.pipeline.paths import PathArg, absolute_path, storage_for
from samehand.pipeline.status import Status
from samehand.pipeline.version import VERSION
from samehand.stylometry.core.errors import InputError
from samehand.stylometry.core.records import Rejection
from samehand.stylometry.core.references import Reference, Source
from samehand.stylometry.evaluation.summary import Outcome, summarize
from samehand.stylometry.model.packing import pack

MAX_PAGES = 50
"""Only this many cases get a page. `explain` writes any other."""


@dataclass(frozen=True)
class CaseRun:
    """The verdicts on files that were named one by one, before anything is written."""

    run_options: RunOptions
    judged: list[JudgedCase]
    rejections: list[Rejection]
    record: dict[str, Any]
    """As in ``run.json``."""
    built_references: dict[str, Reference]
    """By language. They are stored, since `explain` needs them again."""
    examinations: dict[str, Examination] = field(default_factory=dict)
    """By id, for the cases that get a page."""

    def examination(self, judged: JudgedCase) -> Examination:
        """Returns a case's examination, or an empty one."""
        return self.examinations.get(judged.verdict.id, Examination())

    def pages(self, judged: JudgedCase, record: Mapping[str, Any]) -> Pages:
        """The report on one of the cases, or its statement."""
        return case_pages(judged, self.run_options.judge, record, self.examination(judged))


def judge_files(
    files: CaseFiles, run_options: RunOptions, request: Request | None = None
) -> CaseRun:
    """Judges each questioned file. Raises `InputError` if none at all can be judged."""
    problems, rejections = read_cases(files)
    run_options = run_options.without_senders(problems)
    batch = (
        normalize_problems(problems, run_options)[0] if run_options.source == Source.BATCH else []
    )
    skipped: list[Rejection] = []
    references = references_for(batch, run_options, skipped)
    judged, unusable = judge_problems(problems, run_options, references)
    rejections += unusable
    if not judged:
        reason, *others = (each.reason for each in rejections)
        if others:
            reason += f" (nor can the other {len(others)} be used)"
        raise InputError(reason)
    record = {
        "version": VERSION,
        "runner": None,
        "status": int(Status.SOME_REJECTED if rejections else Status.DONE),
        "command": "verify",
        "input": None,
        "case": files.record(),
        **run_options.record(),
        **skipped_facts(skipped),
        "input_sha256": results.input_hash(results.problem_hash(each.verdict) for each in judged),
    }
    languages = {each.verdict.language for each in judged if run_options.source != Source.MODEL}
    built_references = {
        code: reference for code in languages if (reference := references.for_language(code))
    }
    examinations = examine(judged[:MAX_PAGES], run_options, request or Request())
    return CaseRun(run_options, judged, rejections, record, built_references, examinations)


def case_folder(out: PathArg, run_options: RunOptions, *, with_pdf: bool = False) -> RunFolder:
    """The output folder, checked before any work to be safe to write to."""
    if run_options.config.output.bigquery:
        raise InputError("output.bigquery is for problem sets; list these files in a CSV manifest")
    folder = RunFolder(storage_for(absolute_path(out)), absolute_path(out))
    pdfs = [pdf_name(results.REPORT)] if with_pdf else []
    folder.check([*run_options.config.output.file_names(), *pdfs])
    folder.check_replaceable("verify")
    return folder


def write_run(
    run: CaseRun, folder: RunFolder, truth: Mapping[str, bool], source: str | None
) -> None:
    """Fills ``folder``. ``source`` is the file that ``truth`` came from.

    ``report.html`` is the case's report; for several cases, a list that links to theirs.
    """
    writer = run.run_options.config.output.writer(folder, {**run.record, "truth": source})
    try:
        with locked_output(folder):
            staged = _stage(run, writer, truth)
            names = [name for name, _ in staged if name]
            folder.publish(names, {**writer.record, **facts_of(staged)})
    except BaseException:
        with contextlib.suppress(OSError):
            folder.discard()
        raise


def _stage(run: CaseRun, writer: RunWriter, truth: Mapping[str, bool]) -> list[Staged]:
    verdicts = [each.verdict for each in run.judged]
    outcomes = list(map(Outcome.of, verdicts))
    rejected = (each.id for each in run.rejections)
    summary = summarize(outcomes, rejected, truth, run.run_options.config.seed)
    packed = {code: pack(reference) for code, reference in run.built_references.items()}
    return writer.finish(
        [*writer.stage_verdicts(verdicts), *verify.stage_references(writer.folder, packed)],
        Scores(summary, outcomes, run.rejections, truth),
        partial(_stage_pages, run, writer),
    )


def _stage_pages(
    run: CaseRun, writer: RunWriter, scores: Scores, record: Mapping[str, Any]
) -> Iterator[Staged]:
    def stage(name: str, judged: JudgedCase) -> Iterator[Staged]:
        page, pdf = run.pages(judged, record)
        yield writer.folder.stage(name, page), {}
        if pdf:
            yield writer.folder.stage(pdf_name(name), pdf), {}

    if validations := validations_json(run.examinations):
        yield writer.folder.stage(VALIDATION, json_bytes(validations)), {}
    if scores.summary["problems"] == 1:
        yield from stage(results.REPORT, run.judged[0])
        return
    names = page_names(each.verdict.id for each in run.judged[:MAX_PAGES])
    pages = {id: f"cases/{name}" for id, name in names.items()}
    for each in run.judged[:MAX_PAGES]:
        yield from ((name, {"pages": pages}) for name, _ in stage(pages[each.verdict.id], each))
    yield from writer.stage_batch_report(scores, {**record, "pages": pages})
