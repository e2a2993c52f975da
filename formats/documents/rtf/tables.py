"""The tables at the head of an RTF file: fonts, colours, styles and revisers."""

import re
from collections import defaultdict

from samehand.formats.documents import formatting
from samehand.formats.documents.rtf.tokens import TEXT
from samehand.formats.storage import limits

NAMES = ("fonttbl", "colortbl", "stylesheet", "revtbl")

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
_LONGEST_NAME = 100


class Tables:
    """An RTF file's header tables, filled token by token and looked up by number."""

    def __init__(self) -> None:
        self.code_page = 1252
        self.is_from_macos = False
        self.has_styles = False
        self._font_names: dict[int, str] = defaultdict(str)
        self._revisers = [""]
        self._substitute_bytes = 0
        self._charsets: dict[int, int] = {}
        self._code_pages: dict[int, int] = {}
        self._colours: list[str | None] = []
        self._channels: dict[str, int] = {}
        self._style_names: dict[int, str] = defaultdict(str)
        self._style_parents: dict[int, int] = {}
        self._quotations: dict[int, bool] = {}
        self._entry = 0

    def take(self, table: str, word: str, number: int, text: bytes) -> None:
        """Takes one token of the table with that name."""
        if table == "fonttbl":
            self._take_font(word, number, text)
        elif table == "revtbl":
            self._take_reviser(word, number, text)
        elif table == "colortbl":
            self._take_colour(word, number, text)
        else:
            self._take_style(word, number, text)

    def decode(self, text: bytes, font: int) -> str:
        """Bytes in a font as text. Those in a font of symbols become a space."""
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
        """Returns a font's name, or an empty string if it is not in the table."""
        return self._font_names.get(font, "").partition(";")[0].strip()

    def reviser(self, number: int) -> str:
        """The name of whoever made a tracked change; empty if the table lacks it."""
        name = self._revisers[number].strip() if 0 <= number < len(self._revisers) else ""
        return name.encode("utf-16", "surrogatepass").decode("utf-16", "replace")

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

    def _take_font(self, word: str, number: int, text: bytes) -> None:
        if word == "f":
            self._entry = number
        elif word == "fcharset":
            self._charsets[self._entry] = number
        elif word == "cpg":
            self._code_pages[self._entry] = number
        elif word == TEXT and len(self._font_names[self._entry]) < _LONGEST_NAME:
            self._font_names[self._entry] += text.decode("cp1252", "replace")

    def _take_reviser(self, word: str, number: int, text: bytes) -> None:
        """Names are decoded as `properties` decodes the author's, with which they are compared."""
        if word == "u" and len(self._revisers[-1]) < _LONGEST_NAME:
            self._revisers[-1] += chr(number % 0x10000)
            self._substitute_bytes = 1
        elif word == TEXT:
            rest, *others = text[self._substitute_bytes :].decode("cp1252", "replace").split(";")
            self._revisers[-1:] = [(self._revisers[-1] + rest)[:_LONGEST_NAME], *others]
            self._substitute_bytes = 0

    def _take_colour(self, word: str, number: int, text: bytes) -> None:
        if word in _CHANNELS:
            self._channels[word] = number % 256
        elif word == TEXT and b";" in text:
            levels = bytes(self._channels.get(channel, 0) for channel in _CHANNELS)
            self._colours.append(levels.hex() if self._channels else None)
            self._colours += [None] * min(text.count(b";") - 1, _LONGEST_NAME)
            self._channels = {}

    def _take_style(self, word: str, number: int, text: bytes) -> None:
        self.has_styles = True
        if word == "s":
            self._entry = number
        elif word == "sbasedon":
            self._style_parents[self._entry] = number
        elif word == TEXT and text.strip():
            self._style_names[self._entry] = text[:_LONGEST_NAME].decode("latin-1")
            self._entry = 0

    def begin(self) -> None:
        """Starts a table. Its first entry, the default style, has no number."""
        self._entry = 0
