"""The charts of a case report. On each, right or up is one author, and left or down is two."""

import math

import numpy as np
from markupsafe import Markup

from samehand.formats.reports.plots import DIFFERENT, INK, NEUTRAL, SAME, Chart
from samehand.stylometry.evidence.gathering import Standing
from samehand.stylometry.evidence.rolling import Rolling

_BINS_A_UNIT = 4


def ratio_ticks(reach: int) -> dict[float, str]:
    """A log10 likelihood ratio's axis, labelled in times."""
    return {
        power: f"{10 ** abs(power):,}×" if power else "even" for power in range(-reach, reach + 1)
    }


def standing_plot(standing: Standing, band: float) -> Markup:
    """Where the case falls among the calibration's same-author and different-author cases."""
    calibration, at = standing
    reach = math.ceil(max(calibration.bound, abs(at)))
    edges = np.linspace(-reach, reach, 2 * reach * _BINS_A_UNIT + 1)
    # The calibration keeps quantiles, from which any bin's share can be read off.
    shares = [
        np.diff(np.interp(edges, quantiles, np.linspace(0, 1, len(quantiles))))
        for quantiles in (calibration.different, calibration.same)
    ]
    top = 1.25 * max(float(each.max()) for each in shares)
    chart = Chart(
        "This case among the calibration cases",
        (-reach, reach),
        (0, top),
        x_label="← favours different authors          favours the same author →",
        x_ticks=ratio_ticks(reach),
        y_ticks={0: ""},
        size=(900, 210),
        left=24,
        right=24,
    )
    chart.legend([("cases by different authors", DIFFERENT), ("cases by one author", SAME)])
    chart.box((-band, band), (0, top), NEUTRAL, opacity=0.2, hint="cannot tell")
    half = 0.44 / _BINS_A_UNIT
    for heights, colour, width in zip(shares, (DIFFERENT, SAME), (-half, half), strict=True):
        for middle, height in zip((edges[1:] + edges[:-1]) / 2, heights, strict=True):
            if height > 0:
                chart.box((middle, middle + width), (0, height), colour, hint=f"{height:.0%}")
    chart.line([(at, 0), (at, top * 0.95)], INK)
    chart.dot((at, top * 0.95), INK, radius=5)
    anchor, shift = ("end", -10) if at > reach / 2 else ("start", 10)
    chart.label((at, top * 0.95), "this case", anchor=anchor, shift=(shift, 4), strong=True)
    return chart.svg()


def rolling_plot(rolling: Rolling, words: int, band: float, *, calibrated: bool) -> Markup:
    """The score of each window along a questioned text of ``words`` words."""
    furthest = max(abs(window.score) for window in rolling.windows)
    reach = max(math.ceil(furthest), 1) if calibrated else max(furthest * 1.15, 0.05)
    chart = Chart(
        "The score along the questioned text",
        (0, words),
        (-reach, reach),
        x_label="words from the start",
        y_ticks=ratio_ticks(int(reach)) if calibrated else None,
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
        hint = f"around word {window.word:,}: {window.score:+.2f}"
        chart.dot((window.word, window.score), colour, hint=hint)
    for turn in rolling.turns:
        chart.line([(turn.word, -reach), (turn.word, reach)], INK, dashed=True)
    return chart.svg()
