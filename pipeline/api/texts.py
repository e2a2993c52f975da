"""Texts that a Python program has in memory, as the rows of a table that the jobs can read."""

import os
from collections.abc import Iterator, Mapping
from typing import Any

from samehand.formats.inputs.objects import as_documents, is_list
from samehand.formats.storage.files import is_remote
from samehand.pipeline.api.problems import reader
from samehand.pipeline.api.tables import table_rows
from samehand.stylometry.core.errors import InputError
from samehand.stylometry.core.records import Document

Row = dict[str, Any]
_LONGEST_PATH = 255
"""In bytes. A longer string that names no file is taken for a text."""


def is_place(given: Any) -> bool:
    """Whether it is a path. A ``str`` is one unless it is long or has several lines."""
    if not isinstance(given, str):
        return isinstance(given, os.PathLike)
    is_short = "\n" not in given and len(given.encode("utf-8", "replace")) <= _LONGEST_PATH
    return is_short or is_remote(given) or os.path.exists(given)


def text_rows(given: Any, name: str, *, by_author: bool) -> tuple[list[Row], list[str]]:
    """A row for each text, and the warnings of any files that were read for them.

    Parameters
    ----------
    given
        A table or a list of records, whose rows are kept as they are. Or a text, a list of texts,
        or a mapping or pandas Series of names to texts, to lists of them, or to mappings of them.
    name
        The argument's, for messages.
    by_author
        Whether a key is always an author. Otherwise the key of a single text is its id.

    Raises
    ------
    InputError
        If there are no texts, or something else stands in a text's place.
    """
    rows, warnings = table_rows(given), list[str]()
    if rows is None and is_list(given) and not hasattr(given, "items"):
        given = list(given)
        if all(isinstance(each, Mapping) for each in given):
            rows = list(map(dict, given))
        elif by_author:
            raise InputError(f"{name}: a list does not say whose its texts are; give a mapping")
    if rows is None:
        rows = []
        for author, id, text in _named(given, by_author):
            where = f"{name}[{id!r}]"
            documents = as_documents(text, where, reader(None))
            for document in documents:
                own = id if len(documents) == 1 else f"{id}/{os.path.basename(document.name)}"
                rows.append({"id": own, "author": author, "text": document.text})
                warnings += [f"{warning} ({own})" for warning in document.warnings]
    if not rows:
        raise InputError(f"{name}: holds no texts")
    if any(isinstance(cell, os.PathLike | Document) for cell in rows[0].values()):
        rows = [{key: _cell(key, cell, name) for key, cell in row.items()} for row in rows]
    return rows, warnings


def _named(given: Any, by_author: bool) -> Iterator[tuple[str | None, str, Any]]:
    """Each text with its author and its id."""
    if not hasattr(given, "items"):
        yield from ((None, id, text) for id, text in _with_ids(given))
        return
    for key, own in given.items():
        if is_list(own) or isinstance(own, Mapping):
            yield from ((str(key), f"{key}/{id}", text) for id, text in _with_ids(own))
        else:
            yield str(key) if by_author else None, str(key), own


def _with_ids(texts: Any) -> Iterator[tuple[str, Any]]:
    """A text's id is its key, its own name, or else its number from 0."""
    if hasattr(texts, "items"):
        yield from ((str(key), text) for key, text in texts.items())
        return
    for number, text in enumerate(texts if is_list(texts) else [texts]):
        if isinstance(text, os.PathLike):
            yield os.path.splitext(os.path.basename(text))[0], text
        else:
            yield text.name if isinstance(text, Document) else str(number), text


def _cell(key: Any, cell: Any, name: str) -> Any:
    """In the column of texts, a `Path` or a `Document` gives its text."""
    if key != "text" or not isinstance(cell, os.PathLike | Document):
        return cell
    return "\n\n".join(each.text for each in as_documents(cell, name, reader(None)))
