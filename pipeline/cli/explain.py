"""``samehand explain``"""

import argparse

from samehand.pipeline.cli.attribute import show_attribution
from samehand.pipeline.cli.case import show_examination, show_verdict
from samehand.pipeline.cli.options import add_examiner_options
from samehand.pipeline.cli.terminal import say, show_json
from samehand.pipeline.status import Status


def add_arguments(parser: argparse.ArgumentParser) -> None:
    """Declares the command's flags."""
    parser.add_argument(
        "folder", metavar="RUN_DIR", help="a folder that verify, attribute or screen wrote"
    )
    parser.add_argument("id", metavar="ID", help="the problem, the attributed text, or the student")
    parser.add_argument("--out", metavar="FILE", help="the page (default: RUN_DIR/case-ID.html)")
    add_examiner_options(parser)


def run(args: argparse.Namespace) -> int:
    """Runs the command, and returns its exit status."""
    from samehand.pipeline.case.explaining import explain_and_examine

    (found, report), examination = explain_and_examine(
        args.folder, args.id, args.out, validate=args.validate, case=args.case, search=args.search
    )
    is_attribution = isinstance(found, dict)
    if args.json:
        fields = found if is_attribution else found.to_json()
        show_json({**fields, **examination.to_json(), "report": report})
    elif is_attribution:
        show_attribution(found)
    else:
        show_verdict(found)
        show_examination(examination)
    say(f"To see why, open {report}")
    return Status.DONE
