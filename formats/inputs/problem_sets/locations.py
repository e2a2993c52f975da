"""Small stand-ins for problems, which say where the texts are, and the ids they end up with."""

from collections import Counter
from collections.abc import Iterable, Iterator
from typing import NamedTuple

from samehand.formats.parsing.rows import Place, RowFile
from samehand.formats.storage.listing import as_label, base_name, shared_folder


class ProblemLocation(NamedTuple):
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


class ProblemIds:
    """Ids stay plain unless two sets use them; then each gets its set's path in front."""

    def __init__(self, locations: Iterable[ProblemLocation]) -> None:
        self._origins: dict[str, str] = {}
        self._shared: set[str] = set()
        origins = set()
        for location in locations:
            origins.add(location.origin)
            if self._origins.setdefault(location.id, location.origin) != location.origin:
                self._shared.add(location.id)
        self._common = len(shared_folder(origin + "/" for origin in origins))

    def of(self, origin: str, id: str) -> str:
        """The final id of the problem ``id`` of the set ``origin``."""
        if id not in self._shared and self._origins.get(id, origin) == origin:
            return id
        return f"{as_label(origin[self._common :] or base_name(origin))}/{id}"


def with_final_ids(locations: list[ProblemLocation]) -> Iterator[ProblemLocation]:
    """Each id once. Nothing says which of two problems with one id is meant, so neither is."""
    if len({location.origin for location in locations}) > 1:
        names = ProblemIds(locations)
        locations = [each._replace(id=names.of(each.origin, each.id)) for each in locations]
    counts = Counter(location.id for location in locations)
    for location in locations:
        count = counts.pop(location.id, 0)
        if count == 1:
            yield location
        elif count:
            place = f"{location.path}, line {location.line}" if location.line else location.path
            yield location._replace(
                fault=f"{place}: duplicate id, used by {count} problems; give each its own"
            )


class ProblemBatch(NamedTuple):
    """Neighbouring problems, which one worker reads in one go."""

    locations: list[ProblemLocation]
