"""What holds for every reader, on generated documents."""

import html

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from samehand.stylometry.core.errors import InputError

WORDS = st.text("abcxyzéßжλ", min_size=2, max_size=8)
# Each word is shown, or hidden in one of two ways.
PARAGRAPHS = st.lists(st.lists(st.tuples(WORDS, st.integers(0, 2)), max_size=6), max_size=4)
WORD_RUN = "<w:r><w:rPr>%s</w:rPr><w:t>{} </w:t></w:r>"
PAGE = "<p>{}</p>", "{} ", "<span hidden=''>{} </span>", "<del>{} </del>"
FORMS = {
    "docx": (
        "<w:p>{}</w:p>",
        WORD_RUN % "",
        WORD_RUN % "<w:vanish/>",
        f"<w:del>{WORD_RUN % ''}</w:del>",
    ),
    "odt": ("<t:p>{}</t:p>", "{} ", "<t:date>{}</t:date>", "<t:note><t:p>{}</t:p></t:note>"),
    "tei": ("<p>{}</p>", "{} ", "<note>{}</note>", "<del>{}</del>"),
    "rtf": (r"{}\par ", "{} ", r"{{\v {} }}", r"{{\footnote {} }}"),
    "md": ("{}\n\n", "{} ", "<del>{} </del>", "<span hidden>{} </span>"),
    "html": PAGE,
    "epub": PAGE,
}


@pytest.fixture(scope="session")
def written(docx, odt, tei, epub):
    wrap = {
        "docx": docx,
        "odt": odt,
        "tei": tei,
        "epub": lambda body: epub({"one": body}),
        "rtf": lambda body: rf"{{\rtf1 {body}}}".encode(),
        "html": lambda body: f"<html><body>{body}".encode(),
        "md": lambda body: f"Opening words.\n\n{body}".encode(),
    }

    def written(kind, paragraphs):
        block, *ways = FORMS[kind]
        escape = html.escape
        if kind == "rtf":
            escape = lambda word: "".join(rf"\u{ord(char)}?" for char in word)  # noqa: E731
        runs = ("".join(ways[way].format(escape(word)) for word, way in p) for p in paragraphs)
        return wrap[kind]("".join(map(block.format, runs)))

    return written


@pytest.mark.parametrize("kind", FORMS)
@settings(max_examples=40)
@given(paragraphs=PARAGRAPHS)
def test_each_word_is_read_once_or_counted_as_left_out(read, written, kind, paragraphs):
    document = read(written(kind, paragraphs), f"a.{kind}")
    shown = [[word for word, way in paragraph if not way] for paragraph in paragraphs]
    found = [part.split() for part in document.text.removeprefix("Opening words.").split("\n\n")]
    assert list(filter(None, found)) == list(filter(None, shown))
    counted = sum(n for cause, n in document.omitted.items() if cause != "metadata")
    assert counted == sum(map(len, paragraphs)) - sum(map(len, shown))


@pytest.mark.parametrize("kind", FORMS)
@settings(max_examples=60)
@given(place=st.integers(0, 3000), patch=st.binary(max_size=3), cut=st.integers(0, 9))
def test_a_damaged_file_is_read_or_refused_by_name(read, written, kind, place, patch, cut):
    whole = written(kind, [[("café", 0), ("ab", 1), ("xy", 2)]] * 2)
    at = place % len(whole)
    try:
        text = read(whole[:at] + patch + whole[at + cut :], f"a.{kind}").text
    except InputError as error:
        assert str(error).startswith(f"a.{kind}") and "\n" not in str(error)
    else:
        assert text.encode().decode() == text


OWN, THEIRS = "My own words go on. " * 9, "Their words go on. " * 7
INSETS = {
    "docx": (
        "<w:p><w:t>{}</w:t></w:p>",
        '<w:p><w:pPr><w:ind w:left="720" w:right="{right}"/></w:pPr><w:t>{}</w:t></w:p>',
    ),
    "odt": ("<t:p>{}</t:p>", '<t:p t:style-name="In{right}">{}</t:p>'),
    "rtf": (r"\pard {}\par ", r"\pard\li720\ri{right} {}\par "),
    "html": ("<p>{}", '<p style="margin: 0 {right}px 0 .5in">{}'),
}


@pytest.mark.parametrize("kind", INSETS)
@pytest.mark.parametrize(
    ("before", "right", "copies", "is_quotation"),
    [
        (OWN + "She wrote:", 0, 1, True),
        (OWN, 720, 1, True),
        (OWN, 0, 1, False),
        ("A heading", 720, 1, False),
        (OWN + "It goes on:", 720, 4, False),
    ],
)
def test_an_indent_makes_a_quotation_only_with_a_further_sign(
    read, docx, odt, kind, before, right, copies, is_quotation
):
    flush, inset = INSETS[kind]
    body = flush.format(before) + copies * inset.format(THEIRS, right=right) + flush.format(OWN)
    margins = f's:margin-left="1.27cm" s:margin-right="{right}pt"'
    files = {
        "docx": lambda: docx(body),
        "odt": lambda: odt(body, f'<s:style s:name="In{right}"><s:any {margins}/></s:style>'),
        "rtf": lambda: rf"{{\rtf1{{\stylesheet{{Normal;}}}}{body}}}",
        "html": lambda: body,
    }
    assert ("> Their" in read(files[kind](), f"a.{kind}").text) == is_quotation
