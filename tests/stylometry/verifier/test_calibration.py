import json
import math
from dataclasses import asdict

import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st

from samehand.stylometry.tasks.fitting import fit_calibration
from samehand.stylometry.verifier.calibration import (
    Calibration,
    Lengths,
    bounded,
    probability,
    strength,
    terms_of,
)
from samehand.stylometry.verifier.measuring import Measurement
from samehand.stylometry.verifier.settings import VerifierSettings

SETTINGS = VerifierSettings(methods=("delta",))


def fitted(same, different, *, words=700, gap=1.0, prior=None):
    """On normal figures a `gap` to either side of zero, whose true log LR is 2 x gap x figure."""
    random = np.random.default_rng(0)
    truth = np.repeat([True, False], [same, different])
    sizes = random.choice(np.atleast_1d(words), len(truth))
    gaps = np.where(sizes > 700, 2 * gap, gap)
    figures = random.normal(np.where(truth, gaps, -gaps))
    cases = [
        Measurement("", "en", "batch", {"delta": {"x": x}}, Lengths(n, n, 1), (), [], [])
        for x, n in zip(figures, sizes, strict=True)
    ]
    return fit_calibration(cases, truth, SETTINGS, "batch", prior=prior)


def log10_lr(calibration, figure, words=700):
    return calibration.log10_lr(terms_of({"delta": {"x": figure}}, Lengths(words, words, 1)))


@pytest.mark.parametrize("counts", [(1500, 1500), (600, 2400)])
def test_the_true_ratio_is_found_whatever_the_share_of_each_answer(counts):
    calibration = fitted(*counts)
    for figure in (-1, 0, 1):
        assert log10_lr(calibration, figure) == pytest.approx(2 * figure / math.log(10), abs=0.1)


def test_one_figure_counts_for_more_in_longer_texts_if_the_cases_show_it():
    calibration = fitted(1500, 1500, words=[200, 3000], gap=0.5)
    assert log10_lr(calibration, 1, 3000) > 1.7 * log10_lr(calibration, 1, 200) > 0


def test_few_cases_support_no_great_ratio():
    assert 0.8 < log10_lr(fitted(9, 500, gap=5), 100) < 1
    assert -3 < log10_lr(fitted(3000, 3000, gap=3), -100) < -2.8


def test_a_few_contrary_cases_move_a_prior_less_than_many():
    prior = fitted(1000, 1000)
    few, many = (log10_lr(fitted(n, n, gap=-1, prior=prior), 0.5) for n in (5, 1000))
    assert many < -0.3 < 0 < few < log10_lr(prior, 0.5)


def test_a_calibration_survives_json():
    calibration = fitted(20, 20)
    assert Calibration.from_json(json.loads(json.dumps(asdict(calibration)))) == calibration


@given(st.floats(-50, 50), st.floats(0.001, 5), st.floats(0.5, 3))
def test_bounding_keeps_the_order_and_the_sign(value, step, bound):
    assert -bound < bounded(value, bound) < bounded(value + step, bound) < bound
    assert bounded(-value, bound) == -bounded(value, bound)


def test_probabilities_and_labels():
    assert [probability(x) for x in (-1, 0, 2)] == pytest.approx([1 / 11, 0.5, 100 / 101])
    labels = [strength(x) for x in (0.99, -1, 2.5, -3.2, 7)]
    assert labels == ["weak", "moderate", "strong", "strong", "strong"]
