"""Lists texts that need no authors: a collection, or the questioned texts of an attribution."""

from collections import Counter
from collections.abc import Sequence
from dataclasses import replace

from samehand.formats.inputs.corpus import CorpusEntry, CorpusListing, list_corpus
from samehand.formats.inputs.corpus.works import without_notes_on_works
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


def list_collection(storage: Storage, path: str) -> CorpusListing:
    """Lists the texts at ``path``, each with a unique id, which is also its ``work``.

    A file's id is its path in the folder. It keeps its extension only where another file would
    have the same id. Ids that are still alike are numbered.
    """
    return with_unique_ids(list_corpus(storage, path, labelled=False))


def with_unique_ids(listing: CorpusListing) -> CorpusListing:
    """Makes each text a work of its own, with an id as `list_collection` describes."""
    entries, top = listing.entries, listing.path.rstrip("/") + "/"
    names = [_relative_name(top, entry) for entry in entries]
    ids = [
        without_suffix(name) if name else entry.id or entry.work
        for name, entry in zip(names, entries, strict=True)
    ]
    uses = Counter(ids)
    ids = [name if name and uses[id] > 1 else id for name, id in zip(names, ids, strict=True)]
    taken, named = set(), []
    repeats: Counter[str] = Counter()
    for entry, id in zip(entries, ids, strict=True):
        unique = id
        while unique in taken:
            repeats[id] += 1
            unique = f"{id} ({repeats[id] + 1})"
        taken.add(unique)
        named.append(replace(entry, work=unique, id=unique))
    return replace(listing, entries=named, notes=without_notes_on_works(listing.notes))


def _relative_name(top: str, entry: CorpusEntry) -> str | None:
    """Returns an entry's path below ``top``, or None if it is not a whole file there."""
    is_file = entry.table is None and not entry.places and entry.path.startswith(top)
    return as_label(entry.path.removeprefix(top)) if is_file else None


def list_questioned(
    storage: Storage, paths: Sequence[str]
) -> tuple[CorpusListing, list[Rejection]]:
    """Lists the texts, each with its id as its work, and the inner archives that failed to open.

    An id is the file's name without its extension. Where two are alike, they take as much of
    their paths as tells them apart. A table that is named itself gives a text for each row, under
    the row's id; or, if it holds several senders' messages, entries under each sender's name.
    """
    if not paths:
        raise InputError("give at least one questioned file or folder")
    with ArchiveStorage(storage) as files:
        listings = [list_input(files, path) for path in paths]
    tables = {path: found for path in paths if (found := _table_entries(storage, path))}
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
    groups = entries, *(table_entries for table_entries, _ in tables.values())
    uses = Counter(id for table_entries in groups for id in {entry.id for entry in table_entries})
    notes = []
    for path, (table_entries, table_notes) in tables.items():
        notes += table_notes
        for entry in table_entries:
            id = entry.id if uses[entry.id] == 1 else f"{as_label(path)}:{entry.id}"
            entries.append(replace(entry, author=None, work=id, id=id))
    broken = [each for found in listings for each in found.broken]
    return CorpusListing(paths[0], entries, notes), broken


def _table_entries(storage: Storage, path: str) -> tuple[list[CorpusEntry], list[str]] | None:
    """Returns a table's entries and notes, or None for a file that is one text, such as a chat."""
    if suffix(path) not in rows.SUFFIXES or not storage.is_file(path):
        return None
    listing = list_corpus(storage, path, labelled=False)
    entries = listing.entries
    if export := entries[0].export:
        if not export.tables or len({entry.author for entry in entries}) == 1:
            return None
        entries = [replace(entry, id=entry.author or "") for entry in entries]
    return entries, listing.notes
