import numpy as np
import pytest
from scipy.spatial.distance import squareform

from samehand.stylometry.core.errors import InputError
from samehand.stylometry.core.records import CorpusText, Document
from samehand.stylometry.tasks.tables import counting
from samehand.stylometry.tasks.tables.analyses import deltas, zeta
from samehand.stylometry.tasks.tables.counting import TableOptions, parse_zeta_groups

PER_THOUSAND = [[61, 32, 25, 9, 4], [48, 41, 19, 14, 0], [70, 22, 31, 3, 7], [55, 29, 28, 11, 2]]
# What R 4.2 gives for the expressions in stylo's dist.delta, dist.eder and dist.wurzburg.
FROM_R = {
    "burrows": [1.2247241808, 1.1404274950, 0.5420160469, 2.3651516758, 1.0693243039, 1.2958273719],
    "eder": [4.9339269197, 4.5415073732, 2.1475618769, 9.4754342929, 4.4852298748, 4.9902044181],
    "cosine": [1.2518539922, 0.6251158735, 1.9106212781, 1.9830223922, 0.8364101501, 1.3311319784],
}


def text(words, author=None):
    return CorpusText(author, "id", Document("id", words))


def totals(*texts):
    found = counting.Totals()
    for each in texts:
        found.add(*counting.samples_of(text(each), TableOptions(), 0))
    return found


@pytest.mark.parametrize("name", FROM_R)
def test_the_deltas_are_stylos(name):
    found = deltas(np.array(PER_THOUSAND) / 1000)[name]
    assert squareform(found) == pytest.approx(FROM_R[name], abs=1e-9)


def test_a_column_that_never_varies_changes_no_cosine():
    padded = np.column_stack([PER_THOUSAND, [0.1] * 4])
    assert squareform(deltas(padded)["cosine"]) == pytest.approx(FROM_R["cosine"])
    assert all(np.isfinite(each).all() for each in deltas(np.ones((3, 2))).values())


@pytest.mark.parametrize(
    ("features", "expected"),
    [
        ("words", ["él", "don't", "go"]),
        ("words-2", ["él don't", "don't go"]),
        ("characters-6", ["él_don", "l_don'", "_don't", "don't_", "on't_g", "n't_go"]),
    ],
)
def test_features_keep_their_spelling(features, expected):
    words = counting.words_of("Él, don't 12 GO!")
    assert counting.features_of(words, TableOptions(features)) == expected


def test_culling_comes_before_the_top_is_taken():
    counted = totals("b a c c c c", "a b d", "a e")
    assert counting.columns_from(counted, TableOptions(top=3)) == ["c", "a", "b"]
    assert counting.columns_from(counted, TableOptions(top=3, culling=60)) == ["a", "b"]


def test_a_frequency_is_a_share_of_all_the_words():
    (sampled,) = counting.samples_of(text("a b a c"), TableOptions(), 0)
    assert counting.row_of(sampled, ["a", "z"]).frequencies.tolist() == [0.5, 0]


def test_samples_are_whole_and_random_ones_follow_the_seed():
    words = text("a b c d e f g")
    cut = counting.samples_of(words, TableOptions(sample=3), 0)
    assert [list(each.counts) for each in cut] == [list("abc"), list("def")]
    assert counting.samples_of(words, TableOptions(sample=8), 0) == []
    options = TableOptions(sample=3, random_samples=5)
    first, again, other = (counting.samples_of(words, options, seed) for seed in (0, 0, 1))
    assert first == again != other
    assert [len(each.counts) for each in first] == [3] * 5


def test_zeta_adds_presence_in_one_group_to_absence_from_the_other():
    markers = zeta(totals("a a b", "a c once"), totals("b c", "c", "c", "c"))
    assert markers == [("a", 2, 1, 0), ("b", 1.25, 0.5, 0.25), ("c", 0.5, 0.5, 1)]


def test_groups_are_names_or_everyone_else():
    authors = {"Doe, J", "Roe", "Poe"}
    groups = parse_zeta_groups(["Doe, J", "Roe, Poe"], authors)
    assert groups == (("Doe, J",), ("Roe", "Poe"))
    options = TableOptions(zeta=parse_zeta_groups(["*", "Roe"], authors))
    assert [options.group_of(name) for name in ("Roe", "Poe", None)] == [1, 0, None]
    with pytest.raises(InputError, match="no author is called 'Zoe'"):
        parse_zeta_groups(["Zoe", "Roe"], authors)


@pytest.mark.parametrize(
    "options",
    [
        {"features": "lemmas"},
        {"top": 0},
        {"culling": 0.5},
        {"culling": float("nan")},
        {"random_samples": 2},
        {"zeta": (("a",), ("a",))},
        {"zeta": (("a",),)},
    ],
)
def test_a_senseless_option_is_named(options):
    with pytest.raises(InputError, match=next(iter(options)).replace("_", "-")):
        TableOptions(**options)
