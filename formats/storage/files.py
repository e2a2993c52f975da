"""The `Storage` interface, its local implementation, and retries after transient errors."""

import contextlib
import errno
import itertools
import os
import shutil
import time
import uuid
from collections.abc import Callable, Iterator
from functools import partial
from pathlib import Path
from typing import BinaryIO, NamedTuple, Protocol, TypeVar


class FileInfo(NamedTuple):
    """A listed file, with its size in bytes."""

    path: str
    size: int


class Storage(Protocol):
    """A minimal file system. Paths use ``/`` and are never patterns. Failures are ``OSError``."""

    def is_file(self, path: str) -> bool:
        """Whether there is a file, and not a folder, at ``path``."""

    def size(self, path: str) -> int:
        """The file's size in bytes."""

    def modified(self, path: str) -> float:
        """When the file was last written, in seconds since the epoch."""

    def list_files(self, folder: str) -> Iterator[FileInfo]:
        """Every file below ``folder``, at any depth; none if it is missing."""

    def open(self, path: str) -> BinaryIO:
        """Opens a file as a seekable stream of its bytes."""

    def create(self, path: str) -> BinaryIO:
        """Opens a file for writing, and makes its folders."""

    def rename(self, source: str, target: str) -> None:
        """Moves a file, over ``target`` if that exists."""

    def delete(self, path: str) -> None:
        """Removes a file, or a folder with all it holds. A missing path is no error."""


def join(folder: str, *names: str) -> str:
    """Joins a folder, on a disk or in a bucket, and the names below it."""
    return "/".join([folder.rstrip("/"), *names])


def is_remote(path: str) -> bool:
    """Whether the path is in a bucket, such as ``gs://``."""
    return "://" in path


def read_bytes(storage: Storage, path: str) -> bytes:
    """Reads a whole file, with no limit on its size."""
    with storage.open(path) as stream:
        return stream.read()


def write_bytes(storage: Storage, path: str, data: bytes) -> None:
    """Writes a file. A failure may leave part of it; `write_atomically` does not."""
    with storage.create(path) as stream:
        stream.write(data)


def write_atomically(storage: Storage, path: str, data: bytes) -> None:
    """Writes a file atomically: after a failure, any earlier version is unchanged."""
    is_device = os.path.exists(path) and not os.path.isfile(path)
    if is_remote(path) or is_device:  # Uploads are already atomic, and a pipe cannot be.
        write_bytes(storage, path, data)
        return
    target = os.path.realpath(path) if os.path.islink(path) else path
    temporary = os.path.join(os.path.dirname(target), f".{uuid.uuid4().hex}.tmp")
    try:
        write_bytes(storage, temporary, data)
        storage.rename(temporary, target)
    except OSError as error:
        raise OSError(error.errno, error.strerror or str(error), path) from error
    finally:
        with contextlib.suppress(OSError):
            storage.delete(temporary)


def make_folder(path: str | Path) -> None:
    """Makes a local folder and its missing parents, all owner-only. Others keep their modes."""
    missing = itertools.takewhile(lambda each: not each.is_dir(), (Path(path), *Path(path).parents))
    for folder in reversed(list(missing)):
        folder.mkdir(0o700, exist_ok=True)


class LocalStorage:
    """The local file system, without the cost of importing Beam.

    Output is derived from people's texts, so files and folders are created owner-only.
    """

    def is_file(self, path: str) -> bool:
        return os.path.isfile(path)

    def size(self, path: str) -> int:
        return os.path.getsize(path)

    def modified(self, path: str) -> float:
        return os.path.getmtime(path)

    def list_files(self, folder: str) -> Iterator[FileInfo]:
        return _walk(folder, ()) if os.path.isdir(folder) else iter(())

    def open(self, path: str) -> BinaryIO:
        return open(path, "rb")

    def create(self, path: str) -> BinaryIO:
        make_folder(Path(path).parent)
        return open(path, "wb", opener=partial(os.open, mode=0o600))

    def rename(self, source: str, target: str) -> None:
        make_folder(Path(target).parent)
        os.replace(source, target)

    def delete(self, path: str) -> None:
        if os.path.isdir(path) and not os.path.islink(path):
            shutil.rmtree(path)
        else:
            Path(path).unlink(missing_ok=True)


def scan_folder(folder: str) -> tuple[list[str], list[FileInfo]]:
    """The sub-folders and files of one local folder. Pipes and devices are left out."""
    folders, files = [], []
    prefix = join(folder.replace(os.sep, "/"), "")
    with os.scandir(folder) as entries:
        for entry in entries:
            if entry.is_dir():
                if entry.name != "lost+found":
                    folders.append(prefix + entry.name)
            elif entry.is_file():
                files.append(FileInfo(prefix + entry.name, entry.stat().st_size))
            elif entry.is_symlink():  # Broken: listed, so that reading it reports it.
                files.append(FileInfo(prefix + entry.name, 0))
    return folders, files


def _walk(folder: str, ancestors: tuple[str, ...]) -> Iterator[FileInfo]:
    folders, files = scan_folder(folder)
    if folders:
        real = os.path.realpath(folder)
        if real in ancestors:  # A symlink cycle.
            return
        ancestors = (*ancestors, real)
    yield from files
    for inner in folders:
        yield from _walk(inner, ancestors)


_RETRY_DELAYS = (0.25, 0.5, 1.0, 2.0, 4.0, 8.0)
"""The seconds to wait before each retry."""
_MAX_RETRY_SECONDS = 60  # A cloud client may already have spent minutes retrying.
_FILE_ERRNOS = {
    None,  # Raised by a library, for what it found in the file.
    errno.ENOENT,
    errno.EISDIR,
    errno.ENOTDIR,
    errno.ELOOP,
    errno.ENAMETOOLONG,
    errno.EINVAL,
    errno.ENXIO,
    errno.ESPIPE,
    errno.EACCES,
    errno.EPERM,
}

T = TypeVar("T")


def is_storage_fault(error: OSError) -> bool:
    """Whether ``error`` is a failure of the disk or bucket, not a defect of the file.

    A bucket's permission error counts as one, since it concerns the reader's credentials.
    """
    is_refused_by_bucket = isinstance(error, PermissionError) and "://" in str(error.filename)
    return is_refused_by_bucket or error.errno not in _FILE_ERRNOS


def with_retries(read: Callable[[], T]) -> T:
    """Calls ``read``, retrying with backoff after storage faults. It must be idempotent."""
    deadline = time.monotonic() + _MAX_RETRY_SECONDS
    for delay in _RETRY_DELAYS:
        try:
            return read()
        except OSError as error:
            if not is_storage_fault(error) or time.monotonic() > deadline:
                raise
        time.sleep(delay)
    return read()
