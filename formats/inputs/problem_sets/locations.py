"""Where each problem's texts are, and PAN's layout of a folder for each problem."""

import re
from collections import Counter, defaultdict
from collections.abc import Iterable, Iterator
from typing import NamedTuple

from samehand.formats.parsing.rows import Place, RowFile
from samehand.formats.storage.files import FileInfo
from samehand.formats.storage.listing import Listing, as_label, base_name, parent, shared_folder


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

    def final_id(self, origin: str, id: str) -> str:
        """Returns the unique id for the problem ``id`` of the set ``origin``."""
        if id not in self._shared and self._origins.get(id, origin) == origin:
            return id
        return f"{as_label(origin[self._common :] or base_name(origin))}/{id}"


def with_final_ids(locations: list[ProblemLocation]) -> Iterator[ProblemLocation]:
    """Yields each id once. Problems that share an id within a set are rejected."""
    if len({location.origin for location in locations}) > 1:
        names = ProblemIds(locations)
        locations = [each._replace(id=names.final_id(each.origin, each.id)) for each in locations]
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


# --- PAN's layout: a folder a problem, with ``known*`` files and one ``unknown`` file

_ROLE = re.compile(r"(known)(?![a-z])|(?:unknown|questioned)(?![a-z])", re.IGNORECASE)
_ROLE_FOLDERS = {"known": "known", "unknown": "questioned", "questioned": "questioned"}


def role_of(name: str) -> str | None:
    """Returns ``known``, ``questioned`` or None, by how a name begins."""
    found = _ROLE.match(name)
    return found and ("known" if found[1] else "questioned")


def find_problem_folders(listing: Listing) -> tuple[list[ProblemLocation], list[FileInfo]]:
    """Returns the problem folders, and the files that belong to none of them."""
    known: dict[str, list[FileInfo]] = defaultdict(list)
    questioned: dict[str, list[FileInfo]] = defaultdict(list)
    others = []
    for file in listing.files:
        folder, _, name = file.path.rpartition("/")
        role = _ROLE_FOLDERS.get(base_name(folder).lower()) if folder != listing.root else None
        if role:
            folder = parent(folder)
        else:
            role = role_of(name)
        if role:
            (known if role == "known" else questioned)[folder].append(file)
        else:
            others.append(file)
    folders = known.keys() | questioned.keys()
    # A "known issues.txt" beside the problem folders does not make their parent a problem.
    strays = with_ancestors(map(parent, folders)) - (known.keys() & questioned.keys())
    problems = folders - strays
    problems |= _misnamed_folders(problems, others) - strays
    return [_location(each, known[each], questioned[each]) for each in sorted(problems)], others


def with_ancestors(folders: Iterable[str]) -> set[str]:
    """Returns the folders and every folder above them."""
    found: set[str] = set()
    for folder in folders:
        while folder not in found:
            found.add(folder)
            folder = parent(folder)
    return found


def _misnamed_folders(problems: set[str], others: list[FileInfo]) -> set[str]:
    """Finds folders that are numbered like their sibling problems, but whose files are misnamed."""
    candidates = {parent(file.path) for file in others} - problems
    candidates -= {parent(folder) for folder in problems}
    if not candidates:
        return set()
    patterns = {_name_pattern(folder) for folder in problems}
    return {folder for folder in candidates if _name_pattern(folder) in patterns}


def _name_pattern(folder: str) -> tuple[str, str]:
    return parent(folder), re.sub(r"\d+", "0", base_name(folder))


def _location(folder: str, known: list[FileInfo], questioned: list[FileInfo]) -> ProblemLocation:
    fault = ""
    if not questioned:
        fault = f"{folder}: has no questioned document; name it unknown.txt"
    elif len(questioned) > 1:
        names = " and ".join(base_name(file.path) for file in questioned[:2])
        fault = f"{folder}: has more than one questioned document ({names}); keep one"
    elif not known:
        fault = f"{folder}: has no known document; name them known01.txt, known02.txt and so on"
    return ProblemLocation(
        as_label(base_name(folder)),
        parent(folder),
        folder,
        tuple([file.path for file in known]),
        questioned[0].path if questioned else "",
        size=sum([file.size for file in known + questioned]),
        fault=fault,
    )
