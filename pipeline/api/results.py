"""What the API returns: lists and dicts that also convert to tables and show in a notebook."""

import io
import json
from collections import Counter
from collections.abc import Callable, Iterable, Mapping, Sequence
from html import escape
from types import ModuleType
from typing import TYPE_CHECKING, Any

from samehand.formats.outputs.cluster import abridge_warnings
from samehand.formats.reports.figures import SavedFigure, file_names
from samehand.formats.reports.wording import LIMIT
from samehand.stylometry.core.errors import InputError
from samehand.stylometry.core.records import Rejection
from samehand.stylometry.verifier.verdicts import NO_ANSWER, Verdict

if TYPE_CHECKING:
    import pandas
    import pyarrow


_REJECTED = "rejected"
_TEXT, _NUMBER, _TEXTS = "text", "number", "texts"
_COLUMNS = {
    "id": _TEXT,
    "verdict": _TEXT,
    "score": _NUMBER,
    "log10_lr": _NUMBER,
    "log10_lr_low": _NUMBER,
    "log10_lr_high": _NUMBER,
    "strength": _TEXT,
    "language": _TEXT,
    "reference": _TEXT,
    "warnings": _TEXTS,
    "reason": _TEXT,
}


class Verdicts(Sequence[Verdict]):
    """The verdicts, in the order of their problems.

    A problem that could not be used has no verdict. It is in ``rejections``, and in a table it is a
    row whose verdict is ``rejected``, so that a table has one row for each problem.
    """

    def __init__(self, results: Iterable[Verdict | Rejection]) -> None:
        self.results = list(results)
        """A verdict or a rejection for each problem."""
        self.rejections = [each for each in self.results if isinstance(each, Rejection)]
        self._verdicts = [each for each in self.results if isinstance(each, Verdict)]

    def __getitem__(self, index: Any) -> Any:
        return self._verdicts[index]

    def __len__(self) -> int:
        return len(self._verdicts)

    def __eq__(self, other: object) -> bool:
        return self.results == (other.results if isinstance(other, Verdicts) else other)

    def to_arrow(self) -> "pyarrow.Table":
        """An Arrow table with a row for each problem."""
        import pyarrow as pa

        types = {_TEXT: pa.string(), _NUMBER: pa.float64(), _TEXTS: pa.list_(pa.string())}
        schema = pa.schema({name: types[kind] for name, kind in _COLUMNS.items()})
        return pa.Table.from_pylist(list(map(_row, self.results)), schema)

    def to_pandas(self) -> "pandas.DataFrame":
        """A pandas table with a row for each problem."""
        table = _import_pandas("to_arrow").DataFrame(
            map(_row, self.results), columns=list(_COLUMNS)
        )
        return table.astype({name: float for name, kind in _COLUMNS.items() if kind == _NUMBER})

    def __repr__(self) -> str:
        return f"<Verdicts: {self._tally()}>"

    def _repr_html_(self) -> str:
        return f"{_html_table(list(map(_row, self.results)))}<p>{self._tally()}. {LIMIT}</p>"

    def _tally(self) -> str:
        counts = Counter(_row(each)["verdict"] for each in self.results)
        return ", ".join(f"{count} {name}" for name, count in sorted(counts.items())) or "none"


def _row(result: Verdict | Rejection) -> dict[str, Any]:
    row = {name: getattr(result, name, None) for name in _COLUMNS}
    if isinstance(result, Rejection):
        return row | {"verdict": _REJECTED, "score": NO_ANSWER, "warnings": []}
    return row | {"reference": str(result.reference), "warnings": list(map(str, result.warnings))}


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
_MAX_COLUMNS_SHOWN, _MAX_FIGURES_SHOWN = 14, 4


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
    def figures(self) -> dict[str, SavedFigure]:
        """Each figure by name. One shows itself, and has ``svg``, ``png`` and ``save(path)``."""
        names = (name.removesuffix(".png") for name in self.files if name.endswith(".png"))
        return {name: SavedFigure(*map(self.read, file_names([name]))) for name in names}

    def read(self, name: str) -> bytes:
        """One of `files`, such as ``report.html``. Raises `InputError` for any other name."""
        if name not in self.files:
            raise InputError(f"there is no file {name!r}, only {', '.join(self.files)}")
        return self._read(name)

    def to_pandas(self, name: str | None = None) -> "pandas.DataFrame":
        """One of `tables`, by default the job's main one.

        Raises `InputError` if there is no such table, or pandas is not installed.
        """
        pandas, name = _import_pandas("read"), name or self._main_table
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
        return list(table.select(table.column_names[:_MAX_COLUMNS_SHOWN]).to_pylist())

    def _repr_html_(self) -> str:
        warnings = abridge_warnings(self.get("warnings", []))
        if rejected := len(self._rows("rejected")):
            warnings.append(f'{rejected:,} text(s) not used; see to_pandas("rejected")')
        items = "".join(f"<li>{escape(warning)}</li>" for warning in warnings)
        figures = list(self.figures.items())[:_MAX_FIGURES_SHOWN]
        return "".join(
            [
                f'<ul class="tex2jax_ignore mathjax_ignore">{items}</ul>' if items else "",
                _html_table(self._rows(self._main_table)),
                f"<p>to_pandas takes {', '.join(sorted(self.tables))}.</p>",
                *(figure.html(name) for name, figure in figures),
            ]
        )

    def _repr_pretty_(self, printer: Any, _cycle: bool) -> None:
        """A short plain-text form, so that a notebook does not store the whole dict."""
        printer.text(f"<Results: tables {sorted(self.tables)}, figures {list(self.figures)}>")


# --- Tables in a notebook

_MAX_ROWS_SHOWN, _MAX_ITEMS_SHOWN = 30, 3


def _import_pandas(instead: str) -> ModuleType:
    """pandas, which samehand does not require. Raises `InputError` if it is not installed."""
    try:
        import pandas
    except ImportError:
        raise InputError(f"to_pandas needs pandas; install it, or call {instead}") from None
    return pandas


def _html_table(rows: Sequence[Mapping[str, Any]]) -> str:
    """The first rows, and how many there are if they are more."""
    if not rows:
        return "<p>There are no rows.</p>"
    head = "".join(f"<th>{escape(name)}</th>" for name in rows[0])
    cells = ((_cell(row.get(name)) for name in rows[0]) for row in rows[:_MAX_ROWS_SHOWN])
    body = "".join(f"<tr>{''.join(row)}</tr>" for row in cells)
    note = f"<p>The first {_MAX_ROWS_SHOWN} are shown; to_pandas() gives all {len(rows):,}.</p>"
    # The classes keep a notebook from reading the $ signs in a name as a formula.
    return (
        f'<table class="tex2jax_ignore mathjax_ignore"><thead><tr>{head}</tr></thead>'
        f"<tbody>{body}</tbody></table>{note if len(rows) > _MAX_ROWS_SHOWN else ''}"
    )


def _cell(value: Any) -> str:
    if isinstance(value, int | float):
        return f"<td>{_shown(value)}</td>"
    lines = value if isinstance(value, list) else [value]
    if lines[_MAX_ITEMS_SHOWN:] and isinstance(lines[0], Mapping):
        lines = [*lines[:_MAX_ITEMS_SHOWN], "…"]
    return f'<td style="text-align: left">{"<br>".join(map(_shown, lines))}</td>'


def _shown(value: Any) -> str:
    """Of a record, such as a neighbour or a candidate, its first two fields."""
    if isinstance(value, Mapping):
        return " ".join(map(_shown, list(value.values())[:2]))
    if isinstance(value, float):
        return f"{value:z.3f}"
    return "" if value is None else escape(str(value))
