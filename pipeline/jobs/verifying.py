"""Turns a job's `Choices` into the transform `Verify` and its reference."""

import apache_beam as beam
from apache_beam.pvalue import PCollection

from samehand.pipeline.config.choices import Choices
from samehand.stylometry.core.records import CorpusText, Problem
from samehand.stylometry.core.references import Source
from samehand.transforms.io.read import ReadCorpus
from samehand.transforms.io.skipped import NameSkipped
from samehand.transforms.verification.reference import BuildReference, ReadReference, Reference
from samehand.transforms.verification.verify import Verify


def verify_step(
    pipeline: beam.Pipeline,
    choices: Choices,
    *,
    batch: PCollection[Problem | CorpusText] | None = None,
    normalized: bool = False,
    keep_reference: bool = False,
) -> Verify:
    """`Verify` as ``choices`` ask for it. ``batch`` stands in for the problems as a reference."""
    return Verify(
        choices.judge,
        reference=reference_for(pipeline, choices, batch) or choices.source,
        source=choices.source,
        normalized=normalized,
        keep_reference=keep_reference,
    )


def reference_for(
    pipeline: beam.Pipeline,
    choices: Choices,
    batch: PCollection[Problem | CorpusText] | None,
    origin: Source | None = None,
) -> Reference | None:
    """Adds the steps that read or build the chosen reference, if there is one."""
    if choices.source == Source.MODEL and choices.model:
        return pipeline | ReadReference(choices.model.references)
    if choices.corpus:
        texts, unread = pipeline | "ReadReferenceTexts" >> ReadCorpus(
            choices.corpus, labelled=False
        )
        unread | NameSkipped()
    elif choices.texts:
        texts = pipeline | "ReferenceTexts" >> beam.Create(choices.texts)
    elif choices.source == Source.BATCH and batch is not None:
        texts = batch
    else:
        return None
    return texts | BuildReference(choices.config, origin)
