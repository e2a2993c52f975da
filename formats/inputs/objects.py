"""Converts in-memory input to documents and problems: strings, paths, records and table cells."""

import hashlib
import os
import re
from collections.abc import Callable, Iterable, Mapping
from numbers import Integral
from typing import Any

from samehand.formats.messages import Selection
from samehand.formats.messages.pooling import select_if_chat
from samehand.formats.parsing.decoding import Decoded, mojibake_warnings
from samehand.formats.storage import limits
from samehand.stylometry.core.errors import InputError
from samehand.stylometry.core.records import CorpusText, Document, Problem
from samehand.stylometry.text.lines import unix_lines

Text = str | os.PathLike[str] | Document
"""A ``str`` is the text itself, and a ``Path`` names a file or a folder."""

Reader = Callable[[str], list[Document]]
"""Gives the documents at a path."""


def is_list(given: object) -> bool:
    """Whether ``given`` holds several things, as a list, an array or a column does."""
    return isinstance(given, Iterable) and not isinstance(given, str | bytes | Mapping)


def as_documents(
    text: object, name: str, read: Reader, messages: Selection | None = None
) -> list[Document]:
    """Converts one `Text` to documents. A plain string gets the ``name``.

    If the string is a WhatsApp chat, the selected ``messages`` are taken.
    """
    if isinstance(text, Document) and isinstance(text.text, str):
        return [text]
    if isinstance(text, os.PathLike):
        return read(os.fspath(text))
    if not isinstance(text, str):
        found = text.text if isinstance(text, Document) else text
        raise InputError(
            f"{name}: is {type(found).__name__}, not a text; give a str, a Path or a Document"
        )
    if os.path.exists(text):
        raise InputError(
            f"{name}: {text!r} names a file or folder, but a str is taken for the text itself; "
            f"pass Path({text!r})"
        )
    digest = hashlib.sha256(text.encode("utf-8", "replace")).hexdigest()
    return [select_if_chat(Document(name, str(text), digest), messages)]


def as_known(texts: object, read: Reader, messages: Selection | None = None) -> list[Document]:
    """Converts one `Text`, or several, to a problem's known documents."""
    known: list[Document] = []
    for text in _as_list(texts):
        known += as_documents(text, f"known {len(known) + 1}", read, messages)
    return known


def as_questioned(text: object, read: Reader, messages: Selection | None = None) -> Document:
    """Converts a `Text` to a problem's questioned document. There must be exactly one."""
    found = [
        document
        for each in _as_list(text)
        for document in as_documents(each, "the questioned text", read, messages)
    ]
    if len(found) != 1:
        raise InputError(
            f"a problem has one questioned text, not {len(found)}; make a problem of each"
        )
    return found[0]


def as_problem_id(id: object) -> str:
    """Converts a string or an integer to a problem's id."""
    if isinstance(id, str | Integral):
        return str(id)
    raise InputError(f"{id!r} cannot be a problem's id; give a str or a whole number")


def as_problem(given: Problem, read: Reader) -> Problem:
    """Converts a problem's id to a ``str``, and each of its texts to a `Document`."""
    known, questioned = as_known(given.known, read), as_questioned(given.questioned, read)
    return Problem(as_problem_id(given.id), tuple(known), questioned, given.language, given.path)


def as_corpus(texts: Iterable[Any] | Mapping[str, Any], read: Reader) -> list[CorpusText]:
    """Builds a corpus from texts by author, or a list of texts by different authors."""
    by_author: Iterable[tuple[str | None, Any]] = [(None, texts)]
    if isinstance(texts, Mapping):
        by_author = [(str(author), own) for author, own in texts.items()]
    corpus: list[CorpusText] = []
    for author, own in by_author:
        for text in _as_list(own):
            for document in as_documents(text, f"reference {len(corpus) + 1}", read):
                corpus.append(CorpusText(author, f"reference {len(corpus) + 1}", document))
    return corpus


def _as_list(given: Any) -> list[Any]:
    return list(given) if is_list(given) else [given]


_SURROGATE = re.compile("[\ud800-\udfff]")


def cell_document(name: str, cell: object, row: Decoded, where: str) -> Document:
    """Converts a table cell to a document. ``row`` has its encoding; ``where`` is for errors."""
    if isinstance(cell, bytes):  # Some writers of Parquet do not mark a column as text.
        cell = cell.decode("utf-8", "replace")
    if cell is None:
        raise InputError(f"{where}: has no text; fill it in")
    if not isinstance(cell, str):
        raise InputError(f"{where}: holds {limits.one_line(cell, 40)} in place of a text")
    text = _SURROGATE.sub("\ufffd", cell)  # JSON can hold half of an emoji.
    data = text.encode("utf-8")
    limits.check_size(where, len(data), limits.DOCUMENT_BYTES)
    document = Document(
        name,
        unix_lines(text.removeprefix("\ufeff")),
        hashlib.sha256(data).hexdigest(),
        row.encoding,
        row.guessed,
        warnings=row.warnings or mojibake_warnings(text),
    )
    return select_if_chat(document)
