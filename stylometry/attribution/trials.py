"""Attributes the candidates' own texts, each by a ranker that has not seen its work."""

from array import array
from collections import Counter, defaultdict
from collections.abc import Iterable, Iterator, Sequence
from typing import Any, NamedTuple

import numpy as np
from scipy.stats import binomtest

from samehand.stylometry.attribution.parts import passages
from samehand.stylometry.attribution.plan import NEVER_HELD_OUT, Plan
from samehand.stylometry.attribution.ranker import DECIMALS, Ranker
from samehand.stylometry.attribution.texts import Text
from samehand.stylometry.core.compression import ZSTD
from samehand.stylometry.features.distances import Floats
from samehand.stylometry.features.space import Vocabulary
from samehand.stylometry.text.tokens import Tokens

WHOLE = 0
_LENGTHS = (30, 50, 100, 150, 200, 300, 400, 600, 1000, 1500, 2500, 5000, 10_000, 25_000)
_FEWEST = 10
_PASSAGES, _MOST_PER_TEXT = 400, 4


class Trial(NamedTuple):
    """Every candidate's score for a held-out passage, whose true ``author`` is known."""

    length: int
    author: int
    work: int
    scores: Sequence[float]


class HeldOut(NamedTuple):
    """A passage that waits to be tried. A short text stands for several ``lengths``."""

    lengths: tuple[int, ...]
    author: int
    work: int
    counts: bytes
    """Compressed, since most are zeros."""


def trial_length(words: int) -> int:
    """The length of the trials that stand for a text of this many words.

    Rounded down, so that the trials are no easier than the case.
    """
    return max((length for length in _LENGTHS if length <= words), default=words)


def held_out(
    text: Text, plan: Plan, vocabulary: Vocabulary, lengths: Iterable[int]
) -> Iterator[tuple[int, HeldOut]]:
    """The whole text, and passages of each length, under the fold that holds the text out.

    Texts that gave no part are not tried.
    """
    share = plan.shares.get(text.facts.key)
    if not share or not share.turns or share.fold == NEVER_HELD_OUT:
        return
    tokens = Tokens(text.text)
    most = min(max(_PASSAGES // len(plan.shares), 1), _MOST_PER_TEXT)
    stands_for: dict[str, list[int]] = defaultdict(list)
    for length in {WHOLE, *lengths}:
        for passage in passages(tokens, length or tokens.word_count, most):
            stands_for[passage].append(length)
    for passage, its_lengths in stands_for.items():
        counts = ZSTD.compress(vocabulary.count(Tokens(passage)).tobytes())
        yield share.fold, HeldOut(tuple(its_lengths), share.author, share.work, counts)


def trials_of(held: Iterable[HeldOut], ranker: Ranker) -> Iterator[Trial]:
    """Scores the passages of one fold, with the ranker that was fitted without it."""
    for lengths, author, work, packed in held:
        counts = np.frombuffer(ZSTD.decompress(packed), np.uint32)
        # An eighth of a tuple's memory, and all the trials are gathered in one place.
        scores = array("f", ranker.scores(counts).tolist())
        for length in lengths:
            yield Trial(length, author, work, scores)


def weights_of(trials: Sequence[Trial]) -> Floats:
    """Each trial's weight in a mean.

    Every author counts alike, as in the probabilities, and so does every work of an author.
    """
    per_work = Counter((trial.author, trial.work) for trial in trials)
    works = Counter(author for author, _ in per_work)
    return np.array(
        [1 / (per_work[t.author, t.work] * works[t.author] * len(works)) for t in trials]
    )


def effective_works(trials: Sequence[Trial]) -> float:
    """Kish's effective sample size: an author with few works leaves the mean unsure."""
    works = Counter(author for author, _ in {(trial.author, trial.work) for trial in trials})
    return len(works) ** 2 / sum(1 / count for count in works.values()) if works else 0


def true_scores(trials: Sequence[Trial]) -> list[float]:
    """What the true authors scored, rising; nothing where trials are too few to go by."""
    if len(trials) < _FEWEST:
        return []
    return sorted(round(trial.scores[trial.author], DECIMALS) for trial in trials)


def _comes_first_alone(trial: Trial) -> bool:
    rivals = (score for author, score in enumerate(trial.scores) if author != trial.author)
    return all(score < trial.scores[trial.author] for score in rivals)


def accuracy_of(trials: Sequence[Trial]) -> dict[str, Any] | None:
    """The share in which the true author alone came first, with Wilson's 95% interval."""
    if not trials:
        return None
    right = [1.0 if _comes_first_alone(trial) else 0.0 for trial in trials]
    accuracy, size = float(weights_of(trials) @ right), round(effective_works(trials))
    low, high = binomtest(round(accuracy * size), size).proportion_ci(method="wilson")
    return {
        "accuracy": round(accuracy, 4),
        "interval": [round(float(low), 4), round(float(high), 4)],
        "works": len({trial.work for trial in trials}),
    }
