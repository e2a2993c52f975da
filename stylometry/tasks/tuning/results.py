"""Builds ``tuning.json``, and words its findings."""

from collections import Counter
from collections.abc import Iterator, Mapping, Sequence
from dataclasses import asdict
from typing import Any, NamedTuple

from samehand.stylometry.core.records import Problem
from samehand.stylometry.evaluation.metrics import Answers
from samehand.stylometry.tasks.tuning.grid import Grid, digests_of
from samehand.stylometry.tasks.tuning.search import (
    METRICS,
    FoldSearch,
    TuningSet,
    TuningSettings,
    nested_scores,
)
from samehand.stylometry.verifier.in_process import verify_all
from samehand.stylometry.verifier.measuring import References
from samehand.stylometry.verifier.settings import VerifierSettings
from samehand.stylometry.verifier.verdicts import NO_ANSWER, Judge

MEASURES = {"accuracy": "accuracy", "auc": "AUC", "c_at_1": "c@1", "final": "AUC x c@1"}


class ScoresOnTest(NamedTuple):
    """A test problem's scores under the starting and the tuned config."""

    id: str
    digests: tuple[int, ...]
    start: float
    tuned: float


class Labels(NamedTuple):
    """The truth of a set, and the ids of its rejected problems."""

    truth: Mapping[str, bool]
    rejected: Sequence[str]

    def metrics(self, scores: Mapping[str, float], seed: int) -> dict[str, Any] | None:
        """PAN's measures of some scores; None if none has a truth.

        Rejected problems count as undecided, as they do in ``verify``.
        """
        every = {**dict.fromkeys(self.rejected, NO_ANSWER), **scores}
        ids = sorted(every.keys() & self.truth.keys())
        if not (ids and scores):
            return None
        answers = Answers([self.truth[id] for id in ids], [every[id] for id in ids])
        found, intervals = answers.report(), answers.intervals(seed)
        return {
            "problems": len(ids),
            **{name: found[name] for name in MEASURES},
            "intervals": {name: intervals.get(name) for name in MEASURES},
        }


def score_both(problem: Problem, start: VerifierSettings, tuned: VerifierSettings) -> ScoresOnTest:
    """Scores a normalized problem under both configs, exactly as ``verify`` would."""
    first, second = (
        verify_all([problem], Judge(settings), References())[0].score for settings in (start, tuned)
    )
    return ScoresOnTest(problem.id, digests_of(problem), first, second)


def describe_tuning(
    training: TuningSet,
    labels: Labels,
    searches: Sequence[FoldSearch],
    grid: Grid,
    settings: TuningSettings,
) -> dict[str, Any]:
    """The content of ``tuning.json``, without the test set's part."""
    seed, (best,) = grid.start.seed, (each.found for each in searches if not each.held_out)
    start, selected = (
        labels.metrics(dict(zip(training.ids, training.problems.scores(*pair), strict=True)), seed)
        for pair in ((grid.first, grid.start.knn.threshold), (best.candidate, best.threshold))
    )
    chosen = Counter(
        grid.variants[at].category
        for each in searches
        if each.held_out
        for at in each.found.candidate.variants
    )
    nested = labels.metrics(nested_scores(training, searches), seed)
    return {
        "problems": len(training.ids),
        "rejected": len(labels.rejected),
        "search": {**asdict(settings), "folds": len(training.folds), "seed": seed},
        "start": start,
        "selected": selected,
        "nested": nested,
        "test": None,
        "chosen_in_folds": {name: chosen[name] for name in grid.by_category if chosen[name]},
        "history": best.history,
        "warnings": list(_warnings(start, nested, settings.metric)),
    }


def _warnings(start: Any, nested: Any, metric: str) -> Iterator[str]:
    if nested is None:
        yield (
            "no nested estimate: the problems share so many texts that no folds are clean, and "
            "the selected score is optimistic; try the config on other texts with --test"
        )
    elif nested[metric] <= start[metric]:
        yield (
            f"no gain shown: the nested estimate ({nested[metric]:.3f}) is no better than the "
            f"starting config ({start[metric]:.3f}), which may serve as well"
        )


def describe_test(
    tested: Sequence[ScoresOnTest], labels: Labels, training: TuningSet, seed: int
) -> tuple[dict[str, Any], list[str]]:
    """The test set's part of the result, and its warnings."""
    shared = [training.digests.intersection(each.digests) for each in tested]
    texts, touched = len(frozenset().union(*shared)), len([some for some in shared if some])
    test = {
        "start": labels.metrics({each.id: each.start for each in tested}, seed),
        "tuned": labels.metrics({each.id: each.tuned for each in tested}, seed),
        "rejected": len(labels.rejected),
        "shared_texts": texts,
    }
    warnings = []
    if texts:
        warnings.append(
            f"shared with training: {texts} text(s), in {touched} of the {len(tested)} test "
            "problems, were also tuned on, so the test score may be optimistic"
        )
    if not test["tuned"]:
        warnings.append("no test score: no usable test problem has a truth; see --test-truth")
    return test, warnings


def estimates(result: Mapping[str, Any]) -> dict[str, Mapping[str, Any]]:
    """The metrics that ``tuning.json`` has, by the title of their row."""
    test = result["test"] or {}
    rows = {
        "Starting config": result["start"],
        "Selected (optimistic)": result["selected"],
        "Nested estimate": result["nested"],
        "Test set, starting config": test.get("start"),
        "Test set, tuned config": test.get("tuned"),
    }
    return {name: row for name, row in rows.items() if row}


def finding(result: Mapping[str, Any]) -> str:
    """Says what the tuned config scored, and what to expect of it on new problems."""
    metric, nested = result["search"]["metric"], result["nested"]
    selected = (
        f"The tuned config's {METRICS[metric]} is {result['selected'][metric]:.3f} on the problems "
        "that it was chosen on."
    )
    if not nested:
        return f"{selected} What it would be on new ones cannot be estimated from these."
    low, high = nested["intervals"][metric]
    return (
        f"{selected} On new ones expect about {nested[metric]:.3f} (95% interval {low:.3f} to "
        f"{high:.3f}), by {result['search']['folds']} folds that share no text."
    )
