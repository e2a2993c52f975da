"""Holds the shipped model to the README's figures on authors that it was not trained on."""

import re
from pathlib import Path
from statistics import fmean

import pytest

ROOT = Path(__file__).parents[1]
# Rounding, and the last bits of another machine's BLAS.
TOLERANCE = 0.003


def readme_rows():
    table = (ROOT / "README.md").read_text().split("| Mean AUC | Mean Cllr |")[1].split("\n\n")[0]
    rows = re.findall(r"\| (\d\.\d+) \| (\d\.\d+) \|$", table, re.MULTILINE)
    return [(float(auc), float(cllr)) for auc, cllr in rows]


# The README's later rows are of models that were trained with a kind or a language left out.
@pytest.mark.external
@pytest.mark.parametrize(
    ("row", "kinds", "with_reference"),
    [(0, "EVERYDAY", False), (1, "EVERYDAY", True), (2, "FURTHER", False)],
)
def test_the_readme_states_what_the_shipped_model_scores(
    row, kinds, with_reference, corpora, monkeypatch
):
    monkeypatch.syspath_prepend(ROOT / "benchmarks")
    from everyday import conditions
    from everyday.judging import NONE, judged

    results = [
        judged(kind.trials(), conditions.reference(kind.source) if with_reference else NONE)
        for kind in getattr(conditions, kinds)
    ]
    measured = fmean(each.auc for each in results), fmean(each.cllr for each in results)
    assert measured == pytest.approx(readme_rows()[row], abs=TOLERANCE)
