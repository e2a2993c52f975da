"""Small stand-ins for problems, which say where the texts are, and the ids they end up with."""

from collections import Counter
from collections.abc import Iterable, Iterator
from typing import NamedTuple

from samehand.formats.storage.listing import as_label, base_name, shared_folder

_BATCH_PROBLEMS = 64
_BATCH_BYTES = 4 << 20
_BATCHES_WANTED = 64


class Reference(NamedTuple):
    """A problem as its files, as one line of a pairs file, or as the fault that rejects it."""

    id: str
    origin: str
    """The set it belongs to: the folder of problems, the pairs file or the manifest."""
    path: str
    known: tuple[str, ...] = ()
    questioned: str = ""
    language: str | None = None
    size: int = 0
    line: int = 0
    offset: int | None = None
    """Of its line, in a pairs file."""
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


def in_batches(references: list[Reference], streamed: frozenset[str]) -> Iterator[Batch]:
    """``streamed`` names the pairs files that can only be read from their start."""
    most = max(1, min(_BATCH_PROBLEMS, len(references) // _BATCHES_WANTED))
    batch: list[Reference] = []
    size = 0
    for reference in references:
        if reference.path in streamed:  # Every batch costs a pass, so there are few.
            full = len(batch) * 8 >= len(references)
        else:
            full = len(batch) >= most or size >= _BATCH_BYTES
        if full:
            yield Batch(batch)
            batch, size = [], 0
        batch.append(reference)
        size += reference.size
    if batch:
        yield Batch(batch)
