"""Accuracy in kinds and languages that no part of the model was fitted on. About twenty minutes.

    python benchmarks/left_out.py [--write]

It trains the model anew without each group of sources, and scores their held-out authors.
"""

import argparse
import os

from everyday.conditions import EVERYDAY, FURTHER, reference
from everyday.judging import NONE, judged
from everyday.sources import parts
from everyday_accuracy import table
from scoring import publish

from samehand.stylometry.training.rebuild import PreparedTraining, prepare

# A source goes if any of its texts has one of the group's values.
GROUPS = {
    "kind_left_out": (
        "genre",
        [
            {"tweets", "email", "diary", "drama", "essay"},
            {"blog", "sms", "forum", "letter", "fiction"},
        ],
    ),
    "language_left_out": ("language", [{"ja", "es", "de"}, {"zh", "fr", "it"}]),
}


def left_out(training: PreparedTraining, field: str, groups: list[set[str]]) -> str:
    rows, referenced = [], []
    for values in groups:
        sources = {text.source for text in training.corpus.texts if getattr(text, field) in values}
        model = training.model(left_out=sources)
        for kind in (*EVERYDAY, *FURTHER):
            if kind.source in sources:
                rows.append((kind.title, judged(kind.trials(), NONE, model)))
                referenced.append(
                    (kind.title, judged(kind.trials(), reference(kind.source), model))
                )
    mean = table(referenced, with_mean=True).splitlines()[-1]
    return f"{table(rows, with_mean=True)}\n{mean.replace('Mean', 'Mean, with a reference')}"


if __name__ == "__main__":
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--write", action="store_true", help="also update docs/accuracy.md")
    options = parser.parse_args()
    prepared = prepare(parts()[0], workers=min(os.cpu_count() or 1, 4))
    for name, how in GROUPS.items():
        publish("accuracy.md", name, left_out(prepared, *how), write=options.write)
