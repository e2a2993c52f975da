"""Turns a problem's figures into its verdict."""

import statistics
from collections.abc import Callable, Iterator, Mapping, Sequence
from dataclasses import dataclass, field, fields, replace
from functools import cache, cached_property
from html import escape
from typing import Any

from samehand.stylometry.core.cautions import ONE_TEXT_DECIDES, SEVERAL_HANDS, Caution, warning_kind
from samehand.stylometry.core.errors import InputError
from samehand.stylometry.core.figures import Figures
from samehand.stylometry.core.method import VotingMethod
from samehand.stylometry.verifier.calibration import (
    Calibration,
    Lengths,
    bounded,
    probability,
    strength,
    terms_of,
)
from samehand.stylometry.verifier.filtering import TOO_LITTLE
from samehand.stylometry.verifier.intervals import CaseFeatures, interval_fields, own_bounds
from samehand.stylometry.verifier.measuring import Measurement
from samehand.stylometry.verifier.normalizing import OTHER_LANGUAGE
from samehand.stylometry.verifier.settings import VerifierSettings

SAME, DIFFERENT, UNDECIDED = "same", "different", "undecided"
NO_ANSWER = 0.5
"""The score of an undecided or rejected problem, as at PAN."""
ANY_REFERENCE = "any"
_ABSTAIN_ON = OTHER_LANGUAGE, SEVERAL_HANDS, ONE_TEXT_DECIDES
"""The kinds of warning that make a verdict undecided."""


def verdict_of(score: float) -> str:
    """Returns ``same`` above 0.5, ``different`` below, and ``undecided`` at exactly 0.5."""
    if score == NO_ANSWER:
        return UNDECIDED
    return SAME if score > 0.5 else DIFFERENT


@dataclass(frozen=True, slots=True)
class Verdict:
    """The answer to one problem. It is a line of ``verdicts.jsonl``."""

    id: str
    verdict: str
    """``same``, ``different`` or ``undecided``."""
    score: float
    """Above 0.5 is same and 0.5 is undecided. Where calibrated, the probability at even odds."""
    log10_lr: float | None
    strength: str | None
    language: str
    reference: str
    warnings: list[str]
    methods: dict[str, Figures] = field(default_factory=dict)
    categories: dict[str, dict[str, Any]] = field(default_factory=dict)
    """The k-NN verifier's distances and votes."""
    contributions: dict[str, float] = field(default_factory=dict)
    """What each method, or each family of one, adds to the log10 LR before it is bounded."""
    documents: list[dict[str, Any]] = field(default_factory=list)
    shared_text: list[dict[str, Any]] = field(default_factory=list)
    """The passages left out because other texts have them: ``document, role, reason, words``."""
    log10_lr_low: float | None = None
    log10_lr_high: float | None = None
    """The ratio's 95% interval; see `samehand.stylometry.verifier.intervals`."""
    uncertainty: dict[str, float] = field(default_factory=dict)
    """The standard deviation of the log10 LR from each source of that interval."""

    def to_json(self) -> dict[str, Any]:
        """The fields as a dictionary of JSON values."""
        return {name: getattr(self, name) for name in _FIELDS}

    def _repr_html_(self) -> str:
        """What a notebook shows."""
        rows = [(name, getattr(self, name)) for name in ("id", "verdict", "strength", "log10_lr")]
        rows += [("warning", warning) for warning in self.warnings]
        cells = (
            f"<tr><th>{name}</th><td>{escape(str(x))}</td></tr>"
            for name, x in rows
            if x is not None
        )
        return f"<table>{''.join(cells)}</table>"


_FIELDS = [each.name for each in fields(Verdict)]


@dataclass(frozen=True)
class Judge:
    """Holds the settings and calibrations that turn measurements into verdicts."""

    settings: VerifierSettings
    fitted: tuple[Calibration, ...] = ()
    """A model's calibrations. The shipped ones are used for whatever these do not cover."""
    training_texts: frozenset[int] = frozenset()
    training_languages: frozenset[str] = frozenset()
    model_warnings: tuple[Caution, ...] = ()
    """Added to every verdict."""

    def check(self) -> None:
        """Raises `InputError` if some case could have no calibration under these settings."""
        if self.settings.decision == "calibrated" and not self.fitted:
            for name in self.settings.possible_methods:
                self.calibrations((name,), ANY_REFERENCE)

    def calibrations(self, methods: Sequence[str], reference: str) -> list[Calibration]:
        """Returns the methods' joint calibration, or else one for each, to be averaged."""
        wanted = tuple(sorted(methods)), set(self.settings.families)
        for source in (self.fitted, self.settings.shipped_calibrations()):
            if suited := [c for c in source if (c.methods, set(c.families)) == wanted]:
                return [next((c for c in suited if c.reference == reference), suited[0])]
        if len(methods) == 1:
            raise InputError(
                f"no calibration is shipped for {methods[0]} with the families "
                f"{', '.join(self.settings.families)}; make a model with samehand fit"
            )
        return [self.calibrations((name,), reference)[0] for name in methods]

    def select_calibrations(
        self, figures: Mapping[str, Figures], lengths: Lengths, reference: str
    ) -> list[Calibration]:
        """Returns the calibrations that decide a verdict.

        A method that detects a mismatch is used alone, and not averaged with the others. A
        reference of another kind can only inflate a similarity, so if a fallback ran beside the
        chosen methods, whichever gives the lower ratio is used.
        """
        judge = self if self._covers(lengths) else self._preferring_shipped()
        overruling = [
            name
            for name, own in figures.items()
            if len(figures) > 1 and self.settings.method(name).overrules(own)
        ]
        if overruling and len(judge.calibrations(list(figures), reference)) > 1:
            return judge.calibrations(overruling, reference)
        fallbacks = [name for name in figures if name not in self.settings.methods]
        if not fallbacks or not figures.keys() >= set(self.settings.methods):
            return judge.calibrations(list(figures), reference)
        options = (
            judge.calibrations(some, reference) for some in (self.settings.methods, fallbacks)
        )
        return min(options, key=lambda used: sum(_contributions(used, figures, lengths).values()))

    def for_language(self, code: str) -> "Judge":
        """Returns this judge, or one with the shipped calibration for an unseen language."""
        return self if code in self.training_languages else self._preferring_shipped()

    def _covers(self, lengths: Lengths) -> bool:
        return any(calibration.covers(lengths.effective) for calibration in self.fitted)

    def _preferring_shipped(self) -> "Judge":
        if not self.fitted:
            return self
        shipped = {calibration.kind for calibration in self.settings.shipped_calibrations()}
        return replace(self, fitted=tuple(c for c in self.fitted if c.kind not in shipped))

    def unbounded_ratio(
        self, figures: Mapping[str, Figures], lengths: Lengths, reference: str
    ) -> float:
        """Returns the log10 LR before bounding, or the margin of a vote."""
        if self.settings.decision == "vote":
            return self.settings.voter.vote_margin(figures[self.settings.methods[0]])
        used = self.select_calibrations(figures, lengths, reference)
        return sum(_contributions(used, figures, lengths).values())

    def decide(self, found: Measurement) -> Verdict:
        """Returns the verdict on a measurement, by calibration or by vote."""
        warnings, contributions, log10_lr = [*found.warnings, *self.model_warnings], {}, None
        interval: dict[str, Any] = {}
        if TOO_LITTLE in map(warning_kind, warnings):
            score = NO_ANSWER
        elif self.settings.decision == "vote":
            score, vote_warnings = self.settings.voter.vote(found.figures[self.settings.methods[0]])
            warnings += vote_warnings
        elif not found.figures:
            score = NO_ANSWER
            text = "none of the chosen methods can run on this problem"
            warnings.append(Caution("no method", text))
        else:
            judge = self.for_language(found.language)
            used = judge.select_calibrations(found.figures, found.lengths, found.reference)
            contributions = _contributions(used, found.figures, found.lengths)
            log10_lr = round(bounded(sum(contributions.values()), min(c.bound for c in used)), 6)
            features = CaseFeatures(
                log10_lr, own_bounds(found.figures), found.lengths, found.other_authors
            )
            interval = interval_fields(features, used)
            warnings += self._calibration_warnings(used, found)
            decided = not self._must_abstain(log10_lr, used, warnings)
            score = round(probability(log10_lr), 6) if decided else NO_ANSWER
        return Verdict(
            found.id,
            verdict_of(score),
            score,
            log10_lr,
            None if log10_lr is None else strength(log10_lr),
            found.language,
            str(found.reference),
            [str(warning) for warning in warnings],
            found.figures,
            self._categories(found.figures),
            {name: round(value, 4) for name, value in contributions.items()},
            found.documents,
            found.shared_text,
            **interval,
        )

    def undecided_below(self, used: Sequence[Calibration]) -> float:
        """The |log10 LR| below which a verdict is undecided."""
        chosen = self.settings.undecided_below
        return statistics.fmean(c.band for c in used) if chosen is None else chosen

    def _must_abstain(
        self, log10_lr: float, used: list[Calibration], warnings: list[Caution]
    ) -> bool:
        kinds = {warning.kind for warning in warnings}
        if abs(log10_lr) < self.undecided_below(used) or not kinds.isdisjoint(_ABSTAIN_ON):
            return True
        # A method that gives its own ratio stays valid under other cleaning settings.
        names = (name for each in self._fitted_with_other_settings(used) for name in each.methods)
        return not all(self.settings.method(name).gives_own_ratio for name in names)

    def _fitted_with_other_settings(self, used: Sequence[Calibration]) -> list[Calibration]:
        return [each for each in used if each.signature != self._signatures(each.methods)]

    @cached_property
    def _signatures(self) -> Callable[[tuple[str, ...]], str]:
        return cache(self.settings.signature)

    def __getstate__(self) -> dict[str, Any]:
        """Leaves out the cache of signatures, which cannot be pickled."""
        return {each.name: getattr(self, each.name) for each in fields(self)}

    def _calibration_warnings(
        self, used: list[Calibration], found: Measurement
    ) -> Iterator[Caution]:
        if self._fitted_with_other_settings(used):
            text = "the calibration was fitted with others; run samehand fit"
            yield Caution("other settings", text)
        if not self.fitted:
            return
        if not self._covers(found.lengths):
            least, most = self.fitted[0].words
            text = f"it was fitted mostly on texts of {least:.0f} to {most:.0f} words"
            yield Caution("unlike model", text)
        if found.language not in self.training_languages:
            yield Caution("unlike model", f"it was fitted on no problem in {found.language}")
        if shared := len(self.training_texts.intersection(found.digests)):
            yield Caution(
                "shared with training", f"the model was fitted on {shared} of these texts"
            )

    def _categories(self, figures: Mapping[str, Figures]) -> dict[str, dict[str, Any]]:
        for name, measured in figures.items():
            if isinstance(method := self.settings.method(name), VotingMethod):
                return method.categories(measured)
        return {}


def _contributions(
    used: Sequence[Calibration], figures: Mapping[str, Figures], lengths: Lengths
) -> dict[str, float]:
    """Returns the parts of the unbounded log10 LR, averaged over the calibrations."""
    terms = terms_of(figures, lengths)
    parts: dict[str, float] = {}
    for calibration in used:
        for name, value in calibration.contributions(terms).items():
            parts[name] = parts.get(name, 0.0) + value / len(used)
    return parts
