"""Floors under the default's accuracy, on training problems only."""

import json

import pytest

from samehand.pipeline import build_problems, verify_corpus

pytestmark = pytest.mark.external


@pytest.mark.parametrize(("reference", "auc"), [("batch", 0.88), ("none", 0.83)])
def test_the_shipped_calibration_suits_the_code(corpora, tmp_path, reference, auc):
    folders = [
        verify_corpus(folder, tmp_path / folder.parent.name, reference=reference)["overall"]
        for folder in corpora.glob("pan14/*/train")
    ]
    assert len(folders) == 6
    assert sum(each["auc"] for each in folders) / 6 > auc
    assert max(each["cllr"] for each in folders) < 1


def test_a_language_without_data_is_verified_against_the_batch(corpora, tmp_path):
    build_problems(corpora / "novels_de", tmp_path / "set", count=100)
    overall = verify_corpus(tmp_path / "set", tmp_path / "out", language="fi")["overall"]
    assert overall["auc"] > 0.88 and overall["cllr"] < 0.7


def test_a_reference_of_another_genre_accuses_few(corpora, tmp_path):
    build_problems(corpora / "reuters/train", tmp_path / "set", count=100, words=400)
    verify_corpus(tmp_path / "set", tmp_path / "out", reference=corpora / "novels_en")
    truth = dict(map(str.split, (tmp_path / "set/truth.txt").read_text().splitlines()))
    verdicts = map(json.loads, (tmp_path / "out/verdicts.jsonl").read_text().splitlines())
    assert sum(each["log10_lr"] > 1 for each in verdicts if truth[each["id"]] == "N") <= 2
