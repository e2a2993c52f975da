"""The job behind ``samehand fit``."""

import os
import random
from collections import defaultdict
from collections.abc import Sequence
from dataclasses import replace
from typing import Any

import apache_beam as beam

from samehand.formats.inputs.corpus import CorpusListing, list_corpus
from samehand.formats.inputs.problem_sets import Survey
from samehand.formats.inputs.problem_sets.surveying import NoProblemsError
from samehand.formats.outputs import results
from samehand.formats.stored.model import MODEL
from samehand.pipeline.config.choices import configured
from samehand.pipeline.config.loading import Config, ConfigSource, Overrides, load_config
from samehand.pipeline.jobs.running import output_folder, run_job, surveyed
from samehand.pipeline.places import Place, located
from samehand.pipeline.runners import Execution
from samehand.pipeline.status import Status
from samehand.stylometry.core.errors import InputError
from samehand.stylometry.core.records import Problem
from samehand.stylometry.verifier.measuring import NO_REFERENCE
from samehand.stylometry.verifier.training import Label
from samehand.transforms.fit import DrawProblems, FitModel
from samehand.transforms.io.read import ReadCorpus, ReadProblems, ReadTruth
from samehand.transforms.io.storage import BeamStorage
from samehand.transforms.verification.normalize import Normalize
from samehand.transforms.verification.reference import BuildReference
from samehand.transforms.verification.verify import measured

_MOST_AUTHORS, _MOST_FILES, _MOST_BYTES = 200, 50, 200_000_000


def fit(
    inputs: Place | Sequence[Place],
    out: Place,
    *,
    config: ConfigSource | None = None,
    overrides: Overrides = (),
    reference: Place | None = None,
    truth: Place | None = None,
    language: str | None = None,
    count: int = 800,
    execution: Execution | None = None,
) -> dict[str, Any] | None:
    """Learns a model from labelled problem sets, or corpora by author, into the folder ``out``.

    ``count`` problems are drawn from each corpus. Returns the numbers of ``problems`` and of
    ``rejected`` ones, the grouped ``estimate`` and ``warnings``; None if only submitted.
    """
    execution = execution or Execution()
    settings = load_config(configured(config, overrides, language), {"decision": "calibrated"})
    paths = [
        located(each) for each in ([inputs] if isinstance(inputs, str | os.PathLike) else inputs)
    ]
    if not paths or (truth and len(paths) > 1):
        raise InputError("give at least one input, and --truth with only one")
    sources = [_source(path, truth, settings.seed) for path in paths]
    wants_reference = settings.needs_reference and reference != NO_REFERENCE
    corpus = None
    if wants_reference and reference not in (None, "batch"):
        corpus = list_corpus(BeamStorage(), located(reference), labelled=False)
    folder = output_folder(located(out), [MODEL, results.REJECTED])

    def build(pipeline: beam.Pipeline) -> beam.PCollection:
        read = [_read(pipeline, n, source, settings, count) for n, source in enumerate(sources, 1)]
        problems, labels, samples, unread = (
            [parts[index] for parts in read] | name >> beam.Flatten()
            for index, name in enumerate(("Problems", "Labels", "Samples", "Unread"))
        )
        alone, failed = measured(problems, settings, None, NO_REFERENCE, "Alone")
        figures = [alone]
        cohorts = pipeline | "NoReference" >> beam.Create([])
        if corpus:
            samples, _ = pipeline | "ReadReferenceTexts" >> ReadCorpus(corpus, labelled=False)
        # A batch is of one kind, so each input stands for one; the model's reference mixes them.
        if corpus or (wants_reference and len(read) > 1):
            for number, (own, *_) in enumerate(read, 1):
                batch = own | f"BuildBatchReference{number}" >> BuildReference(settings)
                figures.append(measured(own, settings, batch, "batch", f"InBatch{number}")[0])
        if wants_reference:
            cohorts = samples | BuildReference(settings)
            figures.append(measured(problems, settings, cohorts, "model")[0])
        rejections = (unread, failed) | "Rejections" >> beam.Flatten()
        gathered = (figures | "Figures" >> beam.Flatten(), labels, rejections, cohorts)
        return gathered | FitModel(folder, settings, int(Status.SOME_REJECTED))

    record = {
        "command": "fit",
        "inputs": paths,
        "reference": corpus and corpus.path,
        "config": settings.model_dump(mode="json"),
        "seed": settings.seed,
    }
    size = sum(source.approximate_bytes for source in sources)
    return folder.record()["training"] if run_job(build, folder, record, execution, size) else None


def _source(path: str, truth: Place | None, seed: int) -> Survey | CorpusListing:
    try:
        found = surveyed(path, truth)
    except NoProblemsError:
        if truth:
            raise
        return _sampled(list_corpus(BeamStorage(), path), seed)
    if not found.has_truth:
        raise InputError(f"{path}: has no truth file to learn from; name one with --truth")
    return found


def _sampled(listing: CorpusListing, seed: int) -> CorpusListing:
    """A calibration needs a few hundred problems, however large the corpus."""
    rng, by_author = random.Random(seed), defaultdict(list)
    for entry in listing.entries:
        by_author[entry.author].append(entry)
    authors = rng.sample(list(by_author), min(len(by_author), _MOST_AUTHORS))
    kept = []
    for author in authors:
        size = 0
        for number, entry in enumerate(rng.sample(by_author[author], len(by_author[author]))):
            size += entry.size
            if number < 2 or (number < _MOST_FILES and size < _MOST_BYTES / len(authors)):
                kept.append(entry)
    return replace(listing, entries=kept)


def _read(
    pipeline: beam.Pipeline,
    number: int,
    source: Survey | CorpusListing,
    settings: Config,
    count: int,
) -> tuple[beam.PCollection, ...]:
    """One input's normalized problems, labels, texts for the reference, and rejections."""
    texts = None
    if isinstance(source, Survey):
        problems, unread = pipeline | f"ReadProblems{number}" >> ReadProblems(source)
        truth = pipeline | f"ReadTruth{number}" >> ReadTruth(source)
        labels = truth | f"Label{number}" >> beam.MapTuple(lambda id, same: (id, Label(same)))
    else:
        texts, unread = pipeline | f"ReadCorpus{number}" >> ReadCorpus(source)
        problems, labels = texts | f"DrawProblems{number}" >> DrawProblems(count, settings.seed)
    cleaned, unusable = problems | f"Normalize{number}" >> Normalize(settings)
    return (
        cleaned | f"NumberProblems{number}" >> beam.Map(_numbered, number),
        labels | f"NumberLabels{number}" >> beam.Map(_numbered, number),
        cleaned if texts is None else texts,
        (unread, unusable) | f"Unread{number}" >> beam.Flatten(),
    )


def _numbered(element: Any, number: int) -> Any:
    """Two inputs may use the same ids."""
    if isinstance(element, Problem):
        return replace(element, id=f"{number}/{element.id}")
    return f"{number}/{element[0]}", element[1]
