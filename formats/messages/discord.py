"""Discord: DiscordChatExporter's JSON, and the data package that an account can ask for."""

import csv
import io
import re
from collections.abc import Iterator, Mapping
from typing import Any

from samehand.formats.messages.records import (
    ATTACHMENT,
    FORWARDED,
    NOTICE,
    OWNER,
    REACTION,
    ExportFile,
    Message,
    Part,
    new_message,
    read_time,
)
from samehand.formats.parsing.structured import parse_json
from samehand.formats.storage.listing import base_name, parent
from samehand.stylometry.core.errors import InputError

_EXPORTED = re.compile(r'"(?:guild|channel)"\s*:\s*\{')
_PACKAGED = re.compile(r'\s*(?:ID,Timestamp,Contents,Attachments|\[\s*\{[^{}]*"Contents"\s*:)')
_TEXT_OR_PAGE = re.compile(r"={20,}\s+Guild: |\s*<(?s:.*)preamble__guild-icon")
_WRITTEN_BY_PEOPLE = ("Default", "Reply")
_MENTION, _EMOJI = re.compile(r"<(@|#)[!&]?(\d+)>"), re.compile(r"<a?(:\w+:)\d+>")


def recognises_channel(opening: str) -> bool:
    """Whether a file that begins so is a channel as DiscordChatExporter writes it."""
    is_json = opening.lstrip().startswith("{") and '"messages"' in opening
    return bool(_EXPORTED.search(opening) if is_json else _TEXT_OR_PAGE.match(opening))


def recognises_package(opening: str) -> bool:
    """Whether a file that begins so is a data package's ``messages.json`` or ``messages.csv``."""
    return _PACKAGED.match(opening) is not None


def read_channel(file: ExportFile) -> Iterator[Message]:
    """A channel's messages, under their authors' user names."""
    if _TEXT_OR_PAGE.match(file.text):
        raise InputError(
            f"{file.path}: is a Discord chat as text or HTML, in which the senders' own words "
            "cannot be told from the rest; export it as JSON"
        )
    export = parse_json(file.text, file.path)
    channel = export.get("channel", {}).get("name", "")
    for record in export["messages"]:
        author, stamp = record["author"], record.get("timestamp", "")
        text, left_out = record.get("content") or "", list(_extras(record))
        if record.get("type", "Default") not in _WRITTEN_BY_PEOPLE or author.get("isBot"):
            text, left_out = "", [*left_out, (NOTICE, text)]
        id, time = str(author.get("id", "")), read_time(stamp)
        yield new_message(author["name"], time, channel, text, left_out, sender_id=id, stamp=stamp)


def read_package(file: ExportFile) -> Iterator[Message]:
    """One channel of a data package, which holds only what its own account sent."""
    is_json = file.text.lstrip().startswith("[")
    rows = parse_json(file.text, file.path) if is_json else csv.DictReader(io.StringIO(file.text))
    user: Any = file.beside("../../Account/user.json") or file.beside("../../account/user.json")
    folder = parent(file.path)
    sender = user["username"] if user else OWNER
    id = str(user["id"]) if user else base_name(parent(parent(folder)))
    for row in rows:
        text = _MENTION.sub(r"\1\2", _EMOJI.sub(r"\1", row["Contents"] or ""))
        left_out = [(ATTACHMENT, row["Attachments"])] if row.get("Attachments") else []
        stamp, channel = row["Timestamp"], base_name(folder)
        time = read_time(stamp)
        yield new_message(sender, time, channel, text, left_out, sender_id=id, stamp=stamp)


def _extras(record: Mapping[str, Any]) -> Iterator[Part]:
    for kind, key in (("attachments", "fileName"), ("embeds", "title"), ("stickers", "name")):
        for each in record.get(kind) or ():
            yield ATTACHMENT, each.get(key) or kind
    if forwarded := record.get("forwardedMessage"):
        yield FORWARDED, forwarded.get("content") or ""
    for each in record.get("reactions") or ():
        yield REACTION, f"{each['emoji']['name']} {each.get('count', 1)}"
