"""Tables as a Python program has them: read from pandas or Arrow, and shown in a notebook."""

from collections.abc import Mapping, Sequence
from html import escape
from types import ModuleType
from typing import Any

from samehand.stylometry.core.errors import InputError

_MOST_ROWS_SHOWN, _MOST_ITEMS_SHOWN = 30, 3


def table_rows(given: Any) -> list[dict[str, Any]] | None:
    """The rows of a pandas, Polars or Arrow table, or None for anything else.

    A pandas index becomes a column if it has a name.
    """
    # Tables are told by their methods, so that no library has to be imported.
    if hasattr(given, "to_dicts"):
        return list(given.to_dicts())
    if hasattr(given, "to_pylist"):
        return list(given.to_pylist())
    if hasattr(given, "columns") and hasattr(given, "to_dict"):
        if named := [name for name in given.index.names if name and name not in given.columns]:
            given = given.reset_index(named)
        return list(given.astype(object).where(given.notna(), None).to_dict("records"))
    return None


def imported_pandas(instead: str) -> ModuleType:
    """pandas, which samehand does not require. Raises `InputError` if it is not installed."""
    try:
        import pandas
    except ImportError:
        raise InputError(f"to_pandas needs pandas; install it, or call {instead}") from None
    return pandas


def html_table(rows: Sequence[Mapping[str, Any]]) -> str:
    """The first rows, and how many there are if they are more."""
    if not rows:
        return "<p>There are no rows.</p>"
    head = "".join(f"<th>{escape(name)}</th>" for name in rows[0])
    cells = ((_cell(row.get(name)) for name in rows[0]) for row in rows[:_MOST_ROWS_SHOWN])
    body = "".join(f"<tr>{''.join(row)}</tr>" for row in cells)
    note = f"<p>The first {_MOST_ROWS_SHOWN} are shown; to_pandas() gives all {len(rows):,}.</p>"
    # The classes keep a notebook from reading the $ signs in a name as a formula.
    return (
        f'<table class="tex2jax_ignore mathjax_ignore"><thead><tr>{head}</tr></thead>'
        f"<tbody>{body}</tbody></table>{note if len(rows) > _MOST_ROWS_SHOWN else ''}"
    )


def _cell(value: Any) -> str:
    if isinstance(value, int | float):
        return f"<td>{_shown(value)}</td>"
    lines = value if isinstance(value, list) else [value]
    if lines[_MOST_ITEMS_SHOWN:] and isinstance(lines[0], Mapping):
        lines = [*lines[:_MOST_ITEMS_SHOWN], "…"]
    return f'<td style="text-align: left">{"<br>".join(map(_shown, lines))}</td>'


def _shown(value: Any) -> str:
    """Of a record, such as a neighbour or a candidate, its first two fields."""
    if isinstance(value, Mapping):
        return " ".join(map(_shown, list(value.values())[:2]))
    if isinstance(value, float):
        return f"{value:.3f}"
    return "" if value is None else escape(str(value))
