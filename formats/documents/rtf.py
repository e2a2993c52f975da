"""Rich Text Format: the visible text, without hidden or generated text.

striprtf is not used: it reads hidden text, deleted text and the results of fields as prose.
"""

import re
import sys
from collections import defaultdict
from collections.abc import Iterator
from functools import partial
from typing import Any, NamedTuple

from samehand.formats.documents import extraction, formatting
from samehand.formats.documents.builder import TextBuilder, read_without_others_changes
from samehand.formats.documents.extraction import Cause, Extracted, SourceFile, why_generated
from samehand.formats.documents.formatting import WHITE, Indent, TextStyle, TrackedChange
from samehand.formats.documents.properties import author_of
from samehand.formats.parsing.decoding import RTF_OPENING, join_surrogates
from samehand.formats.storage import limits
from samehand.stylometry.core.cautions import Caution

_CHARACTERS = {
    **{"line": "\n", "tab": "\t", "emdash": "—", "endash": "–", "bullet": "•", "\\~": "\xa0"},
    **{"lquote": "‘", "rquote": "’", "ldblquote": "“", "rdblquote": "”", "\\_": "-"},
    **{"emspace": " ", "enspace": " ", "qmspace": " ", "zwj": "\u200d", "zwnj": "\u200c"},
}
_PARAGRAPH_ENDS = {"par", "\\\n", "\\\r", "cell", "nestcell", "row", "sect", "page"}
_CODE_PAGES = {"mac": 10000, "pc": 437, "pca": 850}
_LEFT_OUT = {
    **dict.fromkeys(("header", "headerl", "headerr", "headerf"), extraction.HEADER),
    **dict.fromkeys(("footer", "footerl", "footerr", "footerf"), extraction.HEADER),
    "footnote": extraction.NOTE,
    "annotation": extraction.COMMENT,
    "mmath": extraction.EQUATION,
}
_SKIPPED = {
    *("info", "pict", "object", "nonshppict", "shprslt", "listtext", "pntext", "pn", "sp"),
    *("xe", "tc", "txe", "rxe", "filetbl", "listtable", "template", "nonesttables"),
    *("ftnsep", "ftnsepc", "ftncn", "aftnsep", "aftnsepc", "aftncn", "atnid", "atnauthor"),
}
_BOXES = {"shptxt", "dptxbxtext"}
# A group that begins with \* is skipped, unless it is one of these.
_KNOWN_OPTIONAL = {"fldinst", "shpinst", "do", "ud", "nesttableprops", "revtbl"}
_KNOWN_OPTIONAL |= {*_BOXES, *_LEFT_OUT}
_INDENTS = {"li": "left", "ri": "right", "fi": "first_line"}
_TWIPS_PER_POINT = 20
_SHADING = ("cb", "chcbpat", "highlight")
# Destinations, which say what a group's text is for.
_BODY, _IGNORED, _ONLY_UNICODE, _INSTRUCTION = "body", "nothing", "upr", "fldinst"
_MAX_INSTRUCTION_LENGTH = 100
_TOKENS_PER_ELEMENT = 1.5
_UTF16_UNITS = 1 << 16


class _CharacterFormat(NamedTuple):
    """The formatting that ``\\plain`` resets."""

    font: int | None = None
    is_hidden: bool = False
    is_inserted: bool = False
    is_deleted: bool = False
    inserter: int = 0
    deleter: int = 0
    colour: str | None = None
    shading: str | None = None
    points: float | None = None


class _ParagraphFormat(NamedTuple):
    """The formatting that ``\\pard`` resets."""

    style: int = 0
    is_drop_cap: bool = False
    background: str | None = WHITE
    left: float = 0
    right: float = 0
    first_line: float = 0


class _GroupState(NamedTuple):
    """The state that lasts until a group's closing brace."""

    destination: str = _BODY
    cause: Cause | None = None
    in_box: bool = False
    fallback_bytes: int = 1
    character: _CharacterFormat = _CharacterFormat()
    paragraph: _ParagraphFormat = _ParagraphFormat()


def recognises(data: bytes) -> bool:
    """Whether the bytes begin as RTF does."""
    return RTF_OPENING.match(data) is not None


def read(source: SourceFile) -> Extracted:
    """Extracts the body without other people's changes, with each text box after its paragraph."""
    author = partial(author_of, source)
    return read_without_others_changes(source.name, partial(write, source), author)


def write(source: SourceFile, out: TextBuilder) -> None:
    """Writes an RTF document to ``out``."""
    data = source.data
    words = data.count(b"\\") - data.count(b"\\'")
    out.budget.spend(int((words + data.count(b"{") + data.count(b"}")) / _TOKENS_PER_ELEMENT))
    _Interpreter(out).run(data[data.index(b"{") :])


class _Interpreter:
    def __init__(self, out: TextBuilder) -> None:
        self._out = out
        self._tables = _HeaderTables()
        self._group = _GroupState()
        self._outer: list[_GroupState] = []
        self._default_font = 0
        self._is_page_white = True
        self._to_skip = 0
        self._is_optional = False
        self._high_surrogate = ""
        self._instructions: list[tuple[int, str]] = []
        """Of each open field: the depth of its group, and its instruction so far."""
        self._boxes: list[list[str]] = [[]]

    def run(self, data: bytes) -> None:
        """Interprets the file up to the brace that closes it."""
        for word, number, text in _tokenise(data):
            if word == _OPEN:
                self._outer.append(self._group)
                self._to_skip = 0
            elif word == _CLOSE:
                self._close()
                if not self._outer:
                    break
            elif self._group.destination != _IGNORED:
                self._token(word, number, text)
        if self._outer:
            self._out.warnings.append(Caution("unread part", "the file is cut short"))
        self._group = self._group._replace(in_box=False, cause=None)
        self._end_paragraph()

    def _close(self) -> None:
        closed, self._to_skip, self._is_optional = self._group, 0, False
        if len(self._outer) > 1:
            self._group = self._outer[-1]
        self._outer.pop()
        if closed.in_box and not self._group.in_box:
            self._boxes.append([])
        if self._instructions and self._instructions[-1][0] > len(self._outer):
            self._instructions.pop()

    def _token(self, word: str, number: int | None, text: bytes) -> None:
        if self._is_optional:
            self._is_optional = False
            if word not in _KNOWN_OPTIONAL:
                self._set(destination=_IGNORED)
                return
        if word == "\\*":
            self._is_optional = True
        elif self._group.destination in _TABLE_NAMES:
            self._tables.add_token(self._group.destination, word, number or 0, text)
        elif word == _TEXT:
            self._bytes(text)
        elif self._to_skip:  # A control word counts as one byte of a character's fallback.
            self._to_skip -= 1
        elif word == "u":
            self._unicode(number or 0)
        elif word in _CHARACTERS:
            self._write(_CHARACTERS[word])
        elif word in _PARAGRAPH_ENDS:
            self._end_paragraph()
        elif not (self._apply_format(word, number) or self._apply_destination(word)):
            self._apply_document_setting(word, number or 0)

    def _set(self, **changes: Any) -> None:
        self._out.budget.spend(1)
        self._group = self._group._replace(**changes)

    def _set_character(self, **changes: Any) -> None:
        self._set(character=self._group.character._replace(**changes))

    def _set_paragraph(self, **changes: Any) -> None:
        self._set(paragraph=self._group.paragraph._replace(**changes))

    def _apply_format(self, word: str, number: int | None) -> bool:
        """Applies a formatting control word. Returns False if ``word`` is not one."""
        value = number or 0
        if word == "plain":
            self._set(character=_CharacterFormat())
        elif word == "f":
            self._set_character(font=value)
        elif word == "v":
            self._set_character(is_hidden=number != 0)
        elif word in ("deleted", "mvf"):
            self._set_character(is_deleted=number != 0)
        elif word in ("revised", "mvt"):
            self._set_character(is_inserted=number != 0)
        elif word == "revauth":
            self._set_character(inserter=value)
        elif word == "revauthdel":
            self._set_character(deleter=value)
        elif word == "mvauth":
            self._set_character(inserter=value, deleter=value)
        elif word == "cf":
            self._set_character(colour=self._tables.colour(value))
        elif word in _SHADING:
            self._set_character(shading=self._tables.colour(value))
        elif word == "fs":
            self._set_character(points=value / 2 if value > 0 else None)
        elif word == "pard":
            self._set(paragraph=_ParagraphFormat())
        elif word in _INDENTS:
            self._set_paragraph(**{_INDENTS[word]: value / _TWIPS_PER_POINT})
        elif word == "s":
            self._set_paragraph(style=value)
        elif word in ("dropcapli", "dropcapt"):
            self._set_paragraph(is_drop_cap=value > 0)
        elif word == "intbl" or (word == "cbpat" and value):
            self._set_paragraph(background=self._tables.colour(value))
        else:
            return False
        return True

    def _apply_destination(self, word: str) -> bool:
        """Applies a destination control word. Returns False if ``word`` is not one."""
        if word in _SKIPPED:
            self._set(destination=_IGNORED)
        elif word in _TABLE_NAMES or word in (_ONLY_UNICODE, _INSTRUCTION):
            self._tables.begin()
            self._set(destination=word)
        elif word == "ud":
            self._set(destination=_BODY)
        elif word in _LEFT_OUT:
            self._set(cause=_LEFT_OUT[word])
        elif word in _BOXES:
            self._set(in_box=True)
        elif word == "field":
            self._instructions.append((len(self._outer), ""))
        elif word == "fldrslt" and self._instructions:
            self._set(cause=self._group.cause or why_generated(self._instructions[-1][1]))
        else:
            return False
        return True

    def _apply_document_setting(self, word: str, number: int) -> None:
        if word == "uc":
            self._set(fallback_bytes=max(number, 0))
        elif word == "deff":
            self._default_font = number
        elif word == "ansicpg" and number:
            self._tables.code_page = number
        elif word == "cocoartf":
            self._tables.is_from_macos = True
        elif word in _CODE_PAGES:
            self._tables.code_page = _CODE_PAGES[word]
        elif word == "viewbksp" and number:
            self._is_page_white = False

    def _bytes(self, text: bytes) -> None:
        text, self._to_skip = text[self._to_skip :], max(self._to_skip - len(text), 0)
        if text:
            self._write(self._tables.decode(text, self._font()))

    def _font(self) -> int:
        font = self._group.character.font
        return self._default_font if font is None else font

    def _unicode(self, number: int) -> None:
        """Writes a signed UTF-16 code unit, and skips the fallback bytes that follow it."""
        self._to_skip = self._group.fallback_bytes
        is_whole = _UTF16_UNITS <= number <= sys.maxunicode
        unit = chr(number if is_whole else number % _UTF16_UNITS)
        high, self._high_surrogate = self._high_surrogate, ""
        if "\ud800" <= unit < "\udc00":
            self._high_surrogate = unit
        elif "\udc00" <= unit < "\ue000":
            self._write(join_surrogates(high + unit))
        else:
            self._write(unit)

    def _write(self, text: str) -> None:
        self._out.budget.spend(1)
        group = self._group
        if group.destination == _INSTRUCTION and self._instructions:
            depth, instruction = self._instructions[-1]
            self._instructions[-1] = depth, (instruction + text).lstrip()[:_MAX_INSTRUCTION_LENGTH]
        elif group.destination == _BODY:
            cause = self._cause(text)
            if group.in_box and not cause:
                self._boxes[-1].append(text)
            else:
                self._out.write(text, cause, self._tables.font_name(self._font()))

    def _cause(self, text: str = "") -> Cause | None:
        group, character = self._group, self._group.character
        if group.cause:
            return group.cause
        if character.is_inserted or character.is_deleted:
            change = TrackedChange(
                self._tables.reviser(character.inserter) if character.is_inserted else None,
                self._tables.reviser(character.deleter) if character.is_deleted else None,
            )
            if cause := self._out.revisions.why_left_out(change, text):
                return cause
        is_plain = self._is_page_white and not group.in_box
        background = character.shading or (group.paragraph.background if is_plain else None)
        style = TextStyle(character.is_hidden, character.colour, background, character.points)
        return style.why_invisible()

    def _end_paragraph(self) -> None:
        self._out.budget.spend(1)
        group = self._group
        if group.destination != _BODY or group.paragraph.is_drop_cap:
            return
        if group.in_box:
            self._boxes.append([])
        elif self._cause() in (None, extraction.SAME_COLOUR, extraction.TINY, extraction.CONTENTS):
            style, _, _, left, right, first_line = group.paragraph
            # In a file without styles, as pandoc writes, an indent is all that marks a quotation.
            indent = Indent.of(left, right if self._tables.has_styles else left, first_line)
            self._out.end_paragraph(is_quotation=self._tables.is_quotation(style), indent=indent)
            boxes, self._boxes = self._boxes, [[]]
            for pieces in filter(None, boxes):
                self._out.write("".join(pieces))
                self._out.end_paragraph(in_box=True)
        else:  # A hidden or deleted mark, or one inside a note, ends no paragraph of the body.
            self._write("\n")


# --- Tokens (RTF specification 1.9.1)

_Token = tuple[str, int | None, bytes]
"""A control word or symbol, its number, and no bytes; or `_TEXT`, None and the bytes."""

_OPEN, _CLOSE, _TEXT = "{", "}", ""

_TOKEN = re.compile(
    rb"\\([a-zA-Z]{1,32}+)(-?\d{1,10}+)? ?"
    rb"|((?:[^\\{}]++|\\'[0-9a-fA-F]{2}|\\[\\{}])++)"
    rb"|([{}])"
    rb"|(\\.?)",
    re.DOTALL,
)


def _tokenise(data: bytes) -> Iterator[_Token]:
    """The tokens in order. Escapes in text are resolved, and binary data is skipped."""
    position = 0
    while found := _TOKEN.match(data, position):
        position = found.end()
        word, number, text, brace, symbol = found.groups()
        if word == b"bin":
            position += max(int(number or 0), 0)
        elif word:
            yield word.decode(), int(number) if number else None, b""
        elif text:
            if plain := _unescaped(text):
                yield _TEXT, None, plain
        else:
            yield (brace or symbol).decode("latin-1"), None, b""


def _unescaped(text: bytes) -> bytes:
    text = text.translate(None, b"\r\n\0")
    if b"\\" not in text:
        return text
    # Rewritten as Python's own escapes, which are decoded far faster than a pattern could.
    text = text.replace(b"\\\\", b"\\x5c").replace(b"\\{", b"{").replace(b"\\}", b"}")
    return text.replace(b"\\'", b"\\x").decode("unicode_escape").encode("latin-1")


# --- The header's tables of fonts, colours, styles and revisers

_TABLE_NAMES = ("fonttbl", "colortbl", "stylesheet", "revtbl")

_CODE_PAGE_OF_CHARSET = {
    **{0: 1252, 77: 10000, 128: 932, 129: 949, 130: 1361, 134: 936, 136: 950, 161: 1253},
    **{162: 1254, 163: 1258, 177: 1255, 178: 1256, 186: 1257, 204: 1251, 222: 874, 238: 1250},
    **{254: 437, 255: 850, 78: 932, 79: 949, 80: 936, 81: 950},
}
_ANSI_CHARSET, _SYMBOL_CHARSET = 0, 2
_DOUBLE_BYTE_PAGES = (932, 936, 949, 950)
_DOUBLE_BYTE_TEXT = re.compile(rb"(?:[\x81-\xfe][\x40-\xfe]){3}")
_MAC_CODE_PAGES = {10000: "mac_roman", 10006: "mac_greek", 10007: "mac_cyrillic"}
_CHANNELS = ("red", "green", "blue")
_MAX_NAME_LENGTH = 100


class _HeaderTables:
    """An RTF file's header tables, filled token by token and looked up by number."""

    def __init__(self) -> None:
        self.code_page = 1252
        self.is_from_macos = False
        self.has_styles = False
        self._font_names: dict[int, str] = defaultdict(str)
        self._revisers = [""]
        self._fallback_bytes = 0
        self._charsets: dict[int, int] = {}
        self._code_pages: dict[int, int] = {}
        self._colours: list[str | None] = []
        self._channels: dict[str, int] = {}
        self._style_names: dict[int, str] = defaultdict(str)
        self._style_parents: dict[int, int] = {}
        self._quotations: dict[int, bool] = {}
        self._entry = 0

    def begin(self) -> None:
        """Starts a table. Its first entry, the default style, has no number."""
        self._entry = 0

    def add_token(self, table: str, word: str, number: int, text: bytes) -> None:
        if table == "fonttbl":
            self._add_to_fonts(word, number, text)
        elif table == "revtbl":
            self._add_to_revisers(word, number, text)
        elif table == "colortbl":
            self._add_to_colours(word, number, text)
        else:
            self._add_to_styles(word, number, text)

    def decode(self, text: bytes, font: int) -> str:
        """Decodes text in a font's code page. Text in a symbol font becomes a space."""
        charset = self._charsets.get(font)
        if charset == _SYMBOL_CHARSET:
            return " "
        if charset is None or (charset == _ANSI_CHARSET and self._ansi_is_code_page(text)):
            page = self.code_page
        else:
            page = _CODE_PAGE_OF_CHARSET.get(charset, self.code_page)
        page = self._code_pages.get(font) or page
        try:
            return text.decode(_MAC_CODE_PAGES.get(page, f"cp{page}"), "replace")
        except LookupError:  # Other bytes then show as garbled, and the document gets a warning.
            return text.decode("ascii", "replace")

    def _ansi_is_code_page(self, text: bytes) -> bool:
        """Whether the ANSI charset means the document's code page here, and not Windows-1252."""
        if self.code_page in _DOUBLE_BYTE_PAGES and not _DOUBLE_BYTE_TEXT.search(text):
            return False
        return not self.is_from_macos

    def font_name(self, font: int) -> str:
        return self._font_names.get(font, "").partition(";")[0].strip()

    def reviser(self, number: int) -> str:
        """The name of whoever made a tracked change; empty if the table lacks it."""
        name = self._revisers[number].strip() if 0 <= number < len(self._revisers) else ""
        return join_surrogates(name)

    def colour(self, number: int) -> str | None:
        """Six hexadecimal digits; None for the automatic colour."""
        return self._colours[number] if 0 <= number < len(self._colours) else None

    def is_quotation(self, style: int) -> bool:
        """Whether the style is meant for block quotations, or is based on one that is."""
        if style not in self._quotations:
            lineage = [style]
            while lineage[-1] in self._style_parents and len(lineage) < limits.NESTING:
                lineage.append(self._style_parents[lineage[-1]])
            names = (self._style_names[each] for each in set(lineage))
            self._quotations[style] = any(map(formatting.is_quotation_style, names))
        return self._quotations[style]

    def _add_to_fonts(self, word: str, number: int, text: bytes) -> None:
        if word == "f":
            self._entry = number
        elif word == "fcharset":
            self._charsets[self._entry] = number
        elif word == "cpg":
            self._code_pages[self._entry] = number
        elif word == _TEXT and len(self._font_names[self._entry]) < _MAX_NAME_LENGTH:
            self._font_names[self._entry] += text.decode("cp1252", "replace")

    def _add_to_revisers(self, word: str, number: int, text: bytes) -> None:
        """Names are decoded as `properties` decodes the author's, with which they are compared."""
        if word == "u" and len(self._revisers[-1]) < _MAX_NAME_LENGTH:
            self._revisers[-1] += chr(number % 0x10000)
            self._fallback_bytes = 1
        elif word == _TEXT:
            rest, *others = text[self._fallback_bytes :].decode("cp1252", "replace").split(";")
            self._revisers[-1:] = [(self._revisers[-1] + rest)[:_MAX_NAME_LENGTH], *others]
            self._fallback_bytes = 0

    def _add_to_colours(self, word: str, number: int, text: bytes) -> None:
        if word in _CHANNELS:
            self._channels[word] = number % 256
        elif word == _TEXT and b";" in text:
            levels = bytes(self._channels.get(channel, 0) for channel in _CHANNELS)
            self._colours.append(levels.hex() if self._channels else None)
            self._colours += [None] * min(text.count(b";") - 1, _MAX_NAME_LENGTH)
            self._channels = {}

    def _add_to_styles(self, word: str, number: int, text: bytes) -> None:
        self.has_styles = True
        if word == "s":
            self._entry = number
        elif word == "sbasedon":
            self._style_parents[self._entry] = number
        elif word == _TEXT and text.strip():
            self._style_names[self._entry] = text[:_MAX_NAME_LENGTH].decode("latin-1")
            self._entry = 0
