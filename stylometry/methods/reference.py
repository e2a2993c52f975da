"""The reference as a matrix of feature counts, and a check that it suits the case."""

from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from functools import cached_property, lru_cache

import numpy as np
from numpy.typing import NDArray

from samehand.stylometry.core.arrays import Floats
from samehand.stylometry.core.references import Arrays, Passage, Reference
from samehand.stylometry.features.space import (
    MIN_TEXTS,
    UNIT,
    CountRows,
    Space,
    Vectors,
    Vocabulary,
    find_buckets,
)
from samehand.stylometry.features.views import TaggedText, masked_sentences
from samehand.stylometry.model.packing import COHORT
from samehand.stylometry.model.sampling import author_ids
from samehand.stylometry.text.languages import function_codes, language
from samehand.stylometry.text.tokens import Tokens

_DRIFT_DIRECTIONS, _PASSAGES_PER_DIRECTION = 10, 4
# Ridge penalties for within-author and within-text directions.
_AUTHOR_RIDGE, _DRIFT_RIDGE = 0.1, 0.3
# A prior variance large enough to leave each author's mean unconstrained.
_FREE_MEAN = 1000.0
_MIN_VARIANCE = 1e-3


@dataclass(frozen=True, eq=False)
class CountedCohort:
    """The counts of a reference's passages, a row each, and the matrices derived from them."""

    space: Space
    counts: CountRows
    groups: NDArray[np.int32]
    drift: NDArray[np.int16]
    """The principal directions in which the two halves of a passage differ."""
    sentences: NDArray[np.uint32]
    """Masked sentences, each closed by a zero. Empty unless a method asked for them."""
    sentence_owners: NDArray[np.uint16]

    def __len__(self) -> int:
        return len(self.counts)

    @classmethod
    def from_arrays(cls, arrays: Arrays, groups: NDArray[np.int32]) -> "CountedCohort":
        sentences = arrays["sentences"], arrays["sentence_owners"]
        return cls(Space.from_arrays(arrays), arrays["counts"], groups, arrays["drift"], *sentences)

    def arrays(self) -> Arrays:
        """The cohort under the stored names that `packing` lists. Its groups are in the index."""
        return {
            "counts": self.counts,
            "drift": self.drift,
            "sentences": self.sentences,
            "sentence_owners": self.sentence_owners,
            **self.space.arrays(),
        }

    @cached_property
    def _units(self) -> tuple[Vectors, Vectors]:
        units = [self.space.to_unit(self.space.deviations(counts)) for counts in self.counts]
        vectors, scales = zip(*units, strict=True)
        return np.vstack([*vectors, self.drift], dtype=np.float32), np.median(scales, axis=0)

    @property
    def rows(self) -> Vectors:
        """The passages' vectors, then the drift."""
        return self._units[0]

    @property
    def scale(self) -> Vectors:
        """For each view, the median factor that scaled a passage's vector to unit length."""
        return self._units[1]

    @cached_property
    def gram(self) -> NDArray[np.float64]:
        """By family, the dot products between all rows."""
        return self.space.products(self.rows, self.rows)

    @cached_property
    def usual_similarity(self) -> NDArray[np.float64]:
        """For each family, the median raw and residual similarity between different authors."""
        own = slice(None), slice(len(self)), slice(len(self))
        to_residual = self.to_residual_similarity
        residual = -to_residual.transpose(0, 2, 1) @ self.precision[own] @ to_residual
        apart = self.groups[:, None] < self.groups
        return np.median([self.gram[own][:, apart], residual[:, apart]], axis=2)

    @cached_property
    def precision(self) -> NDArray[np.floating]:
        """For each family, the matrix P of the ridge regression of a text on `rows`.

        Author means are unconstrained, so only within-author and within-text variation is removed.
        """
        ridge = np.diag(np.repeat([_AUTHOR_RIDGE, _DRIFT_RIDGE], [len(self), len(self.drift)]))
        same_author = self.groups[:, None] == self.groups
        ridge[: len(self), : len(self)] += np.where(same_author, _FREE_MEAN, 0)
        return np.linalg.inv(self.gram + ridge)

    @cached_property
    def to_residual_similarity(self) -> NDArray[np.float64]:
        """Maps a text's regression weights to its residual similarity with each passage.

        Each passage is computed with its own author left out, since the questioned text's author is
        not in the regression either.
        """
        count = len(self)
        blocks = np.zeros((len(self.precision), count, count))
        for group in np.unique(self.groups):
            members = np.flatnonzero(self.groups == group)
            rows = members[:, None]
            blocks[:, rows, members] = np.linalg.inv(self.precision[:, rows, members])
        variances = blocks.diagonal(axis1=1, axis2=2) - _FREE_MEAN - _AUTHOR_RIDGE
        return blocks / np.sqrt(np.maximum(variances, _MIN_VARIANCE))[:, None]


def cohort_of(reference: Reference | None) -> CountedCohort | None:
    """The reference's cohort, if a method fitted one."""
    return reference.derived(_restore_cohort) if reference and COHORT in reference.fitted else None


def _restore_cohort(reference: Reference) -> CountedCohort:
    return CountedCohort.from_arrays(reference.fitted[COHORT], reference.groups)


def build_cohort(
    passages: Sequence[Passage], code: str, views: tuple[str, ...], *, sentences: bool = False
) -> CountedCohort:
    """Chooses a vocabulary from the passages and counts them. ``code`` is their language."""
    function = function_codes(code, (Tokens(passage.text) for passage in passages))

    def readings() -> Iterator[TaggedText]:  # One at a time, to save memory.
        return (TaggedText(Tokens(passage.text), function) for passage in passages)

    found = [[view.astype(np.int32) for view in find_buckets(each, views)] for each in readings()]
    vocabulary = Vocabulary.choose(views, function, found)
    halves = np.empty((len(found), 2, len(vocabulary.columns)), np.uint16)
    for row, text in zip(halves, found, strict=True):
        row[:] = vocabulary.count_halves(text)
    del found  # It is large, and fitting needs the room.
    counts = halves[:, 0] + halves[:, 1]
    space = Space.fit(vocabulary, counts)

    masked = [masked_sentences(each, language(code)) for each in readings()] if sentences else []
    tokens = np.concatenate([np.empty(0, np.uint32), *masked])
    owners = np.repeat(np.arange(len(masked), dtype=np.uint16), [len(each) for each in masked])
    return CountedCohort(space, counts, author_ids(passages), _drift(space, halves), tokens, owners)


def _drift(space: Space, halves: CountRows) -> NDArray[np.int16]:
    contrasts = np.empty(halves[:, 0].shape, np.float32)
    for row, both in zip(contrasts, halves, strict=True):
        first, second = space.deviations(both)
        row[:] = space.to_unit(first - second)[0]
    count = min(_DRIFT_DIRECTIONS, len(halves) // _PASSAGES_PER_DIRECTION)
    return principal_directions(space, contrasts, count).astype(np.int16)


def principal_directions(space: Space, rows: Vectors, count: int) -> Vectors:
    """Each family's ``count`` principal directions among ``rows``, at the length `UNIT`."""
    directions = np.empty((count, rows.shape[1]), np.float32)
    columns = space.vocabulary.family_columns.values()
    for gram, at in zip(space.products(rows, rows), columns, strict=True):
        mixtures = np.linalg.eigh(gram)[1][:, ::-1][:, :count].astype(np.float32)
        part = mixtures.T @ rows[:, at]
        lengths = np.maximum(np.linalg.norm(part, axis=1, keepdims=True), 1)
        directions[:, at] = np.rint(part * (UNIT / lengths))
    return directions


# --- Out-of-domain references

# Chosen on training sets, each measured against its own kind and against the others.
MAX_DOMAIN_GAP = 1.5
_MIN_SPREAD = 0.01
# A count that is capped at its expectation falls short of it by this many standard deviations.
_CAPPED_COUNT_BIAS = 0.4
_DOMAIN_VIEWS = (
    ("bare_words", "bare_word_pairs"),
    ("words", "word_pairs"),
    ("masked_pairs", "masked_triples"),
)


def domain_gap(cohort: CountedCohort, counts: CountRows) -> float:
    """Returns a z-score of how much of the reference's common vocabulary both sides lack.

    It is the smaller of the two sides' scores, since only a gap that both share inflates their
    similarity. ``counts`` has the questioned text first, then the known ones.
    """
    gaps = []
    for columns, usual, spread in _deficit_norms(cohort):
        deficit = _vocabulary_deficit(counts[:, columns], cohort.space.rates[columns])
        gaps.append((deficit - usual) / spread)
    by_text = np.mean(gaps, axis=0)
    return float(min(by_text[0], by_text[1:].mean()))


@lru_cache(maxsize=8)
def _deficit_norms(cohort: CountedCohort) -> list[tuple[slice, float, float]]:
    """For each view of vocabulary: its columns, and the passages' median deficit and its spread."""
    columns = cohort.space.vocabulary.view_columns
    views = next((some for some in _DOMAIN_VIEWS if some[0] in columns), tuple(columns))
    norms = []
    for at in (columns[view] for view in views):
        counts = cohort.counts[:, at]
        lacking = _vocabulary_deficit(counts, _rates_among_others(cohort, counts))
        norms.append((at, float(np.median(lacking)), max(float(lacking.std()), _MIN_SPREAD)))
    return norms


def _rates_among_others(cohort: CountedCohort, counts: CountRows) -> NDArray[np.float32]:
    """For each passage, the rates that the reference would have had without that author."""
    others = (cohort.groups[:, None] != cohort.groups).astype(np.float32)
    totals = others @ counts.astype(np.float32)
    listed = others @ (counts > 0).astype(np.float32) >= MIN_TEXTS
    return np.where(listed, totals, 0) / np.maximum(totals.sum(axis=1, keepdims=True), 1)


def _vocabulary_deficit(counts: CountRows, rates: NDArray[np.float32]) -> Floats:
    """The log of expected over observed counts, each capped at the expected count or at 1."""
    expected = rates[..., :-1] * counts.sum(axis=1, keepdims=True, dtype=np.float32)
    found = np.minimum(counts[:, :-1], np.maximum(expected, 1), dtype=np.float32)
    capped_mean = expected - _CAPPED_COUNT_BIAS * np.sqrt(expected)
    by_chance = np.where(expected > 1, capped_mean, -np.expm1(-expected))
    return np.log((by_chance.sum(axis=1) + 1.0) / (found.sum(axis=1) + 1.0), dtype=np.float64)
