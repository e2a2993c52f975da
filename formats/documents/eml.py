"""E-mail: what the sender typed, without headers, attachments or the messages it answers."""

import codecs
import re
from typing import Any

from samehand.formats.documents.extraction import Extracted, Source
from samehand.formats.documents.html import visible_text
from samehand.formats.parsing.decoding import is_wide, unix_lines
from samehand.stylometry.core.errors import InputError

_HEADERS = re.compile(rb"(?:From .*\n)?(?:[A-Za-z][\w-]{1,70}+:.*+\n(?:[ \t].*+\n)*+){2,}+")
_MAIL_HEADER = re.compile(rb"^(?:MIME-Version|Message-ID|Received|Return-Path):", re.I | re.M)
_EARLIER_MESSAGE = re.compile(
    r"^[ \t]*+(?:-{2,}+ ?(?:original message|forwarded message|ursprüngliche nachricht"
    r"|mensaje original|oorspronkelijk bericht|message d'origine|αρχικό μήνυμα)"
    r"|begin forwarded message:"
    r"|(?:_{10,}+\s{1,4})?\*?(?:from|von|de|van|από) ?:.*+\n{1,2}"
    r"\*?(?:sent|date|gesendet|datum|enviado(?: el)?|fecha|verzonden|envoyé|στάλθηκε) ?:)",
    re.IGNORECASE | re.MULTILINE,
)
_WROTE = re.compile(r"\b(?:wrote|writes|schrieb|escribió|schreef|écrit|έγραψε|scritto|escreveu)\b")
_OPENS_ATTRIBUTION = re.compile(r"(?:On|Am|El|Op|Le|Στις|Il|Em) .*\d")


def recognises(data: bytes) -> bool:
    headers = _HEADERS.match(data, 0, 1 << 15)
    return headers is not None and _MAIL_HEADER.search(headers[0]) is not None


def read(source: Source) -> Extracted:
    try:
        part = _body(source)
        charset, is_html = part.get_content_charset(), part.get_content_subtype() == "html"
        is_flowed = str(part.get_param("format")).lower() == "flowed"
        joint = "" if str(part.get_param("delsp")).lower() == "yes" else " "
        payload = part.get_payload(decode=True) or b""
    except InputError:
        raise
    except (ValueError, LookupError, AttributeError, TypeError, RecursionError) as error:
        # The email package lets these out for some malformed headers.
        raise InputError(f"{source.name}: is a damaged e-mail; save its text") from error
    decoded = source._replace(data=payload).decode(charset)
    text = decoded.text
    if is_html:
        text = visible_text(text, source.name, always_mark=True)
    elif is_flowed:
        text = re.sub(r"(?m)^(?!>|-- $)(.*) \n(?=[^>\n])", rf"\1{joint}", text)
    own = _own_words(text)
    quoted = _words(text) - _words(own)
    return Extracted(*decoded._replace(text=own), (("quoted replies", quoted),) * bool(quoted))


def _body(source: Source) -> Any:
    from email import message_from_bytes, policy

    data = source.data.removeprefix(codecs.BOM_UTF8)
    if is_wide(data[:4]):
        data = unix_lines(source.decode().text).encode("utf-8")
    message = message_from_bytes(data.lstrip(), policy=policy.default)
    if message.get_content_type() in ("multipart/encrypted", "application/pkcs7-mime"):
        raise InputError(f"{source.name}: is an encrypted e-mail; open it and save its text")
    parts = [part for kind in ("plain", "html") if (part := message.get_body((kind,))) is not None]
    if not parts:
        raise InputError(f"{source.name}: is an e-mail with no text; give its attachment instead")
    return next((part for part in parts if str(part.get_payload()).strip()), parts[0])


def _own_words(text: str) -> str:
    if earlier := _EARLIER_MESSAGE.search(text):
        text = text[: earlier.start()]
    kept: list[str] = []
    in_quotation = False
    for line in text.split("\n"):
        if line.startswith(">From "):  # Escaped by a mailbox, not quoted.
            line = line[1:]
        if not line.lstrip().startswith(">"):
            kept.append(line)
            in_quotation = in_quotation and not line.strip()
        elif not in_quotation:
            _drop_attribution(kept)
            kept.append("")
            in_quotation = True
    return "\n".join(kept).strip()


def _drop_attribution(lines: list[str]) -> None:
    """Takes "On Monday, someone wrote:" off the end, also where it is wrapped."""
    while lines and not lines[-1].strip():
        lines.pop()
    if not lines or not lines[-1].rstrip().endswith(":"):
        return
    is_wrapped = len(lines) > 1 and not _OPENS_ATTRIBUTION.match(lines[-1])
    count = 2 if is_wrapped and _OPENS_ATTRIBUTION.match(lines[-2]) else 1
    attribution = " ".join(lines[-count:])
    if len(attribution) < 200 and _WROTE.search(attribution):
        del lines[-count:]


def _words(text: str) -> int:
    return sum(1 for word in text.split() if word.strip(">"))
