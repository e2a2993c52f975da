"""Cuts reference texts into passages, samples these by a content hash, and indexes them."""

from collections.abc import Iterable, Iterator, Mapping, Sequence

import numpy as np
from numpy.typing import NDArray
from pydantic import Field

from samehand.stylometry.core.records import Problem
from samehand.stylometry.core.references import Arrays, Passage, Reference, ShingleIndex
from samehand.stylometry.core.settings import Settings
from samehand.stylometry.filtering.copies import fingerprint, text_digest
from samehand.stylometry.text.splitting import spread_passages
from samehand.stylometry.text.tokens import Tokens

_PASSAGE_CHARACTERS = 15_000
_PASSAGES_PER_TEXT = 8
_PASSAGES_PER_ROUND = 4


class ReferenceSettings(Settings):
    """The config keys under ``reference``."""

    size: int = Field(
        default=300, ge=10, le=2000, description="Most passages kept for one language"
    )
    minimum: int = Field(
        default=20,
        ge=5,
        description="Fewest passages, besides a problem's own, that make a reference",
    )


def passages_of(texts: Sequence[str], seed: int, author: str | None = None) -> Iterator[Passage]:
    """Cuts one author's texts into passages.

    Several passages share a priority, so that the sample shows variation within an author.
    """
    sources = sorted({text_digest(text): text for text in texts}.items())
    author_hash = text_digest(f"{seed} {[digest for digest, _ in sources]}")
    group = author_hash if author is None else text_digest(author)
    cut = [spread_passages(text, _PASSAGE_CHARACTERS, _PASSAGES_PER_TEXT) for _, text in sources]
    turns = sorted((turn, which) for which, parts in enumerate(cut) for turn in range(len(parts)))
    for rank, (turn, which) in enumerate(turns[:_PASSAGES_PER_TEXT]):
        text, source = cut[which][turn], sources[which][0]
        digest = source if len(cut[which]) == 1 else text_digest(text)
        yield Passage(rank // _PASSAGES_PER_ROUND, author_hash, digest, group, source, text)


def problem_passages(problem: Problem, seed: int) -> Iterator[Passage]:
    """Cuts a problem into passages, with the known and questioned texts as two authors."""
    yield from passages_of([document.text for document in problem.known], seed)
    for passage in passages_of([problem.questioned.text], seed):
        yield passage._replace(questioned=True)


def select(passages: Iterable[Passage], size: int) -> list[Passage]:
    """Returns the first ``size`` distinct passages by `Passage.priority`, a bottom-k sample.

    Selecting from parts and then from their union gives the same as selecting at once.
    """
    distinct: dict[int, Passage] = {}
    for passage in sorted(passages, key=lambda passage: passage.priority):
        distinct.setdefault(passage.digest, passage)
        if len(distinct) == size:
            break
    return list(distinct.values())


def build_reference(passages: Sequence[Passage], fitted: Mapping[str, Arrays]) -> Reference:
    """The reference of these passages, with what the methods ``fitted`` on them."""
    index = ShingleIndex.of([fingerprint(Tokens(passage.text)) for passage in passages])
    return Reference(
        groups=author_ids(passages),
        sources=np.array([passage.source for passage in passages], np.int64),
        questioned=np.array([passage.questioned for passage in passages], bool),
        shingles=index.shingles,
        shingle_owners=index.owners.astype(np.uint16),
        fitted=fitted,
    )


def author_ids(passages: Sequence[Passage]) -> NDArray[np.int32]:
    """Returns each passage's author, numbered from 0."""
    groups = [passage.group for passage in passages]
    return np.unique(groups, return_inverse=True)[1].astype(np.int32)
