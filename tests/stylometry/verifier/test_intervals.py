import random
from dataclasses import replace

import numpy as np
import pytest

from samehand.pipeline import verify_case
from samehand.stylometry.tasks.fitting import logistic
from samehand.stylometry.training.assessment import repeated_cases
from samehand.stylometry.training.corpus import Text
from samehand.stylometry.verifier import intervals
from samehand.stylometry.verifier.calibration import Lengths, shipped_calibrations
from samehand.stylometry.verifier.intervals import (
    CaseFeatures,
    RepeatShift,
    Spread,
    interval,
    spreads_by_source,
)

SETTING = CaseFeatures(1.0, (-2.0, 2.5), Lengths(300, 600, 2), 20)
USED = shipped_calibrations()[:1]


def test_independent_spreads_add_as_squares_and_stop_at_the_bound():
    spreads = {"one": Spread(0.3, 3), "other": Spread(0.4, 4)}
    assert interval(1, spreads, 3) == interval(1, {"both": Spread(0.5, 5)}, 3)
    assert interval(1, spreads, 3)[1] == 3


def test_a_fitted_interval_holds_95_in_100_new_repeats_whatever_their_tails(monkeypatch):
    random = np.random.default_rng(0)

    def moves(count, size):
        settings = [SETTING._replace(log10_lr=each) for each in random.uniform(-1, 1, count)]
        return [
            RepeatShift(each, size * (2 + each.log10_lr) * random.laplace()) for each in settings
        ]

    fitted = intervals.fit(
        {"reference": moves(500, 0.02), "passages": moves(500, 0.1)}, moves(2000, 0.1)
    )
    monkeypatch.setattr(intervals, "_regressions", lambda _: fitted)
    held = []
    for setting, step in moves(2000, 0.1):
        low, high = interval(setting.log10_lr, spreads_by_source(setting, USED), 9)
        held.append(low <= setting.log10_lr + step <= high)
    assert np.mean(held) == pytest.approx(0.95, abs=0.02)


def test_a_case_and_its_repeat_have_the_same_writers_and_lengths_and_no_word_in_common():
    def texts(author, count):
        words = (
            " ".join(
                f"{author}{'xyzwvu'[n]}{'a' * (k % 9 + 1)}{'b' * (k // 9)}"
                for k in range(120 + 9 * n)
            )
            for n in range(count)
        )
        return [Text("", author, "en", "", None, "own", each) for each in words]

    pairs = repeated_cases([texts("p", 6), texts("q", 3), texts("r", 2)], 2, random.Random(0))
    assert [(one.known[0][0], one.questioned[0]) for one, _ in pairs] == list(
        zip("ppqq", "pqqp", strict=True)
    )
    for one, other in pairs:
        first, second = ([*case.known, case.questioned] for case in (one, other))
        assert [text[0] for text in first] == [text[0] for text in second]
        assert list(map(len, first)) == pytest.approx(list(map(len, second)), abs=25)
        assert set(" ".join(first).split()).isdisjoint(" ".join(second).split())


@pytest.mark.parametrize("bounds", [SETTING.bounds, None])
def test_more_authors_never_widen_the_references_part_and_without_any_there_is_none(bounds):
    none, few, many = (
        spreads_by_source(SETTING._replace(bounds=bounds, other_authors=hands), USED)
        for hands in (0, 6, 40)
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
    found = spreads_by_source(SETTING, [calibration])["calibration"]
    assert found.up == pytest.approx(np.std(refitted), rel=0.2)


def test_a_ratio_has_an_interval_and_a_vote_has_none(writers):
    texts = writers.text(20), writers.text(21)
    for method in ("hand", "compression"):
        found = verify_case(*texts, overrides={"methods": [method]})
        assert found.log10_lr_low < found.log10_lr < found.log10_lr_high
    voted = verify_case(*texts, config="paper")
    assert (voted.log10_lr_low, voted.log10_lr_high, voted.uncertainty) == (None, None, {})
