"""Puts stretches of one document before the verifier."""

from collections.abc import Sequence
from dataclasses import dataclass

from samehand.stylometry.core.records import Document, Problem
from samehand.stylometry.verifier.direct import prepare
from samehand.stylometry.verifier.measuring import References, measure
from samehand.stylometry.verifier.verdicts import Judge, Verdict

Question = tuple[Sequence[Document], Document]
"""Cleaned known texts, and a cleaned questioned one."""


@dataclass(frozen=True)
class Weigher:
    """The verifier, set up for one language."""

    judge: Judge
    references: References
    language: str

    def verdicts(self, questions: Sequence[Question]) -> list[Verdict]:
        """A text that is in several questions is counted once."""
        problems = [
            Problem(str(number), tuple(known), questioned, self.language)
            for number, (known, questioned) in enumerate(questions)
        ]
        settings = self.judge.settings
        prepared = prepare(problems, settings, self.references)
        return list(map(self.judge.decide, measure(prepared, settings, self.references)))

    def ratios(self, questions: Sequence[Question]) -> list[float | None]:
        """The log10 LRs; None where too little prose was left to weigh."""
        return [verdict.log10_lr for verdict in self.verdicts(questions)]
