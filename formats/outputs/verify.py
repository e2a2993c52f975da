"""The files and the batch report that ``samehand verify`` writes."""

import heapq
from collections.abc import Callable, Iterable, Iterator, Mapping, Sequence
from dataclasses import dataclass
from typing import Any, NamedTuple

import numpy as np
from markupsafe import Markup
from numpy.typing import NDArray

from samehand.formats.outputs import results
from samehand.formats.outputs.results import PLAIN, VerdictFiles, verdicts_parquet
from samehand.formats.reports import wording
from samehand.formats.reports.case_plots import bars_of
from samehand.formats.reports.page import command_line, render
from samehand.formats.reports.plots import DIFFERENT, INK, NEUTRAL, SAME, Chart
from samehand.formats.storage.run_folder import RunFolder, Staged, facts_of, json_bytes
from samehand.formats.stored.model import reference_name, sha256
from samehand.stylometry.core.records import Rejection
from samehand.stylometry.evidence.metrics import Answers, wilson
from samehand.stylometry.evidence.summary import Outcome, answers_of
from samehand.stylometry.verifier.calibration import strength
from samehand.stylometry.verifier.verdicts import Verdict

# --- The report on a batch of problems.

MAX_LISTED_ROWS, MAX_LISTED_REJECTIONS = 1000, 200
_CARDS_OF_A_LARGE_BATCH = 50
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
    """The HTML page of a batch.

    ``outcomes`` and ``rejections`` are sorted by id; ``record`` is as in ``run.json``.

    An id that the record's ``pages`` names is linked to its case report. Any other is linked to a
    summary on this page, since a full report for each would take far longer than the verdicts.
    """
    rows, pages = _rows(outcomes, truth), record.get("pages", {})
    return render(
        "batch.html",
        summary=summary,
        record=record,
        demo=wording.demo_notice(record),
        references=wording.REFERENCES,
        measures=_MEASURES,
        plots=_plots(outcomes, rejections, truth),
        rows=[(each, truth.get(each.id), _is_wrong(each, truth)) for each in rows],
        cards=_with_cards(rows, truth, is_whole=len(rows) == len(outcomes)) - pages.keys(),
        calibrated=any(each.log10_lr is not None for each in outcomes),
        strength=strength,
        wording=wording,
        bars_of=bars_of,
        quote=lambda word: command_line([word]),
        pages=pages,
        rejections=rejections[:MAX_LISTED_REJECTIONS],
        settings=wording.settings_line(record),
    )


def _is_wrong(outcome: Outcome, truth: Mapping[str, bool]) -> bool:
    return outcome.score != 0.5 and truth.get(outcome.id) is (outcome.score < 0.5)


def _rows(outcomes: Sequence[Outcome], truth: Mapping[str, bool]) -> Sequence[Outcome]:
    """Picks the rows to list.

    In a large batch, these are the worst errors and the most confident verdicts.
    """
    if len(outcomes) <= MAX_LISTED_ROWS:
        return outcomes
    wrong = (each for each in outcomes if _is_wrong(each, truth))
    chosen = set(
        heapq.nlargest(MAX_LISTED_ROWS // 3, wrong, key=lambda each: abs(each.score - 0.5))
    )
    rest = sorted((each for each in outcomes if each not in chosen), key=lambda each: each.score)
    half = (MAX_LISTED_ROWS - len(chosen)) // 2
    return sorted(chosen.union(rest[:half], rest[-half:]), key=lambda each: each.id)


def _with_cards(rows: Sequence[Outcome], truth: Mapping[str, bool], *, is_whole: bool) -> set[str]:
    """Picks the ids that get a summary card: all of them, or in a large batch the most extreme."""
    striking = sorted(rows, key=lambda each: (not _is_wrong(each, truth), -abs(each.score - 0.5)))
    return {each.id for each in (rows if is_whole else striking[:_CARDS_OF_A_LARGE_BATCH])}


def _plots(
    outcomes: Sequence[Outcome], rejections: Sequence[Rejection], truth: Mapping[str, bool]
) -> dict[str, Markup]:
    labelled = [each for each in outcomes if each.id in truth]
    same = np.array([truth[each.id] for each in labelled], bool)
    scores = np.array([each.score for each in labelled or outcomes])
    plots = {"scores": score_plot(scores, same if labelled else None)} if outcomes else {}
    if same.any() and not same.all():
        # The rejected count as undecided here too, so that the area is the summary's AUC.
        unanswered = [Outcome(each.id) for each in rejections if each.id in truth]
        plots["roc"] = roc_plot(answers_of([*labelled, *unanswered], truth))
        if any(each.log10_lr is not None for each in labelled):
            log10_lrs = np.array([each.log10_lr or 0.0 for each in labelled])
            plots["calibration"] = calibration_plot(log10_lrs, same)
    return plots


_SQUARE = (420, 340)
_UNIT_TICKS = {0: "0", 0.25: "0.25", 0.5: "0.5", 0.75: "0.75", 1: "1"}
_SCORE_BINS, _MAX_ROC_POINTS = 20, 200


def score_plot(scores: NDArray[np.float64], same: NDArray[np.bool_] | None) -> Markup:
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


def roc_plot(answers: Answers) -> Markup:
    """True against false acceptances, as the threshold moves."""
    false_yes, true_yes = answers.roc()
    # Evenly along the curve, so that the long step over tied scores keeps both its ends.
    reached = np.floor((false_yes + true_yes) * _MAX_ROC_POINTS / 2)
    moves = np.diff(reached) > 0
    kept = np.append(True, moves) | np.append(moves, True)
    chart = _unit_square("ROC curve", "different-author problems accepted", "same-author accepted")
    chart.line(zip(false_yes[kept].tolist(), true_yes[kept].tolist(), strict=True), SAME)
    return chart.svg()


def calibration_plot(log10_lrs: NDArray[np.float64], same: NDArray[np.bool_]) -> Markup:
    """Draws a reliability diagram.

    The classes are weighted equally, since scores assume even odds.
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


# --- Stages the output files of a verification, for one case or a batch.


def stage_verdicts(
    folder: RunFolder,
    verdicts: Iterable[Verdict],
    files: VerdictFiles = PLAIN,
    shard: int = 0,
    csv_figures: Sequence[tuple[str, str]] = (),
) -> Iterator[Staged]:
    """One shard of verdicts, sorted by id, in each of the chosen formats."""
    ordered = sorted(verdicts, key=lambda verdict: verdict.id)
    contents: dict[str, Callable[[], bytes]] = {
        "jsonl": lambda: results.encoded(results.verdict_lines(ordered)),
        "csv": lambda: results.verdicts_csv(ordered, csv_figures),
        "parquet": lambda: verdicts_parquet(ordered, folder.run_id),
    }
    for format in files.formats:
        yield folder.stage(files.name(format, shard), contents[format]()), {}


def stage_scores(
    folder: RunFolder,
    summary: Mapping[str, Any],
    outcomes: Iterable[Outcome],
    rejections: Iterable[Rejection],
    *,
    pan13: bool,
) -> Iterator[Staged]:
    """The answers files, the rejections and the summary."""
    rejections = list(rejections)
    scores = {each.id: 0.5 for each in rejections} | {each.id: each.score for each in outcomes}
    files = results.answer_files(sorted(scores.items()), pan13=pan13)
    files[results.SUMMARY] = json_bytes(summary)
    return results.stage_results(folder, files, rejections)


def stage_batch_report(
    folder: RunFolder,
    summary: Mapping[str, Any],
    outcomes: Iterable[Outcome],
    rejections: Iterable[Rejection],
    truth: Mapping[str, bool],
    record: Mapping[str, Any],
) -> Staged:
    """The page that sums up a run's verdicts."""
    ordered = sorted(rejections, key=lambda each: each.id)
    page = batch_report(summary, sorted(outcomes), ordered, truth, record)
    return folder.stage(results.REPORT, page), {}


def stage_references(folder: RunFolder, packed: Mapping[str, bytes]) -> Iterator[Staged]:
    """Stages the packed references, and records their hashes in ``run.json``."""
    files = dict(sorted(packed.items()))
    hashes = {code: sha256(data) for code, data in files.items()}
    for code, data in files.items():
        yield folder.stage(reference_name(code), data), {"references": hashes}


class Scores(NamedTuple):
    """The part of a run's results that is small enough for one process to hold."""

    summary: Mapping[str, Any]
    outcomes: Sequence[Outcome]
    rejections: Sequence[Rejection]
    truth: Mapping[str, bool]


Reporter = Callable[[Scores, Mapping[str, Any]], Iterable[Staged]]
"""Stages a run's pages, given its scores and what ``run.json`` will say."""


@dataclass(frozen=True)
class RunWriter:
    """Stages a verification's files in ``folder``.

    ``record`` has the initial fields of ``run.json``.
    """

    folder: RunFolder
    record: Mapping[str, Any]
    pan13: bool
    files: VerdictFiles = PLAIN

    def stage_verdicts(self, verdicts: Iterable[Verdict]) -> list[Staged]:
        """Every verdict file, for a run whose verdicts one process holds."""
        ordered = sorted(verdicts, key=lambda verdict: verdict.id)
        columns = results.figure_columns(ordered)
        shards: list[list[Verdict]] = [[] for _ in range(self.files.shards)]
        for verdict in ordered:
            shards[self.files.shard_of(verdict.id)].append(verdict)
        input_hash = results.input_hash(map(results.problem_hash, ordered))
        staged: list[Staged] = [(None, {"input_sha256": input_hash})]
        for number, own in enumerate(shards):
            staged += stage_verdicts(self.folder, own, self.files, number, columns)
        return staged

    def finish(
        self, earlier: Iterable[Staged], scores: Scores, report: Reporter | None = None
    ) -> list[Staged]:
        """Adds the answers, the summary, the rejections and the report to the ``earlier`` files."""
        staged = list(earlier)
        staged += stage_scores(
            self.folder, scores.summary, scores.outcomes, scores.rejections, pan13=self.pan13
        )
        report = report or self.stage_batch_report
        return [*staged, *report(scores, {**self.record, **facts_of(staged)})]

    def stage_batch_report(self, scores: Scores, record: Mapping[str, Any]) -> list[Staged]:
        """The default `Reporter`: one page for all the problems."""
        return [stage_batch_report(self.folder, *scores, record)]
