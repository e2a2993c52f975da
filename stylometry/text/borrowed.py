"""Takes other people's words out of a text: quotations, bibliographies, signatures, licences.

Every text passes through here, so each rule starts with a cheap search that most texts fail.
In doubt a passage stays: a stray quotation does less harm than losing the author's own prose.
"""

import re
from collections.abc import Iterator
from itertools import pairwise

_BIBLIOGRAPHY_HEADINGS = {
    "references", "reference list", "list of references", "bibliography", "selected bibliography",
    "works cited", "works consulted", "sources", "literature", "literature cited", "literatur",
    "literaturverzeichnis", "quellen", "quellenverzeichnis", "bibliographie", "bibliografie",
    "bronnen", "bronnenlijst", "literatuur", "literatuurlijst", "referenties", "bibliografía",
    "bibliografia", "referencias", "obras citadas", "referencias bibliográficas", "références",
    "referências", "βιβλιογραφία", "βιβλιογραφια", "αναφορές", "αναφορες", "πηγές", "πηγες",
    "литература", "список литературы", "literatura",
}  # fmt: skip
_CLOSINGS = {
    "regards", "best regards", "kind regards", "warm regards", "with kind regards", "best wishes",
    "best", "sincerely", "yours sincerely", "sincerely yours", "yours faithfully", "yours truly",
    "cheers", "thanks", "many thanks", "mit freundlichen grüßen", "mit freundlichen grüssen",
    "viele grüße", "freundliche grüße", "met vriendelijke groet", "met vriendelijke groeten",
    "hoogachtend", "atentamente", "un saludo", "saludos", "saludos cordiales", "cordialement",
    "με εκτίμηση", "φιλικά",
}  # fmt: skip
_SHORT_LINE = re.compile(r"\n[ \t]*+([^\n]{5,40}+)(?=\n)")
_AROUND_HEADING = " \t\xa0#*_:.0123456789"
_PARAGRAPH = re.compile(r"\S[^\n]*+(?:\n[^\S\n]*+\S[^\n]*+)*+")
_LINE = re.compile(r"[^\n]+")
_DATE_OR_LINK = re.compile(r"\b(?:1[5-9]|20)\d\d[a-z]?\b|https?://|www\.|\bdoi\b|\bn\.d\.")
_MARKED_LINE = re.compile(r"[ \t]{0,3}>(?:[> ]*+(?<= )|>*+\s|>*+$)")
_CLOSING_ANGLE = re.compile(r"[^\s<]<(?![\w/])|<<|<\s*$")
_DEVICE_LINE = re.compile(
    r"(?:sent from my|get outlook for|von meinem|enviado desde mi|verzonden vanaf mijn) "
    r"(?:\w+ )?(?:iphone|ipad|ios|android|blackberry|galaxy|phone|smartphone)(?: \w+){0,2}"
)
_LONGEST_CITATION_WORDS = 70
_SIGNATURE_CHARACTERS = 500
_WRAP_WIDTHS = range(36, 133)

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


def strip_borrowed(text: str) -> tuple[str, dict[str, int]]:
    """The author's own words, and how many others were left out, by kind."""
    own = unix_lines(text)
    omitted = {}
    for kind, strip in (
        ("quotations", _without_quotations),
        ("signature", _without_signature),
        ("bibliography", _without_bibliographies),
    ):
        shorter = strip(own)
        if len(shorter) < len(own):
            if words := _words(own) - _words(shorter):
                omitted[kind] = words
            own = shorter
    return (own, omitted) if omitted else (text, omitted)


def strip_gutenberg(text: str) -> tuple[str, int]:
    """The book without Project Gutenberg's header and licence, and how many words those had."""
    if "Gutenberg" not in text and "GUTENBERG" not in text:
        return text, 0
    whole = unix_lines(text)
    start = 0
    if header := _GUTENBERG_START.search(whole, 0, 30_000):
        credit = _GUTENBERG_CREDIT.match(whole, header.end())
        start = (credit or header).end()
    footer = _GUTENBERG_END.search(whole, max(start, len(whole) - 60_000))
    end = footer.start() if footer else len(whole)
    if not header and not footer:
        return text, 0
    return whole[start:end].strip(), len(whole[:start].split()) + len(whole[end:].split())


def unix_lines(text: str) -> str:
    return text.replace("\r\n", "\n").replace("\r", "\n") if "\r" in text else text


def _words(text: str) -> int:
    return sum(1 for word in text.split() if word.strip(">-"))


def _without_quotations(text: str) -> str:
    if ">" not in text:
        return text
    return _PARAGRAPH.sub(lambda found: _own_lines(found[0]), text)


def _own_lines(paragraph: str) -> str:
    if ">" not in paragraph:
        return paragraph
    lines = paragraph.split("\n")
    marked = [_MARKED_LINE.match(line) is not None for line in lines]
    has_run = any(above and below for above, below in pairwise(marked))
    if has_run:  # Every quoted line has its mark, as in e-mail.
        return "\n".join(line for line, quoted in zip(lines, marked, strict=True) if not quoted)
    # Some German books print their quotation marks as ">> ... <<".
    if not any(marked) or _CLOSING_ANGLE.search(paragraph):
        return paragraph
    width = max(map(len, lines))
    kept, is_quoted, before = [], False, ""
    for line, has_mark in zip(lines, marked, strict=True):
        is_wrapped = width in _WRAP_WIDTHS and len(before) + len(line.split()[0]) >= width - 5
        if has_mark:  # Unless wrapping has brought a greater-than sign to the start of the line.
            is_quoted = not (before and is_wrapped) or before.rstrip()[-1] in ".:?!"
        else:  # A quotation that was wrapped afterwards has its mark on the first line only.
            is_quoted = is_quoted and is_wrapped
        if not is_quoted:
            kept.append(line)
        before = line
    return "\n".join(kept)


def _without_bibliographies(text: str) -> str:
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
            position = end
    return "".join([*kept, text[position:]])


def _citation_ends(text: str, start: int, limit: int) -> Iterator[int]:
    """Where each entry of the list at ``start`` ends. Prose, such as an appendix, ends the list."""
    pending: list[str] = []
    for line in _LINE.finditer(text, start, limit):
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
        sum(map(entry.count, ".,:(/")) >= 0.22 * len(words)
        and _DATE_OR_LINK.search(entry) is not None
        and _plain_share(words) < 0.72
    )


def _plain_share(words: list[str]) -> float:
    """The share of words that are no name, number or address, which in prose is most."""
    plain = sum(word[0].isalpha() and not word[0].isupper() and "@" not in word for word in words)
    return plain / max(len(words), 1)


def _without_signature(text: str) -> str:
    """A closing formula stays, being the author's choice; the name and address after it go."""
    position = max(len(text) - _SIGNATURE_CHARACTERS, 0)
    for line in _LINE.finditer(text, position):
        if line.start() == position or len(line[0]) > 50:
            continue
        content = line[0].strip().lower().rstrip(",.!")
        if _DEVICE_LINE.fullmatch(content) and not text[line.end() :].strip():
            return text[: line.start()]
        if content == "--" or content in _CLOSINGS:
            rest = text[line.end() :].split()
            if rest and _plain_share(rest) < 0.45 and not {"PS", "P.S.", "PS:"}.intersection(rest):
                return text[: line.start() if content == "--" else line.end()]
    return text
