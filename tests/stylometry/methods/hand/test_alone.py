import numpy as np
import pytest

from samehand.stylometry.features.aspects import ASPECTS
from samehand.stylometry.methods.hand.alone import _about_kinds
from samehand.stylometry.methods.hand.language_model import shipped_model


@pytest.mark.parametrize("condition", ["kind.closeness", "kind.hands"])
def test_a_text_between_two_kinds_does_not_jump_from_one_to_the_other(condition):
    model = shipped_model("en")
    means = model.gram[:, model.kinds]
    for first, second in ((0, 1), (5, 6)):  # Kinds learnt from unequal numbers of hands.
        values = []
        for share in np.linspace(0, 1, 1501):
            text = (1 - share) * means[:, first] + share * means[:, second]
            values.append(_about_kinds(np.stack([text, text], axis=1), model, ASPECTS)[condition])
        assert np.abs(np.diff(values)).max() < 0.1 * np.ptp(values)
