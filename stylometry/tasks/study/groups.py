"""Chooses the authors to compare, the works to hold out, balanced samples and folds."""

import difflib
import hashlib
from collections import Counter
from collections.abc import Collection, Iterable, Mapping, Sequence
from dataclasses import dataclass
from pathlib import PurePosixPath

import numpy as np
from sklearn.model_selection import StratifiedKFold

from samehand.stylometry.core.errors import InputError
from samehand.stylometry.tasks.study.table import FeatureTable

Works = Mapping[str, Collection[str]]
"""The names of each author's works."""
Fold = tuple[np.ndarray, np.ndarray]
"""The rows to train on, and the rows to predict."""


@dataclass(frozen=True, eq=False)
class Group:
    """Authors to tell apart, with balanced tables. ``test`` is None if nothing is held out."""

    number: int
    training: FeatureTable
    test: FeatureTable | None


def choose_authors(
    available: Collection[str], requested: Sequence[Sequence[str]]
) -> list[tuple[str, ...]]:
    """The requested groups as the corpus spells them; by default, one group of everyone."""
    groups = []
    for names in requested or [list(available)]:
        if isinstance(names, str):
            raise InputError(f"authors is a list of groups, as in [[{names!r}, ...]]")
        found = {_resolve_name("author", name, {a: [a] for a in available}) for name in names}
        if len(found) < 2:
            raise InputError(
                f"a study needs two authors or more in a group; got {', '.join(found) or 'none'}"
            )
        groups.append(tuple(sorted(found)))
    return list(dict.fromkeys(groups))


def choose_test_works(works: Works, requested: Sequence[str], seed: int) -> frozenset[str]:
    """The requested works, and a seeded third of the works of each author with none requested."""
    spellings = {w: _spellings(author, w) for author, own in works.items() for w in own}
    chosen = {_resolve_name("work", name, spellings) for name in requested}
    for author, own in sorted(works.items()):
        if len(own) < 2:
            raise InputError(
                f"{author} has {'one' if own else 'no usable'} work, but a study needs one to "
                "train on and one to hold out; add a work, or name other authors with --authors"
            )
        if chosen.issuperset(own):
            raise InputError(
                f"--test-works holds out every work of {author}; leave one to train on"
            )
        if chosen.isdisjoint(own):
            # By hash, so that an author's held-out works do not depend on who else is studied.
            drawn = sorted(own, key=lambda w: hashlib.sha256(f"{seed} {w!a}".encode()).digest())
            chosen.update(drawn[: max(1, len(own) // 3)])
    return frozenset(chosen)


def works_of(pairs: Iterable[tuple[str, str]], groups: Iterable[Iterable[str]]) -> Works:
    """Sorts ``(author, work)`` pairs by author, for the authors in ``groups`` only."""
    works: dict[str, set[str]] = {author: set() for group in groups for author in group}
    for author, work in pairs:
        if author in works:
            works[author].add(work)
    return works


def groups_from_tables(
    table: FeatureTable,
    test: FeatureTable | None,
    authors: Sequence[Sequence[str]],
    test_works: Sequence[str],
    seed: int,
) -> list[Group]:
    """Builds the groups of a study from feature tables.

    Works are held out of ``table``, unless there is a ``test`` table or it names no works.
    """
    chosen = choose_authors(table.works_by_author(), authors)
    if test is None and table.names_works:
        works = works_of(zip(table.authors.tolist(), table.works.tolist(), strict=True), chosen)
        table, test = hold_out(table, choose_test_works(works, test_works, seed))
    elif test_works:
        raise InputError("--test-works needs a table with a work column, and no --test-table")
    return [make_group(n, names, table, test, seed) for n, names in enumerate(chosen, 1)]


def untrained_authors(table: FeatureTable, test: FeatureTable) -> list[str]:
    """Returns a note for each author who has test rows but no training rows."""
    counts = Counter(test.authors.tolist())
    return [
        f"{author} has {counts[author]} of the {len(test)} test rows but no training rows, "
        "so those are left out of every accuracy"
        for author in sorted(counts.keys() - set(table.authors.tolist()))
    ]


def hold_out(table: FeatureTable, test_works: Collection[str]) -> tuple[FeatureTable, FeatureTable]:
    """The rows to train on, and the rows of ``test_works``."""
    held = np.isin(table.works, list(test_works))
    return table.take(~held), table.take(held)


def make_group(
    number: int,
    authors: Sequence[str],
    training: FeatureTable,
    test: FeatureTable | None,
    seed: int,
) -> Group:
    """Takes equally many rows of each of ``authors``. Raises `InputError` if one has too few."""

    def balanced(table: FeatureTable, kind: str, least: int) -> FeatureTable:
        for author in authors:
            rows = np.count_nonzero(table.authors == author)
            if rows < least:
                raise InputError(
                    f"{author} has {rows} {kind} row(s), and a study needs {least} or more; "
                    "add rows, or cut a corpus into smaller parts with --words"
                )
        own = table.by_authors(authors)
        return own.take(balanced_rows(own, seed))

    return Group(
        number,
        balanced(training, "training", 2),
        None if test is None else balanced(test, "test", 1),
    )


def balanced_rows(table: FeatureTable, seed: int) -> np.ndarray:
    """Equally many rows of each author, drawn from the author's works in turn.

    They come shuffled, so that no classifier's tie-breaking favours the first author.
    """
    rng = np.random.default_rng(seed)
    turn = np.empty(len(table))
    for work in np.unique(table.works):
        rows = np.flatnonzero(table.works == work)
        turn[rows] = rng.permutation(len(rows)) + rng.random()
    in_turn = turn.argsort(kind="stable")
    authors, counts = np.unique(table.authors, return_counts=True)
    kept = [in_turn[table.authors[in_turn] == author][: counts.min()] for author in authors]
    return rng.permutation(np.concatenate(kept))


def random_folds(table: FeatureTable, folds: int, seed: int) -> list[Fold]:
    """Stratified folds that ignore works; fewer if an author has under ``folds`` rows."""
    rarest = int(np.unique(table.authors, return_counts=True)[1].min())
    splitter = StratifiedKFold(min(folds, rarest), shuffle=True, random_state=seed)
    return list(splitter.split(table.values, table.authors))


def grouped_folds(table: FeatureTable, folds: int, seed: int) -> list[Fold]:
    """Folds that keep each work whole and hold every author; none if an author has one work.

    scikit-learn's StratifiedGroupKFold may leave an author out of a fold when works are few.
    """
    works_by_author = table.works_by_author()
    count = min(folds, *map(len, works_by_author.values()))
    if count < 2:
        return []
    fold_of = np.empty(len(table), dtype=int)
    for works in works_by_author.values():
        sizes = np.zeros(count, dtype=int)
        for rows in sorted((np.flatnonzero(table.works == w) for w in works), key=len)[::-1]:
            fold_of[rows] = smallest = sizes.argmin()
            sizes[smallest] += len(rows)
    result = []
    for fold in range(count):
        rest = np.flatnonzero(fold_of != fold)
        training = rest[balanced_rows(table.take(rest), seed)]
        result.append((training, np.flatnonzero(fold_of == fold)))
    return result


def _spellings(author: str, work: str) -> list[str]:
    title = work.removeprefix(author).lstrip("/_") if work.startswith(author) else work
    titles = (title, PurePosixPath(title).stem)
    return [work, *(prefix + t for prefix in ("", f"{author}_", f"{author}/") for t in titles)]


def _resolve_name(kind: str, name: str, spellings: Mapping[str, Sequence[str]]) -> str:
    """Returns the author or work that a user's ``name`` means. Raises `InputError`."""
    if name in spellings:
        return name
    path = PurePosixPath(name)
    # A file's name or path will do, too.
    for typed in (name, f"{path.parent.name}/{path.stem}", path.name, path.stem):
        found = [
            known
            for known, forms in sorted(spellings.items())
            if typed.casefold() in map(str.casefold, forms)
        ]
        if len(found) == 1:
            return found[0]
        if found:
            raise InputError(f"the {kind} {name!r} could be any of {', '.join(found)}")
    nearest = difflib.get_close_matches(name, sorted(spellings), n=6, cutoff=0)
    raise InputError(f"no {kind} named {name!r} in the study; the nearest are {', '.join(nearest)}")
