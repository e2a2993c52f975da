"""Finishes a run from inside its pipeline."""

from collections.abc import Mapping
from typing import Any

import apache_beam as beam
from apache_beam.pvalue import PCollection

from samehand.formats.storage.run_folder import RunFolder, Staged, facts_of
from samehand.transforms.stage import Stage, count


class Publish(Stage):
    """Moves the files that were staged in ``folder`` into it, and writes ``run.json`` last.

    In: ``Staged``: a file's name, and the facts that it adds to ``record`` in ``run.json``. A name
    of None stands for work that must finish first but leaves no file.
    Out: the folder's path, once.
    """

    def __init__(self, folder: RunFolder, record: Mapping[str, Any]) -> None:
        super().__init__()
        self.folder = folder
        self.record = record

    def expand(self, staged: PCollection[Staged]) -> PCollection[str]:
        once = staged.pipeline | "Once" >> beam.Impulse()
        return once | beam.Map(_publish, self.folder, self.record, beam.pvalue.AsList(staged))


def _publish(
    _: bytes,
    folder: RunFolder,
    record: Mapping[str, Any],
    staged: list[Staged],
) -> str:
    names = {name for name, _facts in staged if name}
    folder.publish(names, {**record, **facts_of(staged)})
    count("files_published", len(names))
    return folder.path
