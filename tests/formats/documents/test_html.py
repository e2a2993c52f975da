import pytest

from samehand.stylometry.core.errors import InputError

SHEET = (
    "<style>.a, #b {display: none} .c {display: none} .c.open {display: inline}"
    "p .d {visibility: hidden} div .e {display: none} @media print {.f {display: none}}</style>"
)


@pytest.mark.parametrize(
    "unread",
    [
        *(f"<span {attribute}>no</span>" for attribute in ("class=a", "id=b", "class=d")),
        '<span style="DISPLAY : none !important">no</span>',
        '<span style="font-size: 0">no</span>',
        '<span style="opacity:0">no</span>',
        '<span style="opacity:0.00">no</span>',
        '<span style="display:none; opacity:1">no</span>',
        '<span style="opacity:0; display:inline">no</span>',
        '<span style="left:-9999px; display:inline">no</span>',
        '<span style="display:none !important; display:inline">no</span>',
        '<style>u {display: none !important}</style><u style="display:inline">no</u>',
        '<span style="color: rgb(255,255,255)">no</span>',
        '<span style="position:absolute; left:-9999px">no</span>',
        '<span style="mso-hide:all">no</span>',
        "<font color=white>no</font>",
        '<sup><a href="#n1">[1]</a></sup>',
        '<a href="#n1"><sup>1</sup></a>',
        '<span class="pagenum">[12]</span>',
        '<span epub:type="pagebreak">12</span>',
        "<sdfield type=DATETIME>no</sdfield>",
    ],
)
def test_what_a_browser_hides_is_left_out_and_counted(read, unread):
    document = read(f"<p>It is so {unread}.</p>{SHEET}", "a.html")
    assert (document.text, sum(document.omitted.values())) == ("It is so.", 1)


@pytest.mark.parametrize(
    "page",
    [
        *(f'{SHEET}<p class="{name}">Seen.' for name in ("c open", "e", "f")),
        '<p style="visibility:hidden">no <b style="visibility:visible">Seen.</b>',
        '<style>p {left: -9999px; opacity: 0}</style><p style="left:0; opacity:.5">Seen.',
        '<style>p {display: block !important}</style><p style="display:none">Seen.',
        '<p style="font-size:0"><b style="font-size:1rem">Seen.</b>',
        '<font color="hsl(0,1e999%,1e999%)">Seen.',
        '<body bgcolor="#000"><p style="color:white">Seen.',
        '<link rel=stylesheet href="dark.css"><p style="color:white">Seen.',
        "<style>:root {background: #111} p {color: #fff}</style><p>Seen.",
        '<body style="display:none"><p>Seen.',
        '<div class="dropcap">S</div><p>een.',
        "<table><tr><td><p>S</p></td></tr></table>\n<p>\neen.",
        "<main></main><p>Seen.<dialog>no</dialog><video>no</video>",
        '<?xml version="1.0"?><div>Seen.<br></div>',
    ],
)
def test_what_a_browser_shows_is_read(read, page):
    assert read(page, "a.html").text == "Seen."


def test_a_browser_adds_the_marks_of_an_inline_quotation(read):
    assert read("<p><q>Yes,</q> she said.", "a.html").text == "“Yes,” she said."


@pytest.mark.parametrize("value", ["9" * 5000, "(" * 2000], ids=["number", "nesting"])
@pytest.mark.parametrize("page", ["<style>p {color: %s}</style><p>A", '<p style="color: %s">A'])
def test_a_style_that_cannot_be_parsed_is_refused_by_name(read, page, value):
    with pytest.raises(InputError, match=r"^a\.html: has a style"):
        read(page % value, "a.html")


@pytest.mark.parametrize("selector", ["p > b", "i + b", "[lang=x]", "b:last-child", "p :not(i)"])
def test_any_selector_may_hide_text(read, selector):
    page = f"<style>{selector}, i::after {{display: none}}</style><p><i>Seen.</i><b lang=x>no</b>"
    assert read(page, "a.html").text == "Seen."


def test_a_selector_that_would_search_for_ever_is_refused(read, monkeypatch):
    monkeypatch.setattr("samehand.formats.documents.extraction.MAX_MARKUP", 20_000)
    with pytest.raises(InputError, match="more markup than the limit"):
        read(f"<style>p {'b ' * 12}i {{display: none}}</style>{'<b>' * 99}<i>a", "a.html")


@pytest.mark.parametrize(("first_line", "is_quotation"), [("0", True), ("-36pt", False)])
def test_a_hanging_indent_is_no_quotation(read, first_line, is_quotation):
    style = f"margin: 0 36pt; text-indent: {first_line}"
    page = f'<p>{"Some own words. " * 40}</p><p style="{style}">{"Set in further. " * 10}</p>'
    assert ("> Set in" in read(page, "a.html").text) == is_quotation
