"""A verdict in plain words, the same on the page and in the terminal."""

import json
from collections.abc import Mapping
from typing import Any, NamedTuple

from samehand.stylometry.core.cautions import kind_of
from samehand.stylometry.core.figures import is_weighed
from samehand.stylometry.features.views import FAMILIES
from samehand.stylometry.methods.registry import METHODS, TopLevelSettings
from samehand.stylometry.verifier.normalizing import OTHER_LANGUAGE
from samehand.stylometry.verifier.own_prose import TOO_LITTLE
from samehand.stylometry.verifier.verdicts import SAME, UNDECIDED, Verdict

DEMO_FOLDER = "model-written-demo"
"""Holds the demo's texts. Any report on files in it says what they are."""
DEMO_NOTICE = (
    "A language model wrote these texts. They are an illustration, not evidence of accuracy."
)
LIMIT = "Style is evidence, not proof: genre, editing, imitation and short texts can all mislead."
REFERENCES = {
    "corpus": "with the reference texts that were given",
    "model": "with the model's reference texts",
    "batch": "with the other texts of the batch as reference",
    "none": "without reference texts",
}


class Statement(NamedTuple):
    """A verdict in words: a headline, a sentence, and the figure behind it."""

    headline: str
    sentence: str
    figure: str
    withheld: bool = False
    """Undecided because the comparison is unsound, whatever its figures say."""


def statement(verdict: Verdict) -> Statement:
    """Puts a verdict into words."""
    *known, questioned = (document["name"] for document in verdict.documents)
    author = "the author of " + (known[0] if len(known) == 1 else f"the {len(known)} known texts")
    if verdict.verdict == UNDECIDED:
        sentence = f"The style does not show whether {author} wrote {questioned}."
        if unsound := _why_unsound(verdict):
            return Statement("Cannot tell", sentence, unsound, withheld=True)
        return Statement("Cannot tell", sentence, _why_too_close(verdict))
    same = verdict.verdict == SAME
    side = "the same author" if same else "different authors"
    view = f"{author} wrote {questioned}" if same else f"someone other than {author} wrote it"
    subject = "The style" if same else f"The style of {questioned}"
    if verdict.log10_lr is None:
        sentence = f"{subject} suggests that {view}."
        figure = f"{_votes(verdict)} A vote does not say how strong the evidence is."
        return Statement(f"The vote is for {side}", sentence, figure)
    one, two = "one person wrote these texts", "two people did"
    if not same:
        one, two = "two people wrote these texts", "one person did"
    return Statement(
        f"{str(verdict.strength).capitalize()} support for {side}",
        f"{subject} gives {verdict.strength} support to the view that {view}.",
        f"What was measured is about {times(verdict.log10_lr)} times as likely "
        f"if {one} as if {two}.",
    )


def times(log10_lr: float) -> str:
    """A likelihood ratio or its inverse, to two figures. Rounding never lifts it to a new label."""
    ratio = 10 ** abs(log10_lr)
    step = 10.0 ** (int(abs(log10_lr)) - 1)
    return f"{int(ratio / step + 1e-9) * step:,.10g}"


def _why_unsound(verdict: Verdict) -> str | None:
    if TOO_LITTLE in map(kind_of, verdict.warnings):
        return "Too little remains once shared text and what is not prose are left out."
    if not verdict.methods:
        return "None of the chosen methods can run on these texts."
    if verdict.log10_lr is not None and OTHER_LANGUAGE in map(kind_of, verdict.warnings):
        return "The texts seem to be in different languages, so their styles cannot be compared."
    return None


def _why_too_close(verdict: Verdict) -> str:
    if verdict.log10_lr is None:
        return _votes(verdict)
    return "The evidence is too slight to favour either one author or two."


def _votes(verdict: Verdict) -> str:
    accepting = [found["accepts"] for found in verdict.categories.values()].count(True)
    return f"{accepting} of {len(verdict.categories)} kinds of feature vote for one author."


def method_title(name: str) -> str:
    """What reports call a method; its name if it is not installed."""
    return METHODS[name].title if name in METHODS else name


def contribution_title(name: str, verdict: Verdict) -> tuple[str, str]:
    """What a key of ``verdict.contributions`` stands for, and the method that measured it."""
    method, _, family = name.partition(".")
    if method not in verdict.methods:
        return "Starting point for texts of this length and number", "Set by the calibration"
    if family:
        title = FAMILIES.get(family, family)
        return title[0].upper() + title[1:], method_title(method)
    if not any(each.startswith(f"{method}.") for each in verdict.contributions):
        return method_title(method), ""
    weighed = (figure.partition("_")[0] for figure in verdict.methods[method] if is_weighed(figure))
    rest = " and ".join(dict.fromkeys(figure for figure in weighed if figure not in FAMILIES))
    return f"Allowance for {rest or 'the rest'}", method_title(method)


def warning_parts(warning: str) -> tuple[str, str]:
    """Its kind, if it begins with one, and the rest."""
    kind, colon, rest = warning.partition(": ")
    return (kind, rest) if colon else ("", warning)


def settings_line(record: Mapping[str, Any]) -> str:
    """Those that can change a verdict, as a config file that would repeat it."""
    config = dict(record.get("config", {}))
    names = (*config.get("methods", ()), *config.get("fallback_methods", ()))
    used = {METHODS[name].shared_key or name for name in names if name in METHODS}
    idle = {"output", "alerts", *TopLevelSettings.model_fields.keys() - used}
    return json.dumps({key: value for key, value in config.items() if key not in idle})


def demo_notice(record: Mapping[str, Any]) -> str | None:
    """The notice for a run on the demo's texts; None for any other run."""
    paths = [record.get("input") or "", *(record.get("case") or {}).get("known", ())]
    return DEMO_NOTICE if any(DEMO_FOLDER in str(path).split("/") for path in paths) else None
