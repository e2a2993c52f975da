"""Recognises the headings of books, chapters, acts and scenes, and front matter, in plain text."""

import re

import regex

from samehand.stylometry.core.omissions import Omissions, unspaced_words
from samehand.stylometry.text.quotations import without_gutenberg

BOOK, CHAPTER, SCENE = range(3)
"""Depths. An act, a canto and a prologue have a chapter's, and a letter has a scene's."""

_NAMES = {
    BOOK: "book|volume|vol\\.|part|buch|band|teil|theil|livre|tome|partie|libro|livro|parte|deel"
    "|księga|tom|część|книга|том|часть",
    CHAPTER: "chapter|canto|stave|act[eou]?s?|atto|akt|aufzug|jornada|kapitel|capitel|gesang"
    "|chapitre|chant|cap[ií]tulo|capitolo|capitolul|hoofdstuk|bedrijf|kapittel|kapitola|rozdział"
    "|глава|песнь|действие|κεφάλαιο",
    SCENE: "letter|sc[eèæ]n[ea]|scaena|szene|auftritt|escena|cena|toneel|явление|сцена",
}
_UNSPACED_NAMES = {BOOK: "卷巻部編篇", CHAPTER: "回章幕出齣折話话장", SCENE: "場场節节"}
_NUMBER = r"(?:\d{1,4}|[IVXLC]{1,9})\b"
# In any language, a number in words is known by standing alone before a mark or the line's end.
_WORDS = r"(?:(?i:the) )?\p{L}{3,20}(?:-\p{L}{3,9})?(?= ?(?:[.:,–—]|--|$))"
_WORDS += r"|\p{Lu}{3,20}(?= \p{Lu})"
_ORDINAL = r"(?:\d{1,3}\.|\p{Lu}\p{L}*(?i:te[rs]?|st|nd|rd|th|ième|ière|ier))"
_UNSPACED_NUMBER = r"[\d〇○零一二三四五六七八九十百千廿卅]{1,6}"
_DIVISIONS = {
    depth: regex.compile(
        rf"(?=\p{{Lu}})(?i:{names}) (?:{_NUMBER}(?! \p{{Ll}})|{_WORDS})"
        rf"|{_ORDINAL} (?i:{names})(?= ?(?:[.:–—]|--|$))"
        rf"|[第제] ?{_UNSPACED_NUMBER} ?[{_UNSPACED_NAMES[depth]}](?![^\s:：第])"
        + (r"|(?i:(?:the )?(?:prolog|epilog)(?:ue)?)(?=[.:]|$)" if depth == CHAPTER else "")
    )
    for depth, names in _NAMES.items()
}
_LONE_NUMBER = regex.compile(r"(?:[IVXL]{1,9}|\d{1,3})(?=\.?$)")
_DECORATION = " \t\u3000*_#[]=.,:"
_LONGEST_HEADING = 160


def divisions_in(line: str) -> list[tuple[int, str]]:
    """The depth and name of each division that a line opens. Most lines open none.

    >>> divisions_in("ACT II. SCENE 1. A street."), divisions_in("第八十回　美香菱")
    ([(1, 'Act II'), (2, 'Scene 1')], [(1, '第八十回')])
    """
    found: list[tuple[int, str]] = []
    rest = " ".join(line.split()).strip(_DECORATION) if len(line) <= _LONGEST_HEADING else ""
    for depth, division in _DIVISIONS.items():
        if named := division.match(rest):
            words = (w if regex.fullmatch(_NUMBER, w) else w.capitalize() for w in named[0].split())
            found.append((depth, " ".join(words)))
            rest = rest[named.end() :].lstrip(_DECORATION)
    return found


def numbered_heading(line: str) -> list[tuple[int, str]]:
    """As `divisions_in`, for a heading such as ``XIV`` or ``14.``, which may also be a page's."""
    number = _LONE_NUMBER.match(line.strip())
    return [(CHAPTER, number[0])] if number else []


# --- Front matter

_PARAGRAPH = re.compile(r"\S.*(?:\n[^\S\n]*\S.*)*")
_PROSE_WORDS = 25
_SEARCHED_SHARE, _MIN_SEARCHED = 0.1, 300
_PARAGRAPH_CHARACTERS = 1_000  # Enough of a paragraph to tell whether it is prose.
_BOOK_CHARACTERS, _DEDICATION_CHARACTERS = 100_000, 2_000


def main_text(text: str) -> str:
    """A work without Project Gutenberg's notices and its own front matter."""
    return skip_front_matter(without_gutenberg(text, Omissions()))


def skip_front_matter(text: str) -> str:
    """Drops what precedes the first paragraph of prose, if that lies in the first tenth.

    A book loses 2,000 characters more, since dedications and publishers' notes are prose too.
    """
    text = text.replace("\r\n", "\n")
    searched = max(int(len(text) * _SEARCHED_SHARE), _MIN_SEARCHED)
    start = 0
    for paragraph in _PARAGRAPH.finditer(text, 0, searched + _PARAGRAPH_CHARACTERS):
        if paragraph.start() <= searched and _is_prose(paragraph[0]):
            start = paragraph.start()
            break
    if len(text) > _BOOK_CHARACTERS:
        start += _DEDICATION_CHARACTERS
        start += max(text[start : start + _DEDICATION_CHARACTERS].find("\n"), 0)
    return text[start:]


def _is_prose(paragraph: str) -> bool:
    words = paragraph.split()
    capitalised = sum(1 for word in words if word[0].isupper() or word[0].isdigit())
    is_long = len(words) + unspaced_words(paragraph) >= _PROSE_WORDS
    return is_long and capitalised < len(words) / 2
