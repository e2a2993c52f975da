"""The Impostors method (Koppel and Winter 2014), with ranks in place of wins."""

import numpy as np

from samehand.stylometry.core.cases import Case
from samehand.stylometry.core.figures import Figure, for_people
from samehand.stylometry.methods.cohort import CountingMethod
from samehand.stylometry.reference.vectors import counted

_ROUNDS, _NEAREST, _DRAWN, _MAX_KNOWN = 100, 50, 25, 5
_PARTS_PER_MILLION = 1e6


class Impostors(CountingMethod):
    """Ranks K among the reference texts nearest to Q, over random halves of the features."""

    title = "Impostors"

    def measure(self, case: Case) -> list[Figure]:
        """The known texts' mean log rank, and the share of rounds that they win."""
        cohort, random = self.cohort(case), case.random()
        vocabulary = cohort.space.vocabulary
        columns = vocabulary.columns_of_first("characters_3", "masked_pairs")
        known = sorted(case.known, key=lambda sample: (-sample.words, sample.digest))[:_MAX_KNOWN]
        own = [counted(each, vocabulary).counts[columns] for each in (case.questioned, *known)]
        counts = np.vstack([*own, cohort.counts[~case.own_passages, columns]], dtype=np.float32)
        # Whole numbers, so that the sums below are exact; the last column is the unlisted features.
        totals = np.maximum(counts.sum(axis=1, keepdims=True), 1)
        shares = np.rint(counts[:, :-1] * (_PARTS_PER_MILLION / totals))
        minima, maxima = np.minimum(shares[1:], shares[0]), np.maximum(shares[1:], shares[0])

        overall = (minima.sum(axis=1) / np.maximum(maxima.sum(axis=1), 1))[len(known) :]
        nearest = np.argsort(-overall, kind="stable")[:_NEAREST] + len(known)
        rows = np.append(np.arange(len(known)), nearest)
        features = random.integers(0, 2, (shares.shape[1], _ROUNDS), bool).astype(np.float32)
        similar = minima[rows] @ features / np.maximum(maxima[rows] @ features, 1)
        drawn = random.random((len(nearest), _ROUNDS)).argsort(axis=0) < _DRAWN
        ahead = np.count_nonzero(
            (similar[len(known) :] > similar[: len(known), None]) & drawn, axis=1
        )
        return [
            Figure("rank", -np.log(1 + ahead).mean()),
            for_people("rounds.won", np.count_nonzero(ahead == 0) / ahead.size),
        ]
