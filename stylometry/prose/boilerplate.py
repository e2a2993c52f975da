"""Boilerplate, such as prompts and forms, and a search for it in a text."""

import hashlib
from collections.abc import Iterable, Iterator, Mapping, Sequence
from functools import cached_property
from typing import Any

import numpy as np
from numpy.typing import NDArray

from samehand.stylometry.prose.alignment import PASSAGE_SCORE, WordSequence, matches
from samehand.stylometry.prose.edges import passages
from samehand.stylometry.prose.words import Span, Words
from samehand.stylometry.text.hashing import Codes, Positions, ngrams

_MOST_COPIES_TRIED = 3
FEWEST_WORDS = 2
"""A shorter text is never looked for."""
# A text that is little longer than the shortest passage is found if this much of it is.
_SHARE_OF_SHORT_TEXT = 0.8


class Boilerplate:
    """Passages to leave out, as word hashes: named by the user, or recurring in a corpus."""

    def __init__(self, texts: Sequence[Codes] = ()) -> None:
        self.texts = tuple(texts)

    @classmethod
    def of(cls, texts: Iterable[str]) -> "Boilerplate":
        """Builds it from cleaned texts. Their order does not matter."""
        return cls([Words(text).codes for text in sorted(set(texts))])

    @classmethod
    def from_arrays(cls, arrays: Mapping[str, NDArray[Any]]) -> "Boilerplate":
        """Restores the result of `to_arrays`. An older reference has no arrays."""
        return cls(np.split(arrays["codes"], arrays["ends"][:-1]) if arrays else ())

    def to_arrays(self) -> dict[str, NDArray[Any]]:
        """Returns the concatenated hashes and each passage's end. Needs at least one passage."""
        ends = np.cumsum([len(text) for text in self.texts], dtype=np.int64)
        return {"codes": np.concatenate(self.texts), "ends": ends}

    def digest(self) -> str:
        """A hash of all the passages."""
        return hashlib.sha256(self._row.codes.tobytes()).hexdigest()[:32]

    def __len__(self) -> int:
        return len(self.texts)

    def __eq__(self, other: object) -> bool:
        return isinstance(other, Boilerplate) and self.digest() == other.digest()

    def __hash__(self) -> int:
        return hash(self.digest())

    def __reduce__(self) -> tuple[type, tuple[tuple[Codes, ...]]]:
        return Boilerplate, (self.texts,)

    def found_in(self, words: Words) -> list[Span]:
        """Returns the spans of a text that match all or part of any passage."""
        if not self.texts:
            return []
        row = WordSequence.of([words])
        scored = []
        for match in matches(row, self._row, *self._seeds_of(row)):
            size = len(self.texts[int(self._row.text_at(match.there[0]))])
            is_whole = match.score >= _SHARE_OF_SHORT_TEXT * size
            scored.append(
                (row.within_text(match.here)[1], PASSAGE_SCORE if is_whole else match.score)
            )
        return [*passages(words, scored), *self._short_texts_in(words)]

    def _short_texts_in(self, words: Words) -> Iterator[Span]:
        """Finds exact copies of passages that are too short to align, such as titles."""
        for text in self._short_texts:
            found = ngrams(words.codes, len(text)) == ngrams(text, len(text))
            yield from ((start, start + len(text)) for start in np.flatnonzero(found).tolist())

    @cached_property
    def _short_texts(self) -> list[Codes]:
        return [text for text in self.texts if FEWEST_WORDS <= len(text) <= PASSAGE_SCORE]

    @cached_property
    def _row(self) -> WordSequence:
        return WordSequence(self.texts)

    @cached_property
    def _seeds(self) -> tuple[Codes, Positions]:
        return self._row.seeds()

    def _seeds_of(self, row: WordSequence) -> tuple[Positions, Positions]:
        (codes, places), (listed, listed_places) = row.seeds(), self._seeds
        firsts = listed.searchsorted(codes)
        here, there = [], []
        for copy in range(_MOST_COPIES_TRIED):
            inside = np.flatnonzero(firsts + copy < len(listed))
            hits = inside[listed.take(firsts[inside] + copy) == codes[inside]]
            codes, places, firsts = codes[hits], places[hits], firsts[hits]
            here.append(places)
            there.append(listed_places.take(firsts + copy))
        return np.concatenate(here), np.concatenate(there)


NO_BOILERPLATE = Boilerplate()
