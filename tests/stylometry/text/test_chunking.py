from hypothesis import given
from hypothesis import strategies as st

from samehand.stylometry.text.splitting import equal_chunks, spread_passages


def test_cuts_fall_on_the_nearest_space():
    assert equal_chunks("aa bb cc dd ee ff", 3) == ["aa bb", "cc dd", "ee ff"]
    assert equal_chunks("a bbbbbbb cc", 2) == ["a bbbbbbb", "cc"]


def test_there_are_fewer_chunks_when_the_words_run_out():
    assert equal_chunks("one two", 5) == ["one", "two"]
    assert equal_chunks("", 3) == []


def test_a_script_without_spaces_is_cut_by_count():
    assert equal_chunks("一二三四五六", 3) == ["一二", "三四", "五六"]


@given(st.lists(st.text("ab", min_size=1, max_size=8), min_size=40), st.integers(1, 5))
def test_chunks_are_the_whole_text_in_nearly_equal_parts(words, count):
    text = " ".join(words)
    chunks = equal_chunks(text, count)
    assert " ".join(chunks) == text
    assert all(abs(len(chunk) - len(text) / count) <= 10 for chunk in chunks)


def test_passages_come_from_all_over_a_long_text():
    text = " ".join(f"{number:03d}" for number in range(100))
    assert spread_passages(text, 12, 2) == ["024 025 026", "073 074 075"]
    assert spread_passages(text, 200, 5) == equal_chunks(text, 2)
