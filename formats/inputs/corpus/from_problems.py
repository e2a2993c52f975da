"""A problem set as a corpus: each problem's known texts have one author, named by its id."""

from collections.abc import Iterator

from samehand.formats.inputs.corpus.entries import CorpusEntry, size_of
from samehand.formats.inputs.problem_sets import text_tables
from samehand.formats.inputs.problem_sets.inventory import take_inventory
from samehand.formats.inputs.problem_sets.locations import ProblemLocation
from samehand.formats.inputs.problem_sets.reading import known_paths
from samehand.formats.parsing.rows import RowFile
from samehand.formats.storage.archives import ArchiveStorage
from samehand.formats.storage.listing import Listing, as_label, base_name, without_suffix
from samehand.stylometry.core.errors import InputError


def from_problems(storage: ArchiveStorage, path: str, listing: Listing) -> list[CorpusEntry]:
    """The documents of every problem; none if the input is no problem set."""
    inventory = take_inventory(storage, path, listing)
    locations = inventory.locations(inventory.index_tables(storage))
    if all(location.fault for location in locations):
        return []  # Such as a corpus with an author called "unknown".
    entries: list[CorpusEntry] = []
    for location in locations:
        if location.table:
            entries += _cells(storage, location, location.table)
        else:
            entries += _files(storage, location)
    return entries


def _files(storage: ArchiveStorage, location: ProblemLocation) -> Iterator[CorpusEntry]:
    owners = [(path, location.id or None) for path in known_paths(storage, location)]
    if location.questioned:
        owners.append((location.questioned, None))
    for path, author in owners:
        size = location.size // len(owners) or size_of(storage, path)
        work = f"{location.id}/{as_label(base_name(path))}"
        yield CorpusEntry(path, author, work, size, location.language, id=without_suffix(work))


def _cells(
    storage: ArchiveStorage, location: ProblemLocation, table: RowFile
) -> Iterator[CorpusEntry]:
    names = _document_names(storage, location, table)
    for position, name in enumerate(names):
        yield CorpusEntry(
            location.path,
            None if name == names[-1] else location.id,
            name,
            location.size // len(names),
            location.language,
            id=name,
            table=table,
            places=location.places,
            problem=(location, position),
        )


def _document_names(
    storage: ArchiveStorage, location: ProblemLocation, table: RowFile
) -> list[str]:
    pair = [f"{location.id}/known", f"{location.id}/unknown"]
    if "pair" in table.columns:
        return pair
    try:
        problem = text_tables.load_problem(storage, table, location)
    except InputError:
        return pair  # Reading them will report the error.
    return [document.name for document in problem.documents]
