"""Attributes the candidates' own texts, each by a ranker that has not seen its work."""

from collections import Counter
from collections.abc import Iterable, Iterator, Mapping, Sequence
from typing import Any, NamedTuple

import numpy as np
from scipy.stats import binomtest

from samehand.stylometry.attribution.parts import passages
from samehand.stylometry.attribution.plan import NEVER_HELD_OUT, Plan
from samehand.stylometry.attribution.ranker import Ranker
from samehand.stylometry.attribution.texts import Text
from samehand.stylometry.features.distances import Floats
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
    scores: tuple[float, ...]


def trial_length(words: int) -> int:
    """The length of the trials that stand for a text of this many words.

    Rounded down, so that the trials are no easier than the case.
    """
    return max((length for length in _LENGTHS if length <= words), default=words)


def trials_of(
    text: Text, plan: Plan, rankers: Mapping[int, Ranker], lengths: Iterable[int]
) -> Iterator[Trial]:
    """The whole text, and passages of each length. Texts that gave no part are not tried."""
    share = plan.shares.get(text.facts.key)
    if not share or not share.turns or share.fold == NEVER_HELD_OUT:
        return
    ranker, tokens = rankers[share.fold], Tokens(text.text)
    most = min(max(_PASSAGES // len(plan.shares), 1), _MOST_PER_TEXT)
    scored: dict[str, tuple[float, ...]] = {}
    for length in {WHOLE, *lengths}:
        for passage in passages(tokens, length or tokens.word_count, most):
            if passage not in scored:
                counts = ranker.space.vocabulary.count(Tokens(passage))
                scored[passage] = tuple(ranker.scores(counts).tolist())
            yield Trial(length, share.author, share.work, scored[passage])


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
    return sorted(t.scores[t.author] for t in trials) if len(trials) >= _FEWEST else []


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
