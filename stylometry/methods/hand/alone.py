"""Compares a case's texts by what the language model knows, with no reference.

A text's vector x is its departure from the language's usual frequencies. With L the model's
directions and A its `discount`, the rest  r = x - L' A L x  is what a change of subject or of
genre does not explain. An aspect's score is the cosine between the rests of Q and of K.
"""

import math
from typing import NamedTuple

import numpy as np

from samehand.stylometry.features.aspects import ASPECTS, WORDING
from samehand.stylometry.methods.hand.forms import Form, one_sided, shared_form
from samehand.stylometry.methods.hand.language_model import LanguageModel
from samehand.stylometry.methods.hand.overlap import add_overlap
from samehand.stylometry.methods.hand.signals import Floats, Signals, Texts, damped, log_between
from samehand.stylometry.methods.misfit import correlations_of

_FEWEST_WORDS, _MOST_WORDS, _MOST_DOCUMENTS = 25, 15_000, 10
_WITHOUT_ACCENTS = ("en", "nl")
_TINY = 1e-9
# About twice what one more word moves a short text's nearness to a kind.
_NEARLY_A_TIE = 0.01


class Compared(NamedTuple):
    """The signals of Q and K, and how the known parts stand to each other."""

    signals: Signals
    among_known: Floats
    """Cosines, shaped (the model's aspect, part, part)."""


def about_texts(texts: Texts) -> dict[str, float]:
    """The conditions that need no model: lengths, forms, and differences of register."""
    case, (questioned, *known) = texts.case, texts.encoded
    known_words = sum(sample.words for sample in case.known)
    forms = [each.form for each in known]
    shared = shared_form(questioned.form, forms)
    unaccented = Form.UNACCENTED in shared
    conditions = {
        "length.questioned": log_between(case.questioned.words, _FEWEST_WORDS, _MOST_WORDS),
        "length.known": log_between(known_words, _FEWEST_WORDS, _MOST_WORDS),
        "length.documents": log_between(len(known), 1, _MOST_DOCUMENTS),
        "length.several": float(len(known) > 1),
        "form.one_sided": float(one_sided(questioned.form, forms)),
        "form.tokenised": float(Form.TOKENISED in shared),
        "form.unaccented": float(unaccented and case.language not in _WITHOUT_ACCENTS),
        **{f"lost.{aspect}": float(aspect not in texts.aspects) for aspect in ASPECTS},
    }
    gaps = np.abs(np.mean([each.register for each in known], axis=0) - questioned.register)
    for name, gap in zip(questioned.register._fields, gaps.tolist(), strict=True):
        conditions[f"gap.{name}"] = math.sqrt(gap)
    return conditions


def compare(texts: Texts, model: LanguageModel) -> Compared:
    """Scores each aspect that the model has, and measures how well the model suits the texts."""
    parts, first, second = texts.parts(model.space)
    count = len(parts.vectors)
    vectors = np.vstack([parts.vectors, first, second])
    to_rows = model.project(vectors)
    net = _net_products(model.space.products(vectors, vectors), to_rows, model, texts.aspects)
    cosines = correlations_of(net)

    sides = np.zeros((2, count))
    sides[0, 0], sides[1, 1:] = 1, parts.weights / parts.weights.sum()
    across = correlations_of(sides @ cosines[:, :count, :count] @ sides.T)[:, 0, 1]
    scores = texts.readable(model.aspects, damped(across))
    signals = Signals({f"{name}.cosine": x for name, x in scores.items()}, about_texts(texts))

    # Halves agree more than is usual where a text is of a kind that the model has not met.
    halves = damped(cosines.diagonal(count, axis1=1, axis2=2)[:, count:] @ sides.T)
    signals.add_by_side("halves.questioned", texts.readable(model.aspects, halves[:, 0]))
    signals.add_by_side("halves.known", texts.readable(model.aspects, halves[:, 1]))
    among_known = cosines[:, 1:count, 1:count]
    if count > 2:
        apart = among_known[:, ~np.eye(count - 1, dtype=bool)].mean(axis=1)
        signals.add_by_side("consistency", texts.readable(model.aspects, damped(apart)))
    signals.conditions |= _about_kinds(sides @ to_rows[:, :count], model, texts.aspects)
    if WORDING in model.aspects:
        signals.conditions["story.shared"] = texts.one_story(model.space)
    else:
        add_overlap(texts, signals)
    return Compared(signals, among_known)


def _net_products(
    products: Floats, to_rows: Floats, model: LanguageModel, aspects: tuple[str, ...]
) -> Floats:
    """The products between the texts' rests, without ever forming those long vectors."""
    along = to_rows[:, :, model.directions]
    taken = np.tensordot(model.shares(aspects), along, 1) @ model.discount(aspects)
    crossed = along @ taken.T
    between_taken = taken @ model.gram[:, model.directions, model.directions] @ taken.T
    return products - crossed - crossed.transpose(0, 2, 1) + between_taken


def _about_kinds(
    to_rows: Floats, model: LanguageModel, aspects: tuple[str, ...]
) -> dict[str, float]:
    """How near Q and K are to a kind that the model has met, and to each other in kind."""
    shares = model.shares(aspects)
    if not shares.any():
        return {}
    shares = shares / shares.sum()
    row_lengths = np.sqrt(shares @ model.gram.diagonal(axis1=1, axis2=2) + _TINY)
    places = np.tensordot(shares, to_rows, 1) / row_lengths
    questioned, known = places[:, model.directions]
    sizes = np.linalg.norm([questioned, known], axis=1)
    conditions = {
        "place.gap": float(np.linalg.norm(questioned - known)),
        "place.cosine": float(questioned @ known / (sizes.prod() + _TINY)),
        "place.size": float(sizes.mean()),
        "kind.hands": math.log(model.kind_hands[0]),
        "kind.only_one": float(len(model.kind_hands) == 1),
    }
    if len(model.kind_hands) > 1:
        closeness = places[:, model.kinds]
        nearest = _nearest_kinds((closeness / np.sqrt(model.kind_closeness)).sum(axis=0))
        conditions |= {
            "kind.hands": float(nearest @ np.log(model.kind_hands)),
            "kind.closeness": float(nearest @ (closeness.mean(axis=0) / model.kind_closeness)),
            "kind.gap": float(np.abs(closeness[0] - closeness[1]).max()),
        }
    return conditions


def _nearest_kinds(nearness: Floats) -> Floats:
    """Each kind's weight. Kinds that nearly tie share it, so that one word cannot tip a ratio."""
    weights = np.exp((nearness - nearness.max()) / _NEARLY_A_TIE)
    return weights / weights.sum()
