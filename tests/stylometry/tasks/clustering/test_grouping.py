import numpy as np
import pytest

from samehand.pipeline import load_judge
from samehand.stylometry.core.errors import InputError
from samehand.stylometry.core.records import CorpusText, Document
from samehand.stylometry.model.comparer import Comparer
from samehand.stylometry.model.views import FAMILIES
from samehand.stylometry.tasks.clustering import grouping, shards
from samehand.stylometry.tasks.clustering.grouping import all_pairs, group, group_habits
from samehand.stylometry.tasks.clustering.results import BetweenGroups, Clustering
from samehand.stylometry.tasks.clustering.texts import Collection, TextFacts, find_copies
from samehand.stylometry.verifier.in_process import PairVerifier
from samehand.stylometry.verifier.measuring import References


def alike(labels):
    return np.equal.outer(labels, labels)


def partition(shares, *options):
    """With subjects as far apart as they usually are."""
    return grouping.partition(shares, np.full(shares.shape[:2], -4.0), *options)


def shares_of(ratios):
    """Three families' parts of these ratios, each with a little noise."""
    noise = np.random.default_rng(0).normal(0, 0.04, (*ratios.shape, 3))
    return ratios[..., None] / 3 + noise + noise.swapaxes(0, 1)


def by_hand(sizes):
    hands = np.repeat(np.arange(len(sizes)), sizes)
    return hands, shares_of(np.where(alike(hands), 1.4, -0.8))


@pytest.fixture(scope="module")
def verifier():
    return PairVerifier(load_judge(), References(), "en")


@pytest.fixture(scope="module")
def texts(writers):
    return [
        CorpusText(None, f"{hand}.{work}", Document("", writers.text(hand, work, 400)), "en")
        for hand in range(4)
        for work in range(2)
    ]


@pytest.mark.parametrize("sizes", [(4, 3, 2, 1, 5), (6, 6), (1,) * 9, (12,), (1,)])
def test_the_hands_are_found_untold_and_a_text_may_stand_alone(sizes):
    hands, shares = by_hand(sizes)
    assert (alike(partition(shares, len(hands)).labels) == alike(hands)).all()


def test_essays_on_one_prompt_are_no_group():
    students, prompts = np.divmod(np.arange(40), 2)
    ratios = np.select([alike(students), alike(prompts)], [1.5, 0.6], -0.7)
    assert (alike(partition(shares_of(ratios), 40).labels) == alike(students)).all()


def test_among_more_texts_a_pair_needs_a_higher_ratio():
    ratios = np.where(alike([0, 0, 1]), 0.8, -0.5)
    assert [partition(shares_of(ratios), among).labels.max() for among in (3, 100_000)] == [1, 2]


def test_a_hands_own_texts_are_not_its_rivals():
    hands = np.arange(48) // 12
    ratios = np.where(alike(hands), 0.9, -0.6)
    assert (alike(partition(shares_of(ratios), 48).labels) == alike(hands)).all()


def test_a_forced_split_of_one_hand_is_not_stable():
    true, forced = (partition(by_hand([8, 8])[1], 16, number) for number in (2, 6))
    assert (len(true.stability), len(forced.stability)) == (2, 6)
    assert true.stability.min() > 0.95
    assert forced.stability.mean() < 0.8
    assert true.support.min() < 0.5
    assert len(true.across) == 64


def test_a_stable_split_above_the_groups_is_found():
    hands = np.arange(24) // 4
    ratios = np.select([alike(hands), alike(hands < 2)], [1.4, -0.3], -1.5)
    found = partition(shares_of(ratios), 24)
    assert (alike(found.labels) == alike(hands)).all()
    assert (alike(found.splits[0].labels) == alike(hands < 2)).all()
    assert not partition(by_hand([12])[1], 12).splits


def test_the_groups_rest_on_the_verifiers_ratios(texts, verifier, monkeypatch):
    monkeypatch.setattr(grouping, "_BLOCK_TEXTS", 3)
    documents = [each.document for each in texts]
    ratios = all_pairs([each.text for each in documents], verifier.comparer)[0].sum(axis=2)
    stated = verifier.ratios([([each], documents[-1]) for each in documents[:-1]])
    assert ratios[-1, :-1] == pytest.approx(stated, abs=1e-5)


def test_neither_order_nor_names_change_the_groups(texts, verifier):
    renamed = [CorpusText(None, f"x{-at}", each.document, "en") for at, each in enumerate(texts)]
    one, other = (group(some, verifier, neighbours=2) for some in (texts, renamed[::-1]))
    assert one.partition.labels.tolist() == other.partition.labels.tolist()
    assert one.partition.stability.tolist() == other.partition.stability.tolist()
    with pytest.raises(InputError, match="only 8 distinct texts"):
        group(texts, verifier, neighbours=1, clusters=9)


@pytest.mark.parametrize(("ratio", "is_weak"), [(0.4, True), (None, True), (1.5, False)])
def test_a_group_of_two_with_a_low_ratio_gets_a_warning(texts, verifier, ratio, is_weak):
    found = group(texts, verifier, neighbours=1)
    near = [[each._replace(log10_lr=ratio) for each in some] for some in found.neighbours]
    facts = {id: TextFacts(id, None, "", 500, ()) for id in found.ids}
    collection, found = Collection("en", 8, None), found._replace(neighbours=near)
    summary = Clustering(collection, facts, [found], False).summary([], 0)
    assert any(each.startswith("weak pairs") for each in summary["warnings"]) == is_weak


def test_copies_lead_to_the_longest_and_a_lesser_overlap_is_only_named(writers):
    words = writers.text(0, words=3000).split()
    spans = {"whole": (0, 1000), "part": (100, 600), "bit": (200, 300), "quotes": (875, 1400)}
    texts = {id: " ".join(words[slice(*span)]) for id, span in spans.items()}
    originals, overlaps = find_copies(texts | {"own": writers.text(1), "a": "Hm.", "b": "Hm."})
    assert originals == {"part": "whole", "bit": "whole", "b": "a"}
    assert overlaps == {"quotes": "whole"}


def test_shards_keep_hands_together_and_have_a_limit(texts, monkeypatch):
    monkeypatch.setattr(shards, "SHARD_TEXTS", 4)
    batches = [shards.CountedBatch.of(start, texts[start::3]) for start in range(3)]
    links = {each.work: [] for each in texts}
    for batch in batches:
        for id, link in shards.links_from(batch, batches, Comparer("en")):
            links[id].append(link)
    dealt = shards.assign_shards((id, sorted(some, reverse=True)) for id, some in links.items())
    assert len({(id[0], shard) for id, shard in dealt.items()}) == 4
    assert np.bincount(list(dealt.values())).tolist() == [4, 4]


@pytest.mark.parametrize(
    ("ratios", "kind"),
    [
        ([-1, -0.8, 0.1, -2], None),
        ([], "one hand"),
        ([0, 0.1, -0.1], "perhaps one hand"),
        ([-2, -2, -2, 1, 1], "perhaps one hand"),
        ([0.9, 1], "one hand"),
    ],
)
def test_pairs_that_look_like_one_hand_are_doubted(ratios, kind):
    check = BetweenGroups.of(np.array(ratios))
    assert (check.doubt and check.doubt.kind, check.is_one_hand) == (kind, kind == "one hand")


def test_a_habit_is_what_sets_a_group_apart(writers):
    texts = [writers.text(7, work).replace("while", "and") for work in range(8)]
    inside = [text.replace(" the ", " whilst ", 10) for text in texts[:4]]
    first, *_ = group_habits(inside, texts[4:], "en", FAMILIES)
    assert (first["feature"], first["in_group"], first["elsewhere"]) == ("whilst", 25, 0)
    assert group_habits(inside[:1], texts[4:], "en", FAMILIES) == []
