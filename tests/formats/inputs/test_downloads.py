"""The downloads of learning management systems, as corpora by author."""

import zipfile

import pytest

from samehand.formats.inputs.corpus import list_corpus, read_corpus
from samehand.formats.storage.files import LocalStorage

LAYOUTS = {
    "Moodle": "{name}_{id}{week}_assignsubmission_file/essay.txt",
    "Canvas": "{name}_LATE_{id}_90{id}{week}_essay.txt",
    "Blackboard": "Essay_{week}_{name}_attempt_2025-03-0{week}-09-30-00_essay.txt",
    "Brightspace": "{id}-7{week} - {name} - Mar {week}, 2025 930 AM/essay.txt",
}
ATTEMPT = "Essay 2_{}_attempt_2025-03-01-09-30-00"
NOTHING_TYPED = "There is no student submission text data for this assignment."


def write(folder, files):
    for name, text in files.items():
        (folder / name).parent.mkdir(parents=True, exist_ok=True)
        (folder / name).write_text(text, "utf-8")


def read(folder):
    listing = list_corpus(LocalStorage(), str(folder))
    return sorted((t.author, t.document.text.strip()) for t in read_corpus(LocalStorage(), listing))


def receipt(user, typed):
    return (
        f"Name: Ann Lee ({user})\r\nAssignment: Essay 2\r\n\r\nSubmission Field:\r\n{typed}\r\n\r\n"
        "Comments:\r\nSorry that this is late.\r\n\r\nFiles:\r\nNo files were attached.\r\n"
    )


@pytest.mark.parametrize("packed", [True, False])
@pytest.mark.parametrize("system", LAYOUTS)
def test_a_folder_of_downloads_is_a_corpus_by_student(tmp_path, system, packed):
    for week in (1, 2):
        files = {
            LAYOUTS[system].format(name=name, id=id, week=week): f"By {name} in week {week}."
            for id, name in enumerate(("kim", "lee"), 41)
        }
        files["index.html"] = "<p>A list of those who handed in.</p>"
        if not packed:
            write(tmp_path / f"week {week}", files)
            continue
        with zipfile.ZipFile(tmp_path / f"week {week}.zip", "w") as archive:
            for name, text in files.items():
                archive.writestr(name, text)
    expected = [(name, week) for name in ("kim", "lee") for week in (1, 2)]
    assert read(tmp_path) == [(name, f"By {name} in week {week}.") for name, week in expected]
    works = [entry.work for entry in list_corpus(LocalStorage(), str(tmp_path)).entries]
    assert works == [f"{name}/week {week}" for name, week in expected]


def test_of_blackboards_receipts_only_typed_work_is_read(tmp_path):
    files = {
        f"{ATTEMPT.format('a_lee')}.txt": receipt("a_lee", NOTHING_TYPED),
        f"{ATTEMPT.format('a_lee')}_essay.txt": "Uploaded.",
        f"{ATTEMPT.format('b_lee')}.txt": receipt("b_lee", "<p>Typed &amp; sent.</p>"),
        f"{ATTEMPT.format('c')}.txt": receipt("c", "<p>Please see the file.</p>"),
        f"{ATTEMPT.format('c')}_essay.txt": "Attached.",
        f"{ATTEMPT.format('d')}.txt": receipt("d", NOTHING_TYPED),
    }
    write(tmp_path, files)
    assert read(tmp_path) == [
        ("a_lee", "Uploaded."),
        ("b_lee", "Typed & sent."),
        ("c", "Attached."),
    ]


@pytest.mark.parametrize(
    "names",
    [
        ["kim_2020_001_tale.txt", "lee_2020_002_tale.txt"],
        ["kim_2019_001_a.txt", "kim_2020_001_b.txt", "lee_2021_001_a.txt", "lee_2022_001_b.txt"],
        ["kim/post_2020_0101_a.txt", "lee/post_2020_0102_a.txt"],
        ["kim/2019-2020 - Report - March 2020.txt", "lee/2019-2020 - Report - March 2020.txt"],
    ],
)
def test_numbers_in_an_ordinary_corpus_are_no_ids(tmp_path, names):
    write(tmp_path, {name: name for name in names})
    assert read(tmp_path) == [(name[:3], name) for name in names]
