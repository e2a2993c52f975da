"""Looks up how common a habit is, in the hashed counts of a language model or a reference."""

from collections.abc import Sequence
from itertools import product
from typing import NamedTuple

import numpy as np
from numpy.typing import NDArray

from samehand.stylometry.core.arrays import Flags, Floats
from samehand.stylometry.core.omissions import UNSPACED_RUN
from samehand.stylometry.core.references import Reference
from samehand.stylometry.model.comparer import REFERENCE_KEY, shipped_model
from samehand.stylometry.model.counts import TOKENS, WORDS, sparse_rows
from samehand.stylometry.model.views import HASH_BITS, VIEWS, AnnotatedTokens
from samehand.stylometry.text.tokens import Tokens

AT_LEAST, AT_MOST = "at least", "at most"
_WORDS = "short words|middling words|long words"
_PAIRS = "pairs of short words|a short word beside a longer one|pairs of longer words"
# In a script without spaces, each letter is counted in one of these.
_LETTERS = "word endings|word beginnings"
_CLAUSE_WORDS = (0, 1, 2, 5, 9, 15, 25)


class Probe(NamedTuple):
    """Short example texts, used to find which of the model's hashed features count a habit."""

    parts: tuple[tuple[str, tuple[str, ...]], ...]
    """The parts of the habit, all of which it needs. Each has the titles of some views, joined by
    ``|``, and example texts. The last feature of those views in a text counts as a use of the part.
    In a text, ``_`` stands for a space, a line end or nothing."""
    bound: str = ""
    """`AT_LEAST` if the features miss some uses, `AT_MOST` if they include others."""
    within: "Probe | None" = None
    """A wider habit that is counted exactly."""


def word_probe(expression: str) -> Probe:
    """Returns the probe for a word or phrase. A long phrase is probed by its pairs and triples."""
    if UNSPACED_RUN.fullmatch(expression):
        # A letter's code takes in the next letter, so the last one only completes a word or pair.
        # Only letters of one class are paired, so a longer expression's count is an upper bound.
        size = min(len(expression), 3)
        ngrams = [expression[at : at + size] for at in range(len(expression) - size + 1)]
        parts = [(_LETTERS, (letter,)) for letter in expression]
        if size > 1:
            parts += [(_WORDS if size == 2 else _PAIRS, (each + "\0",)) for each in ngrams]
        return Probe(tuple(parts), AT_MOST if size > 1 else "")
    words = expression.replace("-", " ").replace(".", " ").split()
    if len(words) == 1:
        return Probe(((_WORDS, (words[0],)),))
    parts = [(_PAIRS, (" ".join(words[at : at + 2]),)) for at in range(len(words) - 1)]
    triples = (" ".join(words[at : at + 3]) for at in range(len(words) - 2))
    parts += [("three words, the longer ones masked", (triple,)) for triple in triples]
    return Probe(tuple(parts), AT_MOST)


def mark_probe(marks: str) -> Probe:
    """Returns the probe for a few marks in a row. The model also counts them in longer rows."""
    if len(marks) == 1:
        clauses = tuple(f". {'w ' * words}{marks}_" for words in _CLAUSE_WORDS)
        return Probe((("a clause's length and its mark", clauses),))
    views = {2: "a mark and the word beside it", 3: "three marks in a row"}
    is_counted = len(marks) in views and "_" not in marks
    return Probe(((views[len(marks)], (f"{marks}_",)),) if is_counted else ())


class BaseRates:
    """The base rates of habits in a language, and among a reference's authors.

    ``own`` marks the reference passages that come from the case; their authors are left out.
    """

    def __init__(
        self, language: str, reference: Reference | None = None, own: Flags | None = None
    ) -> None:
        self.language, self._background = language, shipped_model().background(language)
        self.knows_language = not self._background.universal
        self.authors, self.tokens, self.words = 0, 0.0, 0.0
        if reference and REFERENCE_KEY in reference.fitted:
            arrays, others = reference.fitted[REFERENCE_KEY], ~reference.questioned
            rows = np.flatnonzero(others if own is None else others & reference.strangers(own))
            matrix = sparse_rows(arrays["times"], arrays["features"], arrays["edges"])
            self._passages, self._groups = matrix[rows], reference.groups[rows]
            self.authors = len(set(self._groups.tolist()))
            self.tokens, self.words = arrays["tallies"][rows][:, [TOKENS, WORDS]].sum(0).tolist()

    def language_rates(self, probes: Sequence[Probe]) -> list[float]:
        """Returns each habit's rate per token; 0 if it is too rare for the background model."""
        columns, parts = _probed_features(probes)
        rates = self._background.expected_counts(columns, 1)
        return [float(min((rates[at].sum() for at in own), default=0)) for own in parts]

    def reference_counts(self, probes: Sequence[Probe]) -> list[tuple[float, int | None]]:
        """Returns each habit's count in the reference, and the number of authors who have it.

        The second is None for a habit that the model's features do not count.
        """
        if not self.authors:
            return [(0, None)] * len(probes)
        columns, parts = _probed_features(probes)
        counts: Floats = self._passages[:, columns].toarray().astype(np.float32)
        none = [np.zeros(len(counts))]
        uses = (np.min([counts[:, at].sum(1) for at in own] or none, axis=0) for own in parts)
        return [
            (float(each.sum()), len(set(self._groups[each > 0])) if own and all(own) else None)
            for each, own in zip(uses, parts, strict=True)
        ]


def _probed_features(probes: Sequence[Probe]) -> tuple[NDArray[np.intp], list[list[list[int]]]]:
    """Returns the features that the probes hit, and the indices into those for each part."""
    asked = [
        (views, text, (number, part))
        for number, probe in enumerate(probes)
        for part, (views, texts) in enumerate(probe.parts)
        for each in texts
        for text in _expand_gaps(each)
    ]
    # Each text is followed by a token that settles the gap after it and is itself not read.
    padded = [text + ("w " if text[-1].isspace() else "§ ") for _, text, _ in asked]
    annotated = AnnotatedTokens(Tokens("".join(padded).replace("\0", "")))
    starts = np.cumsum([0, *(len(each.replace("\0", "")) for each in padded)])[:-1]
    sizes = [len(text) - 2 * text.endswith("\0") for _, text, _ in asked]
    firsts, ends = (annotated.tokens.starts.searchsorted(at) for at in (starts, starts + sizes))
    columns = np.zeros(len(asked), np.intp)
    for number, view in enumerate(VIEWS):
        wanted = np.array([view.title in views.split("|") for views, _, _ in asked], bool)
        if wanted.any() and len((found := view.find(annotated)).codes):
            at = found.last.searchsorted(ends - 1).clip(max=len(found.last) - 1)
            wanted &= (found.last[at] == ends - 1) & (found.first[at] >= firsts)
            columns[wanted] = number << HASH_BITS | found.hashes[at[wanted]]
    distinct, places = np.unique(columns, return_inverse=True)
    parts: list[list[set[int]]] = [[set() for _ in probe.parts] for probe in probes]
    for (_, _, (number, part)), place in zip(asked, places.tolist(), strict=True):
        parts[number][part] |= {place} if distinct[place] else set()
    return distinct, [[sorted(part) for part in own] for own in parts]


def _expand_gaps(text: str) -> list[str]:
    template = text.replace("{", "{{").replace("}", "}}").replace("_", "{}")
    return [template.format(*gaps) for gaps in product(("", " ", "\n"), repeat=text.count("_"))]
