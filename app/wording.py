"""The sentences that the pages work out from results. None of them accuses."""

import re
from collections.abc import Mapping
from datetime import UTC, datetime
from decimal import ROUND_DOWN, Context
from typing import Any

_Facts = Mapping[str, Any]
DECISIONS = {
    "open": "Still looking into it",
    "own": "The student's own work",
    "other": "Someone else's work",
}
PROPERTIES = {
    "author": "Author",
    "last_editor": "Last saved by",
    "editing_minutes": "Minutes of editing",
    "revisions": "Times saved",
    "created": "Created",
    "modified": "Last saved",
    "application": "Program",
}
TASKS = {
    "read": "Reading the files",
    "add": "Adding the texts",
    "screen": "Screening",
    "pack": "Making the pack",
    "case": "Comparing",
    "cluster": "Grouping by hand",
    "segment": "Looking for a change of hand",
}
ENDINGS = {
    "failed": "could not finish",
    "cancelled": "was cancelled",
    "interrupted": "was interrupted when samehand stopped",
}
TYPED_FIELDS = ("note", "text", "prompt", "background", "reference", "same", "different", "reason")
"""The fields that take long to retype, and so are shown on the page that refuses a form."""

_WEAK_RATIO = 2
_STEPS = {
    "Write|Publish|Stage": "Writing the results",
    "Screen|Score|Rank|Measure|GroupByAuthor|FindChangePoints|Decide": "Comparing the texts",
    "Reference": "Learning what is usual in these texts",
    "Shared": "Looking for shared passages",
}
_REPLACEMENTS = {
    r" \(--reference\)": " (a reference)",
    r"--reference CORPUS|--reference": "a reference",
    r"--ignore": "“Wording to ignore”",
    r"give --date-order .*": "say below the senders which comes first, the day or the month",
    r"give one sender's alone, which .*": "export the chat from its app, and drop that file alone",
    r"has no column of texts; name one text|lists no texts; give it .*": "needs its columns chosen",
    r"\.samehand\b": "",
}


def plain(message: str) -> str:
    """Rewrites a message of the Python API without its advice for the command line."""
    for pattern, words in _REPLACEMENTS.items():
        message = re.sub(pattern, words, message)
    return message


def counted(number: int, noun: str) -> str:
    """Formats a count, as in ``1 text`` and ``1,200 texts``."""
    return f"{number:,} {noun}{'' if number == 1 else 's'}"


def when(stamp: str) -> str:
    """Formats a stored UTC time in this computer's time zone."""
    moment = datetime.fromisoformat(stamp).replace(tzinfo=UTC).astimezone()
    return f"{moment.day} {moment:%b %Y, %H:%M}"


def stage_title(stage: str) -> str:
    """Says in plain words what a stage of a Beam job is doing."""
    return next(
        (words for key, words in _STEPS.items() if re.search(key, stage)), "Preparing the texts"
    )


def statement_step(validates: bool) -> str:
    """Names the last step of a case's run."""
    return "Testing the method on cases like this one" if validates else "Writing the statement"


def _times(log10_lr: float) -> str:
    """Formats a ratio or its inverse as the reports do: to two figures, rounded down."""
    ratio = Context(prec=2, rounding=ROUND_DOWN).create_decimal(f"{10 ** abs(log10_lr):.9f}")
    return f"{ratio.normalize():,f}"


def likeness(finding: _Facts) -> str:
    """Puts a hand-in's ratio in a few words."""
    if (ratio := finding["log10_lr"]) is None:
        return f"Not compared: {finding['status']}"
    if 10 ** abs(ratio) < _WEAK_RATIO:
        return "Cannot tell"
    return "Like their earlier work" if ratio > 0 else "Unlike their earlier work"


def reasons(finding: _Facts, students: Mapping[str, _Facts]) -> list[str]:
    """Lists what a screening found about a hand-in, with the reason for any flag first."""

    def named(key: str) -> str:
        names = [students[id]["label"] for id in finding[key] if id in students]
        listed = "; ".join(f"\u2068{name}\u2069" for name in names[:5]) or "a classmate"
        return f"{listed}; and {len(names) - 5} more" if len(names) > 5 else listed

    found, ratio, share = [], finding["log10_lr"], finding["copied_share"]
    if finding["reason"] == "own earlier work":
        found.append(
            f"{share:.0%} of it is in their own earlier work. Was the task to revise that?"
        )
    elif share:
        where = f"the work of {named('shares_with')}"
        found.append(f"{share:.0%} of it is also in {where}. That does not say who wrote it.")
    if finding["same_hand_as"]:
        found.append(f"It seems to be by the same hand as the work of {named('same_hand_as')}.")
    if ratio is not None and 10 ** abs(ratio) >= _WEAK_RATIO:
        sides = "a student's own text", "someone else's"
        more, less = sides if ratio > 0 else ("someone else's text", "a student's own")
        found.append(
            f"The style is {'like' if ratio > 0 else 'unlike'} their earlier work. This degree of "
            f"likeness is about {_times(ratio)} times as common in {more} as in {less}."
        )
    elif ratio is not None and finding["flagged"] and not found:
        found.append(
            "Few hand-ins are less like their student's earlier work, but the evidence is weak."
        )
    elif ratio is not None:
        found.append("The style does not show whether it is theirs.")
    if finding["closest"]:
        found.append(f"It fits the earlier work of {named('closest')} better. Is a file misnamed?")
    if finding["shares_with"] and not share:
        found.append(f"A passage of it is also in the work of {named('shares_with')}.")
    return found or [f"It was not compared: {finding['status']}."]


def honest_students(summary: _Facts, false_alarms: float) -> str:
    """Says how many honest students to expect on the shortlist."""
    compared, honest = summary["statuses"]["compared"], summary["honest_flagged"]
    flagged = summary["flagged"] - summary["copies"]
    rate = f"On average, at most {100 * false_alarms:g}% of honest work is flagged."
    if summary["copies"]:
        rate += " That is for style alone: of two students with one text, one may be honest."
    if not flagged:
        return rate
    if honest is None or summary["in_small_classes"] == compared:
        return f"In so small a class, any of those flagged may be honest. {rate}"
    among = f"the {flagged} flagged for their style" if summary["copies"] else "them"
    return f"Honest students to expect among {among}: about {min(honest, flagged):.1f}. {rate}"


def suspects_headline(conclusion: _Facts) -> str:
    """Returns the heading of a conclusion on several suspects."""
    if conclusion["author"]:
        return f"Most like {conclusion['author']}"
    return "Like none of the suspects" if conclusion["verdict"] == "none" else "Cannot tell"
