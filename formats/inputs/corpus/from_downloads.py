"""Lists downloads from Moodle, Canvas, Blackboard and Brightspace, whose paths name the students.

A wrong match puts one student's work under another's name, so only an id or the exact name joins
two files. Names that are merely similar are found too, for a user to confirm.
"""

import re
import unicodedata
from collections import defaultdict
from collections.abc import Collection, Iterable, Mapping, Sequence
from dataclasses import replace
from statistics import median_low
from typing import NamedTuple

from unidecode import unidecode

from samehand.formats.documents import SourceFile, decode_document
from samehand.formats.inputs.corpus.entries import CorpusEntry, Submitter, qualified_work
from samehand.formats.storage import limits
from samehand.formats.storage.files import Storage
from samehand.formats.storage.listing import as_label, base_name, parent, shared_folder
from samehand.stylometry.core.errors import InputError
from samehand.stylometry.core.records import Document

# --- Which names are one student

MOODLE = "Moodle"
"""Moodle's id stands for one student in one assignment only, and changes in the next."""
_MAX_NAME_WORDS = 8


def name_key(name: str) -> str:
    """Normalises a name's case and white space, counting ``_`` as a space.

    >>> name_key("Ann_Lee") == name_key(" ann  LEE"), name_key("Thúy") == name_key("Thùy")
    (True, False)
    """
    return " ".join(unicodedata.normalize("NFC", name.casefold()).replace("_", " ").split())


def canonical_names(submitters: Sequence[Submitter]) -> dict[Submitter, str]:
    """Maps each submitter to one name for that person: the first that ``submitters`` has.

    Files with one id are one person's. So are files with one name, unless a download shows that
    several people have it. Those are called ``name (id)``.
    """
    from scipy.cluster.hierarchy import DisjointSet

    shared = _shared_names(submitters)
    people = DisjointSet(submitters)
    first_with: dict[tuple[str, ...], Submitter] = {}
    for each in submitters:
        keys: list[tuple[str, ...]] = [(key,) for key in _name_keys(each) - shared]
        # Files with an ambiguous name and no id form a group of their own.
        is_stable = each.id and each.system != MOODLE
        keys.append((each.system, each.id, "" if is_stable else name_key(each.name)))
        for key in keys:
            people.merge(each, first_with.setdefault(key, each))
    names: dict[Submitter, str] = {}
    for each in submitters:
        is_numbered = name_key(each.name) in shared and each.id
        names.setdefault(people[each], f"{each.name} ({each.id})" if is_numbered else each.name)
    return {each: names[people[each]] for each in submitters}


def _name_keys(submitter: Submitter) -> set[str]:
    return {name_key(name) for name in submitter.names}


def _shared_names(submitters: Iterable[Submitter]) -> set[str]:
    """Returns the `name_key` of each name that several people have."""
    ids: dict[tuple[str, str], dict[str, set[str]]] = defaultdict(lambda: defaultdict(set))
    for each in submitters:
        for key in _name_keys(each) if each.id else ():
            ids[each.system, each.folder if each.system == MOODLE else ""][key].add(each.id)
    shared = set()
    for (system, _), by_name in ids.items():
        # Where several of Moodle's downloads were unpacked into one folder, all have several.
        is_class = system == MOODLE and len(by_name) > 1
        usual = median_low(map(len, by_name.values())) if is_class else 1
        shared |= {key for key, own_ids in by_name.items() if len(own_ids) > usual}
    return shared


def similar_names(people: Mapping[str, Collection[Submitter]]) -> set[tuple[str, str]]:
    """Returns the pairs of names, in both orders, that may belong to one person.

    Their names are alike but for accents, script, marks and order, or one is part of the other.
    Two accounts on one system are two people.
    """
    words = {
        person: {_ascii_words(name) for each in submitters for name in each.names}
        for person, submitters in people.items()
    }
    people_by_name = defaultdict(set)
    for person, spellings in words.items():
        for name in spellings:
            for shift in range(len(name)):
                people_by_name[_concatenated(name[shift:] + name[:shift])].add(person)
    systems = {
        person: {each.system for each in submitters if each.id} - {MOODLE}
        for person, submitters in people.items()
    }
    pairs = {
        (person, other)
        for person, spellings in words.items()
        for name in spellings
        for part in _name_parts(name)
        for other in people_by_name.get(_concatenated(part), ())
        if other != person and systems[person].isdisjoint(systems[other])
    }
    return pairs | {(other, person) for person, other in pairs}


def _ascii_words(name: str) -> tuple[str, ...]:
    return tuple(re.findall(r"[a-z0-9]+", unidecode(name).lower().replace("'", "")))


def _concatenated(words: Sequence[str]) -> str:
    """Joins words without spaces, as Canvas does. Numbers stay apart, or 1_12 would be 11_2."""
    return "".join(f" {word} " if word[-1].isdigit() else word for word in words)


def _name_parts(words: tuple[str, ...]) -> Iterable[tuple[str, ...]]:
    """Yields the name without its middle names, and each run of consecutive words."""
    yield words[:1] + words[-1:]
    for start in range(len(words)):
        yield from (words[start : start + size] for size in range(1, _MAX_NAME_WORDS + 1))


# --- Layouts of downloads

_CANVAS, _BLACKBOARD, _BRIGHTSPACE = "Canvas", "Blackboard", "Brightspace"
_ATTEMPT = r"(?P<attempt>(?P<name>.+_.+)_attempt_\d{4}(?:-\d\d){5})"
# Each names a file, or a folder or archive of one student's files.
_LAYOUTS = {
    # Ann Lee_4711_assignsubmission_file_essay.docx
    MOODLE: re.compile(r"(?P<name>.+?)_(?P<id>\d+)_assignsubmission_.*"),
    # Essay 2_alee_attempt_2025-03-01-09-30-00_essay.docx
    _BLACKBOARD: re.compile(rf"{_ATTEMPT}(?:_.+|\.txt)"),
    # 4711-77105 - Ann Lee - Mar 1, 2025 1115 PM - essay.docx; the date is in the user's language.
    _BRIGHTSPACE: re.compile(
        r"(?P<id>\d+)-\d+ - (?P<name>.+?) ?- (?:(?! - ).){0,30}\d{4}\b.{0,12}? \d\d?\D?\d\d.*"
    ),
    # leeann_LATE_4711_90210_essay.docx
    _CANVAS: re.compile(
        r"(?P<name>[^\W\d_][^_]*)_(?:late_|LATE_)?(?P<id>\d+)_(?:\d{3,}_.+|(?:text|link)\.html)"
    ),
}
_RECEIPT = re.compile(rf"{_ATTEMPT}\.txt")
_RECEIPT_NAME = re.compile(r"[^:\n]+: *(?P<full_name>.+) \((?P<user>[^()\n]+)\) *\n")
_RECEIPT_FIELD = re.compile(
    r"^Submission Field: *\n(?!\s*There is no student submission text)(.*)^Comments: *$",
    re.DOTALL | re.MULTILINE,
)
# Less than this, typed beside an upload, is a note to the tutor.
_MIN_WORDS_BESIDE_UPLOAD = 150


class _LayoutMatch(NamedTuple):
    """The part of a path that matches a download's layout."""

    system: str
    folder: str
    match: re.Match[str]


def from_downloads(
    storage: Storage, root: str, entries: Sequence[CorpusEntry], notes: list[str]
) -> list[CorpusEntry]:
    """Sets each entry's author to its student. Returns [] if no path matches a download's layout.

    A student's files for one assignment are one work. What the system added is left out, and
    other files keep the authors that they had.
    """
    found = {each.path: part for each in entries if (part := _match_layout(root, each.path))}
    found = _drop_lookalikes(found, [each.path for each in entries])
    if not found:
        return []
    submitters, extras = _blackboard_submitters(storage, found)
    for path, (system, folder, match) in found.items():
        if system != _BLACKBOARD:
            submitters[path] = Submitter(match["name"].strip(), system, match["id"], folder)
        if system == _CANVAS and match[0].endswith(f"_{match['id']}_link.html"):
            extras.add(path)
    folders = {each.folder for each in found.values()}
    indexes = {f"{each.folder}/index.html" for each in found.values()}
    extras |= {each.path for each in entries if as_label(each.path) in indexes}
    names = canonical_names([submitters[path] for path in sorted(submitters)])
    top = len(shared_folder(f"{folder}/" for folder in folders))

    kept = []
    for entry in entries:
        if entry.path in extras:
            continue
        if submitter := submitters.get(entry.path):
            author = names[submitter]
            work = qualified_work(author, submitter.folder[top:] or entry.id)
            entry = replace(entry, author=author, work=work, submitter=submitter, is_loose=False)
        elif parent(as_label(entry.path)) in folders:
            entry = replace(entry, author=None, is_loose=True)
        kept.append(entry)
    if not kept:
        raise InputError(f"{root.rstrip('!')}: holds receipts or links, and no student's text")
    if extras:
        notes.append(f"{len(extras):,} receipt(s), link(s) or index page(s) of a download left out")
    return kept


def _match_layout(root: str, path: str) -> _LayoutMatch | None:
    parts = as_label(path).split("/")
    for depth in range(root.count("/") + 1, len(parts)):
        for system, layout in _LAYOUTS.items():
            if match := layout.fullmatch(parts[depth]):
                return _LayoutMatch(system, "/".join(parts[:depth]), match)
    return None


def _drop_lookalikes(
    found: dict[str, _LayoutMatch], paths: Iterable[str]
) -> dict[str, _LayoutMatch]:
    """Drops paths such as ``smith_2020_001_tale.txt``, which only resemble Canvas's.

    In a real download each id has one name, and most names have one id. A folder with a single
    name may be an author's, unless a real download has that student too.
    """
    by_folder = defaultdict(set)
    for system, folder, match in found.values():
        if system == _CANVAS:
            by_folder[folder].add((match["name"], match["id"]))
    is_only_folder = len({parent(path) for path in paths}) == 1
    real = set()
    for students in by_folder.values():
        names, ids = map(set, zip(*students, strict=True))
        if len(ids) == len(students) < 2 * len(names) and (len(names) > 1 or is_only_folder):
            real |= students
    return {
        path: each
        for path, each in found.items()
        if each.system != _CANVAS or not real.isdisjoint(by_folder[each.folder])
    }


def _blackboard_submitters(
    storage: Storage, found: dict[str, _LayoutMatch]
) -> tuple[dict[str, Submitter], set[str]]:
    """Returns the submitter of each Blackboard file, and the receipts that hold no typed work."""
    attempts: dict[str, dict[str, list[str]]] = defaultdict(lambda: defaultdict(list))
    for path, (system, folder, match) in found.items():
        if system == _BLACKBOARD:
            attempts[folder][match["attempt"]].append(path)
    submitters: dict[str, Submitter] = {}
    empty = set()
    for folder, by_attempt in attempts.items():
        labels = [found[paths[0]].match["name"] for paths in by_attempt.values()]
        # The assignment's title is the words that all the labels begin with.
        title = shared_folder(label.replace("_", "/") for label in labels).replace("/", "_")
        for label, paths in zip(labels, by_attempt.values(), strict=True):
            user, full_name = _user_name(label, title), ""
            for path in filter(is_receipt, paths):
                text = _receipt_text(storage, path)
                if (named := _RECEIPT_NAME.match(text)) and label.endswith(f"_{named['user']}"):
                    user, full_name = named["user"], named["full_name"]
                fewest = _MIN_WORDS_BESIDE_UPLOAD if len(paths) > 1 else 1
                if len(_submission_field(text).split()) < fewest:
                    empty.add(path)
            submitter = Submitter(user, _BLACKBOARD, user.casefold(), folder, full_name)
            submitters |= dict.fromkeys(paths, submitter)
    return submitters, empty


def _user_name(label: str, title: str) -> str:
    """Extracts the user from ``Essay 2_a_lee``, where title and user may both contain ``_``."""
    user = label.removeprefix(title)
    return user if title and not re.match(r"\d+_", user) else label.rpartition("_")[2]


def is_receipt(path: str) -> bool:
    """Whether a file is named as the form that Blackboard writes for each attempt."""
    return _RECEIPT.fullmatch(base_name(path)) is not None


def read_typed_work(storage: Storage, path: str) -> Document:
    """Reads what a student typed into a Blackboard receipt, without the form and the comments."""
    data = limits.read_limited(storage, path, limits.DOCUMENT_BYTES)
    typed = _submission_field(SourceFile(data, path).decode().text)
    text = decode_document(typed.encode(), f"{path}.html" if "</" in typed else path).text
    return replace(decode_document(data, path), text=text)


def _receipt_text(storage: Storage, path: str) -> str:
    try:
        data = limits.read_limited(storage, path, limits.DOCUMENT_BYTES)
        return SourceFile(data, path).decode().text
    except InputError:
        return ""


def _submission_field(receipt: str) -> str:
    field = _RECEIPT_FIELD.search(receipt)
    return field[1].strip() if field else ""
