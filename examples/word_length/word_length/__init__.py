"""Mendenhall's method of 1887, as an example: do two texts use words of the same lengths?"""

from pathlib import Path

import numpy as np
from pydantic import Field

from samehand.stylometry.core.cases import Case
from samehand.stylometry.core.figures import Figure, for_people
from samehand.stylometry.core.method import Method
from samehand.stylometry.core.references import Reference
from samehand.stylometry.core.settings import Settings


class WordLengthSettings(Settings):
    """The config keys under ``method_settings.word_length``."""

    longest: int = Field(default=12, ge=2, le=50, description="Longer words count as this long")


class WordLength(Method):
    """Compares the shares of words of each length. It is far too weak for a real case."""

    title = "Word lengths"
    settings_type = WordLengthSettings
    calibration_file = Path(__file__).with_name("calibration.json")

    def encode(self, text: str, language: str, reference: Reference | None) -> np.ndarray:
        """How many words have each length."""
        lengths = [min(len(word), self.settings.longest) for word in text.split()]
        return np.bincount(lengths, minlength=self.settings.longest + 1)

    def measure(self, case: Case) -> list[Figure]:
        """How much of the two sides' distributions overlaps."""
        questioned, *known = self.encoded(case)
        shares = [counts / counts.sum() for counts in (questioned, np.sum(known, axis=0))]
        overlap = np.minimum(*shares).sum()
        return [Figure("overlap", overlap), for_people("questioned.commonest", questioned.argmax())]
