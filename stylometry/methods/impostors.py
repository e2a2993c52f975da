"""The Impostors method (Koppel and Winter 2014), with ranks in place of wins."""

import numpy as np

from samehand.stylometry.core.cases import Case, Figures

_ROUNDS, _NEAREST, _DRAWN, _MOST_KNOWN = 100, 50, 25, 5


def measure(case: Case) -> Figures:
    """How high K ranks among Q's neighbours, each round on half the features and impostors."""
    assert case.cohort
    vocabulary, random = case.cohort.space.vocabulary, case.random()
    columns = vocabulary.columns_of_first("characters_3", "masked_pairs")
    known = sorted(case.known, key=lambda sample: (-sample.words, sample.digest))[:_MOST_KNOWN]
    own = np.array([sample.counts(vocabulary)[columns] for sample in (case.questioned, *known)])
    counts = np.vstack([own, case.cohort.counts[~case.own_passages, columns]], dtype=np.float32)
    # Whole numbers, so that the sums below are exact; the last column is the unlisted features.
    shares = np.rint(counts[:, :-1] * (1e6 / np.maximum(counts.sum(axis=1, keepdims=True), 1)))
    minima, maxima = np.minimum(shares[1:], shares[0]), np.maximum(shares[1:], shares[0])

    overall = (minima.sum(axis=1) / np.maximum(maxima.sum(axis=1), 1))[len(known) :]
    nearest = np.argsort(-overall, kind="stable")[:_NEAREST] + len(known)
    rows = np.append(np.arange(len(known)), nearest)
    features = random.integers(0, 2, (shares.shape[1], _ROUNDS), bool).astype(np.float32)
    similar = minima[rows] @ features / np.maximum(maxima[rows] @ features, 1)
    drawn = random.random((len(nearest), _ROUNDS)).argsort(axis=0) < _DRAWN
    ahead = ((similar[len(known) :] > similar[: len(known), None]) & drawn).sum(axis=1)
    return {"rank": float(-np.log(1 + ahead).mean()), "rounds.won": float((ahead == 0).mean())}
