"""Builds the rows, the summary and the warnings of ``samehand cluster``.

The groups are made final here: those of a collection that seems to have one author become one.
"""

from collections.abc import Iterator, Mapping, Sequence
from dataclasses import dataclass
from functools import cached_property
from typing import Any, NamedTuple

import numpy as np

from samehand.stylometry.core.arrays import Floats
from samehand.stylometry.core.cautions import Caution
from samehand.stylometry.model.comparer import shipped_model
from samehand.stylometry.tasks.clustering.grouping import Grouping, Labels
from samehand.stylometry.tasks.clustering.texts import Collection, TextFacts

_FEW_TEXTS = 8
_MODERATE_LOG10_LR = 1
_DISSOLVED = 0.5  # At this Jaccard index, a resample changes as much of a group as it keeps.
# Log10 ratios across groups that suggest one author: of the median pair, and the upper quartile.
_ONE_ABOVE, _PERHAPS_ONE_ABOVE = 0.3, -0.2
_PARTLY_ONE_ABOVE = 0.2


class BetweenGroups(NamedTuple):
    """The log10 ratios of pairs from different groups.

    A group needs a margin over the texts outside it, so one author's texts may fall into groups by
    work or by subject. Their ratios across those groups are still high.
    """

    pairs: int
    median: float | None
    upper_quartile: float | None

    @classmethod
    def of(cls, ratios: Floats) -> "BetweenGroups":
        if not len(ratios):
            return cls(0, None, None)
        return cls(len(ratios), *np.quantile(ratios.astype(float), [0.5, 0.75]).round(3).tolist())

    @property
    def is_one_hand(self) -> bool:
        """Whether there is one group, or the groups should be joined into one."""
        return self.median is None or self.median > _ONE_ABOVE

    @property
    def doubt(self) -> Caution | None:
        """A warning, if the groups may not be different authors."""
        remedy = "--reference, with texts of this kind by other authors, would say more"
        if self.median is None or self.upper_quartile is None or self.is_one_hand:
            found = "even texts far apart in the tree look like one author's"
            return Caution("one hand", f"{found}, as a house style's can; {remedy}")
        if self.median > _PERHAPS_ONE_ABOVE or self.upper_quartile > _PARTLY_ONE_ABOVE:
            found = "one hand may have written most of the texts, or all, and the groups"
            return Caution("perhaps one hand", f"{found} may be works or subjects; {remedy}")
        return None


def _ids_by_group(shard: Grouping, labels: Labels) -> list[list[str]]:
    places = (np.flatnonzero(labels == label) for label in range(labels.max() + 1))
    return [sorted(shard.ids[at] for at in some) for some in places]


class _AuthorGroup(NamedTuple):
    ids: list[str]
    stability: float | None
    habits: list[dict[str, Any]]


@dataclass(frozen=True)
class Clustering:
    """All that ``samehand cluster`` found."""

    collection: Collection
    facts: Mapping[str, TextFacts]
    shards: Sequence[Grouping]
    fixed: bool
    """Whether the user gave the number of groups."""

    @cached_property
    def across(self) -> BetweenGroups:
        """The ratios between groups, which show whether one author wrote everything."""
        return BetweenGroups.of(np.concatenate([shard.partition.across for shard in self.shards]))

    @cached_property
    def _groups(self) -> list[_AuthorGroup]:
        """The groups of all the shards, the largest first."""
        if self.across.is_one_hand and not self.fixed:
            return [_AuthorGroup(sorted(id for shard in self.shards for id in shard.ids), None, [])]
        groups: list[_AuthorGroup] = []
        for shard in self.shards:
            ids = _ids_by_group(shard, shard.partition.labels)
            habits = (shard.habits.get(label, []) for label in range(len(ids)))
            groups += map(_AuthorGroup, ids, shard.partition.stability.round(2).tolist(), habits)
        return sorted(groups, key=lambda group: (-len(group.ids), group.ids))

    @property
    def drawn(self) -> Grouping:
        """What the figures show: the only shard, or the one with the most grouped texts."""
        return max(self.shards, key=lambda shard: len(shard.ids) - len(shard.partition.stability))

    @cached_property
    def cluster_of(self) -> dict[str, int]:
        """The group of each text that is no copy."""
        return {id: number for number, group in enumerate(self._groups) for id in group.ids}

    @cached_property
    def rows(self) -> list[dict[str, Any]]:
        """The lines of ``clusters.jsonl``. A copy has its original's group and neighbours."""
        rows = []
        for shard in self.shards:
            near = dict(zip(shard.ids, shard.neighbours, strict=True))
            for id in (*shard.ids, *shard.copies.originals):
                original, facts = shard.copies.originals.get(id), self.facts[id]
                warnings = list(facts.warnings)
                if original:
                    warnings.append(Caution("copy", f"{id} is wholly or largely in {original}"))
                if other := shard.copies.overlaps.get(id):
                    shared = f"{id} has a passage of {other}, which draws them together"
                    warnings.append(Caution("overlap", shared))
                rows.append(
                    {
                        "id": id,
                        "cluster": self.cluster_of[original or id],
                        "neighbours": [each._asdict() for each in near[original or id]],
                        "copy_of": original,
                        "author": facts.author,
                        "words": facts.words,
                        "warnings": list(map(str, warnings)),
                    }
                )
        return sorted(rows, key=lambda row: row["id"])

    def _splits(self) -> Iterator[dict[str, Any]]:
        """The stable cuts near the root, other than the groups. Shards have no root in common."""
        for split in self.shards[0].partition.splits if len(self.shards) == 1 else ():
            sides = _ids_by_group(self.shards[0], split.labels)
            sides.sort(key=lambda ids: (-len(ids), ids))
            if sides != [group.ids for group in self._groups]:
                yield {"stability": round(split.stability, 2), "groups": sides}

    def summary(self, notes: Sequence[str], rejected: int) -> dict[str, Any]:
        """What ``summary.json`` holds."""
        groups = [
            {"cluster": number, "texts": ids, "stability": stability, "habits": habits}
            for number, (ids, stability, habits) in enumerate(self._groups)
        ]
        of_texts = (warning for row in self.rows for warning in row["warnings"])
        return {
            "texts": len(self.rows),
            "copies": len(self.rows) - len(self.cluster_of),
            "rejected": rejected,
            "language": self.collection.language,
            "hands": len(groups),
            "hands_given": self.fixed,
            "alone": sum(len(group.ids) == 1 for group in self._groups),
            "parts": len(self.shards),
            "across_groups": self.across._asdict(),
            "warnings": [*map(str, self._warnings()), *notes, *of_texts],
            "groups": groups,
            "splits": list(self._splits()),
        }

    def _warnings(self) -> Iterator[Caution]:
        if self.across.doubt and (self.across.pairs or not self.fixed):
            yield self.across.doubt
        if len(self.cluster_of) < _FEW_TEXTS:
            found = f"{len(self.cluster_of)} distinct text(s) show little of what is usual"
            yield Caution("few texts", f"{found}; go by the neighbours' ratios, not the groups")
        several = [group.stability for group in self._groups if len(group.ids) > 1]
        if loose := sum(each is not None and each <= _DISSOLVED for each in several):
            found = f"{loose} group(s) dissolve when the ratios are resampled"
            yield Caution("loose groups", found)
        twos = {tuple(group.ids) for group in self._groups if len(group.ids) == 2}
        strong = {
            tuple(sorted((row["id"], near["id"])))
            for row in self.rows
            for near in row["neighbours"]
            if (near["log10_lr"] or 0) >= _MODERATE_LOG10_LR
        }
        if weak := len(twos - strong):
            found = f"{weak} group(s) of two rest on a likelihood ratio under 10"
            yield Caution("weak pairs", f"{found}; strangers often pair up by chance")
        if shipped_model().background(language := self.collection.language).universal:
            found = f"nothing is known of how {language} is usually written"
            yield Caution("no language model", f"{found}, so subjects weigh more in the groups")
