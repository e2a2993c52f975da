import gc
import re

import pytest

from samehand.stylometry.core.cautions import warning_kind
from samehand.stylometry.core.errors import InputError
from samehand.stylometry.core.figures import bounded
from samehand.stylometry.core.records import Rejection
from samehand.stylometry.text.tokens import Tokens
from samehand.stylometry.verifier.calibration import probability
from samehand.stylometry.verifier.measuring import References
from samehand.stylometry.verifier.settings import VerifierSettings
from samehand.stylometry.verifier.verdicts import Judge

GERMAN = (
    "Der Zug kam spät, und wir warteten auf dem Bahnsteig, bis es dunkel wurde. Dann ging ich "
    "nach Hause, weil das Licht nicht mehr reichte und die Mutter sich schon Sorgen machte. "
) * 3
LEDGER = " ".join(
    f"{n}. The amount of {n * 37 % 911} pounds was invoiced to account {n * 13} and is due (net)."
    for n in range(80)
)


def kinds(verdict):
    return set(map(warning_kind, verdict.warnings))


def test_a_sound_case_has_a_ratio_a_probability_and_no_warning(bench):
    same, different = (bench.verdict(bench.pair(23, other, known=3)) for other in (23, 24))
    assert (same.verdict, different.verdict) == ("same", "different")
    for verdict in (same, different):
        # An invented writer keeps to forty content words, which is one subject.
        assert (kinds(verdict) - {"shared subject"}, verdict.reference) == (set(), "corpus")
        assert verdict.score == pytest.approx(probability(verdict.log10_lr), abs=1e-6)
        total = sum(verdict.contributions.values())
        assert verdict.log10_lr == pytest.approx(bounded(total, 3), abs=1e-3)


def test_thin_evidence_is_undecided_and_keeps_its_ratio(bench):
    decided = bench.verdict(bench.pair(1, 1))
    wary = bench.verdict(bench.pair(1, 1), undecided_below=decided.log10_lr + 0.01)
    assert (wary.verdict, wary.score, wary.log10_lr) == ("undecided", 0.5, decided.log10_lr)


def test_a_short_text_is_flagged_and_a_shorter_one_rejected(bench):
    assert "short text" in kinds(bench.verdict(bench.pair(1, 1, words=30)))
    rejection = bench.pair(1, 1, words=29)
    assert isinstance(rejection, Rejection) and "29 words" in rejection.reason


def test_a_questioned_text_in_another_language_is_undecided(bench):
    verdict = bench.verdict(bench.problem([bench.writers.text(1)], GERMAN))
    assert "other language" in kinds(verdict) and verdict.verdict == "undecided"


def test_a_passage_in_another_language_is_flagged(bench):
    problem = bench.problem([bench.writers.text(1)], bench.writers.text(1, 1) + GERMAN * 2)
    assert "mixed languages" in kinds(bench.verdict(problem, own_prose=False))


def test_a_copied_passage_is_flagged_with_its_source(bench):
    known = [bench.writers.text(1, work) for work in range(2)]
    verdict = bench.verdict(bench.problem(known, bench.writers.text(2) + known[1]))
    assert any("copied text" in each and "known2.txt" in each for each in verdict.warnings)


@pytest.mark.parametrize("mode", ["cohort", "background", "variation"])
def test_a_known_text_by_another_hand_is_named(bench, mode):
    known = [bench.writers.text(1, work, 900) for work in range(5)]
    questioned = bench.writers.text(1, "q")
    misfit = "known text does not fit: known6.txt is unlike the other known texts"
    intruder = LEDGER if mode == "background" else bench.writers.text(2, 0, 900)
    problem = bench.problem([*known, intruder], questioned)
    mixed = bench.verdict(problem, methods=(mode,), own_prose=intruder != LEDGER)
    assert misfit in mixed.warnings
    sound = bench.verdict(bench.problem(known, questioned), methods=(mode,))
    assert warning_kind(misfit) not in kinds(sound)


def test_cohort_flags_two_writers_on_one_subject(bench):
    def on_gardens(writer, work):
        swaps = iter(["window garden", "garden bridge", "candle window"] * 200)
        return re.sub(r"\b[a-z]{6,}\b", lambda _: next(swaps), bench.writers.text(writer, work))

    problem = bench.problem([on_gardens(20, "k")], on_gardens(21, "q"))
    assert "shared subject" in kinds(bench.verdict(problem, methods=("cohort",), own_prose=False))
    assert "shared subject" not in kinds(bench.verdict(bench.pair(20, 21), methods=("cohort",)))


def test_an_unlike_reference_cannot_raise_the_evidence(bench):
    other = LEDGER.replace("invoiced", "charged").replace("pounds was", "francs were")
    problem = bench.problem([LEDGER], other)
    keys = {"methods": ("cohort",), "own_prose": False}
    verdict = bench.verdict(problem, **keys)
    alone = bench.verdict(problem, References(), **keys)
    unguarded = bench.verdict(problem, fallback_methods=(), **keys)
    assert "unlike reference" in kinds(verdict)
    assert verdict.log10_lr == alone.log10_lr < unguarded.log10_lr


def test_with_no_reference_the_user_is_told_what_would_help(bench):
    verdict = bench.verdict(bench.pair(1, 1), References())
    assert verdict.reference == "none"
    assert any("--reference" in warning for warning in verdict.warnings)


def test_settings_that_the_calibration_has_not_seen_are_flagged_or_refused(bench):
    assert "other settings" in kinds(bench.verdict(bench.pair(1, 1), cleaning={"non_words": True}))
    with pytest.raises(InputError, match="samehand fit"):
        Judge(VerifierSettings(methods=("cohort",), families=("punctuation",))).check()


def test_weights_for_other_settings_give_a_ratio_and_no_verdict(bench):
    as_fitted = bench.verdict(bench.pair(1, 1), methods=("cohort",))
    other = bench.verdict(bench.pair(1, 1), methods=("cohort",), cleaning={"non_words": True})
    assert (as_fitted.verdict, other.verdict) == ("same", "undecided") and other.log10_lr > 0


def test_a_problem_with_a_thousand_known_texts(bench):
    verdict = bench.verdict(bench.pair(1, 1, known=1000, words=40))
    assert len(verdict.documents) == 1001 and verdict.log10_lr is not None


@pytest.mark.parametrize("name", ["cohort", "background", "variation", "knn"])
def test_measuring_leaves_no_text_for_the_cycle_collector(bench, name):
    problem = bench.pair(20, 20)
    gc.collect()
    gc.disable()
    try:
        before = sum(isinstance(each, Tokens) for each in gc.get_objects())
        bench.measure([problem], methods=(name,))
        assert sum(isinstance(each, Tokens) for each in gc.get_objects()) == before
    finally:
        gc.enable()


def test_a_notebook_shows_a_verdicts_texts_as_text(bench):
    shown = bench.verdict(bench.problem([bench.writers.text(1)], bench.writers.text(2), "<b>"))
    assert "<td>&lt;b&gt;</td>" in shown._repr_html_()
