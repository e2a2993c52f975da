"""The tables of everyday writing in docs/accuracy.md. About ten minutes.

    python benchmarks/everyday_accuracy.py [--write] [--tables NAME ...]

It scores the held-out authors: choose no setting by it.
"""

import argparse
from collections.abc import Iterable
from statistics import fmean

from corpora import markdown_table
from everyday import conditions
from scoring import publish

HEADER = ["Condition", "Problems", "AUC", "Cllr", "Strangers over 2", "over 10"]
HEADER += ["Authors over 10", "under 0.1"]
KINDS = ("no_reference", "with_reference", "genre_left_out", "language_left_out")
TRAPS = ("shared_text", "shared_form", "across_genres", "wrong_reference", "disguise")


def table(rows: Iterable[conditions.Row], *, with_mean: bool) -> str:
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


def one_hand_or_many() -> str:
    batches = conditions.batches_by_one_hand()
    different = fmean(verdict.verdict == "different" for verdict in batches.verdicts)
    rows = [["A batch by one hand", len(batches.verdicts), f"{different:.1%} are `different`"]]
    for title, pooled in (("Ten known texts by ten people", True), ("Ten by one person", False)):
        found = conditions.known_texts(pooled=pooled)
        warned = f"{found.warned('several hands'):.1%} are warned of as `several hands`"
        rows.append([title, len(found.verdicts), warned])
    return markdown_table(["Condition", "Problems", "Result"], rows)


def main() -> None:
    names = [*KINDS, *TRAPS, "one_hand_or_many"]
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--write", action="store_true", help="also update docs/accuracy.md")
    parser.add_argument("--tables", nargs="+", choices=names, default=names)
    options = parser.parse_args()
    for name in options.tables:
        if name in (*KINDS, *TRAPS):
            made = table(getattr(conditions, name)(), with_mean=name in KINDS)
        else:
            made = one_hand_or_many()
        publish("accuracy.md", name, made, write=options.write)


if __name__ == "__main__":
    main()
