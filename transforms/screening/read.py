"""Reads a class, and gathers each student's papers."""

from collections.abc import Iterable, Iterator
from typing import Any

import apache_beam as beam
from apache_beam.pvalue import PBegin, PCollection

from samehand.formats.inputs.corpus import CorpusEntry
from samehand.formats.inputs.roster import Roster, read_paper
from samehand.formats.storage.archives import ArchiveStorage
from samehand.stylometry.core.records import Rejection
from samehand.stylometry.screening.records import Paper, Student
from samehand.stylometry.screening.students import student_of
from samehand.stylometry.verifier.settings import VerifierSettings
from samehand.transforms.io.storage import BeamStorage
from samehand.transforms.routing import routed, split
from samehand.transforms.stage import Stage, count


class ReadClass(Stage):
    """Reads and cleans the files of a roster.

    In: nothing.
    Out: a ``Student`` for each name; and a ``Rejection`` for each file that cannot be read.
    """

    def __init__(self, roster: Roster, settings: VerifierSettings) -> None:
        super().__init__()
        self.roster = roster
        self.settings = settings

    def expand(self, root: PBegin) -> tuple[PCollection[Student], PCollection[Rejection]]:
        batches = (
            root
            | "Roster" >> beam.Create([self.roster])
            | "List" >> beam.FlatMap(_batches)
            | "Spread" >> beam.Reshuffle()
        )
        papers, unread = split(batches, beam.FlatMapTuple(_read))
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
                yield routed(rejection)
            else:
                count("texts_read")


def _keyed(paper: Paper) -> tuple[str, Any]:
    return paper.author, paper


def _cleaned(group: tuple[str, Iterable[Any]], settings: VerifierSettings) -> Any:
    return student_of(*group, settings)
