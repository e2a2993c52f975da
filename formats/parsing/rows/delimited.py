"""CSV, or a workbook's sheet, as a table whose cells may be long and may run over lines."""

import csv
import io
from collections.abc import Collection, Iterable, Iterator
from dataclasses import replace

from samehand.formats.parsing import tables
from samehand.formats.parsing.decoding import Decoded
from samehand.formats.parsing.rows import records
from samehand.formats.parsing.rows.records import Cells, Place, Row, RowFile, Span
from samehand.formats.storage import limits
from samehand.formats.storage.archives import ArchiveStorage
from samehand.formats.storage.files import Storage
from samehand.stylometry.core.errors import InputError

_ADVICE = 'put quotation marks round each text, and double those inside it ("")'


def describe(storage: Storage, file: RowFile, is_enough: tables.IsEnough) -> RowFile | None:
    """Adds the separator and header to ``file``; None if no row near the top is a header."""
    if tables.is_workbook(storage, file.path):
        data = limits.read_limited(storage, file.path, limits.DOCUMENT_BYTES)
        sheet, text = tables.find_sheet(data, file.path, dict(file.headings), is_enough)
        head, is_recoded, file = Decoded(text), True, replace(file, sheet=sheet)
    else:
        head, is_recoded = records.read_head(storage, file.path)
    header = tables.find_header(head.text, file.path, dict(file.headings), is_enough)
    if header is None:
        return None
    return replace(
        file,
        columns=frozenset(header.places),
        header=tuple(header.cells),
        header_line=header.line,
        separator=header.separator,
        encoding=head.encoding or "utf-8",
        guessed=head.guessed,
        warnings=head.warnings,
        is_recoded=is_recoded,
    )


def scan(storage: Storage, span: Span, columns: Collection[str]) -> Iterator[Row]:
    """Yields every row below the header. Raises ``InputError`` if the quoting is broken."""
    file, lines_read, offset = span.file, 0, 0

    def decoded_lines(sized: Iterable[tuple[bytes, int]]) -> Iterator[str]:
        nonlocal lines_read, offset
        for line, length in sized:
            lines_read += 1
            offset += length
            if length > limits.DOCUMENT_BYTES:
                limits.check_size(file.where(lines_read), length, limits.DOCUMENT_BYTES)
            yield records.line_text(file, line) if lines_read > file.header_line else "\n"

    with records.open_lines(storage, file) as stream:
        number, start = 1, 0
        try:
            for values in _reader(file, decoded_lines(records.sized_lines(stream))):
                yield _row(file, Place(number, start, offset - start), values)
                number, start = (number if file.sheet else lines_read) + 1, offset
        except csv.Error as error:
            raise _quoting_error(file, number, error) from error


def fetch(storage: ArchiveStorage, file: RowFile, place: Place) -> tuple[Cells, Decoded]:
    """Reads one row that `scan` has found."""
    text = records.line_text(file, records.row_bytes(storage, file, place))
    try:
        row = _row(file, place, next(_reader(file, io.StringIO(text, newline="\n")), []))
    except csv.Error as error:
        raise _quoting_error(file, place.number, error) from error
    if row.fault:
        raise InputError(row.fault)
    return row.cells, Decoded("", file.encoding, file.guessed, file.warnings)


def _reader(file: RowFile, text: Iterable[str]) -> Iterator[list[str]]:
    tables.allow_long_cells()
    return csv.reader(text, delimiter=file.separator, skipinitialspace=True, strict=True)


def _quoting_error(file: RowFile, number: int, error: csv.Error) -> InputError:
    cause = limits.one_line(error, 60)
    return InputError(f"{file.where(number)}: the row's end cannot be told ({cause}); {_ADVICE}")


def _row(file: RowFile, place: Place, values: list[str]) -> Row:
    values = [value.strip(tables.PADDING + "\r") for value in values]
    if tables.is_filler(values, list(file.header)):
        return Row(place, {})
    cells = tables.cells_by_column(values, records.cached_places(file.header, file.headings))
    if any(values[len(file.header) :]):
        fault = f"{file.where(place.number)}: has more cells than there are headings; {_ADVICE}"
        return Row(place, cells, fault)
    if not cells:
        return Row(place, cells, f"{file.where(place.number)}: has no text; fill it in")
    return Row(place, cells)
