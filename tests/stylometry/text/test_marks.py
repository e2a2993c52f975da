import pytest
from hypothesis import given
from hypothesis import strategies as st

from samehand.stylometry.text.cleaning import canonical


@pytest.mark.parametrize(
    ("opening", "closing"),
    [
        *["“”", "„“", "””", "«»", "»«", "»»", "＂＂", "❝❞", "″″", "\x93\x94", "〝〞"],
        *[("''", "''"), ("``", "''"), ("``", '"'), ("´´", "´´"), ("‘‘", "’’"), ("’’", "’’")],
        *[(",,", "''"), (",,", '"'), ("‚‚", "‘‘"), ("<<", ">>"), (">>", "<<"), ("<< ", " >>")],
        *[("« ", " »"), ("«\u00a0", "\u00a0»"), ("«\u202f", "\u202f»")],
    ],
)
def test_double_quotation_marks_have_one_form(opening, closing):
    text = "{0}Is it far?{1} she asked ({0}twice{1}), and then: {0}It's late{1}."
    assert canonical(text.format(opening, closing)) == text.format('"', '"')


def test_a_quotation_inside_a_quotation_keeps_its_order():
    assert canonical("```No,' he said `no.'''") == canonical("“‘No,’ he said ‘no.’”")


@pytest.mark.parametrize("apostrophe", [*"’‘´`ʼ′＇｀᾽΄\x92", "''"])
def test_apostrophes_have_one_form(apostrophe):
    assert canonical(f"It{apostrophe}s so, isn{apostrophe}t it") == "It's so, isn't it"


@pytest.mark.parametrize(
    "dash", ["—", " — ", "–", " – ", "--", " -- ", "---", " - ", "——", " - - ", "⸺", "\x97", " − "]
)
def test_dashes_have_one_form(dash):
    assert canonical(f"It came{dash}late{dash}at last") == "It came—late—at last"


@pytest.mark.parametrize(
    ("typed", "plain"),
    [
        ("-Hola -dijo él-, ven.\n- No.", "—Hola—dijo él—, ven.\n—No."),
        ("1914–18, 1914--18, 1914-18", "1914-18, 1914-18, 1914-18"),
        ("So… so. . . so . . . so\u00a0.\u00a0.\u00a0. so\x85\n", "So... so... so... so... so..."),
        ("An end. . . . Then", "An end.... Then"),
        ("one\x85two", "one two"),
        ("red‚ green", "red, green"),
        ("½ a mile", "1/2 a mile"),
        ("Auf\u200clage \u202bis\u202c wo\u2063rd", "Auflage is word"),
        ("ţară şi", "țară și"),
    ],
)
def test_what_a_program_or_a_keyboard_chose_is_not_style(typed, plain):
    assert canonical(typed) == plain


@pytest.mark.parametrize(
    "habit",
    [
        "'Single' and \"double\"",
        "so.. and so..... and so ... on",
        "What ?! No!! Well,, maybe",
        "a well-known -5 and x << y",
        "می\u200cخواهم",
        "şu taş",
    ],
)
def test_what_only_the_writer_chose_stays(habit):
    assert canonical(habit) == habit


@given(st.lists(st.sampled_from(["a", "b c", " ", "“d”", "e’s", " – ", "…", ", ", "\n"])))
def test_typed_and_autocorrected_text_are_one(pieces):
    corrected = " ".join(pieces)
    typed = corrected.translate(str.maketrans({"“": "``", "”": "''", "’": "'", "–": "--"}))
    assert canonical(typed.replace("…", "...")) == canonical(corrected)
