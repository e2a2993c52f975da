import json

import apache_beam as beam
import pytest

from samehand.formats.storage.files import LocalStorage
from samehand.formats.storage.run_folder import RunFolder
from samehand.pipeline.jobs.running import output_folder, run_job
from samehand.pipeline.runners import Execution
from samehand.stylometry.core.errors import RunError


def job(folder, text, then=lambda staged: staged):
    def stage(name):
        return folder.stage(name, text.encode()), {name: text}

    def build(pipeline):
        return then(pipeline | beam.Create(["a", "b"], reshuffle=False) | beam.Map(stage))

    return run_job(build, folder, {"a": "unset", "seed": 1}, Execution(1))


def test_the_record_gathers_what_each_file_adds(tmp_path):
    assert job(output_folder(str(tmp_path), "ab"), "new")
    record = json.loads((tmp_path / "run.json").read_text())
    assert (record["a"], record["b"], record["seed"], record["status"]) == ("new", "new", 1, 0)
    assert record["files"] == ["a", "b"] and record["runner"] == "DirectRunner"


def test_a_failed_job_leaves_the_folder_as_it_was(tmp_path):
    job(output_folder(str(tmp_path), "ab"), "old")
    before = {path: path.read_bytes() for path in tmp_path.iterdir()}
    with pytest.raises(RunError, match="ZeroDivisionError"):
        job(
            output_folder(str(tmp_path), "ab"), "new", lambda done: done | beam.Map(lambda _: 1 / 0)
        )
    assert {path: path.read_bytes() for path in tmp_path.iterdir()} == before


def test_a_job_that_fails_while_moving_its_files_in_is_completed(tmp_path):
    job(output_folder(str(tmp_path / "out"), "ab"), "old")
    fuse = tmp_path / "fuse"
    fuse.touch()

    class Flaky(LocalStorage):
        def rename(self, source, target):
            if target.endswith("out/b") and source != target and fuse.exists():
                fuse.unlink()
                raise OSError("the connection dropped")
            super().rename(source, target)

    assert job(RunFolder(Flaky(), str(tmp_path / "out")), "new")
    assert not fuse.exists() and (tmp_path / "out/run.json").exists()
    assert [(tmp_path / "out" / name).read_text() for name in "ab"] == ["new", "new"]
