"""The names and shards of the verdict files, and their schema for Parquet and BigQuery.

Figures are stored as lists of named values, so that runs with different methods share one schema.
"""

import hashlib
import re
from collections.abc import Iterable, Mapping
from dataclasses import dataclass
from typing import Any

from samehand.stylometry.verifier.verdicts import Verdict

FORMATS = ("jsonl", "csv", "parquet")


@dataclass(frozen=True)
class VerdictFiles:
    """The formats of the verdict files, and their number of shards."""

    formats: tuple[str, ...] = ("jsonl", "csv")
    shards: int = 1

    def name(self, format: str, shard: int = 0) -> str:
        """The name of one shard in one format."""
        part = f"-{shard:05d}-of-{self.shards:05d}" if self.shards > 1 else ""
        return f"verdicts{part}.{format}"

    def names(self) -> list[str]:
        """The names of all shards in all formats."""
        return [self.name(each, shard) for each in self.formats for shard in range(self.shards)]

    def shard_of(self, id: str) -> int:
        """Returns a problem's shard, which is the same on every worker and in every run."""
        digest = hashlib.sha256(id.encode("utf-8", "surrogatepass")).digest()
        return int.from_bytes(digest[:8]) % self.shards


PLAIN = VerdictFiles()


def jsonl_names(files: Iterable[str], id: str | None = None) -> list[str]:
    """Picks a run's JSON Lines verdict files; with ``id``, only the shard that holds it."""
    names = sorted(name for name in files if re.fullmatch(r"verdicts(-\d+-of-\d+)?\.jsonl", name))
    if id is None or not names:
        return names
    return [names[VerdictFiles(shards=len(names)).shard_of(id)]]


# A type is BigQuery's name for it, a dict for a record, or a list of one type for a repeated field.
SCHEMA: dict[str, Any] = {
    "run_id": "STRING",
    "id": "STRING",
    "verdict": "STRING",
    "score": "FLOAT",
    "log10_lr": "FLOAT",
    "strength": "STRING",
    "language": "STRING",
    "reference": "STRING",
    "warnings": ["STRING"],
    "figures": [{"method": "STRING", "name": "STRING", "value": "FLOAT"}],
    "categories": [
        {
            "name": "STRING",
            "accepts": "BOOLEAN",
            "ratio": "FLOAT",
            "outer": "FLOAT",
            "inner": "FLOAT",
        }
    ],
    "contributions": [{"name": "STRING", "value": "FLOAT"}],
    "documents": [{"name": "STRING", "role": "STRING", "words": "INTEGER", "sha256": "STRING"}],
    "log10_lr_low": "FLOAT",
    "log10_lr_high": "FLOAT",
}


def _text(value: str) -> str:
    # Neither format takes the lone surrogates of a file name that is not Unicode.
    return value.encode("utf-8", "backslashreplace").decode()


_CASTS: dict[str, Any] = {"STRING": _text, "FLOAT": float, "INTEGER": int, "BOOLEAN": bool}


def verdict_row(verdict: Verdict, run_id: str) -> dict[str, Any]:
    """A verdict with the fields and types of `SCHEMA`."""
    lists = {
        "figures": [
            {"method": method, "name": name, "value": value}
            for method, found in verdict.methods.items()
            for name, value in found.items()
        ],
        "categories": [{"name": name, **found} for name, found in verdict.categories.items()],
        "contributions": [{"name": k, "value": v} for k, v in verdict.contributions.items()],
    }
    return dict(_fitted({**verdict.to_json(), "run_id": run_id, **lists}, SCHEMA))


def _fitted(value: Any, kind: Any) -> Any:
    if isinstance(kind, dict):
        return {name: _fitted(value[name], inner) for name, inner in kind.items()}
    if isinstance(kind, list):
        return [_fitted(each, kind[0]) for each in value]
    return None if value is None else _CASTS[kind](value)


def bigquery_fields(record: Mapping[str, Any] = SCHEMA) -> list[dict[str, Any]]:
    """The schema as BigQuery takes it."""
    fields = []
    for name, kind in record.items():
        mode, kind = ("REPEATED", kind[0]) if isinstance(kind, list) else ("NULLABLE", kind)
        nested = isinstance(kind, dict)
        shape = {"type": "RECORD", "fields": bigquery_fields(kind)} if nested else {"type": kind}
        fields.append({"name": name, "mode": mode, **shape})
    return fields


def verdicts_parquet(verdicts: Iterable[Verdict], run_id: str) -> bytes:
    """A Parquet file with a row for each verdict."""
    import pyarrow as pa  # Slow to import, and few runs need it.
    import pyarrow.parquet as pq

    plain = {
        "STRING": pa.string(),
        "FLOAT": pa.float64(),
        "INTEGER": pa.int64(),
        "BOOLEAN": pa.bool_(),
    }

    def arrow(kind: Any) -> Any:
        if isinstance(kind, dict):
            return pa.struct({name: arrow(inner) for name, inner in kind.items()})
        return pa.list_(arrow(kind[0])) if isinstance(kind, list) else plain[kind]

    rows = [verdict_row(verdict, run_id) for verdict in verdicts]
    stream = pa.BufferOutputStream()
    pq.write_table(pa.Table.from_pylist(rows, pa.schema(arrow(SCHEMA))), stream)
    return bytes(stream.getvalue())
