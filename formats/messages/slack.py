"""A Slack workspace's export: a folder for each channel, and in it a JSON file for each day."""

import html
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

_MESSAGE = re.compile(r'"type"\s*:\s*"message"')
_SLACK_KEY = re.compile(r'"(?:ts|client_msg_id|user_profile)"\s*:')
_USER_SUBTYPES = (None, "thread_broadcast", "me_message", "file_share")
_LINK = re.compile(r"<([@#!]?)([^<>|]*)(?:\|([^<>]*))?>")


def recognises(opening: str) -> bool:
    """Whether a file's opening is that of one day of a channel."""
    is_list = opening.lstrip().startswith("[")
    return is_list and bool(_MESSAGE.search(opening) and _SLACK_KEY.search(opening))


def read(file: ExportFile) -> Iterator[Message]:
    """Yields one day's messages. Names come from ``users.json``, or else from the messages."""
    users: Any = file.beside("../users.json") or file.beside("../org_users.json") or []
    names = {
        user["id"]: _profile_name(user.get("profile") or {}) or _profile_name(user)
        for user in users
    }
    channel = base_name(parent(file.path))
    for record in parse_json(file.text, file.path):
        id, stamp = record.get("user") or "", str(record.get("ts", ""))
        sender = names.get(id) or _profile_name(record.get("user_profile") or {}) or id
        text = _resolve_links(record.get("text") or "", names)
        left_out = list(_omitted_parts(record))
        if record.get("subtype") not in _USER_SUBTYPES or record.get("bot_id") or not id:
            text, left_out = "", [*left_out, (records.NOTICE, text)]
        time = read_time(stamp)
        yield new_message(sender, time, channel, text, left_out, sender_id=id, stamp=stamp)


def _profile_name(profile: Mapping[str, Any]) -> str:
    return profile.get("real_name") or profile.get("display_name") or profile.get("name") or ""


def _resolve_links(text: str, names: Mapping[str, str]) -> str:
    """Replaces mentions, ``<@U123>``, and links, ``<address|words>``, with what Slack shows."""

    def shown(link: re.Match[str]) -> str:
        mark, target, label = link.groups()
        return mark.replace("!", "@") + (label or names.get(target, target)).removeprefix("@")

    return html.unescape(_LINK.sub(shown, text))


def _omitted_parts(record: Mapping[str, Any]) -> Iterator[OmittedPart]:
    for each in record.get("files") or ():
        yield records.ATTACHMENT, each.get("name") or "file"
    for each in record.get("attachments") or ():
        is_shared = each.get("is_share") or each.get("is_msg_unfurl")
        cause = records.FORWARDED if is_shared else records.ATTACHMENT
        yield cause, each.get("text") or each.get("fallback", "")
    for each in record.get("reactions") or ():
        yield records.REACTION, each["name"]
