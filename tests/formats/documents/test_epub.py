import pytest

from samehand.stylometry.core.errors import InputError


def test_a_book_is_its_spine_in_order_without_the_publishers_pages(read, epub):
    pages = {
        "part two": '<p>Two<a epub:type="noteref">1</a>.</p><aside epub:type="footnote">no</aside>',
        "one": '<p>On<span epub:type="pagebreak" title="2"/>e.</p><p class="x">no</p>',
        "title": '<section epub:type="titlepage"><p>no</p></section>',
        **dict.fromkeys(("nav", "rights", "answers", "unlisted"), "<p>no</p>"),
    }
    order = ("title", "rights", "nav", "one", "part two", "one")
    spine = "".join(f'<itemref idref="{id}"/>' for id in order)
    guide = (
        '<reference type="copyright-page" href="rights.xhtml"/>'
        '<reference type="toc" href="one.xhtml#list"/>'
    )
    book = epub(
        pages,
        spine + '<itemref idref="answers" linear="no"/>',
        guide,
        {"s.css": ".x {display: none}"},
        '<link rel="stylesheet" href="../s.css"/>',
    )
    document = read(book)
    assert document.text == "One.\n\nTwo."
    assert document.omitted == {
        "front and back matter": 3,
        "generated text": 1,
        "hidden text": 1,
        "notes": 2,
    }


def test_a_locked_page_is_refused_but_an_obscured_font_is_not(read, epub):
    def locking(name):
        lock = f'<e><CipherReference URI="{name}"/></e>'
        return epub({"one": "<p>One.</p>"}, files={"META-INF/encryption.xml": lock})

    assert read(locking("b/font.otf")).text == "One."
    with pytest.raises(InputError, match="DRM"):
        read(locking("b/one.xhtml"))


def test_a_book_without_pages_is_refused(read, epub):
    with pytest.raises(InputError, match="no pages of text"):
        read(epub({}))


def test_a_sheet_that_is_linked_many_times_counts_once_in_its_last_place(read, epub):
    sheets = {"hide.css": ".x {display: none}", "show.css": ".x {display: block}"}
    hide, show = (f'<link rel="stylesheet" href="../{name}"/>' for name in sheets)
    page = {"one": '<p>Words.</p><p class="x">no</p>'}
    book = epub(page, files=sheets, head=(hide + show) * 1000 + hide)
    assert read(book).text == "Words."
