"""Times whole processes side by side. Memory is read from Linux's /proc."""

import contextlib
import os
import subprocess
import sys
import tempfile
import time
from collections.abc import Sequence
from pathlib import Path
from statistics import median
from typing import NamedTuple

SAMEHAND = str(Path(sys.executable).with_name("samehand"))
Command = Sequence[object]


class Timed(NamedTuple):
    seconds: float
    cpu_seconds: float
    """User and system time of all its processes."""
    megabytes: float
    """The peak of all its processes together, shared pages counted once; 0 if not watched."""
    output: str


def _family(pid: int) -> list[int]:
    children = (task.read_text() for task in Path(f"/proc/{pid}/task").glob("*/children"))
    return [pid, *(each for child in " ".join(children).split() for each in _family(int(child)))]


def _megabytes(pid: int) -> float:
    lines = (Path(f"/proc/{each}/smaps_rollup").read_text() for each in _family(pid))
    return sum(int(text.split("Pss:")[1].split()[0]) for text in lines) / 1024


def _cpu_seconds() -> float:
    times = os.times()
    return times.children_user + times.children_system


def run(command: Command, *, memory: bool = False) -> Timed:
    # Users do not set this, and each program decides for itself.
    environment = {k: v for k, v in os.environ.items() if k != "OPENBLAS_NUM_THREADS"}
    with tempfile.TemporaryFile("w+") as output, tempfile.TemporaryFile("w+") as errors:
        start, cpu_start, peak = time.perf_counter(), _cpu_seconds(), 0.0
        process = subprocess.Popen(map(str, command), stdout=output, stderr=errors, env=environment)
        while memory and process.poll() is None:
            with contextlib.suppress(OSError, IndexError):  # A worker ended while it was read.
                peak = max(peak, _megabytes(process.pid))
            with contextlib.suppress(subprocess.TimeoutExpired):
                process.wait(0.5)
        process.wait()
        seconds = time.perf_counter() - start
        output.seek(0)
        errors.seek(0)
        if process.returncode not in (0, 3):  # 3 only says that some input was rejected.
            sys.exit(f"{' '.join(map(str, command))} failed:\n{errors.read()[-2000:]}")
        return Timed(seconds, _cpu_seconds() - cpu_start, peak, output.read())


def side_by_side(commands: Sequence[Command], rounds: int) -> list[Timed]:
    """Each command's median times. They take turns, so that a busy spell slows them all alike."""
    turns = [[run(command) for command in commands] for _ in range(rounds)]
    return [
        Timed(
            median(each.seconds for each in runs), median(each.cpu_seconds for each in runs), 0, ""
        )
        for runs in zip(*turns, strict=True)
    ]
