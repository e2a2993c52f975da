import pytest

from samehand.stylometry.text.headings import main_text, skip_front_matter

PROSE = "It rained for a week, and nobody in the valley went out of doors. " * 3
FRONT = "THE WET VALLEY\n\nby Ann Example\n\n" + "".join(f"Chapter {n}\n" for n in range(15))


@pytest.mark.parametrize("newline", ["\n", "\r\n"])
def test_title_author_and_contents_are_skipped(newline):
    assert skip_front_matter(f"{FRONT}\n{PROSE}".replace("\n", newline)) == PROSE


def test_they_are_skipped_in_a_script_without_spaces():
    prose = "雨下了一个星期，山谷里没有人出门。" * 5
    assert skip_front_matter(f"山谷\n\n作者：某人\n\n{prose}") == prose


@pytest.mark.parametrize("text", ["", PROSE, '"Yes."\n\n"No."\n\n' * 100 + PROSE])
def test_a_text_without_front_matter_is_whole(text):
    assert skip_front_matter(text) == text


def test_a_book_loses_its_dedication_too():
    dedication = "To my sister, who read all of it and said that she liked some of it. " * 2
    book = f"{FRONT}\n{dedication}\n\n" + f"{PROSE}\n\n" * 600
    left = skip_front_matter(book)
    assert left.lstrip().startswith(PROSE)
    assert len(book) - len(left) < 3000


def test_gutenbergs_notices_go_first():
    start, end = (f"*** {edge} OF THE PROJECT GUTENBERG EBOOK X ***" for edge in ("START", "END"))
    notice = "this is a notice that is long enough to pass for prose " * 4
    assert (
        main_text(f"{notice}\n\n{start}\n{FRONT}\n{PROSE}\n{end}\n{notice}").strip()
        == PROSE.strip()
    )
