"""Compares hand-ins with earlier work, section by section, and with each other across the run."""

from collections.abc import Iterable, Iterator, Mapping
from functools import partial
from typing import Any, TypeAlias

import apache_beam as beam
from apache_beam.pvalue import AsDict, PCollection

from samehand.stylometry.core.records import CorpusText
from samehand.stylometry.prose.boilerplate import Boilerplate
from samehand.stylometry.screening import passages
from samehand.stylometry.screening.records import Dossier, SectionReport, Student
from samehand.stylometry.screening.section import Screening, screen_section
from samehand.stylometry.verifier.direct import passages_in
from samehand.stylometry.verifier.measuring import References
from samehand.transforms.stage import Stage, count
from samehand.transforms.verification.reference import (
    Reference,
    SamplePassages,
    as_side_input,
    cohort_in,
)

Sections: TypeAlias = PCollection[tuple[int, list[Student]]]
"""A section's number, and those of its students who write in one language."""
Dossiers: TypeAlias = PCollection[tuple[str, tuple[Dossier, SectionReport]]]
"""By author, each with the report on its section."""
Matches: TypeAlias = PCollection[tuple[str, passages.Match]]
"""By the author of the hand-in."""


class GroupIntoSections(Stage):
    """Gathers the students who are compared with each other. A section's size is bounded.

    In: ``Student``. Out: `Sections`, numbered as ``numbers`` says for each name.
    """

    def __init__(self, numbers: Mapping[str, int]) -> None:
        super().__init__()
        self.numbers = numbers

    def expand(self, students: PCollection[Student]) -> Sections:
        return (
            students
            | "Key" >> beam.Map(_by_section, self.numbers).with_output_types(tuple[str, Any])
            | "Gather" >> beam.GroupByKey()
            | "List" >> beam.Map(_section)
        )


class ScreenSections(Stage):
    """Scores every hand-in against every student of its section, and draws the section's line.

    In: ``(sections, strangers)``, the latter the ``CorpusText`` of a reference corpus, if any.
    Out: `Dossiers`; and a ``SectionReport`` for each section.

    ``reference`` is the verifier's, for sections that are too small to be their own measure.
    """

    def __init__(self, screening: Screening, reference: Reference | None, source: str) -> None:
        super().__init__()
        self.screening = screening
        self.reference = reference
        self.source = source

    def expand(
        self, inputs: tuple[Sections, PCollection[CorpusText]]
    ) -> tuple[Dossiers, PCollection[SectionReport]]:
        sections, strangers = inputs
        settings = self.screening.judge.settings
        sampled = (
            strangers
            | "Passages" >> beam.FlatMap(_passages, settings)
            | "Sample" >> beam.CombinePerKey(SamplePassages(settings.reference.size))
        )
        sides = as_side_input(self.reference), AsDict(sampled)
        screened = sections | "Screen" >> beam.Map(_screen, self.screening, self.source, *sides)
        reports = screened | "Reports" >> beam.Map(lambda found: found[1])
        return screened | "Dossiers" >> beam.FlatMap(_dossiers), reports


class FindSharedRuns(Stage):
    """Finds the runs of words that a hand-in shares with another file, in any section.

    In: `Sections`. Out: `Matches`. Only hashes are shuffled.
    """

    def __init__(self, ignored: Boilerplate) -> None:
        super().__init__()
        self.ignored = ignored

    def expand(self, sections: Sections) -> Matches:
        return (
            sections
            | "Runs" >> beam.FlatMap(_runs, self.ignored).with_output_types(tuple[int, Any])
            | "ByLot" >> beam.GroupByKey()
            | "Match" >> beam.FlatMap(lambda lot: passages.matches_in(list(lot[1])))
        )


def _by_section(student: Student, numbers: Mapping[str, int]) -> tuple[str, Any]:
    return f"{numbers[student.author]} {student.language}", student


def _section(group: tuple[str, Iterable[Any]]) -> Any:
    return int(group[0].partition(" ")[0]), list(group[1])


def _passages(text: Any, settings: Any) -> Iterator[tuple[str, Any]]:
    return passages_in(text, settings)


def _screen(
    section: Any,
    screening: Screening,
    source: str,
    packed: Mapping[str, bytes],
    strangers: Mapping[str, Any],
) -> Any:
    number, students = section
    references = References(source, partial(cohort_in, packed))
    others = strangers.get(students[0].language, ())
    dossiers, report = screen_section(number, students, screening, references, others)
    count("hand_ins_compared", report.compared)
    return dossiers, report


def _dossiers(screened: Any) -> Iterator[Any]:
    dossiers, report = screened
    return ((dossier.finding.author, (dossier, report)) for dossier in dossiers)


def _runs(section: Any, ignored: Boilerplate) -> Iterator[tuple[int, Any]]:
    return passages.runs_by_lot(section[1], ignored)
