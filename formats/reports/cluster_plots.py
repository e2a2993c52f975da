"""The tree, the map and the heat map of a clustering."""

import colorsys
from collections import Counter

import numpy as np
from markupsafe import Markup

from samehand.formats.reports.plots import INK, NEUTRAL, PALETTE, SAME, Chart, round_ticks
from samehand.stylometry.clustering.results import Clustering

_WIDTH, _ROW_HEIGHT, _LABEL_CHARACTERS, _LABEL_SHARE = 900, 17, 44, 0.62
_LEAST_SUPPORT_SHOWN = 0.5
_GOLDEN_TURN = 0.381966


def colour(number: int) -> str:
    """The palette's colours, and after them as many more as are needed."""
    if number < len(PALETTE):
        return PALETTE[number]
    parts = colorsys.hls_to_rgb(number * _GOLDEN_TURN % 1, (0.4, 0.2, 0.75)[number % 3], 0.6)
    return "#" + "".join(f"{round(255 * part):02x}" for part in parts)


class Picture:
    """The texts that are drawn: all of a small collection, and some of a large one."""

    def __init__(self, found: Clustering) -> None:
        shard = max(found.shards, key=lambda each: len(each.ids) - len(each.partition.stability))
        self.tree, origins = shard.partition.tree.pruned(shard.drawn)
        self.support = shard.partition.support[origins]
        self.cosines = shard.cosines
        self.order: list[int] = self.tree.texts_under[-1].tolist()
        self.ids = [shard.ids[text] for text in shard.drawn]
        self.groups = [found.cluster_of[id] for id in self.ids]
        self.authors = [found.facts[id].author for id in self.ids]
        named = sorted({author for author in self.authors if author})
        self.key = {author: colour(number) for number, author in enumerate(named)}
        sizes = Counter(found.cluster_of.values())
        if named:
            self.colours = [self.key.get(author or "", NEUTRAL) for author in self.authors]
        else:
            self.colours = [colour(each) if sizes[each] > 1 else NEUTRAL for each in self.groups]

    def label(self, text: int) -> str:
        """A text's id, shortened, and without what XML cannot hold."""
        id = "".join(char if char.isprintable() else "�" for char in self.ids[text])
        return id if len(id) <= _LABEL_CHARACTERS else "…" + id[1 - _LABEL_CHARACTERS :]

    def hint(self, text: int) -> str:
        """What shows under the pointer."""
        return f"{self.label(text)}, group {self.groups[text]}"

    def runs(self) -> list[tuple[int, int, int]]:
        """Each group, with its first and last place in the tree's order."""
        groups = [self.groups[text] for text in self.order]
        last = {group: place for place, group in enumerate(groups)}
        return [(group, groups.index(group), place) for group, place in last.items()]


def _tree(picture: Picture) -> Markup:
    scores, texts = picture.tree.scores.tolist(), len(picture.ids)
    root, tips = min(scores, default=0), max(scores, default=0) + 0.3
    end = tips + _LABEL_SHARE * (tips - root)
    chart = Chart(
        "Tree of the texts",
        (root - 0.03 * (tips - root), end),
        (texts - 0.4, -0.6),
        x_label="margin at which two branches join (log10 LR)",
        x_ticks=round_ticks(root, tips),
        y_ticks={},
        size=(_WIDTH, 68 + _ROW_HEIGHT * texts),
        left=16,
    )
    for turn, (group, first, last) in enumerate(picture.runs()):
        shade = (0.1, 0.03)[turn % 2]
        chart.box((tips, end), (first - 0.5, last + 0.5), INK, opacity=shade, hint=f"group {group}")
        chart.label((end, (first + last) / 2), str(group), anchor="end", shift=(-5, 5), strong=True)
    places = {text: (tips, float(place)) for place, text in enumerate(picture.order)}
    for fork, (left, right) in enumerate(picture.tree.forks):
        score, one, other = scores[fork], places[left], places[right]
        chart.line([one, (score, one[1]), (score, other[1]), other], NEUTRAL)
        places[texts + fork] = (score, (one[1] + other[1]) / 2)
        if picture.support[fork] >= _LEAST_SUPPORT_SHOWN and fork < len(scores) - 1:
            support = f"{100 * picture.support[fork]:.0f}"
            chart.label(places[texts + fork], support, anchor="end", shift=(-3, -3))
    for text in picture.order:
        chart.dot(places[text], picture.colours[text], radius=5, hint=picture.hint(text))
        chart.label(places[text], picture.label(text), shift=(11, 4))
    return chart.svg()


def _map(picture: Picture) -> Markup:
    """The first two principal components. Lines tie each text to the middle of its group."""
    texts = len(picture.ids)
    centring = np.eye(texts) - 1 / texts
    variances, axes = np.linalg.eigh(centring @ (picture.cosines + np.eye(texts)) @ centring)
    first_two = [-1, max(-2, -texts)]
    variances = np.maximum(variances, 1e-12)
    points = axes[:, first_two] * np.sqrt(variances[first_two])
    points *= np.where(points[0] < 0, -1, 1)  # An axis has no direction of its own.
    shares, margin = variances[first_two] / variances.sum(), 0.06 * np.ptp(points) + 0.01
    chart = Chart(
        "Map of the texts",
        (points[:, 0].min() - margin, points[:, 0].max() + margin),
        (points[:, 1].min() - margin, points[:, 1].max() + margin),
        x_label=f"first component ({shares[0]:.0%} of the variance)",
        y_label=f"second component ({shares[1]:.0%})",
        size=(_WIDTH, 560),
    )
    groups = np.array(picture.groups)
    middles = {group: points[groups == group].mean(axis=0) for group in picture.groups}
    for point, group in zip(points, picture.groups, strict=True):
        chart.line([tuple(point), tuple(middles[group])], NEUTRAL, dashed=True)
    for text, point in enumerate(points):
        chart.dot(tuple(point), picture.colours[text], radius=6, hint=picture.hint(text))
    for group, middle in middles.items():
        chart.label(tuple(middle), str(group), shift=(7, -7), strong=True)
    return chart.svg()


def _heat_map(picture: Picture) -> Markup:
    texts, order = len(picture.ids), picture.order
    side = max(600, 12 * texts)
    chart = Chart(
        "Heat map of the texts",
        (0, texts),
        (texts, 0),
        x_ticks={},
        y_ticks={place + 0.5: picture.label(text) for place, text in enumerate(order)},
        size=(side + 300, side + 50),
        left=284,
    )
    cosines = picture.cosines[np.ix_(order, order)]
    chart.box((0, texts), (0, texts), "#fff")
    darkest = max(float(cosines.max()), 0.1)
    for row, column in np.argwhere(cosines > 0.03 * darkest).tolist():
        cosine = float(cosines[row, column])
        shade, hint = round(cosine / darkest, 2), f"{cosine:.2f}"
        chart.box((column, column + 1), (row, row + 1), SAME, opacity=shade, hint=hint)
    for place, text in enumerate(order):
        at = (place + 0.5, place + 0.5)
        chart.dot(at, picture.colours[text], radius=4, hint=picture.hint(text))
    for _, first, last in picture.runs():
        end = last + 1
        chart.line([(first, first), (first, end), (end, end), (end, first), (first, first)], INK)
    return chart.svg()


PLOTS = {"tree": _tree, "map": _map, "heatmap": _heat_map}
"""What draws each plot, by its file's name."""
