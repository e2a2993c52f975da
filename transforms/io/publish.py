"""Finishes a run from inside its pipeline."""

import contextlib
from collections.abc import Mapping
from typing import Any

import apache_beam as beam
from apache_beam.pvalue import AsList, PCollection

from samehand.formats.storage.run_folder import RunFolder, Staged, facts_of, skipped_facts
from samehand.formats.stored.locks import held
from samehand.stylometry.core.records import Rejection
from samehand.transforms.io.skipped import skipped_in
from samehand.transforms.stage import Stage, count


class Publish(Stage):
    """Moves the files that were staged in ``folder`` into it, and writes ``run.json`` last.

    In: ``Staged``: a file's name, and the facts that it adds to ``record`` in ``run.json``. A name
    of None stands for work that must finish first but leaves no file.
    Out: the folder's path, once.

    ``takes_lock`` is for a job whose launcher does not stay to keep other runs out of the folder.
    """

    def __init__(
        self, folder: RunFolder, record: Mapping[str, Any], *, takes_lock: bool = False
    ) -> None:
        super().__init__()
        self.takes_lock = takes_lock
        self.folder = folder
        self.record = record

    def expand(self, staged: PCollection[Staged]) -> PCollection[str]:
        once = staged.pipeline | "Once" >> beam.Impulse()
        skipped = None
        if marked := skipped_in(staged.pipeline):
            skipped = AsList(marked | "Skipped" >> beam.Flatten())
        gathered = AsList(staged), skipped
        return once | beam.Map(_publish, self.folder, self.record, self.takes_lock, *gathered)


def _publish(
    _: bytes,
    folder: RunFolder,
    record: Mapping[str, Any],
    takes_lock: bool,
    staged: list[Staged],
    skipped: list[Rejection] | None,
) -> str:
    names = {name for name, _facts in staged if name}
    facts = facts_of(staged) | skipped_facts(skipped or ())
    with held(folder) if takes_lock else contextlib.nullcontext():
        folder.publish(names, {**record, **facts})
    count("files_published", len(names))
    return folder.path
