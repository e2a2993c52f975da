import pickle

import numpy as np
import pytest

from samehand.stylometry.attribution import ranker as ranking
from samehand.stylometry.attribution.copies import Copy
from samehand.stylometry.attribution.open_set import conclude
from samehand.stylometry.attribution.parts import Counted, passages
from samehand.stylometry.attribution.plan import NEVER_HELD_OUT, Share, make_plan
from samehand.stylometry.attribution.probabilities import fit_scale
from samehand.stylometry.attribution.ranker import fit_ranker
from samehand.stylometry.attribution.texts import Facts
from samehand.stylometry.attribution.trials import Trial, accuracy_of
from samehand.stylometry.features.space import Vocabulary
from samehand.stylometry.features.views import VIEWS
from samehand.stylometry.text.tokens import Tokens
from samehand.stylometry.verifier.verdicts import Verdict


def facts(digest, work, words=5000):
    return Facts(digest, work[0], work, f"{work}{digest}", "", words, "en", "en", (), ())


def test_parts_have_one_length_and_lose_no_word():
    words = [f"w{n}," for n in range(250)]
    cut = [part.split() for part in passages(Tokens(" ".join(words)), 100, 9)]
    assert [len(part) for part in cut] == [100] * 3
    assert {word for part in cut for word in part} == set(words)
    assert [len(part) for part in passages(Tokens("字" * 500), 100, 9)] == [149] * 4


def test_a_work_and_its_copies_stay_in_one_fold_and_a_lone_work_in_none():
    texts = [facts(n, work) for n, work in enumerate(["A1", "A1", "A2", "A3", "B1", "B1"])]
    plan = make_plan(texts, [Copy(texts[2], texts[3], 0.5)], seed=0)
    folds = [plan.shares[each.key].fold for each in texts]
    assert folds[0] == folds[1] != folds[2] == folds[3]
    assert NEVER_HELD_OUT not in folds[:4] and folds[4:] == [NEVER_HELD_OUT] * 2


def test_a_huge_work_crowds_out_neither_its_siblings_nor_other_authors():
    texts = [facts(0, "A1", 10**7), facts(1, "A2", 3000), facts(2, "B1", 8000)]
    plan = make_plan(texts, [], seed=0)
    assert [len(plan.shares[each.key].turns) for each in texts] == [97, 3, 8]


@pytest.mark.parametrize("sizes", [(60, 3), (60, 60, 3, 3)])
def test_neither_much_text_nor_little_wins_by_its_amount(sizes):
    rng, features = np.random.default_rng(0), 1500
    columns = np.append(np.arange(features - 1), -1).astype(np.int32)
    vocabulary = Vocabulary((next(iter(VIEWS)),), np.empty(0, np.uint64), columns)
    habits = rng.lognormal(0, 0.2, (len(sizes), features))
    parts = [
        Counted(Share(author, 10 * author + turn % 3, 0, ()), turn, rng.poisson(habits[author]))
        for author, size in enumerate(sizes)
        for turn in range(size)
    ]
    ranker = fit_ranker(parts, vocabulary, len(sizes))
    for author, habit in enumerate(habits):
        firsts = [ranker.scores(rng.poisson(5 * habit)).argmax() for _ in range(40)]
        assert firsts.count(author) >= 34


def trials(count, share_right):
    return [
        Trial(500, n % 2, n, (0.1, -0.1) if (n < count * share_right) != n % 2 else (-0.1, 0.1))
        for n in range(count)
    ]


def stated(some):
    return fit_scale(some, 2, 500).probabilities(np.array([0.1, -0.1]))[0]


@pytest.mark.parametrize("share_right", [0.6, 0.8, 0.95])
def test_a_probability_is_how_often_held_out_works_were_right(share_right):
    assert stated(trials(1000, share_right)) == pytest.approx(share_right, abs=0.02)


def test_few_works_cannot_vouch_for_certainty():
    assert stated([]) < stated(trials(4, 1)) < 0.93 < 0.99 < stated(trials(1000, 1))


def test_accuracy_counts_authors_alike_and_a_tie_as_wrong():
    found = accuracy_of([*(Trial(0, 0, n, (1, 0)) for n in range(9)), Trial(0, 1, 9, (0, 0))])
    assert (found["accuracy"], found["works"]) == (0.5, 10)
    assert found["interval"][0] < 0.2 and found["interval"][1] > 0.8


@pytest.mark.parametrize(
    ("log10_lrs", "said", "candidates", "expected"),
    [
        ([1, -1, -1], "same", 3, "attributed"),
        ([1, -1, -1], "same", 20, "undecided"),
        ([1, 1.5, -1], "same", 3, "undecided"),
        ([2, -1, -1], "undecided", 3, "undecided"),
        ([-1, -1, -2], "different", 3, "none"),
        ([-1, 1, -2], "different", 3, "undecided"),
        ([-1, None, -2], "different", 3, "undecided"),
        ([1, -1, -1], "same", 500, "undecided"),
    ],
)
def test_the_open_set_answer(log10_lrs, said, candidates, expected):
    verdicts = [lr and Verdict("", said, 0.5, lr, None, "en", "none", []) for lr in log10_lrs]
    assert conclude(verdicts, candidates, None) == conclude(verdicts, candidates, 0.1) == expected
    assert conclude(verdicts, candidates, 0) == expected.replace("attributed", "undecided")
    assert conclude(verdicts, candidates, 0.5) == expected.replace("none", "undecided")


@pytest.mark.parametrize(
    ("log10_lr", "candidates", "fit", "expected"),
    [
        (2.5, 12, 0.5, "undecided"),
        (2.5, 5, 0.5, "attributed"),
        (0.95, 12, 0.8, "attributed"),
        (0.8, 12, 0.8, "undecided"),
        (0.95, 12, None, "undecided"),
    ],
)
def test_among_many_a_high_ratio_names_nobody_without_a_good_fit(
    log10_lr, candidates, fit, expected
):
    verdicts = [Verdict("", "same", 0.5, lr, None, "en", "none", []) for lr in (log10_lr, -1, -1)]
    assert conclude(verdicts, candidates, fit) == expected


def test_fitting_in_blocks_on_parts_that_travelled_changes_no_score(monkeypatch):
    rng = np.random.default_rng(0)
    columns = np.append(np.arange(99), -1).astype(np.int32)
    vocabulary = Vocabulary((next(iter(VIEWS)),), np.empty(0, np.uint64), columns)
    parts = [Counted(Share(n % 4, n % 8, 0, ()), n, rng.poisson(3, 100)) for n in range(30)]
    text = rng.poisson(3, 100)
    whole = fit_ranker(parts, vocabulary, 4).scores(text)
    monkeypatch.setattr(ranking, "_BLOCK", 7)
    travelled = pickle.loads(pickle.dumps(parts))
    assert fit_ranker(travelled, vocabulary, 4).scores(text) == pytest.approx(whole, abs=2e-5)
