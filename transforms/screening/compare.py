"""Compares hand-ins with earlier work, section by section, and with each other across the run."""

from collections.abc import Iterable, Iterator, Mapping
from typing import Any, TypeAlias

import apache_beam as beam
from apache_beam.pvalue import PCollection

from samehand.stylometry.prose.boilerplate import Boilerplate
from samehand.stylometry.screening import passages
from samehand.stylometry.screening.records import Dossier, SectionReport, Student
from samehand.stylometry.screening.section import screen_section
from samehand.stylometry.verifier.settings import VerifierSettings
from samehand.transforms.routing import Join
from samehand.transforms.stage import Stage, count
from samehand.transforms.verification.reference import Reference, as_side_input, cohort_in

Sections: TypeAlias = PCollection[tuple[int, list[Student]]]
"""A section's number, and those of its students who write in one language."""
Dossiers: TypeAlias = PCollection[tuple[Dossier, SectionReport]]
"""Each with the report on its section."""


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


class FindSharedPassages(Stage):
    """Finds the passages that a hand-in shares with another file, in any section.

    In: ``Student``. Out: ``Student``, with those passages. Only hashes are matched.
    """

    def __init__(self, numbers: Mapping[str, int], ignored: Boilerplate) -> None:
        super().__init__()
        self.numbers = numbers
        self.ignored = ignored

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


class ScreenSections(Stage):
    """Scores each hand-in against its student and its classmates, and sets the section's threshold.

    In: `Sections`. Out: `Dossiers`; and a ``SectionReport`` for each section.
    """

    def __init__(
        self, settings: VerifierSettings, reference: Reference | None, false_alarms: float
    ) -> None:
        super().__init__()
        self.settings = settings
        self.reference = reference
        self.false_alarms = false_alarms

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
    reference = cohort_in(packed, students[0].language)
    dossiers, report = screen_section(number, students, settings, reference, false_alarms)
    count("hand_ins_compared", report.compared)
    return dossiers, report


def _dossiers(screened: Any) -> Iterator[Any]:
    dossiers, report = screened
    return ((dossier, report) for dossier in dossiers)


def _runs(section: Any, ignored: Boilerplate) -> Iterator[tuple[int, Any]]:
    return passages.runs_by_shard(section[1], ignored)
