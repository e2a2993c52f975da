"""Scores shortlisted pairs of accounts, and links them at a given rate of false links.

Among many comparisons, some pairs of different authors get a high ratio by chance. So a pair's
odds, given that an author has another account, are the lesser of two estimates: 10^(2 s) divided by
the number of accounts searched, where s is its unbounded log10 ratio; and a logistic regression on
how far it stands out from both accounts' other neighbours, which serve as impostors. The share of
authors with another account is then estimated from all the odds by EM, and is near 0 if none has.
"""

from collections import defaultdict
from collections.abc import Callable, Iterable, Iterator, Mapping, Sequence
from math import log10
from statistics import fmean
from typing import Any, NamedTuple

import numpy as np

from samehand.stylometry.core.cautions import Caution
from samehand.stylometry.core.errors import InputError
from samehand.stylometry.core.records import Rejection
from samehand.stylometry.core.references import Reference
from samehand.stylometry.evaluation.folds import linked_groups
from samehand.stylometry.explanation.base_rates import BaseRates
from samehand.stylometry.explanation.concordance import Side
from samehand.stylometry.explanation.habits import Habits, shared_habits
from samehand.stylometry.filtering.alignment import may_repeat
from samehand.stylometry.filtering.copies import overlaps
from samehand.stylometry.filtering.own_prose import SHARED_TEXT, ScannedText, own_prose
from samehand.stylometry.filtering.words import Words
from samehand.stylometry.model.comparer import Comparer, Comparison
from samehand.stylometry.model.scorer import MISMATCHES
from samehand.stylometry.tasks.linking.accounts import Account, clean_posts, without_lines
from samehand.stylometry.tasks.linking.shortlist import Neighbours, binary_codes, hasher_for
from samehand.stylometry.text.tokens import count_words
from samehand.stylometry.verifier.filtering import (
    TOO_LITTLE,
    has_enough,
    reference_boilerplate,
    shared_words,
)
from samehand.stylometry.verifier.settings import VerifierSettings

_HABITS = 5
# Enough accounts that a call's fixed cost is small, and few enough that its arrays are.
_STYLE_BATCH = 200
_MISMATCH_WARNINGS = {
    "kinds": Caution("different kinds", "the accounts post different kinds of writing"),
    "subject": Caution("shared subject", "the accounts write on one subject, as strangers may"),
}


class AccountStyle(NamedTuple):
    """An account's own prose, and its vector."""

    account: str
    language: str
    shared: list[int]
    """The hashes of its lines that other accounts have posted too."""
    prose: str
    words: int
    vector: bytes = b""
    code: bytes = b""
    """The vector's `binary_codes`. Both are empty if there is too little prose to compare."""

    @property
    def is_comparable(self) -> bool:
        """Whether it has enough prose of its own. Otherwise it is rejected."""
        return bool(self.vector)


class ScoredPair(NamedTuple):
    """The model's answer for a pair of accounts."""

    account: str
    other: str
    language: str
    log10_lr: float
    unbounded: float
    """The ratio before it is bounded, which still orders the strongest pairs."""
    warnings: tuple[str, ...] = ()


def compute_styles(
    accounts: Iterable[Account],
    shared: Mapping[str, list[int]],
    reference_for: Callable[[str], Reference | None],
    settings: VerifierSettings,
) -> tuple[list[AccountStyle], dict[str, dict[int, str]]]:
    """Computes the accounts' styles, without the lines whose hashes ``shared`` has for each.

    Also returns those lines' text, by account and hash.
    """
    by_language, removed = defaultdict(list), {}
    for each in accounts:
        text, hashes = clean_posts(each.posts, settings), shared[each.account]
        if hashes:
            text, removed[each.account] = without_lines(text, set(hashes))
        by_language[each.language].append((each.account, text, hashes))
    styles: list[AccountStyle] = []
    for language, some in by_language.items():
        for at in range(0, len(some), _STYLE_BATCH):
            batch = some[at : at + _STYLE_BATCH]
            styles += styles_of(batch, language, reference_for(language), settings)
    return styles, removed


def short_account_rejection(style: AccountStyle, settings: VerifierSettings) -> Rejection:
    """Words the rejection of an account that is not `AccountStyle.is_comparable`."""
    reason = f"too short: {style.words} words of its own, and {settings.min_words} are needed"
    if style.shared:
        reason += f"; {len(style.shared):,} line(s) are shared text, which other accounts post too"
    return Rejection(style.account, "", reason)


def styles_of(
    accounts: Sequence[tuple[str, str, list[int]]],
    language: str,
    reference: Reference | None,
    settings: VerifierSettings,
) -> Iterator[AccountStyle]:
    """Yields the style of each account, given as its name, cleaned text and shared line keys."""
    recurring = reference_boilerplate(reference)
    texts = [
        ScannedText(text, language).prose(settings.ignored, recurring).text
        for _, text, _ in accounts
    ]
    vectors = hasher_for(language, reference, settings.families).vectors(texts)
    rows = zip(accounts, texts, vectors, binary_codes(vectors), strict=True)
    for (account, _, shared), text, vector, code in rows:
        stored = (vector.tobytes(), code.tobytes()) if has_enough(text, settings) else ()
        yield AccountStyle(account, language, shared, text, count_words(text), *stored)


def score_pairs(
    pairs: Sequence[tuple[AccountStyle, AccountStyle]],
    reference: Reference | None,
    settings: VerifierSettings,
) -> Iterator[ScoredPair]:
    """Scores pairs of accounts in one language, without the passages that they share."""
    language = pairs[0][0].language
    words = {text: Words(text) for text in {side.prose for pair in pairs for side in pair}}
    sides = [
        _without_shared(words[one.prose], words[other.prose], language) for one, other in pairs
    ]
    distinct = dict.fromkeys(text for *texts, _ in sides for text in texts)
    rows = {text: row for row, text in enumerate(distinct)}
    comparer = settings.comparer(language, reference)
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
        for name, warning in _MISMATCH_WARNINGS.items():
            if found.mismatches[MISMATCHES.index(name)] > 0:
                warnings.append(warning)
        yield ScoredPair(one.account, other.account, language, *ratios, tuple(map(str, warnings)))


def habits_of_pair(
    one: AccountStyle, other: AccountStyle, reference: Reference | None, settings: VerifierSettings
) -> Habits:
    """The few habits in which two accounts most agree and most differ."""
    *texts, _ = _without_shared(Words(one.prose), Words(other.prose), one.language)
    if not all(has_enough(text, settings) for text in texts):
        return Habits([], [])
    own = Comparer(one.language, reference).own_passages(texts).sum(axis=0) > 0
    sides, base_rates = (
        [Side([("", text)]) for text in texts],
        BaseRates(one.language, reference, own),
    )
    return shared_habits(
        sides, base_rates, settings.families, _HABITS, settings.cleaning.diacritics
    )


def _without_shared(one: Words, other: Words, language: str) -> tuple[str, str, int]:
    """Returns both texts without the passages that they share, and the words in those."""
    is_possible = may_repeat(np.concatenate([one.codes, other.codes]), np.array([len(one)]))
    if not (is_possible and any(each.shared for each in overlaps([one, other], 1))):
        return one.text, other.text, 0
    first, second = own_prose([one.text], other.text, language)
    return first.text, second.text, max(shared_words(first), shared_words(second))


def _shared_text_warning(one: AccountStyle, other: AccountStyle, copied: int) -> Iterator[Caution]:
    lines = len(set(one.shared) & set(other.shared))
    parts = [f"{lines:,} whole line(s)"] * bool(lines) + [f"{copied:,} words"] * bool(copied)
    if parts:
        text = f"both accounts have posted {' and '.join(parts)}, which is no part of the ratio"
        yield Caution(SHARED_TEXT, text)


# --- From ratios to links


class Weights(NamedTuple):
    """The constants that turn a pair's figures into log10 odds."""

    lead: float
    margin: float
    offset: float


WEIGHTS = Weights(lead=1.23, margin=0.26, offset=-2.79)
"""From ``benchmarks/linking.py --fit``."""
MISS_RATE = 0.63
"""The share of true pairs that the search misses, or whose odds are too low to report."""
# The model understates its strongest ratios, by about this factor in log10.
_EVIDENCE_SCALE = 2
# The prior is as if ten more accounts had been seen, and one had a second account.
_PRIOR_PAIRED, _PRIOR_ACCOUNTS = 1, 10
_EM_ROUNDS = 200
_MIN_LOG10_ODDS, _MAX_LOG10_ODDS = -1, 4
_STRONG_LOG10_LR = 2
_MANY_ALIKE = Caution(
    "many alike accounts",
    "many others resemble these two, so they may be one circle, one template or one writer",
)


class Neighbourhood(NamedTuple):
    """An account's neighbours, which are the baseline for its pairs."""

    neighbours: Neighbours
    evidence: Mapping[str, float]
    """The unbounded ratio between the account and each of `Neighbours.impostors`."""
    is_changed: bool = True


class PairOdds(NamedTuple):
    """A scored pair with its odds."""

    pair: ScoredPair
    log10_odds: float
    """The odds of a match, given that each account's author has another account."""
    changed: tuple[str, ...]
    """Those of its accounts that are new or changed."""
    lead: float = 0
    """Its unbounded ratio, less the mean of both accounts' ratios with their impostors."""
    margin: float = 0
    """The mean of both accounts' `Neighbours.margin`."""


def is_reportable(pair: ScoredPair, accounts: int) -> bool:
    """Whether a pair might be linked among so many accounts, is strong, or shares text."""
    may_be_linked = _odds_after_search(pair.unbounded, accounts) > _MIN_LOG10_ODDS
    shares_text = any(each.startswith(SHARED_TEXT) for each in pair.warnings)
    return may_be_linked or pair.log10_lr >= _STRONG_LOG10_LR or shares_text


def with_odds(pair: ScoredPair, ends: Sequence[Neighbourhood], accounts: int) -> PairOdds:
    """Computes a pair's odds from both accounts' neighbours and the number of accounts searched."""
    level = fmean(
        fmean([value for name, value in end.evidence.items() if name not in pair[:2]] or [0])
        for end in ends
    )
    found = [end.neighbours.similarity_to(name) for end in ends for name in pair[:2]]
    similarity = max(filter(None, found), default=0)
    lead, margin = pair.unbounded - level, fmean(end.neighbours.margin(similarity) for end in ends)
    if level >= _STRONG_LOG10_LR:
        pair = pair._replace(warnings=(*pair.warnings, str(_MANY_ALIKE)))
    changed = tuple(sorted(end.neighbours.account for end in ends if end.is_changed))
    odds = log10_odds(pair.unbounded, lead, margin, accounts)
    return PairOdds(pair, odds, changed, lead, margin)


def log10_odds(
    evidence: float, lead: float, margin: float, accounts: int, weights: Weights = WEIGHTS
) -> float:
    """A pair's odds, from the figures of a `PairOdds` and the number of accounts searched."""
    standing_out = weights.lead * lead + weights.margin * margin + weights.offset
    return min(standing_out, _odds_after_search(evidence, accounts), _MAX_LOG10_ODDS)


def _odds_after_search(evidence: float, accounts: int) -> float:
    return _EVIDENCE_SCALE * evidence - log10(max(accounts - 1, 1))


def paired_share(pairs: Iterable[PairOdds], changed: int) -> float:
    """The share of the ``changed`` accounts that have a second one, estimated by EM."""
    totals: dict[str, float] = defaultdict(float)
    for pair in sorted(pairs):
        for account in pair.changed:
            totals[account] += 10**pair.log10_odds
    factors = MISS_RATE + np.array([0, *totals.values()])
    accounts = np.array([changed - len(totals), *[1] * len(totals)])
    share = _PRIOR_PAIRED / _PRIOR_ACCOUNTS
    for _ in range(_EM_ROUNDS):
        paired = (accounts * share * factors / (1 - share + share * factors)).sum()
        share = float(paired + _PRIOR_PAIRED) / (changed + _PRIOR_ACCOUNTS)
    return share


def check_false_links(rate: object) -> None:
    """Raises `InputError` unless the rate is a number between 0 and 1."""
    if not (isinstance(rate, int | float) and 0 < rate < 1):
        raise InputError(f"--false-links: expected a fraction such as 0.1, got {rate!r}")


def link_rows(pairs: Iterable[PairOdds], share: float, false_links: float) -> list[dict[str, Any]]:
    """Returns the rows of ``links.jsonl``, the likeliest first.

    Pairs are linked from the top for as long as the expected share of false ones stays within
    ``false_links``, and none that is more likely false than true.
    """
    rows, false, is_linked = [], 0.0, True
    in_order = sorted(pairs, key=lambda c: (-c.log10_odds, -c.pair.unbounded, c.pair[:2]))
    for rank, (pair, odds, *_) in enumerate(in_order, 1):
        probability = 1 / (1 + (1 - share + share * MISS_RATE) / share * 10**-odds)
        false += 1 - probability
        is_linked = is_linked and false <= false_links * rank and probability >= 0.5
        rows.append(
            {
                "account": pair.account,
                "other": pair.other,
                "rank": rank,
                "log10_lr": pair.log10_lr,
                "probability": round(probability, 6),
                "linked": is_linked,
                "warnings": list(pair.warnings),
                "language": pair.language,
            }
        )
    return rows


def linked_accounts(rows: Iterable[Mapping[str, Any]]) -> list[list[str]]:
    """Returns the connected components of the linked accounts, the largest first."""
    links = [(row["account"], row["other"]) for row in rows if row["linked"]]
    if not links:
        return []
    groups = [sorted({name for at in some for name in links[at]}) for some in linked_groups(links)]
    return sorted(groups, key=lambda group: (-len(group), group))
