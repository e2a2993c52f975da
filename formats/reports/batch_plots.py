"""The charts of a batch report. Their size does not grow with the batch."""

import numpy as np
from markupsafe import Markup
from numpy.typing import NDArray

from samehand.formats.reports.plots import DIFFERENT, INK, NEUTRAL, SAME, Chart
from samehand.stylometry.evaluation.metrics import Answers
from samehand.stylometry.evaluation.shares import wilson

_SQUARE = (420, 340)
_UNIT_TICKS = {0: "0", 0.25: "0.25", 0.5: "0.5", 0.75: "0.75", 1: "1"}
_SCORE_BINS, _MOST_ROC_POINTS = 20, 200


def score_plot(scores: NDArray[np.float64], same: NDArray[np.bool_] | None) -> Markup:
    """A histogram of the scores.

    Decided scores only: the undecided would all pile up at 0.5.
    """
    decided = scores != 0.5
    groups = [("decided problems", NEUTRAL, decided)]
    if same is not None:
        groups = [
            ("truly different authors", DIFFERENT, decided & ~same),
            ("truly one author", SAME, decided & same),
        ]
    counts = [np.histogram(scores[which], _SCORE_BINS, (0, 1))[0].tolist() for *_, which in groups]
    top = max(5, *map(max, counts))
    chart = Chart(
        "How many problems have each score",
        (0, 1),
        (0, top),
        x_label="← different authors          score          same author →",
        y_label="problems",
        x_ticks=_UNIT_TICKS,
        size=(900, 230),
        left=64,
    )
    chart.legend([(title, colour) for title, colour, _ in groups])
    width = 0.9 / _SCORE_BINS / len(groups)
    for place, ((_, colour, _), heights) in enumerate(zip(groups, counts, strict=True)):
        for index, height in enumerate(heights):
            left = (index + 0.05) / _SCORE_BINS + place * width
            if height:
                chart.box((left, left + width), (0, height), colour, hint=f"{height:,}")
    chart.line([(0.5, 0), (0.5, top)], INK, dashed=True)
    return chart.svg()


def roc_plot(answers: Answers) -> Markup:
    """True against false acceptances, as the threshold moves."""
    false_yes, true_yes = answers.roc()
    # Evenly along the curve, so that the long step over tied scores keeps both its ends.
    reached = np.floor((false_yes + true_yes) * _MOST_ROC_POINTS / 2)
    moves = np.diff(reached) > 0
    kept = np.append(True, moves) | np.append(moves, True)
    chart = _unit_square("ROC curve", "different-author problems accepted", "same-author accepted")
    chart.line(zip(false_yes[kept].tolist(), true_yes[kept].tolist(), strict=True), SAME)
    return chart.svg()


def calibration_plot(log10_lrs: NDArray[np.float64], same: NDArray[np.bool_]) -> Markup:
    """The stated probabilities against the shares that came true.

    Scores assume even odds, so each class is given half the weight.
    """
    stated = 1 / (1 + 10**-log10_lrs)
    weights = np.where(same, 1 / same.sum(), 1 / (~same).sum())
    count = min(max(len(stated) // 30, 3), 10)
    bins = np.minimum((stated * count).astype(int), count - 1)
    chart = _unit_square("Calibration", "stated probability of one author", "share by one author")
    for index in range(count):
        if (inside := bins == index).any():
            own = weights[inside]
            x, y = (float(np.average(each[inside], weights=own)) for each in (stated, same))
            low, high = wilson(y, float(own.sum() ** 2 / (own**2).sum()))
            chart.line([(x, low), (x, high)], NEUTRAL)
            chart.dot((x, y), SAME, hint=f"{len(own):,} problems")
    return chart.svg()


def _unit_square(title: str, x_label: str, y_label: str) -> Chart:
    chart = Chart(
        title,
        (0, 1),
        (0, 1),
        x_label=x_label,
        y_label=y_label,
        x_ticks=_UNIT_TICKS,
        y_ticks=_UNIT_TICKS,
        size=_SQUARE,
    )
    chart.line([(0, 0), (1, 1)], NEUTRAL, dashed=True)
    return chart
