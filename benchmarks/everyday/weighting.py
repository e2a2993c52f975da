"""How much each kind of lesson counts, and the three scales that are fitted on them."""

from collections import Counter
from collections.abc import Iterator, Mapping, Sequence
from typing import NamedTuple

import numpy as np

from everyday import lessons, observing
from everyday.observing import Observation
from everyday.scale_fitting import Design, fit_scale
from samehand.stylometry.methods.hand import scales
from samehand.stylometry.methods.hand.scales import Scale, joined, scale_for
from samehand.stylometry.methods.hand.signals import Signals

# Everyday writing counts most. A source that is not listed has 1.
SOURCES = {"blogs": 4, "enron": 3, "cowsl2h": 4, "postedit": 2, "cmcc": 1.5, "reuters": 1.5}
SOURCES |= {f"novels_{code}": 0.25 for code in ("cs", "it", "no", "pt", "ro", "sv")}
VARIANTS = {
    lessons.PLAIN: 1,
    lessons.SAME_TOPIC: 0.3,
    lessons.ONE_STORY: 0.7,
    lessons.ACROSS_GENRES: 2.5,
    lessons.ACROSS_REGISTERS: 0.3,
    lessons.DISGUISED: 0.15,
    lessons.FORM: 0.25,
    lessons.UNNOTICED: 0.06,
    lessons.ONE_SIDED: 0.08,
    lessons.FEWER_FAMILIES: 0.12,
}
MODELS = {
    observing.SEEN: 1,
    observing.FOREIGN: 0.03,
    observing.UNSEEN: 0.15,
    observing.NARROW: 0.06,
    observing.NO_MODEL: 0.3,
}
REFERENCES = {
    observing.RIGHT: 1,
    observing.SMALL: 0.25,
    observing.BATCH: 0.5,
    observing.MIXED: 0.15,
    observing.OTHER_GENRE: 0.4,
    observing.FEW_HANDS: 0.2,
    observing.SUSPECT_INSIDE: 0.2,
    observing.ONE_HAND: 0.25,
}
# A cell with fewer cases than this counts for less, so that no single case counts for much.
_FULL_CELL = 40
# An unfamiliar kind of text is where a reference is most needed, and a wrong one most harmful.
_UNFAMILIAR_WITH_REFERENCE = 3
DESIGNS = {
    scales.WITH_MODEL: Design(),
    scales.WITHOUT_MODEL: Design(ridge=6e-3),
    scales.WITH_REFERENCE: Design(ridge=2.5e-3),
}


class Row(NamedTuple):
    """One lesson under one model and at most one reference."""

    lesson: Observation
    model: str
    reference: str | None
    signals: Signals


def rows_alone(observed: Sequence[Observation]) -> Iterator[Row]:
    """Each lesson under each of its models."""
    for lesson in observed:
        for model, signals in lesson.alone.items():
            if signals.scores:
                yield Row(lesson, model, None, signals)


def rows_among(observed: Sequence[Observation], fitted: Mapping[str, Scale]) -> Iterator[Row]:
    """Each lesson under each of its references, with the model that has seen its genre and with
    one of the others. ``fitted`` has the scales without a reference."""
    for number, lesson in enumerate(observed):
        others = [model for model in lesson.alone if model != observing.SEEN]
        models = {observing.SEEN, others[number // 4 % len(others)] if others else observing.SEEN}
        for model in sorted(models & lesson.alone.keys()) if lesson.among else ():
            alone = lesson.alone[model]
            weighed = fitted[scale_for(alone)].weigh(alone)
            for name, among in lesson.among.items():
                yield Row(lesson, model, name.rstrip(" 0123456789"), joined(alone, weighed, among))


def _weights(rows: Sequence[Row]) -> np.ndarray:
    """Both answers weigh alike in each cell, and among the texts that share a form."""
    cells = [(r.lesson.source, r.lesson.variant, r.model, r.reference) for r in rows]
    sizes = Counter(cells)
    shares = [
        SOURCES.get(source, 1) * VARIANTS[variant] * MODELS[model] * REFERENCES.get(reference, 1)
        for source, variant, model, reference in cells
    ]
    weights = np.array(shares) / [max(sizes[cell], 2 * _FULL_CELL) for cell in cells]
    unfamiliar = [row.reference is not None and row.model != observing.SEEN for row in rows]
    weights[unfamiliar] *= _UNFAMILIAR_WITH_REFERENCE
    same = np.array([row.lesson.same for row in rows])
    forms = np.unique([_form(row.signals) for row in rows], axis=0, return_inverse=True)[1]
    for form in np.unique(forms):
        alike = forms == form
        total = weights[alike].sum()
        for answer in (alike & same, alike & ~same):
            weights[answer] *= total / 2 / max(weights[answer].sum(), total / 20)
    return weights


def _form(signals: Signals) -> tuple[float, ...]:
    shared = ("lost.", "form.tokenised", "form.unaccented")
    return tuple(x for name, x in signals.conditions.items() if name.startswith(shared))


def fitted_scale(name: str, rows: Sequence[Row]) -> Scale:
    """The scale of this name, fitted on ``rows``."""
    same = np.array([row.lesson.same for row in rows])
    return fit_scale([row.signals for row in rows], same, _weights(rows), DESIGNS[name])


def fitted_scales(observed: Sequence[Observation]) -> dict[str, Scale]:
    """The two scales without a reference, and then the one that builds on them."""
    fitted = {}
    for name in (scales.WITH_MODEL, scales.WITHOUT_MODEL):
        rows = [row for row in rows_alone(observed) if scale_for(row.signals) == name]
        fitted[name] = fitted_scale(name, rows)
    among = list(rows_among(observed, fitted))
    return fitted | {scales.WITH_REFERENCE: fitted_scale(scales.WITH_REFERENCE, among)}
