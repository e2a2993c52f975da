"""The state of `reevaluate`: a folder of finished, immutable runs.

A run exists once its ``run.json`` does. There is no index file, so a killed run cannot leave one
half written, and concurrent runs cannot conflict over one.
"""

import json
import re
import uuid
from collections import defaultdict
from collections.abc import Iterator
from dataclasses import dataclass
from typing import Any

from samehand.formats.storage.files import Storage, is_remote, join, read_bytes, write_bytes
from samehand.formats.storage.run_folder import RECORD, RunFolder, json_bytes
from samehand.stylometry.core.errors import InputError

FORMAT = 1
MARKER, RUNS, LOCKS, PAGE = "state.json", "runs", "locks", "history.html"
SECTION = "reevaluation"
"""The key in ``run.json`` that holds a run's data for the history."""

_KIND = "samehand state"
_PRUNED = "pruned.json"
_RUN_NAME = re.compile(r"\d{6,}-[0-9a-f]{6}")


@dataclass(frozen=True)
class KeptRun:
    """A finished run: its folder and its ``run.json``."""

    path: str
    record: dict[str, Any]

    @property
    def facts(self) -> dict[str, Any]:
        return self.record[SECTION]

    @property
    def number(self) -> int:
        return self.facts["run"]


@dataclass(frozen=True)
class State:
    """A state folder."""

    storage: Storage
    path: str

    def check(self) -> None:
        """Raises `InputError` unless the folder is a state that this release can read."""
        marker = join(self.path, MARKER)
        if not self.storage.is_file(marker):
            raise InputError(f"{self.path}: holds no state; samehand reevaluate makes one")
        found = self._json(marker)
        if found.get("kind") != _KIND or not isinstance(found.get("format"), int):
            raise InputError(f"{marker}: is damaged or is not samehand's; name another --state")
        if found["format"] > FORMAT:
            raise InputError(
                f"{self.path}: is state format {found['format']}, from a later release; "
                "upgrade samehand"
            )

    def create(self) -> None:
        """Initialises a missing or empty folder as a state, or checks an existing one."""
        if self.storage.is_file(self.path):
            raise InputError(f"{self.path}: is a file; name a folder for the state")
        marker = join(self.path, MARKER)
        if not self.storage.is_file(marker):
            other = next((name for name in self._names(self.path) if name[0] != "."), None)
            if other is None:
                draft = join(self.path, f".{MARKER}.{uuid.uuid4().hex}")
                try:
                    write_bytes(self.storage, draft, json_bytes({"kind": _KIND, "format": FORMAT}))
                    self.storage.rename(draft, marker)
                finally:
                    self.storage.delete(draft)
            elif not self.storage.is_file(marker):  # Another run may just have made it.
                raise InputError(
                    f"{self.path}: is not a state and holds other files, such as {other}; "
                    "name an empty or new folder"
                )
        self.check()

    def runs(self) -> Iterator[KeptRun]:
        """The finished runs, newest first, without those that `damaged` lists."""
        return (run for _, run in self._finished() if run)

    def damaged(self) -> list[str]:
        """Returns the paths of unreadable ``run.json`` files, such as a power cut may leave."""
        return [join(path, RECORD) for path, run in self._finished() if not run]

    def next_run(self) -> tuple[int, RunFolder]:
        """Returns the next run's number and folder.

        Its name is unique even if the lock were to fail.
        """
        number = max(map(_number, self._folders()), default=0) + 1
        name = f"{number:06d}-{uuid.uuid4().hex[:6]}"
        return number, RunFolder(self.storage, join(self.path, RUNS, name))

    def prune(self, keep: int) -> list[int]:
        """Removes all but the newest ``keep`` runs. It writes nothing, so a full disk allows it."""
        old = list(self.runs())[keep:][::-1]
        for run in old:
            self.storage.rename(join(run.path, RECORD), join(run.path, _PRUNED))
        self.sweep()
        return [run.number for run in old]

    def sweep(self) -> None:
        """Removes what killed runs and pruning left. Call it only while holding the lock."""
        for path, names in self._folders().items():
            if RECORD in names:
                continue
            staged = {name for name in names if name.startswith(".samehand/")}
            if _PRUNED in names:
                # A file that the user put beside a run's own, such as a case report, stays.
                listed = self._json(join(path, _PRUNED)).get("files", [])
                ours = [*names.intersection(listed), *staged, _PRUNED]
            else:
                # What marks the folder as unfinished goes last, in case this is cut short too.
                ours = [*(names - staged), *staged] if staged else []
            for name in ours:
                self.storage.delete(join(path, name))
            if len(ours) == len(names) and not is_remote(path):
                self.storage.delete(path)

    def _finished(self) -> Iterator[tuple[str, KeptRun | None]]:
        folders = self._folders()
        for path in sorted(folders, key=lambda path: (_number(path), path), reverse=True):
            if RECORD not in folders[path]:
                continue
            try:
                record = self._json(join(path, RECORD))
            except FileNotFoundError:  # Pruned since it was listed.
                continue
            yield path, KeptRun(path, record) if SECTION in record else None

    def _folders(self) -> dict[str, set[str]]:
        folders = defaultdict(set)
        for name in self._names(join(self.path, RUNS)):
            folder, _, inner = name.partition("/")
            if inner and _RUN_NAME.fullmatch(folder):
                folders[join(self.path, RUNS, folder)].add(inner)
        return folders

    def _names(self, folder: str) -> Iterator[str]:
        return names_in(self.storage, folder)

    def _json(self, path: str) -> dict[str, Any]:
        try:
            found = json.loads(read_bytes(self.storage, path))
        except (ValueError, RecursionError):
            return {}
        return found if isinstance(found, dict) else {}


def names_in(storage: Storage, folder: str, tries: int = 5) -> Iterator[str]:
    """Lists relative names, retrying if a file moves meanwhile. Names may then repeat."""
    try:
        for file in storage.list_files(folder):
            yield file.path.removeprefix(join(folder, ""))
    except FileNotFoundError:
        if tries == 1:
            raise
        yield from names_in(storage, folder, tries - 1)


def _number(path: str) -> int:
    return int(path.rpartition("/")[2].partition("-")[0])
