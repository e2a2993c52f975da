"""File names and serialisers that all jobs share, and the answer and verdict files."""

import hashlib
import io
import json
from collections.abc import Iterable, Iterator, Mapping, Sequence
from typing import Any

from samehand.formats.parsing.ids import written_id
from samehand.formats.parsing.tables import csv_bytes
from samehand.formats.storage.run_folder import REJECTED_STATUS, RunFolder, Staged
from samehand.stylometry.core.records import Rejection
from samehand.stylometry.verifier.verdicts import Verdict

ANSWERS, ANSWERS_JSONL, ANSWERS_PAN13 = "answers.txt", "answers.jsonl", "answers-pan13.txt"
VERDICTS_JSONL, VERDICTS_CSV = "verdicts.jsonl", "verdicts.csv"
REJECTED, SUMMARY, REPORT = "rejected.jsonl", "summary.json", "report.html"
NAMES = (ANSWERS, ANSWERS_JSONL, VERDICTS_JSONL, VERDICTS_CSV, REJECTED, SUMMARY, REPORT)

_COLUMNS = ("id", "verdict", "score", "log10_lr", "strength", "language", "reference", "warnings")
_INTERVAL = ("log10_lr_low", "log10_lr_high")
Scores = Sequence[tuple[str, float]]


def encoded(lines: Iterable[str]) -> bytes:
    """Joins lines, which include their line ends, as UTF-8."""
    stream = io.BytesIO()
    # A file name that is not Unicode reaches an id as lone surrogates.
    stream.writelines(line.encode("utf-8", "backslashreplace") for line in lines)
    return stream.getvalue()


def json_line(value: Any) -> str:
    """One line of a JSON Lines file."""
    return json.dumps(value, allow_nan=False) + "\n"


def answer_files(scores: Scores, *, pan13: bool = False) -> dict[str, bytes]:
    """Returns the answer files by name.

    ``scores`` are sorted by id, with 0.5 for rejected problems.
    """
    flat = [(written_id(id), score) for id, score in scores]
    files = {
        ANSWERS: encoded(f"{id} {score:.6f}\n" for id, score in flat),
        ANSWERS_JSONL: encoded(json_line({"id": id, "value": score}) for id, score in scores),
    }
    if pan13:
        files[ANSWERS_PAN13] = encoded(
            f"{id} {'Y' if score > 0.5 else 'N' if score < 0.5 else '-'} {score:.6f}\n"
            for id, score in flat
        )
    return files


def rejection_lines(rejections: Iterable[Rejection]) -> Iterator[str]:
    """The lines of ``rejected.jsonl``, sorted by id."""
    for each in sorted(rejections, key=lambda each: (each.id, each.path)):
        yield json_line({"id": each.id, "path": each.path, "reason": each.reason})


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
    yield folder.stage(REJECTED, encoded(rejection_lines(rejections))), {**fields, **status}


def verdict_lines(verdicts: Iterable[Verdict]) -> Iterator[str]:
    """The lines of ``verdicts.jsonl``."""
    return (json_line(verdict.to_json()) for verdict in verdicts)


def figure_columns(verdicts: Iterable[Verdict]) -> list[tuple[str, str]]:
    """Each ``(method, figure)``, in the order of its first use."""
    used = ((m, name) for v in verdicts for m, found in v.methods.items() for name in found)
    return list(dict.fromkeys(used))


def verdicts_csv(verdicts: Sequence[Verdict], figures: Sequence[tuple[str, str]] = ()) -> bytes:
    """Returns ``verdicts.csv``: the fixed columns, then ``figures`` (by default, all)."""
    figures = figures or figure_columns(verdicts)
    rows = []
    for verdict in verdicts:
        fixed = [getattr(verdict, name) for name in _COLUMNS[:-1]] + [" | ".join(verdict.warnings)]
        fixed += [getattr(verdict, name) for name in _INTERVAL]
        rows.append(fixed + [verdict.methods.get(method, {}).get(name) for method, name in figures])
    return csv_bytes([*_COLUMNS, *_INTERVAL, *(f"{m}.{name}" for m, name in figures)], rows)


def problem_hash(verdict: Verdict) -> int:
    """Hashes a problem's id and files. `input_hash` sums these, so their order does not matter."""
    parts = [verdict.id, *(document["sha256"] for document in verdict.documents)]
    return int.from_bytes(hashlib.sha256(json.dumps(parts).encode()).digest())


def input_hash(problem_hashes: Iterable[int]) -> str:
    """One hash for a run's whole input, from each `problem_hash`."""
    return f"{sum(problem_hashes) % (1 << 256):064x}"


def parquet_bytes(header: Sequence[str], columns: Iterable[Any]) -> bytes:
    """A Parquet file. Each of ``columns`` is a list or an array."""
    import pyarrow
    import pyarrow.parquet

    stream = io.BytesIO()
    pyarrow.parquet.write_table(pyarrow.table(list(columns), names=list(header)), stream)
    return stream.getvalue()
