"""The model's sources as they were written, and problems drawn from their authors."""

import os
import random
from collections.abc import Sequence
from functools import cache
from typing import NamedTuple

from corpora import corpus_path

from samehand.formats.inputs.training_sources import training_sources
from samehand.stylometry.training import trials
from samehand.stylometry.training.corpus import OWN, Text, by_source, fold_of

# To try a benchmark out, or to choose a setting, without a look at the held-out authors.
_FITTED_AUTHORS = bool(os.environ.get("SAMEHAND_FITTED_AUTHORS"))


class Trial(NamedTuple):
    """A problem, with its answer."""

    known: tuple[Text, ...]
    questioned: Text

    @property
    def same(self) -> bool:
        """Whether one author wrote both sides."""
        return self.known[0].author == self.questioned.author


@cache
def parts() -> tuple[list[Text], list[Text]]:
    """The texts that are fitted on, and those that are held out."""
    split = [source.split(source.read(corpus_path(""))) for source in training_sources()]
    fitted, held = ([text for both in split for text in both[side]] for side in (0, 1))
    if _FITTED_AUTHORS:
        return [t for t in fitted if fold_of(t.author)], [
            t for t in fitted if not fold_of(t.author)
        ]
    return fitted, held


@cache
def held_out(source: str, kind: str = OWN) -> list[Text]:
    """The held-out authors' texts of one kind."""
    return [text for text in by_source(parts()[1])[source] if text.kind == kind]


@cache
def others(source: str) -> list[Text]:
    """The other authors' own texts: a reference for the held-out ones."""
    return [text for text in by_source(parts()[0])[source] if text.kind == OWN]


def drawn(
    texts: Sequence[Text],
    count: int,
    known: int,
    *,
    questioned: Sequence[Text] | None = None,
    strangers_share_topic: bool = False,
) -> list[Trial]:
    """Up to ``count`` sets of known texts, each against its author and against a stranger.

    The author's questioned text is on another topic. So is the stranger's, unless the flag is set.
    """
    chance = random.Random(0)
    how = {"count": count, "sizes": (known,), "questioned_sizes": (1,)}
    anchors = trials.draw_anchors(texts, questioned or texts, chance, **how)
    anchors = [anchor for anchor in anchors if len(anchor.known) == known]
    topics = trials.shared_topics(anchors)
    found = trials.paired(
        anchors, chance, topics if strangers_share_topic else (topics == 0.5) - topics // 1
    )
    pairs = {(k, q == k): q for q, k in zip(found.questioned[::-1], found.known[::-1], strict=True)}
    return [
        Trial(anchors[k].known, anchors[q].questioned[0]) for (k, _), q in sorted(pairs.items())
    ]
