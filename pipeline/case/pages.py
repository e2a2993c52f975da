"""Renders a case's report, and saves it without overwriting a user's file."""

import itertools
import re
from collections.abc import Callable, Iterable, Mapping
from functools import partial
from pathlib import Path
from typing import Any, NamedTuple

from samehand.formats.reports.case import case_report
from samehand.formats.storage.files import LocalStorage, is_remote, make_folder, write_atomically
from samehand.formats.storage.listing import parent
from samehand.formats.storage.pages import check_page, check_pdf, marked_with_id, save_page
from samehand.formats.storage.run_folder import RunFolder
from samehand.pipeline.case.examining import Examination
from samehand.pipeline.case.judging import JudgedCase
from samehand.pipeline.paths import storage_for
from samehand.stylometry.core.errors import InputError
from samehand.stylometry.explanation.rescoring import Evidence, gather_evidence
from samehand.stylometry.verifier.verdicts import Judge

REPORTS_FOLDER = "samehand-reports"
"""Where pages go when no folder is named. Not beside the texts, where `*` would take them in."""
_LONGEST_NAME = 60


class Pages(NamedTuple):
    """One case's HTML, and its PDF if it has one."""

    html: bytes
    pdf: bytes | None = None


def case_pages(
    judged: JudgedCase, judge: Judge, record: Mapping[str, Any], examination: Examination
) -> Pages:
    """The case's report, and its statement as a PDF if it was validated or has a case file."""
    documents = judged.assembled.header.documents
    report = partial(
        case_report, judged.verdict, evidence_of(judged, judge, True), record, documents
    )
    page = report(**examination.page_options(judged))
    if not examination.is_printed:
        return Pages(page)
    return Pages(
        page, to_pdf(report(**examination.statement_options(judged)), judged.verdict.language)
    )


def to_pdf(page: bytes, language: str) -> bytes:
    """The page as a PDF."""
    from samehand.formats.reports.pdf import pdf_of  # Most runs need not load Typst.

    return pdf_of(page, language)


def evidence_of(judged: JudgedCase, judge: Judge, shading: bool = False) -> Evidence:
    """The habits and the other evidence that a page shows of a case."""
    problem, case = judged.assembled.problem, judged.assembled.case
    return gather_evidence(
        problem, case, judged.verdict, judge, shading=shading, source=judged.source
    )


def pdf_name(page: str) -> str:
    """The PDF that goes beside a page.

    >>> pdf_name("out/case-1.2.html"), pdf_name("out/page")
    ('out/case-1.2.pdf', 'out/page.pdf')
    """
    return re.sub(r"(?i)\.html?$", "", page) + ".pdf"


def page_name(id: str, is_taken: Callable[[str], bool] = lambda _: False) -> str:
    """Returns a portable file name for the page of ``id``, numbered if that name is taken."""
    base = "case-" + re.sub(r"[^\w.-]+", "_", id)[:_LONGEST_NAME]
    names = (f"{base}{f'-{n}' if n > 1 else ''}.html" for n in itertools.count(1))
    return next(name for name in names if not is_taken(name))


def page_names(ids: Iterable[str]) -> dict[str, str]:
    """Gives each id a distinct page name, even on a file system that ignores case."""
    names: dict[str, str] = {}
    taken: set[str] = set()
    for id in ids:
        names[id] = page_name(id, lambda name: name.casefold() in taken)
        taken.add(names[id].casefold())
    return names


def save_in_reports_folder(id: str, pages: Pages) -> str:
    """Saves a report under a new name in `REPORTS_FOLDER`, and returns its path."""
    folder = Path(REPORTS_FOLDER)
    make_folder(folder)
    path = folder / page_name(
        id, lambda name: any((folder / n).exists() for n in (name, pdf_name(name)))
    )
    path.touch(0o600, exist_ok=False)  # Claims the name.
    try:
        save_page(LocalStorage(), str(path), pages.html, "verify")
        if pages.pdf:
            write_atomically(LocalStorage(), pdf_name(str(path)), pages.pdf)
    except OSError:
        path.unlink()
        raise
    return str(path)


def check_replaceable(path: str) -> None:
    """Raises `InputError` unless ``path`` is free, or an unchanged file that `explain` wrote."""
    storage = storage_for(path)
    for folder in (parent(path), parent(parent(path))):  # A run's pages may be in cases/.
        is_reachable = folder.partition("://")[2] if is_remote(path) else folder
        if is_reachable and path[len(folder) + 1 :] in RunFolder(storage, folder).own_files():
            raise InputError(
                f"{path}: is part of a run and would be overwritten; name another file"
            )
    if path.lower().endswith(".pdf"):
        check_pdf(storage, path)
    else:
        check_page(storage, path, "explain")


def save_report(path: str, id: str, page: bytes, pdf: bytes | None = None) -> str | None:
    """Writes the report of `explain` to its file, and any PDF beside it. Returns the PDF's path."""
    check_replaceable(path)
    if pdf:
        check_replaceable(pdf_name(path))
        write_atomically(storage_for(path), pdf_name(path), pdf)
    save_page(storage_for(path), path, marked_with_id(page, id), "explain")
    return pdf_name(path) if pdf else None
