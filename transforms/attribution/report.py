"""What the command adds to the attributions: reasons, a tree, and the files."""

from collections.abc import Iterable, Iterator, Mapping
from typing import Any

import apache_beam as beam
from apache_beam.pvalue import AsDict, AsList, AsSingleton, PCollection

from samehand.formats.inputs.corpus import CorpusListing
from samehand.formats.outputs.attribution_folder import attribution_files
from samehand.formats.outputs.results import stage_results
from samehand.formats.storage.run_folder import RunFolder, Staged
from samehand.stylometry.attribution import cautions, reasons, tree, wording
from samehand.stylometry.attribution.candidates import CandidateRoster, pooled
from samehand.stylometry.attribution.decision import Row
from samehand.stylometry.attribution.texts import CleanedText, TextSummary
from samehand.stylometry.core.records import Rejection
from samehand.stylometry.model.comparer import Comparer
from samehand.transforms.attribution.attribute import AttributedInDetail
from samehand.transforms.routing import Join
from samehand.transforms.stage import Stage, count

Pairs = Mapping[str, list[str]]
"""By a questioned text's id, its first two candidates."""


class GiveReasons(Stage):
    """Compares the questioned texts ``ids`` with their two best candidates.

    In: ``(texts, attributions)``.
    Out: ``(id, rows)``, where the rows are the text's ``reasons``.
    """

    def __init__(self, ids: Iterable[str], families: tuple[str, ...]) -> None:
        super().__init__()
        self.ids = frozenset(sorted(ids)[: reasons.MOST_TEXTS])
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


class GrowTree(Stage):
    """Clusters the candidates' works and the first of the questioned texts ``ids``.

    In: ``(roster, rankings, samples)``.
    Out: one ``Tree``.
    """

    def __init__(self, ids: Iterable[str], families: tuple[str, ...]) -> None:
        super().__init__()
        self.ids = frozenset(sorted(ids)[: tree.MOST_QUESTIONED])
        self.families = families

    def expand(self, inputs: tuple[PCollection[Any], ...]) -> PCollection[tree.TextTree]:
        roster, rankings, samples = inputs
        shown = rankings | "Shown" >> beam.Filter(
            lambda each, ids: each.query.work in ids, self.ids
        )
        leaves = AsSingleton(roster | "Leaves" >> beam.Map(tree.leaves_shown, AsList(shown)))
        pools = (
            samples
            | "ToLeaves" >> beam.FlatMap(self._leaf, leaves).with_output_types(tuple[str, Any])
            | beam.GroupByKey()
            | "Pool" >> beam.Map(_pooled_leaf)
        )
        return roster | "Cluster" >> beam.Map(self._tree, AsList(pools))

    def _leaf(self, counted: Any, leaves: Mapping[Any, tree.Leaf]) -> Iterator[Any]:
        facts, sample = counted
        is_asked = not facts.author and facts.work in self.ids
        if leaf := tree.Leaf(facts.work, "") if is_asked else leaves.get(facts.key):
            yield ascii(leaf), (leaf, sample)

    def _tree(self, roster: CandidateRoster, pools: list[Any]) -> tree.TextTree:
        return tree.grow_tree(dict(pools), Comparer(roster.language, families=self.families))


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
        self.ids = sorted(set(ids))[: max(reasons.MOST_TEXTS, tree.MOST_QUESTIONED)]

    def expand(
        self, inputs: tuple[AttributedInDetail, PCollection[Rejection]]
    ) -> PCollection[Staged]:
        (rows, summary, prepared, rankings, samples), rejections = inputs
        why = (prepared.texts, rows) | GiveReasons(self.ids, self.families)
        grown = (prepared.roster, rankings, samples) | GrowTree(self.ids, self.families)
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
        grown: tree.TextTree,
    ) -> Iterator[Any]:
        lost = cautions.about_lost(self.listed - {each.author for each in facts})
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
    return leaves[0], pooled(samples).counts


def _questioned(text: CleanedText, pairs: Pairs) -> Iterator[tuple[str, CleanedText]]:
    if not text.facts.author and text.facts.work in pairs:
        yield text.facts.work, text


def _excerpts(text: CleanedText, pairs: Pairs) -> Iterator[tuple[str, reasons.CandidateExcerpt]]:
    if any(text.facts.author in pair for pair in pairs.values()):
        yield text.facts.author, reasons.excerpt_of(text)


def _to_texts(grouped: tuple[str, Iterable[Any]], pairs: Pairs) -> Iterator[tuple[str, Any]]:
    author, excerpts = grouped
    chosen = reasons.standing_for(excerpts)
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
