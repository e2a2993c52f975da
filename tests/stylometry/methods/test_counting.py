import numpy as np

from samehand.stylometry.text.hashing import count, most_frequent, table


def counts(*codes):
    return count(np.array(codes, np.uint64))


def test_codes_are_counted_in_rising_order():
    found = counts(2**64 - 1, 5, 2**64 - 1, 2**64 - 2)
    assert found.codes.tolist() == [5, 2**64 - 2, 2**64 - 1]
    assert found.counts.tolist() == [1, 1, 2]
    assert counts().counts.tolist() == []


def test_the_top_is_of_all_texts_together_and_lower_codes_win_ties():
    texts = [counts(9, 9, 4, 7), counts(4, 4, 7, 1)]
    assert most_frequent(texts, 1).tolist() == [4]
    assert most_frequent(texts, 2).tolist() == [4, 7]
    assert most_frequent(texts).tolist() == most_frequent(texts, 99).tolist() == [1, 4, 7, 9]


def test_a_table_has_only_the_vocabularys_columns():
    texts = [counts(1, 4, 4, 99), counts(), counts(7)]
    assert table(texts, np.array([4, 7], np.uint64)).tolist() == [[2, 0], [0, 0], [0, 1]]
    assert table(texts, np.array([], np.uint64)).shape == (3, 0)
