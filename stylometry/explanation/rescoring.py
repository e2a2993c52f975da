"""Gathers the evidence for a case report, which includes rescoring parts of the questioned text."""

import re
from collections.abc import Iterable, Iterator, Sequence
from dataclasses import dataclass, field, replace
from functools import cached_property
from itertools import groupby, pairwise
from typing import Any, NamedTuple

import numpy as np

from samehand.stylometry.core.cases import Case
from samehand.stylometry.core.figures import Figures, bounded
from samehand.stylometry.core.records import Document, Problem
from samehand.stylometry.evaluation.metrics import wilson
from samehand.stylometry.explanation.habits import Habits, habits_of
from samehand.stylometry.text.languages import language
from samehand.stylometry.text.splitting import nearest_space, sampled, sentence_starts
from samehand.stylometry.text.tokens import Tokens, word_starts
from samehand.stylometry.verifier.calibration import Calibration, terms_of
from samehand.stylometry.verifier.intervals import attainable_range
from samehand.stylometry.verifier.measuring import figures_of, lengths_of
from samehand.stylometry.verifier.pieces import Piece, assemble, cut, extract_all
from samehand.stylometry.verifier.settings import VerifierSettings
from samehand.stylometry.verifier.verdicts import Judge, Verdict

MAX_CHARACTERS = 100_000
"""The limit on either side. A longer one is sampled, in `_PASSAGES` evenly spread passages."""
_PASSAGES = 10
_MAX_DOCUMENTS = 40
_SCORE_BATCH = 32


def _capped_known(known: tuple[Document, ...]) -> tuple[Document, ...]:
    """Samples the known texts down to `MAX_CHARACTERS`; returns ``known`` itself if they fit."""
    if sum(len(document.text) for document in known) <= MAX_CHARACTERS:
        return known
    # By length and content, so that file names change nothing and short texts leave their share.
    chosen = sorted(known, key=lambda document: (len(document.text), document.text))
    chosen, room = chosen[-_MAX_DOCUMENTS:], MAX_CHARACTERS
    for index, document in enumerate(chosen):
        share = room // (len(chosen) - index)
        chosen[index] = replace(document, text=sampled(document.text, share, _PASSAGES))
        room -= len(chosen[index].text)
    return tuple(chosen)


class Rescorer:
    """Scores other texts in place of a case's questioned text.

    ``problem`` is normalized, and ``case`` has been measured, so it has its references.
    """

    def __init__(self, problem: Problem, case: Case, verdict: Verdict, judge: Judge) -> None:
        self.judge = judge.for_language(verdict.language)
        self.settings, self.verdict = judge.settings, verdict
        self._measured = case
        self._counted: dict[Piece, Any] = {}
        self._problem = replace(problem, known=_capped_known(problem.known))
        self.known_is_sampled = self._problem.known is not problem.known
        self.case = case
        """The case itself, or a sample of it if it is long."""
        if self.known_is_sampled or len(problem.questioned.text) > MAX_CHARACTERS:
            sample = sampled(problem.questioned.text, MAX_CHARACTERS, _PASSAGES)
            (self.case,) = self._assembled([sample])
            if case.reference:
                self.case.own_passages = case.own_passages

    @cached_property
    def calibrations(self) -> list[Calibration]:
        """The calibrations that gave the verdict; empty under a vote."""
        if self.verdict.log10_lr is None:
            return []
        lengths = lengths_of(self._measured)
        return self.judge.select_calibrations(self.verdict.methods, lengths, self.verdict.reference)

    @property
    def is_quick(self) -> bool:
        """Whether the methods are fast ones. Timing them would make reports irreproducible."""
        return set(self.verdict.methods) <= set(VerifierSettings().possible_methods)

    def weigh(self, texts: Iterable[str], *, as_long_as: str | None = None) -> list[float]:
        """Returns the unbounded score of each text, as if it were the questioned one.

        With ``as_long_as``, all are scored at that text's length, so that only style differs. A
        method's own bounds are then lifted too, since a ratio at its bound cannot move.
        """
        lengths = lengths_of(self._assembled([as_long_as])[0]) if as_long_as else None
        zero = 0.0 if self.calibrations else self.settings.voter.turning_point()
        weights = []
        for case, figures in self._figures(list(texts)):
            size = lengths or lengths_of(case)
            found = self.judge.unbounded_ratio(figures, size, self.verdict.reference)
            own = next(iter(figures.values())) if as_long_as and len(figures) == 1 else {}
            weights.append(own.get("ratio.unbounded", found - zero))
        return weights

    def on_scale(self, weight: float) -> float:
        """Bounds a raw score as a verdict's log10 LR is bounded."""
        bounds = [calibration.bound for calibration in self.calibrations]
        return bounded(weight, min(bounds)) if bounds else weight

    def _figures(self, texts: list[str]) -> Iterator[tuple[Case, dict[str, Figures]]]:
        for start in range(0, len(texts), _SCORE_BATCH):
            cases = self._assembled(texts[start : start + _SCORE_BATCH], self.case)
            yield from zip(cases, figures_of(cases, self.settings), strict=True)

    def _assembled(self, texts: list[str], original: Case | None = None) -> list[Case]:
        problems = (replace(self._problem, questioned=Document("", text)) for text in texts)
        parts = [list(cut(problem, self.settings)) for problem in problems]
        pieces = {piece: self._counted.get(piece) for some in parts for piece, _ in some}
        new = (piece for piece, counts in pieces.items() if counts is None)
        # Only the last batch's counts are kept, and with them the known side's.
        self._counted = pieces | extract_all(new, self.settings, lambda _: self._measured.reference)
        counted = ([(slot, self._counted[piece]) for piece, slot in some] for some in parts)
        cases = (assemble(some, self.settings.seed).case for some in counted)
        # Every variant keeps the measured case's reference and language models.
        return [
            replace(
                self._measured,
                known=case.known,
                known_names=case.known_names,
                questioned=case.questioned,
                chunks=case.chunks,
                original=original,
            )
            for case in cases
        ]


# --- The rolling score

MIN_WORDS = 1200
"""A shorter text gets no rolling score."""
_WINDOWS_END_TO_END = 6  # A window is this fraction of the text, within the next two limits.
_SMALLEST_WINDOW, _LARGEST_WINDOW = 400, 2500
_STEPS_IN_A_WINDOW = 4
_MAX_WINDOWS, _MAX_SLOW_WINDOWS = 100, 24
_DECISIVE_LOG10_LR = 0.6  # A window favours a verdict from a likelihood ratio of 4.
_QUOTED_CHARACTERS = 70


class ScoredWindow(NamedTuple):
    """A stretch of the questioned text, in characters, with its own score."""

    start: int
    end: int
    word: int
    """About how many words lie before its middle."""
    score: float


class Turn(NamedTuple):
    """A place where the windows change from favouring one verdict to the other."""

    word: int
    to_same: bool
    quotation: str


class Rolling(NamedTuple):
    """The windows along a text, and the places where they change sides."""

    windows: list[ScoredWindow]
    window_words: int
    has_gaps: bool
    turns: list[Turn]


def rolling_score(text: str, words: int, rescorer: Rescorer) -> Rolling | None:
    """Scores overlapping windows of the questioned text; None if it is too short."""
    if words < MIN_WORDS:
        return None
    window_words = min(max(words // _WINDOWS_END_TO_END, _SMALLEST_WINDOW), _LARGEST_WINDOW)
    size = len(text) * window_words // words
    most = _MAX_WINDOWS if rescorer.is_quick else _MAX_SLOW_WINDOWS
    steps = min(round((len(text) - size) * _STEPS_IN_A_WINDOW / size), most - 1)
    starts = [(len(text) - size) * step // steps for step in range(steps + 1)]
    edges = [(_snap_to_word(text, at), _snap_to_word(text, at + size)) for at in starts]
    weights = rescorer.weigh(text[start:end].strip() for start, end in edges)
    places = words_before(text, words, [(start + end) // 2 for start, end in edges])
    windows = [
        ScoredWindow(*edge, place, rescorer.on_scale(weight))
        for edge, place, weight in zip(edges, places, weights, strict=True)
    ]
    # A vote makes no allowance for a window's shortness, so its side means little.
    turns = find_turns(windows, text) if rescorer.calibrations else []
    return Rolling(windows, window_words, starts[1] > size, turns)


def find_turns(windows: Sequence[ScoredWindow], text: str) -> list[Turn]:
    """Returns the places where the windows change from one verdict to the other.

    A stretch counts once it outlasts one window, since overlapping windows err together.
    """
    sided = [window for window in windows if abs(window.score) >= _DECISIVE_LOG10_LR]
    runs = [list(run) for _, run in groupby(sided, key=lambda window: window.score > 0)]
    stretches = [run for run in runs if len(run) >= _STEPS_IN_A_WINDOW]
    turns = []
    for before, after in pairwise(stretches):
        last, first = before[-1], after[0]
        if (last.score > 0) != (first.score > 0):
            at = nearest_space(text, (last.start + last.end + first.start + first.end) // 4)
            quotation = text[at : nearest_space(text, at + _QUOTED_CHARACTERS)].strip()
            turns.append(Turn((last.word + first.word) // 2, first.score > 0, quotation))
    return turns


def words_before(text: str, words: int, positions: Sequence[int]) -> list[int]:
    """How many of the text's ``words`` come before each position."""
    starts = word_starts(text)
    return (words * starts.searchsorted(positions) // max(len(starts), 1)).tolist()


def _snap_to_word(text: str, position: int) -> int:
    return nearest_space(text, position) if 0 < position < len(text) else position


# --- Shading: what each sentence adds, found by leaving it out

_WHOLE_CHARACTERS = 40_000
_MAX_PASSAGES, _MAX_SLOW_PASSAGES = 80, 20
_MIN_PASSAGES = 4
# Every passage costs one reading of the rest of the text.
_CHARACTERS_READ = 600_000
_SHORTEST_PASSAGE = 25


class ShadedPassage(NamedTuple):
    """A sentence or a few, with what they add to the evidence."""

    paragraphs: list[str]
    """Its text, cut where a new paragraph begins."""
    weight: float
    """Its ablation score: the fall when it is removed, less the mean fall for its length."""


class ShadedExcerpt(NamedTuple):
    """A part of the questioned text, as a report shades it."""

    kind: str
    """``whole``; or the ``highest`` or ``lowest`` window of a longer text, or its ``opening``."""
    first_word: int
    passages: list[ShadedPassage]


def _shaded_excerpts(
    text: str, words: int, rolling: Rolling | None, rescorer: Rescorer
) -> list[ShadedExcerpt]:
    """Weighs the questioned text's passages, or those of two windows if it is long."""
    most = _MAX_PASSAGES if rescorer.is_quick else _MAX_SLOW_PASSAGES
    if len(text) <= _WHOLE_CHARACTERS:
        paragraphs = [found.end() for found in re.finditer("\n", text)]
        return [ShadedExcerpt("whole", 0, _weigh_passages(text, paragraphs, most, rescorer))]
    spans = {(0, _WHOLE_CHARACTERS): "opening"}
    if rolling:
        lowest, *_, highest = sorted(rolling.windows, key=lambda window: window.score)
        spans = {highest[:2]: "highest", lowest[:2]: "lowest"}
    return [
        ShadedExcerpt(
            kind,
            words_before(text, words, [start])[0],
            _weigh_passages(text[start:end][:_WHOLE_CHARACTERS].strip(), [], most // 2, rescorer),
        )
        for (start, end), kind in sorted(spans.items())
    ]


def _weigh_passages(
    text: str, breaks: list[int], most: int, rescorer: Rescorer
) -> list[ShadedPassage]:
    most = max(min(most, _CHARACTERS_READ // len(text)), _MIN_PASSAGES)
    spans = list(pairwise(_passage_edges(text, rescorer.verdict.language, most)))
    rests = [(text[:start] + text[end:]).strip() or text for start, end in spans]
    whole, *without = rescorer.weigh([text, *rests], as_long_as=text)
    # Any cut also shortens the text. What the cuts lose on average is put down to that.
    surplus = sum(whole - rest for rest in without) / len(text)
    passages = []
    for (start, end), rest in zip(spans, without, strict=True):
        edges = [start, *(at for at in breaks if start <= at < end), end]
        weight = whole - rest - surplus * (end - start)
        passages.append(ShadedPassage([text[a:b] for a, b in pairwise(edges)], weight))
    return passages


def _passage_edges(text: str, code: str, most: int) -> list[int]:
    """Cuts a text at sentence starts, into at most ``most`` passages."""
    tokens = Tokens(text)
    firsts = tokens.starts[sentence_starts(tokens, language(code).abbreviation_codes)].tolist()
    spaced = text.replace("\n", " ")
    # Back to the space before, so that an opening quotation mark goes with its sentence.
    places = [spaced.rfind(" ", max(at - 4, 0), at) + 1 or at for at in firsts[1:]]
    if len(places) + 1 < _MIN_PASSAGES:
        places = [nearest_space(text, len(text) * part // most) + 1 for part in range(1, most)]
    if len(places) >= most:
        targets = (len(text) * part // most for part in range(1, most))
        places = [min(places, key=lambda at: abs(at - target)) for target in targets]
    cuts = [0]
    for at in places:
        if min(at - cuts[-1], len(text) - at) >= _SHORTEST_PASSAGE:
            cuts.append(at)
    return [*cuts, len(text)]


# --- All the evidence on a case


class CalibrationStanding(NamedTuple):
    """Where a case falls among the cases that one calibration was fitted on."""

    calibration: Calibration
    log10_lr: float

    @property
    def shares(self) -> tuple[float, float]:
        """The shares of same-author and different-author cases with a ratio at least as extreme."""
        sign = 1 if self.log10_lr >= 0 else -1

        def as_far(quantiles: Sequence[float]) -> float:
            ordered = np.sort(sign * np.array(quantiles))
            return float(np.interp(sign * self.log10_lr, ordered, np.linspace(1, 0, len(ordered))))

        return as_far(self.calibration.same), as_far(self.calibration.different)

    def interval_of(self, share: float) -> tuple[float, float]:
        """Returns the 95% interval of one of `shares`, assuming half the cases of each kind."""
        return wilson(share, self.calibration.cases / 2)


@dataclass(frozen=True)
class Evidence:
    """What a case report shows beside the verdict."""

    standings: list[CalibrationStanding] = field(default_factory=list)
    """One for each calibration that gave the verdict; none under a vote."""
    band: float = 0.0
    """A smaller |log10 LR| is undecided."""
    habits: Habits | None = None
    excerpts: list[ShadedExcerpt] = field(default_factory=list)
    rolling: Rolling | None = None
    known_is_sampled: bool = False
    questioned_is_sampled: bool = False
    """Whether the habits were counted in a sample of the questioned text."""
    reach: tuple[float, float] = (0.0, 0.0)
    """The lowest and highest log10 LR that a case like this could have got."""


def gather_evidence(
    problem: Problem,
    case: Case,
    verdict: Verdict,
    judge: Judge,
    *,
    shading: bool = True,
    source: Problem | None = None,
) -> Evidence:
    """Computes the evidence behind a verdict on a normalized problem.

    Without ``shading`` nothing is rescored, which saves nearly all of the time. Habits are quoted
    from ``source``, the problem as it was read.
    """
    if not verdict.methods:
        return Evidence()
    rescorer = Rescorer(problem, case, verdict, judge)
    text, words, used = case.questioned.text, case.questioned.words, rescorer.calibrations
    terms = terms_of(verdict.methods, lengths_of(case))
    rolling = rolling_score(text, words, rescorer) if shading else None
    return Evidence(
        [CalibrationStanding(calibration, calibration.log10_lr(terms)) for calibration in used],
        judge.undecided_below(used) if used else 0.0,
        habits_of(rescorer.case, judge.settings, verdict.categories, source),
        _shaded_excerpts(text, words, rolling, rescorer) if shading else [],
        rolling,
        rescorer.known_is_sampled,
        len(text) > MAX_CHARACTERS,
        attainable_range(verdict.log10_lr or 0.0, verdict.methods, used) if used else (0.0, 0.0),
    )
