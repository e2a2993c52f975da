"""``samehand problems``"""

import argparse

from samehand.pipeline.cli.options import positive
from samehand.pipeline.cli.terminal import say, show, show_json


def add_arguments(parser: argparse.ArgumentParser) -> None:
    add = parser.add_argument
    add("corpus", metavar="CORPUS", help="texts by author")
    add("--out", required=True, metavar="DIR", help="the folder for the problems")
    for flag, name, default, purpose in (
        ("--count", "N", 100, "problems, half of them same-author"),
        ("--known", "K", 3, "known documents a problem"),
        ("--words", "W", 1000, "words a document"),
    ):
        explained = f"{purpose} (default: {default})"
        add(flag, type=positive, default=default, metavar=name, help=explained)
    add("--seed", type=int, default=0, metavar="S", help="seeds the drawing")
    add(
        "--split",
        type=float,
        nargs="?",
        const=0.5,
        metavar="SHARE",
        help="write train/ and test/ with no author in both; SHARE goes to test/ (default: 0.5)",
    )
    add("--language", metavar="CODE", help="record this language with the problems")


def run(args: argparse.Namespace) -> int:
    from samehand.pipeline.jobs.problems import build_problems

    options = ("count", "known", "words", "seed", "split", "language")
    result = build_problems(
        args.corpus, args.out, **{name: getattr(args, name) for name in options}
    )
    for warning in result["warnings"]:
        say(f"warning: {warning}")
    if args.json:
        show_json(result)
    else:
        for name, made in result["sets"].items():
            place = args.out if name == "." else f"{args.out.rstrip('/')}/{name}"
            show(f"{made['problems']} problems from {len(made['authors'])} authors are in {place}")
    return int(result["status"])
