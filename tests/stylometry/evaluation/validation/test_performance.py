import json
import os
import subprocess

import numpy as np
import pytest

from samehand.stylometry.evaluation.performance import empirical_bounds, performance, tippett
from samehand.stylometry.evaluation.trials import ValidationTrial
from samehand.stylometry.evaluation.validation import Sizes, Validation, supported_ratio
from samehand.stylometry.verifier.verdicts import Verdict

# Run by the interpreter that has the Netherlands Forensic Institute's package.
WITH_LIR = """
import json, sys
import numpy as np
from matplotlib.figure import Figure
from lir.algorithms.bayeserror import elub
from lir.data.models import LLRData
from lir.metrics import cllr, cllr_min
from lir.plotting import tippett
data, *others = (LLRData(features=np.array(x), labels=np.array(y)) for x, y in json.load(sys.stdin))
axes, bounds = Figure().subplots(), [list(map(float, elub(each))) for each in others]
tippett(axes, data)
curves = [np.array(line.get_data()).tolist() for line in axes.lines[:2]]
print(json.dumps([float(cllr(data)), float(cllr_min(data)), bounds, *curves]))
"""


def drawn(authors=60, each=3, scale=1.0, seed=0):
    """Trials whose ratios are true to their word, unless ``scale`` stretches them."""
    random, found = np.random.default_rng(seed), []
    for author in range(authors):
        for other in [author] * each + [(author + n + 1) % authors for n in range(each)]:
            ln_lr = random.normal(2 if other == author else -2, 2)
            log10_lr = round(scale * ln_lr / np.log(10), 2)
            said = "undecided" if abs(log10_lr) < 0.2 else "same" if ln_lr > 0 else "different"
            found.append(ValidationTrial(str(author), str(other), log10_lr, said, True))
    return found


def test_the_rates_count_what_they_say():
    trials = drawn()
    found = performance(trials, -0.8, 0)
    others = [each.log10_lr for each in trials if not each.same]
    assert found.authors == 60
    assert found.different.misleading.count == len([x for x in others if x > 0])
    assert found.different.wrong.count == len([x for x in others if x >= 0.2])
    assert found.different.as_far.count == len([x for x in others if x <= -0.8])
    # One in six of a normal distribution lies a deviation beyond its mean.
    assert found.same.misleading.low < 0.159 < found.same.misleading.high
    assert found.cllr.low < 0.514 < found.cllr.high


def test_more_problems_by_the_same_authors_add_no_certainty():
    once = drawn(authors=30)
    few, many = (performance(trials, 1, 0).same.misleading for trials in (once, once * 10))
    assert many.high - many.low == pytest.approx(few.high - few.low, rel=0.25)


def test_an_error_that_was_never_seen_is_not_ruled_out():
    right = [each for each in drawn(authors=10) if (each.log10_lr > 0) == each.same]
    rate = performance(right * 5, 1, 0).different.misleading
    assert (rate.count, rate.low) == (0, 0)
    assert rate.high > 0.25


@pytest.mark.parametrize(
    ("scale", "stated", "supported"),
    [(1, 1.2, 1.2), (1, -0.9, -0.9), (2, 1.2, 0.6), (2, -1.2, -0.6), (0.3, -0.5, -0.5), (-1, 1, 0)],
)
def test_a_ratio_is_cut_to_what_the_trials_bear_out_and_never_raised(scale, stated, supported):
    found = supported_ratio(performance(drawn(scale=scale), stated, 0), stated)
    assert found == pytest.approx(supported, abs=0.15 if supported != stated else 0)


def test_a_few_easy_trials_do_not_vouch_for_a_large_ratio():
    right = [each for each in drawn(authors=4, scale=2) if (each.log10_lr > 0) == each.same]
    found = performance(right, 2.5, 0)
    assert supported_ratio(found, 2.5) == found.upper_bound <= np.log10(13)
    assert found.recalibrated.high <= found.upper_bound


@pytest.mark.parametrize(
    ("supported", "verdict", "strength"), [(0.8, "same", "weak"), (0.1, "undecided", "weak")]
)
def test_the_supported_ratio_brings_its_own_verdict_and_interval(supported, verdict, strength):
    ends = {"log10_lr_low": 0.5, "log10_lr_high": 2.9}
    own = Verdict("", "same", 0.99, 2.0, "strong", "en", "corpus", [], **ends)
    measured = performance(drawn(authors=10), 2.0, 0)
    found = Validation(
        Sizes(1, 1, 1), [], performance=measured, supported=supported, undecided_below=0.2
    ).applied_to(own)
    assert (found.verdict, found.strength, found.log10_lr) == (verdict, strength, supported)
    assert found.log10_lr_low < supported < found.log10_lr_high <= measured.upper_bound


@pytest.mark.external
def test_cllr_the_bounds_and_the_tippett_curves_agree_with_lir():
    if not (python := os.environ.get("SAMEHAND_LIR_PYTHON")):
        pytest.skip("SAMEHAND_LIR_PYTHON does not name an interpreter that has lir")
    trials = drawn(scale=1.4)[:-50] + [t for t in drawn(seed=1) if not t.same]
    # lir's thresholds are inexact, so these ratios are kept off them.
    others = [
        [each._replace(log10_lr=each.log10_lr + 0.003) for each in drawn(authors, 3, scale, seed)]
        for seed, authors in enumerate((4, 10, 30, 100))
        for scale in (0.3, 1, 3, -1)
    ]
    sets = ([[t.log10_lr for t in own], [int(t.same) for t in own]] for own in (trials, *others))
    given = json.dumps(list(sets))
    done = subprocess.run([python, "-c", WITH_LIR], input=given, text=True, capture_output=True)
    assert done.returncode == 0, done.stderr
    cllr, least, bounds, (thresholds, same), (_, different) = json.loads(done.stdout)

    for own, theirs in zip(others, bounds, strict=True):
        sides = ([t.log10_lr for t in own if t.same == same] for same in (True, False))
        assert empirical_bounds(*sides) == pytest.approx(tuple(theirs), abs=1e-6)
    ours = performance(trials, 1, 0)
    assert (ours.cllr.value, ours.min_cllr) == pytest.approx((cllr, least), abs=1e-6)
    curves = tippett(ours.same.log10_lrs, ours.different.log10_lrs, thresholds)
    assert 100 * curves.same == pytest.approx(same)
    assert 100 * curves.different == pytest.approx(different)
