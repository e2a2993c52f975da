from collections import defaultdict
from dataclasses import replace

import pytest

from samehand.stylometry.tasks.study.results import describe_study
from samehand.stylometry.tasks.study.settings import StudySettings
from samehand.stylometry.tasks.study.trials import plan_trials, run_trials


def fit_all(groups, settings):
    shared = defaultdict(list)
    for group in groups:
        for scheme in settings.schemes():
            for trial in plan_trials(group, scheme, settings):
                shared[trial.fingerprint()].append(trial)
    return [fit for trials in shared.values() for fit in run_trials(trials, settings)]


def run(groups, **options):
    settings = StudySettings(**options)
    return describe_study(groups, fit_all(groups, settings), settings)


def test_cross_validation_flatters_where_only_the_works_differ(make_pair):
    group = make_pair(works=40, rows=4, author_effect=0, work_effect=5, features=10)
    summary = run([group], classifiers=("knn",), discretizers=("none",))["summary"]
    assert summary["cv_accuracy"] > 0.95
    assert summary["grouped_cv_accuracy"] < 0.7
    assert summary["gap"] == summary["cv_accuracy"] - summary["test_accuracy"]


def test_the_full_grid_has_61_rows_a_classifier_and_marks_those_that_read_labels(make_pair):
    study = run([make_pair()], classifiers=("c45",), folds=2)
    marked = {
        (r["discretizer"], r["test_mode"]) for r in study["results"] if r["reads_test_labels"]
    }
    assert len(study["results"]) == 61
    assert marked == {(d, m) for d in ("fayyad_irani", "kononenko") for m in ("Gd", "Id")}
    assert study["summary"]["rows"] == 57


def test_test_modes_share_folds_and_identical_tables_share_a_model(make_pair):
    # So far apart that both MDL rules make the same one cut, wherever they are fitted.
    study = run(
        [make_pair(author_effect=50)],
        classifiers=("c45",),
        discretizers=("fayyad_irani", "kononenko"),
    )
    # The two grouped folds each train on 12 rows an author, which code to one table.
    trials, tables = 2 * (10 + 2 + 3), 10 + 1 + 1
    assert study["models"] == {"fitted": tables, "reused": trials - tables, "not_converged": 0}


def test_discretizing_once_leaks_labels_into_the_folds(make_pair):
    noise = make_pair(rows=6, author_effect=0, features=300)
    grid = {"classifiers": ("naive_bayes",), "discretizers": ("kononenko",), "folds": 4}
    inside, once = (
        run([noise], **grid, test_modes=("TLd",), discretize_once=once)["summary"]["cv_accuracy"]
        for once in (False, True)
    )
    assert once > inside + 0.15


def test_groups_are_averaged_whatever_order_they_arrive_in(make_pair):
    groups = [make_pair(), make_pair(number=2, author_effect=0.3)]
    settings = StudySettings(classifiers=("knn",), discretizers=("none",))
    fits = fit_all(groups, settings)
    study = describe_study(groups, fits, settings)
    easy, hard = (group["results"][0]["test_accuracy"] for group in study["groups"])
    assert easy > hard
    assert study["results"][0]["test_accuracy"] == pytest.approx((easy + hard) / 2)
    assert describe_study(groups[::-1], fits[::-1], settings) == study


def test_one_model_that_did_not_converge_marks_its_row(make_pair):
    groups, settings = [make_pair()], StudySettings(classifiers=("knn",), discretizers=("none",))
    first, *rest = fit_all(groups, settings)
    study = describe_study(groups, [first._replace(converged=False), *rest], settings)
    assert study["results"][0]["converged"] is False
    assert study["warnings"] == ["1 of 13 models did not converge; their rows say so"]


def test_warns_of_test_rows_that_were_trained_on(make_pair):
    group = make_pair()
    study = run([replace(group, test=group.training)], classifiers=("knn",), discretizers=("none",))
    shared_works, repeated_rows = study["warnings"]
    assert "A/1, A/2, B/1, B/2 also in the training table" in shared_works
    assert "48 test rows repeat" in repeated_rows
