"""Builds or reads the reference: a PCollection of ``(language, packed cohort)``."""

from collections.abc import Iterable, Iterator, Mapping
from itertools import chain
from typing import Any

import apache_beam as beam

from samehand.formats.stored.model import StoredReference
from samehand.stylometry.reference.cohort import Cohort
from samehand.stylometry.reference.packing import pack, unpack_cohort
from samehand.stylometry.reference.sampling import Passage, select
from samehand.stylometry.verifier.direct import cohort_from, passages_in
from samehand.stylometry.verifier.settings import VerifierSettings
from samehand.transforms.io.storage import BeamStorage


class BuildReference(beam.PTransform):
    """Takes normalized ``Problem``, or ``CorpusText``. A worker passes on only a capped sample."""

    def __init__(self, settings: VerifierSettings) -> None:
        super().__init__()
        self.settings = settings

    def expand(self, texts: beam.PCollection) -> beam.PCollection:
        return (
            texts
            | "Passages" >> beam.FlatMap(_passages, self.settings)
            | "Sample" >> beam.CombinePerKey(_Sample(self.settings.reference.size))
            | "Fit" >> beam.FlatMap(_fit, self.settings)
        )


class ReadReference(beam.PTransform):
    """A root transform: the cohorts that a model or an earlier run stored."""

    def __init__(self, stored: Mapping[str, StoredReference]) -> None:
        super().__init__()
        self.stored = stored

    def expand(self, root: Any) -> beam.PCollection:
        return root | beam.Create(list(self.stored.items()), reshuffle=False) | beam.Map(_read)


def as_side_input(reference: beam.PCollection | None) -> Any:
    return {} if reference is None else beam.pvalue.AsDict(reference)


def cohort_in(packed: Mapping[str, bytes], code: str) -> Cohort | None:
    return unpack_cohort(packed[code]) if code in packed else None


class _Sample(beam.CombineFn):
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


def _passages(text: Any, settings: VerifierSettings) -> Iterator[tuple[str, Any]]:
    yield from passages_in(text, settings)


def _fit(sample: tuple[str, Any], settings: VerifierSettings) -> Iterator[tuple[str, bytes]]:
    if cohort := cohort_from(*sample, settings):
        yield sample[0], pack(cohort)


def _read(entry: tuple[str, StoredReference]) -> tuple[str, bytes]:
    return entry[0], entry[1].read(BeamStorage())
