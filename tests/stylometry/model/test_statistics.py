"""The background that is fitted on a user's reference."""

import numpy as np
import pytest

from samehand.stylometry.model.comparer import shipped_model
from samehand.stylometry.model.counts import TOKENS, encode
from samehand.stylometry.model.statistics import reference_background


def fitted(texts, language="fi"):
    model = shipped_model()
    return reference_background(encode(texts), model.background(language), model.reference_weights)


def test_it_knows_the_rate_of_a_word_that_the_model_has_not_met(writers):
    texts = [f"{writers.text(writer, words=100)} kuitenkin" for writer in range(30)]
    tokens = encode(texts).tallies[:, TOKENS].sum()
    features = encode(["kuitenkin"]).matrix.indices
    assert np.count_nonzero(np.isclose(fitted(texts).expected_counts(features, tokens), 30)) >= 3


def test_a_word_of_one_passage_is_not_usual(writers):
    texts = [writers.text(writer, words=100) for writer in range(30)]
    before = fitted(texts)
    after = fitted([f"{texts[0]} {'kuitenkin ' * 9}", *texts[1:]])
    assert np.isin(after.features, before.features).mean() > 0.99


@pytest.mark.parametrize("texts", [["a"], ["", "", "", ""], ["One.", "One.", "One."]])
def test_next_to_no_text_gives_finite_weights(texts):
    background = fitted(texts)
    assert np.isfinite(background.weights).all() and np.isfinite(background.unlisted_weights).all()
