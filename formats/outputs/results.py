"""The file names and serialisers that all jobs share, and the answer and verdict files."""

import hashlib
import json
import re
from collections.abc import Iterable, Iterator, Mapping, Sequence
from dataclasses import dataclass
from typing import Any

from samehand.formats.parsing.keyed import written_id
from samehand.formats.parsing.tables import csv_bytes
from samehand.formats.storage.run_folder import (
    REJECTED_STATUS,
    RunFolder,
    Staged,
    json_lines,
    utf8_bytes,
)
from samehand.stylometry.core.records import Rejection
from samehand.stylometry.evaluation.problems import BuiltProblem
from samehand.stylometry.verifier.verdicts import Verdict

ANSWERS, ANSWERS_JSONL, ANSWERS_PAN13 = "answers.txt", "answers.jsonl", "answers-pan13.txt"
VERDICTS_JSONL, VERDICTS_CSV = "verdicts.jsonl", "verdicts.csv"
REJECTED, SUMMARY, REPORT = "rejected.jsonl", "summary.json", "report.html"
NAMES = (ANSWERS, ANSWERS_JSONL, VERDICTS_JSONL, VERDICTS_CSV, REJECTED, SUMMARY, REPORT)


def stage_results(
    folder: RunFolder,
    files: Mapping[str, bytes] | Iterable[tuple[str, bytes]],
    rejections: Sequence[Rejection],
    **fields: Any,
) -> Iterator[Staged]:
    """Stages a job's files and ``rejected.jsonl``, and sets the run's status.

    Parameters
    ----------
    folder
        The job's output folder.
    files
        Each file's name and content.
    rejections
        The inputs that could not be used.
    **fields
        Further fields of ``run.json``.
    """
    for name, data in files.items() if isinstance(files, Mapping) else files:
        yield folder.stage(name, data), {}
    status = {"status": REJECTED_STATUS} if rejections else {}
    ordered = sorted(rejections, key=lambda each: (each.id, each.path))
    rows = ({"id": each.id, "path": each.path, "reason": each.reason} for each in ordered)
    yield folder.stage(REJECTED, json_lines(rows)), {**fields, **status}


def answer_files(scores: Sequence[tuple[str, float]], *, pan13: bool = False) -> dict[str, bytes]:
    """Returns the answer files by name. ``scores`` are sorted by id, with 0.5 if rejected."""
    flat = [(written_id(id), score) for id, score in scores]
    files = {
        ANSWERS: utf8_bytes(f"{id} {score:.6f}\n" for id, score in flat),
        ANSWERS_JSONL: json_lines({"id": id, "value": score} for id, score in scores),
    }
    if pan13:
        files[ANSWERS_PAN13] = utf8_bytes(
            f"{id} {'Y' if score > 0.5 else 'N' if score < 0.5 else '-'} {score:.6f}\n"
            for id, score in flat
        )
    return files


def problem_hash(verdict: Verdict) -> int:
    """Hashes a problem's id and files. `input_hash` sums these, so their order does not matter."""
    parts = [verdict.id, *(document["sha256"] for document in verdict.documents)]
    return int.from_bytes(hashlib.sha256(json.dumps(parts).encode()).digest())


def input_hash(problem_hashes: Iterable[int]) -> str:
    """Combines the `problem_hash` of each problem into one hash for the run's input."""
    return f"{sum(problem_hashes) % (1 << 256):064x}"


def problem_files(
    built: Iterable[BuiltProblem], language: str | None
) -> Iterator[tuple[str, bytes]]:
    """Yields built problems in PAN's layout. ``origins.jsonl`` has their authors and works."""
    truth, origins = [], []
    for each in built:
        for document in each.problem.documents:
            yield f"{each.problem.id}/{document.name}", utf8_bytes([document.text, "\n"])
        truth.append(f"{each.problem.id} {'Y' if each.same else 'N'}\n")
        facts = ("known_author", "questioned_author", "known_works", "questioned_works")
        origins.append({"id": each.problem.id} | {key: getattr(each, key) for key in facts})
    yield "truth.txt", utf8_bytes(truth)
    yield "origins.jsonl", json_lines(origins)
    if language:
        yield "contents.json", json.dumps({"language": language}).encode()


# --- The verdict files

FORMATS = ("jsonl", "csv", "parquet")
_CSV_COLUMNS = (
    "id",
    "verdict",
    "score",
    "log10_lr",
    "strength",
    "language",
    "reference",
    "warnings",
    "log10_lr_low",
    "log10_lr_high",
)


@dataclass(frozen=True)
class VerdictFiles:
    """The formats of the verdict files, and their number of shards."""

    formats: tuple[str, ...] = ("jsonl", "csv")
    shards: int = 1

    def name(self, format: str, shard: int = 0) -> str:
        """Returns the file name of one shard in one format."""
        part = f"-{shard:05d}-of-{self.shards:05d}" if self.shards > 1 else ""
        return f"verdicts{part}.{format}"

    def names(self) -> list[str]:
        """Returns the file names of all shards in all formats."""
        return [self.name(each, shard) for each in self.formats for shard in range(self.shards)]

    def shard_of(self, id: str) -> int:
        """Returns a problem's shard, which is the same on every worker and in every run."""
        digest = hashlib.sha256(id.encode("utf-8", "surrogatepass")).digest()
        return int.from_bytes(digest[:8]) % self.shards


DEFAULT_VERDICT_FILES = VerdictFiles()


def jsonl_names(files: Iterable[str], id: str | None = None) -> list[str]:
    """Picks a run's JSON Lines verdict files; with ``id``, only the shard that holds it."""
    names = sorted(name for name in files if re.fullmatch(r"verdicts(-\d+-of-\d+)?\.jsonl", name))
    if id is None or not names:
        return names
    return [names[VerdictFiles(shards=len(names)).shard_of(id)]]


def figure_columns(verdicts: Iterable[Verdict]) -> list[tuple[str, str]]:
    """Lists each ``(method, figure)`` in the order of its first use."""
    used = ((m, name) for v in verdicts for m, found in v.methods.items() for name in found)
    return list(dict.fromkeys(used))


def verdicts_csv(verdicts: Sequence[Verdict], figures: Sequence[tuple[str, str]] = ()) -> bytes:
    """Returns ``verdicts.csv``: the fixed columns, then ``figures`` (by default, all)."""
    figures = figures or figure_columns(verdicts)
    rows = []
    for verdict in verdicts:
        fixed = {name: getattr(verdict, name) for name in _CSV_COLUMNS}
        fixed["warnings"] = " | ".join(verdict.warnings)
        values = [verdict.methods.get(method, {}).get(name) for method, name in figures]
        rows.append([*fixed.values(), *values])
    return csv_bytes([*_CSV_COLUMNS, *(f"{m}.{name}" for m, name in figures)], rows)


# --- Verdicts for Parquet and BigQuery

# Figures are lists of named values, so that runs with different methods share one schema.
# A type is BigQuery's name for it, a dict for a record, or a list of one type for a repeated field.
_SCHEMA: dict[str, Any] = {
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


def _as_utf8(value: str) -> str:
    # Neither format takes the lone surrogates of a file name that is not Unicode.
    return value.encode("utf-8", "backslashreplace").decode()


_CASTS: dict[str, Any] = {"STRING": _as_utf8, "FLOAT": float, "INTEGER": int, "BOOLEAN": bool}


def verdict_row(verdict: Verdict, run_id: str) -> dict[str, Any]:
    """Converts a verdict to a row with the schema's fields and types."""
    lists = {
        "figures": [
            {"method": method, "name": name, "value": value}
            for method, found in verdict.methods.items()
            for name, value in found.items()
        ],
        "categories": [{"name": name, **found} for name, found in verdict.categories.items()],
        "contributions": [{"name": k, "value": v} for k, v in verdict.contributions.items()],
    }
    return dict(_cast({**verdict.to_json(), "run_id": run_id, **lists}, _SCHEMA))


def _cast(value: Any, kind: Any) -> Any:
    if isinstance(kind, dict):
        return {name: _cast(value[name], inner) for name, inner in kind.items()}
    if isinstance(kind, list):
        return [_cast(each, kind[0]) for each in value]
    return None if value is None else _CASTS[kind](value)


def bigquery_fields(record: Mapping[str, Any] = _SCHEMA) -> list[dict[str, Any]]:
    """Converts the schema to BigQuery's form."""
    fields = []
    for name, kind in record.items():
        mode, kind = ("REPEATED", kind[0]) if isinstance(kind, list) else ("NULLABLE", kind)
        nested = isinstance(kind, dict)
        shape = {"type": "RECORD", "fields": bigquery_fields(kind)} if nested else {"type": kind}
        fields.append({"name": name, "mode": mode, **shape})
    return fields


def verdicts_parquet(verdicts: Iterable[Verdict], run_id: str) -> bytes:
    """Serialises a Parquet file with a row for each verdict."""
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
    pq.write_table(pa.Table.from_pylist(rows, pa.schema(arrow(_SCHEMA))), stream)
    return bytes(stream.getvalue())
