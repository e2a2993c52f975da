"""Telegram Desktop's export of one chat or of all, as JSON or as HTML."""

import re
from collections.abc import Iterator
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

_JSON_SIGNATURE = re.compile(
    r'"(?:from_id|actor_id|date_unixtime|text_entities)"\s*:|"about"\s*:\s*"[^"]*Telegram'
    r'|"type"\s*:\s*"(?:personal_chat|bot_chat|saved_messages|(?:private|public)_\w*(?:group|nel))"'
)
_HTML_SIGNATURE = re.compile(r'<div class="message (?:default clearfix|service)[^"]*" id="message')
_MEDIA_KEYS = ("file_name", "file", "photo", "poll", "contact_information", "location_information")
_NO_NAME = "Deleted Account"


def recognises_json(opening: str) -> bool:
    """Whether a file's opening is that of a ``result.json``."""
    is_object = opening.lstrip().startswith("{")
    has_chats = '"messages"' in opening or '"about"' in opening
    return is_object and has_chats and _JSON_SIGNATURE.search(opening) is not None


def recognises_page(opening: str) -> bool:
    """Whether a file's opening is that of a ``messages.html``."""
    return opening.lstrip().startswith("<") and _HTML_SIGNATURE.search(opening) is not None


def read_json(file: ExportFile) -> Iterator[Message]:
    """Yields the messages of each chat."""
    export = parse_json(file.text, file.path)
    chats = [
        chat for key in ("chats", "left_chats") for chat in export.get(key, {}).get("list", ())
    ]
    for chat in chats or [export]:
        for record in chat.get("messages", ()):
            yield _from_record(record, str(chat.get("name") or chat.get("id", "")))


def _from_record(record: dict[str, Any], chat: str) -> Message:
    pieces = record.get("text") or []
    own, left_out = [], []
    for piece in [pieces] if isinstance(pieces, str) else pieces:
        if isinstance(piece, str):
            own.append(piece)
        elif piece["type"] == "blockquote":
            left_out.append((records.QUOTED, piece["text"]))
        else:
            own.append(piece["text"])
    text = "".join(own)
    if record.get("type") == "service" or "via_bot" in record:
        text, left_out = "", [(records.NOTICE, text or record.get("action", ""))]
    elif "forwarded_from" in record:
        text, left_out = "", [(records.FORWARDED, text)]
    if key := next((key for key in _MEDIA_KEYS if key in record), None):
        left_out.append((records.ATTACHMENT, record[key] if key == "file_name" else key))
    for reaction in record.get("reactions", ()):
        emoji, count = reaction.get("emoji", ""), reaction.get("count", 1)
        left_out.append((records.REACTION, f"{emoji} {count}"))
    sender = (record["from"] or _NO_NAME) if "from" in record else ""
    stamp, id = record.get("date", ""), str(record.get("from_id", ""))
    return new_message(sender, read_time(stamp), chat, text, left_out, sender_id=id, stamp=stamp)


def read_page(file: ExportFile) -> Iterator[Message]:
    """Yields the messages of an HTML page, which names a sender only when the sender changes."""
    import lxml.html

    page = lxml.html.fromstring(
        file.text.encode("utf-8", "replace"), parser=lxml.html.HTMLParser(encoding="utf-8")
    )
    for line_break in page.iter("br"):
        line_break.tail = "\n" + (line_break.tail or "")
    chat = "".join(each.text_content().strip() for each in page.find_class("page_header"))
    sender, via = "", ""
    for message in page.find_class("message"):
        body = _child_with_class(message, "body")
        if body is None or "service" in message.classes:
            yield new_message("", None, chat, "", [(records.NOTICE, message.text_content())])
            continue
        if (name := _child_with_class(body, "from_name")) is not None:
            sender, _, via = " ".join(name.text_content().split()).partition(" via @")
        text, left_out = _text_and_omitted_parts(body)
        if via:
            text, left_out = "", [*left_out, (records.NOTICE, text)]
        stamp = "".join(body.xpath("div[contains(@class, 'date')]/@title"))
        yield new_message(sender, read_time(stamp, "dmy"), chat, text, left_out, stamp=stamp)


def _text_and_omitted_parts(body: Any) -> tuple[str, list[OmittedPart]]:
    left_out = []
    for name, cause in (("forwarded", records.FORWARDED), ("media_wrap", records.ATTACHMENT)):
        for part in body.xpath(f"div[contains(@class, '{name}')]"):
            if "userpic_wrap" not in part.classes:
                left_out.append((cause, part.text_content().strip() or "picture"))
    for emoji in body.find_class("emoji"):
        left_out.append((records.REACTION, f"{emoji.text_content()} 1"))
    text = _child_with_class(body, "text")
    if text is None:
        return "", left_out
    for quotation in text.findall(".//blockquote"):
        left_out.append((records.QUOTED, quotation.text_content()))
        quotation.drop_tree()
    return text.text_content(), left_out


def _child_with_class(element: Any, name: str) -> Any:
    return next((each for each in element.iterchildren("div") if name in each.classes), None)
