"""PAN 2020-23's layout: a JSON object a line, with an ``id`` and a ``pair`` of texts."""

import codecs
import hashlib
import io
import re
from collections.abc import Iterable, Iterator
from itertools import zip_longest
from typing import Any, BinaryIO, NamedTuple

from samehand.formats.inputs.problem_sets.references import Reference
from samehand.formats.parsing import keyed, tables
from samehand.formats.parsing.decoding import Decoded, decode_text, is_wide, unix_lines
from samehand.formats.parsing.language_codes import language_code
from samehand.formats.parsing.structured import parse_json
from samehand.formats.storage import limits
from samehand.formats.storage.archives import split_member
from samehand.formats.storage.files import FileInfo, Storage
from samehand.formats.storage.listing import as_label, base_name, printable
from samehand.formats.storage.streams import spooled
from samehand.stylometry.core.errors import InputError
from samehand.stylometry.core.records import Document, Problem

PAIRS_SUFFIXES = (".jsonl", ".ndjson", ".json")
SPAN_BYTES = 64 * limits.MEGABYTE

_HEAD_BYTES = 1 << 18
_LEADING_ID = re.compile(rb'\s*\{\s*"id"\s*:\s*"([!#-\[\]-~]+)"')
_PAIR_FIELD = re.compile(rb'"pair"\s*:\s*\[', re.IGNORECASE)
_SURROGATE = re.compile("[\ud800-\udfff]")


class Span(NamedTuple):
    """The lines of a pairs file that begin in a range of bytes."""

    path: str
    start: int = 0
    end: int | None = None


class SpanIndex(NamedTuple):
    span: Span
    lines: int
    entries: list[tuple[str, int, int, int]]
    """The id (empty if unreadable), line within the span, offset and length of each problem."""


def holds_pairs(storage: Storage, path: str) -> bool:
    head = _head(storage, path).replace(b"\0", b"")
    return _PAIR_FIELD.search(head) is not None


def check_line_form(storage: Storage, path: str) -> None:
    head = _head(storage, path).replace(b"\0", b"").lstrip(b"\xef\xbb\xbf\xff\xfe \t\r\n")
    if re.match(rb"\[\s*\{|\{[ \t]*[\r\n]", head):
        raise InputError(
            f"{path}: is not one JSON object a line; convert it, for instance with jq -c"
        )


def is_streamed(storage: Storage, path: str) -> bool:
    """Whether reaching a line means reading all before it."""
    return bool(split_member(path)) or _needs_recoding(_head(storage, path))


def spans(storage: Storage, file: FileInfo) -> list[Span]:
    if file.size <= SPAN_BYTES or is_streamed(storage, file.path):
        return [Span(file.path)]
    starts = range(0, file.size, SPAN_BYTES)
    return [Span(file.path, start, end) for start, end in zip_longest(starts, starts[1:])]


def open_lines(storage: Storage, path: str) -> BinaryIO:
    """The file with ``\\n`` between its lines, as a single byte."""
    if _needs_recoding(_head(storage, path)):
        return io.BytesIO(tables.read_text(storage, path).encode("utf-8"))
    return storage.open(path)


def open_for_any_order(storage: Storage, path: str) -> BinaryIO:
    stream = open_lines(storage, path)
    return spooled(stream) if split_member(path) else stream


def index_span(storage: Storage, span: Span) -> SpanIndex:
    entries, lines = [], 0
    try:
        with open_lines(storage, span.path) as stream:
            offset = span.start
            if offset:  # A line that is under way belongs to the span before.
                stream.seek(offset - 1)
                offset += _next_line(stream)[1] - 1
            while span.end is None or offset < span.end:
                line, length = _next_line(stream)
                if not length:
                    break
                lines += 1
                if line.strip(b"\xef\xbb\xbf\x1a \t\r\n"):
                    entries.append((_id_of(line), lines, offset, length))
                offset += length
    except OSError as error:
        raise limits.unreadable(span.path, error) from error
    return SpanIndex(span, lines, entries)


def references(indexes: Iterable[SpanIndex]) -> Iterator[Reference]:
    before = 0
    for span, lines, entries in sorted(indexes, key=lambda index: index.span[:2]):
        before = before if span.start else 0
        for id, line, offset, length in entries:
            line += before
            id = id or f"{as_label(base_name(span.path))}:{line}"
            yield Reference(id, span.path, span.path, size=length, line=line, offset=offset)
        before += lines


def load_pair(stream: BinaryIO, reference: Reference) -> Problem:
    place = f"{reference.path}, line {reference.line}"
    limits.check_size(place, reference.size, limits.DOCUMENT_BYTES)
    stream.seek(reference.offset or 0)
    record, decoded = _parse(stream.read(reference.size), reference.path, reference.line)
    if not keyed.json_id(keyed.first_of(record, ("id",))):
        raise InputError(f'{place}: has no "id"; add one')
    pair = keyed.first_of(record, ("pair",))
    if not (isinstance(pair, list) and len(pair) == 2 and all(isinstance(t, str) for t in pair)):
        raise InputError(f'{place}: "pair" must be a list of two texts; correct it')
    known, questioned = (
        _document(f"{reference.id}/{role}", text, decoded)
        for role, text in zip(("known", "unknown"), pair, strict=True)
    )
    language = language_code(keyed.first_of(record, tables.LANGUAGE_HEADINGS))
    return Problem(
        reference.id,
        (known,),
        questioned,
        language or reference.language,
        printable(reference.path),
    )


def _head(storage: Storage, path: str) -> bytes:
    try:
        with storage.open(path) as stream:
            return stream.read(_HEAD_BYTES)
    except OSError as error:
        raise limits.unreadable(path, error) from error


def _needs_recoding(head: bytes) -> bool:
    return is_wide(head[:8]) or (b"\r{" in head and b"\n" not in head)


def _next_line(stream: BinaryIO) -> tuple[bytes, int]:
    """A line, cut at the limit, and its whole length."""
    line = piece = stream.readline(limits.DOCUMENT_BYTES)
    length = len(line)
    while piece and not piece.endswith(b"\n"):
        piece = stream.readline(limits.MEGABYTE)
        length += len(piece)
    return line, length


def _id_of(line: bytes) -> str:
    if found := _LEADING_ID.match(line.removeprefix(codecs.BOM_UTF8)):
        return found[1].decode("ascii")
    try:
        return keyed.json_id(keyed.first_of(_parse(line, "", 0)[0], ("id",)))
    except InputError:
        return ""


def _parse(line: bytes, path: str, number: int) -> tuple[dict[str, Any], Decoded]:
    decoded = decode_text(line, f"{path}, line {number}")
    record = parse_json(decoded.text.rstrip(), path, first_line=number)
    if not isinstance(record, dict):
        raise InputError(f'{path}, line {number}: must be an object with "id" and "pair"')
    return record, decoded


def _document(name: str, text: str, line: Decoded) -> Document:
    try:
        data = text.encode("utf-8")
    except UnicodeEncodeError:  # JSON can hold half of an emoji.
        text = _SURROGATE.sub("\ufffd", text)
        data = text.encode("utf-8")
    return Document(
        name,
        unix_lines(text.removeprefix("\ufeff")),
        hashlib.sha256(data).hexdigest(),
        line.encoding,
        line.guessed,
        warnings=line.warnings,
    )
