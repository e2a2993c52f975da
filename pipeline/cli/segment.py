"""``samehand segment``"""

import argparse

from samehand.pipeline.cli.collections import Result, add_verifier_options, finish
from samehand.pipeline.cli.options import verifier_options
from samehand.pipeline.cli.progress import execution_from
from samehand.pipeline.cli.terminal import show, show_table

_MOST_ROWS = 60


def add_arguments(parser: argparse.ArgumentParser) -> None:
    """Declares the command's flags."""
    add = parser.add_argument
    add("files", nargs="+", metavar="FILE", help="the documents, or folders of them")
    add("--out", required=True, metavar="DIR", help="the folder for the results")
    add(
        "--known",
        nargs="+",
        action="extend",
        metavar="FILE",
        help="texts by one author, whose stretches become hand 0",
    )
    add_verifier_options(parser, "CORPUS|none", "the model's, else none")


def run(args: argparse.Namespace) -> int:
    """Runs the command, and returns its exit status."""
    from samehand.pipeline.jobs.segment import segment

    result = segment(
        args.files,
        args.out,
        known=args.known,
        execution=execution_from(args),
        **verifier_options(args),
    )
    return finish(args, result, _show)


def _show(result: Result) -> None:
    columns = {"document": "Document", "start_word": "From", "end_word": "To", "hand": "Hand"}
    if result["known"]:
        columns |= {"verdict": "Known author", "log10_lr": "log10 LR"}
    rows = [[row[key] for key in columns] for row in result["segments"]]
    show_table(list(columns.values()), rows[:_MOST_ROWS])
    if len(rows) > _MOST_ROWS:
        show(f"and {len(rows) - _MOST_ROWS:,} more in segments.jsonl")
    whole = sum(not each["joins"] for each in result["documents"])
    show(f"No change of hand was found in {whole:,} of {len(result['documents']):,} document(s)")
