"""The files that a study leaves in its output folder."""

from collections.abc import Iterable, Mapping
from typing import Any

from samehand.formats.inputs.feature_table import as_arff, as_csv
from samehand.formats.outputs.results import REJECTED, REPORT
from samehand.formats.parsing.tables import csv_bytes
from samehand.formats.reports.study import study_report
from samehand.formats.storage.run_folder import json_bytes
from samehand.stylometry.study.groups import Group

STUDY, RESULTS = "study.json", "results.csv"
_TABLE_WRITERS = {"csv": as_csv, "arff": as_arff}


def file_names(groups: int) -> list[str]:
    """Every file that a study of so many groups of authors may write."""
    tables = [
        _table_name(number, kind, extension)
        for number in range(1, groups + 1)
        for kind in ("training", "test")
        for extension in _TABLE_WRITERS
    ]
    return [STUDY, REPORT, RESULTS, REJECTED, *tables]


def study_files(study: Mapping[str, Any], groups: Iterable[Group]) -> dict[str, bytes]:
    """Each file's content, by its name."""
    rows = study["results"]
    files = {
        STUDY: json_bytes(study),
        REPORT: study_report(study),
        RESULTS: csv_bytes(rows[0], (row.values() for row in rows)),
    }
    for group in groups:
        for kind, table in (("training", group.training), ("test", group.test)):
            if table is not None:
                for extension, write in _TABLE_WRITERS.items():
                    files[_table_name(group.number, kind, extension)] = write(table)
    return files


def _table_name(number: int, kind: str, extension: str) -> str:
    return f"tables/group-{number}-{kind}.{extension}"
