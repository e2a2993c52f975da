"""Finds the line with which a mail program introduces a quotation: ``On Monday, X wrote:``."""

import re
from collections.abc import Sequence

from samehand.stylometry.text.mail import phrases
from samehand.stylometry.text.mail.clues import ADDRESS, DATE, LONGEST_LINE, TIME

_WROTE = re.compile(
    rf"\b{phrases.any_of(phrases.WROTE)}\b|{phrases.any_of(phrases.WROTE_UNSPACED)}", re.IGNORECASE
)
_ENDS_AS_ONE = re.compile(r"(?:[:：]| -{3,})[\s*\u200e\u200f\u202c]*$")
_GROUPWISE = re.compile(r"\s*>>> .*\d.* >>>\s*$")
_ENDS_A_SENTENCE = re.compile(r"(?:\w{4}\.|[!?])\s*$")
# The writer's own lead-in, as in "On 3 March at 9:14 I wrote to them as follows:".
_FIRST_PERSON = re.compile(r"\b(?:I|[Ww]e|[Ii]ch|[Ii]k|[Jj]ag|[Jj]eg) ")
_DAY = re.compile(r"(?<!\d)\d\d?(?!\d)")
_MOST_LINES = 3
_SHORTEST_WRAPPED_LINE = 30
_MOST_WORDS = 30
_MOST_WORDS_UNDATED = 5


def attribution_start(
    lines: Sequence[str], last: int, is_mail: bool, is_marked: bool
) -> int | None:
    """Where the attribution that ends on line ``last`` begins; None if that line ends none.

    ``is_marked`` says that a marked quotation follows. Otherwise all the rest of the text would
    be lost, so more is asked of the line. Outside mail, ``In 1998 Smith wrote:`` is the author's.
    """
    if is_groupwise(lines[last]):
        return last
    if len(lines[last]) > LONGEST_LINE or not _ENDS_AS_ONE.search(lines[last]):
        return None
    start = _first_line(lines, last)
    text = " ".join(lines[start : last + 1])
    words, clues = len(text.split()), _clues(text)
    if words > _MOST_WORDS or ("address" not in clues and _FIRST_PERSON.search(text)):
        return None
    is_certain = (
        clues >= {"wrote", "time", "date"}
        or clues >= {"wrote", "address", "date"}
        or (clues >= {"address", "time", "date"} and ("<" in text or is_marked))
        or (clues >= {"wrote", "address"} and ("<" in text or is_marked))
    )
    names_a_day = clues >= {"wrote", "date"} and _DAY.search(text) is not None
    is_brief = words <= _MOST_WORDS_UNDATED and not clues.isdisjoint({"wrote", "address"})
    is_likely = is_brief or (len(clues) > 1 and ("address" not in clues or "<" in text))
    # In other documents, a blank line comes before a block quotation.
    touches_quotation = is_marked and bool(lines[last + 1].strip())
    if is_certain or (names_a_day and (is_mail or is_marked)):
        return start
    if is_mail:
        return start if is_marked and is_likely else None
    return start if touches_quotation and is_brief else None


def is_groupwise(line: str) -> bool:
    """Whether the line is ``>>> Name 03/03/25 9:14 AM >>>``, which no marked quotation follows."""
    return len(line) <= LONGEST_LINE and bool(_GROUPWISE.match(line) and TIME.search(line))


def _clues(text: str) -> set[str]:
    patterns = {"wrote": _WROTE, "address": ADDRESS, "time": TIME, "date": DATE}
    return {name for name, pattern in patterns.items() if pattern.search(text)}


def _first_line(lines: Sequence[str], last: int) -> int:
    """Finds the first line of an attribution that may be wrapped over several."""
    start, clues = last, _clues(lines[last])
    for above in range(last - 1, max(last - _MOST_LINES, -1), -1):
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
