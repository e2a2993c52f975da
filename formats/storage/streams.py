"""Stream wrappers that add cheap seeking, uniform errors, and retries."""

import io
import shutil
import tempfile
from collections.abc import Callable
from contextlib import AbstractContextManager
from typing import IO, Any, BinaryIO, cast

from samehand.formats.storage.files import is_storage_fault, retried
from samehand.formats.storage.limits import storage_failed

_HELD_IN_MEMORY = 16 << 20


def spooled(source: IO[bytes], piece: int = 1 << 16) -> BinaryIO:
    """Copies a stream to a temporary file, so that seeking does not decompress it again."""
    copy = tempfile.SpooledTemporaryFile(_HELD_IN_MEMORY)  # noqa: SIM115
    with source:
        shutil.copyfileobj(source, copy, piece)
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
        """Closes the inner stream too."""
        super().close()
        with self._guard():
            self._inner.close()


class ResumingStream(io.RawIOBase):
    """A readable stream that reopens its file, at the same position, after a storage fault.

    A lasting fault raises `RunError`, because parsers would report an ``OSError`` as a damaged
    file.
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
        """Closes the inner stream too."""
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
            return retried(attempt)
        except OSError as error:
            if is_storage_fault(error):
                raise storage_failed(self._path, error) from error
            raise
