"""One text with what the methods made of it, and the compact form in which it travels."""

import threading
from dataclasses import dataclass, field
from typing import Any

import numpy as np
import zstandard
from numpy.typing import NDArray


class _Zstd(threading.local):
    """A context costs more to make than to use on one text, and cannot be shared by threads."""

    def __init__(self) -> None:
        self.compress = zstandard.ZstdCompressor(level=1).compress
        self.decompress = zstandard.ZstdDecompressor().decompress


ZSTD = _Zstd()


@dataclass(eq=False)
class Sample:
    """A cleaned text, known or questioned."""

    text: str
    digest: int
    """Stands for the text's exact content."""
    words: int
    fingerprint: NDArray[np.uint32]
    """Hashes of runs of words, by which copies are found."""
    encoded: dict[str, Any] = field(default_factory=dict)
    """What `Method.encode` gave, by `Method.key`."""

    def __reduce__(self) -> tuple[Any, ...]:
        text = ZSTD.compress(self.text.encode("utf-8", "replace"))
        return _restored, (text, self.digest, self.words, self.fingerprint.tobytes(), self.encoded)


def _restored(
    text: bytes, digest: int, words: int, fingerprint: bytes, encoded: dict[str, Any]
) -> Sample:
    shingles = np.frombuffer(fingerprint, np.uint32)
    return Sample(ZSTD.decompress(text).decode(), digest, words, shingles, encoded)
