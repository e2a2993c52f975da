"""Finds an input's problem sets, and their size and labels, before a job starts."""

import os
import re
from collections.abc import Iterable, Iterator
from dataclasses import dataclass, field

from samehand.formats.documents import is_document_name
from samehand.formats.inputs.batching import size_or_zero
from samehand.formats.inputs.problem_sets import manifest, text_tables
from samehand.formats.inputs.problem_sets.locations import (
    ProblemLocation,
    find_problem_folders,
    role_of,
    with_ancestors,
    with_final_ids,
)
from samehand.formats.inputs.problem_sets.manifest import Manifest
from samehand.formats.inputs.problem_sets.text_tables import SpanIndex
from samehand.formats.inputs.truth import read_truth
from samehand.formats.parsing import keyed, rows
from samehand.formats.parsing.decoding import NotTextError
from samehand.formats.parsing.language_codes import language_code
from samehand.formats.parsing.rows import RowFile, Span
from samehand.formats.parsing.rows.json_lines import NotLinesError
from samehand.formats.parsing.structured import load_json
from samehand.formats.parsing.tables import LANGUAGE_HEADINGS, TABLE_SUFFIXES
from samehand.formats.storage import limits
from samehand.formats.storage.archives import ArchiveStorage
from samehand.formats.storage.files import FileInfo, Storage, join, scan_folder
from samehand.formats.storage.listing import (
    Listing,
    absolute,
    base_name,
    is_junk,
    list_input,
    parent,
    stem,
    suffix,
)
from samehand.stylometry.core.errors import InputError

_TRUTH_SUFFIXES = (".txt", ".jsonl", ".json", ".csv", ".tsv", ".xlsx", ".ods")
"""In order of preference, if a folder has several truth files."""

_TRUTH_STEM = re.compile(r"(?:(.*)[-_. ])?truth", re.IGNORECASE)


@dataclass(slots=True)
class Inventory:
    """The problem sets in one input. Each is identified by its origin: a folder or a file."""

    root: str
    listed: list[ProblemLocation] = field(default_factory=list)
    """The problems that are known without reading a table of texts."""
    tables: dict[str, RowFile] = field(default_factory=dict)
    manifests: dict[str, Manifest] = field(default_factory=dict)
    folders: dict[str, str] = field(default_factory=dict)
    """Each set's folder, by its origin."""
    truth_files: dict[str, str] = field(default_factory=dict)
    languages: dict[str, str] = field(default_factory=dict)

    def truth_sources(self) -> dict[str, str]:
        """Maps each set's origin to the file with its labels. A table's own column comes first."""
        labelled = [path for path, each in self.manifests.items() if each.labels]
        labelled += [
            path
            for path, table in self.tables.items()
            # PAN's truth file wins over a field of a pairs file.
            if "truth" in table.columns
            and not ("pair" in table.columns and path in self.truth_files)
        ]
        return self.truth_files | {path: path for path in labelled}

    def raw_locations(
        self, storage: ArchiveStorage, prebuilt: Iterable[SpanIndex] = ()
    ) -> list[ProblemLocation]:
        """Lists every problem under its own set's id, indexing any table not in ``prebuilt``."""
        indexes = list(prebuilt)
        missing = self.tables.keys() - {each.span.file.path for each in indexes}
        indexes += [text_tables.index_span(storage, Span(self.tables[path])) for path in missing]
        return [*self.listed, *text_tables.locations(indexes)]

    def locations(
        self, storage: ArchiveStorage, prebuilt: Iterable[SpanIndex] = ()
    ) -> list[ProblemLocation]:
        """Lists every problem once, with its final id and its set's language."""
        found = []
        for location in with_final_ids(self.raw_locations(storage, prebuilt)):
            language = location.language or self.languages.get(location.origin)
            found.append(location._replace(language=language) if language else location)
        return found


def take_inventory(storage: ArchiveStorage, path: str, listing: Listing) -> Inventory:
    """Sorts the files of ``listing``, which lists ``path``, into sets, truth files and metadata."""
    inventory = Inventory(listing.root)
    is_one_file = listing.files[0].path == path
    others = listing.files
    if not is_one_file:
        inventory.listed, others = find_problem_folders(listing)
        inventory.folders = {each.origin: each.origin for each in inventory.listed}
    taken = with_ancestors(inventory.folders) | {each.path for each in inventory.listed}
    for file in others:
        if parent(file.path) not in taken:  # Problem folders win.
            _add_file(storage, inventory, file, is_named=is_one_file)
    if storage.is_file(path):
        others = [*others, *_files_beside(storage, path)]
    _add_metadata(storage, inventory, [file.path for file in others])
    if inventory.folders:
        inventory.listed += [
            ProblemLocation(each.id, listing.root, each.path, fault=each.reason)
            for each in listing.broken
        ]
    return inventory


def _is_truth_name(path: str) -> bool:
    """Whether a file is named as truth files are, such as ``small-truth.jsonl``."""
    return suffix(path) in _TRUTH_SUFFIXES and _TRUTH_STEM.fullmatch(stem(path)) is not None


def _add_file(
    storage: ArchiveStorage, inventory: Inventory, file: FileInfo, is_named: bool
) -> None:
    """Classifies a file. One that the user named is tried in every format, others by extension."""
    path, kind = file.path, suffix(file.path)
    if _is_truth_name(path) and not is_named:
        return
    if not is_named and kind not in rows.SUFFIXES:
        return
    try:
        table = text_tables.describe_table(storage, path)
    except NotLinesError as error:
        if is_named or "pair" in error.columns:
            raise
        return
    except NotTextError:
        # A document that the user named may be a corpus, and a file that was found may be anything.
        if is_named and not is_document_name(path):
            raise
        return
    if table:
        inventory.tables[path] = table
        inventory.folders[path] = parent(path)
    elif (is_named or kind in TABLE_SUFFIXES) and (found := manifest.read_manifest(storage, path)):
        inventory.manifests[path] = found
        inventory.listed += found.locations
        inventory.folders[path] = parent(path)


def _files_beside(storage: ArchiveStorage, path: str) -> list[FileInfo]:
    """Probes for truth and metadata files by name, since the folder may be too large to list."""
    stems = ["truth", f"{stem(path)}-truth", f"{stem(path)}_truth"]
    names = ["contents.json", *(each + ending for each in stems for ending in _TRUTH_SUFFIXES)]
    spellings = dict.fromkeys(s for name in names for s in (name, name.capitalize(), name.upper()))
    paths = [join(parent(path), name) for name in spellings]
    return [FileInfo(each, 0) for each in paths if each != path and storage.is_file(each)]


def _add_metadata(storage: ArchiveStorage, inventory: Inventory, paths: list[str]) -> None:
    """Assigns each set the nearest truth file, and the language of the nearest contents.json."""
    truths: dict[str, list[str]] = {}
    for path in sorted(filter(_is_truth_name, paths), key=_truth_rank):
        truths.setdefault(parent(path), []).append(path)
    contents = {parent(path): path for path in paths if base_name(path).lower() == "contents.json"}
    file_sets = {(home, stem(o).lower()) for o, home in inventory.folders.items() if o != home}
    for origin, home in inventory.folders.items():
        nearest_first = sorted(with_ancestors([home]), key=len, reverse=True)
        if inventory.root not in nearest_first:  # The input is itself one problem's folder.
            nearest_first.insert(0, inventory.root)
        near = [path for folder in nearest_first for path in truths.get(folder, ())]
        own = [path for path in near if _truth_owner(path) == (home, stem(origin).lower())]
        common = [path for path in near if _truth_owner(path) not in file_sets]
        if own or common:
            inventory.truth_files[origin] = (own or common)[0]
        if path := next((contents[folder] for folder in nearest_first if folder in contents), ""):
            metadata = load_json(limits.read_limited(storage, path, limits.JSON_BYTES), path)
            fields = metadata if isinstance(metadata, dict) else {}
            if language := language_code(keyed.first_field(fields, LANGUAGE_HEADINGS)):
                inventory.languages[origin] = language


def _truth_owner(path: str) -> tuple[str, str]:
    """Returns the set that a truth file is named for: ``a/small`` for ``a/small-truth.jsonl``."""
    return parent(path), stem(path).lower()[: -len("-truth")]


def _truth_rank(path: str) -> tuple[bool, int, str]:
    return stem(path).lower() != "truth", _TRUTH_SUFFIXES.index(suffix(path)), path


# --- The survey before a job starts

_SAMPLED_FOLDERS = 200
_AT_EACH_END = 10
_MIN_SHARE_OF_PROBLEMS = 0.9
"""If this share of the sampled folders are problems, the others are assumed to be too."""
_MANIFEST_SAMPLE = 10


class NoProblemsError(InputError):
    """The input can be read, but is no problem set. It may be a corpus."""


@dataclass(frozen=True, slots=True)
class Survey:
    """What is known of a problem set before its texts are read."""

    path: str
    approximate_bytes: int
    has_truth: bool
    truth: str | None = None
    """The truth file that the user named, which overrides any that was found."""
    spans: tuple[Span, ...] = ()
    """The byte ranges of its tables of texts."""


def survey(storage: Storage, path: str, *, truth: str | None = None) -> Survey:
    """Inspects a set's names, metadata and truth, but no text. Raises `InputError` if unusable."""
    path = absolute(path)
    sampler = _Sampler(path)
    with ArchiveStorage(storage) as files:
        listing = list_input(files, path, sampler.walk(path) if os.path.isdir(path) else None)
        inventory = take_inventory(files, path, listing)
        if not inventory.listed and not inventory.tables:
            if listing.broken:
                raise InputError(listing.broken[0].reason)
            raise NoProblemsError(
                f"{path}: holds no problems; give folders of known*.txt and unknown.txt (or a zip "
                "of them), a pairs.jsonl, or a table with the columns id, known and questioned"
            )
        truth = absolute(truth) if truth else None
        sources = {truth} if truth else set(inventory.truth_sources().values())
        # A fault in a truth file should stop the job now, not at its end.
        for each in sorted(sources):
            if truth or each not in inventory.folders:
                read_truth(files, each)
            elif each in inventory.tables and files.size(each) <= rows.SPAN_BYTES:
                text_tables.read_labels(files, inventory.tables[each])
        size = _estimated_bytes(files, inventory) + sampler.bytes_skipped
        spans: list[Span] = []
        for table in inventory.tables.values():
            spans += rows.spans(table, files.size(table.path))
        return Survey(path, size, bool(sources), truth, tuple(spans))


class _Sampler:
    """Walks a local folder, but opens only a sample of a long run of problem folders."""

    def __init__(self, root: str) -> None:
        self._root = root
        self._seen: set[str] = set()
        self.bytes_skipped = 0

    def walk(self, folder: str) -> Iterator[FileInfo]:
        real = os.path.realpath(folder)
        if real in self._seen:
            return
        self._seen.add(real)
        folders, files = scan_folder(folder)
        yield from files
        folders = sorted(each for each in folders if not is_junk(each + "/", self._root))
        if len(folders) > 2 * _SAMPLED_FOLDERS:
            # Exceptions, such as a nested set, tend to sort first or last.
            chosen = {
                *folders[:: len(folders) // _SAMPLED_FOLDERS],
                *folders[:_AT_EACH_END],
                *folders[-_AT_EACH_END:],
            }
            folders = [each for each in folders if each not in chosen]
            sizes = []
            for each in sorted(chosen):
                found = list(self.walk(each))
                yield from found
                if any(role_of(file.path[len(each) + 1 :]) for file in found):
                    sizes.append(sum(file.size for file in found))
            if len(sizes) >= _MIN_SHARE_OF_PROBLEMS * len(chosen):
                self.bytes_skipped += sum(sizes) * len(folders) // len(sizes)
                return
        for each in folders:
            yield from self.walk(each)


def _estimated_bytes(storage: Storage, inventory: Inventory) -> int:
    total = sum(map(storage.size, inventory.tables))
    total += sum(location.size for location in inventory.listed)
    for listed in inventory.manifests.values():
        sample = listed.locations[:: max(1, len(listed.locations) // _MANIFEST_SAMPLE)]
        sizes = [size_or_zero(storage, each.questioned) * (1 + len(each.known)) for each in sample]
        total += sum(sizes) * len(listed.locations) // max(1, len(sample))
    return total
