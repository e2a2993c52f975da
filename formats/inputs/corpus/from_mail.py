"""Mailboxes as a corpus: each message is a text, and its sender is its author."""

import contextlib
import re
from collections.abc import Iterator
from email.message import Message

from samehand.formats.documents import is_document_name
from samehand.formats.documents.eml import mailbox, outlook
from samehand.formats.inputs.corpus.entries import CorpusEntry, add_note, work_of
from samehand.formats.parsing.rows import Place
from samehand.formats.storage import limits
from samehand.formats.storage.archives import outermost
from samehand.formats.storage.files import FileInfo, Storage, is_storage_fault
from samehand.formats.storage.listing import (
    Listing,
    as_id,
    as_label,
    is_boilerplate,
    shared_folder,
    suffix,
    without_suffix,
)
from samehand.stylometry.core.errors import InputError

_MBOX_SUFFIXES = (".mbox", ".mbx")
_MESSAGE_SUFFIXES = (".eml", ".emlx", ".msg")
# A Maildir's files are named by the time of their delivery, and those in cur/ end in flags.
_IN_MAILDIR = re.compile(r"/(?:cur|new)/(?:\d{6,}[._][^/]+|[^/]+[:;!]2,[A-Za-z]*)$")
_MAX_SNIFFED = 200
"""The most files without an extension to test for being mailboxes, as Thunderbird's and Apple's
are.
"""


def from_mailboxes(storage: Storage, listing: Listing, notes: list[str]) -> list[CorpusEntry]:
    """The messages of each mbox and Maildir; none if the input is mostly other documents."""
    unnamed = [file for file in listing.files if not suffix(file.path)]
    sniffed = listing.files if len(listing.files) == 1 else unnamed[:_MAX_SNIFFED]
    mboxes = {file for file in listing.files if suffix(file.path) in _MBOX_SUFFIXES}
    mboxes |= {file for file in sniffed if suffix(file.path) not in _MESSAGE_SUFFIXES}
    mboxes = {file for file in mboxes if mailbox.is_mailbox(_head(storage, file.path))}
    in_maildir = {file for file in listing.files if _is_in_maildir(file.path)} - mboxes
    mail = mboxes | in_maildir
    documents = [file for file in listing.files if file not in mail and is_document_name(file.path)]
    if not mail or sum(file.size for file in mail) <= sum(file.size for file in documents):
        return []
    loose = {file for file in documents if suffix(file.path) in _MESSAGE_SUFFIXES}
    return _by_sender(storage, listing, mboxes, in_maildir | loose, notes)


def from_messages(storage: Storage, listing: Listing, notes: list[str]) -> list[CorpusEntry]:
    """Files of one message each, by sender; none unless most documents are such files."""
    documents = [file for file in listing.files if is_document_name(file.path)]
    messages = {file for file in documents if suffix(file.path) in _MESSAGE_SUFFIXES}
    if 2 * len(messages) <= len(documents):
        return []
    return _by_sender(storage, listing, set(), messages, notes)


def _is_in_maildir(path: str) -> bool:
    return _IN_MAILDIR.search(path) is not None and not path.endswith((".txt", ".pdf", ".docx"))


def _by_sender(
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
        for place, headers in _headers(storage, file, file in mboxes):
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
                entries.append(_entry(file, place, author, id))
    add_note(notes, "message(s) left out, being automatic", automatic)
    add_note(notes, "message(s) left out, being copies of others", repeated)
    add_note(notes, "file(s) left out, not being mail", unused)
    return entries


def _entry(file: FileInfo, place: Place | None, author: str | None, id: str) -> CorpusEntry:
    return CorpusEntry(
        file.path,
        author,
        work_of(author, id),
        place.size if place else file.size,
        genre="email",
        id=id,
        places=(place,) if place else (),
        is_message=True,
    )


def _headers(
    storage: Storage, file: FileInfo, is_mbox: bool
) -> Iterator[tuple[Place | None, Message]]:
    if not is_mbox:
        yield None, mailbox.headers_of(_message_head(storage, file.path))
        return
    try:
        with storage.open(file.path) as stream:
            yield from mailbox.find_messages(stream, file.path, storage.size(outermost(file.path)))
    except OSError as error:
        raise limits.unreadable(file.path, error) from error


def _message_head(storage: Storage, path: str) -> bytes:
    if suffix(path) == ".msg":
        with contextlib.suppress(InputError):  # It then has no sender, and is named as left out.
            data = limits.read_limited(storage, path, limits.DOCUMENT_BYTES)
            if outlook.recognises(data):
                return outlook.as_mime(data, path)
    return mailbox.without_wrapping(_head(storage, path))


def _head(storage: Storage, path: str) -> bytes:
    try:
        with storage.open(path) as stream:
            return stream.read(mailbox.HEADER_BYTES)
    except OSError as error:
        if is_storage_fault(error):
            raise limits.storage_failed(path, error) from error
        return b""  # It then has no sender, and is named as left out.
