import random

import numpy as np
import pytest

from samehand.pipeline.config.loading import load_config
from samehand.stylometry.evaluation.metrics import Answers
from samehand.stylometry.tasks.tuning.grid import Grid, GridPoint, Tabulated
from samehand.stylometry.tasks.tuning.search import (
    RatioTable,
    TuningSettings,
    build_tuning_set,
    nested_scores,
    search,
    search_without,
)

GRID = Grid(load_config("paper"))
TRUTH = np.arange(60) % 2 == 0


@pytest.fixture
def noise():
    return np.random.default_rng(0).uniform(0.5, 1.5, (*GRID.shape, len(TRUTH)))


def test_it_finds_the_one_category_that_tells_and_its_threshold(noise):
    noise[2, :, :, GRID.by_category["F6"]] = np.where(TRUTH, 0.2, 0.4)
    problems = RatioTable(noise, TRUTH)
    found = search(problems, GRID, TuningSettings(budget=1000, caution=0.1), seed=0)
    assert found.candidate.chunking == 2
    assert "F6" in GRID.settings(found.candidate, 1).knn.categories
    assert np.array_equal(np.array(problems.scores(*found[:2])) > 0.5, TRUTH)


def test_the_seed_alone_decides_and_the_callers_generator_is_left_alone(noise):
    problems, settings = RatioTable(noise, TRUTH), TuningSettings(budget=250, caution=0)
    first = search(problems, GRID, settings, seed=1)
    random.seed(5)
    state = random.getstate()
    assert search(problems, GRID, settings, seed=1) == first != search(problems, GRID, settings, 2)
    assert random.getstate() == state
    assert first.history[-1][0] == 250
    assert len(first.candidate.variants) % 2 == 1


@pytest.mark.parametrize("options", [{"budget": 1}, {"budget": 300, "caution": 10}])
def test_with_no_budget_or_much_caution_the_starting_config_stays(noise, options):
    assert search(RatioTable(noise, TRUTH), GRID, TuningSettings(**options), 0)[0] == GRID.first


@pytest.mark.parametrize("metric", ["final", "accuracy"])
def test_the_quick_merit_is_the_official_measure(noise, metric):
    noise[..., :7] = np.nan
    problems, candidate = RatioTable(noise, TRUTH), GridPoint(1, 1, 1, (0, 5, 20))
    evaluate, threshold = problems.evaluate(candidate, metric)
    official = Answers(TRUTH, problems.scores(candidate, threshold)).report()[metric]
    assert evaluate == pytest.approx(official, abs=1e-5)


def test_on_noise_the_selected_score_flatters_and_the_nested_one_does_not(noise):
    # Each pair of problems shares a text.
    tables = [Tabulated(str(n), (n // 2, 100 + n), noise[..., n]) for n in range(len(TRUTH))]
    truth = {str(n): bool(same) for n, same in enumerate(TRUTH)}
    training = build_tuning_set(tables, truth, 4, 0, "set")
    for fold in training.folds:
        assert {int(training.ids[at]) ^ 1 for at in fold} == {int(training.ids[at]) for at in fold}
    settings = TuningSettings(budget=800, metric="accuracy", caution=0)
    searches = [search_without(fold, training, GRID, settings) for fold in ([], *training.folds)]
    nested = nested_scores(training, searches)
    assert nested.keys() == truth.keys()
    accuracy = np.mean([(score > 0.5) == truth[id] for id, score in nested.items()])
    assert accuracy < 0.63 < searches[0].found.history[-1][1]
