"""Joins the parts: encode each text, compare alone and among peers, weigh, and warn."""

from collections.abc import Iterator, Sequence
from functools import lru_cache
from pathlib import Path

import numpy as np

from samehand.stylometry.core.cases import Case
from samehand.stylometry.core.cautions import Caution
from samehand.stylometry.core.figures import Figure, Figures, for_people
from samehand.stylometry.core.method import Method, Need
from samehand.stylometry.core.references import Arrays, Passage, Reference
from samehand.stylometry.features.aspects import FAMILY_OF
from samehand.stylometry.features.space import Vocabulary
from samehand.stylometry.methods.hand import doubts, known, unfamiliar
from samehand.stylometry.methods.hand.alone import Compared, compare
from samehand.stylometry.methods.hand.encoding import Encoded, encode
from samehand.stylometry.methods.hand.language_model import FOLDER, LanguageModel, shipped_model
from samehand.stylometry.methods.hand.peers import KEY, compare_among, fit_peers, peers_of
from samehand.stylometry.methods.hand.scales import (
    WITH_MODEL,
    WITH_REFERENCE,
    joined,
    scale_for,
    shipped_digest,
    shipped_scales,
)
from samehand.stylometry.methods.hand.signals import Signals, Texts
from samehand.stylometry.methods.hand.trust import as_far_as_trusted
from samehand.stylometry.methods.misfit import misfit_figures, misfit_warnings
from samehand.stylometry.text.languages import frequent_words
from samehand.stylometry.text.tokens import Tokens

# In a language with no model, this many of a reference's commonest words are its function words.
_FUNCTION_WORDS = 150
# Two writers on one story share its quotations and phrases, so no likeness there reaches LR 10.
_MOST_FROM_ONE_STORY = 1.0


class LearntHand(Method):
    """Gives a likelihood ratio of its own, as each family's share of the log10 LR.

    The shipped calibration only adds the shares up; a fitted model may weigh them anew.
    """

    title = "Style"
    needs_reference = Need.OPTIONAL
    needs_language_model = Need.OPTIONAL
    uses_families = True
    has_own_views = True
    gives_own_ratio = True
    shared_key = KEY
    calibration_file = Path(str(FOLDER / "calibration.json"))

    def fingerprint(self) -> str:
        """That of the shipped models and scales."""
        return shipped_digest()

    def language_model(self, language: str) -> LanguageModel:
        """The language's own, or the one for any language."""
        return shipped_model(language)

    def fit(self, passages: Sequence[Passage], language: str) -> Arrays:
        """Counts the reference's passages in a vocabulary of their own."""
        function = self.language_model(language).space.vocabulary.function_codes
        if not len(function):
            function = frequent_words((Tokens(each.text) for each in passages), _FUNCTION_WORDS)
        return fit_peers(passages, function)

    def encode(self, text: str, language: str, reference: Reference | None) -> Encoded:
        """The text's counts for the language model and for the reference."""
        return encode(text, _vocabularies(self.language_model(language), reference))

    def texts(self, case: Case) -> Texts:
        """The case with its encoded texts, and the aspects that can be read in them."""
        wanted = _vocabularies(case.language_models[self.name], case.reference)
        for sample, found in zip(case.samples, self.encoded(case), strict=True):
            # Cross-validation swaps the language model after the texts were encoded.
            if any(vocabulary.digest not in found.halves for vocabulary in wanted):
                sample.encoded[self.key] = encode(sample.text, wanted)
        return Texts.of(case, self.encoded(case), self.families)

    def measure(self, case: Case) -> list[Figure]:
        """The shares of the log10 LR, and for people, what they were made from."""
        return self.measure_all([case])[0]

    def measure_all(self, cases: Sequence[Case]) -> list[list[Figure]]:
        """The figures of several cases that share a reference."""
        all_texts = [self.texts(case) for case in cases]
        readable = [texts for texts in all_texts if texts.aspects]
        peers = peers_of(cases[0].reference)
        among = compare_among(readable, peers) if peers and readable else iter(())
        return [
            self._figures(texts, next(among, None)) if texts.aspects else self._shares({})
            for texts in all_texts
        ]

    def warnings(self, case: Case, figures: Figures) -> Iterator[Caution]:
        """What has weakened the evidence, and what to bring instead."""
        yield from doubts.about(self.texts(case), case.language_models[self.name], figures)
        if not doubts.has_several_hands(figures):
            yield from misfit_warnings(case, figures)

    def overrules(self, figures: Figures) -> bool:
        """Whether it met a shared form, a mismatch, or a reference that cannot be trusted."""
        return doubts.is_trap(figures)

    def _figures(self, texts: Texts, among: Signals | None) -> list[Figure]:
        model = texts.case.language_models[self.name]
        compared = compare(texts, model)
        signals = compared.signals
        if texts.case.keeps_conditions and texts.case.original:
            signals, among = self._under_conditions_of(texts.case.original, signals, among)
        by_model = shipped_scales()[scale_for(signals)].weigh(signals)
        share = _share_without_model(texts, model, signals, among)
        weighed = by_model
        if share:
            weighed = by_model.mixed_with(unfamiliar.weighed_without_model(texts), share)
        shown = {"ratio.without_reference": weighed.log10_lr, "mismatch.model": share}
        shown |= signals.scores
        conditions = signals.conditions
        if among:
            both = shipped_scales()[WITH_REFERENCE].weigh(joined(signals, by_model, among))
            weighed = as_far_as_trusted(both, weighed, among, texts.case)
            shown, conditions = shown | among.scores, conditions | among.conditions
        shown |= doubts.signs(conditions)
        shown[doubts.SHARED_FORM] = float(doubts.has_misleading_form(texts))
        if doubts.tells_one_story(shown):
            weighed = weighed.held_below(_MOST_FROM_ONE_STORY)
        shown |= {"ratio.least": weighed.least, "ratio.most": weighed.most}
        if len(texts.case.known) >= known.FEWEST_TEXTS:
            shown[doubts.KNOWN_AGREEMENT] = self._known_agreement(texts, model)

        # Texts by several hands are no known author, so nothing follows from a likeness to them.
        shares = {} if doubts.has_several_hands(shown) else weighed.by_aspect
        details = [for_people(name, value) for name, value in shown.items()]
        return self._shares(shares) + details + _misfit(texts, model, compared)

    def _under_conditions_of(
        self, case: Case, alone: Signals, among: Signals | None
    ) -> tuple[Signals, Signals | None]:
        """The scores, with the conditions of ``case``, which are measured once."""
        found = case.derived(_no_conditions_yet)
        if not found:
            texts, peers = self.texts(case), peers_of(case.reference)
            found["alone"] = compare(texts, case.language_models[self.name]).signals.conditions
            if peers and texts.aspects:
                found["among"] = next(compare_among([texts], peers)).conditions
        if among and "among" in found:
            among = Signals(among.scores, found["among"])
        return Signals(alone.scores, found["alone"]), among

    def _shares(self, by_aspect: dict[str, float]) -> list[Figure]:
        return [
            Figure(family, sum(x for name, x in by_aspect.items() if FAMILY_OF[name] == family))
            for family in self.families
        ]

    def _known_agreement(self, texts: Texts, model: LanguageModel) -> float:
        """Worked out once, since many cases may have the same known texts."""
        digests = tuple(sample.digest for sample in texts.case.known)
        memory = _memory_of(model, self.families, digests)
        if not memory:
            memory.append(known.known_agreement(texts, model, self.families))
        return memory[0]


@lru_cache(maxsize=2048)
def _memory_of(*_key: object) -> list[float]:
    return []


def _no_conditions_yet(_: Case) -> dict[str, dict[str, float]]:
    return {}


def _share_without_model(
    texts: Texts, model: LanguageModel, signals: Signals, among: Signals | None
) -> float:
    # A reference of the case's kind already makes up for the model.
    if among and not doubts.has_unlike_reference(doubts.signs(among.conditions)):
        return 0.0
    # Under fixed conditions, a report asks only which passages move the model's scores.
    if scale_for(signals) != WITH_MODEL or texts.case.keeps_conditions:
        return 0.0
    return unfamiliar.distrust(model, signals.conditions)


def _vocabularies(model: LanguageModel, reference: Reference | None) -> list[Vocabulary]:
    peers = peers_of(reference)
    return [model.space.vocabulary, *([peers.cohort.space.vocabulary] if peers else [])]


def _misfit(texts: Texts, model: LanguageModel, compared: Compared) -> list[Figure]:
    shares = model.shares(texts.aspects)
    if not shares.any():
        return []
    return misfit_figures(np.average(compared.among_known, axis=0, weights=shares))
