"""Adds posts to an index, finds lines that accounts share, and computes their style vectors."""

from collections import Counter, defaultdict
from collections.abc import Iterable, Iterator, Mapping, Sequence
from dataclasses import dataclass
from functools import partial
from itertools import chain
from typing import Any, NamedTuple

import apache_beam as beam
import numpy as np
from apache_beam.pvalue import AsList, PCollection, TaggedOutput

from samehand.formats.persistence.account_index import AccountIndex
from samehand.stylometry.core.records import Rejection
from samehand.stylometry.tasks.linking.accounts import (
    Account,
    Post,
    SharedLine,
    merge_shared_lines,
    reference_texts,
    sample_accounts,
    shared_lines,
    with_posts,
)
from samehand.stylometry.tasks.linking.decision import (
    AccountStyle,
    compute_styles,
    short_account_rejection,
)
from samehand.stylometry.verifier.settings import VerifierSettings
from samehand.transforms.reference import BuildReference, Reference, as_side_input, reference_in
from samehand.transforms.stage import Join, Stage, count

_SHARDS_PER_BUCKET = 4


class ShardUpdate(NamedTuple):
    """What one run has done to a shard of the index."""

    number: int
    files: list[str]
    accounts: Mapping[str, int]
    """By language, how many of its accounts have enough prose to be compared."""
    compared: int
    """How many of those are new or changed."""
    changed: Sequence[str] = ()
    """Their names."""


@dataclass(eq=False)
class IndexAccounts(Stage):
    """Pools posts by account, and writes the new and changed accounts to ``index``.

    In: ``Post``.
    Out: a ``ShardUpdate`` for each shard; the `Reference`; a ``SharedLine`` for each line that a
    changed account shares with another; and a ``Rejection`` for each changed account with too
    little prose.

    The reference is a sample of the accounts, unless ``reference`` gives one or is False.
    """

    index: AccountIndex
    settings: VerifierSettings
    reference: Reference | bool = True

    def expand(
        self, posts: PCollection[Post]
    ) -> tuple[
        PCollection[ShardUpdate], Reference | None, PCollection[SharedLine], PCollection[Rejection]
    ]:
        index, settings = self.index, self.settings
        by_shard = posts | "Key" >> beam.Map(lambda p: (str(index.shard_of(p.account)), tuple(p)))
        pool = beam.FlatMap(_pool, index, settings).with_outputs("keys", "sample", main="done")
        # A shard that gets no post must still emit its line hashes and file names.
        keys = [(str(shard), 0) for shard in range(index.shards)]
        every_shard = posts.pipeline | "Shards" >> beam.Create(keys, reshuffle=False)
        pooled = (every_shard, by_shard) | "ByShard" >> Join() | "Pool" >> pool
        shared = (pooled["keys"],) | "ByHash" >> Join() | "Repeated" >> beam.FlatMap(_repeated)

        reference = None if isinstance(self.reference, bool) else self.reference
        if self.reference is True:
            reference = pooled["sample"] | BuildReference(settings)
        measure = beam.FlatMap(_measure, index, settings, as_side_input(reference))
        measured = (
            (pooled["done"], shared)
            | "WithShared" >> Join()
            | "Measure" >> measure.with_outputs("lines", "rejected", main="shards")
        )
        lines = (measured["lines"],) | "ByLine" >> Join() | "Lines" >> beam.FlatMap(_lines)
        return measured["shards"], reference, lines, measured["rejected"]


def shards_side_input(shards: PCollection[ShardUpdate]) -> AsList:
    """The shards as a side input, without their accounts' names."""
    return AsList(shards | "Overview" >> beam.Map(lambda shard: shard._replace(changed=())))


def with_shards(index: AccountIndex, shards: Iterable[ShardUpdate]) -> AccountIndex:
    """The index with the files that `IndexAccounts` wrote."""
    return index.including(name for shard in shards for name in shard.files)


def _pool(group: Any, index: AccountIndex, settings: VerifierSettings) -> Iterator[Any]:
    """Adds a shard's posts, and outputs its lines' hashes and its sample for the reference."""
    key, (_, added) = group
    shard, by_account = int(key), defaultdict(list)
    for post in map(Post._make, added):
        if post.account not in index.forgotten:
            by_account[post.account].append(post)
    count("posts_read", sum(map(len, by_account.values())))
    earlier = index.read(Account, shard, by_account) if by_account else {}
    pooled = (with_posts(earlier.get(name), posts, settings) for name, posts in by_account.items())
    changed = list(filter(None, pooled))
    file = index.write(Account, shard, changed)
    yield key, (file, [each.account for each in changed])

    index = index.including([file])
    accounts = index.columns(Account, shard, ["language", "lines"])
    keys = np.fromiter(chain.from_iterable(lines for _, lines in accounts.values()), np.int64)
    buckets = keys % (index.shards // _SHARDS_PER_BUCKET + 1)
    for bucket in np.unique(buckets).tolist():
        yield TaggedOutput("keys", (str(bucket), (key, keys[buckets == bucket])))

    # Each shard oversamples by two, and the reference is drawn from their samples.
    quota = 2 * settings.reference.size // index.shards + 2
    languages = {account: language for account, (language, _) in accounts.items()}
    sample = index.read(Account, shard, sample_accounts(languages, quota, settings.seed))
    for text in reference_texts(sample.values(), settings):
        yield TaggedOutput("sample", text)


def _repeated(group: Any) -> Iterator[Any]:
    """Tells each shard which of its keys more than one account has."""
    _, (parts,) = group
    parts = list(parts)
    distinct, accounts = np.unique(np.concatenate([keys for _, keys in parts]), return_counts=True)
    repeated = distinct[accounts > 1]
    for shard, keys in parts:
        yield shard, np.intersect1d(keys, repeated).tolist()


def _measure(
    group: Any, index: AccountIndex, settings: VerifierSettings, packed: Mapping[str, bytes]
) -> Iterator[Any]:
    """Stores the styles of a shard's changed accounts, and outputs its shared lines."""
    key, (((file, with_new_posts),), buckets) = group
    shard, repeated = int(key), set(chain(*buckets))
    index = index.including([file])
    shared = {
        account: [line for line in lines if line in repeated]
        for account, (lines,) in index.columns(Account, shard, ["lines"]).items()
    }
    # An old account changes too when a new one turns out to have one of its lines.
    before = index.columns(AccountStyle, shard, ["shared"])
    changed = {*with_new_posts, *(a for a, (lines,) in before.items() if lines != shared[a])}

    accounts = index.read(Account, shard, changed).values()
    styles, texts = compute_styles(accounts, shared, partial(reference_in, packed), settings)
    count("accounts_measured", len(styles))
    files = [file, index.write(AccountStyle, shard, styles)]

    found = index.including(files[1:]).columns(AccountStyle, shard, ["language", "code"])
    languages = Counter(language for language, binary_code in found.values() if binary_code)
    compared = [each.account for each in styles if each.is_comparable]
    yield ShardUpdate(shard, files, dict(languages), len(compared), compared)
    for each in styles:
        if not each.is_comparable:
            yield TaggedOutput("rejected", short_account_rejection(each, settings))
    for line_hash, line in shared_lines(shared, texts).items():
        yield TaggedOutput("lines", (str(line_hash), line))


def _lines(group: Any) -> Iterator[Any]:
    _, (copies,) = group
    if (line := merge_shared_lines(list(copies))).text:
        yield line
