"""The transforms of ``screen``: reading a class, comparing its work, and writing the files."""

from collections.abc import Iterable, Iterator, Mapping, Sequence
from dataclasses import dataclass
from typing import Any, TypeAlias

import apache_beam as beam
from apache_beam.pvalue import AsList, PBegin, PCollection

from samehand.formats.inputs.corpus import CorpusEntry
from samehand.formats.inputs.roster import Roster, read_paper
from samehand.formats.outputs.results import stage_results
from samehand.formats.outputs.screen import screening_files
from samehand.formats.outputs.verify import stage_references
from samehand.formats.reports.screening import hand_in_page_path, hand_in_report
from samehand.formats.storage.archives import ArchiveStorage
from samehand.formats.storage.run_folder import RunFolder, Staged
from samehand.stylometry.core.records import Rejection
from samehand.stylometry.explanation.rescoring import gather_evidence
from samehand.stylometry.filtering.boilerplate import Boilerplate
from samehand.stylometry.tasks.screening import passages
from samehand.stylometry.tasks.screening.records import (
    Dossier,
    Finding,
    Paper,
    SectionReport,
    Student,
    Suggestion,
)
from samehand.stylometry.tasks.screening.section import rank_findings, screen_section, summary_of
from samehand.stylometry.tasks.screening.students import student_of
from samehand.stylometry.verifier.in_process import prepare_problems
from samehand.stylometry.verifier.measuring import measure
from samehand.stylometry.verifier.settings import VerifierSettings
from samehand.stylometry.verifier.verdicts import Judge
from samehand.transforms.io.storage import BeamStorage
from samehand.transforms.reference import (
    Reference,
    as_side_input,
    reference_in,
    references_from_side_input,
)
from samehand.transforms.stage import Join, Stage, count, split_rejections, tag_rejection

# --- Reading


@dataclass(eq=False)
class ReadClass(Stage):
    """Reads and cleans the files of a roster.

    In: nothing.
    Out: a ``Student`` for each name; and a ``Rejection`` for each file that cannot be read.
    """

    roster: Roster
    settings: VerifierSettings

    def expand(self, root: PBegin) -> tuple[PCollection[Student], PCollection[Rejection]]:
        batches = (
            root
            | "Roster" >> beam.Create([self.roster])
            | "List" >> beam.FlatMap(_batches)
            | "Spread" >> beam.Reshuffle()
        )
        papers, unread = split_rejections(batches, beam.FlatMapTuple(_read))
        students = (
            papers
            | "ByStudent" >> beam.Map(_keyed).with_output_types(tuple[str, Any])
            | "Gather" >> beam.GroupByKey()
            | "Clean" >> beam.Map(_cleaned, self.settings)
        )
        return students, unread


def _batches(roster: Roster) -> Iterator[Any]:
    with ArchiveStorage(BeamStorage()) as storage:
        for listing, is_hand_in in ((roster.earlier, False), (roster.hand_ins, True)):
            yield from ((batch, is_hand_in) for batch in listing.batches(storage))


def _read(batch: list[CorpusEntry], is_hand_in: bool) -> Iterator[Any]:
    with ArchiveStorage(BeamStorage()) as storage:
        for entry in batch:
            paper, rejection = read_paper(storage, entry, is_hand_in=is_hand_in)
            yield paper
            if rejection:
                yield tag_rejection(rejection)
            else:
                count("texts_read")


def _keyed(paper: Paper) -> tuple[str, Any]:
    return paper.author, paper


def _cleaned(group: tuple[str, Iterable[Any]], settings: VerifierSettings) -> Any:
    return student_of(*group, settings)


# --- Comparing

Sections: TypeAlias = PCollection[tuple[int, list[Student]]]
"""A section's number, and those of its students who write in one language."""
Dossiers: TypeAlias = PCollection[tuple[Dossier, SectionReport]]
"""Each with the report on its section."""


@dataclass(eq=False)
class GroupIntoSections(Stage):
    """Gathers the students who are compared with each other. A section's size is bounded.

    In: ``Student``. Out: `Sections`, numbered as ``numbers`` says for each name.
    """

    numbers: Mapping[str, int]

    def expand(self, students: PCollection[Student]) -> Sections:
        return (
            students
            | "Key" >> beam.Map(_by_section, self.numbers).with_output_types(tuple[str, Any])
            | "Gather" >> beam.GroupByKey()
            | "List" >> beam.Map(_section)
        )


@dataclass(eq=False)
class FindSharedPassages(Stage):
    """Finds the passages that a hand-in shares with another file, in any section.

    In: ``Student``. Out: ``Student``, with those passages. Only hashes are matched.
    """

    numbers: Mapping[str, int]
    ignored: Boilerplate

    def expand(self, students: PCollection[Student]) -> PCollection[Student]:
        matches = (
            students
            | GroupIntoSections(self.numbers)
            | "Runs" >> beam.FlatMap(_runs, self.ignored).with_output_types(tuple[int, Any])
            | "ByShard" >> beam.GroupByKey()
            | "Match" >> beam.FlatMap(lambda shard: passages.matches_in(list(shard[1])))
        )
        named = students | "Name" >> beam.Map(lambda student: (student.author, student))
        return (named, matches) | Join() | "Passages" >> beam.Map(_with_passages, self.ignored)


@dataclass(eq=False)
class ScreenSections(Stage):
    """Scores each hand-in against its student and its classmates, and sets the section's threshold.

    In: `Sections`. Out: `Dossiers`; and a ``SectionReport`` for each section.
    """

    settings: VerifierSettings
    reference: Reference | None
    false_alarms: float

    def expand(self, sections: Sections) -> tuple[Dossiers, PCollection[SectionReport]]:
        arguments = self.settings, as_side_input(self.reference), self.false_alarms
        screened = sections | "Screen" >> beam.Map(_screen, *arguments)
        reports = screened | "Reports" >> beam.Map(lambda found: found[1])
        return screened | "Dossiers" >> beam.FlatMap(_dossiers), reports


def _by_section(student: Student, numbers: Mapping[str, int]) -> tuple[str, Any]:
    return f"{numbers[student.author]} {student.language}", student


def _section(group: tuple[str, Iterable[Any]]) -> Any:
    return int(group[0].partition(" ")[0]), list(group[1])


def _with_passages(joined: Any, ignored: Boilerplate) -> Any:
    _, ((student,), matches) = joined
    return passages.with_passages(student, list(matches), ignored)


def _screen(
    section: Any, settings: VerifierSettings, packed: Mapping[str, bytes], false_alarms: float
) -> Any:
    number, students = section
    reference = reference_in(packed, students[0].language)
    dossiers, report = screen_section(number, students, settings, reference, false_alarms)
    count("hand_ins_compared", report.compared)
    return dossiers, report


def _dossiers(screened: Any) -> Iterator[Any]:
    dossiers, report = screened
    return ((dossier, report) for dossier in dossiers)


def _runs(section: Any, ignored: Boilerplate) -> Iterator[tuple[int, Any]]:
    return passages.runs_by_shard(section[1], ignored)


# --- Writing

# Habits take most of a screening's time, so a larger section shows them for doubtful hand-ins only.
_MAX_FULL_PAGES = 50


@dataclass(eq=False)
class WriteCases(Stage):
    """Stages a page for each hand-in that has a text.

    In: `Dossiers`.
    Out: ``Finding``, with its page but no rank yet.
    """

    folder: RunFolder
    record: Mapping[str, Any]
    judge: Judge
    reference: Reference | None
    source: str

    def expand(self, dossiers: Dossiers) -> PCollection[Finding]:
        options = self.folder, self.record, self.judge, self.source
        pages = beam.Map(_stage_case, as_side_input(self.reference), *options)
        return dossiers | "Spread" >> beam.Reshuffle() | "Pages" >> pages


@dataclass(eq=False)
class WriteScreening(Stage):
    """Ranks the findings, and stages the list, its summary, its page and the reference.

    In: ``(findings, section reports, rejections)``.
    Out: ``Staged``, for `Publish`.
    """

    folder: RunFolder
    record: Mapping[str, Any]
    notes: Sequence[str]
    suggestions: Sequence[Suggestion]
    reference: Reference | None

    def expand(
        self,
        inputs: tuple[PCollection[Finding], PCollection[SectionReport], PCollection[Rejection]],
    ) -> PCollection[Staged]:
        once = inputs[0].pipeline | beam.Impulse()
        sides = *map(AsList, inputs), as_side_input(self.reference)
        options = self.folder, self.record, self.notes, self.suggestions
        return once | "Stage" >> beam.FlatMap(_stage_list, *sides, *options)


def _stage_list(
    _: bytes,
    found: list[Any],
    sections: list[Any],
    rejections: list[Any],
    packed: Mapping[str, bytes],
    folder: RunFolder,
    record: Mapping[str, Any],
    notes: Sequence[str],
    suggestions: Sequence[Suggestion],
) -> Iterator[Any]:
    findings = rank_findings(found)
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
    if dossier.problem and (is_doubtful or section.compared <= _MAX_FULL_PAGES):
        references = references_from_side_input(source, packed)
        (assembled,) = prepare_problems([dossier.problem], judge.settings, references)
        verdict = judge.decide(*measure([assembled], judge.settings, references))
        evidence = gather_evidence(
            assembled.problem, assembled.case, verdict, judge, shading=False, source=dossier.source
        )
        case = verdict, evidence, assembled.header.documents
    page = hand_in_report(dossier, section, case, record)
    count("pages_written")
    return dossier.changed(page=folder.stage(hand_in_page_path(dossier.finding), page)).finding
