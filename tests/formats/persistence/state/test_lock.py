import os
import subprocess
import sys
import threading
import time
from concurrent.futures import ThreadPoolExecutor
from pathlib import Path

import pytest

from samehand.formats.persistence import locks
from samehand.formats.persistence.locks import Claim, check_held, locked_state
from samehand.formats.storage.files import write_bytes
from samehand.stylometry.core.errors import RunError


def leave(state, **fields):
    path = f"{state.path}/locks/{Claim.new()._replace(**fields).name}"
    write_bytes(state.storage, path, b"")
    return Path(path)


def claims(state):
    return os.listdir(f"{state.path}/locks")


def test_a_held_lock_names_its_holder_and_is_free_after_an_error(state):
    with pytest.raises(KeyError), locked_state(state) as token:
        with (
            pytest.raises(RunError, match=f"in use by process {os.getpid()} on "),
            locked_state(state),
        ):
            pass
        check_held(state, token)
        raise KeyError
    assert claims(state) == []


def test_of_many_that_start_together_never_two_hold_it(state):
    start, inside, seen = threading.Barrier(6), [], []

    def contend(number):
        start.wait()
        try:
            with locked_state(state):
                inside.append(number)
                time.sleep(0.05)
                seen.append(list(inside))
                inside.remove(number)
        except RunError:
            pass

    with ThreadPoolExecutor(6) as pool:
        list(pool.map(contend, range(6)))
    assert {len(holders) for holders in seen} == {1} and claims(state) == []


@pytest.mark.skipif(sys.platform != "linux", reason="reads /proc")
def test_the_lock_of_a_dead_process_clears_at_once_even_if_nobody_waited_for_it(state):
    with subprocess.Popen(["true"]) as child:
        os.waitid(os.P_PID, child.pid, os.WEXITED | os.WNOWAIT)
        claim = leave(state, pid=child.pid)
        with locked_state(state):
            assert not claim.exists()
    claim = leave(state, pid=child.pid)
    with locked_state(state):
        assert not claim.exists()


def test_another_machines_lock_stands_until_its_lease_ends(state):
    far = {"host": "far", "machine": "abc", "pid": 999_999_999}
    claim = leave(state, **far)
    with pytest.raises(RunError, match="on far; try again"), locked_state(state):
        pass
    claim.unlink()
    claim = leave(state, **far, expires=int(time.time()) - 1)
    with locked_state(state):
        assert not claim.exists()


def test_the_lease_is_renewed(state, monkeypatch):
    monkeypatch.setattr(locks, "_RENEWALS_PER_LEASE", locks.LEASE_SECONDS * 100)
    renewed, rename = threading.Event(), state.storage.rename

    def watch(source, target):
        rename(source, target)
        if source != target:
            renewed.set()

    monkeypatch.setattr(state.storage, "rename", watch)
    with locked_state(state) as token:
        assert renewed.wait(60)
        check_held(state, token)
    assert claims(state) == []
