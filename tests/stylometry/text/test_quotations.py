import textwrap

import pytest
from hypothesis import given
from hypothesis import strategies as st

from samehand.stylometry.core.omissions import Omissions
from samehand.stylometry.text.quotations import strip_borrowed, without_gutenberg

OWN = (
    "In 1998 the harbour board met twice, and on both occasions it put off the question of the "
    "light until the money for the new wall had been found and spent on something else."
)
THEIRS = "Whoever keeps a light must trim it nightly, whether or not a ship is due. " * 2
SOURCES = [
    "Harbour Board (1998). Minutes of the Year, with an Index of Wrecks. Port Press, pp. 3-9.",
    "Light Service. Rules for Keepers. 2nd ed. Coast Office, 2004.",
]
ESSAY = [OWN, f"> {THEIRS}", OWN, "5. References", *SOURCES, OWN, "--", "Records Office, Quay 4"]


def strip_gutenberg(text):
    omissions = Omissions()
    book = without_gutenberg(text, omissions)
    return book, sum(omission.words for omission in omissions.records())


def laid_out(paragraphs, width, line_end):
    return "\n\n".join(textwrap.fill(each, width) for each in paragraphs).replace("\n", line_end)


@pytest.mark.parametrize("line_end", ["\n", "\r\n", "\r"])
@pytest.mark.parametrize("width", [40, 60, 72, 100, 1000])
def test_the_same_words_go_however_the_text_is_laid_out(width, line_end):
    text, omitted = strip_borrowed(laid_out(ESSAY, width, line_end))
    assert text.split() == OWN.split() * 3
    assert omitted == {"quotations": 30, "bibliography": 28, "signature": 4}


@pytest.mark.parametrize(
    ("text", "kept"),
    [
        ("> Will you come?\nYes, gladly.", "Yes, gladly."),
        ("You said:\n> one\n>> two\n>\nI agree.", "You said: I agree."),
        (f"{OWN}\n> {THEIRS}\n{OWN}", f"{OWN} {OWN}"),
        ("It is done.\n\nKind regards,\nRecords Office\n0123 456", "It is done. Kind regards,"),
        ("It is done.\n\nSent from my iPhone\n", "It is done."),
    ],
)
def test_the_author_s_words_round_a_borrowed_passage_stay(text, kept):
    assert " ".join(strip_borrowed(text)[0].split()) == kept


@pytest.mark.parametrize(
    "text",
    [
        ">>Kommst du mit?<< fragte er.\r\n\r\n>Nein<, sagte sie.",
        ">> Kommst du mit? << fragte er.",
        "The gauge is to be read again whenever the level is\n> 5 feet above the mark on the wall.",
        f"{OWN}\n\nSources\n\n{OWN}\n\n{OWN}",
        f"{OWN}\n\n--\n\nAnd that was the last we heard of it.",
        f"{OWN}\n\nThanks\n\nfor nothing, was all that she said to it.",
    ],
)
def test_an_author_s_own_prose_is_untouched(text):
    assert strip_borrowed(text) == (text, {})


@pytest.mark.parametrize("width", [30, 72, 1000])
def test_gutenberg_s_notices_go(width):
    header = ["A Project Gutenberg eBook", "*** START OF THE PROJECT GUTENBERG EBOOK THE LIGHT ***"]
    footer = ["End of Project Gutenberg's The Light", "*** END OF THE PROJECT GUTENBERG EBOOK ***"]
    notices = [*header, "Produced by volunteers", *footer, "Terms of use."]
    text, words = strip_gutenberg(laid_out([*notices[:3], OWN, *notices[3:]], width, "\r\n"))
    assert (text.split(), words) == (OWN.split(), len(" ".join(notices).replace("***", "").split()))


def test_writing_about_gutenberg_is_no_notice():
    text = "By the end of Project Gutenberg as a hobby, Gutenberg had many heirs."
    assert strip_gutenberg(text) == (text, 0)


@given(st.lists(st.sampled_from([*"\n\n\r >\xa0<", "> ", "--", "Best", "Sources", OWN, *SOURCES])))
def test_words_are_only_ever_removed(pieces):
    text = "".join(pieces)
    kept, omitted = strip_borrowed(text)
    remaining = iter(text.split())
    assert all(word in remaining for word in kept.split())
    assert bool(omitted) == (kept != text)


@pytest.mark.external
def test_novels_lose_nothing(corpora):
    paths = sorted(corpora.glob("novels_*/*.txt"))
    assert paths
    assert [p.name for p in paths if strip_borrowed(p.read_text(encoding="utf-8"))[1]] == []
