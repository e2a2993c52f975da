"""The transforms of ``cluster``, which groups a collection's texts by author."""

from collections.abc import Iterable, Iterator, Mapping, Sequence
from dataclasses import dataclass, replace
from typing import Any

import apache_beam as beam
from apache_beam.pvalue import AsDict, AsIter, AsList, AsSingleton, PCollection

from samehand.formats.outputs.cluster import cluster_files
from samehand.formats.outputs.results import stage_results
from samehand.formats.storage.run_folder import RunFolder, Staged
from samehand.stylometry.core.errors import InputError
from samehand.stylometry.core.records import CorpusText, Rejection
from samehand.stylometry.core.references import Passage
from samehand.stylometry.filtering.copies import text_digest
from samehand.stylometry.model.comparer import Comparer
from samehand.stylometry.model.sampling import passages_of
from samehand.stylometry.tasks.clustering import shards
from samehand.stylometry.tasks.clustering.grouping import Grouping, group
from samehand.stylometry.tasks.clustering.results import Clustering
from samehand.stylometry.tasks.clustering.texts import (
    SAMPLED_PASSAGES,
    Collection,
    TextFacts,
    facts_of,
    own_text,
)
from samehand.stylometry.verifier.in_process import PairVerifier
from samehand.stylometry.verifier.settings import VerifierSettings
from samehand.stylometry.verifier.verdicts import Judge
from samehand.transforms.collection import first_reason
from samehand.transforms.reference import (
    Reference,
    SamplePassages,
    as_side_input,
    references_from_side_input,
)
from samehand.transforms.stage import Stage, count, split_rejections, tag_rejection

_NEIGHBOURS, _NEIGHBOURS_IF_LARGE = 3, 1


@dataclass(eq=False)
class PrepareCollection(Stage):
    """Finds the collection's language and boilerplate from a sample, and removes shared text.

    In: ``(texts, rejections)`` from `ReadCollection`.
    Out: ``CorpusText``; all the ``Rejection``s so far; and the one `Collection`.
    """

    settings: VerifierSettings

    def expand(
        self, inputs: tuple[PCollection[CorpusText], PCollection[Rejection]]
    ) -> tuple[PCollection[CorpusText], PCollection[Rejection], PCollection[Collection]]:
        (texts, unusable), settings = inputs, self.settings
        languages = (
            texts
            | "Language" >> beam.Map(lambda text: (text.language, 1))
            | "Languages" >> beam.CombinePerKey(sum)
        )
        collection = (
            texts
            | "Passages" >> beam.FlatMap(_passages, settings.seed)
            | "Sample" >> beam.CombineGlobally(SamplePassages(SAMPLED_PASSAGES))
            | "Collection" >> beam.Map(_collection, AsDict(languages), AsList(unusable), settings)
        )
        own, not_own = split_rejections(
            texts, beam.Map(_own_text, AsSingleton(collection), settings)
        )
        return own, (unusable, not_own) | beam.Flatten(), collection


def _passages(text: CorpusText, seed: int) -> Iterator[Passage]:
    yield from passages_of([text.document.text], seed)


def _collection(
    sample: list[Passage],
    languages: Mapping[str, int],
    unusable: list[Rejection],
    settings: VerifierSettings,
) -> Any:
    if sum(languages.values()) < 2:
        raise InputError(f"fewer than two texts could be used{first_reason(unusable)}")
    return Collection.of(sample, languages, settings.keeps_own_prose)


def _own_text(text: CorpusText, collection: Collection, settings: VerifierSettings) -> Any:
    return tag_rejection(own_text(text, collection, settings))


def unlabelled(text: CorpusText) -> CorpusText:
    """Drops a text's author, so that labels cannot reach the collection's own reference."""
    return replace(text, author=None, work=text.document.sha256 or text.work)


@dataclass(eq=False)
class GroupByAuthor(Stage):
    """Splits a large collection into shards of similar texts, and clusters each shard.

    In: ``(texts, collection)`` from `PrepareCollection`.
    Out: each shard's number and its `Grouping`.

    One worker holds one shard's texts. In a large collection each also reads through the counts of
    all the texts, at about 15 kB a text.
    """

    judge: Judge
    reference: Reference | None
    source: str
    clusters: int | None
    neighbours: int | None

    def expand(
        self, inputs: tuple[PCollection[CorpusText], PCollection[Collection]]
    ) -> PCollection[tuple[int, Grouping]]:
        texts, collection = inputs[0], AsSingleton(inputs[1])
        batches = (
            texts
            | "KeyBatch" >> beam.FlatMap(_in_batch, collection).with_output_types(tuple[int, Any])
            | "ByBatch" >> beam.GroupByKey()
            | "Encode" >> beam.MapTuple(_batch)
        )
        links = beam.FlatMap(_links, AsIter(batches), collection, self.judge.settings.families)
        shortlists = (
            batches
            | "Links" >> links.with_output_types(tuple[str, Any])
            | "Shortlist" >> beam.combiners.Top.PerKey(shards.SHORTLIST)
        )
        shard_of = AsSingleton(
            inputs[1] | "AssignShards" >> beam.Map(_assign_shards, AsIter(shortlists))
        )
        grouped = beam.Map(
            _group,
            collection,
            as_side_input(self.reference),
            judge=self.judge,
            source=self.source,
            clusters=self.clusters,
            neighbours=self.neighbours,
        )
        return (
            texts
            | "KeyShard" >> beam.Map(_in_shard, shard_of).with_output_types(tuple[int, Any])
            | "ByShard" >> beam.GroupByKey()
            | "Group" >> grouped
        )


def _in_batch(text: CorpusText, collection: Collection) -> Iterator[tuple[int, Any]]:
    if collection.is_large:
        yield text_digest(text.document.text) % -(-collection.texts // shards.BATCH_TEXTS), text


def _batch(number: int, texts: Iterable[CorpusText]) -> Any:
    return shards.CountedBatch.of(number, texts)


def _links(
    batch: shards.CountedBatch,
    batches: Iterable[shards.CountedBatch],
    collection: Collection,
    families: Sequence[str],
) -> Iterator[Any]:
    yield from shards.links_from(batch, batches, Comparer(collection.language, families=families))


def _assign_shards(_collection: Collection, shortlists: Iterable[Any]) -> Any:
    return shards.assign_shards(shortlists)


def _in_shard(text: CorpusText, shard_of: Mapping[str, int]) -> tuple[int, Any]:
    return shard_of.get(text.work, 0), text


def _group(
    keyed: Any,
    collection: Collection,
    packed: Mapping[str, bytes],
    judge: Judge,
    source: str,
    clusters: int | None,
    neighbours: int | None,
) -> Any:
    count("shards")
    shard, texts = keyed
    references = references_from_side_input(source, packed)
    return shard, group(
        texts,
        PairVerifier(judge, references, collection.language),
        neighbours=neighbours or (_NEIGHBOURS_IF_LARGE if collection.is_large else _NEIGHBOURS),
        clusters=clusters,
        collection_size=collection.texts if collection.is_large else None,
    )


@dataclass(eq=False)
class WriteClusters(Stage):
    """Stages the groups, the plots, the exports and the page.

    In: ``(collection, texts, groupings, rejections)``.
    Out: ``Staged``, for `Publish`.
    """

    folder: RunFolder
    fixed: bool
    short_words: int
    notes: Sequence[str]

    def expand(self, inputs: tuple[PCollection[Any], ...]) -> PCollection[Staged]:
        collection, texts, found, rejections = inputs
        facts = texts | "Facts" >> beam.Map(_facts, self.short_words)
        lists = map(AsList, (facts, found, rejections))
        return collection | "Stage" >> beam.FlatMap(self._stage, *lists)

    def _stage(
        self,
        collection: Collection,
        facts: list[TextFacts],
        found: list[tuple[int, Grouping]],
        rejections: list[Rejection],
    ) -> Iterator[Any]:
        if len(facts) < 2:
            raise InputError(f"fewer than two texts could be used{first_reason(rejections)}")
        by_id, in_order = {each.id: each for each in facts}, [each for _, each in sorted(found)]
        clustering = Clustering(collection, by_id, in_order, self.fixed)
        summary = clustering.summary(self.notes, len(rejections))
        files = cluster_files(clustering, summary, rejections)
        hashes = {each.id: each.sha256 for each in facts}
        yield from stage_results(
            self.folder, files, rejections, input_sha256=dict(sorted(hashes.items()))
        )


def _facts(text: CorpusText, short_words: int) -> Any:
    return facts_of(text, short_words)
