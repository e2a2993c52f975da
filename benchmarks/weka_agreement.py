"""Compares our MDL discretizers, C4.5 and PART with Weka's, on the same tables.

    SAMEHAND_CORPORA=DIR python benchmarks/weka_agreement.py

Needs Java and Debian's weka package, whose example data sets it also uses.
"""

import argparse
import os
import re
import subprocess
import sys
import tempfile
from collections.abc import Iterator
from pathlib import Path
from typing import NamedTuple

import arff
import numpy as np

from samehand.pipeline.cli.terminal import show, show_table
from samehand.stylometry.core.records import CorpusText, Document
from samehand.stylometry.estimators import (
    C45Classifier,
    FayyadIraniDiscretizer,
    KononenkoDiscretizer,
    PARTClassifier,
)
from samehand.stylometry.tasks.study import groups
from samehand.stylometry.tasks.study.settings import Scheme, StudySettings
from samehand.stylometry.tasks.study.table import (
    FeatureTable,
    TokenCounts,
    choose_markers,
    cut_text,
    marker_rates,
)
from samehand.stylometry.tasks.study.trials import discretize

JAR = Path("/usr/share/java/weka.jar")
EXAMPLES = Path("/usr/share/doc/weka/examples")
# Between them: many classes, mixed kinds of feature, and missing values.
EXAMPLE_NAMES = (
    "breast-cancer credit-g diabetes glass ionosphere iris labor segment-challenge soybean vote"
)
SCHEMES = [
    Scheme("none"),
    Scheme("equal_width", 3),
    Scheme("equal_width", 10),
    Scheme("equal_frequency", 2),
    Scheme("equal_frequency", 6),
    Scheme("fayyad_irani"),
    Scheme("kononenko"),
]
CLASSIFIERS = {"C4.5": (C45Classifier, "trees.J48"), "PART": (PARTClassifier, "rules.PART")}
DISCRETIZERS = {
    "Fayyad and Irani": (FayyadIraniDiscretizer, []),
    "Kononenko": (KononenkoDiscretizer, ["-K"]),
}


class Tables(NamedTuple):
    """The class is the last column. ``levels`` counts a column's categories; 0 if numeric."""

    source: str
    training: np.ndarray
    test: np.ndarray
    levels: list[int]


def weka(jar: Path, program: str, *arguments: object) -> str:
    command = ["java", "-cp", str(jar), f"weka.{program}", *map(str, arguments)]
    return subprocess.run(command, capture_output=True, text=True, check=True).stdout


def write_arff(path: Path, rows: np.ndarray, levels: list[int]) -> Path:
    kinds = [[str(code) for code in range(count)] or "NUMERIC" for count in levels]
    data = [
        [None if np.isnan(v) else int(v) if n else v for v, n in zip(row, levels, strict=True)]
        for row in rows.tolist()
    ]
    attributes = [(f"x{column}", kind) for column, kind in enumerate(kinds)]
    path.write_text(arff.dumps({"relation": "table", "attributes": attributes, "data": data}))
    return path


def same_predictions(tables: Tables, name: str, jar: Path, folder: Path) -> list[bool]:
    estimator, program = CLASSIFIERS[name]
    training = write_arff(folder / "training.arff", tables.training, tables.levels)
    test = write_arff(folder / "test.arff", tables.test, tables.levels)
    printed = weka(jar, f"classifiers.{program}", "-t", training, "-T", test, "-p", 0)
    theirs = map(int, re.findall(r"^ *\d+ +\d+:\d+ +\d+:(\d+)", printed, re.MULTILINE))
    model = estimator(nominal=np.flatnonzero(tables.levels[:-1]))
    ours = model.fit(tables.training[:, :-1], tables.training[:, -1]).predict(tables.test[:, :-1])
    return [a == b for a, b in zip(ours.tolist(), theirs, strict=True)]


def same_cuts(tables: Tables, name: str, jar: Path, folder: Path) -> list[bool]:
    """For each complete numeric feature, whether all cuts agree to the six decimals Weka prints."""
    estimator, flags = DISCRETIZERS[name]
    rows = tables.training
    columns = np.flatnonzero((np.array(tables.levels) == 0) & ~np.isnan(rows).any(axis=0))
    if not columns.size:
        return []
    source = write_arff(folder / "training.arff", rows, tables.levels)
    printed = weka(
        jar, "filters.supervised.attribute.Discretize", "-c", "last", *flags, "-i", source
    )
    declared = [line for line in printed.splitlines() if line.startswith("@attribute")]
    theirs = [list(map(float, re.findall(r"[f\d]-(-?[\d.]+)\]", declared[j]))) for j in columns]
    ours = estimator().fit(rows[:, columns], rows[:, -1]).cut_points_
    return [
        len(a) == len(b) and np.allclose(a, b, rtol=0, atol=1e-6)
        for a, b in zip(ours, theirs, strict=True)
    ]


def example_tables(folder: Path, names: list[str]) -> Iterator[Tables]:
    for name in names:
        loaded = arff.loads((folder / f"{name}.arff").read_text(), encode_nominal=True)
        rows = np.random.default_rng(0).permutation(np.array(loaded["data"], dtype=float))
        levels = [len(kind) if isinstance(kind, list) else 0 for _, kind in loaded["attributes"]]
        yield Tables("Weka's examples", rows[len(rows) // 3 :], rows[: len(rows) // 3], levels)


def novel_tables(folder: Path) -> Iterator[Tables]:
    """The study's tables for the authors in alphabetical pairs, and for all of them together."""
    settings = StudySettings()
    texts = [
        cut_text(
            CorpusText(p.stem.split("_")[0], p.stem, Document(p.name, p.read_text("utf-8-sig"))),
            settings.words,
        )
        for p in sorted(folder.glob("*.txt"))
    ]
    authors = sorted({text.author for text in texts})
    works = {author: [t.work for t in texts if t.author == author] for author in authors}
    held = groups.choose_test_works(works, [], settings.seed)
    for names in [*zip(authors[::2], authors[1::2], strict=False), authors]:
        own = [text for text in texts if text.author in names]
        usage = TokenCounts.total(TokenCounts.of(t) for t in own if t.work not in held)
        chosen = choose_markers(usage, settings.features)
        table = FeatureTable.stack([marker_rates(text, chosen) for text in own])
        training, test = groups.hold_out(table, held)
        for scheme in SCHEMES:
            coded = discretize(scheme, "TLd", training, test)
            yield Tables(
                "Novels, " + ("discretized" if coded.levels else "numeric"),
                np.column_stack([coded.training, np.searchsorted(names, training.authors)]),
                np.column_stack([coded.test, np.searchsorted(names, test.authors)]),
                [*(coded.levels or [0] * len(chosen)), len(names)],
            )


def compare(all_tables: list[Tables], jar: Path) -> dict[tuple[str, str], list[list[bool]]]:
    """By algorithm and source, each table's agreements: one a feature, or one a test row."""
    found: dict[tuple[str, str], list[list[bool]]] = {}
    with tempfile.TemporaryDirectory() as folder:
        for names, same in ((DISCRETIZERS, same_cuts), (CLASSIFIERS, same_predictions)):
            for name in names:
                for tables in all_tables:
                    if agreements := same(tables, name, jar, Path(folder)):
                        found.setdefault((name, tables.source), []).append(agreements)
    return found


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--jar", type=Path, default=JAR)
    parser.add_argument("--examples", type=Path, default=EXAMPLES)
    args = parser.parse_args()
    if not args.jar.is_file():
        sys.exit(f"{args.jar} is missing: install Debian's weka, or pass --jar")
    if not (corpora := os.environ.get("SAMEHAND_CORPORA")):
        sys.exit("SAMEHAND_CORPORA does not name the folder of corpora")
    tables = [
        *novel_tables(Path(corpora, "novels_en")),
        *example_tables(args.examples, EXAMPLE_NAMES.split()),
    ]
    show("Weka " + weka(args.jar, "core.Version").splitlines()[0])
    rows = [
        [*key, len(found), sum(map(sum, found)), sum(map(len, found)), min(map(np.mean, found))]
        for key, found in compare(tables, args.jar).items()
    ]
    show_table(["algorithm", "source", "tables", "same", "of", "worst table"], rows)


if __name__ == "__main__":
    main()
