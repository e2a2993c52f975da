"""``samehand study``"""

import argparse
from collections.abc import Callable, Iterable
from dataclasses import fields
from typing import Any

from samehand.formats.storage.files import join
from samehand.pipeline.cli.options import add_runner_options, positive
from samehand.pipeline.cli.terminal import (
    execution_from,
    report_unfinished,
    say,
    show,
    show_json,
    show_table,
)
from samehand.pipeline.status import Status
from samehand.stylometry.tasks.study.settings import (
    CLASSIFIERS,
    DISCRETIZERS,
    TEST_MODES,
    StudySettings,
)

_COUNTS = {
    "words": "words in each part of a work",
    "features": "how many of the most frequent function words and marks to use",
    "folds": "folds of cross-validation",
    "starts": "restarts of each network",
    "neighbours": "the k of k-NN",
}


def add_arguments(parser: argparse.ArgumentParser) -> None:
    add = parser.add_argument
    add("corpus", metavar="CORPUS", help="texts by author, or a feature table (CSV or ARFF)")
    add("--out", required=True, metavar="DIR", help="the folder for the results")
    add(
        "--authors",
        nargs="+",
        action="append",
        default=[],
        metavar="AUTHOR",
        help="authors to tell apart (default: all); repeat it for groups, which are averaged",
    )
    add(
        "--test-works",
        nargs="+",
        action="extend",
        default=[],
        metavar="WORK",
        help="works to hold out (default: a seeded third of each author's)",
    )
    add("--test-table", metavar="FILE", help="the test set of a feature table")
    add("--language", metavar="CODE", help="the texts' language (default: metadata, or detected)")
    for name, purpose in _COUNTS.items():
        default = getattr(StudySettings, name)
        add(f"--{name}", type=positive, metavar="N", help=f"{purpose} (default: {default})")
    add("--seed", type=int, metavar="S", help="seeds every random choice (default: 0)")
    add(
        "--discretize-once",
        action="store_true",
        help="fit the discretizer before cross-validation, not inside each fold",
    )
    add_part = parser.add_argument_group("part of the grid (default: all of it)").add_argument
    for flag, names in (
        ("--classifiers", CLASSIFIERS),
        ("--discretizers", DISCRETIZERS),
        ("--test-modes", TEST_MODES),
    ):
        add_part(flag, nargs="+", type=_one_of(names), metavar="NAME", help=", ".join(names))
    add_part("--bins", nargs="+", type=positive, metavar="N", help="2 to 10 in the full grid")
    add_runner_options(parser)


def run(args: argparse.Namespace) -> int:
    from samehand.pipeline.jobs.study import study

    given = {field.name: getattr(args, field.name) for field in fields(StudySettings)}
    result = study(
        args.corpus,
        args.out,
        authors=args.authors,
        test_works=args.test_works,
        test_table=args.test_table,
        language=args.language,
        execution=execution_from(args),
        **{name: value for name, value in given.items() if value is not None},
    )
    if result is None:
        return report_unfinished(args)
    for warning in result["warnings"]:
        say(f"warning: {warning}")
    if args.json:
        show_json(result)
    else:
        _show_summary(result, args.out)
    return Status.SOME_REJECTED if result["rejected"] else Status.DONE


def _show_summary(result: dict[str, Any], out: str) -> None:
    from samehand.stylometry.tasks.study.results import ESTIMATES, findings

    show_table(
        ["Classifier", *ESTIMATES.values(), "Gap"],
        [
            [CLASSIFIERS[name], *(means[estimate] for estimate in ESTIMATES), means["gap"]]
            for name, means in result["by_classifier"].items()
        ],
    )
    show()
    for line in findings(result["summary"]):
        show(line)
    show(f"Report: {join(out, 'report.html')}")


def _one_of(names: Iterable[str]) -> Callable[[str], str]:
    def letters(text: str) -> str:
        return "".join(filter(str.isalnum, text.casefold()))

    def parse(text: str) -> str:
        for name in names:
            if letters(text) in (letters(name), letters(CLASSIFIERS.get(name, name))):
                return name
        raise argparse.ArgumentTypeError(f"expected one of {', '.join(names)}; got {text!r}")

    return parse
