"""Makes a case's report, and saves it where it costs nobody a file."""

import itertools
import re
from collections.abc import Callable, Mapping
from pathlib import Path
from typing import Any

from samehand.formats.reports.case import case_report
from samehand.formats.storage.files import LocalStorage, is_remote, make_folder
from samehand.formats.storage.listing import parent
from samehand.formats.storage.pages import check_page, save_page
from samehand.formats.storage.run_folder import RunFolder
from samehand.pipeline.case.judging import Judged
from samehand.pipeline.places import storage_for
from samehand.stylometry.core.errors import InputError
from samehand.stylometry.evidence.gathering import gather
from samehand.stylometry.verifier.verdicts import Judge

LOOSE_PAGES = "samehand-reports"
"""Where pages go when no folder is named. Not beside the texts, where `*` would take them in."""
_LONGEST_NAME = 60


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
    evidence = gather(
        assembled.problem,
        assembled.case,
        verdict,
        judge,
        shading=shading,
        source=judged.source,
    )
    return case_report(verdict, evidence, record, assembled.header.documents, **options)


def page_name(id: str, is_taken: Callable[[str], bool] = lambda _: False) -> str:
    """A name that any file system takes, with a number after it if need be."""
    base = "case-" + re.sub(r"[^\w.-]+", "_", id)[:_LONGEST_NAME]
    names = (f"{base}{f'-{n}' if n > 1 else ''}.html" for n in itertools.count(1))
    return next(name for name in names if not is_taken(name))


def save_loose(id: str, page: bytes) -> str:
    """Under a new name in `LOOSE_PAGES`, so that an earlier report stays as it was."""
    folder = Path(LOOSE_PAGES)
    make_folder(folder)
    path = folder / page_name(id, lambda name: (folder / name).exists())
    path.touch(0o600, exist_ok=False)  # Claims the name.
    try:
        save_page(LocalStorage(), str(path), page, "verify")
    except OSError:
        path.unlink()
        raise
    return str(path)


def check_replaceable(path: str) -> None:
    """A page may replace an unchanged one that `explain` wrote, and nothing else."""
    storage = storage_for(path)
    for folder in (parent(path), parent(parent(path))):  # A run's pages may be in cases/.
        is_reachable = folder.partition("://")[2] if is_remote(path) else folder
        if is_reachable and path[len(folder) + 1 :] in RunFolder(storage, folder).own_files():
            raise InputError(
                f"{path}: is part of a run and would be overwritten; name another file"
            )
    check_page(storage, path, "explain")


def save(path: str, page: bytes) -> None:
    """Writes the report of `explain` to its file."""
    check_replaceable(path)
    save_page(storage_for(path), path, page, "explain")
