"""One counted text, and the compact form in which it is shuffled."""

import threading
from dataclasses import dataclass, field
from typing import Any

import numpy as np
import zstandard

from samehand.stylometry.features.fingerprints import Fingerprint, fingerprint, text_digest
from samehand.stylometry.features.space import CountRows, Space, Vectors, Vocabulary
from samehand.stylometry.text.tokens import Tokens


class _Zstd(threading.local):
    """A context costs more to make than to use on one text, and cannot be shared by threads."""

    def __init__(self) -> None:
        self.compress = zstandard.ZstdCompressor(level=1).compress
        self.decompress = zstandard.ZstdDecompressor().decompress


_ZSTD = _Zstd()


@dataclass(eq=False)
class Sample:
    """A cleaned text with what has been counted in it."""

    text: str
    digest: int
    words: int
    fingerprint: Fingerprint
    counted: dict[str, CountRows] = field(default_factory=dict)
    _units: dict[Space, tuple[Vectors, Vectors]] = field(default_factory=dict)

    @classmethod
    def of(cls, text: str, vocabulary: Vocabulary | None = None) -> "Sample":
        tokens = Tokens(text)
        sample = cls(text, text_digest(text), tokens.word_count, fingerprint(tokens))
        if vocabulary:
            sample.counted[vocabulary.digest] = vocabulary.count(tokens)
        return sample

    def __reduce__(self) -> tuple[Any, ...]:
        """Counts are mostly zeros and small, so they travel compressed to a twentieth."""
        counted = {}
        for digest, counts in self.counted.items():
            large = np.flatnonzero(counts > 255).astype(np.uint32)
            small = _ZSTD.compress(counts.astype(np.uint8).tobytes())
            counted[digest] = small, large.tobytes(), counts[large].tobytes()
        text = _ZSTD.compress(self.text.encode("utf-8", "replace"))
        return _restored, (text, self.digest, self.words, self.fingerprint.tobytes(), counted)

    def counts(self, vocabulary: Vocabulary) -> CountRows:
        if vocabulary.digest not in self.counted:
            self.counted[vocabulary.digest] = vocabulary.count(Tokens(self.text))
        return self.counted[vocabulary.digest]

    def unit(self, space: Space) -> tuple[Vectors, Vectors]:
        """The text's vector, and each view's stretch."""
        if space not in self._units:
            self._units[space] = space.to_unit(space.deviations(self.counts(space.vocabulary)))
        return self._units[space]


def _restored(
    text: bytes, digest: int, words: int, prints: bytes, counted: dict[str, tuple[bytes, ...]]
) -> Sample:
    sample = Sample(_ZSTD.decompress(text).decode(), digest, words, np.frombuffer(prints, "u4"))
    for name, (small, places, large) in counted.items():
        counts = np.frombuffer(_ZSTD.decompress(small), np.uint8).astype(np.uint32)
        counts[np.frombuffer(places, np.uint32)] = np.frombuffer(large, np.uint32)
        sample.counted[name] = counts
    return sample
