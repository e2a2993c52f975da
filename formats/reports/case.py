"""The report on one case."""

from collections.abc import Mapping, Sequence
from typing import Any, NamedTuple

from samehand.formats.reports import wording
from samehand.formats.reports.case_plots import rolling_plot, standing_plot
from samehand.formats.reports.page import render
from samehand.stylometry.calibration.terms import CONTEXT
from samehand.stylometry.core.records import Document
from samehand.stylometry.evidence.gathering import Evidence
from samehand.stylometry.evidence.habits import Habit
from samehand.stylometry.evidence.rolling import FEWEST_WORDS
from samehand.stylometry.evidence.shading import Excerpt
from samehand.stylometry.features.categories import CATEGORIES
from samehand.stylometry.prose.own import SHARED_TEXT
from samehand.stylometry.verifier.verdicts import Verdict

MARK = b'<meta name="generator" content="samehand case report">'
"""Near the top of every case report, so that one can be told from a user's own page."""
_MASKS = {"*": "word", "^": "Word"}
_SHADES = 3
# The deepest shade needs at least this much, so that noise is not painted as if it mattered.
_LEAST_FULL_SHADE, _LEAST_FULL_SHADE_IN_A_VOTE = 0.06, 0.01


class Bar(NamedTuple):
    """One contribution to the evidence, as the report draws it."""

    title: str
    note: str
    value: float
    length: float
    """As a share of the longest."""


def case_report(
    verdict: Verdict,
    evidence: Evidence,
    record: Mapping[str, Any],
    documents: Sequence[Document] = (),
) -> bytes:
    """The HTML page of one case. ``record`` is as in ``run.json``."""
    calibrated, words = verdict.log10_lr is not None, verdict.documents[-1]["words"]
    least = _LEAST_FULL_SHADE if calibrated else _LEAST_FULL_SHADE_IN_A_VOTE
    rolling = evidence.rolling
    left_out = [(each.name, omission) for each in documents for omission in each.left_out]
    return render(
        "case.html",
        verdict=verdict,
        evidence=evidence,
        record=record,
        calibrated=calibrated,
        said=wording.statement(verdict),
        demo=wording.demo_notice(record),
        warnings=map(wording.warning_parts, verdict.warnings),
        reference=wording.REFERENCES.get(verdict.reference, verdict.reference),
        method_title=wording.method_title,
        standings=[(each, standing_plot(each, evidence.band)) for each in evidence.standings],
        shared_text=[row for row in left_out if row[1].kind == SHARED_TEXT],
        left_out=[row for row in left_out if row[1].kind != SHARED_TEXT],
        bars=_bars(verdict),
        distances=_distances(verdict),
        # Other methods read the texts their own way, and the habits then only describe them.
        habits_are_weighed=bool(verdict.categories) or any("." in n for n in verdict.contributions),
        label_parts=_label_parts,
        excerpts=[(each, *_shades(each, least)) for each in evidence.excerpts],
        rolling=rolling and rolling_plot(rolling, words, evidence.band, calibrated=calibrated),
        fewest_rolling_words=FEWEST_WORDS,
        settings=wording.settings_line(record),
    )


def _bars(verdict: Verdict) -> list[Bar]:
    contributions = verdict.contributions
    longest = max([1.0, *map(abs, contributions.values())])
    ordered = sorted(contributions.items(), key=lambda part: (part[0] != CONTEXT, -part[1]))
    return [
        Bar(*wording.contribution_title(name, verdict), value, abs(value) / longest)
        for name, value in ordered
    ]


def _distances(verdict: Verdict) -> list[dict[str, Any]]:
    """Each category on a scale of its own: only the ratio of its two distances counts."""
    return [
        {
            **found,
            "name": name,
            "title": CATEGORIES[name].title,
            "longer": max(found["outer"], found["inner"]) or 1,
        }
        for name, found in verdict.categories.items()
    ]


def _label_parts(habit: Habit) -> list[tuple[str, bool]]:
    """The label's words, each with whether it stands for any word."""
    if habit.is_letters:
        return [(habit.label.replace(" ", "␣"), False)]
    example = habit.questioned.example or habit.known.example
    literal = example.match if example else ""
    return [
        (_MASKS[part], True) if part in _MASKS and part not in literal else (part, False)
        for part in habit.label.split(" ")
    ]


def _shades(excerpt: Excerpt, least: float) -> tuple[list[str], float]:
    """Each passage's class, and the weight that the deepest shade stands for."""
    full = max([least, *(abs(passage.weight) for passage in excerpt.passages)])
    depths = [round(_SHADES * passage.weight / full) for passage in excerpt.passages]
    return [f"{'for' if depth > 0 else 'against'}{abs(depth)}" for depth in depths], full
