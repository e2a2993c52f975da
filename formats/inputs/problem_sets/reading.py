"""Reads a problem set's problems and labels, in steps that a pipeline can distribute."""

import fnmatch
from collections import defaultdict
from collections.abc import Iterable, Iterator

from samehand.formats.documents import is_document_name, read_document
from samehand.formats.inputs.batching import BATCHES_WANTED, in_batches
from samehand.formats.inputs.problem_sets import text_tables
from samehand.formats.inputs.problem_sets.inventory import Inventory, Survey, take_inventory
from samehand.formats.inputs.problem_sets.locations import ProblemBatch, ProblemIds, ProblemLocation
from samehand.formats.inputs.truth import load_truth
from samehand.formats.storage import limits
from samehand.formats.storage.archives import ArchiveStorage
from samehand.formats.storage.files import Storage
from samehand.formats.storage.listing import (
    base_name,
    is_junk,
    list_input,
    own_outputs,
    parent,
    printable,
    rejection,
)
from samehand.stylometry.core.errors import InputError
from samehand.stylometry.core.records import Problem, Rejection

_BATCH_PROBLEMS = 64
_BATCH_BYTES = 4 * limits.MEGABYTE


def read_problems(storage: Storage, survey: Survey) -> Iterator[Problem | Rejection]:
    """Yields a `Problem` or a `Rejection` for each id of the set."""
    with ArchiveStorage(storage) as files:
        yield from load_problems(files, list_locations(files, survey))


def find_problem(storage: Storage, survey: Survey, id: str) -> Problem | Rejection | None:
    """Loads only the problem ``id``; None if the set has no such problem."""
    with ArchiveStorage(storage) as files:
        wanted = [location for location in list_locations(files, survey) if location.id == id]
        return next(load_problems(files, wanted), None)


def full_inventory(storage: ArchiveStorage, survey: Survey) -> Inventory:
    """The inventory of all the files, of which a survey may have seen only a sample."""
    return take_inventory(storage, survey.path, list_input(storage, survey.path))


def list_locations(storage: ArchiveStorage, survey: Survey) -> list[ProblemLocation]:
    """Where each problem is, with no text read."""
    inventory = full_inventory(storage, survey)
    return inventory.locations(inventory.index_tables(storage))


def list_batches(
    storage: ArchiveStorage, survey: Survey, indexes: Iterable[text_tables.SpanIndex] = ()
) -> Iterator[ProblemBatch]:
    """Groups the problems into batches.

    ``indexes`` are any prebuilt indexes of ``survey.spans``.
    """
    inventory = full_inventory(storage, survey)
    locations = inventory.locations(inventory.index_tables(storage, indexes))
    most = min(_BATCH_PROBLEMS, len(locations) // BATCHES_WANTED)
    return map(ProblemBatch, in_batches(storage, locations, most, _BATCH_BYTES))


def load_problems(
    storage: ArchiveStorage, locations: Iterable[ProblemLocation]
) -> Iterator[Problem | Rejection]:
    """Reads each problem, or says why it cannot be read."""
    return (_load(storage, location) for location in locations)


def _load(storage: ArchiveStorage, location: ProblemLocation) -> Problem | Rejection:
    id, path = location.id, location.path
    if location.fault:
        return rejection(id, path, location.fault)
    try:
        if location.table is None:
            return _load_files(storage, location)
        return text_tables.load_problem(storage, location.table, location)
    except InputError as error:
        return rejection(id, path, error)
    except OSError as error:
        return rejection(id, path, limits.unreadable(path, error))


def known_paths(storage: Storage, location: ProblemLocation) -> list[str]:
    """Returns the known files, expanding any folders and ``*`` patterns of a manifest."""
    if not location.line:
        return list(location.known)
    return [path for each in location.known for path in _expand(storage, each, location)]


def _expand(storage: Storage, path: str, location: ProblemLocation) -> list[str]:
    if storage.is_file(path):
        return [path]
    is_pattern = "*" in base_name(path)
    folder = parent(path) if is_pattern else path.rstrip("/")
    pattern = f"{folder}/{base_name(path) if is_pattern else '*'}".replace("[", "[[]")
    files = list(storage.list_files(folder))
    results = own_outputs(storage, (file.path for file in files))
    found = [
        file.path
        for file in files
        if file.path not in results
        and fnmatch.fnmatchcase(file.path, pattern)
        and not (is_pattern and parent(file.path) != folder)
        and is_document_name(file.path)
        and not is_junk(file.path, folder)
        and file.path != location.questioned
    ]
    return sorted(found) or [path]


def _load_files(storage: Storage, location: ProblemLocation) -> Problem:
    language = location.language
    paths = [*known_paths(storage, location), location.questioned]
    documents, size = [], 0
    for path in paths:
        limits.check_problem(location.path, len(paths), size)
        documents.append(read_document(storage, path))
        size += len(documents[-1].text)
    *known, questioned = documents
    return Problem(location.id, tuple(known), questioned, language, printable(location.path))


def read_labels(storage: Storage, survey: Survey) -> dict[str, bool]:
    """Reads the set's labels by id; empty if it has none.

    Unmatched labels are kept, to be reported.
    """
    if not survey.has_truth:
        return {}
    with ArchiveStorage(storage) as files:
        if survey.truth:
            return load_truth(files, survey.truth)[0]
        inventory = full_inventory(files, survey)
        sources = inventory.truth_sources()
        tables = {source: _labels_in(files, inventory, source) for source in set(sources.values())}
        if len(inventory.homes) == 1:
            return next(iter(tables.values()), {})
        return _renamed(inventory, inventory.unnamed(inventory.index_tables(files)), tables)


def _labels_in(storage: Storage, inventory: Inventory, source: str) -> dict[str, bool]:
    if source in inventory.manifests:
        return inventory.manifests[source].labels
    if source in inventory.tables:
        return text_tables.read_labels(storage, inventory.tables[source])
    return load_truth(storage, source)[0]


def _renamed(
    inventory: Inventory, locations: list[ProblemLocation], tables: dict[str, dict[str, bool]]
) -> dict[str, bool]:
    """Maps labels to final ids.

    One truth file may cover several sets, with plain or prefixed ids.
    """
    names, sources = ProblemIds(locations), inventory.truth_sources()
    claims: dict[tuple[str, str], set[str]] = defaultdict(set)
    for location in locations:
        if source := sources.get(location.origin):
            claims[source, location.id].add(location.origin)
    labels = {}
    for source, table in sorted(tables.items()):
        served = {origin for origin in sources if sources[origin] == source}
        nearest = {origin for origin in served if inventory.homes[origin] == parent(source)}
        for id, label in table.items():
            owners = claims.get((source, id), served)
            owners = owners if len(owners) == 1 else owners & nearest
            labels[names.of(min(owners), id) if len(owners) == 1 else id] = label
    return labels
