"""Counts n-grams into a table of the most frequent, our way and scikit-learn's."""

import statistics
import time
from collections.abc import Callable, Sequence

import numpy as np
from sklearn.feature_extraction.text import CountVectorizer

from samehand.stylometry.features.occurrences import Reading
from samehand.stylometry.features.space import Vocabulary, find_buckets
from samehand.stylometry.features.views import VIEWS as OUR_VIEWS
from samehand.stylometry.text.languages import language
from samehand.stylometry.text.tokens import Tokens

# Each view with the vectorizer that counts the same features. The masked views have no match.
VIEWS = {
    "characters_3": {"analyzer": "char", "ngram_range": (3, 3)},
    "words": {"token_pattern": r"\w+|[^\w\s]"},
    "word_pairs": {"token_pattern": r"\w+|[^\w\s]", "ngram_range": (2, 2)},
}


def ours(texts: Sequence[str], views: tuple[str, ...]) -> np.ndarray:
    function_codes = language("de").function_codes
    found = [find_buckets(Reading(Tokens(text), function_codes), views) for text in texts]
    vocabulary = Vocabulary.choose(views, function_codes, found)
    return np.array([vocabulary.count_buckets(text) for text in found])


def theirs(texts: Sequence[str], views: tuple[str, ...]) -> list:
    vectorizers = (
        CountVectorizer(lowercase=False, max_features=OUR_VIEWS[name].top, **VIEWS[name])
        for name in views
    )
    return [vectorizer.fit_transform(texts) for vectorizer in vectorizers]


def seconds(texts: Sequence[str], views: tuple[str, ...], rounds: int) -> tuple[float, float]:
    """Ours and theirs, as medians of processor time in this process."""

    def timed(count: Callable[..., object]) -> float:
        start = time.process_time()
        count(texts, views)
        return time.process_time() - start

    times = [(timed(ours), timed(theirs)) for _ in range(rounds)]
    return statistics.median(t for t, _ in times), statistics.median(t for _, t in times)
