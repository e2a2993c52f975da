"""Small stand-ins for problems, which say where the texts are, and the ids they end up with."""

from collections import Counter
from collections.abc import Iterable, Iterator
from typing import NamedTuple

from samehand.formats.parsing.rows import Place, RowFile
from samehand.formats.storage.listing import as_label, base_name, shared_folder


class Reference(NamedTuple):
    """A problem as its files, as rows of a table, or as the fault that rejects it."""

    id: str
    origin: str
    """The set it belongs to: the folder of problems, the table or the manifest."""
    path: str
    known: tuple[str, ...] = ()
    questioned: str = ""
    language: str | None = None
    size: int = 0
    line: int = 0
    table: RowFile | None = None
    """The table that holds its texts, in the rows at ``places``."""
    places: tuple[Place, ...] = ()
    fault: str = ""


class Names:
    """Ids stay plain unless two sets use them; then each gets its set's path in front."""

    def __init__(self, references: Iterable[Reference]) -> None:
        self._origins: dict[str, str] = {}
        self._shared: set[str] = set()
        origins = set()
        for reference in references:
            origins.add(reference.origin)
            if self._origins.setdefault(reference.id, reference.origin) != reference.origin:
                self._shared.add(reference.id)
        self._common = len(shared_folder(origin + "/" for origin in origins))

    def of(self, origin: str, id: str) -> str:
        """The final id of the problem ``id`` of the set ``origin``."""
        if id not in self._shared and self._origins.get(id, origin) == origin:
            return id
        return f"{as_label(origin[self._common :] or base_name(origin))}/{id}"


def with_final_ids(references: list[Reference]) -> Iterator[Reference]:
    """Each id once. Nothing says which of two problems with one id is meant, so neither is."""
    if len({reference.origin for reference in references}) > 1:
        names = Names(references)
        references = [each._replace(id=names.of(each.origin, each.id)) for each in references]
    counts = Counter(reference.id for reference in references)
    for reference in references:
        count = counts.pop(reference.id, 0)
        if count == 1:
            yield reference
        elif count:
            place = f"{reference.path}, line {reference.line}" if reference.line else reference.path
            yield reference._replace(
                fault=f"{place}: duplicate id, used by {count} problems; give each its own"
            )


class Batch(NamedTuple):
    """Neighbouring problems, which one worker reads in one go."""

    references: list[Reference]
