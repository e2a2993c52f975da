"""The job behind ``samehand table``."""

from collections.abc import Iterable, Sequence
from typing import Any

import apache_beam as beam

from samehand.formats.inputs.collection import list_collection
from samehand.formats.outputs.results import SUMMARY
from samehand.formats.outputs.table import NAMES
from samehand.pipeline.config.loading import (
    Config,
    ConfigSource,
    Overrides,
    check_unused_keys,
    override_dict,
)
from samehand.pipeline.config.options import resolve_config
from samehand.pipeline.jobs.running import output_folder, run_job
from samehand.pipeline.paths import PathArg, absolute_path
from samehand.pipeline.runners import Execution
from samehand.stylometry.tasks.tables.counting import TableOptions, parse_zeta_groups
from samehand.transforms.collection import ReadCollection
from samehand.transforms.io.storage import BeamStorage
from samehand.transforms.table import WriteTable

_READS = ("version", "language", "seed", "min_words", "cleaning", "own_prose")
_UNUSED_KEYS = {
    key: "table only cleans and counts" for key in Config.model_fields if key not in _READS
}


def table(
    corpus: PathArg,
    out: PathArg,
    *,
    features: str = TableOptions.features,
    top: int = TableOptions.top,
    culling: float = TableOptions.culling,
    sample: int | None = None,
    random_samples: int | None = None,
    zeta: Sequence[str | Iterable[str]] | None = None,
    zeta_slice: int = TableOptions.zeta_slice,
    distance: str = TableOptions.distance,
    consensus: Sequence[int] = TableOptions.consensus,
    consensus_strength: float = TableOptions.consensus_strength,
    config: ConfigSource | None = None,
    overrides: Overrides = (),
    language: str | None = None,
    execution: Execution | None = None,
) -> dict[str, Any] | None:
    """Runs the job on files. `samehand.pipeline.table` describes its arguments and result."""
    overrides = override_dict(overrides)
    settings = resolve_config(config, overrides, language)
    unused = check_unused_keys(settings, overrides, _UNUSED_KEYS)
    listing = list_collection(BeamStorage(), absolute_path(corpus))
    groups = parse_zeta_groups(
        zeta or (), {entry.author for entry in listing.entries if entry.author}
    )
    trees = distance, tuple(consensus), consensus_strength
    options = TableOptions(
        features, top, culling, sample, random_samples, groups, zeta_slice, *trees
    )
    options.check_size(len(listing.entries))
    folder = output_folder(absolute_path(out), NAMES)

    def build(pipeline: beam.Pipeline) -> beam.PCollection:
        return (pipeline | ReadCollection(listing, settings, own_prose=True)) | WriteTable(
            folder,
            options,
            seed=settings.seed,
            notes=listing.notes,
        )

    record = {
        "command": "table",
        "input": listing.path,
        "config": settings.model_dump(mode="json"),
        "seed": settings.seed,
        "unused_settings": list(unused),
    }
    if not run_job(build, folder, record, execution or Execution(), listing.approximate_bytes):
        return None
    return dict(folder.read_json(SUMMARY))
