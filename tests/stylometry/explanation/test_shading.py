import statistics
from importlib.resources import files

import pytest

from samehand.stylometry.text.cleaning import canonical


def shown(excerpt):
    return "".join("\n".join(passage.paragraphs) for passage in excerpt.passages)


def test_the_passages_are_the_text_with_its_paragraphs(evidence_on, writers):
    text = writers.text(20, "q", 500)
    (excerpt,) = evidence_on([writers.text(20)], text).excerpts
    assert shown(excerpt) == "\n\n".join(map(canonical, text.split("\n\n")))


def test_sentences_by_another_hand_pull_away(evidence_on):
    names = "a_bridge", "a_library", "a_limes", "b_dog"
    demo = files("samehand.configs") / "demo"
    *known, own, foreign = ((demo / f"writer-{name}.txt").read_text("utf-8") for name in names)
    foreign = foreign[: len(own) // 3]
    (excerpt,) = evidence_on(known, f"{own}\n\n{foreign}").excerpts
    weights = {True: [], False: []}
    for passage in excerpt.passages:
        is_foreign = "".join(passage.paragraphs).strip() in canonical(foreign)
        weights[is_foreign].append(passage.weight)
    assert statistics.fmean(weights[True]) < min(0, statistics.fmean(weights[False]))


@pytest.mark.parametrize(
    ("text", "code"),
    [
        ("the boat and a lamp of stone " * 12, "en"),
        ("今天早上下雨了我们没有去河边散步" * 12, "zh"),
        ("وصل القطار إلى المحطة في الصباح. " * 12, "ar"),
    ],
)
def test_a_text_without_stops_or_spaces_is_still_cut(evidence_on, text, code):
    (excerpt,) = evidence_on([text[::-1]], text, {"own_prose": False}, language=code).excerpts
    assert len(excerpt.passages) > 3
    assert shown(excerpt) == canonical(text)


def test_a_shorter_text_is_not_taken_for_lost_evidence(evidence_on, writers):
    own, foreign = writers.text(20, 1, 200), writers.text(27, 1, 200)
    (excerpt,) = evidence_on([writers.text(20)], own + foreign).excerpts
    weights = [passage.weight for passage in excerpt.passages]
    assert sum(weights[: len(weights) // 3]) > 0 > sum(weights[-len(weights) // 3 :])
