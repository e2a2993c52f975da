import numpy as np
import pytest
from sklearn.metrics import pairwise_distances

from samehand.stylometry.methods.knn import DISTANCES


@pytest.mark.parametrize(
    ("name", "expected"),
    [
        ("manhattan", 0.25 + 0.25 + 0.5),
        ("euclidean", (1 / 16 + 1 / 16 + 1 / 4) ** (1 / 2)),
        ("minkowski", (1 / 64 + 1 / 64 + 1 / 8) ** (1 / 3)),
        ("cosine", 1 - 0.25 / (0.5 * 0.375) ** (1 / 2)),
        ("canberra", 1 / 3 + 1 / 3 + 1),
        ("minmax", 1 - 0.5 / 1.5),
    ],
)
def test_a_worked_distance(name, expected):
    vector, row = np.array([0.5, 0.5, 0, 0]), np.array([[0.25, 0.25, 0.5, 0]])
    assert DISTANCES[name](vector, row, 3) == pytest.approx([expected])


@pytest.mark.parametrize("name", sorted(DISTANCES.keys() - {"minmax"}))
def test_scikit_learn_agrees(name):
    rows = np.random.default_rng(0).poisson(1, (6, 30)) / 30
    expected = pairwise_distances(rows[:1], rows[1:], name, **{"p": 4} if "kow" in name else {})
    assert DISTANCES[name](rows[0], rows[1:], 4) == pytest.approx(expected[0])


@pytest.mark.parametrize("name", DISTANCES)
def test_only_equal_vectors_are_at_zero_even_if_empty(name):
    rows = np.array([[0.1, 0.2, 0.7], [0, 0, 0]])
    for own in (0, 1):
        found = DISTANCES[name](rows[own], rows, 3)
        assert found[own] == 0 and 0 < found[1 - own] < np.inf
