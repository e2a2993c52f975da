import contextlib

import pytest
from hypothesis import given
from hypothesis import strategies as st

from samehand.formats.parsing.encodings import decode_text, unix_lines
from samehand.stylometry.core.errors import InputError

SPANISH = "El niño volvió del río después de la lluvia. ¿Quién le había dicho que sería fácil?"
FRENCH = "Le cœur léger, elle a payé 5 € pour un café près de la fenêtre, déjà fermée à clé."
ENGLISH = "“We didn’t wait,” she said – the café was shut, and the naïve plan had cost £5."
GREEK = "Άρχισε να βρέχει όταν φτάσαμε στο λιμάνι, και κανείς δεν ήξερε πότε θα φύγει το πλοίο."
POLISH = "Książka leżała na środku stołu, a źródło światła gasło, gdy wrócił późną nocą do domu."
CZECH = "Včera večer jsme šli přes náměstí a žádný z nás nevěděl, kdy přijede další vlak."
RUSSIAN = "Вчера вечером мы долго шли вдоль реки, и никто не знал, когда придёт последний поезд."


@pytest.mark.parametrize(
    ("text", "encoding"),
    [
        (ENGLISH, "cp1252"),
        ("It was a naïve plan, and we knew it. " * 40, "cp1252"),
        ("We had meant to stay for a week. " * 30 + "Señor, à bientôt.", "cp1252"),
        (SPANISH, "iso8859-1"),
        (FRENCH, "cp1252"),
        (FRENCH, "iso8859-15"),
        (GREEK, "cp1253"),
        (GREEK, "iso8859-7"),
        (POLISH, "cp1250"),
        (POLISH, "iso8859-2"),
        (CZECH, "cp1250"),
        (CZECH, "iso8859-2"),
        (RUSSIAN, "cp1251"),
        (RUSSIAN, "iso8859-5"),
        (ENGLISH, "utf-16-le"),
        (GREEK, "utf-16-be"),
        (RUSSIAN, "utf-16-le"),
    ],
    ids=lambda value: value[:12],
)
def test_an_unmarked_encoding_is_read_rightly_and_recorded_as_a_guess(text, encoding):
    decoded = decode_text(text.encode(encoding), "a.txt")
    assert (decoded.text, decoded.guessed) == (text, True)


@pytest.mark.parametrize("encoding", ["utf-8", "utf-8-sig", "utf-16", "utf-32"])
def test_unicode_is_no_guess(encoding):
    decoded = decode_text(GREEK.encode(encoding), "a.txt")
    assert (decoded.text, decoded.guessed, decoded.warnings) == (GREEK, False, ())


def test_accents_that_come_late_in_a_long_text_decide():
    text = "Nothing but plain letters here. " * 9000 + POLISH
    assert decode_text(text.encode("cp1250"), "a.txt").text == text


def test_an_unsupported_encoding_is_named_in_a_warning():
    decoded = decode_text((RUSSIAN * 3).encode("koi8-r"), "a.txt")
    assert decoded.text == RUSSIAN * 3
    assert "koi8" in decoded.warnings[0]


def test_the_language_settles_a_close_call():
    assert decode_text(b"vino \xe8 ", "a.txt", language="it").text == "vino è "
    assert decode_text(b"ve\xe8er", "a.txt", language="cs").text == "večer"


def test_a_stray_byte_in_utf8_does_not_garble_the_rest():
    decoded = decode_text(GREEK.encode() + b" don\x92t", "a.txt")
    assert decoded.text == GREEK + " don’t"
    assert "1 byte" in decoded.warnings[0]


def test_valid_utf8_overrules_a_declaration():
    assert decode_text(CZECH.encode(), "a", declared="windows-1250").text == CZECH


def test_binary_data_is_refused():
    with pytest.raises(InputError, match=r"a\.txt: is not text"):
        decode_text(bytes(range(256)) * 4, "a.txt")


def test_every_line_end_becomes_one_line_feed():
    assert unix_lines("a\r\nb\rc\r\r\nd\r\re") == "a\nb\nc\nd\n\ne"


@given(st.binary(max_size=200))
def test_any_bytes_give_writable_text_or_a_refusal(data):
    with contextlib.suppress(InputError):
        text = decode_text(data, "a.txt").text
        assert text.encode().decode() == text


@pytest.mark.external
@pytest.mark.parametrize(
    ("pattern", "encoding"),
    [("GR*", "cp1253"), ("GR*", "iso8859-7"), ("SP*", "cp1252"), ("EN*", "cp1252")],
)
def test_published_prose_survives_each_encoding(corpora, pattern, encoding):
    paths = sorted(corpora.glob(f"pan13/train/{pattern}/*.txt"))
    assert paths
    for path in paths:
        data = path.read_text(encoding="utf-8-sig").encode(encoding, "ignore")
        assert decode_text(data, path.name).text == data.decode(encoding), path
