"""The whole path from problems to verdicts."""

from typing import Any, NamedTuple

import apache_beam as beam

from samehand.stylometry.verifier.measuring import NO_REFERENCE
from samehand.stylometry.verifier.settings import VerifierSettings
from samehand.stylometry.verifier.verdicts import Judge
from samehand.transforms.verification.extract import Chunk, ExtractFeatures, GroupByProblem
from samehand.transforms.verification.normalize import Normalize
from samehand.transforms.verification.reference import BuildReference
from samehand.transforms.verification.score import Decide, Score

BATCH = "batch"


class Verified(NamedTuple):
    verdicts: beam.PCollection
    rejections: beam.PCollection


def measured(
    normalized: beam.PCollection,
    settings: VerifierSettings,
    reference: beam.PCollection | None,
    source: str,
    label: str = "",
) -> Any:
    """Adds the steps from normalized problems to figures and rejections, named with ``label``."""
    return (
        normalized
        | f"Chunk{label}" >> Chunk(settings)
        | f"ExtractFeatures{label}" >> ExtractFeatures(settings, reference)
        | f"GroupByProblem{label}" >> GroupByProblem()
        | f"Score{label}" >> Score(settings, reference, source)
    )


class Verify(beam.PTransform):
    """``Problem`` in, each id once and in the global window; out come ``(verdicts, rejections)``.

    ``judge`` is a config, or what `load_judge` gives for a model. ``reference`` is
    ``"batch"``, ``"none"``, or the result of `BuildReference` or `ReadReference`, which verdicts
    will then call ``source``.
    """

    def __init__(
        self,
        judge: Judge | VerifierSettings,
        *,
        reference: beam.PCollection | str = BATCH,
        source: str = "corpus",
    ) -> None:
        super().__init__()
        if isinstance(reference, str) and reference not in (BATCH, NO_REFERENCE):
            raise ValueError(f"reference is 'batch', 'none' or a PCollection, not {reference!r}")
        self.judge = judge if isinstance(judge, Judge) else Judge(judge)
        self.judge.check()
        self.reference = reference
        self.source = reference if isinstance(reference, str) else source

    def expand(self, problems: beam.PCollection) -> Verified:
        settings = self.judge.settings
        normalized, unusable = problems | Normalize(settings)
        reference = None if isinstance(self.reference, str) else self.reference
        if self.source == BATCH and reference is None and settings.needs_reference:
            reference = normalized | BuildReference(settings)
        figures, failed = measured(normalized, settings, reference, self.source)
        return Verified(figures | Decide(self.judge), (unusable, failed) | beam.Flatten())
