import numpy as np
import pytest

from samehand.stylometry.tasks.screening.decision import (
    Ratios,
    class_threshold,
    closest_classmates,
    ghostwriter_groups,
    small_class_threshold,
)
from samehand.stylometry.tasks.screening.section import MAX_STUDENTS, sections_of

# Normal log10 ratios with these means and this spread are calibrated.
MEAN = 1.0
SPREAD = (2 * MEAN / np.log(10)) ** 0.5


def ratios(own, rivals=None, among=None):
    nothing, others = np.full((len(own), len(own)), np.nan), ~np.eye(len(own), dtype=bool)
    square = (nothing if x is None else np.where(others, x, np.nan) for x in (rivals, among))
    swapped = np.full(10, -MEAN)
    return Ratios(own, own, np.ones(len(own), bool), swapped, swapped, *square, len(own))


@pytest.mark.parametrize("shift", [0, -1])
@pytest.mark.parametrize("outsiders", [0, 10, 40])
def test_false_alarms_hold_whatever_the_outsiders_and_a_change_of_task(outsiders, shift):
    random, alarms, caught = np.random.default_rng(1), [], []
    for _ in range(40):
        honest = random.normal(MEAN + shift, SPREAD, 100)
        swapped = random.normal(shift - MEAN, SPREAD, 500)
        own = np.append(honest, random.normal(shift - MEAN, SPREAD, outsiders))
        line = class_threshold(own, swapped, 0.05).flag_below
        alarms.append(np.mean(honest < line))
        caught.append(np.mean(swapped < line))
    assert np.mean(alarms) <= 0.05
    assert np.mean(caught) > 0.4


@pytest.mark.parametrize("swaps", [0, 2, 42])
def test_a_small_class_holds_the_rate_and_its_swaps_raise_the_line(swaps):
    random = np.random.default_rng(5)
    found = [small_class_threshold(random.normal(-MEAN, SPREAD, swaps), 0.05) for _ in range(100)]
    lines = np.array([each.flag_below for each in found])
    assert np.mean(random.normal(MEAN, SPREAD, (200, 1)) < lines) <= 0.05
    assert (lines.mean() > np.log10(0.05) + 0.01) == (swaps > 0)


def test_a_class_that_shows_no_hand_gets_no_more_flags_than_the_rate():
    own, swapped = np.split(np.random.default_rng(2).normal(-1, 1, 2100), [100])
    assert np.sum(own < class_threshold(own, swapped, 0.05).flag_below) <= 5


def test_outsiders_across_a_clear_gap_are_flagged_though_their_ratios_are_mild():
    own = np.append(np.linspace(-1, -0.6, 5), np.linspace(1.8, 2.2, 45))
    line = class_threshold(own, np.linspace(-1.1, -0.4, 500), 0.05).flag_below
    assert np.sum(own < line) == 5


def test_a_text_that_favours_its_student_is_never_flagged():
    own, swapped = np.linspace(0.1, 2, 100), np.linspace(-2, 1, 1000)
    assert class_threshold(own, swapped, 0.5).flag_below <= 0


def test_only_a_classmate_beyond_chance_is_named():
    rivals = np.random.default_rng(3).normal(-MEAN, SPREAD, (400, 400))
    rivals[0, 7] = rivals[399, 7] = 4
    closest = closest_classmates(ratios(np.repeat([-1.0, 1.0], 200), rivals))
    assert (closest[0], closest[399]) == (7, -1)
    assert np.mean(closest[1:200] >= 0) <= 0.05


def test_a_group_is_found_where_there_is_one_and_not_otherwise():
    noise = np.random.default_rng(4).normal(size=(100, 100))
    among, own, anyone = (noise + noise.T) / 2**0.5, np.repeat([-1.0, 1], [20, 80]), [True] * 100
    assert ghostwriter_groups(ratios(own, among=among), np.array(anyone)) == []
    among[np.ix_([2, 5, 11, 14], [2, 5, 11, 14])] = 4
    groups = ghostwriter_groups(ratios(own, among=among), np.array(anyone))
    assert [each.tolist() for each in groups] == [[2, 5, 11, 14]]


def test_a_task_that_makes_all_hand_ins_alike_makes_no_group():
    noise = np.random.default_rng(6).normal(0, SPREAD, size=(40, 40))
    among, own = (noise + noise.T) / 2**0.5 + 2, np.repeat([-0.5, 1], [6, 34])
    assert ghostwriter_groups(ratios(own, among=among), np.ones(40, bool)) == []


@pytest.mark.parametrize("students", [1, MAX_STUDENTS, MAX_STUDENTS + 1, 50_000])
def test_sections_are_even_and_bounded(students):
    sizes = np.bincount(list(sections_of({str(n): 1 for n in range(students)}).values()))
    assert len(sizes) == -(-students // MAX_STUDENTS)
    assert sizes.max() <= min(MAX_STUDENTS, sizes.min() + 1)
