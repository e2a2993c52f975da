"""Keeps Beam from changing the process of a program that calls samehand."""

import contextlib
import logging
import random
from collections.abc import Iterator

from apache_beam.io.filesystems import FileSystems
from apache_beam.utils import interactive_utils

# These loggers of Beam's, and these modules on the root logger, log errors that are then raised.
_LOGGERS = ("apache_beam.runners.common", "apache_beam.runners.worker.sdk_worker")
_MODULES = ("portable_runner", "s3io")


@contextlib.contextmanager
def logging_kept() -> Iterator[None]:
    """Undoes Beam's call of ``logging.basicConfig``, which would disable the caller's own.

    Python's handler of last resort stands in meanwhile, and shows what it would have shown anyway.
    """
    with contextlib.ExitStack() as undo:
        if not logging.root.handlers:
            stand_in = logging.lastResort or logging.NullHandler()
            logging.root.addHandler(stand_in)
            undo.callback(logging.root.removeHandler, stand_in)
        yield


@contextlib.contextmanager
def errors_told_once() -> Iterator[None]:
    """Drops Beam's log records for errors that it also raises."""

    def is_news(record: logging.LogRecord) -> bool:
        is_also_raised = record.name in _LOGGERS or record.module in _MODULES
        return record.levelno < logging.ERROR or not is_also_raised

    with contextlib.ExitStack() as undo:
        for logger in (logging.root, *map(logging.getLogger, _LOGGERS)):
            logger.addFilter(is_news)
            undo.callback(logger.removeFilter, is_news)
        yield


@contextlib.contextmanager
def as_outside_ipython() -> Iterator[None]:
    """Keeps Beam from loading its interactive runner in a notebook, which fails with pandas 3."""
    is_in_ipython, interactive_utils.is_in_ipython = interactive_utils.is_in_ipython, lambda: False
    try:
        yield
    finally:
        interactive_utils.is_in_ipython = is_in_ipython


@contextlib.contextmanager
def left_as_found() -> Iterator[None]:
    """Restores logging, ``random`` and Beam's file systems after a pipeline has run."""
    state, options = random.getstate(), FileSystems._pipeline_options
    try:
        with logging_kept():
            yield
    finally:
        random.setstate(state)
        FileSystems.set_options(options)
