"""What a format's reader takes and gives."""

from collections.abc import Iterable
from typing import NamedTuple

from samehand.formats.parsing.decoding import Decoded, decode_text, unix_lines
from samehand.stylometry.core.omissions import Omission


class Source(NamedTuple):
    data: bytes
    name: str
    language: str | None = None

    def decode(self, declared: str | None = None) -> Decoded:
        found = decode_text(self.data, self.name, declared=declared)
        return found._replace(text=unix_lines(found.text)) if "\r" in found.text else found


class Extracted(NamedTuple):
    """The first four fields are those of ``Decoded``."""

    text: str
    encoding: str | None = None
    guessed: bool = False
    warnings: tuple[str, ...] = ()
    omitted: tuple[tuple[str, int], ...] = ()
    left_out: tuple[Omission, ...] = ()


class Paragraph(NamedTuple):
    text: str
    is_quotation: bool = False


def join_paragraphs(paragraphs: Iterable[Paragraph], *, always_mark: bool = False) -> str:
    """Blank lines between paragraphs, and ``> `` before each line of a quotation."""
    kept = [(text, quoted) for raw, quoted in paragraphs if (text := raw.strip())]
    # A document that is all quotation uses the style for its margins.
    marks = always_mark or not all(quoted for _, quoted in kept)
    return "\n\n".join(
        "> " + text.replace("\n", "\n> ") if quoted and marks else text for text, quoted in kept
    )
