"""Makes other libraries' streams keep storage's promises: cheap seeks, and ``OSError``."""

import io
import shutil
import tempfile
from collections.abc import Callable
from contextlib import AbstractContextManager
from typing import IO, Any, BinaryIO, cast

_HELD_IN_MEMORY = 16 << 20


def spooled(source: IO[bytes], piece: int = 1 << 16) -> BinaryIO:
    """A copy that can be read in any order, where seeking back would unpack ``source`` again."""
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
        """Whether the inner stream can be read."""
        return self._inner.readable()

    def writable(self) -> bool:
        """Whether the inner stream can be written."""
        return self._inner.writable()

    def seekable(self) -> bool:
        """Whether the inner stream can seek."""
        return self._inner.seekable()

    def readinto(self, buffer: Any) -> int:
        """Fills ``buffer`` as far as it can, and returns the number of bytes."""
        with self._guard():
            data = self._inner.read(len(buffer))
        buffer[: len(data)] = data
        return len(data)

    def write(self, data: Any) -> int:
        """Writes ``data``, and returns the number of bytes."""
        with self._guard():
            return self._inner.write(data)

    def tell(self) -> int:
        """The position in the inner stream."""
        return self._inner.tell()

    def seek(self, offset: int, whence: int = 0) -> int:
        """Moves in the inner stream, and returns the new position."""
        with self._guard():
            return self._inner.seek(offset, whence)

    def close(self) -> None:
        """Closes the inner stream too."""
        super().close()
        with self._guard():
            self._inner.close()
