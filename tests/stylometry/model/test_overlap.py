"""The sums over shared features, against the equations worked out on dense counts."""

import numpy as np
import pytest

from samehand.stylometry.model.background import view_edges
from samehand.stylometry.model.counts import TOKENS, encode
from samehand.stylometry.model.overlap import AllPairs, Pairs, WeightedCounts
from samehand.stylometry.model.views import HASH_BITS, VIEWS


def weight(features):
    return (1 + features % 7 / 3).astype(np.float32)


def weighted(counts):
    return WeightedCounts(counts, view_edges(counts.matrix), [weight(counts.matrix.indices)])


@pytest.mark.parametrize("pairs", [AllPairs(range(1, 3), 3), Pairs(np.r_[0, 2, 1], np.r_[1, 2, 0])])
def test_the_sums_are_those_of_the_equations(writers, pairs):
    counts = encode([writers.text(writer, words=20 + 4 * writer) for writer in range(3)])
    found = pairs.overlap(weighted(counts), weighted(counts))

    used = np.unique(counts.matrix.indices)
    dense, tokens = counts.matrix[:, used].toarray(), counts.tallies[:, TOKENS, None]
    a, b, n, m = dense[pairs.first], dense[pairs.second], tokens[pairs.first], tokens[pairs.second]
    z2 = (a * m - b * n) ** 2 / (np.maximum(a + b, 1) * n * m)
    in_view = np.eye(len(VIEWS))[used >> HASH_BITS]
    assert found.shared == pytest.approx((a * b > 0) @ in_view)
    for weighting, squares in enumerate([1, weight(used) ** 2]):
        expected = np.sqrt(a * b), a + b > 1, (a + b > 1) * z2 / (z2 + 1)
        for sums, terms in zip(found[1:], expected, strict=True):
            assert sums[..., weighting] == pytest.approx(terms * squares @ in_view, abs=1e-3)


def test_a_mark_that_both_sides_have_everywhere_hardly_lowers_the_dispersion(writers):
    def dispersion(texts):
        counts = weighted(encode(texts))
        found = Pairs(np.r_[0], np.r_[1]).overlap(counts, counts)
        return found.dispersion[..., 0].sum() / found.repeated[..., 0].sum()

    strangers = [writers.text(1), writers.text(2)]
    one_writer = dispersion([writers.text(1), writers.text(1, work=1)])
    damaged = dispersion([text.replace("e", "3") for text in strangers])
    assert abs(damaged - dispersion(strangers)) < (dispersion(strangers) - one_writer) / 4
