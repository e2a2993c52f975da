"""The transforms of ``study``: from texts to feature tables, classifiers and files."""

from collections.abc import Iterable, Iterator, Sequence
from dataclasses import dataclass, replace
from typing import Any

import apache_beam as beam
from apache_beam.pvalue import AsDict, AsList, AsSingleton, PBegin, PCollection, TaggedOutput

from samehand.formats.inputs import feature_table
from samehand.formats.inputs.corpus import CorpusListing
from samehand.formats.outputs.results import stage_results
from samehand.formats.outputs.study import study_files
from samehand.formats.storage.run_folder import RunFolder, Staged
from samehand.stylometry.core.errors import InputError
from samehand.stylometry.core.records import CorpusText, Rejection
from samehand.stylometry.tasks.study import groups
from samehand.stylometry.tasks.study.groups import Group
from samehand.stylometry.tasks.study.results import describe_study
from samehand.stylometry.tasks.study.settings import Scheme, StudySettings
from samehand.stylometry.tasks.study.table import (
    FeatureTable,
    InputFile,
    TextParts,
    TokenCounts,
    choose_markers,
    cut_text,
    marker_rates,
)
from samehand.stylometry.tasks.study.trials import Fit, StudyTrial, plan_trials, run_trials
from samehand.transforms.io.read import ReadCorpus
from samehand.transforms.io.storage import BeamStorage
from samehand.transforms.stage import Stage, count

Authors = Sequence[Sequence[str]]
_SOURCES = "sources"


@dataclass(eq=False)
class CorpusToGroups(Stage):
    """Cuts a corpus into tables of features.

    In: nothing.
    Out: a ``Group`` for each list of authors; and an ``InputFile`` for each text.
    """

    listing: CorpusListing
    authors: Authors
    test_works: Sequence[str]
    settings: StudySettings
    language: str | None = None

    def expand(self, root: PBegin) -> tuple[PCollection[Group], PCollection[InputFile]]:
        authors, settings = self.authors, self.settings
        texts, unread = root | ReadCorpus(self.listing)
        cut = texts | "Cut" >> beam.FlatMap(_cut, settings.words, self.language).with_outputs(
            _SOURCES, main="texts"
        )
        unread_sources = unread | "Unread" >> beam.Map(_unread)
        sources = (cut[_SOURCES], unread_sources) | "Sources" >> beam.Flatten()
        # Hold out only works that could be read, which is not known until now.
        held_out = AsSingleton(
            root
            | "Once" >> beam.Create([None])
            | "HoldOut" >> beam.Map(self._hold_out, AsList(sources))
        )
        chosen = (
            cut.texts
            | "Usage" >> beam.FlatMap(_training_usage, authors, held_out)
            | "AddUp" >> beam.CombinePerKey(TokenCounts.total)
            | "ChooseMarkers" >> beam.Map(_markers, settings.features)
        )
        made = (
            cut.texts
            | "Rates" >> beam.FlatMap(_rates, authors, AsDict(chosen))
            | "ByGroup" >> beam.GroupByKey()
            | "Balance" >> beam.Map(_group, authors, held_out, settings.seed)
        )
        return made, sources

    def _hold_out(self, _: None, sources: list[InputFile]) -> frozenset[str]:
        read = [(source.author, source.work) for source in sources if source.author]
        try:
            works = groups.works_of(read, self.authors)
            return groups.choose_test_works(works, self.test_works, self.settings.seed)
        except InputError as error:
            reasons = sorted(source.rejection.reason for source in sources if source.rejection)
            raise InputError("; ".join([str(error), *reasons[:1]])) from None


@dataclass(eq=False)
class TablesToGroups(Stage):
    """Reads a feature table, and perhaps a test table.

    In: nothing.
    Out: a ``Group`` for each list of authors; and an ``InputFile`` for each table.
    """

    path: str
    test_path: str | None
    authors: Authors
    test_works: Sequence[str]
    seed: int

    def expand(self, root: PBegin) -> tuple[PCollection[Group], PCollection[InputFile]]:
        read = beam.FlatMap(_read_tables, self.authors, self.test_works, self.seed)
        paths = root | beam.Create([(self.path, self.test_path)])
        outputs = paths | "Read" >> read.with_outputs(_SOURCES, main="groups")
        return outputs.groups, outputs[_SOURCES]


@dataclass(eq=False)
class RunGrid(Stage):
    """Fits every classifier with every discretizer.

    In: ``Group``.
    Out: a ``Fit`` for each classifier on each distinct table.
    """

    settings: StudySettings

    def expand(self, made: PCollection[Group]) -> PCollection[Fit]:
        return (
            made
            | "Schemes" >> beam.FlatMap(_with_schemes, self.settings)
            | "Spread" >> beam.Reshuffle()
            | "Discretize" >> beam.FlatMap(_keyed_trials, self.settings)
            | "ShareModels" >> beam.GroupByKey()
            | "Fit" >> beam.FlatMap(_fit, self.settings)
        )


@dataclass(eq=False)
class StageStudy(Stage):
    """Writes a study's files, ready to be published.

    In: ``Group``, ``Fit`` and ``InputFile``.
    Out: the staged files, for ``Publish``.
    """

    folder: RunFolder
    settings: StudySettings
    notes: Sequence[str]

    def expand(
        self, inputs: tuple[PCollection[Group], PCollection[Fit], PCollection[InputFile]]
    ) -> PCollection[Staged]:
        once = inputs[0].pipeline | "Once" >> beam.Create([None])
        return once | "Write" >> beam.FlatMap(self._write, *map(AsList, inputs))

    def _write(
        self, _: None, made: list[Group], fits: list[Fit], sources: list[InputFile]
    ) -> Iterator[Staged]:
        study = describe_study(made, fits, self.settings, sources, self.notes)
        hashes = dict(sorted((source.name, source.sha256) for source in sources if source.sha256))
        rejections = [source.rejection for source in sources if source.rejection]
        files = study_files(study, made)
        yield from stage_results(self.folder, files, rejections, input_sha256=hashes)


def _cut(text: CorpusText, words: int, language: str | None) -> Iterator[Any]:
    document = text.document
    try:
        cut = cut_text(text, words, language)
    except InputError as error:
        yield TaggedOutput(
            _SOURCES, _unread(Rejection(text.work, document.name, f"{document.name}: {error}"))
        )
        return
    count("texts_cut")
    yield cut
    source = InputFile(
        document.name,
        document.sha256,
        author=cut.author,
        work=cut.work,
        language=cut.language,
        is_short=cut.words_per_part < words,
        notes=tuple(f"{document.name}: {warning}" for warning in document.warnings),
    )
    yield TaggedOutput(_SOURCES, source)


def _unread(rejection: Rejection) -> InputFile:
    return InputFile(rejection.path, rejection=rejection)


def _numbers_of_groups(text: TextParts, authors: Authors) -> list[int]:
    return [number for number, names in enumerate(authors, 1) if text.author in names]


def _training_usage(
    text: TextParts, authors: Authors, held_out: frozenset[str]
) -> Iterator[tuple[int, TokenCounts]]:
    if text.work not in held_out:
        usage = TokenCounts.of(text)
        yield from ((number, usage) for number in _numbers_of_groups(text, authors))


def _markers(keyed: tuple[int, TokenCounts], features: int) -> tuple[int, tuple[str, ...]]:
    number, usage = keyed
    return number, choose_markers(usage, features)


def _rates(
    text: TextParts, authors: Authors, chosen: dict[int, tuple[str, ...]]
) -> Iterator[tuple[int, FeatureTable]]:
    for number in _numbers_of_groups(text, authors):
        yield number, marker_rates(text, chosen[number])


def _group(
    keyed: tuple[int, Iterable[FeatureTable]], authors: Authors, held_out: frozenset[str], seed: int
) -> Group:
    number, pieces = keyed
    ordered = sorted(pieces, key=lambda piece: (piece.works[0], piece.values.tolist()))
    training, test = groups.hold_out(FeatureTable.stack(ordered), held_out)
    return groups.make_group(number, authors[number - 1], training, test, seed)


def _read_tables(
    paths: tuple[str, str | None], authors: Authors, test_works: Sequence[str], seed: int
) -> Iterator[Any]:
    path, test_path = paths
    table, source = feature_table.read_feature_table(BeamStorage(), path)
    yield TaggedOutput(_SOURCES, source)
    test = None
    if test_path:
        test, source = feature_table.read_feature_table(BeamStorage(), test_path)
        test = feature_table.with_column_order(table.features, test, test_path)
        dropped = (f"{test_path}: {note}" for note in groups.untrained_authors(table, test))
        yield TaggedOutput(_SOURCES, replace(source, notes=(*source.notes, *dropped)))
    yield from groups.groups_from_tables(table, test, authors, test_works, seed)


def _with_schemes(group: Group, settings: StudySettings) -> list[tuple[Group, Scheme]]:
    return [(group, scheme) for scheme in settings.schemes()]


def _keyed_trials(
    cell: tuple[Group, Scheme], settings: StudySettings
) -> list[tuple[str, StudyTrial]]:
    return [(trial.fingerprint(), trial) for trial in plan_trials(*cell, settings)]


def _fit(keyed: tuple[str, Iterable[StudyTrial]], settings: StudySettings) -> list[Fit]:
    fits = run_trials(list(keyed[1]), settings)
    count("models_fitted", len(fits))
    return fits
