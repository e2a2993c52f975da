"""Tables with a row for each message, and a user's choice of columns, senders and dates."""

import re
from collections.abc import Collection, Iterator, Mapping
from dataclasses import dataclass, field
from datetime import datetime, timedelta

from samehand.formats.messages import records
from samehand.formats.messages.records import (
    DATE_ORDERS,
    FORWARDED,
    NOTICE,
    OWNER,
    UNREADABLE,
    Message,
    new_message,
)
from samehand.formats.messages.whatsapp import without_placeholders
from samehand.formats.parsing import rows
from samehand.formats.parsing.decoding import unix_lines
from samehand.formats.parsing.rows import Row, RowFile, Span
from samehand.formats.parsing.tables import heading_key
from samehand.formats.storage.files import Storage
from samehand.formats.storage.listing import stem
from samehand.stylometry.core.errors import InputError

# --- A table with a row for each message or post, in any format that `rows` reads.

AUTHOR_HEADINGS = ("author", "authorname", "writer")
SENDER_HEADINGS = (
    *("sender", "sendername", "from", "fromname", "account", "accountname", "username"),
    *("screenname", "handle", "user", "speaker"),
)
SENDER_ID_HEADINGS = ("senderid", "fromid", "accountid", "userid")
HEADINGS = {
    "sender": (*AUTHOR_HEADINGS, *SENDER_HEADINGS),
    "sender_id": ("authorid", *SENDER_ID_HEADINGS),
    "text": (
        *("text", "fulltext", "content", "body", "message", "messagetext", "messagebody"),
        *("contents", "post", "tweet", "comment", "msg", "sms"),
    ),
    "time": (
        *("timestamp", "datetime", "createdat", "createdutc", "sentat", "postedat", "messagedate"),
        *("date", "sent", "created", "time"),
    ),
    "clock": ("time",),
    "conversation": (
        *("conversation", "conversationid", "chat", "chatid", "chatsession", "channel", "thread"),
        *("threadid", "to"),
    ),
    "direction": ("direction", "type"),
    "work": ("work", "workid"),
}
NAMEABLE = ("sender", "text", "time", "conversation")
"""The columns whose headings a user may give."""

_REPOST = re.compile(r"RT @\w+")
_DAYS_THAT_SETTLE = 500
_REMOVED = ("[deleted]", "[removed]")


def describe(storage: Storage, path: str, columns: Mapping[str, str]) -> RowFile | None:
    """The table at ``path``, if it has columns for a sender and a text.

    ``columns`` gives the headings of any of `NAMEABLE`. Raises `InputError` if one is missing.
    """
    headings = HEADINGS | {column: (heading_key(name),) for column, name in columns.items()}
    if "sender" in columns:
        del headings["sender_id"]

    def is_enough(found: Collection[str]) -> bool:
        return {"text", *columns} <= set(found) and ("sender" in found or "sender_id" in found)

    file = rows.describe(storage, path, headings, is_enough)
    if columns and not file:
        named = ", ".join(repr(name) for name in columns.values())
        raise InputError(
            f"{path}: does not have the columns {named} with a sender and a text; "
            "check --column against its headings"
        )
    return file


def date_order(storage: Storage, file: RowFile) -> str | None:
    """The order of a table's dates, where they are like 03/04/25; None if it is in doubt."""
    days: set[str] = set()
    for row in rows.scan(storage, Span(file), ["time"]) if "time" in file.columns else ():
        if stamp := str(row.get("time") or ""):
            day = records.numeric_date(stamp)
            if not day or len(days) >= _DAYS_THAT_SETTLE:
                break
            days.add(day)
    return records.date_order(sorted(days))


def read_span(storage: Storage, span: Span, order: str | None = None) -> Iterator[Message]:
    """The messages of a table, or of one of its `rows.spans`, one row at a time.

    ``order`` is what `date_order` gave. A row that cannot be used gives a message with no text,
    which has the fault under `UNREADABLE`.
    """
    for row in rows.scan(storage, span, span.file.columns):
        if not row.is_blank:
            yield _message(span.file, row, order)


def _message(file: RowFile, row: Row, order: str | None) -> Message:
    id, cell = row.label("sender_id"), row.get("text")
    sender = row.label("sender") or id
    if not sender and row.label("direction").lower() in ("outgoing", "sent"):
        sender = OWNER
    if row.fault or isinstance(cell, list | dict) or (cell and not sender):
        lacking = "plain text" if sender else "sender"
        fault = row.fault or f"{file.where(row.place.number)}: has no {lacking}"
        return new_message("", None, "", "", [(UNREADABLE, fault)])
    if isinstance(cell, bytes):  # Some writers of Parquet do not mark a column as text.
        cell = cell.decode("utf-8", "replace")
    text, left_out = without_placeholders(unix_lines("" if cell is None else str(cell)))
    if _REPOST.match(text) or text in _REMOVED or sender in _REMOVED:
        text, left_out = "", [(FORWARDED if _REPOST.match(text) else NOTICE, text)]
    stamp, clock = str(row.get("time") or ""), str(row.get("clock") or "")
    if clock != stamp and re.match(records.CLOCK, clock):  # A workbook's date ends in midnight.
        stamp = f"{stamp.removesuffix(' 00:00:00')} {clock}"
    conversation = row.label("conversation") or stem(file.path)
    time = records.read_time(stamp, order) if stamp else None
    return new_message(sender, time, conversation, text, left_out, sender_id=id, stamp=stamp)


# --- Which of an export's messages a user means, and how its columns and dates are to be read.

_MOMENT = re.compile(r"\d{4}-\d\d-\d\d(?:[T ]\d\d:\d\d(?::\d\d)?)?")
_UNIT_BY_COLONS = (timedelta(days=1), timedelta(minutes=1), timedelta(seconds=1))


@dataclass(frozen=True)
class Selection:
    """The default takes every message, and so suits only an export with one sender.

    Raises `InputError` for a malformed field.
    """

    sender: str | None = None
    dates: str | None = None
    """``FROM..TO`` in ISO form. Both ends count, and either may be left out."""
    columns: Mapping[str, str] = field(default_factory=dict)
    """A table's headings for any of ``sender``, ``text``, ``time`` and ``conversation``."""
    date_order: str | None = None
    """``dmy``, ``mdy`` or ``ymd``, for an export whose dates do not show it."""
    side: str | None = None
    """``known``, ``questioned``, or empty for `read`: the flags that a refusal can point to."""

    def __post_init__(self) -> None:
        self.period()
        if self.date_order not in (None, *DATE_ORDERS):
            raise InputError(f"{self.date_order!r} is no order of dates; give dmy, mdy or ymd")
        if unknown := sorted(self.columns.keys() - set(NAMEABLE)):
            raise InputError(f"{unknown[0]!r} is no column to name; give {', '.join(NAMEABLE)}")

    def period(self) -> tuple[datetime, datetime]:
        """The first moment that counts, and the first after it that does not."""
        first, dots, last = (each.strip() for each in str(self.dates or "..").partition(".."))
        last = last if dots else first
        try:
            if not all(_MOMENT.fullmatch(each) for each in (first, last) if each):
                raise ValueError
            start = datetime.fromisoformat(first) if first else datetime.min
            end = datetime.max
            if last:
                end = datetime.fromisoformat(last) + _UNIT_BY_COLONS[last.count(":")]
        except (ValueError, OverflowError):
            start = end = datetime.min
        if start >= end:
            raise InputError(
                f"{self.dates!r} is no range of dates; write it as 2025-03-01..2025-03-04, "
                "..2025-03-04 or 2025-03-04T18:00.."
            )
        return start, end

    def overlaps(self, other: "Selection") -> bool:
        """Whether some moment lies in both ranges of dates."""
        (start, end), (other_start, other_end) = self.period(), other.period()
        return start < other_end and other_start < end

    def flag(self, name: str) -> str:
        """The flag that sets ``sender`` or ``dates`` here."""
        return f"--{self.side}-{name}" if self.side else f"--{name}"
