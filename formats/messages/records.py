"""The `Message` record that every export is read into, and the parsing of dates and times."""

import contextlib
import re
from collections.abc import Callable, Iterable
from datetime import date, datetime, time, timedelta
from itertools import pairwise
from typing import NamedTuple

from samehand.formats.storage.listing import as_id

OWNER = "me"
"""The sender of what a phone or an account sent itself, where its export gives no name."""

# The kind and the reason of each thing that is left out of a message.
NOTICE = ("notices", "written by the app or a bot")
ATTACHMENT = ("attachments", "a file, picture, poll or preview, or what stands for it")
FORWARDED = ("forwarded messages", "marked as forwarded or shared")
QUOTED = ("quotations", "quoted or pasted from another message")
REACTION = ("reactions", "a reaction to a message")
DRAFT = ("drafts", "never sent")
UNREADABLE = ("unreadable rows", "a row that is damaged or has no sender")

OmittedPart = tuple[tuple[str, str], str]
"""One of the causes above, and the words that were left out for it."""

_QUOTED_LINES = re.compile(r"^>>> [\s\S]*|^> .*", re.MULTILINE)
_SURROGATE = re.compile("[\ud800-\udfff]")
_DIRECTION_MARKS = re.compile("[\u200e\u200f\u202a-\u202e\u2066-\u2069]")


class Message(NamedTuple):
    """One message. A notice is a message with no ``text``, and perhaps no ``sender``."""

    sender: str
    time: datetime | None
    """By the export's own clock, with no zone. None if it has none, or its date is ambiguous."""
    conversation: str
    text: str
    """The sender's own words."""
    left_out: tuple[OmittedPart, ...] = ()
    sender_id: str = ""
    """The app's id for the sender, if the export has one."""
    stamp: str = ""
    """The time as the export wrote it."""

    @property
    def account(self) -> str:
        """The same for all of one sender's messages, even after a change of name."""
        return self.sender_id or self.sender


class ExportFile(NamedTuple):
    """The input of an app's reader: one file of an export, as text."""

    path: str
    text: str
    date_order: str | None = None
    """``dmy``, ``mdy`` or ``ymd``, if the user has said."""
    beside: Callable[[str], object] = lambda _: None
    """Loads another JSON file of the export by its relative path; None if it is missing."""


def new_message(
    sender: str,
    time: datetime | None,
    conversation: str,
    text: str,
    left_out: Iterable[OmittedPart] = (),
    *,
    sender_id: str = "",
    stamp: str = "",
) -> Message:
    """Builds a `Message`, cleaning the name and moving lines quoted with ``> `` to ``left_out``."""
    text = _SURROGATE.sub("\ufffd", text)  # JSON can hold half of an emoji.
    quoted = [(QUOTED, found) for found in _QUOTED_LINES.findall(text)]
    parts = tuple((cause, as_id(words)) for cause, words in (*left_out, *quoted))
    own = _QUOTED_LINES.sub("", text).strip()
    return Message(clean_name(sender), time, conversation, own, parts, sender_id, stamp)


def clean_name(name: str) -> str:
    """Strips the direction marks round a phone number, and the ``~`` before a stranger's name."""
    return as_id(" ".join(_DIRECTION_MARKS.sub("", name).split()).removeprefix("~ "))


# --- Dates and times

DATE_ORDERS = ("dmy", "mdy", "ymd")

DATE = r"\d{1,4}[-/.] ?\d{1,2}[-/.] ?\d{1,4}\.?"
CLOCK = r"\d{1,2}[:.]\d\d(?:[:.]\d\d)?"

_NUMERIC_DATE = re.compile(rf"({DATE})(?!\d)(.*)")
_CLOCK = re.compile(CLOCK)
_NUMBER = re.compile(r"\d+(?:\.\d+)?")
# A.m. and p.m., as phones write them in some twenty languages.
_MORNING = re.compile(
    r"\ba\.? ?m\b|vorm|morgens|mañana|manhã|madrugada|pagi|ÖÖ|π\.?μ|ص|ق\.ظ|上午|凌晨|清晨|早上|"
    r"午前|오전|पूर्वाह्न|सुबह|\bSA\b",
    re.IGNORECASE,
)
_AFTERNOON = re.compile(
    r"\bp\.? ?m\b|nachm|abends|tarde|noche|noite|sore|malam|ÖS|μ\.?μ|م|ب\.ظ|下午|晚上|傍晚|"
    r"午後|오후|अपराह्न|शाम|\bCH\b",
    re.IGNORECASE,
)
_UNIX_EPOCH = datetime(1970, 1, 1)
_SPREADSHEET_EPOCH = datetime(1899, 12, 30)
_SPREADSHEET_DAYS = range(25_000, 75_000)
_UNIX_SECONDS = range(10**8, 10**10)


def read_time(value: object, order: str | None = None) -> datetime | None:
    """Parses a date as text, a Unix time, a spreadsheet's day number or a ``datetime``.

    ``order`` is that of a numeric date, such as ``dmy``. A time zone is dropped, not converted.
    Returns None if the value is not a time, or is ambiguous, as 03/04/25 is without an ``order``.
    """
    text = " ".join(str(value).split())
    with contextlib.suppress(ValueError, OverflowError):
        if _NUMBER.fullmatch(text) and len(text) != len("20250304"):
            return _from_number(float(text))
        with contextlib.suppress(ValueError):
            return datetime.fromisoformat(text).replace(tzinfo=None)
        if numeric := _NUMERIC_DATE.match(text):
            order = order or date_order([text])
            day = _parse_date(numeric[1], order) if order else None
            return datetime.combine(day, _parse_clock(numeric[2])) if day else None
        from dateutil import parser

        # Without a default, what the text lacks would be taken from today's date.
        found = parser.parse(text, default=datetime.min, ignoretz=True)
        return found if found.year > 1 else None
    return None


def numeric_date(stamp: str) -> str | None:
    """Returns the numeric date that begins a timestamp, unless it starts with a four-digit year."""
    found = _NUMERIC_DATE.match(stamp)
    return found[1] if found and not stamp[:4].isdigit() else None


def date_order(stamps: Iterable[str], *, in_sequence: bool = False) -> str | None:
    """The order of day, month and year that fits all of one file's dates; None if in doubt.

    With ``in_sequence`` the stamps are known to run forwards, as a chat's do.
    """
    dates = list(dict.fromkeys(found[1] for each in stamps if (found := _NUMERIC_DATE.match(each))))
    readings: dict[str, list[date]] = {}
    for order in DATE_ORDERS:
        days = [day for each in dates if (day := _parse_date(each, order))]
        if dates and len(days) == len(dates):
            readings[order] = days
    if "ymd" in readings and len(readings) > 1:
        # Nearly any short date can be read year first, so that must give the shortest span.
        spans = {order: max(days) - min(days) for order, days in readings.items()}
        if spans.pop("ymd") < min(spans.values()):
            return "ymd"
        del readings["ymd"]
    if in_sequence and len(readings) > 1:
        forwards = {o: d for o, d in readings.items() if all(a <= b for a, b in pairwise(d))}
        readings = forwards or readings
    agree = len({tuple(days) for days in readings.values()}) == 1
    # No country that writes dates with dots puts the month first.
    return next(iter(readings)) if agree or (readings and "." in dates[0]) else None


def _parse_date(written: str, order: str) -> date | None:
    numbers = re.findall(r"\d+", written)
    fields = dict(zip("ymd" if len(numbers[0]) == 4 else order, map(int, numbers), strict=True))
    year = fields["y"] + 2000 if fields["y"] < 100 else fields["y"]
    try:
        return date(year, fields["m"], fields["d"])
    except ValueError:
        return None


def _parse_clock(text: str) -> time:
    found = _CLOCK.search(text)
    if not found:
        return time()
    hour, minute, second = [*map(int, re.split("[:.]", found[0])), 0][:3]
    if _MORNING.search(text):
        hour %= 12
    elif _AFTERNOON.search(text):
        hour = hour % 12 + 12
    return time(hour % 24, minute, second)


def _from_number(number: float) -> datetime | None:
    if int(number) in _SPREADSHEET_DAYS:
        return _SPREADSHEET_EPOCH + timedelta(seconds=round(number * 86_400))
    for per_second in (1, 10**3, 10**6, 10**9):
        if int(number / per_second) in _UNIX_SECONDS:
            return _UNIX_EPOCH + timedelta(seconds=number / per_second)
    return None
