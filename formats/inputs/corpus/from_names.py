"""A corpus whose paths name the authors: ``<author>/<file>``, ``author_title``, a download."""

import re
from dataclasses import replace

from samehand.formats.documents import is_document_name
from samehand.formats.inputs.corpus.entries import CorpusEntry, add_note
from samehand.formats.inputs.corpus.from_downloads import from_downloads
from samehand.formats.inputs.corpus.works import SPLIT_FOLDER, join_parts
from samehand.formats.storage.files import FileInfo, Storage
from samehand.formats.storage.listing import (
    Listing,
    as_label,
    is_boilerplate,
    shared_folder,
    stem,
    without_suffix,
)
from samehand.stylometry.core.errors import InputError

LAYOUTS = "use <author>/<file>, author_title.txt, or a table with the columns author and text"

_METADATA = ("truth", "ground_truth", "contents", "manifest", "copying", "changelog")
_MIN_SHARE_WITH_AUTHORS = 0.9
# A title that is only a number, or ends in a year, is no part of a longer work.
_TITLE_AND_DIGIT = re.compile(r"([^_]+_.*[^\W\d_])[-_ ]?\d")


def from_names(
    storage: Storage, listing: Listing, path: str, labelled: bool, notes: list[str]
) -> list[CorpusEntry]:
    """Lists each document, with the author that its path gives, if any."""
    is_one_file = listing.files[0].path == path
    texts = listing.files if is_one_file else _documents(listing, notes)
    if not texts:
        raise InputError(f"{path}: holds no documents; {LAYOUTS}")
    # The folders that all texts share, such as an archive's top one, name no author.
    shared = len(shared_folder(file.path for file in texts))
    named = [(as_label(file.path[shared:]), file) for file in texts]
    has_folders = 2 * sum("/" in name for name, _ in named) >= len(named)
    entry_of = _in_author_folder if has_folders else _by_file_name
    entries = [entry_of(name, file) for name, file in named]
    if submitted := from_downloads(storage, listing.root, entries, notes):
        return submitted
    if has_folders:
        return join_parts(entries, notes)
    if not labelled and not _name_authors(entries):
        return [replace(entry, author=None) for entry in entries]
    entries = [replace(entry, work=entry.id) if entry.author else entry for entry in entries]
    return join_parts(entries, notes, _TITLE_AND_DIGIT)


def _documents(listing: Listing, notes: list[str]) -> list[FileInfo]:
    top = len(shared_folder(file.path for file in listing.files))
    texts, others = [], []
    for file in listing.files:
        name = as_label(file.path[top:])
        # Below the top folder, "truth" or "contents" may well be a title.
        if "/" not in name and (is_boilerplate(name) or stem(name).lower() in _METADATA):
            continue
        if is_document_name(file.path) and not is_boilerplate(name):
            texts.append(file)
        else:
            others.append(name)
    add_note(notes, "file(s) left out, not being documents", others)
    return texts


def _in_author_folder(name: str, file: FileInfo) -> CorpusEntry:
    author, inside, _ = SPLIT_FOLDER.sub("", name).partition("/")
    id = without_suffix(name)
    found = author if inside else None
    return CorpusEntry(file.path, found, name, file.size, id=id, is_loose=not inside)


def _by_file_name(name: str, file: FileInfo) -> CorpusEntry:
    author, _, title = stem(name).partition("_")
    has_author = author and title and "/" not in name
    id = without_suffix(name)
    found = author if has_author else None
    return CorpusEntry(file.path, found, name, file.size, id=id, is_loose=True)


def _name_authors(entries: list[CorpusEntry]) -> bool:
    """Whether the file names really are ``author_title``, unlike ``essay_1`` or ``0412_draft``."""
    authors = [entry.author for entry in entries if entry.author]
    return (
        len(authors) >= _MIN_SHARE_WITH_AUTHORS * len(entries)
        and len(set(authors)) > 1
        and not any(author.isdigit() for author in authors)
    )
