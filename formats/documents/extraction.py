"""The input and output of a format's reader, and what all readers share."""

import re
from collections.abc import Callable, Iterable
from typing import NamedTuple

from samehand.formats.parsing.decoding import Decoded, decode_text
from samehand.formats.storage import limits
from samehand.stylometry.core.errors import InputError
from samehand.stylometry.core.omissions import Omission
from samehand.stylometry.core.records import Landmark
from samehand.stylometry.text.lines import unix_lines


class SourceFile(NamedTuple):
    """A file's bytes, and its name for error messages."""

    data: bytes
    name: str

    def decode(self, declared: str | None = None) -> Decoded:
        """Decodes the bytes, with ``\\n`` line ends. ``declared`` is the file's charset label."""
        found = decode_text(self.data, self.name, declared=declared)
        return found._replace(text=unix_lines(found.text))


class Extracted(NamedTuple):
    """A document's text, with blank lines between paragraphs. Its first fields match `Decoded`."""

    text: str
    encoding: str | None = None
    guessed: bool = False
    warnings: tuple[str, ...] = ()
    left_out: tuple[Omission, ...] = ()
    landmarks: tuple[Landmark, ...] = ()
    may_have_inline_markup: bool = True
    """False where speaker labels and ruby are never typed into the text, as in TEI and mail."""

    def decoded_as(self, decoded: Decoded) -> "Extracted":
        """Returns a copy with the encoding and warnings of the decoded markup."""
        warnings = (*decoded.warnings, *self.warnings)
        return self._replace(encoding=decoded.encoding, guessed=decoded.guessed, warnings=warnings)


class DocumentType(NamedTuple):
    """One kind of file. Other packages add theirs under the entry point ``samehand.documents``."""

    suffixes: tuple[str, ...]
    """In lower case, with the dot."""
    read: Callable[[SourceFile], Extracted]
    """Raises ``InputError``, naming the source, for a file that it cannot read."""
    recognises: Callable[[bytes], bool] | None = None
    is_text: bool = True
    """False for a binary format, which is recognised by content alone, whatever the extension."""


# --- Paragraphs

_ENDS_AS_PROSE = re.compile(r"[.!?:;,…。！？؟][\"'”’»«“)\]]*$")
_MAX_HEADING_LENGTH = 120
_MIN_BODY_SHARE = 0.9
_MIN_BODY_PARAGRAPHS = 5


class Paragraph(NamedTuple):
    """One paragraph, and whether it is formatted as a block quotation."""

    text: str
    is_quotation: bool = False


def join_paragraphs(paragraphs: Iterable[Paragraph], *, keep_quote_marks: bool = False) -> str:
    """Joins paragraphs with blank lines, and puts ``> `` before each line of a quotation.

    If nearly all the prose is styled as a quotation, none is marked, unless ``keep_quote_marks``.
    """
    kept = [Paragraph(text, quoted) for raw, quoted in paragraphs if (text := raw.strip())]
    marks_quotations = keep_quote_marks or not _is_body_styled_as_quotation(kept)
    return "\n\n".join(
        "> " + text.replace("\n", "\n> ") if quoted and marks_quotations else text
        for text, quoted in kept
    )


def is_prose(paragraph: str) -> bool:
    """Whether a paragraph is more than a heading."""
    return len(paragraph) > _MAX_HEADING_LENGTH or _ENDS_AS_PROSE.search(paragraph) is not None


def _is_body_styled_as_quotation(paragraphs: list[Paragraph]) -> bool:
    """Whether nearly all the prose has a quotation style, perhaps used only for its margins."""
    quoted = [len(text) for text, is_quotation in paragraphs if is_quotation]
    if not quoted:
        return False
    prose = sum(len(text) for text, is_quoted in paragraphs if not is_quoted and is_prose(text))
    is_nearly_all = sum(quoted) > _MIN_BODY_SHARE * (sum(quoted) + prose)
    return not prose or (is_nearly_all and len(quoted) >= _MIN_BODY_PARAGRAPHS)


# --- The limit on a document's complexity

MAX_MARKUP = 3_000_000
"""The most elements and attributes, or equivalent work: about ten seconds of parsing."""
_MARKUP_PER_PART = 500
"""The cost of opening one part of a package, in elements."""


class MarkupBudget:
    """Limits the work that one document may cause, counted in XML elements before parsing."""

    def __init__(self, name: str) -> None:
        self.name = name
        self._markup = 0
        self._unpacked = 0

    def spend(self, markup: int) -> None:
        """Charges so many elements. Raises `InputError` once the total is over the limit."""
        self._markup += markup
        if self._markup > MAX_MARKUP:
            raise InputError(
                f"{self.name}: has more markup than the limit of {MAX_MARKUP:,} elements; "
                "split it, or save it as plain text"
            )

    def spend_on_tags(self, data: bytes) -> None:
        """Charges for the elements, attributes and entities in XML or HTML."""
        self.spend(data.count(b"<") - data.count(b"</") + data.count(b"=") + data.count(b"&"))

    def unpack(self, size: int) -> None:
        """Charges for one part of a package, of ``size`` bytes."""
        self._unpacked += size
        limits.check_size(f"{self.name}, unpacked", self._unpacked, limits.DOCUMENT_PART_BYTES)
        self.spend(_MARKUP_PER_PART)


# --- Reasons for removing text, which several formats share


class Cause(NamedTuple):
    """Why text was removed: the ``kind`` and ``reason`` of an `Omission`."""

    kind: str
    reason: str


HIDDEN = Cause("hidden text", "formatted as hidden")
SAME_COLOUR = Cause("hidden text", "in the colour of its background")
TINY = Cause("hidden text", "too small to read")
DELETED = Cause("deleted text", "marked as deleted")
FIELD = Cause("generated text", "filled in by the word processor or a citation manager")
CONTENTS = Cause("generated text", "a table of contents, an index or a list of sources")
PLACEHOLDER = Cause("generated text", "the prompt of a field that was not filled in")
NOTE = Cause("notes", "a footnote or an endnote, or its mark")
COMMENT = Cause("comments", "a comment in the margin")
SOURCE_COMMENT = Cause("comments", "a comment in the source")
HEADER = Cause("headers and footers", "set as a page's header or footer")
PAGE_NUMBER = Cause("headers and footers", "a page number")
EQUATION = Cause("formulas", "set as an equation")
CODE = Cause("code", "set as code")
STAGE = Cause("stage text", "a speaker's name, a direction or a heading of a play")
RUBY = Cause("reading aids", "a pronunciation set above a word")
REPEATED_BOX = Cause("text boxes", "a box that repeats words of the body")


# The result of any other of Word's fields is computed, or copied from elsewhere in the document.
_TYPED_FIELDS = {"HYPERLINK", "FORMTEXT", "FILLIN", "QUOTE", "IF", "INCLUDETEXT", ""}
_INDEX_FIELDS = {"TOC", "TOA", "INDEX", "BIBLIOGRAPHY"}


def why_generated(instruction: str) -> Cause | None:
    """Returns why the result of a field such as ``PAGE`` is removed, or None if it is kept."""
    kind = "".join(instruction.split(maxsplit=1)[:1]).upper()
    if kind in _TYPED_FIELDS:
        return None
    return CONTENTS if kind in _INDEX_FIELDS else FIELD
