"""Turns a problem's figures into its verdict."""

import statistics
from collections.abc import Callable, Mapping, Sequence
from dataclasses import dataclass, field, fields, replace
from functools import cache, cached_property
from html import escape
from typing import Any

from samehand.stylometry.core.errors import InputError
from samehand.stylometry.core.figures import Figures
from samehand.stylometry.core.method import VotingMethod
from samehand.stylometry.core.records import ONE_TEXT_DECIDES, SEVERAL_HANDS, Caution, kind_of
from samehand.stylometry.verifier import intervals
from samehand.stylometry.verifier.calibration import (
    Calibration,
    Lengths,
    bounded,
    probability,
    strength,
    terms_of,
)
from samehand.stylometry.verifier.measuring import Measurement
from samehand.stylometry.verifier.normalizing import OTHER_LANGUAGE
from samehand.stylometry.verifier.own_prose import TOO_LITTLE
from samehand.stylometry.verifier.settings import VerifierSettings

SAME, DIFFERENT, UNDECIDED = "same", "different", "undecided"
NO_ANSWER = 0.5
"""The score of an undecided or rejected problem, as at PAN."""
ANY_REFERENCE = "any"
_UNDECIDING = OTHER_LANGUAGE, SEVERAL_HANDS, ONE_TEXT_DECIDES


def verdict_of(score: float) -> str:
    """``same`` above 0.5, ``different`` below, and ``undecided`` at exactly 0.5."""
    if score == 0.5:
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
    """What was left out as standing in other texts too: ``document, role, reason, words``."""
    log10_lr_low: float | None = None
    log10_lr_high: float | None = None
    """The ratio's 95% interval; see `calibration.intervals`."""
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
    """A model's calibrations. What they do not cover falls to the shipped ones."""
    training_texts: frozenset[int] = frozenset()
    training_languages: frozenset[str] = frozenset()
    model_warnings: tuple[Caution, ...] = ()
    """What every verdict under this model has to say of it."""

    def check(self) -> None:
        """Refuses settings for which some case would find no calibration."""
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

    def weighing(
        self, figures: Mapping[str, Figures], lengths: Lengths, reference: str
    ) -> list[Calibration]:
        """Returns the calibrations that decide a verdict.

        An unlike reference can only inflate a similarity. So where a stand-in ran beside the
        chosen methods, whichever says less for one author counts. Where a method detects a
        mismatch, it alone counts.
        """
        judge = self if self._has_seen(lengths) else self._leaning_on_shipped()
        overruling = [name for name in figures if self._overrules(name, figures)]
        if overruling and len(judge.calibrations(list(figures), reference)) > 1:
            return judge.calibrations(overruling, reference)
        stand_ins = [name for name in figures if name not in self.settings.methods]
        if not stand_ins or not figures.keys() >= set(self.settings.methods):
            return judge.calibrations(list(figures), reference)
        options = (
            judge.calibrations(some, reference) for some in (self.settings.methods, stand_ins)
        )
        return min(options, key=lambda used: sum(_contributions(used, figures, lengths).values()))

    def _overrules(self, name: str, figures: Mapping[str, Figures]) -> bool:
        return len(figures) > 1 and self.settings.method(name).overrules(figures[name])

    def for_language(self, code: str) -> "Judge":
        """Returns this judge, or one with the shipped calibration for an unseen language."""
        return self if code in self.training_languages else self._leaning_on_shipped()

    def _has_seen(self, lengths: Lengths) -> bool:
        return any(calibration.covers(lengths.effective) for calibration in self.fitted)

    def _leaning_on_shipped(self) -> "Judge":
        if not self.fitted:
            return self
        shipped = {calibration.kind for calibration in self.settings.shipped_calibrations()}
        return replace(self, fitted=tuple(c for c in self.fitted if c.kind not in shipped))

    def evidence(self, figures: Mapping[str, Figures], lengths: Lengths, reference: str) -> float:
        """Returns the log10 LR before bounding, or the margin of a vote."""
        if self.settings.decision == "vote":
            return self.settings.voter.lean(figures[self.settings.methods[0]])
        used = self.weighing(figures, lengths, reference)
        return sum(_contributions(used, figures, lengths).values())

    def decide(self, found: Measurement) -> Verdict:
        """Returns the verdict on a measurement, by calibration or by vote."""
        warnings, contributions, log10_lr = [*found.warnings, *self.model_warnings], {}, None
        interval: dict[str, Any] = {}
        if TOO_LITTLE in map(kind_of, warnings):
            score = 0.5
        elif self.settings.decision == "vote":
            score, doubts = self.settings.voter.vote(found.figures[self.settings.methods[0]])
            warnings += doubts
        elif not found.figures:
            score = 0.5
            warnings.append(
                Caution("no method", "none of the chosen methods can run on this problem")
            )
        else:
            judge = self.for_language(found.language)
            used = judge.weighing(found.figures, found.lengths, found.reference)
            contributions = _contributions(used, found.figures, found.lengths)
            log10_lr = round(bounded(sum(contributions.values()), min(c.bound for c in used)), 6)
            interval = _interval(log10_lr, found, used)
            warnings += self._about_calibration(used, found)
            decided = not self._must_abstain(log10_lr, used, warnings)
            score = round(probability(log10_lr), 6) if decided else 0.5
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

    def band(self, used: Sequence[Calibration]) -> float:
        """The |log10 LR| below which a verdict is undecided."""
        chosen = self.settings.undecided_below
        return statistics.fmean(c.band for c in used) if chosen is None else chosen

    def _must_abstain(
        self, log10_lr: float, used: list[Calibration], warnings: list[Caution]
    ) -> bool:
        kinds = {warning.kind for warning in warnings}
        if abs(log10_lr) < self.band(used) or not kinds.isdisjoint(_UNDECIDING):
            return True
        # A method's own ratio is no calibration's, and holds for texts in any form.
        names = (name for each in self._misfitted(used) for name in each.methods)
        return not all(self.settings.method(name).gives_own_ratio for name in names)

    def _misfitted(self, used: Sequence[Calibration]) -> list[Calibration]:
        return [each for each in used if each.signature != self._signatures(each.methods)]

    @cached_property
    def _signatures(self) -> Callable[[tuple[str, ...]], str]:
        return cache(self.settings.signature)

    def __getstate__(self) -> dict[str, Any]:
        return {each.name: getattr(self, each.name) for each in fields(self)}

    def _about_calibration(self, used: list[Calibration], found: Measurement) -> list[Caution]:
        warnings = []
        if self._misfitted(used):
            text = "the calibration was fitted with others; run samehand fit"
            warnings.append(Caution("other settings", text))
        if not self.fitted:
            return warnings
        if not self._has_seen(found.lengths):
            least, most = self.fitted[0].words
            warnings.append(
                Caution(
                    "unlike model",
                    f"it was fitted mostly on texts of {least:.0f} to {most:.0f} words",
                )
            )
        if found.language not in self.training_languages:
            warnings.append(
                Caution("unlike model", f"it was fitted on no problem in {found.language}")
            )
        if shared := len(self.training_texts.intersection(found.digests)):
            warnings.append(
                Caution("shared with training", f"the model was fitted on {shared} of these texts")
            )
        return warnings

    def _categories(self, figures: Mapping[str, Figures]) -> dict[str, dict[str, Any]]:
        for name, measured in figures.items():
            if isinstance(method := self.settings.method(name), VotingMethod):
                return method.categories(measured)
        return {}


def _interval(log10_lr: float, found: Measurement, used: Sequence[Calibration]) -> dict[str, Any]:
    """Returns the fields of a `Verdict` that give its ratio's interval and uncertainty."""
    setting = intervals.Setting.of(log10_lr, found.figures, found.lengths, found.hands)
    spreads = intervals.spreads_of(setting, used)
    low, high = intervals.interval(
        log10_lr, spreads, min(each.bound for each in used), setting.kind
    )
    return {
        "log10_lr_low": round(low, 6),
        "log10_lr_high": round(high, 6),
        "uncertainty": {source: round(each.either_way, 4) for source, each in spreads.items()},
    }


def _contributions(
    used: Sequence[Calibration], figures: Mapping[str, Figures], lengths: Lengths
) -> dict[str, float]:
    terms = terms_of(figures, lengths)
    parts: dict[str, float] = {}
    for calibration in used:
        for name, value in calibration.contributions(terms).items():
            parts[name] = parts.get(name, 0.0) + value / len(used)
    return parts
