"""The Beam graph of one re-evaluation."""

import contextlib
from dataclasses import dataclass
from typing import Any

import apache_beam as beam

from samehand.formats.inputs.problem_sets import Survey
from samehand.formats.storage.files import join
from samehand.formats.storage.run_folder import RECORD, RunFolder
from samehand.formats.stored.model import stored_references
from samehand.formats.stored.output_lock import held
from samehand.formats.stored.state import files
from samehand.formats.stored.state.folder import State
from samehand.formats.stored.state.report import Plan
from samehand.pipeline.config.choices import Choices
from samehand.pipeline.jobs.outputs import add_outputs
from samehand.pipeline.jobs.running import run_job, run_record
from samehand.pipeline.jobs.verifying import reference_for
from samehand.pipeline.runners import Execution
from samehand.pipeline.status import Status
from samehand.transforms.io.read import ReadProblems, ReadTruth
from samehand.transforms.reevaluation.commit import Conclude
from samehand.transforms.reevaluation.compare import CompareRuns
from samehand.transforms.reevaluation.pinning import PinnedReference
from samehand.transforms.reevaluation.reuse import Reverify, WriteStoredResults
from samehand.transforms.verification.normalize import Normalize

_INPUT_BYTES_PER_SHARD = 200_000_000


@dataclass(frozen=True)
class ReevaluationJob:
    """Fills ``folder``, a new run of ``state``, whose lock is held under ``token``."""

    found: Survey
    choices: Choices
    plan: Plan
    state: State
    token: str
    folder: RunFolder
    copy: RunFolder | None

    @property
    def record(self) -> dict[str, Any]:
        """What ``run.json`` says of the run's input and options."""
        given = {"command": "reevaluate", "input": self.found.path, "truth": self.found.truth}
        return {**given, **self.choices.record()}

    def run(self, execution: Execution) -> None:
        """Runs the job. One that fails leaves nothing in the state or in the copy."""
        size = self.found.approximate_bytes + self.choices.reference_bytes
        lock, record = (self.state, self.token), run_record(execution, self.record)
        conclude = Conclude(*lock, self.folder, int(Status.ALERT), self.copy, record)

        def build(pipeline: beam.Pipeline) -> beam.PCollection:
            return self._stage(pipeline) | conclude

        try:
            with held(self.copy) if self.copy else contextlib.nullcontext():
                run_job(
                    build,
                    self.folder,
                    self.record,
                    execution,
                    size,
                    streamed_bytes=self.choices.reference_bytes,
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
        choices, plan, folder = self.choices, self.plan, self.folder
        settings, previous = choices.config, plan.previous
        read, unread = pipeline | ReadProblems(self.found)
        normalized, unusable = read | Normalize(settings)
        if previous and plan.pinned:
            pinned = stored_references(previous.path, previous.record["references"])
            cohorts = normalized | PinnedReference(pinned, settings)
        else:
            cohorts = reference_for(normalized.pipeline, choices, batch=normalized)
        stored = files.results_paths(previous) if previous and not plan.invalidated else []
        done = normalized | Reverify(choices.judge, plan.basis, stored, cohorts, choices.source)
        rejections = (unread, unusable, done.rejections) | "Rejections" >> beam.Flatten()
        ends = done.verdicts, rejections, pipeline | ReadTruth(self.found)
        summary, staged = add_outputs(ends, cohorts, folder, self.record, choices)
        shards = 1 + self.found.approximate_bytes // _INPUT_BYTES_PER_SHARD
        staged += [
            (read, done.verdicts, rejections, summary, done.work, done.references)
            | CompareRuns(folder, plan, settings.alerts.crossed),
            done.results | WriteStoredResults(folder, shards),
        ]
        return staged | "Staged" >> beam.Flatten()
