"""Judges a screening's hand-in again, and makes the panel's pack and the student's page."""

import difflib
import logging
from collections import defaultdict
from collections.abc import Iterable, Mapping, Sequence
from dataclasses import replace
from typing import Any

from samehand.formats.inputs.case_file import CaseFile
from samehand.formats.inputs.corpus import CorpusListing
from samehand.formats.inputs.roster import Roster, list_class, read_paper
from samehand.formats.outputs.screen import SCREENING_CSV
from samehand.formats.reports import screening, wording
from samehand.formats.reports.case import case_report
from samehand.formats.reports.page import render
from samehand.formats.reports.redaction import Redactor
from samehand.formats.storage.archives import ArchiveStorage
from samehand.pipeline.case.examining import Examination
from samehand.pipeline.case.judging import JudgedCase
from samehand.pipeline.case.pages import Pages, evidence_of, to_pdf
from samehand.pipeline.config.options import RunOptions
from samehand.pipeline.paths import storage_for
from samehand.stylometry.core.errors import InputError
from samehand.stylometry.core.references import Source
from samehand.stylometry.tasks.screening.records import Student, Suggestion
from samehand.stylometry.tasks.screening.section import sections_of
from samehand.stylometry.tasks.screening.students import boilerplate_of, dossiers_of, student_of
from samehand.stylometry.verifier.in_process import prepare_problems
from samehand.stylometry.verifier.measuring import References, measure
from samehand.stylometry.verifier.verdicts import Judge

Row = Mapping[str, Any]
"""A line of ``screening.jsonl``."""
_LOG = logging.getLogger("samehand")


def row_of(rows: Sequence[Row], name: str, run: str) -> Row:
    """The hand-in of this name, or this student's that ranks first.

    Raises `InputError` if there is none that has a ratio or is a copy.
    """
    found = [row for row in rows if name in (row["author"], row["document"])]
    if not found:
        students = {row["author"].casefold(): row["author"] for row in rows}
        near = difflib.get_close_matches(name.casefold(), students, 1)
        advice = f"did you mean {students[near[0]]}?" if near else f"see {SCREENING_CSV}"
        raise InputError(f"{run}: has no student {name}; {advice}")
    compared = [row for row in found if row["log10_lr"] is not None or row.get("copied_share")]
    if not compared:
        raise InputError(f"{name}: was not compared, so has no ratio ({found[0]['warnings'][0]})")
    if len(found) > 1:
        note = "note: %s has several hand-ins, and this is %s; for another, give its `document`"
        _LOG.warning(note, name, compared[0]["document"])
    return compared[0]


def roster_of(record: Mapping[str, Any]) -> Roster:
    """The class, listed again as ``run.json`` says that it was."""
    known = [record["known"]] if isinstance(record["known"], str) else record["known"]
    asked = record.get("inputs", [])[len(known) :] or [record["input"]]
    confirmed = [Suggestion(**each) for each in record.get("confirmed_names", [])]
    try:
        return list_class(storage_for(asked[0]), known, asked, confirmed)
    except InputError as error:
        raise InputError(f"the run's input has changed or gone: {error}") from None


def read_section(roster: Roster, row: Row, run_options: RunOptions) -> dict[str, Student]:
    """The row's section, and the students elsewhere whose files share a passage with it."""
    numbers = sections_of(roster.hand_ins_by_student())
    papers = defaultdict(list)
    for listing, is_hand_in in ((roster.earlier, False), (roster.hand_ins, True)):
        with ArchiveStorage(storage_for(listing.path)) as storage:
            for entry in listing.entries:
                name = entry.author or ""
                if numbers[name] == row["section"] or name in row["shares_with"]:
                    paper, _ = read_paper(storage, entry, is_hand_in=is_hand_in)
                    papers[paper.author].append(paper)
    return {name: student_of(name, papers[name], run_options.config) for name in sorted(papers)}


def judge_hand_in(
    roster: Roster,
    students: Mapping[str, Student],
    row: Row,
    run_options: RunOptions,
    references: References,
) -> JudgedCase | None:
    """The row's case, or None if its files no longer make one.

    The student's whole section is needed, since that shows which passages are prompts.
    """
    numbers, settings = sections_of(roster.hand_ins_by_student()), run_options.config
    student = students[row["author"]]
    section = (each for name, each in students.items() if numbers[name] == row["section"])
    forms = boilerplate_of(each for each in section if each.language == student.language)
    for dossier in dossiers_of(student, forms, settings, references.for_language(student.language)):
        if dossier.finding.document == row["document"] and (problem := dossier.problem):
            (assembled,) = prepare_problems([problem], settings, references)
            verdict = run_options.judge.decide(*measure([assembled], settings, references))
            return JudgedCase(problem, assembled, verdict, dossier.source or problem)
    return None


def hearing_pages(
    row: Row,
    summary: Mapping[str, Any],
    record: Mapping[str, Any],
    names: Iterable[str],
    students: Mapping[str, Student],
    judged: JudgedCase | None,
    examination: Examination,
    judge: Judge,
) -> tuple[Pages, Pages]:
    """The pack for the panel and the page for the student. Neither names or quotes a classmate.

    ``names`` are the whole class's. ``judged`` is None for a copy that has no ratio.
    """
    student, file = students[row["author"]], examination.request.file or CaseFile()
    if file.same == CaseFile.same:
        file = replace(
            file,
            same=f"{student.author}, who wrote the earlier work, wrote the hand-in.",
            different="Someone else wrote the hand-in.",
        )
    is_class = record["reference"]["source"] == Source.BATCH
    if is_class and not file.reference:
        file = replace(file, reference="It is the class's own work, without this student's.")
    papers = [paper for paper in student.hand_ins if paper.name == row["document"]]
    context = screening.pack_context(row, summary, [*papers, *student.earlier])
    context |= {"file": file, "demo": wording.demo_notice(record)}
    if judged:
        options = examination.statement_options(judged) | context
        options["template"] = screening.PACK
        if is_class:
            options["reference"] = "with the classmates' work as reference"
        evidence, documents = evidence_of(judged, judge), judged.assembled.header.documents
        pack = case_report(judged.verdict, evidence, record, documents, **options)
    else:
        pack = render(screening.COPY_PACK, command=examination.request.command, **context)
    verdict_text = examination.conclusion(judged.verdict) if judged else None
    letter = render(screening.STUDENT_PAGE, verdict_text=verdict_text, **context)

    classmates = (each for each in students.values() if each is not student)
    texts = [paper.text for each in classmates for paper in (*each.earlier, *each.hand_ins)]
    shown = f"{student.author} {file.examiner} {file.requested_by}"
    redactor = Redactor(shown, set(names) - {student.author}, texts)
    pack, letter = map(redactor.redacted, (pack, letter))
    language = student.language
    return Pages(pack, to_pdf(pack, language)), Pages(letter, to_pdf(letter, language))


def class_corpus(roster: Roster, rows: Sequence[Row], student: str) -> CorpusListing:
    """The classmates' work, to validate on.

    Copies are left out. Hand-ins that were flagged for their style stay, or the validation would
    lack the hardest honest cases.
    """
    copies = {row["document"] for row in rows if row.get("copied_share")}
    hand_ins = [
        replace(entry, work=f"hand-in/{entry.work}")
        for entry in roster.hand_ins.entries
        if entry.work not in copies
    ]
    entries = [entry for entry in (*roster.earlier.entries, *hand_ins) if entry.author != student]
    return replace(roster.earlier, entries=entries)
