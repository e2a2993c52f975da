"""Finds a screening's hand-in again, and judges it as the screening did."""

import difflib
import logging
from collections import defaultdict
from collections.abc import Mapping, Sequence
from dataclasses import replace
from typing import Any

from samehand.formats.inputs.corpus import CorpusListing
from samehand.formats.inputs.roster import Roster, list_class, read_paper
from samehand.formats.outputs.screening_folder import SCREENING_CSV
from samehand.formats.storage.archives import ArchiveStorage
from samehand.pipeline.case.judging import Judged
from samehand.pipeline.config.choices import Choices
from samehand.pipeline.places import storage_for
from samehand.stylometry.core.errors import InputError
from samehand.stylometry.screening.records import Suggestion
from samehand.stylometry.screening.section import sections_of
from samehand.stylometry.screening.students import boilerplate_of, dossiers_of, student_of
from samehand.stylometry.verifier.direct import prepare
from samehand.stylometry.verifier.measuring import References, measure

Row = Mapping[str, Any]
"""A line of ``screening.jsonl``."""
_LOG = logging.getLogger("samehand")


def row_of(rows: Sequence[Row], name: str, run: str) -> Row:
    """The hand-in of this name, or this student's that ranks first among those with a ratio.

    Raises `InputError` if there is none.
    """
    found = [row for row in rows if name in (row["author"], row["document"])]
    if not found:
        students = {row["author"].casefold(): row["author"] for row in rows}
        near = difflib.get_close_matches(name.casefold(), students, 1)
        advice = f"did you mean {students[near[0]]}?" if near else f"see {SCREENING_CSV}"
        raise InputError(f"{run}: has no student {name}; {advice}")
    compared = [row for row in found if row["log10_lr"] is not None]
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


def judged_hand_in(
    roster: Roster, row: Row, choices: Choices, references: References
) -> Judged | None:
    """The row's case, or None if its files no longer make one.

    The student's whole section is read, since that shows which passages are prompts.
    """
    numbers, settings = sections_of(roster.hand_ins_by_student()), choices.config
    papers = defaultdict(list)
    for listing, is_hand_in in ((roster.earlier, False), (roster.hand_ins, True)):
        with ArchiveStorage(storage_for(listing.path)) as storage:
            for entry in listing.entries:
                if numbers[entry.author or ""] == row["section"]:
                    paper, _ = read_paper(storage, entry, is_hand_in=is_hand_in)
                    papers[paper.author].append(paper)
    students = {name: student_of(name, papers[name], settings) for name in sorted(papers)}
    if not (student := students.get(row["author"])):
        return None
    forms = boilerplate_of(each for each in students.values() if each.language == student.language)
    for dossier in dossiers_of(student, forms, settings, references.for_language(student.language)):
        if dossier.finding.document == row["document"] and (problem := dossier.problem):
            (assembled,) = prepare([problem], settings, references)
            verdict = choices.judge.decide(*measure([assembled], settings, references))
            return Judged(problem, assembled, verdict, dossier.source or problem)
    return None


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
