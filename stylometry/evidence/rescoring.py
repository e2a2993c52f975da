"""Scores other questioned texts against a case's known texts, with the case's own model."""

from collections.abc import Iterable
from dataclasses import replace
from functools import cached_property
from typing import Any

from samehand.stylometry.calibration.calibration import Calibration, bounded
from samehand.stylometry.calibration.terms import Lengths
from samehand.stylometry.core.cases import Case
from samehand.stylometry.core.records import Document, Problem
from samehand.stylometry.text.chunking import sampled
from samehand.stylometry.verifier.measuring import figures_of, lengths_of
from samehand.stylometry.verifier.pieces import Piece, assemble, cut, extract
from samehand.stylometry.verifier.settings import VerifierSettings
from samehand.stylometry.verifier.verdicts import Judge, Verdict

MOST_CHARACTERS = 100_000
"""Of either side. A longer one is represented by passages from all over it."""
_MOST_DOCUMENTS, _PASSAGES = 40, 10


def _within_bounds(known: tuple[Document, ...]) -> tuple[Document, ...]:
    if sum(len(document.text) for document in known) <= MOST_CHARACTERS:
        return known
    # By length and content, so that file names change nothing and short texts leave their share.
    chosen = sorted(known, key=lambda document: (len(document.text), document.text))
    chosen, room = chosen[-_MOST_DOCUMENTS:], MOST_CHARACTERS
    for index, document in enumerate(chosen):
        chosen[index] = replace(
            document, text=sampled(document.text, room // (len(chosen) - index), _PASSAGES)
        )
        room -= len(chosen[index].text)
    return tuple(chosen)


class Rescorer:
    """Scores other questioned texts as if each stood in one case.

    ``problem`` is normalized, and ``case`` has been measured, so it has its references.
    """

    def __init__(self, problem: Problem, case: Case, verdict: Verdict, judge: Judge) -> None:
        self.judge = judge.for_language(verdict.language)
        self.settings, self.verdict = judge.settings, verdict
        self._measured = case
        self._counted: dict[Piece, Any] = {}
        self._problem = replace(problem, known=_within_bounds(problem.known))
        self.known_is_sampled = self._problem.known is not problem.known
        self.case = case
        """The case itself, or a sample of it if it is long."""
        if self.known_is_sampled or len(problem.questioned.text) > MOST_CHARACTERS:
            sample = sampled(problem.questioned.text, MOST_CHARACTERS, _PASSAGES)
            self.case = self._assembled(sample)
            if case.reference:
                self.case.own_passages = case.own_passages

    @cached_property
    def calibrations(self) -> list[Calibration]:
        """Those that gave the verdict; none under a vote."""
        if self.verdict.log10_lr is None:
            return []
        lengths = lengths_of(self._measured)
        return self.judge.weighing(self.verdict.methods, lengths, self.verdict.reference)

    @property
    def is_quick(self) -> bool:
        """Only the default's methods are built for speed. A clock would make reports differ."""
        return set(self.verdict.methods) <= set(VerifierSettings().possible_methods)

    def weigh(self, texts: Iterable[str], *, as_long_as: str | None = None) -> list[float]:
        """The evidence for one author, unbounded, if each text were the questioned one.

        With ``as_long_as``, all count as having that text's length, so that only style differs, and
        a method's own bounds are lifted, since nothing moves a ratio that has reached one.
        """
        lengths: Lengths | None = lengths_of(self._variant(as_long_as)) if as_long_as else None
        zero = 0.0 if self.calibrations else self.settings.voter.turning_point()
        weights = []
        for case in map(self._variant, texts):
            if lengths:  # A method may heed the length itself.
                case.questioned = replace(case.questioned, words=lengths.questioned)
            (figures,) = figures_of([case], self.settings)
            found = self.judge.evidence(
                figures, lengths or lengths_of(case), self.verdict.reference
            )
            own = next(iter(figures.values())) if as_long_as and len(figures) == 1 else {}
            weights.append(own.get("ratio.unbounded", found - zero))
        return weights

    def on_scale(self, weight: float) -> float:
        """As a verdict would state it."""
        bounds = [calibration.bound for calibration in self.calibrations]
        return bounded(weight, min(bounds)) if bounds else weight

    def _assembled(self, text: str) -> Case:
        problem = replace(self._problem, questioned=Document("", text))
        pieces = list(cut(problem, self.settings))
        # Only the last variant's counts are kept, and with them the known side's.
        self._counted = {
            piece: self._counted.get(piece)
            or extract(piece, self.settings, self._measured.reference)
            for piece, _ in pieces
        }
        counted = ((slot, self._counted[piece]) for piece, slot in pieces)
        case = assemble(counted, self.settings.seed).case
        # Whatever was settled about the case's references holds for every variant.
        return replace(
            self._measured,
            known=case.known,
            known_names=case.known_names,
            questioned=case.questioned,
            chunks=case.chunks,
        )

    def _variant(self, text: str) -> Case:
        return replace(self._assembled(text), original=self.case)
