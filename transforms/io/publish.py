"""Finishes a run from inside its pipeline."""

from collections.abc import Mapping
from typing import Any

import apache_beam as beam

from samehand.formats.storage.run_folder import RunFolder, Staged, facts_of


class Publish(beam.PTransform):
    """Takes ``(name, facts)`` for each file staged in ``folder``, and moves them all in.

    ``run.json`` holds ``record``, updated with every file's ``facts`` (a dict, mostly empty).
    A name of None stands for work that must finish first but leaves no file.
    """

    def __init__(self, folder: RunFolder, record: Mapping[str, Any]) -> None:
        super().__init__()
        self.folder = folder
        self.record = record

    def expand(self, staged: beam.PCollection) -> beam.PCollection:
        once = staged.pipeline | "Once" >> beam.Impulse()
        return once | beam.Map(_publish, self.folder, self.record, beam.pvalue.AsList(staged))


def _publish(
    _: bytes,
    folder: RunFolder,
    record: Mapping[str, Any],
    staged: list[Staged],
) -> str:
    folder.publish({name for name, _facts in staged if name}, {**record, **facts_of(staged)})
    return folder.path
