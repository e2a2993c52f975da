"""The XML that the Android app SMS Backup & Restore writes, with its SMS and MMS."""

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
from samehand.formats.parsing.decoding import join_surrogates
from samehand.formats.storage.listing import stem

_ROOT = re.compile(r"<smses[\s>]")
_REFERENCES = re.compile(r"(?:&#\d{1,7};)+")
_NOT_XML = re.compile("[\x00-\x08\x0b\x0c\x0e-\x1f\ufffe\uffff]")
_RECEIVED, _DRAFT = "1", "3"  # Android's message boxes.
_FROM = "137"  # The type of an MMS sender's address.
_NO_NAME = (None, "", "null", "(Unknown)")
_NATIONAL_DIGITS = 9
# How a reaction from an iPhone or from Google Messages arrives as an SMS.
_REACTION = re.compile(
    r"(?:Liked|Loved|Disliked|Laughed at|Emphasi[sz]ed|Questioned|(?:Reacted )?[^\w\s]{1,4} to) "
    r"(?:[“\"].*[”\"]|an image)",
    re.DOTALL,
)


def recognises(opening: str) -> bool:
    """Whether a file's opening is that of such a backup."""
    return opening.lstrip().startswith("<") and _ROOT.search(opening) is not None


def read(file: ExportFile) -> Iterator[Message]:
    """Yields the messages. The sender is `records.OWNER`, a contact's name or a phone number."""
    from lxml import etree

    # From the root on, so that no entity can be declared. A picture is one huge attribute.
    markup = _REFERENCES.sub(_repair_references, file.text[file.text.index("<smses") :])
    root = etree.fromstring(markup, etree.XMLParser(huge_tree=True, resolve_entities=False))
    elements = list(root.iterchildren("sms", "mms"))
    names = {
        _number_key(each.get("address", "")): each.get("contact_name")
        for each in elements
        if "~" not in each.get("address", "") and each.get("contact_name") not in _NO_NAME
    }
    for element in elements:
        box = element.get("type" if element.tag == "sms" else "msg_box")
        address, stamp = element.get("address", ""), element.get("date", "")
        sender, id = records.OWNER, stem(file.path)  # Two backups may be of two phones.
        if box == _RECEIVED:
            origin = [*element.xpath(f"addrs/addr[@type='{_FROM}']/@address"), address][0]
            id = _number_key(origin)
            sender = names.get(id, origin)
        text, left_out = _text_and_attachments(element)
        if box == _DRAFT or _REACTION.fullmatch(text):
            cause = records.DRAFT if box == _DRAFT else records.REACTION
            text, left_out = "", [*left_out, (cause, text)]
        time = read_time(stamp)
        yield new_message(sender, time, address, text, left_out, sender_id=id, stamp=stamp)


def _repair_references(found: re.Match[str]) -> str:
    """Rewrites character references that XML forbids, such as an emoji as a surrogate pair."""
    halves = "".join(chr(int(number)) for number in re.findall(r"\d+", found[0]))
    return "".join(f"&#{ord(each)};" for each in _NOT_XML.sub(" ", join_surrogates(halves)))


def _number_key(address: str) -> str:
    """Returns a key that is the same for a phone number with and without its country code."""
    is_number = re.fullmatch(r"[-+() .\d]+", address)
    return re.sub(r"\D", "", address)[-_NATIONAL_DIGITS:] if is_number else address


def _text_and_attachments(element: Any) -> tuple[str, list[OmittedPart]]:
    texts, left_out = [element.get("body", "")], []
    for part in element.iterfind("parts/part"):
        if part.get("ct") == "text/plain":
            texts.append(part.get("text", ""))
        elif part.get("ct") != "application/smil":  # That only lays out the other parts.
            left_out.append((records.ATTACHMENT, part.get("ct", "")))
    return "\n".join(text for text in texts if text not in ("", "null")), left_out
