import unicodedata

import pytest
from hypothesis import given
from hypothesis import strategies as st

from samehand.stylometry.core.omissions import Omissions
from samehand.stylometry.text.tokens import Tokens, codes_of, count_words, word_starts


@pytest.mark.parametrize(
    ("text", "tokens"),
    [
        ("", ""),
        ("Well-known, isn't it?!", "Well - known , isn't it ? !"),
        ("l’homme rock'n'roll 'tis dogs'", "l’homme rock'n'roll ' tis dogs '"),
        ("1,000.5 at 9:30, a.b 3. 4", "1,000.5 at 9:30 , a . b 3 . 4"),
        ("¿Qué? ¡Sí!", "¿ Qué ? ¡ Sí !"),
        ("Ποιος ήρθε; Κανείς· τέλος.", "Ποιος ήρθε ; Κανείς · τέλος ."),
        ("Всё хорошо, друг", "Всё хорошо , друг"),
        ("e\u0301te\u0301, ne\u0301's", "e\u0301te\u0301 , ne\u0301's"),
        ("मैं किताब पढ़ता हूँ।", "मैं किताब पढ़ता हूँ ।"),
        ("كَتَبَ الولد، لماذا؟", "كَتَبَ الولد ، لماذا ؟"),
        ("می\u200cخواهم", "می\u200cخواهم"),
        ("我用iPhone写了2本书。", "我 用 iPhone 写 了 2 本 书 。"),
        ("東京タワーへ行く", "東 京 タ ワ ー へ 行 く"),
        ("ง่ายดี", "ง่ า ย ดี"),
        ("한국어 문장", "한국어 문장"),
    ],
)
def test_tokens(text, tokens):
    assert Tokens(text).strings() == tokens.split()


def test_words_are_neither_marks_nor_numbers():
    assert Tokens("Pay 3.50, or x2!").words.tolist() == [0, 3, 4]


@pytest.mark.parametrize(
    ("text", "words"), [("今天天气很好。ok", 5), ("今日はいい天気ですね。", 5), ("วันนี้อากาศดีมาก", 4)]
)
def test_a_script_without_spaces_has_one_count_of_words(text, words):
    omissions = Omissions()
    omissions.add("kind", "reason", text)
    assert count_words(text) == omissions.records()[0].words == words
    assert len(word_starts(text)) == pytest.approx(words, abs=1)


def test_codes_ignore_case_and_place_but_not_spelling():
    codes = Tokens("Λόγος stop ΛΌΓΟΣ pots STOP").codes
    assert codes[0] == codes[2] and codes[1] == codes[4]
    assert len(set(codes)) == 3
    assert codes_of(["stop"]).tolist() == [codes[1]]


def test_codes_are_those_that_stored_models_hold():
    assert Tokens("ab").codes.tolist() == [(97 + 98 * 0x9E3779B97F4A7C15) % 2**64]


def test_codes_hold_beyond_the_cached_powers():
    codes = Tokens("word " + "x " * 40_000 + "word").codes
    assert codes[0] == codes[-1] == Tokens("word").codes[0]


@given(st.text())
def test_tokens_hold_every_visible_character_in_order(text):
    def visible(char):
        return unicodedata.category(char)[0] not in "ZC" or char in "\u200c\u200d"

    assert "".join(Tokens(text).strings()) == "".join(filter(visible, text))


@given(st.text("ab 1.我", max_size=200), st.integers(1, 12))
def test_counting_up_to_a_limit_agrees_with_counting_all(text, limit):
    assert count_words(text, at_most=limit) == min(count_words(text), limit)
