"""The workers of a local run on macOS and Windows."""

import contextlib
import logging
import os
import signal
import subprocess
import sys
import time
from functools import partial

import apache_beam as beam
import pytest

from samehand.pipeline.runners import Execution, run_pipeline
from samehand.pipeline.runners.processes import SpawnedPool
from samehand.stylometry.core.errors import RunError


def test_a_killed_worker_is_a_clear_failure():
    with contextlib.closing(SpawnedPool(1)) as pool, pytest.raises(RunError, match="killed"):
        list(pool.map(signal.raise_signal, [signal.SIGKILL]))


def test_a_worker_may_print_and_its_log_reaches_the_caller(caplog):
    with contextlib.closing(SpawnedPool(1)) as pool:
        assert list(pool.map(partial(os.write, 1), [b"noise"])) == [5]
        list(pool.map(logging.getLogger("samehand").warning, ["mind this"]))
    assert caplog.messages == ["mind this"]


def test_a_failure_does_not_wait_for_the_other_workers():
    with contextlib.closing(SpawnedPool(2)) as pool, pytest.raises(RuntimeError, match="negative"):
        list(pool.map(time.sleep, [10_000, -1]))


def test_workers_end_when_their_parent_is_killed():
    program = (
        "from samehand.pipeline.runners.processes import SpawnedPool;"
        "list(SpawnedPool(1).map(exec, ['import os, time; os.write(2, b\"@\"); time.sleep(100)']))"
    )
    with subprocess.Popen([sys.executable, "-c", program], stderr=subprocess.PIPE) as parent:
        while (byte := parent.stderr.read(1)) != b"@":
            assert byte
        parent.kill()
        # The pipe ends only once the worker, which shares it, has gone.
        assert parent.communicate(timeout=30)[1] == b""


def test_a_job_s_stages_get_their_side_inputs_and_report_errors(monkeypatch):
    def build(pipeline):
        numbers = pipeline | beam.Create(range(99)) | beam.Reshuffle()
        top = beam.pvalue.AsSingleton(numbers | beam.CombineGlobally(max))
        _ = numbers | beam.Map(lambda n, top, here: 1 / (n != top or os.getpid() == here), top, pid)

    pid = os.getpid()
    monkeypatch.setattr(
        "samehand.pipeline.runners.local.sys", type("sys", (), {"platform": "win32"})
    )
    with pytest.raises(RunError, match=r"^ZeroDivisionError: division by zero$"):
        run_pipeline(build, Execution(2))
