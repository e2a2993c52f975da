"""Runs trials through the verifier as a user's problems go through it, and sums the answers up."""

from collections.abc import Iterable, Sequence
from typing import Any, NamedTuple

import numpy as np
from sklearn.metrics import roc_auc_score

from everyday.sources import Trial
from samehand.pipeline import load_judge
from samehand.stylometry.core.records import CorpusText, Document, Problem
from samehand.stylometry.core.references import Source
from samehand.stylometry.training.corpus import Text
from samehand.stylometry.verifier.in_process import measure_all, references_from
from samehand.stylometry.verifier.measuring import References
from samehand.stylometry.verifier.normalizing import normalize
from samehand.stylometry.verifier.verdicts import Verdict

JUDGE = load_judge("default")
NONE, BATCH = References(), None


class Answers(NamedTuple):
    """Verdicts with their truth. One with no ratio counts as a ratio of 1."""

    verdicts: list[Verdict]
    same: np.ndarray

    @property
    def log10_lrs(self) -> np.ndarray:
        """Of each verdict."""
        return np.array([verdict.log10_lr or 0.0 for verdict in self.verdicts])

    @property
    def auc(self) -> float:
        """Of the ratios."""
        return float(roc_auc_score(self.same, self.log10_lrs))

    @property
    def cllr(self) -> float:
        """1 is what saying nothing gets."""
        losses = np.log2(1 + 10 ** np.where(self.same, -self.log10_lrs, self.log10_lrs))
        return float(losses[self.same].mean() + losses[~self.same].mean()) / 2

    def strangers_over(self, ratio: float) -> float:
        """The share of different-author problems with a greater ratio."""
        return float(np.mean(self.log10_lrs[~self.same] > np.log10(ratio)))

    def authors_over(self, ratio: float) -> float:
        """The share of same-author problems with a greater ratio."""
        return float(np.mean(self.log10_lrs[self.same] > np.log10(ratio)))

    def said(self, verdict: str) -> float:
        """The share of problems with this verdict."""
        return float(np.mean([each.verdict == verdict for each in self.verdicts]))

    def warned(self, kind: str) -> float:
        """The share of verdicts with a warning of this kind."""
        found = (any(each.startswith(kind) for each in v.warnings) for v in self.verdicts)
        return float(np.mean(list(found)))


def together(parts: Iterable[Answers]) -> Answers:
    """Several sets' answers as one set's."""
    parts = list(parts)
    verdicts = [verdict for part in parts for verdict in part.verdicts]
    return Answers(verdicts, np.concatenate([part.same for part in parts]))


def reference_of(texts: Sequence[Text]) -> References:
    """What ``--reference`` makes of these texts."""
    corpus = (
        CorpusText(text.author, f"{n}", Document(f"{n}", text.text), text.language)
        for n, text in enumerate(texts)
    )
    return References(Source.CORPUS, references_from(corpus, JUDGE.settings).get)


def judged(trials: Sequence[Trial], references: References | None, model: Any = None) -> Answers:
    """``references`` is `BATCH` for the trials themselves. ``model`` replaces the shipped one."""
    problems = [normalize(_problem(n, trial), JUDGE.settings) for n, trial in enumerate(trials)]
    usable = [problem for problem in problems if isinstance(problem, Problem)]
    if references is BATCH:
        references = References(Source.BATCH, references_from(usable, JUDGE.settings).get)
    if model:
        references = References(references.source, references.for_language, {"hand": model})
    verdicts = [JUDGE.decide(found) for found in measure_all(usable, JUDGE.settings, references)]
    return Answers(verdicts, np.array([trials[int(verdict.id)].same for verdict in verdicts]))


def _problem(number: int, trial: Trial) -> Problem:
    known = tuple(Document(f"known {n}", text.text) for n, text in enumerate(trial.known))
    questioned = Document("questioned", trial.questioned.text)
    return Problem(f"{number}", known, questioned, trial.questioned.language)
