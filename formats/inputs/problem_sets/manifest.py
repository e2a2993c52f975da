"""Reads a manifest: a table of file paths, with a row for each problem or for each document."""

import re
from collections import defaultdict
from collections.abc import Collection
from typing import NamedTuple

from samehand.formats.inputs.problem_sets.locations import ProblemLocation, role_of
from samehand.formats.inputs.truth import TRUTH_HEADINGS, collect_labels
from samehand.formats.parsing import tables
from samehand.formats.parsing.decoding import NotTextError
from samehand.formats.parsing.keyed import Entry
from samehand.formats.parsing.language_codes import language_code
from samehand.formats.parsing.rows.records import read_head
from samehand.formats.storage.files import Storage
from samehand.formats.storage.listing import as_label, base_name, resolve, suffix
from samehand.stylometry.core.errors import InputError

_ENDINGS = ("", "s", "file", "files", "path", "paths", "document", "documents", "text", "texts")
HEADINGS = {
    "id": tables.ID_HEADINGS,
    "known": tuple(f"known{ending}#" for ending in _ENDINGS),
    "questioned": tuple(
        word + ending for word in ("questioned", "unknown", "disputed") for ending in _ENDINGS
    ),
    "role": ("role", "type", "kind"),
    "path": tables.PATH_HEADINGS,
    "language": tables.LANGUAGE_HEADINGS,
    "truth": TRUTH_HEADINGS,
}
# A comma separates paths only after an extension, since names may contain commas.
_BETWEEN_PATHS = re.compile(r"[|;\n]|(?:(?<=\.\w\w)|(?<=\.\w{3})|(?<=\.\w{4})),")


class Manifest(NamedTuple):
    """The problems that a manifest lists, and the truth that it gives for them."""

    locations: list[ProblemLocation]
    labels: dict[str, bool]


def read_manifest(storage: Storage, path: str) -> Manifest | None:
    """Reads a manifest. Returns None if the file is not text, or lacks a manifest's headings."""
    try:
        # Only the start of a text file is read, until it is known to be a manifest.
        if not (suffix(path) in tables.TABLE_SUFFIXES and tables.is_workbook(storage, path)):
            head = read_head(storage, path)[0].text
            if tables.find_header(head, path, HEADINGS, _has_columns) is None:
                return None
        text = tables.read_text(storage, path, HEADINGS, _has_columns)
    except NotTextError:
        return None
    table = tables.parse_table(text, path, HEADINGS, _has_columns)
    if table is None:
        return None
    by_id = defaultdict(list)
    for row in table.rows:
        by_id[row.label("id") or f"{as_label(base_name(path))}:{row.line}"].append(row)
    locations, entries = [], []
    for id, rows in by_id.items():
        try:
            locations.append(_location(path, id, rows, "known" in table.columns))
        except InputError as error:
            lines = ", ".join(str(row.line) for row in rows[:5])
            fault = f"{path}, {'lines' if len(rows) > 1 else 'line'} {lines}: {error}"
            locations.append(ProblemLocation(id, path, path, fault=fault))
            rows = rows if len({row.get("truth") for row in rows}) == 1 else []
        entries += [Entry(f"{path}, line {row.line}", id, row.get("truth")) for row in rows]
    return Manifest(locations, collect_labels(entries)[0])


def _has_columns(columns: Collection[str]) -> bool:
    found = set(columns)
    return {"id", "known", "questioned"} <= found or {"id", "role", "path"} <= found


def _location(path: str, id: str, rows: list[tables.TableRow], is_wide: bool) -> ProblemLocation:
    if not rows[0].get("id"):
        raise InputError("has no id; add one")
    known, questioned = _wide_paths(rows) if is_wide else _long_paths(rows)
    if len(questioned) > 1 or (len(rows) > 1 and len(set(known)) < len(known)):
        raise InputError("duplicate id; give each problem its own, and list each document once")
    if not known or not questioned:
        raise InputError(f"names no {'questioned' if known else 'known'} document; add one")
    written = {row.get("language") for row in rows}
    languages = {language_code(language) for language in written} - {None}
    if len(languages) > 1:
        raise InputError("gives more than one language; keep one")
    return ProblemLocation(
        id,
        path,
        path,
        tuple(resolve(path, each) for each in known),
        resolve(path, questioned[0]),
        next(iter(languages), None),
        line=rows[0].line,
    )


def _wide_paths(rows: list[tables.TableRow]) -> tuple[list[str], list[str]]:
    """Returns the known and questioned paths of rows that have a column for each."""
    cells = [cell for row in rows for cell in row.cells.get("known", ())]
    known = [
        name for cell in cells for part in _BETWEEN_PATHS.split(cell) if (name := part.strip())
    ]
    return known, sorted({row.get("questioned") for row in rows} - {""})


def _long_paths(rows: list[tables.TableRow]) -> tuple[list[str], list[str]]:
    """Returns the known and questioned paths of rows that each have a role and a path."""
    paths: dict[str, list[str]] = {"known": [], "questioned": []}
    for row in rows:
        role = role_of(row.get("role"))
        if role is None or not row.get("path"):
            raise InputError("each row needs a path, and the role known or questioned")
        paths[role].append(row.get("path"))
    return paths["known"], paths["questioned"]
