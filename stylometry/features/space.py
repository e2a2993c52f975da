"""A vector space model: a vocabulary, with mean frequencies and weights."""

import hashlib
from collections.abc import Sequence
from dataclasses import dataclass
from functools import cached_property
from itertools import groupby

import numpy as np
from numpy.typing import NDArray

from samehand.stylometry.core.references import Arrays
from samehand.stylometry.features.views import BUCKET_BITS, VIEWS, TaggedText, buckets
from samehand.stylometry.text.hashing import Codes
from samehand.stylometry.text.tokens import Tokens

Vectors = NDArray[np.float32]
CountRows = NDArray[np.unsignedinteger]
Buckets = Sequence[NDArray[np.integer]]
"""One text's occurrences, an array a view."""

# Vectors are rounded to whole numbers at this length. Every partial sum of a dot product is then
# below 2**24 and exact in float32, so no result depends on how BLAS orders or batches its sums.
UNIT = 4000.0
MIN_TEXTS = 3


def find_buckets(reading: TaggedText, views: Sequence[str]) -> Buckets:
    """For each view, the bucket of every feature that occurs in the text."""
    return [buckets(VIEWS[name].find(reading).codes) for name in views]


@dataclass(frozen=True, eq=False)
class Vocabulary:
    """The columns of a `Space`, grouped by view. A view's last column counts all the rest."""

    views: tuple[str, ...]
    function_codes: Codes
    columns: NDArray[np.int32]
    """The bucket that each column counts; -1 in a view's last."""

    def __post_init__(self) -> None:
        runs = [family for family, _ in groupby(VIEWS[name].family for name in self.views)]
        if len(runs) > len(set(runs)):
            raise ValueError(f"each family's views must stand together, unlike {self.views}")

    @classmethod
    def choose(
        cls, views: tuple[str, ...], function_codes: Codes, texts: Sequence[Buckets]
    ) -> "Vocabulary":
        """Takes the features that occur in the most texts."""
        columns = []
        for index, name in enumerate(views):
            document_frequency = np.zeros(1 << BUCKET_BITS, np.int32)
            for text in texts:
                found = text[index].astype(np.intp, copy=False)
                # Once a text, however often it repeats.
                document_frequency[found] = document_frequency.take(found) + 1
            common = np.flatnonzero(document_frequency >= MIN_TEXTS)
            best = common[np.argsort(-document_frequency[common], kind="stable")[: VIEWS[name].top]]
            columns.append(np.append(best, -1))
        return cls(views, function_codes, np.concatenate(columns).astype(np.int32))

    @cached_property
    def digest(self) -> str:
        """A short hash that tells this vocabulary from others."""
        content = repr(self.views).encode() + self.function_codes.tobytes() + self.columns.tobytes()
        return hashlib.sha256(content).hexdigest()[:16]

    @cached_property
    def edges(self) -> NDArray[np.intp]:
        """The first column of each view, then the number of columns."""
        return np.append(0, np.flatnonzero(self.columns < 0) + 1)

    @cached_property
    def view_columns(self) -> dict[str, slice]:
        edges = self.edges.tolist()
        return dict(zip(self.views, map(slice, edges, edges[1:]), strict=False))

    def columns_of_first(self, *views: str) -> slice:
        """The columns of the first of ``views`` that is here, or else of any view."""
        return next(self.view_columns[v] for v in (*views, *self.views) if v in self.view_columns)

    @cached_property
    def family_columns(self) -> dict[str, slice]:
        spans: dict[str, slice] = {}
        for name, columns in self.view_columns.items():
            family = VIEWS[name].family
            spans[family] = slice(spans.get(family, columns).start, columns.stop)
        return spans

    @cached_property
    def lookups(self) -> list[NDArray[np.unsignedinteger]]:
        """For each view, the column of every bucket."""
        tables, smallest = [], np.min_scalar_type(len(self.columns))
        for at in self.view_columns.values():
            last = at.stop - 1
            tables.append(np.full(1 << BUCKET_BITS, last, smallest))
            tables[-1][self.columns[at.start : last]] = np.arange(at.start, last)
        return tables

    def count(self, tokens: Tokens) -> CountRows:
        """A text's count in each column."""
        return self.count_buckets(find_buckets(TaggedText(tokens, self.function_codes), self.views))

    def count_buckets(self, text: Buckets) -> CountRows:
        """The count in each column, from what `find_buckets` gave."""
        return self._tally(self._columns_in(text))

    def count_halves(self, text: Buckets) -> CountRows:
        """`count_buckets` for the first and for the second half of each view: two rows."""
        views = self._columns_in(text)
        first = self._tally([view[: len(view) // 2] for view in views])
        return np.array([first, self._tally([view[len(view) // 2 :] for view in views])])

    def _columns_in(self, text: Buckets) -> Buckets:
        return [lookup.take(found) for found, lookup in zip(text, self.lookups, strict=True)]

    def _tally(self, columns: Buckets) -> CountRows:
        together = np.concatenate(columns, dtype=np.intp)
        return np.bincount(together, minlength=len(self.columns)).astype(np.uint32)

    def view_sums(self, rows: NDArray[np.floating]) -> NDArray[np.floating]:
        return np.add.reduceat(rows, self.edges[:-1], axis=-1)

    def per_column(self, view_edges: NDArray[np.floating]) -> NDArray[np.floating]:
        """Repeats one value a view over that view's columns."""
        return np.repeat(view_edges, np.diff(self.edges), axis=-1)


def poisson_root_bias(expected: NDArray[np.floating]) -> NDArray[np.floating]:
    """E[sqrt(X)] / sqrt(E[X]) for a Poisson count X, to within one per cent."""
    # In place, since every text needs this for every column.
    share = np.asarray(-0.57 * expected)
    np.exp(share, out=share)
    share *= 0.75
    share += expected + 0.25
    np.divide(expected, share, out=share)
    return np.sqrt(share, out=share)


@dataclass(frozen=True, eq=False)
class Space:
    """Turns counts into weighted deviations of root frequencies from their expected values."""

    vocabulary: Vocabulary
    rates: Vectors
    means: Vectors
    """The usual root frequency in a text long enough for chance to play no part."""
    weights: Vectors

    @classmethod
    def fit(cls, vocabulary: Vocabulary, counts: CountRows) -> "Space":
        """Learns the usual frequencies and their spread from ``counts``, a row a text."""
        views = vocabulary.view_columns.values()
        sums = [counts[:, at].sum(axis=1, dtype=np.float32) for at in views]
        totals = np.maximum(np.stack(sums, axis=1), 1)
        overall = counts.sum(axis=0, dtype=np.float32)
        rates = (overall + np.float32(1e-3)) / vocabulary.per_column(totals.sum(axis=0))
        means, spread = np.empty_like(rates), np.empty_like(rates)
        # A view at a time, since that fits the processor's cache.
        for at, total in zip(views, totals.T[..., None], strict=True):
            bias = poisson_root_bias(rates[at] * total)
            roots = np.sqrt(counts[:, at].astype(np.float32) / total)
            means[at] = roots.sum(axis=0) / bias.sum(axis=0)
            spread[at] = (roots - means[at] * bias).std(axis=0)
        floor = [np.median(spread[at]) / 10 + 1e-6 for at in views]
        # Halfway between raw and standardised frequencies did best in cross-validation.
        weights = (spread + vocabulary.per_column(np.array(floor))) ** -0.5
        weights[vocabulary.columns < 0] = 0
        return cls(vocabulary, *(array.astype(np.float32) for array in (rates, means, weights)))

    @classmethod
    def from_arrays(cls, arrays: Arrays) -> "Space":
        views = tuple(arrays["views"].tolist())
        vocabulary = Vocabulary(views, arrays["function_codes"], arrays["columns"])
        return cls(vocabulary, arrays["rates"], arrays["means"], arrays["weights"])

    def arrays(self) -> Arrays:
        """The space under the stored names that `model.packing` lists."""
        return {
            "rates": self.rates,
            "means": self.means,
            "weights": self.weights,
            "views": np.array(self.vocabulary.views),
            "function_codes": self.vocabulary.function_codes,
            "columns": self.vocabulary.columns,
        }

    def deviations(self, counts: CountRows) -> Vectors:
        """Returns each root frequency's weighted difference from its expected value."""
        rows = counts.astype(np.float32)
        sums = np.add.reduceat(counts, self.vocabulary.edges[:-1], axis=-1).astype(np.float32)
        totals = self.vocabulary.per_column(np.maximum(sums, 1))
        rows /= totals
        np.sqrt(rows, out=rows)
        rows -= self.means * poisson_root_bias(self.rates * totals)
        rows *= self.weights
        return rows

    def vectors(self, counts: CountRows) -> Vectors:
        """The deviations, with every family at the length `UNIT`."""
        return self.to_unit(self.deviations(counts))[0]

    def to_unit(self, rows: Vectors) -> tuple[Vectors, Vectors]:
        """Scales every family to the length `UNIT`, shared equally by its views.

        Also returns each view's scale factor.
        """
        lengths = np.sqrt(self.vocabulary.view_sums(rows * rows) * self._family_sizes)
        scale = (UNIT / np.maximum(lengths, 1e-6)).astype(np.float32)
        return np.rint(rows * self.vocabulary.per_column(scale)), scale

    @cached_property
    def family_means(self) -> NDArray[np.float64]:
        """Averages figures by view into figures by family."""
        families = np.array([VIEWS[name].family for name in self.vocabulary.views])
        belongs = families == np.array(list(self.vocabulary.family_columns))[:, None]
        return np.where(belongs, 1 / self._family_sizes.astype(np.float64), 0)

    @cached_property
    def _family_sizes(self) -> Vectors:
        families = [VIEWS[name].family for name in self.vocabulary.views]
        return np.array([families.count(family) for family in families], np.float32)

    def products(self, left: Vectors, right: Vectors) -> NDArray[np.float64]:
        """Cosines, shaped (family, left row, right row)."""
        parts = [left[:, at] @ right[:, at].T for at in self.vocabulary.family_columns.values()]
        return np.array(parts, np.float64) / UNIT**2
