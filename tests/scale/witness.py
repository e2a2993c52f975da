"""``samehand``, with a sink that notes which process made each verdict, and from which code.

Usage: witness.py NOTES ARGUMENT...  If the file NOTES/fuse exists, the worker that first meets it
removes it and is killed on the spot.
"""

import functools
import os
import signal
import sys
from pathlib import Path

from samehand.pipeline.cli.main import main
from samehand.pipeline.cli.terminal import log_to_terminal


def note(verdict, notes):
    from samehand.pipeline import version

    with open(Path(notes, f"{os.getpid()}.ids"), "a") as file:
        file.write(verdict.id + "\n")
    Path(notes, f"{os.getpid()}.code").write_text(version.__file__)
    if len(Path(notes, f"{os.getpid()}.ids").read_text().split()) < 3:
        return
    try:
        Path(notes, "fuse").unlink()
    except FileNotFoundError:
        return
    os.kill(os.getpid(), signal.SIGKILL)


if __name__ == "__main__":
    log_to_terminal()  # Before Beam is imported, as in the real command.
    import apache_beam as beam

    from samehand.pipeline.jobs import verify as batch

    batch.verify_corpus = functools.partial(
        batch.verify_corpus, sinks=[beam.Map(note, sys.argv[1])]
    )
    sys.exit(main(sys.argv[2:]))
