"""Brings texts to one form, so that how a file was saved is not mistaken for style."""

import re
import unicodedata
from functools import cache
from typing import Literal

import regex
from pydantic import Field

from samehand.stylometry.core.settings import Settings
from samehand.stylometry.text import noise
from samehand.stylometry.text.borrowed import strip_borrowed, strip_gutenberg, unix_lines
from samehand.stylometry.text.characters import UNSPACED_SCRIPTS


class CleaningSettings(Settings):
    borrowed: bool = Field(
        default=True, description="Drop block quotations, bibliographies, signatures"
    )
    markup: bool = Field(
        default=True, description="Drop HTML and LaTeX tags, web and mail addresses"
    )
    citations: bool = Field(
        default=False, description="Drop citations such as [3] and (Smith 2001)"
    )
    formulas: bool = Field(default=False, description="Drop formulas such as $x^2$ and a = b + 1")
    non_words: bool = Field(default=False, description="Drop strings such as DFT-Eq.(6.1) and H2O")
    diacritics: Literal["keep", "fold", "transliterate"] = Field(
        default="keep", description="fold: ñ to n, ά to α. transliterate: every script to ASCII"
    )


_VARIANTS = {
    **dict.fromkeys("‘’‚‛‹›´`′ʼ", "'"),
    **dict.fromkeys("“”„‟«»″", '"'),
    **dict.fromkeys("‐‑−", "-"),
    **dict.fromkeys("‒–―", "—"),
    **dict.fromkeys("\u00ad\u200b\u200e\u200f\u2060\ufeff", ""),
    "…": "...",
    "\u00a0": " ",
}
_CONTROLS = re.compile("[\x00-\x08\x0e-\x1b\x7f-\x84\x86-\x9f\ud800-\udfff]")
_SOFT_BREAK = re.compile("\u00ad[ \t]*[\r\n]+[ \t]*")
_HYPHENS = re.compile("--+")
# A line may be broken after a hyphen or beside a dash, so a space there says nothing.
_SPACE_AFTER_HYPHEN = re.compile(r"- (?<=\w- )")
_UNSPACED = regex.compile(f"[{UNSPACED_SCRIPTS}]")
_SPACE_IN_UNSPACED = regex.compile(
    f"(?<=[{UNSPACED_SCRIPTS}、。]) | (?=[{UNSPACED_SCRIPTS}、。「」『』])"
)
_NOT_ASCII = re.compile(r"[^\x00-\x7f]")
# Elsewhere a combining mark may be a vowel, which is no accent.
_ACCENTS = re.compile("[\u0300-\u036f]")


def clean(text: str, settings: CleaningSettings) -> tuple[str, dict[str, int]]:
    """The text on one line in its canonical form, and the words left out, by kind."""
    text, licence = strip_gutenberg(unix_lines(text))
    omitted: dict[str, int] = {}
    if settings.borrowed:
        text, omitted = strip_borrowed(text)
    if licence:
        omitted = {**omitted, "Project Gutenberg's notices": licence}
    if settings.markup:
        # First, since an entity may stand for a curly quote or a dash.
        text = noise.spell_entities(text)
    text = canonical(text)
    size = len(text)
    for wanted, drop in (
        (settings.markup, noise.drop_markup),
        (settings.formulas, noise.drop_formulas),
        (settings.citations, noise.drop_citations),
        (settings.non_words, noise.drop_non_words),
    ):
        if wanted:
            text = drop(text)
    if len(text) != size:
        text = " ".join(text.split())
    return fold_diacritics(text, settings.diacritics), omitted


def canonical(text: str) -> str:
    """One Unicode form, straight quotes, one kind of dash, and single spaces."""
    if "\u00ad" in text:
        text = _SOFT_BREAK.sub("", text)
    for variant, plain in _VARIANTS.items():
        if variant in text:
            text = text.replace(variant, plain)
    # Splitting into words is slow, and most texts need no more than this.
    text = unicodedata.normalize("NFKC", text).replace("\n", " ").replace("  ", " ").strip()
    if "  " in text or not text.isprintable():
        text = " ".join(_CONTROLS.sub(" ", text).split())
    if "--" in text:
        text = _HYPHENS.sub("—", text)
    text = _SPACE_AFTER_HYPHEN.sub("-", text).replace(" - ", "—")
    if "—" in text:
        text = text.replace(" —", "—").replace("— ", "—")
    if not text.isascii() and _UNSPACED.search(text[:: len(text) // 200 + 1]):
        text = _SPACE_IN_UNSPACED.sub("", text)
    return text


def fold_diacritics(text: str, how: str) -> str:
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
