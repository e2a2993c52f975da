"""Verifies a problem set again, reusing what has not changed, and keeps the run in a state."""

import contextlib
from collections.abc import Iterator
from dataclasses import dataclass
from typing import Any

import apache_beam as beam

from samehand.formats.inputs.problem_sets import Survey
from samehand.formats.outputs import results
from samehand.formats.persistence.locks import locked_output, locked_state
from samehand.formats.persistence.model import stored_references
from samehand.formats.persistence.state import (
    ALERTS,
    CHANGES,
    LOCKS,
    MARKER,
    RUNS,
    Plan,
    State,
    StoredRun,
    results_paths,
)
from samehand.formats.storage.files import join
from samehand.formats.storage.listing import is_junk
from samehand.formats.storage.run_folder import RECORD, RunFolder
from samehand.pipeline.config.loading import ConfigSource, Overrides
from samehand.pipeline.config.options import (
    IgnoreSource,
    ModelSource,
    ReferenceSource,
    RunOptions,
    resolve_options,
)
from samehand.pipeline.jobs.history import check_keep
from samehand.pipeline.jobs.running import (
    output_folder,
    reference_for,
    run_job,
    run_record,
    survey_problems,
)
from samehand.pipeline.jobs.verify import add_outputs, check_outputs
from samehand.pipeline.paths import PathArg, absolute_path, is_inside
from samehand.pipeline.runners import Execution
from samehand.pipeline.status import Status
from samehand.pipeline.version import VERSION
from samehand.stylometry.core.errors import InputError, RunError
from samehand.stylometry.core.references import Source
from samehand.stylometry.tasks.reevaluation import basis_of, reference_still_fits
from samehand.transforms.io.read import ReadProblems, ReadTruth
from samehand.transforms.io.storage import BeamStorage
from samehand.transforms.reevaluation import (
    CompareRuns,
    FinishRun,
    PinnedReference,
    Reverify,
    WriteStoredResults,
)
from samehand.transforms.verify import Normalize


def reevaluate(
    problems: PathArg,
    state: PathArg,
    *,
    out: PathArg | None = None,
    config: ConfigSource | None = None,
    overrides: Overrides = (),
    model: ModelSource | None = None,
    reference: ReferenceSource | None = None,
    truth: PathArg | None = None,
    language: str | None = None,
    ignore: IgnoreSource | None = None,
    pin_reference: bool = False,
    renew_reference: bool = False,
    keep: int | None = None,
    execution: Execution | None = None,
) -> dict[str, Any]:
    """Verifies a problem set again, reusing unchanged verdicts, and records the run.

    Parameters
    ----------
    problems, config, overrides, model, reference, truth, language, ignore, execution
        As for `verify_corpus`.
    state
        The folder that keeps the runs. It is created if needed.
    out
        A folder for a copy of this run's results.
    pin_reference
        If the batch is the reference, reuse the previous run's.
    renew_reference
        Sample the pinned reference again from the current batch.
    keep
        Afterwards, delete all but the last ``keep`` runs.

    Returns
    -------
    dict
        The content of ``changes.json``, with ``status``, ``folder``, ``summary``, ``pruned`` and
        ``warnings``. Alerts are returned, not raised.

    Raises
    ------
    InputError
        If the input cannot be used.
    RunError
        If the job fails, or another run holds the state's lock.

    Examples
    --------
    >>> reevaluate("problems/", "state/")["flips"]  # doctest: +SKIP
    """
    check_keep(keep)
    execution = execution or Execution()
    run_options = resolve_options(
        config,
        overrides,
        model=model,
        reference=reference,
        language=language,
        ignore=ignore,
        unused_keys={},
    )
    if (pin_reference or renew_reference) and run_options.source != Source.BATCH:
        raise InputError(
            f"only a reference from the batch can be pinned or renewed, and this run's is "
            f"{run_options.source}"
        )
    if execution.only_submits:
        raise InputError(
            "reevaluate holds the state's lock until its job has ended, so the job cannot be a "
            "dry run or a template, or be left to run alone"
        )
    check_outputs(run_options, execution)
    found = survey_problems(problems, truth)
    kept, copy = State(BeamStorage(), absolute_path(state)), None
    execution.check_reach([found.path, kept.path])
    _check_apart(found.path, kept.path, absolute_path(out) if out else None)
    if out:
        execution.check_reach([absolute_path(out)])
        names = [*run_options.config.output.file_names(), CHANGES, ALERTS]
        copy = output_folder(absolute_path(out), names)
        copy.check_replaceable("reevaluate")
    kept.create()
    with locked_state(kept) as token:
        warnings = [f"{path}: is damaged, so its run is skipped" for path in kept.damaged()]
        with _as_warning("an unfinished run could not be cleared away", warnings):
            kept.sweep()
        number, folder = kept.next_run()
        pin = pin_reference and not renew_reference
        plan = _plan(number, next(kept.runs(), None), run_options, pin, warnings)
        ReevaluationJob(found, run_options, plan, kept, token, folder, copy).run(execution)
        result = {
            **folder.read_json(CHANGES),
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
    """Turns a failed clean-up into a warning, so that the run goes on and gives its alerts."""
    try:
        yield
    except (OSError, RunError) as error:
        warnings.append(f"{what}: {error}")


def _check_apart(problems: str, state: str, out: str | None) -> None:
    if is_inside(state, problems) and not is_junk(join(state, MARKER), problems):
        raise InputError(
            f"{state}: lies in the input, and would be read as part of it; move it out"
        )
    if out and (out == state or any(is_inside(out, join(state, own)) for own in (RUNS, LOCKS))):
        raise InputError(f"{out}: belongs to the state; name another folder for the results")


def _plan(
    number: int, previous: StoredRun | None, run_options: RunOptions, pin: bool, warnings: list[str]
) -> Plan:
    model = run_options.model.sha256 if run_options.model else None
    basis = basis_of(run_options.config, model, run_options.source, VERSION)
    if not (pin and previous and previous.record.get("references")):
        return Plan(number, previous, basis, pinned=False)
    fits = reference_still_fits(previous.facts["basis"], basis)
    if not fits:
        warnings.append(
            "the pinned reference was made with other settings or data, so it is renewed"
        )
    return Plan(number, previous, basis, pinned=fits)


_INPUT_BYTES_PER_SHARD = 200_000_000


@dataclass(frozen=True)
class ReevaluationJob:
    """The Beam job of one re-evaluation.

    It fills ``folder`` while ``token`` holds the state's lock.
    """

    found: Survey
    run_options: RunOptions
    plan: Plan
    state: State
    token: str
    folder: RunFolder
    copy: RunFolder | None

    @property
    def record(self) -> dict[str, Any]:
        """What ``run.json`` says of the run's input and options."""
        given = {"command": "reevaluate", "input": self.found.path, "truth": self.found.truth}
        return {**given, **self.run_options.record()}

    def run(self, execution: Execution) -> None:
        """Runs the job. On failure, removes what it wrote to the state and to the copy."""
        size = self.found.approximate_bytes + self.run_options.reference_bytes
        record = run_record(execution, self.record)
        conclude = FinishRun(
            self.state, self.token, self.folder, int(Status.ALERT), self.copy, record
        )

        def build(pipeline: beam.Pipeline) -> beam.PCollection:
            return self._stage(pipeline) | conclude

        try:
            with locked_output(self.copy) if self.copy else contextlib.nullcontext():
                run_job(
                    build,
                    self.folder,
                    self.record,
                    execution,
                    size,
                    streamed_bytes=self.run_options.reference_bytes,
                    is_private=True,
                )
        except BaseException:
            with contextlib.suppress(OSError):
                if not self.state.storage.is_file(join(self.folder.path, RECORD)):
                    self.state.storage.delete(self.folder.path)
                if self.copy:
                    self.copy.discard()
            raise

    def _stage(self, pipeline: beam.Pipeline) -> beam.PCollection:
        run_options, plan, folder = self.run_options, self.plan, self.folder
        settings, previous = run_options.config, plan.previous
        read, unread = pipeline | ReadProblems(self.found)
        normalized, unusable = read | Normalize(settings)
        if previous and plan.pinned:
            pinned = stored_references(previous.path, previous.record["references"])
            references = normalized | PinnedReference(pinned, settings)
        else:
            references = reference_for(normalized.pipeline, run_options, batch=normalized)
        stored = results_paths(previous) if previous and not plan.invalidated else []
        done = normalized | Reverify(
            run_options.judge, plan.basis, stored, references, run_options.source
        )
        rejections = (unread, unusable, done.rejections) | "Rejections" >> beam.Flatten()
        ends = done.verdicts, rejections, pipeline | ReadTruth(self.found)
        summary, staged = add_outputs(ends, references, folder, self.record, run_options)
        shards = 1 + self.found.approximate_bytes // _INPUT_BYTES_PER_SHARD
        staged += [
            (read, done.verdicts, rejections, summary, done.work, done.references)
            | CompareRuns(folder, plan, settings.alerts.crossed),
            done.results | WriteStoredResults(folder, shards),
        ]
        return staged | "Staged" >> beam.Flatten()
