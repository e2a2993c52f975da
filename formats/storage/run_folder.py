"""An output folder whose files are replaced atomically, as a set."""

import contextlib
import hashlib
import io
import json
import os
import uuid
from collections.abc import Iterable, Mapping
from dataclasses import dataclass, field
from datetime import UTC, datetime
from pathlib import PurePosixPath
from typing import Any, BinaryIO

from samehand.formats.storage.files import (
    Storage,
    is_remote,
    join,
    read_bytes,
    write_atomically,
    write_bytes,
)
from samehand.formats.storage.pages import copy_to_superseded, supersede_case_reports
from samehand.stylometry.core.cautions import short_list
from samehand.stylometry.core.errors import InputError, RunError
from samehand.stylometry.core.records import Rejection

FORMAT = 1
RECORD = "run.json"
SKIPPED = "reference_skipped"
REJECTED_STATUS = 3
"""The ``status`` in ``run.json`` of a run that rejected some of its input."""
_STAGING = ".samehand"
_REPLACING = f"{_STAGING}/replacing.json"
"""Lists the files of both runs while one replaces the other, so that a retry can finish."""
_EARLIER = ".earlier"
_OFTEN_EDITED = (".csv", ".yaml")


Staged = tuple[str | None, Mapping[str, Any]]
"""A staged file's name, or None if a step wrote no file; and its fields for ``run.json``."""


def facts_of(staged: Iterable[Staged]) -> dict[str, Any]:
    """Merges the staged files' fields for ``run.json``."""
    return {key: value for _name, facts in staged for key, value in facts.items()}


def skipped_facts(rejections: Iterable[Rejection]) -> dict[str, Any]:
    """Returns the field of ``run.json`` that lists unreadable reference texts, if any."""
    named = sorted({(each.path, each.reason) for each in rejections})
    return {SKIPPED: [{"path": path, "reason": reason} for path, reason in named]} if named else {}


def json_bytes(value: Any) -> bytes:
    """Serialises a value as indented JSON."""
    return (json.dumps(value, indent=2, allow_nan=False) + "\n").encode()


def utf8_bytes(lines: Iterable[str]) -> bytes:
    """Joins lines, which include their line ends, as UTF-8."""
    stream = io.BytesIO()
    # A file name that is not Unicode reaches an id as lone surrogates.
    stream.writelines(line.encode("utf-8", "backslashreplace") for line in lines)
    return stream.getvalue()


def json_lines(rows: Iterable[Any]) -> bytes:
    """Serialises a JSON Lines file."""
    return utf8_bytes(json.dumps(row, allow_nan=False) + "\n" for row in rows)


@dataclass(frozen=True)
class RunFolder:
    """A run's output folder. Files are staged, then moved in together, with ``run.json`` last.

    Only unchanged files of the same command's earlier run are ever removed or replaced.
    """

    storage: Storage
    path: str
    run_id: str = field(default_factory=lambda: uuid.uuid4().hex)

    def check(self, names: Iterable[str]) -> None:
        """Raises `InputError` if writing ``names`` would overwrite what no run has written."""
        if self.storage.is_file(self.path):
            raise InputError(f"{self.path}: is a file; name a folder for the results")
        ours = self.own_files()
        self._refuse_existing({*names, RECORD} - ours)
        if is_remote(self.path) and not ours:
            self._check_bucket()

    def _refuse_existing(self, names: set[str]) -> None:
        for name in sorted(names):
            if self._has(name) or os.path.isdir(self._path_of(name)):
                raise InputError(
                    f"{self._path_of(name)}: is not from an earlier run and would be "
                    "overwritten; move it, or name another folder"
                )

    def _check_bucket(self) -> None:
        """Checks that the bucket exists. Only a write tells a missing bucket from an empty one."""
        try:
            self.stage("probe", b"")
            self.discard()
        except FileNotFoundError:
            raise InputError(f"{self.path}: its bucket does not exist; create it first") from None
        except OSError:
            pass  # Workers may have rights that the launcher lacks.

    def check_replaceable(self, command: str | None) -> dict[str, str]:
        """Checks that a run of ``command`` may replace the run that is here, if there is one.

        Returns the hashes of that run's files. Raises `InputError` if it is another command's, or
        if any of its files has been changed or is held open by another program.
        """
        records = self._records()
        present = sorted(name for name in self.own_files() if self._has(name))
        names = [name for name in present if name != RECORD]
        others = {record.get("command", command) for record in records} - {command}
        if others and present:
            raise InputError(
                f"{self.path}: holds the results of samehand {others.pop()} "
                f"({short_list(present)}), which {command} would remove; name another folder"
            )
        hashes = {name: self._sha256(self._path_of(name)) for name in names}
        known = [each[key] for each in records for key in ("sha256", "replaced") if key in each]
        if known:
            changed = [n for n in names if not any(each.get(n) == hashes[n] for each in known)]
        else:
            changed = self._newer_than_record(names)
        if changed:
            raise InputError(
                f"{self.path}: {short_list(changed)} changed after the last run, and would be "
                "lost; move or delete what you changed, or name another folder"
            )
        for path in () if is_remote(self.path) else map(self._path_of, present):
            try:
                self.storage.rename(path, path)  # Windows refuses this while the file is open.
            except PermissionError:
                raise _in_use_error(path) from None
        return hashes

    def _newer_than_record(self, names: list[str]) -> list[str]:
        """Detects edits by modification time, for an older ``run.json`` that has no hashes."""
        if not self._read_record(RECORD):
            return []
        # Copying a folder rewrites its files in any order, so allow more slack then.
        slack = 0.02 if self._has_original_times() else 10
        limit = self.storage.modified(self._path_of(RECORD)) + slack
        return [name for name in names if self.storage.modified(self._path_of(name)) > limit]

    def _has_original_times(self) -> bool:
        finished = datetime.fromisoformat(self._read_record(RECORD)["finished"]).timestamp()
        return abs(self.storage.modified(self._path_of(RECORD)) - finished) < 2

    def staged_path(self, name: str) -> str:
        """Returns the temporary path of ``name`` until the run is published."""
        return join(self.path, _STAGING, self.run_id, name)

    def create(self, name: str) -> BinaryIO:
        """Opens a stream that stages the file ``name``."""
        return self.storage.create(self.staged_path(name))

    def stage(self, name: str, data: bytes) -> str:
        """Stages a file atomically, since a runner may repeat a step. Returns its name."""
        path = self.staged_path(name)
        if is_remote(path):  # Uploads are already atomic.
            write_bytes(self.storage, path, data)
        else:
            temporary = self.staged_path(f"{uuid.uuid4().hex}.part")
            write_bytes(self.storage, temporary, data)
            try:
                self.storage.rename(temporary, path)
            except FileNotFoundError:
                raise self._vanished_error() from None
        return name

    def publish(self, names: Iterable[str], record: Mapping[str, Any]) -> None:
        """Replaces the earlier run's files with the staged ones. It is idempotent.

        The checks are repeated, since a file may have been changed or opened meanwhile.
        """
        if self.resume():
            return
        names = sorted(set(names))
        if not self._staged_names().issuperset(names):
            raise self._vanished_error()
        ours = self.own_files()
        self._refuse_existing({*names, RECORD} - ours)
        replaced = self.check_replaceable(record.get("command"))
        if (earlier := self._read_record(RECORD)) and "sha256" not in earlier:
            self._back_up_editable_files(replaced)
        own = {
            "format": FORMAT,
            "run_id": self.run_id,
            **record,
            "sha256": {name: self._sha256(self.staged_path(name)) for name in names},
            "finished": datetime.now(UTC).isoformat(timespec="seconds"),
        }
        self.stage(RECORD, json_bytes({**own, "files": names}))
        both = sorted({*ours, *names})
        self.stage("replacing", json_bytes({**own, "files": both, "replaced": replaced}))
        self.storage.rename(self.staged_path("replacing"), self._path_of(_REPLACING))
        self._move_in(names)

    def add(self, name: str, data: bytes) -> None:
        """Adds a file to the published run, so that the next run replaces it with the rest."""
        record = self.record()
        write_atomically(self.storage, self._path_of(name), data)
        record["sha256"][name] = self._sha256(self._path_of(name))
        record["files"] = sorted({*record["files"], name})
        write_atomically(self.storage, self._path_of(RECORD), json_bytes(record))

    def resume(self) -> bool:
        """Completes an interrupted `publish`. Returns True if this run is now fully published."""
        is_moving = self._read_record(_REPLACING).get("run_id") == self.run_id
        if self._read_record(RECORD).get("run_id") == self.run_id:
            if is_moving:
                self._clean_up()
            self.discard()
            return True
        if is_moving:
            if not self.storage.is_file(self.staged_path(RECORD)):
                raise self._vanished_error()
            self._move_in(self.read_json(join(_STAGING, self.run_id, RECORD))["files"])
        return is_moving

    def _back_up_editable_files(self, names: Iterable[str]) -> None:
        """Backs up files that users often edit, if neither hashes nor times can show an edit."""
        if not self._has_original_times():
            for name in names:
                if name.endswith(_OFTEN_EDITED):
                    copy_to_superseded(self.storage, self.path, name)

    def _move_in(self, names: list[str]) -> None:
        """Moves the staged files into the folder, except those that an earlier attempt moved."""
        staged = self._staged_names()
        arrived = set(names) - staged
        if RECORD not in staged or not all(map(self._has, arrived)):
            raise self._vanished_error()
        earlier = [RECORD, *sorted(self.own_files() - arrived - {RECORD})]
        waiting = [name for name in (*names, RECORD) if name in staged]
        # Objects cannot be locked by another program, so a retry can continue.
        if is_remote(self.path):
            for name in earlier:
                if (name == RECORD or name not in staged) and self._has(name):
                    self.storage.delete(self._path_of(name))
            for name in waiting:
                self.storage.rename(self.staged_path(name), self._path_of(name))
        else:
            self._swap(list(filter(self._has, earlier)), waiting)
        self._clean_up()

    def _swap(self, earlier: list[str], waiting: list[str]) -> None:
        """Moves the earlier files out and the new ones in, and undoes it all if a move fails."""
        done: list[tuple[str, str]] = []

        def move(source: str, target: str) -> None:
            self.storage.rename(source, target)
            done.append((source, target))

        name = RECORD
        try:
            for name in earlier:
                move(self._path_of(name), self.staged_path(join(_EARLIER, name)))
            self._remove_empty_folders(earlier)
            for name in waiting:
                move(self.staged_path(name), self._path_of(name))
        except BaseException as error:
            for source, target in reversed(done):
                self.storage.rename(target, source)
            if isinstance(error, PermissionError):
                if self._has(RECORD):  # The earlier run is whole, so there is nothing to resume.
                    self.storage.delete(self._path_of(_REPLACING))
                raise _in_use_error(self._path_of(name)) from None
            raise

    def _remove_empty_folders(self, names: list[str]) -> None:
        folders = {folder for name in names for folder in PurePosixPath(name).parents[:-1]}
        for folder in sorted(folders, reverse=True):
            with contextlib.suppress(OSError):
                os.rmdir(self._path_of(str(folder)))

    def _clean_up(self) -> None:
        if self._read_record(_REPLACING).get("replaced"):
            supersede_case_reports(self.storage, self.path, self.own_files())
        self.storage.delete(self._path_of(_STAGING))

    def _staged_names(self) -> set[str]:
        work = join(_STAGING, self.run_id)
        files = self.storage.list_files(self._path_of(work))
        return {file.path.rpartition(f"{work}/")[2] for file in files}

    def _vanished_error(self) -> RunError:
        return RunError(f"{self.path}: staged results vanished; did another run write here?")

    def discard(self) -> None:
        """Removes what a failed run staged."""
        self.storage.delete(join(self.path, _STAGING, self.run_id))
        if not is_remote(self.path):  # A bucket has no empty folders.
            with contextlib.suppress(OSError):  # Not if another run has files there.
                os.rmdir(self._path_of(_STAGING))

    def read_json(self, name: str) -> Any:
        """Parses one of the folder's JSON files."""
        return json.loads(read_bytes(self.storage, self._path_of(name)))

    def record(self) -> dict[str, Any]:
        """Reads ``run.json``. Raises ``InputError`` if there is no finished run."""
        record = self._read_record(RECORD)
        if not record:
            raise InputError(f"{self.path}: holds no finished run (it has no readable {RECORD})")
        if record["format"] > FORMAT:
            raise InputError(f"{self.path}: was written by a later release; upgrade samehand")
        return record

    @property
    def command(self) -> str | None:
        """The command whose run is here, if any."""
        return next((record.get("command") for record in self._records()), None)

    def _read_record(self, name: str) -> dict[str, Any]:
        """Reads one of samehand's records; empty if the file is missing or is not one."""
        if not self._has(name):
            return {}
        try:
            record = self.read_json(name)
        except (ValueError, FileNotFoundError):  # Another run may be replacing it.
            return {}
        ours = isinstance(record, dict) and {"format", "run_id", "files"} <= record.keys()
        return record if ours else {}

    def _records(self) -> list[dict[str, Any]]:
        """Returns the records of the finished run, and of a run interrupted while publishing."""
        return [record for name in (RECORD, _REPLACING) if (record := self._read_record(name))]

    def own_files(self) -> set[str]:
        """The names of the files that runs have written here."""
        names = {name for record in self._records() for name in (*record["files"], RECORD)}
        return {name for name in names if ".." not in name.replace("\\", "/").split("/")}

    def _path_of(self, name: str) -> str:
        return join(self.path, name)

    def _has(self, name: str) -> bool:
        return self.storage.is_file(self._path_of(name))

    def _sha256(self, path: str) -> str:
        try:
            with self.storage.open(path) as stream:
                return hashlib.file_digest(stream, "sha256").hexdigest()  # type: ignore[call-overload]
        except PermissionError:
            if is_remote(path):
                raise
            raise _in_use_error(path) from None


def _in_use_error(path: str) -> InputError:
    return InputError(
        f"{path}: is open in another program or is protected, so nothing was replaced; "
        "close it and run again"
    )
