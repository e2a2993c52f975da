"""Parses Beam's flags strictly: left to itself, Beam ignores those it does not know."""

import argparse
import re
from collections.abc import Sequence
from typing import NoReturn

from apache_beam.options.pipeline_options import PipelineOptions

from samehand.stylometry.core.errors import InputError
from samehand.transforms.beam_internals import BeamArgumentParser, add_beam_flags, raw_flags

# These runners declare their own flags, through their job service, once the job is submitted.
_WITH_JOB_SERVICE = ("flink", "portable", "prism", "spark")
# All such flags have underscores, and none of samehand's has: so a slip in ours is still caught.
_RUNNERS_OWN = re.compile(r"--[a-z]+(_[a-z0-9]+)+(=.*)?", re.DOTALL)
# Flink's, but taken with any runner.
_FLINK_OPTIONS = (
    "execution_mode_for_batch",
    "execution_retry_delay",
    "flink_conf_dir",
    "max_bundle_size",
    "max_bundle_time_mills",
    "number_of_execution_retries",
)


class _StrictParser(BeamArgumentParser):
    def error(self, message: str) -> NoReturn:
        raise InputError(f"{message} (neither samehand nor Beam can use this; see --help)")


def _parser() -> argparse.ArgumentParser:
    parser: argparse.ArgumentParser = _StrictParser(
        allow_abbrev=False, add_help=False, conflict_handler="resolve"
    )
    add_beam_flags(parser)
    for name in _FLINK_OPTIONS:
        parser.add_argument(f"--{name}")
    return parser


def runner_kind(name: str) -> str:
    """A runner's short name, such as ``flink``, from any way of writing it."""
    return name.rpartition(".")[2].lower().removesuffix("runner")


def takes_value(flag: str, word: str) -> bool:
    """Whether ``word`` is the value of the flag before it. A mistyped flag is taken to have one."""
    if flag == "--dry_run":
        return word.lower() in ("true", "false")
    action = _parser()._option_string_actions.get(flag)
    return action is None or action.nargs != 0


def parse_options(beam_args: Sequence[str]) -> PipelineOptions:
    """Beam's options for these flags. Raises `InputError` for a flag that nothing can take."""
    beam_args = _with_plain_dry_run(beam_args)
    if beam_args:
        parser = _parser()
        known, unknown = parser.parse_known_args(beam_args)
        if runner_kind(known.runner or "") in _WITH_JOB_SERVICE:
            for flag in filter(_RUNNERS_OWN.fullmatch, unknown):
                parser.add_argument(flag.partition("=")[0], nargs="?")
        parser.parse_args(beam_args)
    return PipelineOptions(["--no_save_main_session", *beam_args])


def was_given(options: PipelineOptions, name: str) -> bool:
    """Whether the user passed the flag ``--name``, even with its default value."""
    return any(flag.partition("=")[0] == f"--{name}" for flag in raw_flags(options))


def runners_own_flags(options: PipelineOptions) -> set[str]:
    """The names of the flags that `parse_options` let through for the job service to declare."""
    unknown = _parser().parse_known_args(raw_flags(options))[1]
    return {flag[2:].partition("=")[0] for flag in unknown if _RUNNERS_OWN.fullmatch(flag)}


def _with_plain_dry_run(beam_args: Sequence[str]) -> list[str]:
    """Beam refuses ``--dry_run`` without a value, and takes even ``False`` for yes."""
    if not any(flag.partition("=")[0] == "--dry_run" for flag in beam_args):
        return list(beam_args)
    parser = _StrictParser(allow_abbrev=False, add_help=False)
    parser.add_argument(
        "--dry_run", nargs="?", const="true", type=str.lower, choices=("true", "false")
    )
    found, rest = parser.parse_known_args(beam_args)
    return [*rest, "--dry_run=True"] if found.dry_run == "true" else rest
