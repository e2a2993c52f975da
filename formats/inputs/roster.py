"""Matches a class's hand-ins and earlier work to its students, by their paths or by a manifest."""

import re
from collections import Counter, defaultdict
from collections.abc import Collection, Iterable, Mapping, Sequence
from dataclasses import dataclass, replace

from scipy.cluster.hierarchy import DisjointSet

from samehand.formats.documents import saved
from samehand.formats.documents.extraction import SourceFile
from samehand.formats.documents.properties import properties_of
from samehand.formats.inputs.corpus import CorpusEntry, CorpusListing, list_corpus, read_entry
from samehand.formats.inputs.corpus.entries import Submitter, add_note
from samehand.formats.inputs.corpus.from_downloads import canonical_names, name_key, similar_names
from samehand.formats.inputs.corpus.works import without_notes_on_works
from samehand.formats.parsing import tables
from samehand.formats.storage import limits
from samehand.formats.storage.files import Storage
from samehand.formats.storage.listing import as_label, base_name, shared_folder, stem, suffix
from samehand.stylometry.core.cautions import Caution
from samehand.stylometry.core.errors import InputError
from samehand.stylometry.core.records import Rejection
from samehand.stylometry.tasks.screening.records import Paper, Suggestion

_ARCHIVE_NAME = re.compile(r"([^/\\]+)\.zip!/", re.IGNORECASE)
_PROPERTY_FORMATS = (".docx", ".docm", ".dotx", ".doc", ".odt", ".rtf", ".pdf", saved.SUFFIX)
# A name that resembles more names than this gets no suggestion, as in an anonymous download.
_MAX_SUGGESTIONS = 24
_HEADINGS = {"name": ("name",), "earlier_name": ("earliername",), "same": ("samestudent",)}
_YES, _NO = ("yes", "y", "x", "true", "1"), ("", "no", "n", "false", "0")


@dataclass(frozen=True)
class Roster:
    """A class's two corpora. An entry's author is its student, and its work is its path."""

    earlier: CorpusListing
    hand_ins: CorpusListing
    notes: list[str]
    suggestions: list[Suggestion]
    """Pairs of names that may be one student's, but were not merged."""

    def hand_ins_by_student(self) -> dict[str, int]:
        """Counts each student's hand-ins, with 0 for those who have only earlier work."""
        counts = dict.fromkeys((entry.author or "" for entry in self.earlier.entries), 0)
        for entry in self.hand_ins.entries:
            counts[entry.author or ""] = counts.get(entry.author or "", 0) + 1
        return counts


def list_class(
    storage: Storage,
    known: Sequence[str],
    questioned: str | Sequence[str],
    confirmed: Collection[Suggestion] = (),
) -> Roster:
    """Lists the earlier work and the hand-ins, and gives each student one name.

    Parameters
    ----------
    storage
        The file system of the paths.
    known, questioned
        The corpora of earlier work, and those of the hand-ins.
    confirmed
        Pairs of names that the user has said are one student's.

    Raises
    ------
    InputError
        If a corpus cannot be listed, a file is on both sides, or no name is even like another.
    """
    hand_in_paths = [questioned] if isinstance(questioned, str) else questioned
    questioned = ", ".join(hand_in_paths)
    # A chat in a student's folder is that student's file, not a class of its senders.
    paths = (*known, *hand_in_paths)
    listings = [list_corpus(storage, path, labelled=False, messages=None) for path in paths]
    notes = without_notes_on_works(note for each in listings for note in each.notes)
    earlier = _entries_by_path(listings[: len(known)], are_hand_ins=False)
    hand_ins = _entries_by_path(listings[len(known) :], are_hand_ins=True)
    if {(e.path, e.places) for e in earlier} & {(e.path, e.places) for e in hand_ins}:
        raise InputError(
            f"{questioned}: has files that are also in {', '.join(known)}; keep hand-ins and "
            "earlier work in separate folders"
        )
    before, now = _submitters(earlier, hand_ins)
    students = canonical_names([*before, *now])
    namesakes = {name for each, name in students.items() if name == f"{each.name} ({each.id})"}
    add_note(notes, "student(s) share a name, and go by their numbers", sorted(namesakes), "; ")
    students = _merge_students(students, [*_same_but_for_spaces(students), *confirmed], notes)
    with_earlier, with_hand_in = ({students[each] for each in side} for side in (before, now))
    suggestions = _suggestions(students, with_earlier, with_hand_in)
    if not suggestions and with_earlier.isdisjoint(with_hand_in):
        raise InputError(
            f"{questioned}: names none of the students of {', '.join(known)} (it has "
            f"{min(with_hand_in)}, and that has {min(with_earlier)}); give each student a folder "
            "of the same name in both, or list the files in a CSV with the columns author and path"
        )
    earlier = [replace(e, author=students[who]) for e, who in zip(earlier, before, strict=True)]
    hand_ins = [replace(e, author=students[who]) for e, who in zip(hand_ins, now, strict=True)]
    hand_in_listing = replace(listings[-1], path=questioned, entries=hand_ins)
    return Roster(replace(listings[0], entries=earlier), hand_in_listing, notes, suggestions)


def _entries_by_path(listings: Sequence[CorpusListing], *, are_hand_ins: bool) -> list[CorpusEntry]:
    """Lists each text once, with its relative path as its work.

    The path begins with the corpus's name if there are several, or if it is an earlier download.
    """
    shared = len(shared_folder(listing.path for listing in listings))
    found = {}
    for listing in listings:
        source = re.sub(r"(?i)\.zip$", "", as_label(listing.path[shared:]))
        top = shared_folder(entry.path for entry in listing.entries)
        if top.startswith(listing.path):  # With one student, the common folder is their name.
            top = listing.path
        for entry in listing.entries:
            path = as_label(entry.path[len(top) :].lstrip("!/") or base_name(entry.path))
            path = path.removesuffix(saved.SUFFIX)
            if entry.table or entry.is_message or entry.problem:
                path = entry.id
            if len(listings) > 1 or (entry.submitter and not are_hand_ins):
                is_whole_corpus = entry.is_loose and entry.path == listing.path
                path = source if is_whole_corpus else f"{source}/{path}"
            found[entry.path, entry.places, entry.problem] = replace(entry, work=path)
    return list(found.values())


def _submitters(
    earlier: Sequence[CorpusEntry], hand_ins: Sequence[CorpusEntry]
) -> tuple[list[Submitter], list[Submitter]]:
    """Returns the submitter of each earlier text and of each hand-in, as their paths give them."""

    def given(entry: CorpusEntry) -> Submitter:
        return entry.submitter or Submitter(entry.author or entry.id)

    def side(entries: Sequence[CorpusEntry], names: Iterable[str]) -> list[Submitter]:
        names = iter(names)
        return [Submitter(next(names)) if entry.is_loose else given(entry) for entry in entries]

    named = (given(entry) for entry in (*earlier, *hand_ins) if not entry.is_loose)
    certain = {name_key(name) for each in named for name in each.names}
    old, new = ([e.work for e in entries if e.is_loose] for entries in (earlier, hand_ins))
    in_old = {name_key(field) for path in old for field in _name_fields(path)}
    new_names = names_from_files(new, certain, in_old, are_hand_ins=True)
    old_names = names_from_files(old, certain, set(map(name_key, new_names)), are_hand_ins=False)
    return side(earlier, old_names), side(hand_ins, new_names)


def _similar_students(students: Mapping[Submitter, str]) -> set[tuple[str, str]]:
    by_student = defaultdict(list)
    for submitter, student in students.items():
        by_student[student].append(submitter)
    return similar_names(by_student)


def _same_but_for_spaces(students: Mapping[Submitter, str]) -> list[Suggestion]:
    """Pairs names that differ only in spaces, if no third name resembles either."""
    pairs = _similar_students(students)
    rivals = Counter(name for name, _ in pairs)
    return [
        Suggestion(name, other)
        for name, other in pairs
        if name_key(name) == name_key(other).replace(" ", "") and rivals[name] == rivals[other] == 1
    ]


def _merge_students(
    students: Mapping[Submitter, str], pairs: Iterable[Suggestion], notes: list[str]
) -> dict[Submitter, str]:
    """Merges the students of each pair, under the name that came first."""
    by_key = {name_key(name): name for name in students.values()}
    groups, unknown = DisjointSet(students.values()), []
    for pair in pairs:
        if missing := [name for name in pair if name_key(name) not in by_key]:
            unknown += missing
        else:
            groups.merge(*(by_key[name_key(name)] for name in pair))
    add_note(notes, "confirmed name(s) are not in this class", unknown, "; ")
    firsts: dict[str, str] = {}
    joined = {each: firsts.setdefault(groups[name], name) for each, name in students.items()}
    renamed = {
        f"{each.name} as {name}"
        for each, name in joined.items()
        if not name_key(name).startswith(name_key(each.name))
    }
    add_note(notes, "name(s) matched to another spelling", sorted(renamed), "; ")
    return joined


def _suggestions(
    students: Mapping[Submitter, str], with_earlier: set[str], with_hand_in: set[str]
) -> list[Suggestion]:
    """Pairs names on hand-ins with similar ones on earlier work, unless both are matched."""
    matched = with_earlier & with_hand_in
    found = [
        Suggestion(name, other)
        for name, other in sorted(_similar_students(students))
        if name in with_hand_in and other in with_earlier and not {name, other} <= matched
    ]
    counts = Counter(each.name for each in found)
    return [each for each in found if counts[each.name] <= _MAX_SUGGESTIONS]


def read_confirmed(storage: Storage, path: str) -> list[Suggestion]:
    """Reads the pairs of names that a table confirms as one student's.

    It has the columns ``name`` and ``earlier_name``. If it has ``same_student``, only the rows
    with a yes there count. Raises ``InputError``, naming the line, for anything else.
    """
    text = tables.read_text(storage, path)
    table = tables.parse_table(text, path, _HEADINGS, {"name", "earlier_name"}.issubset)
    if table is None:
        raise InputError(f"{path}: needs the columns name and earlier_name, as names.csv has them")
    pairs = []
    for row in table.rows:
        answer = row.get("same").lower() if "same" in table.columns else "yes"
        names = row.label("name"), row.label("earlier_name")
        pair = Suggestion(*map(tables.without_formula_guard, names))
        if answer not in _YES + _NO:
            raise InputError(
                f"{path}, line {row.line}: same_student is {answer!r}; write yes or no"
            )
        if answer in _YES:
            if not all(pair):
                raise InputError(f"{path}, line {row.line}: needs both names")
            pairs.append(pair)
    return pairs


def read_paper(
    storage: Storage, entry: CorpusEntry, *, is_hand_in: bool
) -> tuple[Paper, Rejection | None]:
    """Reads one entry of a `Roster`. An unreadable file gives a paper without a text."""
    text, paper = read_entry(storage, entry), Paper(entry.author or "", entry.work, is_hand_in)
    if isinstance(text, Rejection):
        return replace(paper, warnings=(Caution("unreadable", text.reason),)), text
    document = replace(text.document, name=_display_name(entry))
    paper = replace(paper, document=document, language=text.language)
    if not entry.table and suffix(entry.path) in _PROPERTY_FORMATS:
        data = limits.read_limited(storage, entry.path, limits.DOCUMENT_BYTES)
        paper = replace(paper, properties=properties_of(SourceFile(data, entry.path)))
    return paper, None


def _display_name(entry: CorpusEntry) -> str:
    """Prefixes a file's name with its assignment's, since every week's may be ``essay.docx``."""
    *folders, name = entry.work.split("/")
    student = name_key(entry.submitter.name if entry.submitter else entry.author or "")
    own = re.compile(rf"(?:.* )?{re.escape(student)}(?: .*)?")
    folders = [each for each in folders if not own.fullmatch(name_key(each))]
    if not folders and entry.submitter and (archive := _ARCHIVE_NAME.search(entry.path)):
        folders = [archive[1]]  # A lone download is not a folder of the listing.
    return " › ".join([*folders, name])


# --- Names of files that are in no student's folder

_TITLE_WORDS = (
    "essay assignment homework hw coursework paper report draft final revised submission "
    "task work week"
)
_TITLE_WORD = rf"(?:{'|'.join(_TITLE_WORDS.split())})(?:[-_ ]*\d+)?"
_TITLE = re.compile(
    rf"^(?:{_TITLE_WORD}(?:[-_ ]+|$))+|(?:[-_ ]+{_TITLE_WORD})+$", flags=re.IGNORECASE
)
_BETWEEN_FIELDS = re.compile(r" [-–] |[()\[\]]")


def _name_fields(path: str) -> list[str]:
    """Splits a file's name into fields that may each be a person's name, dropping "essay" etc.

    >>> _name_fields("week 3/essay 2 - ann_lee (final).docx"), _name_fields("Ann Lee_Tides.txt")
    (['ann_lee'], ['Ann Lee', 'Tides'])
    """
    parts = [part.strip() for part in _BETWEEN_FIELDS.split(stem(path))]
    parts = [field for part in parts for field in (part.split("_") if " " in part else [part])]
    return [field for part in parts if (field := _TITLE.sub("", part).strip())]


def names_from_files(
    paths: Sequence[str], certain: Collection[str], others: Collection[str], *, are_hand_ins: bool
) -> list[str]:
    """Guesses each file's student. Only whole fields match, so "Ann Lee Smith" is never Ann Lee.

    Parameters
    ----------
    paths
        The loose files of one side, each as its path within its corpus.
    certain
        The `name_key` of each name that a folder, a download or a manifest gives.
    others
        The `name_key` of each name that the other side's loose files may have.
    are_hand_ins
        If True, a field that several files share is not taken for a name: students hand in one.
    """
    all_fields = [_name_fields(path) for path in paths]
    uses = Counter(name_key(field) for fields in all_fields for field in fields)
    names = []
    for path, fields in zip(paths, all_fields, strict=True):
        folders = path.split("/")[:-1]
        named = {name_key(each): each for each in folders + fields if name_key(each) in certain}
        if not named and not are_hand_ins:
            named = {name_key(each): each for each in fields if name_key(each) in others}
        if named:
            names.append(min(named.values()) if len(named) == 1 else stem(path))
        elif folders and (len(paths) == 1 or not fields):  # The only student's folder.
            names.append(folders[-1])
        elif fields:
            names.append(min(fields, key=lambda each: are_hand_ins and uses[name_key(each)] > 1))
        else:
            names.append(path)
    return _without_titles(names, {*certain, *others}, are_hand_ins)


def _without_titles(names: list[str], known: Collection[str], are_hand_ins: bool) -> list[str]:
    """Shortens ``author_title`` to the author, unless most are known names like ``ann_lee``."""
    split = {name: name.split("_", 1) for name in names if "_" in name and " " not in name}
    if 2 * sum(name_key(name) in known for name in split) > len(split):
        return names
    authors = Counter(author for author, _ in split.values())
    titles = Counter(title for _, title in split.values())
    found = {}
    for name, (author, title) in split.items():
        is_id = any(map(str.isdigit, author)) and 2 * authors[author] <= len(split)
        is_title = "_" not in title or titles[title] > 1
        is_shared = are_hand_ins and authors[author] > 1
        if author and (is_id or (is_title and not is_shared)):
            found[name] = author
    return [name if name_key(name) in known else found.get(name, name) for name in names]
