"""How ``table``, ``cluster`` and ``segment`` end."""

import argparse
from collections import defaultdict
from collections.abc import Callable, Iterable
from typing import Any

from samehand.formats.storage.files import join
from samehand.pipeline.cli.progress import unfinished
from samehand.pipeline.cli.terminal import say, show_json
from samehand.pipeline.status import Status
from samehand.stylometry.core.cautions import kind_of

Result = dict[str, Any]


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
