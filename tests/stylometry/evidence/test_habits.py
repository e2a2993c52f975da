import re

import pytest

from samehand.pipeline.config.loading import load_config
from samehand.stylometry.text.tokens import count_words


def sprinkled(text, word):
    return text.replace(" the ", f" {word} ", 25)


@pytest.mark.parametrize("with_reference", [False, True])
def test_a_planted_word_is_found_counted_and_quoted(
    evidence_on, writers, reference, with_reference
):
    known, plain = ([writers.text(20, n, 800).replace("upon", "on")] for n in range(2))
    questioned = sprinkled(plain[0], "upon")
    options = {"reference": reference} if with_reference else {}
    habits = evidence_on(known, questioned, **options).habits
    habit = next(habit for habit in habits.differing if habit.label == "upon")
    times = len(re.findall(r"\bupon\b", questioned))
    assert (habit.questioned.times, habit.known.times) == (times, 0)
    assert habit.questioned.rate == pytest.approx(1000 * times / count_words(questioned))
    assert habit.questioned.example.match == "upon"
    assert "".join(habit.questioned.example) in " ".join(questioned.split())
    assert habit.known.example is None


def test_a_word_that_both_sides_overuse_agrees(evidence_on, writers):
    known, questioned = (sprinkled(writers.text(20, n, 800), "although") for n in range(2))
    habits = evidence_on([known], questioned).habits
    habit = next(habit for habit in habits.agreeing if habit.label == "although")
    assert min(habit.questioned.rate, habit.known.rate) > 10 * habit.usual


@pytest.mark.parametrize("preset", ["default", "topic-robust"])
def test_habits_come_from_the_families_that_were_weighed(evidence_on, writers, preset):
    habits = evidence_on([writers.text(20)], writers.text(21), preset).habits
    assert {habit.family for habit in habits.differing} == set(load_config(preset).families)


def test_a_form_that_both_sides_share_gives_no_habit(evidence_on, writers):
    known, questioned = (re.sub(r"[^\w\s]", " ", writers.text(n).lower()) for n in (20, 21))
    habits = evidence_on([known], questioned, "default", {"own_prose": False}).habits
    assert {habit.family for habit in habits.differing + habits.agreeing} == {"wording", "grammar"}


def test_the_rate_in_the_reference_is_the_count_in_its_files(evidence_on, writers, reference):
    known, questioned = writers.text(20, 0, 800), writers.text(20, 1, 800).replace(" the ", " ")
    habits = evidence_on([known], questioned, reference=reference).habits
    habit = next(habit for habit in habits.differing if habit.label == "the")
    text = " ".join(file.read_text("utf-8") for file in reference.rglob("*.txt")).lower()
    assert habits.usual_in == "reference"
    assert habit.usual == pytest.approx(
        1000 * len(re.findall(r"\bthe\b", text)) / count_words(text)
    )
    assert {line.document for line in habit.known.lines} == {"known0"}


def test_under_the_paper_preset_habits_come_from_its_categories(evidence_on, writers):
    known = [writers.text(20, n).replace(".", "!") for n in range(2)]
    habits = evidence_on(known, writers.text(20, "q"), "paper").habits
    assert ("!", "punctuation marks") in [(habit.label, habit.kind) for habit in habits.differing]
