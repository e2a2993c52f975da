"""What ships beside the weights: how ratios spread, how sure each is, and held-out accuracy."""

import random
from collections.abc import Iterator, Mapping, Sequence
from itertools import combinations
from typing import Any, NamedTuple

import numpy as np

from samehand.stylometry.calibration import intervals
from samehand.stylometry.calibration.calibration import MOST_BOUND, Calibration, bounded
from samehand.stylometry.calibration.terms import Lengths
from samehand.stylometry.core.references import Reference
from samehand.stylometry.evaluation.metrics import Answers
from samehand.stylometry.model.comparer import KEY, Comparer, Comparison, reference_arrays
from samehand.stylometry.model.counts import encode
from samehand.stylometry.model.inputs import Inputs
from samehand.stylometry.model.shipped import StyleModel
from samehand.stylometry.model.training import trials as tr
from samehand.stylometry.model.training.corpus import OWN, Text
from samehand.stylometry.model.training.scorer import Examples
from samehand.stylometry.model.views import FAMILIES
from samehand.stylometry.reference.sampling import build_reference, passages_of, select
from samehand.stylometry.text.tokens import count_words
from samehand.stylometry.training.repeats import Texts, fit_intervals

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
