"""Loads each language's word lists from ``configs/languages``."""

from collections.abc import Iterable
from dataclasses import dataclass
from functools import cache, cached_property
from importlib.resources import files

import numpy as np
import yaml

from samehand.stylometry.text.cleaning import fold_diacritics
from samehand.stylometry.text.hashing import Codes
from samehand.stylometry.text.tokens import Tokens, codes_of

FALLBACK_FUNCTION_WORDS = 100
_FOLDER = files("samehand.configs") / "languages"


@dataclass(frozen=True)
class Language:
    """A language's word lists, which are empty if it has no folder."""

    code: str
    name: str
    function_words: tuple[str, ...] = ()
    markers: tuple[str, ...] = ()
    abbreviations: tuple[str, ...] = ()
    punctuation: tuple[str, ...] = ()

    @cached_property
    def function_codes(self) -> Codes:
        """The hashes of the function words, with and without their accents."""
        return _codes_in_every_spelling(self.function_words)

    @cached_property
    def abbreviation_codes(self) -> Codes:
        """The hashes of the abbreviations, with and without their accents."""
        return _codes_in_every_spelling(self.abbreviations)


def _codes_in_every_spelling(words: tuple[str, ...]) -> Codes:
    folds = ("keep", "fold", "transliterate")
    return codes_of(word for how in folds for word in fold_diacritics(" ".join(words), how).split())


@cache
def listed_languages() -> tuple[str, ...]:
    """The codes of the languages that have a folder."""
    return tuple(sorted(f.name for f in _FOLDER.iterdir() if (f / "language.yaml").is_file()))


@cache
def language(code: str) -> Language:
    """The word lists of the language with this code."""
    if code not in listed_languages():
        return Language(code, code)
    facts = yaml.safe_load((_FOLDER / code / "language.yaml").read_text("utf-8"))
    words = (_FOLDER / code / "function_words.txt").read_text("utf-8").split()
    lists = {key: tuple(facts[key].split()) for key in ("markers", "abbreviations", "punctuation")}
    return Language(code, facts["name"], tuple(words), **lists)


def function_codes(
    code: str, texts: Iterable[Tokens], fallback: int = FALLBACK_FUNCTION_WORDS
) -> Codes:
    """The language's function words; without a list, the most frequent words of ``texts``."""
    listed = language(code).function_codes
    return listed if len(listed) else frequent_words(texts, fallback)


def frequent_words(texts: Iterable[Tokens], count: int) -> Codes:
    """The commonest words, ranked by summed root frequency so that no one text dominates."""
    codes, weights = [np.empty(0, np.uint64)], [np.empty(0)]
    for tokens in texts:
        distinct, counts = np.unique(tokens.codes[tokens.words], return_counts=True)
        codes.append(distinct)
        weights.append(np.sqrt(counts))
    distinct, which = np.unique(np.concatenate(codes), return_inverse=True)
    totals = np.bincount(which, np.concatenate(weights)).round(9)
    return np.sort(distinct[np.argsort(-totals, kind="stable")[:count]])
