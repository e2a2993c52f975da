"""What ships beside the weights: how ratios spread, how sure each is, and held-out accuracy."""

import random
from collections.abc import Callable, Iterable, Iterator, Mapping, Sequence
from itertools import combinations
from typing import Any, NamedTuple

import numpy as np

from samehand.stylometry.core.figures import MOST_BOUND, bounded
from samehand.stylometry.core.references import Reference
from samehand.stylometry.evidence.metrics import Answers
from samehand.stylometry.model.comparer import (
    KEY,
    Comparer,
    Comparison,
    StyleModel,
    reference_arrays,
)
from samehand.stylometry.model.counts import encode
from samehand.stylometry.model.sampling import build_reference, passages_of, select
from samehand.stylometry.model.scorer import Inputs
from samehand.stylometry.model.views import FAMILIES
from samehand.stylometry.text.splitting import equal_chunks, word_edge
from samehand.stylometry.text.tokens import count_words
from samehand.stylometry.training import trials as tr
from samehand.stylometry.training.corpus import OWN, Text
from samehand.stylometry.training.scorer import Examples
from samehand.stylometry.training.trials import by_author
from samehand.stylometry.verifier import intervals
from samehand.stylometry.verifier.calibration import Calibration, Lengths
from samehand.stylometry.verifier.intervals import PASSAGES, REFERENCE, Move, Setting

# --- Judges cases again with other texts and another reference, to learn how far a ratio moves.

_CASES_A_SOURCE, _FEWEST_WRITERS, _FEWEST_REFERENCE_TEXTS, _FEWEST_WORDS = 80, 6, 24, 40
_REFERENCE_AUTHORS = (8, 20, 50)


class Texts(NamedTuple):
    """The texts of one case."""

    known: tuple[str, ...]
    questioned: str


Scorer = Callable[[Sequence[Texts], str, Sequence[Text]], Sequence[Setting | None]]
"""Judges cases in a language against a reference's texts, which may be none."""


def repeated_cases(
    authors: Iterable[Sequence[Text]], known: int, chance: random.Random, *, halves: bool = False
) -> list[tuple[Texts, Texts]]:
    """Pairs of cases with the same writers and the same lengths, and no passage in common.

    Parameters
    ----------
    authors
        Each author's cleaned texts. One with too little text gives no case.
    known
        The number of known texts in a case.
    chance
        Draws the texts.
    halves
        Whether a repeat always has the other halves of the same texts. By default it has other
        texts, where the author has enough.

    Returns
    -------
    list
        Two pairs for each author: with their own questioned text, and with the next author's.
    """
    drawn = [found for own in authors if (found := _two_sets(own, known + 1, chance, halves))]
    pairs = []
    for own, stranger in zip(drawn, drawn[1:] + drawn[:1], strict=True):
        first, second = zip(*own[1:], strict=True)
        for one, other in (own[0], stranger[0]):
            pairs.append((Texts(first, one), Texts(second, other)))
    return pairs


def _two_sets(
    own: Sequence[Text], count: int, chance: random.Random, halves: bool
) -> list[tuple[str, str]] | None:
    """Returns ``count`` pairs of equally long passages, or None if there is too little text."""
    texts = [each.text for each in chance.sample(own, len(own))]
    if len(texts) >= 2 * count and not halves:
        by_length = sorted(texts[: 2 * count], key=len)
        pairs = [chance.sample(by_length[at : at + 2], 2) for at in range(0, 2 * count, 2)]
        chance.shuffle(pairs)
    else:
        pairs = [equal_chunks(text, 2) for text in texts]
    usable = [
        (one[: word_edge(one + " ", len(other))], other[: word_edge(other + " ", len(one))])
        for one, other in (pair for pair in pairs if len(pair) == 2)
        if min(count_words(one), count_words(other)) >= _FEWEST_WORDS
    ]
    return usable[:count] if len(usable) >= count else None


def fit_intervals(sources: Iterable[Sequence[Text]], score: Scorer, seed: int) -> dict[str, Any]:
    """The content of an ``intervals.json``, from each source's cleaned texts.

    A source's authors are parted into two references and the writers of the cases.
    """
    chance = random.Random(seed)
    moves: dict[str, list[Move]] = {REFERENCE: [], PASSAGES: []}
    repeats: list[Move] = []
    for texts in sources:
        authors = list(by_author([text for text in texts if text.kind == OWN]).values())
        chance.shuffle(authors)
        size = min(chance.choice(_REFERENCE_AUTHORS), len(authors) // 3)
        first, second = (
            [text for own in authors[start : start + size] for text in own] for start in (0, size)
        )
        pairs = [
            pair
            for known in (1, chance.randint(2, 3))
            for pair in repeated_cases(authors[2 * size :], known, chance)[: _CASES_A_SOURCE // 2]
        ]
        if (
            len(pairs) < 2 * _FEWEST_WRITERS
            or min(len(first), len(second)) < _FEWEST_REFERENCE_TEXTS
        ):
            continue
        cases, language = [case for pair in pairs for case in pair], texts[0].language
        under_first, under_second, alone = (
            score(cases, language, reference) for reference in (first, second, [])
        )
        moves[REFERENCE] += _moves(under_first, under_second)
        moves[PASSAGES] += _moves(under_first[::2], under_first[1::2])
        moves[PASSAGES] += _moves(alone[::2], alone[1::2])
        repeats += _moves(under_first[::2], under_second[1::2])
        repeats += _moves(alone[::2], alone[1::2])
    return intervals.fit(moves, repeats)


def _moves(ones: Sequence[Setting | None], others: Sequence[Setting | None]) -> Iterator[Move]:
    """Each of two ratios is the other's repeat."""
    for one, other in zip(ones, others, strict=True):
        if one and other:
            yield Move(one, other.log10_lr - one.log10_lr)
            yield Move(other, one.log10_lr - other.log10_lr)


# --- What ships beside the weights: how ratios spread, how sure each is, and held-out accuracy.

_UNDECIDED_BELOW, _USUAL_WORDS, _QUANTILES = 0.2, (60, 8000), np.linspace(0, 1, 101)
_CASES, _HELD_OUT_CASES, _MOST_PASSAGES = 20_000, 200, 300


def calibrations(model: StyleModel, examples: Examples, signature: str) -> Iterator[Calibration]:
    """The default method's, which only add its shares up and record how its ratios spread."""
    rows = np.flatnonzero(examples.among("variant", tr.PLAIN) & (examples.inputs.has_cohort > 0))
    rows = np.random.default_rng(0).permutation(rows)[:_CASES]
    inputs, same = Inputs(*(each[rows] for each in examples.inputs)), examples.same[rows]
    for reference in ("any", "none"):
        given = inputs._replace(has_cohort=inputs.has_cohort * (reference == "any"))
        ratios = bounded(model.scorer.score(given).shares.sum(axis=1), MOST_BOUND)
        ours, theirs = (
            tuple(np.quantile(ratios[s], _QUANTILES).round(2).tolist()) for s in (same, ~same)
        )
        for families in (some for size in (3, 2, 1) for some in combinations(FAMILIES, size)):
            weights = {f"hand.{family}": 1.0 for family in families}
            limits = MOST_BOUND, _UNDECIDED_BELOW, _USUAL_WORDS
            yield Calibration(
                ("hand",), families, reference, signature, weights, *limits, ours, theirs, len(rows)
            )


def reference_of(texts: Sequence[Text]) -> Reference:
    """The reference that cleaned texts by author give."""
    found = (each for text in texts for each in passages_of([text.text], 0, text.author))
    passages = select(found, _MOST_PASSAGES)
    return build_reference(passages, {KEY: reference_arrays(encode([p.text for p in passages]))})


def usual_trials(texts: Sequence[Text], known: int, count: int, chance: random.Random) -> tr.Trials:
    """So many known texts against a text on another topic, by their author or from their site."""
    own = [text for text in texts if text.kind == OWN]
    drawn = tr.draw_anchors(own, own, chance, count=count, sizes=(known,), questioned_sizes=(1,))
    anchors = [anchor for anchor in drawn if len(anchor.known) == known]
    topics = tr.shared_topics(anchors) if anchors else None
    return tr.paired(anchors, chance, None if topics is None else (topics == 0.5) - topics // 1)


def _compared(comparer: Comparer, trials: tr.Trials) -> Comparison:
    texts = [[text.text for text in side] for anchor in trials.anchors for side in anchor]
    sides = comparer.of_texts(texts)
    return comparer.compare(sides, sides, (2 * trials.questioned + 1, 2 * trials.known))


def interval_regressions(
    model: StyleModel, sources: Mapping[str, Sequence[Text]], seed: int
) -> dict[str, Any]:
    """How far a ratio moves with other passages by its writers, or other reference authors."""

    def score(
        cases: Sequence[Texts], language: str, others: Sequence[Text]
    ) -> list[intervals.Setting]:
        comparer = Comparer(language, reference_of(others) if others else None, model=model)
        sides = comparer.of_texts([side for c in cases for side in ([c.questioned], c.known)])
        asked = np.arange(0, len(sides), 2)
        found = comparer.compare(sides, sides, (asked, asked + 1))
        authors = len({text.author for text in others})
        return [
            intervals.Setting(
                found.log10_lr[n],
                (found.least[n], found.most[n]),
                Lengths(count_words(questioned), count_words(" ".join(known)), len(known)),
                authors if found.has_reference[n] else 0,
            )
            for n, (known, questioned) in enumerate(cases)
        ]

    return fit_intervals(sources.values(), score, seed)


class Accuracy(NamedTuple):
    """Of one source's held-out authors: AUC and Cllr with no reference, and with one."""

    source: str
    authors: int
    known: int
    figures: tuple[float, ...]


def held_out_accuracy(
    model: StyleModel, texts: Sequence[Text], others: Sequence[Text], known: int
) -> Accuracy:
    """Scores one source's cleaned, held-out texts. ``others`` are its texts that were fitted on."""
    trials, figures = usual_trials(texts, known, _HELD_OUT_CASES, random.Random(0)), []
    for reference in (None, reference_of([text for text in others if text.kind == OWN])):
        ratios = _compared(Comparer(texts[0].language, reference, model=model), trials).log10_lr
        report = Answers(trials.same, 1 / (1 + 10**-ratios), ratios).report()
        figures += [report[name] or np.nan for name in ("auc", "cllr")]
    authors = len({anchor.author for anchor in trials.anchors})
    return Accuracy(texts[0].source, authors, known, tuple(figures))
