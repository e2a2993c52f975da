"""The texts that the model learns from, and the one split of their authors."""

import hashlib
from collections import defaultdict
from collections.abc import Callable, Iterable, Sequence
from dataclasses import dataclass
from functools import cached_property
from typing import NamedTuple

from scipy.sparse.csgraph import connected_components
from sklearn.feature_extraction.text import TfidfVectorizer

from samehand.stylometry.model.counts import Counts, encode
from samehand.stylometry.prose.own import Screened, own_prose
from samehand.stylometry.text.cleaning import CleaningSettings, clean
from samehand.stylometry.text.tokens import count_words

OWN = "own"
FOLDS = 3
"""Of the authors who are not held out. Settings were chosen by the scores of the first fold."""
FEWEST_WORDS = 30
_SPLIT_SEED, _HELD_OUT_TENTHS = "samehand-12", 2
_ONE_PERSON = 0.065


class Text(NamedTuple):
    """One text of a known author. ``kind`` is ``own``, or says how the style was altered."""

    source: str
    author: str
    language: str
    genre: str
    topic: str | None
    kind: str
    text: str

    @property
    def site(self) -> str:
        """A forum's topics are ``site/thread``, and each site is a kind of writing of its own."""
        return (self.topic or "").partition("/")[0] if self.genre == "forum" else ""


def _lot(author: str) -> int:
    return int(hashlib.sha256(f"{_SPLIT_SEED}:{author}".encode()).hexdigest(), 16)


def is_held_out(author: str) -> bool:
    """Two authors in ten are only ever scored: nothing is fitted or chosen on them."""
    return _lot(author) % 10 < _HELD_OUT_TENTHS


def fold_of(author: str) -> int:
    """Which of the `FOLDS` an author is in."""
    return _lot(author) // 10 % FOLDS


def one_label_a_person(texts: Sequence[Text]) -> list[Text]:
    """The texts of one label from each group of labels that share rare words, such as a user name.

    Some corpora list a person under several labels. Left in, those would be taught as strangers,
    and be on both sides of the split.
    """
    labels = grouped(texts, range(len(texts)), "author")
    joined = [" ".join(texts[row].text for row in rows) for rows in labels.values()]
    words = TfidfVectorizer(token_pattern=r"[#\w']+", max_df=0.05, binary=True)
    vectors = words.fit_transform(joined)
    people = connected_components(vectors @ vectors.T > _ONE_PERSON)[1]
    kept = set(dict(zip(people, labels, strict=True)).values())
    return [text for text in texts if text.author in kept]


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

    @cached_property
    def row_of(self) -> dict[str, int]:
        """Each text's row, by its wording."""
        return {text.text: row for row, text in enumerate(self.texts)}

    def pooled(self, sides: Sequence[Sequence[Text]]) -> Counts:
        """A row of counts for each list of its texts."""
        return self.counts.pool([[self.row_of[text.text] for text in side] for side in sides])

    def rows(self, wanted: Callable[[Text], bool]) -> list[int]:
        """The rows of the wanted texts."""
        return [row for row, text in enumerate(self.texts) if wanted(text)]
