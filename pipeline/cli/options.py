"""Flags that several commands share."""

import argparse
from pathlib import Path
from typing import Any

from samehand.stylometry.core.errors import InputError


def positive(text: str) -> int:
    """Parses a flag's value as a positive integer."""
    if not (text.isdecimal() and int(text) > 0):
        raise argparse.ArgumentTypeError(f"expected a whole number above 0, got {text!r}")
    return int(text)


def add_runner_options(parser: argparse.ArgumentParser) -> None:
    """Adds ``--workers``, and collects the flags that the parser does not know in ``beam_args``."""
    parser.add_argument(
        "--workers",
        type=positive,
        metavar="N",
        help="worker processes (default: the machine's cores, if the job is big enough to gain)",
    )
    parser.set_defaults(beam_args=[])
    parser.epilog = "Beam's own options, such as --runner, are passed on."


def add_config_options(parser: argparse.ArgumentParser, default: str = "default") -> None:
    """Adds ``--config``, ``--set`` and ``--language``. Help names the ``default`` preset."""
    parser.add_argument(
        "--config", metavar="NAME|FILE", help=f"a preset or a YAML file (default: {default})"
    )
    parser.add_argument(
        "--set",
        action="append",
        default=[],
        dest="overrides",
        metavar="KEY=VALUE",
        help="change one config key, as in knn.threshold=1.1; may be repeated",
    )
    parser.add_argument(
        "--language", metavar="CODE", help="the texts' language (default: metadata, or detected)"
    )


def config_options(args: argparse.Namespace) -> dict[str, Any]:
    """The flags of `add_config_options`, as the keyword arguments of a job."""
    return {"config": args.config, "overrides": args.overrides, "language": args.language}


def verifier_options(args: argparse.Namespace) -> dict[str, Any]:
    """`config_options` with the model, the reference and ``--ignore``, for `resolve_options`."""
    chosen = {"model": args.model, "reference": reference_option(args), "ignore": args.ignore}
    if getattr(args, "pan13", False):
        chosen["overrides"] = [*args.overrides, "output.pan13=true"]
    return {**config_options(args), **chosen}


def add_reference_option(parser: argparse.ArgumentParser, metavar: str, purpose: str) -> None:
    """Adds ``--reference``. It takes one value, so that a positional argument may follow it."""
    parser.add_argument(
        "--reference", action="append", metavar=metavar, help=f"{purpose}; may be repeated"
    )


def reference_option(args: argparse.Namespace) -> Any:
    """Turns the ``--reference`` flags into a job's ``reference`` argument.

    Several corpora are merged into one listing, because a job would read a list as a list of texts.
    """
    given = list(dict.fromkeys(args.reference or [None]))
    if len(given) == 1:
        return given[0]
    if word := next((each for each in given if each in ("batch", "none")), None):
        raise InputError(f"--reference {word} cannot be combined with another --reference")
    from samehand.formats.messages import Selection
    from samehand.pipeline.paths import list_corpora

    messages = Selection(columns=dict(getattr(args, "columns", ())))
    return list_corpora(given, labelled=False, messages=messages)


def add_ignore_option(parser: argparse.ArgumentParser) -> None:
    """Adds ``--ignore``, whose value suits a job's ``ignore``."""
    parser.add_argument(
        "--ignore",
        nargs="+",
        action="extend",
        type=lambda name: name if "://" in name else Path(name),
        metavar="FILE",
        help="texts that nobody in the case wrote, such as a prompt or a form; left out everywhere",
    )


def add_message_options(parser: argparse.ArgumentParser, *sides: str) -> None:
    """Adds the flags that select a chat's messages, such as ``--known-sender`` for ``known``."""
    group = parser.add_argument_group("chats and tables of messages")
    for side in sides or [""]:
        flag, messages = f"--{side}-".replace("---", "--"), f"{side} messages".strip()
        group.add_argument(f"{flag}sender", metavar="NAME", help=f"whose are the {messages}")
        group.add_argument(
            f"{flag}dates",
            metavar="FROM..TO",
            help=f"when the {messages} were sent, as in 2025-03-01..2025-03-04; an end may be open",
        )
    add_column_option(group)
    group.add_argument(
        "--date-order", choices=["dmy", "mdy", "ymd"], help="for dates such as 03/04/25"
    )


def add_column_option(group: Any) -> None:
    """Adds ``--column`` to a parser, or to a group of its flags."""
    group.add_argument(
        "--column",
        action="append",
        type=_column,
        default=[],
        dest="columns",
        metavar="ROLE=HEADING",
        help="a table's heading for sender, text, time or conversation; may be repeated",
    )


def _column(text: str) -> tuple[str, str]:
    role, _, heading = text.partition("=")
    if not heading:
        raise argparse.ArgumentTypeError(f"expected ROLE=HEADING, as in sender=Von, got {text!r}")
    return role, heading


def add_examiner_options(parser: argparse.ArgumentParser) -> None:
    """Adds ``--validate``, ``--case`` and ``--search``, which apply to single cases."""
    parser.add_argument(
        "--validate",
        action="store_true",
        help="try the method on problems like this case, built from the reference's authors",
    )
    parser.add_argument(
        "--case",
        metavar="FILE",
        help="write the report as a statement, from a YAML file with the case's particulars",
    )
    parser.add_argument(
        "--search",
        action="append",
        default=[],
        metavar="TERM",
        help="count a word, phrase or mark on each side, and show its lines (* for more letters)",
    )


def add_problem_set_options(parser: argparse.ArgumentParser) -> None:
    """Adds the flags that ``verify`` and ``reevaluate`` share."""
    add_config_options(parser)
    parser.add_argument("--model", metavar="DIR", help="a model that samehand fit wrote")
    add_reference_option(
        parser,
        "CORPUS|batch|none",
        "texts of the same kind by other authors (default: the model's, else the batch)",
    )
    add_ignore_option(parser)
    parser.add_argument(
        "--truth", metavar="FILE", help="the answers, for the summary (default: found beside INPUT)"
    )
    parser.add_argument(
        "--pan13", action="store_true", help="also write the answers in PAN 2013's format"
    )
    add_runner_options(parser)


def add_verifier_options(parser: argparse.ArgumentParser, references: str, default: str) -> None:
    """Adds the flags that `verifier_options` and `execution_from` read."""
    add_reference_option(
        parser,
        references,
        f"texts of the same kind by other authors, for the ratios (default: {default})",
    )
    parser.add_argument("--model", metavar="DIR", help="a model that samehand fit wrote")
    add_config_options(parser)
    add_ignore_option(parser)
    add_runner_options(parser)
