"""The two k-NN methods, which differ only in how they cut the texts."""

import math
from collections.abc import Iterator, Sequence
from typing import Any

import numpy as np

from samehand.stylometry.core.cases import KNOWN, QUESTIONED, Case
from samehand.stylometry.core.cautions import Caution
from samehand.stylometry.core.figures import Figure, Figures
from samehand.stylometry.core.method import Chunk, VotingMethod
from samehand.stylometry.methods.knn import deviations
from samehand.stylometry.methods.knn.settings import KnnSettings
from samehand.stylometry.text import languages
from samehand.stylometry.text.tokens import Tokens


class Knn(VotingMethod):
    """Is the questioned text as near to a known chunk as that chunk is to the other known ones?"""

    title = "k-NN (2013)"
    settings_type = KnnSettings
    shared_key = "knn"
    settings: KnnSettings
    chunks = staticmethod(deviations.paper_chunks)

    def fingerprint(self) -> str:
        """All the settings but the threshold."""
        return self.settings.model_dump_json(exclude={"threshold"})  # It moves no figure.

    def cut(self, known: Sequence[str], questioned: str, language: str) -> Iterator[Chunk]:
        """The chunks of both sides."""
        # In a language without function words, the problem's most frequent words stand in.
        frequent = b""
        if not languages.language(language).function_words:
            texts = map(Tokens, [*known, questioned])
            most = self.settings.fallback_function_words
            frequent = languages.frequent_words(texts, most).tobytes()
        known_parts, questioned_parts = self.chunks(known, questioned, self.settings)
        yield from (Chunk(KNOWN, text, frequent) for text in known_parts)
        yield from (Chunk(QUESTIONED, text, frequent) for text in questioned_parts)

    def encode_chunk(self, text: str, context: bytes, language: str) -> deviations.CategoryCounts:
        """The chunk's counts in each category."""
        codes = languages.language(language).function_codes
        if not len(codes):
            codes = np.frombuffer(context, np.uint64)
        return deviations.count_categories(text, language, codes, self.settings)

    def measure(self, case: Case) -> list[Figure]:
        """Each category's distances, and the closeness of the median one."""
        known, questioned = case.chunks[self.name, KNOWN], case.chunks[self.name, QUESTIONED]
        return deviations.measure(known, questioned, self.settings)

    def vote(self, figures: Figures) -> tuple[float, list[Caution]]:
        """The majority of the categories. Those that found no features abstain."""
        ratios = deviations.ratios_in(figures)
        warnings = []
        if silent := ", ".join(name for name in self.settings.categories if name not in ratios):
            warnings.append(Caution("no features", f"{silent} found nothing and did not vote"))
        return deviations.vote(list(ratios.values()), self.settings.threshold), warnings

    def lean(self, figures: Figures) -> float:
        """Minus the log of the median category's ratio."""
        return figures["closeness"]

    def turning_point(self) -> float:
        """The lean of a ratio that just meets the threshold."""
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
            for name, ratio in deviations.ratios_in(figures).items()
        }


class MatchedKnn(Knn):
    """`Knn` on chunks of one length."""

    title = "Length-matched k-NN"
    chunks = staticmethod(deviations.matched_chunks)
