"""Shortlists pairs of an index's accounts, scores them, and weighs each against its rivals."""

from collections import Counter, defaultdict
from collections.abc import Iterable, Iterator, Mapping, Sequence
from typing import Any

import apache_beam as beam
import numpy as np
from apache_beam.pvalue import AsList, PCollection

from samehand.formats.stored.account_index import AccountIndex
from samehand.stylometry.core.compression import packed_text, unpacked_text
from samehand.stylometry.linking.decision import Candidate, Neighbours, is_worth_a_look, log10_odds
from samehand.stylometry.linking.pairs import Scored, Style, score_pairs
from samehand.stylometry.linking.shortlist import COLUMNS, Vectors, nearest
from samehand.stylometry.verifier.settings import VerifierSettings
from samehand.transforms.linking.index import Shard, every_shard, with_shards
from samehand.transforms.routing import Join
from samehand.transforms.stage import Stage, count
from samehand.transforms.verification.reference import Reference, as_side_input, cohort_in

# Each search reads every vector, so it is made for many accounts at once.
_SEARCHED_TOGETHER, _SCORED_TOGETHER = 2000, 400


class ShortlistPairs(Stage):
    """Finds each new or changed account's nearest neighbours among all those of its language.

    In: ``Shard``, from `IndexAccounts`.
    Out: pairs of accounts' names, each in sorted order. A pair may come twice.
    """

    def __init__(self, index: AccountIndex) -> None:
        super().__init__()
        self.index = index

    def expand(self, shards: PCollection[Shard]) -> PCollection[tuple[str, str]]:
        return (
            shards.pipeline
            | "Once" >> beam.Impulse()
            | "Batches" >> beam.FlatMap(_batches, AsList(shards))
            | "Spread" >> beam.Reshuffle()
            | "Search" >> beam.FlatMap(_search, self.index, AsList(shards))
        )


class ScorePairs(Stage):
    """Gets the model's ratio for pairs of indexed accounts. Only one side's prose is shuffled.

    In: ``(pairs of names, Shard)``.
    Out: ``Scored``, once for each pair.
    """

    def __init__(
        self, index: AccountIndex, settings: VerifierSettings, reference: Reference | None
    ) -> None:
        super().__init__()
        self.index = index
        self.settings = settings
        self.reference = reference

    def expand(
        self, inputs: tuple[PCollection[tuple[str, str]], PCollection[Shard]]
    ) -> PCollection[Scored]:
        index, shards = self.index, AsList(inputs[1])
        keyed = inputs[0] | "Deal" >> beam.Map(lambda pair: (str(index.shard_of(pair[1])), pair))
        fetched = (keyed,) | "ByOther" >> Join() | beam.FlatMap(_fetch, index, shards)
        options = index, shards, self.settings, as_side_input(self.reference)
        return (fetched,) | "ByAccount" >> Join() | "Score" >> beam.FlatMap(_score, *options)


class WeighLinks(Stage):
    """Gives pairs their odds, and writes each account's best neighbours to the index.

    In: ``(Scored, Shard)``.
    Out: a ``Candidate`` for each pair that is worth a look.
    """

    def __init__(self, index: AccountIndex) -> None:
        super().__init__()
        self.index = index

    def expand(
        self, inputs: tuple[PCollection[Scored], PCollection[Shard]]
    ) -> PCollection[Candidate]:
        scored, shards = inputs
        ends = scored | "BothEnds" >> beam.FlatMap(_ends, self.index)
        levels = (
            (every_shard(scored, self.index), ends)
            | "ByAccount" >> Join()
            | "Levels" >> beam.FlatMap(_levels, self.index)
        )
        return (levels,) | "ByPair" >> Join() | "Odds" >> beam.FlatMap(_odds, AsList(shards))


def _batches(_: bytes, shards: Iterable[Shard]) -> Iterator[Any]:
    changed = [name for shard in sorted(shards) for name in shard.changed]
    for start in range(0, len(changed), _SEARCHED_TOGETHER):
        yield changed[start : start + _SEARCHED_TOGETHER]


def _search(accounts: list[str], index: AccountIndex, shards: Sequence[Shard]) -> Iterator[Any]:
    index, by_language = with_shards(index, shards), defaultdict(list)
    for style in index.find(Style, accounts).values():
        by_language[style.language].append(style)
    for code, styles in by_language.items():
        names = [style.account for style in styles]
        holding = [shard.number for shard in sorted(shards) if code in shard.accounts]
        blocks = (_block(index, shard, code) for shard in holding)
        found = nearest(names, _stacked(style.vector for style in styles), blocks)
        for name, others in zip(names, found, strict=True):
            yield from (tuple(sorted((name, other))) for other in others)
    count("accounts_searched", len(accounts))


def _block(index: AccountIndex, shard: int, code: str) -> tuple[list[str], Vectors]:
    rows = index.columns(Style, shard, ["language", "vector"])
    names = sorted(name for name, (language, vector) in rows.items() if language == code and vector)
    return names, _stacked(rows[name][1] for name in names)


def _stacked(vectors: Iterable[bytes]) -> Vectors:
    return np.frombuffer(bytearray().join(vectors), np.int8).reshape(-1, COLUMNS)


def _fetch(group: Any, index: AccountIndex, shards: Iterable[Shard]) -> Iterator[Any]:
    """Sends each pair's second account to the shard of its first."""
    key, (found,) = group
    pairs = set(found)
    styles = with_shards(index, shards).read(Style, int(key), {other for _, other in pairs})
    for account, other in pairs:
        style = styles[other]
        sent = other, style.language, style.shared, packed_text(style.prose), style.words
        yield str(index.shard_of(account)), (account, *sent)


def _score(
    group: Any,
    index: AccountIndex,
    shards: Iterable[Shard],
    settings: VerifierSettings,
    packed: Mapping[str, bytes],
) -> Iterator[Any]:
    key, (found,) = group
    sent, by_language = sorted(found), defaultdict(list)
    own = with_shards(index, shards).read(Style, int(key), {account for account, *_ in sent})
    for account, other, code, shared, prose, words in sent:
        style = Style(other, code, shared, unpacked_text(prose), words, b"")
        by_language[code].append((own[account], style))
    for code, pairs in by_language.items():
        for at in range(0, len(pairs), _SCORED_TOGETHER):
            yield from score_pairs(
                pairs[at : at + _SCORED_TOGETHER], cohort_in(packed, code), settings
            )
    count("pairs_scored", len(sent))


def _ends(pair: Any, index: AccountIndex) -> Iterator[Any]:
    for account, other in (pair[:2], pair[1::-1]):
        yield str(index.shard_of(account)), (account, other, tuple(pair))


def _levels(group: Any, index: AccountIndex) -> Iterator[Any]:
    key, (_, ends) = group
    found: dict[str, dict[str, Scored]] = defaultdict(dict)
    for account, other, pair in ends:
        found[account][other] = Scored(*pair)
    known = index.read(Neighbours, int(key), None if index.forgotten else found)
    for account in known if index.forgotten else ():
        known[account] = known[account].without(index.forgotten)
    for account, pairs in found.items():
        evidence = {other: pair.evidence for other, pair in pairs.items()}
        own = known[account] = known.get(account, Neighbours(account, [], [])).including(evidence)
        for other, pair in pairs.items():
            end = tuple(pair), own.level_beside(other), other == own.others[0]
            yield str(index.shard_of(pair.account)), end
    index.write(Neighbours, int(key), known.values())


def _odds(group: Any, shards: Iterable[Shard]) -> Iterator[Any]:
    accounts = sum((Counter(shard.accounts) for shard in shards), Counter[str]())
    _, (found,) = group
    ends = defaultdict(list)
    for pair, *end in found:
        ends[Scored(*pair)].append(end)
    for pair, both in ends.items():
        levels, is_nearest = zip(*both, strict=True)
        odds = log10_odds(pair.evidence, levels, accounts[pair.language])
        if is_worth_a_look(pair, odds, any(is_nearest)):
            yield Candidate(pair, odds)
