import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st

from samehand.stylometry.core.figures import by_name
from samehand.stylometry.methods import knn
from samehand.stylometry.methods.knn import KnnSettings
from samehand.stylometry.text.hashing import count


def counts(*times):
    """A text in which feature i occurs ``times[i]`` times."""
    return count(np.repeat(np.arange(len(times), dtype=np.uint64), times))


def deviation(chunks, questioned, top=None, **settings):
    return knn.deviation(
        [counts(*chunk) for chunk in chunks], counts(*questioned), top, KnnSettings(**settings)
    )


# The first feature's shares are 0.5, 0.6 and 0.9. Manhattan distance is twice their difference.
CHUNKS = [(5, 5), (12, 8), (9, 1)]


@pytest.mark.parametrize(
    ("questioned", "k", "outer", "inner"),
    [
        ((4, 6), None, 0.2, (0.2 + 0.8) / 2),
        ((4, 6), 1, 0.2, 0.2),
        ((4, 6), 99, 0.2, 0.5),
        ((1, 9), None, 0.8, 0.5),
        ((10, 0), None, 0.2, (0.6 + 0.8) / 2),
    ],
)
def test_worked_distances(questioned, k, outer, inner):
    assert deviation(CHUNKS, questioned, k=k) == pytest.approx((outer / inner, outer, inner), 1e-5)


@pytest.mark.parametrize(
    ("top_from", "relative_to", "outer", "inner"),
    [
        ("known", "top", 0.2, 0.5),  # Features 0 and 1: (.4, .6) to (.5, .5), then to (.75, .25).
        ("known", "all", 0.55, 0.4),  # (.1, .15) to (.4, .4), then to (.6, .2).
        ("both", "all", 0.85, 0.2),  # Features 0 and 2: (.1, .75) to (.4, .2), then to (.6, .2).
        ("questioned", "all", 0.6, 0.2),  # 1 and 2: (.15, .75) to (.2, .2), then to (.4, .2).
    ],
)
def test_the_top_features(top_from, relative_to, outer, inner):
    found = deviation(
        [(4, 4, 2), (6, 2, 2)], (2, 3, 15), 2, top_from=top_from, relative_to=relative_to
    )
    assert (found.outer, found.inner) == pytest.approx((outer, inner))


def test_identical_chunks_accept_only_their_like():
    assert deviation([(1, 3), (2, 6)], (3, 9)).ratio == 0
    assert deviation([(1, 3), (2, 6)], (3, 8)).ratio == knn.FAR


@pytest.mark.parametrize(
    ("chunks", "questioned", "top"),
    [
        (CHUNKS, (0, 0), None),
        ([(0, 0), (0, 0)], (1, 1), None),
        ([(1, 1)], (1, 1), None),
        ([(1, 1, 0), (0, 0, 0)], (0, 0, 5), None),
        ([(3, 0, 0), (0, 3, 0)], (0, 0, 5), 2),
    ],
    ids=["empty questioned", "empty chunks", "one chunk", "one filled chunk", "none of the top"],
)
def test_a_category_with_nothing_to_compare_abstains(chunks, questioned, top):
    assert deviation(chunks, questioned, top) is None


def test_an_empty_chunk_is_no_neighbour():
    found = deviation([*CHUNKS, (0, 0)], (0, 0, 7))
    assert found == deviation(CHUNKS, (0, 0, 7))
    assert found.ratio > 1


def test_several_distances_side_with_their_majority():
    names, rng, split = ("euclidean", "canberra", "cosine"), np.random.default_rng(0), 0
    for questioned, *chunks in rng.integers(1, 9, (40, 4, 5)):
        votes = [deviation(chunks, questioned, distances=[name]).ratio <= 1 for name in names]
        assert (deviation(chunks, questioned, distances=names).ratio <= 1) == (sum(votes) >= 2)
        split += len(set(votes)) > 1
    assert split


def test_a_category_that_abstains_has_no_figures():
    known = [{"F1": counts(*c), "F3": counts(), "F9": counts(*c)} for c in CHUNKS]
    questioned = {"F1": counts(4, 6), "F3": counts(1), "F9": counts(1, 9)}
    figures = by_name(knn.measure(known, [questioned], KnnSettings()))
    assert knn.ratios_in(figures) == {"F1": 0.4, "F9": 1.6}


@pytest.mark.parametrize(
    ("ratios", "score"),
    [
        ([0.1, 0.25, 9], 0.8),
        ([0.1, 3, 9], 0.25),
        ([1, 1, 1], 0.500001),
        ([0.1, 2], 0.5),
        ([], 0.5),
    ],
)
def test_worked_scores(ratios, score):
    assert knn.vote(ratios, 1) == pytest.approx(score, abs=1e-9)


@given(st.data(), st.sampled_from([0.5, 1, 1.3]))
def test_the_score_always_agrees_with_the_vote(data, threshold):
    near = st.sampled_from([0, threshold - 1e-9, threshold, threshold + 1e-9, knn.FAR])
    ratios = data.draw(st.lists(near | st.floats(0, 5), max_size=7))
    accepting = sum(ratio <= threshold for ratio in ratios)
    written = float(f"{knn.vote(ratios, threshold):.6f}")
    assert 0 <= written <= 1
    assert np.sign(written - 0.5) == np.sign(2 * accepting - len(ratios))


@pytest.mark.parametrize(
    ("documents", "settings", "chunks"),
    [(1, {}, 2), (3, {}, 4), (1, {"min_chunks": 3}, 3), (3, {"chunks": 2}, 2)],
)
def test_there_is_one_more_chunk_than_documents(documents, settings, chunks):
    known, questioned = knn.paper_chunks(["ab " * 50] * documents, "q", KnnSettings(**settings))
    assert (len(known), questioned) == (chunks, ["q"])


@pytest.mark.parametrize("words", [40, 1000])
def test_matched_chunks_have_one_length(words):
    known, questioned = knn.matched_chunks(["ab " * 300], "cd " * words, KnnSettings())
    lengths = [len(chunk) for chunk in known + questioned]
    assert len(known) >= 3 and questioned
    assert max(lengths) < 1.1 * min(lengths)
