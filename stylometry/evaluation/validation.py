"""Validates a verdict on problems like its case, and finds the ratio that they support."""

import statistics
from collections.abc import Iterable, Iterator, Mapping, Sequence
from dataclasses import asdict, dataclass, field, replace
from typing import Any

from samehand.stylometry.core.cautions import Caution
from samehand.stylometry.core.records import CorpusText, Problem
from samehand.stylometry.core.references import Reference, Source
from samehand.stylometry.evaluation import trials
from samehand.stylometry.evaluation.performance import Performance, performance
from samehand.stylometry.evaluation.trials import (
    CaseShape,
    Pool,
    TextShape,
    ValidationTrial,
    Writer,
)
from samehand.stylometry.verifier.calibration import probability, strength
from samehand.stylometry.verifier.measuring import lengths_of
from samehand.stylometry.verifier.pieces import Assembled
from samehand.stylometry.verifier.verdicts import (
    NO_ANSWER,
    UNDECIDED,
    Judge,
    Verdict,
)

_FORMAT_VERSION = 1
TOO_SMALL, DISAGREES, UNLIKE_CASE = "too small", "disagreement", "unlike the case"
MIN_AUTHORS = 4
_MESSAGES_NOT_MATCHED = Caution(
    UNLIKE_CASE,
    "the validation's problems match the case in words, but not in the number and length of its "
    "messages; that takes messages on both sides, and a chat or a table of messages as the "
    "reference",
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
    supported: float | None = None
    """The log10 LR that a conclusion may carry: the case's own, or one nearer to 0."""
    undecided_below: float = 0.0
    """The |log10 LR| under which the case and the problems are undecided."""

    @property
    def disagrees(self) -> bool:
        """Whether the supported ratio is smaller than the verdict's own."""
        return any(warning.kind == DISAGREES for warning in self.warnings)

    def applied_to(self, verdict: Verdict) -> Verdict:
        """Returns the verdict with the supported ratio, and its interval clipped to the bounds."""
        found, ratio, own = self.performance, self.supported, verdict.log10_lr
        if not found or ratio is None or own is None:
            return verdict
        # A ratio that was recalibrated, and not merely bounded, takes its interval with it.
        factor = 1 if ratio == _clip_to_bounds(own, found) else ratio / own
        low, high = (
            None if end is None else round(_clip_to_bounds(factor * end, found), 6)
            for end in (verdict.log10_lr_low, verdict.log10_lr_high)
        )
        is_decided = verdict.verdict != UNDECIDED and ratio and abs(ratio) >= self.undecided_below
        return replace(
            verdict,
            verdict=verdict.verdict if is_decided else UNDECIDED,
            score=round(probability(ratio), 6) if is_decided else NO_ANSWER,
            log10_lr=ratio,
            strength=strength(ratio),
            log10_lr_low=low,
            log10_lr_high=high,
        )

    def to_json(self) -> dict[str, Any]:
        """An entry of ``validation.json``."""
        return {"format": _FORMAT_VERSION, **asdict(self), "disagrees": self.disagrees}


class Validator:
    """Holds a reference's works, from which any number of cases can be validated."""

    def __init__(self, texts: Iterable[CorpusText], judge: Judge) -> None:
        self._judge = judge
        self._pool = trials.pool_of(texts, judge.settings)
        self._references: dict[tuple[str, ...], Reference | None] = {}

    def validate(
        self, source: Problem, assembled: Assembled, verdict: Verdict, genres: Mapping[str, str]
    ) -> Validation:
        """Builds problems like one case, and verifies them by cross-validation over authors.

        ``source`` is the case as it was read, and ``assembled`` as it was measured. ``genres`` has
        its documents' genres by SHA-256, where known. If too few problems can be built, the result
        has a warning and no ``performance``.
        """
        shape = _shape_of(assembled, genres)
        *known, questioned = (d.text.count("\n") + 1 if d.sender else 0 for d in source.documents)
        words = sum(each.words for each in shape.known), shape.questioned.words
        sizes = Sizes(len(shape.known), *words, sum(known), questioned)
        if verdict.log10_lr is None:
            return Validation(sizes, [Caution("no ratio", "this case has none to validate")])
        language, settings = verdict.language, self._judge.settings
        pool = trials.without_case_authors(self._pool, assembled.case.samples, language)
        used = shape.bounded().without_genres()
        writers = trials.closest_writers(trials.writers_of_messages(source, pool, settings), used)
        matches_messages = len(writers) >= MIN_AUTHORS
        if not matches_messages:
            writers, used = trials.writers_like(shape, pool, settings.min_words)
        if len(writers) < MIN_AUTHORS:
            return Validation(sizes, [_too_few_authors(len(writers))])

        writers, impostors = trials.cap_workload(writers)
        folds = trials.folds_of(writers)
        with_reference = verdict.reference != Source.NONE
        found, reverified = [], []
        for fold in folds:
            reference = self._reference(pool, fold, language) if with_reference else None
            built = list(trials.problems_in(fold, impostors, language))
            found += trials.trials_of(built, reference, self._judge)
            if reference:
                reverified += trials.verdicts_on([assembled.problem], reference, self._judge)
        if len({trial.same for trial in found}) < 2:
            return Validation(sizes, [_too_few_authors(0)])

        measured = performance(found, verdict.log10_lr, settings.seed)
        supported = supported_ratio(measured, verdict.log10_lr)
        warnings = []
        if verdict.verdict != UNDECIDED and supported != verdict.log10_lr:
            text = (
                f"the validation supports a log10 ratio of {supported:+z.2f}, not the method's own "
                f"{verdict.log10_lr:+z.2f}, and the conclusion carries the supported one"
            )
            warnings.append(Caution(DISAGREES, text))
        warnings += _size_warnings(measured, found, with_reference)
        warnings += _match_warnings(shape, used, writers)
        if not matches_messages and any(document.sender for document in source.documents):
            warnings.append(_MESSAGES_NOT_MATCHED)
        matched = sorted({each.genre for each in (*used.known, used.questioned) if each.genre})
        ratios = [each.log10_lr for each in reverified if each.log10_lr is not None]
        judge = self._judge.for_language(language)
        calibrations = judge.select_calibrations(
            verdict.methods, lengths_of(assembled.case), verdict.reference
        )
        band = judge.undecided_below(calibrations)
        built_sizes = _median_sizes(writers)
        return Validation(
            sizes, warnings, built_sizes, matched, len(folds), measured, ratios, supported, band
        )

    def _reference(self, pool: Pool, fold: Sequence[Writer], language: str) -> Reference | None:
        """Returns the reference without a fold's authors. The last few are cached."""
        held_out = {writer.author for writer in fold}
        others = {author: works for author, works in pool.items() if author not in held_out}
        key = (language, *others)
        if key not in self._references:
            if len(self._references) >= trials.MAX_FOLDS:
                self._references.clear()
            self._references[key] = trials.reference_of(others, language, self._judge.settings)
        return self._references[key]


def supported_ratio(measured: Performance, log10_lr: float) -> float:
    """Returns the strongest ratio, up to the case's own ``log10_lr``, that the trials support.

    It is 0 if the trials' ratios were no better than no answer. Otherwise it is the case's own,
    held within the empirical bounds; and if that still lies beyond the interval of the recalibrated
    ratio, it is the recalibrated one. It is never on the other side of 0.
    """
    if measured.cllr.value >= 1:
        return 0.0
    ratio, refitted = _clip_to_bounds(log10_lr, measured), measured.recalibrated
    if ratio > max(refitted.high, 0):
        return max(refitted.value, 0.0)
    if ratio < min(refitted.low, 0):
        return min(refitted.value, 0.0)
    return ratio


def _clip_to_bounds(log10_lr: float, measured: Performance) -> float:
    return min(max(log10_lr, measured.lower_bound), measured.upper_bound)


def _shape_of(assembled: Assembled, genres: Mapping[str, str]) -> CaseShape:
    pairs = zip(assembled.header.documents, assembled.document_samples, strict=True)
    genre_of = {sample.digest: genres.get(document.sha256) for document, sample in pairs}
    questioned, *known = (TextShape(s.words, genre_of[s.digest]) for s in assembled.case.samples)
    return CaseShape(tuple(known), questioned)


def _median_sizes(writers: Sequence[Writer]) -> Sizes:
    return Sizes(
        statistics.median_low(len(writer.known) for writer in writers),
        statistics.median_low(sum(cut.words for cut in writer.known) for writer in writers),
        statistics.median_low(cut.words for writer in writers for cut in writer.questioned),
        statistics.median_low(sum(cut.messages for cut in writer.known) for writer in writers),
        statistics.median_low(cut.messages for writer in writers for cut in writer.questioned),
    )


def _too_few_authors(authors: int) -> Caution:
    return Caution(
        TOO_SMALL,
        f"nothing was validated. That takes {MIN_AUTHORS} authors besides the case's own, each "
        f"named and with two or more works in its language, and the reference has {authors}",
    )


def _size_warnings(
    measured: Performance, found: Sequence[ValidationTrial], with_reference: bool
) -> Iterator[Caution]:
    if measured.authors < trials.ENOUGH_AUTHORS:
        yield Caution(
            TOO_SMALL,
            f"the validation rests on {measured.authors} authors, and it takes "
            f"{trials.ENOUGH_AUTHORS} to confirm a strength or to show a rare error",
        )
    without = [trial.had_reference for trial in found].count(False)
    if with_reference and without:
        yield Caution(
            UNLIKE_CASE,
            f"{without} of the validation's {len(found)} problems were judged without a "
            "reference, since too little of it was left once their own authors were taken out",
        )


def _match_warnings(
    shape: CaseShape, used: CaseShape, writers: Sequence[Writer]
) -> Iterator[Caution]:
    if shape.has_genres and not used.has_genres:
        yield Caution(
            UNLIKE_CASE,
            "too few of the reference's authors have texts that are marked with the exhibits' "
            "genres, so texts of any genre were used; a change of genre makes a case harder",
        )
    if statistics.median(writer.fill(used) for writer in writers) < trials.MIN_FILL:
        yield Caution(
            UNLIKE_CASE,
            "the reference's authors have too little text to match the case, so the "
            "validation's problems have fewer or shorter texts, and are probably harder",
        )
