from itertools import pairwise

import numpy as np
import pytest

from samehand.stylometry.tasks.linking.decision import (
    Neighbourhood,
    PairOdds,
    ScoredPair,
    link_rows,
    log10_odds,
    paired_share,
    with_odds,
)
from samehand.stylometry.tasks.linking.shortlist import (
    COLUMNS,
    NEIGHBOURS,
    Neighbours,
    binary_codes,
    nearest,
)


def candidates(*odds):
    pairs = (ScoredPair(f"a{n}", f"b{n}", "en", 2, 2) for n in range(len(odds)))
    return [PairOdds(pair, each, pair[:2]) for pair, each in zip(pairs, odds, strict=True)]


def neighbours(account, close, searched=1000):
    """Some close accounts, and then strangers whose similarities fall away evenly."""
    others = [*close, *(f"s{n}" for n in range(NEIGHBOURS - len(close)))]
    similarities = [close.get(name, 150_000 - 1000 * n) for n, name in enumerate(others)]
    return Neighbours(account, others, similarities, searched)


def odds_beside(close, level=0):
    found = [neighbours(a, {b: 300_000, **close}) for a, b in ("ab", "ba")]
    evidence = dict.fromkeys(close, 3)
    ends = [Neighbourhood(x, {s: evidence.get(s, level) for s in x.impostors}) for x in found]
    return with_odds(ScoredPair("a", "b", "en", 2.5, 3), ends, 1000)


def test_a_ratio_counts_for_less_among_more_accounts_and_closer_neighbours():
    assert log10_odds(2, 3, 3, 10**6) < log10_odds(2, 3, 3, 100)
    assert odds_beside({}, level=2.5).log10_odds < 0 < odds_beside({}).log10_odds
    assert odds_beside({}, level=2.5).pair.warnings[0].startswith("many alike accounts")


def test_nine_accounts_of_one_writer_do_not_hide_each_other():
    assert odds_beside(dict.fromkeys("cdefghi", 290_000)) == odds_beside({})


def test_a_pair_must_stand_out_further_among_more_accounts():
    close = {"b": 300_000, "c": 180_000}
    sizes = [len(neighbours("a", close, searched).shortlist()) for searched in (45, 1000, 10**6)]
    assert sizes == [8, 2, 1]


def test_one_fair_pair_among_many_accounts_is_linked_only_where_pairs_are_common():
    for others, expected in (([], False), ([4] * 100, True)):
        found = candidates(1.5, *others)
        assert link_rows(found, paired_share(found, 1000), 0.1)[-1]["linked"] is expected


@pytest.mark.parametrize("rate", [0.01, 0.05, 0.1])
def test_the_expected_share_of_false_links_is_just_within_the_rate(rate):
    rows = link_rows(candidates(*np.linspace(-2, 3, 200)), 0.5, rate)
    count, false = sum(r["linked"] for r in rows), [1 - r["probability"] for r in rows]
    assert np.mean(false[:count]) <= rate < np.mean(false[: count + 1])


def search(vectors, count, edges):
    names, spans = [str(number) for number in range(len(vectors))], list(pairwise(edges))
    codes = [binary_codes(vectors[a:b]) for a, b in spans]
    blocks = [(names[a:b], vectors[a:b]) for a, b in spans]
    return list(nearest(names[:count], vectors[:count], codes, blocks))


def test_a_search_of_few_accounts_is_exact():
    vectors = np.random.default_rng(0).integers(-38, 39, (60, COLUMNS)).astype(np.int8)
    products = vectors.astype(int) @ vectors.T
    expected = (-products).argsort(kind="stable")[:, 1 : NEIGHBOURS + 1].astype(str).tolist()
    assert [each.others for each in search(vectors, 60, (0, 1, 4, 60))] == expected
    assert search(vectors[:1], 1, (0, 1)) == [Neighbours("0", [], [], 1)]


def test_a_search_of_many_finds_the_alike_whatever_the_blocks(monkeypatch):
    vectors = np.random.default_rng(0).integers(-38, 39, (2000, COLUMNS)).astype(np.int8)
    vectors[-50:, :400] = vectors[:50, :400]  # A cosine of about 0.2.
    whole = search(vectors, 50, (0, 2000))
    assert [each.others[0] for each in whole] == [str(n) for n in range(1950, 2000)]
    monkeypatch.setattr("samehand.stylometry.tasks.linking.shortlist._CODE_BATCH", 500)
    assert search(vectors, 50, (0, 300, 700, 1900, 2000)) == whole
