"""Puts a verdict into plain words, the same on the page and in the terminal."""

import json
import math
from collections.abc import Iterable, Mapping
from typing import TYPE_CHECKING, Any, NamedTuple

from samehand.stylometry.core.cautions import ONE_TEXT_DECIDES, SEVERAL_HANDS, warning_kind
from samehand.stylometry.evaluation.summary import Outcome
from samehand.stylometry.methods.registry import METHODS, TopLevelSettings
from samehand.stylometry.verifier.calibration import CONTEXT, STRENGTHS, strength
from samehand.stylometry.verifier.filtering import TOO_LITTLE
from samehand.stylometry.verifier.normalizing import OTHER_LANGUAGE
from samehand.stylometry.verifier.verdicts import SAME, UNDECIDED, Verdict

if TYPE_CHECKING:
    from samehand.stylometry.evaluation.validation import Validation


DEMO_FOLDER = "model-written-demo"
"""The folder of the demo's texts. A report on files in it carries `DEMO_NOTICE`."""
DEMO_NOTICE = (
    "A language model wrote these texts. They are an illustration, not evidence of accuracy."
)
LIMIT = "Style is evidence, not proof: genre, editing, imitation and short texts can all mislead."
DISGUISE = (
    "An author who disguises their style, or whose text was rewritten by a person or a language "
    "model, looks the same as a different author."
)

# The widest undecided band of any calibration, in |log10 LR|.
_WIDEST_BAND = 0.4
_FAMILY_TITLES = {
    "wording": "Choice and spelling of words",
    "grammar": "Small words, and how sentences are built",
    "punctuation": "Punctuation, spacing and capitals",
}
_STARTING_POINT = (
    "Starting point",
    "Where texts of this length and number begin, before their style is looked at",
)
# Titles and notes for the contributions that are not a family of features.
_ADJUSTMENT_TITLES = {
    "cohort": (
        "How steady the known writer is",
        "The more the known texts resemble each other, the closer the questioned one has to be",
    ),
    "background": (
        "How ordinary this kind of text is",
        "Texts of an unusual kind look alike whoever wrote them, so their likeness counts for less",
    ),
}
REFERENCES = {
    "corpus": "with the reference texts that were given",
    "model": "with the model's reference texts",
    "batch": "with the other texts of the batch as reference",
    "none": "without reference texts",
}


class Scale(NamedTuple):
    """A verbal scale: names for ranges of a likelihood ratio, whichever side it favours.

    >>> SCALES["samehand"].words(-2.1), SCALES["enfsi"].words(-2.1), SCALES["enfsi"].words(0.25)
    ('strong', 'moderately strong', None)
    """

    title: str
    steps: dict[str, int]
    """Each name, with the least ratio that has it."""

    def words(self, log10_lr: float) -> str | None:
        """Returns the name of this ratio's step, or None below the first."""
        reached = [name for name, least in self.steps.items() if abs(log10_lr) >= math.log10(least)]
        return reached[-1] if reached else None

    def ranges(self, band: float) -> list[tuple[str, float, float]]:
        """Returns each step's name and its ends in log10. None starts below ``band``."""
        starts = [max(math.log10(least), band) for least in self.steps.values()]
        ranges = zip(self.steps, starts, [*starts[1:], math.inf], strict=True)
        return [(name, start, end) for name, start, end in ranges if start < end]


SCALES = {
    "samehand": Scale(
        "samehand's scale of three steps", {name: 10**power for power, name in enumerate(STRENGTHS)}
    ),
    "enfsi": Scale(
        "the scale of the ENFSI Guideline for Evaluative Reporting in Forensic Science (2015)",
        {
            "weak": 2,
            "moderate": 10,
            "moderately strong": 100,
            "strong": 1_000,
            "very strong": 10_000,
            "extremely strong": 1_000_000,
        },
    ),
}
DEFAULT_SCALE = SCALES["samehand"]


class VerdictWording(NamedTuple):
    """A verdict in words: a headline, a sentence, and the figure behind it."""

    headline: str
    sentence: str
    figure: str
    withheld: bool = False
    """Undecided because the comparison is unsound, whatever its figures say."""
    interval: str = ""
    """A sentence on the ratio's 95% interval."""
    caveat: str = ""
    """What else would give this verdict."""
    limit: str = ""
    """Why the figure is smaller than the method's own, if it is."""
    verdict: str = UNDECIDED
    strength: str | None = None
    log10_lr: float | None = None
    ends: tuple[float, float] | None = None
    """The 95% interval. The last four fields are the verdict's, as limited by any validation."""

    def to_json(self) -> dict[str, Any]:
        """Returns the field ``conclusion`` of ``--json``."""
        fields = self._asdict()
        low, high = fields.pop("ends") or (None, None)
        return fields | {"log10_lr_low": low, "log10_lr_high": high}


def word_verdict(
    verdict: Verdict, validation: "Validation | None" = None, scale: Scale = DEFAULT_SCALE
) -> VerdictWording:
    """Puts a verdict into the words of a ``scale``, no stronger than ``validation`` allows."""
    *known, questioned = (document["name"] for document in verdict.documents)
    author = "the author of " + (known[0] if len(known) == 1 else f"the {len(known)} known texts")
    unknown = f"The style does not show whether {author} wrote {questioned}."
    if verdict.verdict == UNDECIDED and (unsound := _why_withheld(verdict)):
        return VerdictWording("Cannot tell", unknown, unsound, withheld=True)
    same = verdict.verdict == SAME
    side, caveat = _side_and_caveat(verdict.verdict)
    view = f"{author} wrote {questioned}" if same else f"someone other than {author} wrote it"
    subject = "The style" if same else f"The style of {questioned}"
    if verdict.log10_lr is None:
        if verdict.verdict == UNDECIDED:
            return VerdictWording("Cannot tell", unknown, _vote_sentence(verdict))
        sentence = f"{subject} suggests that {view}."
        figure = f"{_vote_sentence(verdict)} A vote does not say how strong the evidence is."
        headline = f"The vote is for {side}"
        return VerdictWording(headline, sentence, figure, caveat=caveat, verdict=verdict.verdict)

    supported = validation.applied_to(verdict) if validation else verdict
    ratio, low, high = supported.log10_lr or 0.0, supported.log10_lr_low, supported.log10_lr_high
    ends = None if low is None or high is None else (low, high)
    limit = _why_reduced(verdict.log10_lr, ratio, validation)
    words = scale.words(ratio)
    if supported.verdict == UNDECIDED or not words:
        figure = f"The ratio is {ratio_in_words(ratio)}, which is too slight to count."
        if limit:
            figure, ends = "No strength of evidence is supported by the validation.", None
        undecided = VerdictWording("Cannot tell", unknown, figure, log10_lr=ratio, ends=ends)
        return undecided._replace(interval=_interval_sentence(ends, verdict.reference), limit=limit)
    one, two = "one person wrote these texts", "two people did"
    if not same:
        one, two = "two people wrote these texts", "one person did"
    return VerdictWording(
        f"{words.capitalize()} support for {side}",
        f"{subject} gives {words} support to the view that {view}.",
        f"What was measured is about {times(ratio)} times as likely if {one} as if {two}.",
        interval=_interval_sentence(ends, verdict.reference),
        caveat=caveat,
        limit=limit,
        verdict=verdict.verdict,
        strength=words,
        log10_lr=ratio,
        ends=ends,
    )


def _why_reduced(own: float, supported: float, validation: "Validation | None") -> str:
    found = validation.performance if validation else None
    if not found or (times(own) == times(supported) and own * supported >= 0):
        return ""
    if found.cllr.value >= 1:
        cause = "on problems like this one its ratios were no better than no answer"
    elif supported in (found.lower_bound, found.upper_bound):
        cause = f"the validation's problems can vouch for no more than {times(supported)}"
    else:
        cause = "on problems like this one, ratios of that size overstated the evidence"
    return f"The method's own ratio is {ratio_in_words(own)}, but {cause}."


def _side_and_caveat(verdict: str) -> tuple[str, str]:
    return ("the same author", "") if verdict == SAME else ("different authors", DISGUISE)


def in_brief(outcome: Outcome) -> list[str]:
    """Sums up a verdict of a batch in a few lines, without its texts' names."""
    if outcome.verdict == UNDECIDED:
        return ["Cannot tell"]
    side, caveat = _side_and_caveat(outcome.verdict)
    caveats = [caveat] if caveat else []
    if outcome.log10_lr is None:
        return [f"The vote is for {side}", *caveats]
    figure = f"The likelihood ratio is about {times(outcome.log10_lr)}."
    low, high = outcome.interval
    if low is not None and high is not None:
        figure += f" Its 95% interval is {ratio_range(low, high)}."
    return [f"{strength(outcome.log10_lr).capitalize()} support for {side}", figure, *caveats]


def _interval_sentence(ends: tuple[float, float] | None, reference: str) -> str:
    if not ends:
        return ""
    others = " and other reference texts" if reference != "none" else ""
    return (
        f"With other passages by the same writers{others}, the ratio could be "
        f"{ratio_range(*ends)} (95% interval)."
    )


def ratio_in_words(log10_lr: float) -> str:
    """Formats a ratio as a factor, with the side that it favours.

    >>> ratio_in_words(-1), ratio_in_words(0.01)
    ('10 times for two authors', 'about even')
    """
    if times(log10_lr) == times(0):
        return "about even"
    return f"{times(log10_lr)} times for {'one author' if log10_lr > 0 else 'two authors'}"


def ratio_range(low: float, high: float) -> str:
    """Formats an interval of log10 ratios as factors, with the side that each end favours."""
    nearer, further = sorted((low, high), key=abs)
    side = "one author" if further > 0 else "two authors"
    if times(further) == times(0) or (times(nearer) == times(further) and low * high > 0):
        return ratio_in_words(further)
    if times(nearer) == times(0):
        return f"from about even to {times(further)} times for {side}"
    if low < 0 < high:
        return f"from {times(low)} times for two authors to {times(high)} times for one"
    return f"from {times(nearer)} to {times(further)} times for {side}"


def tone(verdict: str, log10_lr: float | None) -> str:
    """Returns a verdict's CSS classes, which set its colour and that colour's depth."""
    if verdict == UNDECIDED or log10_lr is None:
        return verdict
    return f"{verdict} {strength(log10_lr)}"


def times(log10_lr: float) -> str:
    """Formats a ratio or its inverse to two figures, rounding down so as not to overstate it."""
    ratio = 10 ** abs(log10_lr)
    step = 10.0 ** (int(abs(log10_lr)) - 1)
    return f"{int(ratio / step + 1e-9) * step:,.10g}"


def threshold(log10_lr: float) -> str:
    """Formats the ratio at which a step of a scale begins."""
    return f"{round(10**log10_lr, 2):,.10g}"


def _why_withheld(verdict: Verdict) -> str | None:
    kinds = set(map(warning_kind, verdict.warnings))
    if TOO_LITTLE in kinds:
        return "Too little remains once shared text and what is not prose are left out."
    if not verdict.methods:
        return "None of the chosen methods can run on these texts."
    if verdict.log10_lr is None:
        return None
    if OTHER_LANGUAGE in kinds:
        return "The texts seem to be in different languages, so their styles cannot be compared."
    if SEVERAL_HANDS in kinds:
        return "The known texts do not seem to be by one person, so there is no one style to match."
    if ONE_TEXT_DECIDES in kinds:
        return "The answer would rest on one of the known texts, which is unlike the others."
    if "other settings" in kinds and abs(verdict.log10_lr) >= _WIDEST_BAND:
        return "The calibration was fitted with other settings, so its ratio does not hold here."
    return None


def _vote_sentence(verdict: Verdict) -> str:
    accepting = [found["accepts"] for found in verdict.categories.values()].count(True)
    return f"{accepting} of {len(verdict.categories)} kinds of feature vote for one author."


def method_title(name: str) -> str:
    """Returns a method's title in reports, or its name if it is not installed."""
    return METHODS[name].title if name in METHODS else name


def contribution_title(name: str, names: Iterable[str]) -> tuple[str, str]:
    """Returns a title and a note for one of the ``names`` of a verdict's contributions."""
    method, _, family = name.partition(".")
    if method == CONTEXT:
        return _STARTING_POINT
    if family:
        return _FAMILY_TITLES.get(family, family.capitalize()), ""
    if any(each.startswith(f"{method}.") for each in names):
        others = "All else that was measured", f"By “{method_title(method)}”"
        return _ADJUSTMENT_TITLES.get(method, others)
    return "Overall likeness of style", f"By the method “{method_title(method)}”"


def warning_parts(warning: str) -> tuple[str, str]:
    """Splits a warning into its kind, which may be empty, and the rest."""
    kind, colon, rest = warning.partition(": ")
    return (kind, rest) if colon else ("", warning)


def settings_line(record: Mapping[str, Any]) -> str:
    """Returns the settings that can change a verdict, as a one-line config file."""
    config = dict(record.get("config", {}))
    names = (*config.get("methods", ()), *config.get("fallback_methods", ()))
    used = {METHODS[name].shared_key or name for name in names if name in METHODS}
    unused = {"output", "alerts", *TopLevelSettings.model_fields.keys() - used}
    return json.dumps({key: value for key, value in config.items() if key not in unused})


def demo_notice(record: Mapping[str, Any]) -> str | None:
    """Returns the notice for a run on the demo's texts, and None for any other run."""
    paths = [record.get("input") or "", *(record.get("case") or {}).get("known", ())]
    return DEMO_NOTICE if any(DEMO_FOLDER in str(path).split("/") for path in paths) else None
