"""A message, or a mailbox of one writer's messages, as a document."""

import io
import re
from collections import Counter

from samehand.formats.documents.eml import mailbox, outlook
from samehand.formats.documents.eml.body import MAX_TEXT_LINES, body_of, check_size, joined
from samehand.formats.documents.extraction import Extracted, SourceFile
from samehand.formats.parsing.decoding import Decoded, is_wide
from samehand.formats.storage.limits import one_line
from samehand.stylometry.core.cautions import Caution
from samehand.stylometry.core.errors import InputError
from samehand.stylometry.core.omissions import Omissions
from samehand.stylometry.text.mail.notices import without_notices
from samehand.stylometry.text.mail.replies import without_replies
from samehand.stylometry.text.mail.signatures import without_signature

MAX_MESSAGES = 10_000
"""In a mailbox that is read as one document. A corpus may have any number."""

_HEADERS = re.compile(rb"(?:[A-Za-z][\w-]{1,70}+:.*+\n(?:[ \t].*+\n)*+){2,}+")
_MAIL_HEADER = re.compile(rb"^(?:MIME-Version|Message-ID|Received|Return-Path):", re.I | re.M)


def recognises(data: bytes) -> bool:
    """Whether the file opens as a message or an mbox does, whatever its name."""
    head = mailbox.without_wrapping(data[: mailbox.HEADER_BYTES])
    headers = _HEADERS.match(head)
    return mailbox.is_mailbox(head) or bool(headers and _MAIL_HEADER.search(headers[0]))


def read(source: SourceFile) -> Extracted:
    """Extracts the sender's own words from a message or a mailbox."""
    if outlook.recognises(source.data):
        source = source._replace(data=outlook.as_mime(*source))
    data = source.decode().text.encode() if is_wide(source.data[:4]) else source.data
    data = mailbox.without_wrapping(data if b"\n" in data else data.replace(b"\r", b"\n"))
    omissions = Omissions()
    if mailbox.is_mailbox(data[: mailbox.HEADER_BYTES]):
        decoded = _mailbox_text(data, source.name, omissions)
    else:
        decoded = _message_text(data, source.name, omissions)
    return Extracted(*decoded, left_out=omissions.records())


def _message_text(data: bytes, name: str, omissions: Omissions) -> Decoded:
    body = body_of(data, name, omissions)
    return body._replace(text=without_replies(body.text, omissions, is_mail=True).strip())


def _mailbox_text(data: bytes, name: str, omissions: Omissions) -> Decoded:
    messages = _messages(data, name)
    check_size([message for _, message in messages], name)
    if len(messages) == 1:
        return _message_text(messages[0][1], name, omissions)
    writer = _main_sender([sender for sender, _ in messages if sender is not None], name)
    texts, unread, others, lines = [], [], 0, 0
    for number, (sender, message) in enumerate(messages, 1):
        try:
            body = body_of(message, f"message {number}", omissions)
        except InputError as error:
            unread.append(str(error))
            continue
        lines += body.text.count("\n")
        if lines > MAX_TEXT_LINES:
            raise InputError(f"{name}: has over {MAX_TEXT_LINES:,} lines; give it as a corpus")
        if sender == writer:
            text = without_replies(body.text, omissions, is_mail=True)
            # Cleaning looks for these only at the end of a document.
            text = without_signature(without_notices(text, omissions), omissions)
            texts.append(body._replace(text=text.strip()))
        else:
            others += 1
            omissions.add("other messages", "from another sender, automatic or repeated", body.text)
    if not texts:
        raise InputError(f"{name}, {unread[0]}")
    found = joined(texts, "\n\n".join(each.text for each in texts if each.text))
    warnings = list(found.warnings)
    if others:
        read = f"only the messages from {writer} are read, and {others} other(s) are left out"
        warnings.append(Caution("mailbox", read))
    if unread:
        warnings.append(Caution("mailbox", f"{len(unread)} message(s) left out; {unread[0]}"))
    return found._replace(warnings=tuple(warnings))


def _messages(data: bytes, name: str) -> list[tuple[str | None, bytes]]:
    """Returns each message with its sender, which is None for duplicates and automatic messages."""
    messages: list[tuple[str | None, bytes]] = []
    seen = set()
    for place, headers in mailbox.find_messages(io.BytesIO(data), name, len(data)):
        if place.number > MAX_MESSAGES:
            raise InputError(f"{name}: has over {MAX_MESSAGES:,} messages; give it as a corpus")
        message = mailbox.unescaped(data[place.offset : place.offset + place.size])
        identity = mailbox.identity_of(headers) or place
        is_written = identity not in seen and not mailbox.is_automatic(headers)
        seen.add(identity)
        messages.append((mailbox.sender_of(headers) if is_written else None, message))
    return messages


def _main_sender(senders: list[str], name: str) -> str:
    counts = Counter(senders).most_common()
    if not counts:
        raise InputError(f"{name}: is a mailbox with only automatic messages")
    if 2 * counts[0][1] <= len(senders):
        named = one_line(", ".join(sender for sender, _ in counts), 100)
        raise InputError(
            f"{name}: is a mailbox with messages from several senders ({named}); "
            "save one sender's messages, or give it as a corpus"
        )
    return counts[0][0]
