"""A collection: texts that need no authors, each under an id of its own."""

from collections import Counter
from dataclasses import replace

from samehand.formats.inputs.corpus import CorpusEntry, CorpusListing, list_corpus
from samehand.formats.inputs.corpus.works import ABOUT_WORKS
from samehand.formats.storage.files import Storage
from samehand.formats.storage.listing import as_label, without_suffix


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
