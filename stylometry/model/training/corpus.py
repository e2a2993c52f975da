"""The texts that the model learns from, and the one split of their authors."""

import hashlib
from collections import defaultdict
from collections.abc import Callable, Iterable, Sequence
from dataclasses import dataclass
from typing import NamedTuple

from samehand.stylometry.model.counts import Counts, encode
from samehand.stylometry.prose.own import Screened, own_prose
from samehand.stylometry.text.cleaning import CleaningSettings, clean
from samehand.stylometry.text.tokens import count_words

OWN = "own"
FOLDS = 3
"""Of the authors who are not held out. Settings were chosen by the scores of the first fold."""
FEWEST_WORDS = 30
_SPLIT_SEED, _HELD_OUT_TENTHS = "samehand-12", 2


class Text(NamedTuple):
    """One text of a known author. ``kind`` is ``own``, or says how the style was altered."""

    source: str
    author: str
    language: str
    genre: str
    topic: str | None
    kind: str
    text: str


def _lot(author: str) -> int:
    return int(hashlib.sha256(f"{_SPLIT_SEED}:{author}".encode()).hexdigest(), 16)


def is_held_out(author: str) -> bool:
    """Two authors in ten are only ever scored: nothing is fitted or chosen on them."""
    return _lot(author) % 10 < _HELD_OUT_TENTHS


def fold_of(author: str) -> int:
    """Which of the `FOLDS` an author is in."""
    return _lot(author) // 10 % FOLDS


def grouped(texts: Sequence[Text], rows: Iterable[int], field: str) -> dict[str, list[int]]:
    """The rows, by one field of their texts."""
    groups = defaultdict(list)
    for row in rows:
        groups[getattr(texts[row], field)].append(row)
    return dict(groups)


def as_measured(text: str, language: str) -> str:
    """A raw text as the model meets it: cleaned, and without what is not prose."""
    return Screened(clean(text, CleaningSettings())[0], language).prose().text


def _cleaned(texts: Sequence[Text]) -> list[Text]:
    """One author's texts as the model meets them, and with no passage left in two of them."""
    *others, last = (clean(text.text, CleaningSettings())[0] for text in texts)
    prose = own_prose(others, last, texts[0].language)
    distinct = {
        new.text: old._replace(text=new.text) for old, new in zip(texts, prose, strict=True)
    }
    return [each for text, each in distinct.items() if count_words(text) >= FEWEST_WORDS]


def all_cleaned(texts: Sequence[Text]) -> list[Text]:
    """The texts as the model meets them, less any that are then too short."""
    authors: dict[tuple[str, str], list[Text]] = defaultdict(list)
    for text in texts:
        authors[text.source, text.author].append(text)
    return [text for own in authors.values() for text in _cleaned(own)]


def by_source(texts: Sequence[Text]) -> dict[str, list[Text]]:
    """The texts of each source."""
    groups = grouped(texts, range(len(texts)), "source")
    return {source: [texts[row] for row in rows] for source, rows in groups.items()}


@dataclass(frozen=True, eq=False)
class Corpus:
    """Cleaned texts with their counts."""

    texts: Sequence[Text]
    counts: Counts

    @classmethod
    def of(cls, texts: Sequence[Text]) -> "Corpus":
        """Counts the texts."""
        return cls(texts, encode([text.text for text in texts]))

    def rows(self, wanted: Callable[[Text], bool]) -> list[int]:
        """The rows of the wanted texts."""
        return [row for row, text in enumerate(self.texts) if wanted(text)]
