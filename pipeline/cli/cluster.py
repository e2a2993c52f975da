"""``samehand cluster``"""

import argparse

from samehand.pipeline.cli.options import add_verifier_options, positive, verifier_options
from samehand.pipeline.cli.terminal import Result, execution_from, finish, show
from samehand.stylometry.core.cautions import short_list

_MAX_GROUPS_PRINTED, _MAX_NAMED = 40, 6


def add_arguments(parser: argparse.ArgumentParser) -> None:
    add = parser.add_argument
    add("texts", metavar="TEXTS", help="a folder of documents, or a corpus in any layout")
    add("--out", required=True, metavar="DIR", help="the folder for the results")
    add("--clusters", type=positive, metavar="N", help="the number of authors (default: find it)")
    add(
        "--neighbours",
        type=positive,
        metavar="N",
        help="how many to weigh for each text (default: 3, or 1 among over 2,000 texts)",
    )
    add_verifier_options(parser, "CORPUS|batch|none", "the model's, else the collection")


def run(args: argparse.Namespace) -> int:
    from samehand.pipeline.jobs.cluster import cluster

    result = cluster(
        args.texts,
        args.out,
        clusters=args.clusters,
        neighbours=args.neighbours,
        execution=execution_from(args),
        **verifier_options(args),
    )
    return finish(args, result, _show)


def _show(result: Result) -> None:
    groups = result["groups"]
    show(f"{result['texts']:,} texts in {len(groups):,} group(s); {result['alone']:,} stand alone")
    for group in groups[:_MAX_GROUPS_PRINTED]:
        ids, stability = group["texts"], group["stability"]
        firmness = "" if stability is None else f" (stability {stability:.2f})"
        show(f"{group['cluster']:>3}{firmness}: {short_list(ids, _MAX_NAMED)}")
    if len(groups) > _MAX_GROUPS_PRINTED:
        show(f"and {len(groups) - _MAX_GROUPS_PRINTED:,} more in clusters.jsonl")
    for split in result["splits"]:
        sizes = " + ".join(f"{len(ids):,}" for ids in split["groups"])
        show(f"The tree also splits into {sizes} texts (stability {split['stability']:.2f})")
