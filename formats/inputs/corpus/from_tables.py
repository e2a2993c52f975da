"""Lists a corpus given as tables with a row for each text: the text itself, or its file's path."""

import re
from collections import Counter
from collections.abc import Collection, Iterable
from dataclasses import replace

from samehand.formats.documents import is_document_name
from samehand.formats.inputs.batching import size_or_zero
from samehand.formats.inputs.corpus.entries import CorpusEntry, add_note, qualified_work
from samehand.formats.inputs.corpus.works import join_parts, parts_warning
from samehand.formats.messages.tables import SENDER_HEADINGS, SENDER_ID_HEADINGS
from samehand.formats.parsing import rows, tables
from samehand.formats.parsing.decoding import NotTextError
from samehand.formats.parsing.language_codes import language_code
from samehand.formats.parsing.rows import RowFile, Span
from samehand.formats.parsing.rows.json_lines import NotLinesError
from samehand.formats.storage.files import FileInfo, Storage
from samehand.formats.storage.limits import PATH_LENGTH
from samehand.formats.storage.listing import (
    Listing,
    as_label,
    is_boilerplate,
    resolve,
    shared_folder,
    suffix,
    without_suffix,
)
from samehand.stylometry.core.errors import InputError

_MANIFEST_HEADINGS = {
    "path": tables.PATH_HEADINGS,
    "author": ("author", "authorname", "authorid", "writer", "label"),
    "work": ("work", "workid"),
    "genre": ("genre",),
    "language": tables.LANGUAGE_HEADINGS,
}
_HEADINGS = {
    **_MANIFEST_HEADINGS,
    "author": (*_MANIFEST_HEADINGS["author"], *SENDER_ID_HEADINGS, *SENDER_HEADINGS),
    "id": ("id", "textid", "docid", "documentid"),
    "text": ("text", "fulltext", "content", "body"),
}
_LABEL_COLUMNS = [column for column in _HEADINGS if column not in ("text", "path")]
_MAX_MANIFESTS_TRIED = 5
_NUMBER = re.compile(r"[-+−\d.,'’eE%\s]*")


def text_table(storage: Storage, path: str) -> RowFile | None:
    """Describes the table at ``path`` if it has a column of texts, unlike a manifest."""
    file = rows.describe(storage, path, _HEADINGS, lambda found: "text" in found)
    if file is None or file.kind != "csv":
        return file
    first = rows.sample(storage, file, _HEADINGS)
    texts = [row.get("text") for row in first if row.get("text")]
    if texts and all(map(_NUMBER.fullmatch, texts)):  # A feature table counting "text".
        return None
    if _are_file_names(storage, path, [row.get("path") for row in first if row.get("path")]):
        return None
    if _are_file_names(storage, path, texts):
        raise InputError(f"{path}: its column of texts holds the names of files; call it path")
    return file


def from_text_tables(
    storage: Storage, listing: Listing, labelled: bool, notes: list[str]
) -> list[CorpusEntry]:
    """Lists the rows of all the tables of texts. Returns [] if the input is mostly documents."""
    candidates = [file for file in listing.files if suffix(file.path) in rows.SUFFIXES]
    others = [file for file in listing.files if not is_boilerplate(file.path)]
    document_bytes = sum(file.size for file in others if is_document_name(file.path))
    if _total_bytes(candidates) <= document_bytes:
        return []
    found = {}
    for file in candidates:
        try:
            if table := text_table(storage, file.path):
                found[file] = table
        except (NotTextError, NotLinesError):
            if len(candidates) == 1:
                raise
    if _total_bytes(found) <= document_bytes:
        return []
    top = len(shared_folder(file.path for file in listing.files))
    entries = [
        entry
        for table in found.values()
        for entry in _row_entries(storage, table, as_label(table.path[top:]), labelled, notes)
    ]
    if not entries:
        raise InputError("; ".join([f"{next(iter(found)).path}: holds no texts", *notes])[:500])
    unused = [as_label(file.path[top:]) for file in others if file not in found]
    add_note(notes, "file(s) left out, not being tables of texts", unused)
    return _with_works(_with_unique_ids(entries, top), notes)


def from_manifest(
    storage: Storage, listing: Listing, labelled: bool, notes: list[str]
) -> list[CorpusEntry]:
    """Lists the files that a manifest names. Returns [] if the input has no manifest."""
    candidates = [file.path for file in listing.files if suffix(file.path) in tables.TABLE_SUFFIXES]
    is_alone = len(candidates) == len(listing.files) == 1
    needed = {"path"} if is_alone and not labelled else {"path", "author"}
    for path in sorted(candidates, key=lambda each: each.count("/"))[:_MAX_MANIFESTS_TRIED]:
        read = tables.read_text if is_alone else tables.read_if_text
        text = read(storage, path, _MANIFEST_HEADINGS, needed.issubset)
        table = tables.parse_table(text, path, _MANIFEST_HEADINGS, needed.issubset)
        if not table or not table.rows:
            continue
        entries = _manifest_entries(storage, path, table.rows, labelled)
        # A table found among the texts may only describe them, by names that are no paths.
        if is_alone or any(entry.size for entry in entries):
            add_note(notes, "file(s) left out, not being listed", _unlisted(listing, entries))
            return _with_works(entries, notes)
    if is_alone:
        raise InputError(
            f"{candidates[0]}: lists no texts; give it the columns author and text, "
            "or author and path"
        )
    return []


def _total_bytes(files: Iterable[FileInfo]) -> int:
    return sum(file.size for file in files)


def _are_file_names(storage: Storage, table: str, cells: Collection[str]) -> bool:
    short = [cell for cell in cells if len(cell) <= PATH_LENGTH and "\0" not in cell]
    return 2 * sum(storage.is_file(resolve(table, cell)) for cell in short) > len(cells)


def _row_entries(
    storage: Storage, table: RowFile, name: str, labelled: bool, notes: list[str]
) -> list[CorpusEntry]:
    """Lists a table's rows. A missing work is left empty, for `_with_works` to fill in."""
    if labelled and "author" not in table.columns:
        raise InputError(f"{table.path}: does not say who wrote its texts; add the column author")
    entries, faults, anonymous = [], [], []
    for row in rows.scan(storage, Span(table), _LABEL_COLUMNS):
        author, work = row.label("author") or None, row.label("work")
        if row.fault:
            faults.append(row.fault)
        elif row.is_blank:
            continue
        elif labelled and not author:
            anonymous.append(f"{name}:{row.place.number}")
        else:
            entry = CorpusEntry(
                table.path,
                author,
                work and qualified_work(author, work),
                row.place.size,
                language_code(row.get("language")),
                row.label("genre") or None,
                row.label("id") or f"{name}:{row.place.number}",
                table,
                (row.place,),
            )
            entries.append(entry)
    add_note(notes, "row(s) left out", faults, between=" | ")
    add_note(notes, "row(s) left out for lack of an author", anonymous)
    return entries


def _with_unique_ids(entries: list[CorpusEntry], top: int) -> list[CorpusEntry]:
    """Replaces each duplicated id with the row's file name and number."""
    uses = Counter(entry.id for entry in entries)
    return [
        replace(entry, id=f"{as_label(entry.path[top:])}:{entry.places[0].number}")
        if uses[entry.id] > 1
        else entry
        for entry in entries
    ]


def _manifest_entries(
    storage: Storage, manifest: str, listed: Iterable[tables.TableRow], labelled: bool
) -> list[CorpusEntry]:
    entries: dict[str, CorpusEntry] = {}
    for row in listed:
        place, author = f"{manifest}, line {row.line}", row.label("author") or None
        if not row.get("path") or (labelled and not author):
            raise InputError(f"{place}: has no {'author' if row.get('path') else 'path'}; add it")
        path = resolve(manifest, row.get("path"))
        if path in entries:
            raise InputError(f"{place}: lists {row.get('path')!r} a second time; keep one row")
        entries[path] = CorpusEntry(
            path,
            author,
            row.label("work") and qualified_work(author, row.label("work")),
            size_or_zero(storage, path),
            language_code(row.get("language")),
            row.label("genre") or None,
            without_suffix(row.label("path").replace("\\", "/")),
        )
    return list(entries.values())


def _unlisted(listing: Listing, entries: list[CorpusEntry]) -> list[str]:
    listed = {entry.path for entry in entries}
    return [
        as_label(file.path[len(listing.root) + 1 :])
        for file in listing.files
        if file.path not in listed and is_document_name(file.path) and not is_boilerplate(file.path)
    ]


def _with_works(entries: list[CorpusEntry], notes: list[str]) -> list[CorpusEntry]:
    """Keeps the works that the table names, and infers the others from the texts' names."""
    named = [entry for entry in entries if entry.work]
    notes += parts_warning(entry.work for entry in named)
    others = []
    for entry in entries:
        if not entry.work:
            extension = "" if entry.table else entry.path[len(without_suffix(entry.path)) :]
            others.append(replace(entry, work=qualified_work(entry.author, entry.id + extension)))
    return named + join_parts(others, notes)
