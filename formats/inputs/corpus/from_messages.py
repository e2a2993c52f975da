"""Lists chats, tables of messages and mailboxes as a corpus, in which each sender is an author."""

import contextlib
import re
from collections.abc import Iterator
from dataclasses import replace
from email.message import Message
from itertools import islice

from samehand.formats.documents import is_document_name, mailbox
from samehand.formats.inputs.corpus.entries import CorpusEntry, add_note, qualified_work
from samehand.formats.inputs.corpus.from_tables import text_table
from samehand.formats.messages import Export, Selection, find_export, pooling
from samehand.formats.messages.exports import unattached_texts
from samehand.formats.messages.tables import AUTHOR_HEADINGS
from samehand.formats.parsing import rows, tables
from samehand.formats.parsing.rows import Place, RowFile, Span
from samehand.formats.storage import limits
from samehand.formats.storage.archives import ArchiveStorage, outermost
from samehand.formats.storage.files import FileInfo, Storage, is_storage_fault
from samehand.formats.storage.listing import (
    Listing,
    as_id,
    as_label,
    is_boilerplate,
    printable,
    shared_folder,
    suffix,
    without_suffix,
)
from samehand.stylometry.core.errors import InputError
from samehand.stylometry.text.tokens import count_words

# --- Chats and tables of messages

_AUTHOR_COLUMNS = {"author": (*AUTHOR_HEADINGS, "authorid"), "path": tables.PATH_HEADINGS}
_ROWS_SAMPLED, _MIN_ROWS = 200, 20
_SHORT_WORDS = 30
"""By default, a text under this length is rejected."""


def from_export(
    storage: ArchiveStorage, path: str, listing: Listing, selection: Selection, notes: list[str]
) -> list[CorpusEntry]:
    """Lists each sender's pooled messages. Returns [] if the input is mostly not messages."""
    try:
        export = find_export(storage, path, selection, listing)
    except InputError:
        if selection.columns and (found := from_export(storage, path, listing, Selection(), notes)):
            return found  # The columns were named for a case's table, and not for its reference.
        if not _table_with_authors(storage, listing.files[0].path):
            raise
        return []  # It may still be a table of texts, whose reader reports its own errors.
    if not export:
        return []
    if not selection.columns and not all(_should_pool(storage, each) for each in export.tables):
        return []

    def is_text(name: str) -> bool:
        return is_document_name(name) or (bool(export.tables) and suffix(name) in rows.SUFFIXES)

    others = unattached_texts(storage, export, is_text)
    if len(others) >= len(export.paths):
        return []
    top = len(listing.root) + 1
    add_note(notes, "file(s) left out, not being messages", [as_label(p[top:]) for p in others])
    return _pooled_entries(storage, export, notes)


def _pooled_entries(storage: ArchiveStorage, export: Export, notes: list[str]) -> list[CorpusEntry]:
    messages = pooling.collect_messages(storage, export)
    texts = list(pooling.texts_by_sender(messages, printable(export.path)))
    add_note(notes, "row(s) left out", pooling.unreadable_rows(messages), between=" | ")
    if not texts:
        cause = f"{export.path}: holds no message that a sender wrote"
        raise InputError("; ".join([cause, *notes])[:500])
    entries = []
    for position, (number, document) in enumerate(texts):
        work, size = f"{document.sender}/{number:04}", len(document.text)
        places = (Place(number, position, size),)
        entry = CorpusEntry(export.path, document.sender, work, size, id=work, places=places)
        entries.append(replace(entry, is_message=True, export=export))
    return entries


def _table_with_authors(storage: ArchiveStorage, path: str) -> RowFile | None:
    return rows.describe(storage, path, _AUTHOR_COLUMNS, lambda found: "author" in found)


def _should_pool(storage: ArchiveStorage, table: RowFile) -> bool:
    """Whether to pool a table's rows by author: they must be many, and mostly too short alone."""
    if "work" in table.columns or storage.size(table.path) > limits.TABLE_BYTES:
        return False
    by_author = _table_with_authors(storage, table.path)
    if not by_author:
        return True
    if "path" in by_author.columns:
        return False
    cells = (row.get("text") for row in rows.scan(storage, Span(table), ["text"]))
    texts = [str(cell) for cell in islice(filter(None, cells), _ROWS_SAMPLED)]
    if not any(character.isalpha() for text in texts for character in text):
        return False  # A feature table, which counts the word "text".
    short = sum(count_words(text, at_most=_SHORT_WORDS) < _SHORT_WORDS for text in texts)
    is_short = len(texts) >= _MIN_ROWS and 2 * short > len(texts)
    return is_short or not text_table(storage, table.path)


# --- Mailboxes

_MBOX_SUFFIXES = (".mbox", ".mbx")
_MESSAGE_SUFFIXES = (".eml", ".emlx", ".msg")
# A Maildir's files are named by the time of their delivery, and those in cur/ end in flags.
_IN_MAILDIR = re.compile(r"/(?:cur|new)/(?:\d{6,}[._][^/]+|[^/]+[:;!]2,[A-Za-z]*)$")
_MAX_SNIFFED = 200
"""How many files without an extension are tested for being mailboxes, like Thunderbird's."""


def from_mailboxes(storage: Storage, listing: Listing, notes: list[str]) -> list[CorpusEntry]:
    """Lists the messages of each mbox and Maildir. Returns [] if the input is mostly documents."""
    unnamed = [file for file in listing.files if not suffix(file.path)]
    sniffed = listing.files if len(listing.files) == 1 else unnamed[:_MAX_SNIFFED]
    mboxes = {file for file in listing.files if suffix(file.path) in _MBOX_SUFFIXES}
    mboxes |= {file for file in sniffed if suffix(file.path) not in _MESSAGE_SUFFIXES}
    mboxes = {file for file in mboxes if mailbox.is_mailbox(_read_head(storage, file.path))}
    in_maildir = {file for file in listing.files if _is_in_maildir(file.path)} - mboxes
    mail = mboxes | in_maildir
    documents = [file for file in listing.files if file not in mail and is_document_name(file.path)]
    if not mail or sum(file.size for file in mail) <= sum(file.size for file in documents):
        return []
    loose = {file for file in documents if suffix(file.path) in _MESSAGE_SUFFIXES}
    return _mail_entries(storage, listing, mboxes, in_maildir | loose, notes)


def from_saved_mails(storage: Storage, listing: Listing, notes: list[str]) -> list[CorpusEntry]:
    """Lists saved mails by sender. Returns [] unless most of the documents are saved mails."""
    documents = [file for file in listing.files if is_document_name(file.path)]
    messages = {file for file in documents if suffix(file.path) in _MESSAGE_SUFFIXES}
    if 2 * len(messages) <= len(documents):
        return []
    return _mail_entries(storage, listing, set(), messages, notes)


def _is_in_maildir(path: str) -> bool:
    return _IN_MAILDIR.search(path) is not None and not path.endswith((".txt", ".pdf", ".docx"))


def _mail_entries(
    storage: Storage,
    listing: Listing,
    mboxes: set[FileInfo],
    messages: set[FileInfo],
    notes: list[str],
) -> list[CorpusEntry]:
    top = len(shared_folder(file.path for file in listing.files))
    entries, automatic, repeated, unused = [], [], [], []
    seen = set()
    for file in listing.files:
        name = as_label(file.path[top:])
        if file not in mboxes and file not in messages:
            if not is_boilerplate(name):
                unused.append(name)
            continue
        for place, headers in _message_headers(storage, file, file in mboxes):
            if place:
                id = f"{name}:{place.number}"
            else:
                id = without_suffix(name) if suffix(name) in _MESSAGE_SUFFIXES else name
            identity = mailbox.identity_of(headers) or id
            if mailbox.is_automatic(headers):
                automatic.append(id)
            elif identity in seen:
                repeated.append(id)
            else:
                seen.add(identity)
                author = as_id(mailbox.sender_of(headers)) or None
                entries.append(_mail_entry(file, place, author, id))
    add_note(notes, "message(s) left out, being automatic", automatic)
    add_note(notes, "message(s) left out, being copies of others", repeated)
    add_note(notes, "file(s) left out, not being mail", unused)
    return entries


def _mail_entry(file: FileInfo, place: Place | None, author: str | None, id: str) -> CorpusEntry:
    return CorpusEntry(
        file.path,
        author,
        qualified_work(author, id),
        place.size if place else file.size,
        genre="email",
        id=id,
        places=(place,) if place else (),
        is_message=True,
    )


def _message_headers(
    storage: Storage, file: FileInfo, is_mbox: bool
) -> Iterator[tuple[Place | None, Message]]:
    if not is_mbox:
        yield None, mailbox.headers_of(_read_message_head(storage, file.path))
        return
    try:
        with storage.open(file.path) as stream:
            yield from mailbox.find_messages(stream, file.path, storage.size(outermost(file.path)))
    except OSError as error:
        raise limits.unreadable_error(file.path, error) from error


def _read_message_head(storage: Storage, path: str) -> bytes:
    if suffix(path) == ".msg":
        with contextlib.suppress(InputError):  # It then has no sender, and is named as left out.
            data = limits.read_limited(storage, path, limits.DOCUMENT_BYTES)
            if mailbox.is_outlook_message(data):
                return mailbox.outlook_to_mime(data, path)
    return mailbox.without_emlx_wrapper(_read_head(storage, path))


def _read_head(storage: Storage, path: str) -> bytes:
    try:
        with storage.open(path) as stream:
            return stream.read(mailbox.HEADER_BYTES)
    except OSError as error:
        if is_storage_fault(error):
            raise limits.storage_error(path, error) from error
        return b""  # It then has no sender, and is named as left out.
