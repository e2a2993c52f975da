"""``samehand reevaluate``"""

import argparse
from collections.abc import Mapping
from typing import Any

from samehand.pipeline.cli.history import add_state_options, say_pruned
from samehand.pipeline.cli.options import add_problem_set_options, verifier_options
from samehand.pipeline.cli.terminal import (
    METRIC_COLUMNS,
    execution_from,
    say,
    show,
    show_json,
    show_summary,
    show_table,
)
from samehand.stylometry.core.cautions import short_list

_SHOWN = 10


def add_arguments(parser: argparse.ArgumentParser) -> None:
    add = parser.add_argument
    add("input", metavar="INPUT", help="PAN folders or zip, pairs.jsonl, or a CSV manifest")
    add_state_options(parser)
    add("--out", metavar="DIR", help="a folder for a copy of this run's results")
    add(
        "--pin-reference",
        action="store_true",
        help="where the batch is the reference, use the last run's again",
    )
    add(
        "--renew-reference",
        action="store_true",
        help="draw the pinned reference anew from the batch as it is now",
    )
    add_problem_set_options(parser)


def run(args: argparse.Namespace) -> int:
    from samehand.pipeline.jobs.reevaluate import reevaluate

    result = reevaluate(
        args.input,
        args.state,
        out=args.out,
        truth=args.truth,
        pin_reference=args.pin_reference,
        renew_reference=args.renew_reference,
        keep=args.keep,
        execution=execution_from(args),
        **verifier_options(args),
    )
    if args.json:
        show_json(result)
    else:
        show_summary(result["summary"], as_json=False)
        _show_changes(result)
    for warning in result["warnings"]:
        say(f"warning: {warning}")
    if _batch_moved(result) and not (args.pin_reference or args.renew_reference):
        say("The batch is the reference and has changed; --pin-reference would spare the rest")
    say_pruned(result["pruned"])
    say(f"Results are in {result['folder']}" + (f" and {args.out}" if args.out else ""))
    for alert in result["alerts"]:
        say(f"alert: {alert['message']} ({alert['key']})")
    return int(result["status"])


def _batch_moved(result: Mapping[str, Any]) -> bool:
    moved = any(cause.startswith("reference:") for cause in result["invalidated_by"])
    return moved and "batch" in result["summary"]["references"]


def _show_changes(result: Mapping[str, Any]) -> None:
    from samehand.formats.persistence.state import causes_in_words

    why = causes_in_words(result["invalidated_by"])
    show()
    show(
        f"Run {result['run']}: {result['recomputed']} recomputed, {result['reused']} reused"
        + (f"; changed: {why}" if why else "")
    )
    if result["previous"] is None:
        show("There is no earlier run to compare with")
        return
    kinds = ("added", "removed", "edited")
    counts = ", ".join(f"{len(result[kind])} {kind}" for kind in kinds)
    show(f"Since run {result['previous']}: {counts}; verdicts changed: {len(result['flips'])}")
    for kind in kinds:
        if ids := result[kind]:
            show(f"  {kind}: {short_list(ids, _SHOWN)}")
    for flip in result["flips"][:_SHOWN]:
        scores = f"{flip['score_before']:.3f} to {flip['score_after']:.3f}"
        show(f"  {flip['id']}: {flip['before']} -> {flip['after']} ({scores})")
    if len(result["flips"]) > _SHOWN:
        show("  ... changes.json lists them all")
    moved = {name: row for name, row in result["metrics"].items() if row["before"] != row["after"]}
    if moved:
        show_table(
            ["", f"run {result['previous']}", f"run {result['run']}", "change"],
            [[METRIC_COLUMNS.get(name, name), *row.values()] for name, row in moved.items()],
        )
