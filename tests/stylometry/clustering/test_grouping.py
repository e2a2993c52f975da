import numpy as np
import pytest

from samehand.stylometry.clustering import parts
from samehand.stylometry.clustering.basis import Basis
from samehand.stylometry.clustering.copies import find_copies
from samehand.stylometry.clustering.grouping import group
from samehand.stylometry.clustering.habits import Habits
from samehand.stylometry.clustering.members import Facts, Member
from samehand.stylometry.clustering.one_hand import Check, firm_share, pairs_across
from samehand.stylometry.clustering.results import Clustering, neighbour_pairs
from samehand.stylometry.clustering.tree import Tree
from samehand.stylometry.clustering.vectors import packed
from samehand.stylometry.core.errors import InputError

WIDTH = 2048


def members(sizes):
    """Texts named ``hand.number``, of which a seventh is the hand and the rest is noise."""
    chance, found = np.random.default_rng(0), []
    shared = chance.normal(size=WIDTH)
    for hand, size in enumerate(sizes):
        habits = chance.normal(size=WIDTH)
        for number in range(size):
            vector = (shared + 0.4 * habits + chance.normal(size=WIDTH)) / (2 * WIDTH) ** 0.5
            runs = np.arange(20, dtype=np.uint32) + 100 * len(found)
            found.append(
                Member(f"{hand}.{number}", int(chance.integers(1 << 62)), runs, packed(vector))
            )
    return found


def hands_by_group(found):
    ids = np.array(found.ids)
    return sorted("".join(id[0] for id in ids[found.labels == n]) for n in set(found.labels))


@pytest.mark.parametrize("sizes", [(4, 3, 2, 1, 5), (6, 6)])
def test_the_hands_are_found_untold_and_a_text_may_stand_alone(sizes):
    found = group(members(sizes), neighbours=1)
    assert hands_by_group(found) == [str(hand) * size for hand, size in enumerate(sizes)]


def test_strangers_form_nothing_larger_than_chance_pairs_and_those_get_a_warning():
    found = group(members([1] * 9), neighbours=1)
    assert np.bincount(found.labels).max() <= 2
    assert firm_share(found) < 0.5

    basis = Basis("en", 9, None, None, ["the"])
    facts = {id: Facts(id, None, "", 500, np.ones(1), ()) for id in found.ids}
    for ratio, expected in ((-0.2, True), (1, False)):
        ratios = dict.fromkeys(neighbour_pairs(found), ratio)
        summary = Clustering(basis, facts, [found], ratios, Check.of([-1], [0]), False).summary(
            [], 0
        )
        assert any(each.startswith("weak pairs") for each in summary["warnings"]) == expected


def test_firm_groups_are_doubted_but_never_joined():
    check = Check.of([1, 1], [firm_share(group(members([4, 4, 4]), neighbours=1))])
    assert (check.is_one_hand, check.doubt.kind) == (False, "perhaps one hand")


def test_a_forced_split_of_one_hand_is_not_stable():
    texts = members([8, 8])
    true, forced = (group(texts, neighbours=1, clusters=number) for number in (2, 6))
    assert (len(true.stability), len(forced.stability)) == (2, 6)
    assert true.stability.min() > 0.95
    assert forced.stability.mean() < 0.8
    assert true.support.min() < 0.5
    with pytest.raises(InputError, match="only 16 distinct texts"):
        group(texts, neighbours=1, clusters=17)


def test_neither_order_nor_names_change_the_groups():
    texts = members([3, 3, 2])
    renamed = [each._replace(id=f"x{-place}") for place, each in enumerate(texts)][::-1]
    one, other = (group(some, neighbours=2) for some in (texts, renamed))
    assert (one.labels.tolist(), one.neighbours) == (other.labels.tolist(), other.neighbours)


def test_copies_lead_to_the_longest_and_a_lesser_overlap_is_only_named():
    spans = {
        "whole": (0, 100),
        "part": (10, 60),
        "bit": (20, 30),
        "quotes": (90, 140),
        "own": (500, 550),
    }
    texts = [
        Member(id, digest, np.arange(*span, dtype=np.uint32), None)
        for digest, (id, span) in enumerate(spans.items())
    ]
    tiny = [Member(id, 9, np.empty(0, np.uint32), None) for id in "ab"]
    originals, overlaps = find_copies(texts + tiny)
    assert originals == {"part": "whole", "bit": "whole", "b": "a"}
    assert overlaps == {"quotes": "whole"}


def test_folding_keeps_cosines():
    one, noise = np.random.default_rng(1).normal(size=(2, 30_000)) / 30_000**0.5
    first, second = (packed(each, 4096).astype(float) for each in (one, 0.6 * one + 0.8 * noise))
    assert np.corrcoef(first, second)[0, 1] == pytest.approx(0.6, abs=0.04)


def test_parts_keep_hands_together_and_have_a_limit(monkeypatch):
    monkeypatch.setattr(parts, "PART_TEXTS", 10)
    texts = members([5] * 6)
    batches = [parts.Batch.of(texts[start::3]) for start in range(3)]
    mean = parts.mean_vector([(len(each.ids), each.vectors.sum(axis=0)) for each in batches])
    dealt = dict(parts.deal(x for each in batches for x in parts.links_from(each, batches, mean)))
    assert len({(id[0], part) for id, part in dealt.items()}) == 6
    assert np.bincount(list(dealt.values())).tolist() == [10, 10, 10]


def test_a_pruned_tree_keeps_the_forks_between_its_texts():
    tree = Tree([(0, 1), (2, 3), (4, 5)], np.array([3.0, 2.0, 1.0]))
    pruned, origins = tree.pruned([3, 2, 0])
    assert (pruned.forks, pruned.scores.tolist(), origins) == ([(1, 0), (2, 3)], [2, 1], [1, 2])


def test_the_check_draws_its_pairs_across_groups():
    pairs = list(pairs_across(group(members([3, 3]), neighbours=1), 1, 0))
    assert len(set(pairs)) == 9
    assert all(one[0] != other[0] for one, other in pairs)


@pytest.mark.parametrize(
    ("ratios", "kind"),
    [
        ([-1, -0.8, 0.1, -2], None),
        ([None], None),
        ([0, 0.1, -0.1], "perhaps one hand"),
        ([-2, -2, -2, 1, 1], "perhaps one hand"),
        ([0.9, 1, None], "one hand"),
    ],
)
def test_pairs_that_look_like_one_hand_are_doubted(ratios, kind):
    check = Check.of(ratios, [0])
    assert (check.doubt and check.doubt.kind, check.is_one_hand) == (kind, kind == "one hand")


def test_a_habit_is_what_sets_a_group_apart():
    rates = np.array([[9, 5]] * 2 + [[9, 6]] * 2 + [[1, 5], [1, 6]] * 3, np.float32)
    habits = Habits(["upon", "the"], rates)
    assert habits.of([0, 1, 2, 3]) == [("upon", 9, 1)]
    assert habits.of([0]) == []
