"""Reads posts by account, from tables of any size and from chat exports."""

from collections.abc import Iterator
from dataclasses import replace

from samehand.formats.documents import is_document_name
from samehand.formats.messages import Export, Selection, find_export, pooling, tables
from samehand.formats.messages.exports import unattached_texts
from samehand.formats.parsing import rows
from samehand.formats.parsing.rows import Span
from samehand.formats.storage.archives import with_archives
from samehand.formats.storage.files import Storage
from samehand.stylometry.core.records import Rejection
from samehand.stylometry.tasks.linking.accounts import Post


def find_posts(storage: Storage, path: str, selection: Selection) -> Export | None:
    """Finds the tables or chats at ``path``. Returns None if it is mostly documents."""
    export = find_export(storage, path, selection)
    if export and len(unattached_texts(storage, export, is_document_name)) < len(export.paths):
        return export
    return None


def export_bytes(storage: Storage, export: Export) -> int:
    """Returns the total size of an export's files."""
    with with_archives(storage) as files:
        return sum(map(files.size, export.paths))


def split_export(storage: Storage, export: Export) -> list[Span | Export]:
    """Splits an export for parallel reading: spans of its tables, and its other files as one."""
    with with_archives(storage) as files:
        spans = [s for table in export.tables for s in rows.spans(table, files.size(table.path))]
    return [*spans, *([replace(export, tables=())] if export.files else [])]


def read_posts(storage: Storage, part: Span | Export, number: int) -> Iterator[Post | Rejection]:
    """Yields a part's posts, and a `Rejection` for each bad row. ``number`` orders the parts.

    A table's account is its id where it has one, since names change and need not be unique.
    """
    with with_archives(storage) as files:
        if isinstance(part, Span):
            path, messages = part.file.path, tables.read_span(files, part)
        else:
            path, messages = part.path, iter(pooling.collect_messages(files, part))
        for row, message in enumerate(messages):
            account = message.account if isinstance(part, Span) else message.sender
            if account and message.text:
                yield Post(account, " ".join(message.text.split()), (number, row))
            for fault in pooling.unreadable_rows([message]):
                yield Rejection(fault.partition(": ")[0].rpartition("/")[2], path, fault)
