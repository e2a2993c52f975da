"""Starts each long piece of work as a process of its own, so that it can be stopped at once."""

import contextlib
import hashlib
import json
import os
import subprocess
import sys
import threading
from pathlib import Path
from typing import Any

import psutil

from samehand.app.store import Record, Store

_COLUMNS_WITHOUT_INPUTS = (
    "id, project_id, assignment_id, text_id, task, state, step, progress, error, has_files, "
    "created, settings, result"
)


def fingerprint(inputs: list[Record], *settings: Any) -> str:
    """Hashes a run's texts and settings, to tell later whether its result is out of date."""
    keys = ("role", "author", "name", "sha256", "changes", "label", "description")
    texts = [[each.get(key) for key in keys] for each in inputs]
    return hashlib.sha256(json.dumps([texts, settings], sort_keys=True).encode()).hexdigest()


def runs_where(store: Store, condition: str, *values: Any) -> list[Record]:
    """Queries runs without their long lists of inputs, the latest first."""
    sql = f"SELECT {_COLUMNS_WITHOUT_INPUTS} FROM runs WHERE {condition} ORDER BY rowid DESC"
    return store.rows(sql, *values)


def latest_where(store: Store, condition: str, *values: Any) -> Record | None:
    """Returns the first run of `runs_where`, if there is one."""
    return next(iter(runs_where(store, condition, *values)), None)


def end(store: Store, run_id: str, state: str, error: str = "") -> None:
    """Marks a run as over, unless it is already."""
    sql = "UPDATE runs SET state = ?, error = ? WHERE id = ? AND state = 'running'"
    store.execute(sql, state, error, run_id)


def kill_tree(pid: int) -> None:
    """Ends a process and all that it has started."""
    with contextlib.suppress(psutil.NoSuchProcess):
        top = psutil.Process(pid)
        if pid != os.getpid():
            top.suspend()  # So that it starts no more.
        for process in [*top.children(recursive=True), top]:
            with contextlib.suppress(psutil.NoSuchProcess):
                process.kill()


class Runner:
    """The processes of one server. `samehand.app.worker` is the program that they run."""

    def __init__(self, home: Path) -> None:
        self._home = home
        self._processes: dict[str, subprocess.Popen[bytes]] = {}

    def start(self, store: Store, project_id: str, task: str, **columns: Any) -> str:
        """Logs and launches a run, and returns its id, or that of the same run if under way."""
        with store.transaction():
            for run in runs_where(store, "project_id = ? AND state = 'running'", project_id):
                target = ("assignment_id", "text_id")
                if run["task"] == task and all(run[key] == columns.get(key) for key in target):
                    return str(run["id"])  # As after a double click.
            run_id = store.insert("runs", project_id=project_id, task=task, **columns)
        self.launch(store, run_id)
        return run_id

    def launch(self, store: Store, run_id: str) -> None:
        """Starts the process of a run that is already logged."""
        scratch = store.folder(run_id) / "scratch"
        scratch.mkdir(parents=True, exist_ok=True)
        program = [sys.executable, "-P", "-m", "samehand.app.worker"]
        self._processes[run_id] = process = subprocess.Popen(
            [*program, str(self._home), run_id, str(os.getpid())],
            # A killed run must leave no text in the system's folder of temporary files.
            env={**os.environ, "TMPDIR": str(scratch)},
            stdin=subprocess.DEVNULL,
            stdout=subprocess.DEVNULL,
            start_new_session=True,
        )
        threading.Thread(target=self._watch, args=(run_id, process), daemon=True).start()

    def _watch(self, run_id: str, process: "subprocess.Popen[bytes]") -> None:
        if process.wait():
            with contextlib.closing(Store(self._home)) as store:
                cause = "It stopped without saying why. The computer may have run out of memory."
                if self._processes.get(run_id) is process:
                    end(store, run_id, "failed", cause)

    def stop(self, store: Store, run_id: str, state: str = "cancelled") -> None:
        """Ends a run, and returns once its process is gone."""
        end(store, run_id, state)
        process = self._processes.pop(run_id, None)
        if process and process.poll() is None:
            kill_tree(process.pid)
            process.wait()

    def interrupt_all(self, store: Store) -> None:
        """Stops every run, when a server ends or starts after one was killed."""
        for run in runs_where(store, "state = 'running'"):
            self.stop(store, run["id"], "interrupted")
