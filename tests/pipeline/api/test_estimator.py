import pickle

import numpy as np
import pandas as pd
import pytest
from sklearn.base import clone, is_classifier
from sklearn.exceptions import NotFittedError
from sklearn.model_selection import GridSearchCV, cross_val_score

from samehand.pipeline import Execution, InputError, Verifier, fit, verify_problems


@pytest.fixture(scope="module")
def data(labelled):
    return [row[1:3] for row in labelled[1]], [row[3] for row in labelled[1]]


@pytest.fixture(scope="module")
def unseen(writers):
    return [(writers.text(n, "k", 150), writers.text(n // 2 * 2, "q", 150)) for n in range(6)]


@pytest.mark.parametrize("with_texts", [False, True])
def test_it_learns_what_the_job_does(with_texts, data, unseen, labelled, writers, tmp_path):
    texts = [writers.text(writer, "other", 150) for writer in range(20, 45)] if with_texts else None
    training = fit(labelled[0], tmp_path, reference=texts, execution=Execution(1))
    fitted = pickle.loads(pickle.dumps(Verifier(reference=texts).fit(*data)))
    verdicts = verify_problems(unseen, model=tmp_path)
    assert fitted.verify(unseen) == verdicts
    assert fitted.estimate_["auc"] == training["estimate"]["auc"]
    assert fitted.predict_proba(unseen)[:, 1].tolist() == [each.score for each in verdicts]


def test_its_answers_agree_and_a_rejected_row_accuses_nobody(data, unseen):
    fitted = Verifier().fit(data[0], ["Y" if same else "N" for same in data[1]])
    rows = [*unseen, (unseen[0][0], "Too short.")]
    with pytest.warns(UserWarning, match="rejected"):
        labels, odds = fitted.predict(rows), fitted.decision_function(rows)
        chances = fitted.predict_proba(rows)
    assert set(labels) == {"N", "Y"}
    assert list(labels == "Y") == list(odds > 0) == list(chances.argmax(axis=1) == 1)
    assert (labels[-1], odds[-1], chances[-1].tolist()) == ("N", 0, [0.5, 0.5])


def test_it_works_with_scikit_learns_tools(data):
    rows, answers = data
    verifier = clone(Verifier(overrides=["seed=1"], language="en"))
    assert is_classifier(verifier) and verifier.get_params()["overrides"] == ["seed=1"]
    scores = cross_val_score(verifier, rows, answers, cv=2, scoring="roc_auc", error_score="raise")
    assert min(scores) > 0.8
    table = pd.DataFrame(rows, columns=["known", "questioned"])
    grid = {"undecided_below": [0.0, 50.0]}
    search = GridSearchCV(verifier, grid, cv=2, error_score="raise").fit(table, np.array(answers))
    assert search.best_params_ == {"undecided_below": 0.0}
    assert search.cv_results_["mean_test_score"][1] == 0.5


def test_misuse_is_told_the_mend(data):
    with pytest.raises(NotFittedError):
        Verifier().predict(data[0])
    with pytest.raises(InputError, match="one answer for each of the 48 rows"):
        Verifier().fit(data[0], [True])
    with pytest.raises(InputError, match="different and same; it has 'Same', 'other'"):
        Verifier().fit(data[0][:2], ["Same", "other"])
