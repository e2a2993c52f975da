import math
from types import SimpleNamespace

import numpy as np
import pytest

from samehand.stylometry.methods.hand.scales import Weighed
from samehand.stylometry.methods.hand.signals import Signals
from samehand.stylometry.methods.hand.trust import as_far_as_trusted


@pytest.mark.parametrize(
    ("is_batch", "hands", "with_it", "alone", "expected"),
    [
        (True, 15, -1, -0.5, -0.65),
        (True, 15, -1, 2, 0),
        (True, 15, -1, -2, -1),
        (True, 15, 1, 2, 1),
        (True, 90, -1, 2, -1),
        (False, 15, -1, 2, -1),
    ],
)
def test_a_small_batch_alone_makes_no_difference_of_hands(
    is_batch, hands, with_it, alone, expected
):
    case = SimpleNamespace(reference=SimpleNamespace(questioned=np.array([False, is_batch])))
    ratios = (Weighed({"marks.z": log10_lr}, -3, 3) for log10_lr in (with_it, alone))
    found = as_far_as_trusted(*ratios, Signals(conditions={"peers.hands": math.log(hands)}), case)
    assert found.log10_lr == pytest.approx(expected)
