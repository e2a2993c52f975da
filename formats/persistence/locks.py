"""Lease locks for states and output folders, on a disk or in a bucket.

`Storage` has no atomic create-if-absent. So each contender writes a claim, lists all claims, and
withdraws if it sees another: of two that overlap, at least one sees the other. A claim is an empty
file with its data in its name, so it cannot be half written. It expires unless it is renewed.
"""

import contextlib
import hashlib
import os
import random
import re
import socket
import threading
import time
import uuid
from collections.abc import Iterator
from pathlib import Path
from typing import NamedTuple

from samehand.formats.persistence.state import LOCKS, State, names_in
from samehand.formats.storage.files import is_remote, join, write_bytes
from samehand.formats.storage.run_folder import RunFolder
from samehand.stylometry.core.errors import RunError

LEASE_SECONDS = 600
_RENEWALS_PER_LEASE = 10
_TRIES = 4
_OUTPUT_LOCK_FOLDER = ".samehand-lock"
_CLAIM = re.compile(r"([0-9a-f]+)\.([\w-]*)\.([0-9a-f]+)\.(\d{1,9})\.(\d{1,12})\.lock")

# The local runner forks, and a child must not inherit a storage client in the middle of a call.
_RENEWING = threading.Lock()
if hasattr(os, "register_at_fork"):
    os.register_at_fork(
        before=_RENEWING.acquire,
        after_in_parent=_RENEWING.release,
        after_in_child=_RENEWING.release,
    )


class Claim(NamedTuple):
    """One contender's lease on a lock."""

    token: str
    host: str
    machine: str
    """Equal for two processes that see the same process ids."""
    pid: int
    expires: int

    @classmethod
    def new(cls) -> "Claim":
        host = re.sub(r"[^\w-]", "-", socket.gethostname(), flags=re.ASCII)[:63]
        return cls(uuid.uuid4().hex, host, _machine_id(), os.getpid(), 0).renewed()

    @property
    def name(self) -> str:
        return ".".join([*map(str, self), "lock"])

    def renewed(self) -> "Claim":
        return self._replace(expires=int(time.time() + LEASE_SECONDS))

    def is_stale(self) -> bool:
        return self.expires < time.time() or (self.machine == _machine_id() and _is_dead(self))


@contextlib.contextmanager
def locked_state(state: State) -> Iterator[str]:
    """Holds a state's lock, yielding a token for `check_held`. Raises `RunError` if it is taken."""
    claim, done = _acquire(state), threading.Event()
    renewer = threading.Thread(target=_keep_renewing, args=(state, claim, done), daemon=True)
    renewer.start()
    try:
        yield claim.token
    finally:
        done.set()
        renewer.join()
        with contextlib.suppress(OSError):  # A claim that stays behind goes stale.
            for own in _list_claims(state):
                if own.token == claim.token:
                    state.storage.delete(_claim_path(state, own))


def check_held(state: State, token: str) -> None:
    """Raises `RunError` if this run stalled for so long that another took its lock."""
    if not any(claim.token == token for claim in _list_claims(state)):
        raise RunError(f"{state.path}: this run lost the lock to another, and was not kept")


@contextlib.contextmanager
def locked_output(folder: RunFolder) -> Iterator[None]:
    """Holds an output folder's lock, then removes it. Raises `RunError` if it is taken."""
    place = join(folder.path, _OUTPUT_LOCK_FOLDER)
    with contextlib.ExitStack() as stack:
        if not is_remote(place):
            claims = Path(place, LOCKS)
            new = [each for each in Path(place).parents if not each.exists()]
            stack.callback(_remove_if_empty, [claims, claims.parent, *new])
        try:
            stack.enter_context(locked_state(State(folder.storage, place)))
        except RunError as error:
            raise RunError(str(error).replace(place, folder.path)) from None
        except PermissionError:
            if not is_remote(place):  # In a bucket, workers may have rights that we lack.
                raise
        except FileNotFoundError:
            if is_remote(place):
                raise
            # Another run removed the lock's empty folder just as this one had made it.
            raise RunError(f"{folder.path}: is in use by another run; try again") from None
        yield


def _acquire(state: State) -> Claim:
    for _ in range(_TRIES):
        claim = Claim.new()
        write_bytes(state.storage, _claim_path(state, claim), b"")
        rival = None
        for other in _list_claims(state):
            if other.is_stale():
                state.storage.delete(_claim_path(state, other))
            elif other != claim:
                rival = other
        if not rival:
            return claim
        state.storage.delete(_claim_path(state, claim))
        # Both contenders may have withdrawn, so retry after a random delay.
        time.sleep(random.SystemRandom().uniform(0, 0.3))
    assert rival
    minutes = int(rival.expires - time.time()) // 60 + 1
    raise RunError(
        f"{state.path}: is in use by process {rival.pid} on {rival.host}; try again when that "
        f"has finished (if it has died, the lock clears within {minutes} min)"
    )


def _keep_renewing(state: State, claim: Claim, done: threading.Event) -> None:
    while not done.wait(LEASE_SECONDS / _RENEWALS_PER_LEASE):
        renewed = claim.renewed()
        # A rename cannot bring back a claim that was cleared. A failure is tried again next time.
        with _RENEWING, contextlib.suppress(OSError):
            state.storage.rename(_claim_path(state, claim), _claim_path(state, renewed))
            claim = renewed


def _list_claims(state: State) -> set[Claim]:
    found = map(_CLAIM.fullmatch, names_in(state.storage, join(state.path, LOCKS)))
    return {Claim(m[1], m[2], m[3], int(m[4]), int(m[5])) for m in found if m}


def _claim_path(state: State, claim: Claim) -> str:
    return join(state.path, LOCKS, claim.name)


def _machine_id() -> str:
    """Identifies the process-id namespace. The host name alone fails, as containers share it."""
    parts = [socket.gethostname()]
    with contextlib.suppress(OSError):
        boot_id = Path("/proc/sys/kernel/random/boot_id").read_text()
        parts += [boot_id, os.readlink("/proc/self/ns/pid")]
    return hashlib.sha256(ascii(parts).encode()).hexdigest()[:12]


def _is_dead(claim: Claim) -> bool:
    pid = claim.pid
    if os.name != "posix":  # On Windows the probe below would interrupt the process.
        import psutil

        try:
            # Windows reuses process ids, so a process newer than the claim is another one.
            return bool(psutil.Process(pid).create_time() > claim.expires - LEASE_SECONDS + 2)
        except psutil.Error as error:
            return isinstance(error, psutil.NoSuchProcess)
    try:
        os.kill(pid, 0)
        # A zombie process counts as dead.
        return Path(f"/proc/{pid}/stat").read_bytes().rpartition(b")")[2].split()[0] == b"Z"
    except ProcessLookupError:
        return True
    except OSError:
        return False


def _remove_if_empty(folders: list[Path]) -> None:
    for each in folders:
        with contextlib.suppress(OSError):
            os.rmdir(each)
