"""``samehand link``"""

import argparse

from samehand.pipeline.cli.options import (
    add_column_option,
    add_config_options,
    add_ignore_option,
    add_reference_option,
    add_runner_options,
    config_options,
    reference_option,
)
from samehand.pipeline.cli.terminal import Result, execution_from, finish, show

_MAX_SHOWN = 20


def add_arguments(parser: argparse.ArgumentParser) -> None:
    add = parser.add_argument
    add(
        "posts",
        nargs="?",
        metavar="POSTS",
        help="a table with a text and an account, a chat export, or a corpus by author",
    )
    add("--out", required=True, metavar="DIR", help="the folder for the results")
    add(
        "--false-links",
        type=float,
        default=0.1,
        metavar="RATE",
        help="the expected share of false pairs among those linked (default: %(default)s)",
    )
    add("--index", metavar="DIR", help="keep the accounts here, and compare only what is new")
    add("--forget", action="append", metavar="ACCOUNT", help="remove it from the index; repeatable")
    add("--rebuild", action="store_true", help="compare all of the index's accounts again")
    add_column_option(parser)
    add_reference_option(
        parser, "CORPUS|batch|none", "other people's texts (default: a sample of the accounts)"
    )
    add_config_options(parser)
    add_ignore_option(parser)
    add_runner_options(parser)


def run(args: argparse.Namespace) -> int:
    from samehand.pipeline.jobs.link import link

    result = link(
        args.posts,
        args.out,
        false_links=args.false_links,
        index=args.index,
        forget=args.forget or (),
        rebuild=args.rebuild,
        columns=dict(args.columns),
        reference=reference_option(args),
        ignore=args.ignore,
        execution=execution_from(args),
        **config_options(args),
    )
    return finish(args, result, show_links)


def show_links(result: Result) -> None:
    """Prints the totals and the likeliest links."""
    show(
        f"{result['linked']:,} pair(s) linked among {result['accounts']:,} accounts, of which "
        f"{result['compared']:,} new or changed; {result['expected_false']:.1f} expected false"
    )
    for row in result["links"][: min(result["linked"], _MAX_SHOWN)]:
        show(f"{row['rank']:>3}. {row['account']} and {row['other']}: {row['probability']:.3f}")
    if result["linked"] > _MAX_SHOWN:
        show(f"and {result['linked'] - _MAX_SHOWN:,} more in links.jsonl")
    if result["shared_texts"]:
        show(f"{result['shared_texts']:,} set(s) of accounts post the same text; see shared.jsonl")
    if result["forgotten"]:
        show(f"{result['forgotten']:,} account(s) removed from the index")
