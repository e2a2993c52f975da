"""Pairs of passages whose subjects point to the wrong answer."""

import random

import numpy as np
from corpora import Labelled, texts_by_author
from sklearn.feature_extraction.text import TfidfVectorizer

from samehand.stylometry.core.records import Document, Problem
from samehand.stylometry.evaluation.problems import pools_by_author

_PASSAGES_AN_AUTHOR, _PAIRS_OF_A_KIND = 50, 100
# More alike than this, two news stories are one story filed twice.
_SAME_STORY = 0.7


def misleading_pairs(corpus: str, words: int) -> dict[str, Labelled]:
    """``misleading``: different authors who share the most content words, and one author who
    shares the fewest. ``random``: the same passages, paired by chance."""
    rng, passages = random.Random(0), []
    for author, sources in pools_by_author(texts_by_author(corpus), words, rng).items():
        own = [(number, first) for number, each in enumerate(sources) for first in each.unused]
        for number, first in rng.sample(own, min(len(own), _PASSAGES_AN_AUTHOR)):
            passages.append((author, number, sources[number].passage(first, words)))
    authors, works, texts = map(np.array, zip(*passages, strict=True))
    # A word in more than a fifth of the passages is not about any one subject.
    content = TfidfVectorizer(max_df=0.2, sublinear_tf=True).fit_transform(texts)
    shared = (content @ content.T).toarray()
    same = authors[:, None] == authors
    allowed = np.triu(~(same & (works[:, None] == works)) & (shared < _SAME_STORY), 1)
    orders = {
        "random": np.random.default_rng(0).random(shared.shape),
        "misleading": np.where(same, shared, -shared),
    }
    return {name: _paired(texts, same, allowed, order) for name, order in orders.items()}


def _paired(
    texts: np.ndarray, same: np.ndarray, allowed: np.ndarray, order: np.ndarray
) -> Labelled:
    problems, truth, used = [], {}, set()
    for answer in (False, True):
        pairs = np.argwhere(allowed & (same == answer))
        wanted = len(problems) + _PAIRS_OF_A_KIND
        for known, questioned in pairs[np.argsort(order[*pairs.T], kind="stable")].tolist():
            if len(problems) < wanted and used.isdisjoint((known, questioned)):
                used |= {known, questioned}
                documents = [Document(str(at), str(texts[at])) for at in (known, questioned)]
                problems.append(Problem(f"{known}-{questioned}", (documents[0],), documents[1]))
                truth[problems[-1].id] = answer
    return Labelled(problems, truth)
