"""Reads zip files in place, as if they were folders: ``sets.zip!/en.zip!/EN01/unknown.txt``.

Members are never extracted under their own names, so path traversal is not possible. The stream
wrappers at the top also serve cloud storage.
"""

import contextlib
import functools
import io
import lzma
import re
import shutil
import tempfile
import unicodedata
import zipfile
import zlib
from collections.abc import Callable, Hashable, Iterator
from contextlib import AbstractContextManager
from typing import IO, Any, BinaryIO, NamedTuple, Self, TypeVar, cast

from samehand.formats.storage import limits
from samehand.formats.storage.files import FileInfo, Storage, is_storage_fault, with_retries
from samehand.stylometry.core.errors import InputError, RunError

# --- Stream wrappers

_SPOOL_MEMORY_BYTES = 16 * limits.MEGABYTE


def _spooled(source: IO[bytes], chunk_size: int = 1 << 16) -> BinaryIO:
    """Copies a stream to a temporary file, so that seeking does not decompress it again."""
    copy = tempfile.SpooledTemporaryFile(_SPOOL_MEMORY_BYTES)  # noqa: SIM115
    with source:
        shutil.copyfileobj(source, copy, chunk_size)
    copy.seek(0)
    return cast(BinaryIO, copy)


class GuardedStream(io.RawIOBase):
    """Runs each call on ``inner`` within ``guard()``, which translates its library's errors."""

    def __init__(self, inner: IO[bytes], guard: Callable[[], AbstractContextManager[Any]]) -> None:
        self._inner = inner
        self._guard = guard

    def readable(self) -> bool:
        return self._inner.readable()

    def writable(self) -> bool:
        return self._inner.writable()

    def seekable(self) -> bool:
        return self._inner.seekable()

    def readinto(self, buffer: Any) -> int:
        with self._guard():
            data = self._inner.read(len(buffer))
        buffer[: len(data)] = data
        return len(data)

    def write(self, data: Any) -> int:
        with self._guard():
            return self._inner.write(data)

    def tell(self) -> int:
        return self._inner.tell()

    def seek(self, offset: int, whence: int = 0) -> int:
        with self._guard():
            return self._inner.seek(offset, whence)

    def close(self) -> None:
        super().close()
        with self._guard():
            self._inner.close()


class ResumingStream(io.RawIOBase):
    """A readable stream that reopens its file, at the same position, after a storage fault.

    A lasting fault raises `RunError`, since parsers would report an ``OSError`` as a damaged file.
    """

    def __init__(self, path: str, opener: Callable[[], GuardedStream]) -> None:
        self._path = path
        self._opener = opener
        self._inner: GuardedStream | None = None
        self._position = 0
        self._call(lambda _: 0)  # Opens the file now, so that a missing one fails here.

    def readable(self) -> bool:
        return True

    def seekable(self) -> bool:
        return True

    def readinto(self, buffer: Any) -> int:
        length = self._call(lambda inner: inner.readinto(buffer))
        self._position += length
        return length

    def tell(self) -> int:
        return self._position

    def seek(self, offset: int, whence: int = 0) -> int:
        self._position = self._call(lambda inner: inner.seek(offset, whence))
        return self._position

    def close(self) -> None:
        super().close()
        if self._inner:
            self._inner.close()

    def _call(self, action: Callable[[GuardedStream], int]) -> int:
        def attempt() -> int:
            inner, self._inner = self._inner, None
            if inner is None:
                inner = self._opener()
                if self._position:
                    inner.seek(self._position)
            result = action(inner)
            self._inner = inner
            return result

        try:
            return with_retries(attempt)
        except OSError as error:
            if is_storage_fault(error):
                raise limits.storage_error(self._path, error) from error
            raise


# --- Zip files

INSIDE = "!"
"""The suffix that turns an archive's path into the path of its contents."""
ZIP_ERRORS = (zipfile.BadZipFile, zlib.error, lzma.LZMAError, EOFError, RuntimeError, ValueError)

_MEMBER = re.compile(r"(.*\.zip)!(?:/(.*))?", re.IGNORECASE | re.DOTALL)
_UTF8_FLAG, _ENCRYPTED_FLAG = 0x800, 0x1
_MAX_OPEN = 8
_TABLE_NAME = re.compile(r"(?:\.(?:csv|tsv|tab|(?:nd)?jsonl?|mbox|mbx)|truth\.txt)$", re.IGNORECASE)
_COMPRESSED_READ_SIZE = 64
"""For bzip2 and LZMA. zipfile does not limit their output, and 4 KB can give gigabytes."""

T = TypeVar("T")


def is_archive(path: str) -> bool:
    """Whether the path names a zip file."""
    return path[-4:].lower() == ".zip"


def split_member(path: str) -> tuple[str, str] | None:
    """Splits a path into its innermost archive and the member's name; None outside an archive."""
    found = _MEMBER.fullmatch(path) if INSIDE in path else None
    return (found[1], found[2] or "") if found else None


def outermost(path: str) -> str:
    """Returns the real file that holds ``path``: the outermost archive, or ``path`` itself."""
    while inside := split_member(path):
        path = inside[0]
    return path


def open_seekable(storage: Storage, path: str) -> BinaryIO:
    """Opens a file for cheap seeking. An archive member is first copied to a temporary file."""
    stream = storage.open(path)
    return _spooled(stream) if split_member(path) else stream


class _Archive(NamedTuple):
    stream: IO[bytes]
    zip: zipfile.ZipFile
    members: dict[str, zipfile.ZipInfo]

    def close(self) -> None:
        self.stream.close()


def _cached_open(cache: dict[Any, Any], key: Hashable, opener: Callable[[], T]) -> T:
    """Returns ``cache[key]``, opened if need be, and closes the least recently used if too many."""
    opened: T = cache.pop(key, None) or opener()
    cache[key] = opened
    if len(cache) > _MAX_OPEN:
        cache.pop(next(iter(cache))).close()
    return opened


class _UnpackBudget:
    """Guards against zip bombs: limits the unpacked size of an archive and of those inside it."""

    def __init__(self) -> None:
        self._counted: set[str] = set()
        self._bytes = self._table_bytes = 0
        self._refusal = ""

    def check(self, path: str) -> None:
        if self._refusal and path not in self._counted:
            raise InputError(f"{path}: {self._refusal}; if you trust it, unpack it first")

    def spend(self, path: str, members: dict[str, zipfile.ZipInfo], stored: int) -> None:
        if path in self._counted:
            return
        for name, member in members.items():
            self._bytes += member.file_size
            if _TABLE_NAME.search(name):
                self._table_bytes += member.file_size
        max_archives = max(limits.INNER_ARCHIVES, stored // limits.BYTES_PER_INNER_ARCHIVE)
        max_table_bytes = max(limits.ZIPPED_TABLE_BYTES, stored * limits.ZIPPED_TABLE_EXPANSION)
        if self._bytes > max(limits.DOCUMENT_BYTES, stored * limits.ARCHIVE_EXPANSION):
            self._refusal = f"would unpack to over {limits.ARCHIVE_EXPANSION} times its size"
        elif self._table_bytes > max_table_bytes:
            self._refusal = f"has tables of over {limits.ZIPPED_TABLE_EXPANSION} times its size"
        elif len(self._counted) > max_archives:
            self._refusal = f"is one of over {max_archives:,} archives inside another"
        self.check(path)
        self._counted.add(path)


@contextlib.contextmanager
def _as_os_error() -> Iterator[None]:
    try:
        yield
    except RunError:  # A failure of the storage, not of the archive.
        raise
    except ZIP_ERRORS as error:
        raise OSError(f"the archive is damaged: {error}") from error


class ArchiveStorage:
    """Wraps a `Storage` so that it can read inside zip files. It keeps the last few open."""

    def __init__(self, storage: Storage) -> None:
        self._storage = storage
        self._archives: dict[str, _Archive] = {}
        self._budgets: dict[str, _UnpackBudget] = {}
        self._kept: dict[Hashable, Any] = {}

    def __enter__(self) -> Self:
        return self

    def __exit__(self, *_: object) -> None:
        self.close()

    def __del__(self) -> None:
        self.close()

    def kept_open(self, key: Hashable, opener: Callable[[], T]) -> T:
        """Returns the cached result of ``opener``, for repeated reads from one file."""
        return _cached_open(self._kept, key, opener)

    def close(self) -> None:
        """Closes every archive and file that was kept open."""
        while self._kept:
            self._kept.popitem()[1].close()
        while self._archives:
            self._archives.popitem()[1].close()

    def is_file(self, path: str) -> bool:
        if inside := split_member(path):
            return inside[1] in self._archive(inside[0]).members
        return self._storage.is_file(path)

    def size(self, path: str) -> int:
        if inside := split_member(path):
            return self._member(*inside).file_size
        return self._storage.size(path)

    def modified(self, path: str) -> float:
        return self._storage.modified(outermost(path))

    def list_files(self, folder: str) -> Iterator[FileInfo]:
        inside = split_member(folder.rstrip("/"))
        if not inside:
            yield from self._storage.list_files(folder)
            return
        archive, prefix = inside[0], inside[1] and inside[1] + "/"
        for name, member in self._archive(archive).members.items():
            if name.startswith(prefix):
                yield FileInfo(f"{archive}{INSIDE}/{name}", member.file_size)

    def open(self, path: str) -> BinaryIO:
        inside = split_member(path)
        if not inside:
            return self._storage.open(path)
        member, archive = self._member(*inside), self._archive(inside[0])
        with _as_os_error():
            if member.compress_type not in (zipfile.ZIP_STORED, zipfile.ZIP_DEFLATED):
                packed: Any = archive.zip.open(member)
                packed.MIN_READ_SIZE = _COMPRESSED_READ_SIZE
                return _spooled(packed, _COMPRESSED_READ_SIZE)
            if member.file_size <= limits.MEGABYTE:
                with archive.zip.open(member) as small:
                    return io.BytesIO(small.read(member.file_size + 1))
            return io.BufferedReader(GuardedStream(archive.zip.open(member), _as_os_error))

    def create(self, path: str) -> BinaryIO:
        return self._storage.create(path)

    def rename(self, source: str, target: str) -> None:
        self._storage.rename(source, target)

    def delete(self, path: str) -> None:
        self._storage.delete(path)

    def _member(self, archive: str, name: str) -> zipfile.ZipInfo:
        member = self._archive(archive).members.get(name)
        if member is None:
            raise FileNotFoundError(name)
        return member

    def _archive(self, path: str) -> _Archive:
        return _cached_open(self._archives, path, lambda: self._load(path))

    def _load(self, path: str) -> _Archive:
        if path.lower().count(".zip!/") >= limits.ARCHIVE_DEPTH:
            raise InputError(
                f"{path}: archives are nested more than {limits.ARCHIVE_DEPTH} deep; unpack them"
            )
        outer = outermost(path)
        budget = self._budgets.setdefault(outer, _UnpackBudget())
        budget.check(path)
        with contextlib.ExitStack() as on_failure:
            try:
                stream = on_failure.enter_context(self._open_archive_file(path))
                opened = zipfile.ZipFile(stream)
            except (InputError, RunError):
                raise
            except OSError as error:
                raise limits.unreadable_error(path, error) from error
            except ZIP_ERRORS as error:
                cause = error.__context__  # zipfile takes a failed read for a damaged file.
                if isinstance(cause, OSError) and is_storage_fault(cause):
                    raise limits.storage_error(path, cause) from error
                raise InputError(f"{path}: is not a whole zip file; copy it again") from error
            members = _checked_members(path, opened)
            budget.spend(path, members, self.size(outer))
            on_failure.pop_all()
        return _Archive(stream, opened, members)

    def _open_archive_file(self, path: str) -> IO[bytes]:
        if not split_member(path):
            return self._storage.open(path)
        limits.check_size(path, self.size(path), limits.INNER_ARCHIVE_BYTES)
        return _spooled(self.open(path))


def with_archives(storage: Storage) -> contextlib.AbstractContextManager[ArchiveStorage]:
    """Wraps ``storage`` in an `ArchiveStorage`. One that is wrapped already stays open on exit."""
    if isinstance(storage, ArchiveStorage):
        return contextlib.nullcontext(storage)
    return ArchiveStorage(storage)


shared_archives: Any = functools.lru_cache(maxsize=1)(ArchiveStorage)
"""A process-wide `ArchiveStorage`, for callers that read one file at a time."""


def _checked_members(path: str, opened: zipfile.ZipFile) -> dict[str, zipfile.ZipInfo]:
    members: dict[str, zipfile.ZipInfo] = {}
    for member in opened.infolist():
        name = _member_name(member)
        if not name:
            continue
        if len(name) > limits.PATH_CHARACTERS:
            raise InputError(f"{path}: holds a file whose name is too long; pack it again")
        if member.flag_bits & _ENCRYPTED_FLAG:
            raise InputError(f"{path}: is protected by a password; unpack it first")
        if members.setdefault(name, member).CRC != member.CRC:
            raise InputError(f"{path}: holds two files named {name!r}; pack it again")
    return members


def _member_name(member: zipfile.ZipInfo) -> str:
    """Returns the member's sanitised relative path, or an empty string for a folder."""
    name = member.filename.replace("\\", "/")
    if name.endswith("/"):
        return ""
    if not member.flag_bits & _UTF8_FLAG and not name.isascii():
        with contextlib.suppress(UnicodeError):  # macOS writes UTF-8 and does not say so.
            name = name.encode("cp437").decode("utf-8")
    parts = unicodedata.normalize("NFC", name).split("/")
    return "/".join(part for part in parts if part not in ("", ".", ".."))
