"""``samehand explain``: judges one case of an earlier run again, and writes its report."""

import difflib
import json
import os
from collections.abc import Iterator, Mapping, Sequence
from dataclasses import dataclass, field, replace
from itertools import islice
from typing import Any, NamedTuple

from samehand.formats.inputs.case_file import CaseFile
from samehand.formats.inputs.corpus import CorpusListing
from samehand.formats.inputs.problem_sets import find_problem, survey
from samehand.formats.outputs import results
from samehand.formats.outputs.attribute import ATTRIBUTIONS
from samehand.formats.outputs.results import jsonl_names
from samehand.formats.outputs.screen import SCREENING_JSONL
from samehand.formats.reports.page import command_line
from samehand.formats.storage.files import join
from samehand.formats.storage.listing import as_id
from samehand.formats.storage.pages import is_for_another_id
from samehand.formats.storage.run_folder import RECORD, RunFolder
from samehand.pipeline.case.attributed import (
    SuspectsStatement,
    attributed_page,
    suspects_statement,
    validation_corpus,
)
from samehand.pipeline.case.examining import (
    WITHOUT_PROPOSITIONS,
    CaseSource,
    Examination,
    Request,
    examine,
    read_case_file,
    request_for,
)
from samehand.pipeline.case.files import CaseFiles, MessageSelections, read_cases
from samehand.pipeline.case.judging import (
    JudgedCase,
    judge_problems,
    load_references,
    references_of_run,
)
from samehand.pipeline.case.pages import (
    case_pages,
    check_replaceable,
    page_name,
    pdf_name,
    save_report,
)
from samehand.pipeline.case.screened import (
    class_corpus,
    hearing_pages,
    judge_hand_in,
    read_section,
    roster_of,
    row_of,
)
from samehand.pipeline.config.options import RunOptions, as_path, resolve_options
from samehand.pipeline.paths import PathArg, absolute_path, list_corpora, storage_for
from samehand.stylometry.core.errors import InputError
from samehand.stylometry.core.records import Problem, Rejection
from samehand.stylometry.core.references import Source
from samehand.stylometry.tasks.attribution.candidates import with_default_method
from samehand.stylometry.verifier.measuring import NO_REFERENCE
from samehand.stylometry.verifier.verdicts import Judge

# Another machine's arithmetic may differ in the last digits.
_TOLERANCE = 1e-3
_IDS_SEARCHED = 2000
_AGAIN = "restore it, or run verify again"


class _Options(NamedTuple):
    """The keyword arguments of `explain`."""

    validate: bool
    case: CaseSource | None
    search: Sequence[str]

    def command(self, run: str, id: str) -> str:
        """Returns the command line that repeats the call."""
        flags = ["--validate"] if self.validate else []
        if self.case and not isinstance(self.case, Mapping):
            flags += ["--case", absolute_path(self.case)]
        flags += [f"--search={term}" for term in self.search]
        return command_line(["samehand", "explain", *flags, "--", run, id])

    def case_file(self) -> CaseFile | None:
        """Reads the case file of a screening or an attribution, which needs no propositions."""
        return read_case_file(self.case, WITHOUT_PROPOSITIONS) if self.case else None


@dataclass(frozen=True)
class Explanation:
    """A case that was judged again, and its files. It unpacks as ``verdict, report``."""

    verdict: Any
    """A `Verdict`; or the run's row, for an attribution and for a copy that has no ratio."""
    report: str
    """The page's path."""
    pdf: str | None = None
    """The PDF's path, for a screening, or if there was a validation or a case file."""
    examination: Examination = field(default_factory=Examination, repr=False)
    student_page: str | None = None
    student_pdf: str | None = None
    """For a screening, the paths of the plain page for the student."""
    statement: SuspectsStatement | None = field(default=None, repr=False)
    """For an attribution with a validation or a case file."""

    @property
    def conclusion(self) -> dict[str, Any] | None:
        """The page's own words and figures, as in ``--json``; None if it concludes nothing."""
        if isinstance(self.verdict, dict):
            return self.to_json().get("conclusion")
        return self.examination.conclusion(self.verdict).to_json()

    @property
    def validation(self) -> dict[str, Any] | None:
        """As in ``validation.json``; None unless it was asked for."""
        return self.to_json().get("validation")

    def to_json(self) -> dict[str, Any]:
        """What ``--json`` prints."""
        fields = self.verdict
        if not isinstance(fields, dict):
            fields = self.verdict.to_json() | self.examination.to_json(self.verdict)
        elif self.statement:
            fields = fields | self.statement.to_json()
        files = {
            "pdf": self.pdf,
            "student_page": self.student_page,
            "student_pdf": self.student_pdf,
        }
        return {**fields, "report": self.report} | {
            key: path for key, path in files.items() if path
        }

    def __iter__(self) -> Iterator[Any]:
        return iter((self.verdict, self.report))


def explain(
    run: PathArg,
    id: str | int,
    out: PathArg | None = None,
    *,
    validate: bool = False,
    case: CaseSource | None = None,
    search: Sequence[str] = (),
) -> Explanation:
    """Judges one problem of an earlier run again, and writes its report.

    Parameters
    ----------
    run
        A folder that ``verify``, ``attribute`` or ``screen`` wrote.
    id
        The problem; for an attribution, a questioned text; for a screening, a student or the
        ``document`` of one of their hand-ins.
    out
        The page, or a folder for it; by default, the run's folder. A PDF goes beside it. A name
        that ends in ``.pdf`` is the PDF's.
    validate
        Whether to try the method on problems like this one, built from the reference or the class.
    case
        A case file, or a mapping with its keys. It makes the report a statement.
    search
        Terms to count, each with its concordance.

    Returns
    -------
    Explanation
        With ``verdict``, ``report``, ``pdf``, ``conclusion`` and ``validation``. For a
        screening the report is the pack for the panel, and ``student_page`` and ``student_pdf`` are
        the page for the student. Neither names or quotes a classmate.

    Raises
    ------
    InputError
        If the texts, the model or the numbers are no longer the run's, since the page would then
        explain some other verdict; or if a file would be overwritten.

    Examples
    --------
    >>> explain("screening", "Ada Byron", validate=True).pdf  # doctest: +SKIP
    'screening/case-Ada_Byron.pdf'
    """
    path = absolute_path(run).removesuffix(f"/{RECORD}")
    folder, id = RunFolder(storage_for(path), path), as_id(str(id))
    record, options = folder.record(), _Options(validate, case, search)
    if out and os.fspath(out).lower().endswith(".pdf"):
        if not (validate or case or SCREENING_JSONL in record["files"]):
            raise InputError(f"{os.fspath(out)}: a PDF is written only with --case or --validate")
        out = os.fspath(out)[: -len(".pdf")] + ".html"
    if ATTRIBUTIONS in record["files"]:
        return _explain_attributed(folder, record, id, out, options)
    if SCREENING_JSONL in record["files"]:
        return _explain_screened(folder, record, id, out, options)
    if not jsonl_names(record["files"]) or not {"config", "input"} <= record.keys():
        raise InputError(
            f"{path}: holds no {results.VERDICTS_JSONL}; name a folder in which verify wrote one"
        )
    stored, target = _stored_verdict(folder, record["files"], id), _page_path(path, id, out)
    run_options, command = _options_of_run(record), options.command(path, id)
    reference = record["reference"]
    asked = {"reference": reference.get("paths") or reference["path"], "command": command}
    messages = MessageSelections.of(record.get("case") or {}).known
    request = request_for(
        run_options, validate=validate, case=case, messages=messages, search=search, **asked
    )
    judged = _judge_again(_read_problem_again(record, id, run_options), run_options, folder, record)
    _check_unchanged(judged, stored, record)
    examination = examine([judged], run_options, request)[judged.verdict.id]
    pdf = save_report(target, id, *case_pages(judged, run_options.judge, record, examination))
    return Explanation(judged.verdict, target, pdf, examination)


def _explain_screened(
    folder: RunFolder, record: Mapping[str, Any], id: str, out: PathArg | None, options: _Options
) -> Explanation:
    rows = list(_json_lines(folder, SCREENING_JSONL))
    row, target = row_of(rows, id, folder.path), _page_path(folder.path, id, out)
    for_student = pdf_name(target).removesuffix(".pdf") + "-for-student.html"
    for path in (pdf_name(target), for_student, pdf_name(for_student)):
        check_replaceable(path)
    run_options, file = _options_of_run(record), options.case_file()
    roster, corpus = roster_of(record), None
    if options.validate:
        corpus = _reference_corpus(record) or class_corpus(roster, rows, row["author"])
    request = Request(corpus, file, options.command(folder.path, id), options.search)

    students = read_section(roster, row, run_options)
    hand_ins = students[row["author"]].hand_ins if row["author"] in students else ()
    is_unchanged, judged = row["document"] in [paper.name for paper in hand_ins], None
    if is_unchanged and row["log10_lr"] is not None:
        judged = judge_hand_in(
            roster, students, row, run_options, references_of_run(folder.path, record)
        )
        ratio = judged.verdict.log10_lr if judged else None
        is_unchanged = ratio is not None and abs(ratio - row["log10_lr"]) <= _TOLERANCE
    if not is_unchanged:
        raise InputError(
            f"{id}: no longer gets the ratio on the list, since the class's files or samehand have "
            "changed; restore them, or screen again"
        )
    examination = Examination(request)
    if judged:
        examination = examine([judged], run_options, request)[judged.verdict.id]
    summary, names = folder.read_json(results.SUMMARY), [each["author"] for each in rows]
    pack, letter = hearing_pages(
        row, summary, record, names, students, judged, examination, run_options.judge
    )
    pdf, student_pdf = save_report(target, id, *pack), save_report(for_student, id, *letter)
    found = judged.verdict if judged else row
    return Explanation(found, target, pdf, examination, for_student, student_pdf)


def _explain_attributed(
    folder: RunFolder, record: Mapping[str, Any], id: str, out: PathArg | None, options: _Options
) -> Explanation:
    row, target = _stored_row(folder, id), _page_path(folder.path, id, out)
    summary, run_options = folder.read_json(results.SUMMARY), _options_of_run(record)
    if not (options.validate or options.case):
        if options.search:
            raise InputError("for an attribution, --search needs --validate or --case")
        save_report(target, id, attributed_page(row, summary, record, run_options))
        return Explanation(row, target)
    if not record.get("keeps_reference"):
        raise InputError(f"{folder.path}: is from an earlier release; run attribute again")
    file, corpus = options.case_file(), None
    if options.validate:
        corpus = validation_corpus(list_corpora(record["candidates"]), _reference_corpus(record))
    request = Request(corpus, file, options.command(folder.path, id), options.search)
    # Attribution uses a model's settings and reference, and ignores its calibration.
    config = with_default_method(run_options.config)
    run_options = replace(run_options, config=config, judge=Judge(config), model=None)
    statement = suspects_statement(
        row, summary, record, run_options, references_of_run(folder.path, record), request
    )
    return Explanation(row, target, save_report(target, id, *statement.pages), statement=statement)


def _reference_corpus(record: Mapping[str, Any]) -> CorpusListing | None:
    paths = record["reference"].get("paths")
    return list_corpora(paths, labelled=False) if paths else None


def _page_path(run: str, id: str, out: PathArg | None) -> str:
    target = absolute_path(out) if out else run
    if not out or os.path.isdir(target) or os.fspath(out).endswith(("/", os.sep)):
        folder, storage = target, storage_for(target)
        name = page_name(id, lambda name: is_for_another_id(storage, join(folder, name), id))
        target = join(folder, name)
    check_replaceable(target)
    return target


def _stored_row(folder: RunFolder, id: str) -> dict[str, Any]:
    for row in _json_lines(folder, ATTRIBUTIONS, json.dumps(id)):
        if row["id"] == id:
            return row
    raise InputError(f"{folder.path}: has no text {id}; its ids are in {ATTRIBUTIONS}")


def _json_lines(folder: RunFolder, name: str, containing: str = "") -> Iterator[dict[str, Any]]:
    path = join(folder.path, name)
    if not folder.storage.is_file(path):
        raise InputError(f"{path}: is missing; {_AGAIN}")
    wanted = containing.encode()
    with folder.storage.open(path) as stream:
        try:
            yield from (json.loads(line) for line in stream if wanted in line and line.strip())
        except ValueError:
            raise InputError(f"{path}: is damaged; {_AGAIN}") from None


def _stored_verdict(folder: RunFolder, files: list[str], id: str) -> dict[str, Any]:
    for name in (*jsonl_names(files, id), results.REJECTED):
        for line in _json_lines(folder, name, json.dumps(id)):
            if line["id"] == id and "reason" in line:
                raise InputError(f"{id}: was rejected, so it has no verdict ({line['reason']})")
            if line["id"] == id:
                return line
    lines = (line for name in jsonl_names(files) for line in _json_lines(folder, name))
    ids = {line["id"].casefold(): line["id"] for line in islice(lines, _IDS_SEARCHED)}
    near = difflib.get_close_matches(id.casefold(), ids, 1)
    advice = f"did you mean {ids[near[0]]}?" if near else f"its ids are in {results.ANSWERS}"
    raise InputError(f"{folder.path}: has no problem {id}; {advice}")


def _options_of_run(record: Mapping[str, Any]) -> RunOptions:
    model, ignored = record["model"], record.get("ignore", [])
    if not all(each["path"] for each in ignored):
        raise InputError("the run ignored a text that was in no file; run it again with a file")
    # The reference is not read again: the run or the model stores it as it was fitted.
    run_options = resolve_options(
        record["config"],
        model=model and model["path"],
        reference=NO_REFERENCE,
        ignore=[as_path(each["path"]) for each in ignored],
    )
    for then, now in zip(ignored, run_options.ignored, strict=True):
        if then["sha256"] != now.sha256:
            raise InputError(f"{now.path}: this ignored text has changed since the run; {_AGAIN}")
    if run_options.model and run_options.model.sha256 != model["sha256"]:
        raise InputError(f"{model['path']}: the model has changed since the run; {_AGAIN}")
    return run_options


def _read_problem_again(record: Mapping[str, Any], id: str, run_options: RunOptions) -> Problem:
    found: Problem | Rejection | None
    try:
        if case := record.get("case"):
            files = CaseFiles(
                case["known"], {id: case["questioned"][id]}, [], MessageSelections.of(case)
            )
            problems, rejections = read_cases(files)
            found = (problems or rejections)[0]
        else:
            storage = storage_for(record["input"])
            found = find_problem(storage, survey(storage, record["input"]), id)
    except InputError as error:
        found = Rejection(id, "", str(error))
    if isinstance(found, Problem):
        return found
    cause = found.reason if found else f"{record['input']}: no longer holds {id}"
    raise InputError(f"the run's input has changed or gone: {cause}")


def _judge_again(
    problem: Problem, run_options: RunOptions, folder: RunFolder, record: Mapping[str, Any]
) -> JudgedCase:
    references = references_of_run(folder.path, record)
    if references.source == Source.MODEL and run_options.model:
        references = load_references(Source.MODEL, run_options.model.references)
    judged, rejected = judge_problems([problem], run_options, references)
    if rejected:
        raise InputError(f"the run's input has changed: {problem.id} is now {rejected[0].reason}")
    return judged[0]


def _check_unchanged(
    judged: JudgedCase, stored: Mapping[str, Any], record: Mapping[str, Any]
) -> None:
    verdict = judged.verdict
    now, then = (
        {(each["name"], each["role"], each["sha256"]) for each in documents}
        for documents in (verdict.documents, stored["documents"])
    )
    if now != then:
        name, place = min(now ^ then)[0], record["input"] or verdict.id
        raise InputError(f"{place}: {name} has changed, come or gone since the run; {_AGAIN}")
    moved = (abs((getattr(verdict, k) or 0) - (stored[k] or 0)) for k in ("score", "log10_lr"))
    if verdict.verdict != stored["verdict"] or max(moved) > _TOLERANCE:
        raise InputError(
            f"{verdict.id}: this samehand does not repeat the run's figures; use the release that "
            f"made it ({record.get('version')}), or run verify again"
        )
