"""``samehand fit``"""

import argparse

from samehand.pipeline.cli.options import (
    add_config_options,
    add_ignore_option,
    add_reference_option,
    add_runner_options,
    config_options,
    positive,
    reference_option,
)
from samehand.pipeline.cli.terminal import (
    METRIC_COLUMNS,
    execution_from,
    report_unfinished,
    say,
    show,
    show_json,
    show_table,
)
from samehand.pipeline.status import Status


def add_arguments(parser: argparse.ArgumentParser) -> None:
    add = parser.add_argument
    add("inputs", nargs="+", metavar="INPUT", help="a labelled problem set, or a corpus by author")
    add("--out", required=True, metavar="MODEL_DIR", help="the folder for the model")
    add_config_options(parser)
    add_ignore_option(parser)
    add_reference_option(parser, "CORPUS", "the model's reference texts (default: INPUT's own)")
    add("--truth", metavar="FILE", help="the answers (default: found beside INPUT)")
    add("--count", type=positive, metavar="N", help="problems to draw from a corpus (default: 800)")
    add_runner_options(parser)


def run(args: argparse.Namespace) -> int:
    from samehand.pipeline.jobs.fit import fit

    training = fit(
        args.inputs,
        args.out,
        reference=reference_option(args),
        truth=args.truth,
        count=args.count,
        ignore=args.ignore,
        execution=execution_from(args),
        **config_options(args),
    )
    if training is None:
        return report_unfinished(args)
    for warning in training["warnings"]:
        say(f"warning: {warning}")
    if args.json:
        show_json(training)
    else:
        show(f"Fitted on {training['problems']} problems; {training['rejected']} rejected")
        if estimate := training["estimate"]:
            apart = "author" if estimate["by_author"] else "text"
            show(f"Estimate from {estimate['folds']} folds that share no {apart}:")
            names = [key for key in METRIC_COLUMNS if key in estimate]
            show_table(
                ["", *map(METRIC_COLUMNS.__getitem__, names)], [["", *map(estimate.get, names)]]
            )
    say(f"The model is in {args.out}; use it with verify --model")
    return Status.SOME_REJECTED if training["rejected"] else Status.DONE
