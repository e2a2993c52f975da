"""Finds the block of ``From:``, ``Sent:`` and ``Subject:`` lines above an earlier message."""

import re
from collections.abc import Sequence
from typing import NamedTuple

from samehand.stylometry.text.mail import phrases
from samehand.stylometry.text.mail.clues import ADDRESS, DATE, LONGEST_LINE, TIME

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
_LINES_ABOVE = 15
_MOST_LINES = 60
_MOST_LINES_BETWEEN_LABELS = 2
_FEWEST_ROLES = 3
_FEWEST_UNKNOWN_LABELS = 4
_LONGEST_NOTES_LINE = 100


class HeaderBlock(NamedTuple):
    """The lines from ``start`` up to ``end``."""

    start: int
    end: int


def header_block(lines: Sequence[str], at: int, is_mail: bool) -> HeaderBlock | None:
    """The block whose first label is on line ``at``.

    A memo's heading or an itinerary has such labels too. But it has no address and no ``Sent:``,
    and either no subject, or no time of day and a letterhead above it.
    """
    label = _label(lines[at])
    if label is None:
        return None
    if label not in _ROLES:
        return _in_unknown_language(lines, at) if is_mail else None
    if _ROLES[label] == "other":
        return None
    roles, end = _roles_from(lines, at)
    start = at if "from" in roles else _notes_sender(lines, at)
    if start < at:
        roles |= {"from", "date"}
    roles.discard("other")
    text = " ".join(line[:LONGEST_LINE] for line in lines[start:end])
    has_address, has_time = bool(ADDRESS.search(text)), bool(TIME.search(text))
    if "from" not in roles:
        return None
    if len(roles) < _FEWEST_ROLES:
        is_header = ("sent" in roles and (has_time or has_address)) or (
            "date" in roles and has_time and has_address
        )
    else:
        is_header = has_address or "sent" in roles or ("subject" in roles and has_time)
        if not is_header and _ROLES[label] == "from" and "subject" in roles:
            is_header = _opens_a_message(lines, at)
    return HeaderBlock(start, end) if is_header else None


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
    for number in range(at, min(at + _MOST_LINES, len(lines))):
        line = lines[number]
        role = _ROLES.get(_label(line) or "")
        if role in roles and role != "other" and number > at:
            break  # The next block's.
        if role:
            roles.add(role)
            end, between = number + 1, 0
        elif "subject" in roles and not line.strip() and len(roles) > _FEWEST_ROLES:
            break
        elif line.strip() and "@" not in line and ";" not in line:  # No list of recipients.
            between += 1
            if between > _MOST_LINES_BETWEEN_LABELS:
                break
    return roles, end


def _notes_sender(lines: Sequence[str], at: int) -> int:
    """Finds the unlabelled sender and time that Lotus Notes puts above ``To:``."""
    above = [number for number in range(max(0, at - 4), at) if lines[number].strip()]
    if not above:
        return at
    last = lines[above[-1]].strip()
    if len(last) > _LONGEST_NOTES_LINE or not (TIME.search(last) and DATE.search(last)):
        return at
    has_name_above = last[0].isdigit() and above[-1] - 1 in above
    return above[-1] - 1 if has_name_above else above[-1]


def _in_unknown_language(lines: Sequence[str], at: int) -> HeaderBlock | None:
    """Recognises a header by its shape: four labelled lines with an address and a date."""
    block = lines[at : at + _FEWEST_UNKNOWN_LABELS]
    if len(block) < _FEWEST_UNKNOWN_LABELS or not _BRACKETED_ADDRESS.search(
        block[0][:LONGEST_LINE]
    ):
        return None
    if not all(map(_label, block)) or _is_invitation(block):
        return None
    is_dated = any(DATE.search(line) and TIME.search(line) for line in block[1:])
    return HeaderBlock(at, at + len(block)) if is_dated else None


def _is_invitation(block: Sequence[str]) -> bool:
    """Whether the lines are an event's ``Contact:``, ``When:`` and ``Where:``."""
    return any(_label(line) in ("when", "where", "time", "date", "contact") for line in block)
