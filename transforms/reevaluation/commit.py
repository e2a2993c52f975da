"""The last steps before a run becomes part of its state."""

import shutil
from collections.abc import Iterator, Mapping
from typing import Any

import apache_beam as beam
from apache_beam.pvalue import AsList, PCollection

from samehand.formats.storage.run_folder import RunFolder, Staged, facts_of
from samehand.formats.stored.state.files import ALERTS, FOR_NEXT_RUN
from samehand.formats.stored.state.folder import State
from samehand.formats.stored.state.lock import check_held
from samehand.transforms.io.publish import Publish
from samehand.transforms.stage import Stage


class Conclude(Stage):
    """Checks that the state's lock is still held, and settles the run's exit status.

    In and out: ``Staged``, for `Publish`.

    A copy is published in ``out`` first. If that fails the run is not kept, so the next one
    reports the same changes: an alert may come twice, but is not lost.
    """

    def __init__(
        self,
        state: State,
        token: str,
        folder: RunFolder,
        alert_status: int,
        out: RunFolder | None,
        record: Mapping[str, Any],
    ) -> None:
        super().__init__()
        self.lock = state, token
        self.folder = folder
        self.alert_status = alert_status
        self.out = out
        self.record = record

    def expand(self, staged: PCollection[Staged]) -> PCollection[Staged]:
        once = staged.pipeline | "Once" >> beam.Impulse()
        settle = beam.FlatMap(_settle, AsList(staged), self.alert_status, *self.lock)
        settled = once | "Settle" >> settle
        if self.out is None:
            return settled
        published = (
            settled
            | "Spread" >> beam.Reshuffle()
            | "Copy" >> beam.FlatMap(_copy, self.folder, self.out)
            | "PublishCopy" >> Publish(self.out, self.record)
        )
        return published | "Then" >> beam.FlatMap(_all_of, AsList(settled))


def _settle(
    _: bytes, staged: list[Staged], alert_status: int, state: State, token: str
) -> Iterator[Any]:
    check_held(state, token)
    facts = facts_of(staged)
    names = {name for name, _facts in staged if name}
    if ALERTS in names:
        facts["status"] = alert_status
    yield None, facts
    yield from ((name, {}) for name in names)


def _copy(staged: Any, folder: RunFolder, out: RunFolder) -> Iterator[Any]:
    name = staged[0]
    if name and name.startswith(FOR_NEXT_RUN):
        return
    if name:
        with folder.storage.open(folder.staged_path(name)) as source, out.create(name) as target:
            shutil.copyfileobj(source, target)
    yield staged


def _all_of(_: str, staged: list[Any]) -> Iterator[Any]:
    yield from staged
