"""The k-NN verifier's config keys: every choice that its paper leaves open."""

from typing import Annotated, Any, Literal

from pydantic import Field, field_validator

from samehand.stylometry.core.settings import names_from
from samehand.stylometry.features.categories import CATEGORIES, CountingSettings, Limit, Parameters
from samehand.stylometry.features.distances import DISTANCES

_MOST_CHUNKS = 1000


def category_name(name: object) -> str:
    """``3`` and ``f3`` will do for ``F3``."""
    return f"F{name}" if str(name).isdecimal() else str(name).upper()


class KnnSettings(CountingSettings):
    """The config keys under ``knn``."""

    categories: Annotated[tuple[str, ...], names_from(CATEGORIES, category_name)] = Field(
        default=("F1", "F3", "F9"), description="The categories that vote; an odd number"
    )
    parameters: dict[str, Parameters] = Field(
        default={}, validate_default=True, description="n, k and top for each category"
    )
    chunks: int | None = Field(
        default=None,
        ge=2,
        le=_MOST_CHUNKS,
        description="Parts of the known text; null for one more than the documents",
    )
    min_chunks: int = Field(
        default=2, ge=2, le=_MOST_CHUNKS, description="Fewest parts, where `chunks` is null"
    )
    k: Limit = Field(
        default=None, ge=1, description="Neighbours in the inner distance; null for all"
    )
    distances: Annotated[tuple[str, ...], names_from(DISTANCES)] = Field(
        default=("manhattan",),
        description="One distance, or an odd number that vote within each category",
    )
    minkowski_p: float = Field(
        default=3, ge=1, le=20, description="The power of the Minkowski distance"
    )
    threshold: float = Field(
        default=1, gt=0, description="A category accepts if outer / inner <= this"
    )
    top_from: Literal["both", "known", "questioned"] = Field(
        default="known", description="The texts in which the most frequent features are counted"
    )
    relative_to: Literal["all", "top"] = Field(
        default="top",
        description="Frequencies are shares of all occurrences, or of the top features'",
    )

    @field_validator("categories", "distances")
    @classmethod
    def _odd(cls, names: tuple[str, ...]) -> tuple[str, ...]:
        if len(names) % 2 == 0:
            raise ValueError(f"a majority vote needs an odd number, and {len(names)} is even")
        return names

    @field_validator("parameters", mode="before")
    @classmethod
    def _with_defaults(cls, given: Any) -> Any:
        if not isinstance(given, dict):
            return given
        merged = {name: dict(category.defaults) for name, category in CATEGORIES.items()}
        for key, values in given.items():
            name = category_name(key)
            if name not in merged:
                raise ValueError(f"{key} is no category; they are F1 to F12")
            if not isinstance(values, dict | Parameters):
                raise ValueError(f"{key} takes keys, as in {key}.top=100")
            for parameter, value in dict(values).items():
                if value is None and parameter in ("n", "k"):
                    continue
                if parameter not in merged[name]:
                    raise ValueError(f"{name} takes {', '.join(merged[name])}, not {parameter}")
                merged[name][parameter] = value
        return merged
