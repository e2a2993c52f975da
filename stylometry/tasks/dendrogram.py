"""A tree of texts, in the form in which it is drawn and exported."""

from collections.abc import Sequence
from dataclasses import dataclass
from functools import cached_property


@dataclass(frozen=True, eq=False)
class Dendrogram:
    """Nodes 0 to n - 1 are the texts, and merge f is node n + f. The root is the last node."""

    merges: Sequence[Sequence[int]]
    """Each merge's children, which come before it."""
    heights: Sequence[float]
    support: Sequence[float] = ()
    """For each merge, the share of resampled or consensus trees that have it; empty if unknown."""

    @cached_property
    def texts(self) -> int:
        """The number of texts."""
        return sum(map(len, self.merges)) - len(self.merges) + 1

    @cached_property
    def texts_under(self) -> list[list[int]]:
        """For each node, its texts from first to last as they are drawn."""
        under = [[text] for text in range(self.texts)]
        for children in self.merges:
            under.append([text for child in children for text in under[child]])
        return under

    def newick(self, names: Sequence[str]) -> str:
        """The tree as Newick, without the last semicolon. Merges have their support in per cent.

        >>> Dendrogram([(0, 1), (3, 2)], [1, 3]).newick(["a", "b", "it's"])
        "(('a':1.0000,'b':1.0000):2.0000,'it''s':3.0000)"
        """
        nodes = {text: "'{}'".format(name.replace("'", "''")) for text, name in enumerate(names)}
        heights = [0.0] * self.texts + list(self.heights)
        for merge, children in enumerate(self.merges):
            node = self.texts + merge
            branches = (f"{nodes.pop(c)}:{heights[node] - heights[c]:.4f}" for c in children)
            support = f"{100 * self.support[merge]:.0f}" if self.support else ""
            nodes[node] = f"({','.join(branches)}){support}"
        return nodes.popitem()[1]
