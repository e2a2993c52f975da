"""``samehand verify``"""

import argparse
from typing import Any

from samehand.pipeline.cli.options import (
    add_examiner_options,
    add_message_options,
    add_verify_options,
    verifier_options,
)
from samehand.pipeline.cli.progress import execution_from, unfinished
from samehand.pipeline.cli.terminal import say, show_summary
from samehand.pipeline.status import Status
from samehand.stylometry.core.errors import InputError


def add_arguments(parser: argparse.ArgumentParser) -> None:
    parser.add_argument(
        "input",
        nargs="?",
        metavar="INPUT",
        help="PAN folders or zip, pairs.jsonl, or a CSV manifest",
    )
    files: dict[str, Any] = {"nargs": "+", "action": "extend", "metavar": "FILE"}
    parser.add_argument(
        "--known", **files, help="one case: texts by the known author, or their folder"
    )
    parser.add_argument("--questioned", **files, help="one case: each text in question")
    parser.add_argument(
        "--out", metavar="DIR", help="the folder for the results (one case needs none)"
    )
    add_message_options(parser, "known", "questioned")
    add_examiner_options(parser)
    add_verify_options(parser)


def run(args: argparse.Namespace) -> int:
    if args.known or args.questioned:
        if args.input or not (args.known and args.questioned):
            raise InputError("give either INPUT, or both --known and --questioned")
        from samehand.pipeline.cli.case import run_case

        return run_case(args)
    if not args.input:
        raise InputError("give a problem set as INPUT, or one case with --known and --questioned")
    if args.validate or args.case or args.search:
        raise InputError(
            "--search, --validate and --case are for one case; give --known and --questioned, or "
            "verify the set and then give them to samehand explain"
        )
    selecting = args.known_sender, args.known_dates, args.questioned_sender, args.questioned_dates
    if any(selecting) or args.columns or args.date_order:
        raise InputError(
            "senders, dates and columns are for one case; give --known and --questioned"
        )
    if not args.out:
        raise InputError("a problem set needs --out DIR for its results")
    from samehand.stylometry.text.detection import classifier_loading

    with classifier_loading():  # Importing Beam takes as long, and leaves a core idle.
        from samehand.pipeline.jobs.verify import verify_corpus

    summary = verify_corpus(
        args.input,
        args.out,
        truth=args.truth,
        execution=execution_from(args),
        **verifier_options(args),
    )
    if summary is None:
        return unfinished(args)
    show_summary(summary, as_json=args.json)
    say(f"Results are in {args.out}; open report.html")
    return Status.SOME_REJECTED if summary["rejected"] else Status.DONE
