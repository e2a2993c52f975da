"""What is measured of a case before it is weighed."""

import math
from collections.abc import Sequence
from dataclasses import dataclass, field
from functools import partial
from typing import NamedTuple

import numpy as np
from numpy.typing import NDArray

from samehand.stylometry.core.cases import Case
from samehand.stylometry.features.aspects import (
    ASPECTS,
    CAPITALS,
    FAMILY_OF,
    GRAMMAR,
    MARKS,
    WORDING,
)
from samehand.stylometry.features.space import Space, Vectors
from samehand.stylometry.methods.hand.encoding import Encoded
from samehand.stylometry.methods.hand.forms import shared_form, spoiled_by
from samehand.stylometry.methods.hand.subject import one_story
from samehand.stylometry.reference.vectors import Parts, parts_from

Floats = NDArray[np.float64]
SIDES_OF_STYLE = {"words": (WORDING, GRAMMAR), "typing": (MARKS, CAPITALS)}
"""Conditions are averaged over these pairs of aspects, which go together."""
# Cosines of this size and more have heavy tails, and are damped.
_USUAL_COSINE = 0.15


@dataclass
class Signals:
    """The two kinds of number that a `Scale` weighs."""

    scores: dict[str, float] = field(default_factory=dict)
    """Likenesses, named ``aspect.how``. More of one is never less evidence for one author."""
    conditions: dict[str, float] = field(default_factory=dict)
    """Lengths, mismatches and the like, which decide what the scores are worth."""

    def add_by_side(self, name: str, values: dict[str, float]) -> None:
        """Adds a condition for each of `SIDES_OF_STYLE` that has any of these aspects."""
        for side, aspects in SIDES_OF_STYLE.items():
            if present := [values[aspect] for aspect in aspects if aspect in values]:
                self.conditions[f"{name}.{side}"] = float(sum(present) / len(present))


class Texts(NamedTuple):
    """A case with its encoded texts, and the aspects that can be read in them."""

    case: Case
    encoded: Sequence[Encoded]
    """The questioned text, then the known ones."""
    aspects: tuple[str, ...]

    @classmethod
    def of(cls, case: Case, encoded: Sequence[Encoded], families: Sequence[str]) -> "Texts":
        """Keeps the aspects of the chosen families that no shared form has spoiled."""
        spoiled = spoiled_by(shared_form(encoded[0].form, [each.form for each in encoded[1:]]))
        kept = (name for name in ASPECTS if FAMILY_OF[name] in families and name not in spoiled)
        return cls(case, encoded, tuple(kept))

    def parts(self, space: Space) -> tuple[Parts, Vectors, Vectors]:
        """The texts as vectors in ``space``: whole, then their first and their second halves."""
        by_text = (each.vectors_in(space) for each in self.encoded)
        vectors, stretches = (np.stack(rows, axis=1) for rows in zip(*by_text, strict=True))
        whole, first, second = map(partial(parts_from, self.case), vectors, stretches)
        return whole, first.vectors, second.vectors

    def one_story(self, space: Space) -> float:
        """Above 0 if the two sides tell one story. ``space`` says which words are everyday ones."""
        questioned, *known = (each.keywords[space.vocabulary.digest] for each in self.encoded)
        return one_story(questioned, known)

    def readable(self, aspects: Sequence[str], values: Floats) -> dict[str, float]:
        """The values of the aspects that can be read, from one value for each of ``aspects``."""
        pairs = zip(aspects, values.tolist(), strict=True)
        return {aspect: value for aspect, value in pairs if aspect in self.aspects}


def damped(cosines: Floats) -> Floats:
    """Leaves small cosines in proportion, and keeps one freak likeness from outweighing all."""
    return np.arcsinh(cosines / _USUAL_COSINE)


def log_between(value: float, least: float, most: float) -> float:
    """The logarithm, held to the range in which the scales were fitted."""
    return math.log(min(max(value, least), most))
