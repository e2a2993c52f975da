"""Where each problem's texts are, and the unique ids that problems get."""

from collections import Counter
from collections.abc import Iterable, Iterator
from typing import NamedTuple

from samehand.formats.parsing.rows import Place, RowFile
from samehand.formats.storage.listing import as_label, base_name, shared_folder


class ProblemLocation(NamedTuple):
    """A problem before it is read: its files, its rows in a table, or the error that rejects it."""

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
    """Makes ids unique across sets: an id that two sets use is prefixed with its set's path."""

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
    """Yields each id once. Problems that share an id within a set are rejected."""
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
    """Consecutive problems that one worker reads together."""

    locations: list[ProblemLocation]
