"""Parses files with one value for each id, such as truth and answers: JSON, tables or lines."""

import contextlib
import json
import re
from collections.abc import Iterator
from typing import Any, NamedTuple

from samehand.formats.parsing import tables
from samehand.formats.parsing.structured import json_records
from samehand.formats.storage.files import Storage
from samehand.formats.storage.listing import as_id, suffix
from samehand.stylometry.core.errors import InputError

# --- Ids on the lines of an answers or truth file, where a space parts an id from its value.

# What would break a line or drive a terminal; and what a reader would take for something else.
_UNSAFE = re.compile(
    "[\x00-\x1f\x7f-\x9f\u2028\u2029\u202a-\u202e\u2066-\u2069\ud800-\udfff]"
    r"""|^(?:[\s\u200b\ufeff"#,;{\[]|sep=|```|$)|[\s\u200b\ufeff,;|]\Z|[\s,;|]"?[YNyn-]"?\Z"""
)


def written_id(id: str) -> str:
    """The id itself; or, if a line could not hold it, the id as a JSON string."""
    return json.dumps(id) if _UNSAFE.search(id) else id


def read_id(written: str) -> str:
    """Undoes `written_id`, or else a spreadsheet's quotation marks."""
    if written.startswith('"'):
        with contextlib.suppress(ValueError):
            id: str = json.loads(written)
            if written_id(id) == written:
                return id
    return tables.unquote(written)


# --- Parses files with one value for each id, such as truth and answers: JSON, tables or lines.

LONGEST_VALUE = 80
"""In characters, at the end of a bare line."""

_SEPARATOR = re.compile(r"[,;|\t]")
_BEGINS_AS_JSON = re.compile(r'\s*(?:\{\s*["}]|\[\s*[{\]])')


class Entry(NamedTuple):
    """One id with its value, as the file gives it."""

    place: str
    """The file and line, for messages."""
    id: str
    value: Any


def read_text(storage: Storage, path: str, headings: tuple[str, ...]) -> str:
    """The file as text. Of a workbook, the sheet with an id and one of ``headings``."""
    columns = {"id": tables.ID_HEADINGS, "value": headings}
    return tables.read_text(storage, path, columns, lambda found: len(found) == len(columns))


def headed_entries(text: str, name: str, headings: tuple[str, ...]) -> list[Entry] | None:
    """The entries of JSON or of a table with headings; None if ``text`` is neither."""
    if _BEGINS_AS_JSON.match(text):
        return list(_json_entries(text, name, headings))
    columns = {"id": tables.ID_HEADINGS, "value": headings}
    table = tables.parse_table(text, name, columns, lambda found: len(found) == len(columns))
    if table is None:
        return None
    return [
        Entry(f"{name}, line {row.line}", row.label("id"), row.get("value")) for row in table.rows
    ]


def bare_entries(text: str, name: str, ending: re.Pattern[str], form: str) -> Iterator[Entry]:
    """Lines of an id and then what ``ending`` matches, which is the entry's value."""
    is_table = suffix(name) in tables.TABLE_SUFFIXES
    for index, (number, line) in enumerate(tables.headless_rows(text)):
        # Values are short, and ids may hold spaces, so a line is read from its end.
        found = ending.search(line, max(1, len(line) - LONGEST_VALUE))
        if found and not (is_table and _ends_mid_cell(line, found)):
            yield Entry(f"{name}, line {number}", as_id(read_id(line[: found.start()])), found)
        elif not (line.startswith("#") or (index == 0 and not re.search(r"\d", line))):
            raise InputError(f"{name}, line {number}: cannot read {line[:60]!r}; write {form}")


def _ends_mid_cell(line: str, ending: re.Match[str]) -> bool:
    """Whether a space lies inside a cell, as in ``EN01,not 1``, and is no separator."""
    return not _SEPARATOR.search(ending[0]) and bool(_SEPARATOR.search(line))


def json_id(value: Any) -> str:
    """An id as JSON gives it, where a whole number is as good as a string; else empty."""
    if isinstance(value, bool) or not isinstance(value, str | int):
        return ""
    return as_id(str(value).strip())


def first_of(record: dict[str, Any], keys: tuple[str, ...]) -> Any:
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
    return first_of(record, (*tables.ID_HEADINGS, *headings)) is None


def _json_entry(place: str, record: Any, headings: tuple[str, ...]) -> Entry:
    value = first_of(record, headings) if isinstance(record, dict) else None
    if value is None:
        raise InputError(f'{place}: needs the fields "id" and "{headings[0]}"; add them')
    return Entry(place, json_id(first_of(record, tables.ID_HEADINGS)), value)
