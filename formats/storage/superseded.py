"""What a later run in an output folder outdates, but must not delete."""

import itertools

from samehand.formats.storage.files import Storage, join, read_bytes, write_whole
from samehand.formats.storage.pages import is_case_report

FOLDER = "superseded"

_NOTICE = (
    b'<p class="demo" role="alert">Superseded: this report is from an earlier run. '
    b"A later run in the same folder may have given another verdict.</p>"
)


def set_aside_case_reports(storage: Storage, folder: str, run_files: set[str]) -> None:
    """Moves the folder's other case reports into `FOLDER`, each with a notice at its top.

    They are not deleted, since they may be all that is left of an earlier verdict.
    """
    top = len(join(folder, ""))
    names = [file.path[top:] for file in storage.list_files(folder)]
    for name in names:
        is_ours = name.count("/") == 0 or (name.count("/") == 1 and name.startswith("cases/"))
        path = join(folder, name)
        is_page = name.lower().endswith((".html", ".htm"))
        if is_ours and is_page and name not in run_files and is_case_report(storage, path):
            page = read_bytes(storage, path).replace(b"<main>", b"<main>" + _NOTICE, 1)
            write_whole(storage, _free_path(storage, join(folder, FOLDER, name)), page)
            storage.delete(path)


def set_aside_copy(storage: Storage, folder: str, name: str) -> None:
    """Copies one of the folder's files into `FOLDER`."""
    data = read_bytes(storage, join(folder, name))
    write_whole(storage, _free_path(storage, join(folder, FOLDER, name)), data)


def _free_path(storage: Storage, wanted: str) -> str:
    base, _, extension = wanted.rpartition(".")
    numbered = (f"{base}-{number}.{extension}" for number in itertools.count(2))
    return next(path for path in itertools.chain([wanted], numbered) if not storage.is_file(path))
