"""From pairs' ratios to their probabilities, and to the links that keep a share of false ones.

The best of many strangers has a high ratio too. So a pair's odds, given that an account has a
second one somewhere, are the lesser of two figures: its ratio divided by the number of accounts
searched, and its lead over both accounts' other neighbours. The share of accounts that have a
second one is then estimated from all the odds, and is near 0 where none has.
"""

from collections import defaultdict
from collections.abc import Container, Iterable, Mapping, Sequence
from math import log10
from statistics import median
from typing import Any, NamedTuple

import numpy as np
from scipy.sparse import coo_array

from samehand.stylometry.linking.pairs import Scored
from samehand.stylometry.linking.shortlist import NEIGHBOURS
from samehand.stylometry.prose.own import SHARED_TEXT

# In log10 LR, from `benchmarks/linking.py --fit`: the lead that gives even odds, the factor by
# which a further lead counts, and how far the model understates its strongest ratios.
EVEN_LEAD, LEAD_FACTOR, STRETCH = 1.18, 1.64, 1.97
UNSEEN = 0.45
"""The share of second accounts that are too unlike their first to get any odds worth counting."""
# As if one account in ten more had been seen to have a second one.
_PRIOR_PAIRED, _PRIOR_ACCOUNTS, _ROUNDS = 1, 10, 200
_MOST_LOG10_ODDS = 4


class Neighbours(NamedTuple):
    """The accounts with which one has its highest evidence, the highest first."""

    account: str
    others: list[str]
    evidence: list[float]

    def including(self, found: Mapping[str, float]) -> "Neighbours":
        """With more pairs' evidence, which replaces what those pairs had."""
        known = {**dict(zip(self.others, self.evidence, strict=True)), **found}
        best = sorted(known, key=lambda other: (-known[other], other))[: NEIGHBOURS + 1]
        return Neighbours(self.account, best, [known[other] for other in best])

    def without(self, accounts: Container[str]) -> "Neighbours":
        """Without any trace of these accounts."""
        kept = [at for at, name in enumerate(self.others) if name not in accounts]
        return Neighbours(self.account, *([each[at] for at in kept] for each in self[1:]))  # type: ignore[arg-type]

    def level_beside(self, other: str) -> float:
        """What its neighbours but ``other`` reach. A median, since two may be its own as well."""
        pairs = zip(self.others, self.evidence, strict=True)
        return median([each for name, each in pairs if name != other][:NEIGHBOURS] or [0])


class Candidate(NamedTuple):
    """A pair that is worth a look."""

    pair: Scored
    log10_odds: float
    """If each of its accounts were known to have a second one."""


def log10_odds(evidence: float, levels: Sequence[float], accounts: int) -> float:
    """A pair's odds, from the level of each account's other neighbours and the number searched."""
    by_lead = LEAD_FACTOR * (evidence - sum(levels) / len(levels) - EVEN_LEAD)
    return min(by_lead, STRETCH * evidence - log10(max(accounts - 1, 1)), _MOST_LOG10_ODDS)


def is_worth_a_look(pair: Scored, odds: float, is_nearest: bool) -> bool:
    """Whether it might be linked, is an account's best, is strong by itself, or shares text."""
    shares_text = any(each.startswith(SHARED_TEXT) for each in pair.warnings)
    return odds > -1 or (is_nearest and pair.log10_lr > 0) or pair.log10_lr >= 2 or shares_text


def paired_share(candidates: Iterable[Candidate], compared: set[str]) -> float:
    """The share of the ``compared`` accounts that have a second one, estimated by EM."""
    totals: dict[str, float] = defaultdict(float)
    for pair, odds in candidates:
        for account in compared.intersection(pair[:2]):
            totals[account] += 10**odds
    factors = UNSEEN + np.sort([totals[account] for account in compared])
    share = _PRIOR_PAIRED / _PRIOR_ACCOUNTS
    for _ in range(_ROUNDS):
        paired = (share * factors / (1 - share + share * factors)).sum()
        share = float(paired + _PRIOR_PAIRED) / (len(compared) + _PRIOR_ACCOUNTS)
    return share


def ranked(
    candidates: Iterable[Candidate], share: float, false_links: float
) -> list[dict[str, Any]]:
    """The rows of ``links.jsonl``, the likeliest first.

    Pairs are linked from the top for as long as the expected share of false ones stays within
    ``false_links``, and none that is more likely false than true.
    """
    rows, false, is_open = [], 0.0, True
    in_order = sorted(candidates, key=lambda c: (-c.log10_odds, -c.pair.evidence, c.pair[:2]))
    for rank, (pair, odds) in enumerate(in_order, 1):
        probability = 1 / (1 + (1 - share + share * UNSEEN) / share * 10**-odds)
        false += 1 - probability
        is_open = is_open and false <= false_links * rank and probability >= 0.5
        names = {"account": pair.account, "other": pair.other, "rank": rank}
        figures = {"log10_lr": pair.log10_lr, "probability": round(probability, 6)}
        rest = {"linked": is_open, "warnings": list(pair.warnings), "language": pair.language}
        rows.append(names | figures | rest)
    return rows


def groups_of(rows: Iterable[Mapping[str, Any]]) -> list[list[str]]:
    """The accounts that links tie together, directly or through others. The largest come first."""
    links = [(row["account"], row["other"]) for row in rows if row["linked"]]
    if not links:
        return []
    from scipy.sparse.csgraph import connected_components  # It would slow every start.

    names, ends = np.unique(np.array(links, object).ravel(), return_inverse=True)
    graph = coo_array((np.ones(len(links)), (ends[::2], ends[1::2])), (len(names),) * 2)
    groups = defaultdict(list)
    for name, label in zip(names, connected_components(graph, directed=False)[1], strict=True):
        groups[label].append(name)
    return sorted(groups.values(), key=lambda group: (-len(group), group))
