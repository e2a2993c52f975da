"""Takes the earlier messages out of a reply or a forward.

A marked quotation ends where its marks do, so answers between quotations stay. Nothing shows where
an unmarked one ends, so all that follows its header, separator or attribution goes.
"""

import re
from collections.abc import Sequence
from typing import NamedTuple

from samehand.stylometry.core.omissions import Omissions
from samehand.stylometry.text.mail import phrases
from samehand.stylometry.text.mail.attributions import attribution_start, is_groupwise
from samehand.stylometry.text.mail.clues import LONGEST_LINE
from samehand.stylometry.text.mail.headers import header_block

KIND = "quoted replies"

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
_MOST_LINES = 100_000
"""No chain of mails has more."""
_MOST_TITLE_WORDS = 12
_SHORTEST_REWRAPPED_LINE = 60
_LONGEST_MESSAGE = 20_000
"""In characters. A text with more than this for each message in it is a work that cites a mail."""


class _Opening(NamedTuple):
    """The lines that introduce an earlier message, from ``start`` up to ``end``."""

    start: int
    end: int
    reason: str
    column: int = 0
    """Where on its first line it begins."""


_BELOW_SEPARATOR = "below a separator such as Original Message"
_BELOW_HEADER = "below a block of mail headers"
_BELOW_ATTRIBUTION = "introduced by a line such as X wrote"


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
    if len(text) > _MOST_LINES and text.count("\n") > _MOST_LINES:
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
    if not line or (line.lstrip().startswith(">") and not is_groupwise(line)):
        return None
    separator = _SEPARATOR.match(line, 0, LONGEST_LINE)
    if not separator and "----" in line:
        separator = _SEPARATOR_WITHIN.search(line)
    if separator:
        return _Opening(number, number + 1, _BELOW_SEPARATOR, separator.start())
    if ":" not in line and "：" not in line and "---" not in line:
        return None
    if block := header_block(lines, number, is_mail):
        return _Opening(_with_rule_above(lines, block.start), block.end, _BELOW_HEADER)
    start = attribution_start(lines, number, is_mail, _is_marked_below(lines, number + 1))
    if start is None:
        return None
    return _Opening(_with_rule_above(lines, start), number + 1, _BELOW_ATTRIBUTION)


def _with_rule_above(lines: Sequence[str], start: int) -> int:
    for above in range(start - 1, max(start - 3, -1), -1):
        if lines[above].strip():
            return above if _RULE.match(lines[above]) else start
    return start


def _is_marked_below(lines: Sequence[str], number: int) -> bool:
    below = next((line for line in lines[number : number + 4] if line.strip()), "")
    return _QUOTE_MARK.match(below) is not None


def _is_own_header(lines: Sequence[str], opening: _Opening) -> bool:
    """Whether a header block is the saved mail's own, and not a quoted message's."""
    if opening.reason != _BELOW_HEADER:
        return False
    above = " ".join(lines[: opening.start]).lower()
    title = [word for word in _WORD.findall(above) if not _PRINTED_ABOVE.fullmatch(word)]
    block = set(_WORD.findall(" ".join(lines[opening.start : opening.end]).lower()))
    return len(title) <= _MOST_TITLE_WORDS and (block >= set(title) or bool(_MEMO.search(above)))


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
        omissions.add(KIND, reason, passage)
        number = end
    return kept


def _message_end(lines: list[str], opening: _Opening, starts: dict[int, _Opening]) -> int:
    """The line after the earlier message, or after its first marked passage."""
    first = _next_text(lines, opening.end)
    if opening.reason == _BELOW_SEPARATOR and first in starts:  # Its header block.
        first = _next_text(lines, starts[first].end)
    mark = _QUOTE_MARK.match(lines[first]) if first < len(lines) else None
    if mark and not is_groupwise(lines[first]):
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
