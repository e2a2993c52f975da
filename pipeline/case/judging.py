"""Judges problems without Beam, by calling the same functions as the transforms do."""

from collections.abc import Callable, Iterable, Iterator, Mapping, Sequence
from dataclasses import dataclass
from functools import cache
from typing import Any

from samehand.formats.inputs.corpus import CorpusListing, read_corpus
from samehand.formats.persistence.model import StoredReference, stored_references
from samehand.pipeline.config.options import RunOptions, warn_of_unread
from samehand.pipeline.paths import storage_for
from samehand.stylometry.core.errors import InputError
from samehand.stylometry.core.records import CorpusText, Problem, Rejection
from samehand.stylometry.core.references import Reference, Source
from samehand.stylometry.model.packing import unpack
from samehand.stylometry.verifier.in_process import MEASURE_BATCH, prepare_problems, references_from
from samehand.stylometry.verifier.measuring import Measurement, References, measure
from samehand.stylometry.verifier.normalizing import normalize
from samehand.stylometry.verifier.pieces import Assembled
from samehand.stylometry.verifier.verdicts import Verdict


@dataclass(frozen=True)
class JudgedCase:
    """A verdict with its inputs, from which the evidence in a report is computed."""

    problem: Problem
    """Normalized."""
    assembled: Assembled
    verdict: Verdict
    source: Problem
    """As it was read."""


def judge_problems(
    problems: Sequence[Problem], run_options: RunOptions, references: References | None = None
) -> tuple[list[JudgedCase], list[Rejection]]:
    """Judges a few problems, each with an id of its own, and keeps what their reports need."""
    usable, rejections = normalize_problems(problems, run_options)
    sources = {problem.id: problem for problem in problems}
    judged = []
    for found in _measure_in_batches(
        usable, run_options, references or references_for(usable, run_options)
    ):
        if isinstance(found, Rejection):
            rejections.append(found)
        else:
            problem, assembled, figures = found
            verdict = run_options.judge.decide(figures)
            judged.append(JudgedCase(problem, assembled, verdict, sources[problem.id]))
    return judged, rejections


def verdicts_of(
    problems: Sequence[Problem], run_options: RunOptions, references: References | None = None
) -> list[Verdict | Rejection]:
    """Returns each problem's verdict or rejection, in order, without keeping its counts."""
    usable, rejections = normalize_problems(problems, run_options)
    results: dict[str, Verdict | Rejection] = {each.id: each for each in rejections}
    for found in measure_problems(
        usable, run_options, references or references_for(usable, run_options)
    ):
        results[found.id] = (
            found if isinstance(found, Rejection) else run_options.judge.decide(found)
        )
    return [results[problem.id] for problem in problems]


def normalize_problems(
    problems: Iterable[Problem], run_options: RunOptions
) -> tuple[list[Problem], list[Rejection]]:
    """Cleans problems as the transform `Normalize` does, and rejects the unusable ones."""
    usable, rejections = [], []
    for problem in problems:
        try:
            cleaned = normalize(problem, run_options.config)
        except InputError as error:
            cleaned = Rejection(problem.id, problem.path, str(error))
        if isinstance(cleaned, Problem):
            usable.append(cleaned)
        else:
            rejections.append(cleaned)
    return usable, rejections


def measure_problems(
    problems: Sequence[Problem], run_options: RunOptions, references: References
) -> Iterator[Measurement | Rejection]:
    """Runs the methods on normalized problems, as the transform `Measure` does."""
    for found in _measure_in_batches(problems, run_options, references):
        yield found if isinstance(found, Rejection) else found[2]


def _measure_in_batches(
    problems: Sequence[Problem], run_options: RunOptions, references: References
) -> Iterator[tuple[Problem, Assembled, Measurement] | Rejection]:
    for code in {problem.language or "" for problem in problems}:
        references.for_language(code)  # Loaded now, so that a damaged one rejects no problem.
    for start in range(0, len(problems), MEASURE_BATCH):
        some = problems[start : start + MEASURE_BATCH]
        try:
            prepared = prepare_problems(some, run_options.config, references)
            figures = measure(prepared, run_options.config, references)
        except InputError as error:
            if len(some) == 1:
                yield Rejection(some[0].id, some[0].path, str(error))
                continue
            for problem in some:  # One at a time, to find which of them is at fault.
                yield from _measure_in_batches([problem], run_options, references)
        else:
            yield from zip(some, prepared, figures, strict=True)


def references_for(
    batch: Sequence[Problem], run_options: RunOptions, skipped: list[Rejection] | None = None
) -> References:
    """The reference that ``run_options`` name. ``batch`` holds the run's normalized problems.

    Texts that are left out of it are named in a warning, and added to ``skipped``.
    """
    if run_options.model and run_options.source == Source.MODEL:
        return load_references(run_options.source, run_options.model.references)
    return References(run_options.source, build_references(batch, run_options, skipped=skipped).get)


def build_references(
    batch: Sequence[Problem],
    run_options: RunOptions,
    origin: Source | None = None,
    skipped: list[Rejection] | None = None,
) -> dict[str, Reference]:
    """Builds each language's reference from the chosen corpus or ``batch``, as `BuildReference`."""

    def skip(rejection: Rejection) -> None:
        warn_of_unread(rejection)
        if skipped is not None:
            skipped.append(rejection)

    texts: Iterable[Problem | CorpusText] = run_options.texts
    if run_options.corpus:
        texts = _readable_texts(run_options.corpus, skip)
    elif run_options.source == Source.BATCH:
        texts = batch
    return references_from(texts, run_options.config, origin, skip)


def _readable_texts(
    corpus: CorpusListing, skip: Callable[[Rejection], None]
) -> Iterator[CorpusText]:
    for text in read_corpus(storage_for(corpus.path), corpus):
        if isinstance(text, Rejection):
            skip(text)
        else:
            yield text


def load_references(source: str, stored: Mapping[str, StoredReference]) -> References:
    """The references that a model or a run keeps, each read when it is first needed."""

    @cache
    def for_language(code: str) -> Reference | None:
        found = stored.get(code)
        return unpack(found.read(storage_for(found.path))) if found else None

    return References(source, for_language)


def references_of_run(path: str, record: Mapping[str, Any]) -> References:
    """Returns the references that the run in ``path`` stored. ``record`` is its ``run.json``."""
    stored = stored_references(path, record.get("references", {}))
    return load_references(record["reference"]["source"], stored)
