"""JSON Lines as a table: an object a line, whose keys are the headings."""

import re
from collections.abc import Collection, Iterator
from dataclasses import replace
from itertools import islice

from samehand.formats.parsing import tables
from samehand.formats.parsing.decoding import Decoded, NotTextError, decode_text
from samehand.formats.parsing.rows import records
from samehand.formats.parsing.rows.records import Cells, Place, Row, RowFile, Span
from samehand.formats.parsing.structured import parse_json
from samehand.formats.storage import limits
from samehand.formats.storage.archives import ArchiveStorage
from samehand.formats.storage.files import Storage
from samehand.formats.storage.listing import suffix
from samehand.stylometry.core.errors import InputError

SUFFIXES = (".jsonl", ".ndjson", ".json")

_SAMPLE_LINES = 50
_PADDING = "\ufeff\x1a \t\r\n,"
_COMMENT_PREFIXES = ("```", "//", "#")
"""How a pasted code fence or a comment begins."""
_LEADING_ID = re.compile(r'\{\s*"id"\s*:\s*"([^"\\]{1,200})"')
_ONE_JSON_VALUE = re.compile(r"\s*+(?:\[\s*+\{|\{[ \t]*+\n)")
_KEY = re.compile(r'"(\w{1,40})"\s*:')


class NotLinesError(InputError):
    """The file is one JSON value and not JSON Lines, but has keys for ``columns``."""

    def __init__(self, path: str, columns: frozenset[str]) -> None:
        super().__init__(path, columns)
        self.path, self.columns = path, columns

    def __str__(self) -> str:
        return f"{self.path}: is not one JSON object a line; convert it, for instance with jq -c"


def describe(storage: Storage, file: RowFile, is_enough: tables.IsEnough) -> RowFile | None:
    """Adds the columns of the first lines to ``file``; None if those are not enough."""
    try:
        head, is_recoded = records.read_head(storage, file.path)
    except NotTextError:
        if suffix(file.path) not in SUFFIXES:
            raise
        head, is_recoded = Decoded(""), False  # A damaged line must not cost the others.
    if _ONE_JSON_VALUE.match(head.text):
        keys = list(dict.fromkeys(_KEY.findall(head.text)))
        places = tables.column_places(keys, dict(file.headings))
        if is_enough(places):
            raise NotLinesError(file.path, frozenset(places))
        return None
    file = replace(file, encoding=head.encoding or "utf-8", is_recoded=is_recoded)
    sample = islice(scan(storage, Span(file), ()), _SAMPLE_LINES)
    columns = frozenset(column for row in sample for column in row.cells)
    return replace(file, columns=columns) if is_enough(columns) else None


def scan(storage: Storage, span: Span, columns: Collection[str]) -> Iterator[Row]:
    """Yields a row for each line that begins in ``span``, numbered from the span's start."""
    file, offset = span.file, span.start
    with records.open_lines(storage, file) as stream:
        if offset:  # A line that began earlier belongs to the span before.
            stream.seek(offset - 1)
            offset += next(records.sized_lines(stream), (b"", 1))[1] - 1
        for number, (line, length) in enumerate(records.sized_lines(stream), 1):
            if span.end is not None and offset >= span.end:
                return
            yield _row(file, Place(number, offset, length), records.line_text(file, line))
            offset += length


def fetch(storage: ArchiveStorage, file: RowFile, place: Place) -> tuple[Cells, Decoded]:
    """Reads one row. Lines may come from different programs, so each has its own encoding."""
    decoded = decode_text(records.row_bytes(storage, file, place), file.where(place.number))
    return _cells(file, decoded.text.strip(_PADDING), place.number), decoded


def _row(file: RowFile, place: Place, line: str) -> Row:
    line = line.strip(_PADDING)
    if not line or line.startswith(_COMMENT_PREFIXES):
        return Row(place, {})
    try:
        limits.check_size(file.where(place.number), place.size, limits.DOCUMENT_BYTES)
        return Row(place, _cells(file, line, place.number))
    except InputError as error:
        id = _LEADING_ID.match(line)
        return Row(place, {"id": [id[1]]} if id else {}, str(error))


def _cells(file: RowFile, line: str, number: int) -> Cells:
    record = parse_json(line, file.path, first_line=number)
    if not isinstance(record, dict):
        raise InputError(f"{file.where(number)}: is not a JSON object; correct it")
    places = records.cached_places(tuple(record), file.headings)
    cells = tables.cells_by_column(list(record.values()), places)
    if not cells:
        raise InputError(f"{file.where(number)}: has none of the other lines' fields; add them")
    return cells
