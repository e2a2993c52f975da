"""From a survey to its problems, in steps that a pipeline can spread over workers."""

import fnmatch
from collections.abc import Iterable, Iterator

from samehand.formats.documents import is_document_name, read_document
from samehand.formats.inputs.batching import BATCHES_WANTED, in_batches
from samehand.formats.inputs.problem_sets import text_tables
from samehand.formats.inputs.problem_sets.inventory import Inventory, take_inventory
from samehand.formats.inputs.problem_sets.references import Batch, Reference
from samehand.formats.inputs.problem_sets.surveying import Survey
from samehand.formats.storage import limits
from samehand.formats.storage.archives import ArchiveStorage
from samehand.formats.storage.files import Storage
from samehand.formats.storage.listing import (
    base_name,
    is_litter,
    list_input,
    parent,
    printable,
    rejection,
)
from samehand.formats.storage.own_outputs import own_outputs
from samehand.stylometry.core.errors import InputError
from samehand.stylometry.core.records import Problem, Rejection

_BATCH_PROBLEMS = 64
_BATCH_BYTES = 4 * limits.MEGABYTE


def read_problems(storage: Storage, survey: Survey) -> Iterator[Problem | Rejection]:
    """Every id of the set exactly once, as a problem or as the reason why it is none."""
    with ArchiveStorage(storage) as files:
        yield from load_problems(files, list_references(files, survey))


def find_problem(storage: Storage, survey: Survey, id: str) -> Problem | Rejection | None:
    """Loads only the problem ``id``; None if the set has no such problem."""
    with ArchiveStorage(storage) as files:
        wanted = [reference for reference in list_references(files, survey) if reference.id == id]
        return next(load_problems(files, wanted), None)


def full_inventory(storage: ArchiveStorage, survey: Survey) -> Inventory:
    """The inventory of all the files, of which a survey may have seen only a sample."""
    return take_inventory(storage, survey.path, list_input(storage, survey.path))


def list_references(storage: ArchiveStorage, survey: Survey) -> list[Reference]:
    """Where each problem is, with no text read."""
    inventory = full_inventory(storage, survey)
    return inventory.references(inventory.index_tables(storage))


def list_batches(
    storage: ArchiveStorage, survey: Survey, indexes: Iterable[text_tables.SpanIndex] = ()
) -> Iterator[Batch]:
    """``indexes`` are those of ``survey.spans``, if they have been made elsewhere."""
    inventory = full_inventory(storage, survey)
    references = inventory.references(inventory.index_tables(storage, indexes))
    most = min(_BATCH_PROBLEMS, len(references) // BATCHES_WANTED)
    return map(Batch, in_batches(storage, references, most, _BATCH_BYTES))


def load_problems(
    storage: ArchiveStorage, references: Iterable[Reference]
) -> Iterator[Problem | Rejection]:
    """Reads each problem, or says why it cannot be read."""
    return (_load(storage, reference) for reference in references)


def _load(storage: ArchiveStorage, reference: Reference) -> Problem | Rejection:
    id, path = reference.id, reference.path
    if reference.fault:
        return rejection(id, path, reference.fault)
    try:
        if reference.table is None:
            return _load_files(storage, reference)
        return text_tables.load_problem(storage, reference.table, reference)
    except InputError as error:
        return rejection(id, path, error)
    except OSError as error:
        return rejection(id, path, limits.unreadable(path, error))


def known_paths(storage: Storage, reference: Reference) -> list[str]:
    """A manifest may give a folder or a ``*`` pattern in place of the known files."""
    if not reference.line:
        return list(reference.known)
    return [path for each in reference.known for path in _expand(storage, each, reference)]


def _expand(storage: Storage, path: str, reference: Reference) -> list[str]:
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
        and not is_litter(file.path, folder)
        and file.path != reference.questioned
    ]
    return sorted(found) or [path]


def _load_files(storage: Storage, reference: Reference) -> Problem:
    language = reference.language
    paths = [*known_paths(storage, reference), reference.questioned]
    documents, size = [], 0
    for path in paths:
        limits.check_problem(reference.path, len(paths), size)
        documents.append(read_document(storage, path, language=language))
        size += len(documents[-1].text)
    *known, questioned = documents
    return Problem(reference.id, tuple(known), questioned, language, printable(reference.path))
