import numpy as np
import pytest

from samehand.stylometry.model.comparer import Comparer
from samehand.stylometry.tasks.segmenting import change_points
from samehand.stylometry.tasks.segmenting.change_points import (
    NEUTRAL,
    authors_given_known,
    cluster_pieces,
    known_pieces,
    layout_of,
)


def ratios(hands, apart):
    def between(groups):
        firsts = np.array([hands[group[0]] for group in groups])
        return np.where(firsts[:, None] == firsts, 0.8, apart) + NEUTRAL

    return between


def edges(text, code="en"):
    return change_points.change_points(layout_of(text, code), Comparer(code), str)


def summed(*of_pieces):
    return lambda runs: [sum(of_pieces[start:end]) for start, end in runs]


def test_breaks_are_sentence_and_paragraph_ends_in_the_documents_own_words():
    text = '  A title\n\nMr. Lee came - late. "Why?" she said.\u00a0It rained.\n'
    layout = layout_of(text, "en")
    assert layout.words == len(text.split())
    assert [text.split()[at] for at in layout.breaks[:-1]] == ["A", "Mr.", '"Why?"', "It"]


def test_a_text_without_stops_can_still_be_cut():
    layout = layout_of("and so on " * 300, "en")
    assert np.diff(layout.units(30, 0, layout.words)).max() <= 50


def test_change_points_fall_where_the_writer_changes(writers):
    text = "\n".join(writers.text(writer, words=700) for writer in (1, 2, 3))
    found = np.array(edges(text))
    assert (found[0], found[-1]) == (0, len(text.split()))
    assert found[1:-1] == pytest.approx([700, 1400], abs=60)


def test_the_pieces_are_limited(writers, monkeypatch):
    monkeypatch.setattr(change_points, "MAX_PIECES", 2)
    text = "\n".join(writers.text(writer, words=400) for writer in range(4))
    assert len(edges(text)) <= 3


@pytest.mark.parametrize("text", ["One.", "Just a few words. And some more.", "... " * 700])
def test_a_text_too_short_to_cut_is_one_piece(text):
    assert edges(text) == [0, len(text.split())]


def test_hands_recur_and_weak_evidence_splits_nothing():
    words = np.full(4, 1000.0)
    assert cluster_pieces(range(4), ratios([7, 3, 7, 5], -1), words) == [0, 1, 0, 2]
    assert cluster_pieces(range(4), ratios([7, 3, 7, 3], -0.1), words) == [0, 0, 0, 0]


def test_pieces_of_which_the_model_cannot_tell_are_no_further_hands():
    def between(groups):
        sides = np.array([group[0] >= 10 for group in groups])
        return np.where(sides[:, None] == sides, 0.02, -1)

    assert cluster_pieces(range(20), between, np.full(20, 400.0)) == [0] * 10 + [1] * 10


def test_a_text_whose_ratios_all_run_low_has_no_more_hands_for_that():
    def between(groups):
        sides = np.array([group[0] >= 3 for group in groups])
        return np.where(sides[:, None] == sides, -0.3, -3) + NEUTRAL

    assert cluster_pieces(range(6), between, np.full(6, 700.0)) == [0, 0, 0, 1, 1, 1]


def test_a_short_odd_piece_needs_more_evidence_than_a_long_one():
    odd = ratios([0, 1, 0], -0.8)
    assert cluster_pieces(range(3), odd, np.array([1000.0, 300, 1000])) == [0, 0, 0]
    assert cluster_pieces(range(3), odd, np.array([1000.0, 1000, 1000])) == [0, 1, 0]


def test_a_faint_dip_does_not_leave_the_known_author():
    assert known_pieces([1, -0.2, 1, -2, -1], [0] * 4) == [True, True, True, False, False]
    assert known_pieces([1, -0.2, 1], [-1, -1]) == [True, False, True]
    assert authors_given_known(summed(-1, 2, -1), ratios([1, 0, 2], -1), np.full(3, 1000.0)) == [
        1,
        0,
        2,
    ]
    assert authors_given_known(summed(1, 2), ratios([0, 0], -1), np.full(2, 1000.0)) == [0, 0]
