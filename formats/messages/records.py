"""The record that every export is read into, and the causes for leaving parts of it out."""

import re
from collections.abc import Callable, Iterable
from datetime import datetime
from typing import NamedTuple

from samehand.formats.storage.listing import as_id

OWNER = "me"
"""The sender of what a phone or an account sent itself, where its export gives no name."""

NOTICE = ("notices", "written by the app or a bot")
ATTACHMENT = ("attachments", "a file, picture, poll or preview, or what stands for it")
FORWARDED = ("forwarded messages", "marked as forwarded or shared")
QUOTED = ("quotations", "quoted or pasted from another message")
REACTION = ("reactions", "a reaction to a message")
DRAFT = ("drafts", "never sent")
UNREADABLE = ("unreadable rows", "a row that is damaged or has no sender")

Part = tuple[tuple[str, str], str]
"""One of the causes above, and the words that were left out for it."""

_QUOTED = re.compile(r"^>>> [\s\S]*|^> .*", re.MULTILINE)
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
    left_out: tuple[Part, ...] = ()
    sender_id: str = ""
    """What tells apart two senders of one name, where the export has that."""
    stamp: str = ""
    """The time as the export wrote it."""

    @property
    def account(self) -> str:
        """The same for all of one sender's messages, even after a change of name."""
        return self.sender_id or self.sender


class ExportFile(NamedTuple):
    """What the reader of a layout is given."""

    path: str
    text: str
    date_order: str | None = None
    """``dmy``, ``mdy`` or ``ymd``, if the user has said."""
    beside: Callable[[str], object] = lambda _: None
    """The value of a JSON file by its path from this file's folder; None if it is missing."""


def new_message(
    sender: str,
    time: datetime | None,
    conversation: str,
    text: str,
    left_out: Iterable[Part] = (),
    *,
    sender_id: str = "",
    stamp: str = "",
) -> Message:
    """A `Message` with a tidy name, and without the lines that ``> `` marks as quoted."""
    text = _SURROGATE.sub("\ufffd", text)  # JSON can hold half of an emoji.
    quoted = [(QUOTED, found) for found in _QUOTED.findall(text)]
    parts = tuple((cause, as_id(words)) for cause, words in (*left_out, *quoted))
    own = _QUOTED.sub("", text).strip()
    return Message(tidy_name(sender), time, conversation, own, parts, sender_id, stamp)


def tidy_name(name: str) -> str:
    """Without the invisible marks round a phone number, or the ``~`` before a stranger's name."""
    return as_id(" ".join(_DIRECTION_MARKS.sub("", name).split()).removeprefix("~ "))
