"""The whole path from posts to ranked pairs of accounts, and to the files of ``link``."""

from collections.abc import Iterable, Iterator, Mapping, Sequence
from dataclasses import dataclass
from os import PathLike
from typing import Any, NamedTuple

import apache_beam as beam
from apache_beam.pvalue import AsIter, AsList, PCollection, TaggedOutput

from samehand.formats.outputs.link import MAX_DESCRIBED, DescribedPair, link_files
from samehand.formats.outputs.results import stage_results
from samehand.formats.persistence.account_index import AccountIndex
from samehand.formats.storage.run_folder import RunFolder, Staged
from samehand.stylometry.core.records import Rejection
from samehand.stylometry.tasks.linking.accounts import Account, Post, SharedLine, shared_rows
from samehand.stylometry.tasks.linking.decision import (
    AccountStyle,
    PairOdds,
    check_false_links,
    habits_of_pair,
    link_rows,
    linked_accounts,
    paired_share,
)
from samehand.stylometry.verifier.settings import VerifierSettings
from samehand.stylometry.verifier.verdicts import Judge
from samehand.transforms.io.storage import BeamStorage
from samehand.transforms.linking.compare import ScorePairs, ShortlistPairs, WeighLinks
from samehand.transforms.linking.index import (
    IndexAccounts,
    ShardUpdate,
    shards_side_input,
    with_shards,
)
from samehand.transforms.reference import Reference, as_side_input, reference_in
from samehand.transforms.stage import Stage, count, settings_of


class Linked(NamedTuple):
    """What `Link` gives. The first three are the rows of the command's files of those names."""

    links: PCollection[dict[str, Any]]
    shared: PCollection[dict[str, Any]]
    summary: PCollection[dict[str, Any]]
    rejections: PCollection[Rejection]
    pairs: PCollection[PairOdds]
    shards: PCollection[ShardUpdate]
    reference: Reference | None


class Link(Stage):
    """Ranks the pairs of accounts that one person may have written.

    In: ``Post(account, text)``.
    Out: `Linked`.

    Parameters
    ----------
    judge
        What `load_judge` gives, or a config.
    folder
        Where the steps keep the accounts; every worker must reach it. It is left holding all the
        posts, so delete it afterwards. The command passes its `AccountIndex`.
    false_links
        The expected share of false pairs among those marked ``linked``.
    shards
        Into how many parts the accounts are split. Allow one for every 8 MB of posts.
    reference
        True for a sample of the accounts, False for none, or what `BuildReference` gives.
    """

    def __init__(
        self,
        judge: Judge | VerifierSettings,
        folder: str | PathLike[str] | AccountIndex,
        *,
        false_links: float = 0.1,
        shards: int = 16,
        reference: Reference | bool = True,
    ) -> None:
        super().__init__()
        self.settings = settings_of(judge, "Link")
        check_false_links(false_links)
        if not isinstance(folder, AccountIndex):
            folder = AccountIndex(BeamStorage(), str(folder), shards)
        self.index, self.false_links, self.reference = folder, false_links, reference

    def expand(self, posts: PCollection[Post]) -> Linked:
        index, settings = self.index, self.settings
        shards, reference, lines, short = posts | IndexAccounts(index, settings, self.reference)
        shortlist = shards | ShortlistPairs(index)
        scored = (shortlist, shards) | ScorePairs(index, settings, reference)
        pairs = (scored, shards) | WeighLinks(index, settings, reference)

        sides = AsList(pairs), shards_side_input(shards), AsIter(lines), self.false_links
        rank = beam.FlatMap(_rank, *sides).with_outputs("links", "shared", main="summary")
        rows = posts.pipeline | "Once" >> beam.Impulse() | "Rank" >> rank
        return Linked(rows.links, rows.shared, rows.summary, short, pairs, shards, reference)


def _rank(
    _: bytes,
    pairs: Sequence[PairOdds],
    shards: Sequence[ShardUpdate],
    lines: Iterable[SharedLine],
    false_links: float,
) -> Iterator[Any]:
    compared = sum(shard.compared for shard in shards)
    share = paired_share(pairs, compared)
    rows, shared = link_rows(pairs, share, false_links), shared_rows(lines)
    links = [row for row in rows if row["linked"]]
    count("links", len(links))
    yield from (TaggedOutput("links", row) for row in rows)
    yield from (TaggedOutput("shared", row) for row in shared)
    yield {
        "accounts": sum(sum(shard.accounts.values()) for shard in shards),
        "compared": compared,
        "pairs": len(rows),
        "linked": len(links),
        "expected_false": round(sum(1 - row["probability"] for row in links), 2),
        "paired_share": round(share, 4),
        "groups": linked_accounts(rows),
        "shared_texts": len(shared),
        "false_links": false_links,
    }


# --- The output files


@dataclass(eq=False)
class WriteLinks(Stage):
    """Writes the results on one worker, which reads the posts of only the pairs on the page.

    In: ``(Linked, Rejection)``, the rejections from `ReadPosts`.
    Out: ``Staged``, for `Publish`.

    ``facts`` go into ``summary.json``.
    """

    folder: RunFolder
    index: AccountIndex
    settings: VerifierSettings
    facts: Mapping[str, Any]

    def expand(self, inputs: tuple[Linked, PCollection[Rejection]]) -> PCollection[Staged]:
        found, unread = inputs
        rejections = (unread, found.rejections) | "Rejections" >> beam.Flatten()
        sides = (
            *map(AsList, (found.links, found.shared, rejections)),
            shards_side_input(found.shards),
        )
        options = self.folder, self.index, self.settings, self.facts
        write = beam.FlatMap(_write, *sides, as_side_input(found.reference), *options)
        return found.summary | "Write" >> write


def _write(
    summary: Mapping[str, Any],
    links: Iterable[Mapping[str, Any]],
    shared: Iterable[Mapping[str, Any]],
    rejections: Sequence[Rejection],
    shards: Sequence[ShardUpdate],
    packed: Mapping[str, bytes],
    folder: RunFolder,
    index: AccountIndex,
    settings: VerifierSettings,
    facts: Mapping[str, Any],
) -> Iterator[Any]:
    rows = sorted(links, key=lambda row: row["rank"])
    shared = sorted(shared, key=lambda row: (-row["count"] * row["lines"], row["accounts"]))
    summary = {**summary, "rejected": len(rejections), **facts}
    described = _described(rows, with_shards(index, shards), settings, packed)
    files = link_files(rows, shared, summary, rejections, list(described))
    yield from stage_results(folder, files, rejections)


def _described(
    rows: Sequence[Mapping[str, Any]],
    index: AccountIndex,
    settings: VerifierSettings,
    packed: Mapping[str, bytes],
) -> Iterator[DescribedPair]:
    shown = [row for row in rows[:MAX_DESCRIBED] if row["linked"] or row["rank"] <= 3]
    accounts = {row[side] for row in shown for side in ("account", "other")}
    styles, posted = index.find(AccountStyle, accounts), index.find(Account, accounts)
    for row in shown:
        one, other, reference = row["account"], row["other"], reference_in(packed, row["language"])
        habits = habits_of_pair(styles[one], styles[other], reference, settings)
        yield DescribedPair(row, habits, (posted[one].posts, posted[other].posts))
