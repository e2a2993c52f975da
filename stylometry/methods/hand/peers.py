"""Compares a case's texts with the passages of a reference, and measures how far to trust that."""

import math
from collections import Counter
from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from functools import cached_property

import numpy as np

from samehand.stylometry.core.references import Arrays, Passage, Reference
from samehand.stylometry.features.space import UNIT, Space, Vectors
from samehand.stylometry.methods.hand.encoding import VIEW_NAMES, read
from samehand.stylometry.methods.hand.forms import Form
from samehand.stylometry.methods.hand.signals import Floats, Signals, Texts, damped, log_between
from samehand.stylometry.reference.cohort import Cohort, cohort_from_halves, counted_halves
from samehand.stylometry.reference.index import hands_of
from samehand.stylometry.reference.standing import Standing, standings
from samehand.stylometry.reference.typicality import strangeness_of_sides
from samehand.stylometry.text.hashing import Codes, Positions

KEY = "hand"
_FORMAT = 1
# The part of the reference that is like one side: this share of it, and at least this many.
_NEAREST_SHARE, _FEWEST_NEAREST = 0.25, 15
_CLOSEST, _ENOUGH_FOR_A_MEAN = 3, 100
_USUAL_Z, _LEAST_SPREAD, _TINY = 2.0, 0.003, 1e-9
_MOST_PASSAGES, _MOST_HANDS = 300, 100


@dataclass(frozen=True, eq=False)
class Peers:
    """A counted reference, with what it shows of itself."""

    cohort: Cohort
    halves_agreement: Floats
    """By aspect, the mean cosine between a passage's halves."""
    usual_form: Form
    """The forms that most passages are in."""

    @property
    def aspects(self) -> list[str]:
        """The aspects, in the order of every array here."""
        return list(self.cohort.space.vocabulary.family_columns)

    @cached_property
    def _between_passages(self) -> Floats:
        return self.cohort.gram[:, : len(self.cohort), : len(self.cohort)]

    @cached_property
    def _one_hand(self) -> Floats:
        return self.cohort.groups[:, None] == self.cohort.groups

    @cached_property
    def separation(self) -> Floats | None:
        """By aspect, how much more alike two passages are if they are known to have one author.

        It is near 0 if one person wrote them all, and None if too few such pairs are known.
        """
        pairs = self._one_hand & ~np.eye(len(self.cohort), dtype=bool)
        if np.count_nonzero(pairs.any(axis=1)) < _FEWEST_NEAREST:
            return None
        return self._between_passages[:, pairs].mean(axis=1) - self.cohort.usual_similarity[0]

    @cached_property
    def usual_nearness(self) -> float:
        """The similarity of a passage to the nearest part of the other hands' passages."""
        others = np.where(self._one_hand, np.nan, self._between_passages.mean(axis=0))
        return float(np.median(np.nanquantile(others, 1 - _NEAREST_SHARE / 2, axis=1)))

    @cached_property
    def passage_words(self) -> float:
        """The median length of a passage."""
        words = self.cohort.space.vocabulary.view_columns["bare_words"]
        return float(np.median(self.cohort.counts[:, words].sum(axis=1)))


def fit_peers(passages: Sequence[Passage], function_codes: Codes) -> Arrays:
    """Counts a reference's passages, as arrays that `peers_of` reads."""
    as_read, times = [], Counter[Form]()
    for passage in passages:
        tokens, form = read(passage.text)
        as_read.append(passage._replace(text=tokens.text))
        times.update(iter(form))
    usual_form = sum(form.value for form in Form if times[form] > len(passages) / 2)
    vocabulary, halves = counted_halves(as_read, function_codes, VIEW_NAMES)
    cohort = cohort_from_halves(vocabulary, halves, hands_of(passages))
    pairs = (cohort.space.vectors(both) for both in halves[:_ENOUGH_FOR_A_MEAN])
    agreement = np.mean([_agreement(cohort.space, pair[:1], pair[1:]) for pair in pairs], axis=0)
    return {
        **cohort.arrays(),
        "halves_agreement": agreement[:, 0],
        "usual_form": np.array(usual_form),
        "version": np.array(_FORMAT),
    }


def peers_of(reference: Reference | None) -> Peers | None:
    """What `fit_peers` made of the reference, if it ran."""
    return reference.derived(_restored) if reference and KEY in reference.fitted else None


def _restored(reference: Reference) -> Peers:
    arrays = reference.fitted[KEY]
    cohort = Cohort.from_arrays(arrays, reference.groups)
    return Peers(cohort, arrays["halves_agreement"], Form(int(arrays["usual_form"])))


def compare_among(all_texts: Sequence[Texts], peers: Peers) -> Iterator[Signals]:
    """The signals of each case that has this reference."""
    space = peers.cohort.space
    split = [texts.parts(space) for texts in all_texts]
    cases, parts = [texts.case for texts in all_texts], [whole for whole, _, _ in split]
    found = standings(cases, peers.cohort, parts)
    for texts, (whole, first, second), standing in zip(all_texts, split, found, strict=True):
        signals = Signals(conditions=_about_reference(texts, peers))
        _add_standing(signals, texts, peers, standing, whole.weights / whole.weights.sum())
        # Both sides depart alike from a reference of another kind, and so do a text's halves.
        halves = damped(_agreement(space, first, second).mean(axis=1))
        signals.add_by_side("peers.own_halves", texts.readable(peers.aspects, halves))
        usual = damped(peers.halves_agreement)
        signals.add_by_side("peers.halves", texts.readable(peers.aspects, usual))
        if peers.separation is not None:
            apart = damped(peers.separation)
            signals.add_by_side("peers.separation", texts.readable(peers.aspects, apart))
        yield signals


def _agreement(space: Space, first: Vectors, second: Vectors) -> Floats:
    """The cosine of each row of ``first`` with its row of ``second``, shaped (aspect, row)."""
    products, columns = first * second, space.vocabulary.family_columns.values()
    return np.array([products[:, at].sum(axis=1) for at in columns], np.float64) / UNIT**2


def _about_reference(texts: Texts, peers: Peers) -> dict[str, float]:
    case, vocabulary = texts.case, peers.cohort.space.vocabulary
    assert case.reference
    strangers = case.reference.strangers(case.own_passages)
    hands = len(set(case.reference.groups[strangers & ~case.reference.questioned].tolist()))
    counts = np.array([each.halves_in(vocabulary).sum(axis=0) for each in texts.encoded])
    strangeness = np.arcsinh(strangeness_of_sides(peers.cohort, counts))
    return {
        "peers.passages": log_between(int(strangers.sum()), 1, _MOST_PASSAGES),
        "peers.hands": log_between(hands, 1, _MOST_HANDS),
        "peers.words": math.log(max(peers.passage_words, 1)),
        "peers.holds_case": float(case.own_passages.any()),
        "peers.story": texts.one_story(peers.cohort.space),
        "peers.unlabelled": float(peers.separation is None),
        "peers.strangeness.both": float(strangeness.min()),
        "peers.strangeness.one": float(strangeness.max()),
    }


def _add_standing(
    signals: Signals, texts: Texts, peers: Peers, standing: Standing, known_weights: Floats
) -> None:
    def readable(values: Floats) -> dict[str, float]:
        return texts.readable(peers.aspects, values)

    kept = [aspect in texts.aspects for aspect in peers.aspects]
    likeness = standing.plain_to_strangers[kept].mean(axis=0)
    size = max(round(likeness.shape[1] * _NEAREST_SHARE), _FEWEST_NEAREST)
    nearest = np.argsort(-likeness, axis=1, kind="stable")[:, :size]
    near_z = _z_among_nearest(standing, nearest, known_weights)
    for how, z in (("z", standing.net_z[:, 0]), ("near_z", near_z)):
        signals.scores |= {f"{name}.{how}": x for name, x in readable(_tamed(z)).items()}

    # A shared subject raises the plain similarity above the net one.
    subject = _tamed(standing.plain_z) - _tamed(standing.net_z[:, 0])
    signals.add_by_side("peers.subject", readable(subject))
    signals.add_by_side("peers.stretch", readable(np.log(standing.stretch).mean(axis=1)))
    if standing.net_z.shape[1] > 1:
        among_known = _tamed(standing.net_z[:, 1:].mean(axis=1))
        signals.add_by_side("peers.consistency", readable(among_known))

    nearness = np.median(np.take_along_axis(likeness, nearest, axis=1), axis=1)
    # A few passages that are far closer than the rest may be the same author's.
    net = standing.net_to_strangers[kept].mean(axis=0)
    closest = np.sort(net, axis=1)[:, -_CLOSEST:].mean(axis=1) - np.median(net, axis=1)
    signals.conditions |= {
        "peers.nearness": float(damped(nearness.mean())),
        "peers.usual_nearness": float(damped(np.array(peers.usual_nearness))),
        "peers.closest.questioned": float(damped(closest[0])),
        "peers.closest.known": float(damped(closest[1])),
    }


def _z_among_nearest(standing: Standing, nearest: Positions, known_weights: Floats) -> Floats:
    """How much closer each side is to the other than to the passages that are like the other."""
    sides = np.zeros((2, len(known_weights) + 1))
    sides[0, 0], sides[1, 1:] = 1, known_weights
    products = sides @ standing.net_products @ sides.T
    lengths = np.sqrt(np.maximum(products.diagonal(axis1=1, axis2=2), _TINY))
    scores = []
    for side, other in ((0, 1), (1, 0)):
        rivals = standing.net_to_strangers[:, side, nearest[other]]
        lead = products[:, 0, 1] / lengths[:, other] - np.median(rivals, axis=1)
        scores.append(lead / np.maximum(rivals.std(axis=1), _LEAST_SPREAD))
    return np.mean(scores, axis=0)


def _tamed(z: Floats) -> Floats:
    """Steepest where the two answers' scores overlap; far from there z has heavy tails."""
    return np.arcsinh((z - _USUAL_Z) / _USUAL_Z)
