"""Writes to the terminal: results on standard output, progress and messages on standard error."""

import argparse
import io
import json
import logging
import sys
import time
import unicodedata
from collections import defaultdict
from collections.abc import Callable, Mapping, Sequence
from typing import TYPE_CHECKING, Any, TextIO

from samehand.formats.storage.files import join
from samehand.pipeline.status import Status
from samehand.stylometry.core.cautions import warning_kind

if TYPE_CHECKING:
    from samehand.pipeline.runners import Execution


def escape_controls(text: str) -> str:
    """Escapes control characters, so that a file name cannot send commands to the terminal."""
    return "".join(
        ascii(char)[1:-1] if unicodedata.category(char) in ("Cc", "Cf", "Cs", "Zl", "Zp") else char
        for char in text
    )


class EscapingFormatter(logging.Formatter):
    """A log formatter that escapes control characters, since messages quote ids and file names."""

    def formatMessage(self, record: logging.LogRecord) -> str:
        """Formats the message on one line."""
        return escape_controls(super().formatMessage(record))

    def formatException(self, ei: Any) -> str:
        """Formats the traceback, keeping its line breaks."""
        return "\n".join(map(escape_controls, super().formatException(ei).split("\n")))


def log_to_terminal() -> None:
    """Shows errors that are logged on standard error, unless logging is set up already."""
    handler = logging.StreamHandler()
    handler.setFormatter(EscapingFormatter("%(name)s: %(message)s"))
    logging.basicConfig(level=logging.ERROR, handlers=[handler])


def redirect_in_utf8() -> None:
    """Writes redirected output as UTF-8. Windows would use a code page that lacks most letters."""
    for stream in (sys.stdout, sys.stderr):
        if isinstance(stream, io.TextIOWrapper) and not stream.isatty():
            stream.reconfigure(encoding="utf-8", errors=stream.errors)


def _write(line: str, stream: TextIO) -> None:
    encoding = stream.encoding or "utf-8"
    print(
        escape_controls(line).encode(encoding, "backslashreplace").decode(encoding),
        file=stream,
        flush=True,
    )


def say(line: str) -> None:
    """Prints a line of progress, a warning or an error on standard error."""
    _write(line, sys.stderr)


def show(line: str = "") -> None:
    """Prints a line of the result on standard output."""
    _write(line, sys.stdout)


def show_json(result: Any) -> None:
    """Prints the result as ASCII JSON."""
    print(json.dumps(result, indent=2, allow_nan=False))


def show_table(header: Sequence[str], rows: Sequence[Sequence[object]]) -> None:
    """Prints a table, with the first column aligned left and floats to three decimals."""
    cells = [list(header), *([_cell(value) for value in row] for row in rows)]
    widths = [max(map(len, column)) for column in zip(*cells, strict=True)]
    for first, *rest in cells:
        figures = [cell.rjust(width) for cell, width in zip(rest, widths[1:], strict=True)]
        show("  ".join([first.ljust(widths[0]), *figures]).rstrip())


def _cell(value: object) -> str:
    if value is None:
        return "-"
    return f"{value:z.3f}" if isinstance(value, float) else escape_controls(str(value))


METRIC_COLUMNS = {
    "problems": "problems",
    "accuracy": "accuracy",
    "auc": "AUC",
    "c_at_1": "c@1",
    "final": "final",
    "f1": "F1",
    "cllr": "Cllr",
}


def show_summary(summary: Mapping[str, Any], *, as_json: bool) -> None:
    """Prints what ``summary.json`` holds, and its warnings on standard error."""
    _warn(summary)
    if as_json:
        show_json(summary)
        return
    counts = [f"{count} {name}" for name, count in summary["verdicts"].items()]
    if summary["rejected"]:
        counts.append(f"{summary['rejected']} rejected")
    noun = "problem" if summary["problems"] == 1 else "problems"
    show(f"{summary['problems']} {noun}: {', '.join(counts)}")
    if summary["references"].keys() - {"none"}:
        show("Reference: " + ", ".join(f"{k} for {n}" for k, n in summary["references"].items()))
    if "overall" in summary:
        _show_metrics(summary)
    if summary["verdicts"]["different"]:
        from samehand.formats.reports.wording import DISGUISE

        show(DISGUISE)


def _show_metrics(summary: Mapping[str, Any]) -> None:
    rows = dict(summary["by_language"]) if len(summary["by_language"]) > 1 else {}
    rows["overall"] = summary["overall"]
    show_table(
        ["", *METRIC_COLUMNS.values()],
        [[name, *(row[key] for key in METRIC_COLUMNS)] for name, row in rows.items()],
    )
    low, high = summary["overall"]["intervals"]["accuracy"]
    mean = f"; mean of the languages {summary['mean_accuracy']:.3f}" if len(rows) > 1 else ""
    show(f"Accuracy's 95% interval {low:.3f} to {high:.3f}{mean}")


def _warn(summary: Mapping[str, Any]) -> None:
    """Prints one line for each kind of warning, with the number of problems that have it."""
    for kind, count in summary["warnings"].items():
        advice = (
            "; texts by other authors (--reference) would help" if kind == "no reference" else ""
        )
        say(f"warning: {kind}, in {count} of the problems{advice}")
    for key, found in summary.get("truth", {}).items():
        if found["count"]:
            say(f"warning: {key.replace('_', ' ')}: {found['count']}, such as {found['first'][0]}")


# --- Progress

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


def report_unfinished(args: argparse.Namespace) -> int:
    """Reports a job that was submitted without waiting, and returns the exit status."""
    if execution_from(args).is_dry_run:
        say("The job was translated; nothing was submitted or written")
    else:
        say(f"The job was not waited for; it is whole once run.json is in {args.out}")
    if args.json:
        show_json({"finished": False})
    return Status.DONE


Result = dict[str, Any]


def finish(
    args: argparse.Namespace,
    result: Result | None,
    show_result: Callable[[Result], None],
    warn: Callable[[Result, str], None] | None = None,
) -> int:
    """Prints a job's warnings, its result and where its report is, and returns the exit status.

    ``warn`` replaces the usual warnings. It takes the result and the output folder.
    """
    if result is None:
        return report_unfinished(args)
    (warn or _warn_by_kind)(result, args.out)
    (show_json if args.json else show_result)(result)
    say(f"Report: {join(args.out, 'report.html')}")
    return Status.SOME_REJECTED if result["rejected"] else Status.DONE


def _warn_by_kind(result: Result, out: str) -> None:
    """Prints one line for each kind of warning, however many texts have it."""
    kinds = defaultdict(list)
    for warning in result["warnings"]:
        kinds[warning_kind(warning)].append(warning)
    for first, *others in kinds.values():
        say(f"warning: {first}" + (f" (and {len(others)} more like it)" if others else ""))
    if result["rejected"]:
        say(f"warning: {result['rejected']} text(s) not used; see {join(out, 'rejected.jsonl')}")
