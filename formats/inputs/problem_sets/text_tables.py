"""Problems whose texts are in a table's cells: a row for each problem, or for each document.

PAN 2020-23's pairs files are such tables, with both texts in the column ``pair``.
"""

import ast
import contextlib
import json
import re
import warnings
from collections import defaultdict
from collections.abc import Collection, Iterable, Iterator
from typing import Any, NamedTuple

from samehand.formats.inputs.objects import cell_document
from samehand.formats.inputs.problem_sets import manifest
from samehand.formats.inputs.problem_sets.locations import ProblemLocation, role_of
from samehand.formats.inputs.truth import collect_labels
from samehand.formats.parsing import rows
from samehand.formats.parsing.decoding import Decoded
from samehand.formats.parsing.keyed import Entry
from samehand.formats.parsing.language_codes import language_code
from samehand.formats.parsing.rows import Place, Row, RowFile, Span
from samehand.formats.storage import limits
from samehand.formats.storage.archives import ArchiveStorage
from samehand.formats.storage.files import Storage
from samehand.formats.storage.limits import PATH_LENGTH
from samehand.formats.storage.listing import as_label, base_name, printable, resolve
from samehand.stylometry.core.errors import InputError
from samehand.stylometry.core.records import Problem

_HEADINGS = {
    **manifest.HEADINGS,
    "known": (*manifest.HEADINGS["known"], "text1", "texta"),
    "questioned": (*manifest.HEADINGS["questioned"], "text2", "textb"),
    "pair": ("pair",),
    "text": ("text", "content", "body"),
}
_MIN_WORDS = 3
_EXTENSION = re.compile(r"\.\w{1,8}$")
_PYTHON_STRING = r"""(?:'(?:[^'\\\n]++|\\.)*+'|"(?:[^"\\\n]++|\\.)*+")"""
_LIST_OF_STRINGS = re.compile(rf"\[\s*+(?:{_PYTHON_STRING}[\s,]*+)++\]")


class SpanIndex(NamedTuple):
    """Where the rows of one span are."""

    span: Span
    lines: int
    entries: list[tuple[str, Place]]
    """Each row's id, which is empty if unreadable, and its place, numbered within the span."""


def describe_table(storage: Storage, path: str) -> RowFile | None:
    """Describes the table at ``path`` if it holds the texts of problems, and not their paths."""
    file = rows.describe(storage, path, _HEADINGS, _has_columns)
    if file is None or "pair" in file.columns:
        return file
    if not _is_wide(file.columns):  # A corpus may have the columns id, kind and text as well.
        first = rows.sample(storage, file, ["role"])
        return file if any(role_of(row.label("role")) for row in first) else None
    return file if file.kind != "csv" or _holds_texts(storage, file) else None


def index_span(storage: Storage, span: Span) -> SpanIndex:
    """Finds the span's rows and their ids."""
    entries, lines = [], 0
    for row in rows.scan(storage, span, ["id"]):
        lines = row.place.number
        if not row.is_blank:
            entries.append((row.label("id"), row.place))
    return SpanIndex(span, lines, entries)


def locations(indexes: Iterable[SpanIndex]) -> Iterator[ProblemLocation]:
    """Yields the problems of all the tables that ``indexes`` cover."""
    found: dict[RowFile, list[tuple[str, Place]]] = defaultdict(list)
    lines_before = 0
    for span, lines, entries in sorted(indexes, key=lambda at: (at.span.file.path, at.span.start)):
        if not span.start:
            lines_before = 0
        for id, place in entries:
            place = place._replace(number=lines_before + place.number)
            found[span.file].append((id or _default_id(span.file, place), place))
        lines_before += lines
    for file, entries in found.items():
        for id, places in _rows_by_problem(file, entries):
            yield ProblemLocation(
                id,
                file.path,
                file.path,
                size=sum(place.size for place in places),
                line=places[0].number,
                table=file,
                places=tuple(places),
            )


def read_labels(storage: Storage, file: RowFile) -> dict[str, bool]:
    """Reads the table's truth column, by id."""

    def entries() -> Iterator[Entry]:
        for row in rows.scan(storage, Span(file), ["id", "truth"]):
            if "truth" in row.cells and not row.fault:
                id = row.label("id") or _default_id(file, row.place)
                yield Entry(file.where(row.place.number), id, row.get("truth"))

    return collect_labels(entries())[0]


def load_problem(storage: ArchiveStorage, file: RowFile, location: ProblemLocation) -> Problem:
    """Reads the problem's rows. Raises ``InputError`` if they do not make one."""
    where = file.where(location.line)
    known: list[tuple[Any, Decoded]] = []
    questioned: list[tuple[Any, Decoded]] = []
    languages = set()
    limits.check_problem(where, len(location.places), location.size)
    for place in location.places:
        row, decoded = rows.fetch(storage, file, place)
        if "id" in file.columns and not row.label("id"):
            raise InputError(f'{where}: has no "id"; add one')
        row_known, row_questioned = _row_texts(file, row)
        known += [(text, decoded) for text in row_known]
        questioned += [(text, decoded) for text in row_questioned]
        languages.add(language_code(row.get("language")))
    languages.discard(None)
    if not known:
        raise InputError(f"{where}: has no known text; add one")
    if len(questioned) != 1:
        raise InputError(f"{where}: has {len(questioned)} questioned texts; give one")
    if len(languages) > 1:
        raise InputError(f"{where}: gives more than one language; keep one")
    limits.check_problem(where, len(known))
    names = ["known"] if len(known) == 1 else [f"known{n + 1:02d}" for n in range(len(known))]
    documents = [
        cell_document(f"{location.id}/{name}", text, decoded, where)
        for name, (text, decoded) in zip([*names, "unknown"], known + questioned, strict=True)
    ]
    language = next(iter(languages), location.language)
    return Problem(
        location.id, tuple(documents[:-1]), documents[-1], language, printable(file.path)
    )


def _is_wide(columns: Collection[str]) -> bool:
    """Whether each row is a whole problem, and not one document."""
    return "pair" in columns or {"known", "questioned"} <= set(columns)


def _has_columns(columns: Collection[str]) -> bool:
    return _is_wide(columns) or {"id", "role", "text"} <= set(columns)


def _holds_texts(storage: Storage, file: RowFile) -> bool:
    """Whether the cells are texts. A manifest has the same headings, but paths in its cells."""
    cells = [row.get("questioned") or "" for row in rows.sample(storage, file, ["questioned"])]

    def is_text(cell: str) -> bool:
        if len(cell) > PATH_LENGTH:
            return True
        if len(cell.split()) < _MIN_WORDS or _EXTENSION.search(cell):
            return False
        return not storage.is_file(resolve(file.path, cell))

    return 2 * sum(map(is_text, cells)) > sum(map(bool, cells))


def _default_id(file: RowFile, place: Place) -> str:
    return f"{as_label(base_name(file.path))}:{place.number}"


def _rows_by_problem(
    file: RowFile, entries: list[tuple[str, Place]]
) -> Iterable[tuple[str, list[Place]]]:
    if _is_wide(file.columns):
        return ((id, [place]) for id, place in entries)
    places = defaultdict(list)
    for id, place in entries:
        places[id].append(place)
    return places.items()


def _row_texts(file: RowFile, row: Row) -> tuple[list[Any], list[Any]]:
    """Returns the known and the questioned texts of one row."""
    where = file.where(row.place.number)
    if "pair" in file.columns:
        pair = _as_list(file, row.get("pair"))
        if len(pair) != 2 or not all(isinstance(text, str) for text in pair):
            raise InputError(f'{where}: "pair" must be a list of two texts; correct it')
        return pair[:1], pair[1:]
    if _is_wide(file.columns):
        known, questioned = (
            [text for cell in row.cells.get(column, ()) for text in _as_list(file, cell)]
            for column in ("known", "questioned")
        )
        return known, questioned
    role = role_of(row.label("role"))
    if role is None:
        raise InputError(f"{where}: needs the role known or questioned; add it")
    return ([row.get("text")], []) if role == "known" else ([], [row.get("text")])


def _as_list(file: RowFile, cell: Any) -> list[Any]:
    """Parses a cell as a list of texts. In a CSV, a list is JSON or a Python literal."""
    if isinstance(cell, list):
        return cell
    if file.kind == "csv" and cell and _LIST_OF_STRINGS.fullmatch(cell):
        with contextlib.suppress(ValueError):
            return list(json.loads(cell))
        with contextlib.suppress(ValueError, SyntaxError), warnings.catch_warnings(action="ignore"):
            return [ast.literal_eval(text) for text in re.findall(_PYTHON_STRING, cell)]
    return [cell]
