"""``samehand screen``"""

import argparse
from typing import Any

from samehand.formats.storage.files import join
from samehand.pipeline.cli.options import (
    add_ignore_option,
    add_reference_option,
    add_runner_options,
    reference_option,
)
from samehand.pipeline.cli.terminal import (
    execution_from,
    finish,
    say,
    show,
    show_table,
)

_MAX_ROWS = 40


def add_arguments(parser: argparse.ArgumentParser) -> None:
    add = parser.add_argument
    add(
        "--known",
        required=True,
        nargs="+",
        metavar="CORPUS",
        help="the students' earlier work, by student",
    )
    add(
        "--questioned",
        required=True,
        nargs="+",
        metavar="CORPUS",
        help="the hand-ins: by student, or from Moodle, Canvas, Blackboard or Brightspace",
    )
    add("--out", required=True, metavar="DIR", help="the folder for the results")
    add(
        "--false-alarms",
        type=_rate,
        default=0.05,
        metavar="RATE",
        help="the share of honest hand-ins that may be flagged (default: %(default)s)",
    )
    add("--names", metavar="FILE", help="a copy of names.csv, with a yes where two are one student")
    add_reference_option(
        parser, "CORPUS", "like work by other people, such as last year's (default: the class)"
    )
    add("--language", metavar="CODE", help="the texts' language (default: metadata, or detected)")
    add_ignore_option(parser)
    add_runner_options(parser)


def _rate(text: str) -> float:
    try:
        number = float(text.removesuffix("%").replace(",", "."))
    except ValueError:
        raise argparse.ArgumentTypeError(f"expected a fraction like 0.05, got {text!r}") from None
    return number / 100 if text.endswith("%") else number


def run(args: argparse.Namespace) -> int:
    from samehand.pipeline.jobs.screen import screen

    result = screen(
        args.known,
        args.questioned,
        args.out,
        false_alarms=args.false_alarms,
        names=args.names,
        reference=reference_option(args),
        ignore=args.ignore,
        language=args.language,
        execution=execution_from(args),
    )
    return finish(args, result, show_screening, _warn)


def _warn(result: dict[str, Any], out: str) -> None:
    from samehand.formats.reports import screening_wording as wording

    for note in result["notes"]:
        say(f"note: {note}")
    for warning in result["warnings"]:
        say(f"warning: {warning}")
    for status, number in result["statuses"].items():
        if number and status not in ("compared", "copied"):
            first = next(row["author"] for row in result["screening"] if row["status"] == status)
            more = f" and {number - 1} more" if number > 1 else ""
            say(f"warning: not compared, {status}: {first}{more}")
    if pairs := result["suggestions"]:
        more = f", and {len(pairs) - 1} more" if len(pairs) > 1 else ""
        like = f"{pairs[0]['name']} is like {pairs[0]['earlier_name']}{more}"
        say(f"warning: similar names were not matched: {like}. {wording.HOW_TO_CONFIRM}")
    if result["rejected"]:
        say(f"warning: {result['rejected']} file(s) not read; see {join(out, 'rejected.jsonl')}")


def show_screening(result: dict[str, Any]) -> None:
    """Prints the flagged hand-ins, and what the flags are worth."""
    from samehand.formats.reports import screening_wording as wording

    show(wording.headline(result))
    fields = ("rank", "author", "document", "reason", "log10_lr", "closest")
    rows = [[row[name] for name in fields] for row in result["screening"] if row["flagged"]]
    if rows:
        headings = ["Rank", "Student", "Hand-in", "Reason", "log10 LR", "Fits better"]
        show_table(headings, rows[:_MAX_ROWS])
    if len(rows) > _MAX_ROWS:
        show(f"and {len(rows) - _MAX_ROWS} more in screening.csv")
    for line in wording.common_sources(result):
        show(line)
    show(wording.honest_students(result))
    show(wording.share_caught(result))
    show(wording.REASON_TO_TALK)
