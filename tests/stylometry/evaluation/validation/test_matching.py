from dataclasses import replace

import pytest

from samehand.stylometry.evaluation import trials
from samehand.stylometry.evaluation.trials import (
    CaseShape,
    TextShape,
    without_case_authors,
    writers_like,
)


def works_in(cuts, works):
    """The numbers of the works from which these texts were cut."""
    texts = " ".join(cut.text for cut in cuts)
    return {number for number, work in enumerate(works) if work.sample.text[:80] in texts}


@pytest.mark.parametrize(
    ("works", "words", "known", "questioned"),
    [(4, 300, (250, 120), 200), (2, 900, (250, 250, 250), 400), (9, 100, (200, 200), 300)],
    ids=["a work each", "long works are cut", "short works are joined"],
)
def test_problems_have_the_cases_shape_and_no_work_has_two_roles(
    texts_of, pooled, works, words, known, questioned
):
    pool = pooled(texts_of(3, works, words))
    shape = CaseShape(tuple(map(TextShape, known)), TextShape(questioned))
    found, _ = writers_like(shape, pool, 30)
    assert len(found) == 3
    for writer in found:
        assert [len(cut.text.split()) for cut in writer.known] == pytest.approx(known, rel=0.25)
        assert len(writer.questioned[0].text.split()) == pytest.approx(questioned, rel=0.25)
        assert len({cut.text[:80] for cut in writer.known}) == len(known)
        roles = [works_in(cuts, pool[writer.author]) for cuts in (writer.known, writer.questioned)]
        assert all(roles)
        assert not roles[0] & roles[1]


def test_genres_are_matched_where_the_reference_has_them(texts_of, pooled):
    pool = pooled(texts_of(3, genres=("Essay", "email")))
    found, used = writers_like(
        CaseShape((TextShape(200, "essay"),), TextShape(100, "email")), pool, 30
    )
    assert used.has_genres
    for writer in found:
        own = pool[writer.author]
        assert {own[n].genre for n in works_in(writer.known, own)} == {"Essay"}
        assert {own[n].genre for n in works_in(writer.questioned, own)} == {"email"}
    found, used = writers_like(CaseShape((TextShape(200, "sermon"),), TextShape(100)), pool, 30)
    assert (len(found), used.has_genres) == (3, False)


def test_the_cases_own_author_and_copies_are_set_aside(texts_of, pooled):
    texts = texts_of(3, works=2)
    draft = replace(texts[2].document, text=texts[2].document.text + " One more line.")
    pool = pooled([*texts, replace(texts[2], work="draft", document=draft)])
    assert [len(works) for works in pool.values()] == [2, 2, 2]
    assert set(without_case_authors(pool, [pool["writer0"][1].sample], "en")) == {
        "writer1",
        "writer2",
    }
    assert without_case_authors(pool, [], "de") == {}


def test_the_sample_of_authors_is_bounded_and_ignores_their_order(texts_of, pooled, monkeypatch):
    monkeypatch.setattr(trials, "MAX_AUTHORS", 3)
    texts = texts_of(6, works=2, words=60)
    forth, back = (
        [(author, [work.sample.digest for work in own]) for author, own in pooled(order).items()]
        for order in (texts, texts[::-1])
    )
    assert forth == back
    assert [len(own) for _, own in forth] == [2, 2, 2]


def test_pairs_stay_inside_their_fold(texts_of, pooled):
    found, _ = writers_like(
        CaseShape((TextShape(50),), TextShape(50)), pooled(texts_of(11, 2, 60)), 30
    )
    folds = trials.folds_of(found)
    assert sorted(map(len, folds)) == [2, 2, 2, 2, 3]
    for fold in folds:
        names = {writer.author for writer in fold}
        pairs = {built[1:] for built in trials.problems_in(fold, 3, "en")}
        assert pairs == {(one, other) for one in names for other in names}
