"""The pages of a screening: the class's list, each hand-in's case, and the pack for a panel."""

import hashlib
import re
from collections.abc import Mapping, Sequence
from typing import Any, NamedTuple

from samehand.formats.documents.properties import TITLES
from samehand.formats.reports import screening_wording, wording
from samehand.formats.reports.case import case_report
from samehand.formats.reports.page import render
from samehand.stylometry.core.cautions import warning_kind
from samehand.stylometry.core.records import Document
from samehand.stylometry.explanation.rescoring import Evidence
from samehand.stylometry.tasks.screening.records import (
    Dossier,
    Finding,
    HandInStatus,
    Paper,
    SectionReport,
)
from samehand.stylometry.verifier.verdicts import Verdict

_MAX_NAME_CHARACTERS = 40
_MAX_PASSAGES = 12
PACK = "screening_pack.html"
COPY_PACK = "screening_pack_copy.html"
_HAND_IN_PAGE = "screening_case.html"
STUDENT_PAGE = "screening_student.html"


def hand_in_page_path(finding: Finding) -> str:
    """Returns a unique path for a hand-in's page, which is valid on any file system."""
    name = re.sub(r"[^A-Za-z0-9]+", "-", finding.author)[:_MAX_NAME_CHARACTERS].strip("-")
    digest = hashlib.sha256(ascii((finding.author, finding.document)).encode()).hexdigest()
    return f"cases/case-{name}-{digest[:10]}.html"


def class_report(
    summary: Mapping[str, Any], findings: Sequence[Finding], record: Mapping[str, Any]
) -> bytes:
    """Renders the class's ranked list, which links to each hand-in's page."""
    by_style = [each for each in findings if not each.is_copy]
    return render(
        "screening.html",
        summary=summary,
        record=record,
        copies=[each for each in findings if each.is_copy],
        compared=[each for each in by_style if each.status == HandInStatus.COMPARED],
        others=[each for each in by_style if each.status != HandInStatus.COMPARED],
        say=screening_wording,
        kinds=lambda warnings: list(dict.fromkeys(map(warning_kind, warnings))),
        demo=wording.demo_notice(record),
    )


def hand_in_report(
    dossier: Dossier,
    section: SectionReport,
    case: tuple[Verdict, Evidence, Sequence[Document]] | None,
    record: Mapping[str, Any],
) -> bytes:
    """Renders a hand-in's page: the screening's finding, and the case report if there is one."""
    papers = [paper for paper in (dossier.hand_in, *dossier.earlier) if paper and paper.properties]
    passages = dossier.hand_in.passages if dossier.hand_in else ()
    context: dict[str, Any] = {
        "finding": dossier.finding,
        "section": section,
        "say": screening_wording,
        "cautions": list(map(wording.warning_parts, dossier.finding.warnings)),
        "passages": passages[:_MAX_PASSAGES],
        "more_passages": len(passages[_MAX_PASSAGES:]),
        "papers": papers,
        "titles": {n: t for n, t in TITLES.items() if any(n in p.properties for p in papers)},
        "demo": wording.demo_notice(record),
    }
    if not case:
        return render(_HAND_IN_PAGE, record=record, **context)
    verdict, evidence, documents = case
    return case_report(verdict, evidence, record, documents, template=_HAND_IN_PAGE, **context)


def pack_context(
    row: Mapping[str, Any], summary: Mapping[str, Any], papers: Sequence[Paper]
) -> dict[str, Any]:
    """Returns the template context that `PACK`, `COPY_PACK` and `STUDENT_PAGE` share.

    ``row`` is from ``screening.jsonl``. ``papers`` are that hand-in and the student's earlier work.
    """
    return {
        "row": row,
        "summary": summary,
        "say": screening_wording,
        "hand_in": papers[0].title,
        "earlier": [paper.title for paper in papers if paper.document and not paper.is_hand_in],
        "properties": _property_table(row["author"], summary, papers),
    }


class _PropertyTable(NamedTuple):
    """The document properties of a student's files, with the names in them hidden."""

    titles: list[str]
    rows: list[tuple[Paper, list[Any]]]
    notes: list[str]


def _property_table(
    student: str, summary: Mapping[str, Any], papers: Sequence[Paper]
) -> _PropertyTable | None:
    """Replaces the files' authors and editors by letters, since any may be a classmate."""
    papers = [paper for paper in papers if paper.properties]
    keys = [key for key in TITLES if any(key in paper.properties for paper in papers)]
    labels: dict[str, str] = {}

    def cell(paper: Paper, key: str) -> Any:
        value = paper.properties.get(key, "–")
        if key not in ("author", "last_editor") or key not in paper.properties:
            return value
        if _spellings(value) & _spellings(student):
            return "The student's name"
        return labels.setdefault(value.casefold(), f"Name {chr(ord('A') + len(labels) % 26)}")

    rows = [(paper, [cell(paper, key) for key in keys]) for paper in papers]
    notes = [
        f"{labels[name]} is in the hand-ins of {len(each['students'])} students of the class."
        for each in summary["file_authors"]
        if (name := each["name"].casefold()) in labels
    ]
    return _PropertyTable([TITLES[key] for key in keys], rows, notes) if rows else None


def _spellings(name: str) -> set[str]:
    """Returns keys, of which "Ann Lee", "Lee, Ann" and Canvas's "leeann" have one in common."""
    words = re.findall(r"[^\W\d_]+", name.casefold()) or [name]
    rotations = (words[at:] + words[:at] for at in range(len(words)))
    return {"".join(order) for order in (*rotations, sorted(words))}
