"""What every job that fills an output folder has in common."""

import contextlib
from collections.abc import Callable, Iterable, Mapping
from typing import Any

import apache_beam as beam

from samehand.formats.inputs.problem_sets import Survey, survey
from samehand.formats.storage.run_folder import RunFolder
from samehand.pipeline.places import Place, located
from samehand.pipeline.runners import Execution, run_pipeline
from samehand.pipeline.status import Status
from samehand.pipeline.version import VERSION
from samehand.stylometry.core.errors import RunError
from samehand.transforms.io.publish import Publish
from samehand.transforms.io.storage import BeamStorage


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
) -> bool:
    """Runs ``build``, which stages files in ``folder`` and returns what `Publish` takes.

    False if the job was only submitted.
    """
    execution.check_reach([folder.path, *_inputs_in(record)])
    try:
        return run_pipeline(
            lambda pipeline: build(pipeline) | Publish(folder, run_record(execution, record)),
            execution,
            input_bytes,
        )
    except BaseException as error:
        if not execution.is_dry_run and _salvaged(folder) and isinstance(error, Exception):
            return True
        raise


def _inputs_in(record: Mapping[str, Any]) -> list[str]:
    found = [record.get(key) for key in ("input", "truth", "model", "reference")]
    found += record.get("inputs", ())
    paths = (each.get("path") if isinstance(each, Mapping) else each for each in found)
    return [path for path in paths if isinstance(path, str)]


def _salvaged(folder: RunFolder) -> bool:
    """A job that failed while it moved its files in had done all its work, so the move is ended."""
    with contextlib.suppress(OSError, RunError):
        if folder.resume():
            return True
        folder.discard()
    return False
