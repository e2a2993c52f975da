"""``samehand app``"""

import argparse
import sys
from pathlib import Path

from samehand.pipeline.cli.terminal import say, show
from samehand.pipeline.status import Status
from samehand.stylometry.core.errors import InputError


def add_arguments(parser: argparse.ArgumentParser) -> None:
    """Where the data is kept, and how the app is reached."""
    add = parser.add_argument
    add(
        "--home", type=Path, metavar="DIR", help="where classes and cases are kept (default: yours)"
    )
    add("--port", type=int, default=0, metavar="N", help="default: any free one")
    add("--no-browser", action="store_true", help="only print the link")


def run(args: argparse.Namespace) -> int:
    """Serves the app until it is interrupted."""
    from samehand.app.server import serve

    def announce(link: str) -> None:
        show(f'{{"link": "{link}"}}' if args.json else link)
        sys.stdout.flush()
        say("samehand is at that link, for this computer only. Ctrl+C in its window stops it.")

    if not 0 <= args.port <= 65535:
        raise InputError(f"--port is a number up to 65535, not {args.port}")
    serve(args.home, args.port, not args.no_browser, announce)
    return Status.DONE
