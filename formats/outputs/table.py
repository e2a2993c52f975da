"""The files, figures and page that ``samehand table`` writes."""

import re
from collections import Counter
from collections.abc import Iterator, Mapping, Sequence
from functools import partial
from typing import TYPE_CHECKING, Any

import numpy as np

from samehand.formats.outputs.results import REJECTED, REPORT, SUMMARY, encoded, parquet_bytes
from samehand.formats.parsing.tables import csv_bytes
from samehand.formats.reports.figures import (
    WIDTH,
    Markings,
    Saved,
    component_axes,
    dendrogram,
    figure_files,
    file_names,
    label,
    named_points,
    radial_tree,
    saved,
    side_for,
)
from samehand.formats.reports.page import render
from samehand.formats.reports.plots import DIFFERENT, SAME
from samehand.formats.storage.run_folder import json_bytes
from samehand.stylometry.core.records import Rejection
from samehand.stylometry.tasks.tables.analyses import Floats, FrequencyTable, Marker
from samehand.stylometry.tasks.tables.counting import DELTAS, FrequencyRow

if TYPE_CHECKING:
    from matplotlib.figure import Figure


# --- The figures of a frequency table: its dendrogram, consensus tree, PCA and Zeta.

FIGURES = ("dendrogram", "consensus", "pca", "zeta")
_MOST_LOADINGS, _MOST_MARKERS = 50, 25


def table_figures(table: FrequencyTable) -> dict[str, Saved]:
    """Those of `FIGURES` that the table has enough rows and columns for."""
    wanted = {
        "dendrogram": (table.tree, "Dendrogram", _dendrogram),
        "consensus": (table.consensus, "Consensus tree", _consensus),
        "pca": (table.components, "Principal components", _components),
        "zeta": (table.markers, "Craig's Zeta", _zeta),
    }
    markers = (each.feature for side in table.strongest_markers(_MOST_MARKERS) for each in side)
    names = [
        *(x for row in table.rows for x in (row.id, row.author or "")),
        *table.columns,
        *markers,
    ]
    return {
        name: saved(title, partial(draw, table), names)
        for name, (found, title, draw) in wanted.items()
        if found
    }


def _labels(table: FrequencyTable) -> Markings:
    """Rows are marked by author. Samples of texts without authors are marked by their text."""
    has_authors = any(row.author for row in table.rows)
    classes = [row.author if has_authors or not row.number else row.text for row in table.rows]
    return Markings([row.id for row in table.rows], classes)


def _features(table: FrequencyTable, count: str) -> str:
    options = table.options
    unit = "word" if options.counts_words and not table.is_unspaced else "character"
    features = f"{unit}s" if options.size == 1 else f"{unit} {options.size}-grams"
    culled = f", culled at {options.culling:g}%" if options.culling else ""
    return f"{count} most frequent {features}{culled}"


def _dendrogram(table: FrequencyTable, figure: "Figure") -> None:
    assert table.tree
    title = _features(table, f"{len(table.columns):,}")
    scale = f"{DELTAS[table.options.distance]}, Ward's linkage"
    dendrogram(figure, table.tree, _labels(table), title, scale)


def _consensus(table: FrequencyTable, figure: "Figure") -> None:
    assert table.consensus
    counts, options = table.consensus_counts, table.options
    title = (
        f"{_features(table, f'{counts[0]:,}–{counts[-1]:,}')}\n{DELTAS[options.distance]}, "
        f"consensus of {len(counts)} trees at {options.consensus_strength:g}"
    )
    radial_tree(figure, table.consensus, _labels(table), title)


def _components(table: FrequencyTable, figure: "Figure") -> None:
    assert table.components
    (scores, loadings, shares), side = table.components, side_for(len(table.rows))
    figure.set_size_inches(side, 1.45 * side)
    title = f"{_features(table, f'{len(table.columns):,}')}, correlation matrix"
    labels, axes = _labels(table), component_axes(figure, (0, 0.5, 1, 0.5), shares, title)
    named_points(axes, scores[:, :2], labels)

    longest = np.argsort(-np.hypot(*loadings[:, :2].T), kind="stable")[:_MOST_LOADINGS]
    title = f"Loadings of the {len(longest)} features that these components explain best"
    axes = component_axes(figure, (0, 0, 1, 0.42), shares, title)
    features = Markings([table.columns[at] for at in longest], [None] * len(longest))
    named_points(axes, loadings[longest, :2], features)
    labels.legend(axes)


def _zeta(table: FrequencyTable, figure: "Figure") -> None:
    sides = table.strongest_markers(_MOST_MARKERS)
    rows = max(*map(len, sides), 1)
    figure.set_size_inches(WIDTH, 0.16 * rows + 0.2)
    longest = max(abs(marker.zeta - 1) for marker in table.markers) or 1
    for group, (markers, shade) in enumerate(zip(sides, (SAME, DIFFERENT), strict=True)):
        axes = figure.add_axes((0.58 * group, 0, 0.42, 1), xlim=(0, longest), ylim=(rows, -1))
        axes.barh(range(len(markers)), [abs(each.zeta - 1) for each in markers], 0.7, color=shade)
        axes.set_yticks(range(len(markers)), [label(each.feature) for each in markers])
        axes.tick_params(axis="y", length=0)
        authors = label(table.options.group_name(group))
        axes.set_title(f"Preferred by {authors} ({table.slices[group].rows:,} slices)")
        axes.set_xlabel("|Zeta − 1|: the lead in the share of slices")


# --- The page of a frequency table: its figures, first columns, nearest rows and Zeta's markers.

_MOST_ROWS, _MOST_COLUMNS, _MOST_LISTED_MARKERS = 200, 10, 20


def table_report(
    table: FrequencyTable,
    summary: Mapping[str, Any],
    figures: Mapping[str, Saved],
    rejections: Sequence[Rejection],
) -> bytes:
    """The HTML page of a table."""
    rows = table.rows[:_MOST_ROWS]
    nearest = {}
    for name, distances in table.distances.items():
        to_others = distances[: len(rows)].copy()
        np.fill_diagonal(to_others, np.inf)
        nearest[DELTAS[name]] = [(table.rows[row.argmin()].id, row.min()) for row in to_others]
    return render(
        "table.html",
        summary=summary,
        options=table.options,
        rows=rows,
        columns=table.columns[:_MOST_COLUMNS],
        nearest=nearest,
        markers=table.strongest_markers(_MOST_LISTED_MARKERS),
        figures=figures,
        rejections=rejections,
    )


# --- The files that ``samehand table`` writes.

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
