"""Asks the verifier whether the groups are really different hands.

Texts are grouped by how they differ from their collection, so one author's texts fall into groups
too, by work or by subject. The verifier needs no collection: it weighs pairs from different groups.
"""

from collections.abc import Iterator, Sequence
from typing import NamedTuple

import numpy as np

from samehand.stylometry.clustering.grouping import Grouping
from samehand.stylometry.core.cautions import Caution

Pair = tuple[str, str]
"""The ids of a known text and of a questioned one."""
_PAIRS, _DRAWS = 60, 2000
_FIRM = 0.85
# All are log10 ratios. The first two are of the median pair, and the last of the upper quartile.
_ONE_ABOVE, _PERHAPS_ONE_ABOVE, _PARTLY_ONE_ABOVE = 0.3, -0.2, 0.2


class Check(NamedTuple):
    """The log10 ratios of pairs from different groups."""

    pairs: int
    median: float | None
    upper_quartile: float | None
    firm_groups: bool
    """Whether most texts are in groups that resampling leaves whole."""

    @classmethod
    def of(cls, ratios: Sequence[float | None], firm_shares: Sequence[float]) -> "Check":
        """Pairs that could not be weighed are left out. Each part has its `firm_share`."""
        firm = bool(np.mean(firm_shares) > 0.5)
        weighed = [ratio for ratio in ratios if ratio is not None]
        if not weighed:
            return cls(0, None, None, firm)
        median, upper = np.quantile(weighed, [0.5, 0.75]).round(3).tolist()
        return cls(len(weighed), median, upper, firm)

    @property
    def is_one_hand(self) -> bool:
        """Whether the groups should be joined into one.

        Firm ones never are: in a kind of text that the verifier has not met, all pairs are alike.
        """
        return not self.firm_groups and self.median is not None and self.median > _ONE_ABOVE

    @property
    def doubt(self) -> Caution | None:
        """What to tell the user, if the groups may not be hands."""
        if self.median is None or self.upper_quartile is None:
            return None
        remedy = "--reference, with texts of this kind by other authors, would say more"
        if self.is_one_hand:
            found = (
                "even texts far apart in the tree look like one author's, as a house style's can"
            )
            return Caution("one hand", f"{found}; {remedy}")
        if self.median > _PERHAPS_ONE_ABOVE or self.upper_quartile > _PARTLY_ONE_ABOVE:
            found = "one hand may have written most of the texts, or all, and the groups"
            return Caution("perhaps one hand", f"{found} may be works or subjects; {remedy}")
        return None


def firm_share(part: Grouping) -> float:
    """The share of a part's texts that are in stable groups of more than one."""
    is_firm = (np.bincount(part.labels) > 1) & (part.stability >= _FIRM)
    return float(is_firm[part.labels].mean())


def pairs_across(part: Grouping, parts: int, seed: int) -> Iterator[Pair]:
    """This part's share of a random sample of pairs whose texts are in different groups."""
    drawn = np.random.default_rng(seed).integers(len(part.ids), size=(_DRAWS, 2))
    across = [(a, b) for a, b in np.sort(drawn).tolist() if part.labels[a] != part.labels[b]]
    for a, b in list(dict.fromkeys(across))[: -(-_PAIRS // parts)]:
        yield part.ids[a], part.ids[b]
