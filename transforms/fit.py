"""The transforms of ``fit``: drawing training problems, and fitting a model on them."""

from collections.abc import Iterable, Iterator, Mapping
from dataclasses import dataclass
from typing import Any

import apache_beam as beam
from apache_beam.pvalue import AsDict, AsIter, AsList, PCollection

from samehand.formats.outputs import verify
from samehand.formats.outputs.results import stage_results
from samehand.formats.persistence.model import MODEL, model_bytes
from samehand.formats.storage.run_folder import RunFolder, Staged
from samehand.stylometry.core.records import CorpusText, Problem, Rejection
from samehand.stylometry.evaluation.problems import training_problems
from samehand.stylometry.tasks.fitting import Label, fit_calibrations
from samehand.stylometry.verifier.measuring import Measurement
from samehand.stylometry.verifier.settings import VerifierSettings
from samehand.transforms.reference import Reference
from samehand.transforms.stage import Stage, count


@dataclass(eq=False)
class DrawProblems(Stage):
    """Makes ``count`` training problems of a corpus's texts.

    In: ``CorpusText``. Pairs are drawn across authors, so they meet on one worker: pass a sample.
    Out: ``Problem``; and ``(id, Label)`` with the answer to each.
    """

    count: int
    seed: int

    def expand(
        self, texts: PCollection[CorpusText]
    ) -> tuple[PCollection[Problem], PCollection[tuple[str, Label]]]:
        drawn = (
            texts.pipeline
            | beam.Impulse()
            | beam.FlatMap(_draw, AsList(texts), self.count, self.seed)
            | beam.Reshuffle()
        )
        return drawn | "Problems" >> beam.Keys(), drawn | "Labels" >> beam.Values()


@dataclass(eq=False)
class FitModel(Stage):
    """Fits the calibrations, and stages the model's files.

    In: ``(measurements, labels by id, rejections, reference)``.
    Out: ``Staged``, for `Publish`.
    """

    folder: RunFolder
    settings: VerifierSettings

    def expand(
        self,
        inputs: tuple[
            PCollection[Measurement],
            PCollection[tuple[str, Label]],
            PCollection[Rejection],
            Reference,
        ],
    ) -> PCollection[Staged]:
        figures, labels, rejections, reference = inputs
        sides = AsIter(figures), AsDict(labels), AsList(rejections), AsDict(reference)
        options = self.folder, self.settings
        return figures.pipeline | beam.Impulse() | beam.FlatMap(_fit, *sides, *options)


def _draw(_: bytes, texts: list[CorpusText], wanted: int, seed: int) -> Iterator[tuple[Any, Any]]:
    for built in training_problems(texts, wanted, seed):
        count("problems_drawn")
        label = Label(built.same, authors=(built.known_author, built.questioned_author))
        yield built.problem, (built.problem.id, label)


def _fit(
    _: bytes,
    figures: Iterable[Measurement],
    labels: Mapping[str, Label],
    rejections: list[Rejection],
    packed: Mapping[str, bytes],
    folder: RunFolder,
    settings: VerifierSettings,
) -> Iterator[Any]:
    training = fit_calibrations(figures, labels, settings)
    count("problems_learnt_from", training.problems)
    hashes: dict[str, str] = {}
    for name, facts in verify.stage_references(folder, packed):
        hashes = facts["references"]
        yield name, {}
    model = model_bytes(training, settings.model_dump(mode="json"), hashes)
    facts = {
        "problems": training.problems,
        "rejected": len(rejections),
        "estimate": training.estimate,
        "warnings": training.warnings,
    }
    yield from stage_results(folder, {MODEL: model}, rejections, training=facts)
