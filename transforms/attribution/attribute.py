"""The whole path from texts to attributions."""

from collections.abc import Iterable, Iterator, Mapping
from typing import Any, NamedTuple

import apache_beam as beam
from apache_beam.pvalue import AsIter, AsList, AsSingleton, PCollection

from samehand.stylometry.attribution import candidates
from samehand.stylometry.attribution.candidates import (
    CandidateRoster,
    CountedText,
    Ranking,
    with_default_method,
)
from samehand.stylometry.attribution.decision import Decider, Row, trials_of
from samehand.stylometry.attribution.texts import CleanedText, TextSummary
from samehand.stylometry.core.errors import InputError
from samehand.stylometry.core.records import CorpusText, Rejection
from samehand.stylometry.core.references import Source
from samehand.stylometry.model.comparer import Comparer
from samehand.stylometry.verifier.settings import VerifierSettings
from samehand.stylometry.verifier.verdicts import Judge
from samehand.transforms.attribution.prepare import Prepared, PrepareTexts
from samehand.transforms.routing import Join
from samehand.transforms.stage import Stage, count
from samehand.transforms.verification.reference import (
    BuildReference,
    Reference,
    as_side_input,
    cohort_in,
)

_KEYED = tuple[str, Any]


class Attributed(NamedTuple):
    """What `Attribute` gives. Each questioned text ends in one of the two."""

    attributions: PCollection[Row]
    rejections: PCollection[Rejection]


class AttributedInDetail(NamedTuple):
    """What `Attribute` gives with ``keep_details``."""

    attributions: PCollection[Row]
    summary: PCollection[Row]
    prepared: Prepared
    rankings: PCollection[Ranking]
    samples: PCollection[tuple[TextSummary, CountedText]]


class Attribute(Stage):
    """Ranks candidate authors for each questioned text.

    In: ``(candidates, questioned)``, as for `PrepareTexts`.
    Out: `Attributed`: the rows of ``attributions.jsonl`` without ``reasons``, and rejections.

    ``judge`` is a config, or what `load_judge` gives. ``reference`` is ``"batch"`` for the
    candidates' texts, ``"none"``, or the result of `BuildReference` or `ReadReference`, which the
    rows will then call ``source``. ``open_set`` allows that none of the candidates wrote a text.
    ``place`` names the candidates in an error. ``keep_details`` gives `AttributedInDetail`.
    """

    def __init__(
        self,
        judge: Judge | VerifierSettings,
        *,
        open_set: bool = False,
        reference: Reference | str = Source.BATCH,
        source: str = Source.CORPUS,
        place: str = "candidates",
        keep_details: bool = False,
    ) -> None:
        super().__init__()
        settings = judge.settings if isinstance(judge, Judge) else judge
        if not isinstance(settings, VerifierSettings):
            raise InputError(f"Attribute takes what load_judge gives, not {type(judge).__name__}")
        if not isinstance(reference, PCollection) and reference not in (Source.BATCH, Source.NONE):
            raise InputError("reference is 'batch', 'none' or what BuildReference gives")
        self.settings = with_default_method(settings)
        self.open_set, self.place, self.keep_details = open_set, place, keep_details
        self.reference = None if isinstance(reference, str) else reference
        self.source = reference if isinstance(reference, str) else source

    def expand(
        self, inputs: tuple[PCollection[CorpusText], PCollection[CorpusText]]
    ) -> Attributed | AttributedInDetail:
        settings, reference = self.settings, self.reference
        if reference is None and self.source == Source.BATCH:
            reference = inputs[0] | BuildReference(settings)
        found = inputs | PrepareTexts(settings, self.place)
        rankings, samples = (found.texts, found.roster) | RankCandidates(settings, reference)

        trials = AsList(rankings | "Trials" >> beam.FlatMap(trials_of))
        options = settings, self.source, self.open_set
        decider = found.roster | "Decider" >> beam.Map(
            Decider, trials, AsList(found.copies), *options
        )
        questioned = rankings | "Questioned" >> beam.Filter(lambda each: not each.query.author)
        sides = (
            found.facts | "Asked" >> beam.FlatMap(lambda f: [] if f.author else [(f.work, f)]),
            questioned | "Ranked" >> beam.Map(lambda each: (each.query.work, each)),
        )
        rows = sides | Join() | "Decide" >> beam.Map(_row, AsSingleton(decider))
        if not self.keep_details:
            return Attributed(rows, found.rejections)
        verdicts = AsIter(rows | "Verdicts" >> beam.Map(lambda row: row["verdict"]))
        summary = decider | "Summarize" >> beam.Map(Decider.summary, AsIter(found.facts), verdicts)
        return AttributedInDetail(rows, summary, found, questioned, samples)


class RankCandidates(Stage):
    """Compares the questioned texts, and some held-out works, with every candidate's pool.

    In: ``(texts, roster)``, from `PrepareTexts`.
    Out: a ``Ranking`` for each query; and each text's ``(TextSummary, CountedText)``.

    A worker holds one shard of the candidates, and the queries stream past it.
    """

    def __init__(self, settings: VerifierSettings, reference: Reference | None = None) -> None:
        super().__init__()
        self.settings = settings
        self.reference = reference

    def expand(
        self, inputs: tuple[PCollection[CleanedText], PCollection[CandidateRoster]]
    ) -> tuple[PCollection[Ranking], PCollection[tuple[TextSummary, CountedText]]]:
        roster = AsSingleton(inputs[1])
        model = roster, as_side_input(self.reference), self.settings
        counted = inputs[0] | "Encode" >> beam.FlatMap(_encoded, *model)
        samples = counted | "Samples" >> beam.MapTuple(lambda text, sample: (text.facts, sample))
        queries = counted | "Queries" >> beam.FlatMap(_queries, roster)
        rankings = (
            samples
            | "Known" >> beam.Filter(lambda each: each[0].author)
            | "Authors" >> beam.Map(lambda each: (each[0].author, each)).with_output_types(_KEYED)
            | "ByAuthor" >> beam.GroupByKey()
            | "Pool" >> beam.Map(_pooled, roster).with_output_types(_KEYED)
            | "ByShard" >> beam.GroupByKey()
            | "Compare" >> beam.FlatMap(_ranked, AsIter(queries), *model).with_output_types(_KEYED)
            | "ByQuery" >> beam.GroupByKey()
            | "Merge" >> beam.MapTuple(lambda _, shards: candidates.merged(shards))
        )
        return rankings, samples


def _comparer(
    roster: CandidateRoster, packed: Mapping[str, bytes], settings: VerifierSettings
) -> Comparer:
    reference = cohort_in(packed, roster.language)
    return Comparer(roster.language, reference, settings.families, settings.reference.minimum)


def _encoded(text: CleanedText, roster: CandidateRoster, *model: Any) -> Iterator[Any]:
    if not text.facts.author or text.facts.key in roster.works:
        yield text, candidates.sample_of(text, _comparer(roster, *model))


def _queries(counted: Any, roster: CandidateRoster) -> Iterator[Any]:
    text, sample = counted
    return candidates.queries_of(text, sample, roster)


def _pooled(group: Any, roster: CandidateRoster) -> Any:
    author, texts = group
    shard = roster.authors[author] // candidates.SHARD_SIZE
    return str(shard), candidates.candidate_of(author, texts, roster)


def _ranked(shard: Any, queries: Iterable[Any], *model: Any) -> Iterator[Any]:
    count("shards_compared")
    for ranking in candidates.rank_shard(shard[1], queries, _comparer(*model)):
        yield ascii(ranking.query), ranking


def _row(joined: Any, decider: Decider) -> Any:
    (text,), (ranking,) = joined[1]
    count("texts_ranked")
    return decider.row(text, ranking)
