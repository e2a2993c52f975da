"""The ``output.*`` and ``alerts.*`` keys, which affect no verdict."""

import re
from collections.abc import Iterator, Mapping
from typing import Annotated, Any

from pydantic import Field, field_validator

from samehand.formats.outputs import results
from samehand.formats.outputs.results import DEFAULT_VERDICT_FILES, FORMATS, VerdictFiles
from samehand.formats.outputs.verify import RunWriter
from samehand.formats.storage.run_folder import RunFolder
from samehand.stylometry.core.settings import Settings, names_from

_MAX_SHARDS = 10_000


class OutputSettings(Settings):
    """The ``output.*`` keys."""

    pan13: bool = Field(
        default=False, description="Also write answers-pan13.txt, as `ID Y|N|- SCORE`"
    )
    formats: Annotated[tuple[str, ...], names_from(FORMATS)] = Field(
        default=DEFAULT_VERDICT_FILES.formats,
        description="The verdict files to write: jsonl, csv, parquet",
    )
    shards: int = Field(
        default=DEFAULT_VERDICT_FILES.shards,
        ge=1,
        le=_MAX_SHARDS,
        description="Split each verdict file into this many, which workers write side by side",
    )
    bigquery: str | None = Field(
        default=None, description="Also append the verdicts to this table: PROJECT:DATASET.TABLE"
    )

    @field_validator("bigquery")
    @classmethod
    def _is_a_table(cls, table: str | None) -> str | None:
        if table is not None and not re.fullmatch(r"[\w.:-]+[:.]\w+\.[\w-]+", table):
            raise ValueError("is not a table; write it as PROJECT:DATASET.TABLE")
        return table

    @property
    def verdict_files(self) -> VerdictFiles:
        """The formats and shards in which verdicts are written."""
        return VerdictFiles(self.formats, self.shards)

    def file_names(self) -> list[str]:
        """Lists the files that a verification writes, except its reference and ``run.json``."""
        names = [name for name in results.NAMES if name not in DEFAULT_VERDICT_FILES.names()]
        names += self.verdict_files.names()
        if self.pan13:
            names.append(results.ANSWERS_PAN13)
        return names

    def writer(self, folder: RunFolder, record: Mapping[str, Any]) -> RunWriter:
        """Returns the writer of a verification's files."""
        return RunWriter(folder, record, self.pan13, self.verdict_files)


def _count(description: str) -> Any:
    return Field(default=None, ge=0, description=description)


def _fraction(description: str) -> Any:
    return Field(default=None, ge=0, le=1, description=description)


class MetricLimits(Settings):
    """A limit for each metric, or null for none."""

    accuracy: float | None = _fraction("The limit for accuracy")
    auc: float | None = _fraction("The limit for AUC")
    c_at_1: float | None = _fraction("The limit for c@1")
    final: float | None = _fraction("The limit for AUC times c@1")
    f1: float | None = _fraction("The limit for F1")


class AlertSettings(Settings):
    """The ``alerts.*`` keys. A null limit is not checked, and a value equal to its limit passes."""

    max_flipped: int | None = _count("Most verdicts that may change between two runs")
    max_flipped_share: float | None = _fraction("`max_flipped` as a share of the problems")
    max_reversed: int | None = _count("Most verdicts that may go from same to different, or back")
    max_removed: int | None = _count("Most problems that may vanish between two runs")
    max_rejected: int | None = _count("Most problems that a run may reject")
    max_drop: MetricLimits = MetricLimits()
    """How far a metric may fall between two runs."""
    minimum: MetricLimits = MetricLimits()
    """The least that a metric may be."""

    def crossed(self, changes: Mapping[str, Any]) -> list[dict[str, Any]]:
        """Returns an alert for each limit that is exceeded.

        ``changes`` is as in ``changes.json``.
        """
        return [
            {"key": f"alerts.{key}", "limit": limit, "value": value, "message": message}
            for key, limit, value, message in (*self._counts(changes), *self._metrics(changes))
        ]

    def _counts(self, changes: Mapping[str, Any]) -> Iterator[tuple[str, float, Any, str]]:
        flips = changes["flips"]
        reversals = [f for f in flips if {f["before"], f["after"]} == {"same", "different"}]
        share = len(flips) / (changes["compared"] or 1)
        for key, value, what in (
            ("max_flipped", len(flips), "verdicts that changed"),
            ("max_flipped_share", share, "share of verdicts that changed"),
            ("max_reversed", len(reversals), "verdicts that were reversed"),
            ("max_removed", len(changes["removed"]), "problems removed"),
            ("max_rejected", changes["rejected"], "problems rejected"),
        ):
            limit, shown = getattr(self, key), round(value, 6)
            if limit is not None and value > limit:
                yield key, limit, shown, f"{what}: {shown}, over the limit of {limit}"

    def _metrics(self, changes: Mapping[str, Any]) -> Iterator[tuple[str, float, Any, str]]:
        for group in ("max_drop", "minimum"):
            for name, limit in getattr(self, group).model_dump(exclude_none=True).items():
                key, found = f"{group}.{name}", changes["metrics"][name]
                now, drop = found["after"], -(found["change"] or 0)
                if now is None:
                    # Otherwise a missing truth file would silently disable the limit.
                    yield key, limit, None, f"{name} has a limit, but no truth to be measured on"
                elif group == "max_drop" and drop > limit:
                    yield key, limit, drop, f"{name} fell by {drop}, over the limit of {limit}"
                elif group == "minimum" and now < limit:
                    yield key, limit, now, f"{name} is {now}, under the limit of {limit}"
