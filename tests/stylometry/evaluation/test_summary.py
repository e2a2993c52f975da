import pytest

from samehand.stylometry.evaluation.summary import Outcome, summarize

OUTCOMES = [
    Outcome("a", 0.9, language="en", votes=(("F2", True), ("F10", False))),
    Outcome("b", 0.1, language="en", votes=(("F2", False), ("F10", False))),
    Outcome("c", 0.5, language="en", warnings=("short",)),
    Outcome("d", 0.8, language="es", votes=(("F2", True), ("F10", True)), warnings=("short",)),
]
TRUTH = {"a": True, "b": False, "c": True, "d": True}


def test_without_truth_there_are_only_counts():
    assert summarize(OUTCOMES, ["e"], {}) == {
        "problems": 5,
        "verified": 4,
        "rejected": 1,
        "verdicts": {"same": 2, "different": 1, "undecided": 1},
        "languages": {"en": 3, "es": 1},
        "references": {},
        "warnings": {"short": 2},
    }


def test_the_mean_is_of_languages_and_the_weighted_accuracy_of_problems():
    summary = summarize(OUTCOMES, [], TRUTH)
    assert {code: row["problems"] for code, row in summary["by_language"].items()} == {
        "en": 3,
        "es": 1,
    }
    assert summary["mean_accuracy"] == pytest.approx((2 / 3 + 1) / 2, abs=1e-6)
    assert summary["weighted_accuracy"] == 0.75
    assert list(summary["by_category"].items()) == [
        ("F2", {"accuracy": 0.75}),
        ("F10", {"accuracy": 0.5}),
    ]


def test_a_rejected_problem_is_undecided():
    overall = summarize(OUTCOMES, ["e"], TRUTH | {"e": False})["overall"]
    assert (overall["problems"], overall["accuracy"]) == (5, 0.6)
    assert overall["confusion"]["different"]["undecided"] == 1


def test_truth_that_does_not_match_is_reported_and_not_scored():
    summary = summarize(OUTCOMES, [], {"a": True, "b": False, "z": True})
    assert summary["truth"] == {
        "problems_without_truth": {"count": 2, "first": ["c", "d"]},
        "truth_without_problems": {"count": 1, "first": ["z"]},
    }
    assert (summary["overall"]["problems"], summary["overall"]["accuracy"]) == (2, 1)
    assert "overall" not in summarize(OUTCOMES, [], {"z": True})


def test_order_changes_nothing():
    assert summarize(OUTCOMES[::-1], [], TRUTH) == summarize(OUTCOMES, [], TRUTH)
