"""Writes the files of a verification. One case and a batch both come through here."""

from collections.abc import Callable, Iterable, Mapping, Sequence
from dataclasses import dataclass
from typing import Any, NamedTuple

from samehand.formats.outputs import results, staging
from samehand.formats.outputs.verdict_files import PLAIN, VerdictFiles
from samehand.formats.storage.run_folder import RunFolder, Staged, facts_of
from samehand.stylometry.core.records import Rejection
from samehand.stylometry.evaluation.summary import Outcome
from samehand.stylometry.verifier.verdicts import Verdict


class Scores(NamedTuple):
    """The small part of a run's results, which one process can hold however large the run is."""

    summary: Mapping[str, Any]
    outcomes: Sequence[Outcome]
    rejections: Sequence[Rejection]
    truth: Mapping[str, bool]


Reporter = Callable[[Scores, Mapping[str, Any]], Iterable[Staged]]
"""Stages a run's pages, given its scores and what ``run.json`` will say."""


@dataclass(frozen=True)
class RunWriter:
    """Stages files in ``folder``. ``record`` is what ``run.json`` says before they add to it."""

    folder: RunFolder
    record: Mapping[str, Any]
    pan13: bool
    rejected_status: int
    """The run's status if any problem was rejected."""
    files: VerdictFiles = PLAIN

    def stage_verdicts(self, verdicts: Iterable[Verdict]) -> list[Staged]:
        """Every verdict file, for a run whose verdicts one process holds."""
        ordered = sorted(verdicts, key=lambda verdict: verdict.id)
        columns = results.figure_columns(ordered)
        shards: list[list[Verdict]] = [[] for _ in range(self.files.shards)]
        for verdict in ordered:
            shards[self.files.shard_of(verdict.id)].append(verdict)
        input_hash = results.input_hash(map(results.problem_hash, ordered))
        staged: list[Staged] = [(None, {"input_sha256": input_hash})]
        for number, own in enumerate(shards):
            staged += staging.stage_verdicts(self.folder, own, self.files, number, columns)
        return staged

    def finish(
        self, earlier: Iterable[Staged], scores: Scores, report: Reporter | None = None
    ) -> list[Staged]:
        """Adds the answers, the summary, the rejections and the report to the ``earlier`` files."""
        staged = list(earlier)
        if scores.rejections:
            staged.append((None, {"status": self.rejected_status}))
        staged += staging.stage_scores(
            self.folder, scores.summary, scores.outcomes, scores.rejections, pan13=self.pan13
        )
        report = report or self.stage_batch_report
        return [*staged, *report(scores, {**self.record, **facts_of(staged)})]

    def stage_batch_report(self, scores: Scores, record: Mapping[str, Any]) -> list[Staged]:
        """The usual `Reporter`: one page on all the problems."""
        return [staging.stage_batch_report(self.folder, *scores, record)]
