"""The texts behind the shipped model, and the one split of their authors."""

import hashlib
import json
from collections import defaultdict
from collections.abc import Iterator
from functools import cache
from typing import NamedTuple

from corpora import corpus_path, problem_set, texts_by_author
from scipy.cluster.hierarchy import DisjointSet

from samehand.stylometry.prose.own import Screened
from samehand.stylometry.text.cleaning import CleaningSettings, clean

EVERYDAY = (
    *("blogs", "enron", "cowsl2h", "cmcc", "ebg", "postedit", "fanfic"),
    *("novels_cs", "novels_it", "novels_no", "novels_pt", "novels_ro", "novels_sv"),
)
_NOVELS = {"novels_en": "en", "novels_de": "de"}
# With the fewest texts that a hand must have. Two small groups may well be one columnist.
_PAN = {
    "du_essays": ("nl", "essay", 1),
    "du_reviews": ("nl", "review", 1),
    "en_essays": ("en", "essay", 1),
    "gr_articles": ("el", "article", 3),
    "sp_articles": ("es", "article", 6),
}
_SPLIT_SEED, _HELD_OUT_TENTHS = "samehand-12", 3
_PASSAGES_A_NOVEL, _PASSAGE_WORDS, _LONG_WORDS = 4, 800, 16_000
_FEWEST_WORDS = 40
LONG = "long"


class Text(NamedTuple):
    """One text. Its ``kind`` is ``own`` unless it was disguised, drafted by a model or is long."""

    source: str
    author: str
    language: str
    genre: str
    topic: str | None
    kind: str
    text: str


def is_held_out(author: str) -> bool:
    """Three authors in ten are only ever scored: nothing is fitted or chosen on them."""
    digest = hashlib.sha256(f"{_SPLIT_SEED}:{author}".encode()).hexdigest()
    return int(digest, 16) % 10 < _HELD_OUT_TENTHS


def own_words(text: str, language: str) -> str:
    """The text as a method would meet it."""
    return Screened(clean(text, CleaningSettings())[0], language).prose().text


@cache
def held_out(source: str) -> list[Text]:
    """The held-out authors' texts, as they were written."""
    return [text for text in _by_author() if text.source == source and is_held_out(text.author)]


@cache
def others(source: str) -> list[Text]:
    """The other authors' own texts, as they were written: a reference for the held-out ones."""
    texts = (text for text in _by_author() if text.source == source and text.kind == "own")
    return [text for text in texts if not is_held_out(text.author)]


@cache
def fitted_on() -> dict[str, list[Text]]:
    """By source, the cleaned texts of the other authors, and those of PAN's training sets."""
    found = defaultdict(list)
    for text in (*(each for each in _by_author() if not is_held_out(each.author)), *_pan()):
        cleaned = own_words(text.text, text.language)
        if len(cleaned.split()) >= _FEWEST_WORDS:
            found[text.source].append(text._replace(text=cleaned))
    return dict(found)


@cache
def _by_author() -> list[Text]:
    return [*_everyday(), *_novels(), *_news()]


def _everyday() -> Iterator[Text]:
    for name in EVERYDAY:
        with corpus_path(f"everyday/{name}.jsonl").open(encoding="utf-8") as lines:
            for row in map(json.loads, lines):
                source = f"fanfic_{row['language']}" if name == "fanfic" else name
                yield Text(source, *(row[field] for field in Text._fields[1:]))


def _novels() -> Iterator[Text]:
    for source, language in _NOVELS.items():
        for novel in texts_by_author(source):
            words = novel.document.text.split()
            facts = source, novel.author, language, "fiction", novel.work
            step = len(words) // (_PASSAGES_A_NOVEL + 2)
            for start in range(step, step * (_PASSAGES_A_NOVEL + 1), step):
                yield Text(*facts, "own", " ".join(words[start : start + _PASSAGE_WORDS]))
            yield Text(*facts, LONG, " ".join(words[step : step + _LONG_WORDS]))


def _news() -> Iterator[Text]:
    for story in texts_by_author("reuters/train"):
        yield Text("reuters", story.author, "en", "news", None, "own", story.document.text)


def _pan() -> Iterator[Text]:
    """PAN names no authors, so a hand is the texts that its problems tie together."""
    for source, (language, genre, fewest) in _PAN.items():
        labelled = problem_set(f"pan14/{source}/train")
        hands = DisjointSet(
            each.text for problem in labelled.problems for each in problem.documents
        )
        for problem in labelled.problems:
            for document in problem.documents if labelled.truth[problem.id] else problem.known:
                hands.merge(problem.known[0].text, document.text)
        for number, texts in enumerate(sorted(map(sorted, hands.subsets()))):
            if len(texts) >= fewest:
                for text in texts:
                    yield Text(source, f"{source} {number}", language, genre, None, "own", text)
