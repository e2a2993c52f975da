"""Measures trials under the conditions that users meet, with backgrounds that lack their authors.

A user's kind of writing is seldom in the model, and their language may not be. So each source is
also measured with its kind left out, with only one other kind, and with its language left out.
"""

import random
from collections.abc import Callable, Iterator, Sequence
from typing import NamedTuple

import numpy as np
from numpy.typing import NDArray

from samehand.stylometry.model.compare import Backgrounds, Pairs, Profiles, cohort_of, measure
from samehand.stylometry.model.counts import Counts, encode
from samehand.stylometry.model.scorer import Inputs, inputs_of
from samehand.stylometry.model.statistics import WeightNetwork
from samehand.stylometry.model.views import FAMILIES, WORDING
from samehand.stylometry.training import distortions
from samehand.stylometry.training import trials as tr
from samehand.stylometry.training.backgrounds import LabelledTexts, sample
from samehand.stylometry.training.corpus import FOLDS, OWN, Corpus, Text, fold_of, grouped
from samehand.stylometry.training.trials import (
    FEWEST_PASSAGES,
    ONE_AUTHOR,
    ReferenceText,
    by_the_suspect,
    draw_reference,
)

MET, KIND_OUT, NARROW, LANGUAGE_OUT = "met", "kind left out", "one other kind", "language left out"
# The most texts of one source in a background. They are equal within a language, so that only the
# texts can tell the gate whether a kind was left out.
TEXTS_A_SOURCE = {MET: 700, KIND_OUT: 700, NARROW: 700, LANGUAGE_OUT: 40}
# A source's sets of trials under one background: so many for each root of its authors, and more.
_SETS = {MET: (0.5, 3.5), KIND_OUT: (0.6, 10), NARROW: (0.15, 3), LANGUAGE_OUT: (0.4, 12)}
_RECODED_SHARE, _FEWER_FAMILIES, _FEWEST_PAIRS = 0.35, 0.1, 12
_SOME_FAMILIES = [[each] for each in FAMILIES] + [
    [f for f in FAMILIES if f != x] for x in (*FAMILIES, WORDING, WORDING)
]


class Condition(NamedTuple):
    """The texts to fit a background on, and the other texts that are measured with it."""

    name: str
    language: str
    fitted: list[int]
    measured: list[int]
    fold: int | None = None

    def fitted_texts(self, corpus: Corpus) -> LabelledTexts:
        """The texts of its background."""
        return LabelledTexts(corpus, self.fitted, universal=self.name == LANGUAGE_OUT)


class Observed(NamedTuple):
    """One set of measured trials, with what is known of how it was made."""

    inputs: Inputs
    same: NDArray[np.bool_]
    source: str
    condition: str
    fold: int | None
    variant: str
    reference: str


def conditions(corpus: Corpus, seed: int) -> Iterator[Condition]:
    """Every language in folds of authors and left out, and every kind left out of its language."""
    texts, chance = corpus.texts, random.Random(seed)

    def condition(
        name: str, pool: Sequence[int], measured: list[int], fold: int | None = None
    ) -> Condition:
        others = sample(corpus, sorted({*pool} - {*measured}), TEXTS_A_SOURCE[name], seed)
        return Condition(name, texts[measured[0]].language, others, measured, fold)

    for rows in grouped(texts, range(len(texts)), "language").values():
        yield condition(LANGUAGE_OUT, range(len(texts)), rows)
        for fold in range(FOLDS):
            if inside := [row for row in rows if fold_of(texts[row].author) == fold]:
                yield condition(MET, rows, inside, fold)
        sources = grouped(texts, rows, "source")
        for of_genre in grouped(texts, rows, "genre").values():
            left_out = grouped(texts, of_genre, "source")
            inside = [row for source in left_out for row in sources[source]]
            rest = [source for source in sources if source not in left_out]
            if len(rest) > 1:
                yield condition(KIND_OUT, rows, inside)
            for source in chance.sample(rest, min(len(rest), 2)):
                yield condition(NARROW, sources[source], inside)


def _variants(texts: Sequence[Text]) -> dict[str, float]:
    """The variants that a source allows, with their shares."""
    shares = {tr.PLAIN: 10, tr.ONE_STORY: 1, tr.FORM: 1.5, tr.DAMAGE: 3, tr.ONE_SIDED: 1}
    shares |= {tr.RETOLD: 1.3, tr.UNRELATED: 1.5}
    if any(text.topic for text in texts):
        shares |= {tr.SAME_TOPIC: 3, tr.ONE_WORK: 2}
    if len({text.genre for text in texts}) > 1:
        shares[tr.GENRES] = 30
    if texts[0].genre in ("fiction", "prose"):
        shares[tr.REGISTERS] = 3
    if any(text.kind != OWN for text in texts):
        shares[tr.DISGUISE] = 2
    return shares


class Observer:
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
        self.chance = random.Random(f"{seed} {condition}")
        self.network, self.rows = network, corpus.row_of
        self.sources: dict[str, list[Text]] = {}
        for text in corpus.texts:
            if text.language == condition.language:
                self.sources.setdefault(text.source, []).append(text)

    def observe(self) -> Iterator[Observed]:
        """The sets of trials of each measured source."""
        by_root, more = _SETS[self.condition.name]
        for source, rows in grouped(self.corpus.texts, self.condition.measured, "source").items():
            texts, variants = (
                [self.corpus.texts[row] for row in rows],
                _variants(self.sources[source]),
            )
            for _ in range(round(by_root * len(tr.by_author(texts)) ** 0.5 + more)):
                (variant,) = self.chance.choices(list(variants), list(variants.values()))
                if observed := self._one_set(source, texts, variant):
                    yield observed

    def observe_hard(self) -> Iterator[Observed]:
        """Further sets of the sorts that most easily make two strangers look like one author."""
        for source, rows in grouped(self.corpus.texts, self.condition.measured, "source").items():
            texts = [self.corpus.texts[row] for row in rows]
            count = round(0.15 * len(tr.by_author(texts)) ** 0.5 + 1)
            sets = [
                (texts, variant) for variant in (tr.HEAVY_DAMAGE, tr.HEAVY_DAMAGE, tr.FORM) * count
            ]
            # Few journalists share a beat, so these are drawn from all of them.
            sets += [(self.sources[source], tr.SAME_NEWS)] * 8 * (texts[0].genre == "news")
            yield from filter(None, (self._one_set(source, *each) for each in sets))

    def _one_set(self, source: str, texts: list[Text], variant: str) -> Observed | None:
        chance = self.chance
        other_source = chance.choice(
            [t for name, t in self.sources.items() if name != source] or [[]]
        )
        known, questioned = tr.pools(texts, variant, chance)
        if variant == tr.UNRELATED:
            others = [text for text in other_source if text.genre != known[0].genre]
            known, questioned = chance.sample([known, others], 2)
        trials = tr.draw(known, questioned, variant, chance)
        genres = {text.genre for text in (*known, *questioned)}
        pool = [text for text in self.sources[source] if text.kind == OWN and text.genre in genres]
        start = chance.randrange(len(self.corpus.texts))
        anywhere = self.corpus.texts[start : start + 300]
        wrong = other_source if other_source and chance.random() < 0.75 else anywhere
        mode, passages = draw_reference(trials.anchors, pool, wrong, chance)
        if (
            variant == tr.PLAIN
            and chance.random() < 0.3
            and (alone := by_the_suspect(trials, known, chance))
        ):
            mode, (trials, passages) = ONE_AUTHOR, alone
        if len(trials.known) < _FEWEST_PAIRS:
            return None

        read = chance.choice(_SOME_FAMILIES) if chance.random() < _FEWER_FAMILIES else FAMILIES
        recode = self._recoder()
        inputs = self.measured(trials, passages, np.isin(FAMILIES, read), recode)
        variant = tr.RECODED if recode and variant == tr.PLAIN else variant
        about = source, self.condition.name, self.condition.fold, variant, mode
        return Observed(inputs, trials.same, *about)

    def _recoder(self) -> Callable[[str], str] | None:
        is_possible = self.condition.name == LANGUAGE_OUT and self.condition.language not in (
            "ja",
            "zh",
        )
        if not is_possible or self.chance.random() > _RECODED_SHARE:
            return None
        recode, seed = self.chance.choice(distortions.LANGUAGES), self.chance.random()
        return lambda text: recode(text, random.Random(seed))

    def measured(
        self,
        trials: tr.Trials,
        passages: Sequence[ReferenceText],
        families: NDArray[np.bool_],
        recode: Callable[[str], str] | None = None,
    ) -> Inputs:
        """The scorer's inputs for some trials, with these passages as their reference."""
        sides = [side for anchor in trials.anchors for side in anchor]
        cohort = own = None
        if passages:
            texts, names, unattributed = zip(*passages, strict=True)
            counts = self._counts([[text] for text in texts], recode)
            groups = np.unique(names, return_inverse=True)[1]
            how = self.backgrounds.own, self.network, families
            cohort = cohort_of(counts, groups, np.array(unattributed), *how)
            own = np.array([[text in side for text in texts] for side in sides])
        profiles = Profiles(self._counts(sides, recode), self.backgrounds, families, cohort, own)
        pairs = Pairs(2 * trials.questioned + 1, 2 * trials.known)
        inputs = inputs_of(measure(profiles, profiles, pairs, FEWEST_PASSAGES // 2))
        return Inputs(*(each.astype(np.float32) for each in inputs))

    def _counts(
        self, sides: Sequence[Sequence[Text]], recode: Callable[[str], str] | None
    ) -> Counts:
        """The pooled counts of each side. Only texts that were changed are counted anew."""
        texts = sorted({text.text for side in sides for text in side})
        kept = [text for text in texts if text in self.rows and not recode]
        changed = [text for text in texts if text not in self.rows or recode]
        counted = encode(list(map(recode or str, changed)))
        counts = Counts.stack([self.corpus.counts[[self.rows[text] for text in kept]], counted])
        places = {text: place for place, text in enumerate(kept + changed)}
        return counts.pool([[places[text.text] for text in side] for side in sides])
