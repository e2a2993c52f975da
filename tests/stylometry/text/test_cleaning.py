import html
import textwrap
import unicodedata

import pytest
from hypothesis import given
from hypothesis import strategies as st

from samehand.stylometry.text import cleaning
from samehand.stylometry.text.cleaning import CleaningSettings, clean, fold_diacritics

EVERYTHING = CleaningSettings(citations=True, formulas=True, non_words=True, diacritics="fold")
TYPED = (
    '"It\'s a well-known café," she said -- and the first officer, a self-taught man, '
    "waited... Nobody came.\n\nThe office stayed shut -- all of it -- until the afternoon."
)


def cleaned(text, settings=None):
    return clean(text, settings or CleaningSettings())[0]


def wrapped(text, width):
    return "\n\n".join(textwrap.fill(part, width) for part in text.split("\n\n"))


SAVED = {
    "crlf": TYPED.replace("\n", "\r\n"),
    "cr": TYPED.replace("\n", "\r"),
    "byte-order mark": "\ufeff" + TYPED,
    "decomposed": unicodedata.normalize("NFD", TYPED),
    "no-break spaces": TYPED.replace(" ", "\u00a0"),
    "double spaces and tabs": TYPED.replace(" the ", "\tthe  "),
    "soft hyphens": TYPED.replace("after", "af\u00adter\u00ad\n"),
    "ligatures": TYPED.replace("ffi", "ﬃ").replace("fi", "ﬁ"),
    "curly quotes": TYPED.replace('"I', "“I").replace('"', "”").replace("'", "’"),
    "guillemets": TYPED.replace('"I', "»I").replace('"', "«"),
    "ellipsis": TYPED.replace("...", "…"),
    "em dashes": TYPED.replace(" -- ", "—"),
    "en dashes": TYPED.replace("--", "–"),
    "spaced hyphens": TYPED.replace("--", "-"),
    "escaped": html.escape(TYPED),
    "named entities": TYPED.replace("'", "&rsquo;").replace(" -- ", " &ndash;&nbsp;"),
    "terminal colours": TYPED.replace("well", "\x1b[1;32mwell\x1b[0m"),
    "end-of-file mark": TYPED + "\x1a",
    **{f"wrapped at {width}": wrapped(TYPED, width) for width in (14, 21, 37)},
}


@pytest.mark.parametrize("form", SAVED)
def test_how_a_file_was_saved_is_not_style(form):
    assert SAVED[form] != TYPED
    assert cleaned(SAVED[form]) == (
        '"It\'s a well-known café," she said—and the first officer, a self-taught man, '
        "waited... Nobody came.\nThe office stayed shut—all of it—until the afternoon."
    )


@pytest.mark.parametrize(
    "text", ["今天天气很好，我们去公园。他说「好」吧，" * 9, "วันนี้อากาศดีมาก" * 9]
)
def test_wrapping_a_script_without_spaces_changes_nothing(text):
    for width in range(12, 41):
        lines = [text[at : at + width] for at in range(0, len(text), width)]
        assert cleaned("\n".join(lines)) == text


def test_both_forms_of_the_greek_marks_are_one():
    assert cleaned("τι\u037e ναι\u0387") == "τι; ναι·"


@pytest.mark.parametrize(
    ("key", "text", "left"),
    [
        ("markup", '<p class="a">Hi <b>you</b> all<br/></p>', "Hi you all"),
        ("markup", r"A \emph{very} good one \cite{x} too", "A very good one too"),
        ("markup", "See https://example.org/a?b=1 or ask me@example.org now", "See or ask now"),
        ("citations", "It holds [3], [4, 5] and more.", "It holds, and more."),
        ("citations", "It holds (Lee et al., 2001: 4) as Roe (1999a) says", "It holds as Roe says"),
        ("formulas", "Then $x^2$ and a = b + 1 hold", "Then and hold"),
        ("non_words", "By DFT-Eq.(6.1) we get H2O.", "By we get ."),
        ("non_words", "The 19th - and last", "The —and last"),
    ],
)
def test_each_kind_of_noise_has_its_key(key, text, left):
    assert cleaned(text, CleaningSettings(**{key: True})) == left
    assert len(cleaned(text, CleaningSettings(**{key: False}))) > len(left)


@pytest.mark.parametrize(
    "text",
    [
        "It cost $5 and then $6.50, or 10% more.",
        "He came (as usual) at 9:30 [sic] with A & B.",
        "It ended in 1990—and nobody minded.",
    ],
)
def test_prose_that_looks_like_noise_stays(text):
    assert cleaned(text, EVERYTHING) == text


@pytest.mark.parametrize(
    ("how", "folded"),
    [
        ("keep", "¿Año? Straße, ήθος· किताब"),
        ("fold", "¿Ano? Strasse, ηθος· किताब"),
        ("transliterate", "¿Ano? Strasse, ethos· kitaab"),
    ],
)
def test_folding_leaves_marks_and_vowel_signs_alone(how, folded):
    assert fold_diacritics("¿Año? Straße, ήθος· किताब", how) == folded


def test_gutenbergs_notices_are_dropped_and_counted():
    text, omitted = clean(
        "A notice here\n*** START OF THE PROJECT GUTENBERG EBOOK X ***\nThe tale.\n"
        "*** END OF THE PROJECT GUTENBERG EBOOK X ***\nA licence",
        CleaningSettings(),
    )
    assert text == "The tale."
    assert omitted["Project Gutenberg's notices"] >= 5


@given(st.text() | st.text("a1 \n-—$=<>&;#[]()\\@."))
def test_any_text_becomes_full_lines_that_can_be_written(text):
    left = cleaned(text, EVERYTHING)
    assert all(left.splitlines()) and "\n".join(left.splitlines()) == left
    assert left.encode().decode() == left


def test_noise_is_reported_with_its_reason():
    _, (found,) = cleaning.clean_and_report("See www.example.org now", CleaningSettings())
    assert found == ("addresses", "a web address", 1, ("www.example.org",))


def test_a_pile_of_combining_marks_is_cut_before_it_is_sorted():
    assert len(cleaned("x" + "\u0301\u200b\u0316" * 150_000 + " y")) == len("x y") + 30


@pytest.mark.parametrize("count", [9_000, 40_000])
def test_a_very_long_text_is_sampled_from_start_to_end(monkeypatch, count):
    monkeypatch.setattr(cleaning, "MAX_CHARACTERS", 50_000)
    words = [f"w{number}" for number in range(count)]
    text, omitted = clean(" ".join(words), CleaningSettings())
    kept = text.split()
    assert 45_000 < len(text) <= 50_000 and (kept[0], kept[-1]) == (words[0], words[-1])
    assert set(kept) < set(words) and len(set(kept)) == len(kept)
    assert omitted == {"excess length": count - len(kept)}


def test_line_ends_that_were_converted_twice_make_no_new_paragraph():
    assert clean("One line,\r\r\nand the next.", EVERYTHING) == clean(
        "One line,\nand the next.", EVERYTHING
    )
