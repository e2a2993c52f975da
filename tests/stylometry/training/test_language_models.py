import numpy as np
import pytest

from samehand.stylometry.features.views import buckets
from samehand.stylometry.methods.hand.language_model import LanguageModel
from samehand.stylometry.reference.packing import pack_arrays, unpack_arrays
from samehand.stylometry.text.tokens import codes_of
from samehand.stylometry.training.language_models import Writing, fit_language_model
from samehand.stylometry.verifier.measuring import References


def as_a_list(text):
    return text.replace(" and ", " and also moreover ").replace(". ", "; furthermore ")


@pytest.fixture(scope="module")
def model(writers):
    texts = [Writing("Zebedee " + writers.text(50, n, 200), "50", "plain") for n in range(4)]
    for writer in range(51, 75):
        texts += [Writing(writers.text(writer, n, 200), f"{writer}", "plain") for n in range(2)]
        texts.append(Writing(as_a_list(writers.text(writer, 2, 200)), f"{writer}", "list"))
    return LanguageModel.from_arrays(unpack_arrays(pack_arrays(fit_language_model(texts).arrays())))


def test_a_word_of_one_hand_is_not_in_the_model(model):
    vocabulary = model.space.vocabulary
    listed = vocabulary.columns[vocabulary.view_columns["bare_words"]]
    assert buckets(codes_of(["harbour"]))[0] in listed
    assert buckets(codes_of(["zebedee"]))[0] not in listed
    assert sorted(model.kind_hands) == [24, 25]


def test_a_genre_that_the_model_has_met_makes_no_likeness(bench, model, writers):
    def likeness(first, second, change):
        problem = bench.problem(
            [change(writers.text(first, "k"))], change(writers.text(second, "q"))
        )
        (found,) = bench.measure([problem], References(language_models={"hand": model}))
        return found.figures["hand"]["wording.cosine"]

    strangers = np.mean([likeness(n, n + 1, as_a_list) for n in range(5)])
    authors = np.mean([likeness(n, n, as_a_list) for n in range(5)])
    assert abs(strangers) < 0.4 and authors > strangers + 1
