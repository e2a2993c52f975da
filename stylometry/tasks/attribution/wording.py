"""The sentences that the terminal and the report share."""

from collections.abc import Mapping
from typing import Any


def answer(row: Mapping[str, Any]) -> str:
    """The author's name, "none of these" or "cannot tell"."""
    return str(row["author"] or {"none": "none of these"}.get(row["verdict"], "cannot tell"))


def is_ranked(row: Mapping[str, Any]) -> bool:
    """Whether any candidate is likelier than another.

    Where all are equally likely, to show one name first would single it out for nothing.
    """
    return bool(row["ranking"][0]["probability"] > row["ranking"][-1]["probability"])


def expectation(summary: Mapping[str, Any]) -> str:
    """Says how often the ranking was right on held-out works."""
    found = summary["expected_accuracy"]
    if not found:
        return "There is no expected accuracy, since no candidate has a second work to try."
    low, high = found["interval"]
    return (
        f"Expected accuracy of the ranking: {found['accuracy']:.0%} (95% interval {low:.0%} to "
        f"{high:.0%}), on {found['works']} of the candidates' works, each held out whole. "
        "A shorter text has its own figure."
    )


def assumption(summary: Mapping[str, Any]) -> str:
    """States the assumption behind the probabilities."""
    check = "the answer also weighs" if summary["open_set"] else "use --open-set to allow for"
    return (
        "The probabilities assume that one of the candidates wrote the text; "
        f"{check} the chance that none did."
    )


def open_set_rule(row: Mapping[str, Any]) -> str:
    """States the thresholds that an open set applied to a text."""
    bar = row["thresholds"]
    return (
        "The best of several strangers looks alike by chance, so a name here needs a log10 ratio "
        f"of {bar['named_from']:.2f} and a clear lead. Under {bar['none_below']:.2f} the answer is "
        "“none of these”."
    )
