"""The questioned texts of an attribution: files, folders and archives."""

from collections import Counter
from collections.abc import Sequence

from samehand.formats.inputs.corpus import CorpusEntry, CorpusListing
from samehand.formats.storage.archives import ArchiveStorage
from samehand.formats.storage.files import Storage
from samehand.formats.storage.listing import as_label, list_input, parent, shared_folder, stem
from samehand.stylometry.core.errors import InputError
from samehand.stylometry.core.records import Rejection


def list_questioned(
    storage: Storage, paths: Sequence[str]
) -> tuple[CorpusListing, list[Rejection]]:
    """Every file, with its id as its work; and the inner archives that could not be opened.

    An id is the file's name without its extension. Where two are alike, they take as much of
    their paths as tells them apart.
    """
    if not paths:
        raise InputError("give at least one questioned file or folder")
    with ArchiveStorage(storage) as files:
        listings = [list_input(files, path) for path in paths]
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
    return CorpusListing(paths[0], entries), [each for found in listings for each in found.broken]
