"""Shows on standard error how far a local job has come."""

import argparse
import sys
import time
from typing import TYPE_CHECKING, Any

from samehand.pipeline.cli.terminal import say, show_json
from samehand.pipeline.status import Status

if TYPE_CHECKING:
    from samehand.pipeline.runners import Execution

_SECONDS_BETWEEN_LINES = 10


class _Bar:
    """A progress bar for a terminal."""

    def __init__(self) -> None:
        self._bar: Any = None

    def __call__(self, stage: str, done: int, total: int) -> None:
        from tqdm import tqdm

        if done == 0:
            tqdm.monitor_interval = 0  # no thread, since workers are forked
            shape = "{desc:.50} {percentage:3.0f}%|{bar:20}| {elapsed}"
            self._bar = tqdm(desc=stage, total=total, leave=False, bar_format=shape)
        else:
            self._bar.update()
        if done == total:
            self._bar.close()


class _Lines:
    """Progress for a log file: at most one line every few seconds."""

    def __init__(self) -> None:
        self._last = time.monotonic()

    def __call__(self, stage: str, done: int, total: int) -> None:
        if time.monotonic() - self._last > _SECONDS_BETWEEN_LINES:
            say(f"{stage}: {done / total:.0%}")
            self._last = time.monotonic()


def execution_from(args: argparse.Namespace) -> "Execution":
    """The `Execution` that the flags of `add_runner_options` ask for, with progress shown."""
    from samehand.pipeline.runners import Execution

    progress = _Bar() if sys.stderr.isatty() else _Lines()
    return Execution(args.workers, args.beam_args, progress, owns_process=True)


def unfinished(args: argparse.Namespace) -> int:
    """Reports a job that was submitted without waiting, and returns the exit status."""
    if execution_from(args).is_dry_run:
        say("The job was translated; nothing was submitted or written")
    else:
        say(f"The job was not waited for; it is whole once run.json is in {args.out}")
    if args.json:
        show_json({"finished": False})
    return Status.DONE
