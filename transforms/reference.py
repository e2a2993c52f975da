"""Builds or reads the reference: a PCollection of ``(language, packed reference)``."""

from collections.abc import Iterable, Iterator, Mapping
from dataclasses import dataclass
from functools import partial
from itertools import chain
from typing import Any, TypeAlias

import apache_beam as beam
from apache_beam.pvalue import PBegin, PCollection, TaggedOutput

from samehand.formats.inputs.objects import as_documents
from samehand.formats.persistence.model import FittedModel, StoredReference
from samehand.stylometry.core import references
from samehand.stylometry.core.records import CorpusText, Problem, Rejection
from samehand.stylometry.core.references import Passage, Source
from samehand.stylometry.model.packing import pack, unpack
from samehand.stylometry.model.sampling import select
from samehand.stylometry.verifier.in_process import passages_in, reference_from
from samehand.stylometry.verifier.measuring import References
from samehand.stylometry.verifier.settings import VerifierSettings
from samehand.transforms.io.publish import RecordSkipped
from samehand.transforms.io.storage import BeamStorage
from samehand.transforms.stage import REJECTED, Stage, count, flat_map_in_batches

Reference: TypeAlias = PCollection[tuple[str, bytes]]
"""A language's code, and its reference passages with their counts, packed as bytes."""


@dataclass(eq=False)
class BuildReference(Stage):
    """Samples passages by other authors, against which a problem's texts are compared.

    In: normalized ``Problem``, or ``CorpusText``, or plain strings, each by another author.
    Out: `Reference`, for each language that has enough passages.

    A worker passes on only a sample, of ``reference.size`` passages at most. ``origin`` is
    ``Source.MODEL`` for a reference that a model will keep.
    """

    settings: VerifierSettings
    origin: Source | None = None

    def expand(self, texts: PCollection[Problem | CorpusText | str]) -> Reference:
        cut = (
            flat_map_in_batches(_passages, settings=self.settings, origin=self.origin)
            .with_output_types(tuple[str, Any])
            .with_outputs(REJECTED, main="kept")
        )
        passages = texts | "Passages" >> cut
        passages[REJECTED] | RecordSkipped()
        return (
            passages.kept
            | "Sample" >> beam.CombinePerKey(SamplePassages(self.settings.reference.size))
            | "Fit" >> beam.FlatMap(_fit, self.settings)
        )


class ReadReference(Stage):
    """Reads the reference that a model or an earlier run stored.

    In: the pipeline.
    Out: `Reference`.
    """

    def __init__(self, stored: Mapping[str, StoredReference] | FittedModel) -> None:
        super().__init__()
        self.stored = stored.references if isinstance(stored, FittedModel) else stored

    def expand(self, root: PBegin) -> Reference:
        return root | beam.Create(list(self.stored.items()), reshuffle=False) | beam.Map(_read)


def as_side_input(reference: Reference | None) -> Any:
    """The reference as a step's argument: a mapping of language to packed reference."""
    return {} if reference is None else beam.pvalue.AsDict(reference)


def reference_in(packed: Mapping[str, bytes], code: str) -> references.Reference | None:
    """Returns the reference of the language ``code`` in that mapping, if it has one."""
    return unpack(packed[code]) if code in packed else None


def references_from_side_input(source: str, packed: Mapping[str, bytes]) -> References:
    """Wraps that mapping for the verifier. ``source`` is what verdicts say of its origin."""
    return References(source, partial(reference_in, packed))


class SamplePassages(beam.CombineFn):
    """Keeps at most ``size`` passages, the same ones in whatever order they come."""

    def __init__(self, size: int) -> None:
        self._size = size

    def create_accumulator(self) -> list[Passage]:
        return []

    def add_input(self, kept: list[Passage], passage: Passage) -> list[Passage]:
        kept.append(passage)
        return self.compact(kept) if len(kept) > 2 * self._size else kept

    def merge_accumulators(self, samples: Iterable[list[Passage]]) -> list[Passage]:
        return select(chain.from_iterable(samples), self._size)

    def compact(self, kept: list[Passage]) -> list[Passage]:
        return select(kept, self._size)

    def extract_output(self, kept: list[Passage]) -> list[Passage]:
        return self.compact(kept)


def _passages(text: Any, settings: VerifierSettings, origin: Source | None) -> Iterator[Any]:
    if isinstance(text, str):
        (document,) = as_documents(text, "a reference text", read=lambda _: [])
        text = CorpusText(None, document.sha256, document)
    skipped: list[Rejection] = []
    yield from passages_in(text, settings, origin, skipped.append)
    yield from (TaggedOutput(REJECTED, each) for each in skipped)


def _fit(sample: tuple[str, Any], settings: VerifierSettings) -> Iterator[tuple[str, bytes]]:
    if reference := reference_from(*sample, settings):
        count("reference_passages", len(sample[1]))
        yield sample[0], pack(reference)


def _read(entry: tuple[str, StoredReference]) -> tuple[str, bytes]:
    return entry[0], entry[1].read(BeamStorage())
