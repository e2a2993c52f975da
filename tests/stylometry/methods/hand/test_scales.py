import math

import numpy as np
import pytest

from samehand.stylometry.methods.hand.scales import shipped_scales
from samehand.stylometry.methods.hand.signals import Signals


def drawn(scale, chance):
    conditions = scale.usual + scale.spread * chance.normal(0, 3, len(scale.conditions))
    scores = scale.score_means + scale.score_spreads * chance.normal(0, 3, len(scale.scores))
    return Signals(
        dict(zip(scale.scores, scores, strict=True)),
        dict(zip(scale.conditions, conditions, strict=True)),
    )


@pytest.mark.parametrize("name", shipped_scales())
def test_more_likeness_never_lowers_the_ratio_which_keeps_within_its_bounds(name):
    scale, chance = shipped_scales()[name], np.random.default_rng(0)
    for _ in range(30):
        signals = drawn(scale, chance)
        before = scale.weigh(signals)
        assert before.least <= before.log10_lr <= before.most and math.isfinite(before.most)
        assert before.least <= 0 <= before.most
        signals.scores[chance.choice(scale.scores)] += 0.5
        assert scale.weigh(signals).log10_lr >= before.log10_lr - 1e-12


@pytest.mark.parametrize("name", shipped_scales())
def test_conditions_alone_are_no_evidence(name):
    scale = shipped_scales()[name]
    conditions = drawn(scale, np.random.default_rng(1)).conditions
    assert scale.weigh(Signals({}, conditions)).log10_lr == 0
