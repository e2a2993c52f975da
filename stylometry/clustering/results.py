"""Puts a collection's groups, ratios and warnings together as the outputs have them."""

from collections.abc import Iterator, Mapping, Sequence
from dataclasses import dataclass
from functools import cached_property
from typing import Any, NamedTuple

import numpy as np

from samehand.stylometry.clustering.basis import Basis
from samehand.stylometry.clustering.grouping import Grouping
from samehand.stylometry.clustering.habits import Habits
from samehand.stylometry.clustering.members import Facts
from samehand.stylometry.clustering.one_hand import Check, Pair
from samehand.stylometry.core.cautions import Caution

_FEW_TEXTS = 8
# A likelihood ratio of 2.
_LEANING = 0.3
# At this overlap, as much of a resampled group is lost or foreign as is kept.
_DISSOLVED = 0.5


def _pair(part: Grouping, text: int, other: int) -> Pair:
    """The same from either side, so that two neighbours are weighed once."""
    return part.ids[min(text, other)], part.ids[max(text, other)]


def neighbour_pairs(part: Grouping) -> list[Pair]:
    """The pairs whose ratios the outputs give."""
    near = enumerate(part.neighbours)
    return sorted({_pair(part, text, other) for text, others in near for other, _ in others})


class _Group(NamedTuple):
    ids: list[str]
    stability: float | None


@dataclass(frozen=True)
class Clustering:
    """All that ``samehand cluster`` found."""

    basis: Basis
    facts: Mapping[str, Facts]
    parts: Sequence[Grouping]
    ratios: Mapping[Pair, float | None]
    check: Check
    fixed: bool
    """Whether the user gave the number of groups."""

    @cached_property
    def _groups(self) -> list[_Group]:
        """The largest first."""
        if self.check.is_one_hand and not self.fixed:
            return [_Group(sorted(id for part in self.parts for id in part.ids), None)]
        groups = []
        for part in self.parts:
            for label, stability in enumerate(part.stability.round(2).tolist()):
                ids = sorted(part.ids[at] for at in np.flatnonzero(part.labels == label))
                groups.append(_Group(ids, stability))
        return sorted(groups, key=lambda group: (-len(group.ids), group.ids))

    @cached_property
    def cluster_of(self) -> dict[str, int]:
        """The group of each text that is no copy."""
        return {id: number for number, group in enumerate(self._groups) for id in group.ids}

    @cached_property
    def rows(self) -> list[dict[str, Any]]:
        """The lines of ``clusters.jsonl``. A copy has its original's group and neighbours."""
        rows = []
        for part in self.parts:
            near = {id: self._neighbours(part, text) for text, id in enumerate(part.ids)}
            for id in (*part.ids, *part.copies.originals):
                original, facts = part.copies.originals.get(id), self.facts[id]
                warnings = list(facts.warnings)
                if original:
                    warnings.append(Caution("copy", f"{id} is wholly or largely in {original}"))
                if other := part.copies.overlaps.get(id):
                    shared = f"{id} has a passage of {other}, which draws them together"
                    warnings.append(Caution("overlap", shared))
                rows.append(
                    {
                        "id": id,
                        "cluster": self.cluster_of[original or id],
                        "neighbours": near[original or id],
                        "copy_of": original,
                        "author": facts.author,
                        "words": facts.words,
                        "warnings": list(map(str, warnings)),
                    }
                )
        return sorted(rows, key=lambda row: row["id"])

    def _neighbours(self, part: Grouping, text: int) -> list[dict[str, Any]]:
        return [
            {
                "id": part.ids[other],
                "log10_lr": self.ratios.get(_pair(part, text, other)),
                "cosine": round(cosine, 4),
            }
            for other, cosine in part.neighbours[text]
        ]

    def summary(self, notes: Sequence[str], rejected: int) -> dict[str, Any]:
        """What ``summary.json`` holds."""
        places = {id: place for place, id in enumerate(self.cluster_of)}
        habits = Habits(self.basis.habits, np.array([self.facts[id].rates for id in places]))
        groups = [
            {
                "cluster": number,
                "texts": ids,
                "stability": stability,
                "habits": [each._asdict() for each in habits.of([places[id] for id in ids])],
            }
            for number, (ids, stability) in enumerate(self._groups)
        ]
        of_texts = (warning for row in self.rows for warning in row["warnings"])
        return {
            "texts": len(self.rows),
            "copies": len(self.rows) - len(places),
            "rejected": rejected,
            "language": self.basis.language,
            "hands": len(groups),
            "hands_given": self.fixed,
            "alone": sum(len(group.ids) == 1 for group in self._groups),
            "parts": len(self.parts),
            "across_groups": self.check._asdict(),
            "warnings": [*map(str, self._warnings()), *notes, *of_texts],
            "groups": groups,
        }

    def _warnings(self) -> Iterator[Caution]:
        if self.check.doubt:
            yield self.check.doubt
        if len(self.cluster_of) < _FEW_TEXTS:
            found = f"{len(self.cluster_of)} distinct text(s) show little of what is usual"
            yield Caution("few texts", f"{found}; go by the neighbours' ratios, not the groups")
        several = [group.stability for group in self._groups if len(group.ids) > 1]
        if loose := sum(each is not None and each <= _DISSOLVED for each in several):
            yield Caution("loose groups", f"{loose} group(s) dissolve when features are resampled")
        twos = [group.ids for group in self._groups if len(group.ids) == 2]
        ratios = (self.ratios.get((a, b), self.ratios.get((b, a))) for a, b in twos)
        if weak := sum(ratio is None or ratio < _LEANING for ratio in ratios):
            found = f"the verifier does not bear out {weak} group(s) of two"
            yield Caution("weak pairs", f"{found}; strangers often pair up by chance")
        if self.basis.own_space:
            found = f"nothing is known of how {self.basis.language} is usually written"
            yield Caution("no language model", f"{found}, so subjects weigh more in the groups")
