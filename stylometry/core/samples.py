"""One text with what the methods made of it, and the compact form in which it travels."""

from dataclasses import dataclass, field
from typing import Any

import numpy as np
from numpy.typing import NDArray

from samehand.stylometry.core.compression import packed_text, unpacked_text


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
        text = packed_text(self.text)
        return _restored, (text, self.digest, self.words, self.fingerprint.tobytes(), self.encoded)


def _restored(
    text: bytes, digest: int, words: int, fingerprint: bytes, encoded: dict[str, Any]
) -> Sample:
    shingles = np.frombuffer(fingerprint, np.uint32)
    return Sample(unpacked_text(text), digest, words, shingles, encoded)
