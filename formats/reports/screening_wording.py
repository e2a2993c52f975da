"""What a screening says in words, on its pages and in the terminal. None of it accuses."""

from collections.abc import Mapping
from typing import Any

from samehand.stylometry.screening.records import Finding, HandInStatus, Reason

REASON_TO_TALK = (
    "A flag is a reason to talk with the student about the work. It is no finding of misconduct."
)
HOW_TO_CONFIRM = (
    "Where two names are one student's, write yes beside them in a copy of names.csv, outside the "
    "results' folder, and screen again with --names and that copy."
)
LIMITS = (
    "Learners' writing changes: with teaching and practice, with a new kind of task, with a "
    "spelling checker, and with help that is allowed.",
    "This is no detector of machine writing. It asks only whether a text is like the student's "
    "earlier ones, and cannot say who or what wrote it.",
    "The earlier work is taken to be the student's own. One outside hand behind all of a student's "
    "work goes unseen, so a hand-in without a flag is not cleared.",
)
_WEAK_RATIO = 2
_MOST_NAMED = 8


def _counted(number: int, noun: str) -> str:
    return f"{number:,} {noun}{'' if number == 1 else 's'}"


def rate(share: float) -> str:
    """A chosen rate, as ``5%`` or ``0.5%``."""
    return f"{100 * share:g}%"


def headline(summary: Mapping[str, Any]) -> str:
    """How many hand-ins are flagged."""
    compared, copies = summary["statuses"][HandInStatus.COMPARED], summary["copies"]
    if copies:
        flagged = f"{summary['flagged']} of {_counted(summary['hand_ins'], 'hand-in')}"
        return f"Flagged for a closer look: {flagged}, {copies} for text that other files have"
    if not compared:
        return "No hand-in could be compared with earlier work"
    flagged = summary["flagged"] or "none"
    return f"Flagged for a closer look: {flagged} of {_counted(compared, 'hand-in')}"


def honest_students(summary: Mapping[str, Any]) -> str:
    """How many honest students to expect among those flagged."""
    chosen, compared = summary["false_alarms"], summary["statuses"][HandInStatus.COMPARED]
    line = (
        f"The line is drawn to flag no more than {rate(chosen)} of honest work, on average over "
        f"classes: about {chosen * compared:.{0 if chosen * compared >= 2 else 1}f} of these "
        "hand-ins, even if every student wrote their own."
    )
    flagged, honest = summary["flagged"] - summary["copies"], summary["honest_flagged"]
    if summary["copies"]:
        line += " That rate is of style alone: of two students with one text, one may be honest."
    if not flagged:
        return line
    if honest is None or summary["in_small_classes"] == compared:
        return f"Any of those flagged may be an honest student's. {line}"
    expected = f"about {_counted(min(round(honest), flagged), 'honest student')}"
    if not round(honest):
        expected = "fewer than one honest student"
    for_what = " for their style" if summary["copies"] else ""
    return f"Expect {expected} among the {flagged} flagged{for_what}. {line}"


def common_sources(summary: Mapping[str, Any]) -> list[str]:
    """A sentence for each outside hand and each file author that several hand-ins have."""

    def named(students: list[str]) -> str:
        more = len(students[_MOST_NAMED:])
        return "; ".join(students[:_MOST_NAMED]) + (f"; and {more} more" if more else "")

    lines = [
        f"One hand seems to be behind the hand-ins of {len(names)} students, which are flagged: "
        f"{named(names)}."
        for names in summary["groups"]
    ]
    for each in summary["file_authors"][:_MOST_NAMED]:
        lines.append(
            f"The files of {len(each['students'])} students name “{each['name']}” as their author "
            f"or last editor: {named(each['students'])}. "
            "A template or a shared computer does that too."
        )
    if more := len(summary["file_authors"][_MOST_NAMED:]):
        lines.append(
            f"Several students' files share {_counted(more, 'more name')}; see summary.json."
        )
    return lines


def share_caught(summary: Mapping[str, Any]) -> str:
    """What the threshold did when texts were swapped within the class."""
    if not (swaps := summary["swaps"]):
        return "The class is too small to measure how many texts by someone else would be caught."
    return (
        f"When hand-ins were swapped between students of this class, this line caught "
        f"{swaps['caught']:.0%} of the swapped texts (95% interval {swaps['low']:.0%} to "
        f"{swaps['high']:.0%}). It would miss the rest."
    )


def outcome(finding: Finding) -> str:
    """The heading of a hand-in's page."""
    if finding.reason == Reason.ANOTHER_STUDENT:
        return "Flagged: mostly the same as another student's work"
    if finding.reason == Reason.OWN_EARLIER_WORK:
        return "Flagged: mostly this student's earlier work again"
    if finding.same_hand_as:
        return "Flagged: seems to be by the same hand as other students' hand-ins"
    if finding.log10_lr is None:
        return "Not compared with earlier work"
    if finding.flagged:
        return "Flagged: less like this student's earlier work than is usual"
    return "Not flagged"


def likeness(finding: Finding) -> str:
    """The ratio in a few words, for the list."""
    if finding.log10_lr is None or 10 ** abs(finding.log10_lr) < _WEAK_RATIO:
        return "cannot tell"
    return "like earlier work" if finding.log10_lr > 0 else "unlike earlier work"


def strength(finding: Finding) -> str:
    """The ratio in a sentence; for a copy, what that does and does not show."""
    if finding.reason == Reason.ANOTHER_STUDENT:
        return "This does not say who wrote it, and the students may have it from one source."
    if finding.reason == Reason.OWN_EARLIER_WORK:
        return "Check first whether the task was to revise that work, or a file is misplaced."
    if finding.log10_lr is None:
        return "The notes below say why."
    times = 10 ** abs(finding.log10_lr)
    if times < _WEAK_RATIO:
        return (
            "A likeness of this degree is about as common in a student's own work as in another's."
        )
    sides = ["in a student's own text", "in someone else's"]
    more, less = sides if finding.log10_lr > 0 else reversed(sides)
    return (
        f"This degree of likeness to the earlier work is about {float(f'{times:.1g}'):,.0f} times "
        f"as common {more} as {less}. That is not the chance of who wrote it."
    )
