import numpy as np
import pytest

from samehand.stylometry.screening import fits
from samehand.stylometry.screening.expectation import against_expectation
from samehand.stylometry.screening.groups import closest_students, outside_hands
from samehand.stylometry.screening.section import MOST_STUDENTS, sections_of
from samehand.stylometry.screening.threshold import Pairs, threshold_for


def test_leaving_two_students_out_equals_a_regression_without_them():
    vectors = np.random.default_rng(0).normal(size=(12, 30)) / 30**0.5
    known = [np.array([5, 6]), np.array([7]), np.array([8, 9]), np.array([10, 11])]
    layout = fits.Layout(np.arange(5), np.array([0, 1, 1, 2, -1]), known)
    found = fits._net_cosines(vectors @ vectors.T, layout)

    means = [vectors[texts].mean(axis=0) for texts in known]
    own = {
        0: (vectors[0] - means[0]) / 1.5**0.5,
        1: (vectors[1:3].mean(axis=0) - means[1]) / 1.5**0.5,
        2: (vectors[3] - means[2]) / 1.5**0.5,
    }
    earlier = [(vectors[first] - vectors[first + 1]) / 2**0.5 for first in (5, 8, 10)]
    for row, column in np.ndindex(found.shape):
        kept = [own[each] for each in own if each not in (layout.owners[row], column)]
        contrasts = np.array(kept + earlier)
        inner = contrasts @ contrasts.T + fits._RIDGE * np.eye(len(contrasts))
        rest = np.eye(30) - contrasts.T @ np.linalg.solve(inner, contrasts)
        x, y = vectors[row], means[column]
        expected = x @ rest @ y / np.sqrt((x @ rest @ x) * (y @ rest @ y))
        assert found[row, column] == pytest.approx(expected)


@pytest.mark.parametrize("outsiders", [0, 0.1, 0.3])
def test_false_alarms_hold_whatever_the_share_of_outsiders_and_the_change_of_task(outsiders):
    random = np.random.default_rng(1)
    honest = random.normal(2, 1, 2000)
    own = np.append(honest, random.normal(size=round(2000 * outsiders / (1 - outsiders))))
    on_the_old_task = Pairs(random.normal(3, 1, 2000), random.normal(size=100_000))
    line = threshold_for(Pairs(own, random.normal(size=200_000)), on_the_old_task, 0.05)
    assert np.mean(honest < line.flag_below) == pytest.approx(0.05, abs=0.015)
    assert line.outsiders == pytest.approx(outsiders, abs=0.03)
    assert line.honest_flagged == pytest.approx(np.sum(honest < line.flag_below), abs=0.015 * 2000)
    assert line.log10_lr(2) == pytest.approx(2 / np.log(10), abs=0.15)


def test_a_text_that_favours_its_student_is_never_flagged():
    random = np.random.default_rng(2)
    own = random.normal(9, 1, 100)
    assert threshold_for(Pairs(own, random.normal(size=9900)), None, 0.2).flag_below < own.min()


def test_more_is_asked_of_a_consistent_student():
    consistency = np.repeat([0.0, 1.0], 100)
    plain, is_own = np.diag(2 + 4 * consistency), np.eye(200, dtype=bool)
    of_students = np.column_stack([consistency, np.full(200, np.nan)])
    found = against_expectation(plain, is_own, np.ones((200, 1)), of_students)
    assert (found[1, 0], found[1, 199]) == pytest.approx((1, -1), abs=0.15)


def test_only_a_classmate_beyond_chance_is_named():
    found = np.random.default_rng(3).normal(size=(60, 60)) + 4 * np.eye(60)
    found[[0, 1], [0, 1]], found[0, 7] = -1, 6
    closest = closest_students(found, np.eye(60, dtype=bool), np.arange(60) > 1)
    assert closest[:2].tolist() == [7, -1]


def test_a_group_is_found_where_there_is_one_and_not_otherwise():
    noise = np.random.default_rng(4).normal(size=(100, 100))
    among, suspects, others = (noise + noise.T) / 2**0.5, np.arange(20), np.arange(20, 100)
    assert outside_hands(among, suspects, others, 0) == []
    among[np.ix_([2, 5, 11], [2, 5, 11])] = 4
    assert [each.tolist() for each in outside_hands(among, suspects, others, 0)] == [[2, 5, 11]]


@pytest.mark.parametrize("students", [1, MOST_STUDENTS, MOST_STUDENTS + 1, 50_000])
def test_sections_are_even_and_bounded(students):
    sizes = np.bincount(list(sections_of({str(n): 1 for n in range(students)}).values()))
    assert len(sizes) == -(-students // MOST_STUDENTS)
    assert sizes.max() <= min(MOST_STUDENTS, sizes.min() + 1)
