import shutil
import unicodedata

import pytest

from samehand.formats.inputs.roster import list_class, read_confirmed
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


def students(listing):
    return {entry.work.rpartition("/")[2]: entry.author for entry in listing.entries}


@pytest.mark.parametrize(
    "names",
    [
        ["Ann Lee/essay.txt", "José Ruiz/essay.txt"],
        ["ann_lee/essay.txt", "JOSE\u0301  RUIZ/essay.txt"],
        ["AnnLee/essay.txt", "JoséRuiz/essay.txt"],
        MOODLE,
        [
            "Ann Lee_71_assignsubmission_file_my_essay.txt",
            "José Ruiz_7_assignsubmission_file_a.txt",
        ],
        [
            "4104-77105 - Ann Lee - Mar 1, 2025 1115 PM - essay.txt",
            "4106-77105 - José Ruiz- 1 mars 2025 23h15/essay.txt",
        ],
        ["Ann Lee.txt", "essay 2 - josé_ruiz (final).txt"],
        ["ann_lee_essay.txt", "José Ruiz_On the tides.txt"],
    ],
)
def test_hand_ins_find_their_students(tmp_path, names):
    roster = listed(tmp_path, EARLIER, names)
    found = {entry.work: entry.author for entry in roster.hand_ins.entries}
    composed = [unicodedata.normalize("NFC", name) for name in names]
    assert found == dict(zip(composed, ["Ann Lee", "José Ruiz"], strict=True))
    assert roster.suggestions == []


@pytest.mark.parametrize(
    ("earlier", "hand_in", "name"),
    [
        ("Nguyễn Thúy", "Nguyễn Thùy/essay.txt", "Nguyễn Thùy"),
        ("张伟", "章炜/essay.txt", "章炜"),
        ("James Martin", "Martin James/essay.txt", "Martin James"),
        ("Lian Hua", "Li Anhua/essay.txt", "Li Anhua"),
        ("José Ruiz", "Ruiz, Jose/essay.txt", "Ruiz, Jose"),
        ("Ann Lee", "Ann Lee Smith.txt", "Ann Lee Smith"),
        ("Ann Lee", "ann_lee_smith_essay.txt", "ann_lee_smith"),
        ("Ann Lee", "Ann Marie Lee/essay.txt", "Ann Marie Lee"),
        ("Ann Lee", "leeann_4711_90210_essay.txt", "leeann"),
    ],
)
def test_a_similar_name_is_only_suggested_until_it_is_confirmed(tmp_path, earlier, hand_in, name):
    roster = listed(tmp_path, [f"{earlier}/one.txt", "Bo Kim/one.txt"], [hand_in])
    assert roster.hand_ins_by_student() == {earlier: 0, "Bo Kim": 0, name: 1}
    assert roster.suggestions == [(name, earlier)]
    old, new = str(tmp_path / "old"), str(tmp_path / "new")
    roster = list_class(LocalStorage(), [old], new, roster.suggestions)
    assert (roster.hand_ins_by_student(), roster.suggestions) == ({earlier: 1, "Bo Kim": 0}, [])


def test_run_together_names_are_not_matched_where_two_could_be_meant(tmp_path):
    canvas = ["leeann_1_901_essay.txt", "annlee_2_902_essay.txt"]
    roster = listed(tmp_path, ["Ann Lee/one.txt", "Lee Ann/one.txt"], canvas)
    assert roster.hand_ins_by_student() == {"Ann Lee": 0, "Lee Ann": 0, "leeann": 1, "annlee": 1}


@pytest.mark.parametrize(
    ("earlier", "hand_ins", "expected"),
    [
        ("lee_tides kim_tides", "lee_harbour kim_home", {"lee": 1, "kim": 1}),
        ("s1_my_trip s2_the_war", "s1_a_b s2_c_d", {"s1": 1, "s2": 1}),
        ("ann_lee ann_kim bo_li", "ann_lee bo_li", {"ann_lee": 1, "ann_kim": 0, "bo_li": 1}),
        ("ann_lee_hw1 ann_kim_hw1", "ann_lee_hw2 ann_kim_hw2", {"ann_lee": 1, "ann_kim": 1}),
        ("pupil_1 pupil_2", "pupil_1 pupil_2", {"pupil_1": 1, "pupil_2": 1}),
    ],
)
def test_loose_files_on_both_sides(tmp_path, earlier, hand_ins, expected):
    sides = ([f"{name}.txt" for name in side.split()] for side in (earlier, hand_ins))
    assert listed(tmp_path, *sides).hand_ins_by_student() == expected


@pytest.mark.parametrize(
    "layout", ["{name}_{id}_90{id}_{file}", "{id}-77 - {name} - Feb 3, 2025 930 AM - {file}"]
)
def test_an_id_tells_namesakes_apart_and_follows_a_new_name(tmp_path, layout):
    def files(*people):
        return [layout.format(name=name, id=id, file="essay.txt") for name, id in people]

    earlier = files(("lee", 1), ("lee", 2), ("kim", 3), ("ruiz", 4))
    hand_ins = files(("lee", 2), ("marsh", 3), ("ruiz", 5))
    roster = listed(tmp_path, earlier, hand_ins)
    assert [students(roster.earlier)[name] for name in earlier[:2]] == ["lee (1)", "lee (2)"]
    assert [students(roster.hand_ins)[name] for name in hand_ins] == ["lee (2)", "kim", "ruiz (5)"]
    assert roster.suggestions == []


def test_moodles_namesakes_in_the_earlier_work_are_not_pooled(tmp_path):
    roster = listed(tmp_path, [*MOODLE, "Ann Lee_99_assignsubmission_file_/a.txt"], EARLIER)
    expected = {"Ann Lee": 1, "Ann Lee (71)": 0, "Ann Lee (99)": 0, "José Ruiz": 1}
    assert roster.hand_ins_by_student() == expected
    assert roster.suggestions == [("Ann Lee", "Ann Lee (71)"), ("Ann Lee", "Ann Lee (99)")]


@pytest.mark.parametrize("folders", [("a/", "b/"), ("", "")])
def test_moodles_number_is_another_in_each_assignment(tmp_path, folders):
    numbers = [(folders[0], "Ann", 1), (folders[0], "Bo", 2), (folders[1], "Ann", 12)]
    numbers.append((folders[1], "Bo", 1))
    earlier = [f"{folder}{name}_{n}_assignsubmission_file/a.txt" for folder, name, n in numbers]
    roster = listed(tmp_path, earlier, ["Ann_2_assignsubmission_file/a.txt"])
    assert roster.hand_ins_by_student() == {"Ann": 1, "Bo": 0}


@pytest.mark.parametrize(
    ("table", "expected"),
    [
        ("name,earlier_name,same_student\na,b,Yes\nc,d,\ne,f,no\n", [("a", "b")]),
        ("Name;Earlier name\n'=a;b\n", [("=a", "b")]),
        ("name,earlier_name,same_student\n", []),
        ("name,earlier_name,same_student\na,b,maybe\n", "line 2: same_student is 'maybe'"),
        ("name,earlier_name\na,\n", "line 2: needs both names"),
        ("author,path\na,b\n", "needs the columns name and earlier_name"),
    ],
)
def test_only_a_yes_confirms(tmp_path, table, expected):
    path = tmp_path / "names.csv"
    path.write_text(table)
    if isinstance(expected, str):
        with pytest.raises(InputError, match=expected):
            read_confirmed(LocalStorage(), str(path))
    else:
        assert read_confirmed(LocalStorage(), str(path)) == expected


def test_a_download_is_read_as_the_zip_that_it_came_in(tmp_path):
    roster = listed(tmp_path, EARLIER, MOODLE, "new.zip")
    assert roster.hand_ins_by_student() == {"Ann Lee": 1, "José Ruiz": 1}


def test_earlier_work_may_be_several_downloads(tmp_path):
    earlier = [f"{term}/{name}" for term in ("autumn", "spring") for name in MOODLE]
    roster = listed(tmp_path, earlier, MOODLE[:1])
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
    assert "share a name" in roster.notes[-1]


def test_no_name_in_common_is_refused(tmp_path):
    with pytest.raises(InputError, match="names none of the students"):
        listed(tmp_path, EARLIER, ["1001/essay.txt", "1002/essay.txt"])


def test_one_folder_on_both_sides_is_refused(tmp_path):
    with pytest.raises(InputError, match="also in"):
        listed(tmp_path, EARLIER, [], "old")
