"""Computes ``summary.json``: counts of verdicts and warnings, and metrics."""

import statistics
from collections import Counter, defaultdict
from collections.abc import Iterable, Mapping, Sequence, Set
from typing import Any, NamedTuple

from samehand.stylometry.core.cautions import warning_kind
from samehand.stylometry.evaluation.metrics import Answers
from samehand.stylometry.verifier.verdicts import (
    DIFFERENT,
    NO_ANSWER,
    SAME,
    UNDECIDED,
    Verdict,
    verdict_of,
)

_EXAMPLES = 10


class Outcome(NamedTuple):
    """The fields of a verdict that metrics need. With only an id, it is an unanswered problem."""

    id: str
    score: float = NO_ANSWER
    log10_lr: float | None = None
    language: str | None = None
    reference: str | None = None
    warnings: tuple[str, ...] = ()
    votes: tuple[tuple[str, bool], ...] = ()
    interval: tuple[float | None, float | None] = (None, None)
    contributions: tuple[tuple[str, float], ...] = ()

    @classmethod
    def of(cls, verdict: Verdict) -> "Outcome":
        return cls(
            verdict.id,
            verdict.score,
            verdict.log10_lr,
            verdict.language,
            verdict.reference,
            tuple(sorted(set(map(warning_kind, verdict.warnings)))),
            tuple((name, found["accepts"]) for name, found in verdict.categories.items()),
            (verdict.log10_lr_low, verdict.log10_lr_high),
            tuple(verdict.contributions.items()),
        )

    @property
    def verdict(self) -> str:
        return verdict_of(self.score)


def summarize(
    outcomes: Iterable[Outcome], rejected: Iterable[str], truth: Mapping[str, bool], seed: int = 0
) -> dict[str, Any]:
    """The content of ``summary.json``.

    Rejected problems count as undecided. Truth that matches no problem is only reported.
    """
    answered = sorted(outcomes)
    unanswered = [Outcome(id) for id in sorted(rejected)]
    verdicts = Counter(outcome.verdict for outcome in answered)
    summary: dict[str, Any] = {
        "problems": len(answered) + len(unanswered),
        "verified": len(answered),
        "rejected": len(unanswered),
        "verdicts": {name: verdicts[name] for name in (SAME, DIFFERENT, UNDECIDED)},
        "languages": _count_names(outcome.language for outcome in answered),
        "references": _count_names(outcome.reference for outcome in answered),
        "warnings": _count_names(kind for outcome in answered for kind in outcome.warnings),
    }
    if truth:
        every = [*answered, *unanswered]
        summary["truth"] = truth_mismatches({outcome.id for outcome in every}, truth.keys())
        if labelled := [outcome for outcome in every if outcome.id in truth]:
            summary |= _metrics_against_truth(labelled, truth, seed)
    return summary


def truth_mismatches(problems: Set[str], labelled: Set[str]) -> dict[str, Any]:
    """Counts the ids that have a problem but no truth, and the reverse."""
    return {
        "problems_without_truth": _count_and_examples(problems - labelled),
        "truth_without_problems": _count_and_examples(labelled - problems),
    }


def answers_of(outcomes: Sequence[Outcome], truth: Mapping[str, bool]) -> Answers:
    """Pairs the outcomes with their true labels."""
    calibrated = any(outcome.log10_lr is not None for outcome in outcomes)
    return Answers(
        [truth[outcome.id] for outcome in outcomes],
        [outcome.score for outcome in outcomes],
        [outcome.log10_lr or 0.0 for outcome in outcomes] if calibrated else None,
    )


def _metrics_against_truth(
    outcomes: list[Outcome], truth: Mapping[str, bool], seed: int
) -> dict[str, Any]:
    def metrics(some: list[Outcome]) -> dict[str, Any]:
        answers = answers_of(some, truth)
        extras = {"confusion": answers.confusion(), "intervals": answers.intervals(seed)}
        return {"problems": len(some), **answers.report(), **extras}

    languages: dict[str, list[Outcome]] = defaultdict(list)
    right_votes: Counter[str] = Counter()
    for outcome in outcomes:
        if outcome.language:
            languages[outcome.language].append(outcome)
        for category, accepts in outcome.votes:
            right_votes[category] += 1 if accepts == truth[outcome.id] else 0
    overall = metrics(outcomes)
    by_language = {
        code: overall if len(some) == len(outcomes) else metrics(some)
        for code, some in sorted(languages.items())
    }
    accuracies = [found["accuracy"] for found in by_language.values()] or [overall["accuracy"]]
    return {
        "overall": overall,
        "by_language": by_language,
        "mean_accuracy": round(statistics.fmean(accuracies), 6),
        "weighted_accuracy": overall["accuracy"],
        "by_category": {
            category: {"accuracy": round(right_votes[category] / len(outcomes), 6)}
            for category in sorted(right_votes, key=lambda name: int(name[1:]))
        },
    }


def _count_names(names: Iterable[str | None]) -> dict[str, int]:
    return dict(sorted(Counter(name for name in names if name).items()))


def _count_and_examples(ids: Set[str]) -> dict[str, Any]:
    return {"count": len(ids), "first": sorted(ids)[:_EXAMPLES]}
