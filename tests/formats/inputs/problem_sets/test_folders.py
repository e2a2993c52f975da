import zipfile
from unittest import mock

import pytest

from samehand.formats.inputs.problem_sets import find_problem, read_labels, read_problems, survey
from samehand.formats.storage.files import LocalStorage
from samehand.stylometry.core.errors import InputError


def test_untidy_folders_are_read(read, write):
    litter = [
        ".DS_Store",
        "Thumbs.db",
        "._unknown.txt",
        "unknown.txt~",
        "~$known.docx",
        "notes.txt",
    ]
    files = {
        "s [1]*/<b> 1/KNOWN02.TXT": "k2",
        "s [1]*/<b> 1/KNOWN01.html": "<p>k1</p>",
        "s [1]*/<b> 1/Unknown.txt": "q",
        "s [1]*/two/known/essay.txt": "k",
        "s [1]*/two/questioned.md": "*q*",
        "s [1]*/known issues.txt": "none",
        "s [1]*/__MACOSX/three/unknown.txt": "x",
        "s [1]*/pairs.jsonl": '{"id": "loses", "pair": ["a", "b"]}',
        **{f"s [1]*/<b> 1/{name}": "x" for name in litter},
    }
    assert read(write(files) + "/s [1]*") == {"<b> 1": ["k1", "k2", "q"], "two": ["k", "q"]}


def test_each_faulty_problem_is_rejected_and_the_rest_are_read(read, write, folders):
    files = {
        **folders("P1", "P4", "P5"),
        "P2/known01.txt": "k",
        "P3/unknown.txt": "q",
        "P4/unknown.pdf": "q",
        "P5/known02.doc": b"\xd0\xcf\x11\xe0",
        "P6/a.txt": "k",
        "docs/a.txt": "no problem",
        "more.zip": "cut short",
    }
    found = read(write(files))
    assert found.pop("P1") == ["k", "q"]
    causes = {
        "P2": "no questioned",
        "P3": "no known",
        "P4": "more than one questioned",
        "P5": "known02.doc: is an old Word",
        "P6": "no questioned",
        "more.zip": "not a whole zip",
    }
    assert {id: causes[id] in reason for id, reason in found.items()} == dict.fromkeys(causes, True)


def test_nested_archives_keep_their_own_language_and_truth(storage, write, zipped, folders):
    def one_set(language, truth, *ids):
        metadata = {"CONTENTS.JSON": f'{{"language": "{language}"}}', "TRUTH.TXT": truth}
        return zipped({**folders(*ids), **metadata})

    inner = {"a.zip": one_set("DU", "P1 Y\nP2 N", "P1", "P2"), "b.ZIP": one_set("GR", "P1 N", "P1")}
    found = survey(storage, write({"all.zip": zipped(inner)}) + "/all.zip")
    with mock.patch("zipfile.ZipFile", wraps=zipfile.ZipFile) as opened:
        languages = {problem.id: problem.language for problem in read_problems(storage, found)}
    assert languages == {"a/P1": "nl", "P2": "nl", "b/P1": "el"}
    assert opened.call_count == 3
    assert read_labels(storage, found) == {"a/P1": True, "P2": False, "b/P1": False}
    assert find_problem(storage, found, "b/P1").questioned.text == "q"
    assert find_problem(storage, found, "P1") is None


def test_an_archive_beside_its_unpacked_folder_is_not_read_twice(read, write, zipped, folders):
    assert list(read(write({**folders("set/P1"), "set.zip": zipped(folders("P1"))}))) == ["P1"]


def test_an_archive_beside_another_folder_of_its_name_is_read(read, write, zipped, folders):
    archive = zipped({"P2/known01.txt": "Another known text", "P2/unknown.txt": "Another text"})
    assert sorted(read(write({**folders("set/P1"), "set.zip": archive}))) == ["P1", "P2"]


def test_an_unreadable_archive_beside_its_folder_is_passed_over(read, write, folders):
    assert list(read(write({**folders("set/P1"), "set.zip": b"PK"}))) == ["P1"]


def test_one_truth_file_may_serve_several_sets(storage, write, folders):
    files = folders("a/P1", "a/P2", "a/P3", "b/P1", "b/P3")
    root = write({**files, "truth.txt": "a/P1 Y\nb/P1 N\nP2 Y\nP3 N\nP9 N"})
    labels = {"a/P1": True, "b/P1": False, "P2": True, "P3": False, "P9": False}
    assert read_labels(storage, survey(storage, root)) == labels


def test_a_set_s_truth_never_labels_another_set_s_problem(storage, write, folders):
    root = write({**folders("a/P1", "b/P2"), "a/truth.txt": "P1 Y\nP2 N"})
    assert read_labels(storage, survey(storage, root)) == {"P1": True, "a/P2": False}


def test_named_truth_wins_and_a_prefix_is_no_language(storage, write, folders):
    root = write({**folders("set/EN01"), "set/truth.txt": "broken 7", "mine.csv": "EN01,no"})
    found = survey(storage, f"{root}/set", truth=f"{root}/mine.csv")
    assert read_labels(storage, found) == {"EN01": False}
    assert find_problem(storage, found, "EN01").language is None
    with pytest.raises(InputError, match=r"truth\.txt, line 1"):
        survey(storage, f"{root}/set")


def test_one_problem_s_folder_is_a_set(read, write, folders):
    assert read(write(folders("case")) + "/case") == {"case": ["k", "q"]}


def test_a_survey_samples_a_long_set_and_opens_no_text(write, folders, monkeypatch):
    monkeypatch.setattr("samehand.formats.inputs.problem_sets.inventory._SAMPLED_FOLDERS", 5)
    root = write(folders(*(f"P{n}" for n in range(60))))
    storage = mock.Mock(wraps=LocalStorage())
    found = survey(storage, root)
    assert (found.approximate_bytes, found.has_truth) == (120, False)
    assert not storage.open.called and not storage.list_files.called
    assert len(list(read_problems(storage, found))) == 60


@pytest.mark.parametrize(
    ("name", "message"),
    [("gone", "no such file"), ("bare", "is empty"), ("other", "holds no problems")],
)
def test_an_unusable_input_is_refused(storage, write, name, message):
    root = write({"bare/.DS_Store": "", "other/a.txt": "text"})
    with pytest.raises(InputError, match=f"{name}: {message}"):
        survey(storage, f"{root}/{name}")


@pytest.mark.external
def test_the_pan_2014_corpora_read_as_one_set(storage, corpora):
    found = survey(storage, str(corpora / "pan14"))
    languages = {problem.id: problem.language for problem in read_problems(storage, found)}
    assert len(languages) == 696 + 746
    assert set(languages.values()) == {"en", "nl", "el", "es"}
    assert read_labels(storage, found).keys() == languages.keys()
