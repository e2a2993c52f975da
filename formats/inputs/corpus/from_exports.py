"""Chats and tables of messages as a corpus: each sender is an author, and their messages pooled."""

from itertools import islice

from samehand.formats.documents import is_document_name
from samehand.formats.inputs.corpus.entries import CorpusEntry, add_note
from samehand.formats.inputs.corpus.from_tables import text_table
from samehand.formats.messages import Export, Selection, find_export, pooling
from samehand.formats.messages.exports import unrelated
from samehand.formats.messages.tables import AUTHOR_HEADINGS
from samehand.formats.parsing import rows, tables
from samehand.formats.parsing.rows import Place, RowFile, Span
from samehand.formats.storage import limits
from samehand.formats.storage.archives import ArchiveStorage
from samehand.formats.storage.listing import Listing, as_label, printable, suffix
from samehand.stylometry.core.errors import InputError
from samehand.stylometry.text.tokens import count_words

_BY_AUTHOR = {"author": (*AUTHOR_HEADINGS, "authorid"), "path": tables.PATH_HEADINGS}
_ROWS_SAMPLED, _MIN_ROWS = 200, 20
_SHORT_WORDS = 30
"""By default, a text under this length is rejected."""


def from_export(
    storage: ArchiveStorage, path: str, listing: Listing, reading: Selection, notes: list[str]
) -> list[CorpusEntry]:
    """Each sender's pooled texts; none if the input is mostly something other than messages."""
    try:
        export = find_export(storage, path, reading, listing)
    except InputError:
        if reading.columns and (found := from_export(storage, path, listing, Selection(), notes)):
            return found  # The columns were named for a case's table, and not for its reference.
        if not _by_author(storage, listing.files[0].path):
            raise
        return []  # As a table of texts it has fewer columns to be at fault, or its own message.
    if not export:
        return []
    if not reading.columns and not all(_should_pool(storage, each) for each in export.tables):
        return []

    def is_text(name: str) -> bool:
        return is_document_name(name) or (bool(export.tables) and suffix(name) in rows.SUFFIXES)

    others = unrelated(storage, export, is_text)
    if len(others) >= len(export.paths):
        return []
    top = len(listing.root) + 1
    add_note(notes, "file(s) left out, not being messages", [as_label(p[top:]) for p in others])
    return _entries(storage, export, notes)


class PooledTexts:
    """A cache of an export's pooled texts, so that the export is parsed only once."""

    def __init__(self, storage: ArchiveStorage, export: Export) -> None:
        messages = pooling.collect(storage, export)
        self.texts = list(pooling.texts_by_sender(messages, printable(export.path)))
        self.faults = pooling.unreadable_rows(messages)

    def close(self) -> None:
        """Frees the texts."""
        self.texts = []


def _entries(storage: ArchiveStorage, export: Export, notes: list[str]) -> list[CorpusEntry]:
    found = PooledTexts(storage, export)
    add_note(notes, "row(s) left out", found.faults, between=" | ")
    if not found.texts:
        cause = f"{export.path}: holds no message that a sender wrote"
        raise InputError("; ".join([cause, *notes])[:500])
    entries = []
    for position, (number, document) in enumerate(found.texts):
        work, size = f"{document.sender}/{number:04}", len(document.text)
        places = (Place(number, position, size),)
        entries.append(
            CorpusEntry(
                export.path,
                document.sender,
                work,
                size,
                id=work,
                places=places,
                is_message=True,
                export=export,
            )
        )
    return entries


def _by_author(storage: ArchiveStorage, path: str) -> RowFile | None:
    return rows.describe(storage, path, _BY_AUTHOR, lambda found: "author" in found)


def _should_pool(storage: ArchiveStorage, table: RowFile) -> bool:
    """Whether to pool a table's rows by author: they must be many, and mostly too short alone."""
    if "work" in table.columns or storage.size(table.path) > limits.TABLE_BYTES:
        return False
    by_author = _by_author(storage, table.path)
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
