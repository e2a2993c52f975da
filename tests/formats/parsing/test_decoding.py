import contextlib

import pytest
import webencodings
from hypothesis import given
from hypothesis import strategies as st

from samehand.formats.parsing.decoding import decode_text
from samehand.stylometry.core.errors import InputError
from samehand.stylometry.text.lines import unix_lines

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
        ("It was a naïve plan, and we knew it when the others had gone home.", "cp1252"),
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
        (RUSSIAN, "koi8-r"),
        (RUSSIAN + " Я стояла у моста.", "mac-cyrillic"),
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


def test_a_byte_that_comes_late_in_a_long_text_is_seen():
    text = "Nothing but plain letters here. " * 9000 + ENGLISH
    assert decode_text(text.encode("cp1252"), "a.txt").text == text


def test_a_doubtful_guess_comes_with_a_warning():
    decoded = decode_text(GREEK.encode() + b" don\x92t", "a.txt")
    assert "doubtful guess; save it as UTF-8" in decoded.warnings[0]


@pytest.mark.parametrize("data", [b"", b"plain", b"1 +AGE- and ~{ab~}", b"\xef\xbb\xbfmarked"])
def test_ascii_and_marked_utf8_are_recorded_as_utf8(data):
    assert decode_text(data, "a.txt") == (data.decode("utf-8-sig"), "utf-8", False, ())


@pytest.mark.parametrize(
    ("label", "encoding", "text"),
    [
        ("iso-8859-9", "cp1254", "“Işığı aç” dedi…"),
        ("ISO-8859-1", "cp1252", "l’été – 5 €"),
        ("latin2", "iso8859-2", "večer"),
        ("gb2312", "gbk", "這個问题"),
        ("ks_c_5601-1987", "cp949", "똠방각하"),
        ("iso-8859-8-i", "iso8859-8", "שלום"),
        ("windows-874", "cp874", "สวัสดี"),
        ("x-mac-cyrillic", "mac-cyrillic", "Я тут"),
        ("iso-2022-jp", "iso2022-jp", "こんにちは"),
        ("Shift_JIS", "cp932", "①こんにちは"),
    ],
)
def test_a_label_means_what_mail_clients_take_it_to_mean(label, encoding, text):
    decoded = decode_text(text.encode(encoding), "a", declared=label)
    assert (decoded.text, decoded.guessed, decoded.warnings) == (text, False, ())


@pytest.mark.parametrize("label", ["us-ascii", "utf-8", "unknown-8bit", "é", "iso-2022-cn"])
def test_a_label_that_says_nothing_leaves_the_choice_open(label):
    assert decode_text(RUSSIAN.encode("cp1251"), "a", declared=label).text == RUSSIAN


def test_every_label_of_the_encoding_standard_is_usable():
    for label in webencodings.LABELS:
        assert decode_text(b"plain", "a", declared=label).text == "plain"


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
