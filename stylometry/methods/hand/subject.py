"""Notices two texts that tell one story, by the names and terms that both keep repeating."""

import math
from collections.abc import Sequence

import numpy as np
from numpy.typing import NDArray

from samehand.stylometry.features.counting import count
from samehand.stylometry.features.space import Vocabulary

Keywords = NDArray[np.int32]
WORDS = "bare_words"
# A vocabulary lists its words from the most widespread down. The rest say what a text is about.
_EVERYDAY_WORDS, _MOST_KEYWORDS = 700, 100
# Texts that are merely on one topic seldom share more of their keywords than this.
_USUAL_SHARE = 0.08


def keywords_of(words: NDArray[np.integer], vocabulary: Vocabulary) -> Keywords:
    """The buckets of a text's most repeated words, apart from the everyday ones."""
    columns = vocabulary.lookups[vocabulary.views.index(WORDS)]
    listed = vocabulary.view_columns[WORDS]
    everyday = min(listed.start + _EVERYDAY_WORDS, listed.stop - 1)
    distinct, times = count(words[columns.take(words) >= everyday])
    return distinct[np.argsort(-times, kind="stable")[:_MOST_KEYWORDS]].astype(np.int32)


def one_story(questioned: Keywords, known: Sequence[Keywords]) -> float:
    """How far the keywords shared with any one known text exceed what is usual; mostly 0."""
    asked = set(questioned.tolist())
    shares = (
        len(asked.intersection(each.tolist())) / math.sqrt((len(asked) + 5) * (len(each) + 5))
        for each in known
    )
    return max(max(shares) - _USUAL_SHARE, 0.0)
