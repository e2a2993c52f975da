"""Detects from their names which texts are chapters, volumes or acts of one work.

Parts of one work share a topic and characters, so splitting them across a test inflates accuracy.
"""

import re
from collections import Counter, defaultdict
from collections.abc import Iterable
from dataclasses import replace

from samehand.formats.inputs.corpus.entries import CorpusEntry, add_note

SPLIT_FOLDER = re.compile(r"^(?:c50)?(?:train|training|test|dev|validation)/(?=.*/)", re.IGNORECASE)
"""Matches a top folder such as ``train/``, which names a data split and not an author."""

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
_ABOUT_WORKS = re.compile(r"count as (?:one work|separate works)|seem to be in parts")


def _any_of(words: str) -> str:
    return f"(?:{'|'.join(words.split())})"


_GAP = r"[-_. #]*+"
_START = r"(?:(?<![^\W\d_])|(?-i:(?<=[a-z])(?=[A-Z])))"  # Also as in HarbourCh01.
_END = r"(?![^\W_])"
_ROMAN = r"(?=[ivxl])(?:xl|l?x{0,3})(?:ix|iv|v?i{0,3})"
_UPPER_ROMAN = rf"(?-i:(?=[IVXL]+{_END})){_ROMAN}"
_PART = _any_of(f"{_PART_WORDS} {_BOOK_WORDS}")
_PART_MARKER = re.compile(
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


def without_notes_on_works(notes: Iterable[str]) -> list[str]:
    """Drops the notes of `join_parts` and `parts_warning`, for a job that ignores works."""
    return [note for note in notes if not _ABOUT_WORKS.search(note)]


def _parts_by_work(
    author: str, names: list[str], also: re.Pattern[str] | None
) -> dict[str, list[str]]:
    bare = {name: _bare_name(name) for name in names}
    markers = {name: found for name in names if (found := _find_marker(author, bare[name]))}
    endings = Counter(_title_key(found.string[found.end() :]) for found in markers.values())
    titles = {}
    for name in names:
        if found := markers.get(name):
            title = found.string[: found.start()].rstrip(_AROUND_TITLE)
            ending = found.string[found.end() :].strip(_AROUND_TITLE)
            if _title_key(title) == _title_key(author):  # As in ch01_harbour, or in ch01 alone.
                is_title = (
                    ending and endings[_title_key(ending)] > 1 and not _PART_MARKER.match(ending)
                )
                title = f"{author}/{ending if is_title else 'untitled'}"
            titles[name] = title
        elif also and (found := also.fullmatch(bare[name])):
            titles[name] = found[1]
    spellings = {_title_key(title): title for title in sorted(titles.values(), reverse=True)}
    parts = defaultdict(list)
    for name in sorted(names):
        # The whole work, or its preface, may lie beside its parts.
        key = _title_key(titles.get(name) or _CLOSING_PART.sub("", bare[name]))
        if key in spellings:
            parts[spellings[key]].append(name)
    return {work: found for work, found in parts.items() if len(found) > 1}


def _find_marker(author: str, name: str) -> re.Match[str] | None:
    """Finds the first part marker, such as ``ch01``, after the author's name."""
    start = len(author) if name.startswith(author) else 0
    for found in _PART_MARKER.finditer(name, start, start + _LONGEST_NAME):
        is_book = (found["word"] or "").lower() in _BOOK_WORDS.split()
        if not is_book or name[start : found.start()].strip(_AROUND_TITLE):
            return found
    return None


def _numbered_titles(author: str, names: list[str]) -> list[str]:
    """Finds titles such as ``harbour_01``, which may be either chapters or separate texts."""
    found = (_NUMBERED.fullmatch(_bare_name(name)) for name in names)
    counts = Counter(each[1] for each in found if each)
    return [
        title
        for title, count in sorted(counts.items())
        if count > 1 and _title_key(title) != _title_key(author) and not _KIND_OF_TEXT.search(title)
    ]


def _bare_name(name: str) -> str:
    """Strips a name's train/test folder and extension, unless that is a marker such as ``.ch1``."""
    name = SPLIT_FOLDER.sub("", name)
    extension = _EXTENSION.search(name)
    return (
        name[: extension.start()] if extension and not _PART_MARKER.search(extension[0]) else name
    )


def _title_key(title: str) -> str:
    return re.sub(r"[\W_]+", "", title.casefold())
