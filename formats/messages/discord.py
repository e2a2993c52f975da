"""Discord: DiscordChatExporter's JSON, and the data package that an account can ask for."""

import csv
import io
import re
from collections.abc import Iterator, Mapping
from typing import Any

from samehand.formats.messages import records
from samehand.formats.messages.records import (
    ExportFile,
    Message,
    OmittedPart,
    new_message,
    read_time,
)
from samehand.formats.parsing.structured import parse_json
from samehand.formats.storage.listing import base_name, parent
from samehand.stylometry.core.errors import InputError

_CHANNEL_JSON = re.compile(r'"(?:guild|channel)"\s*:\s*\{')
_DATA_PACKAGE = re.compile(r'\s*(?:ID,Timestamp,Contents,Attachments|\[\s*\{[^{}]*"Contents"\s*:)')
_CHANNEL_TEXT_OR_HTML = re.compile(r"={20,}\s+Guild: |\s*<(?s:.*)preamble__guild-icon")
_USER_MESSAGE_TYPES = ("Default", "Reply")
_MENTION = re.compile(r"<(@|#)[!&]?(\d+)>")
_EMOJI = re.compile(r"<a?(:\w+:)\d+>")


def recognises_channel(opening: str) -> bool:
    """Whether a file's opening is that of a channel from DiscordChatExporter."""
    is_json = opening.lstrip().startswith("{") and '"messages"' in opening
    return bool(_CHANNEL_JSON.search(opening) if is_json else _CHANNEL_TEXT_OR_HTML.match(opening))


def recognises_package(opening: str) -> bool:
    """Whether a file's opening is that of a data package's ``messages.json`` or ``.csv``."""
    return _DATA_PACKAGE.match(opening) is not None


def read_channel(file: ExportFile) -> Iterator[Message]:
    """Yields a channel's messages, with the authors' user names as senders."""
    if _CHANNEL_TEXT_OR_HTML.match(file.text):
        raise InputError(
            f"{file.path}: is a Discord chat as text or HTML, in which the senders' own words "
            "cannot be told from the rest; export it as JSON"
        )
    export = parse_json(file.text, file.path)
    channel = export.get("channel", {}).get("name", "")
    for record in export["messages"]:
        author, stamp = record["author"], record.get("timestamp", "")
        text, left_out = record.get("content") or "", list(_omitted_parts(record))
        if record.get("type", "Default") not in _USER_MESSAGE_TYPES or author.get("isBot"):
            text, left_out = "", [*left_out, (records.NOTICE, text)]
        id, time = str(author.get("id", "")), read_time(stamp)
        yield new_message(author["name"], time, channel, text, left_out, sender_id=id, stamp=stamp)


def read_package(file: ExportFile) -> Iterator[Message]:
    """Yields one channel of a data package, which holds only what its own account sent."""
    is_json = file.text.lstrip().startswith("[")
    rows = parse_json(file.text, file.path) if is_json else csv.DictReader(io.StringIO(file.text))
    user: Any = file.beside("../../Account/user.json") or file.beside("../../account/user.json")
    folder = parent(file.path)
    sender = user["username"] if user else records.OWNER
    id = str(user["id"]) if user else base_name(parent(parent(folder)))
    for row in rows:
        text = _MENTION.sub(r"\1\2", _EMOJI.sub(r"\1", row["Contents"] or ""))
        left_out = [(records.ATTACHMENT, row["Attachments"])] if row.get("Attachments") else []
        stamp, channel = row["Timestamp"], base_name(folder)
        time = read_time(stamp)
        yield new_message(sender, time, channel, text, left_out, sender_id=id, stamp=stamp)


def _omitted_parts(record: Mapping[str, Any]) -> Iterator[OmittedPart]:
    for kind, key in (("attachments", "fileName"), ("embeds", "title"), ("stickers", "name")):
        for each in record.get(kind) or ():
            yield records.ATTACHMENT, each.get(key) or kind
    if forwarded := record.get("forwardedMessage"):
        yield records.FORWARDED, forwarded.get("content") or ""
    for each in record.get("reactions") or ():
        yield records.REACTION, f"{each['emoji']['name']} {each.get('count', 1)}"
