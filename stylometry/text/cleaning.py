"""Normalizes texts, so that the way a file was saved is not mistaken for style."""

import re
import unicodedata
from functools import cache
from typing import Literal

import regex
from pydantic import Field

from samehand.stylometry.core.omissions import (
    CHINESE_OR_JAPANESE,
    UNSPACED_RUN,
    Omission,
    Omissions,
    words_by_kind,
)
from samehand.stylometry.core.settings import Settings
from samehand.stylometry.text import noise
from samehand.stylometry.text.lines import unix_lines, unwrapped
from samehand.stylometry.text.quotations import without_borrowed, without_gutenberg
from samehand.stylometry.text.repair import repaired, unescape_entities
from samehand.stylometry.text.splitting import nearest_space
from samehand.stylometry.text.tokens import beyond_plain_ascii


class CleaningSettings(Settings):
    """What is taken out of every text before it is measured."""

    borrowed: bool = Field(
        default=True, description="Drop block quotations, bibliographies, signatures"
    )
    markup: bool = Field(
        default=True, description="Drop HTML and LaTeX tags, addresses and user names"
    )
    citations: bool = Field(
        default=False, description="Drop citations such as [3] and (Smith 2001)"
    )
    formulas: bool = Field(default=False, description="Drop formulas such as $x^2$ and a = b + 1")
    non_words: bool = Field(default=False, description="Drop strings such as DFT-Eq.(6.1) and H2O")
    diacritics: Literal["keep", "fold", "transliterate"] = Field(
        default="keep",
        description="`keep`; `fold` (ñ to n, ά to α); or `transliterate` every script to ASCII",
    )


MAX_CHARACTERS = 5_000_000
"""Longer than the longest novels. Of a longer text, this much is measured, from all over."""
_EXCERPTS = 50

_INVISIBLE = re.compile(
    "[\u00ad\u034f\u061c\u180e\u200b\u200e\u200f\u202a-\u202e\u2060-\u2069\ufe00-\ufe0f\ufeff]"
)
# In Persian and the Indian scripts a joiner is spelling; in these alphabets it is typesetting.
_TYPESETTING_JOINERS = re.compile("[\u200c\u200d](?<=[ -\u052f].)[\u200c\u200d]*")
_CONTROLS = re.compile("[\x00-\x08\x0e-\x1b\x7f-\x84\x86-\x9f\ud800-\udfff]")
_SPACES = re.compile("   *+")
_TERMINAL_CODES = re.compile("\x1b\\[[0-9;]{0,30}[A-Za-z]")
_SOFT_BREAK = re.compile("\u00ad[ \t]*+[\r\n]++[ \t]*+")
# Normalizing sorts a letter's marks in quadratic time. Unicode's stream-safe format allows 30.
_EXCESS_MARKS = regex.compile(r"([\p{M}\uff9e\uff9f]{30})[\p{M}\uff9e\uff9f]+")
# Normalizing would make ASCII of full-width punctuation, spell out emoji, and split a Thai vowel.
_KEPT_AS_TYPED = "！＃-＆（-，．／：-＠［-＿｛-～‼⁉ℹⓂ㊗㊙🈁-🉑\u0e33\u0eb3"
_NORMALIZED_RUN = re.compile(f"[^{_KEPT_AS_TYPED}]+")
_SPACE_IN_CHINESE = re.compile(
    f" (?<=[{CHINESE_OR_JAPANESE}、。，！？「」] )(?=[{CHINESE_OR_JAPANESE}、。，！？「」])"
)
# With more spaces than this, a scanner or a word segmenter put them there.
_MAX_TYPED_SPACES = 0.2
_PROBES = 100
_NOT_ASCII = re.compile(r"[^\x00-\x7f]")
# Elsewhere a combining mark may be a vowel, which is no accent.
_ACCENTS = re.compile("[\u0300-\u036f]")


def clean(text: str, settings: CleaningSettings) -> tuple[str, dict[str, int]]:
    """Returns the cleaned text, and the number of words removed, by kind."""
    cleaned, left_out = clean_and_report(text, settings)
    return cleaned, words_by_kind(left_out)


def clean_and_report(text: str, settings: CleaningSettings) -> tuple[str, tuple[Omission, ...]]:
    """Returns the cleaned text, and a record of what was removed and why.

    It has a line for each paragraph, message or verse, and no empty line.
    """
    omissions = Omissions()
    text = _within_limit(unix_lines(text), omissions)
    if settings.markup:
        text = unescape_entities(text)
    text = without_gutenberg(unix_lines(repaired(text)), omissions)
    if settings.borrowed:
        text = without_borrowed(text, omissions)
    if "\u00ad" in text:
        text = _SOFT_BREAK.sub("", text)
    text = unwrapped(text)
    if settings.markup:
        text = noise.drop_markup(text, omissions)
    # Once more, since one ligature may stand for several words.
    text = _within_limit(canonical(text), omissions)
    size = len(text)
    for wanted, drop in (
        (settings.formulas, noise.drop_formulas),
        (settings.citations, noise.drop_citations),
        (settings.non_words, noise.drop_non_words),
    ):
        if wanted:
            text = drop(text, omissions)
    if len(text) != size:
        text = single_spaced(text)
    return fold_diacritics(text, settings.diacritics), omissions.records()


def _within_limit(text: str, omissions: Omissions) -> str:
    """Shortens an overlong text to evenly spaced passages, including its start and end."""
    if len(text) <= MAX_CHARACTERS:
        return text
    reason = f"of a text over {MAX_CHARACTERS:,} characters, that many are measured, from all over"
    # A little under an equal share, since each excerpt is moved to the edges of its words.
    size = MAX_CHARACTERS // (_EXCERPTS + 1)
    kept, position = [], 0
    for number in range(_EXCERPTS):
        at = (len(text) - size) * number // (_EXCERPTS - 1)
        start = max(nearest_space(text, at), position) if number else 0
        end = nearest_space(text, at + size) if number < _EXCERPTS - 1 else len(text)
        omissions.add("excess length", reason, text[position:start])
        kept.append(text[start:end])
        position = end
    return "".join(kept)


def canonical(text: str) -> str:
    """Normalizes Unicode forms, quotation marks, dashes and white space."""
    if "\x1b" in text:
        text = _TERMINAL_CODES.sub("", text)
    rare = "" if text.isascii() else beyond_plain_ascii(text)
    if not rare.isprintable() or _INVISIBLE.search(rare):
        text = _INVISIBLE.sub("", text)
        if "\u200c" in text or "\u200d" in text:
            text = _TYPESETTING_JOINERS.sub("", text)
    text = _ascii_punctuation(text)
    if not text.isascii():
        text = _nfkc(text)
    text = _normalize_sequences(single_spaced(text))
    if not text.isascii() and UNSPACED_RUN.search(text[:: len(text) // _PROBES * 2 + 1]):
        closed_up, spaces = _SPACE_IN_CHINESE.subn("", text)
        if spaces > _MAX_TYPED_SPACES * len(text):
            return closed_up
    return text


def single_spaced(text: str) -> str:
    """Collapses runs of spaces and of line ends, and removes control codes."""
    if beyond_plain_ascii(text).isprintable():
        lines = [line.strip() for line in _SPACES.sub(" ", text).split("\n")]
    else:  # Splitting into words is slow, and most texts have no need of it.
        lines = [" ".join(line.split()) for line in _CONTROLS.sub(" ", text).split("\n")]
    return "\n".join(filter(None, lines))


def _nfkc(text: str) -> str:
    # The test is quick even for a pile of marks: it stops at the first that is out of order.
    if not unicodedata.is_normalized("NFKC", text):
        text = _EXCESS_MARKS.sub(r"\1", text)
        text = _NORMALIZED_RUN.sub(lambda run: unicodedata.normalize("NFKC", run[0]), text)
    text = text.replace("\u0e4d\u0e32", "\u0e33")
    if "ă" in text:  # Romanian, whose older keyboards have a cedilla for the comma below.
        for old, new in zip("şţŞŢ", "șțȘȚ", strict=True):
            text = text.replace(old, new)
    # Autocorrection makes ½ of 1/2, and normalizing gives it back with a slash of its own.
    return text.replace("\u2044", "/")


def fold_diacritics(text: str, how: str) -> str:
    """Keeps accents, folds them away, or transliterates to ASCII, as ``how`` says."""
    if how == "keep" or text.isascii():
        return text
    fold = _without_accent if how == "fold" else _transliterated
    return text.translate({ord(char): fold(char) for char in set(_NOT_ASCII.findall(text))})


@cache
def _without_accent(char: str) -> str:
    if char.isalpha() and unicodedata.name(char, "").startswith("LATIN"):
        return _transliterated(char)
    return unicodedata.normalize("NFC", _ACCENTS.sub("", unicodedata.normalize("NFD", char)))


@cache
def _transliterated(char: str) -> str:
    from unidecode import unidecode

    # Unidecode would also rewrite punctuation, which is a feature.
    return unidecode(char) if unicodedata.category(char)[0] in "LM" else char


# --- Punctuation
# A difference is normalized away if a keyboard, an autocorrection or a typesetter can make it:
# curly or straight, ``--`` or a dash, ``. . .`` or an ellipsis. It stays if only the writer makes
# it: single or double quotation marks, two dots or five, ``!!``, a space before a question mark.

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


def _ascii_punctuation(text: str) -> str:
    """Replaces typographic punctuation with its ASCII form.

    This comes before Unicode normalization, which makes an accent of an apostrophe typed as ``´``.

    >>> _ascii_punctuation("« C’est ça… »")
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


def _normalize_sequences(line: str) -> str:
    """Normalizes marks typed with several keys, in text that is `single_spaced`.

    >>> print(_normalize_sequences("''Wait . . . no -- go,'' he said."))
    "Wait... no—go," he said.
    """
    if _SPACED_DOT.search(line):
        line = _SPACED_DOTS.sub(lambda dots: dots[0].replace(" ", ""), line)
    # Before the dashes are closed up, the spaces still show where a quotation opens.
    return _normalize_dashes(_normalize_quotes(line))


def _normalize_quotes(line: str) -> str:
    line = _COMMAS_AS_QUOTE.sub('"', line)
    if "'" in line and "''" in line:
        line = _DOUBLED_APOSTROPHE.sub("'", line)
        # Of three in a row, the double mark is the outer one.
        line = _THREE_THAT_OPEN.sub("\"'", line).replace("'''", "'\"").replace("''", '"')
    return line


def _normalize_dashes(line: str) -> str:
    if "-" in line:
        line = _HYPHENS.sub("—", line)
        line = _HYPHEN_AFTER_SPACE.sub("—", _HYPHENS_AROUND_ASIDE.sub(r"—\1—", line))
        line = _SPACE_AFTER_HYPHEN.sub("-", line)
    if "—" in line:
        line = _DASHES.sub("—", "—".join([part.strip(" ") for part in line.split("—")]))
        line = _RANGE.sub("-", line)
    return line
