"""The report on one case."""

from collections.abc import Mapping, Sequence
from typing import Any

import numpy as np

from samehand.formats.reports import wording
from samehand.formats.reports.case_plots import (
    contribution_bars,
    rolling_plot,
    scale_plot,
    standing_plot,
    tippett_plot,
)
from samehand.formats.reports.page import render
from samehand.formats.reports.wording import DEFAULT_SCALE, Scale
from samehand.stylometry.core.records import Document
from samehand.stylometry.evaluation.validation import DISAGREES, Validation
from samehand.stylometry.explanation.habits import Habit
from samehand.stylometry.explanation.rescoring import MIN_WORDS, Evidence, ShadedExcerpt
from samehand.stylometry.features.categories import CATEGORIES
from samehand.stylometry.filtering.own_prose import SHARED_TEXT
from samehand.stylometry.verifier.verdicts import Verdict

_SHADES = 3
_FULL_SHADE_QUANTILE = 0.9
# The deepest shade needs at least this much, so that noise is not painted as if it mattered.
_MIN_FULL_SHADE, _MIN_FULL_SHADE_IN_A_VOTE = 0.06, 0.01


def case_report(
    verdict: Verdict,
    evidence: Evidence,
    record: Mapping[str, Any],
    documents: Sequence[Document] = (),
    *,
    validation: Validation | None = None,
    searched: Sequence[Habit] = (),
    verbal_scale: Scale = DEFAULT_SCALE,
    template: str = "case.html",
    **extra: Any,
) -> bytes:
    """Renders the page on one case. ``record`` is as in ``run.json``.

    ``searched`` has the examiner's own terms. Any other ``template`` gets the same context as the
    default one, and ``extra``.
    """
    calibrated, words = verdict.log10_lr is not None, verdict.documents[-1]["words"]
    min_full_shade = _MIN_FULL_SHADE if calibrated else _MIN_FULL_SHADE_IN_A_VOTE
    rolling = evidence.rolling
    verdict_text = wording.word_verdict(verdict, validation, verbal_scale)
    left_out = [(each.name, omission) for each in documents for omission in each.left_out]
    measured = validation.performance if validation else None
    # The conclusion itself says where the validation has cut the ratio down.
    cautions = [w for w in validation.warnings if w.kind != DISAGREES] if validation else []
    context = {
        "verdict": verdict,
        "evidence": evidence,
        "record": record,
        "calibrated": calibrated,
        "verdict_text": verdict_text,
        "tone": wording.tone(verdict_text.verdict, verdict_text.log10_lr),
        "scale": scale_plot(verdict_text, evidence, verbal_scale),
        "verbal_scale": verbal_scale,
        "wording": wording,
        "demo": wording.demo_notice(record),
        "warnings": list(map(wording.warning_parts, verdict.warnings)),
        "turns": rolling.turns if rolling and not verdict_text.withheld else [],
        "reference": wording.REFERENCES.get(verdict.reference, verdict.reference),
        "standings": [(each, standing_plot(each, evidence.band)) for each in evidence.standings],
        "validation": validation,
        "validation_warnings": list(map(wording.warning_parts, cautions)),
        "tippett": measured and tippett_plot(measured, None if verdict_text.withheld else verdict),
        "shared_text": [row for row in left_out if row[1].kind == SHARED_TEXT],
        "left_out": [row for row in left_out if row[1].kind != SHARED_TEXT],
        "bars": contribution_bars(verdict.contributions, evidence.habits, verdict.log10_lr),
        "searched": searched,
        "categories": CATEGORIES,
        # Other methods read the texts their own way, and the habits then only describe them.
        "habits_are_weighed": verdict.categories or any("." in n for n in verdict.contributions),
        "excerpts": [(each, *_shades(each, min_full_shade)) for each in evidence.excerpts],
        "rolling": rolling and rolling_plot(rolling, words, evidence.band, calibrated=calibrated),
        "fewest_rolling_words": MIN_WORDS,
        "settings": wording.settings_line(record),
    }
    return render(template, **context | extra)


def _shades(excerpt: ShadedExcerpt, min_full_shade: float) -> tuple[list[str], float]:
    """Returns each passage's CSS class, and the weight that the deepest shade stands for."""
    weights = np.array([passage.weight for passage in excerpt.passages])
    # Not the largest, since one sentence would then wash out all the others.
    full = max(min_full_shade, float(np.quantile(np.abs(weights), _FULL_SHADE_QUANTILE)))
    depths = np.rint(_SHADES * np.clip(weights / full, -1, 1)).astype(int).tolist()
    return [f"{'for' if depth > 0 else 'against'}{abs(depth)}" for depth in depths], full
