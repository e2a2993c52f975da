"""Problems from what a Python program has at hand: records, pairs, or the rows of a table."""

from collections import Counter
from collections.abc import Iterator, Mapping
from typing import Any

from samehand.formats.inputs.objects import Reader, as_problem, as_problem_id, is_list
from samehand.formats.messages import Selection
from samehand.formats.parsing.language_codes import language_code
from samehand.pipeline.api.tables import table_rows
from samehand.pipeline.case.files import documents_at
from samehand.stylometry.core.errors import InputError
from samehand.stylometry.core.records import Problem

_SIDES = ("known", "questioned")


def reader(language: str | None, messages: Selection | None = None) -> Reader:
    """Reads a file, or each document in a folder. ``language`` helps to tell a file's encoding."""
    return lambda path: documents_at(path, language, messages)


def problems_from(given: Any, language: str | None, *, numbered: bool = False) -> list[Problem]:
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
            problems.append(as_problem(raw, reader(language or code)))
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
