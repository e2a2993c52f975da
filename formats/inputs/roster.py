"""Matches a class's hand-ins and earlier work to its students, by their paths or by a manifest."""

import re
from collections import defaultdict
from collections.abc import Iterable, Sequence
from dataclasses import dataclass, replace
from typing import NamedTuple

from unidecode import unidecode

from samehand.formats.documents.extraction import Source
from samehand.formats.documents.properties import properties_of
from samehand.formats.inputs.corpus import CorpusEntry, CorpusListing, list_corpus, read_entry
from samehand.formats.inputs.corpus.entries import add_note
from samehand.formats.storage import limits
from samehand.formats.storage.files import Storage
from samehand.formats.storage.listing import as_label, base_name, shared_folder, stem, suffix
from samehand.stylometry.core.cautions import Caution
from samehand.stylometry.core.errors import InputError
from samehand.stylometry.core.records import Rejection
from samehand.stylometry.screening.records import Paper

_DOWNLOADS = (
    # Moodle: Ann Lee_4711_assignsubmission_file_essay.docx, or a folder of that name.
    re.compile(r"(?P<name>.+?)_(?P<number>\d+)_assignsubmission_.*"),
    # Blackboard: Essay 2_alee_attempt_2025-03-01-09-30-00_essay.docx
    re.compile(r".+_(?P<name>[^_]+)_attempt_\d{4}(?:-\d\d){5}(?P<number>)_.+"),
)
# leeann_LATE_4711_90210_essay.docx
_CANVAS = re.compile(
    r"(?P<name>[^\W\d_][^_]*)_(?:late_|LATE_)?(?P<number>\d+)_(?:\d{3,}_.+|text\.html)"
)
_HAVE_PROPERTIES = (".docx", ".docm", ".dotx", ".doc", ".odt", ".rtf", ".pdf")
_LONGEST_NAME = 6
"""In words."""
# A screening has no use for works, and these notes of a listing are about them.
_ABOUT_WORKS = re.compile(r"count as (?:one work|separate works)|seem to be in parts")


@dataclass(frozen=True)
class Roster:
    """The two corpora. Each entry's author is its student, and its work is its path within."""

    earlier: CorpusListing
    hand_ins: CorpusListing
    notes: list[str]

    def hand_ins_by_student(self) -> dict[str, int]:
        """How many each has, which may be none."""
        counts = dict.fromkeys((entry.author or "" for entry in self.earlier.entries), 0)
        for entry in self.hand_ins.entries:
            counts[entry.author or ""] = counts.get(entry.author or "", 0) + 1
        return counts


class _Named(NamedTuple):
    """An entry with what its path says of its student."""

    entry: CorpusEntry
    student: str
    is_guess: bool = False
    """A loose file's name holds more than the student's, and does not say where that ends."""
    number: str = ""
    """By which a download tells students of one name apart."""


def list_class(storage: Storage, sources: Sequence[str], questioned: str) -> Roster:
    """Lists the earlier work and the hand-ins, and gives each student one name."""
    known = ", ".join(sources)
    listings = [list_corpus(storage, path, labelled=False) for path in (*sources, questioned)]
    *by_source, hand_ins = map(_named_entries, listings)
    earlier = [each for some in by_source for each in some]
    if {(n.entry.path, n.entry.places) for n in earlier} & {
        (n.entry.path, n.entry.places) for n in hand_ins
    }:
        raise InputError(
            f"{questioned}: has files that are also in {known}; keep hand-ins and earlier work in "
            "separate folders"
        )
    notes = [n for each in listings for n in each.notes if not _ABOUT_WORKS.search(n)]

    sure = _Names(each.student for each in (*earlier, *hand_ins) if not each.is_guess)
    earlier = [sure.settled(each) if each.is_guess else each for each in earlier]
    students = _Names(each.student for each in earlier)
    matched = _apart([students.settled(each) for each in hand_ins], notes)
    if not {each.student for each in matched} & {each.student for each in earlier}:
        raise InputError(
            f"{questioned}: names none of the students of {known} (it has {matched[0].student}, "
            f"and that has {earlier[0].student}); give each student a folder of the same name in "
            "both, or list the files in a CSV with the columns author and path"
        )
    renamed = {
        f"{before.student} as {after.student}"
        for before, after in zip(hand_ins, matched, strict=True)
        if not before.is_guess and not after.student.startswith(before.student)
    }
    add_note(notes, "name(s) matched to another spelling", sorted(renamed), "; ")
    return Roster(_relisted(listings[0], earlier), _relisted(listings[-1], matched), notes)


def _named_entries(listing: CorpusListing) -> list[_Named]:
    top = shared_folder(entry.path for entry in listing.entries)
    if top.startswith(listing.path):  # One student's folder is shared by all, and is still a name.
        top = listing.path
    found = []
    for entry in listing.entries:
        if entry.table or entry.is_message or entry.problem:
            found.append(_Named(replace(entry, work=entry.id), entry.author or entry.id))
        else:
            path = as_label(entry.path[len(top) :].lstrip("!/") or base_name(entry.path))
            found.append(_by_path(replace(entry, work=path)))
    return found


def _by_path(entry: CorpusEntry) -> _Named:
    parts, author = entry.work.split("/"), entry.author
    if author and author not in parts and not any(p.startswith(f"{author}_") for p in parts):
        return _Named(entry, author)  # A manifest said so.
    for part in parts:
        for pattern in _DOWNLOADS:
            if found := pattern.fullmatch(part):
                return _Named(entry, found["name"], number=found["number"])
    if author in parts[:-1]:
        return _Named(entry, author or "")
    if found := _CANVAS.fullmatch(parts[-1]):
        return _Named(entry, found["name"], number=found["number"])
    before_title = stem(entry.work).partition("_")[0]
    return _Named(entry, author or before_title or stem(entry.work), is_guess=True)


def _words(name: str) -> list[str]:
    return re.findall(r"[a-z0-9]+", unidecode(name).lower().replace("'", ""))


def _key(words: Sequence[str]) -> str:
    """Canvas runs names together. Numbers stay apart, or 1_12 would be 11_2."""
    return "".join(f" {word} " if word[-1].isdigit() else word for word in words)


class _Names:
    """Finds a student whatever the case, accents and punctuation, and with the surname first."""

    def __init__(self, names: Iterable[str]) -> None:
        self._exact = set(names)
        self._by_key: dict[str, set[str]] = defaultdict(set)
        for name in self._exact:
            words = _words(name)
            for turn in range(len(words)):
                self._by_key[_key(words[turn:] + words[:turn])].add(name)

    def settled(self, named: _Named) -> _Named:
        """With the name as it is spelt here, if exactly one student can be meant."""
        if named.is_guess:
            found = self._within(named)
        elif named.student in self._exact:
            return named
        else:
            found = self._by_key.get(_key(_words(named.student)), set())
        return named._replace(student=min(found)) if len(found) == 1 else named

    def _within(self, named: _Named) -> set[str]:
        """The longest name with which the file's name begins; else the longest in its path."""
        words = _words(stem(named.entry.work))
        folders = _words(named.entry.work.rpartition("/")[0])
        for some, starts in ((words, [0]), (folders + words, range(len(folders + words)))):
            for size in range(min(len(some), _LONGEST_NAME), 0, -1):
                keys = (_key(some[at : at + size]) for at in starts if at + size <= len(some))
                if found := {name for key in keys for name in self._by_key.get(key, ())}:
                    return found
        return set()


def _apart(hand_ins: Sequence[_Named], notes: list[str]) -> list[_Named]:
    """Two students of one name must not be judged against each other's earlier work."""
    numbers = defaultdict(set)
    for each in hand_ins:
        if each.number:
            numbers[each.student].add(each.number)
    shared = {name for name, some in numbers.items() if len(some) > 1}
    add_note(
        notes,
        "name(s) have several numbers in the download, and so were not matched to earlier work; "
        "list those files in a manifest",
        sorted(shared),
    )
    return [
        each._replace(student=f"{each.student} ({each.number})") if each.student in shared else each
        for each in hand_ins
    ]


def _relisted(listing: CorpusListing, named: Sequence[_Named]) -> CorpusListing:
    return replace(listing, entries=[replace(each.entry, author=each.student) for each in named])


def read_paper(
    storage: Storage, entry: CorpusEntry, *, is_hand_in: bool
) -> tuple[Paper, Rejection | None]:
    """One entry of a `Roster`. A file that cannot be read is still a paper, with no text."""
    text, paper = read_entry(storage, entry), Paper(entry.author or "", entry.work, is_hand_in)
    if isinstance(text, Rejection):
        return replace(paper, warnings=(Caution("unreadable", text.reason),)), text
    paper = replace(paper, document=text.document, language=text.language)
    if not entry.table and suffix(entry.path) in _HAVE_PROPERTIES:
        data = limits.read_limited(storage, entry.path, limits.DOCUMENT_BYTES)
        paper = replace(paper, properties=properties_of(Source(data, entry.work)))
    return paper, None
