"""``samehand attribute``"""

import argparse
from collections import defaultdict
from typing import Any

from samehand.formats.storage.files import join
from samehand.pipeline.cli.options import (
    add_config_options,
    add_ignore_option,
    add_reference_option,
    add_runner_options,
    verifier_options,
)
from samehand.pipeline.cli.terminal import (
    execution_from,
    finish,
    say,
    show,
    show_table,
)
from samehand.stylometry.tasks.attribution import wording

_MAX_ROWS, _MAX_EXPLAINED, _MAX_REASONS = 40, 5, 3


def add_arguments(parser: argparse.ArgumentParser) -> None:
    add = parser.add_argument
    add("--candidates", required=True, nargs="+", metavar="CORPUS", help="texts by author")
    add(
        "--questioned",
        required=True,
        nargs="+",
        action="extend",
        metavar="FILE_OR_DIR",
        help="the texts to attribute: each file, or each row or account of a table",
    )
    add("--out", required=True, metavar="DIR", help="the folder for the results")
    add("--open-set", action="store_true", help="allow that none of the candidates wrote a text")
    add(
        "--validate",
        action="store_true",
        help="write a statement on the suspects and on none of them, with measured error rates",
    )
    add("--case", metavar="FILE", help="write that statement, with the particulars in a YAML file")
    add("--model", metavar="DIR", help="a model that samehand fit wrote, for its reference")
    add_reference_option(
        parser,
        "CORPUS|batch|none",
        "texts by other authors (default: the model's, else the candidates')",
    )
    add_config_options(parser)
    add_ignore_option(parser)
    add_runner_options(parser)


def run(args: argparse.Namespace) -> int:
    from samehand.pipeline.jobs.attribute import attribute

    result = attribute(
        args.candidates,
        args.questioned,
        args.out,
        open_set=args.open_set,
        validate=args.validate,
        case=args.case,
        execution=execution_from(args),
        **verifier_options(args),
    )
    status = finish(args, result, _show, _warn)
    for statement in (result or {}).get("statements", {}).values():
        say(f"To print, open {statement['pdf']}")
    return status


def _warn(result: dict[str, Any], out: str) -> None:
    """One line for each kind of warning, however many texts have it."""
    for warning in result["warnings"]:
        say(f"warning: {warning}")
    kinds: dict[str, dict[str, str]] = defaultdict(dict)
    for row in result["attributions"]:
        for warning in row["warnings"]:
            kinds[warning.partition(":")[0]].setdefault(row["id"], warning)
    for found in kinds.values():
        id, warning = next(iter(found.items()))
        more = f" and {len(found) - 1} more" if len(found) > 1 else ""
        say(f"warning: {warning} ({id}{more})")
    if result["rejected"]:
        say(f"warning: {result['rejected']} file(s) not used; see {join(out, 'rejected.jsonl')}")


def _cells(row: dict[str, Any]) -> list[object]:
    best = [entry[key] for entry in row["ranking"][:2] for key in ("author", "probability")]
    shown = best if wording.is_ranked(row) else [None] * len(best)
    return [row["id"], wording.answer(row), *shown, row["expected_accuracy"]]


def _show(result: dict[str, Any]) -> None:
    rows = result["attributions"]
    header = ["Text", "Answer", "Ranked first", "Probability", "Second", "Probability"]
    show_table([*header, "Expected accuracy"], list(map(_cells, rows[:_MAX_ROWS])))
    if len(rows) > _MAX_ROWS:
        show(f"and {len(rows) - _MAX_ROWS} more in attributions.jsonl")
    for row in rows if len(rows) <= _MAX_EXPLAINED else ():
        _show_reasons(row)
    _show_caveat(rows)
    show(wording.expectation(result))
    show(wording.assumption(result))
    for id, statement in result.get("statements", {}).items():
        show_conclusion(id, statement["conclusion"])


def show_conclusion(id: str, conclusion: dict[str, Any]) -> None:
    """Prints the conclusion of a statement on several suspects."""
    show(f"Statement on {id}: {conclusion['headline']} {conclusion['sentence']}")


def show_attribution(row: dict[str, Any]) -> None:
    """Prints the answer for one text, with its reasons and warnings."""
    show(f"{row['id']}: {wording.answer(row)}")
    _show_reasons(row)
    _show_caveat([row])
    for warning in row["warnings"]:
        show(f"  Warning, {warning}")


def _show_reasons(row: dict[str, Any]) -> None:
    first, second = (entry["author"] for entry in row["ranking"][:2])
    if reasons := [each for each in row.get("reasons") or () if each["favours"] == first]:
        show(f"Why {first} comes before {second} for {row['id']}, in uses a thousand words:")
    for each in reasons[:_MAX_REASONS]:
        text, ones, others = each["per_thousand_words"].values()
        show(f"  {each['habit']}: {text:.1f} here; {first} {ones:.1f}, {second} {others:.1f}")


def _show_caveat(rows: list[dict[str, Any]]) -> None:
    from samehand.formats.reports.wording import DISGUISE

    if any(row["verdict"] == "none" for row in rows):
        show(DISGUISE)
