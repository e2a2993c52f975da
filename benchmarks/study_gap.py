"""Measures how far cross-validation and grouped folds are from held-out works, on six pairs.

    SAMEHAND_CORPORA=DIR python benchmarks/study_gap.py [--workers N] [--out DIR]

It runs the full grid once. Since much depends on which novel is held out, it then holds out each
author's first, second and third novel in turn, without discretization.
"""

import argparse
import tempfile
from pathlib import Path
from typing import Any

from corpora import corpus_path

from samehand.pipeline.cli.terminal import show, show_table
from samehand.pipeline.jobs.study import study
from samehand.pipeline.runners import Execution
from samehand.stylometry.tasks.study.results import summarize

# The men and the women of novels_en, each paired in alphabetical order.
PAIRS = [
    ("Chesterton", "Conrad"),
    ("Doyle", "Forster"),
    ("Hardy", "Stevenson"),
    ("Barclay", "Burnett"),
    ("Corelli", "Schreiner"),
    ("Ward", "Woolf"),
]
COLUMNS = ("cv_accuracy", "grouped_cv_accuracy", "test_accuracy", "gap", "grouped_gap")


def show_summaries(heading: str, summaries: dict[str, dict[str, Any]]) -> None:
    rows = [[name, *(means[column] for column in COLUMNS)] for name, means in summaries.items()]
    show_table([heading, *COLUMNS], rows)
    show()


def measure(novels: Path, out: Path, execution: Execution) -> None:
    full = study(novels, out / "full", authors=PAIRS, execution=execution)
    assert full is not None
    by_pair = {", ".join(group["authors"]): group["summary"] for group in full["groups"]}
    show_summaries("full grid", by_pair | {"mean": full["summary"]})
    show_summaries("classifier", full["by_classifier"])
    show_summaries("discretizer", full["by_discretizer"])
    show(f"models: {full['models']}")
    show()

    works = [
        sorted(p.stem for p in novels.glob(f"{author}_*")) for pair in PAIRS for author in pair
    ]
    by_turn, rows = {}, []
    for turn, held_out in enumerate(zip(*works, strict=True), 1):
        result = study(
            novels,
            out / f"turn-{turn}",
            authors=PAIRS,
            test_works=held_out,
            discretizers=("none",),
            execution=execution,
        )
        assert result is not None
        by_turn[f"novel {turn}"] = result["summary"]
        rows += result["results"]
    show_summaries("held out", by_turn | {"mean": summarize(rows)})


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--workers", type=int)
    parser.add_argument("--out", type=Path, help="keep the studies' folders here")
    args = parser.parse_args()
    with tempfile.TemporaryDirectory() as scratch:
        measure(corpus_path("novels_en"), args.out or Path(scratch), Execution(args.workers))


if __name__ == "__main__":
    main()
