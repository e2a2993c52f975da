"""The job behind ``samehand cluster``."""

from typing import Any

import apache_beam as beam

from samehand.formats.inputs.collection import list_collection
from samehand.formats.outputs.cluster import CLUSTERS, NAMES
from samehand.pipeline.config.loading import NO_ALERTS, ConfigSource, Overrides
from samehand.pipeline.config.options import (
    IgnoreSource,
    ModelSource,
    ReferenceSource,
    resolve_options,
)
from samehand.pipeline.jobs.running import output_folder, read_results, reference_for, run_job
from samehand.pipeline.paths import PathArg, absolute_path
from samehand.pipeline.runners import Execution
from samehand.stylometry.core.errors import InputError
from samehand.stylometry.tasks.clustering.texts import MAX_COMPARED
from samehand.transforms.cluster import GroupByAuthor, PrepareCollection, WriteClusters, unlabelled
from samehand.transforms.collection import ReadCollection
from samehand.transforms.io.storage import BeamStorage

_UNUSED_KEYS = {**NO_ALERTS, "output": "cluster always writes the same files"}
_MAX_NEIGHBOURS = 50


def cluster(
    texts: PathArg,
    out: PathArg,
    *,
    clusters: int | None = None,
    neighbours: int | None = None,
    reference: ReferenceSource | None = None,
    config: ConfigSource | None = None,
    overrides: Overrides = (),
    model: ModelSource | None = None,
    language: str | None = None,
    ignore: IgnoreSource | None = None,
    execution: Execution | None = None,
) -> dict[str, Any] | None:
    """Runs the job on files. `samehand.pipeline.cluster` describes its arguments and result."""
    run_options = resolve_options(
        config,
        overrides,
        model=model,
        reference=reference,
        language=language,
        ignore=ignore,
        unused_keys=_UNUSED_KEYS,
    )
    settings = run_options.config
    if settings.decision != "calibrated":
        raise InputError("cluster needs likelihood ratios, and this config only votes")
    listing = list_collection(BeamStorage(), absolute_path(texts))
    _check(listing.path, len(listing.entries), clusters, neighbours)
    folder = output_folder(absolute_path(out), NAMES)

    def build(pipeline: beam.Pipeline) -> beam.PCollection:
        read = pipeline | ReadCollection(listing, settings)
        own, rejections, collection = read | PrepareCollection(settings)
        batch = own | "Unlabelled" >> beam.Map(unlabelled)
        others = reference_for(pipeline, run_options, batch)
        groupings = (own, collection) | GroupByAuthor(
            run_options.judge, others, run_options.source, clusters=clusters, neighbours=neighbours
        )
        return (collection, own, groupings, rejections) | WriteClusters(
            folder,
            fixed=clusters is not None,
            short_words=settings.short_words,
            notes=listing.notes,
        )

    asked = {"clusters": clusters, "neighbours": neighbours}
    record = {"command": "cluster", "input": listing.path, **asked, **run_options.record()}
    size = listing.approximate_bytes + run_options.reference_bytes
    execution = execution or Execution()
    if not run_job(
        build, folder, record, execution, size, streamed_bytes=run_options.reference_bytes
    ):
        return None
    return read_results(folder, "clusters", CLUSTERS)


def _check(path: str, texts: int, clusters: int | None, neighbours: int | None) -> None:
    if texts < 2:
        raise InputError(f"{path}: has one text; samehand segment looks for hands within a text")
    for flag, value, most in (
        ("--clusters", clusters, texts),
        ("--neighbours", neighbours, _MAX_NEIGHBOURS),
    ):
        if value is not None and not (isinstance(value, int) and 1 <= value <= most):
            raise InputError(f"{flag}: expected a whole number from 1 to {most:,}, got {value!r}")
    if clusters and texts > MAX_COMPARED:
        raise InputError(
            f"--clusters needs one tree of all the texts, which {MAX_COMPARED:,} at most can "
            f"have; {path} has {texts:,}"
        )
