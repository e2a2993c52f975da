"""Normalizes quotation marks, apostrophes, dashes and ellipses.

A difference is taken away if a keyboard, an autocorrection or a typesetter can make it: curly or
straight, ``--`` or a dash, ``. . .`` or an ellipsis. It stays if only the writer makes it: single
or double quotation marks, two dots or five, ``!!``, a space before a question mark.
"""

import re

_VARIANTS = {
    **dict.fromkeys("‘’‚‛‹›´`′‵ʼʹʽ＇｀❛❜᾽᾿῾΄ꞌ\x82\x91\x92", "'"),
    **dict.fromkeys("“”„‟«»″‶ʺ˝ˮ⹂〝〞〟＂❝❞\x84\x93\x94", '"'),
    **dict.fromkeys("‐‑−⁃˗﹣－", "-"),
    **dict.fromkeys("‒–―─⸺⸻﹘\x96\x97", "—"),
    **dict.fromkeys("…⋯", "..."),
    "\u00a0": " ",
}
"""The control codes are Windows-1252's marks, in a text that was once read as Latin-1."""

_NEXT_LINE = "\x85"
_LOW_QUOTE_AS_COMMA = re.compile(r"‚(?<=\w‚)(?=\s)")
# French word processors put a space inside guillemets. In German they point inwards, unspaced.
_OPENING_GUILLEMET = re.compile(r"([«‹])(?<![^\s(\['’][«‹])[^\S\n]++")
_CLOSING_GUILLEMET = re.compile(r"(?<=\S)[^\S\n]++([»›])(?![\w\"'‘„¿¡(…–—-]|\.\.)")
_ANGLES = re.compile(r"<<[^\S\n]?([^<>]{1,2000}?)[^\S\n]?>>|>>(?=\S)([^<>]{1,2000})<<")

_COMMAS_AS_QUOTE = re.compile(r",,(?<![^\s(\[—-],,)(?=[\w'.¿¡])")
_DOUBLED_APOSTROPHE = re.compile(r"''(?<=\w'')(?=(?:s|t|d|m|ll|re|ve)\b)")
_THREE_THAT_OPEN = re.compile(r"'''(?<![^\s(\[]''')")
_SPACED_DOT = re.compile(r"\. \.")
_SPACED_DOTS = re.compile(r" ?\.(?: \.){2,}+")

_HYPHENS = re.compile("--+")
# As Spanish is typed: "dijo -y se fue- que no".
_HYPHENS_AROUND_ASIDE = re.compile(r"-(?<!\S-)([^\W\d_][^-—.!?\n]{0,200}+)(?<! )-(?!\w)")
_HYPHEN_AFTER_SPACE = re.compile(r"-(?<!\S-)(?![\d>]|\.\d|$)")
# A line may be broken after a hyphen or beside a dash, so a space there says nothing.
_SPACE_AFTER_HYPHEN = re.compile(r"- (?<=\w- )")
_DASHES = re.compile("—[—-]++")
_RANGE = re.compile(r"—(?<=\d—)(?=\d)")


def plain_characters(text: str) -> str:
    """Replaces typographic punctuation with its ASCII form.

    This comes before Unicode normalization, which makes an accent of an apostrophe typed as ``´``.

    >>> plain_characters("« C’est ça… »")
    '"C\\'est ça..."'
    """
    if "<" in text and "<<" in text:
        text = _ANGLES.sub(lambda found: f'"{found[1] or found[2]}"', text)
    if text.isascii():
        return text.replace("`", "'")
    if "\n" in text:  # Lines end in the usual way, so this too is a mark of Windows-1252.
        text = text.replace(_NEXT_LINE, "...")
    if "‚" in text:
        text = _LOW_QUOTE_AS_COMMA.sub(",", text)
    if "«" in text or "‹" in text:
        text, spaced = _OPENING_GUILLEMET.subn(r"\1", text)
        if spaced:
            text = _CLOSING_GUILLEMET.sub(r"\1", text)
    for variant in filter(text.__contains__, _VARIANTS):
        text = text.replace(variant, _VARIANTS[variant])
    return text


def plain_sequences(line: str) -> str:
    """Normalizes marks typed with several keys, in text that is `single_spaced`.

    >>> print(plain_sequences("''Wait . . . no -- go,'' he said."))
    "Wait... no—go," he said.
    """
    if _SPACED_DOT.search(line):
        line = _SPACED_DOTS.sub(lambda dots: dots[0].replace(" ", ""), line)
    # Before the dashes are closed up, the spaces still show where a quotation opens.
    return _plain_dashes(_plain_quotes(line))


def _plain_quotes(line: str) -> str:
    line = _COMMAS_AS_QUOTE.sub('"', line)
    if "'" in line and "''" in line:
        line = _DOUBLED_APOSTROPHE.sub("'", line)
        # Of three in a row, the double mark is the outer one.
        line = _THREE_THAT_OPEN.sub("\"'", line).replace("'''", "'\"").replace("''", '"')
    return line


def _plain_dashes(line: str) -> str:
    if "-" in line:
        line = _HYPHENS.sub("—", line)
        line = _HYPHEN_AFTER_SPACE.sub("—", _HYPHENS_AROUND_ASIDE.sub(r"—\1—", line))
        line = _SPACE_AFTER_HYPHEN.sub("-", line)
    if "—" in line:
        line = _DASHES.sub("—", "—".join([part.strip(" ") for part in line.split("—")]))
        line = _RANGE.sub("-", line)
    return line
