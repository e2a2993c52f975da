import pytest

from samehand.formats.documents import decode_document
from samehand.stylometry.core.errors import InputError


def test_a_page_gives_what_its_author_wrote():
    page = """<html><head><title>Site</title><style>p {}</style></head><body><nav>Home</nav>
        <p>One <i>para</i>graph,\n  wrapped &amp; all.<!-- no --><script>no()</script>
        <p hidden>Hidden.<p>Two<br>lines<del> less</del>.<blockquote><p>Theirs.</blockquote>
        <footer>Rights</footer>"""
    expected = "One paragraph, wrapped & all.\n\nTwo\nlines.\n\n> Theirs."
    assert decode_document(page.encode(), "a.html").text == expected


def test_the_main_element_is_the_text_where_there_is_one():
    assert decode_document(b"<div>Menu</div><main>Story</main>", "a.htm").text == "Story"


def test_unclosed_tags_lose_no_text():
    assert decode_document(b"<font>a " * 5000, "a.html").text.split() == ["a"] * 5000


def test_a_page_s_declared_encoding_is_used():
    document = decode_document('<meta charset="iso-8859-7"><p>Ά'.encode("iso8859-7"), "a.html")
    assert (document.text, document.encoding_guessed) == ("Ά", False)


def test_markdown_gives_its_prose():
    source = (
        "---\ntitle: x\n---\n# Head\n\nSome *stress*[^1], a [link](b.html) and\n2 < 3.\n\n"
        "    Indented prose.\n\n```\ncode\n```\n\n> Theirs,\nwrapped.\n\n- item\n\n[^1]: A note.\n"
    )
    expected = (
        "Head\n\nSome stress, a link and 2 < 3.\n\nIndented prose.\n\n> Theirs, wrapped.\n\nitem"
    )
    assert decode_document(source.encode(), "a.md").text == expected


def message(body, kind="text/plain", more=""):
    return f"Message-ID: <1@example.org>\r\nContent-Type: {kind}\r\n{more}\r\n{body}".encode()


@pytest.mark.parametrize(
    "data",
    [
        message("Yes, gladly.\n\nOn 3 May, someone\n<a@example.org> wrote:\n\n> Will you?\n>> Or"),
        message("> Will you?\nYes, gladly."),
        message("Yes, gladly.\n\n-----Original Message-----\nWill you?"),
        message("Yes, gladly.\n\nVon: a@example.org\nGesendet: Montag\n\nWill you?"),
        message("<p>Yes, gladly.<blockquote>Will you?</blockquote>", "text/html"),
        message("Yes, gla \ndly.\n\n> Will you?", "text/plain; format=flowed; delsp=yes"),
    ],
)
def test_an_e_mail_loses_what_it_answers(data):
    document = decode_document(data, "saved without an extension")
    assert document.text == "Yes, gladly."
    assert document.omitted["quoted replies"] >= 2


def test_an_e_mail_s_body_is_found_and_decoded():
    parts = (
        "--b\nContent-Type: text/plain; charset=windows-1253\n"
        "Content-Transfer-Encoding: quoted-printable\n\n=ED=E1=\n=E9\n"
        "--b\nContent-Disposition: attachment\n\nNot this.\n--b--"
    )
    assert decode_document(message(parts, "multipart/mixed; boundary=b"), "a.eml").text == "ναι"
    with pytest.raises(InputError, match="no text"):
        decode_document(message("x", "image/png"), "a.eml")
