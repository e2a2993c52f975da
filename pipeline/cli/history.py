"""``samehand history``"""

import argparse
from collections.abc import Mapping
from typing import Any

from samehand.pipeline.cli.options import positive
from samehand.pipeline.cli.terminal import say, show, show_json, show_table
from samehand.pipeline.status import Status

_COUNTS = ("problems", "recomputed", "added", "removed", "edited", "changed")
_METRICS = {"accuracy": "accuracy", "auc": "AUC", "c_at_1": "c@1"}


def add_state_options(parser: argparse.ArgumentParser) -> None:
    """Declares the flags that ``history`` and ``reevaluate`` share."""
    parser.add_argument(
        "--state",
        required=True,
        metavar="DIR",
        help="the folder or bucket path that keeps the runs",
    )
    parser.add_argument("--keep", type=positive, metavar="N", help="prune all but the last N runs")


def add_arguments(parser: argparse.ArgumentParser) -> None:
    add_state_options(parser)
    parser.add_argument("--out", metavar="FILE", help="the page (default: history.html in DIR)")


def run(args: argparse.Namespace) -> int:
    from samehand.formats.persistence.state import PAGE
    from samehand.formats.storage.files import join
    from samehand.pipeline.jobs.history import history, write_page

    found = history(args.state, keep=args.keep, page=args.out)
    for path in found["damaged"]:
        say(f"warning: {path}: is damaged, so its run is skipped")
    say_pruned(found["pruned"])
    page: str | None = args.out or join(found["state"], PAGE)
    try:
        if not args.out:
            write_page(found, str(page))
        say(f"The page is {page}")
    except OSError as error:
        # Whoever may only read the state still gets the table.
        say(f"warning: {page}: not written ({error.strerror or error}); name another with --out")
        page = None
    if args.json:
        show_json({**found, "page": page})
    elif found["runs"]:
        _show_runs(found["runs"])
    else:
        show("No run has finished yet")
    return Status.DONE


def say_pruned(numbers: list[int]) -> None:
    """Tells the user which runs were removed, if any."""
    if len(numbers) == 1:
        say(f"Pruned run {numbers[0]}")
    elif numbers:
        say(f"Pruned runs {numbers[0]} to {numbers[-1]}")


def _show_runs(runs: list[Mapping[str, Any]]) -> None:
    metrics = [name for name in _METRICS if any(run["metrics"][name] is not None for run in runs)]
    show_table(
        ["run", "finished, UTC", *_COUNTS, *(_METRICS[name] for name in metrics), "status"],
        [
            [
                run["run"],
                run["finished"][:16].replace("T", " "),
                *(run[name] for name in _COUNTS),
                *(run["metrics"][name] for name in metrics),
                {Status.ALERT: "alert", Status.SOME_REJECTED: f"{run['rejected']} rejected"}.get(
                    run["status"], "ok"
                ),
            ]
            for run in runs
        ],
    )
    show(f"The last run is in {runs[-1]['folder']}")
