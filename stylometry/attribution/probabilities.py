"""Turns scores into probabilities, as far as held-out works bear them out."""

from collections.abc import Sequence
from typing import NamedTuple

import numpy as np
from scipy.special import softmax

from samehand.stylometry.attribution.trials import Trial, effective_works, weights_of
from samehand.stylometry.features.distances import Floats

_PRIOR_SPREAD = 0.5
# The prior sharpness is on the cautious side of what fitted novels and news stories with 2 to 25
# candidates. It grows with their number, and with the passages' length up to a full one.
_SHARPNESS, _AUTHORS_POWER, _LENGTH_POWER, _FULL_WORDS = 12, 0.4, 0.2, 1000
# The doubt is as if ten more works had been tried, and two of them had been a toss-up.
_DOUBTFUL_WORKS, _PRIOR_WORKS = 2, 10
_LOG_FACTORS = np.linspace(-4, 2.5, 66)


class Scale(NamedTuple):
    """Turns scores into probabilities by a softmax of this ``sharpness``."""

    sharpness: float
    doubt: float
    """The probability that is spread evenly, since few works cannot vouch for near certainty."""

    def probabilities(self, scores: Floats) -> Floats:
        """Given that one candidate wrote the text, and that each was as likely beforehand."""
        shares = softmax(self.sharpness * scores, axis=-1)
        return (1 - self.doubt) * shares + self.doubt / scores.shape[-1]


def fit_scale(trials: Sequence[Trial], authors: int, words: int) -> Scale:
    """The scale under which the trials' true authors are likeliest.

    ``trials`` are of passages of ``words`` words. With none, the prior is all there is.
    """
    prior = _SHARPNESS * authors**_AUTHORS_POWER * min(words / _FULL_WORDS, 1) ** _LENGTH_POWER
    works = effective_works(trials)
    doubt = _DOUBTFUL_WORKS / (works + _PRIOR_WORKS)
    if not trials:
        return Scale(prior, doubt)
    scores, truth = np.array([t.scores for t in trials]), [t.author for t in trials]
    weights = works * weights_of(trials)

    def cost(log_factor: float) -> float:
        found = Scale(prior * np.exp(log_factor), doubt).probabilities(scores)
        surprise = -weights @ np.log(found[np.arange(len(truth)), truth])
        return float(surprise + (log_factor / _PRIOR_SPREAD) ** 2 / 2)

    best = min(_LOG_FACTORS, key=cost)
    # Success on some authors says nothing of those who could not be tried; failure does.
    tried = len(set(truth)) / authors
    return Scale(float(prior * np.exp(min(best, best * tried))), doubt)
