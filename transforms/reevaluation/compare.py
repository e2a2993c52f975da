"""Compares a run with the one before. Only ids, digests and scores gather on one worker."""

from collections.abc import Callable, Iterable, Iterator, Mapping
from typing import Any

import apache_beam as beam
from apache_beam.pvalue import AsDict, AsIter, PCollection

from samehand.formats.storage.run_folder import RunFolder, Staged, json_bytes
from samehand.formats.stored.state import files
from samehand.formats.stored.state.folder import FORMAT, SECTION
from samehand.formats.stored.state.report import Plan, describe_changes, section_of
from samehand.stylometry.core.records import Problem, Rejection
from samehand.stylometry.reevaluation.changes import REJECTED, Entry
from samehand.stylometry.reevaluation.keys import content_digest
from samehand.stylometry.verifier.verdicts import Verdict
from samehand.transforms.stage import Stage, count
from samehand.transforms.verification.summarize import Summary

AlertCheck = Callable[[Mapping[str, Any]], list[dict[str, Any]]]
"""Gives the alerts for what ``changes.json`` holds."""
_NO_ANSWER = 0.5


class CompareRuns(Stage):
    """Stages what has changed since the run before, the alerts, and the ledger for the next run.

    In: ``(problems as read, verdicts, rejections, summary, work, references)``; the last two are
    as in `Reverified`.
    Out: ``Staged``, for `Publish`.
    """

    def __init__(self, folder: RunFolder, plan: Plan, check: AlertCheck) -> None:
        super().__init__()
        self.folder = folder
        self.plan = plan
        self.check = check

    def expand(
        self,
        inputs: tuple[
            PCollection[Problem],
            PCollection[Verdict],
            PCollection[Rejection],
            Summary,
            PCollection[tuple[str, int]],
            PCollection[tuple[str, str]],
        ],
    ) -> PCollection[Staged]:
        problems, verdicts, rejections, summary, work, references = inputs
        sides = (
            AsIter(problems | "Contents" >> beam.Map(_content)),
            AsIter(verdicts | "Answers" >> beam.Map(_answer)),
            AsIter(rejections),
            AsDict(work),
            AsDict(references),
        )
        return summary | "Stage" >> beam.FlatMap(_stage, *sides, self.folder, self.plan, self.check)


def _content(problem: Problem) -> tuple[str, str]:
    return problem.id, content_digest(problem)


def _answer(verdict: Verdict) -> tuple[str, str, float]:
    return verdict.id, verdict.verdict, verdict.score


def _stage(
    summary: dict[str, Any],
    contents: Iterable[tuple[str, str]],
    answers: Iterable[tuple[str, str, float]],
    rejections: Iterable[Rejection],
    work: Mapping[str, int],
    references: Mapping[str, str],
    folder: RunFolder,
    plan: Plan,
    check: AlertCheck,
) -> Iterator[Any]:
    digests = dict(contents)
    # As in answers.txt, a verdict wins over a rejection that shares its id.
    now = [Entry(each.id, digests.get(each.id), REJECTED, _NO_ANSWER) for each in rejections]
    now += [Entry(id, digests[id], verdict, score) for id, verdict, score in answers]
    before = files.read_ledger(folder.storage, plan.previous) if plan.previous else []
    changes = describe_changes(plan, before, now, summary, work, references)
    changes["alerts"] = check(changes)
    count("alerts", len(changes["alerts"]))

    yield folder.stage(files.LEDGER, files.ledger_bytes(now)), {}
    section = section_of(plan, changes, references)
    yield folder.stage(files.CHANGES, json_bytes(changes)), {SECTION: section}
    if changes["alerts"]:
        alerts = {"format": FORMAT} | {
            k: changes[k] for k in ("run", "previous", "alerts", "flips")
        }
        yield folder.stage(files.ALERTS, json_bytes(alerts)), {}
