"""The habits in which the questioned and the known texts most agree and most differ."""

from collections.abc import Iterable, Iterator
from dataclasses import dataclass
from typing import NamedTuple

import numpy as np
from numpy.typing import NDArray

from samehand.stylometry.core.cases import Case
from samehand.stylometry.features.categories import CATEGORIES, Subject
from samehand.stylometry.features.counting import count, most_frequent, table
from samehand.stylometry.features.occurrences import Occurrences, Reading
from samehand.stylometry.features.views import BUCKET_BITS, VIEWS, buckets, views_of
from samehand.stylometry.methods.knn.settings import KnnSettings
from samehand.stylometry.reference.background import Background
from samehand.stylometry.reference.cohort import cohort_of
from samehand.stylometry.reference.readings import readings_of
from samehand.stylometry.reference.vectors import side_vectors
from samehand.stylometry.text.chunking import word_edge
from samehand.stylometry.text.languages import language
from samehand.stylometry.text.tokens import Tokens
from samehand.stylometry.verifier.settings import VerifierSettings

Floats = NDArray[np.float64]
_SHOWN, _CANDIDATES_A_VIEW, _SHOWN_A_VIEW = 9, 6, 2
_REPEATED_SHARE = 0.6
_CONTEXT = 42
# Occurrences on each side for a habit to be shared, and on both together for it to differ.
_FEWEST_ALIKE, _FEWEST_APART = 2, 3
# In standard deviations of a count. Less than this is too plainly chance to be worth showing.
_NOTICEABLE = 1.5


class Example(NamedTuple):
    """One occurrence of a habit, with the text around it."""

    before: str
    match: str
    after: str


class Use(NamedTuple):
    """How often one side shows a habit."""

    times: int
    rate: float
    """In a thousand words."""
    example: Example | None


class Habit(NamedTuple):
    """One feature, with its use in the questioned and the known texts."""

    label: str
    kind: str
    is_letters: bool
    """The label is a run of characters, in which a space counts."""
    questioned: Use
    known: Use
    usual: float | None
    """The rate in the reference or the background, where there is one."""


class Habits(NamedTuple):
    """The habits that speak most for one author, and most for two."""

    agreeing: list[Habit]
    differing: list[Habit]


@dataclass(frozen=True)
class _Tally:
    """One view or category: its features' counts on both sides, and what each says."""

    title: str
    group: str
    found: list[Occurrences]
    keys: list[NDArray[np.integer]]
    """For each side, the feature of every occurrence."""
    features: NDArray[np.integer]
    counts: Floats
    agreement: Floats
    """Above zero for one author, below for two, and zero for a feature not worth showing."""
    usual: Floats | None = None


def habits_of(case: Case, settings: VerifierSettings, categories: Iterable[str]) -> Habits:
    """Finds the habits to show in a report.

    By the k-NN ``categories`` if there are any, and else by the views of the chosen families.
    """
    questioned = readings_of(case)[0]
    sides = [questioned, Reading(Tokens(case.known_text), questioned.function_codes)]
    tallies = [_by_category(name, sides, case.language, settings.knn) for name in categories]
    tallies = tallies or list(_by_view(case, sides, settings.families))
    return Habits(_strongest(tallies, sides, 1), _strongest(tallies, sides, -1))


def _by_view(case: Case, sides: list[Reading], families: tuple[str, ...]) -> Iterator[_Tally]:
    cohort = cohort_of(case.reference)
    trusted = None if case.unlike_reference else cohort
    backgrounds = (each for each in case.language_models.values() if isinstance(each, Background))
    reference = trusted or next(backgrounds, None) or cohort
    if reference:
        space = reference.space
        # The terms of the cosine between the two sides, from which their similarity starts.
        terms = side_vectors(case, space).astype(np.float64).prod(axis=0)
    for name in views_of(families):
        view = VIEWS[name]
        found = [view.find(side) for side in sides]
        if not reference:
            yield _direct(view.title, view.family, found, view.top)
        elif at := space.vocabulary.view_columns.get(name):
            keys, features = [buckets(each.codes) for each in found], space.vocabulary.columns[at]
            size = 1 << BUCKET_BITS
            counts = np.array([np.bincount(each, minlength=size)[features] for each in keys], float)
            counts[:, features < 0] = 0
            totals = np.array([[len(each)] for each in keys])
            usual = space.rates[at].astype(np.float64)
            unusual = (counts - usual * totals) / np.sqrt(np.maximum(counts, usual * totals) + 1e-9)
            shared = (unusual.prod(axis=0) > 0) & (np.abs(unusual).min(axis=0) >= _NOTICEABLE)
            apart = _gaps(counts, totals) >= _NOTICEABLE
            worth = np.where(terms[at] > 0, shared, apart) & counts.any(axis=0)
            yield _Tally(
                view.title,
                view.family,
                found,
                [*keys],
                features,
                counts,
                np.where(worth, terms[at], 0),
                usual,
            )


def _by_category(name: str, sides: list[Reading], code: str, settings: KnnSettings) -> _Tally:
    category, given = CATEGORIES[name], settings.parameters[name]
    found = [category.find(Subject(side, language(code), settings), given) for side in sides]
    return _direct(category.title, name, found, given.top, settings.top_from)


def _direct(
    title: str, group: str, found: list[Occurrences], top: int | None, top_from: str = "both"
) -> _Tally:
    """With nothing to say what is usual, to agree is to be frequent on both sides alike."""
    counted = [count(each.codes) for each in found]
    chosen_from = {"both": counted, "questioned": counted[:1], "known": counted[1:]}[top_from]
    features = most_frequent(chosen_from if top else counted, top)
    counts = table(counted, features)
    gaps = _gaps(counts, np.array([[len(each.codes)] for each in found]))
    fewer = counts.min(axis=0)
    alike = np.where(fewer >= _FEWEST_ALIKE, np.sqrt(fewer) * np.maximum(1 - gaps, 0), 0)
    agreement = np.where(gaps >= _NOTICEABLE, -gaps, alike)
    return _Tally(title, group, found, [each.codes for each in found], features, counts, agreement)


def _gaps(counts: Floats, totals: NDArray[np.integer]) -> Floats:
    """How far the two sides' rates lie apart, in standard deviations; 0 for a rare feature."""
    share, both = (totals[0, 0] + 1) / (totals.sum() + 2), counts.sum(axis=0)
    gaps = np.abs(counts[0] - both * share) / np.sqrt(np.maximum(both, 1) * share * (1 - share))
    return np.where(both >= _FEWEST_APART, gaps, 0)


def _strongest(tallies: list[_Tally], sides: list[Reading], sign: int) -> list[Habit]:
    """Families take turns, as they are weighed apart. One habit is not shown under two names."""
    queues: dict[str, list[tuple[float, int, int]]] = {}
    for number, tally in enumerate(tallies):
        values = tally.agreement * sign
        best = np.argsort(-values, kind="stable")[:_CANDIDATES_A_VIEW].tolist()
        queue = queues.setdefault(tally.group, [])
        queue += [(-values[column], number, column) for column in best if values[column] > 0]
    covered = [np.zeros(len(side.tokens.text), bool) for side in sides]
    chosen: list[tuple[int, Habit]] = []
    for queue in queues.values():
        queue.sort(reverse=True)
    while len(chosen) < _SHOWN and any(queues.values()):
        for queue in queues.values():
            while queue:
                _, number, column = queue.pop()
                room = [earlier for earlier, _ in chosen].count(number) < _SHOWN_A_VIEW
                if room and (habit := _habit(tallies[number], column, sides, covered)):
                    chosen.append((number, habit))
                    break
    return [habit for _, habit in sorted(chosen[:_SHOWN], key=lambda pair: pair[0])]


def _habit(
    tally: _Tally, column: int, sides: list[Reading], covered: list[NDArray[np.bool_]]
) -> Habit | None:
    """None if its occurrences are mostly ``covered`` by earlier habits; else it covers them."""
    places = [np.flatnonzero(keys == tally.features[column]) for keys in tally.keys]
    codes = [found.codes[at] for found, at in zip(tally.found, places, strict=True)]
    # A rare feature may share the bucket, and must not be counted or quoted as this one.
    distinct = count(np.concatenate(codes))
    code = distinct.codes[distinct.counts.argmax()]
    places = [at[own == code] for at, own in zip(places, codes, strict=True)]
    spans = [list(map(f.span, at.tolist())) for f, at in zip(tally.found, places, strict=True)]
    marks = [mask[a:b] for mask, some in zip(covered, spans, strict=True) for a, b in some]
    if len([mark for mark in marks if mark.any()]) > _REPEATED_SHARE * len(marks):
        return None
    for mark in marks:
        mark[:] = True

    words = [max(side.tokens.word_count, 1) for side in sides]
    questioned, known = (
        Use(len(some), 1000 * len(some) / size, _example(side.tokens.text, some))
        for some, size, side in zip(spans, words, sides, strict=True)
    )
    where = 0 if len(places[0]) else 1
    found = tally.found[where]
    label = found.label(int(places[where][0]), sides[where].tokens.text)
    per_thousand = 1000 * sum(map(len, tally.keys)) / sum(words)
    usual = None if tally.usual is None else float(tally.usual[column]) * per_thousand
    return Habit(label, tally.title, found.units is None, questioned, known, usual)


def _example(text: str, spans: list[tuple[int, int]]) -> Example | None:
    if not spans:
        return None
    start, end = spans[len(spans) // 2]
    first = min(word_edge(text, start - _CONTEXT), start) if start > _CONTEXT else 0
    last = max(word_edge(text, end + _CONTEXT), end) if end + _CONTEXT < len(text) else len(text)
    match = text[start:end]
    if len(match) > 4 * _CONTEXT:
        match = f"{match[: 2 * _CONTEXT]} … {match[-_CONTEXT:]}"
    return Example(text[first:start].lstrip(), match, text[end:last].rstrip())
