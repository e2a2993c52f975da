"""Screens a class by sections of up to a few hundred students, and ranks the findings."""

import math
from collections import Counter, defaultdict
from collections.abc import Iterable, Mapping, Sequence
from dataclasses import replace
from typing import Any

import numpy as np

from samehand.stylometry.core.arrays import Positions
from samehand.stylometry.core.cautions import Caution
from samehand.stylometry.core.references import Reference
from samehand.stylometry.evaluation.metrics import wilson
from samehand.stylometry.model.comparer import Comparer
from samehand.stylometry.model.similarities import Profiles
from samehand.stylometry.tasks.screening import decision
from samehand.stylometry.tasks.screening.decision import Ratios
from samehand.stylometry.tasks.screening.records import (
    Dossier,
    Finding,
    HandInStatus,
    Reason,
    SectionReport,
    Student,
    Suggestion,
)
from samehand.stylometry.tasks.screening.students import boilerplate_of, dossiers_of
from samehand.stylometry.verifier.settings import VerifierSettings

MAX_STUDENTS, _MAX_HAND_INS = 300, 600
"""The largest section. More classmates would hardly improve its threshold."""
_SMALL_CLASS = Caution(
    "small class",
    "too few students in this language to calibrate on, so only strong evidence is flagged",
)
_WEAK_CLASS = Caution(
    "weak class",
    "most hand-ins fit their students hardly better than they fit classmates, so a flag means "
    "little; the texts may be too short, of another kind, or filed under the wrong names",
)
# Each hand-in is compared with a block of students, and with the few who are most like it.
_BLOCK = 60
_SHORTLISTED = 3
_MAX_GROUPED = 120  # The hand-ins that are compared with each other.


def sections_of(hand_ins: Mapping[str, int]) -> dict[str, int]:
    """Splits students into even sections by name. ``hand_ins`` is the number that each has."""
    loads = {name: max(1 / MAX_STUDENTS, n / _MAX_HAND_INS) for name, n in hand_ins.items()}
    total = math.fsum(loads.values())
    size, so_far, sections = total / math.ceil(round(total, 6)), 0.0, {}
    for name in sorted(loads):
        sections[name] = int((so_far + loads[name] / 2) / size)
        so_far += loads[name]
    return sections


def screen_section(
    number: int,
    students: Iterable[Student],
    settings: VerifierSettings,
    reference: Reference | None,
    false_alarms: float,
) -> tuple[list[Dossier], SectionReport]:
    """Compares the hand-ins of students who write in one language with their earlier work.

    ``false_alarms`` is the share of honest hand-ins that may be flagged. Returns a dossier for each
    hand-in and each student without one, and the report of section ``number``.
    """
    students = sorted(students, key=lambda each: each.author)
    boilerplate, language = boilerplate_of(students), students[0].language
    dossiers = [
        dossier.changed(section=number)
        for student in students
        for dossier in dossiers_of(student, boilerplate, settings, reference)
    ]
    report = SectionReport(number, language, 0, 0)
    if any(each.questioned for each in dossiers) and any(each.known for each in dossiers):
        comparer = settings.comparer(language, reference)
        report = _decide(dossiers, _score_pairs(dossiers, comparer), false_alarms, report)
    return [each._replace(questioned="", known=()) for each in dossiers], report


def _score_pairs(dossiers: Sequence[Dossier], comparer: Comparer) -> Ratios:
    """Scores the pairs that the decision needs. Every array has a row for each dossier."""
    size = len(dossiers)
    sides = [[each.questioned] for each in dossiers]
    sides += [list(each.known or [""]) for each in dossiers]
    counts, own = comparer.pooled(sides)
    # A swap stands for an outsider's text in place of the student's. The reference would then have
    # neither the outsider's earlier work nor the student's own hand-in.
    own[:size] = own[size:] = own[:size] | own[size:]

    def profiles(some: Positions) -> Profiles:
        return comparer.profiles(counts[some], own[some])

    names = np.array([each.finding.author for each in dossiers])
    asked = np.flatnonzero([bool(each.questioned) for each in dossiers])
    known = np.flatnonzero([bool(each.known) for each in dossiers])
    students = known[np.unique(names[known], return_index=True)[1]]
    left, right = profiles(asked), profiles(size + known)
    stated, scores, hand_in_scores = np.full((3, size, size), np.nan)
    blocks = math.ceil(len(students) / _BLOCK)
    for block in range(blocks):
        hand_ins, earlier = asked[block::blocks], students[block::blocks]
        if len(hand_ins):
            crossed = comparer.compare(profiles(hand_ins), profiles(size + earlier))
            cells = np.ix_(hand_ins, earlier)
            stated[cells], scores[cells] = crossed.log10_lr, crossed.unbounded
    is_crossed = ~np.isnan(stated)

    is_classmate = (names[asked, None] != names[known]) & np.isin(known, students)
    cosines = np.where(is_classmate, comparer.mean_cosines(left, right), -np.inf)
    is_listed = is_classmate & ((-cosines).argsort(axis=1).argsort(axis=1) < _SHORTLISTED)
    first, second = np.nonzero(is_listed | (asked[:, None] == known))
    if len(first):
        listed = comparer.compare(left, right, (first, second))
        cells = asked[first], known[second]
        stated[cells], scores[cells] = listed.log10_lr, listed.unbounded

    # The most doubtful hand-ins are compared with each other, and so are others, to show chance.
    is_original = np.array([not each.finding.is_copy for each in dossiers])
    originals = asked[is_original[asked]]
    if len(originals):
        by_doubt = originals[np.nan_to_num(stated.diagonal()[originals]).argsort(kind="stable")]
        half = _MAX_GROUPED // 2
        some = np.append(by_doubt[:half], _evenly_spaced(by_doubt[half:], half))
        grouped = profiles(some)
        hand_in_scores[np.ix_(some, some)] = comparer.compare(grouped, grouped).unbounded

    is_other = names[:, None] != names
    # A shared passage makes two texts alike, whoever wrote the rest.
    shares_text = np.array([np.isin(names, each.finding.shares_with) for each in dossiers])
    is_swap = is_other & is_crossed & is_original[:, None]
    return Ratios(
        stated.diagonal(),
        scores.diagonal(),
        is_original,
        stated[is_swap],
        scores[is_swap],
        np.where(is_other, scores, np.nan),
        np.where(is_other & ~shares_text & ~shares_text.T, hand_in_scores, np.nan),
        len(students),
    )


def _evenly_spaced(rows: Positions, most: int) -> Positions:
    return rows[np.linspace(0, len(rows) - 1, min(most, len(rows))).astype(int)]


def _decide(
    dossiers: list[Dossier], ratios: Ratios, false_alarms: float, report: SectionReport
) -> SectionReport:
    """Sets the threshold, updates the dossiers' findings in place, and completes the report."""
    names = [each.finding.author for each in dossiers]
    own = ratios.own[ratios.is_original & ~np.isnan(ratios.own)]
    is_small = len(own) < decision.MIN_HAND_INS or ratios.students < decision.MIN_HAND_INS
    swapped = ratios.swapped
    if is_small:
        threshold, class_warnings = (
            decision.small_class_threshold(swapped, false_alarms),
            [_SMALL_CLASS],
        )
    else:
        threshold = decision.class_threshold(own, swapped, false_alarms)
        class_warnings = [_WEAK_CLASS] if decision.is_weak(own, swapped) else []
    z_scores, closest = decision.z_scores(ratios), decision.closest_classmates(ratios)
    groups = decision.ghostwriter_groups(ratios, closest < 0)
    group_names = {row: {names[each] for each in group} for group in groups for row in group}

    for row, dossier in enumerate(dossiers):
        finding = dossier.finding
        if closest[row] >= 0:
            finding = replace(finding, closest=names[closest[row]])
        if finding.status == HandInStatus.COMPARED:
            fit = None if is_small else round(float(z_scores[row]), 4)
            warnings = (*finding.warnings, *class_warnings)
            finding = replace(finding, log10_lr=float(ratios.own[row]), fit=fit, warnings=warnings)
        if row in group_names:
            finding = replace(finding, same_hand_as=tuple(sorted(group_names[row] - {names[row]})))
        if not finding.flagged and (row in group_names or ratios.own[row] < threshold.flag_below):
            finding = replace(finding, flagged=True, reason=Reason.STYLE)
        dossiers[row] = dossier._replace(finding=finding)

    flagged = sum(each.finding.reason == Reason.STYLE for each in dossiers)
    flag_below = round(threshold.flag_below, 4)
    report = report._replace(compared=len(own), flagged=flagged, flag_below=flag_below)
    if is_small:
        return report
    return report._replace(
        honest_flagged=round(threshold.honest_flagged, 2),
        outsiders=round(threshold.outsiders, 3),
        swaps=len(swapped),
        swaps_caught=int(np.count_nonzero(swapped < threshold.flag_below)),
    )


# --- All the sections together


def rank_findings(findings: Iterable[Finding]) -> list[Finding]:
    """Ranks the findings and numbers their groups: copies, other flags, then by rising ratio."""
    numbers: dict[frozenset[str], int] = {}
    rows = []
    for rank, finding in enumerate(sorted(findings, key=_rank_key), 1):
        group = None
        if finding.same_hand_as:
            members = frozenset((finding.author, *finding.same_hand_as))
            group = numbers.setdefault(members, len(numbers) + 1)
        rows.append(replace(finding, rank=rank, group=group))
    return rows


def _rank_key(finding: Finding) -> tuple[Any, ...]:
    scores = finding.log10_lr is None, finding.log10_lr or 0.0, finding.fit or 0.0
    names = finding.author, finding.document or ""
    flag = not finding.flagged, -(finding.copied_share or 0.0)
    return *flag, *scores, finding.document is None, *names


def summary_of(
    findings: Sequence[Finding],
    sections: Iterable[SectionReport],
    false_alarms: float,
    notes: Sequence[str],
    suggestions: Sequence[Suggestion] = (),
) -> dict[str, Any]:
    """What ``summary.json`` holds, from ranked findings."""
    sections = sorted(each for each in sections if each.compared)
    calibrated = [each for each in sections if each.swaps]
    statuses = Counter(finding.status for finding in findings)
    groups: dict[int, list[str]] = {}
    for finding in findings:
        if finding.group:
            groups.setdefault(finding.group, sorted((finding.author, *finding.same_hand_as)))
    warnings = {warning for finding in findings for warning in finding.warnings}
    honest = sum(each.honest_flagged or 0.0 for each in calibrated)
    return {
        "students": len({finding.author for finding in findings}),
        "hand_ins": len(findings) - statuses[HandInStatus.NO_HAND_IN],
        "statuses": {str(status): statuses[status] for status in HandInStatus},
        "false_alarms": false_alarms,
        "flagged": sum(finding.flagged for finding in findings),
        "copies": sum(finding.is_copy for finding in findings),
        "honest_flagged": round(honest, 2) if calibrated else None,
        "in_small_classes": sum(each.compared for each in sections if not each.swaps),
        "swaps": _swap_summary(calibrated),
        "groups": list(groups.values()),
        "file_authors": _file_authors(findings),
        "sections": [each._asdict() for each in sections],
        "warnings": sorted(w for w in warnings if w in (_SMALL_CLASS, _WEAK_CLASS)),
        "notes": list(notes),
        "suggestions": [each._asdict() for each in suggestions],
    }


def _file_authors(findings: Iterable[Finding]) -> list[dict[str, Any]]:
    """The names that several students' hand-ins give as their author or last editor."""
    names: dict[str, str] = {}
    students = defaultdict(set)
    for finding in findings:
        for name in filter(None, map(finding.properties.get, ("author", "last_editor"))):
            students[names.setdefault(name.casefold(), name)].add(finding.author)
    return [
        {"name": name, "students": sorted(students[name])}
        for name in sorted(students, key=lambda name: (len(students[name]), name))
        if len(students[name]) > 1
    ]


def _swap_summary(sections: Sequence[SectionReport]) -> dict[str, Any] | None:
    """Returns the share of swapped pairs that fell under the threshold, with its interval.

    The swaps reuse the same texts, so the interval counts each hand-in once.
    """
    if not sections:
        return None
    texts = sum(each.compared for each in sections)
    caught = sum(each.compared * each.swaps_caught / each.swaps for each in sections) / texts
    low, high = wilson(caught, texts)
    shares = {"caught": round(caught, 4), "low": round(low, 4), "high": round(high, 4)}
    return {"pairs": sum(each.swaps for each in sections), **shares}
