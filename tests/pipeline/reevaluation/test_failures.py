import errno
import json
import os
import shutil
import signal
import subprocess
import sys

import pytest

from samehand.formats.persistence import locks
from samehand.formats.storage.files import LocalStorage
from samehand.pipeline.jobs.history import history

posix = pytest.mark.skipif(os.name != "posix", reason="needs POSIX signals")
FRESH = "--reference", "none"
# From staging to letting go of the lock; True where the run has been kept by then. Each takes
# three runs, so only the last moment before that is among the default tests.
STEPS = [
    ("create .*/runs/", False),
    (r"rename .*/out/summary\.json", False),
    (r"rename .*/runs/[\w-]+/run\.json", False),
    (r"delete .*/runs/[\w-]+/\.samehand", True),
    (r"delete .*/runs/[\w-]+/summary\.json", True),
    ("delete .*/locks/", True),
]


def contents(folder):
    return {path: path.read_bytes() for path in folder.rglob("*") if path.is_file()}


@posix
@pytest.mark.parametrize(
    ("step", "is_kept"),
    [
        STEPS[2],
        *(pytest.param(*each, marks=pytest.mark.external) for each in STEPS[:2] + STEPS[3:]),
    ],
)
def test_after_sigkill_the_next_run_succeeds(
    step, is_kept, problems, state, rerun, signalled, tmp_path
):
    options = *FRESH, "--out", tmp_path / "out", "--keep", 1
    rerun(*options)
    (good,) = (state / "runs").iterdir()
    before = contents(good)
    (problems / "EN001/known01.txt").unlink()
    killed = signalled("SIGKILL", step, "reevaluate", problems, "--state", state, *options)
    assert killed.wait() == -signal.SIGKILL and any((state / "locks").iterdir())
    assert history(state)["runs"][-1]["run"] == 1 + is_kept
    assert is_kept or contents(good) == before

    result = rerun(*options)
    assert (result["recomputed"], result["edited"]) == ((0, []) if is_kept else (1, ["EN001"]))
    (last,) = {path.relative_to(state / "runs").parts[0] for path in contents(state / "runs")}
    kept, copy = (folder / "verdicts.jsonl" for folder in (state / "runs" / last, tmp_path / "out"))
    assert kept.read_bytes() == copy.read_bytes()
    assert not any((state / "locks").iterdir())


@posix
def test_a_second_run_is_turned_away_and_a_stalled_one_is_not_kept(
    problems, state, command, signalled, monkeypatch
):
    job = "reevaluate", problems, "--state", state, *FRESH
    stalled = signalled("SIGSTOP", "create .*/runs/", *job)
    assert os.WIFSTOPPED(os.waitpid(stalled.pid, os.WUNTRACED)[1])
    for rival in (job, ("history", "--state", state, "--keep", 1)):
        status, _, errors = command(*rival)
        assert status == 1 and f"is in use by process {stalled.pid}" in errors
    assert command("history", "--state", state)[:2] == (0, "No run has finished yet\n")

    monkeypatch.setattr(locks.Claim, "is_stale", lambda claim: claim.pid == stalled.pid)
    assert command("history", "--state", state, "--keep", 1)[0] == 0
    stalled.send_signal(signal.SIGCONT)
    assert "lost the lock" in stalled.communicate()[1] and stalled.returncode == 1
    assert contents(state / "runs") == {}


def test_no_space_for_the_copy_keeps_the_changes_for_the_next_run(
    problems, stored_state, command, monkeypatch, tmp_path
):
    def create(storage, path, create=LocalStorage.create):
        if "/out/" in path and path.endswith("changes.json"):
            raise OSError(errno.ENOSPC, os.strerror(errno.ENOSPC), path)
        return create(storage, path)

    before = contents(stored_state)
    monkeypatch.setattr(LocalStorage, "create", create)
    job = "reevaluate", problems, "--state", stored_state, "--out", tmp_path / "out", *FRESH
    status, _, errors = command(*job)
    assert status == 1 and "No space left on device" in errors.splitlines()[-1]
    assert len(list((stored_state / "runs").iterdir())) == 2
    assert contents(stored_state) == before and contents(tmp_path / "out") == {}


@pytest.fixture
def small_disk(tmp_path):
    """A real file system of 1 MB, mounted where only one process sees it, and reached via that."""
    (tmp_path / "disk").mkdir()
    if not shutil.which("unshare"):
        pytest.skip("unshare is not installed")
    script = 'mount -t tmpfs -o size=1m tmpfs "$0" && echo mounted && cat'
    line = ["unshare", "--map-root-user", "--mount", "sh", "-c", script, tmp_path / "disk"]
    with subprocess.Popen(line, stdin=subprocess.PIPE, stdout=subprocess.PIPE) as holder:
        if not holder.stdout.readline():
            pytest.skip("this system does not let a user mount a tmpfs")
        yield type(tmp_path)(f"/proc/{holder.pid}/root{tmp_path}/disk")


@pytest.mark.external
def test_a_disk_that_fills_at_any_point_leaves_the_state_as_it_was(problems, small_disk):
    def run(*arguments):
        line = [sys.executable, "-m", "samehand.pipeline", *arguments, "--state", state, "--json"]
        return subprocess.run(line, capture_output=True, text=True)

    def fill(but):
        filler.write_bytes(b"")
        filler.write_bytes(bytes(shutil.disk_usage(small_disk).free - but))

    state, filler, job = (
        small_disk / "state",
        small_disk / "filler",
        ("reevaluate", problems, *FRESH),
    )
    fill(but=0)
    assert run(*job).returncode == 1
    filler.unlink()
    used = -shutil.disk_usage(small_disk).used
    assert run(*job).returncode == 0
    used += shutil.disk_usage(small_disk).used
    before = contents(state)
    (problems / "EN001/known01.txt").unlink()
    for free in (0, used // 2, used - 8192):
        fill(but=free)
        failed = run(*job)
        assert failed.returncode == 1 and "Traceback" not in failed.stderr
        assert "No space left on device" in failed.stderr.splitlines()[-1]
        assert contents(state) == before

    filler.unlink()
    assert json.loads(run(*job).stdout)["recomputed"] == 1
    fill(but=0)
    assert json.loads(run("history", "--keep", "1").stdout)["pruned"] == [1]
