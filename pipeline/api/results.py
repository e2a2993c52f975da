"""What a job returns to a Python program: a dict that also converts to tables and shows itself."""

import io
import json
from collections.abc import Callable, Mapping, Sequence
from html import escape
from typing import TYPE_CHECKING, Any

from samehand.formats.reports.cluster import abridged
from samehand.formats.reports.figures.saving import Saved, file_names
from samehand.pipeline.api.tables import html_table, imported_pandas
from samehand.stylometry.core.errors import InputError

if TYPE_CHECKING:
    import pandas

_TEXT_COLUMNS = (
    "document",
    "candidate",
    "section",
    "start_section",
    "end_section",
    "Id",
    "Label",
    "Source",
    "Target",
    "author",
)
_INDEXES = ("text_id", "feature")
_MOST_COLUMNS_SHOWN, _MOST_FIGURES_SHOWN = 14, 4


class Results(dict[str, Any]):
    """The result of `attribute`, `cluster`, `link`, `segment` or `table`.

    As a dict, it has what ``summary.json`` has, and the job's rows. A notebook shows its warnings,
    its first rows and its figures.

    Attributes
    ----------
    files : list of str
        The names of the files that the job made.
    """

    def __init__(
        self,
        summary: Mapping[str, Any],
        main_table: str,
        files: Sequence[str],
        read: Callable[[str], bytes],
    ) -> None:
        super().__init__(summary)
        self.files, self._main_table, self._read = list(files), main_table, read

    @property
    def tables(self) -> dict[str, str]:
        """The file of each table that `to_pandas` takes. Parquet keeps the types, so it wins."""
        kinds = (".csv", ".jsonl", ".parquet")
        return {
            name.removesuffix(kind): name
            for kind in kinds
            for name in self.files
            if name.endswith(kind)
        }

    @property
    def figures(self) -> dict[str, Saved]:
        """Each figure by name. One shows itself, and has ``svg``, ``png`` and ``save(path)``."""
        names = (name.removesuffix(".png") for name in self.files if name.endswith(".png"))
        return {name: Saved(*map(self.read, file_names([name]))) for name in names}

    def read(self, name: str) -> bytes:
        """One of `files`, such as ``report.html``. Raises `InputError` for any other name."""
        if name not in self.files:
            raise InputError(f"there is no file {name!r}, only {', '.join(self.files)}")
        return self._read(name)

    def to_pandas(self, name: str | None = None) -> "pandas.DataFrame":
        """One of `tables`, by default the job's main one.

        Raises `InputError` if there is no such table, or pandas is not installed.
        """
        pandas, name = imported_pandas("read"), name or self._main_table
        if name not in self.tables:
            raise InputError(f"there is no table {name!r}, only {', '.join(sorted(self.tables))}")
        file = self.tables[name]
        if file.endswith(".csv"):
            # Or a candidate called "None", and a chapter called "1", would not stay text.
            text = dict.fromkeys(_TEXT_COLUMNS, str)
            return pandas.read_csv(io.BytesIO(self.read(file)), converters=text)
        if file.endswith(".jsonl"):
            return pandas.DataFrame(self._rows(name))
        table = pandas.read_parquet(io.BytesIO(self.read(file)))
        return table.set_index(table.columns[0]) if table.columns[0] in _INDEXES else table

    def _rows(self, name: str) -> list[dict[str, Any]]:
        if name == self._main_table and name in self:
            return list(self[name])
        file = self.tables[name]
        if file.endswith(".jsonl"):
            return list(map(json.loads, self.read(file).splitlines()))
        from pyarrow import parquet

        table = parquet.read_table(io.BytesIO(self.read(file)))
        return list(table.select(table.column_names[:_MOST_COLUMNS_SHOWN]).to_pylist())

    def _repr_html_(self) -> str:
        warnings = abridged(self.get("warnings", []))
        if rejected := len(self._rows("rejected")):
            warnings.append(f'{rejected:,} text(s) not used; see to_pandas("rejected")')
        items = "".join(f"<li>{escape(warning)}</li>" for warning in warnings)
        figures = list(self.figures.items())[:_MOST_FIGURES_SHOWN]
        return "".join(
            [
                f'<ul class="tex2jax_ignore mathjax_ignore">{items}</ul>' if items else "",
                html_table(self._rows(self._main_table)),
                f"<p>to_pandas takes {', '.join(sorted(self.tables))}.</p>",
                *(figure.html(name) for name, figure in figures),
            ]
        )

    def _repr_pretty_(self, printer: Any, _cycle: bool) -> None:
        """Or IPython would save the whole dict beside the table."""
        printer.text(f"<Results: tables {sorted(self.tables)}, figures {list(self.figures)}>")
