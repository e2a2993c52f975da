"""Problems of several lengths from one corpus, so that a model learns what length does."""

import statistics
from collections.abc import Iterator, Sequence

from samehand.stylometry.core.records import CorpusText
from samehand.stylometry.problems.builder import BuiltProblem, ProblemBuilder
from samehand.stylometry.problems.sources import word_starts

_LONGEST, _SHORTEST = 3000, 50
_CHARACTERS_COUNTED = 10 * _LONGEST
_SHARE_OF_MEDIAN = 0.9
"""A little under the median, so that most texts are long enough."""
_SHAPES = ((1, 1.0), (3, 1.0), (1, 0.3), (3, 0.3))
"""Known documents, and their length as a share of a usual text's."""


def training_problems(texts: Sequence[CorpusText], count: int, seed: int) -> Iterator[BuiltProblem]:
    """About ``count`` balanced problems, with one or three known texts, long or short."""
    sizes = [len(word_starts(text.document.text[:_CHARACTERS_COUNTED])) for text in texts]
    usual = min(statistics.median(sizes or [0]) * _SHARE_OF_MEDIAN, _LONGEST)
    for number, (known, share) in enumerate(_SHAPES):
        words = max(round(usual * share), _SHORTEST)
        builder = ProblemBuilder(texts, known=known, words=words, seed=seed + number)
        yield from builder.build(
            2 * max(count // (2 * len(_SHAPES)), 1), f"{known}x{words}-{number}-"
        )
