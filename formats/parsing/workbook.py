"""Excel and OpenDocument workbooks. A sheet is turned into CSV, and read as any other table."""

import functools
from collections.abc import Callable
from pathlib import Path

from samehand.formats.parsing.confined import run_parser
from samehand.formats.parsing.decoding import NotTextError, unix_lines
from samehand.formats.storage import limits
from samehand.stylometry.core.errors import InputError

MARKS = (b"PK\x03\x04", b"\xd0\xcf\x11\xe0")
"""How a workbook begins: as a zip file, or as one of Office's binary files."""

_SCRIPT = Path(__file__).with_name("calamine_script.py")
_LOCKED_OFFICE_FILE = "EncryptedPackage".encode("utf-16-le")
_FAULTS = {
    "locked": "is protected by a password; save a copy without one",
    "damaged": "is not a workbook, or is damaged or too large; save the table as .xlsx or CSV",
}


@functools.lru_cache(maxsize=1)  # A table is opened several times before its rows are read.
def sheets(data: bytes, name: str) -> dict[str, str]:
    """Each visible sheet that has cells, as CSV with ``\\n`` line ends, by the sheet's name.

    Formulas give their saved values, and dates are written as in ``2025-03-01 09:14:00``.
    Raises ``InputError``, naming ``name``, for a file that is locked, damaged or too large.
    """
    limits.check_size(name, len(data), limits.DOCUMENT_BYTES)
    found, characters = {}, 0
    for sheet in run_parser(_SCRIPT, data, name):
        if "fault" in sheet:
            fault = "locked" if _LOCKED_OFFICE_FILE in data else sheet["fault"]
            raise NotTextError(f"{name}: {_FAULTS[fault]}")
        characters += len(sheet["csv"])
        limits.check_size(f"{name}, unpacked", characters, limits.TABLE_BYTES)
        found[sheet["name"]] = unix_lines(sheet["csv"])
    return found


def choose_sheet(data: bytes, name: str, is_wanted: Callable[[str], object]) -> tuple[str, str]:
    """The name and the CSV of the one sheet whose CSV ``is_wanted``, or else of the first sheet.

    Raises ``InputError`` if several are, since one may be a draft or a copy of another.
    """
    found = list(sheets(data, name).items()) or [("", "")]
    wanted = [sheet for sheet in found if is_wanted(sheet[1])] if len(found) > 1 else []
    if len(wanted) > 1:
        names = limits.one_line(", ".join(repr(title) for title, _ in wanted), 100)
        raise InputError(
            f"{name}: has several sheets that could be the table ({names}); "
            "put the rows on one sheet, or hide the others"
        )
    return (wanted or found)[0]
