"""Fits a trained model's calibration and intervals, and measures its held-out accuracy."""

import random
from collections.abc import Callable, Iterable, Iterator, Mapping, Sequence
from itertools import combinations
from typing import Any, NamedTuple

import numpy as np

from samehand.stylometry.core.figures import MAX_BOUND, bounded
from samehand.stylometry.core.references import Reference
from samehand.stylometry.evaluation.metrics import Answers
from samehand.stylometry.model.comparer import REFERENCE_KEY, Comparer, StyleModel, reference_arrays
from samehand.stylometry.model.counts import encode
from samehand.stylometry.model.inputs import Inputs
from samehand.stylometry.model.sampling import build_reference, passages_of, select
from samehand.stylometry.model.views import FAMILIES
from samehand.stylometry.text.splitting import equal_chunks, nearest_space
from samehand.stylometry.text.tokens import count_words
from samehand.stylometry.training import trials as tr
from samehand.stylometry.training.corpus import OWN, Text
from samehand.stylometry.training.scorer import TrainingPairs
from samehand.stylometry.verifier import intervals
from samehand.stylometry.verifier.calibration import Calibration, Lengths
from samehand.stylometry.verifier.intervals import PASSAGES, REFERENCE, CaseFeatures, RepeatShift

# --- Test-retest variation, for the intervals

_CASES_PER_SOURCE, _MIN_WRITERS, _MIN_REFERENCE_TEXTS, _MIN_WORDS = 80, 6, 24, 40
_REFERENCE_AUTHORS = (8, 20, 50)


class CaseTexts(NamedTuple):
    """The texts of one case."""

    known: tuple[str, ...]
    questioned: str


_ScoreCases = Callable[[Sequence[CaseTexts], str, Sequence[Text]], Sequence[CaseFeatures | None]]
"""Scores cases in a language against a reference's texts, of which there may be none."""


def repeated_cases(
    authors: Iterable[Sequence[Text]], known: int, rng: random.Random, *, halves: bool = False
) -> list[tuple[CaseTexts, CaseTexts]]:
    """Pairs of cases with the same writers and the same lengths, and no passage in common.

    Parameters
    ----------
    authors
        Each author's cleaned texts. One with too little text gives no case.
    known
        The number of known texts in a case.
    rng
        Draws the texts.
    halves
        Whether a repeat always has the other halves of the same texts. By default it has other
        texts, where the author has enough.

    Returns
    -------
    list
        Two pairs for each author: with their own questioned text, and with the next author's.
    """
    drawn = [found for own in authors if (found := _passage_pairs(own, known + 1, rng, halves))]
    pairs = []
    for own, stranger in zip(drawn, drawn[1:] + drawn[:1], strict=True):
        first, second = zip(*own[1:], strict=True)
        for one, other in (own[0], stranger[0]):
            pairs.append((CaseTexts(first, one), CaseTexts(second, other)))
    return pairs


def _passage_pairs(
    own: Sequence[Text], count: int, rng: random.Random, halves: bool
) -> list[tuple[str, str]] | None:
    """Returns ``count`` pairs of equally long passages, or None if there is too little text."""
    texts = [each.text for each in rng.sample(own, len(own))]
    if len(texts) >= 2 * count and not halves:
        by_length = sorted(texts[: 2 * count], key=len)
        pairs = [rng.sample(by_length[at : at + 2], 2) for at in range(0, 2 * count, 2)]
        rng.shuffle(pairs)
    else:
        pairs = [equal_chunks(text, 2) for text in texts]
    usable = [
        (one[: nearest_space(one + " ", len(other))], other[: nearest_space(other + " ", len(one))])
        for one, other in (pair for pair in pairs if len(pair) == 2)
        if min(count_words(one), count_words(other)) >= _MIN_WORDS
    ]
    return usable[:count] if len(usable) >= count else None


def fit_intervals(
    sources: Iterable[Sequence[Text]], score: _ScoreCases, seed: int
) -> dict[str, Any]:
    """Fits how far a ratio moves with other passages or another reference: ``intervals.json``.

    Each source's authors are split into two references and the writers of the cases.
    """
    rng = random.Random(seed)
    shifts: dict[str, list[RepeatShift]] = {REFERENCE: [], PASSAGES: []}
    repeats: list[RepeatShift] = []
    for texts in sources:
        authors = list(tr.by_author([text for text in texts if text.kind == OWN]).values())
        rng.shuffle(authors)
        size = min(rng.choice(_REFERENCE_AUTHORS), len(authors) // 3)
        first, second = (
            [text for own in authors[start : start + size] for text in own] for start in (0, size)
        )
        pairs = [
            pair
            for known in (1, rng.randint(2, 3))
            for pair in repeated_cases(authors[2 * size :], known, rng)[: _CASES_PER_SOURCE // 2]
        ]
        smallest = min(len(first), len(second))
        if len(pairs) < 2 * _MIN_WRITERS or smallest < _MIN_REFERENCE_TEXTS:
            continue
        cases, language = [case for pair in pairs for case in pair], texts[0].language
        under_first, under_second, alone = (
            score(cases, language, reference) for reference in (first, second, [])
        )
        shifts[REFERENCE] += _shifts(under_first, under_second)
        shifts[PASSAGES] += _shifts(under_first[::2], under_first[1::2])
        shifts[PASSAGES] += _shifts(alone[::2], alone[1::2])
        repeats += _shifts(under_first[::2], under_second[1::2])
        repeats += _shifts(alone[::2], alone[1::2])
    return intervals.fit(shifts, repeats)


def _shifts(
    ones: Sequence[CaseFeatures | None], others: Sequence[CaseFeatures | None]
) -> Iterator[RepeatShift]:
    """Yields the difference between each two repeated ratios, in both directions."""
    for one, other in zip(ones, others, strict=True):
        if one and other:
            yield RepeatShift(one, other.log10_lr - one.log10_lr)
            yield RepeatShift(other, one.log10_lr - other.log10_lr)


# --- Calibration and held-out accuracy


def interval_regressions(
    model: StyleModel, sources: Mapping[str, Sequence[Text]], seed: int
) -> dict[str, Any]:
    """`fit_intervals` for a trained model."""

    def score(
        cases: Sequence[CaseTexts], language: str, others: Sequence[Text]
    ) -> list[CaseFeatures]:
        comparer = Comparer(language, reference_of(others) if others else None, model=model)
        sides = comparer.of_texts([side for c in cases for side in ([c.questioned], c.known)])
        asked = np.arange(0, len(sides), 2)
        found = comparer.compare(sides, sides, (asked, asked + 1))
        authors = len({text.author for text in others})
        return [
            CaseFeatures(
                found.log10_lr[n],
                (found.least[n], found.most[n]),
                Lengths(count_words(questioned), count_words(" ".join(known)), len(known)),
                authors if found.has_reference[n] else 0,
            )
            for n, (known, questioned) in enumerate(cases)
        ]

    return fit_intervals(sources.values(), score, seed)


_UNDECIDED_BELOW, _USUAL_WORDS, _QUANTILES = 0.2, (60, 8000), np.linspace(0, 1, 101)
_CASES, _HELD_OUT_CASES, _MAX_PASSAGES = 20_000, 200, 300


def calibrations(
    model: StyleModel, examples: TrainingPairs, signature: str
) -> Iterator[Calibration]:
    """Yields the default method's calibrations, for each subset of the families.

    They only sum the families' shares, and record the quantiles of the ratio in each class.
    """
    rows = np.flatnonzero(examples.where("variant", tr.PLAIN) & (examples.inputs.has_cohort > 0))
    rows = np.random.default_rng(0).permutation(rows)[:_CASES]
    inputs, same = Inputs(*(each[rows] for each in examples.inputs)), examples.same[rows]
    for reference in ("any", "none"):
        given = inputs._replace(has_cohort=inputs.has_cohort * (reference == "any"))
        ratios = bounded(model.scorer.score(given).contributions.sum(axis=1), MAX_BOUND)
        if_same, if_different = (
            tuple(np.quantile(ratios[s], _QUANTILES).round(2).tolist()) for s in (same, ~same)
        )
        for families in (some for size in (3, 2, 1) for some in combinations(FAMILIES, size)):
            weights = {f"hand.{family}": 1.0 for family in families}
            limits = MAX_BOUND, _UNDECIDED_BELOW, _USUAL_WORDS
            yield Calibration(
                ("hand",),
                families,
                reference,
                signature,
                weights,
                *limits,
                if_same,
                if_different,
                len(rows),
            )


def reference_of(texts: Sequence[Text]) -> Reference:
    """Builds a reference from cleaned texts of known authors."""
    found = (each for text in texts for each in passages_of([text.text], 0, text.author))
    passages = select(found, _MAX_PASSAGES)
    return build_reference(
        passages, {REFERENCE_KEY: reference_arrays(encode([p.text for p in passages]))}
    )


def _cross_topic_trials(
    texts: Sequence[Text], known: int, count: int, rng: random.Random
) -> tr.Trials:
    """Draws cross-topic trials with ``known`` known texts. Negatives prefer the same site."""
    own = [text for text in texts if text.kind == OWN]
    drawn = tr.draw_anchors(own, own, rng, count=count, sizes=(known,), questioned_sizes=(1,))
    anchors = [anchor for anchor in drawn if len(anchor.known) == known]
    topics = tr.shared_topics(anchors) if anchors else None
    return tr.paired(anchors, rng, None if topics is None else (topics == 0.5) - topics // 1)


class Accuracy(NamedTuple):
    """On one source's held-out authors: AUC and Cllr without a reference, then with one."""

    source: str
    authors: int
    known: int
    figures: tuple[float, ...]


def held_out_accuracy(
    model: StyleModel, texts: Sequence[Text], others: Sequence[Text], known: int
) -> Accuracy:
    """Scores one source's cleaned, held-out texts. ``others`` are its texts that were fitted on."""
    trials, figures = _cross_topic_trials(texts, known, _HELD_OUT_CASES, random.Random(0)), []
    sides = [[text.text for text in side] for side in trials.sides]
    for reference in (None, reference_of([text for text in others if text.kind == OWN])):
        comparer = Comparer(texts[0].language, reference, model=model)
        profiles = comparer.of_texts(sides)
        ratios = comparer.compare(profiles, profiles, trials.rows).log10_lr
        report = Answers(trials.same, 1 / (1 + 10**-ratios), ratios).report()
        figures += [report[name] or np.nan for name in ("auc", "cllr")]
    authors = len({anchor.author for anchor in trials.anchors})
    return Accuracy(texts[0].source, authors, known, tuple(figures))
