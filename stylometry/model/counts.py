"""Turns texts into sparse count vectors. Counts add, so an author's texts are pooled by summing."""

import copy
from collections.abc import Sequence
from dataclasses import dataclass

import numpy as np
from numpy.typing import ArrayLike, NDArray
from scipy.sparse import csr_array

from samehand.stylometry.core.arrays import Positions
from samehand.stylometry.model.views import FEATURES, HASH_BITS, VIEWS, AnnotatedTokens
from samehand.stylometry.text import tokens as ch
from samehand.stylometry.text.hashing import contains, run_starts
from samehand.stylometry.text.splitting import sampled
from samehand.stylometry.text.tokens import BATCH_TEXTS, batches, tokenise_batch

TALLIES = (
    *("tokens", "words", "long words", "capitalised", "marks", "sentence ends"),
    *(
        "marks after a space",
        "line ends",
        "bullets",
        "unspaced letters",
        "cased words",
        "separators",
    ),
)
"""A text's summary counts, which show its length, register and formatting."""
TOKENS, WORDS = TALLIES.index("tokens"), TALLIES.index("words")

# A longer text is sampled, since more adds no evidence.
_MAX_CHARACTERS, _EXCERPTS = 200_000, 10
# A key has 32 bits: a row's number within its batch, and then a feature.
_FEATURE_BITS = (FEATURES - 1).bit_length()
assert BATCH_TEXTS <= 1 << (32 - _FEATURE_BITS)
_FIRST_CASELESS_SCRIPT = 0x590
_SENTENCE_ENDS = np.sort(ch.code_points(".!?。！？।؟۔"))
_BULLETS = np.sort(ch.code_points("•◦▪▫■□●○‣∙►▶➢➤→✓✔☐*-—\uf0b7\uf0a7"))
_ONE_ROW = csr_array((1, FEATURES), dtype=np.float32)


@dataclass(frozen=True, eq=False)
class Counts:
    """A row of feature counts for each text, or for each pool of texts.

    Attributes
    ----------
    matrix
        Shaped (row, `FEATURES`), with sorted columns.
    tallies
        Shaped (row, `TALLIES`).
    """

    matrix: csr_array
    tallies: NDArray[np.float32]

    def __len__(self) -> int:
        return len(self.tallies)

    def __getitem__(self, rows: int | slice | ArrayLike) -> "Counts":
        """Some of the rows. A single number gives counts of one row."""
        if isinstance(rows, int):
            start, end = self.matrix.indptr[rows : rows + 2].tolist()
            row = copy.copy(_ONE_ROW)  # The constructor's checks would take ten times as long.
            row.data, row.indices = self.matrix.data[start:end], self.matrix.indices[start:end]
            row.indptr = np.array([0, end - start], np.int32)
            return Counts(row, self.tallies[rows : rows + 1])
        chosen = np.arange(len(self))[rows]  # type: ignore[index]
        return Counts(self.matrix[chosen], self.tallies[chosen])

    def __reduce__(self) -> tuple[object, ...]:
        arrays = self.matrix.data, self.matrix.indices, self.matrix.indptr
        return _unpickle_counts, (*arrays, self.tallies)

    @property
    def words(self) -> NDArray[np.float32]:
        """Each row's length, where a letter of a script without spaces is half a word."""
        return self.tallies[:, WORDS]

    @staticmethod
    def stack(parts: Sequence["Counts"]) -> "Counts":
        if len(parts) == 1:
            return parts[0]
        edges = [part.matrix.indptr for part in parts]
        sizes = np.concatenate([each[1:] - each[:-1] for each in edges])
        matrix = sparse_rows(
            np.concatenate([part.matrix.data for part in parts]),
            np.concatenate([part.matrix.indices for part in parts]),
            np.append(0, np.cumsum(sizes)),
        )
        return Counts(matrix, np.concatenate([part.tallies for part in parts]))

    def pool(self, groups: Sequence[Sequence[int]]) -> "Counts":
        """A row for each group of rows: their sum.

        >>> counts = encode(["It rained.", "We left.", "It rained again."])
        >>> counts.pool([[0, 2], [1]]).words.tolist()
        [5.0, 2.0]
        """
        parts = []
        for start in range(0, len(groups), BATCH_TEXTS):
            some = groups[start : start + BATCH_TEXTS]
            rows = np.concatenate([np.asarray(group, np.intp) for group in some])
            owners = np.repeat(np.arange(len(some)), [len(group) for group in some])
            matrix = self.matrix[rows]
            keys = np.repeat(owners, np.diff(matrix.indptr)) << _FEATURE_BITS | matrix.indices
            # The count goes in the key's low 32 bits, since a sort is faster than an argsort.
            packed = keys.astype(np.uint64) << np.uint64(32) | matrix.data.astype(np.uint64)
            packed.sort()
            tallies = np.zeros((len(some), len(TALLIES)), np.float32)
            np.add.at(tallies, owners, self.tallies[rows])
            keys, times = (packed >> np.uint64(32)).astype(np.uint32), packed.astype(np.uint32)
            parts.append(Counts(_count_sorted_keys(keys, len(some), times), tallies))
        return Counts.stack(parts)

    def thinned(self, most_tokens: int) -> "Counts":
        """Subsamples each row of over ``most_tokens`` by seeded binomial thinning."""
        shares = most_tokens / np.maximum(self.tallies[:, TOKENS], most_tokens)
        if shares.min(initial=1) == 1:
            return self
        matrix = self.matrix.copy()
        for row in np.flatnonzero(shares < 1):
            times = matrix.data[matrix.indptr[row] : matrix.indptr[row + 1]]
            times[:] = np.random.default_rng(0).binomial(times.astype(np.int64), shares[row])
        matrix.eliminate_zeros()
        return Counts(matrix, (self.tallies * shares[:, None]).astype(np.float32))


def encode(texts: Sequence[str]) -> Counts:
    """Counts the features of cleaned texts. A text's counts do not depend on the other texts.

    Parameters
    ----------
    texts
        Each text's own prose, in any language. Of a very long text, stretches from all over it
        are counted.

    Returns
    -------
    Counts
        A row for each text.

    Examples
    --------
    >>> encode(["It rained, so we left.", ""]).words.tolist()
    [5.0, 0.0]
    """
    read = [sampled(text, _MAX_CHARACTERS, _EXCERPTS) for text in texts]
    return Counts.stack([_encode_batch(batch) for batch in batches(read)])


def sparse_rows(
    data: NDArray[np.floating],
    columns: NDArray[np.integer],
    edges: ArrayLike,
    width: int = FEATURES,
) -> csr_array:
    """A sparse matrix from its three arrays, with 32-bit indices so that nothing is copied."""
    edges = np.asarray(edges, np.int32)
    return csr_array((data, columns.astype(np.int32, copy=False), edges), (len(edges) - 1, width))


def _unpickle_counts(
    data: NDArray[np.float32],
    columns: NDArray[np.int32],
    edges: NDArray[np.int32],
    tallies: NDArray[np.float32],
) -> Counts:
    return Counts(sparse_rows(data, columns, edges), tallies)


def _encode_batch(texts: list[str]) -> Counts:
    """Tokenises the texts as one string, and drops the n-grams that span two of them."""
    tokens, edges = tokenise_batch(texts)
    text = AnnotatedTokens(tokens)
    row_bits = np.repeat(np.arange(len(texts), dtype=np.uint32) << _FEATURE_BITS, np.diff(edges))
    parts = []
    for number, view in enumerate(VIEWS):
        found = view.find(text)
        rows = row_bits.take(found.first)
        keys = rows | number << HASH_BITS | found.hashes
        parts.append(keys[rows == row_bits.take(found.last)])
    ordered = np.concatenate(parts, dtype=np.uint32)
    ordered.sort()
    return Counts(_count_sorted_keys(ordered, len(texts)), _tallies(text, edges))


def _count_sorted_keys(
    keys: NDArray[np.uint32], rows: int, times: NDArray[np.uint32] | None = None
) -> csr_array:
    """Builds a count matrix from sorted (row, feature) keys, each with weight 1 or ``times``."""
    firsts = run_starts(keys)
    bounds = np.append(firsts, len(keys))
    if times is not None:  # Differences of a running total, which may wrap round, beat `reduceat`.
        bounds = np.append(np.uint32(0), times.cumsum(dtype=np.uint32)).take(bounds)
    sums = bounds[1:] - bounds[:-1]
    distinct = keys.take(firsts)
    edges = distinct.searchsorted(np.arange(rows, dtype=np.uint32) << _FEATURE_BITS)
    columns = distinct & (1 << _FEATURE_BITS) - 1
    return sparse_rows(sums.astype(np.float32), columns, np.append(edges, len(distinct)))


def _tallies(text: AnnotatedTokens, edges: Positions) -> NDArray[np.float32]:
    """Counts `TALLIES` for each text of a batch. ``edges`` are the texts' first tokens."""
    tokens = text.tokens
    before = tokens.kinds.take(tokens.starts - 1)
    marks = np.flatnonzero(text.is_mark)
    unrepeated = marks[tokens.points[tokens.starts[marks] - 1] != text.points[marks]]
    bullets = marks[contains(_BULLETS, text.points[marks]) & (before[marks] == ch.SPACE)]
    chosen = {
        "tokens": text.all,
        "words": text.words,
        "long words": text.is_long,
        "capitalised": text.is_capital,
        "marks": marks,
        "sentence ends": unrepeated[contains(_SENTENCE_ENDS, text.points[unrepeated])],
        "marks after a space": (tokens.first_kinds == ch.SEPARATOR) & (before == ch.SPACE),
        "line ends": text.ends_line,
        "bullets": bullets,
        "unspaced letters": text.is_unspaced,
        "cased words": tokens.is_word & (text.points < _FIRST_CASELESS_SCRIPT),
        "separators": tokens.first_kinds == ch.SEPARATOR,
    }
    listed = (chosen[name] for name in TALLIES)
    places = [each.nonzero()[0] if each.dtype == bool else each for each in listed]
    tallies = np.diff([each.searchsorted(edges) for each in places]).T.astype(np.float32, order="C")
    tallies[:, WORDS] -= tallies[:, TALLIES.index("unspaced letters")] / 2
    return tallies
