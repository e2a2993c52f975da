"""Turns what a Python program has in memory into problems and texts for the jobs."""

import os
from collections import Counter
from collections.abc import Iterator, Mapping
from typing import Any

from samehand.formats.inputs.objects import Reader, as_documents, as_problem, as_problem_id, is_list
from samehand.formats.messages import Selection
from samehand.formats.parsing.language_codes import language_code
from samehand.formats.storage.files import is_remote
from samehand.formats.storage.limits import PATH_LENGTH
from samehand.pipeline.case.files import documents_at
from samehand.stylometry.core.errors import InputError
from samehand.stylometry.core.records import Document, Problem


def table_rows(given: Any) -> list[dict[str, Any]] | None:
    """The rows of a pandas, Polars or Arrow table, or None for anything else.

    A pandas index becomes a column if it has a name.
    """
    # Tables are told by their methods, so that no library has to be imported.
    if hasattr(given, "to_dicts"):
        return list(given.to_dicts())
    if hasattr(given, "to_pylist"):
        return list(given.to_pylist())
    if hasattr(given, "columns") and hasattr(given, "to_dict"):
        if named := [name for name in given.index.names if name and name not in given.columns]:
            given = given.reset_index(named)
        return list(given.astype(object).where(given.notna(), None).to_dict("records"))
    return None


# --- Problems

_SIDES = ("known", "questioned")


def reader(messages: Selection | None = None) -> Reader:
    """Reads a file, or each document in a folder."""
    return lambda path: documents_at(path, messages)


def problems_from(given: Any, *, numbered: bool = False) -> list[Problem]:
    """Checked problems, from ``Problem`` records, ``(known, questioned)`` pairs, or a table.

    A row without an id gets its number, from 0. With ``numbered`` every row does.
    """
    problems = []
    for number, row in enumerate(_rows(given)):
        fields = _fields(row, number)
        id = str(number) if numbered else as_problem_id(fields.get("id", number))
        try:
            code = _language(fields.get("language"))
            raw = Problem(id, fields["known"], fields["questioned"], code, fields.get("path", ""))
            problems.append(as_problem(raw, reader()))
        except InputError as error:
            raise InputError(f"problem {id}: {error}") from None
    for id, uses in Counter(problem.id for problem in problems).items():
        if uses > 1:
            raise InputError(f"{uses} problems have the id {id}; give each its own")
    return problems


def _rows(given: Any) -> Iterator[Any]:
    if isinstance(given, Problem):
        yield given
    elif (rows := table_rows(given)) is not None:
        yield from rows
    elif is_list(given):
        yield from given
    else:
        raise InputError(
            f"problems are a list of Problem or a table, not {type(given).__name__}; "
            "for a problem set in files, call verify_corpus"
        )


def _fields(row: Any, number: int) -> Mapping[str, Any]:
    if isinstance(row, Problem):
        return {name: getattr(row, name) for name in ("id", *_SIDES, "language", "path")}
    if isinstance(row, Mapping):
        if missing := [side for side in _SIDES if side not in row]:
            found = ", ".join(map(str, row))
            raise InputError(f"the table has no column `{missing[0]}`, only {found}; rename one")
        return {name: row[name] for name in ("id", *_SIDES, "language") if name in row}
    if is_list(row) and len(pair := list(row)) == len(_SIDES):
        return dict(zip(_SIDES, pair, strict=True))
    raise InputError(
        f"row {number}: expected a Problem, or a pair of (known texts, questioned text)"
    )


def _language(given: Any) -> str | None:
    if not given:
        return None
    if code := language_code(str(given)):
        return code
    raise InputError(f"{given!r} is not a language; give an ISO 639 code such as en")


# --- Texts, as the rows of a table that the jobs can read

Row = dict[str, Any]


def is_path(given: Any) -> bool:
    """Whether it is a path. A ``str`` is one unless it is long or has several lines."""
    if not isinstance(given, str):
        return isinstance(given, os.PathLike)
    is_short = "\n" not in given and len(given.encode("utf-8", "replace")) <= PATH_LENGTH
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
            documents = as_documents(text, where, reader())
            for document in documents:
                own = id if len(documents) == 1 else f"{id}/{os.path.basename(document.name)}"
                rows.append({"id": own, "author": author, "text": document.text})
                warnings += [f"{warning} ({own})" for warning in document.warnings]
    if not rows:
        raise InputError(f"{name}: holds no texts")
    if any(isinstance(cell, os.PathLike | Document) for cell in rows[0].values()):
        rows = [{key: _text_cell(key, cell, name) for key, cell in row.items()} for row in rows]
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


def _text_cell(key: Any, cell: Any, name: str) -> Any:
    """In the column of texts, a `Path` or a `Document` gives its text."""
    if key != "text" or not isinstance(cell, os.PathLike | Document):
        return cell
    return "\n\n".join(each.text for each in as_documents(cell, name, reader()))
