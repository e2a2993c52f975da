"""Screens one section: up to a few hundred students who write in one language."""

import math
from collections import defaultdict
from collections.abc import Iterable, Mapping, Sequence
from typing import NamedTuple

import numpy as np

from samehand.stylometry.core.cautions import Caution
from samehand.stylometry.core.references import Passage
from samehand.stylometry.features.fingerprints import text_digest
from samehand.stylometry.methods.hand.language_model import shipped_model
from samehand.stylometry.screening.expectation import against_expectation
from samehand.stylometry.screening.fits import Flags, Layout, fits_among_asked, fits_of
from samehand.stylometry.screening.groups import closest_students, outside_hands
from samehand.stylometry.screening.likeness import Floats, Likeness, likenesses
from samehand.stylometry.screening.records import Dossier, SectionReport, Status, Student
from samehand.stylometry.screening.small import screen_few
from samehand.stylometry.screening.students import boilerplate_of, dossiers_of, earlier_prose
from samehand.stylometry.screening.threshold import Pairs, Threshold, threshold_for
from samehand.stylometry.text.tokens import count_words
from samehand.stylometry.verifier.measuring import References
from samehand.stylometry.verifier.own_prose import clean_passages
from samehand.stylometry.verifier.verdicts import Judge

MOST_STUDENTS, MOST_HAND_INS = 300, 600
"""Of a section. A few hundred classmates teach nearly all that more would."""
FEWEST_STUDENTS = 8
"""With fewer to compare, a class cannot be its own measure."""
_MOST_KNOWN_TEXTS = 4
_DECIMALS = 4
# In standard deviations of a stranger's fit. Less, and the class shows no hand at all.
_LEAST_USUAL_FIT = 0.75
WEAK_CLASS = Caution(
    "weak class",
    "most hand-ins fit their students hardly better than they fit classmates, so a flag means "
    "little; the texts may be too short, of another kind, or filed under the wrong names",
)


class Screening(NamedTuple):
    """What is the same for every section."""

    judge: Judge
    false_alarms: float


def sections_of(hand_ins: Mapping[str, int]) -> dict[str, int]:
    """Deals students, given with their numbers of hand-ins, into even sections by name."""
    loads = {name: max(1 / MOST_STUDENTS, n / MOST_HAND_INS) for name, n in hand_ins.items()}
    total = math.fsum(loads.values())
    size, so_far, sections = total / math.ceil(round(total, 6)), 0.0, {}
    for name in sorted(loads):
        sections[name] = int((so_far + loads[name] / 2) / size)
        so_far += loads[name]
    return sections


def screen_section(
    number: int,
    students: Iterable[Student],
    screening: Screening,
    references: References,
    strangers: Sequence[Passage] = (),
) -> tuple[list[Dossier], SectionReport]:
    """A dossier for each hand-in and each student without one, and how well the threshold does.

    ``strangers`` are a reference corpus's passages. ``references`` serve only a small section.
    """
    students, settings = sorted(students, key=lambda each: each.author), screening.judge.settings
    forms = boilerplate_of(students)
    dossiers: list[Dossier] = []
    known: dict[str, list[str]] = {}
    for student in students:
        own = list(dossiers_of(student, forms, settings))
        dossiers += (each.changed(section=number) for each in own)
        problems = [each.problem for each in own if each.problem and each.problem.known]
        if problems:
            shortest = min(problems, key=lambda each: sum(len(d.text) for d in each.known))
            known[student.author] = [document.text for document in shortest.known]
        elif texts := earlier_prose(student, forms, settings):
            known[student.author] = texts

    compared = [each.finding.author for each in dossiers if each.finding.status == Status.COMPARED]
    report = SectionReport(number, students[0].language, len(compared), 0)
    readable = [each for each in dossiers if each.problem]
    if len(set(compared)) < FEWEST_STUDENTS:
        readable = screen_few(readable, known, screening.judge, references, screening.false_alarms)
    else:
        outsiders = _by_hand(strangers, students, screening)
        readable, report = _screen_many(readable, known, outsiders, screening, report)
    flagged = sum(each.finding.flagged for each in readable)
    unread = [each for each in dossiers if not each.problem]
    return readable + unread, report._replace(flagged=flagged)


def _by_hand(
    passages: Sequence[Passage], students: Sequence[Student], screening: Screening
) -> list[list[str]]:
    """A reference's texts by author, without the authors who are in the class."""
    names = {student.author for student in students}
    own = {text_digest(p.text) for each in students for p in (*each.earlier, *each.hand_ins)}
    members = {each.group for each in passages if each.author in names or each.source in own}
    others = [each for each in passages if each.group not in members]
    hands = defaultdict(list)
    for passage in clean_passages(others, screening.judge.settings)[0]:
        hands[passage.group].append(passage.text)
    return list(hands.values())


def _screen_many(
    dossiers: Sequence[Dossier],
    known: Mapping[str, Sequence[str]],
    outsiders: Sequence[Sequence[str]],
    screening: Screening,
    report: SectionReport,
) -> tuple[list[Dossier], SectionReport]:
    names = list(known)
    found, layout = _measured(dossiers, names, [*known.values(), *outsiders], report.language)
    plain, is_own = fits_of(found, layout)[:, : len(names)], layout.is_own[:, : len(names)]
    trials, consistency = _trials(found, layout, len(names))
    words = np.log([[each.finding.words] for each in dossiers])
    known_words = np.log([sum(map(count_words, texts)) for texts in known.values()])
    of_students = np.column_stack([known_words, consistency])
    fits = against_expectation(plain, is_own, words, of_students).round(_DECIMALS)
    is_compared = np.array([each.finding.status == Status.COMPARED for each in dossiers])
    pairs = _pairs(fits[is_compared], is_own[is_compared])
    threshold = threshold_for(pairs, trials, screening.false_alarms)

    own = np.full(len(dossiers), np.nan)
    own[is_compared] = pairs.own
    fits_own = own >= threshold.neutral
    closest = closest_students(plain, is_own, fits_own)
    doubts = [WEAK_CLASS] if np.median(pairs.own) < _LEAST_USUAL_FIT else []
    screened = [
        _with_fit(dossier, float(fit), threshold, names[rival] if rival >= 0 else None, doubts)
        for dossier, fit, rival in zip(dossiers, own, closest, strict=True)
    ]

    doubtful = np.argsort(own, kind="stable")[: np.count_nonzero(own < threshold.neutral)]
    among, seed = fits_among_asked(found, layout), screening.judge.settings.seed
    suspects = doubtful[closest[doubtful] < 0]
    for group in outside_hands(among, suspects, np.flatnonzero(fits_own), seed):
        authors = {screened[at].finding.author for at in group}
        for at in group:
            others = sorted(authors - {screened[at].finding.author})
            screened[at] = screened[at].changed(same_hand_as=tuple(others))
    return screened, report._replace(
        honest_flagged=round(threshold.honest_flagged, 2),
        outsiders=round(threshold.outsiders, 3),
        swaps=len(pairs.swapped),
        swaps_caught=int(np.count_nonzero(pairs.swapped < threshold.flag_below)),
        trials=len(trials.own) if trials else 0,
    )


def _measured(
    dossiers: Sequence[Dossier], names: Sequence[str], hands: Sequence[Sequence[str]], code: str
) -> tuple[list[Likeness], Layout]:
    """The likenesses among the hand-ins and the known texts of ``hands``, students first."""
    texts = [each.problem.questioned.text for each in dossiers if each.problem]
    known = []
    for own in hands:
        firsts = range(min(len(own), _MOST_KNOWN_TEXTS))
        known.append(len(texts) + np.array(firsts))
        texts += (" ".join(own[first::_MOST_KNOWN_TEXTS]) for first in firsts)
    places = {name: place for place, name in enumerate(names)}
    owners = np.array([places.get(each.finding.author, -1) for each in dossiers])
    is_hand_in = np.arange(len(texts)) < len(dossiers)
    found = likenesses(texts, is_hand_in, shipped_model(code))
    return found, Layout(np.arange(len(dossiers)), owners, known)


def _pairs(fits: Floats, is_own: Flags) -> Pairs:
    return Pairs(fits[is_own], fits[~is_own])


def _trials(
    found: Sequence[Likeness], layout: Layout, students: int
) -> tuple[Pairs | None, Floats]:
    """Tries each student's last earlier text against the rest, as if it were a hand-in.

    Also gives each student's own fit in that trial, or NaN for one who has a single text.
    """
    several = [student for student in range(students) if len(layout.known[student]) > 1]
    consistency = np.full(students, np.nan)
    if len(several) < FEWEST_STUDENTS:
        return None, consistency
    asked = np.array([layout.known[student][-1] for student in several])
    trial = Layout(asked, np.arange(len(several)), [layout.known[each][:-1] for each in several])
    pairs = _pairs(fits_of(found, trial).round(_DECIMALS), trial.is_own)
    consistency[several] = pairs.own
    return pairs, consistency


def _with_fit(
    dossier: Dossier,
    fit: float,
    threshold: Threshold,
    closest: str | None,
    doubts: Sequence[Caution],
) -> Dossier:
    if math.isnan(fit):
        return dossier.changed(closest=closest)
    return dossier.changed(
        flagged=fit < threshold.flag_below,
        log10_lr=round(threshold.log10_lr(fit), _DECIMALS),
        fit=fit,
        closest=closest,
        warnings=(*dossier.finding.warnings, *doubts),
    )
