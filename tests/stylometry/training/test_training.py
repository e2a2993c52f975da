"""Training, on model-written texts; and the shipped model on the held-out authors."""

import random
import re
from functools import partial

import numpy as np
import pytest

from samehand.formats.inputs.training_sources import training_sources
from samehand.stylometry.model.comparer import MODEL_FOLDER, Comparer, shipped_model
from samehand.stylometry.training import holdout, trials
from samehand.stylometry.training.assessment import held_out_accuracy
from samehand.stylometry.training.backgrounds import LabelledTexts
from samehand.stylometry.training.corpus import Corpus, Text, is_held_out, preprocess_corpus


@pytest.fixture(scope="module")
def texts(writers):
    sources = ("one", "en", "essay"), ("two", "en", "letter"), ("three", "de", "essay")
    return [
        Text(
            source,
            f"{source} {n}",
            code,
            genre,
            f"t{work}",
            "own",
            writers.text(40 * place + n, work, 150),
        )
        for place, (source, code, genre) in enumerate(sources)
        for n in range(30)
        for work in range(5)
    ]


@pytest.fixture(scope="module")
def corpus(texts):
    return Corpus.of(texts)


def test_no_background_has_met_the_authors_that_it_measures(corpus):
    found = list(holdout.conditions(corpus, seed=0))
    assert {each.name for each in found} >= {
        holdout.SEEN,
        holdout.ONE_SOURCE,
        holdout.LANGUAGE_OUT,
    }
    for each in found:
        fitted, measured = (
            [corpus.texts[row] for row in rows] for rows in (each.fitted, each.measured)
        )
        assert not {text.author for text in fitted} & {text.author for text in measured}
        if each.name == holdout.LANGUAGE_OUT:
            assert each.language not in {text.language for text in fitted}
        elif each.name != holdout.SEEN:
            assert not {text.genre for text in fitted} & {text.genre for text in measured}


def test_a_background_lists_no_feature_of_fewer_than_three_authors(corpus):
    texts = LabelledTexts(corpus, corpus.rows(lambda text: text.source == "one"))
    users = (texts.authors @ corpus.counts[texts.rows].matrix) > 0
    features = texts.background(lambda inputs: np.zeros(len(inputs))).features
    assert users[:, features].sum(axis=0).min() == 3


@pytest.mark.parametrize("variant", [trials.PLAIN, trials.DAMAGE, trials.RETOLD, trials.SAME_TOPIC])
def test_a_trials_answer_is_whether_one_author_wrote_both_sides(texts, variant):
    own = [text for text in texts if text.source == "one"]
    drawn = trials.draw(own, own, variant, random.Random(1))
    assert 0 < drawn.same.mean() < 0.5
    for asked, known, same in zip(drawn.questioned, drawn.known, drawn.same, strict=True):
        questioned, others = drawn.anchors[asked].questioned, drawn.anchors[known].known
        assert (questioned[0].author == others[0].author) == same
        assert not {text.text for text in questioned} & {text.text for text in others}


def test_two_authors_in_ten_are_held_out():
    assert np.mean([is_held_out(str(number)) for number in range(5000)]) == pytest.approx(
        0.2, abs=0.02
    )


def test_the_card_is_of_the_shipped_model_and_names_every_source():
    card = (MODEL_FOLDER / "MODEL_CARD.md").read_text("utf-8")
    assert shipped_model().digest in card
    assert all(f"`{source.path}`" in card and source.terms in card for source in training_sources())


@pytest.mark.external
def test_a_model_that_is_trained_anew_tells_new_writers_apart(texts, writers, monkeypatch):
    pytest.importorskip("optax")
    from samehand.stylometry.training import rebuild
    from samehand.stylometry.training.scorer import HYPERPARAMETERS

    monkeypatch.setattr(
        rebuild, "fit_weight_network", partial(rebuild.fit_weight_network, steps=20)
    )
    brief = {
        part: recipe._replace(steps=150, networks=1) for part, recipe in HYPERPARAMETERS.items()
    }
    comparer = Comparer("en", model=rebuild.prepare(texts).model(hyperparameters=brief))
    asked, known = (
        comparer.of_texts([[writers.text(n, work, 300)] for n in range(200, 212)])
        for work in (0, 1)
    )
    ratios = comparer.compare(asked, known).log10_lr
    assert np.diag(ratios).mean() > 0 > ratios.mean()


@pytest.mark.external
@pytest.mark.parametrize("name", ["blogs", "sms_zh", "drama_fr"])
def test_the_shipped_model_gives_its_cards_figures_on_held_out_authors(corpora, name):
    (source,) = (each for each in training_sources() if each.path == f"everyday/{name}.jsonl")
    fitted, held_out = source.split(source.read(corpora))
    found = held_out_accuracy(
        shipped_model(), preprocess_corpus(held_out), preprocess_corpus(fitted[:300]), source.known
    )
    row = re.search(rf"\| `{name}` \|(.*)", (MODEL_FOLDER / "MODEL_CARD.md").read_text("utf-8"))[1]
    assert found.figures[:2] == pytest.approx(
        [float(cell) for cell in row.split("|")[2:4]], abs=0.01
    )
