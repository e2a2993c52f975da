import numpy as np
import pytest

from samehand.stylometry.tasks.study import trials
from samehand.stylometry.tasks.study.settings import CLASSIFIERS, StudySettings
from samehand.stylometry.tasks.study.trials import DiscretizedTable, train

SETTINGS = StudySettings()


@pytest.mark.parametrize("name", CLASSIFIERS)
def test_learns_numeric_features_and_converges(name, make_pair):
    group = make_pair(author_effect=6)
    model, converged = train(
        name, DiscretizedTable(group.training.values, group.training.authors, None), SETTINGS
    )
    assert converged
    assert model.score(group.test.values, group.test.authors) > 0.8


@pytest.mark.parametrize("name", CLASSIFIERS)
def test_bins_are_nominal_so_their_order_means_nothing(name):
    bins, authors = np.tile(np.arange(6), 5)[:, None], np.tile(list("ababab"), 5)
    model, _ = train(name, DiscretizedTable(bins, authors, (7,)), SETTINGS)
    assert model.predict(np.arange(7)[:, None])[:6].tolist() == list("ababab")


def test_a_table_with_no_cut_gets_the_commonest_author():
    model, _ = train(
        "rbf", DiscretizedTable(np.zeros((3, 2), int), np.array(list("abb")), (1, 1)), SETTINGS
    )
    assert model.predict(np.zeros((1, 2), int)).tolist() == ["b"]


def test_a_network_that_runs_out_of_steps_is_reported(make_pair, monkeypatch):
    monkeypatch.setattr(trials, "MAX_LBFGS_STEPS", 2)
    training = make_pair().training
    _, converged = train("mlp", DiscretizedTable(training.values, training.authors, None), SETTINGS)
    assert not converged
