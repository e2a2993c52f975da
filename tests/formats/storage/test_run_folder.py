import itertools
import json
import shutil

import pytest

from samehand.formats.storage.files import LocalStorage
from samehand.formats.storage.run_folder import RunFolder
from samehand.stylometry.core.errors import InputError, RunError

OLD = {"a": b"old", "gone": b"old", "deep/gone": b"old"}
NEW = {"a": b"new", "more/b": b"new"}


class Failing(LocalStorage):
    """Fails at its nth change."""

    def __init__(self, left):
        self.left = left

    def _count(self):
        self.left -= 1
        if self.left == -1:
            raise OSError("disk trouble")

    def create(self, path):
        self._count()
        return super().create(path)

    def rename(self, source, target):
        self._count()
        super().rename(source, target)

    def delete(self, path):
        self._count()
        super().delete(path)


def staged(path, files):
    folder = RunFolder(LocalStorage(), str(path))
    folder.check(files)
    for name, data in files.items():
        folder.stage(name, data)
    return folder


def contents(path):
    files = {p.relative_to(path).as_posix(): p for p in path.rglob("*") if p.is_file()}
    return {n: p.read_bytes() for n, p in files.items() if n != "run.json" and n[0] != "."}


def test_a_run_replaces_the_last_and_spares_other_files(tmp_path):
    staged(tmp_path, OLD).publish(OLD, {})
    (tmp_path / "notes").write_bytes(b"mine")
    folder = staged(tmp_path, NEW)
    assert contents(tmp_path) == {**OLD, "notes": b"mine"}
    folder.publish(NEW, {"seed": 3})
    assert contents(tmp_path) == {**NEW, "notes": b"mine"}
    assert folder.record()["seed"] == 3 and folder.record()["files"] == sorted(NEW)
    assert sorted(p.name for p in tmp_path.iterdir()) == ["a", "more", "notes", "run.json"]


@pytest.mark.parametrize("name", ["a", "run.json"])
def test_a_file_of_someone_elses_is_refused(name, tmp_path):
    (tmp_path / name).write_text("{}")
    with pytest.raises(InputError, match=f"{name}: is not from an earlier run"):
        staged(tmp_path, NEW)


@pytest.mark.parametrize("then", ["retry", "next run"])
def test_a_failure_at_any_step_never_leaves_a_mixture_that_looks_whole(then, tmp_path):
    for step in itertools.count():
        out = tmp_path / str(step)
        staged(out, OLD).publish(OLD, {"which": "old"})
        folder = staged(out, NEW)
        try:
            RunFolder(Failing(step), folder.path, folder.run_id).publish(NEW, {"which": "new"})
            break
        except OSError:
            pass
        if (out / "run.json").exists():
            assert contents(out) == {"old": OLD, "new": NEW}[folder.record()["which"]]
        (folder if then == "retry" else staged(out, NEW)).publish(NEW, {"which": "new"})
        assert contents(out) == NEW and folder.record()["which"] == "new"
        assert not (out / ".samehand").exists()
    assert step > 8


def test_a_job_run_again_after_it_published_changes_nothing(tmp_path):
    folder = staged(tmp_path, NEW)
    folder.publish(NEW, {})
    folder.stage("a", b"again")
    folder.publish(NEW, {})
    assert contents(tmp_path) == NEW and not (tmp_path / ".samehand").exists()


def test_of_two_overlapping_runs_the_later_fails_and_the_earlier_stays(tmp_path):
    first, second = staged(tmp_path, OLD), staged(tmp_path, NEW)
    first.publish(OLD, {})
    with pytest.raises(RunError, match="another run"):
        second.publish(NEW, {})
    assert contents(tmp_path) == OLD and second.record()["run_id"] == first.run_id


def test_a_failed_second_attempt_does_not_damage_a_staged_file(tmp_path):
    class Full(LocalStorage):
        def create(self, path):
            super().create(path).close()
            raise OSError("no space")

    folder = staged(tmp_path, NEW)
    with pytest.raises(OSError, match="no space"):
        RunFolder(Full(), folder.path, folder.run_id).stage("a", b"new")
    folder.publish(NEW, {})
    assert contents(tmp_path) == NEW


def test_a_record_cannot_have_files_outside_the_folder_removed(tmp_path):
    staged(tmp_path / "out", OLD).publish(OLD, {})
    record = json.loads((tmp_path / "out/run.json").read_text())
    (tmp_path / "out/run.json").write_text(json.dumps({**record, "files": [*OLD, "../keep"]}))
    shutil.copy(tmp_path / "out/a", tmp_path / "keep")
    staged(tmp_path / "out", NEW).publish(NEW, {})
    assert (tmp_path / "keep").exists()
