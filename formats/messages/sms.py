"""The XML that the Android app SMS Backup & Restore writes, with its SMS and MMS."""

import re
from collections.abc import Iterator
from typing import Any

from samehand.formats.messages.records import (
    ATTACHMENT,
    DRAFT,
    OWNER,
    REACTION,
    ExportFile,
    Message,
    Part,
    new_message,
    read_time,
)
from samehand.formats.storage.listing import stem

_ROOT = re.compile(r"<smses[\s>]")
_REFERENCES = re.compile(r"(?:&#\d{1,7};)+")
_NOT_XML = re.compile("[\x00-\x08\x0b\x0c\x0e-\x1f\ufffe\uffff]")
_RECEIVED, _DRAFT, _FROM = "1", "3", "137"
_NO_NAME = (None, "", "null", "(Unknown)")
_NATIONAL_DIGITS = 9
# How a reaction from an iPhone or from Google Messages arrives as an SMS.
_REACTION = re.compile(
    r"(?:Liked|Loved|Disliked|Laughed at|Emphasi[sz]ed|Questioned|(?:Reacted )?[^\w\s]{1,4} to) "
    r"(?:[“\"].*[”\"]|an image)",
    re.DOTALL,
)


def recognises(opening: str) -> bool:
    """Whether a file that begins so is such a backup."""
    return opening.lstrip().startswith("<") and _ROOT.search(opening) is not None


def read(file: ExportFile) -> Iterator[Message]:
    """Each message. What the phone sent is by `OWNER`, and the rest by a contact or a number."""
    from lxml import etree

    # From the root on, so that no entity can be declared. A picture is one huge attribute.
    markup = _REFERENCES.sub(_valid_references, file.text[file.text.index("<smses") :])
    root = etree.fromstring(markup, etree.XMLParser(huge_tree=True, resolve_entities=False))
    records = list(root.iterchildren("sms", "mms"))
    names = {
        _number(each.get("address", "")): each.get("contact_name")
        for each in records
        if "~" not in each.get("address", "") and each.get("contact_name") not in _NO_NAME
    }
    for record in records:
        box = record.get("type" if record.tag == "sms" else "msg_box")
        address, stamp = record.get("address", ""), record.get("date", "")
        sender, id = OWNER, stem(file.path)  # Two backups may be of two phones.
        if box == _RECEIVED:
            origin = [*record.xpath(f"addrs/addr[@type='{_FROM}']/@address"), address][0]
            id = _number(origin)
            sender = names.get(id, origin)
        text, left_out = _content(record)
        if box == _DRAFT or _REACTION.fullmatch(text):
            text, left_out = "", [*left_out, (DRAFT if box == _DRAFT else REACTION, text)]
        time = read_time(stamp)
        yield new_message(sender, time, address, text, left_out, sender_id=id, stamp=stamp)


def _valid_references(found: re.Match[str]) -> str:
    """The app writes an emoji as its two halves in UTF-16, which XML forbids."""
    halves = "".join(chr(int(number)) for number in re.findall(r"\d+", found[0]))
    whole = halves.encode("utf-16", "surrogatepass").decode("utf-16", "replace")
    return "".join(f"&#{ord(each)};" for each in _NOT_XML.sub(" ", whole))


def _number(address: str) -> str:
    """The same for a number with and without its country's code."""
    is_number = re.fullmatch(r"[-+() .\d]+", address)
    return re.sub(r"\D", "", address)[-_NATIONAL_DIGITS:] if is_number else address


def _content(record: Any) -> tuple[str, list[Part]]:
    texts, left_out = [record.get("body", "")], []
    for part in record.iterfind("parts/part"):
        if part.get("ct") == "text/plain":
            texts.append(part.get("text", ""))
        elif part.get("ct") != "application/smil":  # That only lays out the other parts.
            left_out.append((ATTACHMENT, part.get("ct", "")))
    return "\n".join(text for text in texts if text not in ("", "null")), left_out
