import pickle

import pytest

from benchmarks.everyday import traps
from samehand.stylometry.filtering.boilerplate import Boilerplate, recurring
from samehand.stylometry.filtering.own_prose import RECURRING, ScannedText
from samehand.stylometry.filtering.words import Words


def boilerplate_of(texts, hands=None):
    return recurring([Words(text) for text in texts], hands or range(len(texts)))


@pytest.fixture
def under(cleaned):
    return lambda text, trap, seed=0, language="en": cleaned(
        traps.inserted(text, traps.shared_passage(trap, language, seed), traps.PLACES[seed % 3])
    )


@pytest.mark.parametrize("language", ["en", "es"])
@pytest.mark.parametrize("trap", ["form", "blanks", "prompt", "disclaimer"])
def test_a_passage_in_several_hands_is_found_in_a_new_text(essays, under, trap, language):
    sample = [under(text, trap, seed, language) for seed, text in enumerate(essays[:6])]
    found = pickle.loads(pickle.dumps(boilerplate_of([*sample, *essays[6:20]])))
    prose = ScannedText(under(essays[20], trap, 9, language)).prose(recurring=found)
    assert prose.text == essays[20]
    assert RECURRING in {cut.reason for cut in prose.cuts}


def test_what_was_filled_in_is_not_kept(essays):
    prompt = traps.shared_passage("disclaimer").replace("the sender", "{}")
    names = ["Ulm", "Graz", "Bern", "Linz"]
    (kept,) = boilerplate_of(
        [f"{prompt.format(n)} {t}" for n, t in zip(names, essays, strict=False)]
    ).texts
    assert not set(Words(" ".join(names)).codes.tolist()) & set(kept.tolist())


def test_one_hand_makes_no_boilerplate(essays, under):
    assert not boilerplate_of([under(text, "prompt") for text in essays[:6]], [0, 0, 0, 0, 1, 1])


def test_a_reused_document_is_no_boilerplate(essays, under):
    versions = [under(essays[0], trap, n) for n, trap in enumerate(["form", "prompt", "blanks"])]
    assert not boilerplate_of([*versions, essays[0], essays[0], *essays[1:9]])


def test_a_reused_document_under_a_common_form_keeps_its_prose(essays, under):
    found = boilerplate_of([under(essays[n % 4], "form", n) for n in range(48)])
    assert ScannedText(under(essays[0], "form")).prose(recurring=found).text == essays[0]


def test_overlapping_excerpts_of_one_work_are_no_boilerplate(essays):
    work = " ".join(essays[:8])
    assert not boilerplate_of([work[at : at + 1500] for at in range(0, len(work) - 1500, 230)])


def test_a_widespread_form_may_be_most_of_each_text(essays, under):
    notes = [" ".join(text.split()[:45]) + "." for text in essays]
    found = boilerplate_of([under(note, "quotation") for note in notes])
    assert ScannedText(under(notes[0], "quotation")).prose(recurring=found).text == notes[0]


def test_the_order_of_the_texts_changes_nothing(essays, under):
    texts = [under(text, ["form", "prompt"][n % 2], n) for n, text in enumerate(essays)]
    found = boilerplate_of(texts)
    assert found and found == boilerplate_of(texts[::-1])
    assert Boilerplate.from_arrays(found.to_arrays()) == found
