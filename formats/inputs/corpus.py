"""Texts by author: ``<author>/<file>``, ``author_title.txt`` or a manifest, zipped or not."""

import contextlib
import re
from collections import defaultdict
from collections.abc import Iterable, Iterator
from dataclasses import dataclass, field, replace

from samehand.formats.documents import is_document_name, read_document
from samehand.formats.inputs.problem_sets import pairs
from samehand.formats.inputs.problem_sets.inventory import Inventory, take_inventory
from samehand.formats.inputs.problem_sets.reading import known_paths
from samehand.formats.inputs.problem_sets.references import Reference
from samehand.formats.parsing import tables
from samehand.formats.parsing.language_codes import language_code
from samehand.formats.storage import limits
from samehand.formats.storage.archives import ArchiveStorage, shared_archives
from samehand.formats.storage.files import FileInfo, Storage
from samehand.formats.storage.listing import (
    Listing,
    absolute,
    as_label,
    base_name,
    list_input,
    rejection,
    resolve,
    shared_folder,
    stem,
    suffix,
)
from samehand.stylometry.core.errors import InputError
from samehand.stylometry.core.records import CorpusText, Document, Rejection

_HEADINGS = {
    "path": tables.PATH_HEADINGS,
    "author": ("author", "authorname", "authorid", "writer", "label"),
    "work": ("work", "workid"),
    "language": tables.LANGUAGE_HEADINGS,
}
_NEVER_TEXTS = ("readme", "read_me", "license", "licence")
_METADATA = ("truth", "ground_truth", "contents", "manifest", "copying", "changelog")
_SPLIT_FOLDER = re.compile(
    r"^(?:c50)?(?:train|training|test|dev|validation)/(?=.*/)", re.IGNORECASE
)
_LAYOUTS = "use <author>/<file>, author_title.txt, or a CSV with the columns author and path"


@dataclass(frozen=True, slots=True)
class CorpusEntry:
    path: str
    author: str | None
    work: str
    size: int
    language: str | None = None
    pair: Reference | None = None
    """The line that holds the text, in a pairs file. The known text is the one with an author."""


@dataclass(frozen=True, slots=True)
class CorpusListing:
    path: str
    entries: list[CorpusEntry]
    notes: list[str] = field(default_factory=list)
    """For the user: what was merged or left out."""

    @property
    def approximate_bytes(self) -> int:
        return sum(entry.size for entry in self.entries)

    def batches(self) -> Iterator[list[CorpusEntry]]:
        """Runs of neighbouring texts, enough of them to keep many workers busy."""
        most = min(limits.MEGABYTE, self.approximate_bytes // 64)
        batch: list[CorpusEntry] = []
        size = 0
        for entry in sorted(self.entries, key=lambda e: (e.path, e.pair.line if e.pair else 0)):
            batch.append(entry)
            size += entry.size
            if size >= most:
                yield batch
                batch, size = [], 0
        if batch:
            yield batch


def list_corpus(storage: Storage, path: str, *, labelled: bool = True) -> CorpusListing:
    """With ``labelled=False`` a text needs no author, and a problem set will do as a corpus."""
    path = absolute(path)
    shared_archives.cache_clear()  # An archive may have changed since it was last listed.
    notes: list[str] = []
    with ArchiveStorage(storage) as files:
        listing = list_input(files, path)
        notes += [each.reason for each in listing.broken]
        entries = (
            (None if labelled else _from_problems(files, take_inventory(files, path, listing)))
            or _from_manifest(files, listing, labelled)
            or _from_names(listing, path, labelled, notes)
        )
    spellings = defaultdict(set)
    for author in {entry.author for entry in entries if entry.author and labelled}:
        spellings[author.casefold()].add(author)
    notes += sorted(
        f"{' and '.join(sorted(names))} count as different authors"
        for names in spellings.values()
        if len(names) > 1
    )
    entries.sort(key=lambda entry: (entry.author or "", entry.work, entry.path))
    return CorpusListing(path, entries, notes)


def read_entry(storage: Storage, entry: CorpusEntry) -> CorpusText | Rejection:
    """Calls in a row with the same ``storage`` share an open archive."""
    files = storage if isinstance(storage, ArchiveStorage) else shared_archives(storage)
    try:
        document, language = _read(files, entry)
    except InputError as error:
        return rejection(entry.work, entry.path, error)
    except OSError as error:
        return rejection(entry.work, entry.path, limits.unreadable(entry.path, error))
    return CorpusText(entry.author, entry.work, document, language)


def _read(storage: ArchiveStorage, entry: CorpusEntry) -> tuple[Document, str | None]:
    if entry.pair is None:
        return read_document(storage, entry.path, language=entry.language), entry.language
    problem = pairs.load_pair(storage.kept_open(entry.path, pairs.open_for_any_order), entry.pair)
    return problem.known[0] if entry.author else problem.questioned, problem.language


def _size(storage: Storage, path: str) -> int:
    with contextlib.suppress(OSError, ValueError):  # Reading it will say what is wrong.
        return storage.size(path)
    return 0


def _from_problems(storage: ArchiveStorage, inventory: Inventory) -> list[CorpusEntry]:
    references = inventory.references(inventory.index_pairs(storage))
    if all(reference.fault for reference in references):
        return []  # Such as a corpus with an author called "unknown".
    return [entry for reference in references for entry in _texts_of(storage, reference)]


def _texts_of(storage: Storage, reference: Reference) -> Iterator[CorpusEntry]:
    id, language = reference.id, reference.language
    if reference.offset is not None:
        for author, role in ((id, "known"), (None, "unknown")):
            size = reference.size // 2
            yield CorpusEntry(reference.path, author, f"{id}/{role}", size, language, reference)
        return
    owners = [(path, id or None) for path in known_paths(storage, reference)]
    owners += [(reference.questioned, None)] if reference.questioned else []
    for path, author in owners:
        size = reference.size // len(owners) or _size(storage, path)
        yield CorpusEntry(path, author, f"{id}/{as_label(base_name(path))}", size, language)


def _from_manifest(storage: Storage, listing: Listing, labelled: bool) -> list[CorpusEntry]:
    candidates = [file.path for file in listing.files if suffix(file.path) in tables.TABLE_SUFFIXES]
    is_alone = len(candidates) == len(listing.files) == 1
    needed = {"path"} if is_alone and not labelled else {"path", "author"}
    for path in sorted(candidates, key=lambda each: each.count("/"))[:5]:
        text = (tables.read_text if is_alone else tables.read_if_text)(storage, path)
        table = tables.parse_table(text, path, _HEADINGS, lambda found: needed <= set(found))
        if table and table.rows:
            entries = _manifest_entries(storage, path, table.rows, labelled)
            # A table found among the texts may only describe them, by names that are no paths.
            if is_alone or any(entry.size for entry in entries):
                return entries
    if is_alone:
        raise InputError(f"{candidates[0]}: lists no texts; give it the columns author and path")
    return []


def _manifest_entries(
    storage: Storage, manifest: str, rows: Iterable[tables.Row], labelled: bool
) -> list[CorpusEntry]:
    entries: dict[str, CorpusEntry] = {}
    for row in rows:
        place, author = f"{manifest}, line {row.line}", row.label("author") or None
        if not row.get("path") or (labelled and not author):
            raise InputError(f"{place}: has no {'author' if row.get('path') else 'path'}; add it")
        path = resolve(manifest, row.get("path"))
        if path in entries:
            raise InputError(f"{place}: lists {row.get('path')!r} a second time; keep one row")
        title = row.label("work") or row.label("path").replace("\\", "/")
        work = title if not author or title.startswith(f"{author}/") else f"{author}/{title}"
        language = language_code(row.get("language"))
        entries[path] = CorpusEntry(path, author, work, _size(storage, path), language)
    return list(entries.values())


def _from_names(listing: Listing, path: str, labelled: bool, notes: list[str]) -> list[CorpusEntry]:
    is_one_file = listing.files[0].path == path
    texts = listing.files if is_one_file else _documents(listing, notes)
    if not texts:
        raise InputError(f"{path}: holds no documents; {_LAYOUTS}")
    # The folders that all texts share, such as an archive's top one, name no author.
    shared = len(shared_folder(file.path for file in texts))
    named = [(as_label(file.path[shared:]), file) for file in texts]
    if 2 * sum("/" in name for name, _ in named) >= len(named):
        entries = [_in_author_folder(name, file) for name, file in named]
    else:
        entries = _by_file_name(named, labelled, notes)
    if not labelled:
        return entries
    if not any(entry.author for entry in entries):
        raise InputError(f"{path}: does not say who wrote its texts; {_LAYOUTS}")
    _note(notes, "left out for want of an author", [e.work for e in entries if not e.author])
    return [entry for entry in entries if entry.author]


def _documents(listing: Listing, notes: list[str]) -> list[FileInfo]:
    top = len(shared_folder(file.path for file in listing.files))
    texts, others = [], []
    for file in listing.files:
        name = stem(file.path).lower()
        # Below the top folder, "truth" or "contents" may well be a title.
        if name in _NEVER_TEXTS or (name in _METADATA and "/" not in file.path[top:]):
            continue
        if is_document_name(file.path):
            texts.append(file)
        else:
            others.append(as_label(base_name(file.path)))
    _note(notes, "left out, not being documents", others)
    return texts


def _in_author_folder(name: str, file: FileInfo) -> CorpusEntry:
    author, inside, _ = _SPLIT_FOLDER.sub("", name).partition("/")
    return CorpusEntry(file.path, author if inside else None, name, file.size)


def _by_file_name(
    named: list[tuple[str, FileInfo]], labelled: bool, notes: list[str]
) -> list[CorpusEntry]:
    entries, parts = [], defaultdict(list)
    for name, file in named:
        author, _, title = stem(name).partition("_")
        has_author = author and title and "/" not in name
        entries.append(CorpusEntry(file.path, author if has_author else None, name, file.size))
    authors = [entry.author for entry in entries if entry.author]
    # "essay_1, essay_2" and "0412_draft" have the shape of author_title, but name no authors.
    if not labelled and (
        len(authors) < 0.9 * len(entries)
        or len(set(authors)) < 2
        or any(author.isdigit() for author in authors)
    ):
        return [replace(entry, author=None) for entry in entries]
    for index, entry in enumerate(entries):
        if entry.author:
            entries[index] = replace(entry, work=stem(entry.work))
            # A title that is only a number, or ends in a year, is no part of a longer work.
            if found := re.fullmatch(r"([^_]+_.*[^\W\d_])[-_ ]?\d", stem(entry.work)):
                parts[found[1]].append(index)
    for work, indexes in parts.items():
        if len(indexes) > 1:
            names = ", ".join(entries[index].work for index in indexes)
            notes.append(f"{names} count as one work, {work}")
            for index in indexes:
                entries[index] = replace(entries[index], work=work)
    return entries


def _note(notes: list[str], what: str, names: list[str]) -> None:
    if names:
        notes.append(f"{len(names)} file(s) {what}: {limits.one_line(', '.join(names))}")
