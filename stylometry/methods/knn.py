"""The k-NN verifier of Halvani, Steinebach and Zimmermann (2013), and a length-matched variant."""

import math
import statistics
from collections.abc import Callable, Iterator, Mapping, Sequence
from typing import Annotated, Any, Literal, NamedTuple

import numpy as np
from pydantic import Field, field_validator

from samehand.stylometry.core.arrays import Floats
from samehand.stylometry.core.cases import KNOWN, QUESTIONED, Case
from samehand.stylometry.core.cautions import Caution
from samehand.stylometry.core.figures import Figure, Figures, for_people
from samehand.stylometry.core.method import TextChunk, VotingMethod
from samehand.stylometry.core.settings import names_from
from samehand.stylometry.features.categories import (
    CATEGORIES,
    CategoryInput,
    CountingSettings,
    Limit,
    Parameters,
)
from samehand.stylometry.features.views import TaggedText
from samehand.stylometry.text import languages
from samehand.stylometry.text.hashing import CodeCounts, count, most_frequent, table
from samehand.stylometry.text.splitting import equal_chunks, spread_passages
from samehand.stylometry.text.tokens import Tokens

# --- Distances from a vector to each row of a table


def _ratio(above: Floats, below: Floats, *, empty: float) -> Floats:
    return np.divide(above, below, out=np.full(above.shape, empty, float), where=below > 0)


def _minkowski(vector: Floats, rows: Floats, power: float) -> Floats:
    return (np.abs(rows - vector) ** power).sum(axis=1) ** (1 / power)


def _cosine(vector: Floats, rows: Floats, _: float) -> Floats:
    lengths = np.sqrt((rows * rows).sum(axis=1) * (vector * vector).sum())
    distances = 1 - _ratio((rows * vector).sum(axis=1), lengths, empty=0)
    return np.where((rows == vector).all(axis=1), 0, np.maximum(distances, 0))


def _canberra(vector: Floats, rows: Floats, _: float) -> Floats:
    return _ratio(np.abs(rows - vector), rows + vector, empty=0).sum(axis=1)


def _min_max(vector: Floats, rows: Floats, _: float) -> Floats:
    minima, maxima = np.minimum(rows, vector), np.maximum(rows, vector)
    return 1 - _ratio(minima.sum(axis=1), maxima.sum(axis=1), empty=1)


# The third argument is Minkowski's power. Equal vectors, even empty ones, are at distance 0.
DISTANCES: dict[str, Callable[[Floats, Floats, float], Floats]] = {
    "euclidean": lambda vector, rows, _: _minkowski(vector, rows, 2),
    "manhattan": lambda vector, rows, _: np.abs(rows - vector).sum(axis=1),
    "minkowski": _minkowski,
    "cosine": _cosine,
    "canberra": _canberra,
    "minmax": _min_max,
}


# --- The verifier

_MAX_CHUNKS = 1000


def category_name(name: object) -> str:
    """Normalises a category's name: ``3`` and ``f3`` become ``F3``."""
    return f"F{name}" if str(name).isdecimal() else str(name).upper()


class KnnSettings(CountingSettings):
    """The config keys under ``knn``."""

    categories: Annotated[tuple[str, ...], names_from(CATEGORIES, category_name)] = Field(
        default=("F1", "F3", "F9"),
        description="The categories that vote: an odd number, from F1 to F12",
    )
    parameters: dict[str, Parameters] = Field(
        default={},
        validate_default=True,
        description="A category's `n`, `k` (both 1 to 20) and `top` (a number, or `all`), as "
        "in `knn.parameters.F3.top`",
    )
    chunks: int | None = Field(
        default=None,
        ge=2,
        le=_MAX_CHUNKS,
        description="Chunks of the known text; null for one more than the documents. "
        "`knn_matched` ignores it",
    )
    min_chunks: int = Field(
        default=2, ge=2, le=_MAX_CHUNKS, description="Fewest parts, where `chunks` is null"
    )
    k: Limit = Field(
        default=None, ge=1, description="Neighbours in the inner distance; null or `all` for all"
    )
    distances: Annotated[tuple[str, ...], names_from(DISTANCES)] = Field(
        default=("manhattan",),
        description="`euclidean`, `manhattan`, `minkowski`, `cosine`, `canberra` or `minmax`,"
        " or an odd number of them that vote within each category",
    )
    minkowski_p: float = Field(
        default=3, ge=1, le=20, description="The power of the Minkowski distance"
    )
    threshold: float = Field(
        default=1, gt=0, description="A category accepts if outer / inner <= this"
    )
    top_from: Literal["both", "known", "questioned"] = Field(
        default="known",
        description="Where the most frequent features are counted: `known`, `questioned` or `both`",
    )
    relative_to: Literal["all", "top"] = Field(
        default="top",
        description="Frequencies are shares of the `top` features' occurrences, or of `all`",
    )

    @field_validator("categories", "distances")
    @classmethod
    def _odd(cls, names: tuple[str, ...]) -> tuple[str, ...]:
        if len(names) % 2 == 0:
            raise ValueError(f"a majority vote needs an odd number, and {len(names)} is even")
        return names

    @field_validator("parameters", mode="before")
    @classmethod
    def _with_defaults(cls, given: Any) -> Any:
        if not isinstance(given, dict):
            return given
        merged = {name: dict(category.defaults) for name, category in CATEGORIES.items()}
        for key, values in given.items():
            name = category_name(key)
            if name not in merged:
                raise ValueError(f"{key} is no category; they are F1 to F12")
            if not isinstance(values, dict | Parameters):
                raise ValueError(f"{key} takes keys, as in {key}.top=100")
            for parameter, value in dict(values).items():
                if value is None and parameter in ("n", "k"):
                    continue
                if parameter not in merged[name]:
                    raise ValueError(f"{name} takes {', '.join(merged[name])}, not {parameter}")
                merged[name][parameter] = value
        return merged


CategoryCounts = Mapping[str, CodeCounts]
# Stands for the ratio where the inner distance is 0 and the outer is not; JSON has no infinity.
FAR = 1e6
_MAX_KNOWN_CHUNKS, _MAX_QUESTIONED_CHUNKS = 20, 5
_SMALLEST_STEP = 1e-6
_MIN_MATCHED_CHUNKS = 3
# Ratios are clipped to this range.
_LOWEST_RATIO, _HIGHEST_RATIO = 0.25, 4


class Deviation(NamedTuple):
    """The distance from Q to its nearest known chunk (outer), and from that to the rest (inner)."""

    ratio: float
    outer: float
    inner: float


def paper_chunks(
    known: Sequence[str], questioned: str, settings: KnnSettings
) -> tuple[list[str], list[str]]:
    """The known texts joined and cut into equal parts, and the questioned text whole."""
    parts = settings.chunks or max(len(known) + 1, settings.min_chunks)
    return equal_chunks(" ".join(known), parts), [questioned]


def matched_chunks(
    known: Sequence[str], questioned: str, settings: KnnSettings
) -> tuple[list[str], list[str]]:
    """Cuts both sides into chunks of equal length, since distances grow as texts get shorter."""
    joined = " ".join(known)
    known_size = len(joined) // max(settings.min_chunks, _MIN_MATCHED_CHUNKS)
    size = max(min(len(questioned), known_size), 1)

    def cut(text: str, most: int) -> list[str]:
        return spread_passages(text, size, min(len(text) // size, most))

    return cut(joined, _MAX_KNOWN_CHUNKS), cut(questioned, _MAX_QUESTIONED_CHUNKS)


def ratio_of(outer: float, inner: float) -> float:
    """``outer / inner``, kept finite."""
    if inner:
        return round(min(outer / inner, FAR), 6)
    return FAR if outer > 0 else 0.0


def deviation(
    chunks: Sequence[CodeCounts], questioned: CodeCounts, top: int | None, settings: KnnSettings
) -> Deviation | None:
    """Returns one category's distances, or None if it has no features to compare and abstains.

    Chunks without any of the chosen features are skipped. With several distance functions, the one
    with the median ratio is returned, which agrees with their majority.
    """
    texts = [questioned, *chunks]
    if len(chunks) < 2:
        return None
    chosen_from = {"both": texts, "known": chunks, "questioned": [questioned]}[settings.top_from]
    counts = table(texts, most_frequent(chosen_from if top else texts, top))
    # An empty vector is nearer to any text than two unlike texts are to each other, so it would
    # pass for a match.
    filled = counts.sum(axis=1) > 0
    if not filled[0] or np.count_nonzero(filled[1:]) < 2:
        return None
    if settings.relative_to == "top":
        totals = counts.sum(axis=1)
    else:
        totals = np.array([text.counts.sum() for text in texts])
    vectors = counts[filled] / totals[filled, None]

    found = []
    for name in settings.distances:
        outer = DISTANCES[name](vectors[0], vectors[1:], settings.minkowski_p)
        nearest = int(outer.argmin())
        around = DISTANCES[name](vectors[1 + nearest], vectors[1:], settings.minkowski_p)
        inner = float(np.sort(np.delete(around, nearest))[: settings.k].mean())
        least = float(outer[nearest])
        found.append(Deviation(ratio_of(least, inner), least, inner))
    return statistics.median_low(found)


def measure(
    known: Sequence[CategoryCounts], questioned: Sequence[CategoryCounts], settings: KnnSettings
) -> list[Figure]:
    """Each category's distances, and how far the median ratio lies on the side of acceptance."""
    figures, ratios = [], []
    for name in settings.categories:
        chunks, top = [chunk[name] for chunk in known], settings.parameters[name].top
        parts = [d for part in questioned if (d := deviation(chunks, part[name], top, settings))]
        if parts:
            middle = statistics.median_low(parts)
            figures += [for_people(f"{name}.{key}", x) for key, x in middle._asdict().items()]
            ratios.append(middle.ratio)
    closeness = 0.0
    if ratios:
        closeness = -math.log(min(max(statistics.median(ratios), _LOWEST_RATIO), _HIGHEST_RATIO))
    return [Figure("closeness", closeness), *figures]


def ratios_in(figures: Figures) -> dict[str, float]:
    """The ratio of each category that voted."""
    return {name.split(".")[0]: value for name, value in figures.items() if name.endswith(".ratio")}


def vote(ratios: Sequence[float], threshold: float) -> float:
    """A score above 0.5 exactly when most categories accept, and 0.5 on a tie or with no votes.

    It is ``threshold / (threshold + median ratio)``: the median is within the threshold exactly
    when the majority is.
    """
    lead = sum(1 if ratio <= threshold else -1 for ratio in ratios)
    if lead == 0:
        return 0.5
    score = round(threshold / (threshold + statistics.median(ratios)), 6)
    return max(score, 0.5 + _SMALLEST_STEP) if lead > 0 else min(score, 0.5 - _SMALLEST_STEP)


class Knn(VotingMethod):
    """Is the questioned text Q as near to a known chunk as that chunk is to the others?

    In each feature category, with N the known chunk nearest to Q, the vote is for one author if

        d(Q, N) / mean of d(N, N') over the k chunks N' nearest to N  <=  threshold

    The majority of the categories decides.
    """

    title = "k-NN (2013)"
    settings_type = KnnSettings
    shared_key = "knn"
    settings: KnnSettings
    chunks = staticmethod(paper_chunks)

    def fingerprint(self) -> str:
        """All the settings but the threshold, which affects only the vote."""
        return self.settings.model_dump_json(exclude={"threshold"})

    def cut(self, known: Sequence[str], questioned: str, language: str) -> Iterator[TextChunk]:
        # Without a list of function words, use the problem's most frequent words.
        frequent = b""
        if not languages.language(language).function_words:
            texts = map(Tokens, [*known, questioned])
            most = self.settings.fallback_function_words
            frequent = languages.frequent_words(texts, most).tobytes()
        known_parts, questioned_parts = self.chunks(known, questioned, self.settings)
        yield from (TextChunk(KNOWN, text, frequent) for text in known_parts)
        yield from (TextChunk(QUESTIONED, text, frequent) for text in questioned_parts)

    def encode_chunk(self, text: str, context: bytes, language: str) -> CategoryCounts:
        word_lists = languages.language(language)
        codes = word_lists.function_codes
        if not len(codes):
            codes = np.frombuffer(context, np.uint64)
        subject = CategoryInput(TaggedText(Tokens(text), codes), word_lists, self.settings)
        return {
            name: count(CATEGORIES[name].find(subject, self.settings.parameters[name]).codes)
            for name in self.settings.categories
        }

    def measure(self, case: Case) -> list[Figure]:
        """Each category's distances, and the closeness of the median one."""
        known, questioned = case.chunks[self.name, KNOWN], case.chunks[self.name, QUESTIONED]
        return measure(known, questioned, self.settings)

    def vote(self, figures: Figures) -> tuple[float, list[Caution]]:
        """The majority of the categories. Those that found no features abstain."""
        ratios = ratios_in(figures)
        warnings = []
        if silent := ", ".join(name for name in self.settings.categories if name not in ratios):
            warnings.append(Caution("no features", f"{silent} found nothing and did not vote"))
        return vote(list(ratios.values()), self.settings.threshold), warnings

    def vote_margin(self, figures: Figures) -> float:
        """Returns minus the log of the median category's ratio."""
        return figures["closeness"]

    def turning_point(self) -> float:
        """Returns the value of `vote_margin` for a ratio equal to the threshold."""
        return -math.log(self.settings.threshold)

    def categories(self, figures: Figures) -> dict[str, dict[str, Any]]:
        """Each category's vote, with its ratio and distances."""
        return {
            name: {
                "accepts": ratio <= self.settings.threshold,
                "ratio": ratio,
                "outer": figures[f"{name}.outer"],
                "inner": figures[f"{name}.inner"],
            }
            for name, ratio in ratios_in(figures).items()
        }


class MatchedKnn(Knn):
    """`Knn` on chunks of one length."""

    title = "Length-matched k-NN"
    chunks = staticmethod(matched_chunks)
