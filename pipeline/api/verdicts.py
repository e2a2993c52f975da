"""The result of `verify_problems`: a list that also converts to a table and shows in a notebook."""

from collections import Counter
from collections.abc import Iterable, Sequence
from typing import TYPE_CHECKING, Any

from samehand.formats.reports.wording import LIMIT
from samehand.pipeline.api.tables import html_table, imported_pandas
from samehand.stylometry.core.records import Rejection
from samehand.stylometry.verifier.verdicts import Verdict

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
_NO_ANSWER = 0.5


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
        table = imported_pandas("to_arrow").DataFrame(
            map(_row, self.results), columns=list(_COLUMNS)
        )
        return table.astype({name: float for name, kind in _COLUMNS.items() if kind == _NUMBER})

    def __repr__(self) -> str:
        return f"<Verdicts: {self._tally()}>"

    def _repr_html_(self) -> str:
        return f"{html_table(list(map(_row, self.results)))}<p>{self._tally()}. {LIMIT}</p>"

    def _tally(self) -> str:
        counts = Counter(_row(each)["verdict"] for each in self.results)
        return ", ".join(f"{count} {name}" for name, count in sorted(counts.items())) or "none"


def _row(result: Verdict | Rejection) -> dict[str, Any]:
    row = {name: getattr(result, name, None) for name in _COLUMNS}
    if isinstance(result, Rejection):
        return row | {"verdict": _REJECTED, "score": _NO_ANSWER, "warnings": []}
    return row | {"reference": str(result.reference), "warnings": list(map(str, result.warnings))}
