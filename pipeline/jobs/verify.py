"""The main job: verifies every problem of a set."""

from collections.abc import Sequence
from typing import Any

import apache_beam as beam

from samehand.formats.outputs import results
from samehand.formats.storage.run_folder import RunFolder
from samehand.pipeline.config.choices import (
    ModelSource,
    ReferenceSource,
    choose,
)
from samehand.pipeline.config.effects import NO_ALERTS
from samehand.pipeline.config.ignoring import IgnoreSource
from samehand.pipeline.config.loading import ConfigSource, Overrides
from samehand.pipeline.jobs.outputs import add_outputs, check_outputs
from samehand.pipeline.jobs.running import output_folder, run_job, surveyed
from samehand.pipeline.jobs.verifying import verify_step
from samehand.pipeline.places import Place, located
from samehand.pipeline.runners import Execution
from samehand.transforms.io.read import ReadProblems, ReadTruth
from samehand.transforms.io.storage import BeamStorage


def verify_corpus(
    problems: Place,
    out: Place,
    *,
    config: ConfigSource | None = None,
    overrides: Overrides = (),
    model: ModelSource | None = None,
    reference: ReferenceSource | None = None,
    truth: Place | None = None,
    language: str | None = None,
    ignore: IgnoreSource | None = None,
    sinks: Sequence[beam.PTransform] = (),
    execution: Execution | None = None,
) -> dict[str, Any] | None:
    """Verifies a problem set on Beam and fills the folder ``out``.

    Each of ``sinks`` is applied to the PCollection of ``Verdict``, and ``run.json`` waits for it.
    Returns what ``summary.json`` holds, or None if the job was only submitted. Raises `InputError`
    for input that cannot be used and `RunError` if the job fails.
    """
    execution = execution or Execution()
    choices = choose(
        config,
        overrides,
        model=model,
        reference=reference,
        language=language,
        ignore=ignore,
        idle=NO_ALERTS,
    )
    check_outputs(choices, execution)
    found = surveyed(problems, truth)
    if execution.is_dry_run:  # It writes nothing, so it need not reach the folder.
        folder = RunFolder(BeamStorage(), located(out))
    else:
        execution.check_reach([found.path, located(out)])
        folder = output_folder(located(out), choices.config.output.file_names())
    record = {"command": "verify", "input": found.path, "truth": found.truth, **choices.record()}

    def build(pipeline: beam.Pipeline) -> beam.PCollection:
        read, unread = pipeline | ReadProblems(found)
        verdicts, unusable, cohorts = read | verify_step(pipeline, choices, keep_reference=True)
        rejections = (unread, unusable) | "Rejections" >> beam.Flatten()
        ends = verdicts, rejections, pipeline | ReadTruth(found)
        _, staged = add_outputs(ends, cohorts, folder, record, choices, sinks)
        return staged | "Staged" >> beam.Flatten() if len(staged) > 1 else staged[0]

    size = found.approximate_bytes + choices.reference_bytes
    finished = run_job(
        build, folder, record, execution, size, streamed_bytes=choices.reference_bytes
    )
    return folder.read_json(results.SUMMARY) if finished else None
