"""Recognises samehand's HTML pages, saves standalone ones, and archives outdated ones.

A standalone page ends in a comment with its command and hash, so that edits can be detected.
A PDF has its hash in a comment too.
"""

import hashlib
import itertools
import re

from samehand.formats.storage.files import Storage, join, read_bytes, write_atomically
from samehand.stylometry.core.errors import InputError

CASE_REPORT = b'<meta name="generator" content="samehand case report">'
_ANY_REPORT = " · samehand</title>".encode()
_HEAD_BYTES = 1000
_STAMP = re.compile(rb"<!-- samehand (\w+) sha256:([0-9a-f]{64}) -->\n?")
_PDF_STAMP = re.compile(rb"% samehand sha256:[0-9a-f]{64}\n(?=startxref\s+\d+\s+%%EOF\s*\Z)")
_ID_MARK = b"<!-- case "
_TAIL_BYTES = 200
# For a page without a stamp, the markers of the command that wrote it.
_COMMAND_MARKERS = {"explain": CASE_REPORT, "history": b"<title>History"}


def is_report(storage: Storage, path: str) -> bool:
    """Whether a file is a page or a PDF that samehand wrote."""
    if path.lower().endswith(".pdf"):
        return bool(_PDF_STAMP.search(_tail(storage, path)))
    head = _head(storage, path) if path.lower().endswith(".html") else b""
    return CASE_REPORT in head or _ANY_REPORT in head


def check_page(storage: Storage, path: str, command: str) -> None:
    """Raises `InputError` if ``path`` holds anything but an unedited page by ``command``."""
    if not storage.is_file(path) or not storage.size(path):
        return
    is_ours = _COMMAND_MARKERS[command] in _head(storage, path)
    page = read_bytes(storage, path) if is_ours else b""
    if stamp := _STAMP.search(page):
        is_ours = stamp[1].decode() == command
    if not is_ours:
        raise InputError(
            f"{path}: is not a page from samehand {command} and would be overwritten; "
            "name another file"
        )
    if stamp and _stamped_page(page[: stamp.start()], command) != page:
        raise InputError(
            f"{path}: changed after it was written, and would be lost; move it, or name another "
            "file"
        )


def stamped_pdf(pdf: bytes) -> bytes:
    """Returns the PDF with its hash in a comment, just before its closing ``startxref``."""
    end = pdf.rindex(b"startxref")
    stamp = f"% samehand sha256:{hashlib.sha256(pdf).hexdigest()}\n".encode()
    return pdf[:end] + stamp + pdf[end:]


def check_pdf(storage: Storage, path: str) -> None:
    """Raises `InputError` if ``path`` holds anything but an unedited PDF by samehand."""
    if not storage.is_file(path) or not storage.size(path):
        return
    pdf = read_bytes(storage, path) if is_report(storage, path) else b""
    if not pdf or stamped_pdf(_PDF_STAMP.sub(b"", pdf)) != pdf:
        raise InputError(
            f"{path}: is not a PDF as samehand wrote it, and would be overwritten; move it, or "
            "name another file"
        )


def marked_with_id(page: bytes, id: str) -> bytes:
    """Appends a comment that tells whose page it is, since several ids may give one file name."""
    return page + _ID_MARK + f"{hashlib.sha256(id.encode()).hexdigest()[:16]} -->\n".encode()


def is_for_another_id(storage: Storage, path: str, id: str) -> bool:
    """Whether the file is a page that `marked_with_id` marked with some other id."""
    tail = _tail(storage, path)
    return _ID_MARK in tail and marked_with_id(b"", id) not in tail


def save_page(storage: Storage, path: str, page: bytes, command: str) -> None:
    """Writes a page atomically. Call `check_page` first."""
    write_atomically(storage, path, _stamped_page(page, command))


def _stamped_page(page: bytes, command: str) -> bytes:
    digest = hashlib.sha256(page).hexdigest()
    return page + f"<!-- samehand {command} sha256:{digest} -->\n".encode()


def _head(storage: Storage, path: str) -> bytes:
    if not storage.is_file(path):
        return b""
    with storage.open(path) as stream:
        return stream.read(_HEAD_BYTES)


def _tail(storage: Storage, path: str) -> bytes:
    if not storage.is_file(path):
        return b""
    with storage.open(path) as stream:
        stream.seek(max(storage.size(path) - _TAIL_BYTES, 0))
        return stream.read()


SUPERSEDED = "superseded"
"""The sub-folder of an output folder that keeps the reports of earlier runs."""

_SUPERSEDED_NOTICE = (
    b'<p class="demo" role="alert">Superseded: this report is from an earlier run. '
    b"A later run in the same folder may have given another verdict.</p>"
)


def supersede_case_reports(storage: Storage, folder: str, run_files: set[str]) -> None:
    """Moves case reports other than ``run_files`` into `SUPERSEDED`, and marks the pages as old.

    They are not deleted, since they may be all that is left of an earlier verdict.
    """
    top = len(join(folder, ""))
    names = [file.path[top:] for file in storage.list_files(folder)]
    for name in names:
        is_ours = name.count("/") == 0 or (name.count("/") == 1 and name.startswith("cases/"))
        path = join(folder, name)
        if not is_ours or name in run_files:
            continue
        if name.lower().endswith((".html", ".htm")) and CASE_REPORT in _head(storage, path):
            page = read_bytes(storage, path).replace(b"<main>", b"<main>" + _SUPERSEDED_NOTICE, 1)
            write_atomically(storage, _unused_path(storage, join(folder, SUPERSEDED, name)), page)
            storage.delete(path)
        elif name.lower().endswith(".pdf") and is_report(storage, path):
            copy_to_superseded(storage, folder, name)
            storage.delete(path)


def copy_to_superseded(storage: Storage, folder: str, name: str) -> None:
    """Copies one of the folder's files into `SUPERSEDED`."""
    data = read_bytes(storage, join(folder, name))
    write_atomically(storage, _unused_path(storage, join(folder, SUPERSEDED, name)), data)


def _unused_path(storage: Storage, wanted: str) -> str:
    base, _, extension = wanted.rpartition(".")
    numbered = (f"{base}-{number}.{extension}" for number in itertools.count(2))
    return next(path for path in itertools.chain([wanted], numbered) if not storage.is_file(path))
