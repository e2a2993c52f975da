"""``samehand explain``"""

import argparse

from samehand.pipeline.cli.case import show_verdict
from samehand.pipeline.cli.terminal import say, show_json
from samehand.pipeline.status import Status


def add_arguments(parser: argparse.ArgumentParser) -> None:
    """Declares the command's flags."""
    parser.add_argument("folder", metavar="RUN_DIR", help="a folder that samehand verify wrote")
    parser.add_argument("id", metavar="ID", help="the problem, as in answers.txt")
    parser.add_argument("--out", metavar="FILE", help="the page (default: RUN_DIR/case-ID.html)")


def run(args: argparse.Namespace) -> int:
    """Runs the command, and returns its exit status."""
    from samehand.pipeline.case.explaining import explain

    verdict, report = explain(args.folder, args.id, args.out)
    if args.json:
        show_json({**verdict.to_json(), "report": report})
    else:
        show_verdict(verdict)
    say(f"To see why, open {report}")
    return Status.DONE
