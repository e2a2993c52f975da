"""A reference that stays as an earlier run drew it from its batch."""

from collections.abc import Collection, Mapping

import apache_beam as beam
from apache_beam.pvalue import PCollection

from samehand.formats.stored.model import StoredReference
from samehand.stylometry.core.records import Problem
from samehand.stylometry.verifier.settings import VerifierSettings
from samehand.transforms.stage import Stage
from samehand.transforms.verification.reference import BuildReference, ReadReference, Reference


class PinnedReference(Stage):
    """Reads the ``pinned`` reference, and builds one only for languages that it lacks.

    In: normalized ``Problem``.
    Out: `Reference`.
    """

    def __init__(self, pinned: Mapping[str, StoredReference], settings: VerifierSettings) -> None:
        super().__init__()
        self.pinned = pinned
        self.settings = settings

    def expand(self, problems: PCollection[Problem]) -> Reference:
        others = problems | "OtherLanguages" >> beam.Filter(_is_outside, sorted(self.pinned))
        kept = problems.pipeline | ReadReference(self.pinned)
        return (kept, others | BuildReference(self.settings)) | beam.Flatten()


def _is_outside(problem: Problem, languages: Collection[str]) -> bool:
    return problem.language not in languages
