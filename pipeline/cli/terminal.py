"""Writes to the terminal: results on standard output, everything else on standard error."""

import io
import json
import logging
import sys
import unicodedata
from collections.abc import Sequence
from typing import Any, TextIO


def inert(text: str) -> str:
    """Spells out control characters, so that a file's name cannot drive the terminal."""
    return "".join(
        ascii(char)[1:-1] if unicodedata.category(char) in ("Cc", "Cf", "Cs", "Zl", "Zp") else char
        for char in text
    )


class InertFormatter(logging.Formatter):
    """Log messages quote ids and file names too."""

    def formatMessage(self, record: logging.LogRecord) -> str:
        """The message on one line."""
        return inert(super().formatMessage(record))

    def formatException(self, ei: Any) -> str:
        """The traceback, with only its own line ends left as they are."""
        return "\n".join(map(inert, super().formatException(ei).split("\n")))


def log_to_terminal() -> None:
    """Shows errors that are logged on standard error, unless logging is set up already."""
    handler = logging.StreamHandler()
    handler.setFormatter(InertFormatter("%(name)s: %(message)s"))
    logging.basicConfig(level=logging.ERROR, handlers=[handler])


def redirect_in_utf8() -> None:
    """Windows would write to a file or a pipe in a code page, which lacks most letters."""
    for stream in (sys.stdout, sys.stderr):
        if isinstance(stream, io.TextIOWrapper) and not stream.isatty():
            stream.reconfigure(encoding="utf-8", errors=stream.errors)


def _write(line: str, stream: TextIO) -> None:
    encoding = stream.encoding or "utf-8"
    print(
        inert(line).encode(encoding, "backslashreplace").decode(encoding), file=stream, flush=True
    )


def say(line: str) -> None:
    """One line of progress, warning or error."""
    _write(line, sys.stderr)


def show(line: str = "") -> None:
    """One line of the result."""
    _write(line, sys.stdout)


def show_json(result: Any) -> None:
    """The result as JSON, in ASCII."""
    print(json.dumps(result, indent=2, allow_nan=False))


def show_table(header: Sequence[str], rows: Sequence[Sequence[object]]) -> None:
    """The first column is set left and the others right; floats get three decimals."""
    cells = [list(header), *([_cell(value) for value in row] for row in rows)]
    widths = [max(map(len, column)) for column in zip(*cells, strict=True)]
    for first, *rest in cells:
        figures = [cell.rjust(width) for cell, width in zip(rest, widths[1:], strict=True)]
        show("  ".join([first.ljust(widths[0]), *figures]).rstrip())


def _cell(value: object) -> str:
    if value is None:
        return "-"
    return f"{value:.3f}" if isinstance(value, float) else inert(str(value))
