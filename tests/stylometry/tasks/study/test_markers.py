import pytest

from samehand.stylometry.core.errors import InputError
from samehand.stylometry.core.records import CorpusText, Document
from samehand.stylometry.tasks.study.table import (
    TokenCounts,
    choose_markers,
    cut_text,
    marker_rates,
)

TEN_WORDS = '"The tide, the tide," said the pilot of the tide. '


def cut(text, words, language="en"):
    return cut_text(CorpusText("Ash", "Ash/dawn", Document("dawn.txt", text)), words, language)


@pytest.mark.parametrize(("words", "parts"), [(350, [100] * 3), (300, [100] * 3), (50, [50])])
def test_parts_have_one_length_so_that_it_cannot_name_the_work(words, parts):
    text = cut(TEN_WORDS * (words // 10), 100)
    assert [sum(n for token, n in part.items() if token.isalpha()) for part in text.counts] == parts
    assert text.words_per_part == parts[0]


def test_a_text_of_under_thirty_words_is_refused():
    with pytest.raises(InputError, match="has 20 words"):
        cut(TEN_WORDS * 2, 100)


def test_rows_hold_rates_of_function_words_and_marks_but_not_of_topics_or_quotation_marks():
    text = cut(TEN_WORDS * 20, 100)
    table = marker_rates(text, choose_markers(TokenCounts.of(text), 4))
    assert table.features == ("the", "[comma]", "[full stop]", "of")
    assert table.values.tolist() == [[400, 200, 100, 100]] * 2


def test_a_language_without_a_list_uses_its_most_frequent_words():
    assert choose_markers(TokenCounts.of(cut(TEN_WORDS * 5, 100, "xx")), 3) == ("the", "tide", ",")
