"""Validates one case: builds problems like it, judges them, and says what speaks against it."""

import math
import statistics
from collections.abc import Iterable, Iterator, Mapping, Sequence
from dataclasses import asdict, dataclass, field
from typing import Any

from samehand.stylometry.core.cautions import Caution
from samehand.stylometry.core.records import CorpusText, Problem
from samehand.stylometry.core.references import Reference, Source
from samehand.stylometry.validation import trials
from samehand.stylometry.validation.drawing import writers_of_messages
from samehand.stylometry.validation.matching import (
    ENOUGH_AUTHORS,
    NEAR_ENOUGH,
    Shape,
    Wanted,
    Writer,
    nearest,
    writers_like,
)
from samehand.stylometry.validation.performance import Performance, performance
from samehand.stylometry.validation.pool import Pool, pool_of, strangers_to
from samehand.stylometry.validation.trials import Trial
from samehand.stylometry.verifier.pieces import Assembled
from samehand.stylometry.verifier.verdicts import UNDECIDED, Judge, Verdict

FORMAT = 1
TOO_SMALL, DISAGREES, UNLIKE_CASE = "too small", "disagreement", "unlike the case"
FEWEST_AUTHORS = 4
# A ratio may lie this far outside what the trials support before they are said to disagree.
_TOLERATED = math.log10(2)
_NOT_DRAWN = Caution(
    UNLIKE_CASE,
    "the problems match the case in words, but not in the number and length of its messages; "
    "that takes messages on both sides, and a chat or a table of messages as the reference",
)


@dataclass(frozen=True)
class Sizes:
    """How much text a problem has."""

    known_texts: int
    known_words: int
    questioned_words: int
    known_messages: int = 0
    questioned_messages: int = 0
    """Both are 0 for texts that are not messages."""


@dataclass(frozen=True)
class Validation:
    """How the verifier did on problems like one case."""

    case: Sizes
    warnings: list[Caution]
    built: Sizes | None = None
    """The medians of the built problems."""
    genres: list[str] = field(default_factory=list)
    """Those that the problems were matched on."""
    folds: int = 0
    performance: Performance | None = None
    """None where too few problems could be built."""
    without_a_fold: list[float] = field(default_factory=list)
    """The case's own log10 LR, with each fold's authors left out of the reference in turn."""

    @property
    def disagrees(self) -> bool:
        """Whether the trials speak against the strength that the verdict states."""
        return any(warning.kind == DISAGREES for warning in self.warnings)

    def to_json(self) -> dict[str, Any]:
        """An entry of ``validation.json``."""
        return {"format": FORMAT, **asdict(self), "disagrees": self.disagrees}


class Validator:
    """Holds a reference's works, from which any number of cases can be validated."""

    def __init__(self, texts: Iterable[CorpusText], judge: Judge) -> None:
        self._judge = judge
        self._pool = pool_of(texts, judge.settings)
        self._references: dict[tuple[str, ...], Reference | None] = {}

    def validate(
        self, source: Problem, assembled: Assembled, verdict: Verdict, genres: Mapping[str, str]
    ) -> Validation:
        """``source`` is the case as it was read. ``genres`` are its documents', by SHA-256."""
        shape = _shape_of(assembled, genres)
        *known, questioned = (d.text.count("\n") + 1 if d.sender else 0 for d in source.documents)
        words = sum(each.words for each in shape.known), shape.questioned.words
        sizes = Sizes(len(shape.known), *words, sum(known), questioned)
        if verdict.log10_lr is None:
            return Validation(sizes, [Caution("no ratio", "this case has none to validate")])
        language, settings = verdict.language, self._judge.settings
        pool = strangers_to(self._pool, assembled.case.samples, language)
        used = shape.bounded().without_genres()
        writers = nearest(writers_of_messages(source, pool, settings), used)
        is_drawn = len(writers) >= FEWEST_AUTHORS
        if not is_drawn:
            writers, used = writers_like(shape, pool, settings.min_words)
        if len(writers) < FEWEST_AUTHORS:
            return Validation(sizes, [_too_few_to_try(len(writers))])

        writers, rivals = trials.affordable(writers)
        folds = trials.folds_of(writers)
        with_reference = verdict.reference != Source.NONE
        found, again = [], []
        for fold in folds:
            reference = self._reference(pool, fold, language) if with_reference else None
            built = list(trials.problems_in(fold, rivals, language))
            found += trials.trials_of(built, reference, self._judge)
            if reference:
                again += trials.verdicts_on([assembled.problem], reference, self._judge)
        if len({trial.same for trial in found}) < 2:
            return Validation(sizes, [_too_few_to_try(0)])

        measured = performance(found, verdict.log10_lr, settings.seed)
        warnings = [
            *_about_strength(measured, verdict.log10_lr, verdict.verdict != UNDECIDED),
            *_about_size(measured, found, with_reference),
            *_about_match(shape, used, writers),
        ]
        if not is_drawn and any(document.sender for document in source.documents):
            warnings.append(_NOT_DRAWN)
        matched = sorted({each.genre for each in (*used.known, used.questioned) if each.genre})
        ratios = [each.log10_lr for each in again if each.log10_lr is not None]
        return Validation(sizes, warnings, _medians(writers), matched, len(folds), measured, ratios)

    def _reference(self, pool: Pool, fold: Sequence[Writer], language: str) -> Reference | None:
        held_out = {writer.author for writer in fold}
        others = {author: works for author, works in pool.items() if author not in held_out}
        key = (language, *others)
        if key not in self._references:
            if len(self._references) >= trials.MOST_FOLDS:
                self._references.clear()
            self._references[key] = trials.reference_of(others, language, self._judge.settings)
        return self._references[key]


def _shape_of(assembled: Assembled, genres: Mapping[str, str]) -> Shape:
    pairs = zip(assembled.header.documents, assembled.samples, strict=True)
    genre_of = {sample.digest: genres.get(document.sha256) for document, sample in pairs}
    questioned, *known = (Wanted(s.words, genre_of[s.digest]) for s in assembled.case.samples)
    return Shape(tuple(known), questioned)


def _medians(writers: Sequence[Writer]) -> Sizes:
    return Sizes(
        statistics.median_low(len(writer.known) for writer in writers),
        statistics.median_low(sum(cut.words for cut in writer.known) for writer in writers),
        statistics.median_low(cut.words for writer in writers for cut in writer.questioned),
        statistics.median_low(sum(cut.messages for cut in writer.known) for writer in writers),
        statistics.median_low(cut.messages for writer in writers for cut in writer.questioned),
    )


def _too_few_to_try(authors: int) -> Caution:
    return Caution(
        TOO_SMALL,
        f"nothing was validated. That takes {FEWEST_AUTHORS} authors besides the case's own, each "
        f"named and with two or more works in its language, and the reference has {authors}",
    )


def _about_strength(measured: Performance, log10_lr: float, decided: bool) -> Iterator[Caution]:
    found, stated = measured.recalibrated, min(max(log10_lr, -measured.bound), measured.bound)
    if decided and measured.cllr.value >= 1:
        yield Caution(
            DISAGREES,
            "on problems like this one the ratios were no better than giving no answer, so the "
            "stated strength should not be relied on",
        )
    elif not found.low - _TOLERATED <= stated <= found.high + _TOLERATED:
        if found.value * log10_lr <= 0:
            what = "does not support the side that the stated ratio favours"
        else:
            what = "supports less" if abs(found.value) < abs(log10_lr) else "would support more"
            what += " than the stated strength"
        yield Caution(
            DISAGREES,
            f"the validation {what}. Calibrated on its problems, the log10 ratio would be "
            f"{found.value:+.1f} ({found.low:+.1f} to {found.high:+.1f}), not {log10_lr:+.1f}",
        )
    if stated != log10_lr:
        yield Caution(
            TOO_SMALL,
            f"so few problems can vouch for a ratio of about {10**measured.bound:.0f} at most, "
            "and the stated one is larger",
        )


def _about_size(
    measured: Performance, found: Sequence[Trial], with_reference: bool
) -> Iterator[Caution]:
    if measured.authors < ENOUGH_AUTHORS:
        yield Caution(
            TOO_SMALL,
            f"these figures rest on {measured.authors} authors, and under {ENOUGH_AUTHORS} can "
            "neither confirm a strength nor show a rare error; add authors to the reference",
        )
    without = [trial.had_reference for trial in found].count(False)
    if with_reference and without:
        yield Caution(
            UNLIKE_CASE,
            f"{without} of the {len(found)} problems were judged without a reference, since too "
            "little of it was left once their own authors were taken out",
        )


def _about_match(shape: Shape, used: Shape, writers: Sequence[Writer]) -> Iterator[Caution]:
    if shape.has_genres and not used.has_genres:
        yield Caution(
            UNLIKE_CASE,
            "too few of the reference's authors have texts that are marked with the exhibits' "
            "genres, so texts of any genre were used; a change of genre makes a case harder",
        )
    if statistics.median(writer.fill(used) for writer in writers) < NEAR_ENOUGH:
        yield Caution(
            UNLIKE_CASE,
            "the reference's authors have too little text to match the case, so the problems "
            "have fewer or shorter texts, and are probably harder",
        )
