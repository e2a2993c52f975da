"""Mixes in the ratio that needs no model of the language, where that model may not suit the texts.

Any two texts of a kind that a model has not met depart from it in the same way, and so look alike.
The scores of `overlap` are weaker on familiar kinds, but do not have this fault.
"""

from collections.abc import Mapping
from statistics import fmean

from samehand.stylometry.core.cases import Case
from samehand.stylometry.methods.hand.alone import compare
from samehand.stylometry.methods.hand.encoding import Encoded, encode
from samehand.stylometry.methods.hand.language_model import (
    ANY_LANGUAGE,
    LanguageModel,
    shipped_model,
)
from samehand.stylometry.methods.hand.scales import WITHOUT_MODEL, Weighed, shipped_scales
from samehand.stylometry.methods.hand.signals import Texts

# Fitted on the training authors, under models that had and had not met their genre.
_USUAL_SHARE, _LEAST_SHARE, _MOST_SHARE = 0.2, 0.1, 0.8
_USUAL_HALVES, _USUAL_LOG_WORDS = 0.6, 6.0
_BY_HALVES, _BY_LOG_WORDS, _BY_CLOSENESS = 1.1, -0.14, -0.7
_MOST_CLOSENESS = 1.2
# In a model of fewer kinds, closeness to one of them says little.
_FEWEST_KINDS, _CLOSENESS_WHEN_NARROW = 3, 0.85
_KEY = "hand, in any language"


def distrust(model: LanguageModel, conditions: Mapping[str, float]) -> float:
    """The share of a ratio that should not rest on the model.

    A kind is unfamiliar if it is far from the model's kinds, or if the halves of each text agree
    more than is usual at that length.
    """
    sides = ("halves.questioned.words", "halves.known.words")
    halves = fmean(conditions.get(side, _USUAL_HALVES) for side in sides)
    one_known = conditions["length.known"] - conditions["length.documents"]
    log_words = (conditions["length.questioned"] + one_known) / 2
    closeness = min(conditions.get("kind.closeness", 1), _MOST_CLOSENESS)
    if len(model.kind_hands) < _FEWEST_KINDS:
        closeness = _CLOSENESS_WHEN_NARROW
    share = (
        _USUAL_SHARE
        + _BY_HALVES * (halves - _USUAL_HALVES)
        + _BY_LOG_WORDS * (log_words - _USUAL_LOG_WORDS)
        + _BY_CLOSENESS * (closeness - 1)
    )
    # A smaller share is not worth the second comparison.
    return min(share, _MOST_SHARE) if share >= _LEAST_SHARE else 0.0


def weighed_without_model(texts: Texts) -> Weighed:
    """The ratio that the case would get if its language had no model."""
    model = shipped_model(ANY_LANGUAGE)
    signals = compare(texts._replace(encoded=_encoded(texts.case, model)), model).signals
    return shipped_scales()[WITHOUT_MODEL].weigh(signals)


def _encoded(case: Case, model: LanguageModel) -> list[Encoded]:
    for sample in case.samples:
        if _KEY not in sample.encoded:
            sample.encoded[_KEY] = encode(sample.text, [model.space.vocabulary])
    return [sample.encoded[_KEY] for sample in case.samples]
