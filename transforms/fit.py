"""Builds training problems from a corpus, and fits a model on measured problems."""

from collections.abc import Iterable, Iterator, Mapping
from typing import Any

import apache_beam as beam
from apache_beam.pvalue import AsDict, AsIter, AsList

from samehand.formats.outputs import results, staging
from samehand.formats.storage.run_folder import RunFolder
from samehand.formats.stored.model import MODEL, model_bytes
from samehand.stylometry.core.records import CorpusText, Rejection
from samehand.stylometry.problems.training_mix import training_problems
from samehand.stylometry.verifier.measuring import Measurement
from samehand.stylometry.verifier.settings import VerifierSettings
from samehand.stylometry.verifier.training import Label, train


class DrawProblems(beam.PTransform):
    """``CorpusText`` in; out come two PCollections, of ``Problem`` and of ``(id, Label)``.

    Pairs are drawn across authors, so the texts meet on one worker: pass a capped sample.
    """

    def __init__(self, count: int, seed: int) -> None:
        super().__init__()
        self.count = count
        self.seed = seed

    def expand(self, texts: beam.PCollection) -> Any:
        drawn = (
            texts.pipeline
            | beam.Impulse()
            | beam.FlatMap(_draw, AsList(texts), self.count, self.seed)
            | beam.Reshuffle()
        )
        return drawn | "Problems" >> beam.Keys(), drawn | "Labels" >> beam.Values()


class FitModel(beam.PTransform):
    """Takes ``(figures, labels, rejections, reference)`` and stages a model for `Publish`."""

    def __init__(self, folder: RunFolder, settings: VerifierSettings, rejected_status: int) -> None:
        super().__init__()
        self.folder = folder
        self.settings = settings
        self.rejected_status = rejected_status

    def expand(self, inputs: Any) -> beam.PCollection:
        figures, labels, rejections, reference = inputs
        sides = AsIter(figures), AsDict(labels), AsList(rejections), AsDict(reference)
        options = self.folder, self.settings, self.rejected_status
        return figures.pipeline | beam.Impulse() | beam.FlatMap(_fit, *sides, *options)


def _draw(_: bytes, texts: list[CorpusText], count: int, seed: int) -> Iterator[tuple[Any, Any]]:
    for built in training_problems(texts, count, seed):
        yield built.problem, (built.problem.id, Label(built.same, built.known_author))


def _fit(
    _: bytes,
    figures: Iterable[Measurement],
    labels: Mapping[str, Label],
    rejections: list[Rejection],
    packed: Mapping[str, bytes],
    folder: RunFolder,
    settings: VerifierSettings,
    rejected_status: int,
) -> Iterator[Any]:
    training = train(figures, labels, settings)
    hashes: dict[str, str] = {}
    for name, facts in staging.stage_references(folder, packed):
        hashes = facts["references"]
        yield name, {}
    yield folder.stage(results.REJECTED, results.encoded(results.rejection_lines(rejections))), {}
    model = model_bytes(training, settings.model_dump(mode="json"), hashes)
    facts = {
        "problems": training.problems,
        "rejected": len(rejections),
        "estimate": training.estimate,
        "warnings": training.warnings,
    }
    status = {"status": rejected_status} if rejections else {}
    yield folder.stage(MODEL, model), {"training": facts, **status}
