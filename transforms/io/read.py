"""Root transforms that read problem sets, their truth, corpora and posts."""

import os
from collections.abc import Iterable, Iterator
from dataclasses import dataclass
from typing import Any

import apache_beam as beam
from apache_beam.pvalue import PBegin, PCollection

from samehand.formats.inputs.corpus import CorpusEntry, CorpusListing, list_corpus, read_entry
from samehand.formats.inputs.posts import read_posts, split_export
from samehand.formats.inputs.problem_sets import Survey, read_labels, survey
from samehand.formats.inputs.problem_sets.locations import ProblemBatch
from samehand.formats.inputs.problem_sets.reading import list_batches, load_problems
from samehand.formats.inputs.problem_sets.text_tables import SpanIndex, index_span
from samehand.formats.messages import Export
from samehand.formats.parsing.rows import Span
from samehand.formats.persistence.account_index import AccountIndex
from samehand.formats.storage.archives import ArchiveStorage
from samehand.formats.storage.listing import absolute
from samehand.stylometry.core.records import CorpusText, Problem, Rejection
from samehand.stylometry.filtering.copies import text_digest
from samehand.stylometry.tasks.linking.accounts import Account, Post
from samehand.stylometry.text.cleaning import CleaningSettings, clean
from samehand.stylometry.text.headings import main_text
from samehand.transforms.io.storage import BeamStorage
from samehand.transforms.stage import Stage, count, split_rejections, tag_rejection

# --- Problem sets and corpora


class ReadProblems(Stage):
    """Reads a problem set.

    In: nothing.
    Out: ``Problem``; and a ``Rejection`` for each that cannot be read.

    Only the texts' locations are shuffled. Given a path, the set is surveyed at once, so that
    an unusable one raises ``InputError`` before the pipeline runs.
    """

    def __init__(self, source: str | os.PathLike[str] | Survey) -> None:
        super().__init__()
        self._survey = _surveyed(source)

    def expand(self, root: PBegin) -> tuple[PCollection[Problem], PCollection[Rejection]]:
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


class ReadTruth(Stage):
    """Reads a problem set's truth.

    In: nothing.
    Out: ``(id, is_same_author)``, with the ids of ``ReadProblems``; none if there is no truth.
    """

    def __init__(self, source: str | os.PathLike[str] | Survey) -> None:
        super().__init__()
        self._survey = _surveyed(source)

    def expand(self, root: PBegin) -> PCollection[tuple[str, bool]]:
        return root | "Survey" >> beam.Create([self._survey]) | "Read" >> beam.FlatMap(_labels)


class ReadCorpus(Stage):
    """Reads texts by author.

    In: nothing.
    Out: ``CorpusText``; and a ``Rejection`` for each that cannot be read.

    A path is listed in the pipeline. Pass the result of ``list_corpus`` to check it beforehand.
    """

    def __init__(
        self, source: str | os.PathLike[str] | CorpusListing, *, labelled: bool = True
    ) -> None:
        super().__init__()
        self._source = source if isinstance(source, CorpusListing) else absolute(os.fspath(source))
        self._labelled = labelled

    def expand(self, root: PBegin) -> tuple[PCollection[CorpusText], PCollection[Rejection]]:
        return _spread_and_read(
            root
            | "Corpus" >> beam.Create([self._source])
            | "List" >> beam.FlatMap(_list_texts, self._labelled),
            _ReadCorpusBatch(),
        )


def _surveyed(source: str | os.PathLike[str] | Survey) -> Survey:
    return source if isinstance(source, Survey) else survey(BeamStorage(), os.fspath(source))


def _spread_and_read(batches: beam.PCollection, reader: beam.DoFn) -> Any:
    read = beam.ParDo(reader)
    read.label = "Read"
    return split_rejections(batches | "Spread" >> beam.Reshuffle(), read)


def _index(span: Span) -> SpanIndex:
    with ArchiveStorage(BeamStorage()) as storage:
        return index_span(storage, span)


def _list_problems(found: Survey, indexes: Iterable[SpanIndex]) -> Iterator[ProblemBatch]:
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

    def _route(self, records: Iterable[object], counter: str) -> Iterator[Any]:
        for record in list(records):  # As in `flat_map_in_batches`.
            if not isinstance(record, Rejection):
                count(counter)
            yield tag_rejection(record)


class _ReadProblemBatch(_Reader):
    def process(self, batch: ProblemBatch) -> Iterator[Any]:
        yield from self._route(load_problems(self._storage, batch.locations), "problems_read")


class _ReadCorpusBatch(_Reader):
    def process(self, batch: list[CorpusEntry]) -> Iterator[Any]:
        yield from self._route((read_entry(self._storage, entry) for entry in batch), "texts_read")


# --- Posts


@dataclass(eq=False)
class ReadPosts(Stage):
    """Reads what `find_posts` or `list_corpus` found. A corpus's authors are its accounts.

    In: nothing.
    Out: ``Post``; and a ``Rejection`` for each row or file that cannot be read.
    """

    source: Export | CorpusListing
    cleaning: CleaningSettings

    def expand(self, root: PBegin) -> tuple[PCollection[Post], PCollection[Rejection]]:
        if isinstance(self.source, CorpusListing):
            texts, unread = root | ReadCorpus(self.source)
            return texts | beam.Map(_as_post, self.cleaning), unread
        parts = list(enumerate(split_export(BeamStorage(), self.source)))
        return split_rejections(root | beam.Create(parts), beam.FlatMap(_read))


@dataclass(eq=False)
class ReadIndexedPosts(Stage):
    """Reads all the posts that an index has kept, so that it can be built again.

    In: nothing.
    Out: ``Post``, each with a position before any that `ReadPosts` gives.
    """

    index: AccountIndex

    def expand(self, root: PBegin) -> PCollection[Post]:
        return root | beam.Create(range(self.index.shards)) | beam.FlatMap(_kept, self.index)


def _read(numbered: tuple[int, Any]) -> Iterator[Any]:
    yield from map(tag_rejection, read_posts(BeamStorage(), numbered[1], numbered[0]))


def _as_post(text: CorpusText, cleaning: CleaningSettings) -> Any:
    """Cleaned alone, since its signature or bibliography can be told only at its own end."""
    own = clean(main_text(text.document.text), cleaning)[0]
    return Post(text.author or text.work, own, (0, text_digest(own)))


def _kept(shard: int, index: AccountIndex) -> Iterator[Any]:
    for account, (posts,) in index.columns(Account, shard, ["posts"]).items():
        yield from (Post(account, text, (-1, number)) for number, text in enumerate(posts))
