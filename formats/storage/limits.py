"""Limits on the size and depth of inputs, and errors for files that cannot be read."""

import re

from samehand.formats.storage.files import Storage, is_storage_fault, with_retries
from samehand.stylometry.core.errors import InputError, RunError

MEGABYTE = 1 << 20

DOCUMENT_BYTES = 64 * MEGABYTE
"""One document as stored, or one line of a pairs file."""
DOCUMENT_PART_BYTES = 128 * MEGABYTE
"""The XML inside a .docx or .odt, unpacked."""
PDF_PAGES = 5_000
TABLE_BYTES = 256 * MEGABYTE
"""A manifest, a truth file or an answers file."""
JSON_BYTES = 256 * MEGABYTE
EXPORT_BYTES = 1024 * MEGABYTE
"""The messages that are pooled by sender at once, each with `BYTES_PER_MESSAGE` for its record."""
BYTES_PER_MESSAGE = 400
YAML_BYTES = 2 * MEGABYTE
YAML_VALUES = 1_000_000
"""Counted with every alias expanded."""
PATH_LENGTH = 255
"""A longer cell or string that names no file is taken for a text."""
NESTING = 64
ARCHIVE_DEPTH = 3
ARCHIVE_EXPANSION = 200
"""The largest compression ratio allowed. Prose has about 3."""
INNER_ARCHIVE_BYTES = 4096 * MEGABYTE
INNER_ARCHIVES = 1000
BYTES_PER_INNER_ARCHIVE = 500
"""More than `INNER_ARCHIVES` nested archives are allowed if they average this size."""
ZIPPED_TABLE_BYTES = 8 * MEGABYTE
ZIPPED_TABLE_EXPANSION = 30
"""The largest compression ratio for tables over `ZIPPED_TABLE_BYTES`, which are costly to parse."""
PATH_CHARACTERS = 1024
"""The name of an archive's member."""
COLUMNS = 2000
"""A manifest or a table of texts. A feature table may have any number."""
EMPTY_CELLS = 2_000_000
"""The implicit cells of a feature table, as in a sparse ARFF file."""
PROBLEM_DOCUMENTS = 10_000
PROBLEM_BYTES = 256 * MEGABYTE
ROWS = 200_000
"""The rows of a table, or messages of a mailbox, that are allowed whatever the file's size."""
BYTES_PER_ROW = 16
"""More rows than `ROWS` are allowed if they average this many stored bytes."""

_CONTROL = re.compile("[\x00-\x1f\x7f-\x9f]")
_FIRST_READ_BYTES = 1 << 16


def check_size(name: str, size: int, limit: int) -> None:
    """Raises ``InputError`` if ``size`` is over ``limit``; both are in bytes."""
    if size > limit:
        raise InputError(f"{name}: is over the limit of {limit // MEGABYTE} MB; split it")


def check_rows(name: str, rows: int, stored_bytes: int) -> None:
    """Raises `InputError` for a file with implausibly many rows for its size."""
    if rows > ROWS and rows * BYTES_PER_ROW > stored_bytes:
        raise InputError(
            f"{name}: has over {ROWS:,} rows with next to nothing in them; remove the empty ones"
        )


def check_problem(name: str, documents: int, size: int = 0) -> None:
    """Refuses a problem whose documents, which are all held at once, are too many or too large."""
    if documents > PROBLEM_DOCUMENTS or size > PROBLEM_BYTES:
        raise InputError(
            f"{name}: has over {PROBLEM_DOCUMENTS:,} documents or {PROBLEM_BYTES // MEGABYTE} MB "
            "in one problem; give fewer known documents"
        )


def check_unpacked(name: str, unpacked_bytes: int, stored_bytes: int) -> None:
    """Refuses a Parquet file that unpacks to far more than prose does."""
    if unpacked_bytes > max(TABLE_BYTES, stored_bytes * ARCHIVE_EXPANSION):
        raise InputError(
            f"{name}: would unpack to over {ARCHIVE_EXPANSION} times its size; "
            "if you trust it, save it as JSON Lines"
        )


def unreadable_error(path: str, error: OSError) -> InputError:
    """Returns the `InputError` for a file that could not be read.

    If the storage itself failed, raises `RunError` instead, so that a good file is not rejected.
    """
    if is_storage_fault(error):
        raise storage_error(path, error) from error
    if isinstance(error, FileNotFoundError):
        return InputError(f"{path}: no such file; check the path")
    if isinstance(error, IsADirectoryError):
        return InputError(f"{path}: is a folder; give a file")
    return InputError(f"{path}: cannot be read ({one_line(error.strerror or error)})")


def storage_error(path: str, error: OSError) -> RunError:
    """Returns the error for a disk or bucket that keeps failing."""
    return RunError(f"{path}: its storage failed ({one_line(error.strerror or error)}); run again")


def one_line(cause: object, length: int = 200) -> str:
    """Shortens and escapes a library's message or a user's value, for quoting in an error."""
    text = " ".join(str(cause).split())
    text = _CONTROL.sub(lambda found: ascii(found[0])[1:-1], text[: length + 1])
    return text if len(text) <= length else text[: length - 1] + "…"


def read_limited(storage: Storage, path: str, limit: int) -> bytes:
    """Reads a file, with retries. Raises `InputError` if that fails or it is over ``limit``."""
    if "\0" in path:
        raise InputError(f"{path!r}: is not a usable path")

    def read() -> bytes:
        with storage.open(path) as stream:
            data = stream.read(_FIRST_READ_BYTES)
            if len(data) == _FIRST_READ_BYTES:
                check_size(path, storage.size(path), limit)
                data += stream.read(limit + 1 - len(data))
        return data

    try:
        data = with_retries(read)
    except OSError as error:
        raise unreadable_error(path, error) from error
    check_size(path, len(data), limit)
    return data
