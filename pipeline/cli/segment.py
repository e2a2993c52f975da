"""``samehand segment``"""

import argparse

from samehand.pipeline.cli.options import add_verifier_options, positive, verifier_options
from samehand.pipeline.cli.terminal import Result, execution_from, finish, show, show_table

_MAX_ROWS = 60


def add_arguments(parser: argparse.ArgumentParser) -> None:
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
    add(
        "--candidates",
        nargs="+",
        action="extend",
        metavar="CORPUS",
        help="texts by several authors, against whom a moving window is weighed",
    )
    add("--window", type=positive, metavar="WORDS", help="its length (default: up to 2,000)")
    add("--step", type=positive, metavar="WORDS", help="how far it moves (default: a quarter)")
    add_verifier_options(parser, "CORPUS|none", "the model's, else the candidates, else none")


def run(args: argparse.Namespace) -> int:
    from samehand.pipeline.jobs.segment import segment

    result = segment(
        args.files,
        args.out,
        known=args.known,
        candidates=args.candidates,
        window=args.window,
        step=args.step,
        execution=execution_from(args),
        **verifier_options(args),
    )
    return finish(args, result, _show)


def _show(result: Result) -> None:
    columns = {"document": "Document", "start_word": "From", "end_word": "To", "hand": "Hand"}
    if result["known"]:
        columns |= {"verdict": "Known author", "log10_lr": "log10 LR"}
    if result["candidates"]:
        columns |= {"author": "Like", "log10_lr": "log10 LR"}
    if any(row["start_section"] for row in result["segments"]):
        columns |= {"start_section": "Starts in", "start_line": "Line"}
    rows = [[row[key] for key in columns] for row in result["segments"]]
    show_table(list(columns.values()), rows[:_MAX_ROWS])
    if len(rows) > _MAX_ROWS:
        show(f"and {len(rows) - _MAX_ROWS:,} more in segments.jsonl")
    whole = sum(not each["joins"] for each in result["documents"])
    show(f"No change of hand was found in {whole:,} of {len(result['documents']):,} document(s)")
