from samehand.stylometry.core.omissions import Omission, Omissions, words_by_kind


def test_passages_with_one_reason_make_one_record():
    omissions = Omissions()
    for passage in ("A Head", "A Head", "> --", "One", "Two\n lines", "Three"):
        omissions.add("heads", "repeated", passage)
    omissions.add("heads", "tagged", "word " * 500)
    repeated, tagged = omissions.records()
    assert repeated == Omission("heads", "repeated", 8, ("A Head", "One", "Two lines"))
    assert len(tagged.excerpts[0]) == 100 and tagged.excerpts[0].endswith("…")
    assert words_by_kind(omissions.records()) == {"heads": 508}
