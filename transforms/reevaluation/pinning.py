"""A reference that stays as an earlier run drew it from its batch."""

from collections.abc import Collection, Mapping

import apache_beam as beam

from samehand.formats.stored.model import StoredReference
from samehand.stylometry.core.records import Problem
from samehand.stylometry.verifier.settings import VerifierSettings
from samehand.transforms.verification.reference import BuildReference, ReadReference


class PinnedReference(beam.PTransform):
    """Like `BuildReference` on normalized ``Problem``, but only for languages not in ``pinned``."""

    def __init__(self, pinned: Mapping[str, StoredReference], settings: VerifierSettings) -> None:
        super().__init__()
        self.pinned = pinned
        self.settings = settings

    def expand(self, problems: beam.PCollection) -> beam.PCollection:
        others = problems | "OtherLanguages" >> beam.Filter(_is_outside, sorted(self.pinned))
        kept = problems.pipeline | ReadReference(self.pinned)
        return (kept, others | BuildReference(self.settings)) | beam.Flatten()


def _is_outside(problem: Problem, languages: Collection[str]) -> bool:
    return problem.language not in languages
