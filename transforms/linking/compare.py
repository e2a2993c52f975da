"""Shortlists pairs of accounts, scores them, and corrects their odds for the search."""

from collections import Counter, defaultdict
from collections.abc import Iterable, Iterator, Mapping, Sequence
from dataclasses import dataclass
from math import ceil
from typing import Any

import apache_beam as beam
import numpy as np
from apache_beam.pvalue import AsSingleton, PCollection

from samehand.formats.persistence.account_index import AccountIndex
from samehand.stylometry.core.records import compress_text, decompress_text
from samehand.stylometry.tasks.linking.decision import (
    AccountStyle,
    Neighbourhood,
    PairOdds,
    ScoredPair,
    is_reportable,
    score_pairs,
    with_odds,
)
from samehand.stylometry.tasks.linking.shortlist import Neighbours, nearest
from samehand.stylometry.verifier.settings import VerifierSettings
from samehand.transforms.linking.index import ShardUpdate, shards_side_input, with_shards
from samehand.transforms.reference import Reference, as_side_input, reference_in
from samehand.transforms.stage import Join, Stage, count

# Each search reads the whole index, so it is made for many accounts at once.
_MIN_SEARCHED, _MAX_SEARCHED, _SEARCHES = 2000, 50_000, 16
_SCORE_BATCH = 400


@dataclass(eq=False)
class FindNeighbours(Stage):
    """Finds indexed accounts' nearest neighbours among all those of their language.

    In: ``(account names, ShardUpdate)``, the shards from `IndexAccounts`.
    Out: ``Neighbours``, once for each account.
    """

    index: AccountIndex

    def expand(
        self, inputs: tuple[PCollection[str], PCollection[ShardUpdate]]
    ) -> PCollection[Neighbours]:
        names, shards = inputs
        total = AsSingleton(names | "Count" >> beam.combiners.Count.Globally())
        keyed = names | "Key" >> beam.Map(_in_batch, self.index, total)
        search = beam.FlatMap(_search, self.index, shards_side_input(shards))
        return (keyed,) | "ByBatch" >> Join() | "Search" >> search


@dataclass(eq=False)
class ShortlistPairs(Stage):
    """Pairs each new or changed account with those of its neighbours that stand out.

    In: ``ShardUpdate``, from `IndexAccounts`.
    Out: pairs of accounts' names, each in sorted order. A pair may come twice.
    """

    index: AccountIndex

    def expand(self, shards: PCollection[ShardUpdate]) -> PCollection[tuple[str, str]]:
        names = shards | "Changed" >> beam.FlatMap(lambda shard: shard.changed)
        found = (names, shards) | FindNeighbours(self.index)
        return found | "Shortlist" >> beam.FlatMap(_shortlisted)


@dataclass(eq=False)
class ScorePairs(Stage):
    """Gets the model's ratio for pairs of indexed accounts. Only one side's prose is shuffled.

    In: ``(pairs of names, ShardUpdate)``. A pair's accounts must have one language.
    Out: ``ScoredPair``, once for each pair.
    """

    index: AccountIndex
    settings: VerifierSettings
    reference: Reference | None

    def expand(
        self, inputs: tuple[PCollection[tuple[str, str]], PCollection[ShardUpdate]]
    ) -> PCollection[ScoredPair]:
        index, shards = self.index, shards_side_input(inputs[1])
        keyed = inputs[0] | "Key" >> beam.Map(lambda pair: (str(index.shard_of(pair[1])), pair))
        fetched = (keyed,) | "ByOther" >> Join() | beam.FlatMap(_fetch, index, shards)
        options = index, shards, self.settings, as_side_input(self.reference)
        return (fetched,) | "ByAccount" >> Join() | "Score" >> beam.FlatMap(_score, *options)


@dataclass(eq=False)
class WeighLinks(Stage):
    """Computes promising pairs' odds, by also scoring both accounts against their neighbours.

    An account that was indexed earlier is searched for again, since its neighbours may be new.

    In: ``(ScoredPair, ShardUpdate)``.
    Out: a ``PairOdds`` for each pair that is worth a look.
    """

    index: AccountIndex
    settings: VerifierSettings
    reference: Reference | None

    def expand(
        self, inputs: tuple[PCollection[ScoredPair], PCollection[ShardUpdate]]
    ) -> PCollection[PairOdds]:
        scored, shards = inputs
        accounts = AsSingleton(
            shards
            | "Languages" >> beam.Map(lambda shard: Counter(shard.accounts))
            | "Accounts" >> beam.CombineGlobally(lambda counts: sum(counts, Counter()))
        )
        promising = scored | "Promising" >> beam.Filter(
            lambda pair, accounts: is_reportable(pair, accounts[pair.language]), accounts
        )
        ends = promising | "BothEnds" >> beam.FlatMap(lambda p: [(name, p) for name in p[:2]])
        found = (ends | "Names" >> beam.Keys(), shards) | FindNeighbours(self.index)
        impostors = found | "Impostors" >> beam.FlatMap(
            lambda each: [(each.account, other) for other in each.impostors]
        )
        levels = (impostors, shards) | ScorePairs(self.index, self.settings, self.reference)
        by_account = (
            ends,
            found | "KeyNeighbours" >> beam.Map(lambda each: (each.account, each)),
            levels | "KeyLevels" >> beam.Map(lambda p: (p.account, (p.other, p.unbounded))),
            shards | "KeyChanged" >> beam.FlatMap(lambda s: [(name, 0) for name in s.changed]),
        )
        surrounded = by_account | "ByAccount" >> Join() | beam.FlatMap(_with_neighbourhoods)
        return (surrounded,) | "ByPair" >> Join() | "Odds" >> beam.Map(_with_odds, accounts)


def _in_batch(account: str, index: AccountIndex, total: int) -> tuple[str, str]:
    """A batch is a run of shards, so that it reads few files for its own accounts."""
    size = min(max(total // _SEARCHES, _MIN_SEARCHED), _MAX_SEARCHED)
    return str(index.shard_of(account) * ceil(total / size) // index.shards), account


def _search(group: Any, index: AccountIndex, shards: Sequence[ShardUpdate]) -> Iterator[Any]:
    _, (accounts,) = group
    index = with_shards(index, shards)
    by_language: dict[str, dict[str, bytes]] = defaultdict(dict)
    for shard, some in index.by_shard(accounts).items():
        rows = index.columns(AccountStyle, shard, ["language", "vector"], some)
        for account, (language, vector) in rows.items():
            by_language[language][account] = vector
    for language, vectors in by_language.items():
        holding = sorted(shard.number for shard in shards if language in shard.accounts)
        codes = (_block(index, n, language, "code")[1].view(np.uint8) for n in holding)
        blocks = (_block(index, n, language, "vector") for n in holding)
        yield from nearest(list(vectors), _stacked(list(vectors.values())), codes, blocks)
        count("accounts_searched", len(vectors))


def _block(index: AccountIndex, shard: int, language: str, column: str) -> tuple[list[str], Any]:
    rows = index.columns(AccountStyle, shard, ["language", column])
    names = sorted(name for name, (own, data) in rows.items() if own == language and data)
    return names, _stacked([rows[name][1] for name in names])


def _stacked(rows: Sequence[bytes]) -> Any:
    return np.frombuffer(b"".join(rows), np.int8).reshape(len(rows), -1)


def _shortlisted(found: Neighbours) -> Iterator[Any]:
    return (tuple(sorted((found.account, other))) for other in found.shortlist())


def _fetch(group: Any, index: AccountIndex, shards: Iterable[ShardUpdate]) -> Iterator[Any]:
    """Sends each pair's second account to the shard of its first."""
    key, (found,) = group
    pairs = set(found)
    styles = _prose_of(with_shards(index, shards), int(key), {other for _, other in pairs})
    packed = {name: each._replace(prose=compress_text(each.prose)) for name, each in styles.items()}
    for account, other in pairs:
        yield str(index.shard_of(account)), (account, *packed[other])


def _score(
    group: Any,
    index: AccountIndex,
    shards: Iterable[ShardUpdate],
    settings: VerifierSettings,
    packed: Mapping[str, bytes],
) -> Iterator[Any]:
    key, (found,) = group
    sent, by_language = sorted(found), defaultdict(list)
    own = _prose_of(with_shards(index, shards), int(key), {account for account, *_ in sent})
    for account, *fields in sent:
        other = AccountStyle(*fields)
        other = other._replace(prose=decompress_text(other.prose))  # type: ignore[arg-type]
        by_language[other.language].append((own[account], other))
    for language, pairs in by_language.items():
        for at in range(0, len(pairs), _SCORE_BATCH):
            some = pairs[at : at + _SCORE_BATCH]
            yield from score_pairs(some, reference_in(packed, language), settings)
    count("pairs_scored", len(sent))


def _prose_of(index: AccountIndex, shard: int, accounts: set[str]) -> dict[str, Any]:
    """The accounts' styles without their vectors."""
    rows = index.columns(AccountStyle, shard, ["language", "shared", "prose", "words"], accounts)
    return {account: AccountStyle(account, *row) for account, row in rows.items()}


def _with_neighbourhoods(group: Any) -> Iterator[Any]:
    _, (pairs, found, levels, changed) = group
    for neighbours in found:
        end = Neighbourhood(neighbours, dict(levels), any(True for _ in changed))
        yield from ((ascii(pair[:2]), (pair, end)) for pair in pairs)


def _with_odds(group: Any, accounts: Mapping[str, int]) -> Any:
    _, (((pair, one), (_, other)),) = group
    return with_odds(pair, (one, other), accounts[pair.language])
