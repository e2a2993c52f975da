"""Each way in which a likeness, or a difference, is not the author's."""

import itertools
import re
from statistics import fmean

import pytest

from benchmarks.everyday.damage import DAMAGE
from samehand.stylometry.core.cautions import warning_kind
from samehand.stylometry.verifier.in_process import references_from
from samehand.stylometry.verifier.measuring import References
from samehand.stylometry.verifier.settings import VerifierSettings

NONE = References()
FORMS = {
    "lower case": str.lower,
    "bare": lambda text: re.sub(r"[^\w\s]", "", text.lower()),
    "tokenised": lambda text: " ".join(re.findall(r"\w+|\S", text)),
    "bullets": lambda text: "\n".join(f"• {line}" for line in re.split(r"(?<=[.!?])\s+", text)),
}
CHAT = """hey u there\nyeah just got in, train was late again lol\nok so did u ask him\nno not yet
ill do it tmrw\nu said that last week\ni know i know\nwell dont leave it\nk\nwhat time r we meeting
8 i think? not sure
ok ill bring the keys\nty\nnp see u then\nwait is jo coming\ndunno she didnt say
can u text her\nya one sec\nshe says maybe\nugh fine\nlol\ngtg dinner\nbye"""
FLOOD = """Engineers from Harwick Water closed the Tollgate reservoir on Monday after cracks were
found in its eastern spillway. Chairman Odile Brannock said repairs to the spillway would cost
eleven million and last until autumn. Farmers in the Merrow valley, who irrigate barley from the
reservoir, want compensation, and the regulator has ordered Harwick to publish its inspection
reports. Brannock denied that inspections of Tollgate had been postponed to protect the dividend."""
FLOOD_AGAIN = """The regulator wants inspection reports from Harwick Water, whose Tollgate reservoir
is shut because its spillway has cracks. No inspections were postponed for the sake of a dividend,
according to Odile Brannock, the chairman. Harwick expects engineers to finish the repairs by
autumn, at eleven million. Meanwhile barley farmers along the Merrow valley cannot irrigate, and
are asking Brannock for compensation while the eastern side of Tollgate stays dry."""


def kinds(verdict):
    return set(map(warning_kind, verdict.warnings))


def strangers(demo):
    letters = sorted(demo)
    return [(demo[a][:2], demo[b][2]) for a, b in itertools.pairwise(letters)]


def test_the_demos_writers_are_told_apart_with_no_reference(bench, demo):
    own = [bench.verdict(bench.problem(texts[:2], texts[2]), NONE) for texts in demo.values()]
    other = [bench.verdict(bench.problem(*sides), NONE) for sides in strangers(demo)]
    assert fmean(v.log10_lr for v in own) > 0.5 and fmean(v.log10_lr for v in other) < -0.3


@pytest.mark.parametrize("form", FORMS)
@pytest.mark.parametrize("with_reference", [False, True])
def test_a_shared_form_is_no_evidence(bench, demo, reference_of, form, with_reference):
    references = reference_of(demo | {"x": [CHAT]}) if with_reference else NONE
    for known, questioned in strangers(demo)[:4]:
        problem = bench.problem(map(FORMS[form], known), FORMS[form](questioned))
        verdict = bench.verdict(problem, references, reference={"minimum": 10})
        assert verdict.log10_lr < 0.5 and "shared form" in kinds(verdict)
        assert (verdict.reference == "corpus") == with_reference
        assert "wording.cosine" in verdict.methods["hand"]


def test_with_no_family_left_the_ratio_is_one(bench, demo):
    known, questioned = (FORMS["bare"](text).replace("\n", " ") for text in demo["a"][:2])
    problem = bench.problem([known], questioned)
    verdict = bench.verdict(problem, NONE, families=("punctuation",))
    assert (verdict.verdict, verdict.log10_lr) == ("undecided", 0)


def test_an_essay_against_chat_says_little_against_the_author(bench, demo):
    for letter in "adi":
        verdict = bench.verdict(bench.problem(demo[letter], CHAT), NONE)
        assert -1 < verdict.log10_lr < 0.5
    assert "different kinds" in kinds(bench.verdict(bench.problem(demo["d"], CHAT), NONE))


def test_one_story_told_twice_is_flagged_and_is_no_strong_evidence(bench, demo):
    verdict = bench.verdict(bench.problem([FLOOD], FLOOD_AGAIN), NONE)
    assert "shared subject" in kinds(verdict) and verdict.log10_lr < 1
    assert "shared subject" not in kinds(bench.verdict(bench.problem([FLOOD], demo["d"][0]), NONE))


def test_a_reference_of_another_kind_makes_no_stranger_the_author(bench, demo):
    verdicts = [bench.verdict(bench.problem(*sides)) for sides in strangers(demo)]
    assert all(verdict.log10_lr < 0.2 for verdict in verdicts)
    assert sum("unlike reference" not in kinds(verdict) for verdict in verdicts) <= 1


def test_a_batch_by_one_hand_is_not_found_to_be_by_many(bench):
    def text(work):
        return bench.writers.text(3, work, 300)

    problems = [bench.problem([text(f"{n}a"), text(f"{n}b")], text(n), f"{n}") for n in range(14)]
    batch = References("batch", references_from(problems, VerifierSettings()).get)
    verdicts = [bench.verdict(problem, batch) for problem in problems]
    assert {verdict.reference for verdict in verdicts} == {"batch"}
    assert sum(verdict.verdict == "different" for verdict in verdicts) <= 2
    assert all("few hands" in kinds(verdict) for verdict in verdicts)


def test_the_suspect_inside_the_reference_is_still_the_author(bench):
    # The bench's reference has three texts by each of these writers.
    assert all(bench.verdict(bench.pair(n, n)).verdict == "same" for n in range(20, 26))


def test_known_texts_by_many_people_give_no_verdict(bench, demo):
    pooled = [texts[0] for texts in demo.values()]
    verdict = bench.verdict(bench.problem(pooled, demo["a"][1]), NONE)
    assert "several hands" in kinds(verdict) and verdict.verdict == "undecided"

    halves = [part for text in demo["b"] for part in (text[:700], text[700:])]
    assert "several hands" not in kinds(bench.verdict(bench.problem(halves, demo["a"][1]), NONE))


def test_a_kind_that_the_largest_background_has_not_met_is_noticed(bench):
    """No English that the model has read has its words in any order."""
    verdicts = [bench.verdict(bench.pair(n, n + 1), NONE) for n in range(8)]
    assert all("unfamiliar kind of text" in kinds(verdict) for verdict in verdicts)
    assert fmean(verdict.log10_lr for verdict in verdicts) < 0


def test_a_language_with_no_model_is_compared_and_says_so(bench, demo):
    verdict = bench.verdict(bench.problem(demo["b"][:2], demo["b"][2], language="fi"), NONE)
    assert "no language model" in kinds(verdict)
    other = bench.verdict(bench.problem(demo["b"][:2], demo["d"][2], language="fi"), NONE)
    assert other.log10_lr < 0 < verdict.log10_lr


def test_a_known_text_by_the_questioned_author_makes_nobody_else_the_author(bench, demo):
    verdicts = [
        bench.verdict(bench.problem([*demo[known][:2], demo[asked][0]], demo[asked][1]), NONE)
        for known, asked in itertools.pairwise(sorted(demo))
    ]
    assert sum(verdict.verdict == "same" for verdict in verdicts) <= 1
    named = [w for v in verdicts for w in v.warnings if w.startswith("one known text decides")]
    assert len(named) >= len(verdicts) / 2


@pytest.mark.parametrize("damage", DAMAGE)
def test_damage_that_strangers_share_does_not_make_them_one(bench, demo, damage):
    for known, questioned in strangers(demo):
        problem = bench.problem(map(DAMAGE[damage], known), DAMAGE[damage](questioned))
        assert bench.verdict(problem, NONE).log10_lr < 0.3
