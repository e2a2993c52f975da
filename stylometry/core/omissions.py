"""Records what was left out of a document and why, with its length in words in any script."""

import contextlib
import math
import re
from collections import Counter
from collections.abc import Iterable, Iterator
from contextvars import ContextVar
from typing import NamedTuple

# --- Scripts without spaces

_HAN = "\u3005-\u3007\u3400-\u9fff\uf900-\ufaff\U00020000-\U000323af"
_KANA = "\u3041-\u3096\u309d-\u309f\u30a1-\u30fa\u30fc-\u30ff\u31f0-\u31ff\uff66-\uff9f"
# Thai, Lao, Tibetan, Myanmar and Khmer, with their vowel signs and tone marks.
_SOUTHEAST_ASIAN = "\u0e01-\u0fff\u1000-\u109f\u1780-\u17ff"
CHINESE_OR_JAPANESE = _HAN + _KANA
UNSPACED_SCRIPTS = CHINESE_OR_JAPANESE + _SOUTHEAST_ASIAN
"""The inside of a character class."""
UNSPACED_RUN = re.compile(f"[{UNSPACED_SCRIPTS}]+")

# About what one word of an English translation takes.
_CHARACTERS_PER_WORD = [
    (re.compile(f"[{script}]+"), characters)
    for script, characters in ((_HAN, 1.5), (_KANA, 3.0), (_SOUTHEAST_ASIAN, 5.0))
]


def unspaced_words(text: str) -> float:
    """How many words the text's characters in scripts without spaces stand for.

    >>> unspaced_words("今天天气很好, she said")
    4.0
    """
    if text.isascii() or not UNSPACED_RUN.search(text):
        return 0
    return sum(len("".join(runs.findall(text))) / size for runs, size in _CHARACTERS_PER_WORD)


# --- Omissions

# Enough for a person to recognise the passages, and little enough to travel with every document.
_MAX_EXCERPTS = 3
EXCERPT_CHARACTERS = 100

# A string between spaces that has a letter or a digit. The ">" before a quotation is no word.
_WORD = re.compile(r"[^\W_]\S*+")
_RECORDED: ContextVar[list[tuple[str, str, str]] | None] = ContextVar("passages", default=None)


class Omission(NamedTuple):
    """All the passages of one document that were left out for one reason."""

    kind: str
    """What they are, as a noun such as ``footnotes``. Verdicts count the words by kind."""
    reason: str
    """How they were detected, such as ``small print at the foot of a page``."""
    words: int
    excerpts: tuple[str, ...] = ()
    """The openings of the first few passages."""


class Omissions:
    """Gathers the passages that are left out while one document is read or cleaned.

    >>> omissions = Omissions()
    >>> omissions.add("footnotes", "marked as notes", "See page 4.")
    >>> omissions.records()
    (Omission(kind='footnotes', reason='marked as notes', words=3, excerpts=('See page 4.',)),)
    """

    def __init__(self) -> None:
        self._found: dict[tuple[str, str], Omission] = {}

    def add(self, kind: str, reason: str, passage: str) -> None:
        """Notes one passage. One that has no words is ignored."""
        self.add_all(kind, reason, [passage])

    def add_all(self, kind: str, reason: str, passages: Iterable[str]) -> None:
        words, recorded = 0, _RECORDED.get()
        excerpts: dict[str, None] = {}
        for passage in passages:
            count = _count_words(passage)
            words += count
            if count and recorded is not None:
                recorded.append((kind, reason, passage))
            if count and len(excerpts) < _MAX_EXCERPTS:
                excerpts[_excerpt(passage)] = None
        if words:
            self.extend([Omission(kind, reason, words, tuple(excerpts))])

    def extend(self, omissions: Iterable[Omission]) -> None:
        """Adds the records of another step."""
        for kind, reason, words, excerpts in omissions:
            if earlier := self._found.get((kind, reason)):
                words += earlier.words
                excerpts = tuple(dict.fromkeys(earlier.excerpts + excerpts))
            self._found[kind, reason] = Omission(kind, reason, words, excerpts[:_MAX_EXCERPTS])

    def records(self) -> tuple[Omission, ...]:
        """One record for each kind and reason, in the order in which they were first met."""
        return tuple(self._found.values())


@contextlib.contextmanager
def recording_passages() -> Iterator[list[tuple[str, str, str]]]:
    """Collects the kind, the reason and the whole text of each passage that is left out.

    An `Omission` keeps only openings, which is too little to show a passage or put it back.
    """
    recorded: list[tuple[str, str, str]] = []
    token = _RECORDED.set(recorded)
    try:
        yield recorded
    finally:
        _RECORDED.reset(token)


def words_by_kind(omissions: Iterable[Omission]) -> dict[str, int]:
    """The number of words left out of each kind, as a verdict gives it under ``omitted``."""
    totals: Counter[str] = Counter()
    for omission in omissions:
        totals[omission.kind] += omission.words
    return dict(totals)


def _count_words(passage: str) -> int:
    """Counts words, including numbers, since a removed passage may contain nothing else."""
    if unspaced := unspaced_words(passage):
        passage = UNSPACED_RUN.sub(" ", passage)
    return _WORD.subn("", passage)[1] + math.ceil(unspaced)


def _excerpt(passage: str) -> str:
    start = passage.lstrip()[: 4 * EXCERPT_CHARACTERS]
    line = " ".join(start.split())
    return line if len(line) <= EXCERPT_CHARACTERS else line[: EXCERPT_CHARACTERS - 1] + "…"
