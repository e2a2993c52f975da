"""Root transforms that read problem sets, their truth, and corpora."""

from collections.abc import Iterable, Iterator
from typing import Any

import apache_beam as beam

from samehand.formats.inputs.corpus import CorpusEntry, CorpusListing, list_corpus, read_entry
from samehand.formats.inputs.problem_sets import Survey, read_labels, survey
from samehand.formats.inputs.problem_sets.reading import list_batches, load_problems
from samehand.formats.inputs.problem_sets.references import Batch
from samehand.formats.inputs.problem_sets.text_tables import SpanIndex, index_span
from samehand.formats.parsing.rows import Span
from samehand.formats.storage.archives import ArchiveStorage
from samehand.formats.storage.listing import absolute
from samehand.stylometry.core.records import Rejection
from samehand.transforms.io.storage import BeamStorage

_REJECTED = "rejected"


class ReadProblems(beam.PTransform):
    """A problem set as two PCollections: of ``Problem`` and of ``Rejection``.

    Only references to the texts are shuffled. Given a path, the set is surveyed at once, so that
    an unusable one raises ``InputError`` before the pipeline runs.
    """

    def __init__(self, source: str | Survey) -> None:
        super().__init__()
        self._survey = _surveyed(source)

    def expand(self, root: Any) -> Any:
        indexes = ()
        if len(self._survey.spans) > 1:  # Worth two more stages: workers share the search for ids.
            indexes = beam.pvalue.AsIter(
                root | "Spans" >> beam.Create(self._survey.spans) | "Index" >> beam.Map(_index)
            )
        return _spread_and_read(
            root
            | "Survey" >> beam.Create([self._survey])
            | "List" >> beam.FlatMap(_list_problems, indexes),
            _ReadProblemBatch(),
        )


class ReadTruth(beam.PTransform):
    """A PCollection of ``(id, is_same_author)``, with the ids of ``ReadProblems``; maybe empty."""

    def __init__(self, source: str | Survey) -> None:
        super().__init__()
        self._survey = _surveyed(source)

    def expand(self, root: Any) -> beam.PCollection:
        return root | "Survey" >> beam.Create([self._survey]) | "Read" >> beam.FlatMap(_labels)


class ReadCorpus(beam.PTransform):
    """A corpus as two PCollections: of ``CorpusText`` and of ``Rejection``.

    A path is listed in the pipeline. Pass the result of ``list_corpus`` to check it beforehand.
    """

    def __init__(self, source: str | CorpusListing, *, labelled: bool = True) -> None:
        super().__init__()
        self._source = source if isinstance(source, CorpusListing) else absolute(source)
        self._labelled = labelled

    def expand(self, root: Any) -> Any:
        return _spread_and_read(
            root
            | "Corpus" >> beam.Create([self._source])
            | "List" >> beam.FlatMap(_list_texts, self._labelled),
            _ReadCorpusBatch(),
        )


def _surveyed(source: str | Survey) -> Survey:
    return source if isinstance(source, Survey) else survey(BeamStorage(), source)


def _spread_and_read(batches: beam.PCollection, reader: beam.DoFn) -> Any:
    outputs = (
        batches
        | "Spread" >> beam.Reshuffle()
        | "Read" >> beam.ParDo(reader).with_outputs(_REJECTED, main="read")
    )
    return outputs.read, outputs[_REJECTED]


def _index(span: Span) -> SpanIndex:
    with ArchiveStorage(BeamStorage()) as storage:
        return index_span(storage, span)


def _list_problems(found: Survey, indexes: Iterable[SpanIndex]) -> Iterator[Batch]:
    with ArchiveStorage(BeamStorage()) as storage:
        yield from list_batches(storage, found, indexes)


def _labels(found: Survey) -> Iterator[tuple[str, bool]]:
    yield from read_labels(BeamStorage(), found).items()


def _list_texts(source: str | CorpusListing, labelled: bool) -> Iterator[list[CorpusEntry]]:
    if isinstance(source, str):
        source = list_corpus(BeamStorage(), source, labelled=labelled)
    with ArchiveStorage(BeamStorage()) as storage:
        yield from source.batches(storage)


class _Reader(beam.DoFn):
    """Keeps archives open for the length of a bundle, and sends rejections to their own output."""

    def start_bundle(self) -> None:
        self._storage = ArchiveStorage(BeamStorage())

    def finish_bundle(self) -> None:
        self._storage.close()

    def _route(self, records: Iterable[object]) -> Iterator[Any]:
        for record in records:
            is_rejected = isinstance(record, Rejection)
            yield beam.pvalue.TaggedOutput(_REJECTED, record) if is_rejected else record


class _ReadProblemBatch(_Reader):
    def process(self, batch: Batch) -> Iterator[Any]:
        yield from self._route(load_problems(self._storage, batch.references))


class _ReadCorpusBatch(_Reader):
    def process(self, batch: list[CorpusEntry]) -> Iterator[Any]:
        yield from self._route(read_entry(self._storage, entry) for entry in batch)
