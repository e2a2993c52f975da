"""Detects a corpus's layout, and lists its texts."""

from collections import defaultdict

from samehand.formats.inputs.corpus.entries import CorpusEntry, CorpusListing, add_note
from samehand.formats.inputs.corpus.from_exports import from_export
from samehand.formats.inputs.corpus.from_mail import from_mailboxes, from_messages
from samehand.formats.inputs.corpus.from_names import LAYOUTS, from_names
from samehand.formats.inputs.corpus.from_problems import from_problems
from samehand.formats.inputs.corpus.from_tables import from_manifest, from_text_tables
from samehand.formats.messages import Selection
from samehand.formats.parsing import rows
from samehand.formats.parsing.tables import heading_key
from samehand.formats.storage.archives import ArchiveStorage, shared_archives
from samehand.formats.storage.files import Storage
from samehand.formats.storage.listing import Listing, absolute, list_input, own_outputs, suffix
from samehand.stylometry.core.errors import InputError

_AS_FOUND = Selection()


def list_corpus(
    storage: Storage, path: str, *, labelled: bool = True, messages: Selection | None = _AS_FOUND
) -> CorpusListing:
    """Lists each text's location and author, without reading the texts.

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
            or ([] if labelled else from_problems(files, path, listing))
            or from_text_tables(files, listing, labelled, notes)
            or from_manifest(files, listing, labelled, notes)
            or from_mailboxes(files, listing, notes)
        )
        if not entries and listing.files[0].path == path and suffix(path) in rows.SUFFIXES:
            raise InputError(f"{path}: has no column of texts; name one text")
        entries = entries or _from_files(files, listing, path, labelled, notes)
    if labelled:
        entries = _with_authors(entries, path, notes)
    entries.sort(key=lambda entry: (entry.author or "", entry.work, entry.path))
    return CorpusListing(path, entries, notes)


def _from_files(
    storage: Storage, listing: Listing, path: str, labelled: bool, notes: list[str]
) -> list[CorpusEntry]:
    """Takes authors from the paths; for saved mail whose paths give none, from the senders."""
    about_names: list[str] = []
    entries = from_names(storage, listing, path, labelled, about_names)
    is_flat = 2 * sum("/" in entry.id for entry in entries) < len(entries)
    has_authors = all(entry.author for entry in entries)
    if (
        labelled
        and is_flat
        and not has_authors
        and (sent := from_messages(storage, listing, notes))
    ):
        return sent
    notes += about_names
    return entries


def _with_authors(entries: list[CorpusEntry], path: str, notes: list[str]) -> list[CorpusEntry]:
    spellings = defaultdict(set)
    for author in {entry.author for entry in entries if entry.author}:
        spellings[heading_key(author)].add(author)
    if not spellings:
        raise InputError(f"{path}: does not say who wrote its texts; {LAYOUTS}")
    anonymous = [entry.work for entry in entries if not entry.author]
    add_note(notes, "text(s) left out for lack of an author", anonymous)
    notes += sorted(
        f"{' and '.join(sorted(names))} count as different authors"
        for names in spellings.values()
        if len(names) > 1
    )
    return [entry for entry in entries if entry.author]
