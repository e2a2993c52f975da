"""Removes automatic additions to mail: legal notices, footers and "sent from" lines."""

import re
from functools import cache
from itertools import pairwise

from samehand.stylometry.core.omissions import Omissions
from samehand.stylometry.text.mail import phrases

_TAIL_CHARACTERS = 6000
"""Notices in several languages can be this long."""
_HEAD_CHARACTERS = 800
_LONGEST_FOOTER = 700
_LONGEST_DEVICE_LINE = 100
_MOST_DEVICE_WORDS = 14
_SHORTEST_NOTICE = 60
_FEWEST_CUES = 3
_LONGEST_WITHOUT_CUE = 150
_LEGAL_CUES = ("addressee", "in error", "forbidden", "employer")
"""A writer's own request to keep a mail secret and delete it has none of these."""
_MESSAGE_STEMS = phrases.MESSAGE_STEMS.split("|")
_REACH = 30
"""How far from its stem a phrase such as ``this message`` begins and ends."""
_LAST_LINES_CHARACTERS = 1400
"""Footers and "sent from" lines are looked for this far from the end."""

_PARAGRAPH = re.compile(r"\S[^\n]*+(?:\n[^\S\n]*+\S[^\n]*+)*+")
_SENTENCE_START = re.compile(r"(?<=[.!?。])\s++|\n(?=[^a-zà-ÿ])")
_LEAD_IN = r"[\s*_=\[(<#-]*+"
_NOTICE_HEADING = re.compile(
    rf"(?:^|\n){_LEAD_IN}(?:(?:confidentiality|legal|important|privacy|e-?mail) "
    r"(?:notice|note|statement|disclaimer)|disclaimer|notice|confidential(?:ity)?|"
    r"(?:wichtiger |vertraulichkeits)?hinweis|avertissement|avis de confidentialité|"
    r"aviso(?: legal| de confidencialidade?)?|avvertenza)[\s*_=\]:.-]*+\Z",
    re.IGNORECASE,
)
_RULES_AT_END = re.compile(r"(?:\n[^\S\n]*+(?:[-*_=~#]{3,}+|--)?[^\S\n]*+){1,8}+\Z")
_FIRST_PERSON = re.compile(r"\b(?:I|[Mm]y|[Ii]ch|[Jj]e|[Ii]k|[Jj]ag)\b")
_DEVICE = re.compile(phrases.DEVICES, re.IGNORECASE)
_SHORT_LINE = re.compile(
    # A line that begins or goes on in small letters is in a sentence, but for "iPhone".
    rf"\n(?![a-hj-z])([^\n]{{6,{_LONGEST_DEVICE_LINE}}}+)(?=\n(?![a-z])|\Z)"
)
_SENT_FIRST = (
    *(f"{phrase} " for phrase in phrases.SENT.split("|")),
    *phrases.SENT_FIRST_UNSPACED.split("|"),
)
_SENT_LAST = tuple(phrases.SENT_LAST.split("|"))
# As in "Get a better phone", "Sent the phone back" and "Sent from my phone, as I said?".
_NOT_A_DEVICE_LINE = re.compile(
    r"^(?:get|download|få|hent|obtener|obter|scarica)\s(?!.*(?:outlook|mail))"
    r"|^sent (?!from|via|with|using|by|on)|\b(?:i|ich|ik) (?!phone)|\?$",
    re.IGNORECASE,
)
_LINK = re.compile(r"\s?<https?://[^>\s]*+>")
_FOOTER = re.compile(rf"\n{_LEAD_IN}(?:{phrases.FOOTERS})", re.IGNORECASE | re.MULTILINE)
_BANNER = re.compile(rf"{_LEAD_IN}(?:{phrases.BANNERS})", re.IGNORECASE)


def without_notices(text: str, omissions: Omissions) -> str:
    """The text without the notices at its end, and without a server's warning at its top."""
    text = _without_banners(text, omissions)
    cut = text.rfind("\n", 0, max(len(text) - _TAIL_CHARACTERS, 0)) + 1
    if len(text) - cut > 2 * _TAIL_CHARACTERS:
        cut = len(text) - _TAIL_CHARACTERS
    tail = _without_legal_notices(text[cut:], omissions)
    tail = _without_device_lines(_without_footers(tail, omissions), omissions)
    return text if len(tail) == len(text) - cut else (text[:cut] + tail).rstrip()


def _without_banners(text: str, omissions: Omissions) -> str:
    while (first := _PARAGRAPH.search(text, 0, _HEAD_CHARACTERS)) and _BANNER.match(first[0]):
        # One that runs on into the message is taken to end with its line.
        is_whole = first.end() < min(len(text.rstrip()), _HEAD_CHARACTERS)
        end = first.end() if is_whole else text.find("\n", first.start())
        if end < 0:
            break
        omissions.add("notices", "a mail server's warning", text[:end])
        text = text[end:].lstrip("\n")
    return text


@cache
def _cue_patterns() -> dict[str, re.Pattern[str]]:
    return {name: re.compile(pattern) for name, pattern in phrases.NOTICE_CUES.items()}


def _cues(passage: str) -> set[str]:
    flat = " ".join(passage.lower().split())
    return {name for name, pattern in _cue_patterns().items() if pattern.search(flat)}


def _mentions_this_message(tail: str) -> bool:
    """A quick test for a phrase such as "this message", which every legal notice has."""
    for stem in filter(tail.__contains__, _MESSAGE_STEMS):
        at = tail.find(stem)
        while at >= 0:
            if _cue_patterns()["this message"].search(tail, max(at - _REACH, 0), at + _REACH):
                return True
            at = tail.find(stem, at + _REACH // 2)
    return False


def _without_legal_notices(tail: str, omissions: Omissions) -> str:
    """Removes paragraphs with several cues of a notice, and weaker ones after them."""
    ending = tail.rstrip()[-_LAST_LINES_CHARACTERS * 2 :]
    if not _mentions_this_message(ending.lower().replace("\n", " ")):
        return tail
    paragraphs = list(_PARAGRAPH.finditer(tail))
    cues = [_cues(paragraph[0]) for paragraph in paragraphs]
    kept, position, is_within = "", 0, False
    for number, paragraph in enumerate(paragraphs):
        own = cues[number]
        with_next = own.union(*cues[number + 1 : number + 2]) if len(own) > 1 else own
        opens = (
            "this message" in own
            and len(with_next) >= _FEWEST_CUES
            and not with_next.isdisjoint(_LEGAL_CUES)
        )
        start, end = paragraph.span()
        if opens:
            start += _notice_start(paragraph[0])
            end = start + _notice_length(tail[start:end])
        passage = tail[start:end]
        is_notice = (opens and len(passage) >= _SHORTEST_NOTICE) or (is_within and len(own) > 1)
        is_within = is_notice and not _FIRST_PERSON.search(passage)
        if is_within:
            before = tail[position:start]
            heading = _NOTICE_HEADING.search(before, max(len(before) - _LONGEST_DEVICE_LINE, 0))
            start = position + heading.start() if heading else start
            omissions.add("notices", "a legal notice", tail[start:end])
            kept += _RULES_AT_END.sub("\n\n", tail[position:start])
            position = end
    return kept + tail[position:]


def _notice_start(paragraph: str) -> int:
    """Returns the offset of a notice that starts in the middle of a paragraph."""
    starts = [0, *(found.end() for found in _SENTENCE_START.finditer(paragraph))]
    counts = [len(_cues(paragraph[a:b])) for a, b in zip(starts, [*starts[1:], None], strict=True)]
    first = next((number for number, count in enumerate(counts) if count > 1), len(counts) - 1)
    while first and counts[first - 1]:
        if _FIRST_PERSON.search(paragraph, starts[first - 1], starts[first]):
            break
        first -= 1
    return starts[first]


def _notice_length(passage: str) -> int:
    """Returns a notice's length, since the author's text may follow in its paragraph."""
    ends = [*(found.end() for found in _SENTENCE_START.finditer(passage)), len(passage)]
    last = 0
    for start, end in pairwise([0, *ends]):
        if start - last > _LONGEST_WITHOUT_CUE:
            return last
        if _cues(passage[start:end]):
            last = end
    is_own = len(passage) - last > _LONGEST_WITHOUT_CUE or _FIRST_PERSON.search(passage, last)
    return last if is_own else len(passage)


def _without_footers(tail: str, omissions: Omissions) -> str:
    """Removes footers, each to the end of its paragraph, from the last lines of a mail."""
    if not _FOOTER.search(tail, max(len(tail.rstrip()) - _LONGEST_FOOTER - _REACH, 0)):
        return tail
    for footer in reversed(list(_FOOTER.finditer(tail, _last_lines(tail)))):
        start = footer.end() - len(footer[0].lstrip())
        paragraph = _PARAGRAPH.match(tail, start)
        if not paragraph or len(tail.rstrip()) - start > _LONGEST_FOOTER:
            break
        if _FIRST_PERSON.search(tail, start):
            break
        omissions.add("notices", "a footer of a list, a server or a scanner", paragraph[0])
        tail = _RULES_AT_END.sub("\n", tail[:start]) + tail[paragraph.end() :]
    return tail


def _without_device_lines(tail: str, omissions: Omissions) -> str:
    for line in reversed(list(_SHORT_LINE.finditer(tail, _last_lines(tail)))):
        is_continued = tail[line.end() + 1 : line.end() + 2].islower()
        if not is_continued and _is_device_line(line[1]):
            omissions.add("signature", "a line such as Sent from my phone", line[1])
            tail = tail[: line.start()] + tail[line.end() :]
    return tail


def _last_lines(tail: str) -> int:
    return max(len(tail) - _LAST_LINES_CHARACTERS, 0)


def _is_device_line(line: str) -> bool:
    words = (_LINK.sub("", line) if "<" in line else line).strip(" \t\xa0*_-[]().!。")
    folded = words.lower()
    if not (folded.startswith(_SENT_FIRST) or folded.endswith(_SENT_LAST)):
        return False
    if not _DEVICE.search(words) or len(words.split()) > _MOST_DEVICE_WORDS:
        return False
    is_mid_sentence = words[0].islower() and not folded.startswith(("iphone", "ipad"))
    return not is_mid_sentence and not _NOT_A_DEVICE_LINE.search(words)
