import struct

import pytest

from samehand.formats.inputs.corpus import list_corpus, read_corpus
from samehand.stylometry.core.errors import InputError

BODY, RTF, HTML, HEADERS, SENDER, ADDRESS = 0x1000, 0x1009, 0x1013, 0x007D, 0x0C1F, 0x5D01
END, NONE = 0xFFFFFFFE, 0xFFFFFFFF


def compound_file(streams):
    """Small streams in a file as MS-CFB lays it out: one sector for each of its two tables."""

    def entry(name, kind, sibling, child, start, size):
        title = f"{name}\0".encode("utf-16-le")
        fields = title, len(title), kind, 1, NONE, sibling, child, start, size
        return struct.pack("<64sHBB3I36xIQ", *fields)

    def chain(start, count):
        return [*range(start + 1, start + count), END]

    def padded(data, size=512):
        return data + bytes(-len(data) % size)

    entries, small, links = b"", b"", []
    for number, (name, data) in enumerate(streams.items(), 1):
        sibling = number + 1 if number < len(streams) else NONE
        entries += entry(name, 2, sibling, NONE, len(links), len(data))
        links += chain(len(links), len(padded(data, 64)) // 64)
        small += padded(data, 64)
    sectors = len(padded(entries + bytes(128))) // 512
    directory = padded(entry("Root Entry", 5, NONE, 1, 2 + sectors, len(small)) + entries)
    sector_links = [
        END - 1,
        END,
        *chain(2, sectors),
        *chain(2 + sectors, len(padded(small)) // 512),
    ]
    tables = [struct.pack(f"<{len(t)}I", *t).ljust(512, b"\xff") for t in (sector_links, links)]
    fields = 62, 3, 0xFFFE, 9, 6, 0, 1, 2, 0, 4096, 1, 1, END, 0, 0
    header = bytes.fromhex("d0cf11e0a1b11ae1") + struct.pack("<16x5H6x10I", *fields)
    return header.ljust(512, b"\xff") + b"".join(tables) + directory + padded(small)


def msg(properties):
    streams, listed = {}, bytes(32)
    for number, value in properties.items():
        kind, data = (
            (0x102, value) if isinstance(value, bytes) else (0x1F, value.encode("utf-16-le"))
        )
        streams[f"__substg1.0_{number:04X}{kind:04X}"] = data
        listed += struct.pack("<HHIII", kind, number, 6, len(data), 0)
    return compound_file({**streams, "__properties_version1.0": listed})


REPLY = (
    "Oui, déjà fait.\r\n\r\nFrom: a@example.org\r\nSent: Monday\r\nTo: b\r\nSubject: c\r\n\r\nDone?"
)


@pytest.mark.parametrize(
    "properties",
    [{BODY: REPLY}, {HTML: b"<p>Oui, d&eacute;j&agrave; fait.<blockquote>Done?</blockquote>"}],
)
def test_a_message_gives_its_sender_s_words(read, properties):
    assert read(msg(properties), "a.msg").text == "Oui, déjà fait."


def test_what_cannot_be_read_is_refused_as_an_outlook_message(read):
    with pytest.raises(InputError, match="Outlook message with only an RTF body"):
        read(msg({RTF: b"LZFu"}))
    with pytest.raises(InputError, match="damaged Outlook message"):
        read(msg({BODY: REPLY})[:-512])


def test_a_folder_of_messages_is_a_corpus_by_sender(storage, write):
    files = {
        "1.msg": msg({BODY: "One.", SENDER: "/O=EXCHANGE/CN=CLERK", ADDRESS: "Clerk@example.org"}),
        "2.msg": msg({BODY: "Two.", HEADERS: "From: Zoé <office@example.org>\r\n"}),
        "3.eml": "From: office@example.org\nSubject: x\n\nThree.",
    }
    texts = read_corpus(storage, list_corpus(storage, write(files)))
    assert [(text.author, text.document.text) for text in texts] == [
        ("clerk@example.org", "One."),
        ("office@example.org", "Two."),
        ("office@example.org", "Three."),
    ]
