import math
from collections import Counter

import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st

from samehand.stylometry.features.space import UNIT, poisson_root_bias
from samehand.stylometry.features.views import VIEWS, TaggedText, buckets
from samehand.stylometry.filtering.copies import fingerprint, share_found
from samehand.stylometry.text.languages import language
from samehand.stylometry.text.tokens import Tokens


def labels(view, text):
    found = VIEWS[view].find(TaggedText(Tokens(text), language("en").function_codes))
    return [found.label(index, text) for index in range(len(found.codes))], found.codes


@pytest.mark.parametrize(
    ("view", "expected"),
    [
        ("function_words", ["The", "*", ",", "in", "^", "0", "."]),
        ("masked_triples", ["The * ,", "* , in", ", in ^", "in ^ 0", "^ 0 ."]),
        ("shape_pairs", ["^ *", "* ,", ", *", "* ^", "^ 0", "0 ."]),
        ("clause_lengths", [", then 3 to 6 words then ."]),
        ("word_pairs", ["The cat", "cat ,", ", in", "in Rome", "Rome 12", "12 ."]),
    ],
)
def test_views_of_one_sentence(view, expected):
    assert labels(view, "The cat, in Rome 12.")[0] == expected


@pytest.mark.parametrize("view", ["function_words", "masked_pairs", "characters_3", "word_pairs"])
@given(st.lists(st.sampled_from(["the", "The", "of", "cat", "Cat", "dog", ",", "é"]), max_size=40))
def test_features_have_equal_codes_exactly_when_they_read_the_same(view, words):
    names, codes = labels(view, " ".join(words))
    assert len(set(names)) == len(set(codes.tolist())) == len(set(zip(names, codes, strict=True)))


@pytest.mark.parametrize("view", [name for name, view in VIEWS.items() if view.family != "wording"])
def test_masked_views_do_not_see_the_subject(view):
    one = labels(view, "The ship, which was late, reached Oslo; we cheered.")[1]
    other = labels(view, "The verdict, which was unjust, shocked Lima; we appealed.")[1]
    assert len(one) and one.tolist() == other.tolist()


def test_a_vocabulary_counts_what_a_dictionary_would(bench):
    vocabulary, tokens = bench.cohort.space.vocabulary, Tokens(bench.writers.text(1))
    counts = vocabulary.count(tokens)
    for name, columns in vocabulary.view_columns.items():
        codes = VIEWS[name].find(TaggedText(tokens, vocabulary.function_codes)).codes
        plain = Counter(buckets(codes).tolist())
        listed = [plain[bucket] for bucket in vocabulary.columns[columns][:-1].tolist()]
        assert counts[columns].tolist() == [*listed, len(codes) - sum(listed)]


def test_products_of_vectors_are_exact_in_single_precision(bench):
    space, rows = bench.cohort.space, bench.cohort.rows
    assert np.array_equal(space.products(rows, rows), space.products(*[rows.astype(float)] * 2))
    for columns in space.vocabulary.family_columns.values():
        assert np.linalg.norm(rows[:, columns], axis=1) == pytest.approx(UNIT, rel=0.01)


@pytest.mark.parametrize("mean", [0.01, 0.3, 1.0, 4.0, 30.0])
def test_the_root_of_a_count_falls_short_as_poisson_says(mean):
    chances = (math.exp(k * math.log(mean) - mean - math.lgamma(k + 1)) for k in range(200))
    exact = sum(chance * math.sqrt(k) for k, chance in enumerate(chances)) / math.sqrt(mean)
    assert poisson_root_bias(np.array(mean)) == pytest.approx(exact, rel=0.011)


def test_fingerprints_measure_the_share_that_was_copied(writers):
    copied, own, source = (writers.text(1, work, 1000) for work in range(3))
    part, whole = (fingerprint(Tokens(text)) for text in (own + copied, copied.upper() + source))
    assert share_found(part, whole) == pytest.approx(0.5, abs=0.06)
    assert share_found(fingerprint(Tokens(own)), whole) == 0
