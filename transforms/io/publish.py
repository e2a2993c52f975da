"""Finishes a run from inside its pipeline."""

import contextlib
from collections.abc import Iterator, Mapping
from dataclasses import dataclass
from typing import Any

import apache_beam as beam
from apache_beam.pipeline import AppliedPTransform
from apache_beam.pvalue import AsList, PCollection

from samehand.formats.persistence.locks import locked_output
from samehand.formats.storage.run_folder import RunFolder, Staged, facts_of, skipped_facts
from samehand.stylometry.core.records import Rejection
from samehand.transforms.beam_internals import root_transform
from samehand.transforms.stage import Stage, count


class RecordSkipped(Stage):
    """Marks texts as left out of the reference. `Publish` finds every such step in its pipeline.

    In and out: ``Rejection``.
    """

    def expand(self, rejections: PCollection[Rejection]) -> PCollection[Rejection]:
        return rejections | "Count" >> beam.Map(_counted)


def skipped_in(pipeline: beam.Pipeline) -> list[PCollection[Rejection]]:
    """Returns the outputs of all the `RecordSkipped` steps in ``pipeline``."""
    return list(_outputs_below(root_transform(pipeline)))


def _outputs_below(node: AppliedPTransform) -> Iterator[PCollection[Rejection]]:
    if isinstance(node.transform, RecordSkipped):
        yield from node.outputs.values()
    for part in node.parts:
        yield from _outputs_below(part)


def _counted(rejection: Rejection) -> Rejection:
    count("reference_texts_skipped")
    return rejection


@dataclass(eq=False)
class Publish(Stage):
    """Moves the files that were staged in ``folder`` into it, and writes ``run.json`` last.

    In: ``Staged``: a file's name, and the facts that it adds to ``record`` in ``run.json``. A name
    of None stands for work that must finish first but leaves no file.
    Out: the folder's path, once.

    ``takes_lock`` is for a job whose launcher does not stay to keep other runs out of the folder.
    """

    folder: RunFolder
    record: Mapping[str, Any]
    takes_lock: bool = False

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
    with locked_output(folder) if takes_lock else contextlib.nullcontext():
        folder.publish(names, {**record, **facts})
    count("files_published", len(names))
    return folder.path
