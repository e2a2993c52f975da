"""Picks the few features that are worth a reader's time, and finds their lines."""

from collections.abc import Sequence
from typing import NamedTuple

import numpy as np
from numpy.typing import NDArray

from samehand.stylometry.evidence.concordance import Example, Line, Side
from samehand.stylometry.evidence.describing import described
from samehand.stylometry.evidence.tallies import Tally
from samehand.stylometry.features.counting import count

_CANDIDATES_A_VIEW, _SHOWN_A_VIEW = 6, 2
_REPEATED_SHARE, _WEIGHT_OF_LETTERS = 0.6, 0.5


class Use(NamedTuple):
    """How often one side shows a habit."""

    times: int
    rate: float
    """In a thousand words."""
    lines: tuple[Line, ...]
    """Its concordance."""
    otherwise: int | None = None
    """How often the side has another form of the same thing, if there is one."""

    @property
    def example(self) -> Example | None:
        """One line from the middle."""
        return self.lines[len(self.lines) // 2].example if self.lines else None


class Habit(NamedTuple):
    """One feature, with its use on each side."""

    label: str
    """The expression or mark itself."""
    words: str
    """As it is said to a reader."""
    kind: str
    family: str
    uses: tuple[Use, ...]
    """The questioned text's comes first."""
    usual: float | None
    """The rate in the reference or in the language, where that is known."""
    authors: int | None = None
    """How many of the reference's authors have it, where that is known."""
    bound: str = ""
    """`AT_LEAST` or `AT_MOST`, if ``usual`` and ``authors`` are not exact."""

    @property
    def questioned(self) -> Use:
        """Its use in the questioned text."""
        return self.uses[0]

    @property
    def known(self) -> Use:
        """Its use in the known texts, or in the first candidate's."""
        return self.uses[1]


def strongest(tallies: Sequence[Tally], sides: list[Side], sign: int, most: int) -> list[Habit]:
    """Families take turns, as they are weighed apart. One habit is not shown under two names."""
    queues: dict[str, list[tuple[float, int, int]]] = {}
    for number, tally in enumerate(tallies):
        values = tally.agreement * sign
        best = np.argsort(-values, kind="stable")[:_CANDIDATES_A_VIEW].tolist()
        queue = queues.setdefault(tally.kind.family, [])
        # A reader can check a word more easily than a run of letters, which it often explains.
        found = tally.found[0]
        values = values * (_WEIGHT_OF_LETTERS if found.units is None or not found.joiner else 1)
        queue += [(-values[column], number, column) for column in best if values[column] > 0]
    covered = [np.zeros(len(side.text), bool) for side in sides]
    chosen: list[tuple[int, Habit]] = []
    for queue in queues.values():
        queue.sort(reverse=True)
    while len(chosen) < most and any(queues.values()):
        for queue in queues.values():
            while queue:
                _, number, column = queue.pop()
                room = [earlier for earlier, _ in chosen].count(number) < _SHOWN_A_VIEW
                if room and (habit := _habit(tallies[number], column, sides, covered)):
                    chosen.append((number, habit))
                    break
    families = list(queues)
    habits = (habit for _, habit in chosen[:most])
    return sorted(habits, key=lambda habit: families.index(habit.family))


def _habit(
    tally: Tally, column: int, sides: list[Side], covered: list[NDArray[np.bool_]]
) -> Habit | None:
    """None if its occurrences are mostly ``covered`` by earlier habits; else it covers them."""
    places = [np.flatnonzero(keys == tally.features[column]) for keys in tally.keys]
    codes = [found.codes[at] for found, at in zip(tally.found, places, strict=True)]
    # A rare feature may share the bucket, and must not be counted or quoted as this one.
    distinct = count(np.concatenate(codes))
    code = distinct.codes[distinct.counts.argmax()]
    places = [at[own == code] for at, own in zip(places, codes, strict=True)]
    spans = [list(map(f.span, at.tolist())) for f, at in zip(tally.found, places, strict=True)]
    marks = [mask[a:b] for mask, some in zip(covered, spans, strict=True) for a, b in some]
    if len([mark for mark in marks if mark.any()]) > _REPEATED_SHARE * len(marks):
        return None
    for mark in marks:
        mark[:] = True

    uses = tuple(
        Use(len(some), 1000 * len(some) / side.words, side.lines(some))
        for some, side in zip(spans, sides, strict=True)
    )
    where = next(number for number, at in enumerate(places) if len(at))
    found, index, text = tally.found[where], int(places[where][0]), sides[where].text
    kind, usual = tally.kind, None if tally.usual is None else float(tally.usual[column])
    words = described(kind.name, found, index, text)
    return Habit(found.label(index, text), words, kind.title, kind.family, uses, usual)
