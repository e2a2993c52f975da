import re

import numpy as np
import pytest

from samehand.formats.outputs.study import study_report
from samehand.stylometry.tasks.study.groups import Group
from samehand.stylometry.tasks.study.results import describe_study
from samehand.stylometry.tasks.study.settings import StudySettings
from samehand.stylometry.tasks.study.table import FeatureTable
from samehand.stylometry.tasks.study.trials import AccuracyKey, Fit, Tally


@pytest.fixture(scope="module")
def page():
    """Cross-validation scores 90%, grouped folds 75%, and the test 80%, or 70% + 2 a bin."""
    authors = np.repeat(["<b>Ash", "Elm"], 10)
    table = FeatureTable(("the",), np.arange(20.0)[:, None], authors, np.arange(20).astype(str))
    settings = StudySettings(classifiers=("c45",))
    tallies = []
    for scheme in settings.schemes():
        test = 70 + 2 * scheme.bins if scheme.bins else 80
        tallies += [Tally(AccuracyKey(1, scheme, "cv"), 90, 100)]
        tallies += [Tally(AccuracyKey(1, scheme, "grouped_cv"), 75, 100)]
        tallies += [
            Tally(AccuracyKey(1, scheme, "test", m), test, 100) for m in settings.modes_of(scheme)
        ]
    study = describe_study([Group(1, table, table)], [Fit("c45", True, tuple(tallies))], settings)
    return study_report(study).decode()


def test_states_the_gap(page):
    assert "cross-validation is 8.1 points too high" in page
    assert "75.0%, which is 6.9 points too low" in page


def test_draws_the_papers_three_figures(page):
    figures = re.split("<h2>", page)[1:4]
    assert [figure.count("<svg") for figure in figures] == [1, 6, 6]
    assert "C4.5, held-out works: 80.0%" in figures[0]
    assert figures[1].count("Reads test labels") == 4
    assert figures[2].count("held-out works: median 82.0%, from 74.0% to 90.0%") == 6


def test_an_authors_name_is_not_markup(page):
    assert "&lt;b&gt;Ash" in page
    assert "<b>Ash" not in page
