"""The steps that group a collection's texts by hand."""

from collections.abc import Iterable, Iterator, Mapping, Sequence
from dataclasses import replace
from typing import Any, TypeAlias

import apache_beam as beam
import numpy as np
from apache_beam.pvalue import AsDict, AsIter, AsList, AsSingleton, PCollection

from samehand.formats.outputs.cluster_folder import cluster_files
from samehand.formats.storage.run_folder import RunFolder, Staged
from samehand.stylometry.clustering import members, parts
from samehand.stylometry.clustering.basis import SAMPLED_PASSAGES, Basis, basis_from
from samehand.stylometry.clustering.grouping import Grouping, group
from samehand.stylometry.clustering.members import Facts, Member
from samehand.stylometry.clustering.one_hand import Check, Pair, firm_share, pairs_across
from samehand.stylometry.clustering.results import Clustering
from samehand.stylometry.core.errors import InputError
from samehand.stylometry.core.records import CorpusText, Rejection
from samehand.stylometry.core.references import Passage
from samehand.stylometry.reference.sampling import passages_of
from samehand.stylometry.verifier.settings import VerifierSettings
from samehand.transforms.collection.pairs import WeighPairs
from samehand.transforms.collection.texts import staged_files, why_none
from samehand.transforms.routing import routed, split
from samehand.transforms.stage import Stage, count
from samehand.transforms.verification.reference import SamplePassages
from samehand.transforms.verification.verify import Verify

Parts: TypeAlias = PCollection[tuple[int, Grouping]]
"""Each part of the collection, under its number."""
_NEIGHBOURS, _NEIGHBOURS_IF_LARGE = 3, 1


class PrepareMembers(Stage):
    """Learns a `Basis` from a sample, and leaves each text with its own prose.

    In: ``(texts, rejections)`` from `ReadCollection`.
    Out: ``CorpusText``; all the ``Rejection``s so far; and the one `Basis`.
    """

    def __init__(self, settings: VerifierSettings) -> None:
        super().__init__()
        self.settings = settings

    def expand(
        self, inputs: tuple[PCollection[CorpusText], PCollection[Rejection]]
    ) -> tuple[PCollection[CorpusText], PCollection[Rejection], PCollection[Basis]]:
        (texts, unusable), settings = inputs, self.settings
        languages = (
            texts
            | "Language" >> beam.Map(lambda text: (text.language, 1))
            | "Languages" >> beam.CombinePerKey(sum)
        )
        basis = (
            texts
            | "Passages" >> beam.FlatMap(_passages, settings.seed)
            | "Sample" >> beam.CombineGlobally(SamplePassages(SAMPLED_PASSAGES))
            | "Basis" >> beam.Map(_basis, AsDict(languages), AsList(unusable), settings)
        )
        own, not_own = split(texts, beam.Map(_own_text, AsSingleton(basis), settings))
        return own, (unusable, not_own) | beam.Flatten(), basis


def _passages(text: CorpusText, seed: int) -> Iterator[Passage]:
    yield from passages_of([text.document.text], seed)


def _basis(
    sample: list[Passage],
    languages: Mapping[str, int],
    unusable: list[Rejection],
    settings: VerifierSettings,
) -> Any:
    if sum(languages.values()) < 2:
        raise InputError(f"fewer than two texts could be used{why_none(unusable)}")
    return basis_from(sample, languages, settings.keeps_own_prose)


def _own_text(text: CorpusText, basis: Basis, settings: VerifierSettings) -> Any:
    return routed(members.own_text(text, basis, settings))


class GroupByHand(Stage):
    """Turns the texts into vectors, deals them into parts if they are many, and groups each part.

    In: ``(texts, basis)`` from `PrepareMembers`.
    Out: `Parts`.

    One worker holds one part's vectors. In a large collection each also reads through all the
    folded vectors, at 4 kB a text.
    """

    def __init__(self, clusters: int | None, neighbours: int | None, seed: int) -> None:
        super().__init__()
        self.clusters = clusters
        self.neighbours = neighbours
        self.seed = seed

    def expand(self, inputs: tuple[PCollection[CorpusText], PCollection[Basis]]) -> Parts:
        texts, basis = inputs[0], AsSingleton(inputs[1])
        found = texts | "Vectors" >> beam.Map(_member, basis)
        batches = (
            found
            | "KeyBatch" >> beam.FlatMap(_in_batch, basis).with_output_types(tuple[int, Any])
            | "ByBatch" >> beam.GroupByKey()
            | "Batches" >> beam.MapTuple(_batch)
        )
        sums = AsList(batches | "Sums" >> beam.Map(_sum))
        links = batches | "Shortlist" >> beam.Map(_links, AsIter(batches), sums)
        dealt = inputs[1] | "Deal" >> beam.Map(_deal, AsIter(links))
        return (
            found
            | "KeyPart" >> beam.Map(_in_part, AsSingleton(dealt)).with_output_types(tuple[int, Any])
            | "ByPart" >> beam.GroupByKey()
            | "Group" >> beam.Map(self._group, basis)
        )

    def _group(self, keyed: Any, basis: Basis) -> Any:
        part, found = keyed
        usual = _NEIGHBOURS_IF_LARGE if basis.is_large else _NEIGHBOURS
        count("parts")
        return part, group(
            found,
            neighbours=self.neighbours or usual,
            clusters=self.clusters,
            among=basis.texts if basis.is_large else None,
            seed=self.seed,
        )


def _member(text: CorpusText, basis: Basis) -> Any:
    count("vectors")
    return members.member_of(text, basis)


def _in_batch(member: Member, basis: Basis) -> Iterator[tuple[int, Any]]:
    if basis.is_large:
        yield parts.batch_number(member, basis.texts), member


def _batch(_number: int, found: Iterable[Member]) -> Any:
    return parts.Batch.of(found)


def _sum(batch: parts.Batch) -> Any:
    return len(batch.ids), batch.vectors.sum(axis=0, dtype=np.int64)


def _links(batch: parts.Batch, batches: Iterable[parts.Batch], sums: list[Any]) -> Any:
    return parts.links_from(batch, batches, parts.mean_vector(sums))


def _deal(_basis: Basis, links: Iterable[list[parts.Link]]) -> Any:
    return dict(parts.deal(link for some in links for link in some))


def _in_part(member: Member, dealt: Mapping[str, int]) -> tuple[int, Any]:
    return dealt.get(member.id, 0), member


class CheckOneHand(Stage):
    """Has the verifier weigh a sample of pairs from different groups.

    In: ``(texts, parts)``.
    Out: one `Check`.
    """

    def __init__(self, verify: Verify) -> None:
        super().__init__()
        self.verify = verify

    def expand(self, inputs: tuple[PCollection[CorpusText], Parts]) -> PCollection[Check]:
        texts, found = inputs
        shares = AsList(found | "Parts" >> beam.Values() | "Firmness" >> beam.Map(firm_share))
        pairs = found | "Pairs" >> beam.FlatMap(_across, shares, self.verify.judge.settings.seed)
        return (
            (texts, pairs)
            | WeighPairs(self.verify)
            | beam.Values()
            | beam.combiners.ToList()
            | "Check" >> beam.Map(_check, shares)
        )


def _across(keyed: Any, shares: list[float], seed: int) -> Iterator[Any]:
    yield from pairs_across(keyed[1], len(shares), seed)


def _check(ratios: list[Any], shares: list[float]) -> Any:
    return Check.of(ratios, shares)


def as_strangers(text: CorpusText, check: Check) -> Iterator[CorpusText]:
    """A text for the collection's own reference, unless one hand may have written much of that."""
    if not check.doubt:
        yield replace(text, author=None, work=text.document.sha256 or text.work)


class WriteClusters(Stage):
    """Stages the groups, the plots, the exports and the page.

    In: ``(basis, texts, parts, ratios, check, rejections)``.
    Out: ``Staged``, for `Publish`.
    """

    def __init__(
        self,
        folder: RunFolder,
        *,
        fixed: bool,
        short_words: int,
        notes: Sequence[str],
        rejected_status: int,
    ) -> None:
        super().__init__()
        self.folder = folder
        self.fixed = fixed
        self.short_words = short_words
        self.notes = notes
        self.rejected_status = rejected_status

    def expand(self, inputs: tuple[PCollection[Any], ...]) -> PCollection[Staged]:
        basis, texts, found, ratios, check, rejections = inputs
        facts = texts | "Facts" >> beam.Map(_facts, AsSingleton(basis), self.short_words)
        lists = map(AsList, (facts, found, ratios, rejections))
        return basis | "Stage" >> beam.FlatMap(self._stage, *lists, AsSingleton(check))

    def _stage(
        self,
        basis: Basis,
        facts: list[Facts],
        found: list[tuple[int, Grouping]],
        ratios: list[tuple[Pair, float | None]],
        rejections: list[Rejection],
        check: Check,
    ) -> Iterator[Any]:
        if len(facts) < 2:
            raise InputError(f"fewer than two texts could be used{why_none(rejections)}")
        by_id, in_order = {each.id: each for each in facts}, [part for _, part in sorted(found)]
        clustering = Clustering(basis, by_id, in_order, dict(ratios), check, self.fixed)
        summary = clustering.summary(self.notes, len(rejections))
        files = cluster_files(clustering, summary, rejections)
        hashes = {each.id: each.sha256 for each in facts}
        yield from staged_files(self.folder, files, hashes, rejections, self.rejected_status)


def _facts(text: CorpusText, basis: Basis, short_words: int) -> Any:
    return members.facts_of(text, basis, short_words)
