"""The report on a batch of problems: its metrics, plots and list of verdicts."""

import heapq
from collections.abc import Mapping, Sequence
from typing import Any

import numpy as np
from markupsafe import Markup
from numpy.typing import NDArray

from samehand.formats.reports import wording
from samehand.formats.reports.case_plots import contribution_bars
from samehand.formats.reports.page import command_line, render
from samehand.formats.reports.plots import DIFFERENT, INK, NEUTRAL, SAME, Chart
from samehand.stylometry.core.records import Rejection
from samehand.stylometry.evaluation.metrics import Answers, wilson
from samehand.stylometry.evaluation.summary import Outcome, answers_of
from samehand.stylometry.verifier.calibration import strength

MAX_LISTED_ROWS = 1000
_MAX_LISTED_REJECTIONS = 200
_MAX_CARDS = 50
_UNIT_TICKS = {0: "0", 0.25: "0.25", 0.5: "0.5", 0.75: "0.75", 1: "1"}
_SCORE_BINS = 20
_MAX_ROC_POINTS = 200
_MEASURES = {
    "accuracy": ("Accuracy", "The share that is right; undecided counts as wrong"),
    "auc": ("AUC", "How often a same-author problem outscores a different-author one"),
    "c_at_1": ("c@1", "Accuracy, with some credit for leaving a problem undecided"),
    "final": ("Final", "AUC times c@1, by which PAN 2014 ranked"),
    "f1": ("F1", "Precision and recall of “same author”, among the decided"),
    "f_05_u": ("F0.5u", "Like F1, but hardest on a false “same author”"),
    "brier": ("Brier", "The scores' mean squared error; lower is better"),
    "cllr": ("Cllr", "The cost of the likelihood ratios; lower is better, and 1 is no help"),
}


def batch_report(
    summary: Mapping[str, Any],
    outcomes: Sequence[Outcome],
    rejections: Sequence[Rejection],
    truth: Mapping[str, bool],
    record: Mapping[str, Any],
) -> bytes:
    """Renders the page on a batch.

    ``outcomes`` and ``rejections`` are sorted by id; ``record`` is as in ``run.json``.

    An id that the record's ``pages`` names is linked to its case report. Any other is linked to a
    summary on this page, since a full report for each would take far longer than the verdicts.
    """
    rows, pages = _listed_rows(outcomes, truth), record.get("pages", {})
    return render(
        "batch.html",
        summary=summary,
        record=record,
        demo=wording.demo_notice(record),
        measures=_MEASURES,
        plots=_plots(outcomes, rejections, truth),
        rows=[(each, truth.get(each.id), _is_wrong(each, truth)) for each in rows],
        cards=_ids_with_cards(rows, truth, is_whole=len(rows) == len(outcomes)) - pages.keys(),
        calibrated=any(each.log10_lr is not None for each in outcomes),
        strength=strength,
        wording=wording,
        contribution_bars=contribution_bars,
        quote=lambda word: command_line([word]),
        pages=pages,
        rejections=rejections[:_MAX_LISTED_REJECTIONS],
        settings=wording.settings_line(record),
    )


def _is_wrong(outcome: Outcome, truth: Mapping[str, bool]) -> bool:
    return outcome.score != 0.5 and truth.get(outcome.id) is (outcome.score < 0.5)


def _listed_rows(outcomes: Sequence[Outcome], truth: Mapping[str, bool]) -> Sequence[Outcome]:
    """Picks the rows to list: in a large batch, the worst errors and the extreme scores."""
    if len(outcomes) <= MAX_LISTED_ROWS:
        return outcomes
    wrong = (each for each in outcomes if _is_wrong(each, truth))
    worst = heapq.nlargest(MAX_LISTED_ROWS // 3, wrong, key=lambda each: abs(each.score - 0.5))
    chosen = set(worst)
    rest = sorted((each for each in outcomes if each not in chosen), key=lambda each: each.score)
    half = (MAX_LISTED_ROWS - len(chosen)) // 2
    return sorted(chosen.union(rest[:half], rest[-half:]), key=lambda each: each.id)


def _ids_with_cards(
    rows: Sequence[Outcome], truth: Mapping[str, bool], *, is_whole: bool
) -> set[str]:
    """Picks the ids that get a summary card: all of them, or in a large batch the most extreme."""
    striking = sorted(rows, key=lambda each: (not _is_wrong(each, truth), -abs(each.score - 0.5)))
    return {each.id for each in (rows if is_whole else striking[:_MAX_CARDS])}


def _plots(
    outcomes: Sequence[Outcome], rejections: Sequence[Rejection], truth: Mapping[str, bool]
) -> dict[str, Markup]:
    labelled = [each for each in outcomes if each.id in truth]
    same = np.array([truth[each.id] for each in labelled], bool)
    scores = np.array([each.score for each in labelled or outcomes])
    plots = {"scores": _score_plot(scores, same if labelled else None)} if outcomes else {}
    if same.any() and not same.all():
        # The rejected count as undecided here too, so that the area is the summary's AUC.
        unanswered = [Outcome(each.id) for each in rejections if each.id in truth]
        plots["roc"] = _roc_plot(answers_of([*labelled, *unanswered], truth))
        if any(each.log10_lr is not None for each in labelled):
            log10_lrs = np.array([each.log10_lr or 0.0 for each in labelled])
            plots["calibration"] = _calibration_plot(log10_lrs, same)
    return plots


def _score_plot(scores: NDArray[np.float64], same: NDArray[np.bool_] | None) -> Markup:
    """Draws a histogram of the scores, without the undecided ones, which are all 0.5."""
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


def _roc_plot(answers: Answers) -> Markup:
    """Draws the ROC curve, thinned to about `_MAX_ROC_POINTS` points."""
    false_positive, true_positive = answers.roc()
    # Evenly along the curve, so that the long step over tied scores keeps both its ends.
    reached = np.floor((false_positive + true_positive) * _MAX_ROC_POINTS / 2)
    moves = np.diff(reached) > 0
    kept = np.append(True, moves) | np.append(moves, True)
    chart = _unit_square("ROC curve", "different-author problems accepted", "same-author accepted")
    chart.line(zip(false_positive[kept].tolist(), true_positive[kept].tolist(), strict=True), SAME)
    return chart.svg()


def _calibration_plot(log10_lrs: NDArray[np.float64], same: NDArray[np.bool_]) -> Markup:
    """Draws a reliability diagram. The classes weigh equally, since scores assume even odds."""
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
        size=(420, 340),
    )
    chart.line([(0, 0), (1, 1)], NEUTRAL, dashed=True)
    return chart
