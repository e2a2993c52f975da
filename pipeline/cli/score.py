"""``samehand score``"""

import argparse

from samehand.pipeline.cli.terminal import show_summary
from samehand.pipeline.status import Status


def add_arguments(parser: argparse.ArgumentParser) -> None:
    parser.add_argument("answers", metavar="ANSWERS", help="answers in any of PAN's formats")
    parser.add_argument("--truth", required=True, metavar="FILE", help="the true answers")


def run(args: argparse.Namespace) -> int:
    from samehand.pipeline.jobs.score import score

    show_summary(score(args.answers, args.truth), as_json=args.json)
    return Status.DONE
