"""The job behind ``samehand attribute``."""

import json
from collections.abc import Iterable, Sequence
from dataclasses import replace
from typing import Any

import apache_beam as beam

from samehand.formats.inputs.questioned import list_questioned
from samehand.formats.outputs.attribution_folder import ATTRIBUTIONS, NAMES
from samehand.formats.outputs.results import SUMMARY
from samehand.formats.storage.files import join, read_bytes
from samehand.pipeline.config.choices import (
    ModelSource,
    ReferenceSource,
    choose,
)
from samehand.pipeline.config.effects import UNUSED_IN_ATTRIBUTE
from samehand.pipeline.config.ignoring import IgnoreSource
from samehand.pipeline.config.loading import ConfigSource, Overrides
from samehand.pipeline.jobs.running import output_folder, run_job
from samehand.pipeline.jobs.verify import reference_for
from samehand.pipeline.places import Place, all_located, corpus_at, located
from samehand.pipeline.runners import Execution
from samehand.pipeline.status import Status
from samehand.stylometry.attribution.candidates import check_candidates
from samehand.stylometry.core.references import Source
from samehand.transforms.attribution.attribute import Attribute, with_default_method
from samehand.transforms.attribution.report import WriteAttributions
from samehand.transforms.io.read import ReadCorpus
from samehand.transforms.io.storage import BeamStorage


def attribute(
    candidates: Place | Iterable[Place],
    questioned: Place | Sequence[Place],
    out: Place,
    *,
    open_set: bool = False,
    config: ConfigSource | None = None,
    overrides: Overrides = (),
    model: ModelSource | None = None,
    reference: ReferenceSource | None = None,
    language: str | None = None,
    ignore: IgnoreSource | None = None,
    execution: Execution | None = None,
) -> dict[str, Any] | None:
    """Ranks the authors of the corpus ``candidates`` for each questioned file, into ``out``.

    ``questioned`` may also be tables of texts. ``open_set`` allows that none of the candidates
    wrote one. The reference is ``reference``, else that of ``model``, else the candidates' texts.
    Returns what ``summary.json`` holds and the ``attributions``, or None if the job was only
    submitted. Raises `InputError` for input that cannot be used.
    """
    choices = choose(
        config,
        overrides,
        model=model,
        reference=reference,
        language=language,
        ignore=ignore,
        idle=UNUSED_IN_ATTRIBUTE,
    )
    if reference is None and not model:  # Even if the config's own methods use no reference.
        choices = replace(choices, source=Source.BATCH)
    used = replace(choices, config=with_default_method(choices.config))
    corpus = corpus_at(candidates)
    check_candidates(len({entry.author for entry in corpus.entries}), corpus.path)
    paths = all_located(questioned)
    asked, unopened = list_questioned(BeamStorage(), paths)
    corpus = replace(corpus, notes=[*corpus.notes, *asked.notes])
    folder = output_folder(located(out), NAMES)

    def build(pipeline: beam.Pipeline) -> beam.PCollection:
        known, unread_known = pipeline | "ReadCandidates" >> ReadCorpus(corpus)
        unknown, unread = pipeline | "ReadQuestioned" >> ReadCorpus(asked)
        found = (known, unknown) | Attribute(
            choices.config,
            open_set=open_set,
            reference=reference_for(pipeline, used, known) or Source.NONE,
            source=choices.source,
            place=corpus.path,
            keep_details=True,
        )
        broken = pipeline | "Unopened" >> beam.Create(unopened)
        lost = (unread_known, unread, found.prepared.rejections, broken) | beam.Flatten()
        ids, status = [entry.work for entry in asked.entries], int(Status.SOME_REJECTED)
        return (found, lost) | WriteAttributions(
            folder, corpus, ids, choices.config.families, status
        )

    record = {
        "command": "attribute",
        "input": corpus.path,
        "candidates": corpus.paths,
        "inputs": paths,
        "open_set": open_set,
        **choices.record(),
    }
    size = corpus.approximate_bytes + asked.approximate_bytes + choices.reference_bytes
    if not run_job(build, folder, record, execution or Execution(), size):
        return None
    lines = read_bytes(folder.storage, join(folder.path, ATTRIBUTIONS)).splitlines()
    return {**folder.read_json(SUMMARY), "attributions": list(map(json.loads, lines))}
