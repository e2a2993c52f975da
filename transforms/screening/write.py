"""The files of a screening."""

from collections.abc import Iterator, Mapping, Sequence
from functools import partial
from typing import Any

import apache_beam as beam
from apache_beam.pvalue import AsList, PCollection

from samehand.formats.outputs.screening_folder import screening_files
from samehand.formats.reports.screening import hand_in_report, page_of
from samehand.formats.storage.run_folder import RunFolder, Staged
from samehand.stylometry.core.records import Rejection
from samehand.stylometry.screening.cases import case_of, with_passages
from samehand.stylometry.screening.records import Finding, SectionReport, Suggestion
from samehand.stylometry.screening.results import ranked, summary_of
from samehand.stylometry.verifier.measuring import References
from samehand.stylometry.verifier.verdicts import Judge
from samehand.transforms.routing import Join
from samehand.transforms.screening.compare import Dossiers, Matches
from samehand.transforms.stage import Stage, count
from samehand.transforms.verification.reference import Reference, as_side_input, cohort_in


class WriteCases(Stage):
    """Stages a page for each hand-in that has a text.

    In: ``(dossiers, matches)``.
    Out: ``Finding``, with its page and its shared passages but no rank yet.
    """

    def __init__(
        self,
        folder: RunFolder,
        record: Mapping[str, Any],
        judge: Judge,
        reference: Reference | None,
        source: str,
    ) -> None:
        super().__init__()
        self.arguments = folder, record, judge, source
        self.reference = reference

    def expand(self, inputs: tuple[Dossiers, Matches]) -> PCollection[Finding]:
        pages = beam.FlatMap(_stage_cases, as_side_input(self.reference), *self.arguments)
        return inputs | "ByStudent" >> Join() | "Pages" >> pages


class WriteScreening(Stage):
    """Ranks the findings, and stages the list, its summary and its page.

    In: ``(findings, section reports, rejections)``.
    Out: ``Staged``, for `Publish`.
    """

    def __init__(
        self,
        folder: RunFolder,
        record: Mapping[str, Any],
        notes: Sequence[str],
        suggestions: Sequence[Suggestion],
        rejected_status: int,
    ) -> None:
        super().__init__()
        self.folder = folder
        self.record = record
        self.notes = notes
        self.suggestions = suggestions
        self.rejected_status = rejected_status

    def expand(
        self,
        inputs: tuple[PCollection[Finding], PCollection[SectionReport], PCollection[Rejection]],
    ) -> PCollection[Staged]:
        once = inputs[0].pipeline | beam.Impulse()
        return once | "Stage" >> beam.FlatMap(self._stage, *map(AsList, inputs))

    def _stage(
        self, _: bytes, found: list[Any], sections: list[Any], rejections: list[Any]
    ) -> Iterator[Any]:
        findings = ranked(found)
        rate = self.record["false_alarms"]
        summary = summary_of(findings, sections, rate, self.notes, self.suggestions)
        summary["rejected"] = len(rejections)
        pages = [finding.page for finding in findings if finding.page]
        yield from ((page, {}) for page in pages)
        for name, data in screening_files(summary, findings, rejections, self.record).items():
            yield self.folder.stage(name, data), {}
        if rejections:
            yield None, {"status": self.rejected_status}


def _stage_cases(
    student: Any,
    packed: Mapping[str, bytes],
    folder: RunFolder,
    record: Mapping[str, Any],
    judge: Judge,
    source: str,
) -> Iterator[Any]:
    _, (dossiers, matches) = student
    references = References(source, partial(cohort_in, packed))
    for screened, section in dossiers:
        dossier, passages = with_passages(screened, matches, judge.settings.ignored)
        if dossier.hand_in and dossier.hand_in.document:
            case = case_of(dossier, judge, references)
            page = hand_in_report(dossier, section, passages, case, record)
            dossier = dossier.changed(page=folder.stage(page_of(dossier.finding), page))
            count("pages_written")
        yield dossier.finding
