"""The tables of everyday writing in docs/accuracy.md. About five minutes.

    python benchmarks/everyday_accuracy.py [--write] [--tables NAME ...]

It scores the held-out authors: choose no setting by it.
"""

import argparse
from collections.abc import Iterable, Sequence
from functools import partial
from statistics import fmean

from corpora import markdown_table
from everyday import conditions
from everyday.judging import NONE, judged
from scoring import publish

HEADER = ["Condition", "Problems", "AUC", "Cllr", "Strangers over 2", "over 10"]
HEADER += ["Authors over 10", "under 0.1"]


def table(rows: Iterable[conditions.Row], *, with_mean: bool = False) -> str:
    titles, counts, figures = [], [], []
    for title, found in rows:
        strangers = found.strangers_over(2), found.strangers_over(10)
        authors = found.authors_over(10), 1 - found.authors_over(0.1)
        titles.append(title)
        counts.append(len(found.verdicts))
        figures.append([found.auc, found.cllr, *strangers, *authors])
    if with_mean:
        titles.append("**Mean**")
        counts.append(None)
        figures.append(list(map(fmean, zip(*figures, strict=True))))
    lines = (
        [title, count, auc, cllr, *(f"{share:.1%}" for share in shares)]
        for title, count, (auc, cllr, *shares) in zip(titles, counts, figures, strict=True)
    )
    return markdown_table(HEADER, lines)


def kinds(some: Sequence[conditions.Kind], *, with_reference: bool = False) -> str:
    def answers(kind: conditions.Kind) -> conditions.Row:
        reference = conditions.reference(kind.source) if with_reference else NONE
        return kind.title, judged(kind.trials(), reference)

    return table(map(answers, some), with_mean=True)


def condition(name: str) -> str:
    return table(getattr(conditions, name)())


_CONDITIONS = "shared_text", "shared_form", "shared_damage", "across_genres", "wrong_reference"
TABLES = {
    "everyday": partial(kinds, conditions.EVERYDAY),
    "with_reference": partial(kinds, conditions.EVERYDAY, with_reference=True),
    "further": partial(kinds, conditions.FURTHER),
    **{name: partial(condition, name) for name in (*_CONDITIONS, "disguise", "message_lengths")},
    "known_texts": lambda: markdown_table(
        ["Condition", "Problems", "Result"], conditions.known_texts()
    ),
}


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--write", action="store_true", help="also update docs/accuracy.md")
    parser.add_argument("--tables", nargs="+", choices=TABLES, default=list(TABLES))
    options = parser.parse_args()
    for name in options.tables:
        publish("accuracy.md", name, TABLES[name](), write=options.write)


if __name__ == "__main__":
    main()
