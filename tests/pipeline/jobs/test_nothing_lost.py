"""What a run may replace, what it reads, and who can read what it writes."""

import errno
import json
import os
import shutil
import time
from pathlib import Path

import pytest

from samehand.pipeline.cli.main import main
from samehand.pipeline.jobs import running

CASE = "verify --known texts/writer0/work0.txt --questioned texts/writer1/work0.txt --config paper"
COMMANDS = {
    "verify": "verify set --config paper",
    "case": CASE,
    "reevaluate": "reevaluate set --config paper --state state",
    "fit": "fit set --reference none",
    "screen": "screen --known texts --questioned hand-ins",
    "attribute": "attribute --candidates texts --questioned hand-ins/writer0",
    "cluster": "cluster texts",
    "segment": "segment texts/writer0",
    "table": "table texts",
    "problems": "problems texts --count 2 --words 100 --known 1",
}


@pytest.fixture(autouse=True)
def inputs(writers, tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    writers.pan_folder(tmp_path / "set", 4, words=100, known=2)
    writers.corpus_folder(tmp_path / "texts", 3, works=2, words=250)
    for writer in range(3):
        Path(f"hand-ins/writer{writer}").mkdir(parents=True)
        Path(f"hand-ins/writer{writer}/new.txt").write_text(writers.text(writer, 9, 250), "utf-8")


@pytest.fixture
def refused(capsys, monkeypatch):
    """The message of a command that stops before its job starts, and leaves ``out`` as it was."""

    def run(command):
        before = contents("out")
        capsys.readouterr()
        with monkeypatch.context() as patch:
            patch.setattr(running, "run_pipeline", lambda *_: pytest.fail("the job started"))
            assert samehand(command) == 2
        assert contents("out") == before
        return capsys.readouterr().err

    return run


@pytest.fixture
def open_umask():
    before = os.umask(0)
    yield
    assert os.umask(before) == 0


def samehand(command, out="out"):
    return main([*command.split(), *(["--out", out] if out else [])])


def contents(folder):
    return {path: path.read_bytes() for path in Path(folder).rglob("*") if path.is_file()}


def add_note(path):
    with open(path, "a") as stream:
        stream.write("my note\n")


def shared_with_others(folder):
    return [path for path in (Path(folder), *Path(folder).rglob("*")) if path.stat().st_mode & 0o77]


def as_released(folder, seconds_ago=100):
    """Earlier releases recorded no hashes."""
    path, then = Path(folder, "run.json"), int(time.time()) - seconds_ago
    record = json.loads(path.read_text())
    record.pop("sha256", None)
    record["finished"] = time.strftime("%Y-%m-%dT%H:%M:%S+00:00", time.gmtime(then))
    path.write_text(json.dumps(record))
    for each in contents(folder):
        os.utime(each, (then, then))
    return then


@pytest.mark.parametrize("name", COMMANDS)
def test_results_are_private_and_give_way_only_unchanged_to_the_same_command(
    name, writers, refused, open_umask
):
    if name == "fit":
        shutil.rmtree("set")
        writers.pan_folder(Path("set"), 24, words=100, known=1)
    assert samehand(COMMANDS[name]) == 0
    assert shared_with_others("out") == []
    other = COMMANDS["problems" if name == "table" else "table"]
    assert "holds the results of samehand" in refused(other)

    edited = Path("out", json.loads(Path("out/run.json").read_text())["files"][-1])
    add_note(edited)
    assert f"{edited.name} changed" in refused(COMMANDS[name])
    edited.unlink()
    assert samehand(COMMANDS[name]) == 0 and edited.exists()


def test_a_model_outlives_a_verification_into_its_folder(refused):
    shutil.copytree(Path(__file__).parents[1] / "stored/model-1", "out")
    record = {"format": 1, "run_id": "0", "command": "fit", "files": sorted(os.listdir("out"))}
    Path("out/run.json").write_text(json.dumps(record))
    assert "model.json" in refused("verify set --model out")


def test_staging_state_and_pages_are_private_and_the_user_s_folder_keeps_its_mode(
    monkeypatch, open_umask
):
    os.mkdir("mine", 0o755)
    replace, exposed = os.replace, []

    def watched(source, target):
        exposed.extend(each for top in Path("mine").iterdir() for each in shared_with_others(top))
        replace(source, target)

    monkeypatch.setattr(os, "replace", watched)
    assert samehand("reevaluate set --config paper --state mine/a/state", "mine") == 0
    assert samehand("history --state mine/a/state", None) == 0
    assert samehand("explain mine EN001", "mine/b/page.html") == 0
    assert samehand(CASE, None) == 0
    assert exposed + shared_with_others("samehand-reports") == []
    assert shared_with_others("mine") == [Path("mine")]
    assert Path("mine").stat().st_mode & 0o777 == 0o755


def test_a_note_that_is_saved_during_a_run_is_kept(monkeypatch, capsys):
    samehand(COMMANDS["verify"])
    run_pipeline = running.run_pipeline
    monkeypatch.setattr(
        running, "run_pipeline", lambda *job: add_note("out/verdicts.csv") or run_pipeline(*job)
    )
    assert samehand(COMMANDS["verify"]) == 2
    assert "verdicts.csv changed" in capsys.readouterr().err
    assert Path("out/verdicts.csv").read_text().endswith("my note\n")


def test_an_earlier_release_s_folder_is_run_again_unless_it_was_edited(refused):
    samehand(COMMANDS["verify"])
    as_released("out")
    assert samehand(COMMANDS["verify"]) == 0 and not Path("out/superseded").exists()
    then = as_released("out")
    add_note("out/verdicts.csv")
    os.utime("out/verdicts.csv", (then + 1, then + 1))
    assert "verdicts.csv changed" in refused(COMMANDS["verify"])


def test_a_copy_of_such_a_folder_is_run_again_and_its_sheets_are_kept():
    samehand(COMMANDS["verify"], "first")
    as_released("first")
    add_note("first/verdicts.csv")
    shutil.copytree("first", "out", copy_function=shutil.copy)
    assert samehand(COMMANDS["verify"]) == 0
    assert Path("out/superseded/verdicts.csv").read_text().endswith("my note\n")


@pytest.mark.parametrize("command", [COMMANDS["verify"], CASE])
@pytest.mark.parametrize("opened", ["before the run", "at the last moment"])
def test_a_sheet_that_is_open_leaves_the_earlier_run_whole(command, opened, monkeypatch, capsys):
    samehand(command)
    samehand("explain out " + Path("out/answers.txt").read_text().split()[0], None)
    before, replace, sheet = contents("out"), os.replace, os.path.abspath("out/verdicts.csv")

    def as_on_windows(source, target):
        if sheet in (source, target) and (source != target or opened == "before the run"):
            raise PermissionError(errno.EACCES, "used by another process")
        replace(source, target)

    with monkeypatch.context() as patch:
        patch.setattr(os, "replace", as_on_windows)
        assert samehand(f"{command} --set knn.threshold=0.5") == 2
    message = capsys.readouterr().err.splitlines()[-1]
    assert sheet in message and "close it" in message
    assert contents("out") == before
    assert samehand(command) == 0


@pytest.mark.parametrize("out", ["texts/results", "texts"])
@pytest.mark.parametrize(
    "command",
    [
        "cluster texts",
        "table texts",
        COMMANDS["attribute"],
        COMMANDS["problems"],
        COMMANDS["screen"],
    ],
)
def test_results_inside_the_input_are_not_read_as_texts(command, out, capsys):
    assert samehand(f"{command} --json", out) == 0
    first = capsys.readouterr().out
    assert samehand(f"{command} --json", out) == 0
    assert capsys.readouterr().out == first


def test_other_results_are_passed_over_too_but_not_the_user_s_text_beside_them(writers, capsys):
    samehand("reevaluate set --config paper --state texts/state", "texts/results")
    samehand("history --state texts/state", None)
    samehand("explain texts/results EN001", None)
    Path("texts/results/report-2.html").write_text(f"<p>{writers.text(5)}</p>", "utf-8")
    capsys.readouterr()
    assert samehand("table texts --json") == 0
    assert json.loads(capsys.readouterr().out)["rows"] == 3 * 2 + 1


@pytest.mark.parametrize("command", ["explain run EN001", "history --state state"])
def test_a_single_page_replaces_only_its_unchanged_self(command, capsys):
    samehand(COMMANDS["reevaluate"], "run")
    samehand(CASE, "case")
    assert samehand(command, "page.html") == samehand(command, "page.html") == 0
    add_note("page.html")
    for path in map(Path, ("page.html", "case/report.html", "set/truth.txt")):
        before = path.read_bytes()
        assert samehand(command, str(path)) == 2
        assert path.name in capsys.readouterr().err.splitlines()[-1]
        assert path.read_bytes() == before
