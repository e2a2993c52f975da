"""Outlook's .msg, turned into an ordinary message."""

import io
from email.mime.multipart import MIMEMultipart
from email.mime.text import MIMEText
from typing import Any

from samehand.stylometry.core.errors import InputError

_COMPOUND_FILE = b"\xd0\xcf\x11\xe0"
_PROPERTIES = "__properties_version1.0".encode("utf-16-le")
# MAPI's numbers for properties (MS-OXPROPS).
_SENDER_ADDRESSES = (0x5D02, 0x5D01, 0x0065, 0x0C1F)
_SENDER_NAME, _MESSAGE_ID, _RTF_BODY = 0x0C1A, 0x1035, 0x1009
_KEPT_HEADERS = ("from", "reply-to", "x-original-from", "date", "message-id", "auto-submitted")


def recognises(data: bytes) -> bool:
    """Whether the bytes are one of Office's binary files with a message's properties in it."""
    return data.startswith(_COMPOUND_FILE) and _PROPERTIES in data


def as_mime(data: bytes, name: str) -> bytes:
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
        return _converted(oxmsg.Message.load(io.BytesIO(data)), name)
    except InputError:
        raise
    except Exception as error:  # Neither library has an error of its own for a damaged file.
        raise InputError(f"{name}: is a damaged Outlook message; save it again") from error


def _converted(message: Any, name: str) -> bytes:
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
    for header, value in _headers(message, kind).items():
        if line := " ".join(value.strip("\0").split()):
            mime[header] = line.encode("ascii", "backslashreplace").decode()
    return mime.as_bytes()


def _headers(message: Any, kind: str) -> dict[str, str]:
    """Builds headers from MAPI properties, which are all that a sent message has."""
    text_of = message.properties.str_prop_value
    addresses = [text_of(number) or "" for number in _SENDER_ADDRESSES]
    found = {
        "from": next((each for each in addresses if "@" in each), text_of(_SENDER_NAME) or ""),
        "message-id": text_of(_MESSAGE_ID) or "",
        "auto-submitted": "auto-generated"
        if kind.startswith(("REPORT.", "IPM.NOTE.RULES"))
        else "",
    }
    for header, value in message.message_headers.items():
        if header.lower() in _KEPT_HEADERS:
            found[header.lower()] = value
    return found
