"""Makes a case's report, and saves it where it costs nobody a file."""

import itertools
import re
from collections.abc import Callable, Mapping
from pathlib import Path
from typing import Any

from samehand.formats.reports.case import MARK, case_report
from samehand.formats.storage.files import LocalStorage, write_whole
from samehand.formats.storage.listing import suffix
from samehand.pipeline.case.judging import Judged
from samehand.pipeline.places import storage_for
from samehand.stylometry.core.errors import InputError
from samehand.stylometry.evidence.gathering import gather
from samehand.stylometry.verifier.verdicts import Judge

LOOSE_PAGES = "samehand-reports"
"""Where pages go when no folder is named. Not beside the texts, where `*` would take them in."""
_HEAD_BYTES, _LONGEST_NAME = 1000, 60
_ANY_REPORT = " · samehand</title>".encode()


def case_page(
    judged: Judged,
    judge: Judge,
    record: Mapping[str, Any],
    *,
    shading: bool = True,
    **options: Any,
) -> bytes:
    """The HTML report on one judged case. `gather` and `case_report` get the keywords."""
    assembled, verdict = judged.assembled, judged.verdict
    evidence = gather(assembled.problem, assembled.case, verdict, judge, shading=shading)
    return case_report(verdict, evidence, record, assembled.header.documents, **options)


def page_name(id: str, is_taken: Callable[[str], bool] = lambda _: False) -> str:
    """A name that any file system takes, with a number after it if need be."""
    base = "case-" + re.sub(r"[^\w.-]+", "_", id)[:_LONGEST_NAME]
    names = (f"{base}{f'-{n}' if n > 1 else ''}.html" for n in itertools.count(1))
    return next(name for name in names if not is_taken(name))


def save_loose(id: str, page: bytes) -> str:
    """Under a new name in `LOOSE_PAGES`, so that an earlier report stays as it was."""
    folder = Path(LOOSE_PAGES)
    folder.mkdir(exist_ok=True)
    path = folder / page_name(id, lambda name: (folder / name).exists())
    path.touch(exist_ok=False)  # Claims the name.
    try:
        write_whole(LocalStorage(), str(path), page)
    except OSError:
        path.unlink()
        raise
    return str(path)


def check_replaceable(path: str) -> None:
    """A page may replace an earlier case report, and nothing else."""
    if storage_for(path).is_file(path) and MARK not in _head(path):
        raise InputError(
            f"{path}: is not a case report and would be overwritten; name another file"
        )


def save(path: str, page: bytes) -> None:
    """Writes a report to its file."""
    check_replaceable(path)
    write_whole(storage_for(path), path, page)


def is_report(path: str) -> bool:
    """Whether a file is a case report that samehand wrote."""
    if suffix(path) != ".html" or not storage_for(path).is_file(path):
        return False
    head = _head(path)
    return MARK in head or _ANY_REPORT in head


def _head(path: str) -> bytes:
    with storage_for(path).open(path) as stream:
        return stream.read(_HEAD_BYTES)
