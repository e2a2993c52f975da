"""``samehand train``"""

import argparse
import logging
import os

from samehand.pipeline.cli.options import positive
from samehand.pipeline.cli.terminal import show, show_json


def add_arguments(parser: argparse.ArgumentParser) -> None:
    add = parser.add_argument
    add("corpora", metavar="CORPORA", help="the folder of the model card's sources")
    add("--out", required=True, metavar="DIR", help="the folder for the model")
    add("--seed", type=int, default=0, metavar="S", help="seeds every draw")
    add(
        "--workers",
        type=positive,
        default=min(os.cpu_count() or 1, 4),
        metavar="N",
        help="processes, of about 3 GB each (default: the cores, up to 4)",
    )


def run(args: argparse.Namespace) -> int:
    from samehand.pipeline.jobs.train import train

    logging.getLogger("samehand").setLevel(logging.INFO)
    record = train(args.corpora, args.out, seed=args.seed, workers=args.workers)
    if args.json:
        show_json(record)
    else:
        show(f"The model is in {args.out}; MODEL_CARD.md has its figures")
    return int(record["status"])
