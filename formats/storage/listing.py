"""Path helpers, and the listing of an input's files without junk or samehand's own results."""

import os
import posixpath
import re
import unicodedata
from bisect import bisect_left
from collections.abc import Iterable, Iterator, Sequence
from dataclasses import dataclass, field

from samehand.formats.storage import limits
from samehand.formats.storage.archives import INSIDE, ArchiveStorage, is_archive, split_member
from samehand.formats.storage.files import FileInfo, Storage, is_remote, join
from samehand.formats.storage.pages import SUPERSEDED, is_report
from samehand.formats.storage.run_folder import RECORD, RunFolder
from samehand.stylometry.core.errors import InputError
from samehand.stylometry.core.records import Rejection

WORKBOOK_SUFFIXES = (".xlsx", ".xlsm", ".xlsb", ".xls", ".ods")

_JUNK = re.compile(
    # A Maildir's folders, such as .Sent, are hidden but hold real messages.
    r"/(?:\.(?![^/]++/(?:cur|new)/)|~\$|__MACOSX/|__pycache__/|(?:thumbs\.db|desktop\.ini|icon\r)$)"
    r"|/table_of_contents$"  # Apple Mail's index, beside the messages of an exported mailbox.
    r"|(?:~|\.bak|\.tmp|\.swp|\.orig|:zone\.identifier)$",
    re.IGNORECASE,
)
_BOILERPLATE = ("readme", "read_me", "license", "licence", "_success")
_ARCHIVE_SUFFIX = re.compile(r"\.zip!(?=/|$)", re.IGNORECASE)


@dataclass(slots=True)
class Listing:
    """The files of one input, sorted by path."""

    root: str
    """The folder that every file lies below."""
    files: list[FileInfo] = field(default_factory=list)
    broken: list[Rejection] = field(default_factory=list)
    """Inner archives that could not be opened."""


def absolute(path: str) -> str:
    """Returns an absolute path with forward slashes, or a URL unchanged."""
    path = os.fspath(path)
    if not path:
        raise InputError("the input's path is empty; give a file or a folder")
    return path.rstrip("/") if is_remote(path) else os.path.abspath(path).replace(os.sep, "/")


def parent(path: str) -> str:
    """The folder that holds ``path``."""
    return path.rpartition("/")[0]


def base_name(path: str) -> str:
    """The last part of the path."""
    return path.rpartition("/")[2]


def stem(path: str) -> str:
    """The file's name without its extension."""
    return posixpath.splitext(base_name(path))[0]


def suffix(path: str) -> str:
    """The extension in lower case, with its dot; empty if there is none."""
    return posixpath.splitext(path)[1].lower()


def without_suffix(path: str) -> str:
    """The path without its extension."""
    return posixpath.splitext(path)[0]


def is_boilerplate(path: str) -> bool:
    """Whether a file is a README, a licence, or a job's ``_SUCCESS`` marker."""
    return stem(path).lower() in _BOILERPLATE


def as_label(path: str) -> str:
    """Turns a path into an id, dropping the suffixes of any archives in it."""
    return as_id(_ARCHIVE_SUFFIX.sub("", path) if INSIDE in path else path)


def as_id(text: str) -> str:
    """Normalises text to NFC, since macOS decomposes the accents in file names."""
    return text if text.isascii() else unicodedata.normalize("NFC", printable(text))


def printable(text: str) -> str:
    """Escapes the lone surrogates of non-UTF-8 file names, which no output format accepts."""
    return text.encode("utf-8", "backslashreplace").decode("utf-8")


def shared_folder(paths: Iterable[str]) -> str:
    """Returns the deepest folder that contains all ``paths``, with a trailing ``/``."""
    ordered = sorted(paths) or [""]
    folder = ordered[0][: ordered[0].rfind("/") + 1]
    while not ordered[-1].startswith(folder):
        folder = folder[: folder.rfind("/", 0, -1) + 1]
    return folder


def is_junk(path: str, root: str) -> bool:
    """Whether the path, below ``root``, is hidden, a backup, or left by an operating system."""
    return _JUNK.search(path, len(root)) is not None


def resolve(manifest: str, written: str) -> str:
    """Resolves a path written in a manifest, relative to the manifest's folder."""
    written = written.replace("\\", "/")
    inside = split_member(manifest)
    if inside:  # A manifest in an archive cannot point outside it.
        name = posixpath.normpath(posixpath.join("/", parent(inside[1]), written))
        return inside[0] + INSIDE + as_id(name)
    if is_remote(written) or os.path.isabs(written):
        return written
    scheme, mark, folder = parent(manifest).rpartition("://")
    return scheme + mark + posixpath.normpath(join(folder, written))


def list_input(
    storage: ArchiveStorage, path: str, files: Iterable[FileInfo] | None = None
) -> Listing:
    """Lists the file, folder or archive at ``path``. ``files``, if given, replaces the walk."""
    try:
        if not storage.is_file(path):
            listing = Listing(path.rstrip("/"))
        elif is_archive(path):
            listing = Listing(path + INSIDE)
        else:
            return Listing(parent(path), [FileInfo(path, storage.size(path))])
        files = storage.list_files(listing.root or "/") if files is None else files
        found = sorted(_expand_archives(storage, files, listing))
        results = own_outputs(storage, (file.path for file in found))
        inputs = [file for file in found if file.path not in results]
        listing.files = _without_exported_workbooks(inputs)
    except OSError as error:
        raise limits.unreadable_error(error.filename or path, error) from error
    if listing.files:
        return listing
    if results:
        raise InputError(f"{path}: holds only samehand's results; give the folder of the texts")
    if listing.broken:
        raise InputError(listing.broken[0].reason)
    if (is_archive(path) and listing.root != path) or os.path.isdir(path):
        raise InputError(f"{path}: is empty; give the folder or archive that holds the texts")
    raise InputError(f"{path}: no such file or folder; check the path")


def _without_exported_workbooks(files: list[FileInfo]) -> list[FileInfo]:
    """Drops a workbook that has a CSV of the same name, which would duplicate every row."""
    exports = {file.path[:-4] for file in files if file.path[-4:].lower() in (".csv", ".tsv")}
    if not exports:  # Saves time in a large corpus.
        return files
    return [
        file
        for file in files
        if suffix(file.path) not in WORKBOOK_SUFFIXES or without_suffix(file.path) not in exports
    ]


def _expand_archives(
    storage: ArchiveStorage, files: Iterable[FileInfo], listing: Listing
) -> Iterator[FileInfo]:
    """Yields the files that are not junk, with each archive replaced by its members."""
    archives: list[FileInfo] = []
    others: list[FileInfo] = []
    for file in files:
        if not is_junk(file.path, listing.root):
            (archives if is_archive(file.path) else others).append(file)
    yield from others
    ordered = sorted([*others, *archives]) if archives else []
    for archive in sorted(file.path for file in archives):
        beside = _names_and_sizes_in(archive[: -len(".zip")], ordered)
        try:
            members = list(storage.list_files(archive + INSIDE))
            # If the folder of its name has one of its files, it is unpacked there already.
            if beside.isdisjoint((base_name(each.path), each.size) for each in members):
                yield from _expand_archives(storage, members, listing)
        except InputError as error:
            if not beside:  # Or the user has unpacked it, as its refusal advised.
                name = as_label(archive[len(listing.root) + 1 :])
                listing.broken.append(rejection(name, archive, error))


def _names_and_sizes_in(folder: str, ordered: Sequence[FileInfo]) -> set[tuple[str, int]]:
    """Returns those of the files below ``folder``, given all files sorted by path."""
    # "0" is the character after "/".
    start, end = (bisect_left(ordered, folder + mark, key=lambda f: f.path) for mark in "/0")
    return {(as_id(base_name(file.path)), file.size) for file in ordered[start:end]}


def rejection(id: str, path: str, reason: object) -> Rejection:
    """Builds a `Rejection` whose path and reason are safe to write as UTF-8."""
    return Rejection(id, printable(path), printable(str(reason)))


_COMMANDS_THAT_WRITE_INPUTS = ("problems", "demo")
# Only pages with such names are opened, since a corpus may hold millions of others.
_REPORT_NAME = re.compile(r"/(?:report|history|case-)[^/]*\.(?:html|pdf)$")


def own_outputs(storage: Storage, paths: Iterable[str], *, problem_sets: bool = False) -> set[str]:
    """Returns those of ``paths`` that samehand wrote, so that no run reads its results as input.

    ``problem_sets`` adds what ``samehand problems`` wrote.
    """
    paths = set(paths)
    found: set[str] = set()
    superseded_folders = []
    for record in [path for path in paths if path.endswith(f"/{RECORD}")]:
        run = RunFolder(storage, record.removesuffix(RECORD))
        names = run.own_files()
        if not names:
            continue
        is_input = run.command in _COMMANDS_THAT_WRITE_INPUTS
        if not is_input or (problem_sets and run.command == "problems"):
            found.update(join(run.path, name) for name in names)
            superseded_folders.append(join(run.path, SUPERSEDED, ""))
    prefixes = tuple(superseded_folders)
    found.update(path for path in paths if path.startswith(prefixes))
    pages = (path for path in paths - found if _REPORT_NAME.search(path))
    return (found & paths) | {path for path in pages if is_report(storage, path)}
