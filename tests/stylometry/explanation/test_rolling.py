import runpy
from pathlib import Path

import pytest

from samehand.stylometry.explanation.rescoring import ScoredWindow, find_turns, words_before


def turns(*scores):
    windows = [ScoredWindow(10 * n, 10 * n + 40, 100 * n, score) for n, score in enumerate(scores)]
    return [(turn.word, turn.to_same) for turn in find_turns(windows, "word " * 100)]


def test_a_turn_lies_between_two_stretches():
    assert turns(1, 1, 1, 1, 0.1, -1, -1, -1, -1) == [(400, False)]
    assert turns(*[-1] * 4, *[1] * 4, *[-1] * 4) == [(350, True), (750, False)]


def test_a_brief_or_faint_dip_is_no_turn():
    assert turns(1, 1, 1, 1, -1, -1, 1, 1, 1, 1) == []
    assert turns(1, 1, 1, 1, -0.1, -0.1, -0.1, -0.1) == []


def test_words_are_placed_by_spaces_or_else_by_characters():
    assert words_before("a " * 50 + "longword " * 50, 100, [100, 550]) == [50, 100]
    assert words_before("字" * 200, 100, [50]) == [25]


def test_a_short_text_has_no_rolling_score(evidence_on, writers):
    assert evidence_on([writers.text(20)], writers.text(20, 1, 900)).rolling is None


def test_the_score_turns_where_a_second_hand_begins(evidence_on, writers, reference):
    known = [writers.text(3, f"known {work}", 800) for work in range(2)]
    spliced = writers.text(3, "q", 1500) + writers.text(5, "q", 1500)
    rolling = evidence_on(known, spliced, reference=reference).rolling
    (turn,) = rolling.turns
    assert not turn.to_same
    assert turn.word == pytest.approx(1500, abs=rolling.window_words)
    assert (rolling.windows[0].start, rolling.has_gaps) == (0, False)


@pytest.mark.external
def test_spliced_novels_change_side_near_the_join(corpora):
    measure = runpy.run_path(str(Path(__file__).parents[3] / "benchmarks/splices.py"))["measure"]
    found = measure(corpora / "novels_en", with_reference=True)
    assert found["crosses near the join"] >= 0.6 * found["splices"]
    assert found["turns in one hand"] <= 0.25 * found["splices"]
