"""Shrinks what waits in a shuffle, which the local runner keeps in memory."""

import threading

import zstandard


class _Zstd(threading.local):
    """A context costs more to make than to use on one text, and cannot be shared by threads."""

    def __init__(self) -> None:
        self.compress = zstandard.ZstdCompressor(level=1).compress
        self.decompress = zstandard.ZstdDecompressor().decompress


ZSTD = _Zstd()


def packed_text(text: str) -> bytes:
    """The text at about half its size."""
    return ZSTD.compress(text.encode("utf-8", "surrogatepass"))


def unpacked_text(packed: bytes) -> str:
    """The text that `packed_text` was given."""
    return ZSTD.decompress(packed).decode("utf-8", "surrogatepass")
