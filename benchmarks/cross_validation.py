"""Judges a design on training problems alone, holding out one genre at a time.

    python benchmarks/cross_validation.py [--config NAME|FILE] [--methods NAME ...]

It also tries a calibration on pseudo-problems, made from each set's known texts without labels.
"""

import argparse
from collections.abc import Callable, Sequence
from dataclasses import replace

from corpora import PAN14, Labelled, markdown_table
from scoring import Scored
from training_sets import Row, TrainingSet, calibrated, only, training_sets, with_reference

from samehand.pipeline import Config, load_config
from samehand.stylometry.core.records import Problem
from samehand.stylometry.text.splitting import equal_chunks
from samehand.stylometry.verifier.calibration import Calibration
from samehand.stylometry.verifier.verdicts import Judge


def pseudo_problems(source: TrainingSet) -> TrainingSet:
    """One known text, or half of the only one, is questioned against its fellows and against the
    next problem's. Problems that share an author make some of the second kind wrong."""
    sides = []
    for problem in source.labelled.problems:
        first, *rest = problem.known
        if not rest:
            first, *rest = (replace(first, text=half) for half in equal_chunks(first.text, 2))
        sides.append((first, tuple(rest)))
    problems, truth = [], {}
    for number, (questioned, own) in enumerate(sides):
        for same, known in ((True, own), (False, sides[number - len(sides) // 2][1])):
            problems.append(Problem(f"{number} {same}", known, questioned, source.language))
            truth[problems[-1].id] = same
    return replace(source, labelled=Labelled(problems, truth))


def applied(
    rows: Sequence[Row], settings: Config, calibration_for: Callable[[TrainingSet], Calibration]
) -> dict[TrainingSet, Scored]:
    found = {}
    for source in dict.fromkeys(row.source for row in rows):
        fitted = (calibration_for(source),)
        judge = Judge(settings, fitted, training_languages=frozenset([source.language]))
        verdicts = (judge.decide(row.measurement) for row in rows if row.source is source)
        found[source] = Scored.of(verdicts, source.labelled.truth)
    return found


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--config", default="default")
    parser.add_argument("--methods", nargs="+", default=["cohort"], help="the methods to fuse")
    args = parser.parse_args()
    settings = load_config(args.config, {"methods": args.methods})

    def measured(sets: Sequence[TrainingSet]) -> list[Row]:
        return only(list(with_reference(sets, settings)), settings.methods)

    rows = measured(training_sets())
    designs = {
        "The other genres' labels": lambda source: calibrated(
            [row for row in rows if row.source.genre != source.genre], settings
        ),
        "The set's own pseudo-problems": lambda source: calibrated(
            measured([pseudo_problems(source)]), settings
        ),
    }
    table = []
    for title, design in designs.items():
        scored = applied(rows, settings, design)
        for kind, is_pan in (("PAN 2014 training", True), ("built", False)):
            pooled = sum((s for of, s in scored.items() if (of.name in PAN14) == is_pan), Scored())
            figures = [pooled[key] for key in ("auc", "final", "cllr")]
            table.append([title, kind, *figures, pooled.above_ten(False), pooled.above_ten(True)])
    header = ["Calibrated on", "Problems", "AUC", "Final", "Cllr"]
    header += ["LR > 10, different", "LR > 10, same"]
    print(markdown_table(header, table))


if __name__ == "__main__":
    main()
