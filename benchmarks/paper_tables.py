"""Prints our version of Tables 5, 6 and 7 of Halvani, Steinebach and Zimmermann (2013).

SAMEHAND_CORPORA=... python benchmarks/paper_tables.py [--set KEY=VALUE]...
"""

import argparse
import statistics
from collections import defaultdict
from collections.abc import Iterator, Mapping, Sequence
from typing import Any

from corpora import Labelled, built_set, markdown_table, problem_set

from samehand.pipeline.config.loading import Config, load_config
from samehand.stylometry.core.errors import InputError
from samehand.stylometry.verifier.in_process import measure_all
from samehand.stylometry.verifier.measuring import References
from samehand.stylometry.verifier.verdicts import DIFFERENT, SAME, Judge

LANGUAGES = {"es": "Spanish", "en": "English", "el": "Greek", "de": "German"}
SIZES = {"es": 5, "en": 10, "el": 20, "de": 40}
PAN = ("es", "en", "el")

# The paper's accuracies in percent, in the order of LANGUAGES.
COMBINATIONS = {
    "1-3-9": (80, 90, 70, 67.5),
    "1-3-7-8-12": (80, 80, 65, 77.5),
    "1-2-3": (80, 80, 55, 75),
    "1-4-9": (80, 80, 60, 62.5),
    "1-3-9-11-12": (80, 80, 55, 62.5),
    "7-9-11": (60, 60, 50, 60),
    "3-6-7-11-12": (60, 50, 55, 62.5),
    "2-5-6": (80, 40, 40, 65),
    "3-7-9": (20, 70, 50, 67.5),
    "4-6-7": (40, 40, 60, 60),
}
# F3's n and top, F9's top, and the paper's accuracies. It lists two settings twice.
PARAMETERS = (
    (7, 100, None, (80, 90, 70)),
    (6, 100, None, (80, 100, 65.5)),
    (7, 100, None, (80, 80, 70)),
    (6, 200, None, (80, 100, 55)),
    (7, 100, 160, (80, 80, 60)),
    (7, 100, 160, (80, 80, 55)),
    (2, 100, None, (80, 100, 40)),
    (3, None, None, (60, 80, 55)),
    (2, None, None, (80, 80, 45)),
    (6, None, None, (40, 80, 50)),
)

Accuracies = Mapping[str, float]
Verdicts = list[tuple[str, str, bool]]
"""Each problem's language, verdict and truth."""


def verdicts(labelled: Labelled, config: Config) -> Verdicts:
    judge = Judge(config)
    return [
        (found.language, judge.decide(found).verdict, labelled.truth[found.id])
        for found in measure_all(labelled.problems, config, References())
    ]


def accuracies(found: Verdicts) -> Accuracies:
    """In percent, by language. Undecided is wrong, and so is a rejected problem."""
    right: dict[str, int] = defaultdict(int)
    for code, verdict, same in found:
        right[code] += verdict == (SAME if same else DIFFERENT)
    return {code: 100 * count / SIZES[code] for code, count in right.items()}


def mean(found: Accuracies, codes: Sequence[str]) -> float:
    return statistics.fmean(found[code] for code in codes)


def weighted(found: Accuracies, codes: Sequence[str]) -> float:
    # Whole problems, since the paper's 65.5% of 20 can only be 13.
    right = sum(round(found[code] * SIZES[code] / 100) for code in codes)
    return 100 * right / sum(SIZES[code] for code in codes)


def cells(
    ours: Accuracies, published: Sequence[float], shown: Sequence[str], over: Sequence[str]
) -> Iterator[str]:
    """The ``shown`` languages, then the mean and weighted accuracy ``over`` some."""
    sides = ours, dict(zip(LANGUAGES, published, strict=False))
    columns = [[*map(s.get, shown), mean(s, over), weighted(s, over)] for s in sides]
    for own, theirs in zip(*columns, strict=True):
        yield f"{round(own, 1):g} ({round(theirs, 1):g})"


def show(title: str, first: Sequence[str], codes: Sequence[str], rows: list[list[Any]]) -> None:
    header = [*first, *(LANGUAGES[code] for code in codes), "Mean", "Weighted"]
    print(f"### {title}\n\n{markdown_table(header, rows)}\n", flush=True)


def show_combinations(found: Mapping[str, Verdicts]) -> None:
    for title, shown, over in (
        ("Table 5: the PAN 2013 training set", PAN, PAN),
        ("Table 6: with the German set", ("de",), tuple(LANGUAGES)),
    ):
        rows = [
            [name.replace("-", ", "), *cells(accuracies(found[name]), published, shown, over)]
            for name, published in COMBINATIONS.items()
        ]
        show(title, ["Categories"], shown, rows)


def show_parameters(pan: Labelled, base: Config) -> None:
    rows = []
    for size, letters, tokens, published in PARAMETERS:
        changed = {"F3": {"n": size, "top": letters}, "F9": {"top": tokens}}
        ours = accuracies(verdicts(pan, load_config(base, {"knn.parameters": changed})))
        rows.append([size, letters or "all", tokens or "all", *cells(ours, published, PAN, PAN)])
    show("Table 7: parameters of F1, F3, F9", ["F3 n", "F3 top", "F9 top"], PAN, rows)


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__.splitlines()[0])
    parser.add_argument("--set", action="append", default=[], metavar="KEY=VALUE")
    overrides = parser.parse_args().set
    try:
        base = load_config("paper", overrides)
    except InputError as error:
        parser.error(str(error))
    pan = problem_set("pan13/train").normalized(base)
    # The paper's German documents average 18 KB, which is about 2,800 words.
    german = built_set("novels_de", count=SIZES["de"], known=9, words=2800, seed=0).normalized(base)
    both = Labelled(pan.problems + german.problems, pan.truth | german.truth)

    found = {n: verdicts(both, load_config(f"paper-{n}", overrides)) for n in COMBINATIONS}
    print("Accuracy in percent: ours (the paper's).\n")
    show_combinations(found)
    show_parameters(pan, base)
    for name, codes in (("PAN 2013", PAN), ("German", ("de",))):
        own = [(said, same) for code, said, same in found["1-3-9"] if code in codes]
        accepted, true = sum(said == SAME for said, _ in own), sum(same for _, same in own)
        print(f'{name}: F1, F3, F9 say "same" to {accepted} of {len(own)} problems; {true} are.')


if __name__ == "__main__":
    main()
