"""The job behind ``samehand segment``."""

from collections.abc import Sequence
from typing import Any

import apache_beam as beam

from samehand.formats.inputs.collection import list_questioned, with_unique_ids
from samehand.formats.inputs.corpus import CorpusListing
from samehand.formats.outputs.segment import NAMES, SEGMENTS
from samehand.pipeline.config.loading import NO_ALERTS, ConfigSource, Overrides
from samehand.pipeline.config.options import (
    IgnoreSource,
    ModelSource,
    ReferenceSource,
    resolve_options,
)
from samehand.pipeline.jobs.running import output_folder, read_results, reference_for, run_job
from samehand.pipeline.paths import PathArg, absolute_path, absolute_paths, list_corpora
from samehand.pipeline.runners import Execution
from samehand.stylometry.core.errors import InputError
from samehand.stylometry.core.references import Source
from samehand.stylometry.tasks.segmenting.rolling import MAX_CANDIDATES, Windows
from samehand.transforms.collection import ReadCollection
from samehand.transforms.io.read import ReadCorpus
from samehand.transforms.io.storage import BeamStorage
from samehand.transforms.segment import FindChangePoints, WriteSegments

_UNUSED_KEYS = {**NO_ALERTS, "output": "segment always writes the same files"}
# Each byte is scored in many pairs and windows, so a small input is worth more workers.
_WORK_PER_BYTE = 10


def segment(
    files: PathArg | Sequence[PathArg],
    out: PathArg,
    *,
    known: PathArg | Sequence[PathArg] | None = None,
    candidates: PathArg | Sequence[PathArg] | None = None,
    window: int | None = None,
    step: int | None = None,
    reference: ReferenceSource | None = None,
    config: ConfigSource | None = None,
    overrides: Overrides = (),
    model: ModelSource | None = None,
    language: str | None = None,
    ignore: IgnoreSource | None = None,
    execution: Execution | None = None,
) -> dict[str, Any] | None:
    """Runs the job on files. `samehand.pipeline.segment` describes its arguments and result."""
    if known and candidates:
        raise InputError("give --known for one author, or --candidates for several, not both")
    if not candidates and (window is not None or step is not None):
        raise InputError("--window and --step need --candidates")
    windows = Windows(window, step) if candidates else None
    run_options = resolve_options(
        config,
        overrides,
        model=model,
        reference=reference,
        language=language,
        ignore=ignore,
        default_source=Source.BATCH if candidates else Source.NONE,
        unused_keys=_UNUSED_KEYS,
    )
    if run_options.config.decision != "calibrated":
        raise InputError("segment needs likelihood ratios, and this config only votes")
    if run_options.source == Source.BATCH and not candidates:
        raise InputError(
            "--reference batch: a text of several hands is no reference; name a corpus"
        )
    paths, known_paths = absolute_paths(files), absolute_paths(known or [])
    documents, unopened = list_questioned(BeamStorage(), paths)
    by_author, known_unopened = CorpusListing(paths[0], []), unopened[:0]
    if known_paths:
        by_author, known_unopened = list_questioned(BeamStorage(), known_paths)
    to_segment = {entry.path for entry in documents.entries}
    if both := to_segment.intersection(entry.path for entry in by_author.entries):
        raise InputError(f"{min(both)}: is both a text to segment and a known text")
    if candidates:
        by_author = _candidates(candidates)
        known_paths = by_author.paths
    folder = output_folder(absolute_path(out), NAMES)

    def build(pipeline: beam.Pipeline) -> beam.PCollection:
        texts, unread = pipeline | ReadCorpus(documents)
        read_known = ReadCollection(by_author, run_options.config, own_prose=bool(candidates))
        cleaned, unusable = pipeline | "ReadKnown" >> read_known
        others = reference_for(pipeline, run_options, cleaned)
        found, failed = (texts, cleaned, unusable) | FindChangePoints(
            run_options.judge, others, run_options.source, windows
        )
        broken = pipeline | "Unopened" >> beam.Create([*unopened, *known_unopened])
        rejections = (unread, unusable, failed, broken) | beam.Flatten()
        return (found, cleaned, rejections) | WriteSegments(folder)

    asked = {"inputs": [*paths, *known_paths], "window": window, "step": step}
    record = {"command": "segment", **asked, **run_options.record()}
    held = documents.approximate_bytes + by_author.approximate_bytes
    size = _WORK_PER_BYTE * held + run_options.reference_bytes
    if not run_job(
        build, folder, record, execution or Execution(), size, streamed_bytes=size - held
    ):
        return None
    return read_results(folder, "segments", SEGMENTS)


def _candidates(places: PathArg | Sequence[PathArg]) -> CorpusListing:
    """Each file is a text of its own, so that one chapter can be left out of an author's pool."""
    corpus = list_corpora(places)
    if not 2 <= (authors := len({entry.author for entry in corpus.entries})) <= MAX_CANDIDATES:
        raise InputError(
            f"{corpus.path}: has {authors:,} author(s), and --candidates takes 2 to "
            f"{MAX_CANDIDATES}; use --known for one, or samehand attribute to shortlist many"
        )
    return with_unique_ids(corpus)
