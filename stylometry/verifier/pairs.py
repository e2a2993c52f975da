"""Verifies pairs that a task draws from its own texts."""

from collections.abc import Sequence
from dataclasses import dataclass

from samehand.stylometry.core.records import Document, Problem
from samehand.stylometry.model.comparer import Comparer
from samehand.stylometry.verifier.direct import measure_all
from samehand.stylometry.verifier.measuring import References
from samehand.stylometry.verifier.verdicts import Judge, Verdict

Question = tuple[Sequence[Document], Document]
"""Cleaned known texts, and a cleaned questioned one."""


@dataclass(frozen=True)
class PairVerifier:
    """The verifier, set up for one language.

    A task searches with its `comparer`, and states the ratios of `verdicts`. The two differ only
    where a pair shares a passage, or the settings choose other methods or a fitted calibration.
    """

    judge: Judge
    references: References
    language: str

    @property
    def comparer(self) -> Comparer:
        """The model, with the reference and the families that ``verify`` would give it."""
        settings, reference = self.judge.settings, self.references.for_language(self.language)
        return Comparer(self.language, reference, settings.families, settings.reference.minimum)

    def verdicts(self, questions: Sequence[Question]) -> list[Verdict]:
        """What ``verify`` answers to each question."""
        problems = [
            Problem(str(number), tuple(known), questioned, self.language)
            for number, (known, questioned) in enumerate(questions)
        ]
        measured = measure_all(problems, self.judge.settings, self.references)
        return list(map(self.judge.decide, measured))

    def ratios(self, questions: Sequence[Question]) -> list[float | None]:
        """The log10 LRs; None where too little prose was left to weigh."""
        return [verdict.log10_lr for verdict in self.verdicts(questions)]
