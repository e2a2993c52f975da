"""Removes what follows a mail's own text: signatures, legal notices and footers."""

import re
from functools import cache
from itertools import pairwise

from samehand.stylometry.core.omissions import Omissions, unspaced_words
from samehand.stylometry.text.mail import phrases
from samehand.stylometry.text.mail.phrases import ADDRESS, LONGEST_LINE
from samehand.stylometry.text.tokens import has_long_number

# --- Notices and footers

_TAIL_CHARACTERS = 6000
"""Notices in several languages can be this long."""
_HEAD_CHARACTERS = 800
_LONGEST_FOOTER = 700
_LONGEST_DEVICE_LINE = 100
_MAX_DEVICE_WORDS = 14
_SHORTEST_NOTICE = 60
_MIN_CUES = 3
_LONGEST_WITHOUT_CUE = 150
_LEGAL_CUES = ("addressee", "in error", "forbidden", "employer")
"""A writer's own request to keep a mail secret and delete it has none of these."""
_MESSAGE_STEMS = phrases.MESSAGE_STEMS.split("|")
_REACH = 30
"""How far from its stem a phrase such as ``this message`` begins and ends."""
_LAST_LINES_CHARACTERS = 1400
"""Footers and "sent from" lines are looked for this far from the end."""

PARAGRAPH = re.compile(r"\S[^\n]*+(?:\n[^\S\n]*+\S[^\n]*+)*+")
LINE = re.compile(r"[^\n]+")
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
    # A line that starts or continues in lower case is part of a sentence, except for "iPhone".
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
    while (first := PARAGRAPH.search(text, 0, _HEAD_CHARACTERS)) and _BANNER.match(first[0]):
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
    paragraphs = list(PARAGRAPH.finditer(tail))
    cues = [_cues(paragraph[0]) for paragraph in paragraphs]
    kept, position, is_within = "", 0, False
    for number, paragraph in enumerate(paragraphs):
        own = cues[number]
        with_next = own.union(*cues[number + 1 : number + 2]) if len(own) > 1 else own
        opens = (
            "this message" in own
            and len(with_next) >= _MIN_CUES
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
    for footer in reversed(list(_FOOTER.finditer(tail, _last_lines_start(tail)))):
        start = footer.end() - len(footer[0].lstrip())
        paragraph = PARAGRAPH.match(tail, start)
        if not paragraph or len(tail.rstrip()) - start > _LONGEST_FOOTER:
            break
        if _FIRST_PERSON.search(tail, start):
            break
        omissions.add("notices", "a footer of a list, a server or a scanner", paragraph[0])
        tail = _RULES_AT_END.sub("\n", tail[:start]) + tail[paragraph.end() :]
    return tail


def _without_device_lines(tail: str, omissions: Omissions) -> str:
    for line in reversed(list(_SHORT_LINE.finditer(tail, _last_lines_start(tail)))):
        is_continued = tail[line.end() + 1 : line.end() + 2].islower()
        if not is_continued and _is_device_line(line[1]):
            omissions.add("signature", "a line such as Sent from my phone", line[1])
            tail = tail[: line.start()] + tail[line.end() :]
    return tail


def _last_lines_start(tail: str) -> int:
    return max(len(tail) - _LAST_LINES_CHARACTERS, 0)


def _is_device_line(line: str) -> bool:
    words = (_LINK.sub("", line) if "<" in line else line).strip(" \t\xa0*_-[]().!。")
    folded = words.lower()
    if not (folded.startswith(_SENT_FIRST) or folded.endswith(_SENT_LAST)):
        return False
    if not _DEVICE.search(words) or len(words.split()) > _MAX_DEVICE_WORDS:
        return False
    is_mid_sentence = words[0].islower() and not folded.startswith(("iphone", "ipad"))
    return not is_mid_sentence and not _NOT_A_DEVICE_LINE.search(words)


# --- Signatures

_CLOSINGS = frozenset(phrases.CLOSINGS.split("|"))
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
_MAX_PLAIN_SHARE = 0.45
_MAX_MARKED_WORDS = 80
_MAX_LINE_WORDS = 14
_MAX_CONTACT_LINES = 8
_MAX_NAME_WORDS = 4
_MAX_PLAIN_WORDS = 5
_MAX_DIGITS = 60
"""A block with more is a table."""
_SENTENCE_WORDS = 4


def without_signature(text: str, omissions: Omissions) -> str:
    """Removes the signature. The closing formula and any postscript are the author's."""
    postscript = _POSTSCRIPT.search(text, max(len(text) - _POSTSCRIPT_CHARACTERS, 0))
    if postscript is None:
        return _without_last_block(text, omissions)
    letter, rest = text[: postscript.start()], text[postscript.start() :]
    shorter = _without_last_block(letter, omissions)
    body = letter if shorter is letter else shorter + "\n\n"
    return body + _without_last_block(rest, omissions)


def lowercase_share(words: list[str]) -> float:
    """Returns the share of words that are not names, numbers or addresses."""
    return len(_lowercase_words(words)) / max(len(words), 1)


def _lowercase_words(words: list[str]) -> list[str]:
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
    lines = [line for line in LINE.finditer(text, position) if line[0].strip()][1:]
    found = _signature_below_marker(text, lines) or _contact_block(lines)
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


def _signature_below_marker(text: str, lines: list[re.Match[str]]) -> tuple[int, str] | None:
    """Finds a signature below a closing formula or ``--``. Returns its offset and the reason."""
    for number, line in enumerate(lines[:-1]):
        if len(line[0]) > _LONGEST_CLOSING:
            continue
        content = line[0].strip().lower().rstrip(",.!")
        if content != "--" and not _is_closing(content):
            continue
        rest = text[line.end() :]
        words, below = rest.split(), [each[0] for each in lines[number + 1 :]]
        is_names = len(rest) < _SIGNATURE_CHARACTERS and lowercase_share(words) < _MAX_PLAIN_SHARE
        # One word may be a heading, so a name needs two.
        is_named = len(below) <= _MAX_CONTACT_LINES and len(below[0].split()) > 1
        is_named = is_named and _is_name(below[0])
        is_attached = not rest.startswith("\n\n") and len(words) <= _MAX_MARKED_WORDS
        is_contact = (is_named or _has_contact(rest)) and not any(map(_is_sentence, below))
        if content != "--":
            if is_contact or (is_names and not _is_sentence(below[0])):
                return line.end(), "below a closing such as Kind regards"
        # Two dashes and a space are the standard's mark, below which even a motto is no prose.
        elif is_names or is_contact or ((line[0] == "-- " or is_named) and is_attached):
            return line.start(), "below a line of two dashes"
    return None


def _is_closing(content: str) -> bool:
    """Whether a line is a closing formula, or two, as in ``Viele Grüße / Kind regards``."""
    return all(part.strip(" ,") in _CLOSINGS for part in content.replace("|", "/").split("/"))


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
    if sum(char.isdigit() for line in block for char in line[0]) > _MAX_DIGITS:
        return None
    return block[0].start(), "a name with a telephone number or an address"


def _has_contact(text: str) -> bool:
    return bool(ADDRESS.search(text) or _TELEPHONE.search(text))


def _is_sentence(line: str) -> bool:
    if len(line) > LONGEST_LINE:
        return True
    words = line.split()
    plain = len(_lowercase_words(words))
    if line.rstrip().endswith((".", "?", "!")) and len(words) >= _SENTENCE_WORDS and plain > 1:
        return True
    if line.rstrip().endswith(("。", "？", "！")):
        return True
    if unspaced_words(line) > _MAX_PLAIN_WORDS and not any(map(str.isdigit, line)):
        return True
    is_wordy = len(words) > _MAX_LINE_WORDS or plain > len(words) * 2 / 3
    return plain > _MAX_PLAIN_WORDS and is_wordy


def _is_name(line: str) -> bool:
    words = re.split("[,|(]", line)[0].split()
    is_short = 1 <= len(words) <= _MAX_NAME_WORDS and not line.rstrip().endswith((".", "?", "!"))
    if not is_short or unspaced_words(line) > _MAX_NAME_WORDS or _is_closing(line.strip().lower()):
        return False
    first, last = words[0].lstrip("*"), words[-1]
    return all(word[:1].isalpha() and not word[0].islower() for word in (first, last))
