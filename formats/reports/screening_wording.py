"""The sentences of a screening, for its pages and the terminal. None of them accuses."""

from collections.abc import Mapping
from typing import Any

from samehand.formats.reports.page import counted
from samehand.formats.reports.wording import VerdictWording, times
from samehand.stylometry.tasks.screening.records import Finding, HandInStatus, Reason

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
_MAX_NAMED = 8


def rate(share: float) -> str:
    """Formats a false-alarm rate, as ``5%`` or ``0.5%``."""
    return f"{100 * share:g}%"


def headline(summary: Mapping[str, Any]) -> str:
    """Says how many hand-ins are flagged."""
    compared, copies = summary["statuses"][HandInStatus.COMPARED], summary["copies"]
    if copies:
        flagged = f"{summary['flagged']} of {counted(summary['hand_ins'], 'hand-in')}"
        return f"Flagged for a closer look: {flagged}, {copies} for text that other files have"
    if not compared:
        return "No hand-in could be compared with earlier work"
    flagged = summary["flagged"] or "none"
    return f"Flagged for a closer look: {flagged} of {counted(compared, 'hand-in')}"


def honest_students(summary: Mapping[str, Any]) -> str:
    """Says how many honest students to expect among those flagged."""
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
    expected = f"about {counted(min(round(honest), flagged), 'honest student')}"
    if not round(honest):
        expected = "fewer than one honest student"
    for_what = " for their style" if summary["copies"] else ""
    return f"Expect {expected} among the {flagged} flagged{for_what}. {line}"


def common_sources(summary: Mapping[str, Any]) -> list[str]:
    """Returns a sentence for each outside writer or file author that several hand-ins share."""

    def named(students: list[str]) -> str:
        more = len(students[_MAX_NAMED:])
        return "; ".join(students[:_MAX_NAMED]) + (f"; and {more} more" if more else "")

    lines = [
        f"One hand seems to be behind the hand-ins of {len(names)} students, which are flagged: "
        f"{named(names)}."
        for names in summary["groups"]
    ]
    for each in summary["file_authors"][:_MAX_NAMED]:
        lines.append(
            f"The files of {len(each['students'])} students name “{each['name']}” as their author "
            f"or last editor: {named(each['students'])}. "
            "A template or a shared computer does that too."
        )
    if more := len(summary["file_authors"][_MAX_NAMED:]):
        lines.append(
            f"Several students' files share {counted(more, 'more name')}; see summary.json."
        )
    return lines


def share_caught(summary: Mapping[str, Any]) -> str:
    """Says how many texts were flagged when hand-ins were swapped within the class as a test."""
    if not (swaps := summary["swaps"]):
        return "The class is too small to measure how many texts by someone else would be caught."
    return (
        f"When hand-ins were swapped between students of this class, the screening caught "
        f"{swaps['caught']:.0%} of the swapped texts (95% interval {swaps['low']:.0%} to "
        f"{swaps['high']:.0%}). It would miss the rest."
    )


def outcome(finding: Finding) -> str:
    """Returns the heading of a hand-in's page."""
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
    """Puts the ratio in a few words, for the class's list."""
    if finding.log10_lr is None or 10 ** abs(finding.log10_lr) < _WEAK_RATIO:
        return "cannot tell"
    return "like earlier work" if finding.log10_lr > 0 else "unlike earlier work"


def strength(finding: Finding) -> str:
    """Puts the ratio in a sentence; for a copy, says what that does and does not show."""
    if finding.reason == Reason.ANOTHER_STUDENT:
        return "This does not say who wrote it, and the students may have it from one source."
    if finding.reason == Reason.OWN_EARLIER_WORK:
        return "Check first whether the task was to revise that work, or a file is misplaced."
    if finding.log10_lr is None:
        return "The notes below say why."
    if 10 ** abs(finding.log10_lr) < _WEAK_RATIO:
        return (
            "A likeness of this degree is about as common in a student's own work as in another's."
        )
    sides = ["in a student's own text", "in someone else's"]
    more, less = sides if finding.log10_lr > 0 else reversed(sides)
    return (
        f"This degree of likeness to the earlier work is about {times(finding.log10_lr)} times "
        f"as common {more} as {less}. That is not the chance of who wrote it."
    )


def selection(row: Mapping[str, Any], summary: Mapping[str, Any]) -> str:
    """Tells a panel why a hand-in was flagged, and how much honest work is flagged too."""
    compared, chosen = summary["statuses"][HandInStatus.COMPARED], summary["false_alarms"]
    screened = f"A screening of {counted(summary['hand_ins'], 'hand-in')}"
    if not row["flagged"]:
        return f"{screened} did not flag it."
    if row["copied_share"]:
        is_own = row["reason"] == Reason.OWN_EARLIER_WORK
        where = "the student's earlier work" if is_own else "other students' files"
        return (
            f"{screened} flagged it because {row['copied_share']:.0%} of it also stands in "
            f"{where}. That does not say who wrote it, and is no finding of misconduct."
        )
    flagged, honest = summary["flagged"] - summary["copies"], summary["honest_flagged"]
    which = f"{flagged} for their style, this one among them"
    text = (
        f"{screened} flagged {which if flagged > 1 else 'this one alone for its style'}. It is set "
        f"to flag up to {rate(chosen)} of honest work, which would be {_about(chosen * compared)} "
        "here even if every student wrote their own."
    )
    if row["same_hand_as"]:
        text += " This hand-in was flagged as one of a group (section 7)."
    elif flagged > 1 and honest and honest >= 0.5:
        text += f" Of the {flagged}, expect {_about(honest)} to be honest."
    return f"{text} So the flag is no evidence beyond the figures, and no finding of misconduct."


def _about(number: float) -> str:
    return f"about {round(number):,}" if round(number) else "fewer than one"


def leads(row: Mapping[str, Any]) -> list[str]:
    """Lists what links a hand-in to classmates, who are counted but not named."""
    lines = []
    if row["reason"] == Reason.OWN_EARLIER_WORK:
        lines.append(
            f"{row['copied_share']:.0%} of the hand-in also stands in the student's earlier work: "
            f"{'; '.join(row['copied_from'])}."
        )
    if others := len(row["shares_with"]):
        share = row["reason"] == Reason.ANOTHER_STUDENT and f"{row['copied_share']:.0%}"
        lines.append(
            f"{share or 'Part'} of the hand-in also stands in the files of "
            f"{counted(others, 'classmate')}. That does not say who wrote it first, and they may "
            "have it from one source."
        )
    if row["closest"]:
        lines.append(
            "Its style fits one classmate's earlier work better than the student's. A file under "
            "the wrong name does that too, and so does chance, for up to one text in twenty."
        )
    if others := len(row["same_hand_as"]):
        lines.append(
            f"Its style is like that of the hand-ins of {counted(others, 'classmate')}, more "
            "than theirs or this one are like the students' earlier work. Working together, or "
            "one tutor, source or writing tool, does that too. No ratio is given for this."
        )
    return lines


def for_the_student(row: Mapping[str, Any], conclusion: VerdictWording | None) -> list[str]:
    """Puts the findings in everyday words. ``conclusion`` is the pack's, if it has one."""
    lines = []
    if row["copied_share"]:
        is_own = row["reason"] == Reason.OWN_EARLIER_WORK
        where = "work that you handed in before" if is_own else "another student's work"
        lines.append(f"About {row['copied_share']:.0%} of its text is also in {where}.")
    elif row["shares_with"]:
        lines.append("Part of its text is also in another student's work.")
    if conclusion and conclusion.strength and conclusion.log10_lr:
        is_like = conclusion.log10_lr > 0
        sides = ["a student wrote the work", "someone else did"]
        if not is_like:
            sides = ["someone else wrote the work", "the student did"]
        lines.append(
            f"Its style is {'like' if is_like else 'unlike'} your earlier work. A result like "
            f"this is about {times(conclusion.log10_lr)} times as common when {sides[0]} as "
            f"when {sides[1]}. That counts as {conclusion.strength} evidence. It is not the chance "
            "that you wrote it."
        )
    elif conclusion:
        lines.append("Comparing its style with your earlier work does not show who wrote it.")
    if row["closest"]:
        lines.append("Its style is closer to another student's earlier work than to yours.")
    if row["same_hand_as"]:
        others = counted(len(row["same_hand_as"]), "other student")
        lines.append(f"Its style is also like that of work handed in by {others}.")
    return lines


def rate_for_the_student(summary: Mapping[str, Any]) -> str:
    """Explains the false-alarm rate as one student in so many."""
    chosen = summary["false_alarms"]
    text = (
        f"Out of every {round(1 / chosen):,} students who wrote their own work, the check may pick "
        "about one by mistake."
    )
    if chosen * summary["hand_ins"] >= 1:
        text += " So in a class of this size it often picks someone who did nothing wrong."
    return text
