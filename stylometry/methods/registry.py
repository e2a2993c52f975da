"""Every method, by the name that a config gives it."""

from collections.abc import Callable, Sequence
from typing import Literal, NamedTuple, Protocol

from samehand.stylometry.core.cases import Case, Figures
from samehand.stylometry.methods import (
    background,
    cohort,
    compression,
    delta,
    impostors,
    knn,
    lambdag,
    tracing,
    unmasking,
    variation,
)
from samehand.stylometry.methods.knn_settings import KnnSettings


class MethodSettings(Protocol):
    @property
    def knn(self) -> KnnSettings: ...

    @property
    def families(self) -> tuple[str, ...]: ...


Measure = Callable[[Sequence[Case], MethodSettings], list[Figures]]
Chunker = Callable[[Sequence[str], str, KnnSettings], tuple[list[str], list[str]]]


class Method(NamedTuple):
    """``measure`` takes cases that share a language and a reference, and gives each its figures.

    Calibration weighs the figures whose names have no dot; the others are for people.
    """

    title: str
    measure: Measure
    needs: Literal["reference", "background"] | None = None
    chunk: Chunker | None = None


def _each(measure: Callable[[Case], Figures]) -> Measure:
    return lambda cases, _: [measure(case) for case in cases]


def _by_family(measure: Callable[[Case, tuple[str, ...]], Figures]) -> Measure:
    return lambda cases, settings: [measure(case, settings.families) for case in cases]


def _on_chunks(name: str) -> Measure:
    return lambda cases, settings: [
        knn.measure(case.chunks[f"{name}.known"], case.chunks[f"{name}.questioned"], settings.knn)
        for case in cases
    ]


METHODS = {
    "cohort": Method("Similarity among peers", lambda cases, _: cohort.measure(cases), "reference"),
    "impostors": Method("Impostors", _each(impostors.measure), "reference"),
    "delta": Method("Cosine Delta", _each(delta.measure), "reference"),
    "lambdag": Method("LambdaG", _each(lambdag.measure), "reference"),
    "background": Method(
        "Shared departures from usage", _by_family(background.measure), "background"
    ),
    "variation": Method("Differences beyond chance", _by_family(variation.measure)),
    "knn": Method("k-NN (2013)", _on_chunks("knn"), chunk=knn.paper_chunks),
    "knn_matched": Method(
        "Length-matched k-NN", _on_chunks("knn_matched"), chunk=knn.matched_chunks
    ),
    "tracing": Method("N-gram tracing", _each(tracing.measure)),
    "compression": Method("Compression", _each(compression.measure)),
    "unmasking": Method("Unmasking", _each(unmasking.measure)),
}
