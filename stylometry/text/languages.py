"""Each language's word lists, and language identification."""

import re
from bisect import bisect_left
from collections import Counter
from collections.abc import Iterable, Iterator, Sequence
from concurrent.futures import ThreadPoolExecutor
from contextlib import contextmanager
from dataclasses import dataclass
from functools import cache, cached_property
from importlib.resources import files
from itertools import chain, groupby
from typing import NamedTuple

import numpy as np
import yaml

from samehand.stylometry.core.omissions import UNSPACED_RUN
from samehand.stylometry.text.cleaning import fold_diacritics
from samehand.stylometry.text.hashing import Codes
from samehand.stylometry.text.tokens import Tokens, codes_of, count_words

# --- Word lists

_FALLBACK_FUNCTION_WORDS = 100
_FOLDER = files("samehand.configs") / "languages"


@dataclass(frozen=True)
class Language:
    """A language's word lists, which are empty if it has no folder in ``configs/languages``.

    ``markers`` are frequent words that identify the language.
    """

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
    if code not in listed_languages():
        return Language(code, code)
    facts = yaml.safe_load((_FOLDER / code / "language.yaml").read_text("utf-8"))
    words = (_FOLDER / code / "function_words.txt").read_text("utf-8").split()
    lists = {key: tuple(facts[key].split()) for key in ("markers", "abbreviations", "punctuation")}
    return Language(code, facts["name"], tuple(words), **lists)


def function_codes(
    code: str, texts: Iterable[Tokens], fallback: int = _FALLBACK_FUNCTION_WORDS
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


# --- Language identification

_WINDOW, _WINDOWS, _SAMPLE = 700, 3, 400
# Prose in a listed language is about half function words; its neighbours reach a third.
_SURE_SHARE, _MARKER_SHARE, _DIALECT_SHARE, _FOREIGN_SHARE = 0.33, 0.02, 0.15, 0.12

_BLOCK, _MAX_BLOCKS_COMPARED, _REACH = 200, 40, 800
_SENTENCE = re.compile(r"\S.*?(?:[.!?…][\"')]{0,3}(?=\s)|[。！？]+|$)", re.MULTILINE)
_MIN_FOREIGN_WORDS, _SHORT_SENTENCE, _AGREEING_SHARE = 30, 5, 0.7
_UNSPACED_LANGUAGES = {"zh", "ja", "th", "lo", "km", "my", "bo", "dz"}
# A writer's dialect or older spelling is easily taken for one of these neighbours.
_CLOSE_LANGUAGES = [
    set(codes.split())
    for codes in (
        "no nb nn da sv", "cs sk", "es gl an ext", "pt gl", "hr bs sr sl", "bg mk",
        "id ms", "de lb", "nl af fy", "en pcm", "ca oc", "fr oc wa gcf",
        "it vec lij", "el grc", "zh yue wuu", "ar ary arz", "hi mr ne", "is fo",
    )
]  # fmt: skip


class Foreign(NamedTuple):
    """A run of sentences in another language, as character offsets."""

    start: int
    end: int
    language: str


def detect(text: str, expected: str | None = None) -> str:
    """Returns the text's ISO 639 code. Dialects of the ``expected`` language count as that."""
    return detect_together([text], expected)[0]


def detect_together(texts: Sequence[str], expected: str | None = None) -> list[str]:
    """Returns each text's language. Unclear texts default to that of the clear ones."""
    if (code := _common_language(texts, expected)) is not None:
        return [code] * len(texts)
    samples = [" ".join(_windows(text)) for text in texts]
    words = list(map(_words, samples))
    clear = list(map(_clear_languages, words))
    expected = expected or (commonest_language(chain(*clear)) if any(clear) else None)

    def language_of(sample: str, own: list[str], codes: list[str]) -> str:
        if len(codes) == 1:
            return codes[0]
        if expected and (expected in codes or (not codes and _could_be(expected, own))):
            return expected
        return _classify(sample)

    return list(map(language_of, samples, words, clear))


def commonest_language(codes: Iterable[str]) -> str:
    """The most frequent code; of equally frequent ones, the first in the alphabet."""
    codes = sorted(codes)
    return max(dict.fromkeys(codes), key=codes.count)


def foreign_passages(text: str, code: str) -> list[Foreign]:
    """Finds runs of sentences, of 30 words or more, in a language other than ``code``.

    A change of language within a sentence is not found, and neither is a close neighbour of
    ``code``. Most of a run's sentences must be known on their own for one and the same language,
    which those in slang or in a dialect are not.
    """
    blocks = _suspect_blocks(text, code)
    places = [start for start, block in blocks if _is_foreign(_classify(block), code)]
    if not places:
        return []

    def is_near(sentence: re.Match[str]) -> bool:
        at = bisect_left(places, sentence.start() - _REACH)
        return at < len(places) and places[at] <= sentence.end() + _REACH

    near = [list(run) for near, run in groupby(_SENTENCE.finditer(text), is_near) if near]
    found = [passage for sentences in near for passage in _foreign_among(sentences, text, code)]
    edges = [0, *(edge for passage in found for edge in passage[:2]), len(text)]
    rest = " ".join(text[start:end] for start, end in zip(edges[::2], edges[1::2], strict=True))
    # Where the rest is in their language too, the whole text is, and `code` is simply wrong.
    if found and len(rest) > _SAMPLE:
        other = found[0].language
        if _classify(rest[: _WINDOW * _WINDOWS]) == other:
            return [Foreign(0, len(text), other)]
    return found


def _foreign_among(sentences: list[re.Match[str]], text: str, code: str) -> list[Foreign]:
    sizes = [count_words(sentence[0]) for sentence in sentences]
    labels = [_sentence_language(sentence[0], code) for sentence in sentences]
    # A word or two cannot be told apart, and go with the foreign sentences on both sides of them.
    is_foreign = [_is_foreign(label, code) for label in labels]
    for at in range(1, len(sentences) - 1):
        if sizes[at] < _SHORT_SENTENCE and is_foreign[at - 1] and any(is_foreign[at + 1 : at + 3]):
            is_foreign[at] = True

    found = []
    for foreign, run in groupby(range(len(sentences)), is_foreign.__getitem__):
        numbers = list(run)
        words = sum(sizes[at] for at in numbers)
        if foreign and words >= _MIN_FOREIGN_WORDS:
            start, end = sentences[numbers[0]].start(), sentences[numbers[-1]].end()
            other = _classify(text[start:end][: _WINDOW * _WINDOWS])
            agreeing = sum(sizes[at] for at in numbers if _is_close(labels[at], other))
            if _is_foreign(other, code) and agreeing >= _AGREEING_SHARE * words:
                found.append(Foreign(start, end, other))
    return found


def other_languages(text: str, code: str) -> set[str]:
    """The languages of the text's `foreign_passages`."""
    return {passage.language for passage in foreign_passages(text, code)}


@cache
def _word_sets() -> dict[str, tuple[frozenset[str], frozenset[str]]]:
    known = map(language, listed_languages())
    return {each.code: (frozenset(each.function_words), frozenset(each.markers)) for each in known}


@cache
def _all_markers() -> frozenset[str]:
    return frozenset(word for _, markers in _word_sets().values() for word in markers)


@cache
def _spaced_markers(code: str) -> list[str]:
    return [f" {word} " for word in language(code).markers]


def _common_language(texts: Sequence[str], expected: str | None) -> str | None:
    """A fast path: the language on which the starts and ends of all the texts agree."""
    half = _SAMPLE // 2
    samples = [text if len(text) < _SAMPLE else f"{text[:half]} {text[-half:]}" for text in texts]
    clear = _clear_languages(" ".join(samples).lower().split())
    if len(clear) == 1 and expected in (None, *clear):
        markers = _spaced_markers(clear[0])
        if all(_has_two_markers(markers, text[:_WINDOW]) for text in texts):
            return clear[0]
    elif not clear and expected not in _word_sets() and (expected or len(texts) > 1):
        codes = {*map(_classify, samples), *filter(None, [expected])}
        if len(codes) == 1:
            return codes.pop()
    return None


def _has_two_markers(markers: list[str], text: str) -> bool:
    found = (marker for marker in markers if marker in text)
    return bool(next(found, None) and next(found, None))


def _windows(text: str) -> list[str]:
    count = min(_WINDOWS, len(text) // _WINDOW)
    if count < 2:
        return [text]
    step = (len(text) - _WINDOW) // (count - 1)
    return [text[index * step : index * step + _WINDOW] for index in range(count)]


def _words(text: str) -> list[str]:
    return list(filter(str.isalpha, text.lower().split()))


def _has_function_share(code: str, words: list[str], least: float) -> bool:
    """Whether at least the share ``least`` of the words are the language's function words."""
    return _count_in(_word_sets()[code][0], words) >= least * max(len(words), 1)


def _count_in(listed: frozenset[str], words: list[str]) -> int:
    return len(list(filter(listed.__contains__, words)))


def _clear_languages(words: list[str]) -> list[str]:
    """The listed languages that the word lists alone identify in these words."""
    markers = list(filter(_all_markers().__contains__, words))
    return [
        code
        for code, (_, own) in _word_sets().items()
        # One marker may be a neighbour's word as well, as Spanish "y" is French.
        if len(own.intersection(markers)) > 1
        and _count_in(own, markers) >= _MARKER_SHARE * len(words)
        and _has_function_share(code, words, _SURE_SHARE)
    ]


def _could_be(code: str, words: list[str]) -> bool:
    """Whether the words may be a dialect or a mixture of the language."""
    has_markers = code in _word_sets() and len(_word_sets()[code][1].intersection(words)) > 1
    return has_markers and _has_function_share(code, words, _DIALECT_SHARE)


@contextmanager
def preloading_classifier() -> Iterator[None]:
    """Loads the classifier in a background thread, so that forked workers inherit it."""
    import py3langid

    with ThreadPoolExecutor(1) as pool:
        pool.submit(py3langid.classify, "")
        yield


def _classify(text: str) -> str:
    # Its model takes most of a second to load, so it is asked only when the word lists cannot tell.
    import py3langid

    return str(py3langid.classify(text)[0])


def _is_foreign(found: str, code: str) -> bool:
    return found != "zxx" and not _is_close(found, code)  # zxx is the code for no language.


def _is_close(found: str, code: str) -> bool:
    return found == code or any(found in group and code in group for group in _CLOSE_LANGUAGES)


def _sentence_language(sentence: str, code: str) -> str:
    """Returns a sentence's language. A mixed sentence counts as ``code``."""
    if code in _UNSPACED_LANGUAGES:
        has_own = UNSPACED_RUN.search(sentence) is not None
    else:
        has_own = _could_be(code, _words(sentence))
    return code if has_own else _classify(sentence)


def _blocks(text: str) -> list[tuple[int, str]]:
    """Covers the text with blocks of equal length, and returns each with its offset."""
    blocks, start, last = [], 0, max(len(text) - _BLOCK, 0)
    while start < last:
        blocks.append((start, text[start : start + _BLOCK]))
        start = text.rfind("\n", start, start + _BLOCK) + 1 or start + _BLOCK
    return [*blocks, (last, text[last:])]


def _suspect_blocks(text: str, code: str) -> Iterator[tuple[int, str]]:
    """Yields the blocks that lack the language's commonest words, with their offsets."""
    blocks = _blocks(text)
    if code in _UNSPACED_LANGUAGES:
        yield from (block for block in blocks if not UNSPACED_RUN.search(block[1]))
    elif code in _word_sets():
        markers, lacked_markers = _spaced_markers(code), False
        for start, block in blocks:
            for marker in markers:
                if marker in block:
                    lacked_markers = False
                    break
            else:
                # One block may lack them by chance, and the classifier is slow to load.
                words = _words(block)
                has_others = len(_all_markers().intersection(words)) > 1
                needed = _SURE_SHARE if lacked_markers or has_others else _FOREIGN_SHARE
                if not _has_function_share(code, words, needed):
                    yield start, block
                lacked_markers = True
    else:
        # Without a list, the commonest words are those that most of the blocks have.
        wordings = [set(block.lower().split()) for _, block in blocks]
        compared = wordings[:: len(wordings) // _MAX_BLOCKS_COMPARED + 1]
        counts = Counter(chain.from_iterable(compared))
        common = {word for word, count in counts.items() if 2 * count > len(compared) + 1}
        for (start, block), own in zip(blocks, wordings, strict=True):
            if 3 * len(own & common) <= len(common):
                yield start, block
