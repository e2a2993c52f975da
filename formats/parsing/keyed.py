"""Parses files with one value for each id, such as truth and answers: JSON, tables or lines."""

import contextlib
import json
import re
from collections.abc import Collection, Iterator
from typing import Any, NamedTuple

from samehand.formats.parsing import tables
from samehand.formats.parsing.structured import json_records
from samehand.formats.storage.files import Storage
from samehand.formats.storage.listing import as_id, suffix
from samehand.stylometry.core.errors import InputError

# Ids that would break a line or control a terminal, or would be misread as a comment or a value.
_NEEDS_ESCAPING = re.compile(
    "[\x00-\x1f\x7f-\x9f\u2028\u2029\u202a-\u202e\u2066-\u2069\ud800-\udfff]"
    r"""|^(?:[\s\u200b\ufeff"#,;{\[]|sep=|```|$)|[\s\u200b\ufeff,;|]\Z|[\s,;|]"?[YNyn-]"?\Z"""
)


def written_id(id: str) -> str:
    """Returns an id as it is written before its value on a line: as a JSON string if need be."""
    return json.dumps(id) if _NEEDS_ESCAPING.search(id) else id


def _parse_id(written: str) -> str:
    """Undoes `written_id`, or else a spreadsheet's quotation marks."""
    if written.startswith('"'):
        with contextlib.suppress(ValueError):
            id: str = json.loads(written)
            if written_id(id) == written:
                return id
    return tables.unquote(written)


MAX_VALUE_LENGTH = 80
"""The most characters of a value, at the end of a line in a file without headings."""

_SEPARATOR = re.compile(r"[,;|\t]")
_BEGINS_AS_JSON = re.compile(r'\s*(?:\{\s*["}]|\[\s*[{\]])')


class Entry(NamedTuple):
    """One id with its value, as the file gives it."""

    place: str
    """The file and line, for messages."""
    id: str
    value: Any


def read_text(storage: Storage, path: str, headings: tuple[str, ...]) -> str:
    """Reads the file as text; of a workbook, the sheet with an id and one of ``headings``."""
    return tables.read_text(storage, path, _columns(headings), _has_both_columns)


def _columns(value_headings: tuple[str, ...]) -> tables.Headings:
    return {"id": tables.ID_HEADINGS, "value": value_headings}


def _has_both_columns(found: Collection[str]) -> bool:
    return "id" in found and "value" in found


def entries_with_header(text: str, name: str, headings: tuple[str, ...]) -> list[Entry] | None:
    """Parses JSON or a table with headings. Returns None if ``text`` is neither."""
    if _BEGINS_AS_JSON.match(text):
        return list(_json_entries(text, name, headings))
    table = tables.parse_table(text, name, _columns(headings), _has_both_columns)
    if table is None:
        return None
    return [
        Entry(f"{name}, line {row.line}", row.label("id"), row.get("value")) for row in table.rows
    ]


def entries_without_header(
    text: str, name: str, ending: re.Pattern[str], form: str
) -> Iterator[Entry]:
    """Parses lines of an id and a value. The entry's value is the match of ``ending``.

    ``form`` describes a valid line, for the error message.
    """
    is_table = suffix(name) in tables.TABLE_SUFFIXES
    for index, (number, line) in enumerate(tables.headerless_lines(text)):
        # Values are short, and ids may hold spaces, so a line is read from its end.
        found = ending.search(line, max(1, len(line) - MAX_VALUE_LENGTH))
        if found and not (is_table and _splits_a_cell(line, found)):
            yield Entry(f"{name}, line {number}", as_id(_parse_id(line[: found.start()])), found)
        elif not (line.startswith("#") or (index == 0 and not re.search(r"\d", line))):
            raise InputError(f"{name}, line {number}: cannot read {line[:60]!r}; write {form}")


def _splits_a_cell(line: str, ending: re.Match[str]) -> bool:
    """Whether a space lies inside a cell, as in ``EN01,not 1``, and is no separator."""
    return not _SEPARATOR.search(ending[0]) and bool(_SEPARATOR.search(line))


def json_id(value: Any) -> str:
    """Converts a JSON string or integer to an id. Any other value gives an empty string."""
    if isinstance(value, bool) or not isinstance(value, str | int):
        return ""
    return as_id(str(value).strip())


def first_field(record: dict[str, Any], keys: tuple[str, ...]) -> Any:
    """The value of the first of ``keys`` that the record has, whatever the key's case."""
    if keys[0] in record:
        return record[keys[0]]
    folded = {tables.heading_key(key): value for key, value in record.items()}
    return next((folded[key] for key in keys if key in folded), None)


def _json_entries(text: str, name: str, headings: tuple[str, ...]) -> Iterator[Entry]:
    for line, value in json_records(text, name):
        if isinstance(value, dict):
            value = value.get("problems", value)
        if isinstance(value, list):
            for number, record in enumerate(value, 1):
                yield _json_entry(f"{name}, entry {number}", record, headings)
        elif isinstance(value, dict) and line == 1 and _maps_ids_to_values(value, headings):
            yield from (Entry(name, json_id(key), inner) for key, inner in value.items())
        else:
            yield _json_entry(f"{name}, line {line}", value, headings)


def _maps_ids_to_values(record: dict[str, Any], headings: tuple[str, ...]) -> bool:
    """Whether an object is ``{id: value, ...}``, and not one record with named fields."""
    return first_field(record, (*tables.ID_HEADINGS, *headings)) is None


def _json_entry(place: str, record: Any, headings: tuple[str, ...]) -> Entry:
    value = first_field(record, headings) if isinstance(record, dict) else None
    if value is None:
        raise InputError(f'{place}: needs the fields "id" and "{headings[0]}"; add them')
    return Entry(place, json_id(first_field(record, tables.ID_HEADINGS)), value)
