"""Tracked changes: the writer's own are accepted, and anybody else's are rejected."""

import re
from collections import Counter
from collections.abc import Collection
from typing import NamedTuple

from samehand.formats.documents import causes
from samehand.formats.documents.causes import Cause
from samehand.formats.storage.limits import one_line
from samehand.stylometry.core.cautions import Caution

_INSERTED = Cause("other people's changes", "a tracked insertion by someone else")
_SHARE_TYPED_WITH_TRACKING = 0.9


class TrackedChange(NamedTuple):
    """Who inserted and who deleted a piece of text; None for nobody."""

    inserted_by: str | None = None
    deleted_by: str | None = None


UNCHANGED = TrackedChange()


class Revisions:
    """Decides on each change in one pass over a document, and counts who inserted how much.

    The changes of the people in ``rejected`` are undone, and all others are accepted.
    """

    def __init__(self, rejected: Collection[str] = ()) -> None:
        self._rejected = rejected
        self._inserted: Counter[str] = Counter()
        self._deleted: Counter[str] = Counter()

    def __bool__(self) -> bool:
        return bool(self._inserted or self._deleted)

    def why_left_out(self, change: TrackedChange, text: str = "") -> Cause | None:
        """Why ``text``, or a paragraph's end, is no part of the version that is read."""
        inserted_by, deleted_by = change
        if deleted_by is not None:
            self._deleted[deleted_by] += len(text) if inserted_by is None else 0
        elif inserted_by is not None:
            self._inserted[inserted_by] += len(text)
        if inserted_by in self._rejected:
            return _INSERTED
        return None if deleted_by is None or deleted_by in self._rejected else causes.DELETED

    def other_people(self, author: str, characters: int) -> list[str]:
        """The revisers who are not the writer of a text with so many ``characters``.

        The writer is whoever typed nearly all of it with tracking on. Otherwise it is the
        ``author`` that the file names, who is taken to have typed what is not tracked.
        """
        writer = author
        for name, inserted in self._inserted.most_common(1):
            untracked = characters - self._inserted.total() + self._deleted.total()
            if inserted >= _SHARE_TYPED_WITH_TRACKING * (inserted + untracked):
                writer = name
        revisers = {*self._inserted, *self._deleted} - {""}
        return sorted(name for name in revisers if _words(name) != _words(writer))


def rejection_warning(names: list[str]) -> Caution:
    """Says whose changes were undone, and how to have them read."""
    return Caution(
        "tracked changes",
        f"those by {one_line(', '.join(names), 80)} were undone, since the file does not name "
        "them as its author; if they are the writer's, accept them and save it again",
    )


def _words(name: str) -> set[str]:
    """Returns a name's words as a set, so that "Marsh, Jo" matches "Jo Marsh"."""
    return set(re.findall(r"\w+", name.casefold()))
