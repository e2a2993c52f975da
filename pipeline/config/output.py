"""The config keys that choose what a run writes. None of them changes a verdict."""

import re
from collections.abc import Mapping
from typing import Annotated, Any

from pydantic import Field, field_validator

from samehand.formats.outputs import results
from samehand.formats.outputs.run_writer import RunWriter
from samehand.formats.outputs.verdict_files import FORMATS, PLAIN, VerdictFiles
from samehand.formats.storage.run_folder import RunFolder
from samehand.pipeline.status import Status
from samehand.stylometry.core.settings import Settings, names_from

_MOST_SHARDS = 10_000


class OutputSettings(Settings):
    """The ``output.*`` keys."""

    pan13: bool = Field(
        default=False, description="Also write answers-pan13.txt, as `ID Y|N|- SCORE`"
    )
    formats: Annotated[tuple[str, ...], names_from(FORMATS)] = Field(
        default=PLAIN.formats, description="The verdict files to write: jsonl, csv, parquet"
    )
    shards: int = Field(
        default=PLAIN.shards,
        ge=1,
        le=_MOST_SHARDS,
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
        """What a verification writes, besides its reference and ``run.json``."""
        names = [name for name in results.NAMES if name not in PLAIN.names()]
        names += self.verdict_files.names()
        if self.pan13:
            names.append(results.ANSWERS_PAN13)
        return names

    def writer(self, folder: RunFolder, record: Mapping[str, Any]) -> RunWriter:
        """What writes those files, for one case or for a batch."""
        return RunWriter(folder, record, self.pan13, int(Status.SOME_REJECTED), self.verdict_files)
