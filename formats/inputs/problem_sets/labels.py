"""A problem set's truth, under the same ids as its problems."""

from collections import defaultdict

from samehand.formats.inputs.problem_sets import text_tables
from samehand.formats.inputs.problem_sets.inventory import Inventory
from samehand.formats.inputs.problem_sets.reading import full_inventory
from samehand.formats.inputs.problem_sets.references import Names, Reference
from samehand.formats.inputs.problem_sets.surveying import Survey
from samehand.formats.inputs.truth import load_truth
from samehand.formats.storage.archives import ArchiveStorage
from samehand.formats.storage.files import Storage
from samehand.formats.storage.listing import parent


def read_labels(storage: Storage, survey: Survey) -> dict[str, bool]:
    """Empty if there is no truth. Labels that match no problem are kept, to be reported."""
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
    inventory: Inventory, references: list[Reference], tables: dict[str, dict[str, bool]]
) -> dict[str, bool]:
    """One truth file may serve several sets, and may give their ids plain or qualified."""
    names, sources = Names(references), inventory.truth_sources()
    claims: dict[tuple[str, str], set[str]] = defaultdict(set)
    for reference in references:
        if source := sources.get(reference.origin):
            claims[source, reference.id].add(reference.origin)
    labels = {}
    for source, table in sorted(tables.items()):
        served = {origin for origin in sources if sources[origin] == source}
        nearest = {origin for origin in served if inventory.homes[origin] == parent(source)}
        for id, label in table.items():
            owners = claims.get((source, id), served)
            owners = owners if len(owners) == 1 else owners & nearest
            labels[names.of(min(owners), id) if len(owners) == 1 else id] = label
    return labels
