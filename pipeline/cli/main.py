"""Parses the command line, runs one command, and turns its errors into an exit status."""

import argparse
import gc
import importlib
import os
import re
import sys
from collections.abc import Container, Sequence
from typing import Any, NoReturn

from samehand.pipeline.cli.terminal import log_to_terminal, redirect_in_utf8, say
from samehand.pipeline.status import Status
from samehand.pipeline.version import VERSION
from samehand.stylometry.core.errors import InputError, RunError

# A command is a module here with `add_arguments(parser)` and `run(args) -> int`. It is imported
# only when chosen, and imports Beam only inside `run`, so that help is quick.
COMMANDS = {
    "app": "open samehand in your browser: classes, cases and collections, kept on this computer",
    "demo": "run a small illustration and write its report",
    "verify": "say whether the known author wrote the questioned text, for one case or many",
    "screen": "list the hand-ins of a class that are least like their students' earlier work",
    "read": "print the text of documents as it will be measured, and what was left out",
    "explain": "write the case report for one problem of an earlier run",
    "fit": "learn a model from labelled problems or from a corpus by author",
    "train": "rebuild the default model that ships, from its corpora",
    "score": "measure an answers file against the truth",
    "problems": "build verification problems from texts by author",
    "attribute": "rank candidate authors for questioned texts",
    "cluster": "group unlabelled texts by author, and find how many authors there are",
    "segment": "find where the author changes in a text",
    "link": "find the accounts that one person may have written, among many",
    "table": "write word frequencies, Delta distances and Zeta for R, pandas or stylo",
    "study": "compare cross-validation with held-out works (Baron 2016)",
    "tune": "search the settings of the k-NN verifier",
    "reevaluate": "verify again what has changed, and keep a history",
    "history": "show the runs that reevaluate has kept",
}


class _Store(argparse.Action):
    """Replaces argparse's default action, which silently keeps only the last of a repeated flag.

    Repeated lists are concatenated. Any other repeated flag is an error, unless the values are
    equal.
    """

    def __call__(self, parser: Any, args: Any, value: Any, flag: str | None = None) -> None:
        given = vars(args).setdefault("given_flags", set())
        earlier = getattr(args, self.dest)
        if self.dest in given and self.nargs == "+":
            value = list(dict.fromkeys([*earlier, *value]))
        elif self.dest in given and value != earlier:
            parser.error(f"{flag} was given twice, and only one can apply")
        given.add(self.dest)
        setattr(args, self.dest, value)


class _Parser(argparse.ArgumentParser):
    def __init__(self, **options: Any) -> None:
        super().__init__(**options)
        self.register("action", None, _Store)

    def error(self, message: str) -> NoReturn:
        raise InputError(f"{message} (see {self.prog} --help)")


def _with_beam_values_joined(argv: Sequence[str], own: Container[str]) -> list[str]:
    """Rewrites Beam's ``--flag value`` as ``--flag=value``.

    argparse does not know Beam's flags, and would take their values for positional arguments.
    """
    joined = [argv[0]]
    for word in argv[1:]:
        flag = joined[-1]
        if re.fullmatch(r"--[\w-]+", flag) and flag not in own and not word.startswith("-"):
            from samehand.pipeline.runners.options import takes_value

            if takes_value(flag, word):
                word = f"{joined.pop()}={word}"
        joined.append(word)
    return joined


def command_parser(name: str, parser: Any = None) -> argparse.ArgumentParser:
    """Imports the command ``name``, and adds its arguments to ``parser`` or to a new parser."""
    parser = parser or _Parser(prog=f"samehand {name}")
    module = importlib.import_module(f"samehand.pipeline.cli.{name}")
    module.add_arguments(parser)
    parser.add_argument("--json", action="store_true", help="print the result as JSON")
    parser.set_defaults(run=module.run)
    return parser


def _parse(argv: Sequence[str]) -> argparse.Namespace:
    parser = _Parser(prog="samehand", description="Authorship verification.", allow_abbrev=False)
    parser.add_argument("--version", action="version", version=f"samehand {VERSION}")
    commands = parser.add_subparsers(dest="command", metavar="COMMAND", required=True)
    for name, purpose in COMMANDS.items():
        command = commands.add_parser(name, help=purpose, description=purpose, allow_abbrev=False)
        if argv and argv[0] == name:
            command_parser(name, command)
            if command.get_default("beam_args") is not None:
                argv = _with_beam_values_joined(argv, command._option_string_actions)
    args, unknown = parser.parse_known_args(argv)
    if hasattr(args, "beam_args"):
        args.beam_args = unknown
    elif unknown:
        parser.error(f"unrecognized arguments: {' '.join(unknown)}")
    return args


def main(argv: Sequence[str] | None = None) -> int:
    """Runs the command in ``argv``, or on the command line, and gives its exit status."""
    redirect_in_utf8()
    # A handler on the root logger also keeps Beam quiet about extras that are not installed.
    log_to_terminal()
    # The work is spread over processes; threads inside BLAS would only fight them for cores.
    os.environ.setdefault("OPENBLAS_NUM_THREADS", "1")
    # Imports and batches allocate many objects but few cycles, so collect rarely.
    gc.set_threshold(100_000, 20, 20)
    try:
        args = _parse(sys.argv[1:] if argv is None else argv)
        return int(args.run(args))
    except InputError as error:
        say(f"samehand: {error}")
        return Status.USAGE
    except (RunError, OSError) as error:
        say(f"samehand: the run failed: {error}")
        return Status.FAILED
    except KeyboardInterrupt:
        say("samehand: interrupted")
        return Status.FAILED
