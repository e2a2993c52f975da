"""Builds and runs one pipeline."""

import contextlib
import importlib
import logging
import os
import tempfile
from collections.abc import Callable, Iterable, Iterator, Sequence
from dataclasses import dataclass
from functools import cached_property
from importlib.util import find_spec
from pathlib import Path
from typing import Any

import apache_beam as beam
from apache_beam.options.pipeline_options import (
    DebugOptions,
    GoogleCloudOptions,
    PipelineOptions,
    PortableOptions,
    StandardOptions,
    TestOptions,
    WorkerOptions,
)
from apache_beam.runners.runner import PipelineState

from samehand.formats.storage.files import is_remote
from samehand.pipeline.runners import local
from samehand.pipeline.runners.local import Progress, cache_option_views, shortcuts
from samehand.pipeline.runners.options import parse_options, runner_kind, was_given
from samehand.pipeline.runners.waiting import (
    ContactLost,
    NotCancelled,
    one_line_error,
    wait_until_ended,
)
from samehand.stylometry.core.errors import InputError, RunError
from samehand.transforms.beam_internals import (
    hide_ipython,
    preserve_logging,
    preserve_process_state,
    suppress_duplicate_errors,
)
from samehand.transforms.io.storage import use_bucket_options

# --- Memory

_GIGABYTE = 1 << 30
# A rule of thumb, from the peak for 200,000 short problems in docs/speed.md.
_BYTES_AT_REST = 300 << 20
_BYTES_PER_BYTE_OF_TEXT = 4
_CGROUPS, _OWN_CGROUPS = Path("/sys/fs/cgroup"), Path("/proc/self/cgroup")
_LOG = logging.getLogger("samehand")


def warn_if_too_large(text_bytes: int, runner: str) -> None:
    """Estimates the memory of a runner that holds all shuffled data, and warns if short."""
    needed = _BYTES_AT_REST + _BYTES_PER_BYTE_OF_TEXT * text_bytes
    limit = memory_limit()
    if limit and needed > limit:
        _LOG.warning(
            "warning: this job needs about %.1f GB of memory on %s, and this machine allows "
            "%.1f GB; split the input, or use --runner FlinkRunner or --runner DataflowRunner, "
            "which can keep data on disk (see docs/scale.md)",
            needed / _GIGABYTE,
            runner,
            limit / _GIGABYTE,
        )


def memory_limit() -> int | None:
    """Returns the machine's memory in bytes, or a container's lower limit; None on Windows."""
    if not hasattr(os, "sysconf"):
        return None
    return min([os.sysconf("SC_PHYS_PAGES") * os.sysconf("SC_PAGE_SIZE"), *_cgroup_limits()])


def _cgroup_limits() -> Iterator[int]:
    """Yields the memory limits of this process's cgroup and its ancestors, in v1 or v2."""
    lines = _OWN_CGROUPS.read_text().splitlines() if _OWN_CGROUPS.exists() else []
    for line in lines:
        _, controllers, name = line.split(":", 2)
        file = "memory.limit_in_bytes" if controllers else "memory.max"
        group = Path(name.lstrip("/"))
        for level in (group, *group.parents):
            with contextlib.suppress(OSError, ValueError):  # No such file, or "max".
                yield int((_CGROUPS / controllers / level / file).read_text())


# --- Running

# Each is a module here with `check(options)` and `prepare(options, workers, scratch, cleanup)`.
_WITH_DEFAULTS = ("flink", "portable", "prism", "dataflow")
_TAKE_WORKERS = ("flink", "dataflow")
# For each worker process. With none, as Beam has it, each bundle would fetch the reference again.
_SIDE_INPUT_CACHE_MB = 256


@dataclass(frozen=True)
class Execution:
    """Where and how a job runs. The constructor checks the flags, so call it early.

    Parameters
    ----------
    workers
        Processes locally, slots on Flink, and the maximum number of machines on Dataflow.
    beam_args
        Beam's flags, such as ``--runner``.
    progress
        Called by a local job with a stage's name, its finished bundles, and their total.
    owns_process
        Lets a local job patch Beam for speed. The command line sets it.

    Raises
    ------
    InputError
        If a flag is unknown, or the runner lacks one that it needs.

    Examples
    --------
    >>> Execution(workers=2).runner_name
    'DirectRunner'
    """

    workers: int | None = None
    beam_args: Sequence[str] = ()
    progress: Progress | None = None
    owns_process: bool = False

    @preserve_logging()
    def __post_init__(self) -> None:
        if self.workers is not None and self.workers < 1:
            raise InputError(f"workers must be 1 or more, not {self.workers}")
        if not self.beam_args:
            return
        options = parse_options(self.beam_args)
        if _kind(self) == "dask":
            raise InputError("DaskRunner is not supported: it can skip outputs and report success")
        if self.is_dry_run and _kind(self) != "dataflow":
            raise InputError(
                f"--dry_run needs DataflowRunner; {self.runner_name} would run the job"
            )
        if self.workers and not self.is_local and _kind(self) not in _TAKE_WORKERS:
            _LOG.warning(
                "warning: --workers has no effect on %s; use that runner's own flags",
                self.runner_name,
            )
        if defaults := _runner_defaults(self):
            defaults.check(options)
        # Buckets' endpoints and keys are needed as soon as the launcher lists the input.
        use_bucket_options(options)

    @cached_property
    @preserve_logging()
    def runner_name(self) -> str:
        """The runner as ``--runner`` names it."""
        named = self.beam_args and parse_options(self.beam_args).view_as(StandardOptions).runner
        return str(named or "DirectRunner")

    @property
    def is_local(self) -> bool:
        """Whether the job runs on samehand's own local runner."""
        return self.runner_name.lower() in local.NAMES

    @cached_property
    @preserve_logging()
    def is_dry_run(self) -> bool:
        """Whether the job is only translated, so that nothing is written."""
        return bool(self.beam_args and parse_options(self.beam_args).view_as(TestOptions).dry_run)

    @cached_property
    @preserve_logging()
    def only_submits(self) -> bool:
        """Whether the launcher ends before the job does."""
        if self.is_local:
            return False
        options = parse_options(self.beam_args)
        return bool(
            self.is_dry_run
            or options.view_as(StandardOptions).no_wait_until_finish
            # A Flex Template's launcher passes this, and submits the job when the program ends.
            or options.view_as(GoogleCloudOptions).template_location
            or options.view_as(PortableOptions).output_executable_path
        )

    def check_reach(self, paths: Iterable[str]) -> None:
        """Refuses paths that the workers could not open. A dry run only warns."""
        if _kind(self) == "dataflow" and (own := [each for each in paths if not is_remote(each)]):
            fault = f"{own[0]}: Dataflow's workers cannot reach this machine; use a gs:// path"
            if not self.is_dry_run:
                raise InputError(fault)
            _LOG.warning("warning: %s for the real run", fault)

    def check_memory(self, text_bytes: int) -> None:
        """Warns if this machine is to hold a job of that much text, and cannot."""
        if self.is_local or _kind(self) == "prism":
            warn_if_too_large(text_bytes, self.runner_name)


def _kind(execution: Execution) -> str:
    return runner_kind(execution.runner_name)


def _runner_defaults(execution: Execution) -> Any:
    """Imports the runner's module of defaults, if it has one. A local run needs none."""
    if _kind(execution) in _WITH_DEFAULTS:
        return importlib.import_module(f"samehand.pipeline.runners.{_kind(execution)}")
    return None


@preserve_process_state()
@hide_ipython()
def run_pipeline(
    build: Callable[[beam.Pipeline], object], execution: Execution, input_bytes: int | None = None
) -> bool:
    """Runs the graph that ``build`` adds to a pipeline. False if the job was only submitted.

    ``input_bytes`` decides whether more local workers would gain; None means that they would.
    """
    options = parse_options(execution.beam_args)
    with contextlib.ExitStack() as cleanup:
        if defaults := _runner_defaults(execution):
            scratch = cleanup.enter_context(tempfile.TemporaryDirectory(prefix="samehand-"))
            defaults.prepare(options, execution.workers, scratch, cleanup)
        if execution.is_local and execution.owns_process:
            cleanup.enter_context(shortcuts())
        pipeline = _pipeline(options, execution, input_bytes)
        build(pipeline)
        if not os.environ.get("SAMEHAND_TRACEBACK"):
            cleanup.enter_context(suppress_duplicate_errors())
        result = None
        try:
            result = pipeline.run()
            if getattr(result, "has_job", False):
                _LOG.warning("submitted to Dataflow as job %s", result.job_id())
            if execution.only_submits:
                return False
            state = _wait(result, execution)
        except KeyboardInterrupt:
            if not execution.is_local:
                _cancel(result, execution, options)
            raise
        except Exception as error:
            if os.environ.get("SAMEHAND_TRACEBACK") or isinstance(error, ContactLost):
                raise
            raise one_line_error(error) from error
    if state != PipelineState.DONE:
        raise RunError(f"the job ended in state {state}")
    return True


def _pipeline(
    options: PipelineOptions, execution: Execution, input_bytes: int | None
) -> beam.Pipeline:
    if execution.is_local:
        workers = local.worker_count(execution.workers, input_bytes)
        runner = local.local_runner(options, workers, input_bytes, execution.progress)
        pipeline = beam.Pipeline(runner, options)
        if execution.owns_process:
            cache_option_views(pipeline.options)
        return pipeline
    if not was_given(options, "max_cache_memory_usage_mb"):
        options.view_as(WorkerOptions).max_cache_memory_usage_mb = _SIDE_INPUT_CACHE_MB
    if not find_spec("pip"):  # Beam would run `pip freeze` for its log, and print the failure.
        options.view_as(DebugOptions).add_experiment("disable_logging_submission_environment")
    try:
        return beam.Pipeline(options=options)
    except (ValueError, ImportError) as error:
        raise InputError(" ".join(str(error).split())) from error


def _wait(result: Any, execution: Execution) -> str:
    if execution.is_local:
        return str(result.wait_until_finish())
    if getattr(result, "has_job", False):
        _runner_defaults(execution).retry_when_throttled(result)
    return wait_until_ended(result)


def _cancel(result: Any, execution: Execution, options: PipelineOptions) -> None:
    """Cancels a remote job, which would otherwise cost money. ``result`` may be None."""
    try:
        if _kind(execution) == "flink":
            _runner_defaults(execution).cancel(result, options)
        elif result:
            result.cancel()
    except Exception as error:
        _LOG.warning("warning: the job may still be running: %s", one_line_error(error))
        raise NotCancelled from error
