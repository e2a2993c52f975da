"""Measures training pairs under backgrounds that were fitted without their authors.

A user's domain is seldom in the model, and their language may not be. So each source is measured
under four conditions: with one fold of authors left out, with its genre left out, with only one
other source, and with its language left out.
"""

import random
from collections.abc import Callable, Iterator, Sequence
from typing import NamedTuple

import numpy as np
from numpy.typing import NDArray

from samehand.stylometry.model.counts import Counts, encode
from samehand.stylometry.model.inputs import Inputs, scorer_inputs
from samehand.stylometry.model.overlap import Pairs
from samehand.stylometry.model.similarities import Backgrounds, Profiles, fit_cohort, measure_pairs
from samehand.stylometry.model.statistics import WeightNetwork
from samehand.stylometry.model.views import FAMILIES, WORDING
from samehand.stylometry.training import distortions
from samehand.stylometry.training import trials as tr
from samehand.stylometry.training.backgrounds import LabelledTexts, balanced_sample
from samehand.stylometry.training.corpus import (
    FOLDS,
    OWN,
    Corpus,
    Text,
    by_source,
    fold_of,
    group_rows,
)

# These values are part of the random seeds; see `Condition`.
SEEN = "met"
GENRE_OUT = "kind left out"
ONE_SOURCE = "one other kind"
LANGUAGE_OUT = "language left out"
# Equal within a language, so that a background's size does not reveal a left-out genre to the gate.
MAX_TEXTS_PER_SOURCE = {SEEN: 700, GENRE_OUT: 700, ONE_SOURCE: 700, LANGUAGE_OUT: 40}
# (a, b): a source gets a * sqrt(authors) + b sets of trials under one background.
_SETS = {SEEN: (0.5, 3.5), GENRE_OUT: (0.6, 10), ONE_SOURCE: (0.15, 3), LANGUAGE_OUT: (0.4, 12)}
_RECODED_SHARE, _FAMILY_DROPOUT, _MIN_PAIRS = 0.35, 0.1, 12
_FAMILY_SUBSETS = [[each] for each in FAMILIES] + [
    [f for f in FAMILIES if f != x] for x in (*FAMILIES, WORDING, WORDING)
]


class Condition(NamedTuple):
    """The rows to fit a background on, and the other rows that are measured under it.

    Its ``repr`` seeds the random draws, so renaming the class, a field or a ``name`` changes the
    trained model.
    """

    name: str
    language: str
    fitted: list[int]
    measured: list[int]
    fold: int | None = None

    def fitted_texts(self, corpus: Corpus) -> LabelledTexts:
        return LabelledTexts(corpus, self.fitted, universal=self.name == LANGUAGE_OUT)


class MeasuredTrials(NamedTuple):
    """One set of trials as the scorer's inputs and labels, with how it was drawn."""

    inputs: Inputs
    same: NDArray[np.bool_]
    source: str
    condition: str
    variant: str
    reference: str


def conditions(corpus: Corpus, seed: int) -> Iterator[Condition]:
    """Yields the four types of condition for every language."""
    texts, rng = corpus.texts, random.Random(seed)

    def condition(
        name: str, pool: Sequence[int], measured: list[int], fold: int | None = None
    ) -> Condition:
        others = balanced_sample(
            corpus, sorted({*pool} - {*measured}), MAX_TEXTS_PER_SOURCE[name], seed
        )
        return Condition(name, texts[measured[0]].language, others, measured, fold)

    for rows in group_rows(texts, range(len(texts)), "language").values():
        yield condition(LANGUAGE_OUT, range(len(texts)), rows)
        for fold in range(FOLDS):
            if inside := [row for row in rows if fold_of(texts[row].author) == fold]:
                yield condition(SEEN, rows, inside, fold)
        sources = group_rows(texts, rows, "source")
        for of_genre in group_rows(texts, rows, "genre").values():
            left_out = group_rows(texts, of_genre, "source")
            inside = [row for source in left_out for row in sources[source]]
            rest = [source for source in sources if source not in left_out]
            if len(rest) > 1:
                yield condition(GENRE_OUT, rows, inside)
            for source in rng.sample(rest, min(len(rest), 2)):
                yield condition(ONE_SOURCE, sources[source], inside)


def _variant_weights(texts: Sequence[Text]) -> dict[str, float]:
    """The variants of trials that a source allows, with their sampling weights."""
    weights = {tr.PLAIN: 10, tr.SIMILAR_WORDS: 1, tr.FORM: 1.5, tr.DAMAGE: 3, tr.ONE_SIDED: 1}
    weights |= {tr.RETOLD: 1.3, tr.UNRELATED: 1.5}
    if any(text.topic for text in texts):
        weights |= {tr.SAME_TOPIC: 3, tr.ANY_TOPIC: 2}
    if len({text.genre for text in texts}) > 1:
        weights[tr.GENRES] = 30
    if texts[0].genre in ("fiction", "prose"):
        weights[tr.REGISTERS] = 3
    if any(text.kind != OWN for text in texts):
        weights[tr.DISGUISE] = 2
    return weights


class TrialSampler:
    """Draws and measures the trials of one condition."""

    def __init__(
        self,
        corpus: Corpus,
        condition: Condition,
        backgrounds: Backgrounds,
        network: WeightNetwork,
        seed: int,
    ) -> None:
        self.corpus, self.condition, self.backgrounds = corpus, condition, backgrounds
        self.rng = random.Random(f"{seed} {condition}")
        self.network = network
        self.sources = by_source([t for t in corpus.texts if t.language == condition.language])
        self.measured_sources = by_source([corpus.texts[row] for row in condition.measured])

    def draw_sets(self) -> Iterator[MeasuredTrials]:
        """The sets of trials of each measured source."""
        by_root, more = _SETS[self.condition.name]
        for source, texts in self.measured_sources.items():
            variants = _variant_weights(self.sources[source])
            for _ in range(round(by_root * len(tr.by_author(texts)) ** 0.5 + more)):
                (variant,) = self.rng.choices(list(variants), list(variants.values()))
                if drawn := self._draw_set(source, texts, variant):
                    yield drawn

    def hard_negatives(self) -> Iterator[MeasuredTrials]:
        """Further sets of the variants that most easily make two authors look like one."""
        for source, texts in self.measured_sources.items():
            count = round(0.15 * len(tr.by_author(texts)) ** 0.5 + 1)
            variants = (tr.HEAVY_DAMAGE, tr.HEAVY_DAMAGE, tr.FORM) * count
            sets = [(texts, variant) for variant in variants]
            # Few journalists share a beat, so these are drawn from all of them.
            sets += [(self.sources[source], tr.SAME_NEWS)] * 8 * (texts[0].genre == "news")
            yield from filter(None, (self._draw_set(source, *each) for each in sets))

    def _draw_set(self, source: str, texts: list[Text], variant: str) -> MeasuredTrials | None:
        rng = self.rng
        other_sources = [own for name, own in self.sources.items() if name != source]
        other_source = rng.choice(other_sources or [[]])
        known, questioned = tr.pools(texts, variant, rng)
        if variant == tr.UNRELATED:
            others = [text for text in other_source if text.genre != known[0].genre]
            known, questioned = rng.sample([known, others], 2)
        trials = tr.draw(known, questioned, variant, rng)
        genres = {text.genre for text in (*known, *questioned)}
        pool = [text for text in self.sources[source] if text.kind == OWN and text.genre in genres]
        start = rng.randrange(len(self.corpus.texts))
        anywhere = self.corpus.texts[start : start + 300]
        out_of_domain = other_source if other_source and rng.random() < 0.75 else anywhere
        mode, passages = tr.draw_reference(trials.anchors, pool, out_of_domain, rng)
        try_single_author = variant == tr.PLAIN and rng.random() < 0.3
        if try_single_author and (alone := tr.single_author_trials(trials, known, rng)):
            mode, (trials, passages) = tr.ONE_AUTHOR, alone
        if len(trials.known) < _MIN_PAIRS:
            return None

        families = rng.choice(_FAMILY_SUBSETS) if rng.random() < _FAMILY_DROPOUT else FAMILIES
        recode = self._recoder()
        inputs = self._scorer_inputs(trials, passages, np.isin(FAMILIES, families), recode)
        variant = tr.RECODED if recode and variant == tr.PLAIN else variant
        return MeasuredTrials(inputs, trials.same, source, self.condition.name, variant, mode)

    def _recoder(self) -> Callable[[str], str] | None:
        """Sometimes draws a pseudo-language, where the real one is left out and has spaces."""
        name, language = self.condition.name, self.condition.language
        is_possible = name == LANGUAGE_OUT and language not in ("ja", "zh")
        if not is_possible or self.rng.random() > _RECODED_SHARE:
            return None
        recode, seed = self.rng.choice(distortions.PSEUDO_LANGUAGES), self.rng.random()
        return lambda text: recode(text, random.Random(seed))

    def _scorer_inputs(
        self,
        trials: tr.Trials,
        passages: Sequence[tr.ReferenceText],
        families: NDArray[np.bool_],
        recode: Callable[[str], str] | None,
    ) -> Inputs:
        """The scorer's inputs for some trials, with these passages as their reference."""
        sides = trials.sides
        cohort = own = None
        if passages:
            texts, names, unattributed = zip(*passages, strict=True)
            counts = self._counts([[text] for text in texts], recode)
            groups = np.unique(names, return_inverse=True)[1]
            language, is_unattributed = self.backgrounds.language, np.array(unattributed)
            cohort = fit_cohort(counts, groups, is_unattributed, language, self.network, families)
            own = np.array([[text in side for text in texts] for side in sides])
        profiles = Profiles(self._counts(sides, recode), self.backgrounds, families, cohort, own)
        pairs = Pairs(*trials.rows)
        inputs = scorer_inputs(measure_pairs(profiles, profiles, pairs, tr.MIN_PASSAGES // 2))
        return Inputs(*(each.astype(np.float32) for each in inputs))

    def _counts(
        self, sides: Sequence[Sequence[Text]], recode: Callable[[str], str] | None
    ) -> Counts:
        """The pooled counts of each side. Only texts that were changed are counted anew."""
        texts = sorted({text.text for side in sides for text in side})
        rows = self.corpus.row_of
        kept = [text for text in texts if text in rows and not recode]
        changed = [text for text in texts if text not in rows or recode]
        counted = encode(list(map(recode or str, changed)))
        counts = Counts.stack([self.corpus.counts[[rows[text] for text in kept]], counted])
        places = {text: place for place, text in enumerate(kept + changed)}
        return counts.pool([[places[text.text] for text in side] for side in sides])
