"""``samehand tune``"""

import argparse
from typing import Any

from samehand.formats.storage.files import join
from samehand.pipeline.cli.options import (
    add_config_options,
    add_runner_options,
    config_options,
    positive,
)
from samehand.pipeline.cli.terminal import (
    execution_from,
    report_unfinished,
    say,
    show,
    show_json,
    show_table,
)
from samehand.pipeline.status import Status
from samehand.stylometry.tasks.tuning.search import METRICS, TuningSettings

_SEARCH: dict[str, tuple[str, dict[str, Any]]] = {
    "budget": ("candidates that a search evaluates", {"type": positive, "metavar": "N"}),
    "folds": ("folds of the nested estimate", {"type": positive, "metavar": "N"}),
    "metric": ("what to raise; final is AUC x c@1", {"choices": list(METRICS)}),
    "caution": ("the cost of each change to the config", {"type": float, "metavar": "X"}),
}


def add_arguments(parser: argparse.ArgumentParser) -> None:
    add = parser.add_argument
    add("input", metavar="INPUT", help="a labelled problem set")
    add("--out", required=True, metavar="DIR", help="the folder for the config and the results")
    add("--truth", metavar="FILE", help="the answers (default: found beside INPUT)")
    add("--test", metavar="INPUT", help="other problems, scored once the search is over")
    add("--test-truth", metavar="FILE", help="their answers (default: found beside them)")
    add_config_options(parser, "paper")
    for name, (purpose, how) in _SEARCH.items():
        default = getattr(TuningSettings, name)
        add(f"--{name}", default=default, help=f"{purpose} (default: {default})", **how)
    add("--seed", type=int, metavar="S", help="seeds the search and the folds (default: 0)")
    add_runner_options(parser)


def run(args: argparse.Namespace) -> int:
    from samehand.pipeline.jobs.tune import tune
    from samehand.stylometry.tasks.tuning import results

    result = tune(
        args.input,
        args.out,
        truth=args.truth,
        test=args.test,
        test_truth=args.test_truth,
        seed=args.seed,
        execution=execution_from(args),
        **config_options(args),
        **{name: getattr(args, name) for name in _SEARCH},
    )
    if result is None:
        return report_unfinished(args)
    for warning in result["warnings"]:
        say(f"warning: {warning}")
    if result["rejected"]:
        say(f"warning: {result['rejected']} problem(s) rejected; see rejected.jsonl")
    if args.json:
        show_json(result)
    else:
        show_table(
            ["", "problems", *results.MEASURES.values()],
            [
                [name, row["problems"], *(row[measure] for measure in results.MEASURES)]
                for name, row in results.estimates(result).items()
            ],
        )
        show(results.finding(result))
    say(f"Use it with verify --config {join(args.out, 'config.yaml')}")
    return Status.SOME_REJECTED if result["rejected"] else Status.DONE
