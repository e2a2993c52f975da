"""Tells which language a text is in."""

from collections import Counter
from collections.abc import Iterable, Sequence
from functools import cache, lru_cache
from itertools import chain

from samehand.stylometry.text.languages import language, listed_languages

_WINDOW = 700
_WINDOWS = 3
# Prose in a listed language is about half function words; its neighbours reach a third.
_SURE_SHARE, _MARKER_SHARE, _FOREIGN_SHARE, _DIALECT_SHARE = 0.33, 0.02, 0.24, 0.15


@cache
def _word_sets() -> dict[str, tuple[frozenset[str], frozenset[str]]]:
    known = map(language, listed_languages())
    return {each.code: (frozenset(each.function_words), frozenset(each.markers)) for each in known}


@cache
def _all_markers() -> frozenset[str]:
    return frozenset(word for _, markers in _word_sets().values() for word in markers)


def _windows(text: str) -> list[str]:
    count = min(_WINDOWS, len(text) // _WINDOW)
    if count < 2:
        return [text]
    step = (len(text) - _WINDOW) // (count - 1)
    return [text[index * step : index * step + _WINDOW] for index in range(count)]


# A window is read for the text's language, and soon after for a change of language.
@lru_cache(maxsize=64)
def _words(window: str) -> list[str]:
    return list(filter(str.isalpha, window.lower().split()))


def _has_share(code: str, words: list[str], least: float) -> bool:
    return _count_in(_word_sets()[code][0], words) >= least * max(len(words), 1)


def _count_in(listed: frozenset[str], words: list[str]) -> int:
    return len([word for word in words if word in listed])


def _markers(code: str, words: list[str]) -> int:
    return len(_word_sets()[code][1].intersection(words))


def _plain_languages(words: list[str]) -> list[str]:
    listed = _all_markers()
    markers = [word for word in words if word in listed]
    return [
        code
        for code, (_, own) in _word_sets().items()
        # One marker may be a neighbour's word as well, as Spanish "y" is French.
        if _markers(code, markers) > 1
        and _count_in(own, markers) >= _MARKER_SHARE * len(words)
        and _has_share(code, words, _SURE_SHARE)
    ]


def _classified(text: str) -> str:
    # Its model takes half a second to load, so it is asked only when the word lists cannot tell.
    import py3langid

    return str(py3langid.classify(text)[0])


def detect(text: str, expected: str | None = None) -> str:
    """An ISO 639 code. The ``expected`` language needs less proof, so that its dialects pass."""
    return detect_together([text], expected)[0]


def detect_together(texts: Sequence[str], expected: str | None = None) -> list[str]:
    """Each text's language. Unless one is given, that of the plain ones is expected of the rest."""
    samples = list(map(_windows, texts))
    words = [list(chain.from_iterable(map(_words, sample))) for sample in samples]
    plain = list(map(_plain_languages, words))
    expected = expected or (prevailing(chain(*plain)) if any(plain) else None)

    def settled(sample: list[str], own: list[str], codes: list[str]) -> str:
        if len(codes) == 1:
            return codes[0]
        if expected and (expected in codes or (not codes and _could_be(expected, own))):
            return expected
        return _classified(" ".join(sample))

    return list(map(settled, samples, words, plain))


def _could_be(code: str, words: list[str]) -> bool:
    listed = code in _word_sets()
    return listed and _markers(code, words) > 1 and _has_share(code, words, _DIALECT_SHARE)


def prevailing(codes: Iterable[str]) -> str:
    """The most frequent code; of equally frequent ones, the first in the alphabet."""
    return Counter(sorted(codes)).most_common(1)[0][0]


def other_languages(text: str, code: str) -> set[str]:
    """The languages other than ``code`` that the start, middle or end of the text is in."""
    windows = _windows(text)
    if code in _word_sets():
        windows = [w for w in windows if not _has_share(code, _words(w), _FOREIGN_SHARE)]
    return {detect(window, code) for window in windows} - {code}
