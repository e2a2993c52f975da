"""The files, figures and page that ``samehand table`` writes."""

import io
import re
from collections import Counter
from collections.abc import Iterable, Iterator, Sequence
from functools import partial
from typing import TYPE_CHECKING, Any

import numpy as np

from samehand.formats.outputs.results import REJECTED, REPORT, SUMMARY
from samehand.formats.parsing.tables import csv_bytes
from samehand.formats.reports.figures import (
    PAGE_WIDTH,
    ClassMarkers,
    SavedFigure,
    component_axes,
    draw_dendrogram,
    draw_figure,
    draw_named_points,
    draw_radial_tree,
    figure_files,
    file_names,
    short_label,
    width_for,
)
from samehand.formats.reports.page import render
from samehand.formats.reports.plots import DIFFERENT, SAME
from samehand.formats.storage.run_folder import json_bytes, utf8_bytes
from samehand.stylometry.core.arrays import Floats
from samehand.stylometry.core.records import Rejection
from samehand.stylometry.tasks.tables.analyses import FrequencyTable, Marker
from samehand.stylometry.tasks.tables.counting import DELTAS, FrequencyRow

if TYPE_CHECKING:
    from matplotlib.figure import Figure


_FIGURES = ("dendrogram", "consensus", "pca", "zeta")
# No word has an underscore and no run of characters is this long, so no feature has this name.
ID = "text_id"
_STYLO_TABLE = "table_with_frequencies.txt"
_SHEETS = ("frequencies", "texts", "zeta", "pca", "pca_loadings", *(f"delta_{x}" for x in DELTAS))
NAMES = (
    *(f"{sheet}.{kind}" for sheet in _SHEETS for kind in ("csv", "parquet")),
    *file_names(_FIGURES),
    *("dendrogram.nwk", "consensus.nwk", _STYLO_TABLE, SUMMARY, REJECTED, REPORT),
)

_MAX_ROWS = 200
_MAX_COLUMNS = 10
_MAX_LISTED_MARKERS = 20
_MAX_MARKERS = 25
_MAX_LOADINGS = 50


def table_files(
    table: FrequencyTable, rejections: Sequence[Rejection]
) -> Iterator[tuple[str, bytes]]:
    """Yields the name and content of each output file."""
    ids = [row.id for row in table.rows]
    yield from _matrix_files("frequencies", ids, table.columns, table.frequencies)
    for name, distances in table.distances.items():
        yield from _matrix_files(f"delta_{name}", ids, ids, distances)
    about = [(row.id, row.text, row.author, row.words) for row in table.rows]
    yield from _record_files("texts", (ID, "source", "author", "words"), about)
    if table.options.zeta:
        yield from _record_files("zeta", Marker._fields, table.markers)
    if table.components:
        names = [f"PC{number + 1}" for number in range(len(table.components.shares))]
        yield from _matrix_files("pca", ids, names, table.components.scores)
        loadings = table.components.loadings
        yield from _matrix_files("pca_loadings", table.columns, names, loadings, "feature")
    for name, tree in (("dendrogram", table.tree), ("consensus", table.consensus)):
        if tree:
            yield f"{name}.nwk", utf8_bytes([tree.newick(ids), ";\n"])
    figures = _table_figures(table)
    yield from figure_files(figures)
    yield _STYLO_TABLE, _stylo_table(table)
    summary = table.summary(len(rejections))
    yield SUMMARY, json_bytes(summary)
    page = render(
        "table.html",
        summary=summary,
        options=table.options,
        rows=table.rows[:_MAX_ROWS],
        columns=table.columns[:_MAX_COLUMNS],
        nearest=_nearest_rows(table),
        markers=table.strongest_markers(_MAX_LISTED_MARKERS),
        figures=figures,
        rejections=rejections,
    )
    yield REPORT, page


def _nearest_rows(table: FrequencyTable) -> dict[str, list[tuple[str, float]]]:
    """Finds each listed row's nearest other row, and its distance, by each Delta."""
    nearest = {}
    for name, distances in table.distances.items():
        to_others = distances[:_MAX_ROWS].copy()
        np.fill_diagonal(to_others, np.inf)
        nearest[DELTAS[name]] = [(table.rows[row.argmin()].id, row.min()) for row in to_others]
    return nearest


def _matrix_files(
    name: str, ids: Sequence[str], columns: Sequence[str], values: Floats, key: str = ID
) -> Iterator[tuple[str, bytes]]:
    lines = ([id, *row.tolist()] for id, row in zip(ids, values, strict=True))
    yield f"{name}.csv", csv_bytes([key, *columns], lines)
    yield f"{name}.parquet", _parquet_bytes([key, *columns], [ids, *values.T])


def _record_files(
    name: str, header: Sequence[str], rows: Sequence[Sequence[object]]
) -> Iterator[tuple[str, bytes]]:
    yield f"{name}.csv", csv_bytes(header, rows)
    columns = ([row[at] for row in rows] for at in range(len(header)))
    yield f"{name}.parquet", _parquet_bytes(header, columns)


def _parquet_bytes(header: Sequence[str], columns: Iterable[Any]) -> bytes:
    import pyarrow as pa
    import pyarrow.parquet as pq

    stream = io.BytesIO()
    pq.write_table(pa.table(list(columns), names=list(header)), stream)
    return stream.getvalue()


def _stylo_table(table: FrequencyTable) -> bytes:
    """Writes the table as stylo does: a line a feature and a column a text, in per cent."""
    lines = [" ".join(f'"{name}"' for name in _stylo_names(table.rows))]
    for feature, shares in zip(table.columns, table.frequencies.T, strict=True):
        lines.append(" ".join([f'"{feature}"', *(f"{x:.15g}" for x in (100 * shares).tolist())]))
    return utf8_bytes(f"{line}\n" for line in lines)


def _stylo_names(rows: Sequence[FrequencyRow]) -> Iterator[str]:
    """Names rows ``author_title``, since stylo takes the class from before the underscore."""
    uses: Counter[str] = Counter()
    for row in rows:
        author, title = row.author or "", row.id
        if author and title.startswith((f"{author}/", f"{author}_")):
            title = title[len(author) + 1 :]
        parts = [re.sub(r"[\W_]+", ".", author)] if author else []
        name = "_".join([*parts, re.sub(r"\W+", "_", title)])
        uses[name] += 1
        yield name if uses[name] == 1 else f"{name}.{uses[name]}"


# --- Figures


def _table_figures(table: FrequencyTable) -> dict[str, SavedFigure]:
    """Draws the figures for which the table has enough rows and columns."""
    wanted = {
        "dendrogram": (table.tree, "Dendrogram", _draw_dendrogram),
        "consensus": (table.consensus, "Consensus tree", _draw_consensus),
        "pca": (table.components, "Principal components", _draw_components),
        "zeta": (table.markers, "Craig's Zeta", _draw_zeta),
    }
    markers = (each.feature for side in table.strongest_markers(_MAX_MARKERS) for each in side)
    names = [name for row in table.rows for name in (row.id, row.author or "")]
    names += [*table.columns, *markers]
    return {
        name: draw_figure(title, partial(draw, table), names)
        for name, (found, title, draw) in wanted.items()
        if found
    }


def _row_markers(table: FrequencyTable) -> ClassMarkers:
    """Rows are marked by author. Samples of texts without authors are marked by their text."""
    has_authors = any(row.author for row in table.rows)
    classes = [row.author if has_authors or not row.number else row.text for row in table.rows]
    return ClassMarkers([row.id for row in table.rows], classes)


def _features_title(table: FrequencyTable, count: str) -> str:
    options = table.options
    unit = "word" if options.counts_words and not table.is_unspaced else "character"
    features = f"{unit}s" if options.size == 1 else f"{unit} {options.size}-grams"
    culled = f", culled at {options.culling:g}%" if options.culling else ""
    return f"{count} most frequent {features}{culled}"


def _draw_dendrogram(table: FrequencyTable, figure: "Figure") -> None:
    assert table.tree
    title = _features_title(table, f"{len(table.columns):,}")
    scale = f"{DELTAS[table.options.distance]}, Ward's linkage"
    draw_dendrogram(figure, table.tree, _row_markers(table), title, scale)


def _draw_consensus(table: FrequencyTable, figure: "Figure") -> None:
    assert table.consensus
    counts, options = table.consensus_counts, table.options
    title = (
        f"{_features_title(table, f'{counts[0]:,}–{counts[-1]:,}')}\n{DELTAS[options.distance]}, "
        f"consensus of {len(counts)} trees at {options.consensus_strength:g}"
    )
    draw_radial_tree(figure, table.consensus, _row_markers(table), title)


def _draw_components(table: FrequencyTable, figure: "Figure") -> None:
    assert table.components
    (scores, loadings, shares), side = table.components, width_for(len(table.rows))
    figure.set_size_inches(side, 1.45 * side)
    title = f"{_features_title(table, f'{len(table.columns):,}')}, correlation matrix"
    labels, axes = _row_markers(table), component_axes(figure, (0, 0.5, 1, 0.5), shares, title)
    draw_named_points(axes, scores[:, :2], labels)

    longest = np.argsort(-np.hypot(*loadings[:, :2].T), kind="stable")[:_MAX_LOADINGS]
    title = f"Loadings of the {len(longest)} features that these components explain best"
    axes = component_axes(figure, (0, 0, 1, 0.42), shares, title)
    features = ClassMarkers([table.columns[at] for at in longest], [None] * len(longest))
    draw_named_points(axes, loadings[longest, :2], features)
    labels.legend(axes)


def _draw_zeta(table: FrequencyTable, figure: "Figure") -> None:
    sides = table.strongest_markers(_MAX_MARKERS)
    rows = max(*map(len, sides), 1)
    figure.set_size_inches(PAGE_WIDTH, 0.16 * rows + 0.2)
    longest = max(abs(marker.zeta - 1) for marker in table.markers) or 1
    for group, (markers, shade) in enumerate(zip(sides, (SAME, DIFFERENT), strict=True)):
        axes = figure.add_axes((0.58 * group, 0, 0.42, 1), xlim=(0, longest), ylim=(rows, -1))
        axes.barh(range(len(markers)), [abs(each.zeta - 1) for each in markers], 0.7, color=shade)
        axes.set_yticks(range(len(markers)), [short_label(each.feature) for each in markers])
        axes.tick_params(axis="y", length=0)
        authors = short_label(table.options.group_name(group))
        axes.set_title(f"Preferred by {authors} ({table.slices[group].rows:,} slices)")
        axes.set_xlabel("|Zeta − 1|: the lead in the share of slices")
