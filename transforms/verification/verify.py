"""The whole path from problems to verdicts."""

from typing import NamedTuple

import apache_beam as beam
from apache_beam.pvalue import PCollection

from samehand.stylometry.core.errors import InputError
from samehand.stylometry.core.records import Problem, Rejection
from samehand.stylometry.core.references import Source
from samehand.stylometry.verifier.measuring import Measurement
from samehand.stylometry.verifier.settings import VerifierSettings
from samehand.stylometry.verifier.verdicts import Judge, Verdict
from samehand.transforms.stage import Stage
from samehand.transforms.verification.chunk import Chunk
from samehand.transforms.verification.decide import Decide
from samehand.transforms.verification.extract import ExtractFeatures
from samehand.transforms.verification.group import GroupByProblem
from samehand.transforms.verification.normalize import Normalize
from samehand.transforms.verification.own_prose import KeepOwnProse
from samehand.transforms.verification.reference import BuildReference, Reference
from samehand.transforms.verification.score import Score


class Verified(NamedTuple):
    """What `Verify` gives. Each problem ends in one of the two."""

    verdicts: PCollection[Verdict]
    rejections: PCollection[Rejection]


class VerifiedWithReference(NamedTuple):
    """What `Verify` gives with ``keep_reference``."""

    verdicts: PCollection[Verdict]
    rejections: PCollection[Rejection]
    reference: Reference
    """The reference that was used; empty if there was none."""


class Measure(Stage):
    """The steps from `KeepOwnProse` to `Score`, whose arguments it takes.

    In: normalized ``Problem``.
    Out: ``Measurement``; and ``Rejection``.
    """

    def __init__(
        self,
        settings: VerifierSettings,
        reference: Reference | None = None,
        source: str = Source.NONE,
    ) -> None:
        super().__init__()
        self.settings = settings
        self.reference = reference
        self.source = source

    def expand(
        self, problems: PCollection[Problem]
    ) -> tuple[PCollection[Measurement], PCollection[Rejection]]:
        return (
            problems
            | KeepOwnProse(self.settings, self.reference)
            | Chunk(self.settings)
            | ExtractFeatures(self.settings, self.reference)
            | GroupByProblem()
            | Score(self.settings, self.reference, self.source)
        )


class Verify(Stage):
    """Says of each problem whether the author of its known texts wrote its questioned one.

    In: ``Problem``, each id once and in the global window.
    Out: `Verified`, a pair of ``(verdicts, rejections)``.

    ``judge`` is a config, or what `load_judge` gives for a model. ``reference`` is ``"batch"``,
    ``"none"``, or the result of `BuildReference` or `ReadReference`, which verdicts will then call
    ``source``. ``normalized`` says that the problems have been through `Normalize`.
    ``keep_reference`` adds the reference as a third output.
    """

    def __init__(
        self,
        judge: Judge | VerifierSettings,
        *,
        reference: Reference | str = Source.BATCH,
        source: str = Source.CORPUS,
        normalized: bool = False,
        keep_reference: bool = False,
    ) -> None:
        super().__init__()
        if not isinstance(judge, Judge | VerifierSettings):
            raise InputError(
                f"Verify takes a judge, not {type(judge).__name__}; "
                "pass load_judge(config) or load_judge(model=model)"
            )
        is_named = isinstance(reference, str) and reference in (Source.BATCH, Source.NONE)
        if not is_named and not isinstance(reference, PCollection):
            raise InputError(
                "reference is 'batch', 'none' or a PCollection; for a corpus or a list of texts, "
                "pass what BuildReference makes of them"
            )
        self.judge = judge if isinstance(judge, Judge) else Judge(judge)
        self.judge.check()
        self.reference = reference
        self.source = reference if isinstance(reference, str) else source
        self.normalized = normalized
        self.keep_reference = keep_reference

    def expand(self, problems: PCollection[Problem]) -> Verified | VerifiedWithReference:
        settings, unusable = self.judge.settings, None
        if not self.normalized:
            problems, unusable = problems | Normalize(settings)
        reference = self._reference_for(problems)
        figures, rejections = problems | Measure(settings, reference, self.source)
        verdicts = figures | Decide(self.judge)
        if unusable is not None:
            rejections = (unusable, rejections) | beam.Flatten()
        if not self.keep_reference:
            return Verified(verdicts, rejections)
        if reference is None:
            reference = problems.pipeline | "NoReference" >> beam.Create([])
        return VerifiedWithReference(verdicts, rejections, reference)

    def _reference_for(self, normalized: PCollection[Problem]) -> Reference | None:
        if not isinstance(self.reference, str):
            return self.reference
        if self.reference == Source.BATCH and self.judge.settings.needs_reference:
            return normalized | BuildReference(self.judge.settings)
        return None
