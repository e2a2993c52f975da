"""Verifies only the problems for which no stored result will do."""

from collections.abc import Iterable, Iterator, Mapping, Sequence
from typing import Any, NamedTuple

import apache_beam as beam
from apache_beam.pvalue import AsDict, PCollection, TaggedOutput

from samehand.formats.storage.run_folder import RunFolder, Staged
from samehand.formats.stored.state import files
from samehand.stylometry.core.records import Problem, Rejection
from samehand.stylometry.core.references import Source
from samehand.stylometry.reevaluation.basis import Basis, reference_digest
from samehand.stylometry.reevaluation.keys import Names, named, nameless
from samehand.stylometry.verifier.verdicts import Judge, Verdict
from samehand.transforms.io.storage import BeamStorage
from samehand.transforms.routing import REJECTED, Join, routed
from samehand.transforms.stage import Stage, count
from samehand.transforms.verification.reference import Reference
from samehand.transforms.verification.verify import Verify

_STORED, _NAMES, _WORK, _RESULTS = "stored", "names", "work", "results"


class Reverified(NamedTuple):
    """What `Reverify` gives."""

    verdicts: PCollection[Verdict]
    rejections: PCollection[Rejection]
    results: PCollection[Verdict]
    """Each distinct verdict, with its content's key for an id and no file names."""
    work: PCollection[tuple[str, int]]
    """``("recomputed", count)`` and ``("reused", count)``."""
    references: PCollection[tuple[str, str]]
    """``(language, digest)``."""


class Reverify(Stage):
    """Gives the verdicts of a fresh run, but verifies only problems that have no stored result.

    In: normalized ``Problem``.
    Out: `Reverified`.

    ``stored`` names the files that `WriteStoredResults` wrote in an earlier run.
    """

    def __init__(
        self,
        judge: Judge,
        basis: Basis,
        stored: Sequence[str],
        reference: Reference | None,
        source: str,
    ) -> None:
        super().__init__()
        self.judge = judge
        self.basis = basis
        self.stored = stored
        self.reference = reference
        self.source = source

    def expand(self, problems: PCollection[Problem]) -> Reverified:
        root = problems.pipeline
        cohorts = self.reference or root | "NoReference" >> beam.Create([])
        digests = cohorts | "Digests" >> beam.Map(_digest)
        keyed = problems | "Key" >> beam.Map(_keyed, self.basis, AsDict(digests))
        stored = root | "Files" >> beam.Create(self.stored) | "ReadStored" >> beam.FlatMap(_read)
        sorted_out = (
            (keyed, stored)
            | "LookUp" >> Join()
            | "SortOut" >> beam.FlatMap(_sort_out).with_outputs(_STORED, _NAMES, main="new")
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


class WriteStoredResults(Stage):
    """Stages the results that the next run may reuse, in ``shards`` files.

    In: `Reverified.results`.
    Out: ``Staged``, for `Publish`.
    """

    def __init__(self, folder: RunFolder, shards: int) -> None:
        super().__init__()
        self.folder = folder
        self.shards = shards

    def expand(self, results: PCollection[Verdict]) -> PCollection[Staged]:
        return (
            results
            | "Shard" >> beam.Map(_sharded, self.shards)
            | beam.GroupByKey()
            | "Stage" >> beam.Map(_stage, self.folder)
        )


def _digest(cohort: tuple[str, bytes]) -> tuple[str, str]:
    return cohort[0], reference_digest(cohort[1])


def _keyed(problem: Problem, basis: Basis, digests: Mapping[str, str]) -> tuple[str, Any]:
    bare = nameless(problem, basis, digests.get(problem.language or ""))
    return bare.id, (bare, Names.of(problem))


def _read(path: str) -> Iterator[tuple[str, Any]]:
    yield from map(_by_key, files.read_results(BeamStorage(), path))


def _by_key(result: Verdict | Rejection) -> tuple[str, Any]:
    return result.id, result


def _sort_out(joined: tuple[str, Any]) -> Iterator[Any]:
    key, (uses, stored) = joined
    known = next(iter(stored), None)
    for number, (problem, names) in enumerate(uses):
        yield TaggedOutput(_NAMES, (key, names))
        if number == 0:
            yield TaggedOutput(_STORED, (key, known)) if known else problem


def _name(joined: tuple[str, Any]) -> Iterator[Any]:
    uses, stored, computed = map(list, joined[1])
    (result,) = (*stored, *computed)
    yield from (routed(named(result, names)) for names in uses)
    if isinstance(result, Verdict):
        yield TaggedOutput(_RESULTS, result)
        work = "reused" if stored else "recomputed"
        count(f"problems_{work}", len(uses))
        yield TaggedOutput(_WORK, (work, len(uses)))


def _sharded(result: Verdict, shards: int) -> tuple[int, Any]:
    return int(result.id, 16) % shards, result


def _stage(shard: tuple[int, Iterable[Any]], folder: RunFolder) -> Any:
    return folder.stage(files.results_name(shard[0]), files.results_bytes(shard[1])), {}
