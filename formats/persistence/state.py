"""The state of ``reevaluate``: a folder of finished, immutable runs.

A run exists once its ``run.json`` does. There is no index file, so a killed run cannot leave one
half written, and concurrent runs cannot conflict over one.
"""

import gzip
import json
import re
import uuid
import zlib
from collections import defaultdict
from collections.abc import Iterable, Iterator, Mapping, Sequence
from dataclasses import dataclass
from typing import Any

from samehand.formats.storage.files import Storage, is_remote, join, read_bytes, write_atomically
from samehand.formats.storage.run_folder import RECORD, RunFolder, json_bytes, json_lines
from samehand.stylometry.core.errors import InputError
from samehand.stylometry.tasks.reevaluation import (
    Basis,
    LedgerEntry,
    basis_differences,
    compare_ledgers,
    compare_metrics,
    metrics_in,
)
from samehand.stylometry.verifier.verdicts import Verdict

FORMAT = 1
MARKER, RUNS, LOCKS, PAGE = "state.json", "runs", "locks", "history.html"
SECTION = "reevaluation"
"""The key in ``run.json`` that holds a run's data for the history."""

_KIND = "samehand state"
_PRUNED = "pruned.json"
_RUN_NAME = re.compile(r"\d{6,}-[0-9a-f]{6}")


@dataclass(frozen=True)
class StoredRun:
    """A finished run: its folder and its ``run.json``."""

    path: str
    record: dict[str, Any]

    @property
    def facts(self) -> dict[str, Any]:
        """The run's `SECTION` of ``run.json``."""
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
        found = self._read_json(marker)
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
            names = names_in(self.storage, self.path)
            other = next((name for name in names if not name.startswith(".")), None)
            if other is None:
                write_atomically(
                    self.storage, marker, json_bytes({"kind": _KIND, "format": FORMAT})
                )
            elif not self.storage.is_file(marker):  # Another run may just have made it.
                raise InputError(
                    f"{self.path}: is not a state and holds other files, such as {other}; "
                    "name an empty or new folder"
                )
        self.check()

    def runs(self) -> Iterator[StoredRun]:
        """Yields the finished runs, newest first, without those that `damaged` lists."""
        return (run for _, run in self._finished() if run)

    def damaged(self) -> list[str]:
        """Returns the paths of unreadable ``run.json`` files, such as a power cut may leave."""
        return [join(path, RECORD) for path, run in self._finished() if not run]

    def next_run(self) -> tuple[int, RunFolder]:
        """Returns the next run's number and folder, whose name is unique even without the lock."""
        number = max(map(_run_number, self._folders()), default=0) + 1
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
                listed = self._read_json(join(path, _PRUNED)).get("files", [])
                ours = [*names.intersection(listed), *staged, _PRUNED]
            else:
                # What marks the folder as unfinished goes last, in case this is cut short too.
                ours = [*(names - staged), *staged] if staged else []
            for name in ours:
                self.storage.delete(join(path, name))
            if len(ours) == len(names) and not is_remote(path):
                self.storage.delete(path)

    def _finished(self) -> Iterator[tuple[str, StoredRun | None]]:
        folders = self._folders()
        for path in sorted(folders, key=lambda path: (_run_number(path), path), reverse=True):
            if RECORD not in folders[path]:
                continue
            try:
                record = self._read_json(join(path, RECORD))
            except FileNotFoundError:  # Pruned since it was listed.
                continue
            yield path, StoredRun(path, record) if SECTION in record else None

    def _folders(self) -> dict[str, set[str]]:
        folders = defaultdict(set)
        for name in names_in(self.storage, join(self.path, RUNS)):
            folder, _, inner = name.partition("/")
            if inner and _RUN_NAME.fullmatch(folder):
                folders[join(self.path, RUNS, folder)].add(inner)
        return folders

    def _read_json(self, path: str) -> dict[str, Any]:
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


def _run_number(path: str) -> int:
    return int(path.rpartition("/")[2].partition("-")[0])


# --- The ledger and the cached verdicts

CHANGES, ALERTS = "changes.json", "alerts.json"
FOR_NEXT_RUN = "kept/"
LEDGER = f"{FOR_NEXT_RUN}ledger.jsonl.gz"
_RESULTS_PREFIX = f"{FOR_NEXT_RUN}results-"
_DAMAGE_ERRORS = (FileNotFoundError, gzip.BadGzipFile, EOFError, zlib.error, ValueError, TypeError)


def ledger_bytes(entries: Iterable[LedgerEntry]) -> bytes:
    """Serialises the ledger, which has each problem's verdict for the next run to compare."""
    return _gzipped_lines(entry._asdict() for entry in sorted(entries, key=lambda entry: entry.id))


def read_ledger(storage: Storage, run: StoredRun) -> list[LedgerEntry]:
    path = join(run.path, LEDGER)
    try:
        return [LedgerEntry(**row) for row in _read_gzipped_lines(storage, path)]
    except _DAMAGE_ERRORS:
        # To go on without it would hide the verdicts that have flipped since.
        raise InputError(
            f"{path}: is missing or damaged; remove that run's folder to compare with the one "
            "before it"
        ) from None


def results_name(shard: int) -> str:
    return f"{_RESULTS_PREFIX}{shard:05d}.jsonl.gz"


def results_paths(run: StoredRun) -> list[str]:
    names = [name for name in run.record["files"] if name.startswith(_RESULTS_PREFIX)]
    return [join(run.path, name) for name in names]


def results_bytes(verdicts: Iterable[Verdict]) -> bytes:
    """Serialises verdicts whose ids are their cache keys."""
    return _gzipped_lines(each.to_json() for each in sorted(verdicts, key=lambda each: each.id))


def read_results(storage: Storage, path: str) -> list[Verdict]:
    """Reads cached verdicts. A damaged file gives none, so its problems are recomputed."""
    try:
        return [Verdict(**row) for row in _read_gzipped_lines(storage, path)]
    except _DAMAGE_ERRORS:
        return []


def _gzipped_lines(rows: Iterable[Any]) -> bytes:
    return gzip.compress(json_lines(rows), compresslevel=1, mtime=0)


def _read_gzipped_lines(storage: Storage, path: str) -> Iterable[Any]:
    data = read_bytes(storage, path)
    if not data:  # gzip would read an empty file as zero rows.
        raise EOFError
    return map(json.loads, gzip.decompress(data).splitlines())


# --- What changed since the previous run

_COUNTED_LISTS = ("added", "removed", "edited", "changed")
_FLIPS_IN_RECORD = 20


@dataclass(frozen=True)
class Plan:
    """What is decided before a re-evaluation starts."""

    number: int
    previous: StoredRun | None
    basis: Basis
    pinned: bool
    """Whether the previous run's reference is used again."""

    @property
    def before(self) -> Mapping[str, Any]:
        """The previous run's `SECTION` of ``run.json``; empty for the first run."""
        return self.previous.facts if self.previous else {}

    @property
    def reference_from(self) -> int | None:
        """The number of the run whose own texts are the reference, if any."""
        if self.basis["reference_source"] != "batch":
            return None
        return self.before["reference_from"] if self.pinned else self.number

    @property
    def invalidated(self) -> list[str]:
        """The parts of the `Basis` that have changed. If any has, no result can be reused."""
        return basis_differences(self.before["basis"], self.basis) if self.previous else []


def describe_changes(
    plan: Plan,
    before: Sequence[LedgerEntry],
    now: Sequence[LedgerEntry],
    summary: Mapping[str, Any],
    work: Mapping[str, int],
    references: Mapping[str, str],
) -> dict[str, Any]:
    """Builds ``changes.json``. ``work`` counts ``recomputed`` and ``reused`` problems."""
    earlier = plan.before.get("references", references)
    changed_languages = {code for code, _ in set(earlier.items()) ^ set(references.items())}
    return {
        "format": FORMAT,
        "run": plan.number,
        "previous": plan.before.get("run"),
        "problems": summary["problems"],
        "recomputed": work.get("recomputed", 0),
        "reused": work.get("reused", 0),
        "rejected": summary["rejected"],
        "invalidated_by": plan.invalidated
        or [f"reference:{code}" for code in sorted(changed_languages)],
        "reference_from": plan.reference_from,
        "verdicts": summary["verdicts"],
        **compare_ledgers(before, now),
        "metrics": compare_metrics(plan.before.get("metrics", {}), metrics_in(summary)),
    }


def record_section(
    plan: Plan, changes: Mapping[str, Any], references: Mapping[str, str]
) -> dict[str, Any]:
    """Builds the run's section of ``run.json``, with counts in place of lists to keep it small."""
    return {
        **changes,
        **{name: len(changes[name]) for name in _COUNTED_LISTS},
        "flips": changes["flips"][:_FLIPS_IN_RECORD],
        "metrics": {name: row["after"] for name, row in changes["metrics"].items()},
        "basis": dict(plan.basis),
        "references": dict(sorted(references.items())),
    }


def causes_in_words(invalidated_by: Sequence[str]) -> str:
    """Formats a run's ``invalidated_by`` for a reader."""
    return ", ".join(
        cause.replace("reference:", "reference for ").replace("_", " ") for cause in invalidated_by
    )
