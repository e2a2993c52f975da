"""Imports a folder of mixed files, and infers author labels from their paths and metadata."""

import contextlib
import csv
import json
from collections import defaultdict
from collections.abc import Callable, Collection, Iterable, Mapping
from dataclasses import dataclass, field, replace
from itertools import islice
from pathlib import Path
from typing import Any

from samehand.formats.documents import SourceFile, is_document_name
from samehand.formats.documents.properties import properties_of
from samehand.formats.documents.saved import OmittedPassage, SavedText
from samehand.formats.inputs.corpus import CorpusEntry, list_corpus, read_entry
from samehand.formats.inputs.corpus.entries import Submitter
from samehand.formats.inputs.corpus.from_downloads import (
    name_key,
)
from samehand.formats.inputs.corpus.from_messages import from_saved_mails
from samehand.formats.inputs.corpus.listing import from_names
from samehand.formats.inputs.objects import cell_document
from samehand.formats.inputs.roster import names_from_files
from samehand.formats.messages import Export, Selection, pooling
from samehand.formats.parsing import rows, tables
from samehand.formats.parsing.decoding import Decoded
from samehand.formats.storage import limits
from samehand.formats.storage.archives import ArchiveStorage
from samehand.formats.storage.files import LocalStorage
from samehand.formats.storage.listing import (
    Listing,
    as_label,
    base_name,
    is_junk,
    list_input,
    suffix,
)
from samehand.pipeline.case.files import read_file
from samehand.pipeline.paths import PathArg, absolute_path
from samehand.stylometry.core.errors import InputError
from samehand.stylometry.core.omissions import recording_passages
from samehand.stylometry.core.records import Document, Rejection
from samehand.stylometry.text.tokens import count_words

_MAX_SET_APART = 200
_BACK_LINK = " \u21a9\ufe0e"
"""What Markdown's renderer puts after a footnote."""
_NOT_A_DOCUMENT = "is not a kind of document that samehand reads; save its text as .docx or .txt"


@dataclass
class _Reading:
    """One call of `read_texts`, and what it has found so far."""

    storage: ArchiveStorage
    root: str
    entries: list[tuple[str, CorpusEntry]] = field(default_factory=list)
    """Each with its group."""
    found: dict[str, list[Any]] = field(
        default_factory=lambda: {key: [] for key in ("texts", "chats", "tables", "notes")}
    )

    def relative(self, path: str) -> str:
        return as_label(path).removeprefix(as_label(self.root)).lstrip("/")

    def add(self, path: str, group: str, who: Submitter | None, text: SavedText | str) -> None:
        """``text`` is a string where it says why the file could not be read."""
        is_read = isinstance(text, SavedText)
        fault = str(text).removeprefix(f"{path}: ") if not is_read else ""
        self.found["texts"].append(
            {
                "path": self.relative(path),
                "group": group,
                "work": None,
                "chat": None,
                "identity": who._asdict() if who else None,
                "name_is_guessed": False,
                "text": text if is_read else None,
                "fault": fault.replace(f"{self.root}/", ""),
            }
        )


def read_texts(
    folder: PathArg,
    *,
    names: Collection[str] | None = None,
    columns: Mapping[str, Mapping[str, str]] | None = None,
    folders_are_groups: bool = False,
    progress: Callable[[int, int], None] | None = None,
) -> dict[str, list[Any]]:
    """Reads a local folder with any mix of documents, downloads, mailboxes, chats and tables.

    Parameters
    ----------
    folder
        Each archive, folder, mailbox, chat or table in it that has several authors is read as a
        corpus of its own. The other files are read together.
    names
        For a class: its students so far. A file in nobody's folder is then taken to be named
        after its student. Otherwise only ``author_title.txt`` names an author.
    columns
        For a table's ``path``, the headings of its ``text`` and ``sender`` and perhaps ``time``.
        Each row is a text, unless ``rows`` is ``"messages"``.
    folders_are_groups
        Whether the folders at the top stand for assignments, and not for people.
    progress
        Is called with the number of texts that are read, and that of all.

    Returns
    -------
    dict
        ``texts``
            Each text's ``path``; its ``group``, such as its download; the ``work`` that it is part
            of; the ``identity`` of its author or None, and whether that ``name_is_guessed`` from
            the file's; and the `SavedText` as ``text``, or else the ``fault`` that kept it from
            being read. Messages are pooled as in a corpus, with their export's path as ``chat``.
        ``chats``
            Each export's ``path`` and ``senders``, with each one's ``name``, ``messages``,
            ``words``, and ``first`` and ``last`` day.
        ``tables``
            Each table's ``path`` and ``headings``.
        ``notes``
            What else was passed over.

    Examples
    --------
    >>> [each["identity"]["name"] for each in read_texts("downloads")["texts"]]  # doctest: +SKIP
    ['Ann Lee', 'Bo Chen']
    """
    root = absolute_path(folder)
    with ArchiveStorage(LocalStorage()) as storage:
        reading, rest = _Reading(storage, root), Listing(root)
        items = _inside(root)
        while items:
            path = items.pop(0)
            chosen, is_folder = (columns or {}).get(reading.relative(path), {}), Path(path).is_dir()
            try:
                if _list_alone(reading, path, chosen, folders_are_groups and is_folder):
                    continue
                if is_folder and [path] == _inside(root):  # It only wraps the rest.
                    items = _inside(path)
                else:
                    rest.files += _files_at(reading, path)
            except InputError as error:
                reading.add(path, "", None, str(error))
        if documents := [file for file in rest.files if is_document_name(file.path)]:
            rest.files, notes = documents, reading.found["notes"]
            is_flat = all("/" not in reading.relative(file.path) for file in documents)
            entries = from_saved_mails(storage, rest, notes) if is_flat else []
            try:
                entries = entries or from_names(storage, rest, root, False, [])
            except InputError as error:
                notes.append(str(error).removeprefix(f"{root}: "))
            reading.entries += [("", each) for each in entries]
        _read_entries(reading, names, progress)
    return reading.found


def read_sender(
    path: PathArg,
    sender: str,
    *,
    dates: str | None = None,
    columns: Mapping[str, str] | None = None,
    date_order: str | None = None,
) -> SavedText:
    """Reads one sender's messages in a chat or a table, as one text.

    Parameters
    ----------
    path
        The export.
    sender
        Whose messages to take.
    dates, columns, date_order
        As ``known_dates``, ``columns`` and ``date_order`` of `verify_case`.

    Returns
    -------
    SavedText
        The messages, one a line.

    Raises
    ------
    InputError
        If the sender wrote nothing within ``dates``, or the export's dates are ambiguous.

    Examples
    --------
    >>> read_sender("chat.zip", "Ann", dates="2025-03-19..").name  # doctest: +SKIP
    'chat.zip [Ann, 2025-03-19..]'
    """
    selection = Selection(sender, dates, _headings(columns or {}), date_order)
    with recording_passages() as passages:
        return _saved(read_file(absolute_path(path), selection), passages)


def _inside(folder: str) -> list[str]:
    paths = sorted(map(absolute_path, Path(folder).iterdir()))
    return [path for path in paths if not is_junk(path, folder)]


def _headings(columns: Mapping[str, str]) -> dict[str, str]:
    return {role: heading for role, heading in columns.items() if heading and role != "rows"}


def _files_at(reading: _Reading, path: str) -> list[Any]:
    """The files at a path. Those that are no documents, or broken archives, are reported."""
    listing = list_input(reading.storage, path)
    for each in listing.broken:
        reading.add(each.path, "", None, each.reason)
    for file in listing.files:
        if not is_document_name(file.path):
            reading.add(file.path, "", None, _NOT_A_DOCUMENT)
    return listing.files


def _list_alone(reading: _Reading, path: str, columns: Mapping[str, str], is_group: bool) -> bool:
    """Lists a file or folder that is a corpus by itself, and says whether it is one."""
    name, is_table = reading.relative(path), suffix(path) in rows.SUFFIXES
    group = Path(name).stem if reading.storage.is_file(path) else base_name(name)
    if is_table and (headings := _headings_of(reading.storage, path)):
        reading.found["tables"].append({"path": name, "headings": headings})
    if columns and columns.get("rows") != "messages":
        _read_rows(reading, path, group, _headings(columns))
        return True
    selection = Selection(columns=_headings(columns))
    try:
        listing = list_corpus(reading.storage, path, labelled=False, messages=selection)
    except InputError as error:
        if "holds no documents" in str(error):
            return False
        raise
    entries, first = listing.entries, listing.entries[0]
    authors = {each.author for each in entries if not each.is_loose}
    if not (is_group or first.table or first.is_message or first.submitter or len(authors) > 1):
        return False
    if first.export:
        senders = _senders(reading.storage, first.export)
        reading.found["chats"].append({"path": name, "senders": senders})
    elif not first.table and not first.is_message:
        _files_at(reading, path)
    reading.found["notes"] += [
        note.replace(f"{reading.root}/", "")
        for note in listing.notes
        if "left out" in note and "not being documents" not in note
    ]
    reading.entries += [(group, each) for each in listing.in_file_order()]
    return True


def _headings_of(storage: ArchiveStorage, path: str) -> list[str]:
    """A table's first row that has several cells, or the keys of its first line."""
    with contextlib.suppress(InputError, ValueError, TypeError, csv.Error):
        if suffix(path) in rows.PARQUET_SUFFIXES:
            table = rows.describe(storage, path, {}, lambda _: True)
            return list(table.header) if table else []
        if suffix(path) not in tables.TABLE_SUFFIXES:
            with storage.open(path) as stream:
                return list(dict(json.loads(stream.readline(limits.MEGABYTE))))
        text = tables.read_text(storage, path)[: limits.MEGABYTE // 10]
        tops = (row for mark in ",;\t" for row in islice(tables.split_rows(text, mark), 5))
        filled = [(line, list(filter(None, cells))) for line, cells in tops]
        return min(filled, key=lambda row: (len(row[1]) < 2, row[0], -len(row[1])))[1]
    return []


def _read_rows(reading: _Reading, path: str, group: str, columns: Mapping[str, str]) -> None:
    headings = {role: (tables.heading_key(heading),) for role, heading in columns.items()}
    table = rows.describe(reading.storage, path, headings, set(headings).issubset)
    if not table:
        raise InputError(f"{path}: does not have those columns; choose them again")
    for row in rows.scan(reading.storage, rows.Span(table), headings):
        if not row.is_blank:
            name, author = f"{path}:{row.place.number}", row.label("sender")
            try:
                text = row.fault or _saved(cell_document(name, row.get("text"), Decoded(""), name))
            except InputError as error:
                text = str(error)
            reading.add(name, group, Submitter(author) if author else None, text)


def _senders(storage: ArchiveStorage, export: Export) -> list[dict[str, Any]]:
    by_sender = defaultdict(list)
    for message in pooling.collect_messages(storage, export):
        if message.text:
            by_sender[message.sender].append(message)
    senders = []
    for name, own in by_sender.items():
        days = [each.time.date().isoformat() for each in own if each.time]
        words = count_words("\n".join(each.text for each in own))
        period = {"first": min(days, default=""), "last": max(days, default="")}
        senders.append({"name": name, "messages": len(own), "words": words, **period})
    return sorted(senders, key=lambda each: -each["words"])


def _read_entries(
    reading: _Reading, names: Collection[str] | None, progress: Callable[[int, int], None] | None
) -> None:
    guesses = {} if names is None else _guessed_names(reading, set(map(name_key, names)))
    for done, (group, entry) in enumerate(reading.entries):
        if progress:
            progress(done, len(reading.entries))
        who = entry.submitter
        if who:
            group = reading.relative(who.folder).rpartition("/")[2] or group
        elif author := guesses.get(entry.path) or entry.author:
            who = Submitter(author)
        with recording_passages() as passages:
            read = read_entry(reading.storage, entry)
        if isinstance(read, Rejection):
            reading.add(entry.path, group, who, read.reason)
            continue
        # An export is read whole, so what it recorded is of all its senders.
        text = _saved(read.document, () if entry.export else passages)
        if not (entry.table or entry.is_message):
            data = limits.read_limited(reading.storage, entry.path, limits.DOCUMENT_BYTES)
            text.properties = properties_of(SourceFile(data, entry.path))
        reading.add(entry.path, group, who, text)
        chat = reading.relative(entry.export.path) if entry.export else None
        reading.found["texts"][-1] |= {
            "name_is_guessed": entry.path in guesses,
            "work": entry.work,
            "chat": chat,
        }


def _guessed_names(reading: _Reading, known: set[str]) -> dict[str, str]:
    """Guesses a student from the name of each file that is in no student's folder."""
    guesses: dict[str, str] = {}
    by_group = defaultdict(list)
    for group, entry in reading.entries:
        if entry.is_loose:
            by_group[group].append(entry.path)
    for group, paths in by_group.items():
        within = [reading.relative(path).removeprefix(f"{group}/") for path in paths]
        found = names_from_files(within, known, known, are_hand_ins=True)
        guesses |= dict(zip(paths, found, strict=True))
    return guesses


def _saved(document: Document, passages: Iterable[tuple[str, str, str]] = ()) -> SavedText:
    by_cause: dict[tuple[str, str], dict[str, None]] = {each[:2]: {} for each in document.left_out}
    for kind, reason, passage in passages:
        if (kind, reason) in by_cause and kind != "time stamps":
            by_cause[kind, reason][passage.strip().removesuffix(_BACK_LINK)] = None
    document = replace(document, name=as_label(base_name(document.name)))
    fields = ("name", "text", "sha256", "encoding", "encoding_guessed", "left_out", "sender")
    return SavedText(
        **{name: getattr(document, name) for name in fields},
        warnings=list(map(str, document.warnings)),
        set_apart=[
            OmittedPassage(kind=kind, reason=reason, passage=passage)
            for (kind, reason), some in by_cause.items()
            for passage in islice(some, _MAX_SET_APART)
        ],
    )
