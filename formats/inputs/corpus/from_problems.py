"""A problem set as a corpus: each problem's known texts have one author, named by its id."""

from collections.abc import Iterator

from samehand.formats.inputs.corpus.entries import CorpusEntry, size_of
from samehand.formats.inputs.problem_sets import text_tables
from samehand.formats.inputs.problem_sets.inventory import take_inventory
from samehand.formats.inputs.problem_sets.reading import known_paths
from samehand.formats.inputs.problem_sets.references import Reference
from samehand.formats.parsing.rows import RowFile
from samehand.formats.storage.archives import ArchiveStorage
from samehand.formats.storage.listing import Listing, as_label, base_name, without_suffix
from samehand.stylometry.core.errors import InputError


def from_problems(storage: ArchiveStorage, path: str, listing: Listing) -> list[CorpusEntry]:
    """The documents of every problem; none if the input is no problem set."""
    inventory = take_inventory(storage, path, listing)
    references = inventory.references(inventory.index_tables(storage))
    if all(reference.fault for reference in references):
        return []  # Such as a corpus with an author called "unknown".
    entries: list[CorpusEntry] = []
    for reference in references:
        if reference.table:
            entries += _cells(storage, reference, reference.table)
        else:
            entries += _files(storage, reference)
    return entries


def _files(storage: ArchiveStorage, reference: Reference) -> Iterator[CorpusEntry]:
    owners = [(path, reference.id or None) for path in known_paths(storage, reference)]
    if reference.questioned:
        owners.append((reference.questioned, None))
    for path, author in owners:
        size = reference.size // len(owners) or size_of(storage, path)
        work = f"{reference.id}/{as_label(base_name(path))}"
        yield CorpusEntry(path, author, work, size, reference.language, id=without_suffix(work))


def _cells(storage: ArchiveStorage, reference: Reference, table: RowFile) -> Iterator[CorpusEntry]:
    names = _document_names(storage, reference, table)
    for position, name in enumerate(names):
        yield CorpusEntry(
            reference.path,
            None if name == names[-1] else reference.id,
            name,
            reference.size // len(names),
            reference.language,
            id=name,
            table=table,
            places=reference.places,
            problem=(reference, position),
        )


def _document_names(storage: ArchiveStorage, reference: Reference, table: RowFile) -> list[str]:
    pair = [f"{reference.id}/known", f"{reference.id}/unknown"]
    if "pair" in table.columns:
        return pair
    try:
        problem = text_tables.load_problem(storage, table, reference)
    except InputError:
        return pair  # Reading them will say what is wrong.
    return [document.name for document in problem.documents]
