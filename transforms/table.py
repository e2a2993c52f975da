"""The transform of ``table``, which counts a collection into a frequency table."""

from collections import Counter
from collections.abc import Iterable, Iterator, Mapping, Sequence
from dataclasses import dataclass
from typing import Any, NamedTuple

import apache_beam as beam
from apache_beam.pvalue import AsDict, AsList, AsSingleton, PCollection

from samehand.formats.outputs.results import stage_results
from samehand.formats.outputs.table import table_files
from samehand.formats.storage.run_folder import RunFolder, Staged
from samehand.stylometry.core.cautions import Caution, about_document
from samehand.stylometry.core.errors import InputError
from samehand.stylometry.core.records import CorpusText, Rejection
from samehand.stylometry.tasks.tables import counting
from samehand.stylometry.tasks.tables.analyses import FrequencyTable, zeta
from samehand.stylometry.tasks.tables.counting import FrequencyRow, RowCounts, TableOptions, Totals
from samehand.transforms.collection import first_reason
from samehand.transforms.stage import Stage, count, split_rejections, tag_rejection


class _About(NamedTuple):
    id: str
    sha256: str
    language: str
    warnings: tuple[str, ...]


@dataclass(eq=False)
class WriteTable(Stage):
    """Counts the texts, chooses the columns, and stages the table's files.

    In: ``(texts, rejections)`` from `ReadCollection`.
    Out: ``Staged``, for `Publish`.

    One worker gathers each feature's totals, and the finished rows.
    """

    folder: RunFolder
    options: TableOptions
    seed: int
    notes: Sequence[str]

    def expand(
        self, inputs: tuple[PCollection[CorpusText], PCollection[Rejection]]
    ) -> PCollection[Staged]:
        texts, unusable = inputs
        samples, short = split_rejections(texts, beam.FlatMap(_samples, self.options, self.seed))
        columns = (
            samples
            | "Totals" >> beam.CombineGlobally(_AddUp())
            | "Columns" >> beam.Map(counting.features_to_count, self.options)
        )
        rows = samples | "Rows" >> beam.Map(counting.row_of, AsSingleton(columns))
        slices = (
            texts
            | "Slices" >> beam.FlatMap(counting.zeta_slices, self.options)
            | "SliceTotals" >> beam.CombinePerKey(_AddUp())
        )
        about = texts | "About" >> beam.Map(_about)
        rejections = (unusable, short) | beam.Flatten()
        lists = map(AsList, (rows, about, rejections))
        return columns | "Stage" >> beam.FlatMap(self._stage, *lists, AsDict(slices))

    def _stage(
        self,
        columns: list[str],
        rows: list[Any],
        about: list[Any],
        rejections: list[Rejection],
        slices: Mapping[int, Totals],
    ) -> Iterator[Any]:
        if not rows:
            raise InputError(f"no text could be counted{first_reason(rejections)}")
        if not columns:
            raise InputError("no feature is in that many rows; lower --culling")
        if self.options.zeta and len(slices) < 2:
            raise InputError(f"--zeta: a group has no usable text{first_reason(rejections)}")
        markers = zeta(slices[0], slices[1]) if slices else []
        notes = [*self.notes, *_warnings(sorted(about))]
        table = FrequencyTable(
            self.options, columns, sorted(rows, key=_order), markers, slices, notes
        )
        hashes = {each.id: each.sha256 for each in about}
        files = table_files(table, rejections)
        yield from stage_results(
            self.folder, files, rejections, input_sha256=dict(sorted(hashes.items()))
        )


def _order(row: FrequencyRow) -> tuple[str, int]:
    return row.text, row.number or 0


def _about(text: CorpusText) -> _About:
    return _About(text.work, text.document.sha256, text.language or "", text.document.warnings)


def _warnings(texts: Sequence[_About]) -> Iterator[str]:
    languages = Counter(text.language for text in texts)
    if len(languages) > 1:
        listed = ", ".join(f"{number} in {code}" for code, number in languages.most_common())
        yield str(Caution("mixed languages", f"the texts seem to be {listed}"))
    for text in texts:
        yield from (str(about_document(warning, text.id)) for warning in text.warnings)


def _samples(text: CorpusText, options: TableOptions, seed: int) -> Iterator[Any]:
    samples = counting.samples_of(text, options, seed)
    count("rows", len(samples))
    yield from samples
    if not samples:
        reason = f"too short: it has fewer than the {options.sample:,} words of one sample"
        yield tag_rejection(Rejection(text.work, text.document.name, reason))


class _AddUp(beam.CombineFn):
    def create_accumulator(self) -> Totals:
        return Totals()

    def add_input(self, totals: Totals, sampled: RowCounts) -> Totals:
        totals.add(sampled)
        return totals

    def merge_accumulators(self, parts: Iterable[Totals]) -> Totals:
        totals = Totals()
        for part in parts:
            totals.merge(part)
        return totals

    def extract_output(self, totals: Totals) -> Totals:
        return totals
