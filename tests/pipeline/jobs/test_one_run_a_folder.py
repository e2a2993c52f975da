"""Two runs that name the same output folder."""

import contextlib
import json
import os
import subprocess
import sys
from types import SimpleNamespace

import apache_beam as beam
import pytest

from samehand.formats.persistence import locks
from samehand.formats.persistence.locks import locked_output
from samehand.formats.storage.files import LocalStorage
from samehand.formats.storage.run_folder import RunFolder
from samehand.pipeline import Execution, verify_corpus
from samehand.pipeline.cli.main import main
from samehand.pipeline.jobs import running
from samehand.pipeline.runners import run_pipeline
from samehand.stylometry.core.errors import RunError
from samehand.transforms.io.publish import Publish


@pytest.mark.parametrize(
    "second",
    [
        "verify set --config paper",
        "reevaluate set --config paper --state state",
        "problems corpus --count 2 --words 100",
    ],
)
def test_the_second_run_is_refused_and_the_first_is_whole(
    second, writers, tmp_path, monkeypatch, capsys
):
    monkeypatch.chdir(tmp_path)
    writers.pan_folder(tmp_path / "set", 2, words=60)
    writers.corpus_folder(tmp_path / "corpus")

    def with_a_second_run(*job):
        monkeypatch.setattr(running, "run_pipeline", run_pipeline)
        assert main([*second.split(), "--out", "out"]) == 1
        return run_pipeline(*job)

    monkeypatch.setattr(running, "run_pipeline", with_a_second_run)
    verify_corpus("set", "out", config="paper", execution=Execution(1))
    assert f"out: is in use by process {os.getpid()}" in capsys.readouterr().err
    record = json.loads((tmp_path / "out/run.json").read_text())
    assert sorted(os.listdir("out")) == sorted([*record["files"], "run.json"])


def test_a_job_that_was_left_alone_does_not_publish_into_another_run(tmp_path):
    folder = RunFolder(LocalStorage(), str(tmp_path / "new" / "out"))
    publish = Publish(folder, {}, takes_lock=True)
    with locked_output(folder), pytest.raises(RunError, match="is in use"):
        run_pipeline(lambda pipeline: pipeline | beam.Create([]) | publish, Execution(1))
    assert os.listdir(tmp_path) == []


@pytest.mark.parametrize("holder", ["alive", "killed", "killed, and its id given again"])
def test_on_windows_only_a_living_run_keeps_its_lock(holder, tmp_path, monkeypatch):
    monkeypatch.setattr(locks, "os", SimpleNamespace(**{**vars(os), "name": "nt", "kill": None}))
    folder = RunFolder(LocalStorage(), str(tmp_path))
    with subprocess.Popen([sys.executable, "-c", "input()"], stdin=subprocess.PIPE) as process:
        claim = locks.Claim.new()._replace(pid=process.pid)
        if holder == "killed":
            process.kill()
            process.wait()
        elif holder != "alive":
            claim = claim._replace(expires=claim.expires - 60)
        (tmp_path / ".samehand-lock/locks").mkdir(parents=True)
        (tmp_path / ".samehand-lock/locks" / claim.name).touch()
        refusal = pytest.raises(RunError, match="is in use")
        with refusal if holder == "alive" else contextlib.nullcontext(), locked_output(folder):
            pass
        process.kill()
