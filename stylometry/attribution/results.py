"""What ``attributions.jsonl`` and ``summary.json`` say."""

from bisect import bisect
from collections import Counter, defaultdict
from collections.abc import Mapping, Sequence
from dataclasses import dataclass, field
from functools import cached_property
from typing import Any, NamedTuple

import numpy as np

from samehand.stylometry.attribution import cautions
from samehand.stylometry.attribution.copies import Copy
from samehand.stylometry.attribution.open_set import (
    ATTRIBUTED,
    NONE,
    POOR_FIT,
    SHORTLIST,
    UNDECIDED,
    conclude,
    problem_id,
)
from samehand.stylometry.attribution.plan import Plan
from samehand.stylometry.attribution.probabilities import Scale, fit_scale
from samehand.stylometry.attribution.texts import Facts
from samehand.stylometry.attribution.trials import (
    WHOLE,
    Trial,
    accuracy_of,
    trial_length,
    true_scores,
)
from samehand.stylometry.core.cautions import kind_of
from samehand.stylometry.verifier.verdicts import Verdict

Row = dict[str, Any]
_RATIO = ("log10_lr", "log10_lr_low", "log10_lr_high")
_WEAK_LEAD, _TIE = 0.7, 1.01
# The verifier sees passages, of which these would speak; we say the same of whole texts.
_SAID_ALREADY = ("short text", "copied text", "known text does not fit")


class _Experience(NamedTuple):
    """What the trials at one length have taught."""

    scale: Scale
    expected: Row | None
    true_scores: list[float]


def ranked(scores: Sequence[float]) -> list[int]:
    """The candidates' numbers, from the best score to the worst."""
    return sorted(range(len(scores)), key=lambda author: -scores[author])


@dataclass(frozen=True)
class Findings:
    """All that a run has worked out. It holds no text and no vector."""

    plan: Plan
    facts: Sequence[Facts]
    copies: Sequence[Copy]
    trials: Sequence[Trial]
    scores: Mapping[str, Sequence[float]]
    """By the questioned text's id."""
    verdicts: Mapping[str, Verdict] | None
    """By `problem_id`; None for a closed set."""
    short_words: int
    reasons: Mapping[str, list[Row]] = field(default_factory=dict)
    """By id, for the texts that have been given any."""

    @cached_property
    def attributions(self) -> list[Row]:
        """The rows of ``attributions.jsonl``."""
        questioned = sorted((f for f in self.facts if not f.author), key=lambda f: f.work)
        by_length = {
            length: self._experience(length)
            for length in {trial_length(text.words) for text in questioned}
        }
        copies = defaultdict(list)
        for copy in self.copies:
            copies[(copy.whole if copy.part.author else copy.part).key].append(copy)
        return [
            self._row(text, by_length[trial_length(text.words)], copies[text.key])
            for text in questioned
        ]

    def summary(self, listed: Sequence[str], notes: Sequence[str], rejected: int) -> Row:
        """The content of ``summary.json``. ``listed`` has the corpus's authors, usable or not."""
        known = [each for each in self.facts if each.author]
        candidates = self._candidates(known)
        doubts = cautions.about_candidates(candidates, known, self.plan, self.copies, listed)
        verdicts = Counter(row["verdict"] for row in self.attributions)
        lengths = sorted({trial.length for trial in self.trials} - {WHOLE})
        return {
            "questioned": len(self.attributions),
            "rejected": rejected,
            "open_set": self.verdicts is not None,
            "verdicts": {name: verdicts[name] for name in (ATTRIBUTED, NONE, UNDECIDED)},
            "language": self.plan.language,
            "part_words": self.plan.part_words,
            "folds": len(self.plan.folds),
            "expected_accuracy": accuracy_of(self._trials(WHOLE)),
            "by_length": [{"words": n, **(accuracy_of(self._trials(n)) or {})} for n in lengths],
            "candidates": candidates,
            "warnings": [*map(str, doubts), *notes],
        }

    def _trials(self, length: int) -> list[Trial]:
        return sorted(trial for trial in self.trials if trial.length == length)

    def _experience(self, length: int) -> _Experience:
        trials = self._trials(length)
        scale = fit_scale(trials, len(self.plan.authors), length)
        return _Experience(scale, accuracy_of(trials), true_scores(trials))

    def _candidates(self, known: Sequence[Facts]) -> list[Row]:
        texts, trials = defaultdict(list), defaultdict(list)
        for each in known:
            if share := self.plan.shares.get(each.key):
                texts[share.author].append((share, each.words))
        for trial in self._trials(WHOLE):
            trials[trial.author].append(trial)
        return [
            {
                "author": author,
                "works": len({share.work for share, _ in texts[number]}),
                "words": sum(words for _, words in texts[number]),
                "parts": sum(len(share.turns) for share, _ in texts[number]),
                "accuracy": (accuracy_of(trials[number]) or {}).get("accuracy"),
            }
            for number, author in enumerate(self.plan.authors)
        ]

    def _row(self, text: Facts, experience: _Experience, copies: list[Copy]) -> Row:
        scale, expected, usual = experience
        scores = self.scores[text.work]
        unsound = cautions.is_foreign(text, self.plan) or cautions.has_too_little_prose(text)
        warnings = list(map(str, cautions.about_text(text, self.plan, copies, self.short_words)))
        chances = (Scale(0, 0) if unsound else scale).probabilities(np.array(scores))
        ranking: list[Row] = [
            {
                "author": self.plan.authors[at],
                "probability": round(float(chances[at]), 6),
                "score": scores[at],
            }
            for at in ranked(scores)
        ]
        fit = bisect(usual, max(scores)) / len(usual) if usual else None
        verdict, reference = ATTRIBUTED, None
        if unsound:
            verdict, expected = UNDECIDED, None
        elif ranking[0]["probability"] < _TIE * ranking[1]["probability"]:
            verdict = UNDECIDED
            warnings.append("tie: nothing tells the first two candidates apart")
        elif self.verdicts is not None:
            shortlist = ranking[:SHORTLIST]
            found = [self.verdicts.get(problem_id(text.work, at)) for at in range(len(shortlist))]
            for entry, each in zip(shortlist, found, strict=True):
                entry |= {name: each and getattr(each, name) for name in _RATIO}
            verdict = conclude(found, len(ranking), fit)
            if not all(found):
                warnings.append("not verified: the verifier failed; see rejected.jsonl")
            if found[0]:
                reference = found[0].reference
                warnings += [w for w in found[0].warnings if kind_of(w) not in _SAID_ALREADY]
        elif fit is not None and fit < POOR_FIT:
            warnings.append(
                "poor fit: true authors seldom score as low as the best candidate does, so the "
                "author may not be listed; try --open-set"
            )
        if verdict == ATTRIBUTED and ranking[0]["probability"] < _WEAK_LEAD:
            warnings.append(f"weak lead: {ranking[0]['author']} comes first, but may well be wrong")
        return {
            "id": text.work,
            "author": ranking[0]["author"] if verdict == ATTRIBUTED else None,
            "verdict": verdict,
            "ranking": ranking,
            "reasons": None if unsound else self.reasons.get(text.work),
            "fit": None if unsound or fit is None else round(fit, 3),
            "expected_accuracy": expected and expected["accuracy"],
            "words": text.words,
            "language": text.detected,
            "reference": reference,
            "warnings": warnings,
            "path": text.path,
        }
