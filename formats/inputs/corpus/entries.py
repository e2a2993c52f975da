"""The listing of a corpus: each text's location, author and work, before any text is read."""

import contextlib
import math
import re
from collections import Counter, defaultdict
from collections.abc import Collection, Iterable, Iterator, Sequence
from dataclasses import dataclass, field, replace
from typing import NamedTuple

from samehand.formats.inputs.batching import BATCHES_WANTED, in_batches
from samehand.formats.inputs.problem_sets.locations import ProblemLocation
from samehand.formats.messages import Export
from samehand.formats.parsing.rows import Place, RowFile
from samehand.formats.storage import limits
from samehand.formats.storage.files import Storage

# --- The listing of a corpus: each text's location and author, before any text is read.

_BATCHES_OF_AN_EXPORT = 4
"""Kept small, since each batch may have to read the whole export."""
_MAX_NAMED = 1000
"""The most names in one note, which is a single line of ``run.json``."""


class Submitter(NamedTuple):
    """What a file's path says of the student who handed it in."""

    name: str
    system: str = ""
    """The learning management system whose download it is in, if any."""
    id: str = ""
    folder: str = ""
    """The download's folder, which identifies the assignment."""
    full_name: str = ""
    """The student's real name, if ``name`` is a user name."""

    @property
    def names(self) -> list[str]:
        """The name, and the full name if there is one."""
        return [self.name, self.full_name] if self.full_name else [self.name]


@dataclass(frozen=True, slots=True)
class CorpusEntry:
    """One text: a file, a table's row, a mail, pooled messages or a problem's document."""

    path: str
    author: str | None
    work: str
    size: int
    language: str | None = None
    genre: str | None = None
    id: str = ""
    """Its name within the corpus: a file's path without the extension, or a row's id or number."""
    table: RowFile | None = None
    places: tuple[Place, ...] = ()
    """Where it is in ``table``; without a table, where it is in an mbox."""
    problem: tuple[ProblemLocation, int] | None = None
    """The problem in a table to which it belongs, and which of that problem's documents it is."""
    is_message: bool = False
    is_loose: bool = False
    """Whether the file is outside any author's folder, so that only its name can give its author.
    """
    submitter: Submitter | None = None
    export: Export | None = None
    """The messages that it is pooled from. Its place's offset is its position among their texts."""


@dataclass(frozen=True, slots=True)
class CorpusListing:
    """The entries of a corpus, sorted by author and work."""

    path: str
    entries: list[CorpusEntry]
    notes: list[str] = field(default_factory=list)
    """For the user: what was merged or left out."""
    parts: tuple[str, ...] = ()
    """The corpora's paths, if several were joined. ``path`` then names them all."""

    @classmethod
    def joined(cls, listings: Sequence["CorpusListing"]) -> "CorpusListing":
        """Merges corpora.

        Equal author names mean one author, and a file listed twice counts once.
        """
        if len(listings) == 1:
            return listings[0]
        found: dict[object, CorpusEntry] = {}
        for number, listing in enumerate(listings, 1):
            # Each term may have its essay.docx, and they are different works.
            taken = {entry.work for entry in found.values()}
            for entry in listing.entries:
                work = f"{entry.work} ({number})" if entry.work in taken else entry.work
                key = entry.path, entry.places, entry.problem
                found.setdefault(key, replace(entry, work=work))
        entries = sorted(found.values(), key=lambda e: (e.author or "", e.work, e.path))
        parts = tuple(listing.path for listing in listings)
        return cls(", ".join(parts), entries, [n for x in listings for n in x.notes], parts)

    @property
    def paths(self) -> list[str]:
        """The path of each corpus in it."""
        return list(self.parts or [self.path])

    @property
    def approximate_bytes(self) -> int:
        """The size of all its texts."""
        return sum(entry.size for entry in self.entries)

    def without_senders(self, senders: Collection[str]) -> "CorpusListing":
        """Without these senders' messages, so that a chat can be the reference for its own case."""
        kept = [each for each in self.entries if not (each.export and each.author in senders)]
        return replace(self, entries=kept)

    def in_file_order(self) -> list[CorpusEntry]:
        """The entries in the order in which they are quickest to read."""
        return sorted(self.entries, key=lambda entry: (entry.path, entry.places))

    def batches(self, storage: Storage) -> Iterator[list[CorpusEntry]]:
        """Groups the entries into enough batches to keep many workers busy."""
        most_bytes = min(limits.MEGABYTE, self.approximate_bytes // BATCHES_WANTED)
        if all(entry.export for entry in self.entries):
            most_bytes = self.approximate_bytes // _BATCHES_OF_AN_EXPORT
        return in_batches(storage, self.in_file_order(), math.inf, most_bytes)


def add_note(notes: list[str], what: str, names: Sequence[str], between: str = ", ") -> None:
    """Adds one line, such as ``2 file(s) left out: a, b``, if there are any ``names``."""
    if not names:
        return
    named = between.join(names[:_MAX_NAMED])
    if len(names) > _MAX_NAMED:
        named += f" and {len(names) - _MAX_NAMED:,} more"
    notes.append(f"{len(names):,} {what}: {named}")


def size_of(storage: Storage, path: str) -> int:
    """Returns a file's size, or 0 on failure; reading the file will report the error."""
    with contextlib.suppress(OSError, ValueError):
        return storage.size(path)
    return 0


def work_of(author: str | None, title: str) -> str:
    """Prefixes a title with its author, which makes it unique in the corpus."""
    return title if not author or title.startswith(f"{author}/") else f"{author}/{title}"


# --- Detects from their names which texts are chapters, volumes or acts of one work.
# Parts of one work share a topic and characters. Splitting them across a test would inflate
# accuracy.

SPLIT_FOLDER = re.compile(r"^(?:c50)?(?:train|training|test|dev|validation)/(?=.*/)", re.IGNORECASE)
"""A top folder that names a side of a split, and not an author."""

_PART_WORDS = (
    "ch chp chap chapt chapter chapitre kap kapitel kapittel kapitola cap capitolo capitulo "
    "capítulo capitol capitolul hoofdstuk hfst rozdzial rozdział luku fejezet глава glava κεφάλαιο "
    "pt part parte partie partea teil deel del osa czesc część cast část часть μέρος "
    "vol volume volumen volumul band bd bind tome tomo tom том τόμος díl "
    "act acte acto atto ato akt aufzug bedrijf действие πράξη scene scène szene escena scena sc "
    "canto chant stave section sect abschnitt episode ep chunk segment seg passage page"
)
_BOOK_WORDS = "book bk buch livre libro livro liber boek bok kniha книга βιβλίο"
"""After a title they name a part. Alone, as in ``book1``, they name a work."""
_NUMBER_WORDS = (
    "one two three four five six seven eight nine ten eleven twelve "
    "first second third fourth fifth sixth seventh eighth ninth tenth last "
    "eins zwei drei vier erster zweiter dritter vierter erstes zweites drittes viertes "
    "un deux trois premier première deuxième seconde troisième uno dos tres due tre "
    "primero primera segundo segunda tercero tercera primo prima secondo seconda terzo terza"
)
_CLOSING_PARTS = "prologue prolog epilogue epilog preface foreword afterword appendix conclusion"
_KINDS_OF_TEXT = (
    "essay text doc document file post blog mail email message msg letter article story review "
    "paper report note assignment sample known unknown work book novel poem"
)
"""``essay1`` and ``essay2`` are two works."""
ABOUT_WORKS = re.compile(r"count as (?:one work|separate works)|seem to be in parts")
"""Finds the notes that are of no use to a job that has no works."""


def _any_of(words: str) -> str:
    return f"(?:{'|'.join(words.split())})"


_GAP = r"[-_. #]*+"
_START = r"(?:(?<![^\W\d_])|(?-i:(?<=[a-z])(?=[A-Z])))"  # Also as in HarbourCh01.
_END = r"(?![^\W_])"
_ROMAN = r"(?=[ivxl])(?:xl|l?x{0,3})(?:ix|iv|v?i{0,3})"
_UPPER_ROMAN = rf"(?-i:(?=[IVXL]+{_END})){_ROMAN}"
_PART = _any_of(f"{_PART_WORDS} {_BOOK_WORDS}")
_MARKER = re.compile(
    rf"{_START}(?P<word>{_PART})"
    rf"(?:{_GAP}\d{{1,3}}(?!\d)|[-_. ]++(?:{_ROMAN}|{_any_of(_NUMBER_WORDS)}){_END}"
    rf"|{_UPPER_ROMAN})"
    rf"|{_START}(?:{_any_of(_NUMBER_WORDS)}|\d{{1,2}}(?:st|nd|rd|th|\.)){_GAP}{_PART}{_END}"
    rf"|(?<!\d)\d{{1,3}}{_GAP}of{_GAP}\d{{1,3}}{_END}"
    rf"|(?<=[-_ ]){_UPPER_ROMAN}(?=(?:\.\w+)?$)"
    r"|第[\d一二三四五六七八九十百]+[章回卷巻部幕]",
    re.IGNORECASE,
)
_CLOSING_PART = re.compile(rf"[-_ ./]+{_any_of(_CLOSING_PARTS)}$", re.IGNORECASE)
_NUMBERED = re.compile(r"(.*[^\W\d_])[-_ /]*\(?\d{1,3}\)?")
_KIND_OF_TEXT = re.compile(rf"(?<![^\W\d_]){_any_of(_KINDS_OF_TEXT)}s?$", re.IGNORECASE)
_EXTENSION = re.compile(r"\.[a-zA-Z][a-zA-Z\d]{1,7}$")
_AROUND_TITLE = "-_ .,/([#)]"
_LONGEST_NAME = 300


def join_parts(
    entries: list[CorpusEntry], notes: list[str], also: re.Pattern[str] | None = None
) -> list[CorpusEntry]:
    """Assigns the parts of each title to one work, and reports them in ``notes``.

    ``also`` matches further names that are parts, with the title as its first group.
    """
    by_author = defaultdict(list)
    for entry in entries:
        if entry.author:
            by_author[entry.author].append(entry.work)
    works: dict[str, str] = {}
    numbered: list[str] = []
    for author, names in by_author.items():
        for work, parts in _parts_by_work(author, names, also).items():
            notes.append(f"{', '.join(parts)} count as one work, {work}")
            works |= dict.fromkeys(parts, work)
        numbered += _numbered_titles(author, [name for name in names if name not in works])
    add_note(
        notes,
        "title(s) have numbered texts, which count as separate works; if they are parts of one, "
        "name them as in title_ch01",
        numbered,
    )
    return [replace(e, work=works[e.work]) if e.work in works else e for e in entries]


def parts_warning(works: Iterable[str]) -> list[str]:
    """Returns a note if works that a table names look like parts of one title."""
    notes: list[str] = []
    add_note(
        notes,
        "title(s) seem to be in parts, but each part counts as a work, as the table says; "
        "give the parts one work, or they may be compared with each other",
        list(_parts_by_work("", sorted(set(works)), None)),
    )
    return notes


def _parts_by_work(
    author: str, names: list[str], also: re.Pattern[str] | None
) -> dict[str, list[str]]:
    bare = {name: _bare(name) for name in names}
    markers = {name: found for name in names if (found := _marker(author, bare[name]))}
    endings = Counter(_key(found.string[found.end() :]) for found in markers.values())
    titles = {}
    for name in names:
        if found := markers.get(name):
            title = found.string[: found.start()].rstrip(_AROUND_TITLE)
            ending = found.string[found.end() :].strip(_AROUND_TITLE)
            if _key(title) == _key(author):  # As in ch01_harbour, or in ch01 alone.
                is_title = ending and endings[_key(ending)] > 1 and not _MARKER.match(ending)
                title = f"{author}/{ending if is_title else 'untitled'}"
            titles[name] = title
        elif also and (found := also.fullmatch(bare[name])):
            titles[name] = found[1]
    spellings = {_key(title): title for title in sorted(titles.values(), reverse=True)}
    parts = defaultdict(list)
    for name in sorted(names):
        # The whole work, or its preface, may lie beside its parts.
        key = _key(titles.get(name) or _CLOSING_PART.sub("", bare[name]))
        if key in spellings:
            parts[spellings[key]].append(name)
    return {work: found for work, found in parts.items() if len(found) > 1}


def _marker(author: str, name: str) -> re.Match[str] | None:
    """The first ``ch01`` or the like after the author's name."""
    start = len(author) if name.startswith(author) else 0
    for found in _MARKER.finditer(name, start, start + _LONGEST_NAME):
        is_book = (found["word"] or "").lower() in _BOOK_WORDS.split()
        if not is_book or name[start : found.start()].strip(_AROUND_TITLE):
            return found
    return None


def _numbered_titles(author: str, names: list[str]) -> list[str]:
    """Finds titles such as ``harbour_01``, which may be either chapters or separate texts."""
    found = (_NUMBERED.fullmatch(_bare(name)) for name in names)
    counts = Counter(each[1] for each in found if each)
    return [
        title
        for title, count in sorted(counts.items())
        if count > 1 and _key(title) != _key(author) and not _KIND_OF_TEXT.search(title)
    ]


def _bare(name: str) -> str:
    """Strips a name's train/test folder and extension, unless that is a marker such as ``.ch1``."""
    name = SPLIT_FOLDER.sub("", name)
    extension = _EXTENSION.search(name)
    return name[: extension.start()] if extension and not _MARKER.search(extension[0]) else name


def _key(title: str) -> str:
    return re.sub(r"[\W_]+", "", title.casefold())
