"""Removes other people's words: quotations, quoted mail, bibliographies and licences.

Every text passes through here, so each rule starts with a cheap search that most texts fail.
In doubt a passage stays: a stray quotation does less harm than losing the author's own prose.
"""

import re
from collections.abc import Iterator
from itertools import pairwise

from samehand.stylometry.core.omissions import Omissions, words_by_kind
from samehand.stylometry.text.lines import unix_lines
from samehand.stylometry.text.mail.endings import (
    LINE,
    PARAGRAPH,
    lowercase_share,
    without_notices,
    without_signature,
)
from samehand.stylometry.text.mail.replies import without_replies

_BIBLIOGRAPHY_HEADINGS = {
    "references", "reference list", "list of references", "bibliography", "selected bibliography",
    "works cited", "works consulted", "sources", "literature", "literature cited", "literatur",
    "literaturverzeichnis", "quellen", "quellenverzeichnis", "bibliographie", "bibliografie",
    "bronnen", "bronnenlijst", "literatuur", "literatuurlijst", "referenties", "bibliografía",
    "bibliografia", "referencias", "obras citadas", "referencias bibliográficas", "références",
    "referências", "βιβλιογραφία", "βιβλιογραφια", "αναφορές", "αναφορες", "πηγές", "πηγες",
    "литература", "список литературы", "literatura",
}  # fmt: skip
_SHORT_LINE = re.compile(r"\n[ \t]*+([^\n]{5,40}+)(?=\n)")
_AROUND_HEADING = " \t\xa0#*_:.0123456789"
_DATE_OR_LINK = re.compile(r"\b(?:1[5-9]|20)\d\d[a-z]?\b|https?://|www\.|\bdoi\b|\bn\.d\.")
_MARKED_LINE = re.compile(r"[ \t]{0,3}>(?:[> ]*+(?<= )|>*+\s|>*+$)")
_CLOSING_ANGLE = re.compile(r"[^\s<]<(?![\w/])|<<|<\s*$")
_LONGEST_CITATION_WORDS = 70
_MIN_MARKS_PER_WORD = 0.22
_MAX_PLAIN_SHARE = 0.72
_WRAP_WIDTHS = range(36, 133)
_WRAP_SLACK = 5

_GUTENBERG_HEADER_CHARACTERS = 30_000
_GUTENBERG_FOOTER_CHARACTERS = 60_000
_PROJECT = r"PROJE[CK]T\s+GUTENBERG"
_GUTENBERG_START = re.compile(
    rf"\*\*\*\s?START\s+OF\s+TH(?:E|IS)\s+{_PROJECT}[^*]{{0,400}}+\*\*\*"
    r"|\*END\*?\s?THE\s+SMALL\s+PRINT[^*]{0,200}+\*(?:END\*)?",
    re.IGNORECASE,
)
_GUTENBERG_END = re.compile(
    rf"\*\*\*\s?END\s+OF\s+TH(?:E|IS)\s+{_PROJECT}"
    rf"|End\s+of\s+(?:th(?:e|is)\s+)?{_PROJECT}(?:['’]s|\s+E-?(?:book|text))"
    rf"|Ende\s+dieses\s+{_PROJECT}",
    re.IGNORECASE,
)
_GUTENBERG_CREDIT = re.compile(
    r"\s*+(?:Produced|E-?text\s+prepared|Transcribed)\s+(?:by|from)\s.{0,400}?\n[^\S\n]*\n",
    re.DOTALL,
)


def without_borrowed(text: str, omissions: Omissions) -> str:
    """Removes quotations, mail apparatus and bibliographies, recording them in ``omissions``."""
    text = without_replies(text, omissions, is_mail=False)
    if ">" in text:
        text = PARAGRAPH.sub(lambda found: _unquoted_lines(found[0], omissions), text)
    text = without_signature(without_notices(text, omissions), omissions)
    return _without_bibliographies(text, omissions)


def without_gutenberg(text: str, omissions: Omissions) -> str:
    """The book without Project Gutenberg's header and licence."""
    if "G" not in text or ("Gutenberg" not in text and "GUTENBERG" not in text):
        return text
    whole = unix_lines(text)
    start = 0
    if header := _GUTENBERG_START.search(whole, 0, _GUTENBERG_HEADER_CHARACTERS):
        credit = _GUTENBERG_CREDIT.match(whole, header.end())
        start = (credit or header).end()
    footer = _GUTENBERG_END.search(whole, max(start, len(whole) - _GUTENBERG_FOOTER_CHARACTERS))
    end = footer.start() if footer else len(whole)
    if not header and not footer:
        return text
    for notice in (whole[:start], whole[end:]):
        omissions.add("Project Gutenberg's notices", "outside its markers", notice)
    return whole[start:end].strip()


def strip_borrowed(text: str) -> tuple[str, dict[str, int]]:
    """`without_borrowed` for any line ends, and how many words were left out, by kind."""
    omissions = Omissions()
    own = without_borrowed(unix_lines(text), omissions)
    omitted = words_by_kind(omissions.records())
    return (own if omitted else text), omitted


def _unquoted_lines(paragraph: str, omissions: Omissions) -> str:
    if ">" not in paragraph:
        return paragraph
    lines = paragraph.split("\n")
    kept: list[str] = []
    quoted: list[str] = []
    for line, is_quoted in zip(lines, _quoted_line_mask(paragraph, lines), strict=True):
        (quoted if is_quoted else kept).append(line)
    passage = "\n".join(quoted)
    if not passage.strip("> \t\n"):
        return paragraph
    omissions.add("quotations", "set as a block quotation", passage)
    return "\n".join(kept)


def _quoted_line_mask(paragraph: str, lines: list[str]) -> list[bool]:
    marked = [_MARKED_LINE.match(line) is not None for line in lines]
    if any(above and below for above, below in pairwise(marked)):
        return marked  # Every quoted line has its mark, as in e-mail.
    # Some German books print their quotation marks as ">> ... <<".
    if not any(marked) or _CLOSING_ANGLE.search(paragraph):
        return [False] * len(lines)
    width = max(map(len, lines))
    quoted, is_quoted, before = [], False, ""
    for line, has_mark in zip(lines, marked, strict=True):
        is_full = len(before) + len(line.split()[0]) >= width - _WRAP_SLACK
        is_wrapped = width in _WRAP_WIDTHS and is_full
        if has_mark:  # Unless wrapping has brought a greater-than sign to the start of the line.
            is_quoted = not (before and is_wrapped) or before.rstrip()[-1] in ".:?!"
        else:  # A quotation that was wrapped afterwards has its mark on the first line only.
            is_quoted = is_quoted and is_wrapped
        quoted.append(is_quoted)
        before = line
    return quoted


def _without_bibliographies(text: str, omissions: Omissions) -> str:
    # Every entry has a year or a link.
    if "\n" not in text or not any(cue in text for cue in ("1", "2", "/", "www.", "n.d.")):
        return text
    headings = [
        line
        for line in _SHORT_LINE.finditer(text)
        if line[1].strip(_AROUND_HEADING).lower() in _BIBLIOGRAPHY_HEADINGS
    ]
    limits = [heading.start() for heading in headings[1:]] + [len(text)]
    kept, position = [], 0
    for heading, limit in zip(headings, limits, strict=False):
        if end := max(_citation_ends(text, heading.end(), limit), default=0):
            kept.append(text[position : heading.start()])
            omissions.add("bibliography", "a list of sources", text[heading.start() : end])
            position = end
    return "".join([*kept, text[position:]])


def _citation_ends(text: str, start: int, limit: int) -> Iterator[int]:
    """Yields the end of each entry in the list at ``start``, until prose follows."""
    pending: list[str] = []
    for line in LINE.finditer(text, start, limit):
        # An entry may be wrapped over lines, so words gather until they make one.
        pending += line[0].split()
        ends_paragraph = not text[line.end() : line.end() + 2].strip()
        if (ends_paragraph or line[0].rstrip().endswith((".", ")", "/"))) and _is_citation(pending):
            yield line.end()
            pending = []
        elif len(pending) > _LONGEST_CITATION_WORDS:
            return


def _is_citation(words: list[str]) -> bool:
    entry = " ".join(words)
    return (
        sum(map(entry.count, ".,:(/")) >= _MIN_MARKS_PER_WORD * len(words)
        and _DATE_OR_LINK.search(entry) is not None
        and lowercase_share(words) < _MAX_PLAIN_SHARE
    )
