"""The corpora that the benchmarks read, from the folder that SAMEHAND_CORPORA names."""

import os
import sys
from collections.abc import Iterable, Sequence
from dataclasses import dataclass
from functools import cache
from pathlib import Path

os.environ.setdefault("OPENBLAS_NUM_THREADS", "1")

from samehand.formats.inputs.corpus import list_corpus, read_entry
from samehand.formats.inputs.problem_sets import read_labels, read_problems, survey
from samehand.formats.storage.files import LocalStorage
from samehand.stylometry.core.records import CorpusText, Problem
from samehand.stylometry.evaluation.problems import ProblemBuilder
from samehand.stylometry.verifier.normalizing import normalize
from samehand.stylometry.verifier.settings import VerifierSettings

PAN14 = ("du_essays", "du_reviews", "en_essays", "en_novels", "gr_articles", "sp_articles")


def corpus_path(name: str) -> Path:
    if not os.environ.get("SAMEHAND_CORPORA"):
        sys.exit("Set SAMEHAND_CORPORA to the folder of corpora; docs/accuracy.md lists them.")
    return Path(os.environ["SAMEHAND_CORPORA"]).resolve() / name


@dataclass(frozen=True)
class Labelled:
    problems: list[Problem]
    truth: dict[str, bool]

    def normalized(self, settings: VerifierSettings) -> "Labelled":
        cleaned = (normalize(problem, settings) for problem in self.problems)
        return Labelled([p for p in cleaned if isinstance(p, Problem)], self.truth)


def problem_set(name: str) -> Labelled:
    found = survey(LocalStorage(), str(corpus_path(name)))
    problems = [p for p in read_problems(LocalStorage(), found) if isinstance(p, Problem)]
    return Labelled(problems, read_labels(LocalStorage(), found))


@cache
def texts_by_author(name: str) -> list[CorpusText]:
    listing = list_corpus(LocalStorage(), str(corpus_path(name)))
    read = (read_entry(LocalStorage(), entry) for entry in listing.entries)
    return [text for text in read if isinstance(text, CorpusText)]


def built_set(name: str, *, count: int, known: int, words: int, seed: int) -> Labelled:
    """What ``samehand problems`` writes with these options."""
    return built_from(texts_by_author(name), count=count, known=known, words=words, seed=seed)


def built_from(
    texts: Sequence[CorpusText], *, count: int, known: int, words: int, seed: int
) -> Labelled:
    builder = ProblemBuilder(texts, known=known, words=words, seed=seed)
    built = list(builder.build(count))
    return Labelled([b.problem for b in built], {b.problem.id: b.same for b in built})


def markdown_table(header: Sequence[str], rows: Iterable[Sequence[object]]) -> str:
    def cell(value: object) -> str:
        return "–" if value is None else f"{value:.3f}" if isinstance(value, float) else str(value)

    lines = [header, ["---"] * len(header), *rows]
    return "\n".join("| " + " | ".join(map(cell, line)) + " |" for line in lines)
