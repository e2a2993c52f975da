"""The charts of a case report. On each, right or up is one author, and left or down is two."""

import math
from collections.abc import Mapping, Sequence
from typing import NamedTuple

import numpy as np
from markupsafe import Markup

from samehand.formats.reports.plots import DIFFERENT, INK, NEUTRAL, SAME, Chart
from samehand.formats.reports.wording import Scale, VerdictWording, contribution_title
from samehand.stylometry.evaluation.performance import Performance, tippett
from samehand.stylometry.explanation.habits import Habit, Habits
from samehand.stylometry.explanation.rescoring import CalibrationStanding, Evidence, Rolling
from samehand.stylometry.verifier.calibration import CONTEXT, STRENGTHS
from samehand.stylometry.verifier.verdicts import Verdict

_BINS_PER_UNIT = 4
_AXIS_LABEL = "← favours different authors          favours the same author →"
_STEP_OPACITIES = (0.2, 0.5, 0.85)
"""The opacity of the steps of a scale that a ratio can reach."""
# A step of the scale is named if it takes up this share of the axis.
_MIN_NAMED_SHARE = 0.07
_TIPPETT_POINTS = 300


def _ratio_ticks(limit: int) -> dict[float, str]:
    """Returns the ticks of a log10 likelihood ratio's axis, labelled as factors."""
    return {
        power: f"{10 ** abs(power):,}×" if power else "even" for power in range(-limit, limit + 1)
    }


def scale_plot(statement: VerdictWording, evidence: Evidence, scale: Scale) -> Markup | None:
    """Draws the ratio and its interval on the part of the verbal scale that ratios can reach."""
    at, ranges = statement.log10_lr, scale.ranges(evidence.band)
    if at is None:
        return None
    (low, high), band = statement.ends or (at, at), ranges[0][1]
    left = min(evidence.reach[0], low, -band)
    right = max(evidence.reach[1], high, band)
    ticks = {x: text for x, text in _ratio_ticks(len(STRENGTHS)).items() if left <= x <= right}
    chart = Chart(
        "The strength of the evidence",
        (left, right),
        (0, 1),
        x_label=_AXIS_LABEL,
        x_ticks=ticks,
        y_ticks={},
        size=(900, 112),
        left=24,
        right=24,
    )
    steps = [((-band, band), "cannot tell", NEUTRAL, _STEP_OPACITIES[0])]
    for (name, start, end), opacity in zip(ranges, _STEP_OPACITIES, strict=False):
        steps.append(((start, min(end, right)), name, SAME, opacity))
        steps.append(((max(-end, left), -start), name, DIFFERENT, opacity))
    for (start, end), name, colour, opacity in steps:
        if start < end:
            chart.box((start, end), (0, 0.7), colour, opacity=opacity, hint=name)
        if end - start > _MIN_NAMED_SHARE * (right - left):
            chart.label(((start + end) / 2, 0.85), name, anchor="middle")
    chart.line([(low, 0.35), (high, 0.35)], INK)
    for end in (low, high):
        chart.line([(end, 0.2), (end, 0.5)], INK)
    chart.dot((at, 0.35), INK, radius=7, hint="this case")
    return chart.svg()


def tippett_plot(measured: Performance, verdict: Verdict | None) -> Markup:
    """Draws a Tippett plot of the validation's problems, and marks the ``verdict``, if any."""
    same, different = measured.same.log10_lrs, measured.different.log10_lrs
    at = verdict.log10_lr if verdict else None
    ends = (at or 0, at or 0)  # A verdict of an earlier release has no interval.
    if verdict and verdict.log10_lr_low is not None and verdict.log10_lr_high is not None:
        ends = verdict.log10_lr_low, verdict.log10_lr_high
    limit = max(math.ceil(max(map(abs, (*same, *different, *ends)))), 1)
    curves = tippett(same, different, np.linspace(-limit, limit, _TIPPETT_POINTS))
    chart = Chart(
        "Tippett plot of the validation, with this case",
        (-limit, limit),
        (0, 1),
        x_label=_AXIS_LABEL,
        y_label="share with at least this ratio",
        x_ticks=_ratio_ticks(limit),
        y_ticks={share: f"{share:.0%}" for share in (0, 0.25, 0.5, 0.75, 1)},
        size=(900, 320),
        left=64,
        right=24,
    )
    by_two, by_one = "problems by two authors (left line)", "problems by one author (right line)"
    chart.legend([(by_two, DIFFERENT), (by_one, SAME)])
    chart.box(ends, (0, 1), NEUTRAL, opacity=0.15, hint="this case's 95% interval")
    chart.line([(0, 0), (0, 1)], NEUTRAL, dashed=True)
    for shares, colour in ((curves.different, DIFFERENT), (curves.same, SAME)):
        chart.line(zip(curves.thresholds.tolist(), shares.tolist(), strict=True), colour)
    if at is not None:
        chart.line([(at, 0), (at, 1)], INK)
        anchor, shift = ("end", -8) if at > limit / 2 else ("start", 8)
        chart.label((at, 0.5), "this case", anchor=anchor, shift=(shift, -6), strong=True)
    return chart.svg()


def standing_plot(standing: CalibrationStanding, band: float) -> Markup:
    """Marks the case on histograms of the calibration's same- and different-author cases."""
    calibration, at = standing
    limit = math.ceil(max(calibration.bound, abs(at)))
    edges = np.linspace(-limit, limit, 2 * limit * _BINS_PER_UNIT + 1)
    # The calibration keeps quantiles, from which any bin's share can be read off.
    shares = [
        np.diff(np.interp(edges, quantiles, np.linspace(0, 1, len(quantiles))))
        for quantiles in (calibration.different, calibration.same)
    ]
    top = 1.25 * max(float(each.max()) for each in shares)
    chart = Chart(
        "This case among the calibration cases",
        (-limit, limit),
        (0, top),
        x_label=_AXIS_LABEL,
        x_ticks=_ratio_ticks(limit),
        y_ticks={0: ""},
        size=(900, 210),
        left=24,
        right=24,
    )
    chart.legend([("cases by different authors", DIFFERENT), ("cases by one author", SAME)])
    chart.box((-band, band), (0, top), NEUTRAL, opacity=0.2, hint="cannot tell")
    half = 0.44 / _BINS_PER_UNIT
    for heights, colour, width in zip(shares, (DIFFERENT, SAME), (-half, half), strict=True):
        for middle, height in zip((edges[1:] + edges[:-1]) / 2, heights, strict=True):
            if height > 0:
                chart.box((middle, middle + width), (0, height), colour, hint=f"{height:.0%}")
    chart.line([(at, 0), (at, top * 0.95)], INK)
    chart.dot((at, top * 0.95), INK, radius=5)
    anchor, shift = ("end", -10) if at > limit / 2 else ("start", 10)
    chart.label((at, top * 0.95), "this case", anchor=anchor, shift=(shift, 4), strong=True)
    return chart.svg()


def rolling_plot(rolling: Rolling, words: int, band: float, *, calibrated: bool) -> Markup:
    """Draws the score of each window along a questioned text of ``words`` words."""
    furthest = max(abs(window.score) for window in rolling.windows)
    limit = max(math.ceil(furthest), 1) if calibrated else max(furthest * 1.15, 0.05)
    chart = Chart(
        "The score along the questioned text",
        (0, words),
        (-limit, limit),
        x_label="words from the start",
        y_ticks=_ratio_ticks(int(limit)) if calibrated else None,
        size=(900, 250),
        right=36,
    )
    if calibrated:
        chart.legend([("favours the known author", SAME), ("favours someone else", DIFFERENT)])
    chart.box((0, words), (-band, band), NEUTRAL, opacity=0.2, hint="cannot tell")
    chart.line([(0, 0), (words, 0)], NEUTRAL, dashed=True)
    chart.line([(window.word, window.score) for window in rolling.windows], NEUTRAL)
    for window in rolling.windows:
        takes_a_side = calibrated and abs(window.score) >= band
        colour = (SAME if window.score > 0 else DIFFERENT) if takes_a_side else NEUTRAL
        hint = f"around word {window.word:,}: {window.score:+z.2f}"
        chart.dot((window.word, window.score), colour, hint=hint)
    for turn in rolling.turns:
        chart.line([(turn.word, -limit), (turn.word, limit)], INK, dashed=True)
    return chart.svg()


# --- The contributions to a ratio, as bars

_HELD_BACK = "Held back", "The cases that the method was calibrated on cannot vouch for more"


class Bar(NamedTuple):
    """One contribution to the evidence, as a report draws it."""

    title: str
    note: str
    value: float
    length: float
    """As a share of the longest."""
    habit: Habit | None
    """An example from its family of features that points the same way."""


def contribution_bars(
    contributions: Mapping[str, float], habits: Habits | None = None, total: float | None = None
) -> list[Bar]:
    """Returns a bar for the starting point, if any, and then the others from highest to lowest.

    Given the log10 LR as ``total``, the bars' values add up to it at two decimals, and a last bar
    shows what the calibration's bound took off.

    >>> parts = {"hand.grammar": 0.626, "hand.wording": 0.628, "hand.punctuation": 0.627}
    >>> [bar.value for bar in contribution_bars(parts, total=1.881)]
    [0.63, 0.63, 0.62]
    """
    longest = max([1.0, *map(abs, contributions.values())])
    ordered = sorted(contributions.items(), key=lambda part: (part[0] != CONTEXT, -part[1]))
    bars = [
        Bar(
            *contribution_title(name, contributions),
            value,
            abs(value) / longest,
            _example_habit(name.partition(".")[2], value, habits),
        )
        for name, value in ordered
        if value or name != CONTEXT
    ]
    if total is None or not bars:
        return bars
    held_back = total - sum(contributions.values())
    if abs(held_back) >= 0.005:
        bars.append(Bar(*_HELD_BACK, held_back, min(abs(held_back) / longest, 1), None))
    values = _rounded_to_sum([bar.value for bar in bars], total)
    return [bar._replace(value=value) for bar, value in zip(bars, values, strict=True)]


def _rounded_to_sum(values: Sequence[float], total: float) -> list[float]:
    """Rounds to hundredths by the largest-remainder method, so that the values sum to ``total``."""
    hundredths = [math.floor(100 * value) for value in values]
    by_remainder = sorted(range(len(values)), key=lambda n: hundredths[n] - 100 * values[n])
    for number in by_remainder[: max(round(100 * round(total, 2)) - sum(hundredths), 0)]:
        hundredths[number] += 1
    return [each / 100 for each in hundredths]


def _example_habit(family: str, value: float, habits: Habits | None) -> Habit | None:
    if not habits or not value:
        return None
    candidates = habits.agreeing if value > 0 else habits.differing
    return next((habit for habit in candidates if habit.family == family), None)
