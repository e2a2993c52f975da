"""Detects whether a file, folder or archive is an export of messages, and reads it."""

import csv
import re
from collections.abc import Callable, Iterator, Mapping
from dataclasses import dataclass
from functools import cache
from typing import NamedTuple

from samehand.formats.messages import discord, slack, sms, tables, telegram, whatsapp
from samehand.formats.messages.records import ExportFile, Message
from samehand.formats.messages.tables import Selection
from samehand.formats.parsing import rows
from samehand.formats.parsing.decoding import NotTextError, decode_text, is_utf16_or_32
from samehand.formats.parsing.rows import RowFile, Span
from samehand.formats.parsing.structured import load_json
from samehand.formats.storage import limits
from samehand.formats.storage.archives import with_archives
from samehand.formats.storage.files import Storage, is_storage_fault
from samehand.formats.storage.listing import (
    Listing,
    base_name,
    is_boilerplate,
    list_input,
    resolve,
    suffix,
    without_suffix,
)
from samehand.stylometry.core.errors import InputError
from samehand.stylometry.text.lines import unix_lines


class _ExportFormat(NamedTuple):
    """One app's export format."""

    recognises: Callable[[str], bool]
    """Takes the start of the file."""
    read: Callable[[ExportFile], Iterator[Message]]
    is_split: bool = False
    """Whether the app writes one export as many files."""


_FORMATS = {
    "WhatsApp chat": _ExportFormat(whatsapp.recognises, whatsapp.read),
    "Telegram export": _ExportFormat(telegram.recognises_json, telegram.read_json),
    "Telegram page": _ExportFormat(telegram.recognises_page, telegram.read_page, is_split=True),
    "Slack export": _ExportFormat(slack.recognises, slack.read, is_split=True),
    "Discord channel": _ExportFormat(discord.recognises_channel, discord.read_channel),
    "Discord package": _ExportFormat(
        discord.recognises_package, discord.read_package, is_split=True
    ),
    "SMS backup": _ExportFormat(sms.recognises, sms.read),
}
CONTAINER_SUFFIXES = (".zip", ".xml", *rows.SUFFIXES)
"""Exports with these endings may be larger than any document."""

_SUFFIXES = (".txt", ".html", ".htm", ".xml", *rows.SUFFIXES)
_USUAL_NAME = re.compile(r"chat|whatsapp|^result\.|^messages|^sms|^[-\d]{10}\.json", re.IGNORECASE)
# JSON below a comment or a code fence must be refused as damaged, and not measured as prose.
_BEFORE_JSON = re.compile(r"\A(?:\s*(?:```|//|#).*\n)+(?=\s*[\[{])")
_PARSE_ERRORS = (LookupError, TypeError, AttributeError, ValueError, SyntaxError, csv.Error)
_OPENING_BYTES = 16_000
_MAX_FILES_TRIED = 10
"""A corpus of many thousand documents must not be opened file by file to be listed."""


@dataclass(frozen=True, slots=True)
class Export:
    """The files of one input that hold messages. It is small, and can be sent to a worker."""

    path: str
    files: tuple[tuple[str, str], ...]
    """Each of an app's files, with the name of its layout."""
    tables: tuple[RowFile, ...]
    date_order: str | None = None

    @property
    def paths(self) -> list[str]:
        """Every file that holds messages."""
        return [*(path for path, _ in self.files), *(table.path for table in self.tables)]

    @property
    def is_one(self) -> bool:
        """Whether its files are the parts of one export, and not several side by side."""
        return len(self.paths) == 1 or any(_FORMATS[name].is_split for _, name in self.files)


def layout_of(data: bytes) -> str | None:
    """Returns the name of a file's layout, such as ``WhatsApp chat``, from its first bytes."""
    head = data[:_OPENING_BYTES]
    try:
        is_wide = is_utf16_or_32(head)
        opening = decode_text(head, "").text if is_wide else head.decode("utf-8", "ignore")
    except NotTextError:
        return None
    opening = _BEFORE_JSON.sub("", opening.lstrip("\ufeff"))
    return next((name for name, each in _FORMATS.items() if each.recognises(opening)), None)


def find_export(
    storage: Storage, path: str, selection: Selection | None = None, listing: Listing | None = None
) -> Export | None:
    """The export at ``path``, a file, folder or archive; None if it holds no messages.

    Of ``selection``, only the columns and the order of dates are used. ``listing`` saves listing
    the input again. Raises `InputError` if ``path`` is missing, or is a table that cannot be read.
    """
    selection = selection or Selection()
    with with_archives(storage) as files:
        listed = (listing or list_input(files, path)).files
        is_only_file = len(listed) == 1
        paths = [f.path for f in listed if is_only_file or suffix(f.path) in _SUFFIXES]

        @cache
        def kind(each: str) -> str | RowFile | None:
            return _classify(files, each, selection.columns, is_only_file)

        likeliest = sorted(paths, key=lambda each: not _USUAL_NAME.search(base_name(each)))
        if not any(map(kind, likeliest[:_MAX_FILES_TRIED])):
            return None
        found = [(each, kind(each)) for each in sorted(paths, key=_natural_order)]
    apps = tuple((each, name) for each, name in found if isinstance(name, str))
    # Beside an app's own files, a table is an attachment.
    sheets = tuple(table for _, table in found if isinstance(table, RowFile) and not apps)
    return Export(path, apps, sheets, selection.date_order)


def unattached_texts(storage: Storage, export: Export, is_text: Callable[[str], bool]) -> list[str]:
    """Lists the texts beside an export's files that are not attached to any of its messages."""
    own = set(export.paths)
    with with_archives(storage) as files:
        paths = (file.path for file in list_input(files, export.path).files)
        others = [p for p in paths if p not in own and is_text(p) and not is_boilerplate(p)]
        for path, _ in export.files:
            if others:
                text = _read_text(files, path)
                others = [each for each in others if base_name(each) not in text]
    return others


def read_messages(storage: Storage, export: Export) -> Iterator[Message]:
    """Every message and notice, in the order of the files.

    A table is read a row at a time, so it may be of any size; an app's file is read whole. Raises
    `InputError`, naming the file, if one is damaged.
    """
    with with_archives(storage) as files:
        yield from _read_app_files(files, export)
        for table in export.tables:
            order = export.date_order or tables.date_order(files, table)
            yield from tables.read_span(files, Span(table), order)


def _read_app_files(storage: Storage, export: Export) -> Iterator[Message]:
    @cache
    def json_at(path: str) -> object:
        if storage.is_file(path):
            return load_json(limits.read_limited(storage, path, limits.JSON_BYTES), path)
        return None

    earlier: set[object] = set()  # A chat that was exported twice must not count twice.
    for path, name in export.files:

        def beside(relative: str, path: str = path) -> object:
            return json_at(resolve(path, relative))

        file = ExportFile(path, _read_text(storage, path), export.date_order, beside)
        try:
            found = list(_FORMATS[name].read(file))
        except InputError:
            raise
        except _PARSE_ERRORS as error:
            raise InputError(
                f"{path}: is not a whole {name} ({limits.one_line(error, 80)}); export it again"
            ) from error
        keys = [(each.sender, each.time or each.stamp, each.text) for each in found]
        yield from (each for each, key in zip(found, keys, strict=True) if key not in earlier)
        earlier.update(key for key in keys if key[2])


def _read_text(storage: Storage, path: str) -> str:
    data = limits.read_limited(storage, path, limits.JSON_BYTES)
    return unix_lines(decode_text(data, path).text).lstrip("\ufeff")


def _classify(
    storage: Storage, path: str, columns: Mapping[str, str], is_only_file: bool
) -> str | RowFile | None:
    """Returns the name of the file's layout, or its description if it is a table of messages."""
    try:
        with storage.open(path) as stream:
            name = layout_of(stream.read(_OPENING_BYTES))
        if name or suffix(path) not in rows.SUFFIXES:
            return name
        return tables.describe(storage, path, columns)
    except OSError as error:
        if is_only_file or is_storage_fault(error):
            raise limits.unreadable_error(path, error) from error
    except InputError:
        if is_only_file:
            raise
    return None


def _natural_order(path: str) -> list[str]:
    """A sort key by which Telegram's ``messages10.html`` follows ``messages9.html``."""
    return [
        part.zfill(20) if part.isdigit() else part
        for part in re.split(r"(\d+)", without_suffix(path))
    ]
