"""Pools each candidate's texts, and ranks the candidates for other texts.

The candidates are sharded, so that no worker holds them all. Some of their own works are ranked
too, each against a pool without it, to estimate the accuracy.
"""

import math
from collections import defaultdict
from collections.abc import Iterable, Iterator, Sequence
from dataclasses import dataclass
from itertools import islice
from typing import NamedTuple, TypeVar

import numpy as np

from samehand.stylometry.core.arrays import Flags
from samehand.stylometry.core.errors import InputError
from samehand.stylometry.evaluation.folds import linked_groups
from samehand.stylometry.filtering.copies import text_digest
from samehand.stylometry.methods.registry import DEFAULT_METHODS
from samehand.stylometry.model.comparer import Comparer, Comparison
from samehand.stylometry.model.counts import Counts, encode
from samehand.stylometry.model.similarities import Profiles
from samehand.stylometry.tasks.attribution.texts import CleanedText, Copy, TextSummary
from samehand.stylometry.text.languages import commonest_language
from samehand.stylometry.text.splitting import spread_passages
from samehand.stylometry.verifier.settings import VerifierSettings

SHARD_SIZE = 256
MAX_RANKED = 1000
DETAILED = 3
"""The top candidates that get an interval and warnings."""
WHOLE = 0
"""The length that stands for a text that is held out whole."""
_LENGTHS = (30, 60, 120, 250, 500, 1000, 2000, 5000, 10_000, 25_000)
# Held-out texts cost a comparison with every candidate, so many candidates get fewer of them.
_HELD_OUT_PAIRS = 50_000
_MIN_HELD_OUT, _MAX_HELD_OUT = 20, 200
_MAX_PASSAGES = 4
_QUERY_BATCH = 128
S = TypeVar("S", bound=VerifierSettings)


@dataclass(frozen=True)
class CandidateRoster:
    """Who the candidates are, and which of their texts are used and held out."""

    authors: dict[str, int]
    """Each author's index, in the order of their names."""
    language: str
    detected: str
    works: dict[tuple[str, str], str]
    """Each distinct text's work, by `TextSummary.key`. Works that share wording have one name."""
    held_out: frozenset[tuple[str, str]]
    lengths: frozenset[int]
    """The lengths in words at which held-out texts are tested."""


class CountedText(NamedTuple):
    """The counts of a text or a pool, and which passages of the reference are its own."""

    counts: Counts
    own: Flags
    words: int
    documents: int = 1


class Query(NamedTuple):
    """A text to rank the candidates for: a questioned one, or a held-out passage by ``author``."""

    work: str
    author: str = ""
    lengths: tuple[int, ...] = ()
    digest: int = 0


class CandidatePool(NamedTuple):
    """An author's pooled texts; and for each held-out work, the pool without it."""

    author: str
    pool: CountedText
    without: dict[str, CountedText]


class RankedCandidate(NamedTuple):
    """One candidate's ratio for a query. Only the first `DETAILED` keep the other fields."""

    score: float
    """`Comparison.unbounded`, by which the candidates are ranked."""
    log10_lr: float
    author: str
    comparison: Comparison | None = None
    known_words: int = 0
    documents: int = 0
    other_authors: int = 0
    """Their number in the reference; 0 if the pair had none."""


class Ranking(NamedTuple):
    """A query's best `MAX_RANKED` matches, best first."""

    query: Query
    matches: list[RankedCandidate]
    total: float
    """The sum of 10 ** score over all the candidates."""
    true: RankedCandidate | None = None
    """For a held-out passage, its own author's match."""


def with_default_method(settings: S) -> S:
    """Switches the settings to the default method, without changing how texts are cleaned."""
    method = {"methods": DEFAULT_METHODS, "fallback_methods": (), "decision": "calibrated"}
    return settings.model_copy(update={**method, "own_prose": settings.keeps_own_prose})


def check_candidates(count: int, place: str) -> None:
    """Raises `InputError`, which names ``place``, for fewer than two candidates."""
    if count < 2:
        advice = "; for one author, use samehand verify" if count else ""
        raise InputError(
            f"{place}: has usable texts by {count} author(s), and attribution takes "
            f"2 or more{advice}"
        )


def trial_length(words: int) -> int:
    """Rounds a text's length down to one at which held-out passages are tested."""
    return max((length for length in _LENGTHS if length <= words), default=words)


def build_roster(
    facts: Sequence[TextSummary], copies: Iterable[Copy], seed: int
) -> CandidateRoster:
    """Builds the roster, and picks the texts to hold out by a seeded hash."""
    known = sorted(each for each in facts if each.author)
    by_author: dict[str, dict[int, TextSummary]] = defaultdict(dict)
    for each in known:
        by_author[each.author].setdefault(each.digest, each)
    texts = [list(own.values()) for own in by_author.values()]
    names = _merged_work_names(known, copies)
    works = {each.key: names[each.work] for own in texts for each in own}

    def seeded_hash(text: TextSummary) -> int:
        return text_digest(f"{seed} {text.digest}")

    # Every author gives a first text before any gives a second.
    turns = sorted(
        (turn, seeded_hash(each), each.key)
        for own in texts
        if len({works[each.key] for each in own}) > 1
        for turn, each in enumerate(sorted(own, key=seeded_hash))
    )
    most = min(max(_HELD_OUT_PAIRS // len(texts), _MIN_HELD_OUT), _MAX_HELD_OUT)
    return CandidateRoster(
        {author: number for number, author in enumerate(sorted(by_author))},
        # Each author counts once, however many files they have.
        commonest_language(commonest_language(each.language for each in own) for own in texts),
        commonest_language(commonest_language(each.detected for each in own) for own in texts),
        works,
        frozenset(key for *_, key in turns[:most]),
        frozenset({WHOLE, *(trial_length(each.words) for each in facts if not each.author)}),
    )


def _merged_work_names(known: Sequence[TextSummary], copies: Iterable[Copy]) -> dict[str, str]:
    """Maps each work to one name for all its author's works that share wording with it."""
    links = {each.work: {each.work} for each in known}
    for part, whole, _ in copies:
        if part.author == whole.author:
            links[part.work].add(whole.work)
    names, groups = list(links), linked_groups(list(links.values()))
    return {names[index]: names[min(group)] for group in groups for index in group}


def count_text(text: CleanedText, comparer: Comparer) -> CountedText:
    """Encodes a text."""
    return CountedText(encode([text.text]), comparer.own_passages([text.text])[0], text.facts.words)


def queries_of(
    text: CleanedText, whole: CountedText, roster: CandidateRoster
) -> Iterator[tuple[Query, CountedText]]:
    """Yields a questioned text, or a held-out text both whole and cut to each length."""
    facts = text.facts
    if not facts.author:
        yield Query(facts.work), whole
    if facts.key not in roster.held_out:
        return
    work = roster.works[facts.key]
    shorter = {length for length in roster.lengths if WHOLE < length < facts.words}
    yield Query(work, facts.author, tuple(sorted(roster.lengths - shorter)), facts.digest), whole
    most = min(_MAX_HELD_OUT // len(roster.held_out), _MAX_PASSAGES)
    for length in shorter:
        size = len(text.text) * length // facts.words
        passages = spread_passages(text.text, size, min(most, facts.words // length))
        counts = encode(passages)
        for row, passage in enumerate(passages):
            digest = text_digest(f"{facts.digest} {row} {passage}")
            query = Query(work, facts.author, (length,), digest)
            yield query, CountedText(counts[row], whole.own, length)


def pool_counts(samples: Sequence[CountedText]) -> CountedText:
    """Adds up the counts of several texts."""
    counts, own, words, documents = zip(*samples, strict=True)
    total = Counts.stack(counts).pool([range(len(samples))])
    return CountedText(total, np.any(own, axis=0), sum(words), sum(documents))


def pool_candidate(
    author: str, texts: Iterable[tuple[TextSummary, CountedText]], roster: CandidateRoster
) -> CandidatePool:
    """Pools an author's distinct texts."""
    own = sorted(texts, key=lambda each: each[0])
    tested = {roster.works[facts.key] for facts, _ in own if facts.key in roster.held_out}
    without = {
        work: pool_counts([sample for facts, sample in own if roster.works[facts.key] != work])
        for work in tested
    }
    return CandidatePool(author, pool_counts([sample for _, sample in own]), without)


def rank_shard(
    shard: Iterable[CandidatePool], queries: Iterable[tuple[Query, CountedText]], comparer: Comparer
) -> Iterator[Ranking]:
    """Ranks some of the candidates for each query. `merged` joins the shards' rankings."""
    candidates = sorted(shard, key=lambda each: each.author)
    columns = {each.author: column for column, each in enumerate(candidates)}
    known, waiting = _profiles([each.pool for each in candidates], comparer), iter(queries)
    while block := list(islice(waiting, _QUERY_BATCH)):
        asked = _profiles([sample for _, sample in block], comparer)
        found = comparer.compare(asked, known)
        # A held-out work is compared with its author's other works, and not the whole pool.
        if rows := [row for row, (query, _) in enumerate(block) if query.author in columns]:
            own = [columns[block[row][0].author] for row in rows]
            rest = [candidates[c].without[block[r][0].work] for r, c in zip(rows, own, strict=True)]
            pairs = rows, np.arange(len(rows))
            held_out = comparer.compare(asked, _profiles(rest, comparer), pairs)
            found.log10_lr[rows, own] = held_out.log10_lr
            found.unbounded[rows, own] = held_out.unbounded
        for row, (query, _) in enumerate(block):
            scores = found.unbounded[row].round(6)
            ratios = found.log10_lr[row].tolist()
            matches = list(map(RankedCandidate, scores.tolist(), ratios, columns))
            for at in np.argsort(-scores, kind="stable")[: 0 if query.author else DETAILED]:
                pair = Comparison(*(each[row, at].copy() for each in found))
                others = 0
                if comparer.cohort and pair.has_reference:
                    others = comparer.cohort.authors_left((asked.own[row] | known.own[at])[None])[0]
                matches[at] = matches[at]._replace(
                    comparison=pair,
                    known_words=candidates[at].pool.words,
                    documents=candidates[at].pool.documents,
                    other_authors=int(others),
                )
            true = matches[columns[query.author]] if query.author in columns else None
            yield Ranking(query, _best(matches, query), math.fsum(10**scores), true)


def merged(rankings: Iterable[Ranking]) -> Ranking:
    """Merges the shards' rankings for one query."""
    matches: list[RankedCandidate] = []
    totals, true = [], None
    for each in rankings:
        matches = _best([*matches, *each.matches], each.query)
        totals.append(each.total)
        true = true or each.true
    return Ranking(each.query, matches, math.fsum(totals), true)


def _best(matches: list[RankedCandidate], query: Query) -> list[RankedCandidate]:
    ordered = sorted(matches, key=lambda each: (-each.score, each.author))
    return ordered[: 2 if query.author else MAX_RANKED]


def _profiles(samples: Sequence[CountedText], comparer: Comparer) -> Profiles:
    counts = Counts.stack([each.counts for each in samples])
    return comparer.profiles(counts, np.array([each.own for each in samples]))
