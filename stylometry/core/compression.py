"""Compresses texts for Beam's shuffles, which the local runner keeps in memory."""

import threading

import zstandard


class _Zstd(threading.local):
    """One zstd context for each thread. Contexts are costly to create and not thread-safe."""

    def __init__(self) -> None:
        self.compress = zstandard.ZstdCompressor(level=1).compress
        self.decompress = zstandard.ZstdDecompressor().decompress


ZSTD = _Zstd()


def packed_text(text: str) -> bytes:
    """Compresses a text to about half its size."""
    return ZSTD.compress(text.encode("utf-8", "surrogatepass"))


def unpacked_text(packed: bytes) -> str:
    """Reverses `packed_text`."""
    return ZSTD.decompress(packed).decode("utf-8", "surrogatepass")
