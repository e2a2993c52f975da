"""Prepares accounts for the model, and gets the ratios of shortlisted pairs from it."""

from collections.abc import Iterator, Sequence
from typing import NamedTuple

import numpy as np

from samehand.stylometry.core.cautions import Caution
from samehand.stylometry.core.references import Reference
from samehand.stylometry.evidence.concordance import Side
from samehand.stylometry.evidence.habits import Habits, shared_habits
from samehand.stylometry.evidence.usage import Usage
from samehand.stylometry.linking.shortlist import binary_codes, folding_for
from samehand.stylometry.model.comparer import Comparer, Comparison
from samehand.stylometry.model.scorer import DOUBTS
from samehand.stylometry.prose.alignment import may_repeat
from samehand.stylometry.prose.boilerplate import Boilerplate
from samehand.stylometry.prose.own import SHARED, SHARED_TEXT, Screened, own_prose
from samehand.stylometry.prose.shared import overlaps
from samehand.stylometry.prose.words import Words
from samehand.stylometry.text.tokens import count_words
from samehand.stylometry.verifier.own_prose import BOILERPLATE, TOO_LITTLE, has_enough
from samehand.stylometry.verifier.settings import VerifierSettings

_HABITS = 5
_DOUBTS = {
    "kinds": Caution("different kinds", "the accounts post different kinds of writing"),
    "subject": Caution("shared subject", "the accounts write on one subject, as strangers may"),
}


class AccountStyle(NamedTuple):
    """An account as it is measured."""

    account: str
    language: str
    shared: list[int]
    """The keys of its lines that other accounts have posted too."""
    prose: str
    words: int
    vector: bytes = b""
    code: bytes = b""
    """What the search reads. Both are empty if it has too little prose to be compared."""


class ScoredPair(NamedTuple):
    """The model's answer for a pair of accounts."""

    account: str
    other: str
    language: str
    log10_lr: float
    evidence: float
    """The ratio before it is bounded, which still orders the strongest pairs."""
    warnings: tuple[str, ...] = ()


def styles_of(
    accounts: Sequence[tuple[str, str, list[int]]],
    language: str,
    reference: Reference | None,
    settings: VerifierSettings,
) -> Iterator[AccountStyle]:
    """The styles of accounts, each given as its name, its cleaned text and its shared keys."""
    recurring = Boilerplate.from_arrays(reference.fitted.get(BOILERPLATE, {}) if reference else {})
    texts = [
        Screened(text, language).prose(settings.ignored, recurring).text for _, text, _ in accounts
    ]
    vectors = folding_for(language, reference, settings.families).vectors(texts)
    rows = zip(accounts, texts, vectors, binary_codes(vectors), strict=True)
    for (account, _, shared), text, vector, code in rows:
        stored = (vector.tobytes(), code.tobytes()) if has_enough(text, settings) else ()
        yield AccountStyle(account, language, shared, text, count_words(text), *stored)


def score_pairs(
    pairs: Sequence[tuple[AccountStyle, AccountStyle]],
    reference: Reference | None,
    settings: VerifierSettings,
) -> Iterator[ScoredPair]:
    """The model's ratio for each of some pairs in one language, without the passages they share."""
    language = pairs[0][0].language
    words = {text: Words(text) for text in {side.prose for pair in pairs for side in pair}}
    sides = [
        _without_shared(words[one.prose], words[other.prose], language) for one, other in pairs
    ]
    rows = {text: row for row, text in enumerate({t: 0 for *texts, _ in sides for t in texts})}
    comparer = Comparer(language, reference, settings.families, settings.reference.minimum)
    profiles = comparer.of_texts([[text] for text in rows])
    first, second = zip(*((rows[one], rows[other]) for one, other, _ in sides), strict=True)
    compared = comparer.compare(profiles, profiles, (first, second))

    for (one, other), (*texts, copied), *figures in zip(pairs, sides, *compared, strict=True):
        found, warnings = Comparison(*figures), list(_shared_text_warning(one, other, copied))
        ratios = float(found.log10_lr), round(float(found.unbounded), 4)
        if copied and not all(has_enough(text, settings) for text in texts):
            ratios = 0.0, 0.0
            warnings.append(Caution(TOO_LITTLE, "too little is left to compare"))
        elif (fewest := min(one.words, other.words)) < settings.short_words:
            warnings.append(Caution("short text", f"one account has only {fewest} words"))
        warnings += [each for name, each in _DOUBTS.items() if found.doubts[DOUBTS.index(name)] > 0]
        yield ScoredPair(one.account, other.account, language, *ratios, tuple(map(str, warnings)))


def habits_of_pair(
    one: AccountStyle, other: AccountStyle, reference: Reference | None, settings: VerifierSettings
) -> Habits:
    """The few habits in which two accounts most agree and most differ."""
    *texts, _ = _without_shared(Words(one.prose), Words(other.prose), one.language)
    if not all(has_enough(text, settings) for text in texts):
        return Habits([], [])
    own = Comparer(one.language, reference).own_passages(texts).sum(axis=0) > 0
    sides, usage = [Side([("", text)]) for text in texts], Usage(one.language, reference, own)
    return shared_habits(sides, usage, settings.families, _HABITS, settings.cleaning.diacritics)


def _without_shared(one: Words, other: Words, language: str) -> tuple[str, str, int]:
    """Both texts without the passages that they share, and how many words those have."""
    is_possible = may_repeat(np.concatenate([one.codes, other.codes]), np.array([len(one)]))
    if not (is_possible and any(each.shared for each in overlaps([one, other], 1))):
        return one.text, other.text, 0
    first, second = own_prose([one.text], other.text, language)
    copied = (sum(c.words for c in each.cuts if c.reason == SHARED) for each in (first, second))
    return first.text, second.text, max(copied)


def _shared_text_warning(one: AccountStyle, other: AccountStyle, copied: int) -> Iterator[Caution]:
    lines = len(set(one.shared) & set(other.shared))
    parts = [f"{lines:,} whole line(s)"] * bool(lines) + [f"{copied:,} words"] * bool(copied)
    if parts:
        what = " and ".join(parts)
        yield Caution(
            SHARED_TEXT, f"both accounts have posted {what}, which is no part of the ratio"
        )
