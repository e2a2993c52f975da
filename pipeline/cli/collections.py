"""What the commands ``table``, ``cluster`` and ``segment`` share."""

import argparse
from collections import defaultdict
from collections.abc import Callable, Iterable
from typing import Any

from samehand.formats.storage.files import join
from samehand.pipeline.cli.options import (
    add_config_options,
    add_ignore_option,
    add_reference_option,
    add_runner_options,
)
from samehand.pipeline.cli.progress import unfinished
from samehand.pipeline.cli.terminal import say, show_json
from samehand.pipeline.status import Status
from samehand.stylometry.core.cautions import kind_of

Result = dict[str, Any]


def add_verifier_options(parser: argparse.ArgumentParser, references: str, default: str) -> None:
    """Adds the flags that `verifier_options` and `execution_from` read."""
    add_reference_option(
        parser,
        references,
        f"texts of the same kind by other authors, for the ratios (default: {default})",
    )
    parser.add_argument("--model", metavar="DIR", help="a model that samehand fit wrote")
    add_config_options(parser)
    add_ignore_option(parser)
    add_runner_options(parser)


def finish(args: argparse.Namespace, result: Result | None, show: Callable[[Result], None]) -> int:
    """Prints a job's warnings and its result, and gives the exit status."""
    if result is None:
        return unfinished(args)
    _warn(result["warnings"])
    if result["rejected"]:
        listed = join(args.out, "rejected.jsonl")
        say(f"warning: {result['rejected']} text(s) not used; see {listed}")
    (show_json if args.json else show)(result)
    say(f"Report: {join(args.out, 'report.html')}")
    return Status.SOME_REJECTED if result["rejected"] else Status.DONE


def _warn(warnings: Iterable[str]) -> None:
    """One line for each kind of warning, however many texts have it."""
    kinds = defaultdict(list)
    for warning in warnings:
        kinds[kind_of(warning)].append(warning)
    for first, *others in kinds.values():
        say(f"warning: {first}" + (f" (and {len(others)} more like it)" if others else ""))
