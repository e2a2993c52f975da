"""Cleans each problem's texts and settles its language."""

from collections.abc import Iterator
from typing import Any

from apache_beam.pvalue import PCollection

from samehand.formats.documents import read_document
from samehand.formats.inputs.objects import as_problem
from samehand.stylometry.core.records import Document, Problem, Rejection
from samehand.stylometry.verifier.normalizing import normalize
from samehand.stylometry.verifier.settings import VerifierSettings
from samehand.transforms.batching import flat_map_in_batches
from samehand.transforms.io.storage import BeamStorage
from samehand.transforms.routing import attempt, split
from samehand.transforms.stage import Stage


class Normalize(Stage):
    """Cleans the texts of problems, and settles each problem's language.

    In: ``Problem``, whose texts may also be plain strings, or paths of files.
    Out: the cleaned ``Problem``; and a ``Rejection`` for each that cannot be used.
    """

    takes_windows = True

    def __init__(self, settings: VerifierSettings) -> None:
        super().__init__()
        self.settings = settings

    def expand(
        self, problems: PCollection[Problem]
    ) -> tuple[PCollection[Problem], PCollection[Rejection]]:
        return split(problems, flat_map_in_batches(_normalize, settings=self.settings))


def _normalize(problem: Problem, settings: VerifierSettings) -> Iterator[Any]:
    def read(path: str) -> list[Document]:
        return [read_document(BeamStorage(), path)]

    yield attempt(
        lambda: normalize(as_problem(problem, read), settings),
        str(problem.id),
        problem.path,
        "problems_normalized",
    )
