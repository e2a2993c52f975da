"""The habits in which the questioned and the known texts most agree and most differ."""

from collections.abc import Iterable, Mapping
from typing import NamedTuple

import numpy as np

from samehand.stylometry.core.cases import Case
from samehand.stylometry.evidence.choosing import Habit, strongest
from samehand.stylometry.evidence.concordance import Side
from samehand.stylometry.evidence.tallies import Kind, Tally, Usage, against_usage, directly
from samehand.stylometry.features.categories import CATEGORIES, Subject
from samehand.stylometry.features.views import VIEWS, View, views_of
from samehand.stylometry.methods.knn.settings import KnnSettings
from samehand.stylometry.reference.background import Background
from samehand.stylometry.reference.cohort import cohort_of
from samehand.stylometry.reference.readings import readings_of
from samehand.stylometry.reference.vectors import side_vectors
from samehand.stylometry.text.hashing import Codes
from samehand.stylometry.text.languages import language
from samehand.stylometry.verifier.settings import VerifierSettings

_SHOWN = 9
# In a language with no list of function words, so many of the commonest words stand in.
_STAND_IN_FUNCTION_WORDS = 40
IN_REFERENCE, IN_LANGUAGE = "reference", "language"


class Habits(NamedTuple):
    """The habits that speak most for one author, and most for two."""

    agreeing: list[Habit]
    differing: list[Habit]
    usual_in: str | None = None
    """Where their usual rates are from: `IN_REFERENCE` or `IN_LANGUAGE`."""


class _Reading(NamedTuple):
    """How the method behind a verdict read its texts."""

    sides: list[Side]
    views: Mapping[str, View]
    usage: Usage | None


def habits_of(case: Case, settings: VerifierSettings, categories: Iterable[str]) -> Habits:
    """Finds the habits to show in a report.

    By the k-NN ``categories`` if there are any, and else by the views that were read.
    """
    usage = None
    if categories := list(categories):
        sides = _sides(case, [each.text for each in case.samples], _function_codes(case))
        tallies = [_by_category(name, sides, case.language, settings.knn) for name in categories]
    else:
        sides, views, usage = _by_families(case, settings.families)
        tallies = [_by_view(name, view, sides, usage) for name, view in views.items()]
    usual_in = usage and (IN_LANGUAGE if usage.reference_counts is None else IN_REFERENCE)
    agreeing, differing = (strongest(tallies, sides, sign, _SHOWN) for sign in (1, -1))
    return Habits(agreeing, differing, usual_in)


def _by_families(case: Case, families: tuple[str, ...]) -> _Reading:
    sides = _sides(case, [each.text for each in case.samples], _function_codes(case))
    views = {name: VIEWS[name] for name in views_of(families)}
    cohort = cohort_of(case.reference)
    trusted = None if case.unlike_reference else cohort
    backgrounds = (each for each in case.language_models.values() if isinstance(each, Background))
    known = trusted or next(backgrounds, None) or cohort
    if not known:
        return _Reading(sides, views, None)
    terms = side_vectors(case, known.space).astype(np.float64).prod(axis=0)
    counts = cohort.counts if cohort and known is cohort else None
    return _Reading(sides, views, Usage(known.space, terms, counts))


def _function_codes(case: Case) -> Codes:
    return readings_of(case)[0].function_codes


def _sides(case: Case, texts: list[str], function_codes: Codes) -> list[Side]:
    """``texts`` stand for the case's samples."""
    names = {digest: name for name, digest in case.known_names}
    pairs = zip(case.known, texts[1:], strict=True)
    known = sorted((names.get(sample.digest, ""), text) for sample, text in pairs)
    return [Side([("", texts[0])], function_codes), Side(known, function_codes)]


def _by_view(name: str, view: View, sides: list[Side], usage: Usage | None) -> Tally:
    kind = Kind(name, view.title, view.family)
    if usage and name in usage.space.vocabulary.view_columns:
        return against_usage(kind, view, sides, usage)
    return directly(kind, [view.find(side.reading) for side in sides], view.top)


def _by_category(name: str, sides: list[Side], code: str, settings: KnnSettings) -> Tally:
    category, given = CATEGORIES[name], settings.parameters[name]
    subjects = (Subject(side.reading, language(code), settings) for side in sides)
    found = [category.find(subject, given) for subject in subjects]
    return directly(Kind(name, category.title, name), found, given.top, settings.top_from)
