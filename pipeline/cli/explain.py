"""``samehand explain``"""

import argparse

from samehand.pipeline.cli.attribute import show_attribution, show_conclusion
from samehand.pipeline.cli.options import add_examiner_options
from samehand.pipeline.cli.terminal import say, show, show_json
from samehand.pipeline.cli.verify import show_verdict
from samehand.pipeline.status import Status


def add_arguments(parser: argparse.ArgumentParser) -> None:
    add = parser.add_argument
    add("folder", metavar="RUN_DIR", help="a folder that verify, attribute or screen wrote")
    add("id", metavar="ID", help="the problem, the attributed text, or the student")
    add("--out", metavar="FILE", help="the page (default: RUN_DIR/case-ID.html)")
    add_examiner_options(parser)


def run(args: argparse.Namespace) -> int:
    from samehand.pipeline.case.explaining import explain

    found = explain(
        args.folder, args.id, args.out, validate=args.validate, case=args.case, search=args.search
    )
    if args.json:
        show_json(found.to_json())
    elif found.statement:
        show_conclusion(args.id, found.statement.conclusion._asdict())
    elif isinstance(found.verdict, dict) and found.student_page:
        show(f"{found.verdict['document']}: flagged as a copy ({found.verdict['reason']})")
    elif isinstance(found.verdict, dict):
        show_attribution(found.verdict)
    else:
        show_verdict(found.verdict, found.examination)
    say(f"To see why, open {found.report}")
    if found.pdf:
        say(f"To print, open {found.pdf}")
    if found.student_pdf:
        say(f"For the student: {found.student_pdf}")
    return Status.DONE
