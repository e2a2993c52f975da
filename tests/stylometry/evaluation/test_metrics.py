import math

import numpy as np
import pytest
from sklearn import metrics
from sklearn.isotonic import IsotonicRegression

from samehand.stylometry.evaluation.metrics import Answers, log10_odds


def test_a_worked_case():
    # Two right and one wrong "same", one right and one wrong "different", one undecided.
    answers = Answers([1, 1, 1, 1, 0, 0], [0.9, 0.8, 0.5, 0.2, 0.8, 0.1])
    auc, c_at_1 = (2 + 1.5 + 1 + 1) / 8, (3 + 1 * 3 / 6) / 6
    f1, f_05_u = 4 / (4 + 1 + 1), 2.5 / (2.5 + 0.25 * 2 + 1)
    brier = (0.01 + 0.04 + 0.25 + 0.64 + 0.64 + 0.01) / 6
    expected = {
        "accuracy": 0.5,
        "auc": auc,
        "c_at_1": c_at_1,
        "final": auc * c_at_1,
        "f1": f1,
        "f_05_u": f_05_u,
        "brier": brier,
        "pan_overall": (auc + c_at_1 + f1 + f_05_u + 1 - brier) / 5,
        "eer": 0.5,
    }
    assert {key: answers.report()[key] for key in expected} == pytest.approx(expected, abs=1e-6)
    assert answers.confusion() == {
        "same": {"same": 2, "different": 1, "undecided": 1},
        "different": {"same": 1, "different": 1, "undecided": 0},
    }


@pytest.mark.parametrize("seed", range(4))
def test_scikit_learn_agrees(seed):
    rng = np.random.default_rng(seed)
    truth = rng.permutation(80) < 40
    scores = (rng.random(80) * 0.7 + 0.3 * truth).round(1)
    decided = scores != 0.5
    best = IsotonicRegression().fit_transform(scores, truth)
    expected = {
        "auc": metrics.roc_auc_score(truth, scores),
        "brier": metrics.brier_score_loss(truth, scores),
        "f1": metrics.f1_score(truth[decided], scores[decided] > 0.5),
        "min_cllr": metrics.log_loss(truth, best) / math.log(2),
    }
    found = Answers(truth, scores).report()
    assert {key: found[key] for key in expected} == pytest.approx(expected, abs=1e-6)
    found = Answers(truth[decided], scores[decided]).report()
    f_05 = metrics.fbeta_score(truth[decided], scores[decided] > 0.5, beta=0.5)
    assert found["f_05_u"] == pytest.approx(f_05, abs=1e-6)


def test_cllr_weighs_the_classes_alike():
    found = Answers([1, 1, 0], [0.9, 0.5, 0.9], [1, 0, 1]).report()["cllr"]
    assert found == pytest.approx(((math.log2(1.1) + 1) / 2 + math.log2(11)) / 2, abs=1e-6)


def test_undecided_answers_keep_their_ratios_in_both_cllrs():
    found = Answers([1, 0], [0.5, 0.5], [0.2, -0.2]).report()
    assert 0 == found["min_cllr"] < found["cllr"] < 1


def test_saying_nothing_earns_nothing():
    found = Answers([1, 0], [0.5, 0.5], [0, 0]).report()
    assert [found[key] for key in ("c_at_1", "f1", "f_05_u", "auc", "cllr")] == [0, 0, 0, 0.5, 1]


def test_what_one_class_leaves_undefined_is_none():
    answers = Answers([1, 1], [0.9, 0.2], [1, -1])
    undefined = {name for name, value in answers.report().items() if value is None}
    assert undefined == {"auc", "final", "pan_overall", "cllr", "min_cllr", "eer"}
    assert not undefined & answers.intervals(0).keys()


def test_the_bootstrap_is_seeded_and_near_the_binomial_interval():
    truth = np.arange(400) % 2 == 0
    scores = np.where(np.arange(400) < 300, truth, ~truth).astype(float)
    found = Answers(truth, scores).intervals(0)
    reach = 1.96 * math.sqrt(0.75 * 0.25 / 400)
    assert found["accuracy"] == pytest.approx([0.75 - reach, 0.75 + reach], abs=0.008)
    assert found == Answers(truth[::-1], scores[::-1]).intervals(0)
    assert found != Answers(truth, scores).intervals(1)


def test_certain_scores_have_finite_odds():
    assert log10_odds([0, 0.5, 10 / 11, 1]) == pytest.approx([-6, 0, 1, 6], abs=1e-5)
