"""Detects a corpus's layout, and lists its texts."""

import contextlib
import re
from collections import defaultdict
from collections.abc import Iterator
from dataclasses import replace

from samehand.formats.documents import is_document_name
from samehand.formats.inputs.batching import size_or_zero
from samehand.formats.inputs.corpus.entries import CorpusEntry, CorpusListing, add_note
from samehand.formats.inputs.corpus.from_downloads import from_downloads
from samehand.formats.inputs.corpus.from_messages import (
    from_export,
    from_mailboxes,
    from_saved_mails,
)
from samehand.formats.inputs.corpus.from_tables import from_manifest, from_text_tables
from samehand.formats.inputs.corpus.works import SPLIT_FOLDER, join_parts
from samehand.formats.inputs.problem_sets import text_tables
from samehand.formats.inputs.problem_sets.inventory import take_inventory
from samehand.formats.inputs.problem_sets.locations import ProblemLocation
from samehand.formats.inputs.problem_sets.reading import known_paths
from samehand.formats.messages import Selection
from samehand.formats.parsing import rows
from samehand.formats.parsing.rows import RowFile
from samehand.formats.parsing.tables import heading_key
from samehand.formats.storage.archives import ArchiveStorage, shared_archives
from samehand.formats.storage.files import FileInfo, Storage
from samehand.formats.storage.listing import (
    Listing,
    absolute,
    as_label,
    base_name,
    is_boilerplate,
    list_input,
    own_outputs,
    shared_folder,
    stem,
    suffix,
    without_suffix,
)
from samehand.stylometry.core.errors import InputError

_LAYOUTS = "use <author>/<file>, author_title.txt, or a table with the columns author and text"
_AUTO = Selection()


def list_corpus(
    storage: Storage, path: str, *, labelled: bool = True, messages: Selection | None = _AUTO
) -> CorpusListing:
    """Lists each text's location and author. Only exports and problem sets are read for that.

    Parameters
    ----------
    storage, path
        The corpus: a folder, archive, table, mailbox or chat export.
    labelled
        If False, texts need no author, and a problem set is accepted as a corpus.
    messages
        Column names for a table of messages. With None, messages are not pooled by sender.

    Raises
    ------
    InputError
        If ``path`` holds no corpus.
    """
    path = absolute(path)
    shared_archives.cache_clear()  # An archive may have changed since it was last listed.
    with ArchiveStorage(storage) as files:
        listing = list_input(files, path)
        if labelled:  # Otherwise problems built from this corpus would be read as authors.
            made = own_outputs(files, (file.path for file in listing.files), problem_sets=True)
            listing.files = [f for f in listing.files if f.path not in made] or listing.files
        notes = [each.reason for each in listing.broken]
        entries = (
            (from_export(files, path, listing, messages, notes) if messages else [])
            or ([] if labelled else _from_problems(files, path, listing))
            or from_text_tables(files, listing, labelled, notes)
            or from_manifest(files, listing, labelled, notes)
            or from_mailboxes(files, listing, notes)
        )
        if not entries and listing.files[0].path == path and suffix(path) in rows.SUFFIXES:
            raise InputError(f"{path}: has no column of texts; name one text")
        entries = entries or _from_files(files, listing, path, labelled, notes)
    if labelled:
        entries = _drop_anonymous(entries, path, notes)
    entries.sort(key=lambda entry: (entry.author or "", entry.work, entry.path))
    return CorpusListing(path, entries, notes)


def _from_files(
    storage: Storage, listing: Listing, path: str, labelled: bool, notes: list[str]
) -> list[CorpusEntry]:
    """Takes authors from the paths; for saved mail whose paths give none, from the senders."""
    name_notes: list[str] = []
    entries = from_names(storage, listing, path, labelled, name_notes)
    is_flat = 2 * sum("/" in entry.id for entry in entries) < len(entries)
    lacks_authors = labelled and not all(entry.author for entry in entries)
    if is_flat and lacks_authors and (mails := from_saved_mails(storage, listing, notes)):
        return mails
    notes += name_notes
    return entries


def _drop_anonymous(entries: list[CorpusEntry], path: str, notes: list[str]) -> list[CorpusEntry]:
    """Drops the entries without an author, and notes authors whose names differ only slightly."""
    spellings = defaultdict(set)
    for author in {entry.author for entry in entries if entry.author}:
        spellings[heading_key(author)].add(author)
    if not spellings:
        raise InputError(f"{path}: does not say who wrote its texts; {_LAYOUTS}")
    anonymous = [entry.work for entry in entries if not entry.author]
    add_note(notes, "text(s) left out for lack of an author", anonymous)
    notes += sorted(
        f"{' and '.join(sorted(names))} count as different authors"
        for names in spellings.values()
        if len(names) > 1
    )
    return [entry for entry in entries if entry.author]


# --- Authors from paths: ``<author>/<file>``, ``author_title``, or a download

_METADATA = ("truth", "ground_truth", "contents", "manifest", "copying", "changelog")
_MIN_SHARE_WITH_AUTHORS = 0.9
# A title that is only a number, or ends in a year, is no part of a longer work.
_TITLE_AND_DIGIT = re.compile(r"([^_]+_.*[^\W\d_])[-_ ]?\d")


def from_names(
    storage: Storage, listing: Listing, path: str, labelled: bool, notes: list[str]
) -> list[CorpusEntry]:
    """Lists each document, with the author that its path gives, if any."""
    is_one_file = listing.files[0].path == path
    texts = listing.files if is_one_file else _document_files(listing, notes)
    if not texts:
        raise InputError(f"{path}: holds no documents; {_LAYOUTS}")
    # The folders that all texts share, such as an archive's top one, name no author.
    shared = len(shared_folder(file.path for file in texts))
    named = [(as_label(file.path[shared:]), file) for file in texts]
    has_folders = 2 * sum("/" in name for name, _ in named) >= len(named)
    entries = [_named_entry(name, file, has_folders) for name, file in named]
    if submitted := from_downloads(storage, listing.root, entries, notes):
        return submitted
    if has_folders:
        return join_parts(entries, notes)
    if not labelled and not _names_have_authors(entries):
        return [replace(entry, author=None) for entry in entries]
    entries = [replace(entry, work=entry.id) if entry.author else entry for entry in entries]
    return join_parts(entries, notes, _TITLE_AND_DIGIT)


def _document_files(listing: Listing, notes: list[str]) -> list[FileInfo]:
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


def _named_entry(name: str, file: FileInfo, has_folders: bool) -> CorpusEntry:
    """Takes the author from the top folder, or else from a file name like ``author_title``."""
    if has_folders:
        author, slash, _ = SPLIT_FOLDER.sub("", name).partition("/")
        has_author, is_loose = bool(slash), not slash
    else:
        author, _, title = stem(name).partition("_")
        has_author, is_loose = bool(author and title) and "/" not in name, True
    id, found = without_suffix(name), author if has_author else None
    return CorpusEntry(file.path, found, name, file.size, id=id, is_loose=is_loose)


def _names_have_authors(entries: list[CorpusEntry]) -> bool:
    """Whether the file names really are ``author_title``, unlike ``essay_1`` or ``0412_draft``."""
    authors = [entry.author for entry in entries if entry.author]
    return (
        len(authors) >= _MIN_SHARE_WITH_AUTHORS * len(entries)
        and len(set(authors)) > 1
        and not any(author.isdigit() for author in authors)
    )


# --- A problem set as a corpus


def _from_problems(storage: ArchiveStorage, path: str, listing: Listing) -> list[CorpusEntry]:
    """Lists every problem's documents, with its id as the author of its known texts.

    Returns [] if the input is no problem set.
    """
    locations = take_inventory(storage, path, listing).locations(storage)
    if all(location.fault for location in locations):
        return []  # Such as a corpus with an author called "unknown".
    entries: list[CorpusEntry] = []
    for location in locations:
        if location.table:
            entries += _problem_cells(storage, location, location.table)
        else:
            entries += _problem_files(storage, location)
    return entries


def _problem_files(storage: ArchiveStorage, location: ProblemLocation) -> Iterator[CorpusEntry]:
    owners = [(path, location.id or None) for path in known_paths(storage, location)]
    if location.questioned:
        owners.append((location.questioned, None))
    for path, author in owners:
        size = location.size // len(owners) or size_or_zero(storage, path)
        work = f"{location.id}/{as_label(base_name(path))}"
        yield CorpusEntry(path, author, work, size, location.language, id=without_suffix(work))


def _problem_cells(
    storage: ArchiveStorage, location: ProblemLocation, table: RowFile
) -> Iterator[CorpusEntry]:
    names = [f"{location.id}/known", f"{location.id}/unknown"]
    if "pair" not in table.columns:
        with contextlib.suppress(InputError):  # Reading the documents will report the error.
            problem = text_tables.load_problem(storage, table, location)
            names = [document.name for document in problem.documents]
    for position, name in enumerate(names):
        yield CorpusEntry(
            location.path,
            None if name == names[-1] else location.id,
            name,
            location.size // len(names),
            location.language,
            id=name,
            table=table,
            places=location.places,
            problem=(location, position),
        )
