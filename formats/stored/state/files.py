"""The files that `reevaluate` adds to a run: the ledger, cached verdicts and ``changes.json``."""

import gzip
import json
import zlib
from collections.abc import Iterable, Mapping, Sequence
from dataclasses import dataclass
from typing import Any

from samehand.formats.outputs.results import encoded, json_line
from samehand.formats.storage.files import Storage, join, read_bytes
from samehand.formats.stored.state.folder import FORMAT, KeptRun
from samehand.stylometry.core.errors import InputError
from samehand.stylometry.reevaluation import (
    Basis,
    LedgerEntry,
    compare,
    compare_metrics,
    differences,
    metrics_in,
)
from samehand.stylometry.verifier.verdicts import Verdict

CHANGES, ALERTS = "changes.json", "alerts.json"
FOR_NEXT_RUN = "kept/"
LEDGER = f"{FOR_NEXT_RUN}ledger.jsonl.gz"
_RESULTS = f"{FOR_NEXT_RUN}results-"
_DAMAGE = (FileNotFoundError, gzip.BadGzipFile, EOFError, zlib.error, ValueError, TypeError)


def ledger_bytes(entries: Iterable[LedgerEntry]) -> bytes:
    return _packed(entry._asdict() for entry in sorted(entries, key=lambda entry: entry.id))


def read_ledger(storage: Storage, run: KeptRun) -> list[LedgerEntry]:
    path = join(run.path, LEDGER)
    try:
        return [LedgerEntry(**row) for row in _rows(storage, path)]
    except _DAMAGE:
        # To go on without it would hide the verdicts that have flipped since.
        raise InputError(
            f"{path}: is missing or damaged; remove that run's folder to compare with the one "
            "before it"
        ) from None


def results_name(shard: int) -> str:
    return f"{_RESULTS}{shard:05d}.jsonl.gz"


def results_paths(run: KeptRun) -> list[str]:
    return [join(run.path, name) for name in run.record["files"] if name.startswith(_RESULTS)]


def results_bytes(verdicts: Iterable[Verdict]) -> bytes:
    """Serialises verdicts whose ids are their cache keys."""
    return _packed(each.to_json() for each in sorted(verdicts, key=lambda each: each.id))


def read_results(storage: Storage, path: str) -> list[Verdict]:
    """Reads cached verdicts. A damaged file gives none, so its problems are recomputed."""
    try:
        return [Verdict(**row) for row in _rows(storage, path)]
    except _DAMAGE:
        return []


def _packed(rows: Iterable[Any]) -> bytes:
    return gzip.compress(encoded(map(json_line, rows)), compresslevel=1, mtime=0)


def _rows(storage: Storage, path: str) -> Iterable[Any]:
    data = read_bytes(storage, path)
    if not data:  # gzip would read an empty file as zero rows.
        raise EOFError
    return map(json.loads, gzip.decompress(data).splitlines())


_LISTS = ("added", "removed", "edited", "changed")
_FLIPS_IN_RECORD = 20


@dataclass(frozen=True)
class Plan:
    """What is decided before a re-evaluation starts."""

    number: int
    previous: KeptRun | None
    basis: Basis
    pinned: bool
    """Whether the previous run's reference is used again."""

    @property
    def before(self) -> Mapping[str, Any]:
        return self.previous.facts if self.previous else {}

    @property
    def reference_from(self) -> int | None:
        """The run whose batch is the reference."""
        if self.basis["reference_source"] != "batch":
            return None
        return self.before["reference_from"] if self.pinned else self.number

    @property
    def invalidated(self) -> list[str]:
        """The parts of the basis that have changed. With any, no result can be reused."""
        return differences(self.before["basis"], self.basis) if self.previous else []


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
    moved = {code for code, _ in set(earlier.items()) ^ set(references.items())}
    return {
        "format": FORMAT,
        "run": plan.number,
        "previous": plan.before.get("run"),
        "problems": summary["problems"],
        "recomputed": work.get("recomputed", 0),
        "reused": work.get("reused", 0),
        "rejected": summary["rejected"],
        "invalidated_by": plan.invalidated or [f"reference:{code}" for code in sorted(moved)],
        "reference_from": plan.reference_from,
        "verdicts": summary["verdicts"],
        **compare(before, now),
        "metrics": compare_metrics(plan.before.get("metrics", {}), metrics_in(summary)),
    }


def section_of(
    plan: Plan, changes: Mapping[str, Any], references: Mapping[str, str]
) -> dict[str, Any]:
    """Builds the run's section of ``run.json``, with counts in place of lists to keep it small."""
    return {
        **changes,
        **{name: len(changes[name]) for name in _LISTS},
        "flips": changes["flips"][:_FLIPS_IN_RECORD],
        "metrics": {name: row["after"] for name, row in changes["metrics"].items()},
        "basis": dict(plan.basis),
        "references": dict(sorted(references.items())),
    }


def causes_in_words(invalidated_by: Sequence[str]) -> str:
    return ", ".join(
        cause.replace("reference:", "reference for ").replace("_", " ") for cause in invalidated_by
    )
