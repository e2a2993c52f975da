"""What the package knows of how a language is written. `training.language_models` fits it.

A model holds aggregates only: usual frequencies, the mean of each kind of writing, and the
directions in which one author's texts, and the kinds, differ from each other.
"""

from dataclasses import dataclass, field
from functools import cache, cached_property
from importlib.resources import files

import numpy as np
from numpy.typing import NDArray

from samehand.stylometry.core.references import Arrays
from samehand.stylometry.features.aspects import CAPITALS, GRAMMAR, MARKS, WORDING
from samehand.stylometry.features.space import Space, Vectors
from samehand.stylometry.reference.packing import unpack_arrays

Floats = NDArray[np.float64]
FOLDER = files("samehand.configs") / "hand"
ANY_LANGUAGE = "und"
"""The model for languages that have none of their own. It knows marks and capitals only."""
SHARES = {WORDING: 4 / 9, GRAMMAR: 2 / 9, MARKS: 2 / 9, CAPITALS: 1 / 9}
"""Each aspect's share of a text's squared length, where the aspects are read together."""
# A direction along which one author's texts vary this much is discounted by half.
_HALVING_VARIANCE = 0.0007


@dataclass(frozen=True, eq=False)
class LanguageModel:
    """A space, with the rows against which a text's vector is measured."""

    space: Space
    rows: NDArray[np.int16]
    """The directions, then the means of the kinds. Whole numbers keep their products exact."""
    scales: Floats
    """Brings each row to its size: a direction to its standard deviation, a mean to its length."""
    kind_hands: NDArray[np.int32]
    """How many hands each kind was learnt from."""
    kind_closeness: Floats
    """How close a text usually is to the mean of its own kind."""
    _discounts: dict[tuple[str, ...], Floats] = field(default_factory=dict, repr=False)

    @classmethod
    def from_arrays(cls, arrays: Arrays) -> "LanguageModel":
        """The model that `arrays` gave."""
        kinds = arrays["kind_hands"], arrays["kind_closeness"]
        return cls(Space.from_arrays(arrays), arrays["rows"], arrays["scales"], *kinds)

    def arrays(self) -> Arrays:
        """The model under its stored names."""
        return {
            "rows": self.rows,
            "scales": self.scales,
            "kind_hands": self.kind_hands,
            "kind_closeness": self.kind_closeness,
            **self.space.arrays(),
        }

    @property
    def aspects(self) -> list[str]:
        """The aspects that it has views of."""
        return list(self.space.vocabulary.family_columns)

    @property
    def directions(self) -> slice:
        """Which of the rows are directions."""
        return slice(len(self.rows) - len(self.kind_hands))

    @property
    def kinds(self) -> slice:
        """Which of the rows are the means of kinds."""
        return slice(len(self.rows) - len(self.kind_hands), None)

    def project(self, vectors: Vectors) -> Floats:
        """The products of texts' vectors with the rows, shaped (aspect, text, row)."""
        return self.space.products(vectors, self._float_rows) * self.scales

    @cached_property
    def gram(self) -> Floats:
        """The products of the rows with each other, shaped (aspect, row, row)."""
        return self.project(self._float_rows) * self.scales[:, None]

    def shares(self, aspects: tuple[str, ...]) -> Floats:
        """The weight of each of the model's aspects when only ``aspects`` are read."""
        return np.array([SHARES[name] if name in aspects else 0.0 for name in self.aspects])

    def discount(self, aspects: tuple[str, ...]) -> Floats:
        """Turns a text's products with the directions into how much of each to take from it.

        What is left is whitened: along an axis of variance v, it is sqrt(h / (v + h)) of what it
        was, where h is the halving variance.
        """
        if aspects not in self._discounts:
            gram = self.gram[:, self.directions, self.directions]
            variances, axes = np.linalg.eigh(np.tensordot(self.shares(aspects), gram, 1))
            variances = np.maximum(variances, _HALVING_VARIANCE / 1e6)
            taken = 1 - np.sqrt(_HALVING_VARIANCE / (variances + _HALVING_VARIANCE))
            self._discounts[aspects] = (axes * taken / variances) @ axes.T
        return self._discounts[aspects]

    @cached_property
    def _float_rows(self) -> Vectors:
        return self.rows.astype(np.float32)


@cache
def shipped_languages() -> tuple[str, ...]:
    """The codes that have a model, `ANY_LANGUAGE` among them."""
    names = (file.name for file in FOLDER.iterdir())
    return tuple(sorted(name.removesuffix(".npz") for name in names if name.endswith(".npz")))


@cache
def shipped_model(language: str) -> LanguageModel:
    """The language's own model, or the one for any language."""
    if language != ANY_LANGUAGE and language not in shipped_languages():
        return shipped_model(ANY_LANGUAGE)
    return LanguageModel.from_arrays(unpack_arrays((FOLDER / f"{language}.npz").read_bytes()))
