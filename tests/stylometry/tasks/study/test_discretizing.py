import numpy as np
import pytest

from samehand.stylometry.tasks.study.settings import Scheme
from samehand.stylometry.tasks.study.table import FeatureTable
from samehand.stylometry.tasks.study.trials import align_bins, discretize


def table(values, authors):
    names = np.array(list(authors))
    return FeatureTable(("f",), np.array(values, dtype=float)[:, None], names, names)


@pytest.mark.parametrize(
    ("mode", "training_bins", "test_bins"),
    [
        ("TLd", [0, 0, 1, 1], [1, 1, 1]),  # cut at 5
        ("Gd", [0, 0, 0, 0], [0, 1, 1]),  # cut at 10
        ("Id", [0, 0, 1, 1], [0, 0, 1]),  # cuts at 5 and at 14
    ],
)
def test_each_mode_takes_its_cuts_from_its_own_rows(mode, training_bins, test_bins):
    training, test = table([0, 4, 6, 10], "aabb"), table([8, 12, 20], "abb")
    coded = discretize(Scheme("equal_width", 2), mode, training, test)
    assert coded.training.ravel().tolist() == training_bins
    assert coded.test.ravel().tolist() == test_bins


@pytest.mark.parametrize(("mode", "reads"), [("TLd", False), ("Gd", True), ("Id", True)])
def test_only_glued_and_independent_mdl_depend_on_test_labels(mode, reads):
    training, values = table([*range(8), *range(40, 48)], "a" * 8 + "b" * 8), range(10, 34)
    first, second = (
        discretize(Scheme("kononenko"), mode, training, table(values, authors)).test.tolist()
        for authors in ("a" * 6 + "b" * 18, "a" * 18 + "b" * 6)
    )
    assert (first != second) is reads


@pytest.mark.parametrize(
    ("count", "training_count", "expected"),
    [(3, 3, [0, 1, 2]), (2, 3, [0, 2]), (4, 2, [0, 0, 1, 1]), (1, 3, [1]), (2, 1, [0, 0])],
)
def test_unequal_numbers_of_bins_are_matched_by_position(count, training_count, expected):
    assert align_bins(np.arange(count), count, training_count).tolist() == expected
