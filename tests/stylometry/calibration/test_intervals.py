from dataclasses import replace

import numpy as np
import pytest

from samehand.pipeline import verify_case
from samehand.stylometry.calibration.intervals import Setting, Spread, interval, spreads_of
from samehand.stylometry.calibration.shipped import shipped_calibrations
from samehand.stylometry.calibration.terms import Lengths
from samehand.stylometry.training.fitting import logistic

SETTING = Setting(1.0, (-2.0, 2.5), Lengths(300, 600, 2), 20)
USED = shipped_calibrations()[:1]


def test_independent_spreads_add_as_squares_and_stop_at_the_bound():
    spreads = {"one": Spread(0.3, 3), "other": Spread(0.4, 4)}
    assert interval(1, spreads, 3) == pytest.approx((1 - 1.96 * 0.5, 3))


@pytest.mark.parametrize("bounds", [SETTING.bounds, None])
def test_more_authors_never_widen_the_references_part_and_without_any_there_is_none(bounds):
    none, few, many = (
        spreads_of(SETTING._replace(bounds=bounds, hands=hands), USED) for hands in (0, 6, 40)
    )
    assert list(none) == ["passages", "calibration"]
    assert many["reference"].either_way <= few["reference"].either_way


def test_the_calibrations_part_is_what_refitting_it_on_other_cases_gives():
    random, same = np.random.default_rng(0), np.arange(200) < 100

    def ln_lrs(size):
        return random.normal(np.repeat([2, -2], size), 2)

    refitted = []
    for _ in range(200):
        table = np.column_stack([np.ones(200), ln_lrs(100)])
        offset, slope = logistic(table, same, np.ones(200), np.zeros(2), 1e-6 * np.eye(2))
        refitted.append(offset / np.log(10) + slope * SETTING.log10_lr)
    sides = np.quantile(ln_lrs(5000).reshape(2, -1) / np.log(10), np.linspace(0, 1, 101), axis=1)
    calibration = replace(USED[0], cases=200, same=sides[:, 0], different=sides[:, 1])
    found = spreads_of(SETTING, [calibration])["calibration"]
    assert found.up == pytest.approx(np.std(refitted), rel=0.2)


def test_a_ratio_has_an_interval_and_a_vote_has_none(writers):
    texts = writers.text(20), writers.text(21)
    for method in ("hand", "compression"):
        found = verify_case(*texts, overrides={"methods": [method]})
        assert found.log10_lr_low < found.log10_lr < found.log10_lr_high
    voted = verify_case(*texts, config="paper")
    assert (voted.log10_lr_low, voted.log10_lr_high, voted.uncertainty) == (None, None, {})
