"""What samehand needs of Beam beyond its public API. Check this file when Beam is upgraded.

Only ``pipeline/runners/local.py`` and ``io/bigquery.py``, which subclass Beam's internal classes,
touch its private names besides.
"""

import argparse
import contextlib
import logging
import random
from collections.abc import Callable, Iterator
from typing import Any

import apache_beam as beam
from apache_beam.io.filesystems import FileSystems
from apache_beam.options.pipeline_options import PipelineOptions, _BeamArgumentParser
from apache_beam.pipeline import AppliedPTransform
from apache_beam.utils import interactive_utils

# --- Options and graphs

BeamArgumentParser: Any = _BeamArgumentParser


def add_beam_flags(parser: argparse.ArgumentParser) -> None:
    """Declares the flags of every group of options that Beam has imported."""
    for group in PipelineOptions.__subclasses__():
        group._add_argparse_args(parser)


def raw_flags(options: PipelineOptions) -> list[str]:
    """Returns the options' own list of the flags that they were parsed from."""
    return options._flags


def dataflow_client(result: Any) -> Any:
    """Returns the client through which a Dataflow job's result asks for its state."""
    return result._runner.dataflow_client


def root_transform(pipeline: beam.Pipeline) -> AppliedPTransform:
    """Returns the root of the pipeline's tree of transforms."""
    return pipeline._root_transform()


def current_transform(pipeline: beam.Pipeline) -> AppliedPTransform:
    """Returns the node of the transform that is being expanded."""
    return pipeline._current_transform()


# --- File systems


def file_system_options() -> Any:
    """Returns the options that a pipeline last gave to Beam's file systems, or None."""
    return FileSystems._pipeline_options


def options_of(system: Any) -> Any:
    """Returns the options that an S3 or GCS file system was made with."""
    return system._options if system.scheme() == "s3" else system._pipeline_options


def list_prefix(system: Any, prefix: str) -> Iterator[tuple[str, int]]:
    """Yields paths and sizes. The public ``match`` would take "[" and "*" as a pattern."""
    return ((file.path, file.size_in_bytes) for file in system._list(prefix))


def s3_part_writer(stream: Any) -> Callable[[bytes], None]:
    """Returns the function that sends one part of an upload to S3."""
    return stream.raw._uploader._write_to_s3


# --- Undoing what Beam changes in the calling process

# These loggers of Beam's, and these modules on the root logger, log errors that are then raised.
_LOGGERS = ("apache_beam.runners.common", "apache_beam.runners.worker.sdk_worker")
_MODULES = ("portable_runner", "s3io")


@contextlib.contextmanager
def preserve_logging() -> Iterator[None]:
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
def suppress_duplicate_errors() -> Iterator[None]:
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
def hide_ipython() -> Iterator[None]:
    """Keeps Beam from loading its interactive runner in a notebook, which fails with pandas 3."""
    is_in_ipython, interactive_utils.is_in_ipython = interactive_utils.is_in_ipython, lambda: False
    try:
        yield
    finally:
        interactive_utils.is_in_ipython = is_in_ipython


@contextlib.contextmanager
def preserve_process_state() -> Iterator[None]:
    """Restores logging, ``random`` and Beam's file systems after a pipeline has run."""
    state, options = random.getstate(), file_system_options()
    try:
        with preserve_logging():
            yield
    finally:
        random.setstate(state)
        FileSystems.set_options(options)
