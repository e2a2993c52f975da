"""The transforms from texts to attributions, and to the files of ``attribute``."""

from collections.abc import Iterable, Iterator, Mapping
from dataclasses import dataclass
from typing import Any, NamedTuple

import apache_beam as beam
from apache_beam.pvalue import AsDict, AsIter, AsList, AsSingleton, PCollection

from samehand.formats.inputs.corpus import CorpusListing
from samehand.formats.outputs.attribute import attribution_files
from samehand.formats.outputs.results import stage_results
from samehand.formats.storage.run_folder import RunFolder, Staged
from samehand.stylometry.core.errors import InputError
from samehand.stylometry.core.records import CorpusText, Rejection
from samehand.stylometry.core.references import Source
from samehand.stylometry.model.comparer import Comparer
from samehand.stylometry.tasks.attribution import candidates, decision, reasons, wording
from samehand.stylometry.tasks.attribution import texts as own_prose
from samehand.stylometry.tasks.attribution.candidates import (
    CandidateRoster,
    CountedText,
    Ranking,
    build_roster,
    check_candidates,
    pool_counts,
    with_default_method,
)
from samehand.stylometry.tasks.attribution.decision import Decider, Row, held_out_trials
from samehand.stylometry.tasks.attribution.reasons import (
    MAX_QUESTIONED,
    Leaf,
    TextTree,
    grow_tree,
    leaves_shown,
)
from samehand.stylometry.tasks.attribution.texts import (
    CleanedText,
    Copy,
    Sketches,
    TextSummary,
    clean_and_summarize,
    joined,
)
from samehand.stylometry.verifier.settings import VerifierSettings
from samehand.stylometry.verifier.verdicts import Judge
from samehand.transforms.reference import (
    BuildReference,
    Reference,
    SamplePassages,
    as_side_input,
    reference_in,
)
from samehand.transforms.stage import (
    Join,
    Stage,
    count,
    run_or_reject,
    settings_of,
    split_rejections,
    tag_rejection,
)

# --- Cleaning the texts


class Prepared(NamedTuple):
    """What `PrepareTexts` gives."""

    texts: PCollection[CleanedText]
    facts: PCollection[TextSummary]
    copies: PCollection[Copy]
    roster: PCollection[CandidateRoster]
    rejections: PCollection[Rejection]


@dataclass(eq=False)
class PrepareTexts(Stage):
    """Cleans each text, keeps its own prose, and finds the texts that copy each other.

    In: ``(candidates, questioned)``, both of ``CorpusText``. A questioned text's ``work`` is its
    id, and those that share one are joined.
    Out: `Prepared`.

    The run fails if fewer than two candidates remain. That error calls their corpus ``place``.
    """

    settings: VerifierSettings
    place: str = "candidates"

    def expand(self, inputs: tuple[PCollection[CorpusText], PCollection[CorpusText]]) -> Prepared:
        known = inputs[0] | "Known" >> beam.Map(lambda text: (True, text)).with_output_types(Any)
        asked = (
            inputs[1]
            | "ById" >> beam.Map(lambda text: (text.work, text)).with_output_types(tuple[str, Any])
            | beam.GroupByKey()
            | "Join" >> beam.MapTuple(lambda _, all: (False, joined(all))).with_output_types(Any)
        )
        raw = (known, asked) | "Texts" >> beam.Flatten()
        texts, unusable = split_rejections(raw, beam.Map(_prepare, self.settings))
        texts, not_own = texts | KeepOwnTexts(self.settings)
        rejections = (unusable, not_own) | "Rejections" >> beam.Flatten()

        once = texts.pipeline | beam.Impulse()
        facts = texts | "Facts" >> beam.Map(lambda text: text.facts)
        sketches = AsSingleton(once | "Sketch" >> beam.Map(lambda _, f: Sketches(f), AsIter(facts)))
        copies = texts | "Copies" >> beam.FlatMap(lambda text, all: all.found_in(text), sketches)
        sides = map(AsList, (facts, copies, rejections))
        roster = once | "Roster" >> beam.Map(self._roster, *sides)
        return Prepared(texts, facts, copies, roster, rejections)

    def _roster(
        self, _: bytes, facts: list[TextSummary], copies: list[Copy], rejections: list[Rejection]
    ) -> CandidateRoster:
        try:
            check_candidates(len({each.author for each in facts} - {""}), self.place)
        except InputError as error:
            reasons = sorted(each.reason for each in rejections)
            raise InputError("; ".join([str(error), *reasons[:1]])) from None
        return build_roster(facts, copies, self.settings.seed)


@dataclass(eq=False)
class KeepOwnTexts(Stage):
    """Removes shared text, boilerplate and non-prose from each text.

    In: ``CleanedText``, cleaned.
    Out: ``CleanedText``; and a ``Rejection`` for each candidate's text of which too little remains.

    One worker gathers a capped sample of passages, hashes of the questioned texts, and the
    passages that the candidates' texts share with those.
    """

    settings: VerifierSettings

    def expand(
        self, texts: PCollection[CleanedText]
    ) -> tuple[PCollection[CleanedText], PCollection[Rejection]]:
        settings, once = self.settings, texts.pipeline | beam.Impulse()
        recurring = AsSingleton(
            texts
            | "Passages" >> beam.FlatMap(own_prose.sample_passages, settings.seed)
            | "Sample" >> beam.CombineGlobally(SamplePassages(settings.reference.size))
            | "Recurring" >> beam.Map(own_prose.recurring_passages)
        )
        runs = AsIter(texts | "Runs" >> beam.FlatMap(own_prose.questioned_runs))
        asked = AsSingleton(
            once | "Pool" >> beam.Map(lambda _, all: own_prose.sorted_run_hashes(all), runs)
        )
        candidates = (
            texts
            | "Candidates" >> beam.Filter(lambda text: text.facts.author)
            | "CutCandidates" >> beam.Map(own_prose.candidate_prose, recurring, asked, settings)
        )
        known, unusable = split_rejections(candidates, beam.Map(_text_of))
        stretches = AsIter(candidates | "Stretches" >> beam.FlatMap(lambda pair: pair[1]))
        shared = AsSingleton(
            once | "Shared" >> beam.Map(lambda _, all: own_prose.shared_stretches(all), stretches)
        )
        questioned = (
            texts
            | "Questioned" >> beam.Filter(lambda text: not text.facts.author)
            | "CutQuestioned" >> beam.Map(own_prose.questioned_prose, recurring, shared, settings)
            | "AsAny" >> beam.Map(lambda text: text)  # Flink merges only what has one coder.
        )
        return (known, questioned) | beam.Flatten(), unusable


def _text_of(found: Any) -> Any:
    return tag_rejection(found[0])


def _prepare(given: Any, settings: VerifierSettings) -> Any:
    is_known, text = given
    name = text.document.name
    if is_known and not text.author:
        return tag_rejection(
            Rejection(text.work, name, f"{name}: a candidate's text needs an author")
        )
    return run_or_reject(
        lambda: clean_and_summarize(text, settings), text.work, name, "texts_prepared"
    )


# --- Ranking the candidates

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

    Parameters
    ----------
    judge, source
        As for `Verify`.
    open_set
        Whether to allow that none of the candidates wrote a text.
    reference
        As for `Verify`. The batch is the candidates' texts.
    place
        What errors call the candidates.
    keep_details
        Whether to output `AttributedInDetail`.

    Examples
    --------
    >>> rows, rejections = (known, questioned) | Attribute(load_judge())  # doctest: +SKIP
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
        settings = settings_of(judge, "Attribute")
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

        trials = AsList(rankings | "Trials" >> beam.FlatMap(held_out_trials))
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


@dataclass(eq=False)
class RankCandidates(Stage):
    """Compares the questioned texts, and some held-out works, with every candidate's pool.

    In: ``(texts, roster)``, from `PrepareTexts`.
    Out: a ``Ranking`` for each query; and each text's ``(TextSummary, CountedText)``.

    A worker holds one shard of the candidates, and the queries stream past it.
    """

    settings: VerifierSettings
    reference: Reference | None = None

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
    return settings.comparer(roster.language, reference_in(packed, roster.language))


def _encoded(text: CleanedText, roster: CandidateRoster, *model: Any) -> Iterator[Any]:
    if not text.facts.author or text.facts.key in roster.works:
        yield text, candidates.count_text(text, _comparer(roster, *model))


def _queries(counted: Any, roster: CandidateRoster) -> Iterator[Any]:
    text, sample = counted
    return candidates.queries_of(text, sample, roster)


def _pooled(group: Any, roster: CandidateRoster) -> Any:
    author, texts = group
    shard = roster.authors[author] // candidates.SHARD_SIZE
    return str(shard), candidates.pool_candidate(author, texts, roster)


def _ranked(shard: Any, queries: Iterable[Any], *model: Any) -> Iterator[Any]:
    count("shards_compared")
    for ranking in candidates.rank_shard(shard[1], queries, _comparer(*model)):
        yield ascii(ranking.query), ranking


def _row(joined: Any, decider: Decider) -> Any:
    (text,), (ranking,) = joined[1]
    count("texts_ranked")
    return decider.row(text, ranking)


# --- Reasons, the tree and the files

Pairs = Mapping[str, list[str]]
"""By a questioned text's id, its first two candidates."""


class GiveReasons(Stage):
    """Compares the questioned texts ``ids`` with their two best candidates.

    In: ``(texts, attributions)``.
    Out: ``(id, rows)``, where the rows are the text's ``reasons``.
    """

    def __init__(self, ids: Iterable[str], families: tuple[str, ...]) -> None:
        super().__init__()
        self.ids = frozenset(sorted(ids)[: reasons.MAX_TEXTS])
        self.families = families

    def expand(self, inputs: tuple[PCollection[CleanedText], PCollection[Row]]) -> PCollection[Any]:
        texts, rows = inputs
        best = AsList(rows | "FirstTwo" >> beam.FlatMap(self._first_two))
        once = texts.pipeline | beam.Impulse()
        pairs = AsSingleton(once | "Pairs" >> beam.Map(lambda _, all: dict(all), best))
        sides = (
            texts | "Questioned" >> beam.FlatMap(_questioned, pairs),
            texts
            | "Excerpts" >> beam.FlatMap(_excerpts, pairs)
            | "ByAuthor" >> beam.GroupByKey()
            | "ToTexts" >> beam.FlatMap(_to_texts, pairs),
        )
        return sides | Join() | "Reasons" >> beam.FlatMap(_reasons, pairs, self.families)

    def _first_two(self, row: Row) -> Iterator[Any]:
        if row["id"] in self.ids and wording.is_ranked(row):
            yield row["id"], [entry["author"] for entry in row["ranking"][:2]]


class BuildTree(Stage):
    """Clusters the candidates' works and the first of the questioned texts ``ids``.

    In: ``(roster, rankings, samples)``.
    Out: one ``TextTree``.
    """

    def __init__(self, ids: Iterable[str], families: tuple[str, ...]) -> None:
        super().__init__()
        self.ids = frozenset(sorted(ids)[:MAX_QUESTIONED])
        self.families = families

    def expand(self, inputs: tuple[PCollection[Any], ...]) -> PCollection[TextTree]:
        roster, rankings, samples = inputs
        shown = rankings | "Shown" >> beam.Filter(
            lambda each, ids: each.query.work in ids, self.ids
        )
        leaves = AsSingleton(roster | "Leaves" >> beam.Map(leaves_shown, AsList(shown)))
        pools = (
            samples
            | "ToLeaves" >> beam.FlatMap(self._leaf, leaves).with_output_types(tuple[str, Any])
            | beam.GroupByKey()
            | "Pool" >> beam.Map(_pooled_leaf)
        )
        return roster | "Cluster" >> beam.Map(self._tree, AsList(pools))

    def _leaf(self, counted: Any, leaves: Mapping[Any, Leaf]) -> Iterator[Any]:
        facts, sample = counted
        is_asked = not facts.author and facts.work in self.ids
        if leaf := Leaf(facts.work, "") if is_asked else leaves.get(facts.key):
            yield ascii(leaf), (leaf, sample)

    def _tree(self, roster: CandidateRoster, pools: list[Any]) -> TextTree:
        return grow_tree(dict(pools), Comparer(roster.language, families=self.families))


class WriteAttributions(Stage):
    """Stages the attributions of the texts ``ids``, their summary and the report.

    In: `AttributedInDetail`, and the rejections.
    Out: ``Staged``, for `Publish`.
    """

    def __init__(
        self,
        folder: RunFolder,
        corpus: CorpusListing,
        ids: Iterable[str],
        families: tuple[str, ...],
    ) -> None:
        super().__init__()
        self.folder, self.families = folder, families
        self.listed = {entry.author or "" for entry in corpus.entries}
        self.notes = corpus.notes
        self.ids = sorted(set(ids))[: max(reasons.MAX_TEXTS, MAX_QUESTIONED)]

    def expand(
        self, inputs: tuple[AttributedInDetail, PCollection[Rejection]]
    ) -> PCollection[Staged]:
        (rows, summary, prepared, rankings, samples), rejections = inputs
        why = (prepared.texts, rows) | GiveReasons(self.ids, self.families)
        grown = (prepared.roster, rankings, samples) | BuildTree(self.ids, self.families)
        lists = map(AsList, (rows, prepared.facts, rejections))
        return summary | "Stage" >> beam.FlatMap(
            self._stage, *lists, AsDict(why), AsSingleton(grown)
        )

    def _stage(
        self,
        summary: Row,
        rows: list[Row],
        facts: list[TextSummary],
        rejections: list[Rejection],
        why: Mapping[str, list[Row]],
        grown: TextTree,
    ) -> Iterator[Any]:
        lost = decision.unranked_warnings(self.listed - {each.author for each in facts})
        warnings = [*map(str, lost), *summary["warnings"], *self.notes]
        summary = summary | {"rejected": len(rejections), "warnings": warnings}
        rows = [
            row | {"reasons": why.get(row["id"])} for row in sorted(rows, key=lambda r: r["id"])
        ]
        files = attribution_files(summary, rows, grown, rejections)
        hashes = dict(sorted((each.path, each.sha256) for each in facts))
        yield from stage_results(self.folder, files, rejections, input_sha256=hashes)


def _pooled_leaf(group: Any) -> Any:
    leaves, samples = zip(*group[1], strict=True)
    return leaves[0], pool_counts(samples).counts


def _questioned(text: CleanedText, pairs: Pairs) -> Iterator[tuple[str, CleanedText]]:
    if not text.facts.author and text.facts.work in pairs:
        yield text.facts.work, text


def _excerpts(text: CleanedText, pairs: Pairs) -> Iterator[tuple[str, reasons.CandidateExcerpt]]:
    if any(text.facts.author in pair for pair in pairs.values()):
        yield text.facts.author, reasons.excerpt_of(text)


def _to_texts(grouped: tuple[str, Iterable[Any]], pairs: Pairs) -> Iterator[tuple[str, Any]]:
    author, excerpts = grouped
    chosen = reasons.sample_excerpts(excerpts)
    return ((id, (author, chosen)) for id, pair in pairs.items() if author in pair)


def _reasons(
    joined: tuple[str, Any], pairs: Pairs, families: tuple[str, ...]
) -> Iterator[tuple[str, list[dict[str, Any]]]]:
    id, (texts, candidates) = joined
    by_author = dict(candidates)
    for text in texts:
        count("texts_explained")
        found = reasons.reasons_for(text, [by_author[author] for author in pairs[id]], families)
        yield id, found.rows(*pairs[id])
