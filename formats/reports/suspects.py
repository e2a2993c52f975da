"""The conclusion of a statement about several suspects, and about "none of them".

Each suspect has a likelihood ratio against an unknown writer, so "none of them" has the ratio 1.
The evidence for one proposition against another is the quotient of their ratios.
"""

import math
from collections.abc import Mapping, Sequence
from typing import Any, NamedTuple

from samehand.formats.reports.wording import DISGUISE, Scale, VerdictWording, times
from samehand.stylometry.evaluation.validation import Validation
from samehand.stylometry.tasks.attribution.decision import ATTRIBUTED, NONE, UNDECIDED
from samehand.stylometry.verifier.verdicts import DIFFERENT, SAME, Verdict

TEMPLATE = "attribution_statement.html"
# A proposition that leads by less is not singled out.
_MIN_LEAD = math.log10(2)


class Suspect(NamedTuple):
    """A candidate who was verified against the questioned text."""

    name: str
    verdict: Verdict
    verdict_text: VerdictWording
    """The verdict in words, within what the validation supports."""
    validation: Validation | None = None

    @property
    def log10_lr(self) -> float:
        """The ratio that the conclusion uses, which is 0 if the verdict was withheld."""
        return self.verdict_text.log10_lr or 0.0


class Conclusion(NamedTuple):
    """What the findings say of all the propositions together."""

    headline: str
    sentence: str
    verdict: str = UNDECIDED
    """``attributed``, ``none`` or ``undecided``."""
    author: str | None = None
    log10_lr: float | None = None
    """Of the favoured proposition against its nearest rival."""
    caveat: str = ""


def conclusion_of(
    suspects: Sequence[Suspect], others: Sequence[float], count: int, scale: Scale
) -> Conclusion:
    """Singles out a suspect, or "none of them", if it leads every other proposition.

    Parameters
    ----------
    suspects
        At least two, the highest ratio first.
    others
        The log10 ratios of the candidates who were ranked lower, and were not verified.
    count
        The number of all the candidates.
    scale
        The verbal scale.
    """
    first, second, *_ = suspects
    if all(each.verdict_text.verdict == DIFFERENT for each in suspects):
        lead = -max([first.log10_lr, *others])
        if lead >= _MIN_LEAD:
            headline, sentence = _support_sentences("none of them wrote the text", lead, scale)
            return Conclusion(headline, sentence, NONE, None, lead, DISGUISE)
    undecided = "The findings do not single out one proposition."
    if first.verdict_text.verdict != SAME or first.log10_lr < _MIN_LEAD:
        return Conclusion(
            undecided,
            "They do not clearly favour any suspect, and they do not speak clearly against all.",
        )

    favour = f"They are about {times(first.log10_lr)} times as likely if {first.name} wrote the"
    favour += " text as if none of the suspects did"
    # "One of them wrote it" has the mean ratio, if the suspects were equally likely beforehand.
    mean = math.fsum(10**each for each in (*(s.log10_lr for s in suspects), *others)) / count
    if mean <= 1:
        chance = f"But the best of {count:,} people who did not write it can do as well by chance."
        return Conclusion(undecided, f"{favour}. {chance}")
    lead = first.log10_lr - max([0.0, second.log10_lr, *others])
    if lead < _MIN_LEAD:
        rival = second.name if first.log10_lr - second.log10_lr < _MIN_LEAD else "another suspect"
        return Conclusion(undecided, f"{favour}, but they fit {rival} about as well.")
    headline, sentence = _support_sentences(f"{first.name} wrote the text", lead, scale)
    return Conclusion(headline, sentence, ATTRIBUTED, first.name, lead)


def _support_sentences(proposition: str, lead: float, scale: Scale) -> tuple[str, str]:
    return (
        f"The findings give {scale.words(lead)} support to the proposition that {proposition}, "
        "rather than to any of the others.",
        f"They are about {times(lead)} times as likely under it as under the next best.",
    )


def suspect_json(suspect: Suspect) -> dict[str, Any]:
    """Returns an entry of ``suspects`` in ``--json``."""
    own = {"author": suspect.name, "log10_lr": suspect.verdict.log10_lr}
    validation = suspect.validation and suspect.validation.to_json()
    return {**own, "conclusion": suspect.verdict_text.to_json(), "validation": validation}


def differing(suspects: Sequence[Suspect], row: Mapping[str, Any]) -> dict[str, float]:
    """Returns the attribution's own ratio for each suspect whose verified ratio differs."""
    listed = {entry["author"]: entry["log10_lr"] for entry in row["ranking"]}
    return {
        each.name: listed[each.name]
        for each in suspects
        if abs(listed[each.name] - (each.verdict.log10_lr or 0.0)) >= 0.01
    }
