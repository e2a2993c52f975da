import pytest

from samehand.formats.reports.wording import SCALES, ratio_range, times, word_verdict
from samehand.stylometry.verifier.verdicts import Verdict

DOCUMENTS = [{"name": "essay.txt"}, {"name": "letter.pdf"}]


def said(verdict, log10_lr, *warnings, **parts):
    found = "", verdict, 0.5, log10_lr, "moderate", "en", "none", list(warnings), {"any": {}}
    return word_verdict(Verdict(*found, documents=DOCUMENTS, **parts))


def test_each_side_has_its_own_words():
    same, different = said("same", 1.4), said("different", -1.4)
    assert same.headline == "Moderate support for the same author"
    assert same.sentence.endswith("that the author of essay.txt wrote letter.pdf.")
    assert "25 times as likely if one person" in same.figure
    assert different.headline == "Moderate support for different authors"
    assert "someone other than the author of essay.txt" in different.sentence
    assert "25 times as likely if two people" in different.figure


@pytest.mark.parametrize(
    ("warning", "cause"),
    [
        ("short text: x", "too slight"),
        ("other language: x", "different languages"),
        ("several hands: x", "not seem to be by one person"),
        ("one known text decides: x", "rest on one of the known texts"),
    ],
)
def test_undecided_gives_its_cause_and_no_strength(warning, cause):
    found = said("undecided", 0.01, warning)
    assert (found.headline, cause in found.figure) == ("Cannot tell", True)
    assert found.withheld == (cause != "too slight")
    assert "moderate" not in f"{found.sentence} {found.figure}"


def test_a_ratio_that_is_withheld_has_no_interval():
    found = said("undecided", 1.2, "several hands: x", log10_lr_low=-0.5, log10_lr_high=1.8)
    assert (found.interval, found.log10_lr, found.ends) == ("", None, None)


@pytest.mark.parametrize(
    ("log10_lr", "headline"),
    [(0.25, "Cannot tell"), (0.31, "Weak"), (1.0, "Moderate "), (2.1, "Moderately strong")],
)
def test_enfsis_scale_has_its_own_steps(log10_lr, headline):
    verdict = Verdict("", "same", 0.9, log10_lr, "", "en", "none", [], documents=DOCUMENTS)
    assert word_verdict(verdict, scale=SCALES["enfsi"]).headline.startswith(headline)


def test_a_vote_claims_no_strength():
    votes = {name: {"accepts": name != "F3"} for name in ("F1", "F3", "F9")}
    found = said("same", None, categories=votes)
    assert found.figure.startswith("2 of 3")
    assert "support" not in found.headline + found.sentence


def test_a_ratio_is_never_rounded_up_to_a_stronger_label():
    assert [times(x) for x in (0.1, -0.302, 0.9999, 1, 2.53, 3.2)] == [
        *("1.2", "2", "9.9", "10", "330", "1,500")
    ]


@pytest.mark.parametrize(
    ("low", "high", "said"),
    [
        (-0.01, 1.31, "from about even to 20 times for one author"),
        (-1.31, 0.01, "from about even to 20 times for two authors"),
        (-0.01, 0.02, "about even"),
        (-0.31, 0.61, "from 2 times for two authors to 4 times for one"),
    ],
)
def test_an_interval_never_says_one_times(low, high, said):
    assert ratio_range(low, high) == said
