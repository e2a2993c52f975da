"""Repairs damage from exports, mail servers and wrong encodings.

Texts that share such damage look alike whoever wrote them. Each repair starts with a cheap search
that an undamaged text fails, and needs evidence that a writer would not have typed.
"""

import html
import re

from samehand.stylometry.text.tokens import beyond_plain_ascii

# The bytes that continue a character in UTF-8, as Latin-1 and Windows-1252 show them.
_CONTINUATION = "\x80-\xbf€‚ƒ„…†‡ˆ‰Š‹ŒŽ‘’“”•–—˜™š›œžŸ"
_MOJIBAKE = re.compile(
    f"[Â-ð][{_CONTINUATION}](?<![ß-ð][\xa0»«’”“…—–])"
    # UTF-8 as Mac OS Roman, code page 437, Windows-1251 and Windows-1250 show it.
    "|‚Ä|√|ΓÇ|├|вЂ|Р°|Ă[^a-zA-Z]"
)
# Windows-1252 has no character for the last byte of a closing quotation mark.
_CLIPPED_QUOTE = re.compile(f"â€(?:[?\ufffd]|(?![{_CONTINUATION}]))")

_ENTITY = re.compile(r"&(?:amp;){0,3}([a-zA-Z]{2,8}\d{0,2}|#\d{1,6}|#[xX][0-9a-fA-F]{1,5});")

_SURELY_QUOTED_PRINTABLE = re.compile(r"=(?:[C-F][0-9A-F]=[89AB][0-9A-F]|(?<=[a-z]=)92[a-z])")
_LIKELY_QUOTED_PRINTABLE = re.compile(
    r"=(?:(?:20|09)$|3D|0[AD]|(?<=[a-z]=)(?:2[27CE]|[EF][0-9A-F])|(?<=[^\n]{50}[^=\n]=)\n)",
    re.MULTILINE,
)
_SOFT_LINE_BREAK = re.compile(r"=(?:\n|(?<=[a-z]=) (?=[a-z]))")
_QUOTED_BYTES = re.compile(r"(?:=[0-9A-F]{2})++")
_PERCENT_SIGNS = re.compile(r"%(?:[C-F][0-9A-F]%[89AB][0-9A-F]|2[027C]|0A)")
_PERCENT_BYTES = re.compile(r"(?:://|www\.)\S*+|((?:%[0-9A-F]{2})++)")

_ESCAPED_QUOTE = re.compile(r"\\{1,8}(['\"’])")
_ESCAPED_UNITS = re.compile(r"(?:\\{1,2}u[0-9a-fA-F]{4})++")
_ESCAPED_BYTES = re.compile(r"(?:\\x[89a-fA-F][0-9a-fA-F])++")
_ESCAPED_SPACE = re.compile(r"\\{1,2}(?:r\\{1,2}n|[nrt])")
# An escape that touches a word or a stop. One that a writer speaks of stands alone or in quotes.
_ESCAPE_IN_USE = re.compile(r"\\n(?:(?<=[\w.,!?:)]\\n)(?![\"'`])|(?=\w))")
_TEX_OR_PATH = re.compile(r"\\(?:[a-mo-qsvwyzA-Z][a-zA-Z]|[a-z]{2,20}\{|(?<=\b[A-Z]:\\)[a-z]{3})")
_SHEET_ESCAPE = re.compile(r"_x000D_\n?|_x000A_")

_LOST = "[?\ufffd\x1a]"
_LOST_BEFORE_ENDING = re.compile(
    rf"{_LOST}(?<=[^\W\d_].)(?:(?<=[nN].){_LOST}{{0,2}}(?=[tT]\b)|{_LOST}{{0,2}}(?=(?:s|ll|re|ve)\b)"
    rf"|(?<=\b[Ii].){_LOST}{{0,2}}(?=[md]\b)|(?<=[eyuo].){_LOST}{{0,2}}(?=d\b))"
)
# French and Italian elide before a vowel. One such place may be a question with no space after it.
_LOST_IN_ELISION = re.compile(
    rf"{_LOST}(?:(?<=\b[cdjlmnst].)|(?<=qu.)|(?<=\bun.)|(?<=\b[dns][aeu]ll.)|(?<=\ball.))"
    rf"{_LOST}{{0,2}}(?=[aeiouhyàâéèêîô])",
    re.IGNORECASE,
)
_QUESTION_IN_WORD = re.compile(r"\?(?<=\w.)\?{0,2}\w")
_LOST_QUOTES = re.compile(rf"(?<!\S){_LOST}(\w[^?\ufffd\n]{{0,400}}+\??){_LOST}(?!\w)")
_LOST_DASH = re.compile("(?<= )\ufffd+(?= )")
_LONE_QUOTE = re.compile(r'(?<!")"(?!")')


def repaired(text: str) -> str:
    r"""Undoes escaping, quoted-printable, mojibake and lost apostrophes.

    >>> print(repaired(r"It\'s a caf=C3=A9, isn?t it?"))
    It's a café, isn't it?
    """
    if "=" in text:
        text = _without_quoted_printable(text)
    if "%" in text and len(_PERCENT_SIGNS.findall(text)) > 1:
        text = _PERCENT_BYTES.sub(lambda run: _decoded(run[1], "%") if run[1] else run[0], text)
    if "\\" in text:
        text = _unescaped(text)
    if "_" in text:
        text = _SHEET_ESCAPE.sub("\n", text)
    if not text.isascii():
        text = _without_mojibake(text)
    if "\ufffd" in text or "\x1a" in text or ("?" in text and _QUESTION_IN_WORD.search(text)):
        text = _restore_lost_marks(text)
    if '"' in text and '""' in text:
        text = _without_doubled_quotes(text)
    return text


def unescape_entities(text: str) -> str:
    """Writes HTML's entities, such as ``&amp;`` and ``&amp;amp;``, as their characters."""
    if "&" not in text:
        return text
    return _ENTITY.sub(lambda entity: html.unescape(f"&{entity[1]};"), text)


def _decoded(escapes: str, prefix: str) -> str:
    data = bytes.fromhex(escapes.replace(prefix, ""))
    try:
        return data.decode()
    except UnicodeDecodeError:
        return data.decode("cp1252", "replace")


def _without_quoted_printable(text: str) -> str:
    if _SURELY_QUOTED_PRINTABLE.search(text) or len(_LIKELY_QUOTED_PRINTABLE.findall(text)) > 1:
        return _QUOTED_BYTES.sub(lambda run: _decoded(run[0], "="), _SOFT_LINE_BREAK.sub("", text))
    return text


def _unescaped(text: str) -> str:
    text = _ESCAPED_QUOTE.sub(r"\1", text)
    text = _ESCAPED_BYTES.sub(lambda run: _decoded(run[0], "\\x"), text)
    text = _ESCAPED_UNITS.sub(_from_utf16, text)
    if _ESCAPE_IN_USE.search(text) and not _TEX_OR_PATH.search(text):
        text = _ESCAPED_SPACE.sub(lambda escape: " " if escape[0][-1] == "t" else "\n", text)
    return text


def _from_utf16(run: re.Match[str]) -> str:
    return bytes.fromhex(run[0].replace("\\", "").replace("u", "")).decode("utf-16-be", "replace")


def _without_mojibake(text: str) -> str:
    if not _MOJIBAKE.search(beyond_plain_ascii(text)) or not _MOJIBAKE.search(text):
        return text
    import ftfy  # Slow to import, and seldom needed.

    # Then line by line, since the messages of one text may have come by different ways.
    lines = ftfy.fix_encoding(_CLIPPED_QUOTE.sub("â€\x9d", text)).split("\n")
    return "\n".join(line if line.isascii() else ftfy.fix_encoding(line) for line in lines)


def _restore_lost_marks(text: str) -> str:
    """Restores apostrophes and quotation marks that were saved as ``?`` or U+FFFD."""
    restored = _LOST_BEFORE_ENDING.sub("'", text)
    if len(_LOST_IN_ELISION.findall(restored)) > 1:
        restored = _LOST_IN_ELISION.sub("'", restored)
    if restored != text:
        text = _LOST_QUOTES.sub(r'"\1"', restored)
    # What else U+FFFD stood for is lost, and the sign itself is nobody's habit.
    return _LOST_DASH.sub("—", text).replace("\ufffd", "") if "\ufffd" in text else text


def _without_doubled_quotes(text: str) -> str:
    """Undoes the doubling of quotation marks in a CSV cell."""
    cell = text.strip()
    if cell[0] == cell[-1] == '"' and (len(cell) - len(cell.lstrip('"'))) % 2:
        cell = cell[1:-1]
    if cell.count('""') > 1 and not _LONE_QUOTE.search(cell) and not re.search(r'\s""\s', cell):
        return cell.replace('""', '"')
    return text
