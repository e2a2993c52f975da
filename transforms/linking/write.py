"""Stages the files of ``link``."""

from collections.abc import Iterable, Iterator, Mapping, Sequence
from typing import Any

import apache_beam as beam
from apache_beam.pvalue import AsList, PCollection

from samehand.formats.outputs.link_folder import MOST_DESCRIBED, Described, link_files
from samehand.formats.outputs.results import stage_results
from samehand.formats.storage.run_folder import RunFolder, Staged
from samehand.formats.stored.account_index import AccountIndex
from samehand.stylometry.core.records import Rejection
from samehand.stylometry.linking.accounts import Account
from samehand.stylometry.linking.pairs import AccountStyle, habits_of_pair
from samehand.stylometry.verifier.settings import VerifierSettings
from samehand.transforms.linking.index import Shard, overview, with_shards
from samehand.transforms.linking.link import Linked
from samehand.transforms.stage import Stage
from samehand.transforms.verification.reference import as_side_input, cohort_in


class WriteLinks(Stage):
    """Writes the results on one worker, which reads the posts of only the pairs on the page.

    In: ``(Linked, Rejection)``, the rejections from `ReadPosts`.
    Out: ``Staged``, for `Publish`.

    ``facts`` go into ``summary.json``.
    """

    def __init__(
        self,
        folder: RunFolder,
        index: AccountIndex,
        settings: VerifierSettings,
        facts: Mapping[str, Any],
    ) -> None:
        super().__init__()
        self.options = folder, index, settings, facts

    def expand(self, inputs: tuple[Linked, PCollection[Rejection]]) -> PCollection[Staged]:
        found, unread = inputs
        rejections = (unread, found.rejections) | "Rejections" >> beam.Flatten()
        sides = *map(AsList, (found.links, found.shared, rejections)), overview(found.shards)
        write = beam.FlatMap(_write, *sides, as_side_input(found.reference), *self.options)
        return found.summary | "Write" >> write


def _write(
    summary: Mapping[str, Any],
    links: Iterable[Mapping[str, Any]],
    shared: Iterable[Mapping[str, Any]],
    rejections: Sequence[Rejection],
    shards: Sequence[Shard],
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
) -> Iterator[Described]:
    shown = [row for row in rows[:MOST_DESCRIBED] if row["linked"] or row["rank"] <= 3]
    accounts = {row[side] for row in shown for side in ("account", "other")}
    styles, posted = index.find(AccountStyle, accounts), index.find(Account, accounts)
    for row in shown:
        one, other, reference = row["account"], row["other"], cohort_in(packed, row["language"])
        habits = habits_of_pair(styles[one], styles[other], reference, settings)
        yield Described(row, habits, (posted[one].posts, posted[other].posts))
