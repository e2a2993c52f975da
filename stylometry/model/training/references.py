"""Draws the references that the scorer learns with: sound ones, and those that mislead."""

import random
from collections.abc import Sequence
from typing import NamedTuple

from samehand.stylometry.model.training import trials as tr
from samehand.stylometry.model.training.corpus import Text

NONE, RIGHT, BATCH, COLLECTION, WRONG = "none", "right", "batch", "collection", "wrong"
FEW_AUTHORS, SUSPECT_INSIDE, ONE_AUTHOR = "few authors", "suspect inside", "one author"
FEWEST_PASSAGES = 24
_SHARES = {RIGHT: 6, BATCH: 6, COLLECTION: 2, WRONG: 3, FEW_AUTHORS: 1, SUSPECT_INSIDE: 1}
_MOST_PASSAGES, _OF_AN_AUTHOR, _OF_ONE_OF_FEW = 300, 4, 8


class ReferenceText(NamedTuple):
    """A text of a reference, with what the reference is told of its author."""

    text: Text
    group: str
    unattributed: bool = False


def draw(
    anchors: Sequence[tr.Anchor],
    of_their_kind: Sequence[Text],
    others: Sequence[Text],
    chance: random.Random,
) -> tuple[str, list[ReferenceText]]:
    """A reference of a random sort and size for some authors on trial, and the name of its sort."""
    (mode,) = chance.choices(list(_SHARES), list(_SHARES.values()))
    size = round(FEWEST_PASSAGES * (_MOST_PASSAGES / FEWEST_PASSAGES) ** chance.random() ** 0.5)
    if mode in (BATCH, COLLECTION):
        passages = _own_texts(anchors, labelled=mode == BATCH)[: max(size, 60)]
    else:
        authors = {anchor.author for anchor in anchors}
        strangers = [text for text in of_their_kind if text.author not in authors]
        # Where all the authors are on trial, each pair leaves its own out.
        is_apart = mode != SUSPECT_INSIDE and len(strangers) >= FEWEST_PASSAGES
        pool = others if mode == WRONG else strangers if is_apart else of_their_kind
        passages = by_authors(
            pool, 30 if mode == FEW_AUTHORS else size, chance, few=mode == FEW_AUTHORS
        )
        if chance.random() < 0.15:
            passages = [
                ReferenceText(each.text, str(number)) for number, each in enumerate(passages)
            ]
    return (mode, passages) if len(passages) >= FEWEST_PASSAGES else (NONE, [])


def by_authors(
    texts: Sequence[Text], size: int, chance: random.Random, *, few: bool = False
) -> list[ReferenceText]:
    """Up to ``size`` passages, a few from each of some authors."""
    authors = list(tr.by_author(texts).values())
    chance.shuffle(authors)
    most = _OF_ONE_OF_FEW if few or len(authors) * _OF_AN_AUTHOR < size else _OF_AN_AUTHOR
    chosen = [text for own in authors for text in chance.sample(own, min(len(own), most))]
    return [ReferenceText(text, text.author) for text in chosen[:size]]


def by_the_suspect(
    trials: tr.Trials, known: Sequence[Text], chance: random.Random
) -> tuple[tr.Trials, list[ReferenceText]] | None:
    """Trials of one prolific author, with a batch that is all that author's as their reference."""
    prolific = [own for own in tr.by_author(known).values() if len(own) >= FEWEST_PASSAGES - 4]
    if not prolific:
        return None
    own = chance.choice(prolific)
    anchors = tr.draw_anchors(own, own, chance, count=24, sizes=(1, 2), any_topic=True)
    both = tr.paired(anchors + trials.anchors, chance)
    theirs = both.known < len(anchors)
    passages = _own_texts(anchors, labelled=True)
    return tr.Trials(both.anchors, both.questioned[theirs], both.known[theirs]), passages


def _own_texts(anchors: Sequence[tr.Anchor], *, labelled: bool) -> list[ReferenceText]:
    """As a batch has them, where each problem's known texts are one group; or all unlabelled."""
    found: dict[Text, ReferenceText] = {}
    for number, anchor in enumerate(anchors):
        for text in anchor.known[:_OF_AN_AUTHOR]:
            found.setdefault(text, ReferenceText(text, str(number if labelled else len(found))))
        found.setdefault(
            anchor.questioned[0], ReferenceText(anchor.questioned[0], f"q{number}", labelled)
        )
    return list(found.values())
