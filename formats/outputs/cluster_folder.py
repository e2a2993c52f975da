"""The files that ``samehand cluster`` writes."""

from collections.abc import Iterator, Mapping, Sequence
from typing import Any

from samehand.formats.outputs.results import (
    REJECTED,
    REPORT,
    SUMMARY,
    encoded,
    json_line,
)
from samehand.formats.parsing.tables import csv_bytes
from samehand.formats.reports.cluster import cluster_report
from samehand.formats.reports.figures.cluster import FIGURES, cluster_figures
from samehand.formats.reports.figures.saving import figure_files, file_names
from samehand.formats.storage.run_folder import json_bytes
from samehand.stylometry.calibration.calibration import probability
from samehand.stylometry.clustering.results import Clustering
from samehand.stylometry.core.records import Rejection

CLUSTERS, NEWICK, EDGES, NODES = "clusters.jsonl", "tree.nwk", "edges.csv", "nodes.csv"
NAMES = (CLUSTERS, NEWICK, EDGES, NODES, SUMMARY, REJECTED, REPORT, *file_names(FIGURES))
# Gephi drops an edge that weighs nothing.
_LEAST_WEIGHT = 0.001


def cluster_files(
    found: Clustering, summary: Mapping[str, Any], rejections: Sequence[Rejection]
) -> Iterator[tuple[str, bytes]]:
    """Each file's name and content."""
    yield CLUSTERS, encoded(map(json_line, found.rows))
    yield SUMMARY, json_bytes(summary)
    trees = [shard.partition.dendrogram().newick(shard.ids) for shard in found.shards]
    yield NEWICK, encoded([trees[0] if len(trees) == 1 else f"({','.join(trees)})", ";\n"])

    rows = [row for row in found.rows if not row["copy_of"]]
    nodes = ([row[key] for key in ("id", "id", "cluster", "author", "words")] for row in rows)
    yield NODES, csv_bytes(("Id", "Label", "cluster", "author", "words"), nodes)
    header = ("Source", "Target", "Type", "Weight", "log10_lr", "cosine")
    yield EDGES, csv_bytes(header, _edges(rows))

    figures = cluster_figures(found)
    yield from figure_files(figures)
    yield REPORT, cluster_report(summary, found.rows, figures, len(found.drawn.ids), rejections)


def _edges(rows: Sequence[Mapping[str, Any]]) -> Iterator[list[object]]:
    """Each pair once. Its weight is the probability of one hand at even odds."""
    pairs = {
        tuple(sorted((row["id"], near["id"]))): near for row in rows for near in row["neighbours"]
    }
    for pair, near in sorted(pairs.items()):
        weight = max(round(probability(near["log10_lr"] or 0), 3), _LEAST_WEIGHT)
        yield [*pair, "Undirected", weight, near["log10_lr"], near["cosine"]]
