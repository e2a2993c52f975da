"""The model's files, and `Comparer`, which gives every command the default method's ratios."""

import hashlib
from collections.abc import Iterator, Mapping, Sequence
from dataclasses import dataclass
from functools import cache, cached_property
from importlib.resources import files
from pathlib import Path
from typing import NamedTuple

import numpy as np
from numpy.typing import ArrayLike, NDArray

from samehand.stylometry.core.arrays import Flags, Floats
from samehand.stylometry.core.figures import MAX_BOUND, bounded
from samehand.stylometry.core.references import Arrays, Reference
from samehand.stylometry.filtering.copies import fingerprint, text_digest
from samehand.stylometry.model.background import Background
from samehand.stylometry.model.cohort import Cohort
from samehand.stylometry.model.counts import Counts, encode, sparse_rows
from samehand.stylometry.model.inputs import scorer_inputs
from samehand.stylometry.model.overlap import AllPairs, Pairs
from samehand.stylometry.model.packing import pack_arrays, unpack_arrays
from samehand.stylometry.model.scorer import Scorer
from samehand.stylometry.model.similarities import Backgrounds, Profiles, fit_cohort, measure_pairs
from samehand.stylometry.model.statistics import WeightNetwork
from samehand.stylometry.model.views import FAMILIES, FAMILY_MEANS, VERSION, VIEWS
from samehand.stylometry.text.tokens import Tokens

MODEL_FOLDER = Path(str(files("samehand.configs") / "model"))
ANY_LANGUAGE = "und"
_SCORER, _WEIGHTS = "scorer.npz", "reference weights"


REFERENCE_KEY = f"style{VERSION}"
"""The key of the passages' counts in `Reference.fitted`."""
# The numbers of pairs that are measured at once, so that their arrays stay small.
_PAIRS_BATCH, _ALL_PAIRS_BATCH = 128, 512


@dataclass(frozen=True, eq=False)
class StyleModel:
    """A trained model: a background for each language, and the scorer.

    ``contents`` maps the names of its files to their bytes or paths. Each is loaded on first use.
    """

    contents: Mapping[str, bytes | Path]

    @classmethod
    def of(
        cls, backgrounds: Mapping[str, Background], scorer: Scorer, reference_weights: WeightNetwork
    ) -> "StyleModel":
        """Packs newly fitted parts. ``backgrounds`` includes that of `ANY_LANGUAGE`."""
        parts = {f"{code}.npz": each.arrays() for code, each in backgrounds.items()}
        network = {
            f"{_WEIGHTS}/{name}": each for name, each in reference_weights.parameters.items()
        }
        parts[_SCORER] = {**scorer.arrays, **network}
        return cls({name: pack_arrays(arrays, level=9) for name, arrays in parts.items()})

    @classmethod
    def in_folder(cls, folder: Path) -> "StyleModel":
        """The model that ``samehand train`` wrote there."""
        return cls({path.name: path for path in folder.glob("*.npz")})

    def read(self, name: str) -> bytes:
        """One file's bytes."""
        content = self.contents[name]
        return content if isinstance(content, bytes) else content.read_bytes()

    @property
    def languages(self) -> list[str]:
        """The codes of its backgrounds."""
        return sorted(name.removesuffix(".npz") for name in self.contents if name != _SCORER)

    @cached_property
    def scorer(self) -> Scorer:
        return Scorer(unpack_arrays(self.read(_SCORER)))

    @cached_property
    def reference_weights(self) -> WeightNetwork:
        """The network that weighs the features of a user's reference."""
        return WeightNetwork(self.scorer.parts[_WEIGHTS])

    @cached_property
    def digest(self) -> str:
        """A short hash of the scorer, which changes with every training and so identifies it."""
        return hashlib.sha256(self.read(_SCORER)).hexdigest()[:12]

    @cached_property
    def _backgrounds(self) -> dict[str, Background]:
        return {}

    def background(self, language: str) -> Background:
        """Returns the language's background, or the universal one if it has none."""
        name = f"{language if f'{language}.npz' in self.contents else ANY_LANGUAGE}.npz"
        if name not in self._backgrounds:
            self._backgrounds[name] = Background.from_arrays(unpack_arrays(self.read(name)))
        return self._backgrounds[name]


@cache
def shipped_model() -> StyleModel:
    """The model that comes with the package. Its ``MODEL_CARD.md`` has sources and accuracy."""
    return StyleModel.in_folder(MODEL_FOLDER)


class Comparison(NamedTuple):
    """The results for some pairs. Each array is shaped as the pairs were. Ratios are in log10."""

    log10_lr: Floats
    """Above 0 favours one author. It is the likelihood ratio that ``verify`` states."""
    contributions: Floats
    """Each of `FAMILIES`' contribution (last axis) to the ratio, before the soft clip at 3."""
    unbounded: Floats
    """The score before the error rates bound it. It ranks pairs whose ratios are at a bound."""
    least: Floats
    most: Floats
    """The lowest and highest ratios that the pair's conditions allow."""
    mismatches: Floats
    """For each of `MISMATCHES` (last axis), above 0 where that mismatch deserves a warning."""
    cosines: Floats
    """For each of `FAMILIES` (last axis), the cosine between the residuals."""
    has_reference: Flags
    """False where there is no reference, or too little of it is by other authors."""


def reference_arrays(counts: Counts) -> Arrays:
    """The arrays in which a reference stores its passages' counts, under `REFERENCE_KEY`."""
    matrix = counts.matrix
    return {
        "times": matrix.data.astype(np.uint16),
        "features": matrix.indices,
        "edges": matrix.indptr,
        "tallies": counts.tallies,
    }


def reference_counts(reference: Reference) -> Counts:
    """The counts that `reference_arrays` stored."""
    arrays = reference.fitted[REFERENCE_KEY]
    matrix = sparse_rows(arrays["times"].astype("f4"), arrays["features"], arrays["edges"])
    return Counts(matrix, arrays["tallies"])


def _cohort_cache(_: Reference) -> dict[object, Cohort]:
    return {}


class Comparer:
    """Computes likelihood ratios of common authorship between texts of one language.

    A pair's ratio is symmetric, and does not depend on the other pairs that are compared.

    Parameters
    ----------
    language
        An ISO 639 code. A language without a background of its own gets the universal one.
    reference
        Texts of the same kind by other authors, for score normalisation. See `model.cohort`.
    families
        Which of `FAMILIES` to use.
    min_passages
        A pair is scored without the reference if that has fewer passages by other authors.
    model
        By default, the shipped one.

    Examples
    --------
    >>> comparer = Comparer("en")
    >>> asked = comparer.of_texts([["Well, I dunno... maybe we'll see, eh?"]])
    >>> known = comparer.of_texts([["Well... we'll go, eh?", "I dunno."], ["It is settled."]])
    >>> comparer.compare(asked, known).log10_lr.shape
    (1, 2)
    """

    def __init__(
        self,
        language: str,
        reference: Reference | None = None,
        families: Sequence[str] = FAMILIES,
        min_passages: int = 20,
        model: StyleModel | None = None,
    ) -> None:
        self.model = model or shipped_model()
        self.background = self.model.background(language)
        self._backgrounds = Backgrounds(self.background, self.model.background(ANY_LANGUAGE))
        self.reference = reference if reference and REFERENCE_KEY in reference.fitted else None
        self.families = np.array([family in families for family in FAMILIES])
        self.min_passages = min_passages

    @property
    def cohort(self) -> Cohort | None:
        """The reference's residuals, cached on each worker; None if one person wrote it all."""
        if not self.reference:
            return None
        cohorts, key = self.reference.derived(_cohort_cache), (self.background, *self.families)
        if key not in cohorts:
            cohorts[key] = fit_cohort(
                reference_counts(self.reference),
                self.reference.groups,
                self.reference.questioned,
                self.background,
                self.model.reference_weights,
                self.families,
            )
        return None if cohorts[key].has_single_author else cohorts[key]

    def profiles(self, counts: Counts, own: Flags | None = None) -> Profiles:
        """Prepares rows of counts for `compare`. Each takes about 50 kB.

        ``own`` is shaped (row, passage) and marks the reference's passages that are the row's own
        texts or copies of them, as `own_passages` finds them. With them, all the passages of their
        authors are left out of every pair that the row is in.
        """
        return Profiles(counts, self._backgrounds, self.families, self.cohort, own)

    def own_passages(self, texts: Sequence[str]) -> Flags:
        """Shaped (text, passage): the reference's passages that come from each text."""
        if not self.reference:
            return np.zeros((len(texts), 0), bool)
        copies = self.reference.copies
        found = [copies(text_digest(text), fingerprint(Tokens(text))) for text in texts]
        return np.array(found, bool).reshape(len(texts), len(self.reference))

    def of_texts(self, sides: Sequence[Sequence[str]]) -> Profiles:
        """`profiles` of cleaned texts, with a row for each list of texts by one author."""
        return self.profiles(*self.pooled(sides))

    def pooled(self, sides: Sequence[Sequence[str]]) -> tuple[Counts, Flags]:
        """The arguments of `profiles`: each list of texts' summed counts, and its own passages."""
        distinct = dict.fromkeys(text for side in sides for text in side)
        rows = {text: row for row, text in enumerate(distinct)}
        groups = [[rows[text] for text in dict.fromkeys(side)] for side in sides]
        own = self.own_passages(list(rows))
        pooled = np.array([own[group].any(axis=0) for group in groups])
        return encode(list(rows)).pool(groups), pooled

    def compare(
        self, left: Profiles, right: Profiles, pairs: tuple[ArrayLike, ArrayLike] | None = None
    ) -> Comparison:
        """Scores every left row against every right one, or only the given pairs.

        Parameters
        ----------
        left, right
            From `profiles` or `of_texts`. They may be the same.
        pairs
            The left rows and the right rows of at least one pair. One costs about five times as
            much as it does among all pairs.

        Returns
        -------
        Comparison
            With arrays shaped (left row, right row), or (pair,).
        """
        parts = [self._score(left, right, some) for some in _pair_batches(left, right, pairs)]
        shape = (len(left), len(right)) if pairs is None else (-1,)
        joined = (np.concatenate(column) for column in zip(*parts, strict=True))
        return Comparison(*(each.reshape(*shape, *each.shape[1:]) for each in joined))

    def mean_cosines(self, left: Profiles, right: Profiles) -> NDArray[np.float32]:
        """The mean cosine between the residuals of every left row and every right one.

        It takes a tenth of the time of `compare` and ignores the reference. Use it to shortlist.
        """
        ours, theirs = left.weighted, right.weighted
        used, columns = np.unique(np.append(ours.features, theirs.features), return_inverse=True)
        split, step = len(ours.features), len(VIEWS)
        one = sparse_rows(ours.scaled, columns[:split], ours.edges[::step], len(used))
        other = sparse_rows(theirs.scaled, columns[split:], theirs.edges[::step], len(used))
        dense = np.dstack([ours.low_rank.weights, ours.low_rank.projections]).reshape(len(left), -1)
        crossed = np.dstack([theirs.low_rank.projections, theirs.low_rank.weights]).reshape(
            len(right), -1
        )
        return (((one @ other.T).toarray() - dense @ crossed.T) / len(VIEWS)).astype(np.float32)

    def _score(self, left: Profiles, right: Profiles, pairs: Pairs) -> Comparison:
        measures = measure_pairs(left, right, pairs, self.min_passages)
        scored = self.model.scorer.score(scorer_inputs(measures))
        # Rounded as stored figures are, so that a verdict's figures add up to the same number.
        contributions = scored.contributions.round(6)
        log10_lr = bounded(contributions.sum(axis=1), MAX_BOUND).round(6)
        cosines = measures.language.residual_cosines @ FAMILY_MEANS
        return Comparison(log10_lr, contributions, *scored[1:], cosines, measures.has_cohort)


def _pair_batches(
    left: Profiles, right: Profiles, pairs: tuple[ArrayLike, ArrayLike] | None
) -> Iterator[Pairs]:
    if pairs is None:
        step = max(_ALL_PAIRS_BATCH // len(right), 1)
        for start in range(0, len(left), step):
            yield AllPairs(range(len(left))[start : start + step], len(right))
    else:
        rows = np.array(pairs, np.intp)
        for start in range(0, rows.shape[1], _PAIRS_BATCH):
            yield Pairs(*rows[:, start : start + _PAIRS_BATCH])
