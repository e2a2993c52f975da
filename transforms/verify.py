"""The transforms from problems to verdicts, in the order in which `Verify` applies them."""

from collections.abc import Iterable, Iterator, Mapping
from dataclasses import dataclass
from itertools import chain, islice
from typing import Any, NamedTuple, TypeAlias

import apache_beam as beam
from apache_beam.pvalue import AsDict, AsIter, PCollection, TaggedOutput
from apache_beam.transforms.window import GlobalWindows

from samehand.formats.documents import read_document
from samehand.formats.inputs.objects import as_problem
from samehand.stylometry.core.errors import InputError
from samehand.stylometry.core.records import Document, Problem, Rejection
from samehand.stylometry.core.references import Source
from samehand.stylometry.evaluation.summary import Outcome, summarize
from samehand.stylometry.verifier.filtering import is_measurable, keep_own_prose
from samehand.stylometry.verifier.in_process import MEASURE_BATCH
from samehand.stylometry.verifier.measuring import Measurement, measure
from samehand.stylometry.verifier.normalizing import normalize
from samehand.stylometry.verifier.pieces import (
    PackedPiece,
    Piece,
    ProblemHeader,
    Slot,
    assemble,
    cut,
    extract,
    extract_all,
)
from samehand.stylometry.verifier.settings import VerifierSettings
from samehand.stylometry.verifier.verdicts import Judge, Verdict
from samehand.transforms.io.storage import BeamStorage
from samehand.transforms.reference import (
    BuildReference,
    Reference,
    as_side_input,
    reference_in,
    references_from_side_input,
)
from samehand.transforms.stage import (
    REJECTED,
    Stage,
    count,
    flat_map_in_batches,
    run_or_reject,
    split_rejections,
)

# --- Cleaning


@dataclass(eq=False)
class Normalize(Stage):
    """Cleans the texts of problems, and settles each problem's language.

    In: ``Problem``, whose texts may also be plain strings, or paths of files.
    Out: the cleaned ``Problem``; and a ``Rejection`` for each that cannot be used.
    """

    takes_windows = True

    settings: VerifierSettings

    def expand(
        self, problems: PCollection[Problem]
    ) -> tuple[PCollection[Problem], PCollection[Rejection]]:
        return split_rejections(problems, flat_map_in_batches(_normalize, settings=self.settings))


def _normalize(problem: Problem, settings: VerifierSettings) -> Iterator[Any]:
    def read(path: str) -> list[Document]:
        return [read_document(BeamStorage(), path)]

    yield run_or_reject(
        lambda: normalize(as_problem(problem, read), settings),
        str(problem.id),
        problem.path,
        "problems_normalized",
    )


@dataclass(eq=False)
class KeepOwnProse(Stage):
    """Removes shared text and non-prose.

    In: normalized ``Problem``.
    Out: the same ``Problem``, each document with its filtered text and what was removed.

    ``reference`` is what `BuildReference` gives. It knows which passages recur across authors.
    """

    settings: VerifierSettings
    reference: Reference | None = None

    def expand(self, problems: PCollection[Problem]) -> PCollection[Problem]:
        packed = as_side_input(self.reference)
        return problems | flat_map_in_batches(_keep, settings=self.settings, packed=packed)


def _keep(
    problem: Problem, settings: VerifierSettings, packed: Mapping[str, bytes]
) -> Iterator[Problem]:
    kept = keep_own_prose(problem, settings, reference_in(packed, problem.language or ""))
    if not is_measurable(kept):
        count("problems_with_too_little_prose")
    yield kept


# --- Counting

KeyedPiece = tuple[str, tuple[Any, Any]]
"""A digest of a piece's content; then the packed ``Piece``, and the fields of its ``Slot``."""


@dataclass(eq=False)
class Chunk(Stage):
    """Cuts each problem into pieces: its whole texts, and the chunks that a method asks for.

    In: normalized ``Problem``.
    Out: a `KeyedPiece` for each piece. Equal pieces have equal keys.
    """

    settings: VerifierSettings

    def expand(self, problems: PCollection[Problem]) -> PCollection[KeyedPiece]:
        return problems | flat_map_in_batches(_cut, settings=self.settings)


def _cut(problem: Problem, settings: VerifierSettings) -> Iterator[tuple[str, Any]]:
    pieces = list(cut(problem, settings))
    count("pieces_cut", len(pieces))
    for piece, slot in pieces:
        # Beam encodes a plain tuple itself, but would pickle a named one.
        yield piece.key, (piece.packed(), tuple(slot))


CountedPiece = tuple[str, tuple[Any, Any, Any]]
"""A problem's id; then the fields of a ``Slot``, the counts of the piece that belongs there, and
the piece itself if it has yet to be counted."""

# Of packed text. A longer piece is worth spreading over the workers, even within one problem.
_MAX_BYTES_DEFERRED = 20_000
# Counting a shorter piece again, in a batch, costs less than shuffling its counts.
_MAX_BYTES_RECOUNTED = 2_000


@dataclass(eq=False)
class ExtractFeatures(Stage):
    """Counts each distinct long piece once, however many problems have it.

    In: `KeyedPiece`, from `Chunk`.
    Out: a `CountedPiece` for each use of a piece.

    Counts are over ten times the size of their text in a shuffle. So `Score` is left to count a
    piece of under about 700 words, and one of under about 7,000 that only one problem has.

    ``reference`` is what `BuildReference` gives; its vocabulary decides what is counted.
    """

    settings: VerifierSettings
    reference: Reference | None = None

    def expand(self, pieces: PCollection[KeyedPiece]) -> PCollection[CountedPiece]:
        return (
            pieces
            | "GroupByText" >> beam.GroupByKey()
            | "Count" >> beam.FlatMap(_extract, self.settings, as_side_input(self.reference))
        )


def _extract(
    group: tuple[str, Any], settings: VerifierSettings, packed: Mapping[str, bytes]
) -> Iterator[tuple[str, Any]]:
    uses = iter(group[1])
    first_two = list(islice(uses, 2))
    piece = first_two[0][0]
    if len(piece[0]) <= (_MAX_BYTES_DEFERRED if len(first_two) == 1 else _MAX_BYTES_RECOUNTED):
        counts, deferred = None, piece
    else:
        counts, deferred = _counts_of(piece, settings, packed), None
    for _, slot in chain(first_two, uses):
        yield Slot(*slot).problem_id, (slot, counts, deferred)


def _counts_of(piece: PackedPiece, settings: VerifierSettings, packed: Mapping[str, bytes]) -> Any:
    """Returns the piece's encodings, or the ``InputError`` with which a method refuses it."""
    whole = Piece.unpacked(piece)
    # Outside the `try`, so that a damaged reference fails the run and rejects no problem.
    reference = reference_in(packed, whole.language)
    count("pieces_counted")
    try:
        return extract(whole, settings, reference)
    except InputError as error:
        return error  # `Score` rejects the piece's problems, once they are whole.


CountedProblem = tuple[str, Iterable[tuple[Any, Any, Any]]]
"""A problem's id; then what a `CountedPiece` holds, for each of its pieces."""


class GroupByProblem(Stage):
    """Gathers the counted pieces of each problem.

    In: `CountedPiece`, from `ExtractFeatures`.
    Out: one `CountedProblem` for each id.
    """

    def expand(self, counted: PCollection[CountedPiece]) -> PCollection[CountedProblem]:
        return counted | beam.GroupByKey()


# --- Scoring

# Bounds the memory that problems with many texts take while they wait.
_MAX_PIECES_HELD = 256
_Pieces = list[tuple[Slot, Any]]


@dataclass(eq=False)
class Score(Stage):
    """Runs the methods, which compare the questioned text with the known ones.

    In: `CountedProblem`, from `GroupByProblem`.
    Out: a ``Measurement`` with each problem's scores; and a ``Rejection`` for each problem that
    a method refuses or that shares its id with another.

    ``source`` is what verdicts will say of where ``reference`` came from.
    """

    settings: VerifierSettings
    reference: Reference | None = None
    source: str = Source.NONE

    def expand(
        self, problems: PCollection[CountedProblem]
    ) -> tuple[PCollection[Measurement], PCollection[Rejection]]:
        scorer = _Measure(self.settings, self.source)
        return split_rejections(problems, beam.ParDo(scorer, as_side_input(self.reference)))


class _Measure(beam.DoFn):
    """Scores problems in batches, since one matrix product is far cheaper than one each."""

    def __init__(self, settings: VerifierSettings, source: str) -> None:
        self._settings, self._source = settings, source

    def start_bundle(self) -> None:
        self._held: list[_Pieces] = []

    def process(self, problem: tuple[str, Any], packed: Mapping[str, bytes]) -> Iterator[Any]:
        self._references = references_from_side_input(self._source, packed)
        pieces = [
            (Slot(*slot), Piece.unpacked(deferred) if deferred else counts)
            for slot, counts, deferred in problem[1]
        ]
        if fault := _fault_in(pieces):
            yield from _rejections(pieces, fault)
            return
        # Loaded now, so that a damaged reference fails the run and rejects no problem.
        self._references.for_language(_headers(pieces)[0].language)
        self._held.append(pieces)
        if len(self._held) >= MEASURE_BATCH or sum(map(len, self._held)) > _MAX_PIECES_HELD:
            yield from self.finish_bundle()

    def finish_bundle(self) -> Iterator[Any]:
        held, self._held = self._held, []
        if held:
            yield from self._measured(held)

    def _measured(self, problems: list[_Pieces]) -> list[Any]:
        try:
            cases = [assemble(pieces, self._settings.seed) for pieces in self._counted(problems)]
            found = measure(cases, self._settings, self._references)
        except InputError as error:
            if len(problems) == 1:
                return _rejections(problems[0], str(error))
            # One at a time, to find which of them is at fault.
            return [result for pieces in problems for result in self._measured([pieces])]
        count("problems_measured", len(found))
        return [GlobalWindows.windowed_value(each) for each in found]

    def _counted(self, problems: list[_Pieces]) -> list[_Pieces]:
        """Encodes the pieces that `ExtractFeatures` deferred, and puts their counts in place."""
        deferred = [each for pieces in problems for _, each in pieces if isinstance(each, Piece)]
        found = extract_all(deferred, self._settings, self._references.for_language)
        count("pieces_counted", len(found))
        return [
            [(slot, found[each] if isinstance(each, Piece) else each) for slot, each in pieces]
            for pieces in problems
        ]


def _headers(pieces: _Pieces) -> list[ProblemHeader]:
    return [slot.header for slot, _ in pieces if slot.header]


def _fault_in(pieces: _Pieces) -> str | None:
    headers = _headers(pieces)
    if len(headers) > 1:
        return f"{len(headers)} problems have the id {headers[0].id}; give each its own"
    return next((str(counts) for _, counts in pieces if isinstance(counts, InputError)), None)


def _rejections(pieces: _Pieces, reason: str) -> list[TaggedOutput]:
    rejections = [Rejection(header.id, header.path, reason) for header in _headers(pieces)]
    count("rejections", len(rejections))
    return [TaggedOutput(REJECTED, GlobalWindows.windowed_value(each)) for each in rejections]


# --- Verdicts and metrics


@dataclass(eq=False)
class Decide(Stage):
    """Turns each problem's figures into a verdict. ``judge`` is what `load_judge` gives.

    In: ``Measurement``, from `Score`.
    Out: ``Verdict``.
    """

    takes_windows = True

    judge: Judge

    def expand(self, measured: PCollection[Measurement]) -> PCollection[Verdict]:
        return measured | "Verdict" >> flat_map_in_batches(_decide, judge=self.judge)


def _decide(measurement: Measurement, judge: Judge) -> Iterator[Verdict]:
    verdict = judge.decide(measurement)
    count(f"verdicts_{verdict.verdict}")
    yield verdict


Truth: TypeAlias = PCollection[tuple[str, bool]]
"""Each problem's id, and whether one author wrote both sides."""
Summary: TypeAlias = PCollection[dict[str, Any]]
"""One element, as in ``summary.json``."""


@dataclass(eq=False)
class Summarize(Stage):
    """Counts the verdicts, and works out the metrics of those whose truth is known.

    In: ``(verdicts, rejections, truth)``.
    Out: one dict, as in ``summary.json``.

    This is the only step of a verification that sees the truth, besides the report on it.
    """

    seed: int = 0

    def expand(self, inputs: tuple[PCollection[Verdict], PCollection[Rejection], Truth]) -> Summary:
        verdicts, rejections, truth = inputs
        outcomes = verdicts | "Outcomes" >> beam.Map(Outcome.of)
        sides = AsIter(outcomes), AsIter(rejections), AsDict(truth)
        once = verdicts.pipeline | "Once" >> beam.Impulse()
        return once | "Metrics" >> beam.Map(_summarize, *sides, self.seed)


def _summarize(
    _: bytes,
    outcomes: Iterable[Outcome],
    rejections: Iterable[Rejection],
    truth: Mapping[str, bool],
    seed: int,
) -> dict[str, Any]:
    return summarize(outcomes, (each.id for each in rejections), truth, seed)


# --- The whole path


class Verified(NamedTuple):
    """What `Verify` gives. Each problem ends in one of the two."""

    verdicts: PCollection[Verdict]
    rejections: PCollection[Rejection]


class VerifiedWithReference(NamedTuple):
    """What `Verify` gives with ``keep_reference``."""

    verdicts: PCollection[Verdict]
    rejections: PCollection[Rejection]
    reference: Reference
    """The reference that was used; empty if there was none."""


@dataclass(eq=False)
class Measure(Stage):
    """The steps from `KeepOwnProse` to `Score`, whose arguments it takes.

    In: normalized ``Problem``.
    Out: ``Measurement``; and ``Rejection``.
    """

    settings: VerifierSettings
    reference: Reference | None = None
    source: str = Source.NONE

    def expand(
        self, problems: PCollection[Problem]
    ) -> tuple[PCollection[Measurement], PCollection[Rejection]]:
        return (
            problems
            | KeepOwnProse(self.settings, self.reference)
            | Chunk(self.settings)
            | ExtractFeatures(self.settings, self.reference)
            | GroupByProblem()
            | Score(self.settings, self.reference, self.source)
        )


class Verify(Stage):
    """Says of each problem whether the author of its known texts wrote its questioned one.

    In: ``Problem``, each id once and in the global window.
    Out: `Verified`, a pair of ``(verdicts, rejections)``.

    Parameters
    ----------
    judge
        The result of `load_judge`, or a config.
    reference
        ``"batch"``, ``"none"``, or the output of `BuildReference` or `ReadReference`.
    source
        What the verdicts call a ``reference`` that is a PCollection.
    normalized
        Whether the problems have been through `Normalize`.
    keep_reference
        Whether to add the reference as a third output.

    Raises
    ------
    InputError
        If ``judge`` or ``reference`` is of another kind.

    Examples
    --------
    >>> problems, unread = pipeline | ReadProblems("problems/")  # doctest: +SKIP
    >>> verdicts, rejections = problems | Verify(load_judge())  # doctest: +SKIP
    """

    def __init__(
        self,
        judge: Judge | VerifierSettings,
        *,
        reference: Reference | str = Source.BATCH,
        source: str = Source.CORPUS,
        normalized: bool = False,
        keep_reference: bool = False,
    ) -> None:
        super().__init__()
        if not isinstance(judge, Judge | VerifierSettings):
            raise InputError(
                f"Verify takes a judge, not {type(judge).__name__}; "
                "pass load_judge(config) or load_judge(model=model)"
            )
        is_named = isinstance(reference, str) and reference in (Source.BATCH, Source.NONE)
        if not is_named and not isinstance(reference, PCollection):
            raise InputError(
                "reference is 'batch', 'none' or a PCollection; for a corpus or a list of texts, "
                "pass what BuildReference makes of them"
            )
        self.judge = judge if isinstance(judge, Judge) else Judge(judge)
        self.judge.check()
        self.reference = reference
        self.source = reference if isinstance(reference, str) else source
        self.normalized = normalized
        self.keep_reference = keep_reference

    def expand(self, problems: PCollection[Problem]) -> Verified | VerifiedWithReference:
        settings, unusable = self.judge.settings, None
        if not self.normalized:
            problems, unusable = problems | Normalize(settings)
        reference = self._reference_for(problems)
        figures, rejections = problems | Measure(settings, reference, self.source)
        verdicts = figures | Decide(self.judge)
        if unusable is not None:
            rejections = (unusable, rejections) | beam.Flatten()
        if not self.keep_reference:
            return Verified(verdicts, rejections)
        if reference is None:
            reference = problems.pipeline | "NoReference" >> beam.Create([])
        return VerifiedWithReference(verdicts, rejections, reference)

    def _reference_for(self, normalized: PCollection[Problem]) -> Reference | None:
        if not isinstance(self.reference, str):
            return self.reference
        if self.reference == Source.BATCH and self.judge.settings.needs_reference:
            return normalized | BuildReference(self.judge.settings)
        return None
