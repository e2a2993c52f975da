"""Takes the earlier messages out of a reply or a forward.

A marked quotation ends where its marks do, so answers between quotations stay. Nothing shows where
an unmarked one ends, so all that follows its header, separator or attribution goes.
"""

import re
from collections.abc import Sequence
from typing import NamedTuple

from samehand.stylometry.core.omissions import Omissions
from samehand.stylometry.text.mail import phrases
from samehand.stylometry.text.mail.phrases import ADDRESS, DATE, LONGEST_LINE, TIME

# --- Attribution lines, such as "On Monday, X wrote:"

_WROTE = re.compile(
    rf"\b{phrases.any_of(phrases.WROTE)}\b|{phrases.any_of(phrases.WROTE_UNSPACED)}", re.IGNORECASE
)
_ATTRIBUTION_END = re.compile(r"(?:[:：]| -{3,})[\s*\u200e\u200f\u202c]*$")
_GROUPWISE = re.compile(r"\s*>>> .*\d.* >>>\s*$")
_ENDS_A_SENTENCE = re.compile(r"(?:\w{4}\.|[!?])\s*$")
# The writer's own lead-in, as in "On 3 March at 9:14 I wrote to them as follows:".
_FIRST_PERSON = re.compile(r"\b(?:I|[Ww]e|[Ii]ch|[Ii]k|[Jj]ag|[Jj]eg) ")
_DAY = re.compile(r"(?<!\d)\d\d?(?!\d)")
_MAX_ATTRIBUTION_LINES = 3
_SHORTEST_WRAPPED_LINE = 30
_MAX_WORDS = 30
_MAX_WORDS_UNDATED = 5


def _attribution_start(
    lines: Sequence[str], last: int, is_mail: bool, is_marked: bool
) -> int | None:
    """Where the attribution that ends on line ``last`` begins; None if that line ends none.

    ``is_marked`` says that a marked quotation follows. Otherwise all the rest of the text would
    be lost, so more is asked of the line. Outside mail, ``In 1998 Smith wrote:`` is the author's.
    """
    if _is_groupwise(lines[last]):
        return last
    if len(lines[last]) > LONGEST_LINE or not _ATTRIBUTION_END.search(lines[last]):
        return None
    start = _attribution_first_line(lines, last)
    text = " ".join(lines[start : last + 1])
    words, clues = len(text.split()), _clues(text)
    if words > _MAX_WORDS or ("address" not in clues and _FIRST_PERSON.search(text)):
        return None
    is_certain = (
        clues >= {"wrote", "time", "date"}
        or clues >= {"wrote", "address", "date"}
        or (clues >= {"address", "time", "date"} and ("<" in text or is_marked))
        or (clues >= {"wrote", "address"} and ("<" in text or is_marked))
    )
    names_a_day = clues >= {"wrote", "date"} and _DAY.search(text) is not None
    is_brief = words <= _MAX_WORDS_UNDATED and not clues.isdisjoint({"wrote", "address"})
    is_likely = is_brief or (len(clues) > 1 and ("address" not in clues or "<" in text))
    # In other documents, a blank line comes before a block quotation.
    touches_quotation = is_marked and bool(lines[last + 1].strip())
    if is_certain or (names_a_day and (is_mail or is_marked)):
        return start
    if is_mail:
        return start if is_marked and is_likely else None
    return start if touches_quotation and is_brief else None


def _is_groupwise(line: str) -> bool:
    """Whether the line is ``>>> Name 03/03/25 9:14 AM >>>``, which no marked quotation follows."""
    return len(line) <= LONGEST_LINE and bool(_GROUPWISE.match(line) and TIME.search(line))


def _clues(text: str) -> set[str]:
    patterns = {"wrote": _WROTE, "address": ADDRESS, "time": TIME, "date": DATE}
    return {name for name, pattern in patterns.items() if pattern.search(text)}


def _attribution_first_line(lines: Sequence[str], last: int) -> int:
    """Finds the first line of an attribution that may be wrapped over several."""
    start, clues = last, _clues(lines[last])
    for above in range(last - 1, max(last - _MAX_ATTRIBUTION_LINES, -1), -1):
        line = lines[above]
        if not line.strip() or len(line) > LONGEST_LINE or line.startswith(">"):
            break
        if above == last - 1 and _is_second_half(lines[last]) and not _ENDS_A_SENTENCE.search(line):
            start, clues = above, clues | _clues(line)
            continue
        if len(line) < _SHORTEST_WRAPPED_LINE:
            break
        if _ENDS_A_SENTENCE.search(line) or clues >= {"wrote", "date", "time", "address"}:
            break
        if not _clues(line) <= clues:
            start, clues = above, clues | _clues(line)
    return start


def _is_second_half(line: str) -> bool:
    """Whether a line continues an attribution: it opens with an address, or is a verb."""
    return line.startswith("<") or _WROTE.fullmatch(line.strip(" :")) is not None


# --- Header blocks

_ROLES = {
    label: role for role, labels in phrases.HEADER_LABELS.items() for label in labels.split("|")
}
# Bold labels come out of HTML with stars round them, and right-to-left ones with direction marks.
_LABELLED = re.compile(
    r"[\s*\u200e\u200f\u202a-\u202e]*+([^\s:：*][^:：*]{0,24}?)[\s*]*+[:：](?!//)"
)
_LABEL_WITHIN = re.compile(rf"(?<= ){phrases.any_of('|'.join(_ROLES))}(?=\s?:\s)", re.IGNORECASE)
_BRACKETED_ADDRESS = re.compile(r"(?:<|\[mailto:)[^\s<>@]++@")
_SENTENCE_END = re.compile(r" [^\W\d_A-Z]\w*+[.!?](?:\s|$)")
_INVITATION_LABELS = "when", "where", "time", "date", "contact"
_LINES_ABOVE = 15
_MAX_HEADER_LINES = 60
_MAX_LINES_BETWEEN_LABELS = 2
_MIN_ROLES = 3
_MIN_UNKNOWN_LABELS = 4
_LONGEST_NOTES_LINE = 100


def _header_block(lines: Sequence[str], at: int, is_mail: bool) -> tuple[int, int] | None:
    """The start and end lines of the mail header whose first label is on line ``at``.

    A memo's heading or an itinerary has such labels too. But it has no address and no ``Sent:``,
    and either no subject, or no time of day and a letterhead above it.
    """
    label = _label(lines[at])
    if label is None:
        return None
    if label not in _ROLES:
        return _header_in_unknown_language(lines, at) if is_mail else None
    if _ROLES[label] == "other":
        return None
    roles, end = _roles_from(lines, at)
    start = at if "from" in roles else _lotus_notes_sender(lines, at)
    if start < at:
        roles |= {"from", "date"}
    roles.discard("other")
    text = " ".join(line[:LONGEST_LINE] for line in lines[start:end])
    has_address, has_time = bool(ADDRESS.search(text)), bool(TIME.search(text))
    if "from" not in roles:
        return None
    if len(roles) < _MIN_ROLES:
        is_header = ("sent" in roles and (has_time or has_address)) or (
            "date" in roles and has_time and has_address
        )
    else:
        is_header = has_address or "sent" in roles or ("subject" in roles and has_time)
        if not is_header and _ROLES[label] == "from" and "subject" in roles:
            is_header = _opens_a_message(lines, at)
    return (start, end) if is_header else None


def _opens_a_message(lines: Sequence[str], at: int) -> bool:
    """Whether line ``at`` is the first, or is below a sentence and not part of a memo."""
    if any(_label(line) in _ROLES for line in lines[max(at - 2, 0) : at]):
        return False  # A memo's heading begins with To.
    above = "\n".join(line[-LONGEST_LINE:] for line in lines[max(at - _LINES_ABOVE, 0) : at])
    return not above.strip() or bool(_SENTENCE_END.search(above) and "memo" not in above.lower())


def _label(line: str) -> str | None:
    found = _LABELLED.match(line, 0, LONGEST_LINE)
    return found[1].lower() if found else None


def _roles_from(lines: Sequence[str], at: int) -> tuple[set[str], int]:
    """Returns the kinds of header from line ``at`` on, and the line after the last."""
    # A PDF or a careless copy runs the block together into one line.
    roles = {
        _ROLES.get(label.lower(), "other")
        for label in _LABEL_WITHIN.findall(lines[at], 0, LONGEST_LINE)
    }
    end, between = at, 0
    for number in range(at, min(at + _MAX_HEADER_LINES, len(lines))):
        line = lines[number]
        role = _ROLES.get(_label(line) or "")
        if role in roles and role != "other" and number > at:
            break  # The next block's.
        if role:
            roles.add(role)
            end, between = number + 1, 0
        elif "subject" in roles and not line.strip() and len(roles) > _MIN_ROLES:
            break
        elif line.strip() and "@" not in line and ";" not in line:  # No list of recipients.
            between += 1
            if between > _MAX_LINES_BETWEEN_LABELS:
                break
    return roles, end


def _lotus_notes_sender(lines: Sequence[str], at: int) -> int:
    """Finds the unlabelled sender and time that Lotus Notes puts above ``To:``."""
    above = [number for number in range(max(0, at - 4), at) if lines[number].strip()]
    if not above:
        return at
    last = lines[above[-1]].strip()
    if len(last) > _LONGEST_NOTES_LINE or not (TIME.search(last) and DATE.search(last)):
        return at
    has_name_above = last[0].isdigit() and above[-1] - 1 in above
    return above[-1] - 1 if has_name_above else above[-1]


def _header_in_unknown_language(lines: Sequence[str], at: int) -> tuple[int, int] | None:
    """Recognises a header by its shape: four labelled lines with an address and a date."""
    block = lines[at : at + _MIN_UNKNOWN_LABELS]
    has_address = _BRACKETED_ADDRESS.search(block[0][:LONGEST_LINE])
    if len(block) < _MIN_UNKNOWN_LABELS or not has_address:
        return None
    if not all(map(_label, block)) or any(_label(line) in _INVITATION_LABELS for line in block):
        return None
    is_dated = any(DATE.search(line) and TIME.search(line) for line in block[1:])
    return (at, at + len(block)) if is_dated else None


# --- Quoted messages


_DASHES = "[-–—_=]"
_SEPARATOR = re.compile(
    rf"^[\s*]*+{_DASHES}{{2,}}+\s?{phrases.any_of(phrases.SEPARATORS)}"
    rf"(?=\s?{_DASHES}|\s*$| from | \(|(?<= by) )"
    rf"|^[\s*]*+{phrases.any_of(phrases.FORWARD_OPENINGS)}\s?[:：][\s*]*$",
    re.IGNORECASE,
)
_SEPARATOR_WITHIN = re.compile(
    rf"(?<!-)-{{4,}}+ ?{phrases.any_of(phrases.SEPARATORS)} ?-{{4}}", re.IGNORECASE
)
_FORWARD_END = re.compile(rf"\s*+-{{2,}}+ ?{phrases.any_of(phrases.FORWARD_ENDS)}", re.IGNORECASE)
_RULE = re.compile(rf"\s*+{_DASHES}{{3,}}+(?:[^-]{{1,60}}-{{3,}}+)?\s*$")
_QUOTE_MARK = re.compile(r"\s{0,4}(?:>|\|(?: |$)|\w{1,12}> )")
_ESCAPED_FROM = ">From "
_FIGURES_AFTER_COLON = re.compile(r":[^\n]{0,60}?\d\d")
_NORDIC_TIME = re.compile(r"kl(?<= kl)o?\.? ?\d")
_MEMO = re.compile(r"\bmemo", re.IGNORECASE)
_PRINTED_ABOVE = re.compile(r"\d+|[ap]m|g?mail|outlook|yahoo|inbox")
_WORD = re.compile(r"\w+")
_MAX_LINES = 100_000
"""No chain of mails has more."""
_MAX_TITLE_WORDS = 12
_SHORTEST_REWRAPPED_LINE = 60
_LONGEST_MESSAGE = 20_000
"""In characters. A text with more than this for each message in it is a work that cites a mail."""


_BELOW_SEPARATOR = "below a separator such as Original Message"
_BELOW_HEADER = "below a block of mail headers"
_BELOW_ATTRIBUTION = "introduced by a line such as X wrote"


class _Opening(NamedTuple):
    """The lines that introduce an earlier message, from ``start`` up to ``end``."""

    start: int
    end: int
    reason: str
    column: int = 0
    """Where on its first line it begins."""


def without_replies(text: str, omissions: Omissions, *, is_mail: bool) -> str:
    """The text without the messages that it answers or forwards.

    Unless ``is_mail``, the text may be anything, and is left alone if it shows no sign of mail.
    """
    if not is_mail and not _may_be_mail(text):
        return text
    lines = text.split("\n")
    openings = _openings(lines, is_mail)
    if not is_mail:
        if not openings or len(text) > _LONGEST_MESSAGE * (len(openings) + 1):
            return text
        if _is_own_header(lines, openings[0]):
            body = openings[0].end
            if len(lines[body - 1]) > LONGEST_LINE:  # It runs on into the body.
                return text
            omissions.add("mail headers", "at the top of a saved mail", "\n".join(lines[:body]))
            lines = lines[body:]
            openings = _openings(lines, True)
    return "\n".join(_own_lines(lines, openings, omissions)).strip("\n")


def _may_be_mail(text: str) -> bool:
    """A quick test for signs of mail, which most prose fails."""
    if len(text) > _MAX_LINES and text.count("\n") > _MAX_LINES:
        return False
    # A single character is found far more quickly than a string.
    if any(sign[-1] in text and sign in text for sign in ("---", "___", "\n>")):
        return True
    if ":" not in text and "：" not in text:
        return False
    if "@" in text or not any(digit in text for digit in "0123456789"):
        return "@" in text
    return bool(_FIGURES_AFTER_COLON.search(text.replace("：", ":")) or _NORDIC_TIME.search(text))


def _openings(lines: Sequence[str], is_mail: bool) -> list[_Opening]:
    found: list[_Opening] = []
    number = 0
    while number < len(lines):
        opening = _opening_at(lines, number, is_mail)
        if opening is None:
            number += 1
            continue
        number = opening.end
        found.append(opening._replace(start=max(opening.start, found[-1].end if found else 0)))
    return found


def _opening_at(lines: Sequence[str], number: int, is_mail: bool) -> _Opening | None:
    line = lines[number]
    if not line or (line.lstrip().startswith(">") and not _is_groupwise(line)):
        return None
    separator = _SEPARATOR.match(line, 0, LONGEST_LINE)
    if not separator and "----" in line:
        separator = _SEPARATOR_WITHIN.search(line)
    if separator:
        return _Opening(number, number + 1, _BELOW_SEPARATOR, separator.start())
    if ":" not in line and "：" not in line and "---" not in line:
        return None
    if block := _header_block(lines, number, is_mail):
        return _Opening(_with_rule_above(lines, block[0]), block[1], _BELOW_HEADER)
    below = next((each for each in lines[number + 1 : number + 5] if each.strip()), "")
    start = _attribution_start(lines, number, is_mail, is_marked=bool(_QUOTE_MARK.match(below)))
    if start is None:
        return None
    return _Opening(_with_rule_above(lines, start), number + 1, _BELOW_ATTRIBUTION)


def _with_rule_above(lines: Sequence[str], start: int) -> int:
    for above in range(start - 1, max(start - 3, -1), -1):
        if lines[above].strip():
            return above if _RULE.match(lines[above]) else start
    return start


def _is_own_header(lines: Sequence[str], opening: _Opening) -> bool:
    """Whether a header block is the saved mail's own, and not a quoted message's."""
    if opening.reason != _BELOW_HEADER:
        return False
    above = " ".join(lines[: opening.start]).lower()
    title = [word for word in _WORD.findall(above) if not _PRINTED_ABOVE.fullmatch(word)]
    block = set(_WORD.findall(" ".join(lines[opening.start : opening.end]).lower()))
    return len(title) <= _MAX_TITLE_WORDS and (block >= set(title) or bool(_MEMO.search(above)))


def _own_lines(lines: list[str], openings: list[_Opening], omissions: Omissions) -> list[str]:
    starts = {opening.start: opening for opening in openings}
    kept: list[str] = []
    number = 0
    while number < len(lines):
        line, opening = lines[number], starts.get(number)
        if opening:
            end, reason = _message_end(lines, opening, starts), opening.reason
            passage = "\n".join(lines[number:end])[opening.column :]
            kept.append(line[: opening.column].rstrip())
        elif line.lstrip().startswith(">") and not line.startswith(_ESCAPED_FROM):
            end, reason = _quotation_end(lines, number, ">"), "marked with >"
            passage = "\n".join(lines[number:end])
            kept.append("")
        else:
            kept.append(line[1:] if line.startswith(_ESCAPED_FROM) else line)
            number += 1
            continue
        omissions.add("quoted replies", reason, passage)
        number = end
    return kept


def _message_end(lines: list[str], opening: _Opening, starts: dict[int, _Opening]) -> int:
    """The line after the earlier message, or after its first marked passage."""
    first = _next_text(lines, opening.end)
    if opening.reason == _BELOW_SEPARATOR and first in starts:  # Its header block.
        first = _next_text(lines, starts[first].end)
    mark = _QUOTE_MARK.match(lines[first]) if first < len(lines) else None
    if mark and not _is_groupwise(lines[first]):
        return _quotation_end(lines, first, mark[0].strip())
    ends = (number for number in range(first, len(lines)) if _FORWARD_END.match(lines[number]))
    return next(ends, len(lines) - 1) + 1


def _next_text(lines: list[str], number: int) -> int:
    while number < len(lines) and not lines[number].strip(" \t\xa0-_"):
        number += 1
    return number


def _quotation_end(lines: list[str], number: int, mark: str) -> int:
    while number < len(lines) and (
        lines[number].lstrip().startswith(mark) or _is_rewrapped(lines, number, mark)
    ):
        number += 1
    return number


def _is_rewrapped(lines: list[str], number: int, mark: str) -> bool:
    """Whether an unmarked line is the overflow of a quoted line that was wrapped again."""
    above, line = lines[number - 1].rstrip(), lines[number].strip()
    if not line or not above.lstrip().startswith(mark) or len(above) < _SHORTEST_REWRAPPED_LINE:
        return False
    is_followed = number + 1 < len(lines) and lines[number + 1].lstrip().startswith(mark)
    is_short = len(line) < len(above) / 2
    return is_short and above[-1] not in ".?!:" and (is_followed or line[0].islower())
