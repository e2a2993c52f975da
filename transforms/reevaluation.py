"""The transforms that ``reevaluate`` adds to a verification: reuse, comparison and commit."""

import shutil
from collections.abc import Callable, Collection, Iterable, Iterator, Mapping, Sequence
from dataclasses import dataclass
from typing import Any, NamedTuple

import apache_beam as beam
from apache_beam.pvalue import AsDict, AsIter, AsList, PCollection, TaggedOutput

from samehand.formats.persistence import state as files
from samehand.formats.persistence.locks import check_held
from samehand.formats.persistence.model import StoredReference
from samehand.formats.persistence.state import (
    ALERTS,
    FOR_NEXT_RUN,
    FORMAT,
    SECTION,
    Plan,
    State,
    describe_changes,
    record_section,
)
from samehand.formats.storage.run_folder import RunFolder, Staged, facts_of, json_bytes
from samehand.stylometry.core.records import Problem, Rejection
from samehand.stylometry.core.references import Source
from samehand.stylometry.tasks.reevaluation import (
    Basis,
    LedgerEntry,
    ProblemNames,
    content_digest,
    reference_digest,
    with_names,
    without_names,
)
from samehand.stylometry.verifier.settings import VerifierSettings
from samehand.stylometry.verifier.verdicts import NO_ANSWER, Judge, Verdict
from samehand.transforms.io.publish import Publish
from samehand.transforms.io.storage import BeamStorage
from samehand.transforms.reference import BuildReference, ReadReference, Reference
from samehand.transforms.stage import REJECTED, Join, Stage, count, tag_rejection
from samehand.transforms.verify import Summary, Verify

_STORED, _NAMES, _WORK, _RESULTS = "stored", "names", "work", "results"


class Reverified(NamedTuple):
    """The outputs of `Reverify`."""

    verdicts: PCollection[Verdict]
    rejections: PCollection[Rejection]
    results: PCollection[Verdict]
    """The verdicts to cache, each with its content key as id and without file names."""
    work: PCollection[tuple[str, int]]
    """``("recomputed", count)`` and ``("reused", count)``."""
    references: PCollection[tuple[str, str]]
    """``(language, digest)``."""


@dataclass(eq=False)
class Reverify(Stage):
    """Gives the verdicts of a fresh run, but verifies only problems that have no stored result.

    In: normalized ``Problem``.
    Out: `Reverified`.

    ``stored`` names the files that `WriteStoredResults` wrote in an earlier run.
    """

    judge: Judge
    basis: Basis
    stored: Sequence[str]
    reference: Reference | None
    source: str

    def expand(self, problems: PCollection[Problem]) -> Reverified:
        root = problems.pipeline
        references = self.reference or root | "NoReference" >> beam.Create([])
        digests = references | "Digests" >> beam.Map(_digest)
        keyed = problems | "Key" >> beam.Map(_keyed, self.basis, AsDict(digests))
        stored = root | "Files" >> beam.Create(self.stored) | "ReadStored" >> beam.FlatMap(_read)
        sorted_out = (
            (keyed, stored)
            | "LookUp" >> Join()
            | "SortOut" >> beam.FlatMap(_split_cached).with_outputs(_STORED, _NAMES, main="new")
        )
        verify = Verify(
            self.judge,
            reference=self.reference or Source.NONE,
            source=self.source,
            normalized=True,
        )
        verdicts, rejections = sorted_out.new | verify
        computed = (
            (verdicts, rejections) | "Computed" >> beam.Flatten() | "ByKey" >> beam.Map(_by_key)
        )
        out = (
            (sorted_out[_NAMES], sorted_out[_STORED], computed)
            | Join()
            | "Name" >> beam.FlatMap(_name).with_outputs(REJECTED, _WORK, _RESULTS, main="verdicts")
        )
        work = out[_WORK] | "CountWork" >> beam.CombinePerKey(sum)
        return Reverified(out.verdicts, out[REJECTED], out[_RESULTS], work, digests)


@dataclass(eq=False)
class WriteStoredResults(Stage):
    """Stages the results that the next run may reuse, in ``shards`` files.

    In: `Reverified.results`.
    Out: ``Staged``, for `Publish`.
    """

    folder: RunFolder
    shards: int

    def expand(self, results: PCollection[Verdict]) -> PCollection[Staged]:
        return (
            results
            | "Shard" >> beam.Map(_sharded, self.shards)
            | beam.GroupByKey()
            | "Stage" >> beam.Map(_stage, self.folder)
        )


def _digest(reference: tuple[str, bytes]) -> tuple[str, str]:
    language, packed = reference
    return language, reference_digest(packed)


def _keyed(problem: Problem, basis: Basis, digests: Mapping[str, str]) -> tuple[str, Any]:
    bare = without_names(problem, basis, digests.get(problem.language or ""))
    return bare.id, (bare, ProblemNames.of(problem))


def _read(path: str) -> Iterator[tuple[str, Any]]:
    yield from map(_by_key, files.read_results(BeamStorage(), path))


def _by_key(result: Verdict | Rejection) -> tuple[str, Any]:
    return result.id, result


def _split_cached(joined: tuple[str, Any]) -> Iterator[Any]:
    key, (uses, stored) = joined
    known = next(iter(stored), None)
    for number, (problem, names) in enumerate(uses):
        yield TaggedOutput(_NAMES, (key, names))
        if number == 0:
            yield TaggedOutput(_STORED, (key, known)) if known else problem


def _name(joined: tuple[str, Any]) -> Iterator[Any]:
    uses, stored, computed = map(list, joined[1])
    (result,) = (*stored, *computed)
    yield from (tag_rejection(with_names(result, names)) for names in uses)
    if isinstance(result, Verdict):
        yield TaggedOutput(_RESULTS, result)
        work = "reused" if stored else "recomputed"
        count(f"problems_{work}", len(uses))
        yield TaggedOutput(_WORK, (work, len(uses)))


def _sharded(result: Verdict, shards: int) -> tuple[int, Any]:
    return int(result.id, 16) % shards, result


def _stage(shard: tuple[int, Iterable[Any]], folder: RunFolder) -> Any:
    return folder.stage(files.results_name(shard[0]), files.results_bytes(shard[1])), {}


@dataclass(eq=False)
class PinnedReference(Stage):
    """Reads the ``pinned`` reference, and builds one only for languages that it lacks.

    In: normalized ``Problem``.
    Out: `Reference`.
    """

    pinned: Mapping[str, StoredReference]
    settings: VerifierSettings

    def expand(self, problems: PCollection[Problem]) -> Reference:
        others = problems | "OtherLanguages" >> beam.Filter(_is_outside, sorted(self.pinned))
        kept = problems.pipeline | ReadReference(self.pinned)
        return (kept, others | BuildReference(self.settings)) | beam.Flatten()


def _is_outside(problem: Problem, languages: Collection[str]) -> bool:
    return problem.language not in languages


AlertCheck = Callable[[Mapping[str, Any]], list[dict[str, Any]]]
"""Gives the alerts for what ``changes.json`` holds."""


@dataclass(eq=False)
class CompareRuns(Stage):
    """Stages what has changed since the run before, the alerts, and the ledger for the next run.

    In: ``(problems as read, verdicts, rejections, summary, work, references)``; the last two are
    as in `Reverified`.
    Out: ``Staged``, for `Publish`.
    """

    folder: RunFolder
    plan: Plan
    check: AlertCheck

    def expand(
        self,
        inputs: tuple[
            PCollection[Problem],
            PCollection[Verdict],
            PCollection[Rejection],
            Summary,
            PCollection[tuple[str, int]],
            PCollection[tuple[str, str]],
        ],
    ) -> PCollection[Staged]:
        problems, verdicts, rejections, summary, work, references = inputs
        sides = (
            AsIter(problems | "Contents" >> beam.Map(_content)),
            AsIter(verdicts | "Answers" >> beam.Map(_answer)),
            AsIter(rejections),
            AsDict(work),
            AsDict(references),
        )
        return summary | "Stage" >> beam.FlatMap(
            _stage_changes, *sides, self.folder, self.plan, self.check
        )


def _content(problem: Problem) -> tuple[str, str]:
    return problem.id, content_digest(problem)


def _answer(verdict: Verdict) -> tuple[str, str, float]:
    return verdict.id, verdict.verdict, verdict.score


def _stage_changes(
    summary: dict[str, Any],
    contents: Iterable[tuple[str, str]],
    answers: Iterable[tuple[str, str, float]],
    rejections: Iterable[Rejection],
    work: Mapping[str, int],
    references: Mapping[str, str],
    folder: RunFolder,
    plan: Plan,
    check: AlertCheck,
) -> Iterator[Any]:
    digests = dict(contents)
    # As in answers.txt, a verdict wins over a rejection that shares its id.
    now = [LedgerEntry(each.id, digests.get(each.id), "rejected", NO_ANSWER) for each in rejections]
    now += [LedgerEntry(id, digests[id], verdict, score) for id, verdict, score in answers]
    before = files.read_ledger(folder.storage, plan.previous) if plan.previous else []
    changes = describe_changes(plan, before, now, summary, work, references)
    changes["alerts"] = check(changes)
    count("alerts", len(changes["alerts"]))

    yield folder.stage(files.LEDGER, files.ledger_bytes(now)), {}
    section = record_section(plan, changes, references)
    yield folder.stage(files.CHANGES, json_bytes(changes)), {SECTION: section}
    if changes["alerts"]:
        alerts = {"format": FORMAT} | {
            k: changes[k] for k in ("run", "previous", "alerts", "flips")
        }
        yield folder.stage(files.ALERTS, json_bytes(alerts)), {}


@dataclass(eq=False)
class FinishRun(Stage):
    """Checks that the state's lock is still held, and sets the run's exit status.

    In and out: ``Staged``, for `Publish`.

    A copy is published in ``out`` first. If that fails the run is not kept, so the next one
    reports the same changes: an alert may come twice, but is not lost.
    """

    state: State
    token: str
    folder: RunFolder
    alert_status: int
    out: RunFolder | None
    record: Mapping[str, Any]

    def expand(self, staged: PCollection[Staged]) -> PCollection[Staged]:
        once = staged.pipeline | "Once" >> beam.Impulse()
        set_status = beam.FlatMap(
            _set_status, AsList(staged), self.alert_status, self.state, self.token
        )
        with_status = once | "SetStatus" >> set_status
        if self.out is None:
            return with_status
        published = (
            with_status
            | "Spread" >> beam.Reshuffle()
            | "Copy" >> beam.FlatMap(_copy, self.folder, self.out)
            | "PublishCopy" >> Publish(self.out, self.record)
        )
        return published | "Then" >> beam.FlatMap(_all_of, AsList(with_status))


def _set_status(
    _: bytes, staged: list[Staged], alert_status: int, state: State, token: str
) -> Iterator[Any]:
    check_held(state, token)
    facts = facts_of(staged)
    names = {name for name, _facts in staged if name}
    if ALERTS in names:
        facts["status"] = alert_status
    yield None, facts
    yield from ((name, {}) for name in names)


def _copy(staged: Any, folder: RunFolder, out: RunFolder) -> Iterator[Any]:
    name = staged[0]
    if name and name.startswith(FOR_NEXT_RUN):
        return
    if name:
        with folder.storage.open(folder.staged_path(name)) as source, out.create(name) as target:
            shutil.copyfileobj(source, target)
    yield staged


def _all_of(_: str, staged: list[Any]) -> Iterator[Any]:
    yield from staged
