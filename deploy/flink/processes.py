"""The background processes of one cluster, each with a pid file and a log."""

import contextlib
import os
import signal
import subprocess
import time
from collections.abc import Callable, Mapping, Sequence
from pathlib import Path

_SECONDS_TO_START, _SECONDS_TO_STOP = 600, 30


class ClusterError(Exception):
    """Says in one line why the cluster cannot start."""


class Processes:
    """Each command must name ``folder``, which is how a pid is known to be still its own."""

    def __init__(self, folder: Path) -> None:
        self._folder = folder
        self._started: dict[str, subprocess.Popen[bytes]] = {}

    def start(self, name: str, command: Sequence[object], variables: Mapping[str, str]) -> None:
        """Starts ``command`` in the background, with these environment variables added."""
        with self._log(name).open("w") as log:
            self._started[name] = process = subprocess.Popen(
                list(map(str, command)),
                cwd=self._folder,
                env={**os.environ, **variables},
                stdin=subprocess.DEVNULL,
                stdout=log,
                stderr=log,
                start_new_session=True,
            )
        (self._folder / "run" / f"{name}.pid").write_text(f"{process.pid}\n")

    def wait_until(self, is_ready: Callable[[], bool]) -> None:
        """Waits for ``is_ready``. Raises `ClusterError` if a process ends or time runs out."""
        deadline = time.monotonic() + _SECONDS_TO_START
        while not is_ready():
            for name, process in self._started.items():
                if process.poll() is not None:
                    raise ClusterError(f"{name}: stopped while starting; see {self._log(name)}")
            if time.monotonic() > deadline:
                raise ClusterError(f"the cluster did not come up; see {self._folder / 'log'}")
            time.sleep(0.5)

    def states(self) -> dict[str, int | None]:
        """Each process's pid, or None if it has ended."""
        files = sorted(self._folder.glob("run/*.pid"))
        return {file.stem: self._if_ours(file.read_text().strip()) for file in files}

    def stop(self) -> None:
        """Asks each process to end, and kills those that do not."""
        for ending in (signal.SIGTERM, signal.SIGKILL):
            for pid in filter(None, self.states().values()):
                with contextlib.suppress(ProcessLookupError):
                    os.killpg(pid, ending)
            deadline = time.monotonic() + _SECONDS_TO_STOP
            while any(self.states().values()) and time.monotonic() < deadline:
                time.sleep(0.2)
        for file in self._folder.glob("run/*.pid"):
            file.unlink()

    def _if_ours(self, pid: str) -> int | None:
        """After a restart of the machine, the number may belong to something else."""
        if not pid.isdecimal():
            return None
        shown = subprocess.run(["ps", "-ww", "-o", "args=", "-p", pid], capture_output=True).stdout
        return int(pid) if os.fsencode(f"{self._folder}/") in shown else None

    def _log(self, name: str) -> Path:
        return self._folder / "log" / f"{name}.log"
