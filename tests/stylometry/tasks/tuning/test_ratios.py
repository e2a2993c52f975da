import itertools
import random

import numpy as np
import pytest

from samehand.pipeline.config.loading import load_config
from samehand.stylometry.core.records import Document, Problem
from samehand.stylometry.methods import knn
from samehand.stylometry.tasks.tuning.grid import Grid, GridPoint, tabulate
from samehand.stylometry.verifier.in_process import measure_all
from samehand.stylometry.verifier.measuring import References

COMMON = "the of and to in it was but, so. That; which not! I"


def problem(language, known_words, questioned_words):
    """So sparse that some categories abstain, and some chunks lack every chosen feature."""
    rng = random.Random(known_words)
    rare = ["".join(rng.choices("aeioustrnl", k=rng.randint(3, 9))) for _ in range(300)]
    texts = [
        Document("d", " ".join(rng.choices(COMMON.split() * 15 + rare, k=words)))
        for words in (known_words, known_words, known_words, questioned_words)
    ]
    return Problem("p", tuple(texts[:-1]), texts[-1], language)


@pytest.mark.parametrize(
    ("case", "overrides"),
    [
        (problem("en", 150, 400), {}),
        (problem("en", 15, 30), {"knn.top_from": "questioned", "knn.relative_to": "all"}),
        (problem("und", 80, 40), {"knn.top_from": "both", "knn.distances": "minmax", "knn.k": 3}),
    ],
)
def test_the_table_holds_what_the_verifier_measures(case, overrides):
    grid, rng = Grid(load_config("paper", overrides)), random.Random(0)
    ratios = tabulate(case, grid).ratios
    assert len(np.unique(ratios)) > 100
    for shared in itertools.product(*map(range, grid.shape[:3])):
        variants = tuple(rng.choice(places) for places in grid.by_category.values())
        settings = grid.settings(GridPoint(*shared, variants), 1)
        (figures,) = next(measure_all([case], settings, References())).figures.values()
        tabulated = {
            name: ratios[shared][at]
            for name, at in zip(grid.by_category, variants, strict=True)
            if not np.isnan(ratios[shared][at])
        }
        assert tabulated == knn.ratios_in(figures)
