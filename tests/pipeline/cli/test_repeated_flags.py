"""No value of a repeated flag is dropped."""

import json
import shutil
from pathlib import Path

import pytest

from samehand.pipeline.cli.main import COMMANDS, _parse


@pytest.fixture(autouse=True)
def terms(writers, tmp_path, monkeypatch):
    """Three terms, each with ``essay.txt`` by the same three writers; and two sets of others."""
    monkeypatch.chdir(tmp_path)
    folders = {
        "a": (0, 1, 2),
        "b": (0, 1, 2),
        "c": (0, 1),
        "d": (2,),
    }
    folders |= {"x": range(3, 11), "y": range(11, 19)}
    for term, people in folders.items():
        for writer in people:
            Path(f"{term}/writer{writer}").mkdir(parents=True)
            text = writers.text(writer, term, 300)
            Path(f"{term}/writer{writer}/essay.txt").write_text(text, "utf-8")
        shutil.make_archive(term, "zip", term)


def rows(name):
    return [json.loads(line) for line in Path("out", name).read_text().splitlines()]


@pytest.mark.parametrize(
    "flags",
    [
        "--known a.zip --known b.zip --questioned c.zip --questioned d.zip",
        "--known a.zip b.zip --questioned c.zip d.zip",
    ],
)
def test_a_screening_reads_every_download(flags, samehand):
    assert samehand("screen", *flags.split(), "--out", "out")[0] == 0
    found = {row["author"]: row["earlier_words"] for row in rows("screening.jsonl")}
    assert sorted(found) == ["writer0", "writer1", "writer2"] and min(found.values()) > 500


def test_candidates_add_up_and_explain_finds_them_again(samehand):
    flags = "--candidates a --candidates x b --questioned c/writer0/essay.txt --out out"
    assert samehand("attribute", *flags.split())[0] == 0
    (row,) = rows("attributions.jsonl")
    assert {each["author"] for each in row["ranking"]} == {f"writer{n}" for n in range(11)}
    assert samehand("explain", "out", row["id"])[0] == 0


def test_references_add_up(writers, samehand, refusal):
    for writer in range(20, 100):
        Path("xy"[writer % 2], f"{writer}.txt").write_text(writers.text(writer), "utf-8")
    case = "verify", "--known", "a/writer0", "--questioned", "c/writer0/essay.txt", "--out", "out"
    shutil.copytree("x", "both")
    shutil.copytree("y", "both", dirs_exist_ok=True)
    built = []
    for given in (["x", "y", "x"], ["both"], ["y"]):
        assert samehand(*case, *(f"--reference={each}" for each in given))[0] == 0
        built.append(json.loads(Path("out/run.json").read_text())["references"]["en"])
    assert built[0] == built[1] != built[2]
    assert "cannot be combined" in refusal(*case, "--reference=none", "--reference=x")


def test_lists_add_up():
    flags = "study c --out o --bins 2 --bins 3 4 --classifiers knn --classifiers c45"
    args = _parse(flags.split())
    assert (args.bins, args.classifiers) == ([2, 3, 4], ["knn", "c45"])


@pytest.mark.parametrize("command", COMMANDS)
def test_a_flag_that_cannot_add_up_is_refused(command, refusal):
    flag = {"read": "--language", "score": "--truth", "app": "--home"}.get(command, "--out")
    assert f"{flag} was given twice" in refusal(command, flag, "one", flag, "two")
