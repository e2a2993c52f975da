"""The files that a kept run has beyond a verification's. Gzip's checksum shows any damage."""

import gzip
import json
import zlib
from collections.abc import Iterable
from typing import Any

from samehand.formats.outputs.results import encoded, json_line
from samehand.formats.storage.files import Storage, join, read_bytes
from samehand.formats.stored.state.folder import KeptRun
from samehand.stylometry.core.errors import InputError
from samehand.stylometry.reevaluation.changes import Entry
from samehand.stylometry.verifier.verdicts import Verdict

CHANGES, ALERTS = "changes.json", "alerts.json"
FOR_NEXT_RUN = "kept/"
LEDGER = f"{FOR_NEXT_RUN}ledger.jsonl.gz"
_RESULTS = f"{FOR_NEXT_RUN}results-"
_DAMAGE = (FileNotFoundError, gzip.BadGzipFile, EOFError, zlib.error, ValueError, TypeError)


def ledger_bytes(entries: Iterable[Entry]) -> bytes:
    return _packed(entry._asdict() for entry in sorted(entries, key=lambda entry: entry.id))


def read_ledger(storage: Storage, run: KeptRun) -> list[Entry]:
    path = join(run.path, LEDGER)
    try:
        return [Entry(**row) for row in _rows(storage, path)]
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
    """The verdicts have their keys for ids."""
    return _packed(each.to_json() for each in sorted(verdicts, key=lambda each: each.id))


def read_results(storage: Storage, path: str) -> list[Verdict]:
    """Nothing from a damaged file: its problems are then computed again."""
    try:
        return [Verdict(**row) for row in _rows(storage, path)]
    except _DAMAGE:
        return []


def _packed(rows: Iterable[Any]) -> bytes:
    return gzip.compress(encoded(map(json_line, rows)), compresslevel=1, mtime=0)


def _rows(storage: Storage, path: str) -> Iterable[Any]:
    data = read_bytes(storage, path)
    if not data:  # Which gzip would take for no rows.
        raise EOFError
    return map(json.loads, gzip.decompress(data).splitlines())
