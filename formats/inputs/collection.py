"""Texts that need no authors: a collection, or the questioned texts of an attribution."""

from collections import Counter
from collections.abc import Sequence
from dataclasses import replace

from samehand.formats.inputs.corpus import CorpusEntry, CorpusListing, list_corpus
from samehand.formats.inputs.corpus.entries import ABOUT_WORKS
from samehand.formats.parsing import rows
from samehand.formats.storage.archives import ArchiveStorage
from samehand.formats.storage.files import Storage
from samehand.formats.storage.listing import (
    as_label,
    list_input,
    parent,
    shared_folder,
    stem,
    suffix,
    without_suffix,
)
from samehand.stylometry.core.errors import InputError
from samehand.stylometry.core.records import Rejection

# --- A collection: texts that need no authors, each under an id of its own.


def list_collection(storage: Storage, path: str) -> CorpusListing:
    """The texts at ``path``. Each one's ``work`` is its id, which so travels with the text.

    A file's id is its path in the folder. It keeps its extension only where another file would
    have the same id. Ids that are still alike are numbered.
    """
    return with_own_ids(list_corpus(storage, path, labelled=False))


def with_own_ids(listing: CorpusListing) -> CorpusListing:
    """A corpus in which no texts count as one work, with the ids of `list_collection`."""
    entries, top = listing.entries, listing.path.rstrip("/") + "/"
    names = [_name_in(top, entry) for entry in entries]
    ids = [
        without_suffix(name) if name else entry.id or entry.work
        for name, entry in zip(names, entries, strict=True)
    ]
    uses = Counter(ids)
    ids = [name if name and uses[id] > 1 else id for name, id in zip(names, ids, strict=True)]
    taken, named = set(), []
    turns: Counter[str] = Counter()
    for entry, id in zip(entries, ids, strict=True):
        unique = id
        while unique in taken:
            turns[id] += 1
            unique = f"{id} ({turns[id] + 1})"
        taken.add(unique)
        named.append(replace(entry, work=unique, id=unique))
    notes = [note for note in listing.notes if not ABOUT_WORKS.search(note)]
    return replace(listing, entries=named, notes=notes)


def _name_in(top: str, entry: CorpusEntry) -> str | None:
    """The path below ``top`` of a text that is a whole file there."""
    is_file = entry.table is None and not entry.places and entry.path.startswith(top)
    return as_label(entry.path.removeprefix(top)) if is_file else None


# --- The questioned texts of an attribution: files, folders, archives and tables.


def list_questioned(
    storage: Storage, paths: Sequence[str]
) -> tuple[CorpusListing, list[Rejection]]:
    """Every text, with its id as its work; and the inner archives that could not be opened.

    An id is the file's name without its extension. Where two are alike, they take as much of
    their paths as tells them apart. A table that is named itself gives a text for each row, under
    the row's id; or, if it holds several senders' messages, entries under each sender's name.
    """
    if not paths:
        raise InputError("give at least one questioned file or folder")
    with ArchiveStorage(storage) as files:
        listings = [list_input(files, path) for path in paths]
    tables = {path: found for path in paths if (found := _table_at(storage, path))}
    listings = [each for path, each in zip(paths, listings, strict=True) if path not in tables]
    sizes = {file.path: file.size for listing in listings for file in listing.files}
    top = len(shared_folder(sizes))
    ids = {path: as_label(stem(path)) for path in sizes}
    for longer in (
        lambda path: as_label(f"{parent(path)}/{stem(path)}"[top:]),
        lambda path: as_label(path[top:]),
        ascii,
    ):
        uses = Counter(ids.values())
        ids |= {path: longer(path) for path, id in ids.items() if uses[id] > 1}
    entries = [
        CorpusEntry(path, None, ids[path], size, id=ids[path])
        for path, size in sorted(sizes.items())
    ]
    groups = entries, *(some for some, _ in tables.values())
    uses = Counter(id for some in groups for id in {entry.id for entry in some})
    notes = []
    for path, (some, its_notes) in tables.items():
        notes += its_notes
        for entry in some:
            id = entry.id if uses[entry.id] == 1 else f"{as_label(path)}:{entry.id}"
            entries.append(replace(entry, author=None, work=id, id=id))
    broken = [each for found in listings for each in found.broken]
    return CorpusListing(paths[0], entries, notes), broken


def _table_at(storage: Storage, path: str) -> tuple[list[CorpusEntry], list[str]] | None:
    """A table's entries and notes. None for any other file, such as a chat: that is one text."""
    if suffix(path) not in rows.SUFFIXES or not storage.is_file(path):
        return None
    listing = list_corpus(storage, path, labelled=False)
    entries = listing.entries
    if export := entries[0].export:
        if not export.tables or len({entry.author for entry in entries}) == 1:
            return None
        entries = [replace(entry, id=entry.author or "") for entry in entries]
    return entries, listing.notes
