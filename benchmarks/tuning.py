"""Tunes on each PAN training set, and scores the configs on PAN 2014's test sets beside `paper`."""

import json
import tempfile
import time
from pathlib import Path

import numpy as np
from corpora import PAN14, corpus_path, markdown_table, problem_set

from samehand.pipeline.jobs.tune import tune
from samehand.pipeline.jobs.verify import verify_corpus
from samehand.stylometry.evaluation.metrics import Answers


def scores_of(name: str, config: str | Path, out: Path) -> dict[str, float]:
    verify_corpus(corpus_path(name), out, config=config)
    answers = map(json.loads, (out / "answers.jsonl").read_text().splitlines())
    return {answer["id"]: answer["value"] for answer in answers}


def gain_interval(truth: np.ndarray, paper: np.ndarray, tuned: np.ndarray) -> np.ndarray:
    """A paired bootstrap over problems."""
    size = len(truth)
    weights = np.random.default_rng(0).multinomial(size, np.ones(size) / size, 2000).astype(float)
    before, after = (
        answers.measures(weights[:, answers.order])["final"]
        for answers in (Answers(truth, paper), Answers(truth, tuned))
    )
    return np.quantile(after - before, [0.025, 0.975])


def main(work: Path) -> None:
    rows, pooled = [], []
    for name in ("pan13", *(f"pan14/{corpus}" for corpus in PAN14)):
        began = time.monotonic()
        result = tune(corpus_path(f"{name}/train"), work / "tuned")
        seconds = round(time.monotonic() - began)
        found = [result[key] or {} for key in ("start", "selected", "nested")]
        tested = [None, None]
        if name == "pan13":
            accuracies = [each["accuracy"] for each in found]
            rows.append(["pan13, accuracy", *accuracies, *tested, seconds])
        else:
            truth = problem_set(f"{name}/test").truth
            both = [
                scores_of(f"{name}/test", config, work / "verified")
                for config in ("paper", work / "tuned" / "config.yaml")
            ]
            columns = np.array([[side[id] for id in truth] for side in (truth, *both)], float)
            tested = [Answers(columns[0], scores).report()["final"] for scores in columns[1:]]
            pooled.append(columns)
        rows.append([name, *(each.get("final") for each in found), *tested, seconds])

    truth, *sides = np.hstack(pooled)
    reports = [Answers(truth, scores).report() for scores in sides]
    for measure in ("final", "auc", "c_at_1"):
        rows.append([f"pooled, {measure}", None, None, None, *(r[measure] for r in reports), None])
    header = ["Set", "paper", "Selected", "Nested", "Test, paper", "Test, tuned", "Seconds"]
    print(markdown_table(header, rows))
    low, high = gain_interval(truth, *sides)
    print(f"\nThe pooled gain on {len(truth)} problems: 95% interval {low:.3f} to {high:.3f}")


if __name__ == "__main__":
    with tempfile.TemporaryDirectory() as folder:
        main(Path(folder))
