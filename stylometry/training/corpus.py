"""The training corpus, and its split by author into held-out authors and folds."""

import hashlib
from collections import defaultdict
from collections.abc import Callable, Iterable, Sequence
from dataclasses import dataclass
from functools import cached_property
from operator import attrgetter
from typing import Any, NamedTuple

from scipy.sparse.csgraph import connected_components
from sklearn.feature_extraction.text import TfidfVectorizer

from samehand.stylometry.filtering.own_prose import ScannedText, own_prose
from samehand.stylometry.model.counts import Counts, encode
from samehand.stylometry.text.cleaning import CleaningSettings, clean
from samehand.stylometry.text.tokens import count_words

OWN = "own"
"""The `Text.kind` of a text in its author's own, undisguised style."""
FOLDS = 3
"""The folds of the training authors. Hyperparameters were chosen on the first."""
MIN_WORDS = 30
_SPLIT_SEED, _HELD_OUT_TENTHS = "samehand-12", 2
_SAME_PERSON_COSINE = 0.065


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
        """A forum text's site, from its topic ``site/thread``. Each site is a domain of its own."""
        return (self.topic or "").partition("/")[0] if self.genre == "forum" else ""


def _author_hash(author: str) -> int:
    return int(hashlib.sha256(f"{_SPLIT_SEED}:{author}".encode()).hexdigest(), 16)


def is_held_out(author: str) -> bool:
    """Whether the author is in the test set, the fifth on which nothing is fitted or tuned."""
    return _author_hash(author) % 10 < _HELD_OUT_TENTHS


def fold_of(author: str) -> int:
    """Which of the `FOLDS` an author is in."""
    return _author_hash(author) // 10 % FOLDS


def deduplicate_authors(texts: Sequence[Text]) -> list[Text]:
    """Keeps one author label from each group that shares rare words, such as a user name.

    Some corpora list a person under several labels, which would give false different-author pairs
    and leak across the split.
    """
    labels = group_texts(texts, "author")
    joined = [" ".join(text.text for text in own) for own in labels.values()]
    words = TfidfVectorizer(token_pattern=r"[#\w']+", max_df=0.05, binary=True)
    vectors = words.fit_transform(joined)
    people = connected_components(vectors @ vectors.T > _SAME_PERSON_COSINE)[1]
    kept = set(dict(zip(people, labels, strict=True)).values())
    return [text for text in texts if text.author in kept]


def group_rows(texts: Sequence[Text], rows: Iterable[int], field: str) -> dict[str, list[int]]:
    """Groups row numbers by one field of their texts, in order of first occurrence."""
    groups = defaultdict(list)
    for row in rows:
        groups[getattr(texts[row], field)].append(row)
    return dict(groups)


def group_texts(texts: Iterable[Text], *fields: str) -> dict[Any, list[Text]]:
    """Groups texts by one or more fields, in order of first occurrence."""
    groups, key = defaultdict(list), attrgetter(*fields)
    for text in texts:
        groups[key(text)].append(text)
    return dict(groups)


def by_source(texts: Sequence[Text]) -> dict[str, list[Text]]:
    return group_texts(texts, "source")


def preprocess(text: str, language: str) -> str:
    """Preprocesses a raw text as the verifier does: cleans it and removes non-prose."""
    return ScannedText(clean(text, CleaningSettings())[0], language).prose().text


def _cleaned(texts: Sequence[Text]) -> list[Text]:
    """Preprocesses one author's texts, and removes the passages that they repeat."""
    *others, last = (clean(text.text, CleaningSettings())[0] for text in texts)
    prose = own_prose(others, last, texts[0].language)
    distinct = {
        new.text: old._replace(text=new.text) for old, new in zip(texts, prose, strict=True)
    }
    return [each for text, each in distinct.items() if count_words(text) >= MIN_WORDS]


def preprocess_corpus(texts: Sequence[Text]) -> list[Text]:
    """Preprocesses the texts as the verifier does, and drops those that are then too short."""
    authors = group_texts(texts, "source", "author")
    return [text for own in authors.values() for text in _cleaned(own)]


@dataclass(frozen=True, eq=False)
class Corpus:
    """Cleaned texts with their counts."""

    texts: Sequence[Text]
    counts: Counts

    @classmethod
    def of(cls, texts: Sequence[Text]) -> "Corpus":
        return cls(texts, encode([text.text for text in texts]))

    @cached_property
    def row_of(self) -> dict[str, int]:
        """Maps each text's string to its row."""
        return {text.text: row for row, text in enumerate(self.texts)}

    def pooled(self, sides: Sequence[Sequence[Text]]) -> Counts:
        """A row of counts for each list of its texts."""
        return self.counts.pool([[self.row_of[text.text] for text in side] for side in sides])

    def rows(self, wanted: Callable[[Text], bool]) -> list[int]:
        return [row for row, text in enumerate(self.texts) if wanted(text)]
