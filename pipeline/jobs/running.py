"""What every job that fills an output folder has in common."""

import contextlib
import logging
from collections.abc import Callable, Iterable, Mapping
from typing import Any

import apache_beam as beam

from samehand.formats.inputs.problem_sets import Survey, survey
from samehand.formats.storage.run_folder import SKIPPED, RunFolder
from samehand.formats.stored.locks import held
from samehand.pipeline.places import Place, located
from samehand.pipeline.runners import Execution, run_pipeline
from samehand.pipeline.runners.waiting import JobLeftRunning
from samehand.pipeline.status import Status
from samehand.pipeline.version import VERSION
from samehand.stylometry.core.errors import InputError, RunError
from samehand.transforms.io.publish import Publish
from samehand.transforms.io.storage import BeamStorage

_MAX_NAMED = 20
_LOG = logging.getLogger("samehand")


def surveyed(problems: Place, truth: Place | None) -> Survey:
    """Finds the layout and the truth of a problem set, without reading its texts."""
    return survey(BeamStorage(), located(problems), truth=located(truth) if truth else None)


def run_record(execution: Execution, record: Mapping[str, Any]) -> dict[str, Any]:
    """What ``run.json`` says of a job, before its steps add their facts."""
    head = {"version": VERSION, "runner": execution.runner_name, "status": int(Status.DONE)}
    return {**head, **record}


def output_folder(path: str, names: Iterable[str]) -> RunFolder:
    """The folder for a job that will write ``names``, checked to be safe to write to."""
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
    """Runs ``build``, which stages files in ``folder`` and returns what `Publish` takes.

    False if the job was only submitted. Raises `RunError` at once if another run is filling the
    folder; that is not checked if it ``is_private``, so that no other run can name it.
    Raises `InputError` at once if the folder has a run that this one may not replace.
    ``streamed_bytes`` of the ``input_bytes`` are only sampled, and so take no memory.
    """
    execution.check_reach([folder.path, *_inputs_in(record)])
    if input_bytes:
        execution.check_memory(input_bytes - streamed_bytes)
    publish = Publish(folder, run_record(execution, record), takes_lock=execution.only_submits)
    with contextlib.nullcontext() if is_private or execution.is_dry_run else held(folder):
        if not execution.is_dry_run:
            folder.check_replaceable(record.get("command"))
        try:
            if not run_pipeline(lambda pipeline: build(pipeline) | publish, execution, input_bytes):
                return False
        except JobLeftRunning:
            raise
        except BaseException as error:
            if execution.is_dry_run or not _salvaged(folder) or not isinstance(error, Exception):
                raise
        _warn_of_skipped(folder.record().get(SKIPPED, []))
    return True


def _warn_of_skipped(skipped: list[dict[str, str]]) -> None:
    """Said by the launcher, since a remote worker's log does not reach the terminal."""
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


def _salvaged(folder: RunFolder) -> bool:
    """A job that failed while it moved its files in had done all its work, so the move is ended."""
    with contextlib.suppress(OSError, InputError, RunError):
        if folder.resume():
            return True
        folder.discard()
    return False
