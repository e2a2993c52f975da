"""Tables with a row for each message, and a user's choice of columns, senders and dates."""

import re
from collections.abc import Collection, Iterator, Mapping
from dataclasses import dataclass, field
from datetime import datetime, timedelta

from samehand.formats.messages import records
from samehand.formats.messages.records import Message, new_message
from samehand.formats.messages.whatsapp import without_placeholders
from samehand.formats.parsing import rows
from samehand.formats.parsing.rows import Row, RowFile, Span
from samehand.formats.parsing.tables import heading_key
from samehand.formats.storage.files import Storage
from samehand.formats.storage.listing import stem
from samehand.stylometry.core.errors import InputError
from samehand.stylometry.text.lines import unix_lines

AUTHOR_HEADINGS = ("author", "authorname", "writer")
SENDER_HEADINGS = (
    *("sender", "sendername", "from", "fromname", "account", "accountname", "username"),
    *("screenname", "handle", "user", "speaker"),
)
SENDER_ID_HEADINGS = ("senderid", "fromid", "accountid", "userid")
_HEADINGS = {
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
_USER_COLUMNS = ("sender", "text", "time", "conversation")
"""The columns whose headings a user may give."""

_REPOST = re.compile(r"RT @\w+")
_MAX_DATES_SAMPLED = 500
_DELETED_MARKERS = ("[deleted]", "[removed]")


def describe(storage: Storage, path: str, columns: Mapping[str, str]) -> RowFile | None:
    """Describes the table at ``path``; None unless it has columns for a sender and a text.

    ``columns`` has the user's headings for any of `_USER_COLUMNS`. Raises `InputError` if one of
    those is missing.
    """
    headings = _HEADINGS | {column: (heading_key(name),) for column, name in columns.items()}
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
    """Infers whether a table's dates, such as 03/04/25, have the day first; None if in doubt."""
    days: set[str] = set()
    for row in rows.scan(storage, Span(file), ["time"]) if "time" in file.columns else ():
        if stamp := str(row.get("time") or ""):
            day = records.numeric_date(stamp)
            if not day or len(days) >= _MAX_DATES_SAMPLED:
                break
            days.add(day)
    return records.date_order(sorted(days))


def read_span(storage: Storage, span: Span, order: str | None = None) -> Iterator[Message]:
    """Yields a message for each row of a table, or of one of its `rows.spans`.

    ``order`` is from `date_order`. An unusable row gives a message with no text, and with the error
    under `records.UNREADABLE`.
    """
    for row in rows.scan(storage, span, span.file.columns):
        if not row.is_blank:
            yield _row_message(span.file, row, order)


def _row_message(file: RowFile, row: Row, order: str | None) -> Message:
    id, cell = row.label("sender_id"), row.get("text")
    sender = row.label("sender") or id
    if not sender and row.label("direction").lower() in ("outgoing", "sent"):
        sender = records.OWNER
    if row.fault or isinstance(cell, list | dict) or (cell and not sender):
        lacking = "plain text" if sender else "sender"
        fault = row.fault or f"{file.where(row.place.number)}: has no {lacking}"
        return new_message("", None, "", "", [(records.UNREADABLE, fault)])
    if isinstance(cell, bytes):  # Some writers of Parquet do not mark a column as text.
        cell = cell.decode("utf-8", "replace")
    text, left_out = without_placeholders(unix_lines("" if cell is None else str(cell)))
    if _REPOST.match(text) or text in _DELETED_MARKERS or sender in _DELETED_MARKERS:
        text, left_out = "", [(records.FORWARDED if _REPOST.match(text) else records.NOTICE, text)]
    stamp, clock = str(row.get("time") or ""), str(row.get("clock") or "")
    if clock != stamp and re.match(records.CLOCK, clock):  # A workbook's date ends in midnight.
        stamp = f"{stamp.removesuffix(' 00:00:00')} {clock}"
    conversation = row.label("conversation") or stem(file.path)
    time = records.read_time(stamp, order) if stamp else None
    return new_message(sender, time, conversation, text, left_out, sender_id=id, stamp=stamp)


# --- The user's selection

_ISO_TIME = re.compile(r"\d{4}-\d\d-\d\d(?:[T ]\d\d:\d\d(?::\d\d)?)?")
_UNIT_BY_COLONS = (timedelta(days=1), timedelta(minutes=1), timedelta(seconds=1))


@dataclass(frozen=True)
class Selection:
    """Which of an export's messages to read, and how to interpret its columns and dates.

    The default takes every message, and so suits only an export with one sender. Raises
    `InputError` for a malformed field.
    """

    sender: str | None = None
    dates: str | None = None
    """``FROM..TO`` in ISO form. Both ends count, and either may be left out."""
    columns: Mapping[str, str] = field(default_factory=dict)
    """A table's headings for any of ``sender``, ``text``, ``time`` and ``conversation``."""
    date_order: str | None = None
    """``dmy``, ``mdy`` or ``ymd``, for an export whose dates do not show it."""
    side: str | None = None
    """``known``, ``questioned``, or empty for `read`: the prefix of flags in error messages."""

    def __post_init__(self) -> None:
        self.period()
        if self.date_order not in (None, *records.DATE_ORDERS):
            raise InputError(f"{self.date_order!r} is no order of dates; give dmy, mdy or ymd")
        if unknown := sorted(self.columns.keys() - set(_USER_COLUMNS)):
            raise InputError(
                f"{unknown[0]!r} is no column to name; give {', '.join(_USER_COLUMNS)}"
            )

    def period(self) -> tuple[datetime, datetime]:
        """Returns ``dates`` as a half-open interval."""
        first, dots, last = (each.strip() for each in str(self.dates or "..").partition(".."))
        last = last if dots else first
        try:
            if not all(_ISO_TIME.fullmatch(each) for each in (first, last) if each):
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
