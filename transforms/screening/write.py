"""The files of a screening."""

from collections.abc import Iterator, Mapping, Sequence
from functools import partial
from typing import Any

import apache_beam as beam
from apache_beam.pvalue import AsList, PCollection

from samehand.formats.outputs.results import stage_results
from samehand.formats.outputs.run_writer import stage_references
from samehand.formats.outputs.screening_folder import screening_files
from samehand.formats.reports.screening import hand_in_report, page_of
from samehand.formats.storage.run_folder import RunFolder, Staged
from samehand.stylometry.core.records import Rejection
from samehand.stylometry.evidence.gathering import gather
from samehand.stylometry.screening.records import Finding, SectionReport, Suggestion
from samehand.stylometry.screening.results import ranked, summary_of
from samehand.stylometry.verifier.direct import prepare
from samehand.stylometry.verifier.measuring import References, measure
from samehand.stylometry.verifier.verdicts import Judge
from samehand.transforms.screening.compare import Dossiers
from samehand.transforms.stage import Stage, count
from samehand.transforms.verification.reference import Reference, as_side_input, cohort_in

# Habits take most of a screening's time, so a larger section shows them for doubtful hand-ins only.
_MOST_FULL_PAGES = 50


class WriteCases(Stage):
    """Stages a page for each hand-in that has a text.

    In: `Dossiers`.
    Out: ``Finding``, with its page but no rank yet.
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

    def expand(self, dossiers: Dossiers) -> PCollection[Finding]:
        pages = beam.Map(_stage_case, as_side_input(self.reference), *self.arguments)
        return dossiers | "Spread" >> beam.Reshuffle() | "Pages" >> pages


class WriteScreening(Stage):
    """Ranks the findings, and stages the list, its summary, its page and the reference.

    In: ``(findings, section reports, rejections)``.
    Out: ``Staged``, for `Publish`.
    """

    def __init__(
        self,
        folder: RunFolder,
        record: Mapping[str, Any],
        notes: Sequence[str],
        suggestions: Sequence[Suggestion],
        reference: Reference | None,
    ) -> None:
        super().__init__()
        self.arguments = folder, record, notes, suggestions
        self.reference = reference

    def expand(
        self,
        inputs: tuple[PCollection[Finding], PCollection[SectionReport], PCollection[Rejection]],
    ) -> PCollection[Staged]:
        once = inputs[0].pipeline | beam.Impulse()
        sides = *map(AsList, inputs), as_side_input(self.reference)
        return once | "Stage" >> beam.FlatMap(_stage_list, self.arguments, *sides)


def _stage_list(
    _: bytes,
    arguments: Any,
    found: list[Any],
    sections: list[Any],
    rejections: list[Any],
    packed: Mapping[str, bytes],
) -> Iterator[Any]:
    folder, record, notes, suggestions = arguments
    findings = ranked(found)
    summary = summary_of(findings, sections, record["false_alarms"], notes, suggestions)
    summary["rejected"] = len(rejections)
    yield from ((finding.page, {}) for finding in findings if finding.page)
    yield from stage_references(folder, packed)
    yield from stage_results(folder, screening_files(summary, findings, record), rejections)


def _stage_case(
    screened: Any,
    packed: Mapping[str, bytes],
    folder: RunFolder,
    record: Mapping[str, Any],
    judge: Judge,
    source: str,
) -> Any:
    (dossier, section), case = screened, None
    if not (dossier.hand_in and dossier.hand_in.document):
        return dossier.finding
    is_doubtful = dossier.finding.flagged or (dossier.finding.log10_lr or 0) <= 0
    if dossier.problem and (is_doubtful or section.compared <= _MOST_FULL_PAGES):
        references = References(source, partial(cohort_in, packed))
        (assembled,) = prepare([dossier.problem], judge.settings, references)
        verdict = judge.decide(*measure([assembled], judge.settings, references))
        evidence = gather(
            assembled.problem, assembled.case, verdict, judge, shading=False, source=dossier.source
        )
        case = verdict, evidence, assembled.header.documents
    page = hand_in_report(dossier, section, case, record)
    count("pages_written")
    return dossier.changed(page=folder.stage(page_of(dossier.finding), page)).finding
