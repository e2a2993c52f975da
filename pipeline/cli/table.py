"""``samehand table``"""

import argparse

from samehand.pipeline.cli.options import (
    add_config_options,
    add_runner_options,
    config_options,
    positive,
)
from samehand.pipeline.cli.terminal import Result, execution_from, finish, show
from samehand.stylometry.tasks.tables.counting import DELTAS, TableOptions


def add_arguments(parser: argparse.ArgumentParser) -> None:
    add = parser.add_argument
    add("corpus", metavar="CORPUS", help="texts by author, or a plain folder of documents")
    add("--out", required=True, metavar="DIR", help="the folder for the results")
    add(
        "--features",
        default=TableOptions.features,
        metavar="NAME",
        help="words, words-2, words-3, or characters-1 to characters-6 (default: %(default)s)",
    )
    add(
        "--top",
        type=positive,
        default=TableOptions.top,
        metavar="N",
        help="how many of the most frequent features (default: %(default)s)",
    )
    add(
        "--culling",
        type=float,
        default=TableOptions.culling,
        metavar="PERCENT",
        help="keep only features that are in this percentage of the rows",
    )
    add("--sample", type=positive, metavar="WORDS", help="cut the texts into rows of this length")
    add(
        "--random-samples",
        type=positive,
        metavar="N",
        help="with --sample: draw N rows from each text at random",
    )
    add(
        "--zeta",
        nargs=2,
        metavar="AUTHORS",
        help="Craig's Zeta for two groups: comma-separated names, or * for everyone else",
    )
    add(
        "--zeta-slice",
        type=positive,
        default=TableOptions.zeta_slice,
        metavar="WORDS",
        help="the length of Zeta's slices (default: %(default)s)",
    )
    add(
        "--distance",
        choices=DELTAS,
        default=TableOptions.distance,
        help="the Delta distance for the trees (default: %(default)s)",
    )
    add(
        "--consensus",
        nargs=3,
        type=positive,
        default=TableOptions.consensus,
        metavar=("FROM", "TO", "STEP"),
        help="the numbers of features of the consensus's trees (default: 100 1000 100)",
    )
    add(
        "--consensus-strength",
        type=float,
        default=TableOptions.consensus_strength,
        metavar="SHARE",
        help="the share of those trees that a branch needs (default: %(default)s)",
    )
    add_config_options(parser)
    add_runner_options(parser)


def run(args: argparse.Namespace) -> int:
    from samehand.pipeline.jobs.table import table

    result = table(
        args.corpus,
        args.out,
        features=args.features,
        top=args.top,
        culling=args.culling,
        sample=args.sample,
        random_samples=args.random_samples,
        zeta=args.zeta,
        zeta_slice=args.zeta_slice,
        distance=args.distance,
        consensus=args.consensus,
        consensus_strength=args.consensus_strength,
        execution=execution_from(args),
        **config_options(args),
    )
    return finish(args, result, _show)


def _show(result: Result) -> None:
    show(f"{result['rows']:,} row(s) by {result['columns']:,} column(s) in frequencies.csv")
    if result["distances"]:
        show("Distances in " + ", ".join(f"delta_{name}.csv" for name in result["distances"]))
    drawn = {
        "dendrogram": result["distances"] and result["rows"] > 2,
        "consensus": result["consensus_counts"],
        "pca": result["pca_variance"],
        "zeta": result["zeta_slices"],
    }
    if any(drawn.values()):
        show("Figures, as .svg and .png: " + ", ".join(name for name in drawn if drawn[name]))
    if result["zeta_slices"]:
        show("Zeta of {:,} slice(s) against {:,} in zeta.csv".format(*result["zeta_slices"]))
