import numpy as np
import pytest
from scipy.spatial.distance import squareform
from sklearn.decomposition import PCA
from sklearn.preprocessing import scale

from samehand.stylometry.core.errors import InputError
from samehand.stylometry.core.records import CorpusText, Document
from samehand.stylometry.tasks.dendrogram import Dendrogram
from samehand.stylometry.tasks.tables import counting
from samehand.stylometry.tasks.tables.analyses import consensus, principal_components, ward_tree
from samehand.stylometry.tasks.tables.counting import TableOptions


def branches(tree):
    found = map(tuple, map(sorted, tree.texts_under[tree.texts :]))
    return dict(zip(found, tree.support, strict=True))


def test_wards_heights_follow_the_distances_and_not_their_squares():
    # Lance and Williams: the third text is at (2 * 4 + 2 * 7 - 1) / 3 from the first two.
    tree = ward_tree(squareform([1.0, 4, 7]))
    assert (tree.merges, tree.heights) == ([[0, 1], [2, 3]], pytest.approx([1, 7]))


def test_a_consensus_keeps_the_branches_that_enough_trees_have():
    pairs = Dendrogram([(0, 1), (2, 3), (4, 5)], [1, 1, 2])
    ladder = Dendrogram([(0, 1), (4, 2), (5, 3)], [1, 2, 3])
    trees = [pairs, pairs, pairs, ladder]
    assert branches(consensus(trees, 0.5)) == {(0, 1): 1, (2, 3): 0.75, (0, 1, 2, 3): 1}
    assert branches(consensus(trees, 0.8)) == {(0, 1): 1, (0, 1, 2, 3): 1}
    assert branches(consensus([pairs, ladder], 0.5)) == {(0, 1): 1, (0, 1, 2, 3): 1}


def test_components_are_scikit_learns_and_loadings_are_correlations():
    table = np.random.default_rng(0).random((9, 6))
    found, theirs = principal_components(table), PCA(5).fit(scale(table))
    assert found.shares == pytest.approx(theirs.explained_variance_ratio_)
    assert abs(np.corrcoef(found.scores[:, 1], theirs.transform(scale(table))[:, 1])[0, 1]) > 0.999
    assert found.loadings[3, 1] == pytest.approx(np.corrcoef(table[:, 3], found.scores[:, 1])[0, 1])
    assert principal_components(np.ones((4, 3))) is None


def test_a_chinese_sample_has_as_many_words_as_every_command_counts():
    text = CorpusText(None, "id", Document("id", "今天天气很好。" * 50))
    assert counting.samples_of(text, TableOptions(), 0)[0].words == 200
    samples = counting.samples_of(text, TableOptions(sample=100), 0)
    assert [(each.words, each.counts.total()) for each in samples] == [(100, 150)] * 2


@pytest.mark.parametrize(
    "options",
    [
        {"distance": "euclid"},
        {"consensus": (100, 50, 10)},
        {"consensus": (1, 1000, 1)},
        {"consensus": (100, 200)},
        {"consensus": (100, 200, 0)},
        {"consensus_strength": 0.3},
    ],
)
def test_a_senseless_option_is_named(options):
    with pytest.raises(InputError, match=next(iter(options)).replace("_", "-")):
        TableOptions(**options)
