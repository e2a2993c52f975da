"""What JSON Lines and CSV share: a file as lines of bytes that can be found again by offset."""

import io
import re
from collections.abc import Iterator
from typing import BinaryIO

from samehand.formats.parsing import workbook
from samehand.formats.parsing.decoding import (
    Decoded,
    NotTextError,
    decode_text,
    is_wide,
    unix_lines,
)
from samehand.formats.parsing.rows.records import Place, RowFile
from samehand.formats.storage import limits
from samehand.formats.storage.archives import ArchiveStorage, open_seekable
from samehand.formats.storage.files import Storage

_HEAD_BYTES = limits.MEGABYTE
_CARRIAGE_RETURN_ENDS_LINES = re.compile(rb"[^\r\n]*+\r++[^\n]")


def read_head(storage: Storage, path: str) -> tuple[Decoded, bool]:
    """The file's opening as text, and whether the file must be recoded to be split into lines."""
    with storage.open(path) as stream:
        head = stream.read(_HEAD_BYTES)
    if head.startswith(workbook.MARKS):
        raise NotTextError(f"{path}: is a document or an archive; give a table, as .xlsx or CSV")
    decoded = decode_text(head, path)
    must_recode = is_wide(head[:8]) or _CARRIAGE_RETURN_ENDS_LINES.match(head) is not None
    if not must_recode and "\n".encode(decoded.encoding or "utf-8") != b"\n":
        # Damage further down has passed for UTF-16, which the file's first bytes are not.
        raise NotTextError(f"{path}: is not text; save it as plain text in UTF-8")
    return decoded._replace(text=unix_lines(decoded.text)), must_recode


def open_lines(storage: Storage, file: RowFile) -> BinaryIO:
    """The file with a line feed, as a single byte, between its lines."""
    if not file.is_recoded:
        return storage.open(file.path)
    data = limits.read_limited(storage, file.path, limits.TABLE_BYTES)
    if file.sheet:
        return io.BytesIO(workbook.sheets(data, file.path)[file.sheet].encode("utf-8"))
    return io.BytesIO(unix_lines(decode_text(data, file.path).text).encode("utf-8"))


def line_text(file: RowFile, data: bytes) -> str:
    """Some of `open_lines`'s bytes as text, in the encoding of the file's opening."""
    return data.decode("utf-8" if file.is_recoded else file.encoding, "replace").lstrip("\ufeff")


def sized_lines(stream: BinaryIO) -> Iterator[tuple[bytes, int]]:
    """Each line, cut at the limit for a document, with its whole length."""
    while line := stream.readline(limits.DOCUMENT_BYTES):
        piece, length = line, len(line)
        while piece and not piece.endswith(b"\n"):
            piece = stream.readline(limits.MEGABYTE)
            length += len(piece)
        yield line, length


def row_bytes(storage: ArchiveStorage, file: RowFile, place: Place) -> bytes:
    """One row as stored. The file stays open for the next."""
    limits.check_size(file.where(place.number), place.size, limits.DOCUMENT_BYTES)

    def opened() -> BinaryIO:
        if file.is_recoded:
            return open_lines(storage, file)
        return open_seekable(storage, file.path)

    stream = storage.kept_open(file, opened)
    stream.seek(place.offset)
    return stream.read(place.size)
