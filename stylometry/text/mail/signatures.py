"""Removes the signature block from the end of a mail or a letter."""

import re

from samehand.stylometry.core.omissions import Omissions
from samehand.stylometry.core.scripts import unspaced_words
from samehand.stylometry.text.characters import has_long_number
from samehand.stylometry.text.mail import phrases
from samehand.stylometry.text.mail.clues import ADDRESS, LONGEST_LINE

_CLOSINGS = frozenset(phrases.CLOSINGS.split("|"))
_LINE = re.compile(r"[^\n]+")
_POSTSCRIPT = re.compile(r"\n[ \t]*+(?:[Pp]\.? ?){1,2}[Ss]\b")
_TELEPHONE = re.compile(
    r"\+\d[\d ().\xa0/-]{7,20}\d|\(?\b\d{3}\)?[ ./-] ?\d{3}[ .-]\d{4}\b"
    r"|\b0\d{1,4}[ ./-][\d ./-]{5,14}\d"
)
_SIGNATURE_CHARACTERS = 500
_LONG_SIGNATURE_CHARACTERS = 1200
"""For one that is marked as a signature, or that has a telephone number or an address."""
_POSTSCRIPT_CHARACTERS = 2000
_LONGEST_CLOSING = 60
_MOST_PLAIN_SHARE = 0.45
_MOST_MARKED_WORDS = 80
_MOST_LINE_WORDS = 14
_MOST_CARD_LINES = 8
_MOST_NAME_WORDS = 4
_MOST_PLAIN_WORDS = 5
_MOST_DIGITS = 60
"""A block with more is a table."""
_SENTENCE_WORDS = 4


def without_signature(text: str, omissions: Omissions) -> str:
    """Removes the signature. The closing formula and any postscript are the author's."""
    postscript = _POSTSCRIPT.search(text, max(len(text) - _POSTSCRIPT_CHARACTERS, 0))
    if postscript is None:
        return _without_last_block(text, omissions)
    letter, rest = text[: postscript.start()], text[postscript.start() :]
    shorter = _without_last_block(letter, omissions)
    return (letter if shorter is letter else shorter + "\n\n") + _without_last_block(
        rest, omissions
    )


def plain_share(words: list[str]) -> float:
    """Returns the share of words that are not names, numbers or addresses."""
    return len(_plain_words(words)) / max(len(words), 1)


def _plain_words(words: list[str]) -> list[str]:
    return [
        word
        for word in words
        if word[0].isalpha() and not word[0].isupper() and "@" not in word
        if not word.startswith(("www.", "http"))
    ]


def _without_last_block(text: str, omissions: Omissions) -> str:
    position = max(len(text) - _LONG_SIGNATURE_CHARACTERS, 0)
    if not _may_be_signed(text[position:]):
        return text
    lines = [line for line in _LINE.finditer(text, position) if line[0].strip()][1:]
    found = _below_mark(text, lines) or _contact_block(lines)
    if found is None:
        return text
    start, reason = found
    omissions.add("signature", reason, text[start:])
    return text[:start]


def _may_be_signed(ending: str) -> bool:
    """A cheap search for a closing, two dashes, an address or a number, which most prose fails."""
    if "\n" not in ending:
        return False
    if "@" in ending or "<" in ending or has_long_number(ending):
        return True
    short = [line.strip().lower() for line in ending.split("\n") if len(line) <= _LONGEST_CLOSING]
    contents = {line.rstrip(",.!").strip(" ,") for line in short}
    return (
        "--" in contents
        or not _CLOSINGS.isdisjoint(contents)
        or (("/" in ending or "|" in ending) and any(map(_is_closing, contents)))
    )


def _below_mark(text: str, lines: list[re.Match[str]]) -> tuple[int, str] | None:
    for number, line in enumerate(lines[:-1]):
        if len(line[0]) > _LONGEST_CLOSING:
            continue
        content = line[0].strip().lower().rstrip(",.!")
        if content != "--" and not _is_closing(content):
            continue
        rest = text[line.end() :]
        words, below = rest.split(), [each[0] for each in lines[number + 1 :]]
        is_names = len(rest) < _SIGNATURE_CHARACTERS and plain_share(words) < _MOST_PLAIN_SHARE
        is_named = len(below) <= _MOST_CARD_LINES and _is_full_name(below[0])
        is_card = (is_named or _has_contact(rest)) and not any(map(_is_sentence, below))
        if content != "--":
            if is_card or (is_names and not _is_sentence(below[0])):
                return line.end(), "below a closing such as Kind regards"
        # Two dashes and a space are the standard's mark, below which even a motto is no prose.
        elif is_names or is_card or ((line[0] == "-- " or is_named) and _is_attached(rest, words)):
            return line.start(), "below a line of two dashes"
    return None


def _is_closing(content: str) -> bool:
    """Whether a line is a closing formula, or two, as in ``Viele Grüße / Kind regards``."""
    return all(part.strip(" ,") in _CLOSINGS for part in content.replace("|", "/").split("/"))


def _is_attached(rest: str, words: list[str]) -> bool:
    return not rest.startswith("\n\n") and len(words) <= _MOST_MARKED_WORDS


def _contact_block(lines: list[re.Match[str]]) -> tuple[int, str] | None:
    """Short lines at the very end that open with a name, and give a number or an address."""
    block: list[re.Match[str]] = []
    for line in reversed(lines):
        if _is_sentence(line[0]) or line[0].rstrip().endswith((":", ",")):
            break
        block.insert(0, line)
    while block and not _is_name(block[0][0]):
        del block[0]
    details = [line[0] for line in block[1:]] or [line[0].partition("|")[2] for line in block]
    if not any(map(_has_contact, details)):
        return None
    if sum(char.isdigit() for line in block for char in line[0]) > _MOST_DIGITS:
        return None
    return block[0].start(), "a name with a telephone number or an address"


def _has_contact(text: str) -> bool:
    return bool(ADDRESS.search(text) or _TELEPHONE.search(text))


def _is_sentence(line: str) -> bool:
    if len(line) > LONGEST_LINE:
        return True
    words = line.split()
    plain = len(_plain_words(words))
    if line.rstrip().endswith((".", "?", "!")) and len(words) >= _SENTENCE_WORDS and plain > 1:
        return True
    if line.rstrip().endswith(("。", "？", "！")) or _is_unspaced_sentence(line):
        return True
    return plain > _MOST_PLAIN_WORDS and (
        len(words) > _MOST_LINE_WORDS or plain > len(words) * 2 / 3
    )


def _is_unspaced_sentence(line: str) -> bool:
    """Whether a line in an unspaced script is prose: it is long, and has no digits."""
    return unspaced_words(line) > _MOST_PLAIN_WORDS and not any(map(str.isdigit, line))


def _is_name(line: str) -> bool:
    words = re.split("[,|(]", line)[0].split()
    is_short = 1 <= len(words) <= _MOST_NAME_WORDS and not line.rstrip().endswith((".", "?", "!"))
    if not is_short or unspaced_words(line) > _MOST_NAME_WORDS or _is_closing(line.strip().lower()):
        return False
    first, last = words[0].lstrip("*"), words[-1]
    return all(word[:1].isalpha() and not word[0].islower() for word in (first, last))


def _is_full_name(line: str) -> bool:
    """Whether a line is a name of two words or more. One word may be a heading."""
    return _is_name(line) and len(line.split()) > 1
