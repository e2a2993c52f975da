"""The files of an attribution."""

from collections.abc import Iterator, Mapping
from typing import Any

import apache_beam as beam
from apache_beam.pvalue import AsDict, AsList, AsSingleton, PCollection

from samehand.formats.inputs.corpus import CorpusListing
from samehand.formats.outputs.attribution_folder import attribution_files
from samehand.formats.storage.run_folder import RunFolder, Staged
from samehand.stylometry.attribution.copies import Copy
from samehand.stylometry.attribution.plan import Plan
from samehand.stylometry.attribution.results import Findings
from samehand.stylometry.attribution.texts import Facts
from samehand.stylometry.attribution.tree import Tree
from samehand.stylometry.attribution.trials import Trial
from samehand.stylometry.core.records import Rejection
from samehand.stylometry.verifier.verdicts import Verdict
from samehand.transforms.attribution.rank import CandidateScores
from samehand.transforms.attribution.reasons import ReasonRows
from samehand.transforms.stage import Stage


class WriteAttributions(Stage):
    """Stages the attributions, their summary and the report.

    In: ``(plan, facts, copies, trials, scores, verdicts, tree, rejections, reasons)``.
    Out: ``Staged``, for `Publish`.
    """

    def __init__(
        self,
        folder: RunFolder,
        corpus: CorpusListing,
        *,
        open_set: bool,
        short_words: int,
        rejected_status: int,
    ) -> None:
        super().__init__()
        self.folder = folder
        self.listed = sorted({entry.author or "" for entry in corpus.entries})
        self.notes = corpus.notes
        self.open_set = open_set
        self.short_words = short_words
        self.rejected_status = rejected_status

    def expand(
        self,
        inputs: tuple[
            PCollection[Plan],
            PCollection[Facts],
            PCollection[Copy],
            PCollection[Trial],
            CandidateScores,
            PCollection[Verdict],
            PCollection[Tree],
            PCollection[Rejection],
            ReasonRows,
        ],
    ) -> PCollection[Staged]:
        plan, facts, copies, trials, scores, verdicts, tree, rejections, reasons = inputs
        lists = map(AsList, (facts, copies, trials, verdicts, rejections))
        return plan | "Stage" >> beam.FlatMap(
            self._stage, *lists, AsDict(scores), AsSingleton(tree), AsDict(reasons)
        )

    def _stage(
        self,
        plan: Plan,
        facts: list[Any],
        copies: list[Any],
        trials: list[Any],
        verdicts: list[Verdict],
        rejections: list[Rejection],
        scores: Mapping[str, list[float]],
        tree: Tree,
        reasons: Mapping[str, list[dict[str, Any]]],
    ) -> Iterator[Any]:
        by_id = {verdict.id: verdict for verdict in verdicts} if self.open_set else None
        found = Findings(plan, facts, copies, trials, scores, by_id, self.short_words, reasons)
        summary = found.summary(self.listed, self.notes, len(rejections))
        for name, data in attribution_files(summary, found.attributions, tree, rejections).items():
            yield self.folder.stage(name, data), {}
        status = {"status": self.rejected_status} if rejections else {}
        hashes = dict(sorted((each.path, each.sha256) for each in facts))
        yield None, {"input_sha256": hashes, **status}
