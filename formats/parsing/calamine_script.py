"""Prints a workbook's visible sheets as CSV. `run_parser` runs it; it imports no samehand.

Input: the file. Output: a line of JSON for each sheet that has cells, with its ``name`` and its
``csv``, or one line with the ``fault`` for which the file is refused.
"""

import contextlib
import csv
import io
import json
import sys
from collections.abc import Iterator
from typing import Any

import python_calamine as calamine


def _cell_text(value: object) -> str:
    """Formats a cell. Whole numbers, such as ids, are stored as floats."""
    return str(int(value) if isinstance(value, float) and value.is_integer() else value)


def _rows(sheet: Any) -> list[list[Any]]:
    """Returns a sheet's rows, repeating a vertically merged cell in each of them."""
    rows: list[list[Any]] = sheet.to_python(skip_empty_area=False)
    with contextlib.suppress(calamine.CalamineError):  # Merged cells of .ods are unsupported.
        for (top, column), (bottom, _) in sheet.merged_cell_ranges or ():
            for row in rows[top + 1 : bottom + 1]:
                row[column : column + 1] = rows[top][column : column + 1]
    return rows


def _sheets(data: bytes) -> Iterator[dict[str, str]]:
    workbook = calamine.CalamineWorkbook.from_filelike(io.BytesIO(data))
    for metadata in workbook.sheets_metadata:
        is_visible = metadata.visible == calamine.SheetVisibleEnum.Visible
        if is_visible and metadata.typ == calamine.SheetTypeEnum.WorkSheet:
            rows, text = _rows(workbook.get_sheet_by_name(metadata.name)), io.StringIO()
            csv.writer(text).writerows(map(_cell_text, row) for row in rows)
            if rows:
                yield {"name": metadata.name, "csv": text.getvalue()}


if __name__ == "__main__":
    try:
        for found in _sheets(sys.stdin.buffer.read()):
            print(json.dumps(found))
    except MemoryError:
        raise
    except BaseException as error:  # A panic in Rust is no Exception.
        is_locked = isinstance(error, calamine.PasswordError)
        print(json.dumps({"fault": "locked" if is_locked else "damaged"}))
