import csv
from dataclasses import replace

import numpy as np
import pytest

from samehand.pipeline.api.verifying import verify_case
from samehand.pipeline.jobs.segment import segment
from samehand.stylometry.core.errors import InputError
from samehand.stylometry.tasks.segmenting import change_points, segmentation
from samehand.stylometry.verifier.in_process import PairVerifier


@pytest.fixture(scope="module")
def folder(writers, tmp_path_factory):
    folder = tmp_path_factory.mktemp("segment")
    (folder / "in").mkdir()
    for name, authors in (("mixed", (3, 2, 3)), ("whole", (3, 3))):
        stretches = (writers.text(hand, work, 800) for work, hand in enumerate(authors))
        (folder / "in" / f"{name}.txt").write_text("\n".join(stretches))
    (folder / "in" / "note.txt").write_text(writers.text(4, words=100))
    (folder / "in" / "stub.txt").write_text("Too short.")
    (folder / "known.txt").write_text(writers.text(2, 9, 1500))
    return folder


def test_joins_are_found_and_one_hand_stays_whole(folder):
    result = segment(folder / "in", folder / "out")
    rows = result["segments"]
    found = [(row["document"], row["hand"]) for row in rows]
    assert found == [("mixed", 0), ("mixed", 1), ("mixed", 0), ("note", 0), ("whole", 0)]
    words = len((folder / "in/mixed.txt").read_text().split())
    assert [row["start_word"] for row in rows[:3]] == pytest.approx([0, 800, 1600], abs=60)
    assert [row["end_word"] for row in rows[:3]] == [*result["documents"][0]["joins"], words]
    assert result["rejected"] == 1
    assert any(each.startswith("short text: note") for each in result["warnings"])

    lines = csv.DictReader((folder / "out/rolling.csv").read_text().splitlines())
    lowest = min(lines, key=lambda line: float(line["log10_lr"]))
    assert lowest["document"] == "mixed"
    assert min(abs(int(lowest["word"]) - join) for join in (800, 1600)) < 200


def test_the_known_author_is_hand_0_and_the_ratios_are_the_verifiers(folder, tmp_path):
    rows = segment(folder / "in/mixed.txt", folder / "out", known=folder / "known.txt")["segments"]
    assert [row["hand"] for row in rows] == [1, 0, 1]
    assert [row["log10_lr"] > 0 for row in rows] == [False, True, False]

    text, (before, row, _) = (folder / "in/mixed.txt").read_text(), rows
    for name, each in (("before.txt", before), ("row.txt", row)):
        (tmp_path / name).write_text(text[each["start_character"] : each["end_character"]])
    for field, known in (("log10_lr", folder / "known.txt"), ("change_log10_lr", "before.txt")):
        verdict = verify_case(tmp_path / known, tmp_path / "row.txt")
        assert row[field] == pytest.approx(verdict.log10_lr, abs=1e-5)


@pytest.mark.parametrize(("sign", "hand"), [(1, 0), (-1, 1)])
def test_a_stretch_goes_to_the_side_that_it_favours_as_a_whole(folder, monkeypatch, sign, hand):
    """Each piece leans a little one way against the known text, and any two of them the other."""
    real = PairVerifier.verdicts

    def verdicts(self, questions):
        found = real(self, questions)
        for at, (known, questioned) in enumerate(questions):
            lean = 1 if len(questioned.text.split()) > 1200 else -0.2
            found[at] = replace(found[at], log10_lr=sign * lean if known[0].name == "known" else 1)
        return found

    def as_one_hand(to_known, _, words):
        return change_points.authors_given_known(
            to_known, lambda some: np.ones((len(some),) * 2), words
        )

    monkeypatch.setattr(PairVerifier, "verdicts", verdicts)
    monkeypatch.setattr(segmentation, "authors_given_known", as_one_hand)
    rows = segment(folder / "in/mixed.txt", folder / "out", known=folder / "known.txt")["segments"]
    assert [(row["hand"], row["log10_lr"]) for row in rows] == [(hand, sign)]


@pytest.mark.external
def test_the_default_finds_where_one_novelist_takes_over_from_another(corpora, tmp_path):
    novels = (corpora / "novels_en").glob
    first, second = (
        next(novels(name)).read_text().split() for name in ("Conrad_No*", "Burnett_G*")
    )
    (tmp_path / "joined.txt").write_text(" ".join(first[9000:10_500] + second[9000:10_500]))
    (found,) = segment(tmp_path / "joined.txt", tmp_path / "out")["documents"]
    assert found["hands"] >= 2
    assert min(abs(join - 1500) for join in found["joins"]) < 150


@pytest.mark.parametrize(
    ("known", "cause"), [("stub", "--known: no text could be used"), ("mixed", "is both")]
)
def test_known_texts_that_cannot_serve_stop_the_run(folder, known, cause):
    with pytest.raises(InputError, match=cause):
        segment(folder / "in/mixed.txt", folder / "refused", known=folder / f"in/{known}.txt")
