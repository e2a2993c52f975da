"""The Flex Template's program: ``samehand verify``, with parameters as Dataflow passes them."""

import argparse
import os
import shlex
import sys

from samehand.pipeline.cli.main import main


def arguments(argv: list[str]) -> list[str]:
    """Every parameter arrives once, as ``--name=value``, among Beam's own options."""
    parser = argparse.ArgumentParser(allow_abbrev=False)
    parser.add_argument("--input", required=True)
    parser.add_argument("--settings", default="")
    own, rest = parser.parse_known_args(argv)
    overrides = [f"--set={each}" for each in shlex.split(own.settings)]
    image = os.environ.get("SAMEHAND_WORKER_IMAGE")
    # Of two flags with one name, the later wins.
    defaults = ["--runner=DataflowRunner"]
    if image:
        defaults.append(f"--sdk_container_image={image}")
    return ["verify", own.input, *overrides, *defaults, *rest]


if __name__ == "__main__":
    sys.exit(main(arguments(sys.argv[1:])))
