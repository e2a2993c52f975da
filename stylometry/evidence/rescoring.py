"""Scores other questioned texts against a case's known texts, with the case's own model."""

from collections.abc import Iterable, Iterator
from dataclasses import replace
from functools import cached_property
from typing import Any

from samehand.stylometry.calibration.calibration import Calibration, bounded
from samehand.stylometry.core.cases import Case
from samehand.stylometry.core.figures import Figures
from samehand.stylometry.core.records import Document, Problem
from samehand.stylometry.text.chunking import sampled
from samehand.stylometry.verifier.measuring import figures_of, lengths_of
from samehand.stylometry.verifier.pieces import Piece, assemble, cut, extract_all
from samehand.stylometry.verifier.settings import VerifierSettings
from samehand.stylometry.verifier.verdicts import Judge, Verdict

MOST_CHARACTERS = 100_000
"""Of either side. A longer one is represented by passages from all over it."""
_MOST_DOCUMENTS, _PASSAGES = 40, 10
_SCORED_TOGETHER = 32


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
            (self.case,) = self._assembled([sample])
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
        """Whether the methods are fast ones. Timing them would make reports irreproducible."""
        return set(self.verdict.methods) <= set(VerifierSettings().possible_methods)

    def weigh(self, texts: Iterable[str], *, as_long_as: str | None = None) -> list[float]:
        """The evidence for one author, unbounded, if each text were the questioned one.

        With ``as_long_as``, all count as having that text's length, so that only style differs, and
        a method's own bounds are lifted, since nothing moves a ratio that has reached one.
        """
        lengths = lengths_of(self._assembled([as_long_as])[0]) if as_long_as else None
        zero = 0.0 if self.calibrations else self.settings.voter.turning_point()
        weights = []
        for case, figures in self._figures(list(texts)):
            found = self.judge.evidence(
                figures, lengths or lengths_of(case), self.verdict.reference
            )
            own = next(iter(figures.values())) if as_long_as and len(figures) == 1 else {}
            weights.append(own.get("ratio.unbounded", found - zero))
        return weights

    def on_scale(self, weight: float) -> float:
        """Bounds a raw score as a verdict's log10 LR is bounded."""
        bounds = [calibration.bound for calibration in self.calibrations]
        return bounded(weight, min(bounds)) if bounds else weight

    def _figures(self, texts: list[str]) -> Iterator[tuple[Case, dict[str, Figures]]]:
        for start in range(0, len(texts), _SCORED_TOGETHER):
            cases = self._assembled(texts[start : start + _SCORED_TOGETHER], self.case)
            yield from zip(cases, figures_of(cases, self.settings), strict=True)

    def _assembled(self, texts: list[str], original: Case | None = None) -> list[Case]:
        problems = (replace(self._problem, questioned=Document("", text)) for text in texts)
        parts = [list(cut(problem, self.settings)) for problem in problems]
        pieces = {piece: self._counted.get(piece) for some in parts for piece, _ in some}
        new = (piece for piece, counts in pieces.items() if counts is None)
        # Only the last batch's counts are kept, and with them the known side's.
        self._counted = pieces | extract_all(new, self.settings, lambda _: self._measured.reference)
        counted = ([(slot, self._counted[piece]) for piece, slot in some] for some in parts)
        cases = (assemble(some, self.settings.seed).case for some in counted)
        # Whatever was settled about the case's references holds for every variant.
        return [
            replace(
                self._measured,
                known=case.known,
                known_names=case.known_names,
                questioned=case.questioned,
                chunks=case.chunks,
                original=original,
            )
            for case in cases
        ]
