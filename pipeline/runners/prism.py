"""Defaults for ``PrismRunner``, which starts Beam's portable engine on this machine."""

import contextlib
import logging

from apache_beam.options.pipeline_options import PipelineOptions, PrismRunnerOptions

from samehand.pipeline.runners import portable
from samehand.pipeline.runners.options import was_given


def check(options: PipelineOptions) -> None:
    """Refuses a malformed endpoint, and workers that would end before the job does."""
    portable.check_environment(options)


def prepare(
    options: PipelineOptions, workers: int | None, scratch: str, cleanup: contextlib.ExitStack
) -> None:
    """Quietens Prism, and takes workers from samehand's pool.

    Beam's would be threads that listen on every interface, and print gRPC's errors at exit.
    """
    if not was_given(options, "prism_log_level"):
        options.view_as(PrismRunnerOptions).prism_log_level = "error"
        # Prism logs a failure three times, and then the job's result gives it once more.
        log = logging.getLogger("PrismJobServer")
        log.addFilter(_never)
        cleanup.callback(log.removeFilter, _never)
    portable.prepare(options, workers, scratch, cleanup)


def _never(_record: logging.LogRecord) -> bool:
    return False
