"""The transforms of ``segment``, which finds where the author changes in a document."""

from collections.abc import Iterator, Mapping
from dataclasses import dataclass
from typing import Any

import apache_beam as beam
from apache_beam.pvalue import AsList, PCollection

from samehand.formats.outputs.results import stage_results
from samehand.formats.outputs.segment import StretchExcerpt, segment_files, stretch_excerpts
from samehand.formats.storage.run_folder import RunFolder, Staged
from samehand.stylometry.core.errors import InputError
from samehand.stylometry.core.records import CorpusText, Rejection
from samehand.stylometry.tasks.segmenting.results import Segmented
from samehand.stylometry.tasks.segmenting.rolling import Windows
from samehand.stylometry.tasks.segmenting.segmentation import segment_text
from samehand.stylometry.verifier.verdicts import Judge
from samehand.transforms.collection import first_reason
from samehand.transforms.reference import (
    Reference,
    as_side_input,
    references_from_side_input,
)
from samehand.transforms.stage import Stage, run_or_reject, split_rejections

Found = tuple[Segmented, list[StretchExcerpt]]
"""A document's stretches, and as much of their text as the page shows."""


@dataclass(eq=False)
class FindChangePoints(Stage):
    """Segments each document by itself.

    In: ``(documents, known, unusable)``: ``CorpusText`` as it was read; the known author's cleaned
    ``CorpusText``, which may be none; and a ``Rejection`` for each known text that was unusable.
    Out: `Found`; and a ``Rejection`` for each document that is too short or too long.

    With ``windows``, the known texts are by several candidates, and each window is attributed.
    """

    judge: Judge
    reference: Reference | None
    source: str
    windows: Windows | None

    def expand(
        self,
        inputs: tuple[PCollection[CorpusText], PCollection[CorpusText], PCollection[Rejection]],
    ) -> tuple[PCollection[Found], PCollection[Rejection]]:
        documents, known, unusable = inputs
        sides = AsList(known), AsList(unusable), as_side_input(self.reference)
        return split_rejections(
            documents, beam.Map(_segment, *sides, self.judge, self.source, self.windows)
        )


def _segment(
    text: CorpusText,
    known: list[CorpusText],
    unusable: list[Rejection],
    packed: Mapping[str, bytes],
    judge: Judge,
    source: str,
    windows: Windows | None,
) -> Any:
    if windows and len({each.author for each in known}) < 2:
        raise InputError(f"--candidates: fewer than two have a usable text{first_reason(unusable)}")
    if unusable and not known:
        raise InputError(f"--known: no text could be used{first_reason(unusable)}")
    references = references_from_side_input(source, packed)

    def work() -> Found | Rejection:
        in_order = sorted(known, key=lambda each: each.work)
        result = segment_text(text, in_order, judge, references, windows)
        if isinstance(result, Rejection):
            return result
        found, layout = result
        return found, stretch_excerpts(layout, found.stretches)

    return run_or_reject(work, text.work, text.document.name, "documents_segmented")


@dataclass(eq=False)
class WriteSegments(Stage):
    """Stages the stretches, the rolling scores and the page.

    In: ``(found, known, rejections)``.
    Out: ``Staged``, for `Publish`.
    """

    folder: RunFolder

    def expand(
        self, inputs: tuple[PCollection[Found], PCollection[CorpusText], PCollection[Rejection]]
    ) -> PCollection[Staged]:
        found, known, rejections = inputs
        hashes = known | "Hashes" >> beam.Map(lambda text: (text.work, text.document.sha256))
        lists = map(AsList, (found, hashes, rejections))
        return found.pipeline | beam.Impulse() | "Stage" >> beam.FlatMap(self._stage, *lists)

    def _stage(
        self, _: bytes, found: list[Any], known: list[Any], rejections: list[Rejection]
    ) -> Iterator[Any]:
        if not found:
            raise InputError(f"no document could be used{first_reason(rejections)}")
        found = sorted(found, key=lambda each: each[0].id)
        by_one_author = [] if found[0][0].attribution else sorted(id for id, _ in known)
        files = segment_files(found, by_one_author, rejections)
        hashes = {document.id: document.sha256 for document, _ in found}
        yield from stage_results(
            self.folder, files, rejections, input_sha256=dict(sorted(hashes.items()))
        )
        yield None, {"known_sha256": dict(sorted(known))}
