"""The stages of a search: problems to ratios, ratios to configs, configs to files."""

from collections.abc import Iterator, Mapping
from typing import Any

import apache_beam as beam
from apache_beam.pvalue import AsDict, AsIter, AsList, AsSingleton

from samehand.formats.outputs import results
from samehand.formats.outputs.tuning_folder import tuning_files
from samehand.formats.storage.run_folder import RunFolder, json_bytes
from samehand.formats.stored.model import sha256
from samehand.stylometry.core.records import Problem, Rejection
from samehand.stylometry.tuning.grid import Grid
from samehand.stylometry.tuning.nesting import Searched, Training, gather, search_without
from samehand.stylometry.tuning.ratios import tabulate
from samehand.stylometry.tuning.results import (
    Labels,
    describe_test,
    describe_tuning,
    score_both,
)
from samehand.stylometry.tuning.settings import TuningSettings
from samehand.stylometry.verifier.settings import VerifierSettings
from samehand.transforms.routing import PROBLEM_FAULTS, failure, routed, split


class TabulateRatios(beam.PTransform):
    """Normalized ``Problem`` in; out come two PCollections, of ``Tabulated`` and ``Rejection``."""

    def __init__(self, grid: Grid) -> None:
        super().__init__()
        self.grid = grid

    def expand(self, problems: beam.PCollection) -> Any:
        spread = problems | "Spread" >> beam.Reshuffle()
        return split(spread, beam.Map(_tabulate, self.grid))


class Evolve(beam.PTransform):
    """Takes ``(tables, truth)``; out come one ``Training``, and a ``Searched`` for all problems
    and for each fold. Errors call the problem set ``place``."""

    def __init__(self, grid: Grid, settings: TuningSettings, place: str) -> None:
        super().__init__()
        self.grid = grid
        self.settings = settings
        self.place = place

    def expand(self, inputs: Any) -> Any:
        tables, truth = inputs
        training = (
            tables.pipeline
            | beam.Impulse()
            | "Gather" >> beam.Map(self._gather, AsIter(tables), AsDict(truth))
        )
        searches = (
            training
            | "Folds" >> beam.FlatMap(lambda gathered: [[], *gathered.folds])
            | "Spread" >> beam.Reshuffle()
            | "Search" >> beam.Map(search_without, AsSingleton(training), self.grid, self.settings)
        )
        return training, searches

    def _gather(self, _: bytes, tables: Any, truth: Mapping[str, bool]) -> Training:
        return gather(tables, truth, self.settings.folds, self.grid.start.seed, self.place)


class ScoreTestSet(beam.PTransform):
    """Takes ``(normalized problems, searches)``; out come ``Tested`` and ``Rejection``."""

    def __init__(self, grid: Grid) -> None:
        super().__init__()
        self.grid = grid

    def expand(self, inputs: Any) -> Any:
        problems, searches = inputs
        return split(problems, beam.Map(_test, AsList(searches), self.grid))


class WriteTuning(beam.PTransform):
    """Takes ``(training, searches, problems, truth, rejections)``, and with a test set also its
    ``(tested, truth, rejections)``; out comes what `Publish` takes."""

    def __init__(
        self, folder: RunFolder, grid: Grid, settings: TuningSettings, rejected_status: int
    ) -> None:
        super().__init__()
        self.folder = folder
        self.grid = grid
        self.settings = settings
        self.rejected_status = rejected_status

    def expand(self, inputs: Any) -> beam.PCollection:
        training, searches, problems, *rest = inputs
        hashes = problems | "Hashes" >> beam.Map(_hash)
        return training | "Stage" >> beam.FlatMap(
            self._stage, *map(AsList, (searches, hashes, *rest))
        )

    def _stage(
        self,
        training: Training,
        searches: list[Searched],
        hashes: list[tuple[str, str]],
        truth: list[tuple[str, bool]],
        rejections: list[Rejection],
        *test: Any,
    ) -> Iterator[Any]:
        labels = _labels(truth, rejections)
        result = describe_tuning(training, labels, searches, self.grid, self.settings)
        if unlabelled := sum(id not in labels.truth for id, _ in hashes):
            result["warnings"].append(f"no truth: {unlabelled} problem(s) were left out")
        if test:
            tested, test_truth, lost = test
            seed = self.grid.start.seed
            result["test"], doubts = describe_test(
                tested, _labels(test_truth, lost), training, seed
            )
            result["warnings"] += doubts
            rejections = [*rejections, *lost]
            result["rejected"] = len(rejections)
        for name, data in tuning_files(result, _tuned(searches, self.grid), rejections).items():
            yield self.folder.stage(name, data), {}
        status = {"status": self.rejected_status} if rejections else {}
        yield None, {"input_sha256": results.input_hash(int(h, 16) for _, h in hashes), **status}


def _hash(problem: Problem) -> tuple[str, str]:
    parts = [problem.id, *(document.sha256 for document in problem.documents)]
    return problem.id, sha256(json_bytes(parts))


def _labels(truth: list[tuple[str, bool]], rejections: list[Rejection]) -> Labels:
    return Labels(dict(truth), [each.id for each in rejections])


def _tuned(searches: list[Searched], grid: Grid) -> VerifierSettings:
    (best,) = (each.found for each in searches if not each.held_out)
    return grid.settings(best.candidate, best.threshold)


def _tabulate(problem: Problem, grid: Grid) -> Any:
    try:
        return tabulate(problem, grid)
    except PROBLEM_FAULTS as error:
        return routed(failure(problem.id, problem.path, error))


def _test(problem: Problem, searches: list[Searched], grid: Grid) -> Any:
    try:
        return score_both(problem, grid.start, _tuned(searches, grid))
    except PROBLEM_FAULTS as error:
        return routed(failure(problem.id, problem.path, error))
