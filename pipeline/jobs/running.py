"""What all Beam jobs share: the reference's steps, running the graph, and the output folder."""

import contextlib
import json
import logging
from collections.abc import Callable, Iterable, Mapping
from typing import Any

import apache_beam as beam
from apache_beam.pvalue import PCollection

from samehand.formats.inputs.problem_sets import Survey, survey
from samehand.formats.outputs.results import SUMMARY
from samehand.formats.persistence.locks import locked_output
from samehand.formats.storage.files import join, read_bytes
from samehand.formats.storage.run_folder import SKIPPED, RunFolder
from samehand.pipeline.config.options import RunOptions
from samehand.pipeline.paths import PathArg, absolute_path
from samehand.pipeline.runners import Execution, run_pipeline
from samehand.pipeline.runners.waiting import JobLeftRunning
from samehand.pipeline.status import Status
from samehand.pipeline.version import VERSION
from samehand.stylometry.core.errors import InputError, RunError
from samehand.stylometry.core.records import CorpusText, Problem
from samehand.stylometry.core.references import Source
from samehand.transforms.io.publish import Publish, RecordSkipped
from samehand.transforms.io.read import ReadCorpus
from samehand.transforms.io.storage import BeamStorage
from samehand.transforms.reference import BuildReference, ReadReference, Reference

_MAX_NAMED = 20
_LOG = logging.getLogger("samehand")


def survey_problems(problems: PathArg, truth: PathArg | None) -> Survey:
    """Finds the layout and the truth of a problem set, without reading its texts."""
    return survey(
        BeamStorage(), absolute_path(problems), truth=absolute_path(truth) if truth else None
    )


def run_record(execution: Execution, record: Mapping[str, Any]) -> dict[str, Any]:
    """Returns the initial fields of ``run.json``. The job's steps add theirs later."""
    head = {"version": VERSION, "runner": execution.runner_name, "status": int(Status.DONE)}
    return {**head, **record}


def output_folder(path: str, names: Iterable[str]) -> RunFolder:
    """Returns the output folder, after checking that ``names`` would overwrite no user's file."""
    folder = RunFolder(BeamStorage(), path)
    folder.check(names)
    return folder


def run_job(
    build: Callable[[beam.Pipeline], beam.PCollection],
    folder: RunFolder,
    record: Mapping[str, Any],
    execution: Execution,
    input_bytes: int | None = None,
    *,
    streamed_bytes: int = 0,
    is_private: bool = False,
) -> bool:
    """Locks the output folder, runs a Beam graph, and publishes the files that it staged.

    Parameters
    ----------
    build
        Adds the job's steps to a pipeline, and returns the PCollection of staged files.
    folder
        The output folder.
    record
        The job's fields of ``run.json``.
    execution
        The runner and its options.
    input_bytes
        The input's size, for choosing the number of workers and warning about memory.
    streamed_bytes
        The part of ``input_bytes`` that is only sampled, and so is not held in memory.
    is_private
        No other run can name this folder, so it needs no lock.

    Returns
    -------
    bool
        False if the job was only submitted.

    Raises
    ------
    InputError
        If the folder holds results that this command may not replace.
    RunError
        If another run is writing to the folder, or the job fails.
    """
    execution.check_reach([folder.path, *_inputs_in(record)])
    if input_bytes:
        execution.check_memory(input_bytes - streamed_bytes)
    publish = Publish(folder, run_record(execution, record), takes_lock=execution.only_submits)
    with contextlib.nullcontext() if is_private or execution.is_dry_run else locked_output(folder):
        if not execution.is_dry_run:
            folder.check_replaceable(record.get("command"))
        try:
            if not run_pipeline(lambda pipeline: build(pipeline) | publish, execution, input_bytes):
                return False
        except JobLeftRunning:
            raise
        except BaseException as error:
            if execution.is_dry_run or not _recover(folder) or not isinstance(error, Exception):
                raise
        _warn_of_skipped(folder.record().get(SKIPPED, []))
    return True


def read_results(folder: RunFolder, key: str, name: str) -> dict[str, Any]:
    """Returns ``summary.json``, with the rows of the JSON Lines file ``name`` under ``key``."""
    lines = read_bytes(folder.storage, join(folder.path, name)).splitlines()
    return {**folder.read_json(SUMMARY), key: list(map(json.loads, lines))}


def _warn_of_skipped(skipped: list[dict[str, str]]) -> None:
    """Logs the unreadable reference texts here, since a remote worker's log is not shown."""
    for each in skipped[:_MAX_NAMED]:
        _LOG.warning("warning: left out of the reference: %s", each["reason"])
    if more := skipped[_MAX_NAMED:]:
        _LOG.warning("warning: and %d more, which run.json lists under %s", len(more), SKIPPED)


def _inputs_in(record: Mapping[str, Any]) -> list[str]:
    found = [record.get(key) for key in ("input", "truth", "model", "reference")]
    found += [*record.get("inputs", ()), *record.get("candidates", ())]
    if isinstance(reference := record.get("reference"), Mapping):
        found += reference.get("paths", ())
    paths = (each.get("path") if isinstance(each, Mapping) else each for each in found)
    return [path for path in paths if isinstance(path, str)]


def _recover(folder: RunFolder) -> bool:
    """Finishes publishing if the job failed only while moving files; otherwise discards them."""
    with contextlib.suppress(OSError, InputError, RunError):
        if folder.resume():
            return True
        folder.discard()
    return False


def reference_for(
    pipeline: beam.Pipeline,
    run_options: RunOptions,
    batch: PCollection[Problem | CorpusText] | None,
    origin: Source | None = None,
) -> Reference | None:
    """Adds the steps that read or build the chosen reference, if there is one."""
    if run_options.source == Source.MODEL and run_options.model:
        return pipeline | ReadReference(run_options.model.references)
    if run_options.corpus:
        texts, unread = pipeline | "ReadReferenceTexts" >> ReadCorpus(
            run_options.corpus, labelled=False
        )
        unread | RecordSkipped()
    elif run_options.texts:
        texts = pipeline | "ReferenceTexts" >> beam.Create(run_options.texts)
    elif run_options.source == Source.BATCH and batch is not None:
        texts = batch
    else:
        return None
    return texts | BuildReference(run_options.config, origin)
