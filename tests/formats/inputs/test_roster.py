import shutil

import pytest

from samehand.formats.inputs.roster import list_class
from samehand.formats.storage.files import LocalStorage
from samehand.stylometry.core.errors import InputError

EARLIER = ["Ann Lee/one.txt", "José Ruiz/one.txt"]
MOODLE = [
    "Ann Lee_71_assignsubmission_file_/essay.txt",
    "José Ruiz_72_assignsubmission_onlinetext/onlinetext.html",
]


def listed(folder, earlier, hand_ins, questioned="new"):
    for side, names in (("old", earlier), ("new", hand_ins)):
        for name in names:
            (folder / side / name).parent.mkdir(parents=True, exist_ok=True)
            (folder / side / name).write_text("Some words.")
    if questioned.endswith(".zip"):
        shutil.make_archive(str(folder / "new"), "zip", folder / "new")
    return list_class(LocalStorage(), [str(folder / "old")], str(folder / questioned))


@pytest.mark.parametrize(
    "names",
    [
        ["Ann Lee/essay.txt", "José Ruiz/essay.txt"],
        ["ann_lee/essay.txt", "Ruiz, Jose/essay.txt"],
        MOODLE,
        [
            "Ann Lee_71_assignsubmission_file_my_essay.txt",
            "José Ruiz_7_assignsubmission_file_a.txt",
        ],
        ["leeann_4711_90210_essay.txt", "ruizjose_LATE_4712_90211_about_ann_lee.txt"],
        [
            "T_annlee_attempt_2025-03-01-09-30-00_a.txt",
            "T_jose.ruiz_attempt_2025-03-01-09-31-00_a.txt",
        ],
        ["Ann Lee.txt", "essay 2 - jose_ruiz (final).txt"],
        ["ann_lee_essay.txt", "jose_ruiz_on_ann_lee.txt"],
    ],
)
def test_hand_ins_find_their_students(tmp_path, names):
    roster = listed(tmp_path, EARLIER, names)
    found = {entry.work: entry.author for entry in roster.hand_ins.entries}
    assert found == dict(zip(names, ["Ann Lee", "José Ruiz"], strict=True))


def test_a_download_is_read_as_the_zip_that_it_came_in(tmp_path):
    roster = listed(tmp_path, EARLIER, MOODLE, "new.zip")
    assert roster.hand_ins_by_student() == {"Ann Lee": 1, "José Ruiz": 1}


def test_earlier_work_may_be_several_downloads(tmp_path):
    earlier = [f"{term}/{name}" for term in ("autumn", "spring") for name in MOODLE]
    roster = listed(tmp_path, earlier, ["leeann_4711_90210_essay.txt"])
    assert roster.hand_ins_by_student() == {"Ann Lee": 1, "José Ruiz": 0}


def test_earlier_work_may_come_from_several_places(tmp_path):
    listed(tmp_path, [f"{term}/{name}" for term in "ab" for name in MOODLE], MOODLE)
    sources = [str(tmp_path / "old" / term) for term in "ab"]
    roster = list_class(LocalStorage(), sources, str(tmp_path / "new"))
    assert sorted(e.author for e in roster.earlier.entries) == ["Ann Lee"] * 2 + ["José Ruiz"] * 2


def test_a_lone_hand_in_keeps_its_folder(tmp_path):
    roster = listed(tmp_path, EARLIER, ["Ann Lee/essay_final.txt"])
    assert roster.hand_ins_by_student() == {"Ann Lee": 1, "José Ruiz": 0}


def test_a_manifest_overrules_the_names(tmp_path):
    (tmp_path / "list.csv").write_text("author,path\nJosé Ruiz,new/Ann Lee.txt\n", "utf-8")
    roster = listed(tmp_path, EARLIER, ["Ann Lee.txt"], "list.csv")
    assert roster.hand_ins_by_student() == {"Ann Lee": 0, "José Ruiz": 1}


def test_two_students_of_one_name_are_not_guessed_at(tmp_path):
    roster = listed(tmp_path, EARLIER, [*MOODLE, "Ann Lee_99_assignsubmission_file_/essay.txt"])
    expected = {"Ann Lee": 0, "Ann Lee (71)": 1, "Ann Lee (99)": 1, "José Ruiz": 1}
    assert roster.hand_ins_by_student() == expected
    assert "several numbers" in roster.notes[-1]


def test_no_name_in_common_is_refused(tmp_path):
    with pytest.raises(InputError, match="names none of the students"):
        listed(tmp_path, EARLIER, ["1001/essay.txt", "1002/essay.txt"])


def test_one_folder_on_both_sides_is_refused(tmp_path):
    with pytest.raises(InputError, match="also in"):
        listed(tmp_path, EARLIER, [], "old")
