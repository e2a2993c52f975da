"""The job behind ``samehand verify``. ``reevaluate`` reuses its output steps."""

from collections.abc import Mapping, Sequence
from typing import Any

import apache_beam as beam

from samehand.formats.outputs import results
from samehand.formats.storage.run_folder import RunFolder
from samehand.pipeline.config.loading import NO_ALERTS, ConfigSource, Overrides
from samehand.pipeline.config.options import (
    IgnoreSource,
    ModelSource,
    ReferenceSource,
    RunOptions,
    resolve_options,
)
from samehand.pipeline.jobs.running import output_folder, reference_for, run_job, survey_problems
from samehand.pipeline.paths import PathArg, absolute_path
from samehand.pipeline.runners import Execution
from samehand.pipeline.runners.options import parse_options
from samehand.stylometry.core.references import Source
from samehand.transforms.beam_internals import preserve_logging
from samehand.transforms.io.read import ReadProblems, ReadTruth
from samehand.transforms.io.storage import BeamStorage
from samehand.transforms.io.write import AppendToBigQuery, AwaitSink, WriteReference, WriteResults
from samehand.transforms.verify import Summarize, Verify


def verify_corpus(
    problems: PathArg,
    out: PathArg,
    *,
    config: ConfigSource | None = None,
    overrides: Overrides = (),
    model: ModelSource | None = None,
    reference: ReferenceSource | None = None,
    truth: PathArg | None = None,
    language: str | None = None,
    ignore: IgnoreSource | None = None,
    sinks: Sequence[beam.PTransform] = (),
    execution: Execution | None = None,
) -> dict[str, Any] | None:
    """Verifies every problem of a set on Beam, and writes the results.

    Parameters
    ----------
    problems
        PAN folders, a zip of them, a pairs file or a table; see docs/corpora.md.
    out
        The folder for the results, on a disk or in a bucket.
    config, overrides
        As for `load_config`. The default is the model's config, or the preset ``default``.
    model
        A folder that `fit` wrote, or the result of `load_model`.
    reference
        Texts by other authors: a corpus's path, a list of texts, a mapping of author to texts,
        ``"batch"`` or ``"none"``. By default, the model's reference, or else the batch.
    truth
        The truth file, if it is not beside the problems. It is used only for the metrics.
    language
        An ISO 639 code. By default, metadata or detection decides.
    ignore
        Texts or files, such as a prompt, whose wording is removed from every text.
    sinks
        Further transforms for the PCollection of `Verdict`. ``run.json`` is written after them.
    execution
        The number of workers, and Beam's flags.

    Returns
    -------
    dict or None
        The content of ``summary.json``; None if the job was only submitted.

    Raises
    ------
    InputError
        If the set or an option cannot be used. A single bad problem is rejected instead.
    RunError
        If the job fails.

    Examples
    --------
    >>> verify_corpus("problems/", "out/")["verdicts"]  # doctest: +SKIP
    """
    execution = execution or Execution()
    run_options = resolve_options(
        config,
        overrides,
        model=model,
        reference=reference,
        language=language,
        ignore=ignore,
        unused_keys=NO_ALERTS,
    )
    check_outputs(run_options, execution)
    found = survey_problems(problems, truth)
    if execution.is_dry_run:  # It writes nothing, so it need not reach the folder.
        folder = RunFolder(BeamStorage(), absolute_path(out))
    else:
        execution.check_reach([found.path, absolute_path(out)])
        folder = output_folder(absolute_path(out), run_options.config.output.file_names())
    record = {
        "command": "verify",
        "input": found.path,
        "truth": found.truth,
        **run_options.record(),
    }

    def build(pipeline: beam.Pipeline) -> beam.PCollection:
        read, unread = pipeline | ReadProblems(found)
        verdicts, unusable, references = read | Verify(
            run_options.judge,
            reference=reference_for(pipeline, run_options, None) or run_options.source,
            source=run_options.source,
            keep_reference=True,
        )
        rejections = (unread, unusable) | "Rejections" >> beam.Flatten()
        ends = verdicts, rejections, pipeline | ReadTruth(found)
        _, staged = add_outputs(ends, references, folder, record, run_options, sinks)
        return staged | "Staged" >> beam.Flatten() if len(staged) > 1 else staged[0]

    size = found.approximate_bytes + run_options.reference_bytes
    finished = run_job(
        build, folder, record, execution, size, streamed_bytes=run_options.reference_bytes
    )
    return folder.read_json(results.SUMMARY) if finished else None


@preserve_logging()
def check_outputs(run_options: RunOptions, execution: Execution) -> None:
    """Raises `InputError` before the job starts if it could not write to its BigQuery table."""
    if run_options.config.output.bigquery:
        from samehand.pipeline.runners.dataflow import check_bigquery

        check_bigquery(parse_options(execution.beam_args))


def add_outputs(
    results: tuple[beam.PCollection, beam.PCollection, beam.PCollection],
    references: beam.PCollection | None,
    folder: RunFolder,
    record: Mapping[str, Any],
    run_options: RunOptions,
    sinks: Sequence[beam.PTransform] = (),
) -> tuple[beam.PCollection, list[beam.PCollection]]:
    """Adds the steps that write ``results``, which are ``(verdicts, rejections, truth)``.

    Returns the summary, and the PCollections of staged files for `Publish`.
    """
    verdicts, output = results[0], run_options.config.output
    summary = results | Summarize(run_options.config.seed)
    staged = [(*results, summary) | WriteResults(output.writer(folder, record))]
    if run_options.source in (Source.BATCH, Source.CORPUS):
        # Kept so that `explain` can judge one problem exactly as this run did.
        staged.append(references | WriteReference(folder))
    if output.bigquery:
        table = AppendToBigQuery(output.bigquery, folder.run_id)
        staged.append(verdicts | "BigQuery" >> AwaitSink(table))
    staged += [verdicts | f"Sink{n}" >> AwaitSink(sink) for n, sink in enumerate(sinks, 1)]
    return summary, staged
