"""The little that readers and writers need from a file system, and its local form."""

import os
import shutil
from collections.abc import Iterator
from pathlib import Path
from typing import BinaryIO, NamedTuple, Protocol


class FileInfo(NamedTuple):
    path: str
    size: int


class Storage(Protocol):
    """Paths are literal, never patterns, and use ``/``. Failures are ``OSError``."""

    def is_file(self, path: str) -> bool: ...

    def size(self, path: str) -> int: ...

    def list_files(self, folder: str) -> Iterator[FileInfo]:
        """Every file below ``folder``, at any depth; none if it is missing."""

    def open(self, path: str) -> BinaryIO:
        """A seekable stream of the bytes as stored."""

    def create(self, path: str) -> BinaryIO:
        """A stream that writes ``path``, with its folders made."""

    def rename(self, source: str, target: str) -> None:
        """Moves a file, over ``target`` if that exists."""

    def delete(self, path: str) -> None:
        """Removes a file, or a folder with all it holds. A missing path is no error."""


def join(folder: str, *names: str) -> str:
    return "/".join([folder.rstrip("/"), *names])


def is_remote(path: str) -> bool:
    return "://" in path


def read_bytes(storage: Storage, path: str) -> bytes:
    with storage.open(path) as stream:
        return stream.read()


def write_bytes(storage: Storage, path: str, data: bytes) -> None:
    with storage.create(path) as stream:
        stream.write(data)


class LocalStorage:
    """This machine's disk, without the cost of importing Beam."""

    def is_file(self, path: str) -> bool:
        return os.path.isfile(path)

    def size(self, path: str) -> int:
        return os.path.getsize(path)

    def list_files(self, folder: str) -> Iterator[FileInfo]:
        return _walk(folder, ()) if os.path.isdir(folder) else iter(())

    def open(self, path: str) -> BinaryIO:
        return open(path, "rb")

    def create(self, path: str) -> BinaryIO:
        Path(path).parent.mkdir(parents=True, exist_ok=True)
        return open(path, "wb")

    def rename(self, source: str, target: str) -> None:
        Path(target).parent.mkdir(parents=True, exist_ok=True)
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
        if real in ancestors:  # A link that leads back up.
            return
        ancestors = (*ancestors, real)
    yield from files
    for inner in folders:
        yield from _walk(inner, ancestors)
