"""The files that ``samehand table`` writes."""

import re
from collections import Counter
from collections.abc import Iterator, Sequence

from samehand.formats.outputs.results import (
    REJECTED,
    REPORT,
    SUMMARY,
    encoded,
    parquet_bytes,
)
from samehand.formats.parsing.tables import csv_bytes
from samehand.formats.reports.figures.saving import figure_files, file_names
from samehand.formats.reports.figures.table import FIGURES, table_figures
from samehand.formats.reports.table import table_report
from samehand.formats.storage.run_folder import json_bytes
from samehand.stylometry.core.records import Rejection
from samehand.stylometry.tables.counting import FrequencyRow
from samehand.stylometry.tables.deltas import Floats
from samehand.stylometry.tables.options import DELTAS
from samehand.stylometry.tables.results import FrequencyTable
from samehand.stylometry.tables.zeta import Marker

# No word has an underscore and no run of characters is this long, so no feature has this name.
ID = "text_id"
FOR_STYLO = "table_with_frequencies.txt"
_SHEETS = ("frequencies", "texts", "zeta", "pca", "pca_loadings", *(f"delta_{x}" for x in DELTAS))
NAMES = (
    *(f"{sheet}.{kind}" for sheet in _SHEETS for kind in ("csv", "parquet")),
    *file_names(FIGURES),
    *("dendrogram.nwk", "consensus.nwk", FOR_STYLO, SUMMARY, REJECTED, REPORT),
)


def table_files(
    table: FrequencyTable, rejections: Sequence[Rejection]
) -> Iterator[tuple[str, bytes]]:
    """Each file's name and content."""
    ids = [row.id for row in table.rows]
    yield from _matrix("frequencies", ids, table.columns, table.frequencies)
    for name, distances in table.distances.items():
        yield from _matrix(f"delta_{name}", ids, ids, distances)
    about = [(row.id, row.text, row.author, row.words) for row in table.rows]
    yield from _records("texts", (ID, "source", "author", "words"), about)
    if table.options.zeta:
        yield from _records("zeta", Marker._fields, table.markers)
    if table.components:
        names = [f"PC{number + 1}" for number in range(len(table.components.shares))]
        yield from _matrix("pca", ids, names, table.components.scores)
        yield from _matrix(
            "pca_loadings", table.columns, names, table.components.loadings, "feature"
        )
    for name, tree in (("dendrogram", table.tree), ("consensus", table.consensus)):
        if tree:
            yield f"{name}.nwk", encoded([tree.newick(ids), ";\n"])
    figures = table_figures(table)
    yield from figure_files(figures)
    yield FOR_STYLO, _for_stylo(table)
    summary = table.summary(len(rejections))
    yield SUMMARY, json_bytes(summary)
    yield REPORT, table_report(table, summary, figures, rejections)


def _matrix(
    name: str, ids: Sequence[str], columns: Sequence[str], values: Floats, key: str = ID
) -> Iterator[tuple[str, bytes]]:
    lines = ([id, *row.tolist()] for id, row in zip(ids, values, strict=True))
    yield f"{name}.csv", csv_bytes([key, *columns], lines)
    yield f"{name}.parquet", parquet_bytes([key, *columns], [ids, *values.T])


def _records(
    name: str, header: Sequence[str], rows: Sequence[Sequence[object]]
) -> Iterator[tuple[str, bytes]]:
    yield f"{name}.csv", csv_bytes(header, rows)
    columns = ([row[at] for row in rows] for at in range(len(header)))
    yield f"{name}.parquet", parquet_bytes(header, columns)


def _for_stylo(table: FrequencyTable) -> bytes:
    """As stylo saves its own table: a line a feature, a column a text, in per cent."""
    lines = [" ".join(f'"{name}"' for name in _stylo_names(table.rows))]
    for feature, shares in zip(table.columns, table.frequencies.T, strict=True):
        lines.append(" ".join([f'"{feature}"', *(f"{x:.15g}" for x in (100 * shares).tolist())]))
    return encoded(f"{line}\n" for line in lines)


def _stylo_names(rows: Sequence[FrequencyRow]) -> Iterator[str]:
    """``author_title``, since stylo takes a text's class from before the first underscore."""
    uses: Counter[str] = Counter()
    for row in rows:
        author, title = row.author or "", row.id
        if author and title.startswith((f"{author}/", f"{author}_")):
            title = title[len(author) + 1 :]
        parts = [re.sub(r"[\W_]+", ".", author)] if author else []
        name = "_".join([*parts, re.sub(r"\W+", "_", title)])
        uses[name] += 1
        yield name if uses[name] == 1 else f"{name}.{uses[name]}"
