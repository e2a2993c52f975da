"""Reads the texts of a corpus's entries."""

from collections.abc import Iterator
from dataclasses import dataclass, replace
from functools import partial
from typing import Any

from samehand.formats.documents import decode_document, eml, read_document
from samehand.formats.inputs.corpus.entries import CorpusEntry, CorpusListing
from samehand.formats.inputs.corpus.from_downloads import is_receipt, read_typed_work
from samehand.formats.inputs.objects import cell_document
from samehand.formats.inputs.problem_sets import text_tables
from samehand.formats.messages import Export, pooling
from samehand.formats.parsing import rows
from samehand.formats.storage import limits
from samehand.formats.storage.archives import ArchiveStorage, open_seekable, shared_archives
from samehand.formats.storage.files import Storage
from samehand.formats.storage.listing import printable, rejection
from samehand.stylometry.core.errors import InputError
from samehand.stylometry.core.records import CorpusText, Document, Rejection


def read_corpus(storage: Storage, listing: CorpusListing) -> Iterator[CorpusText | Rejection]:
    """Yields each text, or a `Rejection` for it, in file order."""
    with ArchiveStorage(storage) as files:
        for entry in listing.in_file_order():
            yield read_entry(files, entry)


def read_entry(storage: Storage, entry: CorpusEntry) -> CorpusText | Rejection:
    """Reads one text. Consecutive calls with one ``storage`` reuse an open archive or table."""
    files = storage if isinstance(storage, ArchiveStorage) else shared_archives(storage)
    try:
        document, language = _read(files, entry)
    except InputError as error:
        return rejection(entry.work, entry.path, error)
    except OSError as error:
        return rejection(entry.work, entry.path, limits.unreadable_error(entry.path, error))
    return CorpusText(entry.author, entry.work, document, language, entry.genre)


@dataclass
class _Cached:
    """Lets `ArchiveStorage.kept_open` cache a parsed export or problem, as it does open files."""

    value: Any

    def close(self) -> None:
        self.value = None


def _read(storage: ArchiveStorage, entry: CorpusEntry) -> tuple[Document, str | None]:
    """Returns an entry's document, and its language if the corpus states one."""
    export, table = entry.export, entry.table
    if export:
        texts = storage.kept_open(export, lambda: _Cached(_pooled_texts(storage, export))).value
        if entry.places[0].offset >= len(texts):
            raise InputError(f"{entry.path}: has changed since it was listed; run again")
        return texts[entry.places[0].offset], entry.language
    if entry.is_message:
        return _read_mail(storage, entry), entry.language
    if entry.submitter and is_receipt(entry.path):
        return read_typed_work(storage, entry.path), entry.language
    if table is None:
        return read_document(storage, entry.path), entry.language
    if entry.problem:
        location, position = entry.problem
        load = partial(text_tables.load_problem, storage, table, location)
        problem = storage.kept_open(location, lambda: _Cached(load())).value
        return problem.documents[position], problem.language
    place = entry.places[0]
    row, decoded = rows.fetch(storage, table, place)
    name = printable(f"{entry.path}:{place.number}")
    return cell_document(name, row.get("text"), decoded, table.where(place.number)), entry.language


def _pooled_texts(storage: ArchiveStorage, export: Export) -> list[Document]:
    messages = pooling.collect_messages(storage, export)
    return [text for _, text in pooling.texts_by_sender(messages, printable(export.path))]


def _read_mail(storage: ArchiveStorage, entry: CorpusEntry) -> Document:
    name = entry.path
    if entry.places:
        number, offset, size = entry.places[0]
        name = f"{entry.path}:{number}"
        limits.check_size(name, size, limits.DOCUMENT_BYTES)
        stream = storage.kept_open(entry.path, lambda: open_seekable(storage, entry.path))
        stream.seek(offset)
        data = stream.read(size)
    else:
        data = limits.read_limited(storage, entry.path, limits.DOCUMENT_BYTES)
    # A Maildir's files have no extension, and their headers alone may not show them to be mail.
    name = printable(name)
    document = decode_document(data, name if eml.recognises(data) else f"{name}.eml")
    return replace(document, name=name)
