"""Fits language models on some of the texts."""

from collections.abc import Iterable

import numpy as np

from everyday.sources import Text
from samehand.stylometry.features.aspects import ASPECT_VIEWS, CAPITALS, MARKS
from samehand.stylometry.methods.hand.language_model import LanguageModel
from samehand.stylometry.training.language_models import Writing, fit_language_model

_MOST_OF_A_KIND_FOR_ANY_LANGUAGE = 300
_VIEWS_FOR_ANY_LANGUAGE = tuple(
    name
    for name, view in ASPECT_VIEWS.items()
    if view.family in (MARKS, CAPITALS) and name != "capitalised_words"
)


def language_model(texts: Iterable[Text], most_of_a_kind: int | None = None) -> LanguageModel:
    """The model of the texts' one language."""
    return fit_language_model(_writings(texts, most_of_a_kind))


def model_for_any_language(texts: Iterable[Text]) -> LanguageModel:
    """The model of marks and capitals, from texts in many languages."""
    writings = _writings(texts, _MOST_OF_A_KIND_FOR_ANY_LANGUAGE)
    return fit_language_model(writings, _VIEWS_FOR_ANY_LANGUAGE, np.empty(0, np.uint64))


def _writings(texts: Iterable[Text], most_of_a_kind: int | None) -> list[Writing]:
    by_kind: dict[str, list[Writing]] = {}
    for text in sorted(texts, key=lambda text: text.author):
        if text.kind == "own":
            kind = f"{text.source} {text.genre}"
            by_kind.setdefault(kind, []).append(Writing(text.text, text.author, kind))
    return [writing for some in by_kind.values() for writing in some[:most_of_a_kind]]
