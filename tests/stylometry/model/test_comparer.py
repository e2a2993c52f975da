"""The core's promises: counts add, and a pair has one ratio however it is asked for."""

import pickle

import numpy as np
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from samehand.formats.inputs.objects import as_corpus
from samehand.stylometry.model.background import expected_roots, view_edges
from samehand.stylometry.model.comparer import Comparer, shipped_model
from samehand.stylometry.model.counts import TOKENS, encode
from samehand.stylometry.model.views import HASH_BITS, VIEWS
from samehand.stylometry.training.corpus import preprocess
from samehand.stylometry.verifier.in_process import references_from
from samehand.stylometry.verifier.settings import VerifierSettings


@pytest.fixture(scope="module")
def authors(demo):
    return [[preprocess(text, "en") for text in texts] for texts in demo.values()]


@pytest.fixture(scope="module")
def reference(demo):
    return references_from(as_corpus(demo, None), VerifierSettings())["en"]


def equal(one, other):
    return (one.matrix != other.matrix).nnz == 0 and np.array_equal(one.tallies, other.tallies)


@settings(derandomize=True, max_examples=60, deadline=None)
@given(
    st.lists(
        st.text("aAb c.,'\n1好のก!", max_size=40) | st.text(max_size=20), min_size=1, max_size=4
    )
)
def test_a_texts_counts_do_not_depend_on_its_batch(texts):
    together = encode(texts)
    for row, text in enumerate(texts):
        assert equal(together[row], encode([text]))


def test_pooling_adds_and_survives_a_pickle(authors):
    counts = encode(authors[0])
    pooled = pickle.loads(pickle.dumps(counts.pool([[0, 1, 2]])))
    assert (pooled.matrix != counts[0].matrix + counts[1].matrix + counts[2].matrix).nnz == 0
    assert pooled.words[0] == counts.words.sum()


def test_the_sparse_algebra_gives_the_cosines_of_the_dense_equations(authors):
    background, counts = shipped_model().background("en"), encode([authors[0][0], authors[1][0]])
    used = np.union1d(background.features, counts.matrix.indices)
    listed, views = used.searchsorted(background.features), used >> HASH_BITS
    rows = np.sqrt(counts.matrix[:, used].toarray())
    tokens = counts.tallies[:, TOKENS, None]
    rows[:, listed] -= background.means * expected_roots(tokens * background.rates)
    rows *= background.weights_of(used)
    for view in range(len(VIEWS)):
        rows[:, views == view] /= np.sqrt((rows[:, views == view] ** 2).sum(1, keepdims=True) + 1)
    directions = background.directions
    gram = directions @ directions.T + 0.02 * np.eye(len(directions))
    rows[:, listed] -= np.linalg.solve(gram, directions @ rows[:, listed].T).T @ directions
    parts = [rows[:, views == view] for view in range(len(VIEWS))]
    dense = np.mean(
        [one @ other / np.linalg.norm(one) / np.linalg.norm(other) for one, other in parts]
    )

    profiles = Comparer("en").profiles(counts)
    assert Comparer("en").mean_cosines(profiles, profiles)[0, 1] == pytest.approx(dense, abs=0.003)
    assert view_edges(counts.matrix)[-1] == counts.matrix.nnz


@pytest.mark.parametrize("with_reference", [False, True])
@pytest.mark.parametrize("language", ["en", "fi"])
def test_a_pair_has_one_ratio_in_a_matrix_alone_and_either_way(
    authors, reference, language, with_reference
):
    comparer = Comparer(language, reference if with_reference else None)
    asked = comparer.of_texts([texts[:1] for texts in authors])
    known = comparer.of_texts([texts[1:] for texts in authors])
    matrix = comparer.compare(asked, known)
    assert matrix.has_reference.all() == with_reference

    first, second = np.divmod(np.arange(len(authors) ** 2), len(authors))
    listed = comparer.compare(known, asked, (second, first))
    assert listed.log10_lr == pytest.approx(matrix.log10_lr.ravel(), abs=4e-6)
    alone = comparer.compare(
        comparer.of_texts([authors[2][:1]]), comparer.of_texts([authors[5][1:]])
    )
    assert alone.log10_lr[0, 0] == pytest.approx(matrix.log10_lr[2, 5], abs=4e-6)
    assert (matrix.least <= matrix.contributions.sum(axis=2) + 1e-5).all()
    assert (matrix.contributions.sum(axis=2) <= matrix.most + 1e-5).all()
    assert np.diag(matrix.log10_lr).mean() > matrix.log10_lr.mean() + 0.4


def test_the_verifier_states_the_comparers_ratio(bench, demo, authors, reference):
    from samehand.pipeline import verify_case

    (first, second, *_) = demo.values()
    verdict = verify_case(first[1:], second[0], reference=demo)
    comparer = Comparer("en", reference)
    found = comparer.compare(
        comparer.of_texts([authors[1][:1]]), comparer.of_texts([authors[0][1:]])
    )
    assert verdict.reference == "corpus"
    assert verdict.log10_lr == pytest.approx(found.log10_lr[0, 0], abs=4e-6)


def test_joining_the_known_texts_hardly_moves_the_ratio(authors):
    comparer = Comparer("en")
    asked = comparer.of_texts([texts[:1] for texts in authors])
    apart = comparer.compare(asked, comparer.of_texts([texts[1:] for texts in authors]))
    joined = comparer.compare(asked, comparer.of_texts([["\n".join(t[1:])] for t in authors]))
    assert np.abs(apart.log10_lr - joined.log10_lr).max() < 0.05


@pytest.mark.parametrize("text", ["", "?!", "word", "好"])
def test_a_text_with_next_to_nothing_in_it_has_a_finite_ratio(authors, text):
    comparer = Comparer("en")
    found = comparer.compare(comparer.of_texts([[text]]), comparer.of_texts([authors[0], [text]]))
    assert np.isfinite(found.log10_lr).all()
