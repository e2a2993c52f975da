import pytest

from samehand.stylometry.core.errors import InputError
from samehand.stylometry.tasks.study.groups import choose_authors, choose_test_works

WORKS = {"Ash": ["Ash/dawn", "Ash/dusk", "Ash/noon"], "Elm": ["Elm/dawn", "Elm/rain"]}


def test_authors_default_to_everyone_and_match_in_any_case():
    assert choose_authors(["Elm", "Ash", "Oak"], []) == [("Ash", "Elm", "Oak")]
    assert choose_authors(["Elm", "Ash", "Oak"], [["oak", "Ash"], ["Ash", "Oak"]]) == [
        ("Ash", "Oak")
    ]


@pytest.mark.parametrize(
    ("requested", "message"),
    [
        ([["Ash", "Elk"]], "no author named 'Elk'.* Elm"),
        ([["Ash", "ash"]], "two authors or more"),
        (["Ash", "Elm"], "list of groups"),
    ],
)
def test_unusable_groups_are_refused(requested, message):
    with pytest.raises(InputError, match=message):
        choose_authors(WORKS, requested)


@pytest.mark.parametrize("name", ["Ash/dusk", "dusk", "Ash_dusk.txt", "books/Ash/dusk.txt"])
def test_a_test_work_goes_by_its_title_or_its_file(name):
    assert choose_test_works(WORKS, [name, "rain"], 0) == {"Ash/dusk", "Elm/rain"}


def test_the_draw_takes_a_third_and_depends_on_the_seed_but_not_on_other_authors():
    oak = {"Oak": [f"Oak/{number}" for number in range(9)]}
    drawn = choose_test_works(oak, [], 0)
    assert len(drawn) == 3
    assert drawn < choose_test_works(oak | WORKS, [], 0)
    assert drawn != choose_test_works(oak, [], 1)


@pytest.mark.parametrize(
    ("works", "requested", "message"),
    [
        (WORKS | {"Oak": ["Oak/only"]}, [], "Oak has one work"),
        (WORKS, ["dawn"], "could be any of Ash/dawn, Elm/dawn"),
        (WORKS, ["Elm/dawn", "rain"], "every work of Elm"),
        (WORKS, ["snow"], "no work named 'snow'"),
    ],
)
def test_unusable_hold_outs_are_refused(works, requested, message):
    with pytest.raises(InputError, match=message):
        choose_test_works(works, requested, 0)
