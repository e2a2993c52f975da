"""An output folder whose results are replaced whole or not at all."""

import contextlib
import json
import os
import uuid
from collections.abc import Iterable, Mapping
from dataclasses import dataclass, field
from datetime import UTC, datetime
from typing import Any, BinaryIO

from samehand.formats.storage.files import Storage, is_remote, join, read_bytes, write_bytes
from samehand.formats.storage.superseded import set_aside_case_reports
from samehand.stylometry.core.errors import InputError, RunError
from samehand.stylometry.core.records import Rejection

FORMAT = 1
RECORD = "run.json"
SKIPPED = "reference_skipped"
_WORK = ".samehand"
_REPLACING = f"{_WORK}/replacing.json"


Staged = tuple[str | None, Mapping[str, Any]]
"""A file's name, or None for work that leaves no file; and what it adds to ``run.json``."""


def facts_of(staged: Iterable[Staged]) -> dict[str, Any]:
    """All that the staged files add to ``run.json``."""
    return {key: value for _name, facts in staged for key, value in facts.items()}


def skipped_facts(rejections: Iterable[Rejection]) -> dict[str, Any]:
    """What ``run.json`` says of the texts that were left out of the reference, if any were."""
    named = sorted({(each.path, each.reason) for each in rejections})
    return {SKIPPED: [{"path": path, "reason": reason} for path, reason in named]} if named else {}


def json_bytes(value: Any) -> bytes:
    """An indented JSON file."""
    return (json.dumps(value, indent=2, allow_nan=False) + "\n").encode()


@dataclass(frozen=True)
class RunFolder:
    """Files are staged, then moved in together, and ``run.json`` is written last.

    Only files that an earlier record lists are ever removed or replaced.
    """

    storage: Storage
    path: str
    run_id: str = field(default_factory=lambda: uuid.uuid4().hex)

    def check(self, names: Iterable[str]) -> None:
        """Refuses, before any work, a place where writing ``names`` would cost someone a file."""
        if self.storage.is_file(self.path):
            raise InputError(f"{self.path}: is a file; name a folder for the results")
        ours = self._our_files()
        for name in (*names, RECORD):
            if name not in ours and self.storage.is_file(join(self.path, name)):
                raise InputError(
                    f"{join(self.path, name)}: is not from an earlier run and would be "
                    "overwritten; move it, or name another folder"
                )
        if is_remote(self.path) and not ours:
            self._check_bucket()

    def _check_bucket(self) -> None:
        """Only a write tells a missing bucket from an empty one."""
        try:
            self.stage("probe", b"")
            self.discard()
        except FileNotFoundError:
            raise InputError(f"{self.path}: its bucket does not exist; create it first") from None
        except OSError:
            pass  # Workers may have rights that the launcher lacks.

    def staged_path(self, name: str) -> str:
        """Where the file ``name`` waits until the run is published."""
        return join(self.path, _WORK, self.run_id, name)

    def create(self, name: str) -> BinaryIO:
        """A stream that stages the file ``name``."""
        return self.storage.create(self.staged_path(name))

    def stage(self, name: str, data: bytes) -> str:
        """A runner may run a step twice at once, so the file appears whole or not at all."""
        path = self.staged_path(name)
        if is_remote(path):  # An upload is like that already.
            write_bytes(self.storage, path, data)
        else:
            draft = self.staged_path(f"{uuid.uuid4().hex}.part")
            write_bytes(self.storage, draft, data)
            try:
                self.storage.rename(draft, path)
            except FileNotFoundError:
                raise self._vanished() from None
        return name

    def publish(self, names: Iterable[str], record: Mapping[str, Any]) -> None:
        """Safe to call again after an interruption, as runners do."""
        if self.resume():
            return
        names = sorted(names)
        if not self._staged().issuperset(names):
            raise self._vanished()
        if self._json(RECORD):
            set_aside_case_reports(self.storage, self.path, {*self._our_files(), *names})
        finished = datetime.now(UTC).isoformat(timespec="seconds")
        stamp = {"format": FORMAT, "run_id": self.run_id}
        self.stage(RECORD, json_bytes({**stamp, **record, "finished": finished, "files": names}))
        both = sorted({*self._our_files(), *names})
        self.stage("replacing", json_bytes({**stamp, "files": both}))
        self.storage.rename(self.staged_path("replacing"), join(self.path, _REPLACING))
        self._move_in(names)

    def resume(self) -> bool:
        """Completes a `publish` that had begun to replace files. True if this run is now whole."""
        is_moving = self._json(_REPLACING).get("run_id") == self.run_id
        if self._json(RECORD).get("run_id") == self.run_id:
            if is_moving:
                self.storage.delete(join(self.path, _REPLACING))
            self.discard()
            return True
        if is_moving:
            if not self.storage.is_file(self.staged_path(RECORD)):
                raise self._vanished()
            self._move_in(self.read_json(join(_WORK, self.run_id, RECORD))["files"])
        return is_moving

    def _move_in(self, names: list[str]) -> None:
        earlier, staged = self._our_files(), self._staged()
        moved = (join(self.path, name) for name in names if name not in staged)
        if RECORD not in staged or not all(map(self.storage.is_file, moved)):
            raise self._vanished()
        self.storage.delete(join(self.path, RECORD))
        self._remove(earlier - {*names, RECORD})
        for name in (*names, RECORD):
            if name in staged:
                self.storage.rename(self.staged_path(name), join(self.path, name))
        self.storage.delete(join(self.path, _WORK))

    def _staged(self) -> set[str]:
        work = join(_WORK, self.run_id)
        files = self.storage.list_files(join(self.path, work))
        return {file.path.rpartition(f"{work}/")[2] for file in files}

    def _vanished(self) -> RunError:
        return RunError(f"{self.path}: staged results vanished; did another run write here?")

    def _remove(self, names: set[str]) -> None:
        for name in names:
            if self.storage.is_file(join(self.path, name)):
                self.storage.delete(join(self.path, name))
        for folder in {name.rpartition("/")[0] for name in names} - {""}:
            if not any(self.storage.list_files(join(self.path, folder))):
                self.storage.delete(join(self.path, folder))

    def discard(self) -> None:
        """Removes what a failed run staged."""
        self.storage.delete(join(self.path, _WORK, self.run_id))
        if not is_remote(self.path):  # A bucket has no empty folders.
            with contextlib.suppress(OSError):  # Not if another run has files there.
                os.rmdir(join(self.path, _WORK))

    def read_json(self, name: str) -> Any:
        """The value of one of the folder's JSON files."""
        return json.loads(read_bytes(self.storage, join(self.path, name)))

    def record(self) -> dict[str, Any]:
        """What ``run.json`` holds. Raises ``InputError`` if there is no finished run."""
        record = self._json(RECORD)
        if not record:
            raise InputError(f"{self.path}: holds no finished run (it has no readable {RECORD})")
        if record["format"] > FORMAT:
            raise InputError(f"{self.path}: was written by a later release; upgrade samehand")
        return record

    def _json(self, name: str) -> dict[str, Any]:
        """One of our records, or nothing if the file is missing or is someone else's."""
        if not self.storage.is_file(join(self.path, name)):
            return {}
        try:
            record = self.read_json(name)
        except (ValueError, FileNotFoundError):  # Another run may be replacing it.
            return {}
        ours = isinstance(record, dict) and {"format", "run_id", "files"} <= record.keys()
        return record if ours else {}

    def _our_files(self) -> set[str]:
        records = [record for name in (RECORD, _REPLACING) if (record := self._json(name))]
        names = {name for record in records for name in (*record["files"], RECORD)}
        return {name for name in names if ".." not in name.replace("\\", "/").split("/")}
