"""Measures trials under the conditions that users meet, with backgrounds that lack their authors.

A user's kind of writing is seldom in the model, and their language may not be. So each source is
also measured with its kind left out, with only one other kind, and with its language left out.
"""

import random
from collections.abc import Callable, Iterator, Sequence
from typing import NamedTuple

import numpy as np
from numpy.typing import NDArray

from samehand.stylometry.model.background import Background
from samehand.stylometry.model.cohort import Cohort
from samehand.stylometry.model.compare import Listed, Measures, Profiles, measure
from samehand.stylometry.model.counts import Counts, encode
from samehand.stylometry.model.training import distortions
from samehand.stylometry.model.training import trials as tr
from samehand.stylometry.model.training.backgrounds import Statistics, Weigher, sample
from samehand.stylometry.model.training.corpus import FOLDS, OWN, Corpus, Text, fold_of
from samehand.stylometry.model.views import FAMILIES

MET, KIND_OUT, NARROW, LANGUAGE_OUT = "met", "kind left out", "one other kind", "language left out"
NONE, RIGHT, BATCH, WRONG = "none", "right", "batch", "wrong"
FEW_AUTHORS, ONE_AUTHOR, SUSPECT_INSIDE, COLLECTION = "few", "one", "suspect inside", "collection"
_REFERENCES = {
    RIGHT: 6,
    BATCH: 6,
    COLLECTION: 2,
    WRONG: 3,
    FEW_AUTHORS: 1,
    SUSPECT_INSIDE: 1,
    ONE_AUTHOR: 1,
}
_FEWEST_PASSAGES, _MOST_PASSAGES, _PASSAGES_AN_AUTHOR = 24, 300, 4
# Sets of trials for a source under each of its backgrounds: so many a root of its authors, and more.
_SETS = {MET: (0.5, 3.5), KIND_OUT: (0.5, 5), NARROW: (0.2, 4), LANGUAGE_OUT: (0.4, 11)}
_RECODED_SHARE = 0.35


class Condition(NamedTuple):
    """The texts to fit a background on, and the other texts that are measured with it."""

    name: str
    fitted: list[int]
    measured: list[int]
    fold: int | None = None

    def statistics(self, corpus: Corpus) -> Statistics:
        """Those of the fitted texts."""
        return Statistics(corpus, self.fitted, universal=self.name == LANGUAGE_OUT)


class Observed(NamedTuple):
    """One set of measured trials, with what is known of how it was made."""

    measures: Measures
    same: NDArray[np.bool_]
    source: str
    condition: str
    fold: int | None
    variant: str
    reference: str


def universal_sample(corpus: Corpus, rows: Sequence[int], seed: int) -> list[int]:
    """The texts behind a background for any language."""
    return sample(corpus, rows, 40, seed)


def conditions(corpus: Corpus, seed: int, most_of_a_source: int = 700) -> Iterator[Condition]:
    """Every language in folds of authors and left out, and every kind left out of its language."""
    texts, chance = corpus.texts, random.Random(seed)
    for language in sorted({text.language for text in texts}):
        rows = [row for row, text in enumerate(texts) if text.language == language]
        for fold in range(FOLDS):
            inside = [row for row in rows if fold_of(texts[row].author) == fold]
            others = sample(corpus, sorted({*rows} - {*inside}), most_of_a_source, seed)
            yield Condition(MET, others, inside, fold)
        others = universal_sample(corpus, sorted({*range(len(texts))} - {*rows}), seed)
        yield Condition(LANGUAGE_OUT, others, rows)
        for genre in sorted({texts[row].genre for row in rows}):
            inside = [row for row in rows if texts[row].genre == genre]
            sources = {texts[row].source for row in inside}
            others = [row for row in rows if texts[row].source not in sources]
            rest = sorted({texts[row].source for row in others})
            whole = [row for row in rows if texts[row].source in sources]
            if len(rest) > 1:
                yield Condition(KIND_OUT, sample(corpus, others, 200, seed), whole)
            for source in chance.sample(rest, min(len(rest), 2)):
                alone = [row for row in others if texts[row].source == source]
                yield Condition(NARROW, sample(corpus, alone, 300, seed), whole)


def _variants(texts: Sequence[Text]) -> dict[str, float]:
    """The variants that a source allows, with their shares."""
    shares = {tr.PLAIN: 10, tr.ONE_STORY: 1, tr.FORM: 1.5, tr.DAMAGE: 3, tr.ONE_SIDED: 1}
    shares |= {tr.FEWER_FAMILIES: 1.2, tr.UNRELATED: 1}
    if texts[0].topic:
        shares |= {tr.SAME_TOPIC: 3, tr.ONE_WORK: 2}
    if len({text.genre for text in texts}) > 1:
        shares[tr.GENRES] = 30
    if texts[0].genre in ("fiction", "prose"):
        shares[tr.REGISTERS] = 3
    if any(text.kind != OWN for text in texts):
        shares[tr.DISGUISE] = 2
    return shares


def _recoder(language: str, chance: random.Random) -> Callable[[str], str] | None:
    if language in ("ja", "zh"):
        return None
    recode, seed = chance.choice(distortions.LANGUAGES), chance.random()
    return lambda text: recode(text, random.Random(seed))


class Observer:
    """Draws and measures the trials of one condition."""

    def __init__(self, corpus: Corpus, condition: Condition, weigher: Weigher | None, seed: int):
        self.corpus, self.condition = corpus, condition
        self.background: Background = condition.statistics(corpus).background(weigher)
        self.chance = random.Random(
            f"{seed} {condition.measured[0]} {condition.fitted[0]} {condition.name}"
        )
        self.rows = {text.text: row for row, text in enumerate(corpus.texts)}
        language = corpus.texts[condition.measured[0]].language
        self.sources: dict[str, list[Text]] = {}
        for text in corpus.texts:
            if text.language == language:
                self.sources.setdefault(text.source, []).append(text)

    def observe(self) -> Iterator[Observed]:
        """Each set of trials, once with no reference and once with one."""
        measured = [self.corpus.texts[row] for row in self.condition.measured]
        for source in sorted({text.source for text in measured}):
            texts = [text for text in measured if text.source == source]
            by_root, more = _SETS[self.condition.name]
            variants = _variants(self.sources[source])
            for _ in range(round(by_root * len(tr.by_author(texts)) ** 0.5 + more)):
                (variant,) = self.chance.choices(list(variants), list(variants.values()))
                yield from self._one_set(source, texts, variant)

    def _another_source(self, source: str) -> list[Text]:
        others = [texts for name, texts in self.sources.items() if name != source]
        return self.chance.choice(others) if others else []

    def _one_set(self, source: str, texts: list[Text], variant: str) -> Iterator[Observed]:
        chance = self.chance
        known, questioned = tr.pools(texts, variant, chance)
        if variant == tr.UNRELATED:
            others = [text for text in self._another_source(source) if text.genre != known[0].genre]
            known, questioned = chance.sample([known, others], 2)
        trials = tr.draw(known, questioned, variant, chance)
        if len(trials.known) < 12:
            return
        families = np.ones(len(FAMILIES), bool)
        if variant == tr.FEWER_FAMILIES:
            families[chance.choice([[2], [2], [2], [0], [1], [0, 1], [0, 2], [1, 2]])] = False
        sides = [side for anchor in trials.anchors for side in anchor]
        pairs = 2 * trials.questioned + 1, 2 * trials.known

        recode = None
        if self.condition.name == LANGUAGE_OUT and chance.random() < _RECODED_SHARE:
            recode = _recoder(known[0].language, chance)
        (mode,) = chance.choices(list(_REFERENCES), list(_REFERENCES.values()))
        passages = self._passages(mode, source, trials, known, questioned)
        cohort = own = None
        if len(passages) >= _FEWEST_PASSAGES:
            groups = np.unique([name for _, name, _ in passages], return_inverse=True)[1]
            counted = self._counts([[text] for text, _, _ in passages], recode)
            weighted = Profiles(counted, self.background, families).weighted
            cohort = Cohort(weighted, groups, np.array([flag for _, _, flag in passages]))
            own = np.array([[text in side for text, _, _ in passages] for side in sides])
        profiles = Profiles(self._counts(sides, recode), self.background, families, cohort, own)
        found = measure(Listed(profiles, profiles, *pairs), _FEWEST_PASSAGES // 2)
        about = (
            trials.same,
            source,
            self.condition.name,
            self.condition.fold,
            tr.RECODED if recode and variant == tr.PLAIN else variant,
        )
        yield Observed(
            Measures(*(np.float32(each) for each in found)), *about, mode if cohort else NONE
        )

    def _counts(
        self, sides: Sequence[Sequence[Text]], recode: Callable[[str], str] | None
    ) -> Counts:
        """The pooled counts of each side. Only texts that were changed are counted anew."""
        texts = sorted(
            {text.text for side in sides for text in side}, key=lambda t: (t not in self.rows, t)
        )
        kept = [] if recode else [self.rows[text] for text in texts if text in self.rows]
        changed = list(map(recode or str, texts[len(kept) :]))
        counts = Counts.stack([self.corpus.counts[kept], encode(changed)])
        places = {text: place for place, text in enumerate(texts)}
        return counts.pool([[places[text.text] for text in side] for side in sides])

    def _passages(
        self, mode: str, source: str, trials: tr.Trials, known: list[Text], questioned: list[Text]
    ) -> list[tuple[Text, str, bool]]:
        """A reference: each passage, the name of its group, and whether it is unattributed."""
        chance = self.chance
        size = round(
            _FEWEST_PASSAGES * (_MOST_PASSAGES / _FEWEST_PASSAGES) ** chance.random() ** 0.5
        )
        if mode in (BATCH, COLLECTION):
            found: dict[Text, tuple[Text, str, bool]] = {}
            for number, anchor in enumerate(trials.anchors):
                for text in anchor.known[:_PASSAGES_AN_AUTHOR]:
                    found.setdefault(
                        text, (text, str(number if mode == BATCH else len(found)), False)
                    )
                text = anchor.questioned[0]
                found.setdefault(text, (text, f"q{number}", mode == BATCH))
            return list(found.values())[: max(size, 60)]
        authors = {anchor.author for anchor in trials.anchors}
        genres = {text.genre for text in (*known, *questioned)}
        pool = [text for text in self.sources[source] if text.kind == OWN and text.genre in genres]
        if mode == WRONG:
            pool = self._another_source(source)
        elif mode != SUSPECT_INSIDE:
            strangers = [text for text in pool if text.author not in authors]
            # Where all the authors are on trial, each pair leaves its own out.
            pool = strangers if len(strangers) >= _FEWEST_PASSAGES else pool
        groups = list(tr.by_author(pool).values())
        chance.shuffle(groups)
        if mode == ONE_AUTHOR:
            texts = max(groups[:10], key=len)
            return [(text, str(number // 2), False) for number, text in enumerate(texts)]
        most = (
            8
            if mode == FEW_AUTHORS or len(groups) * _PASSAGES_AN_AUTHOR < size
            else _PASSAGES_AN_AUTHOR
        )
        chosen = [text for texts in groups for text in chance.sample(texts, min(len(texts), most))]
        named = chance.random() < 0.85
        names = [text.author if named else str(number) for number, text in enumerate(chosen)]
        return [(t, name, False) for t, name in zip(chosen, names, strict=True)][
            : 30 if mode == FEW_AUTHORS else size
        ]
