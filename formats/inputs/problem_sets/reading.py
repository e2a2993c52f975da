"""Reads a problem set's problems and labels, in steps that a pipeline can distribute."""

import fnmatch
from collections import defaultdict
from collections.abc import Iterable, Iterator

from samehand.formats.documents import is_document_name, read_document
from samehand.formats.inputs.batching import TARGET_BATCHES, in_batches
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
        yield from load_problems(files, _full_inventory(files, survey).locations(files))


def find_problem(storage: Storage, survey: Survey, id: str) -> Problem | Rejection | None:
    """Loads only the problem ``id``; None if the set has no such problem."""
    with ArchiveStorage(storage) as files:
        locations = _full_inventory(files, survey).locations(files)
        wanted = [location for location in locations if location.id == id]
        return next(load_problems(files, wanted), None)


def list_batches(
    storage: ArchiveStorage, survey: Survey, indexes: Iterable[text_tables.SpanIndex] = ()
) -> Iterator[ProblemBatch]:
    """Groups the problems into batches. ``indexes`` are any prebuilt ones of ``survey.spans``."""
    locations = _full_inventory(storage, survey).locations(storage, indexes)
    max_problems = min(_BATCH_PROBLEMS, len(locations) // TARGET_BATCHES)
    return map(ProblemBatch, in_batches(storage, locations, max_problems, _BATCH_BYTES))


def _full_inventory(storage: ArchiveStorage, survey: Survey) -> Inventory:
    """Takes the inventory of all the files, of which the survey may have seen only a sample."""
    return take_inventory(storage, survey.path, list_input(storage, survey.path))


def load_problems(
    storage: ArchiveStorage, locations: Iterable[ProblemLocation]
) -> Iterator[Problem | Rejection]:
    """Yields each problem, or a `Rejection` if it cannot be read."""
    for location in locations:
        id, path = location.id, location.path
        try:
            if location.fault:
                yield rejection(id, path, location.fault)
            elif location.table:
                yield text_tables.load_problem(storage, location.table, location)
            else:
                yield _load_files(storage, location)
        except InputError as error:
            yield rejection(id, path, error)
        except OSError as error:
            yield rejection(id, path, limits.unreadable_error(path, error))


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
    paths = [*known_paths(storage, location), location.questioned]
    documents, size = [], 0
    for path in paths:
        limits.check_problem(location.path, len(paths), size)
        documents.append(read_document(storage, path))
        size += len(documents[-1].text)
    *known, questioned = documents
    path = printable(location.path)
    return Problem(location.id, tuple(known), questioned, location.language, path)


def read_labels(storage: Storage, survey: Survey) -> dict[str, bool]:
    """Reads the set's labels by id, if any. Labels without a problem are kept, to be reported."""
    if not survey.has_truth:
        return {}
    with ArchiveStorage(storage) as files:
        if survey.truth:
            return load_truth(files, survey.truth)[0]
        inventory = _full_inventory(files, survey)
        sources = inventory.truth_sources()
        tables = {source: _labels_in(files, inventory, source) for source in set(sources.values())}
        if len(inventory.folders) == 1:
            return next(iter(tables.values()), {})
        return _labels_by_final_id(inventory, inventory.raw_locations(files), tables)


def _labels_in(storage: Storage, inventory: Inventory, source: str) -> dict[str, bool]:
    if source in inventory.manifests:
        return inventory.manifests[source].labels
    if source in inventory.tables:
        return text_tables.read_labels(storage, inventory.tables[source])
    return load_truth(storage, source)[0]


def _labels_by_final_id(
    inventory: Inventory, locations: list[ProblemLocation], tables: dict[str, dict[str, bool]]
) -> dict[str, bool]:
    """Merges the truth files' labels. One file may cover several sets, by plain or final ids."""
    names, sources = ProblemIds(locations), inventory.truth_sources()
    claims: dict[tuple[str, str], set[str]] = defaultdict(set)
    for location in locations:
        if source := sources.get(location.origin):
            claims[source, location.id].add(location.origin)
    labels = {}
    for source, table in sorted(tables.items()):
        served = {origin for origin in sources if sources[origin] == source}
        nearest = {origin for origin in served if inventory.folders[origin] == parent(source)}
        for id, label in table.items():
            owners = claims.get((source, id), served)
            owners = owners if len(owners) == 1 else owners & nearest
            labels[names.final_id(min(owners), id) if len(owners) == 1 else id] = label
    return labels
