"""The records that file readers produce: documents, problems and rejections."""

import threading
from dataclasses import dataclass, field
from typing import Any, NamedTuple

import zstandard

from samehand.stylometry.core.omissions import Omission


class _Zstd(threading.local):
    """One zstd context for each thread, since they are costly to create and not thread-safe."""

    def __init__(self) -> None:
        self.compress = zstandard.ZstdCompressor(level=1).compress
        self.decompress = zstandard.ZstdDecompressor().decompress


ZSTD = _Zstd()


def compress_text(text: str) -> bytes:
    """Compresses a text to about half, for Beam's shuffles, which the local runner keeps in RAM."""
    return ZSTD.compress(text.encode("utf-8", "surrogatepass"))


def decompress_text(packed: bytes) -> str:
    """Reverses `compress_text`."""
    return ZSTD.decompress(packed).decode("utf-8", "surrogatepass")


_MAX_CHARACTERS_UNPACKED = 200
SAME_LINE = 0
"""The number of a line that completes the verse before it."""


class Landmark(NamedTuple):
    """Where a chapter, act or scene starts, or an edition numbers a line. Places count from 0."""

    paragraph: int
    line: int = 0
    """Within the paragraph."""
    depth: int | None = None
    """Of the division that starts here, and ends any at that depth or deeper."""
    name: str = ""
    number: int | None = None


@dataclass(frozen=True, slots=True)
class Document:
    """One text. Blank lines separate paragraphs, and block quotations begin with ``>``.

    Examples
    --------
    >>> Document("letter", "Dear Ann, thank you for the book.").name
    'letter'
    """

    name: str
    text: str
    sha256: str = ""
    """The hash of the file's bytes; empty for a text that came from no file."""
    encoding: str | None = None
    encoding_guessed: bool = False
    omitted: dict[str, int] = field(default_factory=dict)
    """Words left out as not the author's, by kind."""
    warnings: tuple[str, ...] = ()
    left_out: tuple[Omission, ...] = ()
    """The passages behind ``omitted``, with the reasons."""
    uncut_digest: int = 0
    """The hash of the cleaned text before shared text and non-prose were removed; 0 if none was."""
    sender: str = ""
    """The sender, if the text is one person's messages, one on each line."""
    put_back: tuple[str, ...] = ()
    """Passages that a user wants measured, though they look borrowed or unlike prose."""
    landmarks: tuple[Landmark, ...] = ()
    """In the text as it was read, where its reader took the headings out or knew them by markup."""

    def __reduce__(self) -> tuple[Any, ...]:
        """Pickles with long texts compressed, because every shuffle carries documents."""
        facts = self.sha256, self.encoding, self.encoding_guessed, self.omitted, self.warnings
        rest = *facts, self.left_out, self.uncut_digest, self.sender, self.put_back, self.landmarks
        # A text that is not a string is pickled as it is, and its problem is rejected later.
        if isinstance(self.text, str) and len(self.text) > _MAX_CHARACTERS_UNPACKED:
            return _unpickle_document, (self.name, compress_text(self.text), *rest)
        return Document, (self.name, self.text, *rest)


def _unpickle_document(name: str, packed: bytes, *rest: Any) -> Document:
    return Document(name, decompress_text(packed), *rest)


@dataclass(frozen=True, slots=True)
class Problem:
    """A verification problem: did the author of ``known`` write ``questioned``?

    It never contains the true answer. The Python API also accepts strings and paths as its texts.

    Examples
    --------
    >>> Problem("p1", ["A known text."], "The questioned text.").id
    'p1'
    """

    id: str
    known: tuple[Document, ...]
    questioned: Document
    language: str | None = None
    """An ISO 639 code, where the user or the set's metadata gives one."""
    path: str = ""
    language_detected: bool = False
    """The language was detected, so it may be detected again after shared text is removed."""

    @property
    def documents(self) -> tuple[Document, ...]:
        """The known documents, then the questioned one."""
        return (*self.known, self.questioned)


@dataclass(frozen=True, slots=True)
class Rejection:
    """A problem or text that could not be used, and why."""

    id: str
    path: str
    reason: str


@dataclass(frozen=True, slots=True)
class CorpusText:
    """A text of a corpus. ``work`` is unique across authors; ``author`` is None if unlabelled."""

    author: str | None
    work: str
    document: Document
    language: str | None = None
    genre: str | None = None
    """The kind of text, where a corpus's table says."""
