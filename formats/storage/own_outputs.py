"""Finds samehand's own results among an input's files, so that no run takes them for texts."""

import re
from collections.abc import Iterable

from samehand.formats.storage.files import Storage, join
from samehand.formats.storage.pages import is_report
from samehand.formats.storage.run_folder import RECORD, RunFolder
from samehand.formats.storage.superseded import FOLDER as SUPERSEDED

# What these commands write is meant to be read.
_MAKE_INPUTS = ("problems", "demo")
# Only pages with such names are opened, since a corpus may hold millions of others.
_PAGE = re.compile(r"/(?:report|history|case-)[^/]*\.html$")


def own_outputs(storage: Storage, paths: Iterable[str], *, problem_sets: bool = False) -> set[str]:
    """Those of ``paths`` that samehand wrote as results. A user's file beside them is not one.

    ``problem_sets`` adds what ``samehand problems`` wrote.
    """
    paths = set(paths)
    found: set[str] = set()
    set_aside = []
    for record in [path for path in paths if path.endswith(f"/{RECORD}")]:
        run = RunFolder(storage, record.removesuffix(RECORD))
        names = run.own_files()
        if names and (
            run.command not in _MAKE_INPUTS or (problem_sets and run.command == "problems")
        ):
            found.update(join(run.path, name) for name in names)
            set_aside.append(join(run.path, SUPERSEDED, ""))
    folders = tuple(set_aside)
    found.update(path for path in paths if path.startswith(folders))
    pages = (path for path in paths - found if _PAGE.search(path))
    return (found & paths) | {path for path in pages if is_report(storage, path)}
