"""How large and how deep an input may be, and reading within those bounds."""

from samehand.formats.storage.files import Storage
from samehand.stylometry.core.errors import InputError

MEGABYTE = 1 << 20

DOCUMENT_BYTES = 64 * MEGABYTE
"""One document as stored, or one line of a pairs file."""
DOCUMENT_PART_BYTES = 128 * MEGABYTE
"""The XML inside a .docx or .odt, unpacked."""
PDF_PAGES = 5_000
TABLE_BYTES = 256 * MEGABYTE
"""A manifest, a truth file or an answers file."""
JSON_BYTES = 256 * MEGABYTE
YAML_BYTES = 2 * MEGABYTE
YAML_VALUES = 1_000_000
"""Counted with every alias expanded."""
NESTING = 64
ARCHIVE_DEPTH = 3
ARCHIVE_EXPANSION = 200
"""Unpacked size over packed size, which is about 3 for prose."""
INNER_ARCHIVE_BYTES = 4096 * MEGABYTE

_FIRST_READ = 1 << 16


def check_size(name: str, size: int, limit: int) -> None:
    if size > limit:
        raise InputError(f"{name}: is over the limit of {limit // MEGABYTE} MB; split it")


def unreadable(path: str, error: OSError) -> InputError:
    if isinstance(error, FileNotFoundError):
        return InputError(f"{path}: no such file; check the path")
    if isinstance(error, IsADirectoryError):
        return InputError(f"{path}: is a folder; give a file")
    return InputError(f"{path}: cannot be read ({one_line(error.strerror or error)})")


def one_line(cause: object, length: int = 200) -> str:
    """Another library's message or a user's value, made fit to quote in ours."""
    text = " ".join(str(cause).split())
    return text if len(text) <= length else text[: length - 1] + "…"


def read_limited(storage: Storage, path: str, limit: int) -> bytes:
    """A file's bytes. One that is over ``limit`` is refused without being read."""
    if "\0" in path:
        raise InputError(f"{path!r}: is not a usable path")
    try:
        with storage.open(path) as stream:
            data = stream.read(_FIRST_READ)
            if len(data) == _FIRST_READ:
                check_size(path, storage.size(path), limit)
                data += stream.read(limit + 1 - len(data))
    except OSError as error:
        raise unreadable(path, error) from error
    check_size(path, len(data), limit)
    return data
