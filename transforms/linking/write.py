"""Decides which pairs are linked, and stages the files of ``link``."""

from collections.abc import Iterable, Iterator, Mapping, Sequence
from typing import Any

import apache_beam as beam
from apache_beam.pvalue import AsList, PCollection

from samehand.formats.outputs.link_folder import MOST_DESCRIBED, Described, link_files
from samehand.formats.storage.run_folder import RunFolder, Staged
from samehand.formats.stored.account_index import AccountIndex
from samehand.stylometry.core.records import Rejection
from samehand.stylometry.linking.accounts import Posted
from samehand.stylometry.linking.decision import Candidate, groups_of, paired_share, ranked
from samehand.stylometry.linking.pairs import Style, habits_of_pair
from samehand.stylometry.linking.shared import SharedLine, shared_rows
from samehand.stylometry.verifier.settings import VerifierSettings
from samehand.transforms.linking.index import Shard, with_shards
from samehand.transforms.stage import Stage, count
from samehand.transforms.verification.reference import Reference, as_side_input, cohort_in


class WriteLinks(Stage):
    """Ranks the pairs on one worker, which reads the posts of only those that the page shows.

    In: ``(Candidate, Shard, SharedLine, Rejection)``.
    Out: ``Staged``, for `Publish`.

    ``facts`` go into ``summary.json``, and must have ``false_links``.
    """

    def __init__(
        self,
        folder: RunFolder,
        index: AccountIndex,
        settings: VerifierSettings,
        reference: Reference | None,
        facts: Mapping[str, Any],
        rejected_status: int,
    ) -> None:
        super().__init__()
        self.options = folder, index, settings, as_side_input(reference), facts, rejected_status

    def expand(self, inputs: Sequence[PCollection[Any]]) -> PCollection[Staged]:
        once = inputs[0].pipeline | "Once" >> beam.Impulse()
        return once | "Write" >> beam.FlatMap(_write, *map(AsList, inputs), *self.options)


def _write(
    _: bytes,
    candidates: Sequence[Candidate],
    shards: Sequence[Shard],
    lines: Iterable[SharedLine],
    rejections: Sequence[Rejection],
    folder: RunFolder,
    index: AccountIndex,
    settings: VerifierSettings,
    packed: Mapping[str, bytes],
    facts: Mapping[str, Any],
    rejected_status: int,
) -> Iterator[Any]:
    compared = {account for shard in shards for account in shard.changed}
    share = paired_share(candidates, compared)
    rows, shared = ranked(candidates, share, facts["false_links"]), shared_rows(lines)
    links = [row for row in rows if row["linked"]]
    count("links", len(links))
    summary = {
        "accounts": sum(sum(shard.accounts.values()) for shard in shards),
        "compared": len(compared),
        "pairs": len(rows),
        "linked": len(links),
        "expected_false": round(sum(1 - row["probability"] for row in links), 2),
        "paired_share": round(share, 4),
        "groups": groups_of(rows),
        "shared_texts": len(shared),
        "rejected": len(rejections),
        **facts,
    }
    described = _described(rows, with_shards(index, shards), settings, packed)
    for name, data in link_files(rows, shared, summary, rejections, list(described)):
        yield folder.stage(name, data), {}
    yield None, {"status": rejected_status} if rejections else {}


def _described(
    rows: Sequence[Mapping[str, Any]],
    index: AccountIndex,
    settings: VerifierSettings,
    packed: Mapping[str, bytes],
) -> Iterator[Described]:
    shown = [row for row in rows[:MOST_DESCRIBED] if row["linked"] or row["rank"] <= 3]
    accounts = {row[side] for row in shown for side in ("account", "other")}
    styles, posted = index.find(Style, accounts), index.find(Posted, accounts)
    for row in shown:
        one, other, reference = row["account"], row["other"], cohort_in(packed, row["language"])
        habits = habits_of_pair(styles[one], styles[other], reference, settings)
        yield Described(row, habits, (posted[one].posts, posted[other].posts))
