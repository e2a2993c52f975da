"""Ranks the findings of all sections, and sums them up."""

from collections import Counter, defaultdict
from collections.abc import Iterable, Sequence
from dataclasses import replace
from typing import Any

from samehand.stylometry.evaluation.metrics import wilson
from samehand.stylometry.screening.records import Finding, HandInStatus, SectionReport, Suggestion
from samehand.stylometry.screening.section import SMALL_CLASS, WEAK_CLASS

_OF_A_CLASS = (SMALL_CLASS, WEAK_CLASS)


def ranked(findings: Iterable[Finding]) -> list[Finding]:
    """Copies first, then the other flags, the least like their students first; groups likewise."""
    numbers: dict[frozenset[str], int] = {}
    rows = []
    for rank, finding in enumerate(sorted(findings, key=_place), 1):
        group = None
        if finding.same_hand_as:
            members = frozenset((finding.author, *finding.same_hand_as))
            group = numbers.setdefault(members, len(numbers) + 1)
        rows.append(replace(finding, rank=rank, group=group))
    return rows


def _place(finding: Finding) -> tuple[Any, ...]:
    evidence = finding.log10_lr is None, finding.log10_lr or 0.0, finding.fit or 0.0
    names = finding.author, finding.document or ""
    flag = not finding.flagged, -(finding.copied_share or 0.0)
    return *flag, *evidence, finding.document is None, *names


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
        "swaps": _swaps(calibrated),
        "groups": list(groups.values()),
        "file_authors": _file_authors(findings),
        "sections": [each._asdict() for each in sections],
        "warnings": sorted({w for each in findings for w in each.warnings if w in _OF_A_CLASS}),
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


def _swaps(sections: Sequence[SectionReport]) -> dict[str, Any] | None:
    """The swaps reuse the same texts, so the interval counts each hand-in once."""
    if not sections:
        return None
    texts = sum(each.compared for each in sections)
    caught = sum(each.compared * each.swaps_caught / each.swaps for each in sections) / texts
    low, high = wilson(caught, texts)
    shares = {"caught": round(caught, 4), "low": round(low, 4), "high": round(high, 4)}
    return {"pairs": sum(each.swaps for each in sections), **shares}
