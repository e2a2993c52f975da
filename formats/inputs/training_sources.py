"""Reads the corpora that the shipped model is trained on, as its ``sources.yaml`` lists them."""

import json
from collections.abc import Iterator, Sequence
from pathlib import Path
from typing import NamedTuple

import yaml
from scipy.cluster.hierarchy import DisjointSet

from samehand.formats.inputs.corpus import list_corpus, read_corpus
from samehand.formats.inputs.problem_sets import read_labels, read_problems, survey
from samehand.formats.storage.files import LocalStorage
from samehand.stylometry.core.errors import InputError
from samehand.stylometry.core.records import CorpusText, Problem
from samehand.stylometry.model.comparer import MODEL_FOLDER
from samehand.stylometry.text.splitting import spread_passages
from samehand.stylometry.training.corpus import OWN, Text, deduplicate_authors, is_held_out

_PASSAGES_PER_WORK, _PASSAGE_CHARACTERS, _LONG_CHARACTERS = 4, 4600, 90_000
# PAN 2018 gives this in place of a fandom.
_NO_TOPIC = "other fandoms"


class TrainingSource(NamedTuple):
    """One entry of ``sources.yaml``, whose comments say what the fields mean."""

    path: str
    what: str
    credit: str
    terms: str
    name: str = ""
    layout: str = "lines"
    language: str = ""
    genre: str = ""
    by_language: bool = False
    repeats_people: bool = False
    fewest: int = 1
    known: int = 0

    def read(self, folder: Path) -> list[Text]:
        """Reads its texts. Raises `InputError` if ``folder`` lacks it."""
        path = folder / self.path
        if not path.exists():
            raise InputError(f"{path}: is missing; MODEL_CARD.md lists the corpora")
        named = self._replace(name=self.name or path.stem)
        texts = list(_READERS[self.layout](named, path))
        return deduplicate_authors(texts) if self.repeats_people else texts

    def split(self, texts: Sequence[Text]) -> tuple[list[Text], list[Text]]:
        """Splits its texts into training and held-out ones. PAN has test sets of its own."""
        held = [self.layout != "problems" and is_held_out(text.author) for text in texts]
        pairs = list(zip(texts, held, strict=True))
        return [text for text, out in pairs if not out], [text for text, out in pairs if out]


def training_sources() -> list[TrainingSource]:
    """Lists the sources of the shipped model."""
    return [
        TrainingSource(**each)
        for each in yaml.safe_load((MODEL_FOLDER / "sources.yaml").read_bytes())
    ]


def _read_json_lines(source: TrainingSource, path: Path) -> Iterator[Text]:
    for row in map(json.loads, path.read_bytes().splitlines()):
        name = f"{source.name}_{row['language']}" if source.by_language else source.name
        text = Text(name, *(row[field] for field in Text._fields[1:]))
        yield text._replace(topic=None) if text.topic == _NO_TOPIC else text


def _read_texts(source: TrainingSource, path: Path) -> Iterator[Text]:
    for each in read_corpus(LocalStorage(), list_corpus(LocalStorage(), str(path))):
        if isinstance(each, CorpusText):
            about = source.language, source.genre, each.work if source.layout == "works" else None
            yield Text(source.name, each.author or "", *about, OWN, each.document.text)


def _read_works(source: TrainingSource, path: Path) -> Iterator[Text]:
    """Yields a few short passages of each work, and a long one under a source name of its own."""
    for work in _read_texts(source, path):
        for passage in spread_passages(work.text, _PASSAGE_CHARACTERS, _PASSAGES_PER_WORK):
            yield work._replace(text=passage)
        (long, *_) = spread_passages(work.text, _LONG_CHARACTERS, 1)
        yield work._replace(source=f"{source.name}_long", text=long)


def _read_problems(source: TrainingSource, path: Path) -> Iterator[Text]:
    """Yields a problem set's texts, with authors inferred from the same-author links."""
    found = survey(LocalStorage(), str(path))
    problems = [each for each in read_problems(LocalStorage(), found) if isinstance(each, Problem)]
    truth = read_labels(LocalStorage(), found)
    authors = DisjointSet(document.text for problem in problems for document in problem.documents)
    for problem in problems:
        for document in problem.documents if truth[problem.id] else problem.known:
            authors.merge(problem.known[0].text, document.text)
    for number, texts in enumerate(sorted(map(sorted, authors.subsets()))):
        for text in texts if len(texts) >= source.fewest else ():
            about = source.language, source.genre, None, OWN
            yield Text(source.name, f"{source.name} {number}", *about, text)


_READERS = {
    "lines": _read_json_lines,
    "texts": _read_texts,
    "works": _read_works,
    "problems": _read_problems,
}
