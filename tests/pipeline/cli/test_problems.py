import json
import shutil

import pytest

from samehand.formats.inputs.problem_sets import read_labels, read_problems, survey
from samehand.formats.storage.files import LocalStorage


@pytest.fixture(scope="module")
def corpus(tmp_path_factory, writers):
    return writers.corpus_folder(tmp_path_factory.mktemp("corpus"), 6)


@pytest.fixture
def draw(corpus, samehand):
    return lambda out, *options: samehand(
        "problems",
        corpus,
        "--out",
        out,
        *(() if "--words" in options else ("--words", 100)),
        *options,
    )


def contents(folder):
    files = (path for path in folder.rglob("*") if path.is_file() and path.name != "run.json")
    return {path.relative_to(folder).as_posix(): path.read_bytes() for path in files}


def origins(folder):
    return [json.loads(line) for line in (folder / "origins.jsonl").read_text().splitlines()]


def test_the_set_reads_back_as_it_was_asked_for(draw, corpus, tmp_path):
    status, _, warnings = draw(tmp_path, "--count", 6, "--known", 2, "--language", "English")
    assert (status, warnings) == (0, [])
    found = survey(LocalStorage(), str(tmp_path))
    truth, problems = read_labels(LocalStorage(), found), list(read_problems(LocalStorage(), found))
    assert sorted(truth.values()) == [False] * 3 + [True] * 3
    for problem, origin in zip(problems, origins(tmp_path), strict=True):
        assert (len(problem.known), problem.language) == (2, "en")
        assert truth[problem.id] == (origin["known_author"] == origin["questioned_author"])
        works = (corpus / origin["questioned_author"]).iterdir()
        assert any(problem.questioned.text.strip() in work.read_text("utf-8") for work in works)
        assert len(problem.questioned.text.split()) == 100


def test_a_seed_gives_the_same_bytes_in_another_process(draw, corpus, in_new_process, tmp_path):
    draw(tmp_path / "a", "--count", 6)
    in_new_process("problems", corpus, "--out", tmp_path / "b", "--words", 100, "--count", 6)
    draw(tmp_path / "c", "--count", 6, "--seed", 1)
    assert contents(tmp_path / "a") == contents(tmp_path / "b") != contents(tmp_path / "c")


@pytest.mark.parametrize(("share", "sizes"), [(0.4, [6, 4]), (0.99, [2, 8]), (0.01, [8, 2])])
def test_a_split_has_balanced_sides_with_no_author_in_both(draw, tmp_path, share, sizes):
    draw(tmp_path, "--count", 10, "--split", share)
    sides = [origins(tmp_path / side) for side in ("train", "test")]
    assert list(map(len, sides)) == sizes
    train, test = (
        {row[key] for row in side for key in ("id", "known_author", "questioned_author")}
        for side in sides
    )
    assert not train & test
    assert (tmp_path / "test" / "truth.txt").read_text().count(" Y") == sizes[1] / 2


def test_a_smaller_set_replaces_an_earlier_one_and_nothing_else(draw, tmp_path):
    (tmp_path / "notes.txt").write_text("mine")
    draw(tmp_path, "--count", 6)
    draw(tmp_path, "--count", 2)
    assert sorted(path.name for path in tmp_path.iterdir() if path.is_dir()) == ["P001", "P002"]
    assert (tmp_path / "notes.txt").read_text() == "mine"


def test_someone_elses_file_is_not_overwritten(refusal, corpus, tmp_path):
    (tmp_path / "truth.txt").write_text("mine")
    assert "truth.txt" in refusal("problems", corpus, "--out", tmp_path, "--count", 2)
    assert contents(tmp_path) == {"truth.txt": b"mine"}


@pytest.mark.parametrize(
    ("options", "warning"),
    [
        (["--words", 900, "--count", 8], "the corpus ran out"),
        (["--words", 9, "--count", 2], "30 words"),
    ],
)
def test_a_doubtful_set_gets_one_warning(draw, tmp_path, options, warning):
    status, _, (line,) = draw(tmp_path, *options)
    assert status == 0 and warning in line


def test_an_unreadable_work_is_named_and_gives_status_3(samehand, corpus, tmp_path):
    shutil.copytree(corpus, tmp_path / "in")
    (tmp_path / "in" / "writer0" / "broken.docx").write_bytes(b"PK\x03\x04 and no more")
    options = "--out", tmp_path / "out", "--count", 2, "--words", 100, "--json"
    status, out, (line,) = samehand("problems", tmp_path / "in", *options)
    assert status == json.loads(out)["status"] == 3
    assert "broken.docx" in line


@pytest.mark.parametrize(
    ("options", "cause"),
    [
        (["--words", 5000], "too little text"),
        (["--count", 0], "--count"),
        (["--split", 1], "between 0 and 1"),
        (["--split", "--count", 2], "at least four problems"),
        (["--language", "xx"], "xx"),
    ],
)
def test_what_cannot_be_drawn_gets_one_line(refusal, corpus, tmp_path, options, cause):
    assert cause in refusal("problems", corpus, "--out", tmp_path / "out", *options)
    assert not (tmp_path / "out").exists()


def test_copies_and_works_too_short_to_draw_from_are_named(samehand, corpus, tmp_path):
    copy = shutil.copytree(corpus, tmp_path / "corpus")
    first = min(copy.glob("*/*.txt"))
    shutil.copy(first, first.with_name("zz.txt"))
    (copy / "brief").mkdir()
    (copy / "brief" / "note.txt").write_text("A few words.")
    _, _, warnings = samehand(
        "problems", copy, "--out", tmp_path / "out", "--words", 100, "--count", 4
    )
    assert "being copies" in warnings[0] and "zz.txt" in warnings[0]
    assert warnings[1].endswith("too short for a document: brief/note.txt")

    for number in range(20):
        (copy / f"more{number:02}").mkdir()
        (copy / f"more{number:02}" / "note.txt").write_text(f"Some {'more ' * number}words.")
    _, _, warnings = samehand("problems", copy, "--out", tmp_path / "again", "--words", 100)
    assert any(each.endswith("more03/note.txt and 16 more") for each in warnings)
