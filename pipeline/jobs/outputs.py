"""The end of a verifying graph: the summary, the output folder's files and the other sinks."""

from collections.abc import Mapping, Sequence
from typing import Any

import apache_beam as beam

from samehand.formats.storage.run_folder import RunFolder
from samehand.pipeline.config.choices import (
    Choices,
)
from samehand.pipeline.runners import Execution
from samehand.pipeline.runners.options import parse_options
from samehand.stylometry.core.references import Source
from samehand.transforms.io.caller import logging_kept
from samehand.transforms.io.sinks import AppendToBigQuery, Finished
from samehand.transforms.io.write import WriteReference, WriteResults
from samehand.transforms.verification.summarize import Summarize


@logging_kept()
def check_outputs(choices: Choices, execution: Execution) -> None:
    """Refuses, before any work, a sink that the job could not write to."""
    if choices.config.output.bigquery:
        from samehand.pipeline.runners.dataflow import check_bigquery

        check_bigquery(parse_options(execution.beam_args))


def add_outputs(
    results: tuple[beam.PCollection, beam.PCollection, beam.PCollection],
    cohorts: beam.PCollection | None,
    folder: RunFolder,
    record: Mapping[str, Any],
    choices: Choices,
    sinks: Sequence[beam.PTransform] = (),
) -> tuple[beam.PCollection, list[beam.PCollection]]:
    """Adds the steps that write ``results``, which are ``(verdicts, rejections, truth)``.

    Returns the summary, and the PCollections of staged files for `Publish`.
    """
    verdicts, output = results[0], choices.config.output
    summary = results | Summarize(choices.config.seed)
    staged = [(*results, summary) | WriteResults(output.writer(folder, record))]
    if choices.source in (Source.BATCH, Source.CORPUS):
        # Kept so that `explain` can judge one problem exactly as this run did.
        staged.append(cohorts | WriteReference(folder))
    if output.bigquery:
        table = AppendToBigQuery(output.bigquery, folder.run_id)
        staged.append(verdicts | "BigQuery" >> Finished(table))
    staged += [verdicts | f"Sink{n}" >> Finished(sink) for n, sink in enumerate(sinks, 1)]
    return summary, staged
