"""Mail containers: splits an mbox, and turns Outlook's .msg into an ordinary message."""

import codecs
import email.parser
import email.utils
import io
import re
from collections.abc import Iterator
from email.message import Message
from email.mime.multipart import MIMEMultipart
from email.mime.text import MIMEText
from typing import Any, BinaryIO

from samehand.formats.parsing.decoding import OLE_SIGNATURE
from samehand.formats.parsing.rows import Place
from samehand.formats.storage import limits
from samehand.stylometry.core.errors import InputError

# --- Splitting an mbox, and reading headers

HEADER_BYTES = 1 << 16
"""The most of a message that is read to find its sender."""

# Not every program escapes "From " in a body, so the line must also look like an envelope's.
_ENVELOPE = re.compile(rb"From (?:.{0,300}\d\d?:\d\d.{0,60}|\S{0,300} ?)\r?\n")
_HEADER_START = re.compile(rb">?[A-Za-z][\w-]{0,70}:|>From ")
_NEXT_ENVELOPE = re.compile(rb"\n%b(?=%b)" % (_ENVELOPE.pattern, _HEADER_START.pattern))
_BLOCK_BYTES = 4 * limits.MEGABYTE
_ESCAPED_FROM = re.compile(rb"^>(>*From )", re.MULTILINE)
_END_OF_HEADERS = re.compile(rb"\n\r?\n|\nFrom [^:]")
_EMLX_LENGTH = re.compile(rb"(\d{1,9}) *\n")
_OPENS_WITH_HEADER = re.compile(rb"[!-9;-~]+:")
_MAX_HEADER_LENGTH = 1000


def is_mailbox(head: bytes) -> bool:
    """Whether a file with these first bytes is an mbox."""
    envelope = _ENVELOPE.match(head)
    return envelope is not None and _HEADER_START.match(head, envelope.end()) is not None


def find_messages(
    stream: BinaryIO, name: str, stored_bytes: int
) -> Iterator[tuple[Place, Message]]:
    """Yields each message's place, from its envelope line on, and its headers."""
    earlier: tuple[int, Message] | None = None
    number = 0
    for start, head in _envelopes(stream):
        if earlier:
            yield Place(number, earlier[0], start - earlier[0]), earlier[1]
        number += 1
        limits.check_rows(name, number, stored_bytes)
        earlier = start, headers_of(head)
    if earlier:
        yield Place(number, earlier[0], stream.tell() - earlier[0]), earlier[1]


def _envelopes(stream: BinaryIO) -> Iterator[tuple[int, bytes]]:
    """Yields the offset of each ``From`` envelope line, and the header bytes below it."""
    window, offset, is_last = b"\n", -1, False
    while not is_last:
        block = stream.read(_BLOCK_BYTES)
        window, is_last = window + block, not block
        # A message that begins nearer to the window's end is left for the next round.
        edge = len(window) if is_last else max(len(window) - HEADER_BYTES, 0)
        for found in _NEXT_ENVELOPE.finditer(window):
            if found.start() >= edge:
                break
            end = _END_OF_HEADERS.search(window, found.end(), found.start() + HEADER_BYTES)
            stop = end.start() if end else found.start() + HEADER_BYTES
            yield offset + found.start() + 1, window[found.end() : stop]
        window, offset = window[edge:], offset + edge


def without_emlx_wrapper(data: bytes) -> bytes:
    """Strips the length prefix and trailing property list of Apple's .emlx."""
    data = data.removeprefix(codecs.BOM_UTF8).lstrip()
    length = _EMLX_LENGTH.match(data)
    if length and _OPENS_WITH_HEADER.match(data, length.end()):
        return data[length.end() : length.end() + int(length[1])]
    return data


def unescaped(message: bytes) -> bytes:
    """Undoes an mbox's escaping of ``From `` at the start of a line."""
    return _ESCAPED_FROM.sub(rb"\1", message)


def headers_of(head: bytes) -> Message:
    """The headers at the start of a message."""
    return email.parser.BytesHeaderParser().parsebytes(_END_OF_HEADERS.split(head, 1)[0])


def _header(headers: Message, name: str) -> str:
    """One header on one line; empty if there is none."""
    return " ".join(str(headers.get(name, ""))[:_MAX_HEADER_LENGTH].split())


def sender_of(headers: Message) -> str:
    """The writer's address in lower case, or else their name; empty if neither is given."""
    written = _header(headers, "From")
    if " via " in written:  # A list has put its own address in place of the writer's.
        written = _header(headers, "X-Original-From") or _header(headers, "Reply-To") or written
        if " via " in written:
            return written.partition(" via ")[0].strip("\"' ").lower()
    if "@" not in written:  # List archives write "name at example.org".
        written = written.replace(" at ", "@", 1)
    try:
        address = email.utils.parseaddr(written)[1]
    except RecursionError:
        address = ""
    if "@" not in address:  # As with a comma in a name that has no quotation marks.
        bracketed = re.search(r"<([^<>\s]+@[^<>\s]+)>", written)
        address = bracketed[1] if bracketed else written.strip('"<> ')
    return address.lower()


def is_automatic(headers: Message) -> bool:
    """Whether a program wrote the message: a bounce, a receipt or an absence notice."""
    return (
        _header(headers, "Auto-Submitted").lower() not in ("", "no")
        or _header(headers, "Content-Type").lower().startswith("multipart/report")
        or sender_of(headers).startswith("mailer-daemon")
    )


def identity_of(headers: Message) -> tuple[str, ...]:
    """Returns a key for detecting duplicate messages; empty if there is no Message-ID."""
    if not _header(headers, "Message-ID"):
        return ()
    return tuple(_header(headers, name) for name in ("Message-ID", "From", "Date", "Subject"))


# --- Outlook's .msg

_PROPERTIES_STREAM = "__properties_version1.0".encode("utf-16-le")
# MAPI's numbers for properties (MS-OXPROPS).
_SENDER_ADDRESSES = (0x5D02, 0x5D01, 0x0065, 0x0C1F)
_SENDER_NAME = 0x0C1A
_MESSAGE_ID = 0x1035
_RTF_BODY = 0x1009
_KEPT_HEADERS = ("from", "reply-to", "x-original-from", "date", "message-id", "auto-submitted")


def is_outlook_message(data: bytes) -> bool:
    """Whether the bytes are an Outlook .msg file."""
    return data.startswith(OLE_SIGNATURE) and _PROPERTIES_STREAM in data


def outlook_to_mime(data: bytes, name: str) -> bytes:
    """The message's sender and its body as the bytes of an .eml, without its attachments.

    Raises ``InputError``, naming ``name``, if it is damaged or has no body that can be read.
    """
    import olefile
    import oxmsg

    try:
        with olefile.OleFileIO(io.BytesIO(data)) as streams:
            # oxmsg loads every stream, and would not notice if they overlap or are cut short.
            size = sum(map(streams.get_size, streams.listdir()))
            read = (len(streams.openstream(path).read()) for path in streams.listdir())
            if size > len(data) or sum(read) != size:
                raise ValueError("the streams are not of their stated sizes")
        return _convert(oxmsg.Message.load(io.BytesIO(data)), name)
    except InputError:
        raise
    except Exception as error:  # Neither library has an error of its own for a damaged file.
        raise InputError(f"{name}: is a damaged Outlook message; save it again") from error


def _convert(message: Any, name: str) -> bytes:
    kind = message.message_class.upper()
    if kind.startswith("IPM.NOTE.SMIME") and not (message.body or message.html_body):
        raise InputError(f"{name}: is a signed or encrypted Outlook message; save its text")
    mime = MIMEMultipart("alternative")
    for form, body in (("plain", message.body), ("html", message.html_body)):
        if body and body.strip("\0"):
            mime.attach(MIMEText(body.rstrip("\0"), form, "utf-8"))
    if not mime.get_payload() and message.properties.binary_prop_value(_RTF_BODY):
        raise InputError(f"{name}: is an Outlook message with only an RTF body; save its text")
    if not mime.get_payload():
        raise InputError(f"{name}: is an Outlook message with no text; give its attachment instead")
    for header, value in _outlook_headers(message, kind).items():
        if line := " ".join(value.strip("\0").split()):
            mime[header] = line.encode("ascii", "backslashreplace").decode()
    return mime.as_bytes()


def _outlook_headers(message: Any, kind: str) -> dict[str, str]:
    """Builds headers from MAPI properties, which are all that a sent message has."""
    text_of = message.properties.str_prop_value
    addresses = [text_of(number) or "" for number in _SENDER_ADDRESSES]
    is_generated = kind.startswith(("REPORT.", "IPM.NOTE.RULES"))
    found = {
        "from": next((each for each in addresses if "@" in each), text_of(_SENDER_NAME) or ""),
        "message-id": text_of(_MESSAGE_ID) or "",
        "auto-submitted": "auto-generated" if is_generated else "",
    }
    for header, value in message.message_headers.items():
        if header.lower() in _KEPT_HEADERS:
            found[header.lower()] = value
    return found
