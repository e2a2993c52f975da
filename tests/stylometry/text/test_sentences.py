import pytest
from hypothesis import given
from hypothesis import strategies as st

from samehand.stylometry.text.languages import language
from samehand.stylometry.text.splitting import sentence_starts
from samehand.stylometry.text.tokens import Tokens


def first_words(text, code="en"):
    tokens = Tokens(text)
    return [
        tokens.strings()[at] for at in sentence_starts(tokens, language(code).abbreviation_codes)
    ]


@pytest.mark.parametrize(
    ("code", "text", "firsts"),
    [
        ("en", "", ""),
        ("en", "... 12 !", ""),
        ("en", "Go. Now! Why?! Because; well: So", "Go Now Why Because"),
        ("en", "Mr. Hale met J. K. Reed. So did I. They left.", "Mr So They"),
        ("en", "It cost 3.50 in all, e.g. this one. Fine.", "It Fine"),
        ("en", '"Why?" he said. "Because." She left.', "Why Because She"),
        ("en", "Wait... what now... Nothing.", "Wait Nothing"),
        ("en", "i came. then i left", "i then"),
        ("es", "Vino la Sra. Ruiz. ¿Quién es? ¡Nadie!", "Vino Quién Nadie"),
        ("el", "Ποιος ήρθε; Ο κ. Νίκος· μετά έφυγε. Τέλος", "Ποιος Ο Τέλος"),
        ("el", "Ποιος\u037e Αυτός\u0387 Εκείνος", "Ποιος Αυτός"),
        ("hi", "मैं आया। वह गया॥ ठीक", "मैं वह ठीक"),
        ("ar", "لماذا؟ لأنه جاء، ثم ذهب. نعم", "لماذا لأنه نعم"),
        ("zh", "他来了。你好吗？「很好！」走吧", "他 你 很 走"),
        ("ja", "雨です。「行こう」と言った。", "雨 行"),
    ],
)
def test_first_words(code, text, firsts):
    assert first_words(text, code) == firsts.split()


@given(st.text('aA Iα.;?"1。我', max_size=30))
def test_sentences_start_at_words_and_the_first_word_starts_one(text):
    tokens = Tokens(text)
    starts = sentence_starts(tokens, language("en").abbreviation_codes).tolist()
    assert starts[:1] == tokens.words[:1].tolist()
    assert starts == sorted(set(starts) & set(tokens.words.tolist()))
