"""Says what has weakened a case's evidence, and what to bring instead.

The ratio has already allowed for all of this. The thresholds only decide when it is worth saying:
each flags a few in a hundred of the plain training problems.
"""

from collections.abc import Iterator, Mapping

from samehand.stylometry.core.cautions import Caution
from samehand.stylometry.core.figures import Figures
from samehand.stylometry.features.aspects import WORDING
from samehand.stylometry.methods.hand import forms
from samehand.stylometry.methods.hand.language_model import LanguageModel
from samehand.stylometry.methods.hand.peers import peers_of
from samehand.stylometry.methods.hand.signals import Texts

KNOWN_AGREEMENT, SHARED_FORM = "known.agreement", "mismatch.form"
# Without a language model the ratio of a typical pair is less sure.
_SEVERAL_HANDS_BELOW, _SEVERAL_HANDS_BY_OVERLAP_BELOW = -0.03, -0.35
# The conditions that a verdict records, under names for people.
_SIGNS = {
    "kind.gap": "mismatch.kinds",
    "gap.long_words": "mismatch.long_words",
    "kind.closeness": "mismatch.familiarity",
    "story.shared": "mismatch.subject",
    "peers.strangeness.both": "mismatch.reference",
    "peers.separation.typing": "reference.separation",
    "peers.hands": "reference.log_hands",
}
_KINDS_APART, _LONG_WORDS_APART, _UNFAMILIAR_BELOW, _ONE_SUBJECT = 0.27, 0.85, 0.35, 0.06
_ONE_STORY = 0.12
_UNLIKE_REFERENCE, _ONE_HAND_BELOW, _FEW_LOG_HANDS = 1.6, 0.36, 2.0


def signs(conditions: Mapping[str, float]) -> dict[str, float]:
    """The conditions on which the warnings rest, as figures."""
    return {shown: conditions[name] for name, shown in _SIGNS.items() if name in conditions}


def has_several_hands(figures: Mapping[str, float]) -> bool:
    """Whether the known texts are as unlike each other as strangers' are."""
    by_overlap = any(name.endswith(".overlap") for name in figures)
    least = _SEVERAL_HANDS_BY_OVERLAP_BELOW if by_overlap else _SEVERAL_HANDS_BELOW
    return figures.get(KNOWN_AGREEMENT, 0) < least


def has_unlike_reference(figures: Mapping[str, float]) -> bool:
    """Whether both sides lack much of the wording that is usual in the reference."""
    return figures.get("mismatch.reference", 0) > _UNLIKE_REFERENCE


def has_reference_by_one(figures: Mapping[str, float]) -> bool:
    """Whether the reference's hands hardly differ, as when one person wrote a whole batch."""
    return figures.get("reference.separation", 1) < _ONE_HAND_BELOW


def tells_one_story(figures: Mapping[str, float]) -> bool:
    """Whether the two sides share so many keywords that they must be about the very same thing."""
    return figures.get("mismatch.subject", 0) > _ONE_STORY


def has_different_kinds(figures: Mapping[str, float]) -> bool:
    """Whether the questioned and the known texts are different kinds of writing."""
    apart = figures.get("mismatch.kinds", 0) > _KINDS_APART
    return apart or figures.get("mismatch.long_words", 0) > _LONG_WORDS_APART


def has_misleading_form(texts: Texts) -> bool:
    """Whether both sides are in a form that their reference, if any, is mostly not in."""
    questioned, *known = (each.form for each in texts.encoded)
    shared, peers = forms.shared_form(questioned, known), peers_of(texts.case.reference)
    usual = peers.usual_form if peers else forms.NO_FORM
    return any(form in shared and form not in usual for form in forms.SPOILS)


def is_trap(figures: Mapping[str, float]) -> bool:
    """Whether a plain measure of likeness would mislead here."""
    of_texts = has_several_hands, has_different_kinds, tells_one_story
    checks = *of_texts, has_unlike_reference, has_reference_by_one
    return bool(figures.get(SHARED_FORM)) or any(is_so(figures) for is_so in checks)


def about(texts: Texts, model: LanguageModel, figures: Figures) -> Iterator[Caution]:
    """All the method's warnings on one measured case."""
    yield from _about_form(texts)
    if has_several_hands(figures):
        yield Caution(
            "several hands",
            "the known texts are as unlike each other as texts by different people, so no "
            "evidence was drawn from them; give only texts that one person surely wrote",
        )
    if has_different_kinds(figures):
        yield Caution(
            "different kinds",
            "the questioned and the known texts are different kinds of writing, so a difference "
            "says little; known texts of the questioned text's kind would say more",
        )
    if figures.get("mismatch.subject", 0) > _ONE_SUBJECT:
        yield Caution(
            "shared subject",
            "the texts are on one subject, which makes any two writers look alike, so a likeness "
            "counts for less; known texts on other subjects would say more",
        )
    if texts.case.reference:
        yield from _about_reference(texts, figures)
    elif WORDING not in model.aspects:
        yield Caution(
            "no language model",
            f"nothing is known of how {texts.case.language} is usually written, so the evidence "
            "is weaker; a reference would make up for that",
        )
    elif figures.get("mismatch.familiarity", 1) < _UNFAMILIAR_BELOW:
        yield Caution(
            "unfamiliar kind of text",
            "these texts are unlike those behind the language's model, so what they share counts "
            "for less; a reference of their kind would make up for that",
        )


def _about_form(texts: Texts) -> Iterator[Caution]:
    questioned, *known = (each.form for each in texts.encoded)
    shared = forms.shared_form(questioned, known)
    if names := [name for form, name in forms.NAMES.items() if form in shared]:
        lost = " and ".join(sorted(forms.spoiled_by(shared))) or "the spaces around marks"
        yield Caution(
            "shared form",
            f"both sides are {' and '.join(names)}, so {lost} were not compared; the texts as "
            "they were first typed would say more",
        )


def _about_reference(texts: Texts, figures: Figures) -> Iterator[Caution]:
    source = texts.case.source
    if has_unlike_reference(figures):
        yield Caution(
            "unlike reference",
            f"the {source}'s texts are of another kind than these, so they count for little; "
            "texts of the same kind by other authors would say more",
        )
    few = figures.get("reference.log_hands", _FEW_LOG_HANDS) < _FEW_LOG_HANDS
    if few or has_reference_by_one(figures):
        yield Caution(
            "few hands",
            f"the {source}'s texts seem to be by one hand or a few, so they count for less; "
            "texts by twenty or more other authors would say more",
        )
