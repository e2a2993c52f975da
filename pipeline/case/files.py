"""Turns the files given as ``--known`` and ``--questioned`` into cases."""

import glob
import os
from collections import Counter
from collections.abc import Iterable, Mapping, Sequence
from dataclasses import dataclass, field, replace
from typing import Any

from samehand.formats.documents import is_document_name, read_document
from samehand.formats.messages import Export, Selection, exports, pooling
from samehand.formats.storage.files import is_remote
from samehand.formats.storage.listing import (
    as_id,
    base_name,
    is_junk,
    own_outputs,
    rejection,
    shared_folder,
    stem,
)
from samehand.formats.storage.pages import is_report
from samehand.pipeline.paths import PathArg, absolute_path, storage_for
from samehand.stylometry.core.errors import InputError
from samehand.stylometry.core.records import Document, Problem, Rejection


@dataclass(frozen=True)
class MessageSelections:
    """Which messages are the known ones and which the questioned, where a file is an export."""

    known: Selection = field(default_factory=lambda: Selection(side="known"))
    questioned: Selection = field(default_factory=lambda: Selection(side="questioned"))

    @classmethod
    def of(cls, options: Mapping[str, Any]) -> "MessageSelections":
        """Builds it from the keyword arguments of `verify_case`, ignoring any others."""
        reading = dict(options.get("columns") or {}), options.get("date_order")
        known, questioned = (
            Selection(options.get(f"{side}_sender"), options.get(f"{side}_dates"), *reading, side)
            for side in ("known", "questioned")
        )
        return cls(known, questioned)

    def options(self) -> dict[str, Any]:
        """Returns the options that were given, as `of` takes them."""
        found = {"columns": dict(self.known.columns), "date_order": self.known.date_order}
        for each in (self.known, self.questioned):
            found |= {f"{each.side}_sender": each.sender, f"{each.side}_dates": each.dates}
        return {name: value for name, value in found.items() if value}

    def check(self, problem: Problem) -> None:
        """Raises `InputError` if an option had nothing to select, or a message is on both sides."""
        check_selected(problem.known, self.known)
        check_selected([problem.questioned], self.questioned)
        asked = problem.questioned
        sources = {(each.sha256, each.sender) for each in problem.known if each.sender}
        if (asked.sha256, asked.sender) in sources and self.known.overlaps(self.questioned):
            raise InputError(
                f"{pooling.unlabelled_name(asked)}: the same messages of {asked.sender} would be "
                "both known and questioned; give --known-dates and --questioned-dates "
                "that do not overlap"
            )


@dataclass(frozen=True)
class CaseFiles:
    """The files of one command: the known texts, and the questioned ones to compare with them."""

    known: Sequence[str]
    questioned: Mapping[str, str]
    """Each case's id, and its file."""
    notes: list[str] = field(default_factory=list)
    """Notes for the user on skipped files."""
    sides: MessageSelections = field(default_factory=MessageSelections)

    def record(self) -> dict[str, Any]:
        """Returns the field ``case`` of ``run.json``."""
        files = {"known": list(self.known), "questioned": dict(self.questioned)}
        return files | self.sides.options()


def find_files(
    known: Iterable[PathArg], questioned: Iterable[PathArg], sides: MessageSelections | None = None
) -> CaseFiles:
    """Lists the files. A folder stands for its documents, and a pattern for what it matches.

    A folder that holds one export of messages, such as Slack's, counts as one file.
    """
    notes: list[str] = []
    known_paths, paths = _expanded(known, notes), _expanded(questioned, notes)
    return CaseFiles(
        known_paths, dict(zip(_ids(paths), paths, strict=True)), notes, sides or MessageSelections()
    )


def read_cases(files: CaseFiles) -> tuple[list[Problem], list[Rejection]]:
    """A problem for each questioned file, or a rejection if that file cannot be read.

    A known file that cannot be read raises `InputError`, since every verdict would depend on it.
    """
    known = {_identity(path): read_file(path, files.sides.known) for path in files.known}
    problems, rejections = [], []
    for id, path in files.questioned.items():
        try:
            problems.append(_problem(id, path, known, files.sides))
        except InputError as error:
            rejections.append(rejection(id, path, error))
    return problems, rejections


def documents_at(place: PathArg, messages: Selection | None = None) -> list[Document]:
    """The document in a file, or all those in a folder."""
    return [read_file(path, messages) for path in _expanded([place], notes=[])]


def read_file(path: str, messages: Selection | None) -> Document:
    """The document at a path that `find_files` gave; of an export, the selected ``messages``."""
    storage = storage_for(path)
    if not storage.is_file(path) and (export := _export_in(path, messages)):
        return pooling.export_document(storage, export, messages or Selection())
    return read_document(storage, path, messages=messages)


def check_selected(documents: Sequence[Document], selection: Selection) -> None:
    """Raises `InputError` if a sender or dates are named, and none of the texts is messages.

    The text may be a chat of a kind that is not read, and would be measured with all its senders.
    """
    is_asked = documents and (selection.sender or selection.dates)
    if is_asked and not any(each.sender for each in documents):
        flag = selection.flag("sender" if selection.sender else "dates")
        raise InputError(
            f"{documents[0].name}: is no chat or table of messages that samehand reads, so {flag} "
            "has nothing to select; save it as a CSV with the columns sender and text"
        )


def _problem(
    id: str, path: str, known: Mapping[str, Document], sides: MessageSelections
) -> Problem:
    questioned, itself = read_file(path, sides.questioned), _identity(path)
    # One export may give both sides, by sender or by date.
    is_repeated = itself in known and not questioned.sender
    others = tuple(each for place, each in known.items() if place != itself or not is_repeated)
    if not others:
        raise InputError(
            f"{path}: is both the known and the questioned text; give other texts as --known"
        )
    if is_repeated:
        name = base_name(questioned.name)
        warning = f"on both sides: {name} was also given as known, and was left out of those"
        questioned = replace(questioned, warnings=(*questioned.warnings, warning))
    problem = Problem(id, others, questioned, path=path)
    sides.check(problem)
    return problem


def _export_in(folder: str, messages: Selection | None = None) -> Export | None:
    """The one export that a folder holds, with nothing beside it but its attachments."""
    storage = storage_for(folder)
    if not any(not is_junk(file.path, folder) for file in storage.list_files(folder)):
        return None
    export = exports.find_export(storage, folder, messages)
    if export and export.is_one and not exports.unattached_texts(storage, export, is_document_name):
        return export
    return None


def _identity(path: str) -> str:
    return path if is_remote(path) else os.path.realpath(path)


def _expanded(given: Iterable[PathArg], notes: list[str]) -> list[str]:
    paths = [path for place in given for path in _matches(absolute_path(place), notes)]
    return list({_identity(path): path for path in paths}.values())


def _matches(path: str, notes: list[str]) -> list[str]:
    storage = storage_for(path)
    if is_report(storage, path):
        raise InputError(f"{path}: is a samehand report, not one of the texts; leave it out")
    if storage.is_file(path):
        return [path]
    inside = sorted(file.path for file in storage.list_files(path))
    inside = [each for each in inside if not is_junk(each, path)]
    if not inside and not os.path.isdir(path):
        # Windows' shells pass a pattern on as it is. A missing file is reported on reading.
        found = [] if is_remote(path) else sorted(glob.glob(path.replace("[", "[[]")))
        return [absolute_path(each) for each in found if not base_name(each).startswith("~$")] or [
            path
        ]
    if _export_in(path):
        return [path]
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
