import pytest

from samehand.formats.reports.suspects import Suspect, conclusion_of
from samehand.formats.reports.wording import SCALES, VerdictWording


def suspect(name, ratio):
    verdict = "undecided" if abs(ratio or 0) < 0.2 else "same" if ratio > 0 else "different"
    return Suspect(name, None, VerdictWording("", "", "", verdict=verdict, log10_lr=ratio))


@pytest.mark.parametrize(
    ("ratios", "others", "verdict", "lead", "words"),
    [
        ((1.5, -1), [], "attributed", 1.5, "moderate support to the proposition that A wrote"),
        ((1.5, 1), [], "attributed", 0.5, "weak support"),
        ((1.5, 1.4), [], "undecided", None, "fit B about as well"),
        ((1.5, -1), [1.4], "undecided", None, "fit another suspect"),
        ((1.0, -1), [-1] * 50, "undecided", None, "best of 52 people"),
        ((-0.5, -2), [], "none", 0.5, "weak support to the proposition that none of them"),
        ((-0.5, -2), [0.1], "undecided", None, "do not speak clearly against all"),
        ((None, -2), [], "undecided", None, "do not speak clearly against all"),
    ],
)
def test_a_proposition_must_lead_all_the_others(ratios, others, verdict, lead, words):
    suspects = list(map(suspect, "AB", ratios))
    found = conclusion_of(suspects, others, 2 + len(others), SCALES["enfsi"])
    assert (found.verdict, found.log10_lr) == (verdict, lead)
    assert words in f"{found.headline} {found.sentence}"
