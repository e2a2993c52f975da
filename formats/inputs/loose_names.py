"""Finds the student's name in the name of a file that lies in no student's folder."""

import re
from collections import Counter
from collections.abc import Collection, Sequence

from samehand.formats.inputs.corpus.identities import name_key
from samehand.formats.storage.listing import stem

_TITLE_WORDS = (
    "essay assignment homework hw coursework paper report draft final revised submission "
    "task work week"
)
_TITLE_WORD = rf"(?:{'|'.join(_TITLE_WORDS.split())})(?:[-_ ]*\d+)?"
_TITLE = re.compile(
    rf"^(?:{_TITLE_WORD}(?:[-_ ]+|$))+|(?:[-_ ]+{_TITLE_WORD})+$", flags=re.IGNORECASE
)
_BETWEEN_FIELDS = re.compile(r" [-–] |[()\[\]]")


def fields_of(path: str) -> list[str]:
    """The parts of a file's name that may each be a whole name, without words such as "essay".

    >>> fields_of("week 3/essay 2 - ann_lee (final).docx"), fields_of("Ann Lee_Tides.txt")
    (['ann_lee'], ['Ann Lee', 'Tides'])
    """
    parts = [part.strip() for part in _BETWEEN_FIELDS.split(stem(path))]
    parts = [field for part in parts for field in (part.split("_") if " " in part else [part])]
    return [field for part in parts if (field := _TITLE.sub("", part).strip())]


def loose_names(
    paths: Sequence[str], certain: Collection[str], others: Collection[str], *, are_hand_ins: bool
) -> list[str]:
    """A name for each file. Only a whole field is taken, so "Ann Lee Smith" is never Ann Lee.

    Parameters
    ----------
    paths
        The loose files of one side, each as its path within its corpus.
    certain
        The `name_key` of each name that a folder, a download or a manifest gives.
    others
        Those of the names that the other side's loose files may have.
    are_hand_ins
        Several hand-ins seldom are one student's, so what their names share is no student's name.
    """
    fields = [fields_of(path) for path in paths]
    uses = Counter(name_key(field) for some in fields for field in some)
    names = []
    for path, some in zip(paths, fields, strict=True):
        folders = path.split("/")[:-1]
        named = {name_key(each): each for each in folders + some if name_key(each) in certain}
        if not named and not are_hand_ins:
            named = {name_key(each): each for each in some if name_key(each) in others}
        if named:
            names.append(min(named.values()) if len(named) == 1 else stem(path))
        elif folders and (len(paths) == 1 or not some):  # The only student's folder.
            names.append(folders[-1])
        elif some:
            names.append(min(some, key=lambda each: are_hand_ins and uses[name_key(each)] > 1))
        else:
            names.append(path)
    return _without_titles(names, {*certain, *others}, are_hand_ins)


def _without_titles(names: list[str], known: Collection[str], are_hand_ins: bool) -> list[str]:
    """Reads ``author_title`` as its author, unless the files are called as in ``ann_lee``."""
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
