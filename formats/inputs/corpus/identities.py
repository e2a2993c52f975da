"""Decides which of the names on a class's files stand for one person.

A wrong match puts one student's work under another's name, so only an id or the exact name joins
two files. Names that are merely alike are found too, for a user to confirm.
"""

import re
import unicodedata
from collections import defaultdict
from collections.abc import Collection, Iterable, Mapping, Sequence
from statistics import median_low

from unidecode import unidecode

from samehand.formats.inputs.corpus.entries import Submitter

MOODLE = "Moodle"
"""Its number stands for one student in one assignment, and is another in the next."""
_LONGEST_NAME = 8
"""In words."""


def name_key(name: str) -> str:
    """The same for names that differ only in case and white space, of which ``_`` is a kind.

    >>> name_key("Ann_Lee") == name_key(" ann  LEE"), name_key("Thúy") == name_key("Thùy")
    (True, False)
    """
    return " ".join(unicodedata.normalize("NFC", name.casefold()).replace("_", " ").split())


def identify(submitters: Sequence[Submitter]) -> dict[Submitter, str]:
    """One name for each person: the first that ``submitters`` has for them.

    Files with one id are one person's. So are files with one name, unless a download shows that
    several people have it. Those are called ``name (id)``.
    """
    from scipy.cluster.hierarchy import DisjointSet

    shared = _shared_names(submitters)
    people = DisjointSet(submitters)
    first_with: dict[tuple[str, ...], Submitter] = {}
    for each in submitters:
        marks: list[tuple[str, ...]] = [(key,) for key in _keys(each) - shared]
        # Files with no id to tell namesakes apart stay together, apart from both.
        is_stable = each.id and each.system != MOODLE
        marks.append((each.system, each.id, "" if is_stable else name_key(each.name)))
        for mark in marks:
            people.merge(each, first_with.setdefault(mark, each))
    names: dict[Submitter, str] = {}
    for each in submitters:
        is_numbered = name_key(each.name) in shared and each.id
        names.setdefault(people[each], f"{each.name} ({each.id})" if is_numbered else each.name)
    return {each: names[people[each]] for each in submitters}


def _keys(submitter: Submitter) -> set[str]:
    return {name_key(name) for name in submitter.names}


def _shared_names(submitters: Iterable[Submitter]) -> set[str]:
    """The keys of the names that several people have."""
    ids: dict[tuple[str, str], dict[str, set[str]]] = defaultdict(lambda: defaultdict(set))
    for each in submitters:
        for key in _keys(each) if each.id else ():
            ids[each.system, each.folder if each.system == MOODLE else ""][key].add(each.id)
    shared = set()
    for (system, _), by_name in ids.items():
        # Where several of Moodle's downloads were unpacked into one folder, all have several.
        is_class = system == MOODLE and len(by_name) > 1
        usual = median_low(map(len, by_name.values())) if is_class else 1
        shared |= {key for key, some in by_name.items() if len(some) > usual}
    return shared


def similar_names(people: Mapping[str, Collection[Submitter]]) -> set[tuple[str, str]]:
    """The pairs of people, both ways round, who may be one.

    Their names are alike but for accents, script, marks and order, or one is part of the other.
    Two accounts on one system are two people.
    """
    words = {
        person: {_plain_words(name) for each in some for name in each.names}
        for person, some in people.items()
    }
    bearers = defaultdict(set)
    for person, spellings in words.items():
        for name in spellings:
            for turn in range(len(name)):
                bearers[_run_together(name[turn:] + name[:turn])].add(person)
    systems = {
        person: {each.system for each in some if each.id} - {MOODLE}
        for person, some in people.items()
    }
    pairs = {
        (person, other)
        for person, spellings in words.items()
        for name in spellings
        for part in _parts(name)
        for other in bearers.get(_run_together(part), ())
        if other != person and systems[person].isdisjoint(systems[other])
    }
    return pairs | {(other, person) for person, other in pairs}


def _plain_words(name: str) -> tuple[str, ...]:
    return tuple(re.findall(r"[a-z0-9]+", unidecode(name).lower().replace("'", "")))


def _run_together(words: Sequence[str]) -> str:
    """As Canvas writes names. Numbers stay apart, or 1_12 would be 11_2."""
    return "".join(f" {word} " if word[-1].isdigit() else word for word in words)


def _parts(words: tuple[str, ...]) -> Iterable[tuple[str, ...]]:
    """Each run of the words, and the name without its middle names."""
    yield words[:1] + words[-1:]
    for start in range(len(words)):
        yield from (words[start : start + size] for size in range(1, _LONGEST_NAME + 1))
