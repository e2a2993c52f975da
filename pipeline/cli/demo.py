"""``samehand demo``"""

import argparse
import os

from samehand.pipeline.cli.link import show_links
from samehand.pipeline.cli.options import add_runner_options
from samehand.pipeline.cli.screen import show_screening
from samehand.pipeline.cli.terminal import execution_from, say, show, show_summary
from samehand.pipeline.cli.verify import show_verdict
from samehand.pipeline.status import Status


def add_arguments(parser: argparse.ArgumentParser) -> None:
    parser.description = "Verifies and screens model-written texts: an illustration, not evidence."
    parser.add_argument(
        "--out",
        default="samehand-demo",
        metavar="DIR",
        help="the folder for the texts and the results (default: %(default)s)",
    )
    add_runner_options(parser)


def run(args: argparse.Namespace) -> int:
    from samehand.formats.outputs.results import REPORT
    from samehand.formats.reports.wording import DEMO_NOTICE
    from samehand.pipeline.jobs.demo import (
        CHAT_FOLDER,
        LINK_FOLDER,
        SCREENING_FOLDER,
        chat_demo,
        link_demo,
        run_demo,
        screen_demo,
    )

    summary, case = run_demo(args.out, execution_from(args))
    page = os.path.join(args.out, case.report.rpartition("/")[2])
    screened = screen_demo(args.out, execution_from(args))
    class_page = os.path.join(args.out, SCREENING_FOLDER, REPORT)
    chat, chat_page = chat_demo(args.out), os.path.join(args.out, CHAT_FOLDER, REPORT)
    linked = link_demo(args.out, execution_from(args))
    link_page = os.path.join(args.out, LINK_FOLDER, REPORT)
    if args.json:
        pages = {"case_report": page, "screening_report": class_page, "chat_report": chat_page}
        pages["link_report"] = link_page
        show_summary({**summary, "notice": DEMO_NOTICE, **pages}, as_json=True)
    else:
        show(DEMO_NOTICE)
        show()
        show_summary(summary, as_json=False)
        show()
        show_verdict(case.verdict)
        show()
        show_verdict(chat)
        show()
        show_screening(screened)
        show()
        show_links(linked)
    say(f"Open {link_page} for linked accounts")
    say(f"Open {chat_page} for a chat: who held the phone?")
    say(f"Open {class_page} for a screened class")
    say(f"Open {page} for one case, and {os.path.join(args.out, REPORT)} for all")
    return Status.DONE
