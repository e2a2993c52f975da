import re

import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st

from samehand.stylometry.features.aspects import ASPECT_VIEWS
from samehand.stylometry.features.occurrences import Reading
from samehand.stylometry.methods.hand.encoding import read
from samehand.stylometry.methods.hand.forms import Form, one_sided, shared_form
from samehand.stylometry.text.cleaning import canonical
from samehand.stylometry.text.languages import language
from samehand.stylometry.text.tokens import Tokens


def form(text):
    return read(canonical(text))[1] & ~Form.UNACCENTED


def points(text, bullet):
    sentences = re.split(r"(?<=[.!?])\s+", text)
    return "\n".join(bullet.format(n) + each for n, each in enumerate(sentences, 1))


def features(text, aspects):
    reading = Reading(read(text)[0], language("en").function_codes)
    views = (view for view in ASPECT_VIEWS.values() if view.family in aspects)
    return np.concatenate([view.find(reading).codes for view in views]).tolist()


@pytest.mark.parametrize(
    ("change", "expected"),
    [
        (str, Form(0)),
        (str.lower, Form.ONE_CASE),
        (str.upper, Form.ONE_CASE),
        (lambda text: re.sub(r"[^\w\s]", "", text), Form.UNPUNCTUATED),
        (lambda text: " ".join(re.findall(r"\w+|\S", text)), Form.TOKENISED),
        *((lambda t, b=b: points(t, b), Form.BULLETS) for b in ("- ", "• ", "* ", "{}. ", "{}) ")),
    ],
)
def test_each_form_is_noticed(demo, change, expected):
    assert form(change(demo["a"][0])) == expected


def test_speech_set_off_by_dashes_is_no_list():
    story = (
        "Llegó tarde a la estación. Nadie lo esperaba.\n—¿Dónde estabas? —preguntó ella.\n"
        "No contestó. Dejó la maleta en el suelo y miró el reloj.\n—Perdí el tren.\n"
    )
    assert form(story * 5) == Form(0)


def test_wording_and_grammar_see_no_capital_and_no_mark():
    typed, bare = "Well, Ann didn't come; she's ILL (again)!", "well ann didnt come shes ill again "
    assert features(typed, ("wording", "grammar")) == features(bare, ("wording", "grammar"))
    assert features(typed, ("marks",)) == features(typed.lower(), ("marks",))
    assert features(typed, ("capitals",)) != features(typed.lower(), ("capitals",))


def test_a_tokenised_text_is_counted_as_it_was_typed():
    typed = "I didn't go, as it's late. She said \"no\", and left (again). Why? Ask her, not me."
    tokenised = (
        "I did n't go , as it 's late . She said \" no \" , and left ( again ) . Why ? "
        "Ask her , not me ."
    )
    aspects = "wording", "grammar", "marks", "capitals"
    assert features(tokenised, aspects) == features(typed, aspects)


def test_a_form_is_shared_with_any_known_text_and_one_sided_against_all():
    lower, plain = Form.ONE_CASE, Form(0)
    assert shared_form(lower, [plain, lower]) == lower
    assert not one_sided(lower, [plain, lower])
    assert one_sided(lower, [plain, plain]) and one_sided(plain, [lower])


@given(st.text(max_size=60))
def test_every_feature_of_any_text_has_a_place_and_a_label(text):
    text = canonical(text)
    read(text)
    reading = Reading(Tokens(text), language("en").function_codes)
    for view in ASPECT_VIEWS.values():
        found = view.find(reading)
        for index in range(len(found.codes)):
            start, end = found.span(index)
            assert 0 <= start < end <= len(text) + 1 and found.label(index, text)
