"""Draws labelled problems from texts by author."""

import random
from collections import defaultdict
from collections.abc import Iterator, Sequence
from typing import NamedTuple

import numpy as np
from sklearn.feature_extraction.text import TfidfVectorizer

from everyday.sources import Text

_ATTEMPTS = 30


class Trial(NamedTuple):
    """A problem, with its answer."""

    known: tuple[Text, ...]
    questioned: Text

    @property
    def same(self) -> bool:
        """Whether one hand wrote both sides."""
        return self.known[0].author == self.questioned.author


def by_author(texts: Sequence[Text]) -> dict[str, list[Text]]:
    """The texts of each author."""
    found = defaultdict(list)
    for text in texts:
        found[text.author].append(text)
    return dict(found)


def pairs(
    texts: Sequence[Text],
    count: int,
    chance: random.Random,
    *,
    known: Sequence[int] = (1,),
    questioned: Sequence[Text] | None = None,
    strangers_share_topic: bool = False,
    author_keeps_topic: bool = False,
) -> Iterator[tuple[Trial, Trial]]:
    """Up to ``count`` times, some known texts against their author and against a stranger.

    Authors take turns, and have one of the numbers of texts in ``known``. The questioned texts
    come from ``questioned`` if it is given. They are on a topic that no known text has, unless a
    flag says otherwise.
    """
    pool = texts if questioned is None else questioned
    authors, asked = by_author(texts), by_author(pool)
    names = [name for name in authors if name in asked]
    chance.shuffle(names)
    made = 0
    for turn in range(count * _ATTEMPTS if names else 0):
        name = names[turn % len(names)]
        true = chance.choice(asked[name])
        others = [
            text
            for text in authors[name]
            if text.text != true.text
            and (author_keeps_topic or text.topic is None or text.topic != true.topic)
        ]
        wanted = chance.choice(known)
        if len(others) < wanted:
            continue
        chosen = tuple(chance.sample(others, wanted))
        topics = {text.topic for text in chosen} - {None}
        strangers = [
            text
            for text in pool
            if text.author != name and (text.topic in topics) == strangers_share_topic
        ]
        if strangers:
            yield Trial(chosen, true), Trial(chosen, chance.choice(strangers))
            made += 1
        if made == count:
            return


def on_one_story(texts: Sequence[Text], count: int) -> Iterator[tuple[Trial, Trial]]:
    """The pairs of strangers whose words agree most, each after a pair by one author whose words
    agree as nearly that much as can be found. No text is in two pairs of one answer."""
    vectors = TfidfVectorizer(stop_words="english").fit_transform(text.text for text in texts)
    likeness = np.triu((vectors @ vectors.T).toarray(), 1)
    authors = np.array([text.author for text in texts])
    one_author = np.where(authors[:, None] == authors, likeness, 0)
    strangers = likeness - one_author
    one_author[one_author == 0] = np.inf
    for _ in range(count):
        different = np.unravel_index(strangers.argmax(), likeness.shape)
        same = np.unravel_index(np.abs(one_author - likeness[different]).argmin(), likeness.shape)
        strangers[list(different)] = strangers[:, list(different)] = 0
        one_author[list(same)] = one_author[:, list(same)] = np.inf
        yield (
            Trial((texts[same[0]],), texts[same[1]]),
            Trial((texts[different[0]],), texts[different[1]]),
        )
