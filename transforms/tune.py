"""The transforms of ``tune``: from problems to k-NN ratios, the best config and files."""

from collections.abc import Iterator, Mapping
from dataclasses import dataclass
from typing import Any

import apache_beam as beam
from apache_beam.pvalue import AsDict, AsIter, AsList, AsSingleton, PCollection

from samehand.formats.outputs import results
from samehand.formats.outputs.results import stage_results
from samehand.formats.outputs.tune import tuning_files
from samehand.formats.persistence.model import sha256
from samehand.formats.storage.run_folder import RunFolder, Staged, json_bytes
from samehand.stylometry.core.records import Problem, Rejection
from samehand.stylometry.tasks.tuning.grid import Grid, Tabulated, tabulate
from samehand.stylometry.tasks.tuning.results import (
    Labels,
    ScoresOnTest,
    describe_test,
    describe_tuning,
    score_both,
)
from samehand.stylometry.tasks.tuning.search import (
    FoldSearch,
    TuningSet,
    TuningSettings,
    build_tuning_set,
    search_without,
)
from samehand.stylometry.verifier.settings import VerifierSettings
from samehand.transforms.stage import Stage, count, run_or_reject, split_rejections
from samehand.transforms.verify import Truth


@dataclass(eq=False)
class TabulateRatios(Stage):
    """Computes each problem's k-NN ratios under every setting of ``grid``.

    In: normalized ``Problem``.
    Out: ``Tabulated``; and ``Rejection``.
    """

    grid: Grid

    def expand(
        self, problems: PCollection[Problem]
    ) -> tuple[PCollection[Tabulated], PCollection[Rejection]]:
        spread = problems | "Spread" >> beam.Reshuffle()
        return split_rejections(spread, beam.Map(_tabulate, self.grid))


@dataclass(eq=False)
class Evolve(Stage):
    """Searches for the best settings: once on all problems, and once without each fold.

    In: ``(tables, truth)``.
    Out: one ``TuningSet``, with the tables and their folds; and a ``FoldSearch`` for each search.

    Errors call the problem set ``place``.
    """

    grid: Grid
    settings: TuningSettings
    place: str

    def expand(
        self, inputs: tuple[PCollection[Tabulated], Truth]
    ) -> tuple[PCollection[TuningSet], PCollection[FoldSearch]]:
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
            | "Search" >> beam.Map(_search, AsSingleton(training), self.grid, self.settings)
        )
        return training, searches

    def _gather(self, _: bytes, tables: Any, truth: Mapping[str, bool]) -> TuningSet:
        return build_tuning_set(
            tables, truth, self.settings.folds, self.grid.start.seed, self.place
        )


@dataclass(eq=False)
class ScoreTestSet(Stage):
    """Scores test problems with the starting settings and with the tuned ones.

    In: ``(normalized problems, searches)``.
    Out: ``ScoresOnTest``; and ``Rejection``.
    """

    grid: Grid

    def expand(
        self, inputs: tuple[PCollection[Problem], PCollection[FoldSearch]]
    ) -> tuple[PCollection[ScoresOnTest], PCollection[Rejection]]:
        problems, searches = inputs
        return split_rejections(problems, beam.Map(_test, AsList(searches), self.grid))


@dataclass(eq=False)
class WriteTuning(Stage):
    """Stages the tuned config, its estimates and the report.

    In: ``(training, searches, problems, truth, rejections)``, followed for a test set by its
    ``(tested, truth, rejections)``.
    Out: ``Staged``, for `Publish`.
    """

    folder: RunFolder
    grid: Grid
    settings: TuningSettings

    def expand(
        self,
        inputs: tuple[
            PCollection[TuningSet],
            PCollection[FoldSearch],
            PCollection[Problem],
            *tuple[PCollection[Any], ...],
        ],
    ) -> PCollection[Staged]:
        training, searches, problems, *rest = inputs
        hashes = problems | "Hashes" >> beam.Map(_hash)
        return training | "Stage" >> beam.FlatMap(
            self._stage, *map(AsList, (searches, hashes, *rest))
        )

    def _stage(
        self,
        training: TuningSet,
        searches: list[FoldSearch],
        hashes: list[tuple[str, str]],
        truth: list[tuple[str, bool]],
        rejections: list[Rejection],
        *test: Any,
    ) -> Iterator[Any]:
        labels = _labels(truth, rejections)
        result = describe_tuning(training, labels, searches, self.grid, self.settings)
        if unlabelled := len([id for id, _ in hashes if id not in labels.truth]):
            result["warnings"].append(f"no truth: {unlabelled} problem(s) were left out")
        if test:
            tested, test_truth, lost = test
            seed = self.grid.start.seed
            result["test"], warnings = describe_test(
                tested, _labels(test_truth, lost), training, seed
            )
            result["warnings"] += warnings
            rejections = [*rejections, *lost]
            result["rejected"] = len(rejections)
        files = tuning_files(result, _tuned(searches, self.grid))
        input_hash = results.input_hash(int(digest, 16) for _, digest in hashes)
        yield from stage_results(self.folder, files, rejections, input_sha256=input_hash)


def _hash(problem: Problem) -> tuple[str, str]:
    parts = [problem.id, *(document.sha256 for document in problem.documents)]
    return problem.id, sha256(json_bytes(parts))


def _labels(truth: list[tuple[str, bool]], rejections: list[Rejection]) -> Labels:
    return Labels(dict(truth), [each.id for each in rejections])


def _tuned(searches: list[FoldSearch], grid: Grid) -> VerifierSettings:
    (best,) = (each.found for each in searches if not each.held_out)
    return grid.settings(best.candidate, best.threshold)


def _tabulate(problem: Problem, grid: Grid) -> Any:
    return run_or_reject(
        lambda: tabulate(problem, grid), problem.id, problem.path, "problems_tabulated"
    )


def _search(held_out: Any, training: TuningSet, grid: Grid, settings: TuningSettings) -> FoldSearch:
    count("searches")
    return search_without(held_out, training, grid, settings)


def _test(problem: Problem, searches: list[FoldSearch], grid: Grid) -> Any:
    tuned = _tuned(searches, grid)
    return run_or_reject(
        lambda: score_both(problem, grid.start, tuned), problem.id, problem.path, "problems_tested"
    )
