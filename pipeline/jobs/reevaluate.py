"""Verifies a problem set again, reusing what has not changed, and keeps the run in a state."""

import contextlib
from collections.abc import Iterator
from typing import Any

from samehand.formats.outputs import results
from samehand.formats.storage.files import join
from samehand.formats.storage.listing import is_litter
from samehand.formats.stored.state import files
from samehand.formats.stored.state.folder import LOCKS, MARKER, RUNS, KeptRun, State
from samehand.formats.stored.state.lock import locked
from samehand.formats.stored.state.report import Plan
from samehand.pipeline.config.choices import (
    Choices,
    ModelSource,
    ReferenceSource,
    choose,
)
from samehand.pipeline.config.ignoring import IgnoreSource
from samehand.pipeline.config.loading import ConfigSource, Overrides
from samehand.pipeline.jobs.history import check_keep
from samehand.pipeline.jobs.outputs import check_outputs
from samehand.pipeline.jobs.reevaluation_graph import ReevaluationJob
from samehand.pipeline.jobs.running import output_folder, surveyed
from samehand.pipeline.places import Place, located
from samehand.pipeline.runners import Execution
from samehand.pipeline.version import VERSION
from samehand.stylometry.core.errors import InputError, RunError
from samehand.stylometry.core.references import Source
from samehand.stylometry.reevaluation.basis import basis_of, reference_still_fits
from samehand.transforms.io.storage import BeamStorage


def reevaluate(
    problems: Place,
    state: Place,
    *,
    out: Place | None = None,
    config: ConfigSource | None = None,
    overrides: Overrides = (),
    model: ModelSource | None = None,
    reference: ReferenceSource | None = None,
    truth: Place | None = None,
    language: str | None = None,
    ignore: IgnoreSource | None = None,
    pin_reference: bool = False,
    renew_reference: bool = False,
    keep: int | None = None,
    execution: Execution | None = None,
) -> dict[str, Any]:
    """Adds a run to ``state``, and copies it to ``out``. Other options are `verify_corpus`'s.

    Where the batch is the reference, ``pin_reference`` uses the previous run's again, unless
    ``renew_reference`` is set. ``keep`` then prunes all but that many runs.

    Returns what ``changes.json`` holds, with ``status``, ``folder``, ``summary``, ``pruned`` and
    ``warnings``. An alert raises nothing. Raises `InputError` for input that cannot be used, and
    `RunError` if the job fails or another has the state.
    """
    check_keep(keep)
    execution = execution or Execution()
    choices = choose(
        config,
        overrides,
        model=model,
        reference=reference,
        language=language,
        ignore=ignore,
        idle={},
    )
    if (pin_reference or renew_reference) and choices.source != Source.BATCH:
        raise InputError(
            f"only a reference from the batch can be pinned or renewed, and this run's is "
            f"{choices.source}"
        )
    _check_runner(execution)
    check_outputs(choices, execution)
    found = surveyed(problems, truth)
    kept, copy = State(BeamStorage(), located(state)), None
    execution.check_reach([found.path, kept.path])
    _check_apart(found.path, kept.path, located(out) if out else None)
    if out:
        execution.check_reach([located(out)])
        names = [*choices.config.output.file_names(), files.CHANGES, files.ALERTS]
        copy = output_folder(located(out), names)
        copy.check_replaceable("reevaluate")
    kept.create()
    with locked(kept) as token:
        warnings = [f"{path}: is damaged, so its run is passed over" for path in kept.damaged()]
        with _as_warning("an unfinished run could not be cleared away", warnings):
            kept.sweep()
        number, folder = kept.next_run()
        pin = pin_reference and not renew_reference
        plan = _plan(number, next(kept.runs(), None), choices, pin, warnings)
        ReevaluationJob(found, choices, plan, kept, token, folder, copy).run(execution)
        result = {
            **folder.read_json(files.CHANGES),
            "status": folder.record()["status"],
            "folder": folder.path,
            "summary": folder.read_json(results.SUMMARY),
        }
        pruned = []
        with _as_warning("old runs could not be pruned", warnings):
            pruned = kept.prune(keep) if keep else []
    return {**result, "pruned": pruned, "warnings": warnings}


@contextlib.contextmanager
def _as_warning(what: str, warnings: list[str]) -> Iterator[None]:
    """A failure to tidy up must neither stop a run nor drown its alerts."""
    try:
        yield
    except (OSError, RunError) as error:
        warnings.append(f"{what}: {error}")


def _check_runner(execution: Execution) -> None:
    if execution.only_submits:
        raise InputError(
            "reevaluate holds the state's lock until its job has ended, so the job cannot be a "
            "dry run or a template, or be left to run alone"
        )


def _check_apart(problems: str, state: str, out: str | None) -> None:
    if _lies_in(state, problems) and not is_litter(join(state, MARKER), problems):
        raise InputError(
            f"{state}: lies in the input, and would be read as part of it; move it out"
        )
    if out and (out == state or any(_lies_in(out, join(state, own)) for own in (RUNS, LOCKS))):
        raise InputError(f"{out}: belongs to the state; name another folder for the results")


def _lies_in(path: str, folder: str) -> bool:
    return join(path, "").startswith(join(folder, ""))


def _plan(
    number: int, previous: KeptRun | None, choices: Choices, pin: bool, warnings: list[str]
) -> Plan:
    model = choices.model.sha256 if choices.model else None
    basis = basis_of(choices.config, model, choices.source, VERSION)
    if not (pin and previous and previous.record.get("references")):
        return Plan(number, previous, basis, pinned=False)
    fits = reference_still_fits(previous.facts["basis"], basis)
    if not fits:
        warnings.append(
            "the pinned reference was made with other settings or data, so it is renewed"
        )
    return Plan(number, previous, basis, pinned=fits)
