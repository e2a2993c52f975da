import numpy as np
import pytest

from samehand.stylometry.linking.decision import (
    Neighbours,
    WeighedPair,
    log10_odds,
    paired_share,
    ranked,
)
from samehand.stylometry.linking.pairs import ScoredPair
from samehand.stylometry.linking.shortlist import COLUMNS, NEIGHBOURS, nearest


def candidates(*odds):
    return [
        WeighedPair(ScoredPair(f"a{n}", f"b{n}", "en", 2, 2), each) for n, each in enumerate(odds)
    ]


def test_a_ratio_counts_for_less_among_more_accounts_and_closer_neighbours():
    assert log10_odds(2, [-1, -1], 10**6) < log10_odds(2, [-1, -1], 100)
    assert log10_odds(2, [1.8, 0], 100) < log10_odds(2, [0, 0], 100)


def test_an_account_s_own_others_do_not_hide_each_other():
    own = Neighbours("a", [], []).including(dict(zip("bcdefg", [4, 4, 4, 1, 0, 0], strict=True)))
    assert own.level_beside("b") == 1


def test_one_fair_pair_among_many_accounts_is_linked_only_where_pairs_are_common():
    accounts = {f"{side}{n}" for side in "ab" for n in range(500)}
    for others, expected in (([], False), ([4] * 100, True)):
        found = candidates(1.5, *others)
        assert ranked(found, paired_share(found, accounts), 0.1)[-1]["linked"] is expected


@pytest.mark.parametrize("rate", [0.01, 0.05, 0.1])
def test_the_expected_share_of_false_links_is_just_within_the_rate(rate):
    rows = ranked(candidates(*np.linspace(-2, 3, 200)), 0.5, rate)
    count, false = sum(r["linked"] for r in rows), [1 - r["probability"] for r in rows]
    assert np.mean(false[:count]) <= rate < np.mean(false[: count + 1])


def test_a_search_in_blocks_is_exact():
    vectors = np.random.default_rng(0).integers(-99, 99, (30, COLUMNS)).astype(np.int8)
    names = [str(number) for number in range(30)]
    blocks = [(names[a:b], vectors[a:b]) for a, b in ((0, 1), (1, 4), (4, 30))]
    distances = ((vectors[:, None].astype(int) - vectors) ** 2).sum(axis=2)
    expected = distances.argsort()[:, 1 : NEIGHBOURS + 1].astype(str).tolist()
    assert nearest(names, vectors, blocks) == expected
    assert nearest(names[:1], vectors[:1], blocks) == expected[:1]
