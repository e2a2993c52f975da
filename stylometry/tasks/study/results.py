"""Aggregates the fitted models into ``study.json``, and words its findings."""

from collections import defaultdict
from collections.abc import Iterable, Mapping, Sequence
from dataclasses import asdict
from statistics import fmean
from typing import Any

import numpy as np

from samehand.stylometry.tasks.study.groups import Group, grouped_folds, random_folds
from samehand.stylometry.tasks.study.settings import StudySettings, reads_test_labels
from samehand.stylometry.tasks.study.table import FeatureTable, InputFile, source_notes
from samehand.stylometry.tasks.study.trials import AccuracyKey, Fit, Tally

FORMAT_VERSION = 1
ESTIMATES = {
    "cv_accuracy": "Cross-validation",
    "grouped_cv_accuracy": "Grouped folds",
    "test_accuracy": "Held-out works",
}

Row = dict[str, Any]
_Tallies = dict[tuple[str, AccuracyKey], list[tuple[Tally, bool]]]


def describe_study(
    groups: Iterable[Group],
    fits: Sequence[Fit],
    settings: StudySettings,
    sources: Sequence[InputFile] = (),
    notes: Sequence[str] = (),
) -> dict[str, Any]:
    """Returns the content of ``study.json``, whatever the order of the groups and fits."""
    tallies: _Tallies = defaultdict(list)
    for fit in fits:
        for tally in fit.tallies:
            tallies[fit.classifier, tally.estimate].append((tally, fit.converged))
    ordered = sorted(groups, key=lambda group: group.number)
    described = [_describe_group(group, tallies, settings) for group in ordered]
    results = [_average(rows) for rows in zip(*(g["results"] for g in described), strict=True)]
    stalled = sum(not fit.converged for fit in fits)
    warnings = [*notes, *source_notes(sources, settings.words)]
    warnings += [warning for group in described for warning in group["warnings"]]
    if stalled:
        warnings.append(f"{stalled} of {len(fits)} models did not converge; their rows say so")
    return {
        "version": FORMAT_VERSION,
        "summary": summarize(results),
        "by_classifier": _summaries_by(results, "classifier"),
        "by_discretizer": _summaries_by(results, "discretizer"),
        "models": {
            "fitted": len(fits),
            "reused": sum(len(fit.tallies) - 1 for fit in fits),
            "not_converged": stalled,
        },
        "rejected": sum(source.rejection is not None for source in sources),
        "warnings": list(dict.fromkeys(warnings)),
        "settings": asdict(settings),
        "results": results,
        "groups": described,
    }


def summarize(rows: Sequence[Row]) -> Row:
    """Averages the rows whose discretizer saw no test labels, or else all rows."""
    fair = [row for row in rows if not row["reads_test_labels"]]
    counted = fair or rows
    cv, grouped, test = (_mean([row[name] for row in counted]) for name in ESTIMATES)
    return {
        "rows": len(counted),
        "reads_test_labels": not fair,
        **dict(zip(ESTIMATES, (cv, grouped, test), strict=True)),
        "gap": None if cv is None or test is None else cv - test,
        "grouped_gap": None if grouped is None or test is None else grouped - test,
    }


def _summaries_by(rows: Sequence[Row], field: str) -> dict[str, Row]:
    names = dict.fromkeys(row[field] for row in rows)
    return {name: summarize([row for row in rows if row[field] == name]) for name in names}


def _mean(values: Sequence[float | None]) -> float | None:
    """Returns the mean, or None if a value is missing, since partial means are not comparable."""
    known = [value for value in values if value is not None]
    return fmean(known) if len(known) == len(values) else None


def _average(rows: Sequence[Row]) -> Row:
    means = {name: _mean([row[name] for row in rows]) for name in ESTIMATES}
    return rows[0] | means | {"converged": all(row["converged"] for row in rows)}


def _result_rows(group: Group, tallies: _Tallies, settings: StudySettings) -> Iterable[Row]:
    for scheme in settings.schemes():
        for mode in (None,) if group.test is None else settings.modes_of(scheme):
            estimates = (
                AccuracyKey(group.number, scheme, "cv"),
                AccuracyKey(group.number, scheme, "grouped_cv"),
                AccuracyKey(group.number, scheme, "test", mode),
            )
            for classifier in settings.classifiers:
                found = [tallies[classifier, estimate] for estimate in estimates]
                yield {
                    "classifier": classifier,
                    "discretizer": scheme.discretizer,
                    "bins": scheme.bins,
                    "test_mode": mode,
                    **dict(zip(ESTIMATES, map(_accuracy, found), strict=True)),
                    "reads_test_labels": reads_test_labels(scheme.discretizer, mode),
                    "converged": all(converged for folds in found for _, converged in folds),
                }


def _accuracy(folds: Sequence[tuple[Tally, bool]]) -> float | None:
    total = sum(tally.total for tally, _ in folds)
    return sum(tally.correct for tally, _ in folds) / total if total else None


def _describe_group(group: Group, tallies: _Tallies, settings: StudySettings) -> Row:
    training, test = group.training, group.test
    rows = list(_result_rows(group, tallies, settings))
    folds = len(random_folds(training, settings.folds, settings.seed))
    return {
        "authors": np.unique(training.authors).tolist(),
        "features": list(training.features),
        "training_works": _work_names(training),
        "test_works": _work_names(test),
        "training_rows": len(training),
        "test_rows": 0 if test is None else len(test),
        "folds": folds,
        "grouped_folds": len(grouped_folds(training, settings.folds, settings.seed)),
        "warnings": list(_group_warnings(group, folds, settings)),
        "summary": summarize(rows),
        "results": rows,
    }


def _work_names(table: FeatureTable | None) -> list[str]:
    return np.unique(table.works).tolist() if table is not None and table.names_works else []


def _group_warnings(group: Group, folds: int, settings: StudySettings) -> Iterable[str]:
    training, test = group.training, group.test
    works = training.works_by_author()
    who = ", ".join(works) if len(works) <= 4 else f"{len(works)} authors"
    if folds < settings.folds:
        yield f"{who}: only {folds} training rows an author, so {folds} folds"
    if not training.names_works:
        yield "the table has no work column, so there are no folds grouped by work"
    elif lone := [author for author, own in works.items() if len(own) < 2]:
        yield f"one training work for {', '.join(lone)}, so there are no folds grouped by work"
    if test is None:
        yield "nothing is held out: add a work column, or give a test set with --test-table"
        return
    if shared := sorted(set(_work_names(training)) & set(_work_names(test))):
        yield f"the test table is not held out: {', '.join(shared)} also in the training table"
    seen = {row.tobytes() for row in training.values}
    if repeats := sum(row.tobytes() in seen for row in test.values):
        yield f"{who}: {repeats} test rows repeat a training row; is a text there twice?"


def findings(summary: Mapping[str, Any]) -> list[str]:
    """A sentence for each estimate of accuracy, with how far it is from the held-out one."""
    cv, grouped, test = (summary[name] for name in ESTIMATES)
    if test is None:
        return [f"Cross-validation gives {cv:.1%}. Nothing was held out, so it may be too high."]
    lines = [
        f"Cross-validation gives {cv:.1%} and held-out works give {test:.1%}: "
        f"cross-validation is {_describe_gap(summary['gap'])}."
    ]
    if grouped is not None:
        gap = _describe_gap(summary["grouped_gap"])
        lines.append(f"Folds grouped by work give {grouped:.1%}, which is {gap}.")
    if summary["reads_test_labels"]:
        lines.append(
            "Every row of this grid reads test labels, so the held-out figure is not fair."
        )
    return lines


def _describe_gap(gap: float) -> str:
    return f"{abs(gap) * 100:.1f} points too {'high' if gap >= 0 else 'low'}"
