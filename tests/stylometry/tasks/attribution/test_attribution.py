import pytest

from samehand.stylometry.tasks.attribution import candidates
from samehand.stylometry.tasks.attribution.candidates import (
    Query,
    RankedCandidate,
    Ranking,
    build_roster,
    merged,
)
from samehand.stylometry.tasks.attribution.decision import (
    HeldOutTrial,
    OpenSetRule,
    accuracy_of,
    held_out_trials,
)
from samehand.stylometry.tasks.attribution.texts import Copy, TextSummary


def facts(digest, work, author=None):
    return TextSummary(
        digest, author or work[0], work, f"{work}{digest}", "", 500, "en", "en", (), ()
    )


def test_a_work_and_its_copies_are_held_out_together_and_a_lone_work_never():
    texts = [facts(n, work) for n, work in enumerate(["A1", "A1", "A2", "A3", "B1", "B1"])]
    roster = build_roster(texts, [Copy(texts[2], texts[3], 0.5)], seed=0)
    works = [roster.works[each.key] for each in texts]
    assert works[0] == works[1] != works[2] == works[3]
    assert roster.held_out == {each.key for each in texts[:4]}


def test_among_thousands_of_candidates_a_few_works_by_different_authors_are_held_out():
    texts = [facts(n, f"work{n}", f"author{n // 2}") for n in range(10_000)]
    roster = build_roster(texts, [], seed=0)
    assert len(roster.authors) == 5000
    assert len({author for author, _ in roster.held_out}) == len(roster.held_out) == 20


def test_a_cut_ranking_keeps_the_best_of_every_shard_and_the_sum_of_all(monkeypatch):
    monkeypatch.setattr(candidates, "MAX_RANKED", 2)
    one = Ranking(Query("q"), [RankedCandidate(1, 1, "a"), RankedCandidate(0, 0, "b")], 11)
    other = Ranking(Query("q"), [RankedCandidate(2, 2, "c"), RankedCandidate(0, 0, "d")], 101)
    found = merged([one, other])
    assert found == merged([other, one])
    assert ([each.author for each in found.matches], found.total) == (["c", "a"], 112)


def test_a_trial_sets_the_true_author_against_the_best_other_by_score():
    def trial(true, *others):
        matches = sorted([true, *others], reverse=True)
        return held_out_trials(Ranking(Query("work", "a", (0,)), matches, 0, true))[0][3:]

    assert trial(RankedCandidate(3, 1.8, "a"), RankedCandidate(2, 1.9, "b")) == (1.8, 1.9, True)
    assert trial(
        RankedCandidate(-1, -1, "a"), RankedCandidate(2, 2, "c"), RankedCandidate(1, 1, "b")
    ) == (-1, 2, False)
    assert trial(RankedCandidate(1, 1, "a"), RankedCandidate(1, 1, "b")) == (1, 1, False)


def test_accuracy_counts_authors_alike():
    found = accuracy_of(
        [
            *(HeldOutTrial(0, "a", n, 1, 0, True) for n in range(9)),
            HeldOutTrial(0, "b", 9, 0.5, 0.5, False),
        ]
    )
    assert (found["accuracy"], found["works"], found["impostor_threshold"]) == (0.5, 10, 0.5)
    assert found["interval"][0] < 0.2 and found["interval"][1] > 0.8


@pytest.mark.parametrize(
    ("first", "second", "count", "strangers", "expected"),
    [
        (1.3, -1, 3, 0, "attributed"),
        (1.1, -1, 3, 0, "undecided"),
        (1.3, -1, 3, None, "undecided"),
        (2, -1, 3, None, "attributed"),
        (1.3, -1, 3, 1.5, "undecided"),
        (1.3, 1, 3, 0, "undecided"),
        (1.3, -1, 1000, 0, "undecided"),
        (2.2, 1, 1000, 1.8, "attributed"),
        (0.4, 0, 3, 0, "undecided"),
        (0.4, 0, 1000, 0, "none"),
        (-0.5, -1, 3, None, "none"),
    ],
)
def test_the_open_set_answer(first, second, count, strangers, expected):
    assert OpenSetRule().verdict(first, first - second, count, strangers) == expected
