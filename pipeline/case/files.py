"""From the files that someone names to cases, one for each questioned file."""

import glob
import os
from collections import Counter
from collections.abc import Iterable, Mapping, Sequence
from dataclasses import dataclass, field, replace
from typing import Any

from samehand.formats.documents import is_document_name, read_document
from samehand.formats.storage.files import is_remote
from samehand.formats.storage.listing import (
    as_id,
    base_name,
    is_litter,
    rejection,
    shared_folder,
    stem,
)
from samehand.formats.storage.own_outputs import own_outputs
from samehand.formats.storage.pages import is_report
from samehand.pipeline.places import Place, located, storage_for
from samehand.stylometry.core.errors import InputError
from samehand.stylometry.core.records import Document, Problem, Rejection


@dataclass(frozen=True)
class CaseFiles:
    """The files of one command: the known texts, and the questioned ones to compare with them."""

    known: Sequence[str]
    questioned: Mapping[str, str]
    """Each case's id, and its file."""
    notes: list[str] = field(default_factory=list)
    """For the user: what was passed over."""

    def record(self) -> dict[str, Any]:
        """Their part of ``run.json``, as ``case``."""
        return {"known": list(self.known), "questioned": dict(self.questioned)}


def find_files(known: Iterable[Place], questioned: Iterable[Place]) -> CaseFiles:
    """Lists the files. A folder stands for its documents, and a pattern for what it matches."""
    notes: list[str] = []
    known_paths, paths = _expanded(known, notes), _expanded(questioned, notes)
    return CaseFiles(known_paths, dict(zip(_ids(paths), paths, strict=True)), notes)


def read_cases(files: CaseFiles, language: str | None) -> tuple[list[Problem], list[Rejection]]:
    """A problem for each questioned file, or a rejection if that file cannot be read.

    A known file that cannot be read raises `InputError`, since every verdict would depend on it.
    """
    known = {_identity(path): _read(path, language) for path in files.known}
    problems, rejections = [], []
    for id, path in files.questioned.items():
        try:
            problems.append(_problem(id, path, known, language))
        except InputError as error:
            rejections.append(rejection(id, path, error))
    return problems, rejections


def documents_at(place: Place, language: str | None) -> list[Document]:
    """The document in a file, or all those in a folder."""
    return [_read(path, language) for path in _expanded([place], notes=[])]


def _problem(id: str, path: str, known: Mapping[str, Document], language: str | None) -> Problem:
    questioned, itself = _read(path, language), _identity(path)
    others = tuple(document for place, document in known.items() if place != itself)
    if not others:
        raise InputError(
            f"{path}: is both the known and the questioned text; give other texts as --known"
        )
    if itself in known:
        name = base_name(questioned.name)
        warning = f"on both sides: {name} was also given as known, and was left out of those"
        questioned = replace(questioned, warnings=(*questioned.warnings, warning))
    return Problem(id, others, questioned, path=path)


def _read(path: str, language: str | None) -> Document:
    return read_document(storage_for(path), path, language=language)


def _identity(path: str) -> str:
    return path if is_remote(path) else os.path.realpath(path)


def _expanded(given: Iterable[Place], notes: list[str]) -> list[str]:
    paths = [path for place in given for path in _matches(located(place), notes)]
    return list({_identity(path): path for path in paths}.values())


def _matches(path: str, notes: list[str]) -> list[str]:
    storage = storage_for(path)
    if is_report(storage, path):
        raise InputError(f"{path}: is a samehand report, not one of the texts; leave it out")
    if storage.is_file(path):
        return [path]
    inside = sorted(file.path for file in storage.list_files(path))
    inside = [each for each in inside if not is_litter(each, path)]
    if not inside and not os.path.isdir(path):
        # Windows' shells pass a pattern on as it is. A missing file is reported on reading.
        found = [] if is_remote(path) else sorted(glob.glob(path.replace("[", "[[]")))
        return [located(each) for each in found if not base_name(each).startswith("~$")] or [path]
    # A report quotes the questioned text, and would pass for the known author's.
    results = own_outputs(storage, inside) | {each for each in inside if is_report(storage, each)}
    texts = [each for each in inside if is_document_name(each) and each not in results]
    if not texts:
        raise InputError(f"{path}: is a folder with no documents in it; name the files")
    if others := sorted(set(inside) - set(texts)):
        notes.append(
            f"{path}: passed over {len(others)} of its files as not texts, "
            f"such as {base_name(others[0])}"
        )
    return texts


def _ids(paths: Sequence[str]) -> list[str]:
    """A file's name without its extension, or as much of its path as tells it from the others."""
    shared = len(shared_folder(paths))
    stems = [as_id(stem(path)) for path in paths]
    counts = Counter(stems)
    ids = [s if counts[s] == 1 else as_id(p[shared:]) for s, p in zip(stems, paths, strict=True)]
    return ids if len(set(ids)) == len(ids) else [as_id(path[shared:]) for path in paths]
