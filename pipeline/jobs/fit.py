"""The job behind ``samehand fit``."""

import random
from collections import defaultdict
from collections.abc import Sequence
from dataclasses import replace
from typing import Any

import apache_beam as beam

from samehand.formats.inputs.corpus import CorpusListing, list_corpus
from samehand.formats.inputs.problem_sets import Survey
from samehand.formats.inputs.problem_sets.inventory import NoProblemsError
from samehand.formats.outputs import results
from samehand.formats.persistence.model import MODEL
from samehand.pipeline.config.loading import Config, ConfigSource, Overrides
from samehand.pipeline.config.options import (
    IgnoreSource,
    ReferenceSource,
    resolve_fit_options,
    warn_of_notes,
)
from samehand.pipeline.jobs.running import output_folder, reference_for, run_job, survey_problems
from samehand.pipeline.paths import PathArg, absolute_path, absolute_paths
from samehand.pipeline.runners import Execution
from samehand.stylometry.core.errors import InputError
from samehand.stylometry.core.records import Problem
from samehand.stylometry.core.references import Source
from samehand.stylometry.tasks.fitting import Label
from samehand.transforms.fit import DrawProblems, FitModel
from samehand.transforms.io.read import ReadCorpus, ReadProblems, ReadTruth
from samehand.transforms.io.storage import BeamStorage
from samehand.transforms.reference import BuildReference
from samehand.transforms.verify import Measure, Normalize

_USUAL_COUNT = 800
# How much of a corpus is read. Two files an author are always kept, to make a same-author pair.
_MAX_AUTHORS, _MAX_BYTES = 200, 200_000_000
_MIN_FILES, _MAX_FILES = 2, 50


def fit(
    inputs: PathArg | Sequence[PathArg],
    out: PathArg,
    *,
    config: ConfigSource | None = None,
    overrides: Overrides = (),
    reference: ReferenceSource | None = None,
    truth: PathArg | None = None,
    language: str | None = None,
    ignore: IgnoreSource | None = None,
    count: int | None = None,
    execution: Execution | None = None,
) -> dict[str, Any] | None:
    """Fits a calibration and a reference on labelled data, and writes them as a model.

    Parameters
    ----------
    inputs
        Labelled problem sets, or corpora by author.
    out
        The folder for the model.
    config, overrides, language, ignore, execution
        As for `verify_corpus`.
    reference
        The model's reference texts. By default, those of ``inputs``.
    truth
        The truth file of a single problem set, if it is not beside the set.
    count
        The number of problems to draw from each corpus; 800 by default.

    Returns
    -------
    dict or None
        The numbers of ``problems`` and of ``rejected`` ones, a cross-validated ``estimate``, and
        ``warnings``. None if the job was only submitted.

    Raises
    ------
    InputError
        If an input has no labels or cannot be used.
    RunError
        If the job fails.

    Examples
    --------
    >>> fit("training/", "model/")["estimate"]["auc"]  # doctest: +SKIP
    """
    execution = execution or Execution()
    run_options = resolve_fit_options(
        config, overrides, reference=reference, language=language, ignore=ignore
    )
    settings, paths = run_options.config, absolute_paths(inputs)
    if not paths or (truth and len(paths) > 1):
        raise InputError("give at least one input, and --truth with only one")
    sources = [_source(path, truth, settings.seed) for path in paths]
    if count is not None and all(isinstance(source, Survey) for source in sources):
        raise InputError("--count applies only to a corpus; a problem set is used whole")
    count = _USUAL_COUNT if count is None else count
    folder = output_folder(absolute_path(out), [MODEL, results.REJECTED])

    def build(pipeline: beam.Pipeline) -> beam.PCollection:
        read = [_read(pipeline, n, source, settings, count) for n, source in enumerate(sources, 1)]
        problems, labels, samples, unread = (
            [parts[index] for parts in read] | name >> beam.Flatten()
            for index, name in enumerate(("Problems", "Labels", "Samples", "Unread"))
        )
        # The model needs a calibration for each kind of reference that it may later be used with.
        alone, failed = problems | "MeasureAlone" >> Measure(settings)
        figures = [alone]
        # A batch has one kind of text, so each input is also measured as a batch of its own.
        if run_options.source == Source.CORPUS or (
            run_options.source == Source.BATCH and len(read) > 1
        ):
            for number, (own, *_) in enumerate(read, 1):
                batch = own | f"BuildBatchReference{number}" >> BuildReference(settings)
                in_batch, _ = own | f"MeasureInBatch{number}" >> Measure(
                    settings, batch, Source.BATCH
                )
                figures.append(in_batch)
        references = reference_for(pipeline, run_options, batch=samples, origin=Source.MODEL)
        if references is None:
            references = pipeline | "NoReference" >> beam.Create([])
        else:
            with_own_reference, _ = problems | Measure(settings, references, Source.MODEL)
            figures.append(with_own_reference)
        rejections = (unread, failed) | "Rejections" >> beam.Flatten()
        gathered = (figures | "Figures" >> beam.Flatten(), labels, rejections, references)
        return gathered | FitModel(folder, settings)

    record = {
        "command": "fit",
        "inputs": paths,
        "reference": run_options.corpus and run_options.corpus.path,
        "reference_notes": run_options.record()["reference_notes"],
        "config": settings.model_dump(mode="json"),
        "seed": settings.seed,
        "ignore": run_options.record()["ignore"],
        "unused_settings": list(run_options.unused),
    }
    size = sum(source.approximate_bytes for source in sources)
    return folder.record()["training"] if run_job(build, folder, record, execution, size) else None


def _source(path: str, truth: PathArg | None, seed: int) -> Survey | CorpusListing:
    try:
        found = survey_problems(path, truth)
    except NoProblemsError:
        if truth:
            raise
        corpus = list_corpus(BeamStorage(), path)
        warn_of_notes(corpus)
        return _sampled(corpus, seed)
    if not found.has_truth:
        raise InputError(f"{path}: has no truth file to learn from; name one with --truth")
    return found


def _sampled(listing: CorpusListing, seed: int) -> CorpusListing:
    """Samples a corpus's authors and files. A calibration needs only a few hundred problems."""
    rng, by_author = random.Random(seed), defaultdict(list)
    for entry in listing.entries:
        by_author[entry.author].append(entry)
    authors = rng.sample(list(by_author), min(len(by_author), _MAX_AUTHORS))
    kept = []
    for author in authors:
        size = 0
        for number, entry in enumerate(rng.sample(by_author[author], len(by_author[author]))):
            size += entry.size
            if number < _MIN_FILES or (number < _MAX_FILES and size < _MAX_BYTES / len(authors)):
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
    """Prefixes an id with its input's number, since two inputs may use the same ids."""
    if isinstance(element, Problem):
        return replace(element, id=f"{number}/{element.id}")
    return f"{number}/{element[0]}", element[1]
