"""The config keys that decide a verdict."""

import hashlib
from typing import Annotated, Literal, Self

from pydantic import Field, model_validator

from samehand.stylometry.core.settings import Settings, names_from
from samehand.stylometry.features.views import FAMILIES
from samehand.stylometry.methods.knn_settings import KnnSettings
from samehand.stylometry.methods.registry import METHODS
from samehand.stylometry.reference.sampling import ReferenceSettings
from samehand.stylometry.text.cleaning import CleaningSettings

METHOD_VERSION = 1
"""Rises whenever the same texts and settings would get another verdict."""

MethodNames = Annotated[tuple[str, ...], names_from(METHODS)]


class VerifierSettings(Settings):
    language: str | None = Field(
        default=None, description="An ISO 639 code; null for metadata or detection"
    )
    seed: int = Field(default=0, ge=0, description="Seeds all sampling")
    min_words: int = Field(default=30, ge=1, description="A shorter text is rejected")
    short_words: int = Field(default=200, ge=0, description="A shorter text gets a warning")
    methods: MethodNames = Field(
        default=("cohort",), min_length=1, description="The methods to fuse"
    )
    fallback_methods: MethodNames = Field(
        default=("background", "variation"),
        description="Where a method lacks its reference, the first of these that can run stands in",
    )
    families: Annotated[tuple[str, ...], names_from(FAMILIES)] = Field(
        default=tuple(FAMILIES),
        min_length=1,
        description="What cohort, background and variation look at",
    )
    decision: Literal["calibrated", "vote"] = Field(
        default="calibrated", description="vote: the k-NN majority, with no likelihood ratio"
    )
    undecided_below: float | None = Field(
        default=None,
        ge=0,
        description="Undecided where |log10 LR| is less; null for the calibration's own",
    )
    cleaning: CleaningSettings = CleaningSettings()
    reference: ReferenceSettings = ReferenceSettings()
    knn: KnnSettings = KnnSettings()

    @model_validator(mode="after")
    def _can_decide(self) -> Self:
        if self.decision == "vote" and self.methods not in (("knn",), ("knn_matched",)):
            raise ValueError("decision: vote takes methods: [knn] or [knn_matched]")
        if any(METHODS[name].needs == "reference" for name in self.fallback_methods):
            raise ValueError("fallback_methods must not need a reference")
        return self

    @property
    def needs_reference(self) -> bool:
        return any(METHODS[name].needs == "reference" for name in self.methods)

    @property
    def possible_methods(self) -> tuple[str, ...]:
        may_lack = any(METHODS[name].needs for name in self.methods)
        return tuple(dict.fromkeys(self.methods + self.fallback_methods * may_lack))

    def methods_given(
        self, *, reference: bool, background: bool, doubted: bool = False
    ) -> tuple[str, ...]:
        """The methods that run on a case that has, or lacks, these things. A ``doubted`` reference
        is used, but a stand-in runs too."""
        have = {None: True, "reference": reference, "background": background}
        able = [name for name in self.methods if have[METHODS[name].needs]]
        if doubted or len(able) < len(self.methods):
            able += [name for name in self.fallback_methods if have[METHODS[name].needs]][:1]
        return tuple(sorted(set(able)))

    def signature(self, methods: tuple[str, ...]) -> str:
        """Changes with any setting that moves these methods' figures far enough to need a refit."""
        parts = [self.cleaning.diacritics, str(self.cleaning.non_words)]
        if any(METHODS[name].chunk for name in methods):
            parts.append(self.knn.model_dump_json(exclude={"threshold"}))
        return hashlib.sha256(" ".join(parts).encode()).hexdigest()[:12]
