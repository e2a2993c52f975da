"""Keys a problem on its content. It is judged without its names, which are put back afterwards."""

import re
from dataclasses import asdict, replace
from typing import NamedTuple

from samehand.stylometry.core.records import Problem, Rejection
from samehand.stylometry.reevaluation.basis import Basis, digest
from samehand.stylometry.verifier.verdicts import Verdict

# Warnings quote documents' names, so each is stood in for by something that no real name holds.
_STAND_IN = "\0document {}\0"
_STAND_INS = re.compile(_STAND_IN.format(r"(\d+)"))


class Names(NamedTuple):
    """A problem's id, path and documents' names, which its key leaves out."""

    id: str
    path: str
    documents: tuple[str, ...]

    @classmethod
    def of(cls, problem: Problem) -> "Names":
        """The names in a problem."""
        return cls(problem.id, problem.path, tuple(each.name for each in problem.documents))


def nameless(problem: Problem, basis: Basis, reference: str | None) -> Problem:
    """A normalized problem with its key for an id. Equal keys mean equal verdicts.

    ``reference`` is the digest of the cohort for its language, if there is one.
    """
    documents = [replace(d, name=_STAND_IN.format(n)) for n, d in enumerate(problem.documents)]
    bare = replace(problem, id="", path="", known=tuple(documents[:-1]), questioned=documents[-1])
    return replace(bare, id=digest([dict(basis), reference, asdict(bare)]))


def named(result: Verdict | Rejection, names: Names) -> Verdict | Rejection:
    """What the problem called ``names`` would have got, from what its `nameless` form got."""

    def filled(text: str) -> str:
        return _STAND_INS.sub(lambda found: names.documents[int(found[1])], text)

    if isinstance(result, Rejection):
        return Rejection(names.id, names.path, filled(result.reason))
    return replace(
        result,
        id=names.id,
        warnings=[filled(warning) for warning in result.warnings],
        documents=[{**each, "name": filled(each["name"])} for each in result.documents],
        shared_text=[{**each, "document": filled(each["document"])} for each in result.shared_text],
    )


def content_digest(problem: Problem) -> str:
    """Of a problem as it was read: it changes with an edit, and not with a setting or a name."""
    known = sorted(document.text for document in problem.known)
    return digest([known, problem.questioned.text, problem.language])
