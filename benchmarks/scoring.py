"""Measures verdicts against the truth, and puts tables into the docs."""

import re
from collections.abc import Iterable, Mapping
from dataclasses import dataclass
from pathlib import Path

import numpy as np

from samehand.stylometry.evaluation.metrics import Answers, log10_odds
from samehand.stylometry.verifier.verdicts import Verdict

DOCS = Path(__file__).resolve().parent.parent / "docs"


@dataclass(frozen=True)
class Scored:
    """Rows of (same, score, log10 LR). Adding two pools them."""

    rows: tuple[tuple[bool, float, float], ...] = ()

    @classmethod
    def of(cls, verdicts: Iterable[Verdict], truth: Mapping[str, bool]) -> "Scored":
        return cls.from_answers({v.id: (v.score, v.log10_lr) for v in verdicts}, truth)

    @classmethod
    def from_answers(
        cls, answers: Mapping[str, tuple[float, float | None]], truth: Mapping[str, bool]
    ) -> "Scored":
        """A problem without an answer is undecided."""
        given = ((same, *answers.get(id, (0.5, 0.0))) for id, same in truth.items())
        return cls(
            tuple((s, p, float(log10_odds([p])[0]) if lr is None else lr) for s, p, lr in given)
        )

    def __add__(self, other: "Scored") -> "Scored":
        return Scored(self.rows + other.rows)

    @property
    def answers(self) -> Answers:
        return Answers(*zip(*self.rows, strict=True))

    def __getitem__(self, measure: str) -> float | None:
        return self.answers.report()[measure]

    def with_interval(self, measure: str) -> str:
        low, high = self.answers.intervals(0)[measure]
        return f"{self[measure]:.3f} ({low:.2f}–{high:.2f})"

    def above_ten(self, same: bool) -> str:
        """The share of one kind of problem whose likelihood ratio is above 10."""
        return f"{np.mean([lr > 1 for truth, _, lr in self.rows if truth == same]):.1%}"


def publish(page: str, name: str, table: str, *, write: bool) -> None:
    """Prints a table; with ``write``, also puts it between the page's two comments of that name."""
    print(f"\n{name}\n\n{table}", flush=True)
    if write:
        mark, path = f"<!-- {name} -->", DOCS / page
        text, found = re.subn(
            f"{mark}.*?{mark}", lambda _: f"{mark}\n{table}\n{mark}", path.read_text(), flags=re.S
        )
        if not found:
            raise SystemExit(f"{path} has no {mark}")
        path.write_text(text)
