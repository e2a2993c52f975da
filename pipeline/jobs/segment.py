"""The job behind ``samehand segment``."""

import json
from collections.abc import Sequence
from typing import Any

import apache_beam as beam

from samehand.formats.inputs.collection import list_questioned, with_own_ids
from samehand.formats.inputs.corpus import CorpusListing
from samehand.formats.outputs.results import SUMMARY
from samehand.formats.outputs.segment import NAMES, SEGMENTS
from samehand.formats.storage.files import join, read_bytes
from samehand.pipeline.config.choices import IgnoreSource, ModelSource, ReferenceSource, choose
from samehand.pipeline.config.loading import NO_ALERTS, ConfigSource, Overrides
from samehand.pipeline.jobs.running import output_folder, run_job
from samehand.pipeline.jobs.verify import reference_for
from samehand.pipeline.places import Place, all_located, corpus_at, located
from samehand.pipeline.runners import Execution
from samehand.stylometry.core.errors import InputError
from samehand.stylometry.core.references import Source
from samehand.stylometry.tasks.segmenting.rolling import MOST_CANDIDATES, Windows
from samehand.transforms.collection import ReadCollection
from samehand.transforms.io.read import ReadCorpus
from samehand.transforms.io.storage import BeamStorage
from samehand.transforms.segment import FindJoins, WriteSegments

_IDLE = {**NO_ALERTS, "output": "segment always writes the same files"}
# A byte is weighed in many pairs and windows, so fewer of them are worth another worker.
_READINGS = 10


def segment(
    files: Place | Sequence[Place],
    out: Place,
    *,
    known: Place | Sequence[Place] | None = None,
    candidates: Place | Sequence[Place] | None = None,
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
    """Finds where the hand changes in each of ``files``, into ``out``.

    With ``known`` files, hand 0 is their author's. With a corpus of ``candidates``, a ``window``
    of words moves on by ``step``, and is weighed against each. Returns what ``summary.json`` holds
    and the ``segments`` (a row a stretch), or None if the job was only submitted. Raises
    `InputError` for input that cannot be used.
    """
    if known and candidates:
        raise InputError("give --known for one author, or --candidates for several, not both")
    if not candidates and (window is not None or step is not None):
        raise InputError("--window and --step need --candidates")
    windows = Windows(window, step) if candidates else None
    choices = choose(
        config,
        overrides,
        model=model,
        reference=reference,
        language=language,
        ignore=ignore,
        otherwise=Source.BATCH if candidates else Source.NONE,
        idle=_IDLE,
    )
    if choices.config.decision != "calibrated":
        raise InputError("segment needs likelihood ratios, and this config only votes")
    if choices.source == Source.BATCH and not candidates:
        raise InputError(
            "--reference batch: a text of several hands is no reference; name a corpus"
        )
    paths, known_paths = all_located(files), all_located(known or [])
    documents, unopened = list_questioned(BeamStorage(), paths)
    by_author, known_unopened = CorpusListing(paths[0], []), unopened[:0]
    if known_paths:
        by_author, known_unopened = list_questioned(BeamStorage(), known_paths)
    if both := {each.path for each in documents.entries} & {
        each.path for each in by_author.entries
    }:
        raise InputError(f"{min(both)}: is both a text to segment and a known text")
    if candidates:
        by_author = _candidates(candidates)
        known_paths = by_author.paths
    folder = output_folder(located(out), NAMES)

    def build(pipeline: beam.Pipeline) -> beam.PCollection:
        texts, unread = pipeline | ReadCorpus(documents)
        read_known = ReadCollection(by_author, choices.config, own_prose=bool(candidates))
        cleaned, unusable = pipeline | "ReadKnown" >> read_known
        others = reference_for(pipeline, choices, cleaned)
        found, failed = (texts, cleaned, unusable) | FindJoins(
            choices.judge, others, choices.source, windows
        )
        broken = pipeline | "Unopened" >> beam.Create([*unopened, *known_unopened])
        rejections = (unread, unusable, failed, broken) | beam.Flatten()
        return (found, cleaned, rejections) | WriteSegments(folder)

    asked = {"inputs": [*paths, *known_paths], "window": window, "step": step}
    record = {"command": "segment", **asked, **choices.record()}
    held = documents.approximate_bytes + by_author.approximate_bytes
    size = _READINGS * held + choices.reference_bytes
    if not run_job(
        build, folder, record, execution or Execution(), size, streamed_bytes=size - held
    ):
        return None
    lines = read_bytes(folder.storage, join(folder.path, SEGMENTS)).splitlines()
    return {**folder.read_json(SUMMARY), "segments": list(map(json.loads, lines))}


def _candidates(places: Place | Sequence[Place]) -> CorpusListing:
    """Each file is a text of its own, so that one chapter can be left out of an author's pool."""
    corpus = corpus_at(places)
    if not 2 <= (authors := len({entry.author for entry in corpus.entries})) <= MOST_CANDIDATES:
        raise InputError(
            f"{corpus.path}: has {authors:,} author(s), and --candidates takes 2 to "
            f"{MOST_CANDIDATES}; use --known for one, or samehand attribute to shortlist many"
        )
    return with_own_ids(corpus)
